//! A source with its secret bytes overwritten, so that every offset holds.

use std::ops::Range;

use super::classify::{Classes, Kindless};
use super::is_secret_kind;
use crate::tree::Tree;

const MASK: u8 = b'*';

/// `None` if there is nothing to hide. A text that is not YAML or JSON has no tree.
pub(crate) fn mask(text: &str, tree: Option<&Tree>) -> Option<String> {
    let masked = match tree.filter(|tree| !tree.node(tree.root()).body.is_scalar()) {
        Some(tree) => by_tree(text, tree),
        None => may_hold_secret(text).then(|| by_lines(text)),
    }?;
    // Only whole characters are overwritten, so nothing is replaced here.
    Some(String::from_utf8_lossy(&masked).into_owned())
}

/// Shows only what is known to be public. A comment often holds a value in clear, and a password
/// that starts with `!` or `&` is read as a tag or an anchor.
fn by_tree(text: &str, tree: &Tree) -> Option<Vec<u8>> {
    let classes = Classes::of(tree, Kindless::Secret);
    let end = tree.node(tree.root()).span().end.min(text.len());
    if !classes.has_secret && classes.copies.is_empty() {
        // A forgotten `---` can leave a Secret that is no part of the document.
        let has_lost_secret = tree
            .ids()
            .any(|id| classes.is_lost(id) && tree.text_of(id).is_some_and(is_secret_kind));
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        let ignored: String =
            text[end..].split_inclusive('\n').filter(|line| !is_comment(line)).collect();
        return (has_lost_secret || may_hold_secret(&ignored)).then(|| by_lines(text));
    }
    let scalars = tree.ids().filter(|&id| tree.node(id).body.is_scalar());
    let mut tokens: Vec<(Range<usize>, bool)> = scalars
        .map(|id| (tree.node(id).span(), classes.is_secret(id) || classes.is_lost(id)))
        .chain(classes.public_keys.iter().map(|entry| (entry.key_span.range(), false)))
        .chain(classes.secret_keys.iter().map(|entry| (entry.key_span.range(), true)))
        .collect();
    tokens.sort_by_key(|(span, _)| span.start);

    let (mut bytes, mut done) = (text.as_bytes().to_vec(), 0);
    for (span, is_secret) in tokens {
        hide_all_but_punctuation(&mut bytes[done..span.start.max(done)]);
        done = done.max(span.end);
        if is_secret {
            hide(&mut bytes[span]);
        }
    }
    hide_all_but_punctuation(&mut bytes[done..end.max(done)]);
    hide(&mut bytes[end.max(done)..]);
    Some(bytes)
}

/// Keeps line breaks, and the white space at each line's ends.
fn hide(bytes: &mut [u8]) {
    for line in bytes.split_mut(|byte| matches!(byte, b'\n' | b'\r')) {
        let (start, end) =
            (line.len() - line.trim_ascii_start().len(), line.trim_ascii_end().len());
        line[start.min(end)..end].fill(MASK);
    }
}

/// For the text between scalars.
fn hide_all_but_punctuation(bytes: &mut [u8]) {
    for line in bytes.split_mut(|byte| matches!(byte, b'\n' | b'\r')) {
        let comment = line.iter().position(|&byte| byte == b'#').unwrap_or(line.len());
        let (code, comment) = line.split_at_mut(comment);
        hide(comment.get_mut(1..).unwrap_or_default());
        for word in code.split_mut(u8::is_ascii_whitespace) {
            let start = word.iter().position(|byte| !b"{}[],:-?|>+".contains(byte));
            let start = start.unwrap_or(word.len());
            word[start..].fill(MASK);
        }
    }
}

/// For a text with no structure to go by: it names a Secret's kind, or has data and no kind.
fn may_hold_secret(text: &str) -> bool {
    let is_quote_or_space = |c: char| matches!(c, '"' | '\'' | ' ' | '\t');
    let values_of = |key: &'static str| {
        text.match_indices(key).filter_map(move |(at, _)| {
            let is_whole = !text[..at].ends_with(char::is_alphanumeric);
            let after = text[at + key.len()..].trim_start_matches(is_quote_or_space);
            let value = after.strip_prefix(':').filter(|_| is_whole)?;
            value.trim_start_matches(is_quote_or_space).split(|c: char| !c.is_alphanumeric()).next()
        })
    };
    let has = |key| values_of(key).next().is_some();
    let names_secret = values_of("kind").any(|kind| is_secret_kind(kind) || kind == "SecretList");
    // A key in PEM that has lost its indentation is cut off from its Secret, as if by `---`.
    text.starts_with("-----BEGIN")
        || has("stringData")
        || names_secret
        || has("data") && !has("kind")
}

/// Shows only the keys that start lines, and not those that may be part of a value.
fn by_lines(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut value_column = None;
    for line in bytes.split_mut(|byte| matches!(byte, b'\n' | b'\r')) {
        let Some(indent) = line.iter().position(|byte| !b" \t".contains(byte)) else { continue };
        let column = indent + if line[indent..].starts_with(b"- ") { 2 } else { 0 };
        if value_column.is_some_and(|outer| indent > outer) {
            hide(line);
            continue;
        }
        let (_, value) = line.split_at_mut(column + key_length(&line[column..]));
        let has_value = !value.iter().all(|byte| b" \t{}[],".contains(byte));
        value_column = has_value.then_some(column);
        if has_value {
            hide(value);
        }
    }
    bytes
}

/// The length of the key and its colon that a line starts with, or zero.
fn key_length(line: &[u8]) -> usize {
    let is_of_key = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_./\"'".contains(byte);
    let length = line.iter().take_while(is_of_key).count();
    if matches!(line[length..], [b':'] | [b':', b' ' | b'\t', ..]) { length + 1 } else { 0 }
}
