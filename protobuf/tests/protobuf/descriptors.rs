//! Sets of descriptors, sound and not.

use std::fs;

use kcel_libs::wire::{Payload, write};
use kcel_protobuf::Pool;
use kcel_value::Shape;
use prost_reflect::prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::support::{KINDS, SET, answer_in, decoded, encoded};

/// A set of one file, from its `FileDescriptorProto` in the text format.
fn set(file: &str) -> Vec<u8> {
    let descriptor =
        DescriptorPool::global().get_message_by_name("google.protobuf.FileDescriptorSet");
    let text = format!("file {{name: 'a.proto' {file}}}");
    DynamicMessage::parse_text_format(descriptor.unwrap(), &text).unwrap().encode_to_vec()
}

#[test]
fn the_example_is_what_its_source_compiles_to() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/protobuf");
    let mut compiler = protox::Compiler::new([folder]).unwrap();
    let compiled = compiler.open_file("shop.proto").unwrap().encode_file_descriptor_set();
    let path = format!("{folder}/shop.binpb");
    if std::env::var_os("KCEL_UPDATE_DOCS").is_some() {
        fs::write(&path, &compiled).unwrap();
    }
    assert!(fs::read(path).unwrap() == compiled, "KCEL_UPDATE_DOCS=1 writes it anew");
}

#[test]
fn sets_can_be_joined() {
    let other = set(
        "package: 'b' message_type {name: 'B' field {name: 'k' number: 1 type_name: 'test.Kinds'}}",
    );
    let pool = Pool::decode(&[&other[..], &SET, &SET].concat()).unwrap();
    assert_eq!(answer_in(&pool, ("b.B", b"\x0a\x02\x08\x07"), "m.k.i32"), "7");
}

#[test]
fn editions_choose_presence_and_encoding() {
    let file = "syntax: 'editions' options {features {field_presence: IMPLICIT}} message_type {
        name: 'M'
        field {name: 'implicit' number: 1 type: TYPE_INT32}
        field {name: 'explicit' number: 2 type: TYPE_INT32 options {features {field_presence: EXPLICIT}}}
        field {name: 'group' number: 3 type_name: '.M' options {features {message_encoding: DELIMITED}}}
        field {name: 'packed' number: 4 type: TYPE_BOOL label: LABEL_REPEATED}}";
    let pool = Pool::decode(&set(file)).unwrap();
    let message = ("M", &b"\x08\x00\x10\x00\x1b\x08\x05\x1c\x20\x01"[..]);
    assert_eq!(
        answer_in(&pool, message, "m"),
        "M{explicit: 0, group: M{implicit: 5}, packed: [true]}"
    );
    let again = decoded(&pool, message, &Shape::Whole, |value| {
        kcel_protobuf::encode(value.as_message().unwrap()).unwrap()
    });
    assert_eq!(again.unwrap(), b"\x10\x00\x1b\x08\x05\x1c\x22\x01\x01");
}

#[test]
fn a_fault_is_named_with_its_place() {
    let message = |fields: &str| format!("message_type {{name: 'M' {fields}}}");
    let field = |rest: &str| message(&format!("field {{name: 'f' number: 1 {rest}}}"));
    let map = |key: &str| {
        message(&format!(
            "field {{name: 'f' number: 1 label: LABEL_REPEATED type_name: 'E'}}
             nested_type {{name: 'E' options {{map_entry: true}} {key}}}"
        ))
    };
    let int = |name, number| format!("field {{name: '{name}' number: {number} type: TYPE_INT32}}");
    for (file, wanted) in [
        ("syntax: 'proto4'".into(), r#"in "a.proto": the syntax "proto4" is not known"#),
        ("package: 'a..b'".into(), r#"in "a.proto": "a..b" is no name of a package"#),
        ("message_type {name: 'a\\n'}".into(), r#"in "a.proto": "a\n" is no name"#),
        ("enum_type {name: 'E'}".into(), r#"in "a.proto": the enum E has no value"#),
        (message(&int("a", 0)), r#"in "a.proto": M.a has no valid number"#),
        (message("").repeat(2), "M is declared twice"),
        (message(&(int("a", 1) + &int("b", 1))), "M has two fields with the number 1"),
        (message(&(int("a", 1) + &int("a", 2))), "M has two fields named a"),
        (
            field("type_name: '.b.B'"),
            r#"in M.f: the type "b.B" is not in the set; make it with protoc's --include_imports"#,
        ),
        (
            field("type: TYPE_UINT32 default_value: '-1'"),
            r#"in M.f: the default "-1" is not of its type"#,
        ),
        (map(""), "in M.f: a map's entry needs the fields 1 and 2"),
        (
            map("field {name: 'key' number: 1 type: TYPE_FLOAT}"),
            "in M.f: a map's key must be an integer, a bool or a string",
        ),
        (
            "extension {name: 'x' number: 9 type: TYPE_BOOL extendee: '.google.protobuf.Any'}"
                .into(),
            "in x: what it extends cannot be extended",
        ),
    ] {
        assert_eq!(Pool::decode(&set(&file)).unwrap_err(), wanted);
    }
    assert_eq!(Pool::decode(&[]).unwrap_err(), "not a FileDescriptorSet: it has no file");
}

#[test]
fn deep_declarations_are_refused() {
    let wrap = |number, inner: Vec<u8>| {
        let mut bytes = Vec::new();
        write(&mut bytes, number, Payload::Bytes(&inner));
        bytes
    };
    let named = |rest: Vec<u8>| [wrap(1, b"M".into()), rest].concat();
    let deep = (0..2000).fold(named(Vec::new()), |inner, _| named(wrap(3, inner)));
    let fault = Pool::decode(&wrap(1, wrap(4, deep))).unwrap_err();
    assert!(fault.ends_with("nested more than 100 deep"), "{fault}");
}

#[test]
fn a_damaged_set_is_refused_or_can_be_used() {
    let (mut rng, mut used) = (fastrand::Rng::with_seed(3), 0);
    let sample =
        encoded(KINDS, "i32: 1 child: {texts: 'a'} by_number: {key: 1} word: 'w' colour: RED");
    let mut compiler = protox::Compiler::new([env!("CARGO_MANIFEST_DIR")]).unwrap();
    compiler.include_imports(true).open_file("tests/protobuf/kinds.proto").unwrap();
    for _ in 0..2000 {
        let mut bytes = compiler.encode_file_descriptor_set();
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..32);
        if let Ok(pool) = Pool::decode(&bytes)
            && pool.message_type(KINDS).is_some()
        {
            let encode =
                |it: kcel_value::Value<'_>| kcel_protobuf::encode(it.as_message().unwrap());
            used += usize::from(decoded(&pool, (KINDS, &sample), &Shape::Whole, encode).is_ok());
        }
    }
    assert!((100..1900).contains(&used), "{used}");
}
