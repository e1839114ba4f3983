use kcel_document::json::{Header, Number, Reader, parse, parse_serde, write_double, write_string};
use kcel_value::Arena;

fn problem(text: &str) -> Option<String> {
    let mut reader = Reader::new(text);
    reader.skip().and_then(|()| reader.end()).err()?;
    Some(format!("{}: {}", reader.error().offset(), reader.error()))
}

#[test]
fn well_formed_text_is_skipped() {
    for text in
        ["0", "-0.0e+1", " [ 1 , { \"a\" : null } , [ ] , { } ]\r\n", "\"é\\u00e9\x7f\"", "true"]
    {
        assert_eq!(problem(text), None, "{text}");
    }
}

#[test]
fn malformed_text_says_where_and_why() {
    for (text, expected) in [
        ("", "0: expected a value, but the text ends"),
        ("[1,]", "3: expected a value, found ']'"),
        ("[1}", "2: expected ',' or ']', found '}'"),
        ("{\"a\":1,}", "7: expected a string in double quotes, found '}'"),
        ("{\"a\" 1}", "5: expected ':', found '1'"),
        ("01", "1: expected nothing after the value, found '1'"),
        ("1.", "2: expected a digit, but the text ends"),
        ("-é", "1: expected a digit, found 'é'"),
        ("nul", "3: expected a value, but the text ends"),
        ("[1e999]", "1: the number is too large for a double"),
        ("\"a\nb\"", "2: expected the closing quote, found '\\n'"),
        ("\"abc", "4: expected the closing quote, but the text ends"),
        ("\"\\x\"", "2: expected an escape such as \\n or \\u00e9, found 'x'"),
        ("\"\\u12g4\"", "5: expected an escape such as \\n or \\u00e9, found 'g'"),
        ("1\0", "1: expected nothing after the value, found '\\0'"),
    ] {
        assert_eq!(problem(text).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(problem(&nested(500)), None);
    assert_eq!(problem(&nested(501)).unwrap(), "500: nesting exceeds the limit of 500 levels");
    assert_eq!(problem(&format!("[{}1]", "[[1]],".repeat(1000))), None);
}

#[test]
fn numbers_are_ints_only_when_written_so() {
    for (text, expected) in [
        ("0", Number::Int(0)),
        ("-0", Number::Int(0)),
        ("8080", Number::Int(8080)),
        ("9223372036854775807", Number::Int(i64::MAX)),
        ("-9223372036854775808", Number::Int(i64::MIN)),
        ("9223372036854775808", Number::Double(9.223_372_036_854_776e18)),
        ("2.0", Number::Double(2.0)),
        ("1E3", Number::Double(1000.0)),
        ("0.21291890726713458", Number::Double(0.212_918_907_267_134_58)),
    ] {
        assert_eq!(Reader::new(text).number(), Ok(expected), "{text}");
    }
}

#[test]
fn bad_surrogates_become_replacement_characters() {
    for (text, expected) in [
        (r#""\ud83d\ude00""#, "😀"),
        (r#""\ud83d""#, "\u{fffd}"),
        (r#""\ude00\ud83dx""#, "\u{fffd}\u{fffd}x"),
        (r#""\ud83d\u0041""#, "\u{fffd}A"),
        (r#""\ud83d\ud83d\ude00""#, "\u{fffd}😀"),
        (r#""\u0041\u0042\/\b\f""#, "AB/\u{8}\u{c}"),
    ] {
        assert_eq!(Reader::new(text).string_cow().unwrap(), expected);
    }
}

#[test]
fn every_character_survives_at_every_place_in_a_word() {
    for special in (0..=0x17f).filter_map(char::from_u32).chain(['😀']) {
        for before in 0..18 {
            let text = format!("{}{special}!#é", "a".repeat(before));
            let mut json = String::new();
            write_string(&mut json, &text);
            assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
            assert_eq!(Reader::new(&json).string_cow().unwrap(), text);
            assert_eq!(problem(&json), None);
        }
    }
}

#[test]
fn doubles_are_written_as_go_does() {
    for (value, expected) in
        [(1.0, "1"), (1e20, "100000000000000000000"), (1e21, "1e+21"), (-1.5e-7, "-1.5e-7")]
    {
        let mut json = String::new();
        write_double(&mut json, value);
        assert_eq!(json, expected);
    }
}

#[test]
fn a_header_is_read_in_any_order_and_no_further() {
    let json =
        r#"{"metadata":{"name":"a","x":[],"namespace":"b"},"kind":"K","apiVersion":"g/v1",?"#;
    let header = Header::of_object(json).unwrap();
    assert_eq!((&*header.kind, &*header.namespace, &*header.name), ("K", "b", "a"));
    assert_eq!(header.group_version(), ("g", "v1"));
    assert_eq!(Header::of_type(json).unwrap().name, "");
    assert_eq!(Header::of_object(r#"{"kind":1,"metadata":null}"#), Ok(Header::default()));
    assert_eq!(Header::of_type("[]").unwrap_err().to_string(), "expected an object, found '['");
}

#[test]
fn both_generic_decoders_agree_with_serde_json() {
    let text = r#"{"a": 0, "b": [1, 2.5, "x\n", null, true, {}, []], "a": {"\u0063": -1}}"#;
    let expected: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(parse_serde(text).unwrap(), expected);
    let arena = Arena::new();
    assert!(parse(text, &arena).unwrap().equals(kcel_value::from_json(&expected, &arena)));
    assert_eq!(parse("1 2", &arena).unwrap_err().offset(), 2);
}
