//! The grammar: recursive descent for brackets, and a stack of pending operators between them.

mod infix;
mod operand;
mod syntax_error;

use std::ops::Range;
use std::sync::Arc;

use crate::builder::{Builder, Location, Parsed, limit};
use crate::{
    Ast, Expr, Issue, Issues, MAX_LENGTH, MAX_NESTING, Syntax, Token, TokenKind, operators, tokens,
};

/// Parses an expression and expands the macros that `syntax` turns on.
///
/// A syntax error or a limit ends parsing and is reported alone. Other errors, such as a bad
/// literal or a misused macro, are all reported, in the server's words.
pub fn parse(source: &str, syntax: Syntax) -> Result<Ast, Issues> {
    let shared: Arc<str> = source.into();
    if let Some((excess, character)) = source.char_indices().nth(MAX_LENGTH) {
        let size = source.chars().count();
        let message =
            format!("expression code point size exceeds limit: size: {size}, limit {MAX_LENGTH}");
        let help = "split the expression into several".to_owned();
        return Err(Issues::single(
            shared,
            *limit(excess..excess + character.len_utf8(), message, help),
        ));
    }
    // A rule has about a token for every three bytes, and fewer nodes than tokens.
    let mut found = Vec::with_capacity(source.len() / 3);
    found.extend(tokens(source).filter(|token| token.kind != TokenKind::Comment));
    let builder = Builder::with_capacity(found.len());
    let mut parser = Parser {
        source,
        syntax,
        tokens: found,
        next: 0,
        open: OpenRules::default(),
        builder,
        issues: Issues::new(shared.clone()),
    };
    match parser.whole_text() {
        Err(fatal) => Err(Issues::single(shared, *fatal)),
        Ok(_) if !parser.issues.is_empty() => Err(parser.issues),
        Ok(root) => Ok(Ast { root, source: shared, spans: parser.builder.spans }),
    }
}

struct Parser<'a> {
    source: &'a str,
    syntax: Syntax,
    tokens: Vec<Token>,
    /// The index of the first unread token.
    next: usize,
    open: OpenRules,
    builder: Builder,
    issues: Issues,
}

/// How many times three rules of cel-go's grammar would be open here. Its `recursionListener` limits
/// each apart, and the right side of an operator opens the operator's rule again.
#[derive(Clone, Copy, Default)]
struct OpenRules {
    expression: usize,
    relation: usize,
    arithmetic: usize,
}

impl<'a> Parser<'a> {
    fn whole_text(&mut self) -> Parsed {
        let root = self.expression()?;
        match self.peek() {
            None => self.builder.long_chain.take().map_or(Ok(root), Err),
            Some(_) => Err(self.unexpected("an operator or the end of the expression")),
        }
    }

    fn expression(&mut self) -> Parsed {
        self.open.expression += 1;
        let start = self.offset();
        let mut expr = self.infix_chain()?;
        if let Some(anchor) = self.eat(TokenKind::Question) {
            expr = self.conditional(expr, start, anchor)?;
        }
        self.open.expression -= 1;
        Ok(expr)
    }

    fn conditional(&mut self, test: Expr, start: usize, anchor: usize) -> Parsed {
        let then = self.infix_chain()?;
        if self.eat(TokenKind::Colon).is_none() {
            return Err(self.missing_else(anchor));
        }
        let otherwise = self.expression()?;
        self.linked_operator(
            self.place(start, anchor),
            operators::CONDITIONAL,
            vec![test, then, otherwise],
        )
    }

    fn check_nesting(&self) -> Parsed<()> {
        if self.open.expression.max(self.open.relation).max(self.open.arithmetic) <= MAX_NESTING {
            return Ok(());
        }
        let message = format!("expression recursion limit exceeded: {MAX_NESTING}");
        Err(limit(
            self.next_span(),
            message,
            format!("brackets and operators may nest {MAX_NESTING} deep"),
        ))
    }

    fn linked_operator(&mut self, place: Location, function: &str, operands: Vec<Expr>) -> Parsed {
        let call = self.builder.call(place, function, None, operands)?;
        self.builder.link(call)
    }

    /// Reports optional syntax where it is turned off.
    fn require_optional_syntax(&mut self, at: usize, symbol: &str) {
        if !self.syntax.contains(Syntax::OPTIONAL) {
            self.issues.push(Issue::new(at..at + 1, format!("unsupported syntax '{symbol}'")));
        }
    }

    fn peek(&self) -> Option<TokenKind> {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.next + ahead).map(|token| token.kind)
    }

    /// The bytes of the next token, or the empty range at the end.
    fn next_span(&self) -> Range<usize> {
        self.tokens
            .get(self.next)
            .map_or(self.source.len()..self.source.len(), |token| token.span.clone())
    }

    fn next_text(&self) -> &'a str {
        &self.source[self.next_span()]
    }

    fn offset(&self) -> usize {
        self.next_span().start
    }

    /// Reads the next token, and gives its text.
    fn advance(&mut self) -> &'a str {
        let text = self.next_text();
        self.next += 1;
        text
    }

    /// Reads the next token if it is a `kind`, and gives its offset.
    fn eat(&mut self, kind: TokenKind) -> Option<usize> {
        let offset = (self.peek() == Some(kind)).then(|| self.offset())?;
        self.next += 1;
        Some(offset)
    }

    /// From `start` to the end of the last token read.
    fn place(&self, start: usize, anchor: usize) -> Location {
        Location {
            start,
            anchor,
            end: self.tokens[..self.next].last().map_or(start, |token| token.span.end),
        }
    }
}
