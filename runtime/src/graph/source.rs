//! Where an operation finds a value: a variable, and keys from there.

use std::sync::Arc;

use kcel_value::{SlotCache, Value, text};

use crate::Context;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Name(Arc<str>),
    Index(usize),
    /// The string in a slot.
    Variable(usize),
}

pub struct Source {
    pub slot: usize,
    /// For a lone key, its cache again, within reach.
    only: SlotCache,
    caches: Box<[SlotCache]>,
    pub keys: Arc<[Key]>,
}

impl Clone for Source {
    fn clone(&self) -> Self {
        Self::new(self.slot, self.keys.clone())
    }
}

impl Source {
    pub fn new(slot: usize, keys: impl Into<Arc<[Key]>>) -> Self {
        let keys = keys.into();
        let caches = keys.iter().map(|_| SlotCache::default()).collect();
        Self { slot, only: SlotCache::default(), caches, keys }
    }

    /// One that finds nothing.
    pub fn nowhere() -> Self {
        Self::new(usize::MAX, [])
    }

    pub fn then(&self, key: Key) -> Self {
        Self::new(self.slot, self.keys.iter().cloned().chain([key]).collect::<Vec<_>>())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.slot == other.slot && self.keys == other.keys
    }

    pub fn reads(&self, slot: usize) -> bool {
        self.slot == slot || self.keys.contains(&Key::Variable(slot))
    }

    /// How many of the first keys are names.
    pub fn names(&self) -> usize {
        self.keys.iter().take_while(|key| matches!(key, Key::Name(_))).count()
    }
}

/// A way to follow a source. It yields what the last slot holds, even a marker, or absent for a key
/// that a map lacks; `None` says nothing about the value.
pub(super) trait Resolver {
    /// Whether no other way finds more.
    const IS_SLOW_PATH: bool = false;

    fn follow<'a>(source: &Source, root: Value<'a>, cx: &Context<'a>) -> Option<Value<'a>>;

    #[inline(always)]
    fn find<'a>(source: &Source, cx: &Context<'a>) -> Option<Value<'a>> {
        Self::follow(source, cx.register(source.slot)?, cx)
    }
}

pub(super) struct NoKey;

impl Resolver for NoKey {
    #[inline(always)]
    fn follow<'a>(_: &Source, root: Value<'a>, _: &Context<'a>) -> Option<Value<'a>> {
        Some(root)
    }
}

pub(super) struct OneName;

impl Resolver for OneName {
    #[inline(always)]
    fn follow<'a>(source: &Source, root: Value<'a>, _: &Context<'a>) -> Option<Value<'a>> {
        source.only.get(root)
    }
}

pub(super) struct Names;

impl Resolver for Names {
    #[inline(always)]
    fn follow<'a>(source: &Source, root: Value<'a>, _: &Context<'a>) -> Option<Value<'a>> {
        source.caches.iter().try_fold(root, |value, cache| cache.get(value))
    }
}

/// For an operation that has no instance for each way.
pub(super) struct Cached;

impl Resolver for Cached {
    #[inline(always)]
    fn follow<'a>(source: &Source, root: Value<'a>, cx: &Context<'a>) -> Option<Value<'a>> {
        OneName::follow(source, root, cx).or_else(|| Names::follow(source, root, cx))
    }
}

/// Any keys in any containers. It fills the caches that the other ways read.
pub(super) struct Search;

impl Resolver for Search {
    const IS_SLOW_PATH: bool = true;

    #[inline(always)]
    fn follow<'a>(source: &Source, root: Value<'a>, cx: &Context<'a>) -> Option<Value<'a>> {
        if let [Key::Variable(slot)] = *source.keys {
            return by_variable(root, slot, cx);
        }
        Self::walk(source, root, cx)
    }

    #[inline(always)]
    fn find<'a>(source: &Source, cx: &Context<'a>) -> Option<Value<'a>> {
        Self::follow(source, cx.slot(source.slot), cx)
    }
}

impl Search {
    #[inline(never)]
    fn walk<'a>(source: &Source, root: Value<'a>, cx: &Context<'a>) -> Option<Value<'a>> {
        let mut value = root;
        for (key, cache) in source.keys.iter().zip(&source.caches) {
            value = match (cache.get(value), key) {
                (Some(found), _) => cx.evaluated(found),
                (_, Key::Index(index)) => *value.as_items()?.get(*index)?,
                (_, Key::Variable(slot)) => by_variable(value, *slot, cx)?,
                _ if value.is_absent() => return None,
                (_, Key::Name(name)) if source.keys.len() == 1 => {
                    by_name(value, name, &[cache, &source.only])?
                }
                (_, Key::Name(name)) => by_name(value, name, &[cache])?,
            };
        }
        Some(value.measured())
    }
}

#[inline(never)]
fn by_variable<'a>(map: Value<'a>, slot: usize, cx: &Context<'a>) -> Option<Value<'a>> {
    let key = cx.register(slot)?.as_str().filter(|key| key.len() <= text::LONG)?;
    let found = map.as_map()?.get_string(key);
    Some(found.map_or(Value::ABSENT, Value::measured))
}

/// Looks a field up, and has `caches` remember its slot.
#[inline(never)]
pub(super) fn by_name<'a>(
    container: Value<'a>,
    name: &str,
    caches: &[&SlotCache],
) -> Option<Value<'a>> {
    if let Some(object) = container.as_object()
        && let Some(slot) = object.layout.slot_in_rule(name)
    {
        caches.iter().for_each(|cache| cache.remember(object.layout, slot));
        return object.slots.get(slot).copied();
    }
    if let Some(message) = container.as_message() {
        let slot = message.layout.slot(name)?;
        caches.iter().for_each(|cache| cache.remember(message.layout, slot));
        return message.slots.get(slot).copied();
    }
    Some(container.as_map()?.get_string(name).unwrap_or(Value::ABSENT))
}
