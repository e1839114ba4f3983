//! From a message to the wire.

use kcel_libs::well_known::{Scalar, WellKnown};
use kcel_libs::wire::{self, Payload};
use kcel_value::{Arena, MAX_MEMORY, Message, MessageContext, Meter, Refusal, Value, View};

use crate::class::Class;
use crate::descriptor::{Cardinality, Field, FieldKind, Schema, is_zero};

const SECOND: i64 = 1_000_000_000;

type Written = Result<(), Refusal>;

/// It fails on a message that holds one part too many times over.
pub fn encode(message: Message<'_>) -> Result<Vec<u8>, Refusal> {
    let arena = Arena::new();
    let mut encoder = Encoder(Vec::new());
    encoder.message(message, MessageContext::new(&arena, &Meter::new(&arena, None)))?;
    Ok(encoder.0)
}

/// What an `Any` holds `value` as, unless it is a message.
pub fn packed_as(value: Value<'_>) -> Option<WellKnown> {
    Some(match value.view() {
        View::Bool(_) => WellKnown::Wrapper(Scalar::Bool),
        View::Int(_) => WellKnown::Wrapper(Scalar::Int64),
        View::Uint(_) => WellKnown::Wrapper(Scalar::Uint64),
        View::Double(_) => WellKnown::Wrapper(Scalar::Double),
        View::String(_) => WellKnown::Wrapper(Scalar::String),
        View::Bytes(_) => WellKnown::Wrapper(Scalar::Bytes),
        View::Duration(_) => WellKnown::Duration,
        View::Timestamp(_) => WellKnown::Timestamp,
        View::List(_) => WellKnown::ListValue,
        View::Map(_) => WellKnown::Struct,
        View::Message => return None,
        _ => WellKnown::Value,
    })
}

pub fn type_url(value: Value<'_>) -> String {
    format!("type.googleapis.com/{}", packed_as(value).map_or(value.type_name(), |it| it.name()))
}

struct Encoder(Vec<u8>);

impl Encoder {
    fn message(&mut self, message: Message<'_>, cx: MessageContext<'_, '_>) -> Written {
        let cx = cx.enter(message.slots.len() as u64)?;
        if let Some(source) = message.source() {
            return self.raw(source);
        }
        for (field, value) in Class::of(message).into_iter().flat_map(|it| it.fields(message)) {
            self.field(field, value, cx)?;
        }
        self.raw(message.unknown_fields())
    }

    fn raw(&mut self, bytes: &[u8]) -> Written {
        self.0.extend(bytes);
        self.within_limit()
    }

    fn within_limit(&self) -> Written {
        if self.0.len() > MAX_MEMORY { Err(Refusal::MemoryLimit) } else { Ok(()) }
    }

    fn write(&mut self, number: u32, payload: Payload<'_>) -> Written {
        wire::write(&mut self.0, number, payload);
        self.within_limit()
    }

    /// Writes what `content` does, as the payload of a field.
    fn nested(
        &mut self,
        number: u32,
        is_group: bool,
        content: impl FnOnce(&mut Self) -> Written,
    ) -> Written {
        let start = self.0.len();
        content(self)?;
        let bytes = self.0[start..].to_vec();
        self.0.truncate(start);
        self.write(number, if is_group { Payload::Group(&bytes) } else { Payload::Bytes(&bytes) })
    }

    fn field(&mut self, field: &Field, value: Value<'_>, cx: MessageContext<'_, '_>) -> Written {
        let &Field { number, kind, is_group, .. } = field;
        let items = value.as_items().unwrap_or_default();
        match (field.cardinality, kind.scalar()) {
            (Cardinality::Repeated { packed: true }, Some(scalar)) => {
                self.nested(number, false, |this| {
                    items
                        .iter()
                        .for_each(|&it| wire::write_payload(&mut this.0, scalar.encode(it)));
                    Ok(())
                })
            }
            (Cardinality::Repeated { .. }, _) => {
                items.iter().try_for_each(|&item| self.value(number, kind, is_group, item, cx))
            }
            (Cardinality::Map(key), _) => self.entries(number, key, kind, value, cx),
            _ => self.value(number, kind, is_group, value, cx),
        }
    }

    fn entries(
        &mut self,
        number: u32,
        key_type: Scalar,
        kind: FieldKind,
        map: Value<'_>,
        cx: MessageContext<'_, '_>,
    ) -> Written {
        map.as_map().into_iter().flat_map(|map| map.iter()).try_for_each(|(key, value)| {
            self.nested(number, false, |this| {
                this.write(1, key_type.encode(key))?;
                this.value(2, kind, false, value, cx)
            })
        })
    }

    fn value(
        &mut self,
        number: u32,
        kind: FieldKind,
        is_group: bool,
        value: Value<'_>,
        cx: MessageContext<'_, '_>,
    ) -> Written {
        if let Some(scalar) = kind.scalar() {
            return self.write(number, scalar.encode(value));
        }
        self.nested(number, is_group, |this| match (kind, value.as_message()) {
            (FieldKind::WellKnown(WellKnown::Any), _) if !is_packed(value) => this.any(value, cx),
            (_, Some(message)) => this.message(message, cx),
            (FieldKind::WellKnown(known), _) => this.well_known(known, value, cx.enter(0)?),
            _ => Ok(()),
        })
    }

    fn any(&mut self, value: Value<'_>, cx: MessageContext<'_, '_>) -> Written {
        self.write(1, Payload::Bytes(type_url(value).as_bytes()))?;
        // A message is encoded by its own type, whichever is named here.
        let kind =
            packed_as(value).map_or(FieldKind::Message(Schema::PACKED_ANY), FieldKind::WellKnown);
        self.value(2, kind, false, value, cx)
    }

    fn well_known(
        &mut self,
        known: WellKnown,
        value: Value<'_>,
        cx: MessageContext<'_, '_>,
    ) -> Written {
        let (json, nested) = (FieldKind::WellKnown(WellKnown::Value), FieldKind::WellKnown);
        match (known, value.view()) {
            (WellKnown::Wrapper(scalar), _) => self.implicit(1, scalar, value),
            (_, View::Duration(nanos)) => self.time(nanos / SECOND, nanos % SECOND),
            (_, View::Timestamp(at)) => self.time(at.seconds, at.nanos.into()),
            (WellKnown::Struct, _) => self.entries(1, Scalar::String, json, value, cx),
            (WellKnown::ListValue, View::List(list)) => {
                list.items.iter().try_for_each(|&item| self.value(1, json, false, item, cx))
            }
            (_, View::Double(_)) => self.write(2, Scalar::Double.encode(value)),
            (_, View::String(_)) => self.write(3, Scalar::String.encode(value)),
            (_, View::Bool(_)) => self.write(4, Scalar::Bool.encode(value)),
            (_, View::Map(_)) => self.value(5, nested(WellKnown::Struct), false, value, cx),
            (_, View::List(_)) => self.value(6, nested(WellKnown::ListValue), false, value, cx),
            _ => self.write(1, Payload::Varint(0)),
        }
    }

    fn time(&mut self, seconds: i64, nanos: i64) -> Written {
        self.implicit(1, Scalar::Int64, Value::int(seconds))?;
        self.implicit(2, Scalar::Int32, Value::int(nanos))
    }

    fn implicit(&mut self, number: u32, scalar: Scalar, value: Value<'_>) -> Written {
        if is_zero(value) { Ok(()) } else { self.write(number, scalar.encode(value)) }
    }
}

/// Whether it is an `Any` of an unknown type.
pub fn is_packed(value: Value<'_>) -> bool {
    value.type_name() == WellKnown::Any.name()
}
