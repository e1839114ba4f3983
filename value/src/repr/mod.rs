//! How a value is packed into two words.
//!
//! A Rust enum of slices is three words and is returned through memory; this pair travels in two
//! registers, also inside a `Result` with an empty error. docs/performance.md has the measured gain.
//!
//! The invariant behind every `unsafe` block here: when the tag's kind is one that points, the
//! payload is the exposed address of a `&'a` borrow of the type that the kind's constructor took,
//! and the tag holds that borrow's length. Only this module writes either word.
#![expect(unsafe_code, reason = "see the module's comment")]

mod cells;

use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::{ptr, slice};

pub use self::cells::{ObjectBuilder, SlotCache};
use crate::map::{Entry, IndexedEntries};
use crate::{ListKind, Opaque};

/// What a value is. The first three are markers that no expression ever returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Kind {
    /// An empty slot.
    Absent = 1,
    /// Data that does not fit its schema. Reading it is an error.
    Invalid,
    /// A lazy variable, by its number in the evaluation's context.
    Deferred,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    Duration,
    Timestamp,
    String,
    Bytes,
    Type,
    List,
    /// A map of entries.
    Map,
    /// A map whose fields sit in the slots of a [`Layout`](crate::Layout).
    Object,
    Optional,
    Opaque,
    /// A protocol buffer message. It has slots as an object does, but is no map.
    Message,
}

/// An instant, and the offset from UTC that it was written with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timestamp {
    /// Since the Unix epoch.
    pub seconds: i64,
    pub nanos: u32,
    /// Seconds east of UTC; it must fit 24 bits.
    pub offset: i32,
}

/// A CEL or JSON value. Match on [`Value::view`], or ask for one kind with an `as_` method.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    /// From the low end: 8 bits of kind, 24 of detail, and 32 of length or layout id.
    tag: NonZeroU64,
    payload: u64,
    borrows: PhantomData<&'a ()>,
}

const DETAIL_MASK: u32 = (1 << 24) - 1;
const TOO_LONG: &str = "value is longer than 4 GiB";
/// The detail of a map that has an index.
const INDEXED: u32 = 1;
/// The detail of a string that is known to be ASCII.
const ASCII: u32 = 1;

#[inline(always)]
fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

impl<'a> Value<'a> {
    pub const ABSENT: Self = Self::pack(Kind::Absent, 0, 0, 0);
    pub const NULL: Self = Self::pack(Kind::Null, 0, 0, 0);
    pub const TRUE: Self = Self::bool(true);
    pub const FALSE: Self = Self::bool(false);
    /// `optional.none()`.
    pub const NONE: Self = Self::pack(Kind::Optional, 0, 0, 0);

    #[inline(always)]
    const fn pack(kind: Kind, detail: u32, length: u32, payload: u64) -> Self {
        let bits = kind as u64 | ((detail & DETAIL_MASK) as u64) << 8 | (length as u64) << 32;
        // No kind is zero, so the second arm is compiled away.
        let tag = match NonZeroU64::new(bits) {
            Some(tag) => tag,
            None => NonZeroU64::MIN,
        };
        Self { tag, payload, borrows: PhantomData }
    }

    #[inline(always)]
    fn pack_slice<T>(kind: Kind, detail: u32, items: &'a [T]) -> Self {
        match u32::try_from(items.len()) {
            Ok(length) => Self::pack(kind, detail, length, address(items.as_ptr())),
            Err(_) => {
                Self::pack(Kind::Invalid, 0, TOO_LONG.len() as u32, address(TOO_LONG.as_ptr()))
            }
        }
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Self {
        Self::pack(Kind::Bool, 0, 0, value as u64)
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Self {
        Self::pack(Kind::Int, 0, 0, value as u64)
    }

    #[inline(always)]
    pub const fn uint(value: u64) -> Self {
        Self::pack(Kind::Uint, 0, 0, value)
    }

    #[inline(always)]
    pub const fn double(value: f64) -> Self {
        Self::pack(Kind::Double, 0, 0, value.to_bits())
    }

    #[inline(always)]
    pub const fn duration(nanos: i64) -> Self {
        Self::pack(Kind::Duration, 0, 0, nanos as u64)
    }

    #[inline(always)]
    pub const fn timestamp(at: Timestamp) -> Self {
        Self::pack(Kind::Timestamp, at.offset as u32, at.nanos, at.seconds as u64)
    }

    #[inline(always)]
    pub const fn deferred(number: u32) -> Self {
        Self::pack(Kind::Deferred, 0, number, 0)
    }

    #[inline(always)]
    pub fn string(text: &'a str) -> Self {
        Self::pack_slice(Kind::String, 0, text.as_bytes())
    }

    /// As [`string`](Self::string), noting whether it is ASCII, so that its size is then known.
    #[inline]
    pub fn measured_string(text: &'a str) -> Self {
        Self::pack_slice(Kind::String, if text.is_ascii() { ASCII } else { 0 }, text.as_bytes())
    }

    /// A string that the caller knows to be ASCII. If it is not, its size is wrong.
    #[inline(always)]
    pub fn ascii(text: &'a str) -> Self {
        debug_assert!(text.is_ascii());
        Self::pack_slice(Kind::String, ASCII, text.as_bytes())
    }

    /// The same value; if it is a short string, as [`measured_string`](Self::measured_string).
    #[inline(always)]
    pub fn measured(self) -> Self {
        /// Measuring is not charged for.
        const LONGEST_MEASURED: usize = 256;
        match self.as_str() {
            Some(text) if self.detail() != ASCII && text.len() <= LONGEST_MEASURED => {
                Self::measured_string(text)
            }
            _ => self,
        }
    }

    /// A string that is noted to be ASCII.
    #[inline(always)]
    pub fn as_ascii(self) -> Option<&'a str> {
        if self.tag.get() as u32 == Kind::String as u32 | ASCII << 8 { self.as_str() } else { None }
    }

    /// The size of a string; zero for anything else.
    #[inline(always)]
    pub fn code_points(self) -> usize {
        let count = |text: &str| {
            if self.detail() == ASCII { text.len() } else { crate::text::code_points(text) }
        };
        self.as_str().map_or(0, count)
    }

    #[inline(always)]
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::pack_slice(Kind::Bytes, 0, bytes)
    }

