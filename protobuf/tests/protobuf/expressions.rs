//! What expressions see of messages.

use kcel_libs::well_known::to_json;
use kcel_value::{Arena, MessageContext, Meter, Refusal, Stop, Value};

use crate::support::{KINDS, POOL, check, encoded};

#[test]
fn an_unset_field_gives_its_default_and_is_not_present() {
    check(
        (KINDS, &[]),
        &[
            ("m.i32 == 0 && m.text == '' && !m.flag && m.colour == Kinds.Colour.NONE", "true"),
            (
                "has(m.i32) || has(m.maybe) || has(m.child) || has(m.texts) || has(m.labels)",
                "false",
            ),
            ("!has(m.child) && m.child.child.text == ''", "true"),
            ("has(m.child.child.text)", "false"),
            ("m.child", "test.Kinds{}"),
            ("m.child == Kinds{} && type(m.child) == Kinds", "true"),
            ("m.children.all(c, c.flag) && !('a' in m.labels)", "true"),
            ("m.labels.a", "no such key: a"),
            ("m.?text.orValue('none')", "\"none\""),
            ("m.wrapped == null && m.json == null && m.any == null", "true"),
            ("m.wrapped + 1", "no such overload: _+_"),
            ("m.wait == duration('0s') && m.at == timestamp(0) && m.object == {}", "true"),
            ("m.nothing == google.protobuf.Empty{}", "true"),
            ("optional.ofNonZeroValue(m).hasValue()", "false"),
        ],
    );
}

#[test]
fn proto3_tells_zero_from_unset_only_where_it_is_asked_to() {
    // i32, maybe and count are 0, real is -0.0, and child and wrapped are empty.
    let zeros = b"\x08\x00\x88\x01\x00\xe0\x01\x00\x61\0\0\0\0\0\0\0\x80\x92\x01\x00\x82\x02\x00";
    check(
        (KINDS, zeros),
        &[
            ("has(m.i32)", "false"),
            ("has(m.maybe) && has(m.count) && has(m.real) && has(m.child)", "true"),
            ("has(m.wrapped) && m.wrapped == 0", "true"),
            ("Kinds{i32: 0, text: '', texts: [], maybe: 0}", "test.Kinds{maybe: 0}"),
        ],
    );
}

#[test]
fn proto2_has_defaults_groups_and_extensions() {
    let name = "test.Legacy";
    check(
        (name, &[]),
        &[
            ("[m.number, m.first, m.level]", "[-7, 5, 6]"),
            ("m.single > 1e300 && m.text == 'a\"b' && m.data == b'\\000\\n\\377\\''", "true"),
            ("has(m.number) || proto.hasExt(m, test.note)", "false"),
            ("proto.getExt(m, test.nope)", "undefined field 'test.nope'"),
            ("proto.getExt(m, 'note')", "invalid extension field"),
        ],
    );
    check(
        (name, &encoded(name, "plain: 0 Part {size: 2} Part {} [test.note]: 'hi'")),
        &[
            ("has(m.plain)", "true"),
            ("m.part.map(p, p.size)", "[2, 0]"),
            ("proto.hasExt(m, test.note) && proto.getExt(m, test.note) == m.`test.note`", "true"),
            (
                "m",
                "test.Legacy{plain: 0, part: [test.Legacy.Part{size: 2}, test.Legacy.Part{}], \
                 `test.note`: \"hi\"}",
            ),
        ],
    );
}

#[test]
fn reading_less_than_the_whole_changes_no_answer() {
    let text = "text: 'a' far: 'z' numbers: [1, -2] texts: ['x'] labels: {key: 'k' value: 'v'}
        children: [{flag: true texts: 'y'}, {i32: 4}] by_number: {key: 3 value: {i32: 5}}
        by_name: {key: 'n' value: {i32: 6 text: 't'}} json: {null_value: NULL_VALUE}";
    check(
        (KINDS, &encoded(KINDS, text)),
        &[
            ("m.far + m.text", "\"za\""),
            ("has(m.numbers) && has(m.children) && has(m.labels) && has(m.by_number)", "true"),
            ("has(m.labels.other) || 'other' in m.labels", "false"),
            ("has(m.labels) && !has(m.labels.other)", "true"),
            ("m.labels.k == 'v' && m.labels.size() == 1", "true"),
            ("m.by_name.n.i32 + m.by_number[3].i32 + m.children[1].i32", "15"),
            ("m.by_name.all(k, m.by_name[k].text == 't')", "true"),
            ("m.children.map(c, c.flag ? c.texts.size() : c.i32)", "[1, 4]"),
            ("m.children.exists(c, has(c.flag) && c.flag) && !m.children.all(c, c.flag)", "true"),
            ("m.children[1].i32 == 4 && m.children[1] == Kinds{i32: 4}", "true"),
            ("'x' in m.texts && -2 in m.numbers", "true"),
            ("has(m.json) && m.json == null", "true"),
            ("dyn(m)[m.texts[0] == 'x' ? 'far' : 'text']", "\"z\""),
            ("(m.children + [m.child]).distinct().size()", "3"),
        ],
    );
}

