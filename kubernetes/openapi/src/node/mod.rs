//! A schema compiled for decoding and checking.

mod amendment;
mod build;
mod scalar;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use kcel_document::json::KnownKeys;
use kcel_value::{Constant, Kind, Layout, ListKind, Value};

use crate::decode::Flags;
use crate::go::Go;
pub use amendment::{Amendment, Force, Published, Selector};
pub use build::Builder;
pub(crate) use build::SharedFields;
pub use scalar::{Allowed, Number, NumberFault, Numbers, TextFault, Texts, is_nearly_whole};

/// A node's `type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Expected {
    #[default]
    Anything,
    Boolean,
    Integer,
    Number,
    String,
    IntOrString,
    NumberOrString,
    Array,
    Object,
    /// A name that OpenAPI does not have, which no value matches.
    Nothing,
}

/// A set of kinds of value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Kinds(u32);

impl Kinds {
    const ALL: Self = Self(u32::MAX);

    fn of(kinds: impl Iterator<Item = Kind>) -> Self {
        Self(kinds.fold(0, |bits, kind| bits | 1 << kind as u32))
    }

    #[inline(always)]
    pub fn has(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }
}

/// The least and the most items, properties or characters.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub min: i64,
    pub max: i64,
}

impl Default for Count {
    fn default() -> Self {
        Self { min: 0, max: i64::MAX }
    }
}

impl Count {
    #[inline(always)]
    pub fn is_short(self, count: usize) -> bool {
        (count as i64) < self.min
    }

    #[inline(always)]
    pub fn is_long(self, count: usize) -> bool {
        count as i64 > self.max
    }

    #[inline(always)]
    pub fn holds(self, count: usize) -> bool {
        !self.is_short(count) && !self.is_long(count)
    }

    #[inline(always)]
    pub fn is_free(self) -> bool {
        self.min <= 0 && self.max == i64::MAX
    }
}

pub struct Junctors {
    pub all_of: Vec<Node>,
    pub any_of: Vec<Node>,
    pub one_of: Vec<Node>,
    pub not: Option<Box<Node>>,
}

/// A default, decoded once, and what decoding it would have flagged.
pub struct Preset {
    pub value: Constant,
    pub flags: Flags,
}

pub struct Required {
    pub name: Box<str>,
    pub slot: Option<usize>,
    pub advisory: bool,
}

/// What becomes of the properties that a node does not declare.
#[derive(Default)]
pub enum Others {
    #[default]
    Pruned,
    Preserved,
    /// `additionalProperties` is a boolean: they stay, but what is inside them is pruned.
    Allowed(bool),
    Values(Box<Node>),
}

/// The part that a node plays in a resource.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// `apiVersion` or `kind`.
    TypeName,
    Metadata,
}

#[derive(Default)]
pub struct Node {
    pub expected: Expected,
    /// `type`, as written.
    pub type_name: Box<str>,
    /// The kinds of value that are of the right type and that only their own keywords judge,
    /// which the decoder does as it goes.
    pub simple: Kinds,
    /// The kinds of value that rules see as they are.
    pub seen_as_is: Kinds,
    /// A string of so many bytes passes every check, and is seen and written back as it is.
    pub plain_bytes: Range<usize>,
    pub nullable: bool,
    pub default: Option<Preset>,
    /// `format`, if the release takes notice of it.
    pub format: Box<str>,
    pub conversion: Conversion,

    pub allowed: Option<Allowed>,
    pub texts: Texts,
    pub numbers: Option<Box<Numbers>>,
    pub junctors: Option<Box<Junctors>>,

    pub items: Option<Box<Node>>,
    pub item_count: Count,
    pub unique_items: bool,
    pub rounds_to_whole: bool,
    pub list_kind: ListKind,
    /// The same, as rules of this release compare the list.
    pub seen_list_kind: ListKind,
    pub list_keys: Box<[Box<str>]>,
    pub advisory_list_keys: bool,
    pub allows_repeats: bool,

    /// For an object with properties; other objects are decoded as maps.
    pub layout: Option<Arc<Layout>>,
    /// The layout's names again, in the form that the decoder finds fastest.
    pub keys: KnownKeys,
    /// The properties, by slot.
    pub fields: Arc<[Node]>,
    /// The slots that have a default.
    pub defaulted: Box<[usize]>,
    pub required: Box<[Required]>,
    pub property_count: Count,
    pub others: Others,
    /// `x-kubernetes-preserve-unknown-fields`, which a list hands on to its items.
    pub preserves: bool,

