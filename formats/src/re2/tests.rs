use super::*;

fn all<'t>(mut matches: Matches<'_, 't>) -> Vec<&'t str> {
    std::iter::from_fn(|| matches.next(&Meter::unlimited()).unwrap()).collect()
}

fn by_vm<'t>(pattern: &Pattern, text: &'t str) -> Vec<&'t str> {
    let meter = Meter::unlimited();
    let program = pike::Program::new(&pattern.compiled.hir, &meter).unwrap();
    all(Matches { vm: Some(pike::Vm::new(&program, &meter).unwrap()), ..pattern.matches(text) })
}

fn is_match(pattern: &Pattern, text: &str) -> bool {
    pattern.is_match(text, &Meter::unlimited()).unwrap()
}

#[test]
fn finds_what_go_finds() {
    let cases: [(&str, &str, &[&str]); 25] = [
        (r"\d+|\s", "1٣2\x0b", &["1", "2"]),
        (r"\bé|\w\b", "é a", &["a"]),
        (r"[a&&b]+", "a&b", &["a&b"]),
        (r"[+--]+|[[]", "+,-[", &["+,-", "["]),
        (r"[\w-.]+", "a-.", &["a-."]),
        (r"[]a]+|[^]a]", "]ab", &["]a", "b"]),
        (r"\Q.*\E+", ".**", &[".**"]),
        (r"a{,3}|^{a}|b{01}", "{a}a{,3}b{01}", &["{a}", "a{,3}", "b{01}"]),
        (r"\101\x42\x{43}\<", "ABC<", &["ABC<"]),
        (r"\p{^Greek}\P{^Lu}", "αAaA", &["aA"]),
        (r"(?i)k", "K\u{212a}", &["K", "\u{212a}"]),
        (r"(?i)\W", "\u{212a}", &[]),
        (r"(?i:a)b", "AbAB", &["Ab"]),
        (r"(?U)a+b+?", "aabb", &["aabb"]),
        (r"a*", "baé", &["", "a", ""]),
        (r"a(?i)*", "aa", &["aa"]),
        (r"(?m)^b$", "a\nb\n", &["b"]),
        (r"\B", "aéb  ", &["", ""]),
        (r"(|a)*", "aa", &["", "", ""]),
        (r"(a|)*?b|a", "aab", &["aab"]),
        (r"b$", "b\n", &[]),
        (r"[[:^alpha:][:upper:]]+", "a1B", &["1B"]),
        (r"\x{d800}|\p{Cs}", "\u{fffd}", &[]),
        // U+1C89 came with Unicode 16.
        (r"\pL|\p{Assigned}", "\u{1c89}", &[]),
        (r"^[\pL\pN]{1,1000}$", "é1", &["é1"]),
    ];
    for (pattern, text, expected) in cases {
        let compiled = Pattern::new(pattern).unwrap();
        assert_eq!(all(compiled.matches(text)), expected, "{pattern}");
        assert_eq!(by_vm(&compiled, text), expected, "{pattern}");
        assert_eq!(is_match(&compiled, text), !expected.is_empty(), "{pattern}");
    }
}

#[test]
fn refuses_in_the_words_of_go() {
    for (pattern, error) in [
        ("a**", "invalid nested repetition operator: `**`"),
        ("a{2}?{3}", "invalid nested repetition operator: `{2}?{3}`"),
        ("a|*?", "missing argument to repetition operator: `*?`"),
        ("a{1001}", "invalid repeat count: `{1001}`"),
        ("(a{100}){11}", "invalid repeat count: `{11}`"),
        ("(?x)", "invalid or unsupported Perl syntax: `(?x`"),
        ("(?i-)", "invalid or unsupported Perl syntax: `(?i-)`"),
        ("(?<=a)b", "invalid named capture: `(?<=a)b`"),
        (r"\u0041", r"invalid escape sequence: `\u`"),
        (r"(a)\1", r"invalid escape sequence: `\1`"),
        ("a\\", "trailing backslash at end of expression: ``"),
        ("a[b", "missing closing ]: `[b`"),
        ("[z-a]", "invalid character class range: `z-a`"),
        (r"\p{Grek}", r"invalid character class range: `\p{Grek}`"),
        (r"\p{Old_Italic}", r"invalid character class range: `\p{Old_Italic}`"),
        ("a(b", "missing closing ): `a(b`"),
        ("a)b", "unexpected ): `a)b`"),
    ] {
        let found = Pattern::new(pattern).unwrap_err().to_string();
        assert_eq!(found, format!("error parsing regexp: {error}"));
    }
}