#[test]
fn a_message_is_no_map() {
    check(
        (KINDS, &encoded(KINDS, "i32: 1 any: {[type.googleapis.com/test.Kinds]: {i32: 2}}")),
        &[
            ("m.i33", "undefined field 'i33'"),
            ("m.child.children[0].i33", "undefined field 'i33'"),
            ("m.any.i33 == 1", "no such field 'i33'"),
            ("has(m.any.i33)", "no such field 'i33'"),
            ("'i33' in m.any", "no such overload"),
            ("'i32' in m.any && !('i64' in m.any)", "true"),
            ("size(m.any) == 1", "no such overload: size"),
            ("dyn(m).all(k, true)", "got '*types.protoObj', expected iterable type"),
            ("dyn(m.any) == {'i32': 2}", "false"),
        ],
    );
}

#[test]
fn an_any_is_what_it_holds() {
    let holding = |any: &str| encoded(KINDS, &format!("any: {{{any}}}"));
    check(
        (KINDS, &holding("[type.googleapis.com/test.Legacy]: {plain: 2}")),
        &[("type(m.any) == Legacy && m.any.plain == 2 && m.any.number == -7", "true")],
    );
    check(
        (KINDS, &holding("[type.googleapis.com/google.protobuf.Int32Value]: {value: 2}")),
        &[("m.any", "2"), ("m == Kinds{any: 2.0}", "false")],
    );
    check(
        (KINDS, &holding("type_url: 'a/b.C' value: 'x'")),
        &[
            ("has(m.any) && m == m", "true"),
            ("m.any.type_url", "\"a/b.C\""),
            ("m.any.i32", "no such field 'i32'"),
            (
                "google.protobuf.Any{type_url: 'a/b.C'}",
                "cannot unpack an Any of \"b.C\": no message has that name",
            ),
        ],
    );
}

#[test]
fn a_literal_converts_its_fields_or_says_why_not() {
    let unfit = "field type conversion error for test.Kinds.";
    check(
        (KINDS, &[]),
        &[
            ("Kinds{word: 'a', count: 1}", "test.Kinds{count: 1}"),
            ("Kinds{child: null, ?text: optional.none()}", "test.Kinds{}"),
            ("Kinds{single: 0.1}.single == 0.1", "false"),
            (
                "Kinds{i32: 'a'}",
                "expected type of field 'i32' is 'int' but provided type is 'string'",
            ),
            (
                "Kinds{numbers: [1 + 2147483647]}",
                &format!("{unfit}numbers value type: integer overflow"),
            ),
            ("Kinds{texts: dyn('a')}", "unsupported field type for test.Kinds.texts: string"),
            (
                "Kinds{child: dyn(Legacy{})}",
                &format!(
                    "{unfit}child value type: type conversion error from 'test.Legacy' to 'test.Kinds'"
                ),
            ),
        ],
    );
}

#[test]
fn a_message_that_holds_one_part_many_times_over_meets_a_limit() {
    let (kinds, arena, data) = (POOL.message_type(KINDS).unwrap(), Arena::new(), vec![0; 1 << 20]);
    let meter = Meter::new(&arena, None);
    let cx = MessageContext::new(&arena, &meter);
    let leaf = kinds.build(&[(Value::string("data"), Value::bytes(&data))], cx).unwrap();
    let doubled = (0..60).fold(leaf, |inner, _| {
        kinds.build(&["child", "nested"].map(|name| (Value::string(name), inner)), cx).unwrap()
    });
    let encoded = kcel_protobuf::encode(doubled.as_message().unwrap());
    assert!(matches!(encoded, Err(Refusal::MemoryLimit)));
    meter.refill(1_000_000);
    assert!(matches!(to_json(doubled, cx), Err(Refusal::Stopped(Stop::WorkLimit))));
}
