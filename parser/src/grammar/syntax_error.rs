//! Syntax errors. Past the words "Syntax error" they are ours, not the server's.

use std::ops::Range;

use super::Parser;
use crate::Issue;
use crate::TokenKind as T;
use crate::builder::Parsed;

/// The most characters of a token that a message repeats.
const MAX_QUOTED: usize = 30;

fn syntax_error(span: Range<usize>, problem: &str, help: Option<&str>) -> Box<Issue> {
    Box::new(Issue {
        help: help.map(str::to_owned),
        ..Issue::new(span, format!("Syntax error: {problem}"))
    })
}

pub(super) fn bad_escape(source: &str, span: Range<usize>) -> Box<Issue> {
    let help = match source.as_bytes().get(span.start + 1) {
        Some(b'x' | b'X') => "\\x takes two hexadecimal digits",
        Some(b'u' | b'U') => "\\u takes four hexadecimal digits, and \\U eight",
        Some(b'0'..=b'9') => "an octal escape has three digits, up to \\377",
        _ => "double the backslash, or use a raw string such as r'\\d+'",
    };
    let problem = format!("invalid escape sequence {}", quoted(&source[span.clone()]));
    syntax_error(span, &problem, Some(help))
}

fn quoted(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars().take(MAX_QUOTED) {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if text.chars().nth(MAX_QUOTED).is_some() {
        shown.push_str("...");
    }
    if text.ends_with(['\'', '"']) { shown } else { format!("'{shown}'") }
}

impl Parser<'_> {
    /// Reads the bracket that closes the one at `open`.
    pub(super) fn close(&mut self, open: usize, closing: T, expected: &str) -> Parsed<()> {
        match self.eat(closing) {
            Some(_) => Ok(()),
            None if self.peek().is_some() => Err(self.unexpected(expected)),
            None => {
                let bracket = open..open + 1;
                Err(syntax_error(
                    bracket.clone(),
                    &format!("'{}' is never closed", &self.source[bracket]),
                    None,
                ))
            }
        }
    }

    /// The error for a `?`, at the byte `question`, that has no `:`.
    pub(super) fn missing_else(&self, question: usize) -> Box<Issue> {
        if self.source[question..].starts_with("?.") {
            return syntax_error(
                question..question + 2,
                "'?.' is not an operator",
                Some("optional selection is written a.?b"),
            );
        }
        let mut issue = self.unexpected("the ':' of 'test ? a : b'");
        if self.peek() == Some(T::Question) {
            issue.help =
                Some("put parentheses around a conditional between '?' and ':'".to_owned());
        }
        issue
    }

    /// The error for the next token, which is not what the grammar allows.
    pub(super) fn unexpected(&self, expected: &str) -> Box<Issue> {
        let found = quoted(self.next_text());
        let problem = match self.peek() {
            None if self.tokens.is_empty() => "the expression is empty".to_owned(),
            None => format!("expected {expected}, but the expression ends"),
            Some(T::UnclosedString) => "this string is never closed".to_owned(),
            Some(T::Unknown) => format!("unexpected character {found}"),
            Some(_) => format!("expected {expected}, found {found}"),
        };
        syntax_error(self.next_span(), &problem, self.advice())
    }

    /// Recognises habits from other languages, from the tokens on both sides of the error.
    fn advice(&self) -> Option<&'static str> {
        let previous = self.tokens[..self.next].last();
        let before = previous.map_or("", |token| &self.source[token.span.clone()]);
        let touching =
            previous.filter(|token| token.span.end == self.offset()).map(|token| token.kind);
        let rest = &self.source[self.offset()..];
        Some(match (before, self.next_text()) {
            _ if self.peek() == Some(T::UnclosedString) => {
                "end it with the quote that starts it; only a triple-quoted string may span lines"
            }
            (_, "=") if rest.starts_with("=>") => {
                "there are no lambdas: a macro names its variable, as in list.all(x, x > 0)"
            }
            (_, "=") if rest.starts_with("=~") => {
                "a regular expression is tested with text.matches(pattern)"
            }
            (_, "=") => "equality is written == and !=",
            (_, "&" | "and" | "AND") => "'and' is written &&",
            (_, "|" | "or" | "OR") => "'or' is written ||",
            (_, "not") => "'not in' is written !(a in b)",
            ("not", _) => "'not' is written !",
            ("<", ">") => "'not equal' is written !=",
            ("*", "*") | (_, "^") => "there is no power operator",
            ("?", "?") => "a default is written a.?b.orValue(default)",
            ("if", _) | (_, "if" | "then" | "else") => "a choice is written test ? a : b",
            ("!", "-") | ("-", "!") => "put parentheses around the inner operator",
            (",", ")") => "a call takes no comma after its last argument",
            (".", "in" | "true" | "false" | "null") => {
                "Kubernetes writes a property with a keyword's name as __in__; a map's key is read with map['in']"
            }
            (_, "#") | ("/", "*") => "a comment starts with // and ends with the line",
            (_, "‘" | "’" | "“" | "”") => "use straight quotes: ' or \"",
            ("rb" | "rB" | "Rb" | "RB", _) if touching.is_some() => "raw bytes are written br'...'",
            ("0", next) if touching.is_some() && next.starts_with('X') => {
                "a hexadecimal number starts with 0x, in lower case"
            }
            _ if touching == Some(T::Int) && self.peek() == Some(T::Identifier) => {
                "a number takes no unit: write duration('5s') or quantity('1Gi')"
            }
            _ => return None,
        })
    }
}
