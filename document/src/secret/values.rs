//! Finds secret values in texts that were computed from them: messages and explanations.

use std::collections::HashSet;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::classify::{Classes, Kindless};
use crate::tree::{Doubles, Tree};

const HIDDEN: &str = "<hidden>";

/// A text that shares this many bytes in a row with a value shows a part of it.
const PIECE: usize = 6;

/// A shorter value is looked for only as a whole word, and a shorter number not at all.
const SHORTEST_PIECE: usize = 4;
const SHORTEST_NUMBER: usize = 3;

/// Past this many bytes of values there is no index, and every string counts as secret.
const MOST_INDEXED: usize = 256 << 10;

/// The values of some Secrets: as written, and to and from base64, in any case and in part.
#[derive(Clone, Default)]
pub struct Secrets {
    pieces: HashSet<u64>,
    /// Values, and their words, that are shorter than a piece.
    words: HashSet<u64>,
    /// The keys and other strings of the same objects.
    public: HashSet<Vec<u8>>,
    size: usize,
}

impl Secrets {
    /// Those of every Secret in these JSON texts.
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut secrets, mut values) = (Self::default(), Vec::new());
        let mut copies = Vec::new();
        for json in objects.into_iter().filter(|json| json.contains("ecret")) {
            secrets.collect(json, &mut values, &mut copies);
        }
        for copy in copies {
            // A copy that can be read is known by its start, and its keys stay public.
            let is_read = secrets.collect(&copy, &mut values, &mut Vec::new());
            let known = if is_read { copy.floor_char_boundary(PIECE) } else { copy.len() };
            secrets.index(&copy.as_bytes()[..known]);
        }
        for value in values {
            secrets.public.remove(value.as_bytes());
            secrets.index(value.as_bytes());
            secrets.index(STANDARD.encode(&value).as_bytes());
            secrets.index(&STANDARD.decode(value.replace(['\n', '\r'], "")).unwrap_or_default());
        }
        secrets
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    /// A text that writes values as CEL, Go or JSON do, without its secret strings and numbers.
    pub fn conceal(&self, text: &str) -> String {
        if self.is_empty() {
            return text.to_owned();
        }
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(start) = rest.find(|c: char| c == '"' || c.is_ascii_digit()) {
            shown.push_str(&rest[..start]);
            rest = &rest[start..];
            let (length, is_secret) = if rest.starts_with('"') {
                let (length, content) = literal(rest);
                (length, !self.public.contains(&content) && self.is_in(&content))
            } else {
                let length = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
                (length, length >= SHORTEST_NUMBER && self.is_in(&rest.as_bytes()[..length]))
            };
            match is_secret {
                true => shown.extend(["\"", HIDDEN, "\""]),
                false => shown.push_str(&rest[..length]),
            }
            rest = &rest[length..];
        }
        shown + rest
    }

    /// The same for an expression's error, which may hold a value with no quotes. Where it repeats
    /// the `expression`, that stays.
    pub fn conceal_error(&self, text: &str, expression: &str) -> String {
        match text.split_once(expression).filter(|_| !expression.is_empty()) {
            Some((before, after)) => {
                [&self.conceal_words(before), expression, &self.conceal_words(after)].concat()
            }
            None => self.conceal_words(text),
        }
    }

    fn conceal_words(&self, text: &str) -> String {
        let text = self.conceal(text);
        let marks = self.marks(text.as_bytes());
        let (mut shown, mut start) = (String::new(), 0);
        for word in text.split_inclusive(char::is_whitespace) {
            let (bare, is_marked) = (word.trim_end(), marks[start..][..word.len()].contains(&true));
            start += word.len();
            match is_marked && !bare.contains(HIDDEN) && !self.public.contains(bare.as_bytes()) {
                true => shown.extend([HIDDEN, &word[bare.len()..]]),
                false => shown.push_str(word),
            }
        }
        shown
    }

    fn is_in(&self, text: &[u8]) -> bool {
        self.marks(text).contains(&true)
    }

    /// For each byte, whether it is part of a value.
    fn marks(&self, text: &[u8]) -> Vec<bool> {
        let is_whole = text.len() < PIECE && self.words.contains(&pack(text));
        let mut marks = vec![is_whole || self.size > MOST_INDEXED; text.len()];
        for length in SHORTEST_PIECE..=PIECE {
            for (start, window) in text.windows(length).enumerate() {
                if self.pieces.contains(&pack(window)) {
                    marks[start..][..length].fill(true);
                }
            }
        }
        let mut start = 0;
        for word in text.split(u8::is_ascii_whitespace) {
            if word.len() < PIECE && self.words.contains(&pack(word)) {
                marks[start..][..word.len()].fill(true);
            }
            start += word.len() + 1;
        }
        marks
    }

    /// False if the text holds no Secret.
    fn collect(&mut self, json: &str, values: &mut Vec<String>, copies: &mut Vec<String>) -> bool {
        let Ok((tree, _)) = Tree::from_json(json) else { return false };
        let classes = Classes::of(&tree, Kindless::Public);
        if !classes.has_secret {
            return false;
        }
        let mut is_copy = vec![false; tree.ids().len()];
        classes.copies.iter().for_each(|id| is_copy[id.index()] = true);
        for id in tree.ids() {
            match (tree.text_of(id), classes.is_secret(id)) {
                (Some(text), true) if is_copy[id.index()] => copies.push(text.to_owned()),
                (Some(text), true) => values.push(text.to_owned()),
                (Some(text), false) if !classes.is_lost(id) => _ = self.public.insert(text.into()),
                (None, true) => values.extend(tree.to_json(id, Doubles::Kept, &[])),
                _ => {}
            }
        }
        self.public.extend(classes.public_keys.iter().map(|entry| tree.key(entry).into()));
        values.extend(classes.secret_keys.iter().map(|entry| tree.key(entry).to_owned()));
        true
    }

    fn index(&mut self, value: &[u8]) {
        self.size += value.len();
        if self.size > MOST_INDEXED {
            return;
        }
        self.pieces.extend(value.windows(value.len().clamp(SHORTEST_PIECE, PIECE)).map(pack));
        let words = value.split(|byte| !byte.is_ascii_alphanumeric()).chain([value]);
        self.words.extend(words.filter(|word| (1..PIECE).contains(&word.len())).map(pack));
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}

