//! The scalar types of protocol buffers: what a field of each takes, and how it lies on the wire.

use kcel_formats::wire::{self, Malformed, Payload};
use kcel_value::{Arena, Refusal, Type, Value, View};

use crate::standard::arithmetic::{INT_OVERFLOW, UINT_OVERFLOW};

/// Their `ConvertToNative` gives a string too.
const TAKEN_AS_TEXT: [&str; 5] =
    ["kubernetes.Quantity", "kubernetes.URL", "kubernetes.Semver", "net.IP", "net.CIDR"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int32,
    Int64,
    Sint32,
    Sint64,
    Sfixed32,
    Sfixed64,
    Uint32,
    Uint64,
    Fixed32,
    Fixed64,
    Float,
    Double,
    String,
    Bytes,
    /// Any enum: CEL sees its number.
    Enum,
}

impl Scalar {
    pub fn cel_type(self) -> Type {
        match self.zero().view() {
            View::Bool(_) => Type::Bool,
            View::Int(_) => Type::Int,
            View::Uint(_) => Type::Uint,
            View::Double(_) => Type::Double,
            View::String(_) => Type::String,
            _ => Type::Bytes,
        }
    }

    pub fn zero(self) -> Value<'static> {
        match self {
            Self::Bool => Value::FALSE,
            Self::Int32 | Self::Sint32 | Self::Sfixed32 | Self::Enum => Value::int(0),
            Self::Int64 | Self::Sint64 | Self::Sfixed64 => Value::int(0),
            Self::Uint32 | Self::Uint64 | Self::Fixed32 | Self::Fixed64 => Value::uint(0),
            Self::Float | Self::Double => Value::double(0.0),
            Self::String => Value::ascii(""),
            Self::Bytes => Value::bytes(&[]),
        }
    }

    fn go_type(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int32 | Self::Sint32 | Self::Sfixed32 => "int32",
            Self::Int64 | Self::Sint64 | Self::Sfixed64 => "int64",
            Self::Uint32 | Self::Fixed32 => "uint32",
            Self::Uint64 | Self::Fixed64 => "uint64",
            Self::Float => "float32",
            Self::Double => "float64",
            Self::String => "string",
            Self::Bytes => "[]uint8",
            Self::Enum => "protoreflect.EnumNumber",
        }
    }

    /// What a field of this type holds once a literal has given it `value`.
    pub fn convert<'a>(self, value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>, Refusal> {
        let value = held(value)?;
        if let (Self::String, View::Opaque(opaque)) = (self, value.view())
            && TAKEN_AS_TEXT.contains(&opaque.class.name)
        {
            return Ok(arena.string(&(opaque.class.text)(opaque)));
        }
        if value.kind() != self.zero().kind() {
            return Err(mismatch(value, self.go_type()));
        }
        match (self, value.view()) {
            (Self::Int32 | Self::Sint32 | Self::Sfixed32 | Self::Enum, View::Int(number))
                if i32::try_from(number).is_err() =>
            {
                Err(Refusal::Invalid(INT_OVERFLOW.into()))
            }
            (Self::Uint32 | Self::Fixed32, View::Uint(number))
                if u32::try_from(number).is_err() =>
            {
                Err(Refusal::Invalid(UINT_OVERFLOW.into()))
            }
            (Self::Float, View::Double(number)) => Ok(Value::double((number as f32).into())),
            _ => Ok(value),
        }
    }

    /// `None` for a payload of another wire type, which makes the field an unknown one.
    #[inline(always)]
    pub fn decode(self, payload: Payload<'_>) -> Result<Option<Value<'_>>, Malformed> {
        let unzigzag = |bits: u64| Value::int((bits >> 1) as i64 ^ -((bits & 1) as i64));
        Ok(Some(match (self, payload) {
            (Self::String, Payload::Bytes(bytes)) => Value::measured_string(wire::text(bytes)?),
            (Self::Bytes, Payload::Bytes(bytes)) => Value::bytes(bytes),
            (Self::Bool, Payload::Varint(bits)) => Value::bool(bits != 0),
            (Self::Int32 | Self::Enum, Payload::Varint(bits)) => Value::int((bits as i32).into()),
            (Self::Int64, Payload::Varint(bits)) | (Self::Sfixed64, Payload::Fixed64(bits)) => {
                Value::int(bits as i64)
            }
            (Self::Sint32, Payload::Varint(bits)) => unzigzag((bits as u32).into()),
            (Self::Sint64, Payload::Varint(bits)) => unzigzag(bits),
            (Self::Sfixed32, Payload::Fixed32(bits)) => Value::int((bits as i32).into()),
            (Self::Uint32, Payload::Varint(bits)) => Value::uint((bits as u32).into()),
            (Self::Uint64, Payload::Varint(bits)) | (Self::Fixed64, Payload::Fixed64(bits)) => {
                Value::uint(bits)
            }
            (Self::Fixed32, Payload::Fixed32(bits)) => Value::uint(bits.into()),
            (Self::Float, Payload::Fixed32(bits)) => Value::double(f32::from_bits(bits).into()),
            (Self::Double, Payload::Fixed64(bits)) => Value::double(f64::from_bits(bits)),
            _ => return Ok(None),
        }))
    }

    /// `value` is one that a field of this type holds.
    pub fn encode(self, value: Value<'_>) -> Payload<'_> {
        let bits = match (self, value.view()) {
            (_, View::String(text)) => return Payload::Bytes(text.as_bytes()),
            (_, View::Bytes(bytes)) => return Payload::Bytes(bytes),
            (Self::Sint32 | Self::Sint64, View::Int(number)) => (number << 1 ^ number >> 63) as u64,
            (_, View::Int(number)) => number as u64,
            (_, View::Uint(number)) => number,
            (Self::Float, View::Double(number)) => (number as f32).to_bits().into(),
            (_, View::Double(number)) => number.to_bits(),
            _ => value.is_true().into(),
        };
        match self {
            Self::Fixed32 | Self::Sfixed32 | Self::Float => Payload::Fixed32(bits as u32),
            Self::Fixed64 | Self::Sfixed64 | Self::Double => Payload::Fixed64(bits),
            _ => Payload::Varint(bits),
        }
    }
}

/// A field takes what an optional holds.
pub fn held(mut value: Value<'_>) -> Result<Value<'_>, Refusal> {
    while let Some(inner) = value.as_optional() {
        value = inner.ok_or_else(|| Refusal::Invalid("optional.none() dereference".into()))?;
    }
    value.as_invalid().map_or(Ok(value), |problem| Err(Refusal::Invalid(problem.into())))
}

/// The error of cel-go's `ConvertToNative`, which each type words in its own way.
#[cold]
pub fn mismatch(value: Value<'_>, go_type: &str) -> Refusal {
    let from = |source: &str| format!("type conversion error from {source} to '{go_type}'");
    let name = value.type_name();
    Refusal::Invalid(match value.view() {
        View::Int(_) | View::Uint(_) => {
            format!("unsupported type conversion from '{name}' to {go_type}")
        }
        View::String(_) => format!("unsupported native conversion from string to '{go_type}'"),
        View::Type(_) => "type conversion not supported for 'type'".into(),
        View::Bool(_) | View::List(_) | View::Map(_) => from(name),
        View::Bytes(_) => from("Bytes"),
        View::Double(_) => from("Double"),
        _ if let Some(message) = value.as_message() => {
            from(&format!("'{}'", message.class.go_type()))
        }
        _ => from(&format!("'{}'", name.rsplit('.').next().unwrap_or(name))),
    })
}