#[test]
fn bounds_depth_and_size() {
    let refusal = |pattern: String| Pattern::new(&pattern).unwrap_err().to_string();
    assert!(refusal("(".repeat(1000) + &")".repeat(1000)).contains("nests too deeply"));
    assert!(refusal("(?:".repeat(100_000)).contains("missing closing )"));
    assert!(refusal("a{1000}".repeat(4000)).contains("too large"));
    assert!(refusal(r"\pL{1000}".repeat(10)).contains("too large"));
    for (open, close, depth) in [("(", ")", 999), ("(?:", ")*", 99), ("(?:a|b", ")", 49)] {
        let deepest = Pattern::new(&(open.repeat(depth) + "a" + &close.repeat(depth))).unwrap();
        assert!(is_match(&deepest, "a"));
        assert_eq!([all(deepest.matches("a")), by_vm(&deepest, "a")], [["a"]; 2]);
    }
}

#[test]
fn the_engines_agree() {
    const ATOMS: [&str; 18] = [
        "a", "b", "ab", "[ab]", "[^a]", ".", "é", r"\pL", "^", "$", "|", "(a|bc)", "(^a|b$)", "()",
        r"\b", "(?m:$)", "(|a)", "(b*|a)",
    ];
    const COUNTS: [&str; 10] = ["", "", "", "*?", "??", "*", "+", "?", "{2,}", "{1,12}"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut answered = 0;
    for _ in 0..1500 {
        let items = (0..random.usize(1..6))
            .map(|_| [random.choice(ATOMS).unwrap(), random.choice(COUNTS).unwrap()].concat());
        let Ok(pattern) = Pattern::new(&items.collect::<String>()) else { continue };
        let dfa = Dfa::new(&pattern.compiled.hir, &Meter::unlimited()).unwrap();
        for longest in [1, 3, 3, 6, 6, 6, 150] {
            let pieces = (0..random.usize(..longest))
                .map(|_| random.choice(["a", "a", "b", "b", "c", "\n", "é"]).unwrap());
            let text: String = pieces.collect();
            let places = |found: &[&str]| {
                found.iter().map(|it| it.as_bytes().as_ptr_range()).collect::<Vec<_>>()
            };
            let found = by_vm(&pattern, &text);
            assert_eq!(
                places(&found),
                places(&all(pattern.matches(&text))),
                "{pattern:?} {text:?}"
            );
            assert_eq!(is_match(&pattern, &text), !found.is_empty(), "{pattern:?} {text:?}");
            if let Some(answer) = dfa.as_ref().and_then(|dfa| dfa.is_match(&text)) {
                assert_eq!(answer, !found.is_empty(), "{pattern:?} {text:?}");
                answered += 1;
            }
        }
    }
    assert!(answered > 5000);
}

#[test]
fn a_host_name_pattern_is_packed() {
    let text = r"^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
    assert!(matches!(
        Dfa::new(&Pattern::new(text).unwrap().compiled.hir, &Meter::unlimited()),
        Ok(Some(Dfa::Packed { .. }))
    ));
}

#[test]
fn a_text_is_compiled_once() {
    let first = Pattern::new("once").unwrap();
    let second = Pattern::computed("once", &Meter::unlimited()).unwrap();
    assert!(Arc::ptr_eq(&first.compiled, &second.compiled));
}

#[test]
fn the_vm_takes_over_when_the_lazy_dfa_is_full() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..40_000).map(|_| random.choice(['a', 'b']).unwrap()).collect();
    let (text, pattern) =
        (format!("{noise}a{}c", "b".repeat(20)), Pattern::new("a[ab]{20}c").unwrap());
    let mut matches = pattern.matches(&text);
    assert_eq!(matches.next(&Meter::unlimited()), Ok(Some(&text[noise.len()..])));
    assert!(matches.vm.is_some());
}
