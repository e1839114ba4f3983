//! Variables, fields, indexes and presence tests.
//!
//! cel-go calls such a chain an attribute. Each step costs one, also the step that fails; from the
//! first optional step on, a step costs one only if it finds something.

use kcel_value::{Kind, LayoutKind, Message, SlotCache, Value, View, text};

use super::describe::{go_type, key_text, unadaptable_go_type};
use super::{Node, Operand};
use crate::{Context, Failed, Outcome};

/// A constant string key.
pub struct Field {
    cache: SlotCache,
    name: Box<str>,
}

impl Field {
    pub fn new(name: &str) -> Self {
        Self { cache: SlotCache::default(), name: name.into() }
    }

    /// The slot's content, when the cache knows the layout.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cached<'a>(&self, container: Value<'a>) -> Option<Value<'a>> {
        self.cache.get(container)
    }

    #[inline]
    pub fn find<'a>(
        &'a self,
        cx: &mut Context<'a>,
        container: Value<'a>,
    ) -> Result<Option<Value<'a>>, Failed> {
        match self.cached(container) {
            Some(found) if found.kind() > Kind::Null => Ok(Some(found)),
            Some(found) if found.is_absent() => Ok(None),
            Some(found) if found.kind() == Kind::Deferred => cx.read(found).map(Some),
            _ => self.find_by_name(cx, container),
        }
    }

    fn find_by_name<'a>(
        &'a self,
        cx: &mut Context<'a>,
        container: Value<'a>,
    ) -> Result<Option<Value<'a>>, Failed> {
        if let Some(object) = container.as_object()
            && let Some(slot) = object.layout.slot_in_rule(&self.name)
        {
            self.cache.remember(object.layout, slot);
            let found = object.slots[slot];
            let hidden =
                found.is_absent() || found.is_null() && object.layout.kind() == LayoutKind::Typed;
            return if hidden { Ok(None) } else { cx.read(found).map(Some) };
        }
        if let Some(message) = container.as_message()
            && let Some(slot) = message.layout.slot(&self.name)
        {
            self.cache.remember(message.layout, slot);
        }
        find(cx, container, self.key())
    }

    pub fn key(&self) -> Value<'_> {
        Value::string(&self.name)
    }
}

/// `container[key]`. What is no list, map or message has no keys.
#[inline]
fn find<'a>(
    cx: &mut Context<'a>,
    container: Value<'a>,
    key: Value<'a>,
) -> Result<Option<Value<'a>>, Failed> {
    let found = if let Some(items) = container.as_items() {
        let index = match key.as_int() {
            Some(index) => index,
            None => convert_index(cx, key)?,
        };
        usize::try_from(index).ok().and_then(|index| items.get(index).copied())
    } else if let Some(map) = container.as_map() {
        cx.metered(|meter| map.get(key, meter))?
    } else {
        container.as_message().map_or(Ok(None), |message| find_field(cx, message, key))?
    };
    found.map(|found| cx.read(found)).transpose()
}

#[cold]
fn find_field<'a>(
    cx: &mut Context<'a>,
    message: Message<'a>,
    key: Value<'a>,
) -> Result<Option<Value<'a>>, Failed> {
    let name = key.as_str().ok_or_else(|| cx.no_such_overload())?;
    message.get(name).ok_or_else(|| cx.fail(format_args!("no such field '{name}'")))?;
    Ok(message.field(name))
}

/// What reading a key gives when it is not there, if that is no error.
#[cold]
fn default<'a>(container: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
    container.as_message()?.class.default(key.as_str()?)
}

#[cold]
fn convert_index<'a>(cx: &mut Context<'a>, key: Value<'a>) -> Result<i64, Failed> {
    let index = match key.view() {
        View::Uint(index) => i64::try_from(index).ok(),
        View::Double(index) => {
            (index.fract() == 0.0 && index.abs() < i64::MAX as f64).then_some(index as i64)
        }
        _ => {
            return Err(
                cx.fail(format_args!("unsupported index type '{}' in list", key.type_name()))
            );
        }
    };
    index.ok_or_else(|| cx.fail(format_args!("unsupported index value {} in list", key_text(key))))
}

#[cold]
fn missing<'a>(cx: &mut Context<'a>, container: Value<'a>, key: Value<'a>) -> Failed {
    let problem = if container.kind() == Kind::List {
        "index out of bounds"
    } else {
        crate::failure::NO_SUCH_KEY
    };
    match key.as_str() {
        Some(name) => cx.fail(format_args!("{problem}: {name}")),
        None => cx.fail(format_args!("{problem}: {}", key_text(key))),
    }
}

