//! Protocol buffer messages, as the language sees them. What their types are is known elsewhere.

use std::any::Any;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::{Arena, Entry, Kind, Layout, MAX_DEPTH, Meter, ObjectType, Shape, Stop, Type, Value};

/// A message. Its fields lie in slots as an object's do, and one that is not set is absent.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub class: &'a dyn MessageClass,
    pub layout: &'a Layout,
    pub slots: &'a [Value<'a>],
    /// Absent, or a list of [`unknown_fields`](Self::unknown_fields) and [`source`](Self::source).
    pub(crate) retained: Value<'a>,
}

/// What the messages of one type share.
pub trait MessageClass: Any + Debug + Send + Sync + RefUnwindSafe {
    /// The type's full name.
    fn name(&self) -> &str;

    /// What Go's `%T` gives for such a message, which some errors show.
    fn go_type(&self) -> &str {
        self.name()
    }

    /// What reading a field gives when it is not set; `None` if the type has no such field.
    fn default(&self, field: &str) -> Option<Value<'_>>;

    /// The message as a `google.protobuf.Value`.
    fn to_json<'a>(
        &'a self,
        message: Message<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal>;
}

/// What an [`ObjectType`] that is a message can do.
pub trait MessageType: Debug + Send + Sync + RefUnwindSafe {
    /// The type with its fields. A message may hold itself, so the type of a field lacks them.
    fn declare(self: Arc<Self>) -> Arc<ObjectType>;

    /// The type of its values, if they are not messages, as with most well-known types.
    fn unwrapped(&self) -> Option<Type>;

    /// The value of a literal with these fields.
    fn build<'a>(
        &'a self,
        fields: &[Entry<'a>],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal>;

    /// A reader of the wire format that may leave out what is not in `shape`.
    fn decoder(&self, shape: &Shape) -> Box<dyn MessageDecoder>;
}

pub trait MessageDecoder: Send + Sync + RefUnwindSafe {
    fn decode<'a>(
        &'a self,
        bytes: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal>;
}

/// Why a message was not made.
#[derive(Debug)]
pub enum Refusal {
    Invalid(String),
    Stopped(Stop),
    MemoryLimit,
}

impl Refusal {
    /// Rewords an error; a limit stays as it is.
    #[cold]
    #[must_use]
    pub fn map(self, reword: impl FnOnce(String) -> String) -> Self {
        if let Self::Invalid(problem) = self { Self::Invalid(reword(problem)) } else { self }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Invalid(problem) => problem,
            Self::Stopped(_) => "the message is too large or too deep to convert",
            Self::MemoryLimit => "the message needs more than the memory limit of 256 MiB",
        })
    }
}

/// Where a message is built, and how deep in another it lies.
#[derive(Clone, Copy)]
pub struct MessageContext<'a, 'm> {
    pub arena: &'a Arena,
    pub meter: &'m Meter<'m>,
    pub depth: usize,
}

impl<'a, 'm> MessageContext<'a, 'm> {
    pub fn new(arena: &'a Arena, meter: &'m Meter<'m>) -> Self {
        Self { arena, meter, depth: 0 }
    }

    /// The context of a part, which takes `steps` of work of its own.
    #[inline]
    pub fn enter(self, steps: u64) -> Result<Self, Refusal> {
        self.meter.spend(crate::work::PART + steps).map_err(Refusal::Stopped)?;
        if self.depth >= MAX_DEPTH {
            Err(Refusal::Stopped(Stop::WorkLimit))
        } else if self.arena.is_overfull() {
            Err(Refusal::MemoryLimit)
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub fn as_message(self) -> Option<Message<'a>> {
        let (layout, retained, slots) = self.cells_of(Kind::Message)?;
        Some(Message { class: layout.class()?, layout, slots, retained })
    }
}

impl<'a> Message<'a> {
    /// The fields that are set.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> + Clone {
        let named = self.layout.names().iter().zip(self.slots);
        named.filter_map(|(name, slot)| Some((&**name, slot.present()?)))
    }

    /// The same, as a map would have them.
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        self.fields().map(|(name, value)| (Value::string(name), value))
    }

    /// A field's value, if it is set.
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        self.slots.get(self.layout.slot(name)?)?.present()
    }

    /// A field's value or its default.
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.field(name).or_else(|| self.class.default(name))
    }

    pub fn is_empty(self) -> bool {
        self.fields().next().is_none() && self.unknown_fields().is_empty()
    }

    /// The encoding of the fields that its type does not have, in the order of their numbers.
    pub fn unknown_fields(self) -> &'a [u8] {
        self.retained(0).unwrap_or_default()
    }

    /// What it was decoded from, where encoding its fields again could lose something.
    pub fn source(self) -> Option<&'a [u8]> {
        self.retained(1)
    }

    fn retained(self, index: usize) -> Option<&'a [u8]> {
        self.retained.as_items()?.get(index)?.as_bytes()
    }
}

impl<'a> crate::ObjectBuilder<'a> {
    /// Gives a message its [unknown fields](Message::unknown_fields) and [source](Message::source).
    pub fn retain(&mut self, arena: &'a Arena, unknown: &'a [u8], source: Option<&'a [u8]>) {
        self.set_extras(arena.list([unknown].into_iter().chain(source).map(Value::bytes)));
    }
}
