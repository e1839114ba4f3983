//! How an object or a message lies in memory: a header, then a slot for each name of its layout.
//!
//! The header has the size of a value but is none, and is never lent as one. Its tag is the address
//! of a `&'a Layout`. Its payload is zero, or the address of a `&'a Value<'a>` that holds the fields
//! outside the layout.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{ptr, slice};

use super::{DETAIL_MASK, Kind, Value, address};
use crate::{Arena, Layout};

impl<'a> Value<'a> {
    /// An object's layout, its other fields, and its slots.
    #[inline(always)]
    pub(crate) fn as_cells(self) -> Option<(&'a Layout, Value<'a>, &'a [Value<'a>])> {
        self.cells_of(Kind::Object)
    }

    #[inline(always)]
    pub(crate) fn cells_of(self, kind: Kind) -> Option<(&'a Layout, Value<'a>, &'a [Value<'a>])> {
        if self.kind() != kind || !matches!(kind, Kind::Object | Kind::Message) {
            return None;
        }
        // SAFETY: `ObjectBuilder::finish_as` packed cells as the module's comment has them.
        unsafe {
            let cells = self.pointer::<Value<'a>>();
            let layout = &*ptr::with_exposed_provenance::<Layout>((*cells).tag.get() as usize);
            let extras = ptr::with_exposed_provenance::<Value<'a>>((*cells).payload as usize);
            let extras = extras.as_ref().copied().unwrap_or(Value::ABSENT);
            Some((layout, extras, slice::from_raw_parts(cells.add(1), layout.len())))
        }
    }
}

/// Fills the slots of an object, which start out absent.
pub struct ObjectBuilder<'a> {
    cells: &'a mut [Value<'a>],
    layout: &'a Layout,
    arena: &'a Arena,
}

impl<'a> ObjectBuilder<'a> {
    #[inline]
    pub fn new(arena: &'a Arena, layout: &'a Layout) -> Self {
        let cells = arena.bump().alloc_slice_fill_copy(1 + layout.len(), Value::ABSENT);
        Self { cells, layout, arena }
    }

    /// One that starts with these values in its first slots.
    #[inline]
    pub fn starting_with(arena: &'a Arena, layout: &'a Layout, first: &[Value<'a>]) -> Self {
        if first.len() == layout.len() {
            let mut cells = arena.vec(1 + first.len());
            cells.push(Value::ABSENT);
            cells.extend_from_slice_copy(first);
            return Self { cells: cells.into_bump_slice_mut(), layout, arena };
        }
        let mut object = Self::new(arena, layout);
        let length = first.len().min(layout.len());
        object.slots()[..length].copy_from_slice(&first[..length]);
        object
    }

    #[inline(always)]
    pub fn slots(&mut self) -> &mut [Value<'a>] {
        &mut self.cells[1..]
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Value<'a> {
        self.cells[1..].get(slot).copied().unwrap_or(Value::ABSENT)
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: Value<'a>) {
        self.slots()[slot] = value;
    }

    /// Gives the object the fields that its layout has no slot for, as a map with string keys.
    #[inline]
    pub fn set_extras(&mut self, extras: Value<'a>) {
        self.cells[0].payload = address(self.arena.alloc(extras));
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        self.finish_as(Kind::Object)
    }

    /// For a [layout of messages](Layout::for_message).
    #[inline]
    pub fn finish_message(self) -> Value<'a> {
        self.finish_as(Kind::Message)
    }

    #[inline(always)]
    fn finish_as(self, kind: Kind) -> Value<'a> {
        // No borrow is at zero, so the fallback is compiled away.
        self.cells[0].tag = NonZeroU64::new(address(self.layout)).unwrap_or(NonZeroU64::MIN);
        Value::pack(kind, 0, self.layout.id(), address(self.cells.as_ptr()))
    }
}

/// Remembers, for one place in a program, which slot a field had in the last layout seen there.
///
/// It is written only when the layout changes, so threads that share a program do not contend.
#[derive(Debug, Default)]
pub struct SlotCache(AtomicU64);

impl SlotCache {
    /// The slot's content, if `value` is an object of the remembered layout.
    #[inline(always)]
    pub fn get<'a>(&self, value: Value<'a>) -> Option<Value<'a>> {
        const KIND_AND_ID: u64 = !((DETAIL_MASK as u64) << 8);
        // The cache is an object's tag with the slot as its detail. Taking the slot from the cache
        // alone keeps the tag out of the chain of loads.
        let cache = self.0.load(Ordering::Relaxed);
        // SAFETY: the cache holds zero, which matches no tag, or what `remember` stored; so `value`
        // is an object of the one layout with that id, and the slot is one of its own.
        (cache & KIND_AND_ID == value.tag.get()).then(|| unsafe {
            // One shift leaves the slot's offset in bytes, and the high half of the kind.
            let offset = (cache as u32 >> 4) as usize - (Kind::Object as usize >> 4);
            *value.pointer::<Value<'a>>().add(1).byte_add(offset)
        })
    }

    #[inline]
    pub fn remember(&self, layout: &Layout, slot: usize) {
        if layout.id() == Layout::SHARED_ID || slot >= layout.len().min(DETAIL_MASK as usize) {
            return;
        }
        let kind = if layout.class().is_some() { Kind::Message } else { Kind::Object };
        let packed = Value::pack(kind, slot as u32, layout.id(), 0).tag.get();
        if self.0.load(Ordering::Relaxed) != packed {
            self.0.store(packed, Ordering::Relaxed);
        }
    }
}

// `SlotCache::get` turns a slot into bytes with a shift.
const _: () = assert!(size_of::<Value<'_>>() == 16);
const _: () = assert!(Kind::Object as u8 >> 4 == Kind::Message as u8 >> 4);
