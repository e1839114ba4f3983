//! The shortcut for common YAML gives what the full reader gives, or gives up.

use std::path::Path;

use fastrand::Rng;
use kcel_document::{check_yaml_shortcut, documents};

const KEYS: [&str; 16] = [
    "a", "b", "name", "kind", "a.b/c", "a b", "a:b", "é", "'q'", "\"d\"", "a\"b", "-k", "Z", "aa",
    "'a\\b'", "x#y",
];

const SCALARS: [&str; 40] = [
    "word",
    "two words",
    "1",
    "-1",
    "0x1F",
    "010",
    "1_000",
    "1.0",
    "-0.0",
    "1e21",
    "1e-7",
    ".5",
    "9223372036854775809",
    "1.2.3",
    "yes",
    "Off",
    "~",
    "null",
    "2001-01-01",
    "--flag=x",
    "a:b",
    "http://x/#y",
    "a'b\"c\\d",
    "é\u{a0}",
    "100m",
    "<<",
    "=",
    "''",
    "\"\"",
    "'it''s'",
    "' a # b '",
    "\"a: b\"",
    r#""\n\t\r\\\"\ \u00e9\u0000""#,
    "'\\'",
    "\"'\"",
    "\"1\"",
    "'a\tb'",
    "[]",
    "{}",
    "{ }",
];

/// What a later line of a scalar says.
const LINES: [&str; 14] = [
    "text",
    "more text  ",
    "",
    "  ",
    "   indented",
    "- item",
    "# hash",
    "a: b",
    "\ttab",
    "a\tb",
    "[x], {y}",
    "\\",
    "&a *b !c",
    "...",
];

/// What is put in at random, to reach the edges of what the shortcut knows.
const DAMAGE: [&str; 44] = [
    " ", " ", "  ", "\n", "\n", "\n ", "\t", "\r", "\r\n", ":", ": ", "-", "- ", "#", " #", "'",
    "\"", "\\", ",", "[", "]", "{", "}", "?", "? ", "&a ", "*a", "!!str ", "|", ">", "+", "2", "%",
    "@", "`", "\n...\n", "\n... ", "<<: ", "items", ".inf", "\u{85}", "\u{2028}", "\u{feff}",
    "\u{7f}",
];

struct Generator {
    rng: Rng,
    text: String,
}

impl Generator {
    fn put(&mut self, choices: &[&str]) {
        self.text += choices[self.rng.usize(..choices.len())];
    }

    fn line(&mut self, indentation: usize) {
        self.text += &format!("\n{:indentation$}", "");
    }

    fn line_after_comments(&mut self, indentation: usize) {
        if self.rng.u8(..8) == 0 {
            self.put(&[" ", " # note", "\n", "\n# note: a", "\n      #\tnote", "\n     "]);
        }
        self.line(indentation);
    }

    fn collection(&mut self, is_map: bool, indentation: usize, depth: usize) {
        let first_key = self.rng.usize(..KEYS.len());
        for index in 0..self.rng.usize(1..4) {
            if index > 0 {
                self.line_after_comments(indentation);
            }
            if is_map {
                self.text += KEYS[(first_key + index * 5) % KEYS.len()];
            }
            self.put(&[if is_map { ":" } else { "-" }]);
            self.value(is_map, indentation, depth);
        }
    }

    fn value(&mut self, in_map: bool, indentation: usize, depth: usize) {
        let (further, is_map) = (indentation + self.rng.usize(1..4), self.rng.bool());
        match self.rng.u8(if depth == 0 { 4..12 } else { 0..12 }) {
            0 | 1 if !in_map => {
                self.text += &" ".repeat(further - indentation);
                self.collection(is_map, further + 1, depth - 1);
            }
            0 | 1 if !is_map => {
                self.line_after_comments(indentation);
                self.collection(false, indentation, depth - 1);
            }
            0..4 => {
                self.line_after_comments(further);
                self.collection(is_map, further, depth - 1);
            }
            4 => {}
            5 => {
                self.put(&[" |", " |-", " |+", " >", " >-", " >+", " | # note"]);
                self.line(further);
                self.lines("first", further, "");
            }
            6 => {
                let quote = ["", "'", "\""][self.rng.usize(..3)];
                self.lines(&format!(" {quote}first"), further, quote);
            }
            7 => {
                self.line_after_comments(further);
                self.flow(further, depth);
            }
            _ => {
                self.put(&[" ", " ", "  "]);
                self.flow(further, depth);
            }
        }
    }

