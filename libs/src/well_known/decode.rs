//! The well-known types, read from the wire.

use kcel_formats::wire::{self, MAX_NESTING, Malformed, Payload, Reader};
use kcel_value::{MapBuilder, MessageContext, Refusal, Value};

use super::{Scalar, WellKnown, empty, time};

/// The context of a message within another. Its `bytes` are read once here.
#[inline]
pub fn nested<'a, 'm>(
    cx: MessageContext<'a, 'm>,
    bytes: &[u8],
) -> Result<MessageContext<'a, 'm>, Refusal> {
    if cx.depth >= MAX_NESTING {
        return Err(Malformed::Nesting.into());
    }
    cx.enter(bytes.len() as u64 / 2)
}

/// The values of fields 1, 2 and so on, which have these types.
fn scalars<const N: usize>(types: [Scalar; N], bytes: &[u8]) -> Result<[Value<'_>; N], Malformed> {
    let (mut values, mut reader) = (types.map(Scalar::zero), Reader::new(bytes));
    while let Some((number, payload)) = reader.field()? {
        let index = number as usize - 1;
        if let Some(scalar) = types.get(index) {
            values[index] = scalar.decode(payload)?.unwrap_or(values[index]);
        }
    }
    Ok(values)
}

/// The content of a `google.protobuf.Any`.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub type_url: &'a str,
    pub bytes: &'a [u8],
}

impl<'a> Packed<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        scalars([Scalar::String, Scalar::Bytes], bytes).map(Self::of_fields)
    }

    pub(super) fn of_fields([type_url, bytes]: [Value<'a>; 2]) -> Self {
        Self {
            type_url: type_url.as_str().unwrap_or_default(),
            bytes: bytes.as_bytes().unwrap_or_default(),
        }
    }

    pub fn type_name(self) -> &'a str {
        self.type_url.rsplit('/').next().unwrap_or_default()
    }

    /// Its value, if it is of a well-known type.
    pub(super) fn unpack(self, cx: MessageContext<'a, '_>) -> Result<Value<'a>, Refusal> {
        let known = WellKnown::named(self.type_name());
        known.ok_or_else(|| Refusal::Invalid(self.unconvertible()))?.decode(self.bytes, cx)
    }

    /// All that cel-go's `Registry.NativeToValue` says, whatever is wrong.
    pub(super) fn unconvertible(self) -> String {
        let fields = [("type_url", self.type_url.as_bytes()), ("value", self.bytes)];
        let given = fields.into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let text = Vec::from_iter(
            given.map(|(name, bytes)| format!("{name}:\"{}\"", bytes.escape_ascii())),
        );
        format!("unsupported conversion to ref.Val: (*dynamicpb.Message){}", text.join(" "))
    }
}

impl WellKnown {
    pub fn decode<'a>(
        self,
        bytes: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        let cx = nested(cx, bytes)?;
        match self {
            Self::Wrapper(scalar) => Ok(scalars([scalar], bytes)?[0]),
            Self::Duration | Self::Timestamp => {
                time(self, scalars([Scalar::Int64, Scalar::Int32], bytes)?)
            }
            Self::Any => Packed::decode(bytes)?.unpack(cx),
            Self::Empty => scalars([], bytes).map(|[]| Ok(empty(cx.arena, bytes)))?,
            Self::Value => value(bytes, cx),
            Self::ListValue => {
                let mut items = cx.arena.vec(0);
                each_message(bytes, |item| Self::Value.decode(item, cx).map(|it| items.push(it)))?;
                Ok(Value::list(items.into_bump_slice()))
            }
            Self::Struct => {
                let mut fields = MapBuilder::new(cx.arena);
                each_message(bytes, |entry| {
                    let [key, field] = scalars([Scalar::String, Scalar::Bytes], entry)?;
                    fields.insert(key, Self::Value.decode(field.as_bytes().unwrap_or(&[]), cx)?);
                    Ok(())
                })?;
                Ok(fields.finish())
            }
        }
    }
}

/// Visits the items of the repeated field 1.
fn each_message<'a>(
    bytes: &'a [u8],
    mut visit: impl FnMut(&'a [u8]) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut reader = Reader::new(bytes);
    while let Some(field) = reader.field()? {
        if let (1, Payload::Bytes(item)) = field {
            visit(item)?;
        }
    }
    Ok(())
}

fn value<'a>(bytes: &'a [u8], cx: MessageContext<'a, '_>) -> Result<Value<'a>, Refusal> {
    let (mut scalar, mut reader) = (Value::NULL, Reader::new(bytes));
    // The last field wins, but a struct or a list that comes again is merged.
    let mut composite: Option<(WellKnown, Vec<&[u8]>)> = None;
    while let Some(field) = reader.field()? {
        scalar = match field {
            (1, Payload::Varint(_)) => Value::NULL,
            (2, Payload::Fixed64(bits)) => Value::double(f64::from_bits(bits)),
            (3, Payload::Bytes(text)) => Value::measured_string(wire::text(text)?),
            (4, Payload::Varint(bits)) => Value::bool(bits != 0),
            (number @ (5 | 6), Payload::Bytes(part)) => {
                let kind = if number == 5 { WellKnown::Struct } else { WellKnown::ListValue };
                composite.take_if(|(earlier, _)| *earlier != kind);
                composite.get_or_insert((kind, Vec::new())).1.push(part);
                continue;
            }
            _ => continue,
        };
        composite = None;
    }
    composite.map_or(Ok(scalar), |(kind, parts)| kind.decode(merged(parts.into_iter(), cx)?, cx))
}

/// The bytes of a message whose field came several times. Each part must end with a field.
#[inline]
pub fn merged<'a>(
    mut parts: impl ExactSizeIterator<Item = &'a [u8]>,
    cx: MessageContext<'a, '_>,
) -> Result<&'a [u8], Refusal> {
    if parts.len() <= 1 {
        return Ok(parts.next().unwrap_or_default());
    }
    let mut whole = cx.arena.vec(0);
    for part in parts {
        scalars([], part)?;
        whole.extend_from_slice_copy(part);
    }
    Ok(whole.into_bump_slice())
}
