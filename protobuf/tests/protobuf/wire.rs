//! Bytes that no ordinary encoder writes.

use kcel_libs::wire::{Payload, write};
use kcel_value::Shape;

use crate::support::{KINDS, POOL, check, decoded, encoded};

const CHILD: u32 = 18;

fn field(number: u32, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes, number, Payload::Bytes(content));
    bytes
}

fn joined(texts: &[&str]) -> Vec<u8> {
    texts.iter().flat_map(|text| encoded(KINDS, text)).collect()
}

fn fault(bytes: &[u8]) -> String {
    decoded(&POOL, (KINDS, bytes), &Shape::Whole, |_| ()).unwrap_err()
}

fn encoded_again(bytes: &[u8]) -> Vec<u8> {
    let encode = |value: kcel_value::Value<'_>| kcel_protobuf::encode(value.as_message().unwrap());
    decoded(&POOL, (KINDS, bytes), &Shape::Whole, encode).unwrap().unwrap()
}

#[test]
fn a_field_that_comes_again_replaces_merges_or_appends() {
    let bytes = joined(&[
        "i32: 1 child: {i32: 1 text: 'a'} numbers: 1 labels: {key: 'k' value: 'old'}",
        "i32: 2 child: {i32: 2} numbers: 2 labels: {key: 'k' value: 'new'}",
    ]);
    check(
        (KINDS, &bytes),
        &[
            ("m.i32 == 2 && m.labels.k == 'new'", "true"),
            ("m.child", "test.Kinds{i32: 2, text: \"a\"}"),
            ("m.numbers", "[1, 2]"),
        ],
    );
    check((KINDS, b"\x08\x01\x08\x00"), &[("has(m.i32)", "false")]);
}

#[test]
fn the_last_member_of_a_oneof_wins_even_if_it_is_not_read() {
    check((KINDS, &joined(&["word: 'a'", "count: 1"])), &[("has(m.word)", "false")]);
    check((KINDS, &joined(&["nested: {i32: 1}", "word: 'a'"])), &[("m.nested.i32", "0")]);
    let back_again = joined(&["nested: {i32: 1}", "word: 'a'", "nested: {i64: 2}"]);
    check(
        (KINDS, &back_again),
        &[("m", "test.Kinds{nested: test.Kinds{i64: 2}}"), ("m.nested.i32", "0")],
    );
}

#[test]
fn a_list_is_read_packed_or_not() {
    check((KINDS, b"\x98\x01\x02\x9a\x01\x02\x04\x06"), &[("m.numbers", "[1, 2, 3]")]);
    check((KINDS, b"\x9a\x01\x00"), &[("has(m.numbers)", "false")]);
}

#[test]
fn what_is_not_understood_is_kept_and_compared() {
    // The fields 50 and 51, and i32 with the wrong wire type.
    let (first, second, mistyped) = (&b"\x90\x03\x01"[..], &b"\x98\x03\x01"[..], field(1, b"a"));
    let children = |left: &[u8], right: &[u8]| [field(22, left), field(22, right)].concat();
    let same = "m.children[0] == m.children[1]";
    check(
        (KINDS, &children(&[first, second].concat(), &[second, first].concat())),
        &[(same, "true")],
    );
    check((KINDS, &children(first, second)), &[(same, "false")]);
    check((KINDS, &mistyped), &[("has(m.i32)", "false")]);
    for bytes in [
        [&mistyped, first].concat(),
        joined(&["any: {[type.googleapis.com/google.protobuf.Int32Value]: {value: 2}}"]),
        joined(&["wait: {seconds: 315576000000}"]),
    ] {
        assert_eq!(encoded_again(&bytes), bytes);
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    assert_eq!(fault(b"\x08\x01\x72\x05a"), "at byte 2: the bytes end in the middle of a field");
    assert_eq!(fault(&field(CHILD, &field(14, b"\xff"))), "in child.text: a string is not UTF-8");
    assert_eq!(
        fault(&field(22, &field(CHILD, b"\x07"))),
        "in children.child: at byte 0: a tag has no valid field number and wire type"
    );
    // Together the two halves would be a field.
    let halves = [field(CHILD, b"\x08"), field(CHILD, b"\x01")].concat();
    assert_eq!(fault(&halves), "in child: the bytes end in the middle of a field");
}

#[test]
fn nesting_is_limited_in_every_way_that_it_can_be_had() {
    let nest = |depth, wrap: &dyn Fn(&[u8]) -> Vec<u8>| {
        (0..depth).fold(Vec::new(), |inner, _| wrap(&inner))
    };
    let child = |inner: &[u8]| field(CHILD, inner);
    check((KINDS, &nest(99, &child)), &[("m == m", "true")]);
    let any = |inner: &[u8]| [field(1, b"/google.protobuf.Any"), field(2, inner)].concat();
    for bytes in [
        nest(100, &child),
        nest(2000, &|inner| field(25, &field(2, inner))),
        field(29, &nest(2000, &any)),
        field(33, &nest(2000, &|inner| field(6, &field(1, inner)))),
        vec![0x0b; 100_000],
    ] {
        assert!(fault(&bytes).ends_with("messages are nested more than 100 deep"));
    }
}

#[test]
fn small_bytes_that_would_fill_the_memory_are_refused() {
    let bytes = field(22, &[]).repeat(500_000);
    assert_eq!(fault(&bytes), "the message needs more than the memory limit of 256 MiB");
}