    fn lines(&mut self, start: &str, indentation: usize, end: &str) {
        self.text += start;
        for _ in 0..self.rng.usize(..4) {
            self.line(indentation);
            self.put(&LINES);
        }
        self.text += end;
    }

    fn flow(&mut self, indentation: usize, depth: usize) {
        if depth == 0 || self.rng.u8(..3) > 0 {
            return self.put(&SCALARS);
        }
        let is_map = self.rng.bool();
        self.put(&[if is_map { "{" } else { "[" }]);
        for index in 0..self.rng.usize(1..4) {
            self.put(if index > 0 { &[",", ", ", " , "] } else { &["", " "] });
            if self.rng.u8(..6) == 0 {
                self.line_after_comments(indentation);
            }
            if is_map {
                self.put(&KEYS);
                self.put(&[": ", ": ", ": ", ":", " : "]);
            }
            self.flow(indentation, depth - 1);
        }
        self.put(&["", "", " ", ","]);
        self.put(&[if is_map { "}" } else { "]" }]);
    }

    fn damage(&mut self) {
        let start = self.text.floor_char_boundary(self.rng.usize(..=self.text.len()));
        let end = self.text.ceil_char_boundary(start + self.rng.usize(..2));
        let inserted =
            if self.rng.u8(..4) == 0 { "" } else { DAMAGE[self.rng.usize(..DAMAGE.len())] };
        self.text.replace_range(start..end, inserted);
    }
}

fn taken(text: impl AsRef<[u8]>) -> usize {
    check_yaml_shortcut(text.as_ref()).unwrap_or_else(|difference| panic!("{difference}"))
}

#[test]
fn generated_and_damaged_documents_agree() {
    let cases = std::env::var("KCEL_YAML_CASES").map_or(10_000, |cases| cases.parse().unwrap());
    let mut counts = [0; 3];
    for seed in 0..cases {
        let mut generator = Generator { rng: Rng::with_seed(seed as u64), text: String::new() };
        generator.put(&["", "", "# note\n\n"]);
        generator.collection(true, 0, 1 + seed % 3);
        if seed % 8 == 0 {
            generator.text = generator.text.replace('\n', "\r\n");
        }
        for count in &mut counts {
            *count += taken(&generator.text);
            generator.damage();
        }
    }
    assert!(counts[0] > cases * 2 / 3 && counts[2] > cases / 8, "{counts:?}");
}

fn taken_under(folder: &Path) -> usize {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let count = |path: std::path::PathBuf| match path.file_name().unwrap().to_str().unwrap() {
        "target" | "node_modules" | ".git" => 0,
        _ if path.is_dir() => taken_under(&path),
        name if name.ends_with(".yaml") || name.ends_with(".yml") => {
            taken(std::fs::read(&path).unwrap())
        }
        _ => 0,
    };
    paths.map(count).sum()
}

#[test]
fn every_file_of_the_repository_agrees() {
    assert!(taken_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) > 100);
}

#[test]
fn it_takes_what_is_common_and_leaves_the_rest() {
    let nested = |depth| format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
    let long_key = |length| format!("{}: 1", "k".repeat(length));
    let common = [
        "# note\r\n  b:\r\n  - 1\r\n  a: x",
        "a: [1,\n  {b: c}, 'd']",
        "a: one\n  two\n\n  three",
        "a: \"one\\\n  \\ two\"",
        "a: |-\n  one\n  \ttwo\nb: >\n  three\n  four",
        "a:\n  items: []",
        &nested(63),
        &long_key(999),
    ];
    let rare = [
        "a: &b 1",
        "a: !!str 1",
        "a: 1\na: 2",
        "a: {b: 1, c: 2, b: 3}",
        "<<: {a: 1}",
        "on: 1",
        "a:\t1",
        "a: .inf",
        "a: 1\n...\nb: 2",
        "kind: List\nitems: []",
        "- a",
        &nested(64),
        &long_key(1025),
    ];
    common.iter().for_each(|text| assert_eq!(taken(text), 1, "{text}"));
    rare.iter().for_each(|text| assert_eq!(taken(text), 0, "{text}"));
}

#[test]
fn places_are_found_afterwards() {
    let text = "# note\nb:\n- c: one\na: two\n";
    let document = documents(text.as_bytes()).next().unwrap().unwrap();
    assert_eq!((taken(text), document.line(), &text[document.locate("b[0].c")]), (1, 2, "one"));
}