    pub embedded: bool,
    pub role: Role,
    /// A resource's `apiVersion`, `kind` or `metadata` that its schema does not mention.
    pub implied: bool,
    pub is_root_metadata: bool,
    pub truncated: bool,

    /// What the server reads it into, in a built-in kind.
    pub go: Option<Box<Go>>,
}

/// What rules see in place of a string with a format.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Conversion {
    #[default]
    None,
    Bytes(kcel_libs::strfmt::Alphabet),
    Date,
    DateTime,
    Duration,
}

/// For data with no schema, kept whole or emptied of its properties.
static SCHEMALESS: LazyLock<[Node; 2]> = LazyLock::new(|| {
    [(false, Others::Pruned), (true, Others::Preserved)].map(|(preserves, others)| Node {
        simple: Kinds::ALL,
        seen_as_is: Kinds::ALL,
        plain_bytes: 0..usize::MAX,
        nullable: true,
        preserves,
        others,
        ..Node::default()
    })
});

impl Node {
    pub fn schemaless(preserves: bool) -> &'static Node {
        &SCHEMALESS[usize::from(preserves)]
    }

    /// Works out [`Node::plain_bytes`].
    fn settle_texts(&mut self) {
        let Texts { length, pattern: None, format: None } = self.texts else { return };
        let Some(least) = self.go.as_ref().map_or(Some(0), |go| go.least_plain_text()) else {
            return;
        };
        if self.simple.has(Kind::String)
            && self.seen_as_is.has(Kind::String)
            && self.allowed.is_none()
        {
            // A character takes one to four bytes.
            let [start, end] =
                [length.min.saturating_mul(4).saturating_sub(3), length.max.saturating_add(1)]
                    .map(|bytes| usize::try_from(bytes.max(0)).unwrap_or(usize::MAX));
            self.plain_bytes = start.max(least)..end;
        }
    }

    /// The schema of a map's values.
    pub fn values(&self) -> Option<&Node> {
        match &self.others {
            Others::Values(values) => Some(values),
            _ => None,
        }
    }

    #[inline]
    pub fn slot(&self, name: &str) -> Option<usize> {
        self.layout.as_ref()?.slot(name)
    }

    /// The property `name`, if the schema declares it.
    pub fn property(&self, name: &str) -> Option<&Node> {
        self.fields.get(self.slot(name)?).filter(|field| !field.implied)
    }

    /// The schema of the property in `slot`, or else of an item or a map's value. The parts of the
    /// metadata have none.
    #[inline]
    pub fn part(&self, slot: Option<usize>) -> &Node {
        let element = || self.items.as_deref().or(self.values());
        slot.map_or_else(element, |slot| self.fields.get(slot))
            .unwrap_or_else(|| Self::schemaless(true))
    }

    /// The schema of the value under `name`.
    pub fn child(&self, name: &str) -> Option<&Node> {
        self.property(name).or_else(|| self.values())
    }

    #[inline]
    pub fn name_of(&self, slot: usize) -> &str {
        self.layout.as_ref().and_then(|layout| layout.names().get(slot)).map_or("", |name| name)
    }

    /// The slots of an object that this node decoded; otherwise none.
    #[inline(always)]
    pub fn slots_of<'a>(&self, object: Value<'a>) -> &'a [Value<'a>] {
        match (object.as_object(), &self.layout) {
            (Some(object), Some(layout)) if std::ptr::eq(object.layout, &**layout) => object.slots,
            _ => &[],
        }
    }

    /// The value of the property in `slot`. Metadata, and what a junctor looks at, were not
    /// decoded by this node and so are searched by name.
    #[inline]
    pub fn field_of<'a>(&self, object: Value<'a>, slot: usize) -> Option<Value<'a>> {
        match self.slots_of(object).get(slot) {
            Some(field) => field.present(),
            None => object.field(self.name_of(slot)),
        }
    }
}

impl Required {
    #[inline(always)]
    pub fn is_in(&self, node: &Node, object: Value<'_>) -> bool {
        match self.slot {
            Some(slot) => node.field_of(object, slot).is_some(),
            None => object.field(&self.name).is_some(),
        }
    }
}
