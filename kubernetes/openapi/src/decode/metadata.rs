//! `metadata`, which the server passes through its `ObjectMeta` struct whatever the schema says:
//! a wrong type is fatal, and unknown or empty fields go.
//!
//! Every object has it, so this reads it into the arena and keeps no account of where it is. If
//! something does not fit, [`unmarshal`] reads it again to word the complaint.

use kcel_document::json::{Kind as Token, Number};
use kcel_libs::go::{JsonFloat, Rfc3339, parse_rfc3339};
use kcel_status::SegmentRef;
use kcel_value::{MapBuilder, ObjectBuilder, Timestamp, Value};

use super::{Decode, Decoder, Finding};
pub use crate::go::declared::OBJECT_META;
use crate::go::declared::{Field, Form, Struct, Type};
use crate::go::unmarshal;
use crate::node::Node;

/// The slots of [`OBJECT_META`].
pub mod slot {
    pub const NAME: usize = 0;
    pub const GENERATE_NAME: usize = 1;
    pub const NAMESPACE: usize = 2;
    pub const SELF_LINK: usize = 3;
    pub const UID: usize = 4;
    pub const RESOURCE_VERSION: usize = 5;
    pub const GENERATION: usize = 6;
    pub const CREATION_TIMESTAMP: usize = 7;
    pub const DELETION_TIMESTAMP: usize = 8;
    pub const DELETION_GRACE_PERIOD: usize = 9;
    pub const LABELS: usize = 10;
    pub const ANNOTATIONS: usize = 11;
    pub const OWNER_REFERENCES: usize = 12;
    pub const FINALIZERS: usize = 13;
    pub const MANAGED_FIELDS: usize = 14;
}

/// An error does not show longer metadata, whose tree can take a hundred times as much.
const MAX_SHOWN_BYTES: usize = 64 << 10;

struct Metadata<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    fits: bool,
}

impl<'a> Decoder<'a> {
    pub(super) fn metadata(&mut self) -> Decode<Value<'a>> {
        let start = self.reader.offset();
        let mut reading = Metadata { decoder: self, fits: true };
        let value = reading.fields(&OBJECT_META)?;
        if !reading.fits {
            self.complain_of_metadata(start);
        }
        Ok(value)
    }

    #[cold]
    fn complain_of_metadata(&mut self, start: usize) {
        let text = self.reader.since(start);
        let mismatch =
            unmarshal::mismatch_when_rewritten(text, &Type::expected("meta.v1.ObjectMeta"));
        let metadata = match text.len() > MAX_SHOWN_BYTES || self.findings.has_fatal() {
            true => kcel_status::NOT_SHOWN.into(),
            false => serde_json::from_str(text).unwrap_or_default(),
        };
        if let Some(mismatch) = mismatch {
            self.findings.add(Finding::BadMetadata { mismatch: mismatch.into(), metadata });
        }
    }
}

