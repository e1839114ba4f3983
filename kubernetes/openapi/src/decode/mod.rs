//! From JSON text to values in one pass, guided by the schema.
//!
//! Pruning and defaulting ride along, and so do the OpenAPI checks, which here only raise a flag:
//! [`crate::check`] works out the errors when it is up. Likewise for a built-in kind, whose
//! [round trip](crate::go::round_trip) through Go's types mostly only adds a few zeros.
//!
//! Inlining is forced only in optimised builds. Elsewhere it makes frames so large that the
//! deepest document overflows a small stack.

mod findings;
pub mod metadata;

use kcel_document::json::{Kind as Token, Malformed, Number, Reader, SyntaxError};
use kcel_status::{SegmentRef, shown};
use kcel_value::{
    Arena, ArenaVec, Kind, Layout, ListKind, MapBuilder, Meter, ObjectBuilder, Value,
};

use crate::check;
use crate::edit::with_field;
use crate::node::{Node, Others, Role};
pub use findings::{Finding, Findings};

/// What a later stage has to look into.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// A check failed, or has advice to give.
    pub suspect: bool,
    /// Rules see some value differently from its JSON.
    pub converts: bool,
    /// Go may not write a built-in object back as it was decoded, or it has an empty list or map.
    pub irregular: bool,
}

impl std::ops::BitOrAssign for Flags {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.suspect |= other.suspect;
        self.converts |= other.converts;
        self.irregular |= other.irregular;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Prune, drop nulls and fill in defaults.
    Default,
    /// Prune and drop nulls, as a conversion between versions does.
    Prune,
    /// Keep everything as it is, as the check of a CRD's defaults does.
    Keep,
    /// Only fill in defaults, as the server does after a mutation.
    Fill,
}

impl Mode {
    #[inline(always)]
    fn fills(self) -> bool {
        matches!(self, Self::Default | Self::Fill)
    }
}

pub struct Decoded<'a> {
    pub value: Value<'a>,
    pub flags: Flags,
    pub findings: Findings<'a>,
}

pub struct Decoder<'a> {
    reader: Reader<'a>,
    arena: &'a Arena,
    /// A check that it stops raises the flag.
    meter: &'a Meter<'a>,
    mode: Mode,
    flags: Flags,
    /// Whether it is of a built-in kind, and not [irregular](Flags::irregular) so far.
    is_regular: bool,
    findings: Findings<'a>,
    /// The items of every list that is open.
    items: ArenaVec<'a, Value<'a>>,
}

type Decode<T> = Result<T, Malformed>;

