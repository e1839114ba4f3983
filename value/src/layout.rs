//! Which field sits in which slot of an object.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crate::{MessageClass, escape, text};

/// How rules see the objects of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutKind {
    /// As a plain JSON map, which is how policies see everything.
    Plain,
    /// As a CRD's rules see an object with `properties`: names are escaped, a null field is absent,
    /// and fields outside the layout are hidden.
    Typed,
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    ends: (u64, u64),
    length: u32,
    slot: u32,
}

const EMPTY: Bucket = Bucket { ends: (0, 0), length: u32::MAX, slot: u32::MAX };

/// The field names that have slots, shared by every object decoded at one place.
#[derive(Debug)]
pub struct Layout {
    id: u32,
    kind: LayoutKind,
    names: Box<[Box<str>]>,
    /// Open addressing; a power of two long and at most half full.
    buckets: Box<[Bucket]>,
    list_keys: Box<[Box<str>]>,
    class: Option<Arc<dyn MessageClass>>,
    this: Weak<Layout>,
}

impl Layout {
    /// The id of every layout made after the others have run out. Nothing is cached under it.
    pub(crate) const SHARED_ID: u32 = u32::MAX;

    /// Slots follow the order of `names`, which must differ.
    pub fn new(
        kind: LayoutKind,
        names: impl IntoIterator<Item = impl Into<Box<str>>>,
    ) -> Arc<Self> {
        Self::for_list_items(kind, names, Vec::new())
    }

    /// The layout of the items of a map list, which `list_keys` tell apart.
    pub fn for_list_items(
        kind: LayoutKind,
        names: impl IntoIterator<Item = impl Into<Box<str>>>,
        list_keys: Vec<Box<str>>,
    ) -> Arc<Self> {
        Self::of(kind, names.into_iter().map(Into::into).collect(), list_keys, None)
    }

    /// The layout of messages. It may leave out fields that nothing reads.
    pub fn for_message(
        class: Arc<dyn MessageClass>,
        names: impl IntoIterator<Item = impl Into<Box<str>>>,
    ) -> Arc<Self> {
        let names = names.into_iter().map(Into::into).collect();
        Self::of(LayoutKind::Plain, names, Vec::new(), Some(class))
    }

    fn of(
        kind: LayoutKind,
        names: Box<[Box<str>]>,
        list_keys: Vec<Box<str>>,
        class: Option<Arc<dyn MessageClass>>,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut buckets = vec![EMPTY; (names.len() * 4).next_power_of_two()];
        let mask = buckets.len() - 1;
        for (slot, name) in names.iter().enumerate() {
            let ends = text::ends(name.as_bytes());
            let mut at = hash(name.as_bytes(), ends) & mask;
            while buckets[at].slot != EMPTY.slot {
                at = (at + 1) & mask;
            }
            buckets[at] = Bucket { ends, length: name.len() as u32, slot: slot as u32 };
        }
        Arc::new_cyclic(|this| Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed).try_into().unwrap_or(Self::SHARED_ID),
            kind,
            names,
            buckets: buckets.into(),
            list_keys: list_keys.into(),
            class,
            this: this.clone(),
        })
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn share(&self) -> Option<Arc<Self>> {
        self.this.upgrade()
    }

    #[inline]
    pub(crate) fn class(&self) -> Option<&dyn MessageClass> {
        self.class.as_deref()
    }

    #[inline]
    pub fn kind(&self) -> LayoutKind {
        self.kind
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The JSON names, by slot.
    #[inline]
    pub fn names(&self) -> &[Box<str>] {
        &self.names
    }

    #[inline]
    pub fn list_keys(&self) -> &[Box<str>] {
        &self.list_keys
    }

    /// The slot of the JSON field `name`.
    #[inline(always)]
    pub fn slot(&self, name: &str) -> Option<usize> {
        let bytes = name.as_bytes();
        let ends = text::ends(bytes);
        let mask = self.buckets.len() - 1;
        let mut at = hash(bytes, ends);
        loop {
            let bucket = self.buckets.get(at & mask)?;
            if bucket.ends == ends
                && bucket.length as usize == bytes.len()
                && (bytes.len() <= 16 || *self.names[bucket.slot as usize] == *name)
            {
                return Some(bucket.slot as usize);
            }
            if bucket.slot == EMPTY.slot {
                return None;
            }
            at = at.wrapping_add(1);
        }
    }

    /// The slot of the field that a rule calls `name`.
    pub fn slot_in_rule(&self, name: &str) -> Option<usize> {
        match self.kind {
            LayoutKind::Plain => self.slot(name),
            LayoutKind::Typed => self.slot(&escape::unescape(name)?),
        }
    }
}

/// Unkeyed, which is safe because only schemas and rules put names in, never objects.
#[inline(always)]
fn hash(bytes: &[u8], (head, tail): (u64, u64)) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |state: u64, word: u64| (state.rotate_left(29) ^ word).wrapping_mul(ODD);
    let mut state = mix(mix(bytes.len() as u64, head), tail);
    if bytes.len() > 16 {
        state = bytes[8..]
            .as_chunks()
            .0
            .iter()
            .fold(state, |state, word| mix(state, u64::from_le_bytes(*word)));
    }
    (state >> 40 ^ state >> 55) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_slot_and_no_other_name_does() {
        let names: Vec<String> =
            (0..500).map(|n| format!("{0}{n}{0}", "x".repeat(n % 20))).collect();
        let layout = Layout::new(LayoutKind::Plain, names.iter().map(String::as_str));
        for (slot, name) in names.iter().enumerate() {
            assert_eq!(layout.slot(name), Some(slot));
            assert_eq!(layout.slot(&format!("{name}y")), None);
        }
        assert_eq!(layout.slot(""), None);
        assert_eq!(Layout::new(LayoutKind::Plain, [""; 0]).slot("a"), None);
    }
}
