//! The well-known types of protocol buffers. cel-go knows them in any environment, so a server takes
//! `google.protobuf.Duration{seconds: 1}`. But for `Empty`, their values are CEL's own.

mod decode;
mod json;
mod scalar;

use std::sync::{Arc, LazyLock};

use kcel_runtime::Environment;
use kcel_value::{
    Arena, Constant, Entry, Kind, Layout, Message, MessageClass, MessageContext, MessageDecoder,
    MessageType, ObjectBuilder, ObjectType, Refusal, Shape, Timestamp, Type, Value,
};

pub use self::decode::{Packed, merged, nested};
pub use self::json::to_json;
pub use self::scalar::{Scalar, held, mismatch};
use crate::standard::time::SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WellKnown {
    Wrapper(Scalar),
    Duration,
    Timestamp,
    Struct,
    Value,
    ListValue,
    Any,
    Empty,
}

const EMPTY: &str = "google.protobuf.Empty";

const NAMES: [(&str, WellKnown); 16] = [
    ("google.protobuf.BoolValue", WellKnown::Wrapper(Scalar::Bool)),
    ("google.protobuf.BytesValue", WellKnown::Wrapper(Scalar::Bytes)),
    ("google.protobuf.DoubleValue", WellKnown::Wrapper(Scalar::Double)),
    ("google.protobuf.FloatValue", WellKnown::Wrapper(Scalar::Float)),
    ("google.protobuf.Int32Value", WellKnown::Wrapper(Scalar::Int32)),
    ("google.protobuf.Int64Value", WellKnown::Wrapper(Scalar::Int64)),
    ("google.protobuf.StringValue", WellKnown::Wrapper(Scalar::String)),
    ("google.protobuf.UInt32Value", WellKnown::Wrapper(Scalar::Uint32)),
    ("google.protobuf.UInt64Value", WellKnown::Wrapper(Scalar::Uint64)),
    ("google.protobuf.Duration", WellKnown::Duration),
    ("google.protobuf.Timestamp", WellKnown::Timestamp),
    ("google.protobuf.Struct", WellKnown::Struct),
    ("google.protobuf.Value", WellKnown::Value),
    ("google.protobuf.ListValue", WellKnown::ListValue),
    ("google.protobuf.Any", WellKnown::Any),
    (EMPTY, WellKnown::Empty),
];

pub(crate) fn declare(environment: &mut Environment) {
    for (name, known) in NAMES {
        // Only these are values as well. The names of the times are among the conversions.
        let declared = Type::type_of(known.cel_type());
        match known {
            WellKnown::Duration | WellKnown::Timestamp => {}
            WellKnown::Empty => {
                environment.add_constant(name, declared, Constant::new(Value::type_named(name)));
            }
            _ => environment.declarations.add_constant(name, declared),
        }
    }
    let null = Constant::new(Value::int(0));
    environment.add_constant("google.protobuf.NullValue.NULL_VALUE", Type::Int, null);
    let find = |name: &str| WellKnown::named(name).map(|known| Arc::new(known).declare());
    environment.declarations.add_type_provider(Arc::new(find));
}

/// What a field of a well-known type takes.
#[derive(Clone, Copy)]
enum Content {
    Scalar(Scalar),
    /// The list or the map that the message stands for.
    Itself,
    Message(WellKnown),
}

