//! Random messages, held to prost-reflect.

use fastrand::Rng;
use kcel_libs::well_known::to_json;
use kcel_value::{Arena, MessageContext, Meter, Shape};
use prost_reflect::prost::Message;
use prost_reflect::{
    DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value,
};

use crate::support::{KINDS, POOL, REFERENCE, decoded};

fn message(descriptor: MessageDescriptor, rng: &mut Rng, depth: u32) -> DynamicMessage {
    let sample = |texts: &[&str], rng: &mut Rng| {
        DynamicMessage::parse_text_format(descriptor.clone(), rng.choice(texts).unwrap()).unwrap()
    };
    match descriptor.name() {
        "Duration" => return sample(&["", "seconds: -5 nanos: -1000", "nanos: 5000000"], rng),
        "Timestamp" => return sample(&["", "seconds: -5 nanos: 1", "seconds: 1700000000"], rng),
        "FieldMask" => return sample(&["", "paths: ['a_b', 'c.d']"], rng),
        "Any" => return sample(&["[type.googleapis.com/test.Kinds]: {u64: 1}"], rng),
        "Value" => {
            let list = "list_value: {values: [{bool_value: false}, {struct_value: {}}]}";
            return sample(&["null_value: 0", "number_value: 0.5", "string_value: ''", list], rng);
        }
        _ => {}
    }
    let mut built = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        if depth > 0 && rng.u8(..4) == 0 {
            built.set_field(&field, field_value(&field, rng, depth - 1));
        }
    }
    built
}

fn field_value(field: &FieldDescriptor, rng: &mut Rng, depth: u32) -> Value {
    let count = 0..rng.usize(1..4);
    match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            let [key, held] = [entry.map_entry_key_field(), entry.map_entry_value_field()];
            let mut one = |field: &FieldDescriptor| value(field.kind(), rng, depth);
            Value::Map(count.map(|_| (one(&key).into_map_key().unwrap(), one(&held))).collect())
        }
        kind if field.is_list() => {
            Value::List(count.map(|_| value(kind.clone(), rng, depth)).collect())
        }
        kind => value(kind, rng, depth),
    }
}

fn value(kind: Kind, rng: &mut Rng, depth: u32) -> Value {
    let bits = rng.i64(..) >> rng.u32(..64);
    match kind {
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(bits as i32),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(bits),
        Kind::Uint32 | Kind::Fixed32 => Value::U32(bits as u32),
        Kind::Uint64 | Kind::Fixed64 => Value::U64(bits as u64),
        Kind::Float => Value::F32(rng.choice([0.1, f32::INFINITY, bits as f32]).unwrap()),
        Kind::Double => Value::F64(rng.choice([0.1, f64::NEG_INFINITY, bits as f64]).unwrap()),
        Kind::Bool => Value::Bool(rng.bool()),
        Kind::String => Value::String("aé".repeat(rng.usize(..3))),
        Kind::Bytes => Value::Bytes(vec![bits as u8; rng.usize(..3)].into()),
        Kind::Enum(_) => Value::EnumNumber(rng.i32(-1..7)),
        Kind::Message(descriptor) => Value::Message(message(descriptor, rng, depth)),
    }
}

fn samples() -> impl Iterator<Item = DynamicMessage> {
    let mut rng = Rng::with_seed(1);
    let names = [KINDS, KINDS, "test.Legacy"].into_iter().cycle().take(600);
    names.map(move |name| message(REFERENCE.get_message_by_name(name).unwrap(), &mut rng, 3))
}

#[test]
fn what_is_decoded_and_encoded_again_is_the_same_message() {
    for sample in samples() {
        let (descriptor, bytes) = (sample.descriptor(), sample.encode_to_vec());
        let again = decoded(&POOL, (descriptor.full_name(), &bytes), &Shape::Whole, |value| {
            kcel_protobuf::encode(value.as_message().unwrap()).unwrap()
        });
        let read = |bytes: &[u8]| DynamicMessage::decode(descriptor.clone(), bytes).unwrap();
        assert_eq!(read(&again.unwrap()), read(&bytes));
    }
}

#[test]
fn a_message_as_a_value_is_its_json() {
    for sample in samples() {
        let (descriptor, bytes) = (sample.descriptor(), sample.encode_to_vec());
        let wanted = serde_json::from_str(&serde_json::to_string(&sample).unwrap()).unwrap();
        let compare = |message: kcel_value::Value<'_>| {
            let (arena, meter) = (Arena::new(), Meter::unlimited());
            let got = to_json(message, MessageContext::new(&arena, &meter)).unwrap();
            assert!(got.equals(kcel_value::from_json(&wanted, &arena)), "{got:?}\nis not {wanted}");
        };
        decoded(&POOL, (descriptor.full_name(), &bytes), &Shape::Whole, compare).unwrap();
    }
}

#[test]
fn what_prost_reflect_takes_of_damaged_bytes_is_taken() {
    let (mut rng, mut taken) = (Rng::with_seed(2), 0);
    for sample in samples() {
        let (descriptor, mut bytes) = (sample.descriptor(), sample.encode_to_vec());
        bytes.push(0);
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
        bytes.pop();
        let ours = decoded(&POOL, (descriptor.full_name(), &bytes), &Shape::Whole, |_| ());
        // Only kcel looks inside an `Any`.
        let is_in_any = ours.as_ref().is_err_and(|fault| fault.contains("any"));
        if DynamicMessage::decode(descriptor, &bytes[..]).is_ok() && !is_in_any {
            assert_eq!(ours, Ok(()), "{}", bytes.escape_ascii());
            taken += 1;
        }
    }
    assert!((100..550).contains(&taken), "{taken}");
}
