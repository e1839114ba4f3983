//! Whether Go's `mail.ParseAddress` takes a text: RFC 5322's address, with UTF-8 allowed.

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_while1};
use nom::character::complete::{char, satisfy, space0};
use nom::combinator::{all_consuming, not, opt, recognize, value, verify};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::ip;
use crate::strfmt;

type Parsed<'t, T = ()> = IResult<&'t str, T, ()>;

pub fn is_address(text: &str) -> bool {
    // A group passes if it has exactly one member.
    let group = (phrase, char(':'), mailbox, comments, char(';'));
    all_consuming((alt((mailbox, value((), group))), comments)).parse(text).is_ok()
}

fn mailbox(input: &str) -> Parsed<'_> {
    if let Ok((rest, _)) = (address, space0).parse(input) {
        // The first comment is the display name, so its words are decoded.
        let decodable = |name: &str| !name.split([' ', '\t']).any(has_unknown_charset);
        return alt((value((), verify(comment, decodable)), not(char('(')))).parse(rest);
    }
    value((), (space0, opt(phrase), char('<'), address, char('>'))).parse(input)
}

fn address(input: &str) -> Parsed<'_> {
    let local = alt((verify(quoted, |inside: &str| !inside.is_empty()), dot_atom));
    let literal = verify(is_not("]"), |inside: &str| ip::parse_plain(inside).is_some());
    let domain = alt((delimited(char('['), literal, char(']')), dot_atom));
    value((), (space0, local, char('@'), space0, domain)).parse(input)
}

/// A display name, and the space after it. Comments may come once it has a word that is not encoded.
fn phrase(mut rest: &str) -> Parsed<'_> {
    let (mut has_word, mut has_plain_word) = (false, false);
    loop {
        rest = if has_plain_word { comments(rest)?.0 } else { space0(rest)?.0 };
        let Ok((after, word)) = alt((recognize(quoted), atom)).parse(rest) else { break };
        rest = after;
        if has_unknown_charset(word) {
            break;
        }
        has_word = true;
        has_plain_word |= encoded_word_charset(word).is_none();
    }
    if has_word { value((), space0).parse(rest) } else { Err(nom::Err::Error(())) }
}

/// The character set of a well-formed `=?charset?q?text?=`.
fn encoded_word_charset(word: &str) -> Option<&str> {
    let (charset, rest) = word.strip_prefix("=?")?.strip_suffix("?=")?.split_once('?')?;
    let (encoding, text) = rest.split_once('?').filter(|(_, text)| !text.contains('?'))?;
    let is_hex_pair = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let well_formed = match encoding {
        "b" | "B" => text.is_empty() || strfmt::is_base64(text),
        "q" | "Q" => text.is_ascii() && text.split('=').skip(1).all(is_hex_pair),
        _ => false,
    };
    (well_formed && !charset.is_empty()).then_some(charset)
}

fn has_unknown_charset(word: &str) -> bool {
    encoded_word_charset(word).is_some_and(|charset| {
        !["utf-8", "iso-8859-1", "us-ascii"].iter().any(|known| known.eq_ignore_ascii_case(charset))
    })
}

fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || !c.is_ascii()
}

fn atom(input: &str) -> Parsed<'_, &str> {
    take_while1(|c| is_visible(c) && !"()<>[]:;@\\,\"".contains(c)).parse(input)
}

fn dot_atom(input: &str) -> Parsed<'_, &str> {
    verify(atom, |atom: &str| !atom.split('.').any(str::is_empty)).parse(input)
}

/// What is between the quotes.
fn quoted(input: &str) -> Parsed<'_, &str> {
    let printable = |c| is_visible(c) || c == ' ' || c == '\t';
    let plain = satisfy(|c| printable(c) && c != '"' && c != '\\');
    let inside = many0_count(alt((plain, preceded(char('\\'), satisfy(printable)))));
    delimited(char('"'), recognize(inside), char('"')).parse(input)
}

/// Spaces and comments; a comment that is not closed is an error.
fn comments(input: &str) -> Parsed<'_> {
    value((), (space0, many0_count(terminated(comment, space0)), not(char('(')))).parse(input)
}

/// What is between the parentheses, which nest.
fn comment(input: &str) -> Parsed<'_, &str> {
    let (inside, _) = char('(').parse(input)?;
    let (mut depth, mut bytes) = (0usize, inside.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'(' => depth += 1,
            b')' if depth == 0 => return Ok((&inside[at + 1..], &inside[..at])),
            b')' => depth -= 1,
            _ => {}
        }
    }
    Err(nom::Err::Error(()))
}