impl WellKnown {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, known)| known)
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, known)| *known == self).map_or("", |(name, _)| name)
    }

    pub fn cel_type(self) -> Type {
        self.unwrapped().unwrap_or_else(|| Type::Object(Arc::new(self).declare()))
    }

    fn fields(self) -> Vec<(&'static str, Content)> {
        use Scalar::{Bool, Bytes, Double, Enum, Int32, Int64, String};
        let scalars = |fields: &[(&'static str, Scalar)]| {
            Vec::from_iter(fields.iter().map(|&(name, scalar)| (name, Content::Scalar(scalar))))
        };
        match self {
            Self::Wrapper(scalar) => scalars(&[("value", scalar)]),
            Self::Duration | Self::Timestamp => scalars(&[("seconds", Int64), ("nanos", Int32)]),
            Self::Any => scalars(&[("type_url", String), ("value", Bytes)]),
            Self::Struct => vec![("fields", Content::Itself)],
            Self::ListValue => vec![("values", Content::Itself)],
            Self::Empty => Vec::new(),
            Self::Value => vec![
                ("null_value", Content::Scalar(Enum)),
                ("number_value", Content::Scalar(Double)),
                ("string_value", Content::Scalar(String)),
                ("bool_value", Content::Scalar(Bool)),
                ("struct_value", Content::Message(Self::Struct)),
                ("list_value", Content::Message(Self::ListValue)),
            ],
        }
    }

    /// What a field of this type gives when it is not set.
    pub fn default(self, arena: &Arena) -> Value<'_> {
        match self {
            Self::Wrapper(_) | Self::Value | Self::Any => Value::NULL,
            Self::Duration => Value::duration(0),
            Self::Timestamp => Value::timestamp(Timestamp::default()),
            Self::Struct => Value::small_map(&[]),
            Self::ListValue => Value::list(&[]),
            Self::Empty => empty(arena, &[]),
        }
    }

    /// What a field of this type holds once a literal has given it `value`. It is absent if that is
    /// a null which leaves the field unset.
    pub fn convert<'a>(
        self,
        value: Value<'a>,
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        let value = held(value)?;
        match (self, value.kind()) {
            (Self::Value, _)
            | (Self::Struct, Kind::Map | Kind::Object)
            | (Self::ListValue, Kind::List)
            | (Self::Any, Kind::Map | Kind::Object | Kind::List) => to_json(value, cx),
            (Self::Struct, _) => Err(mismatch(value, "*structpb.Struct")),
            (Self::ListValue, _) => Err(mismatch(value, "*structpb.ListValue")),
            (Self::Any, Kind::Type | Kind::Opaque) => Err(mismatch(value, self.name())),
            (Self::Any | Self::Timestamp, _) if let Some(at) = value.as_timestamp() => {
                Ok(Value::timestamp(Timestamp { offset: 0, ..at }))
            }
            (Self::Any, _) | (Self::Duration, Kind::Duration) => Ok(value),
            (_, Kind::Null) => Ok(Value::ABSENT),
            (Self::Wrapper(scalar), _) => scalar.convert(value, cx.arena),
            (Self::Empty, Kind::Message) if value.type_name() == EMPTY => Ok(value),
            _ => Err(mismatch(value, self.name())),
        }
    }

    /// The values of a literal's fields in the order of their declaration, absent if not given.
    fn initialised<'a>(
        self,
        given: &[Entry<'a>],
        cx: MessageContext<'a, '_>,
    ) -> Result<Vec<Value<'a>>, Refusal> {
        let fields = self.fields();
        let mut values = vec![Value::ABSENT; fields.len()];
        for &(name, value) in given {
            let name = name.as_str().unwrap_or_default();
            let index = fields.iter().position(|(known, _)| *known == name);
            let index = index.ok_or_else(|| no_such_field(name))?;
            let converted = match fields[index].1 {
                Content::Scalar(scalar) => scalar.convert(value, cx.arena),
                Content::Message(known) => known.convert(value, cx),
                Content::Itself if value.type_name() == self.default(cx.arena).type_name() => {
                    to_json(value, cx)
                }
                Content::Itself => return Err(unsupported_field(self.name(), name, value)),
            };
            if self == Self::Value {
                values.fill(Value::ABSENT);
            }
            values[index] = converted.map_err(|refusal| in_field(self.name(), name, refusal))?;
        }
        Ok(values)
    }
}

impl<'a> Packed<'a> {
    /// What an `Any` literal with these fields holds.
    pub fn of_literal(fields: &[Entry<'a>], cx: MessageContext<'a, '_>) -> Result<Self, Refusal> {
        WellKnown::Any.initialised(fields, cx).map(|values| Self::of_fields([values[0], values[1]]))
    }
}

impl MessageType for WellKnown {
    fn declare(self: Arc<Self>) -> Arc<ObjectType> {
        let typed = |(name, content): (&str, _)| {
            let declared = match content {
                Content::Scalar(scalar) => scalar.cel_type(),
                Content::Itself => self.cel_type(),
                Content::Message(known) => known.cel_type(),
            };
            (name.to_owned(), declared)
        };
        let (name, fields) = (self.name().into(), self.fields().into_iter().map(typed).collect());
        Arc::new(ObjectType { name, fields, others: None, message: Some(self) })
    }