/// The error for a value that cannot be a key, if it is one.
#[inline]
pub fn invalid_key(key: Value<'_>) -> Option<String> {
    let fits =
        matches!(key.kind(), Kind::String | Kind::Int | Kind::Uint | Kind::Bool | Kind::Double);
    (!fits).then(|| format!("invalid qualifier type: {}", go_type(key)))
}

pub enum Key {
    Field(Field),
    /// With its fixed cost.
    Computed(Operand, u64),
}

pub struct Qualifier {
    pub key: Key,
    /// `.?field` or `[?key]`.
    pub optional: bool,
    /// Whether a step that fails is charged even after an optional one.
    pub charges_errors: bool,
}

impl Qualifier {
    /// What is paid in advance for the step.
    pub fn cost(&self) -> u64 {
        match self.key {
            Key::Field(_) => 1,
            Key::Computed(_, cost) => 1 + cost,
        }
    }
}

/// What the last step of a chain yields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Value,
    /// A branch of `?:` that more steps follow. cel-go joins those to the branch, so to them an
    /// optional that it takes out of a list or map is just a value with no keys.
    Continued,
    /// A field of an optional type, which is none if it is absent.
    OptionalField,
    Presence,
    /// `has` as a branch of `?:` or as an index. cel-go then skips `evalTestOnly`, so a chain that
    /// went through an optional yields that optional, not a bool.
    BarePresence,
}

/// One step of a chain, however the chain stores it.
trait Link {
    fn prepaid(&self) -> u64;
    fn is_optional(&self) -> bool;

    fn charges_errors(&self) -> bool {
        false
    }
    fn follow<'a>(
        &'a self,
        cx: &mut Context<'a>,
        from: Value<'a>,
    ) -> Result<(Value<'a>, Option<Value<'a>>), Failed>;
}

impl Link for Qualifier {
    fn prepaid(&self) -> u64 {
        self.cost()
    }

    fn is_optional(&self) -> bool {
        self.optional
    }

    fn charges_errors(&self) -> bool {
        self.charges_errors
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<'a>(
        &'a self,
        cx: &mut Context<'a>,
        from: Value<'a>,
    ) -> Result<(Value<'a>, Option<Value<'a>>), Failed> {
        match &self.key {
            Key::Field(field) => field.follow(cx, from),
            Key::Computed(operand, _) => {
                let key = operand.evaluate(cx)?;
                if let Some(problem) = invalid_key(key) {
                    return Err(cx.fail(problem));
                }
                Ok((key, find(cx, from, key)?))
            }
        }
    }
}

impl Link for Field {
    fn prepaid(&self) -> u64 {
        1
    }

    fn is_optional(&self) -> bool {
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow<'a>(
        &'a self,
        cx: &mut Context<'a>,
        from: Value<'a>,
    ) -> Result<(Value<'a>, Option<Value<'a>>), Failed> {
        Ok((self.key(), self.find(cx, from)?))
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn walk<'a, L: Link>(
    cx: &mut Context<'a>,
    root: Outcome<'a>,
    links: &'a [L],
    ending: Ending,
) -> Outcome<'a> {
    let refund = |cx: &mut Context<'a>, skipped: &[L], own: bool| {
        cx.refund(skipped.iter().map(L::prepaid).sum::<u64>() + u64::from(own));
    };
    let tests_presence = matches!(ending, Ending::Presence | Ending::BarePresence);
    let nothing = if ending == Ending::Presence { Value::FALSE } else { Value::NONE };
    let mut value = root.inspect_err(|_| refund(cx, links, false))?;
    let mut optional = false;
    if let Some(inner) = value.as_optional() {
        let Some(inner) = inner else {
            refund(cx, links, false);
            return Ok(nothing);
        };
        (value, optional) = (inner, true);
    }
    let mut rest = links;
    while let [link, later @ ..] = rest {
        rest = later;
        optional |= link.is_optional();
        let (key, found) = link
            .follow(cx, value)
            .inspect_err(|_| refund(cx, later, optional && !link.charges_errors()))?;
        value = match found {
            _ if later.is_empty() && tests_presence && !optional => {
                return Ok(Value::bool(found.is_some()));
            }
            Some(found) => found,
            None if later.is_empty() && ending == Ending::OptionalField => Value::NONE,
            None if !optional && let Some(default) = default(value, key) => default,
            None => {
                refund(cx, later, optional);
                return if optional { Ok(nothing) } else { Err(missing(cx, value, key)) };
            }
        };
    }
    Ok(match ending {
        Ending::Presence => Value::TRUE,
        _ if optional => Value::some(cx.arena().alloc(value)),
        Ending::Continued if value.kind() == Kind::Optional => Value::NULL,
        _ => value,
    })
}

/// Any chain.
pub struct Selection {
    pub root: Operand,
    pub steps: Box<[Qualifier]>,
    pub ending: Ending,
}

