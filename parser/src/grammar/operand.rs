//! What stands between infix operators: prefixes, literals, names, brackets and suffixes.

use super::Parser;
use super::syntax_error::bad_escape;
use crate::TokenKind as T;
use crate::builder::{Location, Parsed};
use crate::expand::{expand, misuse};
use crate::lexer::is_reserved;
use crate::literal::{self, BadEscape};
use crate::{
    Call, Expr, ExprKind, Issue, List, Literal, MacroDefinition, MapEntry, Message, Select, Syntax,
    operators,
};

impl Parser<'_> {
    /// Pairs of `!` or `-` cancel, and the two do not mix.
    pub(super) fn unary(&mut self) -> Parsed {
        let (prefix, function) = match self.peek() {
            Some(T::Not) => (T::Not, operators::NOT),
            Some(T::Minus) if !self.at_negative_number() => (T::Minus, operators::NEGATE),
            _ => return self.member(),
        };
        let start = self.offset();
        let mut odd = false;
        while self.eat(prefix).is_some() {
            odd = !odd;
        }
        let operand = self.member()?;
        if odd {
            self.builder.call(self.place(start, start), function, None, vec![operand])
        } else {
            Ok(operand)
        }
    }

    fn at_negative_number(&self) -> bool {
        self.peek() == Some(T::Minus) && matches!(self.peek_at(1), Some(T::Int | T::Double))
    }

    fn member(&mut self) -> Parsed {
        let start = self.offset();
        let mut expr = self.primary()?;
        loop {
            let suffixed = match (self.peek(), self.peek_at(1), self.peek_at(2)) {
                (Some(T::Dot), Some(T::Identifier), Some(T::OpenParen)) => {
                    self.member_call(expr, start)
                }
                (Some(T::Dot), ..) => self.select(expr, start),
                (Some(T::OpenBracket), ..) => self.index(expr, start),
                _ => return Ok(expr),
            };
            expr = self.builder.link(suffixed?)?;
        }
    }

    fn member_call(&mut self, target: Expr, start: usize) -> Parsed {
        self.advance();
        let function = self.advance().to_owned();
        self.call(start, function, Some(target))
    }

    fn select(&mut self, operand: Expr, start: usize) -> Parsed {
        let dot = self.offset();
        self.advance();
        let optional = self.eat(T::Question).is_some();
        let name_place = self.next_span().into();
        let field = self.field_name()?;
        let place = self.place(start, dot);
        if !optional {
            return self.builder.node(
                place,
                ExprKind::Select(Box::new(Select { operand, field, test_only: false })),
            );
        }
        self.require_optional_syntax(dot, ".?");
        let name =
            self.builder.node(name_place, ExprKind::Literal(Literal::String(field.into())))?;
        self.builder.call(place, operators::OPTIONAL_SELECT, None, vec![operand, name])
    }

    fn field_name(&mut self) -> Parsed<String> {
        match self.peek() {
            Some(T::Identifier) => {}
            Some(T::Backquoted) if self.syntax.contains(Syntax::BACKQUOTES) => {}
            Some(T::Backquoted) => {
                let help = "backquoted fields are a kcel addition; Kubernetes writes a-b as a__dash__b, or map['a-b']";
                self.issues
                    .push(Issue::new(self.next_span(), "unsupported syntax: '`'").with_help(help));
            }
            _ => return Err(self.unexpected("a field name")),
        }
        Ok(self.advance().trim_matches('`').to_owned())
    }

    fn index(&mut self, operand: Expr, start: usize) -> Parsed {
        let open = self.offset();
        self.advance();
        let mut function = operators::INDEX;
        if self.eat(T::Question).is_some() {
            self.require_optional_syntax(open, "[?");
            function = operators::OPTIONAL_INDEX;
        }
        let key = self.expression()?;
        self.close(open, T::CloseBracket, "']'")?;
        self.builder.call(self.place(start, open), function, None, vec![operand, key])
    }

    fn primary(&mut self) -> Parsed {
        match self.peek() {
            Some(T::OpenParen) => self.parenthesized(),
            Some(T::OpenBracket) => self.list(),
            Some(T::OpenBrace) => self.map(),
            Some(T::Identifier | T::Dot) if self.at_message() => self.message(),
            Some(T::Identifier | T::Dot) => self.name_or_call(),
            _ => self.literal(),
        }
    }

    fn parenthesized(&mut self) -> Parsed {
        let open = self.offset();
        self.advance();
        let inner = self.expression()?;
        self.close(open, T::CloseParen, "')'")?;
        Ok(inner)
    }

    fn name_or_call(&mut self) -> Parsed {
        let start = self.offset();
        let (name, anchor) = self.global_name()?;
        if self.peek() == Some(T::OpenParen) {
            return self.call(start, name, None);
        }
        self.builder.node(self.place(start, anchor), ExprKind::Ident(name))
    }

    /// A name with its leading dot, if any, and the offset of the name itself.
    fn global_name(&mut self) -> Parsed<(String, usize)> {
        let start = self.offset();
        let dot = if self.eat(T::Dot).is_some() { "." } else { "" };
        if self.peek() != Some(T::Identifier) {
            return Err(self.unexpected("a name"));
        }
        let span = self.next_span();
        let name = self.advance();
        if is_reserved(name) {
            let help = match name {
                "if" | "else" => "a choice is written test ? a : b".to_owned(),
                _ => format!(
                    "CEL keeps '{name}' for future use: it can name a field, but not a variable"
                ),
            };
            self.issues.push(
                Issue::new(start..span.end, format!("reserved identifier: {name}")).with_help(help),
            );
        }
        Ok(([dot, name].concat(), span.start))
    }

    /// Reads the arguments, from the `(` on.
    fn call(&mut self, start: usize, function: String, target: Option<Expr>) -> Parsed {
        let open = self.offset();
        self.advance();
        let mut args = Vec::new();
        while self.peek().is_some_and(|kind| kind != T::CloseParen) || !args.is_empty() {
            args.push(self.expression()?);
            if self.eat(T::Comma).is_none() {
                break;
            }
        }
        self.close(open, T::CloseParen, "',' or ')'")?;
        self.call_or_macro(self.place(start, open), Call { function, target, args })
    }

    fn call_or_macro(&mut self, place: Location, call: Call) -> Parsed {
        match MacroDefinition::matching(&call)
            .filter(|definition| self.syntax.contains(definition.syntax))
        {
            None => self.builder.node(place, ExprKind::Call(Box::new(call))),
            Some(definition) => match misuse(definition, &call, &self.builder.spans) {
                None => expand(&mut self.builder, place, definition, call),
                Some(issue) => self.placeholder(issue),
            },
        }
    }

    /// Reports `issue`, and stands in for the broken part so that later errors are found too.
    fn placeholder(&mut self, issue: Issue) -> Parsed {
        let place = Location {
            anchor: issue.anchor.unwrap_or(issue.span.start),
            ..issue.span.clone().into()
        };
        self.issues.push(issue);
        self.builder.node(place, ExprKind::Literal(Literal::Int(0)))
    }

    fn list(&mut self) -> Parsed {
        let open = self.offset();
        let mut list = Box::<List>::default();
        self.elements(T::CloseBracket, "',' or ']'", |parser, optional| {
            if optional {
                list.optional_indices.push(list.items.len());
            }
            list.items.push(parser.expression()?);
            Ok(())
        })?;
        self.builder.node(self.place(open, open), ExprKind::List(list))
    }

    fn map(&mut self) -> Parsed {
        let open = self.offset();
        let entries = self.entries(Self::expression)?;
        self.builder.node(self.place(open, open), ExprKind::Map(entries))
    }

    /// Whether a dotted name and a `{` come next.
    fn at_message(&self) -> bool {
        let mut ahead = usize::from(self.peek() == Some(T::Dot));
        while self.peek_at(ahead) == Some(T::Identifier) {
            match self.peek_at(ahead + 1) {
                Some(T::Dot) => ahead += 2,
                after => return after == Some(T::OpenBrace),
            }
        }
        false
    }

    fn message(&mut self) -> Parsed {
        let start = self.offset();
        let mut name = String::new();
        while self.peek() != Some(T::OpenBrace) {
            name.push_str(self.advance());
        }
        let open = self.offset();
        let fields = self.entries(|parser| {
            let start = parser.offset();
            let field = parser.field_name()?;
            // An error in a field points at its colon.
            let place = parser.place(start, parser.offset());
            parser.builder.node(place, ExprKind::Literal(Literal::String(field.into())))
        })?;
        self.builder
            .node(self.place(start, open), ExprKind::Message(Box::new(Message { name, fields })))
    }

    fn entries(&mut self, read_key: fn(&mut Self) -> Parsed) -> Parsed<Vec<MapEntry>> {
        let mut entries = Vec::new();
        self.elements(T::CloseBrace, "',' or '}'", |parser, optional| {
            let key = read_key(parser)?;
            if parser.eat(T::Colon).is_none() {
                return Err(parser.unexpected("':' and the key's value"));
            }
            entries.push(MapEntry { key, value: parser.expression()?, optional });
            Ok(())
        })?;
        Ok(entries)
    }

    /// Reads a bracket of elements that may each start with `?`. A comma may end it, or be all of it.
    fn elements(
        &mut self,
        closing: T,
        expected: &str,
        mut read: impl FnMut(&mut Self, bool) -> Parsed<()>,
    ) -> Parsed<()> {
        let open = self.offset();
        self.advance();
        if self.peek_at(1) == Some(closing) {
            self.eat(T::Comma);
        }
        while self.peek().is_some_and(|kind| kind != closing) {
            let question = self.eat(T::Question);
            if let Some(at) = question {
                self.require_optional_syntax(at, "?");
            }
            read(self, question.is_some())?;
            if self.eat(T::Comma).is_none() {
                break;
            }
        }
        self.close(open, closing, expected)
    }

    fn literal(&mut self) -> Parsed {
        let start = self.offset();
        let negative = self.at_negative_number() && self.eat(T::Minus).is_some();
        let value = match self.peek() {
            Some(T::True) => Ok(Literal::Bool(true)),
            Some(T::False) => Ok(Literal::Bool(false)),
            Some(T::Null) => Ok(Literal::Null),
            Some(kind @ (T::Int | T::Uint | T::Double)) => {
                literal::number(kind, self.next_text(), negative)
            }
            Some(T::String) => match literal::string(
                self.next_text(),
                self.syntax.contains(Syntax::LONE_SURROGATES),
            ) {
                Ok(value) => Ok(value),
                Err(BadEscape::Malformed(bytes)) => {
                    return Err(bad_escape(self.source, start + bytes.start..start + bytes.end));
                }
                Err(BadEscape::NotACodePoint) => Err((
                    "invalid unicode code point",
                    "a code point is at most \\U0010FFFF, and not a surrogate",
                )),
                Err(BadEscape::UnicodeInBytes) => Err((
                    "unable to unescape string",
                    "bytes take \\x and octal escapes, but not \\u or \\U",
                )),
            },
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        let place = self.place(start, start);
        match value {
            Ok(value) => self.builder.node(place, ExprKind::Literal(value)),
            Err((message, help)) => {
                self.placeholder(Issue::new(start..place.end, message).with_help(help))
            }
        }
    }
}