impl<'a> Metadata<'_, 'a> {
    fn fields(&mut self, of: &'static Struct) -> Decode<Value<'a>> {
        let (arena, (fields, layout)) = (self.decoder.arena, of.fields_and_layout());
        let mut object = ObjectBuilder::new(arena, layout);
        let mut more = self.is(Token::Object)? && self.decoder.reader.begin_object()?;
        let mut seen = 0_u64;
        while more {
            let name = self.decoder.reader.key(arena)?;
            let mark = self.decoder.findings.mark();
            if let Some(slot) = layout.slot(name) {
                object.set(slot, self.field(&fields[slot])?);
                if seen & 1 << slot != 0 {
                    self.decoder.findings.add(Finding::Repeated);
                }
                seen |= 1 << slot;
            } else {
                self.decoder.reader.skip()?;
                self.decoder.findings.add(Finding::UnknownInMetadata);
            }
            self.decoder.findings.locate(mark, SegmentRef::Field(name));
            more = self.decoder.reader.more_members()?;
        }
        // Those that are always written are strings, and come first.
        for slot in (0..fields.len()).take_while(|&slot| !fields[slot].omit_empty) {
            object.set(slot, object.get(slot).present().unwrap_or(Value::string("")));
        }
        Ok(object.finish())
    }

    fn field(&mut self, Field { ty, .. }: &'static Field) -> Decode<Value<'a>> {
        let value = match &ty.form {
            Form::Text => Some(self.text()?).filter(|text| !text.is_empty()).map(Value::string),
            Form::Int64 if self.is(Token::Number)? => {
                self.int()?.filter(|&number| number != 0 || ty.is_pointer).map(Value::int)
            }
            Form::Bool if self.is(Token::Bool)? => Some(Value::bool(self.decoder.reader.bool()?)),
            Form::Time if self.is(Token::String)? => self.time()?,
            Form::Map(_) if self.is(Token::Object)? => self.text_map()?,
            Form::List(item) if self.is(Token::Array)? => self.list(item)?,
            Form::Raw(_) => {
                Some(self.decoder.value(Node::schemaless(true))?).filter(|value| !value.is_null())
            }
            _ => None,
        };
        Ok(value.unwrap_or(Value::ABSENT))
    }

    #[inline]
    fn text(&mut self) -> Decode<&'a str> {
        if self.is(Token::String)? {
            self.decoder.reader.string(self.decoder.arena)
        } else {
            Ok("")
        }
    }

    fn int(&mut self) -> Decode<Option<i64>> {
        let number = match self.decoder.reader.number()? {
            Number::Int(number) => Some(number),
            Number::Double(number) => JsonFloat(number).to_string().parse().ok(),
        };
        self.fits &= number.is_some();
        Ok(number)
    }

    /// In UTC and to the second, as the server writes it back.
    fn time(&mut self) -> Decode<Option<Value<'a>>> {
        const ZERO: &str = "0001-01-01T00:00:00Z";
        let arena = self.decoder.arena;
        let mut text = self.decoder.reader.string(arena)?;
        let Some(time) = parse_rfc3339(text) else {
            self.fits = false;
            return Ok(None);
        };
        if text.len() != ZERO.len() {
            text = arena.str(
                &Rfc3339(Timestamp { seconds: time.seconds, ..Timestamp::default() }).to_string(),
            );
        }
        Ok((text != ZERO).then(|| Value::string(text)))
    }

    fn text_map(&mut self) -> Decode<Option<Value<'a>>> {
        let mut map = MapBuilder::with_capacity(self.decoder.arena, 4);
        let mut more = self.decoder.reader.begin_object()?;
        while more {
            let key = self.decoder.reader.key(self.decoder.arena)?;
            if map.insert(Value::string(key), Value::string(self.text()?)).is_some() {
                let mark = self.decoder.findings.mark();
                self.decoder.findings.add(Finding::Repeated);
                self.decoder.findings.locate(mark, SegmentRef::Key(key));
            }
            more = self.decoder.reader.more_members()?;
        }
        Ok((!map.is_empty()).then(|| map.finish()))
    }

    fn list(&mut self, item: &Type) -> Decode<Option<Value<'a>>> {
        let mut items = self.decoder.arena.vec(0);
        let mut more = self.decoder.reader.begin_array()?;
        while more {
            let (mark, step) = (self.decoder.findings.mark(), SegmentRef::Index(items.len()));
            items.push(match item.form {
                Form::Struct(of) => self.fields(of)?,
                _ => Value::string(self.text()?),
            });
            self.decoder.findings.locate(mark, step);
            self.decoder.reader.fits(self.decoder.arena)?;
            more = self.decoder.reader.more_elements()?;
        }
        Ok((!items.is_empty()).then(|| Value::list(items.into_bump_slice())))
    }

    /// Whether a `wanted` comes next. Anything else is passed over, and of that only null fits.
    #[inline(always)]
    fn is(&mut self, wanted: Token) -> Decode<bool> {
        let found = self.decoder.reader.peek()?;
        if found != wanted {
            self.fits &= found == Token::Null;
            self.decoder.reader.skip()?;
        }
        Ok(found == wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slots_and_the_forms_are_those_of_the_declaration() {
        let names = "name generateName namespace selfLink uid resourceVersion generation \
            creationTimestamp deletionTimestamp deletionGracePeriodSeconds labels annotations \
            ownerReferences finalizers managedFields";
        assert_eq!(OBJECT_META.layout().names().join(" "), names);

        fn check(fields: &[Field]) {
            for field in fields.iter().skip_while(|it| matches!(it.ty.form, Form::Text)) {
                let is_read = match &field.ty.form {
                    Form::Text | Form::Int64 | Form::Time | Form::Raw(_) => true,
                    Form::Bool => field.ty.is_pointer,
                    Form::Map(value) => matches!(value.form, Form::Text),
                    Form::List(item) => {
                        check(item.fields());
                        matches!(item.form, Form::Text | Form::Struct(_))
                    }
                    _ => false,
                };
                assert!(is_read && field.omit_empty, "{}", field.name);
            }
        }
        check(OBJECT_META.fields());
    }
}
