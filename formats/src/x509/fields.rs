//! The fields of a DER sequence, in order.

use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader, Tag, Tagged};

pub(super) struct Fields<'d>(pub &'d [u8]);

impl<'d> Fields<'d> {
    /// The content of the next field. If that has another tag, it stays the next.
    pub fn take(&mut self, tag: Tag) -> Option<&'d [u8]> {
        let mut reader = SliceReader::new(self.0).ok()?;
        let field = AnyRef::decode(&mut reader).ok().filter(|field| field.tag() == tag)?;
        self.0 = &self.0[usize::try_from(reader.position()).ok()?..];
        Some(field.value())
    }

    pub fn sequence(&mut self) -> Option<Self> {
        self.take(Tag::Sequence).map(Self)
    }

    /// What is inside the field `[number]`.
    pub fn tagged(&mut self, number: u32) -> Option<Self> {
        let number = der::TagNumber(number);
        self.take(Tag::ContextSpecific { constructed: true, number }).map(Self)
    }

    /// A bit string, without its count of unused bits.
    pub fn bits(&mut self) -> Option<&'d [u8]> {
        self.take(Tag::BitString)?.get(1..)
    }
}