/// A piece as a number, whatever its case. The leading 1 tells lengths apart.
fn pack(piece: &[u8]) -> u64 {
    piece.iter().fold(1, |packed, byte| packed << 8 | u64::from(byte.to_ascii_lowercase()))
}

/// The length and the content of the quoted string that a text starts with. It may be cut short.
fn literal(text: &str) -> (usize, Vec<u8>) {
    let (bytes, mut content, mut at) = (text.as_bytes(), Vec::new(), 1);
    let hex = |at: usize, digits: usize| u32::from_str_radix(text.get(at..at + digits)?, 16).ok();
    loop {
        at += match bytes[at..] {
            [] | [b'\\'] => return (text.len(), content),
            [b'"', ..] => return (at + 1, content),
            [b'\\', b'x', ..] if let Some(byte) = hex(at + 2, 2) => {
                content.push(byte as u8);
                4
            }
            [b'\\', b'u', ..] if let Some(found) = hex(at + 2, 4).and_then(char::from_u32) => {
                content.extend(found.encode_utf8(&mut [0; 4]).bytes());
                6
            }
            [b'\\', escaped, ..] => {
                let control = b"abtnvfr".iter().position(|&letter| letter == escaped);
                content.push(control.map_or(escaped, |offset| 7 + offset as u8));
                2
            }
            [byte, ..] => {
                content.push(byte);
                1
            }
        };
    }
}
