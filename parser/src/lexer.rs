//! Text to tokens.

use std::ops::Range;

use logos::{Lexer, Logos};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0C]+")]
pub enum TokenKind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Identifier,
    #[regex("`[A-Za-z0-9_./ -]+`")]
    Backquoted,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("null")]
    Null,
    #[token("in")]
    In,
    #[regex("[0-9]+|0x[0-9a-fA-F]+")]
    Int,
    #[regex("([0-9]+|0x[0-9a-fA-F]+)[uU]")]
    Uint,
    #[regex(r"[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Double,
    /// A string or bytes literal.
    #[regex(r#"[bB]?[rR]?["']"#, scan_string)]
    String,
    /// One whose closing quote is missing. It runs to the end of the line, or of the text.
    UnclosedString,
    #[regex("//[^\n]*", allow_greedy = true)]
    Comment,
    /// An infix operator other than `-` and `in`.
    #[regex(r"==|!=|<=?|>=?|&&|\|\||[+*/%]")]
    Operator,
    #[token("-")]
    Minus,
    #[token("!")]
    Not,
    #[token("?")]
    Question,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token(",")]
    Comma,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    /// One character that starts no token.
    Unknown,
}

/// The tokens of any text, valid or not. Only white space is left out.
pub fn tokens(source: &str) -> impl Iterator<Item = Token> {
    let mut base = 0;
    let mut lexer = TokenKind::lexer(source);
    std::iter::from_fn(move || {
        let result = lexer.next()?;
        let start = base + lexer.span().start;
        if let Ok(kind) = result {
            return Some(Token { kind, span: start..base + lexer.span().end });
        }
        // An error covers all that was tried, so start again after its first character.
        base = source.ceil_char_boundary(start + 1);
        lexer = TokenKind::lexer(&source[base..]);
        Some(Token { kind: TokenKind::Unknown, span: start..base })
    })
}

/// Finds the end of a literal whose prefix and first quote have been read.
fn scan_string(lexer: &mut Lexer<'_, TokenKind>) -> TokenKind {
    let opening = lexer.slice();
    let raw = opening.contains(['r', 'R']);
    let quote = if opening.ends_with('"') { b'"' } else { b'\'' };
    let rest = lexer.remainder().as_bytes();
    let triple = rest.starts_with(&[quote; 2]);
    let closing = &[quote; 3][..if triple { 3 } else { 1 }];
    let mut position = closing.len() - 1;
    while let Some(&byte) = rest.get(position) {
        if rest[position..].starts_with(closing) {
            lexer.bump(position + closing.len());
            return TokenKind::String;
        }
        if !triple && matches!(byte, b'\n' | b'\r') {
            break;
        }
        let escapes_next =
            !raw && byte == b'\\' && matches!(rest.get(position + 1), Some(b'\\' | b'"' | b'\''));
        position += 1 + usize::from(escapes_next);
    }
    lexer.bump(position);
    TokenKind::UnclosedString
}

/// Words that cannot name a variable or a global function, though they can name a field.
pub(crate) fn is_reserved(word: &str) -> bool {
    const RESERVED: [&str; 17] = [
        "as",
        "break",
        "const",
        "continue",
        "else",
        "for",
        "function",
        "if",
        "import",
        "let",
        "loop",
        "namespace",
        "package",
        "return",
        "var",
        "void",
        "while",
    ];
    RESERVED.contains(&word)
}

/// Whether `name` can follow a `.` as it is.
pub fn is_identifier(name: &str) -> bool {
    tokens(name).next() == Some(Token { kind: TokenKind::Identifier, span: 0..name.len() })
}