impl Selection {
    /// The value, if every step is a field in a known slot or a key that is at hand.
    #[inline]
    fn cached<'a>(&'a self, cx: &Context<'a>) -> Option<Value<'a>> {
        let step = |value: Value<'a>, step: &'a Qualifier| match &step.key {
            _ if step.optional => None,
            Key::Field(field) => field.cached(value).map(|found| cx.evaluated(found)),
            Key::Computed(key, _) => match (key.peek(cx)?, value.as_items()) {
                (index, Some(items)) => items.get(usize::try_from(index.as_int()?).ok()?).copied(),
                (key, None) => {
                    value.as_map()?.get_string(key.as_str().filter(|key| key.len() <= text::LONG)?)
                }
            },
        };
        let found = self.steps.iter().try_fold(self.root.peek(cx)?, step)?;
        (found.kind() > Kind::Null && self.ending == Ending::Value).then_some(found)
    }

    #[inline(never)]
    fn walk<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let root = self.root.evaluate(cx);
        walk(cx, root, &self.steps, self.ending)
    }
}

impl Node for Selection {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.cached(cx).map_or_else(|| self.walk(cx), Ok)
    }
}

/// A variable and plain fields, which is most of any rule.
pub struct Path {
    pub slot: usize,
    pub fields: Box<[Field]>,
    /// The variable's name, for the error when it has no value.
    pub variable: Box<str>,
}

impl Path {
    /// What the last slot holds, if every cache hits. A marker, or null, needs a closer look.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cached<'a>(&self, cx: &Context<'a>) -> Option<Value<'a>> {
        self.fields.iter().try_fold(cx.register(self.slot)?, |value, field| field.cached(value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self.cached(cx) {
            Some(value) if value.kind() > Kind::Null => Ok(value),
            _ => self.read(cx),
        }
    }

    #[inline(never)]
    fn read<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self.cached(cx) {
            // As a last step, it has no refund to make if it fails.
            Some(lazy) if lazy.kind() == Kind::Deferred && !self.fields.is_empty() => cx.read(lazy),
            _ => self.walk(cx, Ending::Value),
        }
    }

    #[inline(never)]
    fn walk<'a>(&'a self, cx: &mut Context<'a>, ending: Ending) -> Outcome<'a> {
        let root = match cx.slot(self.slot).present() {
            Some(value) => cx.read(value),
            None => Err(cx.fail(format_args!("no such attribute(s): {}", self.variable))),
        };
        walk(cx, root, &self.fields, ending)
    }
}

impl Node for Path {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        Path::evaluate(self, cx)
    }
}

/// `has(path)` or `!has(path)`.
pub struct Has {
    pub path: Path,
    pub negated: bool,
}

impl Has {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn test<'a>(&'a self, cx: &mut Context<'a>) -> Result<bool, Failed> {
        let present = match self.path.cached(cx).map(Value::kind) {
            Some(kind) if !(Kind::Invalid..=Kind::Null).contains(&kind) => kind != Kind::Absent,
            _ => self.path.walk(cx, Ending::Presence)?.is_identical(Value::TRUE),
        };
        Ok(present != self.negated)
    }
}

impl Node for Has {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.test(cx).map(Value::bool)
    }
}

/// An optional that a variable or `?:` yields. cel-go's `applyQualifiers` takes the Go value out of
/// it and wraps that again, which flattens nested optionals and spoils the libraries' types.
pub struct Rewrapped(pub Operand);

impl Node for Rewrapped {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let optional = self.0.evaluate(cx)?;
        let Some(Some(mut held)) = optional.as_optional() else { return Ok(optional) };
        while let Some(inner) = held.as_optional() {
            held = inner.unwrap_or(Value::NULL);
        }
        if let View::Type(name) = held.view() {
            held = Value::string(name);
        } else if let Some((opaque, native)) = held.as_opaque().zip(unadaptable_go_type(held)) {
            let text = (opaque.class.text)(opaque);
            let failed =
                cx.fail(format_args!("unsupported conversion to ref.Val: ({native}){text}"));
            held = Value::invalid(cx.catch(failed)?);
        }
        Ok(Value::some(cx.arena().alloc(held)))
    }
}

/// `optional.or(other)` and `optional.orValue(other)`, which evaluate `other` only if they need it.
pub struct Fallback {
    pub optional: Operand,
    pub other: super::Block,
    pub unwraps: bool,
    /// Otherwise any other receiver is the result.
    pub needs_an_optional: bool,
}

impl Node for Fallback {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let value = self.optional.evaluate(cx)?;
        match value.as_optional() {
            Some(None) => self.other.evaluate(cx),
            Some(Some(inner)) if self.unwraps => cx.read(inner),
            None if self.needs_an_optional => Err(cx.no_such_overload()),
            _ => Ok(value),
        }
    }
}