impl<'a> Decoder<'a> {
    /// Decodes a whole resource. The checks on the root itself are left to the caller, who has
    /// yet to settle its `status` and `metadata`.
    pub fn resource(
        root: &'a Node,
        json: &'a str,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        mode: Mode,
    ) -> Result<Decoded<'a>, SyntaxError> {
        Self::run(json, arena, meter, mode, |decoder| decoder.members(root))
    }

    /// The same for a built-in kind. Unless it is [irregular](Flags::irregular), it is then as its
    /// round trip would leave it.
    pub fn native(
        root: &'a Node,
        json: &'a str,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        mode: Mode,
    ) -> Result<Decoded<'a>, SyntaxError> {
        Self::run(json, arena, meter, mode, |decoder| {
            decoder.is_regular = true;
            let object = decoder.members(root)?;
            decoder.flags.irregular = !decoder.is_regular;
            Ok(object)
        })
    }

    pub fn part(
        node: &'a Node,
        json: &'a str,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        mode: Mode,
    ) -> Result<Decoded<'a>, SyntaxError> {
        Self::run(json, arena, meter, mode, |decoder| {
            Ok(decoder.field(node)?.present().unwrap_or(Value::NULL))
        })
    }

    fn run(
        json: &'a str,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        mode: Mode,
        read: impl FnOnce(&mut Self) -> Decode<Value<'a>>,
    ) -> Result<Decoded<'a>, SyntaxError> {
        let (flags, findings) = (Flags::default(), Findings::new(meter));
        let mut decoder = Self {
            reader: Reader::new(json),
            arena,
            meter,
            mode,
            flags,
            is_regular: false,
            findings,
            items: arena.vec(32),
        };
        match read(&mut decoder).and_then(|value| decoder.reader.end().map(|()| value)) {
            Ok(value) => Ok(Decoded { value, flags: decoder.flags, findings: decoder.findings }),
            Err(Malformed) => Err(decoder.reader.error()),
        }
    }

    #[inline(always)]
    fn field(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        if node.role == Role::Plain { self.value(node) } else { self.resource_field(node) }
    }

    /// Absent for a null that is dropped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        match self.reader.peek()? {
            Token::String => self.string(node),
            Token::Object => self.object(node),
            Token::Array => self.list(node),
            Token::Number => self.number(node),
            Token::Bool => {
                let value = Value::bool(self.reader.bool()?);
                Ok(self.judged(node, value, |_| true))
            }
            Token::Null => self.null(node),
        }
    }

    /// Flags a value that fails its node's own checks. `passes` has those that are simple.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn judged(
        &mut self,
        node: &'a Node,
        value: Value<'a>,
        passes: impl FnOnce(&Self) -> bool,
    ) -> Value<'a> {
        let kind = value.kind();
        let passes =
            if node.simple.has(kind) { passes(self) } else { self.passes_in_general(node, value) };
        self.flags.suspect |= !passes;
        self.flags.converts |= !node.seen_as_is.has(kind);
        if self.is_regular {
            self.is_regular = node.go.as_ref().is_none_or(|go| go.is_regular(value));
        }
        value
    }

    #[inline(never)]
    fn passes_in_general(&self, node: &'a Node, value: Value<'a>) -> bool {
        !self.flags.suspect && check::passes_locally(node, value, self.arena, self.meter)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        let (text, value) = self.reader.string_value(self.arena)?;
        if !node.plain_bytes.contains(&text.len()) {
            self.judge_string(node, text, value);
        }
        Ok(value)
    }

    #[inline(never)]
    fn judge_string(&mut self, node: &'a Node, text: &str, value: Value<'a>) {
        self.judged(node, value, |this| {
            matches!(node.texts.fault(text, this.meter), Ok(None))
                && node.texts.has_format(text)
                && node.allowed.as_ref().is_none_or(|allowed| allowed.has_string(text))
        });
    }

    fn number(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        Ok(match self.reader.number()? {
            Number::Int(number) => self.judged(node, Value::int(number), |_| {
                node.numbers.as_ref().is_none_or(|numbers| numbers.passes_int(number))
            }),
            Number::Double(number) => {
                let value = Value::double(number);
                self.judged(node, value, |this| {
                    node.numbers.is_none() || this.passes_in_general(node, value)
                })
            }
        })
    }

    #[inline(never)]
    fn null(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        self.reader.null()?;
        self.is_regular = false;
        Ok(match &node.default {
            _ if node.nullable || self.mode == Mode::Keep => {
                self.judged(node, Value::NULL, |_| true)
            }
            Some(default) if self.mode.fills() => {
                self.flags |= default.flags;
                default.value.get()
            }
            Some(_) => Value::NULL,
            // A built-in kind's null is a zero value, which comes with its round trip.
            None if self.mode == Mode::Fill && node.go.is_none() => {
                self.judged(node, Value::NULL, |_| true)
            }
            None => Value::ABSENT,
        })
    }

    fn list(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        let item_node = node.items.as_deref().unwrap_or_else(|| Node::schemaless(node.preserves));
        let first = self.items.len();
        let mut more = self.reader.begin_array()?;
        while more {
            let mark = self.findings.mark();
            let mut item = self.value(item_node)?;
            if item.is_absent() {
                item = self.judged(item_node, Value::NULL, |_| true);
            }
            self.findings.locate(mark, SegmentRef::Index(self.items.len() - first));
            self.reader.fits(self.arena)?;
            self.items.push(item);
            more = self.reader.more_elements()?;
        }
        let items = self.arena.slice(&self.items[first..]);
        self.items.truncate(first);
        Ok(self.judged(node, Value::list_of_kind(items, node.seen_list_kind), |this| {
            node.item_count.holds(items.len())
                && (node.list_kind == ListKind::Plain || check::is_unique(node, items, this.arena))
        }))
    }

    fn object(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        let object = self.members(node)?;
        Ok(self.judged_object(node, object))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn judged_object(&mut self, node: &'a Node, object: Value<'a>) -> Value<'a> {
        self.judged(node, object, |_| {
            let slots = object.as_object().map_or(&[][..], |object| object.slots);
            node.required
                .iter()
                .all(|required| required.slot.and_then(|slot| slots.get(slot)?.present()).is_some())
                && (node.property_count.is_free()
                    || object.as_map().is_some_and(|map| node.property_count.holds(map.len())))
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn members(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        match &node.layout {
            Some(layout) => self.properties(node, layout),
            None => self.entries(node),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn properties(&mut self, node: &'a Node, layout: &'a Layout) -> Decode<Value<'a>> {
        let mut object = ObjectBuilder::new(self.arena, layout);
        let mut extras = None;
        let mut more = self.reader.begin_object()?;
        while more {
            let slot = match self.reader.known_key(&node.keys) {
                Some(slot) => Some(slot),
                None => self.other_key(node, &mut extras)?,
            };
            if let Some(slot) = slot {
                let mark = self.findings.mark();
                let value = self.field(&node.fields[slot])?;
                if !std::mem::replace(&mut object.slots()[slot], value).is_absent() {
                    self.findings.add(Finding::Repeated);
                }
                if self.findings.mark() != mark {
                    self.findings.locate(mark, SegmentRef::Field(node.name_of(slot)));
                }
            }
            more = self.reader.more_members()?;
        }
        if let Some(extras) = extras {
            object.set_extras(without_dropped(extras.finish(), self.arena));
        }
        if self.mode.fills() {
            for &slot in &node.defaulted {
                if let (true, Some(default)) =
                    (object.get(slot).is_absent(), &node.fields[slot].default)
                {
                    self.flags |= default.flags;
                    if self.is_regular {
                        let go = node.fields[slot].go.as_ref();
                        self.is_regular = go.is_none_or(|go| go.is_regular_default(default));
                    }
                    object.set(slot, default.value.get());
                }
            }
        }
        if self.is_regular {
            self.is_regular = node.go.as_ref().is_none_or(|go| go.fill_zeros(node, object.slots()));
        }
        Ok(object.finish())
    }

    /// Reads a name that was not recognised at a glance. If it has no slot, its value is read too.
    #[inline(never)]
    fn other_key(
        &mut self,
        node: &'a Node,
        extras: &mut Option<MapBuilder<'a>>,
    ) -> Decode<Option<usize>> {
        let name = self.reader.key(self.arena)?;
        let slot = node.slot(name);
        if slot.is_none() {
            self.entry(node, name, extras.get_or_insert_with(|| MapBuilder::new(self.arena)))?;
        }
        Ok(slot)
    }

    #[inline(never)]
    fn entries(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        let mut more = self.reader.begin_object()?;
        let mut map = MapBuilder::with_capacity(self.arena, if more { 4 } else { 0 });
        while more {
            let name = self.reader.key(self.arena)?;
            self.entry(node, name, &mut map)?;
            more = self.reader.more_members()?;
        }
        Ok(without_dropped(map.finish(), self.arena))
    }

    /// Reads a member that is not among the node's properties.
    fn entry(&mut self, node: &'a Node, name: &'a str, map: &mut MapBuilder<'a>) -> Decode<()> {
        self.reader.fits(self.arena)?;
        let mark = self.findings.mark();
        let (value, step) = match &node.others {
            Others::Values(values) => (self.value(values)?, SegmentRef::Key(name)),
            Others::Allowed(_) => (self.value(Node::schemaless(false))?, SegmentRef::Key(name)),
            Others::Preserved => (self.value(Node::schemaless(true))?, SegmentRef::Field(name)),
            Others::Pruned => (self.unknown()?, SegmentRef::Field(name)),
        };
        if map.insert(Value::string(name).measured(), value).is_some() {
            self.findings.add(Finding::Repeated);
        }
        self.findings.locate(mark, step);
        Ok(())
    }

    #[cold]
    fn unknown(&mut self) -> Decode<Value<'a>> {
        self.findings.add(Finding::Unknown);
        match self.mode {
            Mode::Keep | Mode::Fill => self.value(Node::schemaless(true)),
            _ => self.reader.skip().map(|()| Value::ABSENT),
        }
    }

    /// Reads the `apiVersion`, `kind` or `metadata` of a resource.
    #[inline(never)]
    fn resource_field(&mut self, node: &'a Node) -> Decode<Value<'a>> {
        let token = self.reader.peek()?;
        if node.role == Role::TypeName || token == Token::Null && !node.nullable {
            // A null that awaits its default is still there when the server looks.
            let is_null = token == Token::Null && node.default.is_some();
            let value = self.value(node)?;
            let given = if is_null { Value::NULL } else { value };
            if node.role == Role::TypeName
                && !matches!(given.kind(), Kind::String | Kind::Absent)
                && !self.findings.has_fatal()
            {
                self.findings.add(Finding::NotAString(shown(given)));
            }
            return Ok(value);
        }
        self.is_regular &= node.go.is_none();
        let mut value = self.metadata()?;
        if self.mode.fills() {
            value = self.with_defaults(node, value);
        }
        if !node.fields.is_empty() || !node.required.is_empty() || !node.simple.has(Kind::Object) {
            self.flags.suspect |= !check::passes(node, value, self.arena, self.meter);
        }
        Ok(value)
    }

    /// Applies a schema's defaults to metadata, which was not decoded by that schema.
    fn with_defaults(&mut self, node: &'a Node, value: Value<'a>) -> Value<'a> {
        let mut result = value;
        for (slot, field) in node.fields.iter().enumerate().filter(|_| value.as_map().is_some()) {
            let filled = match (node.field_of(value, slot), &field.default) {
                (Some(present), _) => self.with_defaults(field, present),
                (None, Some(default)) => default.value.get(),
                (None, None) => continue,
            };
            result = with_field(result, node.name_of(slot), filled, self.arena);
        }
        result
    }
}

/// Dropped members stay in a map while it is built, so that a repeated key is noticed.
#[inline]
fn without_dropped<'a>(map: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let entries = map.as_map().and_then(|map| map.as_entries()).unwrap_or_default();
    match entries.iter().any(|(_, value)| value.is_absent()) {
        true => arena.map(entries.iter().copied().filter(|(_, value)| !value.is_absent())),
        false => map,
    }
}
