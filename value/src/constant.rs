//! A value that owns what it points to, so that a compiled program or a schema can keep it.
#![expect(unsafe_code, reason = "a constant is lent to every evaluation without being copied")]

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ptr};

use crate::{Arena, Layout, MAX_DEPTH, MAX_MEMORY, MapBuilder, ObjectBuilder, Value, View};

/// An owned, shareable copy of a value. Cloning it is cheap.
#[derive(Clone)]
pub struct Constant {
    value: Value<'static>,
    /// Not touched while it is shared. The mutex only makes the arena `Sync`.
    storage: Option<Arc<Mutex<Storage>>>,
}

/// What a value points into.
#[derive(Default)]
struct Storage {
    arena: Arena,
    _layouts: Vec<Arc<Layout>>,
    owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl Constant {
    /// Copies `value` whole, so the caller bounds its size and depth.
    pub fn new(value: Value<'_>) -> Self {
        let arena = Arena::new();
        let mut layouts = Vec::new();
        // SAFETY: the copy points only into the arena's chunks and the layouts. Both are on the
        // heap, stay there when their owners move, and live as long as `get` lends the value.
        let value = unsafe { copy(value, &arena, &mut layouts).detach() };
        let needed = arena.bump().allocated_bytes() > 0;
        let storage = || Arc::new(Mutex::new(Storage { arena, _layouts: layouts, owner: None }));
        Self { value, storage: needed.then(storage) }
    }

    /// Replaces the value with one that is built in place, in the memory of the last. It may borrow
    /// from `owner`. After an error the value is absent.
    #[inline]
    pub fn rebuild<O: Any + Send + Sync, E>(
        &mut self,
        owner: &Arc<O>,
        build: impl for<'a> FnOnce(&'a O, &'a Arena) -> Result<Value<'a>, E>,
    ) -> Result<(), E> {
        self.value = Value::ABSENT;
        let Some(storage) = self.storage.as_mut().and_then(Arc::get_mut) else {
            self.storage = Some(Arc::default());
            return self.rebuild(owner, build);
        };
        let storage = storage.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Threads share the owner, and would contend for its count.
        if storage.owner.as_ref().is_none_or(|kept| !ptr::addr_eq(&**kept, &**owner)) {
            storage.owner = Some(owner.clone());
        }
        storage.arena.reset();
        // SAFETY: `build` takes any lifetime, so the value points only into the arena's chunks, the
        // owner and statics. The storage keeps the first two until the value is replaced, and no clone
        // of the last value is left, as the storage is not shared.
        self.value = unsafe { build(owner, &storage.arena)?.detach() };
        Ok(())
    }

    /// As [`new`](Self::new), for a value that an expression built: `None` if it is past the limits
    /// on depth or memory, as one that holds a part many times over can be.
    pub fn bounded(value: Value<'_>) -> Option<Self> {
        value.is_within_limits().then(|| Self::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> Value<'_> {
        self.value
    }
}

impl Value<'_> {
    /// Whether a copy of it would be within the limits on depth and memory.
    pub fn is_within_limits(self) -> bool {
        room_after(self, MAX_DEPTH, MAX_MEMORY).is_some()
    }
}

/// What is left of `bytes` once `value` is copied.
fn room_after(value: Value<'_>, depth: usize, bytes: usize) -> Option<usize> {
    let bytes = bytes.checked_sub(size_of::<Value<'_>>())?;
    let part = |bytes, part| room_after(part, depth.checked_sub(1)?, bytes);
    match value.view() {
        View::String(text) => bytes.checked_sub(text.len()),
        View::Bytes(content) => bytes.checked_sub(content.len()),
        View::List(list) => list.items.iter().copied().try_fold(bytes, part),
        View::Map(map) => map.iter().flat_map(<[_; 2]>::from).try_fold(bytes, part),
        View::Optional(Some(inner)) => part(bytes, inner),
        View::Opaque(opaque) => part(bytes, opaque.parts),
        View::Message => {
            let message = value.as_message()?;
            message.slots.iter().copied().chain([message.retained]).try_fold(bytes, part)
        }
        _ => Some(bytes),
    }
}

fn copy<'a>(value: Value<'a>, arena: &'a Arena, layouts: &mut Vec<Arc<Layout>>) -> Value<'a> {
    if let Some(object) = value.as_object()
        && let Some(layout) = object.layout.share()
    {
        layouts.push(layout);
        let mut copied = ObjectBuilder::new(arena, object.layout);
        for (to, &from) in copied.slots().iter_mut().zip(object.slots) {
            *to = copy(from, arena, layouts);
        }
        if let Some(extras) = object.extras {
            copied.set_extras(copy(extras.as_value(), arena, layouts));
        }
        return copied.finish();
    }
    match value.view() {
        View::String("") => Value::ascii(""),
        View::String(text) => Value::measured_string(arena.str(text)),
        View::Type(name) => Value::type_named(arena.str(name)),
        View::Invalid(message) => Value::invalid(arena.str(message)),
        View::Bytes(bytes) => Value::bytes(arena.slice(bytes)),
        View::List(list) => {
            let mut items = arena.vec(list.items.len());
            items.extend(list.items.iter().map(|&item| copy(item, arena, layouts)));
            Value::list_of_kind(items.into_bump_slice(), list.kind)
        }
        View::Map(map) => {
            let mut copied = MapBuilder::with_capacity(arena, map.len());
            for (key, value) in map.iter() {
                copied.insert(copy(key, arena, layouts), copy(value, arena, layouts));
            }
            copied.finish()
        }
        View::Optional(inner) => arena.optional(inner.map(|inner| copy(inner, arena, layouts))),
        View::Opaque(opaque) => opaque.copy_into(arena, copy(opaque.parts, arena, layouts)),
        View::Message => copy_message(value, arena, layouts),
        View::Absent
        | View::Null
        | View::Bool(_)
        | View::Int(_)
        | View::Uint(_)
        | View::Double(_)
        | View::Duration(_)
        | View::Timestamp(_) => value,
    }
}

#[inline(never)]
fn copy_message<'a>(
    value: Value<'a>,
    arena: &'a Arena,
    layouts: &mut Vec<Arc<Layout>>,
) -> Value<'a> {
    let Some((message, layout)) = value.as_message().and_then(|it| Some((it, it.layout.share()?)))
    else {
        return Value::ABSENT;
    };
    layouts.push(layout);
    let mut copied = ObjectBuilder::new(arena, message.layout);
    for (to, &from) in copied.slots().iter_mut().zip(message.slots) {
        *to = copy(from, arena, layouts);
    }
    if let Some(retained) = message.retained.present() {
        copied.set_extras(copy(retained, arena, layouts));
    }
    copied.finish_message()
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
