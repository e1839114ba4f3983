//! Strings: examples of formats, samples of patterns, and small edits with a rule's literals.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use kcel_formats::re2::Pattern;
use kcel_openapi::Schema;

use crate::generator::Generator;
use crate::hints::Literals;
use crate::pattern::{Manner, sample};

/// The longest string that is built.
const MAX_LENGTH: usize = 300_000;

/// On both sides of the rules for Kubernetes' names, paths, amounts and addresses.
const TEXTS: [&str; 42] = [
    "",
    "a",
    "b",
    "c",
    "A",
    "a.b",
    "a_b",
    "-a",
    "a b",
    " a",
    "a/b",
    "a/b/c",
    "/a",
    "../a",
    "..",
    "*",
    "*.example.com",
    "example.com/a",
    "kubernetes.io/a",
    "0",
    "80",
    "-1",
    "0%",
    "50%",
    "101%",
    "1.5",
    "1Gi",
    "100m",
    "-1Gi",
    "None",
    "10.96.0.77",
    "010.1.2.3",
    "127.0.0.1",
    "0.0.0.0",
    "2001:db8::1",
    "2001:DB8:0::1",
    "::ffff:1.2.3.4",
    "10.0.0.0/8",
    "10.0.0.1/8",
    "2001:db8::/64",
    "https://example.com",
    "é",
];
const MARKS: &str = "-./_ :%0x*A@#?,=1";

/// Texts for a format, a Go type or a CEL function that reads one. The first is the plainest.
pub(crate) fn examples(name: &str) -> &'static [&'static str] {
    match name {
        "uri" | "url" | "isURL" => &[
            "https://example.com",
            "https://example.com/a",
            "http://example.com",
            "/a",
            "https://example.com:8443/a/",
            "https://a@example.com/a",
            "https://example.com/a?b=c",
            "https://example.com/a#b",
            "ftp://example.com",
            "https:///a",
            "https://10.0.0.1",
        ],
        "ip" | "isIP" | "isCanonical" | "containsIP" => &[
            "10.0.0.1",
            "10.0.0.2",
            "2001:db8::1",
            "2001:db8::2",
            "2001:DB8:0::1",
            "127.0.0.1",
            "0.0.0.0",
            "224.0.0.1",
            "169.254.0.1",
            "192.168.0.1",
            "::1",
            "fe80::1",
        ],
        "ipv4" => &["10.0.0.1", "10.0.0.2", "127.0.0.1", "0.0.0.0", "224.0.0.1"],
        "ipv6" => &["2001:db8::1", "2001:db8::2", "2001:DB8:0::1", "::1", "fe80::1"],
        "cidr" | "isCIDR" | "containsCIDR" => &[
            "10.0.0.0/8",
            "10.1.0.0/16",
            "192.168.0.0/24",
            "10.0.0.1/8",
            "10.0.0.1/32",
            "0.0.0.0/0",
            "2001:db8::/64",
            "2001:db8::/32",
            "fd00::/8",
            "2001:db8::1/128",
        ],
        "duration" => &["1s", "0s", "1ms", "1ns", "1m", "90s", "1h", "24h", "10000h", "-1s"],
        "date-time" | "datetime" | "timestamp" => {
            &["2024-05-06T07:08:09Z", "2001-01-01T00:00:00Z", "2099-12-31T23:59:59Z"]
        }
        "v1.MicroTime" => &["2024-05-06T07:08:09.000000Z"],
        "date" => &["2024-05-06", "2001-01-01", "2099-12-31"],
        "quantity" | "isQuantity" | "resource.Quantity" => {
            &["1", "0", "-1", "1500m", "1Mi", "1Gi", "1024Mi", "1Ti", "1e3"]
        }
        "semver" | "isSemver" => &["1.0.0", "0.1.0", "2.3.4", "1.0.0-a", "99.0.0"],
        "int" | "uint" | "double" => &["1", "0", "-1", "100000"],
        "byte" => &["YQ==", "", "e30="],
        "uuid" | "uuid4" => &["00000000-0000-4000-8000-000000000000"],
        "uuid3" => &["00000000-0000-3000-8000-000000000000"],
        "uuid5" => &["00000000-0000-5000-8000-000000000000"],
        "email" => &["a@example.com"],
        "hostname" => &["example.com", "a"],
        "mac" => &["00:00:5e:00:53:01"],
        "bsonobjectid" => &["000000000000000000000000"],
        "creditcard" => &["4111111111111111"],
        "hexcolor" => &["#000000"],
        "rgbcolor" => &["rgb(0,0,0)"],
        "isbn" | "isbn10" => &["0000000000"],
        "isbn13" => &["9780000000002"],
        "ssn" => &["000-00-0000"],
        _ => &[],
    }
}

fn examples_for(schema: &Schema) -> &'static [&'static str] {
    let mut all =
        [&schema.go.name, &schema.format, &schema.go.format].into_iter().map(|it| examples(it));
    all.find(|texts| !texts.is_empty()).unwrap_or_default()
}

/// Such a text reads better whole than cut down.
pub(crate) fn is_example(text: &str, schema: &Schema) -> bool {
    let of_functions = ["url", "ip", "cidr", "timestamp", "quantity", "semver"].map(examples);
    of_functions.iter().chain([&examples_for(schema)]).any(|texts| texts.contains(&text))
}

fn least_length(schema: &Schema) -> usize {
    (schema.min_length.unwrap_or(0).max(0) as usize).min(MAX_LENGTH)
}