    /// A type as a value, such as `int`.
    #[inline]
    pub fn type_named(name: &'a str) -> Self {
        Self::pack_slice(Kind::Type, 0, name.as_bytes())
    }

    /// Stands for data that does not fit its schema; a rule that reads it fails with `message`.
    #[inline]
    pub fn invalid(message: &'a str) -> Self {
        Self::pack_slice(Kind::Invalid, 0, message.as_bytes())
    }

    #[inline(always)]
    pub fn list(items: &'a [Value<'a>]) -> Self {
        Self::list_of_kind(items, ListKind::Plain)
    }

    #[inline(always)]
    pub fn list_of_kind(items: &'a [Value<'a>], kind: ListKind) -> Self {
        Self::pack_slice(Kind::List, kind as u32, items)
    }

    /// A map that is searched entry by entry. The keys must differ; [`crate::MapBuilder`] sees to
    /// that, and indexes a large map.
    #[inline(always)]
    pub fn small_map(entries: &'a [Entry<'a>]) -> Self {
        Self::pack_slice(Kind::Map, 0, entries)
    }

    #[inline]
    pub(crate) fn indexed_map(map: &'a IndexedEntries<'a>) -> Self {
        Self::pack(Kind::Map, INDEXED, 0, address(map))
    }

    #[inline(always)]
    pub fn some(value: &'a Value<'a>) -> Self {
        Self::pack(Kind::Optional, 0, 1, address(value))
    }

    #[inline]
    pub fn opaque(opaque: &'a Opaque<'a>) -> Self {
        Self::pack(Kind::Opaque, 0, 0, address(opaque))
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: `pack` put a `Kind` in the low byte.
        unsafe { std::mem::transmute::<u8, Kind>(self.tag.get() as u8) }
    }

    #[inline(always)]
    fn detail(self) -> u32 {
        (self.tag.get() >> 8) as u32 & DETAIL_MASK
    }

    #[inline(always)]
    fn length(self) -> usize {
        (self.tag.get() >> 32) as usize
    }

    /// # Safety
    /// The payload must be the address of a borrow.
    #[inline(always)]
    unsafe fn pointer<T>(self) -> *const T {
        let pointer: *const T = ptr::with_exposed_provenance(self.payload as usize);
        // SAFETY: no borrow is at zero. Unless it is told, the compiler tests every `Option` of one.
        unsafe { std::hint::assert_unchecked(!pointer.is_null()) };
        pointer
    }

    #[inline(always)]
    fn payload_of(self, kind: Kind) -> Option<u64> {
        (self.kind() == kind).then_some(self.payload)
    }

    /// Whether both are the same scalar, bit for bit, or the same borrow.
    #[inline(always)]
    pub fn is_identical(self, other: Value<'_>) -> bool {
        self.tag == other.tag && self.payload == other.payload
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.is_identical(Self::TRUE)
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        self.payload_of(Kind::Bool).map(|bits| bits != 0)
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        self.payload_of(Kind::Int).map(|bits| bits as i64)
    }

    #[inline(always)]
    pub fn as_uint(self) -> Option<u64> {
        self.payload_of(Kind::Uint)
    }

    #[inline(always)]
    pub fn as_double(self) -> Option<f64> {
        self.payload_of(Kind::Double).map(f64::from_bits)
    }

    /// In nanoseconds.
    #[inline(always)]
    pub fn as_duration(self) -> Option<i64> {
        self.payload_of(Kind::Duration).map(|bits| bits as i64)
    }

    #[inline]
    pub fn as_timestamp(self) -> Option<Timestamp> {
        self.payload_of(Kind::Timestamp).map(|bits| Timestamp {
            seconds: bits as i64,
            nanos: self.length() as u32,
            offset: (self.detail() << 8) as i32 >> 8,
        })
    }

    #[inline(always)]
    pub fn as_deferred(self) -> Option<usize> {
        (self.kind() == Kind::Deferred).then(|| self.length())
    }

    #[inline(always)]
    fn text_of(self, kind: Kind) -> Option<&'a str> {
        debug_assert!(matches!(kind, Kind::String | Kind::Type | Kind::Invalid));
        // SAFETY: the three kinds that callers name are packed from a whole `&'a str`.
        (self.kind() == kind).then(|| unsafe {
            std::str::from_utf8_unchecked(slice::from_raw_parts(self.pointer(), self.length()))
        })
    }

    #[inline(always)]
    pub fn as_str(self) -> Option<&'a str> {
        self.text_of(Kind::String)
    }

    /// The name of the type that this value is, as opposed to [`Value::type_name`].
    #[inline]
    pub fn as_type(self) -> Option<&'a str> {
        self.text_of(Kind::Type)
    }

    #[inline]
    pub fn as_invalid(self) -> Option<&'a str> {
        self.text_of(Kind::Invalid)
    }

    #[inline(always)]
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        // SAFETY: this kind is packed from a `&'a [u8]`.
        (self.kind() == Kind::Bytes)
            .then(|| unsafe { slice::from_raw_parts(self.pointer(), self.length()) })
    }

    /// A list's items.
    #[inline(always)]
    pub fn as_items(self) -> Option<&'a [Value<'a>]> {
        // SAFETY: this kind is packed from a `&'a [Value<'a>]`.
        (self.kind() == Kind::List)
            .then(|| unsafe { slice::from_raw_parts(self.pointer(), self.length()) })
    }

    #[inline(always)]
    pub(crate) fn list_kind(self) -> ListKind {
        match self.detail() {
            0 => ListKind::Plain,
            1 => ListKind::Set,
            2 => ListKind::Map,
            3 => ListKind::StrictSet,
            _ => ListKind::StrictMap,
        }
    }

    #[inline(always)]
    pub(crate) fn as_entries(self) -> Option<IndexedEntries<'a>> {
        if self.kind() != Kind::Map {
            return None;
        }
        Some(if self.detail() == INDEXED {
            // SAFETY: `indexed_map` packed a `&'a IndexedEntries<'a>`.
            unsafe { *self.pointer() }
        } else {
            // SAFETY: `small_map` packed a `&'a [Entry<'a>]`.
            let entries = unsafe { slice::from_raw_parts(self.pointer(), self.length()) };
            IndexedEntries { entries, index: &[] }
        })
    }

    #[inline(always)]
    pub fn as_optional(self) -> Option<Option<Value<'a>>> {
        // SAFETY: an optional of length one is packed from a `&'a Value<'a>`.
        (self.kind() == Kind::Optional)
            .then(|| (self.length() == 1).then(|| unsafe { *self.pointer() }))
    }

    #[inline(always)]
    pub fn as_opaque(self) -> Option<&'a Opaque<'a>> {
        // SAFETY: this kind is packed from a `&'a Opaque<'a>`.
        (self.kind() == Kind::Opaque).then(|| unsafe { &*self.pointer() })
    }

    /// Forgets what the value borrows from.
    ///
    /// # Safety
    /// The result must not be read after any of that is freed.
    #[inline]
    pub(crate) unsafe fn detach(self) -> Value<'static> {
        Value { tag: self.tag, payload: self.payload, borrows: PhantomData }
    }
}

/// A few values, kept so that they are quick to clear and to index.
#[derive(Clone, Copy)]
pub struct Registers<'a, const N: usize> {
    tags: [NonZeroU64; N],
    payloads: [u64; N],
    borrows: PhantomData<&'a ()>,
}

/// All are absent.
impl<const N: usize> Default for Registers<'_, N> {
    #[inline(always)]
    fn default() -> Self {
        Self { tags: [Value::ABSENT.tag; N], payloads: [0; N], borrows: PhantomData }
    }
}

impl<'a, const N: usize> Registers<'a, N> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        (index < N).then(|| Value {
            tag: self.tags[index],
            payload: self.payloads[index],
            borrows: PhantomData,
        })
    }

    /// False if there is no such register.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: Value<'a>) -> bool {
        if index < N {
            (self.tags[index], self.payloads[index]) = (value.tag, value.payload);
        }
        index < N
    }
}
