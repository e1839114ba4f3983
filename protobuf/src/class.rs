//! What a message knows of its own type.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use kcel_value::{
    Arena, Constant, Layout, Message, MessageClass, MessageContext, ObjectBuilder, Refusal, Value,
};

use crate::descriptor::{Cardinality, Field, FieldKind, MessageDescriptor, Schema};

/// It does not refer to the pool, which holds the layouts that hold it.
pub struct Class {
    pub schema: Arc<Schema>,
    index: usize,
    /// By field. They are made when they are first read, since a type may hold itself.
    defaults: Box<[OnceLock<Constant>]>,
}

impl Class {
    pub fn new(schema: &Arc<Schema>, index: usize) -> Arc<Self> {
        let defaults = schema.messages[index].fields.iter().map(|_| OnceLock::new()).collect();
        Arc::new(Self { schema: schema.clone(), index, defaults })
    }

    /// `None` for `google.protobuf.Empty`, which is built in.
    pub fn of(message: Message<'_>) -> Option<&Self> {
        (message.class as &dyn Any).downcast_ref()
    }

    pub fn descriptor(&self) -> &MessageDescriptor {
        &self.schema.messages[self.index]
    }

    /// The fields of `message` that are set.
    pub fn fields<'a>(
        &'a self,
        message: Message<'a>,
    ) -> impl Iterator<Item = (&'a Field, Value<'a>)> {
        message.fields().filter_map(|(name, value)| Some((self.descriptor().field(name)?, value)))
    }

    #[cold]
    fn make_default(&self, field: &Field) -> Constant {
        let arena = Arena::new();
        match (field.cardinality, field.kind) {
            (Cardinality::Repeated { .. }, _) => Constant::new(Value::list(&[])),
            (Cardinality::Map(_), _) => Constant::new(Value::small_map(&[])),
            (_, FieldKind::WellKnown(known)) => Constant::new(known.default(&arena)),
            (_, FieldKind::Message(index)) => {
                let layout = Layout::for_message(Self::new(&self.schema, index), [""; 0]);
                Constant::new(ObjectBuilder::new(&arena, &layout).finish_message())
            }
            _ => Constant::new(field.scalar_default()),
        }
    }
}

impl MessageClass for Class {
    fn name(&self) -> &str {
        &self.descriptor().name
    }

    fn default(&self, field: &str) -> Option<Value<'_>> {
        let descriptor = self.descriptor();
        let index = descriptor.names.slot(field)?;
        Some(
            self.defaults[index].get_or_init(|| self.make_default(&descriptor.fields[index])).get(),
        )
    }

    fn to_json<'a>(
        &'a self,
        message: Message<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        crate::json::message(self, message, cx)
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