impl Generator<'_> {
    /// The simplest texts that a node's keywords may admit, best first.
    pub(crate) fn plain_texts(&mut self, schema: &Schema) -> Vec<String> {
        let mut texts = Vec::from_iter(examples_for(schema).first().map(|&text| text.to_owned()));
        texts.push("a".repeat(least_length(schema).max(1)));
        texts.extend(self.matching(schema, Manner::Plain));
        texts
    }

    fn matching(&mut self, schema: &Schema, manner: Manner) -> Option<String> {
        let pattern = Pattern::new(&schema.pattern).ok().filter(|_| !schema.pattern.is_empty())?;
        Some(sample(pattern.tree(), manner, &mut self.rng))
    }

    /// A new text, or an edit of `now`. Rules see the bytes of a `byte` string, so those are edited.
    pub(crate) fn text(
        &mut self,
        now: Option<&str>,
        schema: &Schema,
        literals: &Literals,
    ) -> String {
        if schema.format == "byte" || schema.go.format == "byte" {
            let now = now.and_then(|text| String::from_utf8(BASE64.decode(text).ok()?).ok());
            return BASE64.encode(self.text(now.as_deref(), &Schema::default(), literals));
        }
        if let Some(literal) = self.rng.choice(&literals.texts).filter(|_| self.rng.u8(..4) == 0) {
            return literal.clone();
        }
        let (mut text, edits) = match now.filter(|_| self.rng.bool()) {
            Some(now) => (now.to_owned(), [1, 1, 1, 1, 2, 3]),
            None => (self.whole(schema, literals), [0, 0, 0, 0, 1, 2]),
        };
        for _ in 0..self.rng.choice(edits).unwrap_or_default() {
            text = self.edit(&text, schema, literals);
        }
        text
    }

    fn whole(&mut self, schema: &Schema, literals: &Literals) -> String {
        let manner = match self.rng.u8(..6) {
            0 => Manner::Plain,
            1 | 2 => {
                let size = self.size(schema.max_length, literals, MAX_LENGTH);
                Manner::Stretched(size.unwrap_or(least_length(schema)))
            }
            _ => Manner::Random,
        };
        let found = (0..4).find_map(|_| match self.rng.u8(..8) {
            0..3 => self.rng.choice(&literals.texts).cloned(),
            3 | 4 => self
                .rng
                .choice(&literals.patterns)
                .map(|it| sample(it.tree(), manner, &mut self.rng)),
            5 => self.matching(schema, manner),
            6 => self.rng.choice(examples_for(schema)).map(|&text| text.to_owned()),
            _ => self.rng.choice(TEXTS).map(str::to_owned),
        });
        found.unwrap_or_else(|| self.rng.choice(TEXTS).unwrap_or_default().to_owned())
    }

    /// Something to put into a text.
    fn piece(&mut self, literals: &Literals) -> String {
        let found = match self.rng.u8(..10) {
            0..5 => self.rng.choice(&literals.texts).cloned(),
            5 => self
                .rng
                .choice(&literals.patterns)
                .map(|it| sample(it.tree(), Manner::Random, &mut self.rng)),
            6 => Some(self.rng.char(' '..='~').to_string()),
            _ => None,
        };
        found.unwrap_or_else(|| {
            self.rng.choice(MARKS.as_bytes()).map(|&it| char::from(it)).into_iter().collect()
        })
    }

    fn edit(&mut self, text: &str, schema: &Schema, literals: &Literals) -> String {
        let at = text.floor_char_boundary(self.rng.usize(..=text.len()));
        let (before, after) = text.split_at(at);
        let rest = &after[after.chars().next().map_or(0, char::len_utf8)..];
        // The text around the run of like characters that `at` is in.
        let around = |is_like: fn(char) -> bool| {
            (before.trim_end_matches(is_like), after.trim_start_matches(is_like))
        };
        let piece = self.piece(literals);
        match self.rng.u8(..20) {
            0..3 => format!("{piece}{text}"),
            3..6 => format!("{text}{piece}"),
            6 | 7 => format!("{before}{piece}{after}"),
            8 => format!("{before}{piece}{rest}"),
            9 => format!("{before}{rest}"),
            10 => self.rng.choice([before, after]).unwrap_or_default().to_owned(),
            11 if self.rng.bool() => text.to_uppercase(),
            11 => text.to_lowercase(),
            12 => {
                let (before, after) = around(char::is_alphanumeric);
                format!("{before}{piece}{after}")
            }
            13 => format!("{piece}{}", &text[text.find('/').unwrap_or(text.len())..]),
            14 | 15 => {
                let (before, after) = around(|c| c.is_ascii_digit());
                let now = text[before.len()..text.len() - after.len()].parse().ok();
                format!("{before}{}{after}", self.number(now, &Schema::default(), literals) as i64)
            }
            16 if text.len() < 100 => format!("{text}{piece}{text}"),
            _ => {
                let length = text.chars().count();
                let Some(size) = self.size(schema.max_length, literals, MAX_LENGTH) else {
                    return format!("{text}a");
                };
                let filler = after.chars().next().filter(|c| c.is_alphanumeric()).unwrap_or('a');
                // The size may be meant for one part of the text.
                let added = if self.rng.u8(..4) == 0 { size } else { size.saturating_sub(length) };
                let longer = format!("{before}{}{after}", filler.to_string().repeat(added));
                if added == 0 { text.chars().take(size).collect() } else { longer }
            }
        }
    }
}
