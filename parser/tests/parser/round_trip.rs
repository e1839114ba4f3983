//! Seeded properties of the parser and the printer.

use fastrand::Rng;
use kcel_parser::{Syntax, parse};

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "a", ".b", "null", "true", "0", "-7", "3u", "1.5", "-0.0", "1e300", "[]", "{}", "f()",
    r"'\x00\'\\é\u0085\r'", r"b'\xff\'\n\x22'",
];

/// Each `$` is a sub-expression.
#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "$ || $", "$ || $ || $", "$ && $", "$ && $ && $ && $ && $", "$ == $", "$ in $", "$ + $", "$ - $", "$ * $", "$ % $",
    "$ ? $ : $", "!$", "-$", "$.c", "$.`c-d`", "$.?c", "$[$]", "$[?$]", "f($, $)", "$.g($)", "[$, ?$]", "{$: $, ?$: $}",
    "a.M{c: $, ?d: $}", "has($.c)", "$.all(x, $)", "$.exists(k, v, $)", "$.exists_one(x, $)", "$.existsOne(k, v, $)",
    "$.map(x, $)", "$.map(x, $, $)", "$.filter(x, $)", "$.transformList(k, v, $)", "$.transformMap(k, v, $, $)",
    "$.transformMapEntry(k, v, $)", "$.optMap(x, $)", "$.optFlatMap(x, $)", "[$].sortBy(x, $)", "$.duplicatesBy(x, $)",
    "cel.bind(x, $, $)", "math.least(f($))", "math.greatest(f($), 1, 2.0)",
];

/// An expression with every part in parentheses.
fn generate(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..6) == 0 {
        return LEAVES[rng.usize(..LEAVES.len())].to_owned();
    }
    let shape = SHAPES[rng.usize(..SHAPES.len())];
    shape
        .chars()
        .map(
            |part| {
                if part == '$' { format!("({})", generate(rng, depth - 1)) } else { part.into() }
            },
        )
        .collect()
}

#[test]
fn printing_then_parsing_gives_the_same_tree() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        let ast = parse(&generate(&mut rng, 4), Syntax::ALL).unwrap();
        let printed = ast.to_string();
        assert!(
            parse(&printed, Syntax::ALL).unwrap().root == ast.root,
            "{} printed as {printed}",
            ast.source
        );
    }
}

#[test]
fn printing_keeps_only_the_parentheses_that_matter() {
    for (source, printed) in [
        ("((a) + (b * c)) - (d - e)", "a + b * c - (d - e)"),
        ("(a && b) && (c && d)", "a && b && c && d"),
        ("a && (b && c)", "a && (b && c)"),
        ("-(1) + -(1.f())", "-(1) + -(1.f())"),
        ("l.sortBy(x, \"k\").optMap(y, (y))", "l.sortBy(x, 'k').optMap(y, y)"),
    ] {
        assert_eq!(parse(source, Syntax::ALL).unwrap().to_string(), printed);
    }
}

#[test]
fn damaged_text_parses_or_has_errors_within_it() {
    let mut rng = Rng::with_seed(2);
    let noise: Vec<char> = "'\"\\`()[]{}?:.,!-é\n0xr".chars().collect();
    for _ in 0..5_000 {
        let mut characters: Vec<char> = generate(&mut rng, 2).chars().collect();
        for _ in 0..2 {
            let place = rng.usize(..characters.len());
            characters[place] = noise[rng.usize(..noise.len())];
        }
        let source: String = characters.into_iter().collect();
        match parse(&source, Syntax::ALL) {
            Ok(ast) => {
                assert!(parse(&ast.to_string(), Syntax::ALL).unwrap().root == ast.root, "{source}")
            }
            Err(issues) => {
                assert!(issues.to_string().starts_with("ERROR: <input>:"), "{source}");
                assert!(
                    issues.iter().all(|issue| source.get(issue.span.clone()).is_some()),
                    "{source}"
                );
            }
        }
    }
}