    fn unwrapped(&self) -> Option<Type> {
        Some(match self {
            Self::Wrapper(scalar) => Type::Wrapper(Arc::new(scalar.cel_type())),
            Self::Duration => Type::Duration,
            Self::Timestamp => Type::Timestamp,
            Self::Struct => Type::map(Type::String, Type::Dyn),
            Self::Value => Type::Dyn,
            Self::ListValue => Type::list(Type::Dyn),
            Self::Any => Type::Any,
            Self::Empty => return None,
        })
    }

    fn build<'a>(
        &'a self,
        fields: &[Entry<'a>],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        let values = self.initialised(fields, cx)?;
        let given = |values: &[Value<'a>]| values.iter().find_map(|value| value.present());
        Ok(match *self {
            Self::Wrapper(scalar) => given(&values).unwrap_or(scalar.zero()),
            Self::Duration | Self::Timestamp => time(*self, [values[0], values[1]])?,
            Self::Any => {
                let packed = Packed::of_fields([values[0], values[1]]);
                packed.unpack(cx).map_err(|refusal| refusal.map(|_| packed.unconvertible()))?
            }
            // The first is `null_value`.
            Self::Value => given(&values[1..]).unwrap_or(Value::NULL),
            _ => given(&values).unwrap_or_else(|| self.default(cx.arena)),
        })
    }

    fn decoder(&self, _: &Shape) -> Box<dyn MessageDecoder> {
        Box::new(*self)
    }
}

impl MessageDecoder for WellKnown {
    fn decode<'a>(
        &'a self,
        bytes: &'a [u8],
        cx: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        WellKnown::decode(*self, bytes, cx)
    }
}

/// A duration saturates, as in Go's `AsDuration`. A timestamp may lie outside the years 1 to 9999.
fn time(kind: WellKnown, fields: [Value<'_>; 2]) -> Result<Value<'static>, Refusal> {
    /// About a billion years: sums of these cannot overflow.
    const MOST_SECONDS: u64 = 1 << 55;
    let [seconds, nanos] = fields.map(|field| field.as_int().unwrap_or(0));
    if kind == WellKnown::Duration {
        let saturated = if seconds < 0 { i64::MIN } else { i64::MAX };
        let whole = seconds.checked_mul(SECOND);
        return Ok(Value::duration(whole.map_or(saturated, |whole| whole.saturating_add(nanos))));
    }
    if seconds.unsigned_abs() > MOST_SECONDS {
        return Err(Refusal::Invalid("timestamp overflow".into()));
    }
    let (seconds, nanos) = (seconds + nanos.div_euclid(SECOND), nanos.rem_euclid(SECOND) as u32);
    Ok(Value::timestamp(Timestamp { seconds, nanos, offset: 0 }))
}

#[derive(Debug)]
struct Empty;

impl MessageClass for Empty {
    fn name(&self) -> &str {
        EMPTY
    }

    fn go_type(&self) -> &str {
        "*dynamicpb.Message"
    }

    fn default(&self, _: &str) -> Option<Value<'_>> {
        None
    }

    fn to_json<'a>(
        &'a self,
        _: Message<'a>,
        _: MessageContext<'a, '_>,
    ) -> Result<Value<'a>, Refusal> {
        Ok(Value::small_map(&[]))
    }
}

fn empty<'a>(arena: &'a Arena, unknown_fields: &'a [u8]) -> Value<'a> {
    static LAYOUT: LazyLock<Arc<Layout>> =
        LazyLock::new(|| Layout::for_message(Arc::new(Empty), [""; 0]));
    let mut message = ObjectBuilder::new(arena, &LAYOUT);
    message.retain(arena, unknown_fields, None);
    message.finish_message()
}

pub fn no_such_field(field: &str) -> Refusal {
    Refusal::Invalid(format!("no such field: {field}"))
}

/// For a repeated field or a map that is given something else.
pub fn unsupported_field(message: &str, field: &str, value: Value<'_>) -> Refusal {
    let found = match value.kind() {
        Kind::List => "list(dyn)",
        Kind::Map | Kind::Object => "map(dyn, dyn)",
        _ => value.type_name(),
    };
    Refusal::Invalid(format!("unsupported field type for {message}.{field}: {found}"))
}

/// Says which field of a literal could not take its value.
pub fn in_field(message: &str, field: &str, refusal: Refusal) -> Refusal {
    refusal
        .map(|why| format!("field type conversion error for {message}.{field} value type: {why}"))
}
