use kcel_document::{Chunk, Format, MAX_SIZE, Splitter};

/// Each document as `LINE JSON`, followed by its notices, or as `error LINE:COLUMN: MESSAGE`.
fn read_as(format: Format, input: impl AsRef<[u8]>) -> Vec<String> {
    let mut lines = Vec::new();
    let chunks = Splitter::new(input.as_ref(), format).map(Result::unwrap);
    for outcome in chunks.flat_map(Chunk::documents) {
        match outcome {
            Err(error) => lines.push(format!("error {error}")),
            Ok(document) => {
                lines.push(format!("{} {}", document.line(), document.json()));
                for notice in document.notices() {
                    let (line, column) = document.source().position(notice.span.start);
                    lines.push(format!("notice {line}:{column}: {}", notice.message));
                }
            }
        }
    }
    lines
}

#[track_caller]
fn check(input: impl AsRef<[u8]>, expected: &[&str]) {
    assert_eq!(read_as(Format::Manifests, input), expected);
}

#[test]
fn a_document_starts_at_its_content() {
    check("# a\n---\n\n# b\na: 1\n--- # c\nb: 2", &[r#"5 {"a":1}"#, r#"7 {"b":2}"#]);
}

#[test]
fn a_broken_document_does_not_hide_the_next() {
    check(
        "a: \"x\n---\nb: 1\n--- c\n---\n- 1\n---\nd: 1\n",
        &[
            "error 1:4: invalid YAML: unclosed quote",
            r#"3 {"b":1}"#,
            "error 4:1: invalid YAML document separator",
            "error 6:1: expected an object, found a list",
            r#"8 {"d":1}"#,
        ],
    );
    check(
        "{\"a\":\"x\n{\"b\":1.0} {\"c\":2}\n{\"d\" 1}\n{\"e\":3}",
        &[
            "error 1:8: invalid JSON: expected the closing quote, but the text ends",
            r#"2 {"b":1}"#,
            r#"2 {"c":2}"#,
            "error 3:6: invalid JSON: expected ':', found '1'",
            r#"4 {"e":3}"#,
        ],
    );
}

#[test]
fn json_may_turn_out_to_be_yaml() {
    check("{\"a\":1,}\n---\n{\"b\":2}", &[r#"1 {"a":1}"#, r#"3 {"b":2}"#]);
    check("{\"a\":1}\n---\nb: 2", &[r#"1 {"a":1}"#, r#"3 {"b":2}"#]);
    let error = "error 2:1: invalid JSON: `---` after several JSON values";
    check("{}{}\n---\nb: 2", &["1 {}", "1 {}", error, r#"3 {"b":2}"#]);
}

#[test]
fn what_kubectl_loses_gets_a_notice() {
    let duplicate = "notice 2:1: duplicate key \"a\": the earlier value is lost";
    check("a: 1\na: 2\n", &[r#"1 {"a":2}"#, duplicate]);
    check("{\"a\":1,\n\"a\":2}", &[r#"1 {"a":2}"#, duplicate]);
    check(
        "apiVersion: v1\nkind: A\nspec: 1\napiVersion: v1\nkind: B\nspec: 2\n",
        &[
            r#"1 {"apiVersion":"v1","kind":"B","spec":2}"#,
            "notice 4:1: duplicate keys \"apiVersion\" and \"kind\": the object before this line is lost",
        ],
    );
    check(
        b"a: 1\nb: caf\xe9\n",
        &[
            "1 {\"a\":1,\"b\":\"caf\u{fffd}\"}",
            "notice 2:7: bytes that are not UTF-8 are replaced with U+FFFD",
        ],
    );
    check(
        "a: 1\n<<: {a: 2}\n",
        &[r#"1 {"a":2}"#, "notice 1:1: key \"a\" is overridden by the `<<` after it"],
    );
    check("<<: {a: 2}\na: 1\n", &[r#"1 {"a":1}"#]);
    check(
        "y: 1\n0x10: 2\n'n': 3\nfalse: 4\n80: 5\n",
        &[
            r#"1 {"16":2,"80":5,"false":4,"n":3,"true":1}"#,
            "notice 1:1: the key y becomes \"true\": YAML takes it for a boolean",
            "notice 2:1: the key 0x10 becomes \"16\": YAML takes it for a number",
        ],
    );
    let ignored = "notice 3:1: the document has ended: kubectl ignores the text from here on";
    check("a: 1\n...\nb: 2\n", &[r#"1 {"a":1}"#, ignored]);
}

#[test]
fn templates_are_named() {
    let template = |place: &str| format!("error {place}: this is an unrendered template, not YAML");
    check("a: {{ .Values.a }}\n", &[&template("1:4")]);
    check("{{- if .Values.on }}\na: 1\n{{- end }}\n", &[&template("1:1")]);
    check("a:\n  {{- toYaml .Values.a | nindent 2 }}\n  b: 1\n", &[&template("2:3")]);
    check("a: |\n  {{ .Text }}\nb: \"x\n", &["error 3:4: invalid YAML: unclosed quote"]);
}

#[test]
fn lists_are_flattened_with_their_lines() {
    check(
        "kind: List\nitems:\n- {kind: A}\n- 7\n- kind: BList\n  apiVersion: v1\n  items:\n  - {a: 1, a: 2}\n",
        &[
            r#"3 {"kind":"A"}"#,
            "error 4:3: expected an object, found a number",
            r#"8 {"apiVersion":"v1","kind":"B","a":2}"#,
            "notice 8:12: duplicate key \"a\": the earlier value is lost",
        ],
    );
}

#[test]
fn scalars_and_keys_follow_go_yaml() {
    check(
        "a: [-inf, +nan, 1e, 0x, 0x+1, ., +.5]\n",
        &[r#"1 {"a":["-inf","+nan","1e","0x","0x+1",".",0.5]}"#],
    );
    check(
        "{1e7: a, 0.1234567891: b, .inf: c, '<<': d}",
        &[
            r#"1 {".inf":"c","0.12345679":"b","1e+07":"a","<<":"d"}"#,
            r#"notice 1:2: the key 1e7 becomes "1e+07": YAML takes it for a number"#,
            r#"notice 1:10: the key 0.1234567891 becomes "0.12345679": YAML takes it for a number"#,
        ],
    );
    check(
        "a: !!str\nb: &x\nc: *x\n&k d: 1\ne: *k\n",
        &[r#"1 {"a":"","b":null,"c":null,"d":1,"e":"d"}"#],
    );
    check("a: !!int x\n", &["error 1:10: invalid YAML: the value does not fit its tag !!int"]);
    check(
        "a: \x1b[0m\n",
        &["error 1:4: invalid YAML: the control character U+001B is not allowed"],
    );
}

#[test]
fn values_keep_their_doubles_and_lines_stand_as_they_are() {
    assert_eq!(
        read_as(Format::Values, "kind: K\nitems: [1.0, 1e3, 1]"),
        [r#"1 {"items":[1.0,1000.0,1],"kind":"K"}"#]
    );
    assert_eq!(read_as(Format::Values, r#"{"a": -0.0}"#), [r#"1 {"a":-0.0}"#]);
    assert_eq!(read_as(Format::JsonLines, "{\"b\": 1.0}\r\n\n?"), [r#"1 {"b": 1.0}"#, "3 ?"]);
}

#[test]
fn characters_and_separators_survive_the_ends_of_blocks() {
    let text = "a: é😀\n---\n".repeat(20_000);
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
    let expected: Vec<_> =
        (0..20_000).map(|index| format!("{} {{\"a\":\"é😀\"}}", 2 * index + 1)).collect();
    assert!(read_as(Format::Manifests, &text) == expected);
    assert!(read_as(Format::Manifests, utf16) == expected);
}

#[test]
fn limits_are_named() {
    let nested = |depth| format!("a: {}{}\n", "[".repeat(depth), "]".repeat(depth));
    assert!(read_as(Format::Manifests, nested(499))[0].starts_with("1 {"));
    for depth in [500, 100_000] {
        assert!(
            read_as(Format::Manifests, nested(depth))[0]
                .ends_with("nesting exceeds the limit of 500 levels")
        );
    }
    let json = format!("{}1{}", "{\"a\":".repeat(500), "}".repeat(500));
    check(&json, &[&format!("1 {json}")]);
    check("a: &a [*a]\n", &["error 1:8: invalid YAML: the anchor's value contains itself"]);

    let bomb = |levels| {
        let level = |n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
        format!("a0: &a0 lol\n{}", (1..=levels).map(level).collect::<String>())
    };
    assert!(read_as(Format::Manifests, bomb(30))[0].contains("exceeds the size limit of 32 MiB"));
    assert!(read_as(Format::Manifests, bomb(5))[0].ends_with("more aliasing than kubectl allows"));

    let large = format!("{}\n{{}}\n", "x".repeat(MAX_SIZE + 1));
    let error = "error 1:1: the document exceeds the size limit of 32 MiB";
    assert_eq!(read_as(Format::JsonLines, large), [error, "2 {}"]);
}

#[test]
fn a_document_may_reach_each_limit() {
    let first = |text: String| {
        let outcome = kcel_document::documents(text.as_bytes()).next().unwrap();
        outcome.map(drop).map_err(|error| error.remark.message)
    };
    let sized = |bytes: usize| format!(r#"{{"a":"{}"}}"#, "x".repeat(bytes - 8));
    assert_eq!(first(sized(MAX_SIZE)), Ok(()));
    assert!(first(sized(MAX_SIZE + 1)).unwrap_err().contains("32 MiB"));

    let aliased =
        |copies| format!("a: &a {}\nb: [{}]\n", "x".repeat(1_040_000), "*a,".repeat(copies));
    assert_eq!(first(aliased(31)), Ok(()));
    assert!(first(aliased(32)).unwrap_err().contains("32 MiB"));

    let nested = |depth| format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
    assert_eq!(first(nested(500)), Ok(()));
    assert!(first(nested(501)).unwrap_err().contains("500 levels"));

    let counted = |values: usize| format!(r#"{{"a":[0{}]}}"#, ",0".repeat(values - 4));
    assert_eq!(first(counted(4_000_000)), Ok(()));
    assert!(first(counted(4_000_004)).unwrap_err().contains("4,000,000 values"));
}

/// Each answer is that of sigs.k8s.io/yaml 1.6.
#[test]
fn the_grammar_is_go_yamls_where_yaml_1_2_differs() {
    check("a: [-f, -, _]\nb: \"it\\'s \\\\'\"#c\n", &[r#"1 {"a":["-f","-","_"],"b":"it's \\'"}"#]);
    check(
        "a: |\n  x\n  \ty\nb: c\n \t\nd: [\n \te]\n",
        &[r#"1 {"a":"x\n\ty\n","b":"c","d":["e"]}"#],
    );
    check("a:\n- b: c\n   \t\n  d: e\n", &[r#"1 {"a":[{"b":"c","d":"e"}]}"#]);
    check("a: {? b\n  c: d, e\n  f, g:\n  h}\n", &[r#"1 {"a":{"b c":"d","e f":null,"g":"h"}}"#]);
    for (text, place) in [
        ("a:\n  b: c\n  \t\n  d: e\n", "3:3"),
        ("a:\n  - b\n \t\n    c\n", "3:2"),
        ("a:\n  b: [c\n \t\n   ]\n", "3:2"),
        ("a: |\n  b\n \t\nc: d\n", "3:2"),
        ("a: |\n  \t\n  b\n", "2:3"),
        ("a: {b\n  c: d}\n", "1:5"),
        ("a: {b: [], 'c' # ?\n  : d}\n", "1:12"),
        ("a: {&b\n  c: d}\n", "1:5"),
        ("a: 1\n\t\nb: 2\n", "2:1"),
        ("a:\n  \t# c\n  b: 2\n", "2:3"),
        ("a:\n- \tb\n", "2:3"),
        ("a: [http://x?y=1]\n", "1:13"),
        ("a: [:8080]\n", "1:5"),
        ("a: \"x\\/y\"\n", "1:6"),
        ("a: &x.y 1\n", "1:4"),
    ] {
        let read = read_as(Format::Manifests, text);
        assert!(
            read[0].starts_with(&format!("error {place}: invalid YAML: kubectl")),
            "{text}: {read:?}"
        );
    }
}

#[test]
fn what_pasting_leaves_behind_is_named() {
    for (text, expected) in [
        ("a:\u{a0}1\nb:\u{a0}2\n", "no-break space"),
        ("// exported\n{\"a\": 1}\n", "starts with `#`"),
        ("```yaml\na: 1\n```\n", "Markdown fence"),
    ] {
        let error = kcel_document::documents(text.as_bytes()).next().unwrap().unwrap_err();
        assert!(error.remark.help.unwrap().contains(expected), "{text}: {error:?}");
    }
}

#[test]
fn lines_may_end_in_any_of_the_three_ways() {
    check("a: 1\rb: 2\r\nc: 3\nd: '\r", &["error 4:4: invalid YAML: unclosed quote"]);
}

#[test]
fn a_stream_of_loose_json_says_why_it_ends_early() {
    let document = kcel_document::documents(b"{\"a\": 1,}\n{\"b\": 2}\n").next().unwrap().unwrap();
    assert!(document.notices()[0].help.unwrap().contains("trailing comma"));
}
