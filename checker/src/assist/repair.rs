//! Finishes an expression that is being typed, so that it can be parsed.

use kcel_parser::{TokenKind as T, tokens};

/// Stands for the name being typed.
pub(super) const PLACEHOLDER: &str = "__cursor__";

/// Texts that may parse, and that are `source` up to the end of the token at `offset`. Those that
/// keep more of it come first.
pub(super) fn attempts(source: &str, offset: usize) -> impl Iterator<Item = String> {
    let token = tokens(source).find(|token| token.span.end > offset);
    let kept = [source, &source[..token.map_or(source.len(), |token| token.span.end)]];
    kept.into_iter().flat_map(|text| {
        let ending = ending(text);
        // A line break ends a comment.
        [[text, &ending].concat(), [text, "\n", PLACEHOLDER, &ending].concat()]
    })
}

/// Something begun that still needs its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    Paren,
    Bracket,
    /// In a map literal, before an entry's `:`.
    Key,
    /// In a map literal, after it.
    Value,
    /// Between `?` and `:`.
    Then,
}

/// The text that closes every bracket and conditional that `text` leaves open.
pub(super) fn ending(text: &str) -> String {
    let mut open = Vec::new();
    let mut previous = None;
    for token in tokens(text).filter(|token| token.kind != T::Comment) {
        let marks_optional =
            matches!(previous, Some(T::Dot | T::OpenBracket | T::OpenBrace | T::Comma));
        match (token.kind, open.last_mut()) {
            (T::OpenParen, _) => open.push(Open::Paren),
            (T::OpenBracket, _) => open.push(Open::Bracket),
            (T::OpenBrace, _) => open.push(Open::Key),
            (T::Question, _) if !marks_optional => open.push(Open::Then),
            (T::Colon, Some(innermost @ Open::Key)) => *innermost = Open::Value,
            (T::Comma, Some(innermost @ Open::Value)) => *innermost = Open::Key,
            (T::Colon, Some(Open::Then)) | (T::CloseParen | T::CloseBracket | T::CloseBrace, _) => {
                open.pop();
            }
            _ => {}
        }
        previous = Some(token.kind);
    }
    let end = |open: &Open| match open {
        Open::Paren => ")",
        Open::Bracket => "]",
        Open::Key => ": null}",
        Open::Value => "}",
        Open::Then => ": null",
    };
    open.iter().rev().map(end).collect()
}
