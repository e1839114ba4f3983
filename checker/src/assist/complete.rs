//! Completion. The text before the cursor is finished with a placeholder, and then checked.

use std::ops::Range;

use kcel_parser::{
    Expr, Form, MACROS, Receiver, Syntax, Token, TokenKind as T, is_identifier, operators, parse,
    tokens,
};
use kcel_value::Type;

use super::repair::{self, PLACEHOLDER};
use crate::check::help::member_functions;
use crate::check::infer;
use crate::types::{loop_variables, unwrap_optional};
use crate::{Checked, Declarations};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The bytes that a candidate replaces: the word at the cursor, which may be empty.
    pub span: Range<usize>,
    /// Those that start as the word does, in any case. They are sorted by kind and then by name.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub name: String,
    pub kind: CandidateKind,
    /// A type; or the overloads of a function or the forms of a macro, one a line.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CandidateKind {
    Variable,
    Field,
    Macro,
    Function,
    /// The `sets` of `sets.contains`.
    Namespace,
    /// A type's name, `true`, `false` or `null`.
    Constant,
}

/// What can be typed at the byte `offset` of `source`, which need not be whole.
pub fn complete(
    source: &str,
    offset: usize,
    syntax: Syntax,
    declarations: &Declarations,
) -> Completions {
    let offset = source.floor_char_boundary(offset);
    let Some(span) = word_at(source, offset) else {
        return Completions { span: offset..offset, candidates: Vec::new() };
    };
    let typed = source[span.start..offset].to_ascii_lowercase();
    let mut finder = Finder { declarations, syntax, typed, found: Vec::new() };
    let before: Vec<Token> =
        tokens(&source[..span.start]).filter(|token| token.kind != T::Comment).collect();
    match before.as_slice() {
        [.., dot, question] if (dot.kind, question.kind) == (T::Dot, T::Question) => {
            finder.after_dot(&source[..dot.span.end], true);
        }
        [.., operand, dot] if dot.kind == T::Dot && ends_operand(operand.kind) => {
            finder.after_dot(&source[..dot.span.end], false)
        }
        [.., operand] if ends_operand(operand.kind) => {}
        _ => finder.at_operand(&source[..span.start]),
    }
    Completions { span, candidates: finder.finish() }
}

/// The word that the cursor is in or just after. There is none in a literal or a comment.
fn word_at(source: &str, offset: usize) -> Option<Range<usize>> {
    let touched = tokens(source)
        .find(|token| token.span.end >= offset)
        .filter(|token| token.span.start < offset);
    match touched {
        Some(Token { kind: T::Identifier | T::True | T::False | T::Null | T::In, span }) => {
            Some(span)
        }
        Some(Token { kind: T::Comment | T::UnclosedString, .. }) => None,
        Some(Token { span, .. }) if span.end > offset => None,
        _ => Some(offset..offset),
    }
}

fn ends_operand(kind: T) -> bool {
    matches!(kind, T::Identifier | T::Backquoted | T::CloseParen | T::CloseBracket | T::CloseBrace)
        || matches!(kind, T::True | T::False | T::Null | T::Int | T::Uint | T::Double | T::String)
}

struct Finder<'a> {
    declarations: &'a Declarations,
    syntax: Syntax,
    /// The part of the word before the cursor, in lower case.
    typed: String,
    found: Vec<Candidate>,
}

impl Finder<'_> {
    /// `before` ends with the dot.
    fn after_dot(&mut self, before: &str, fields_only: bool) {
        let Some(checked) = self.check_selection(before) else { return };
        let mut selections = checked.root().walk().filter_map(Expr::as_select);
        let Some(receiver) =
            selections.find(|select| select.field == PLACEHOLDER).map(|select| &select.operand)
        else {
            return;
        };
        let ty = checked.type_of(receiver);
        if let Type::Object(object) = unwrap_optional(ty) {
            for (name, field) in object.fields.entries() {
                self.offer(name, CandidateKind::Field, field);
            }
        }
        if fields_only {
            return;
        }
        if let Some(namespace) = receiver.qualified_name() {
            self.declared(&format!("{namespace}."));
        }
        if *ty != Type::Error {
            self.members(ty);
        }
    }

    fn members(&mut self, ty: &Type) {
        for signature in member_functions(self.declarations, ty) {
            self.offer(&signature.function, CandidateKind::Function, signature);
        }
        self.macros(|receiver| {
            matches!(
                (receiver, ty),
                (Receiver::List | Receiver::ListOrMap, Type::List(_) | Type::Dyn)
                    | (Receiver::ListOrMap, Type::Map(_))
                    | (Receiver::Optional, Type::Optional(_))
            )
        });
    }

    fn at_operand(&mut self, before: &str) {
        // A selection is an operand that `has` takes too.
        if let Some(checked) = self.check_selection(&format!("{before}{PLACEHOLDER}.")) {
            for (name, ty) in locals_at(&checked, before.len()).into_iter().rev() {
                self.offer(name, CandidateKind::Variable, &ty);
            }
        }
        self.declared("");
        self.macros(|receiver| receiver == Receiver::None);
        for (name, ty) in [("true", Type::Bool), ("false", Type::Bool), ("null", Type::Null)] {
            self.offer(name, CandidateKind::Constant, &ty);
        }
    }

    /// Checks `before`, which ends with a dot, as if the placeholder and all closing brackets followed.
    fn check_selection(&self, before: &str) -> Option<Checked> {
        let text = [before, PLACEHOLDER, &repair::ending(before)].concat();
        Some(infer(parse(&text, self.syntax).ok()?, self.declarations).0)
    }

    /// The next part of each global name that starts with `prefix`.
    fn declared(&mut self, prefix: &str) {
        let (declarations, syntax) = (self.declarations, self.syntax);
        let mut offer = |name: &str, kind, detail: &dyn ToString| match name.strip_prefix(prefix) {
            Some(_) if operators::is_internal(name) => {}
            Some(rest) => match rest.split_once('.') {
                Some((namespace, _)) => self.offer(namespace, CandidateKind::Namespace, &""),
                None => self.offer(rest, kind, detail),
            },
            None => {}
        };
        for (name, ty) in declarations.variables() {
            offer(name, CandidateKind::Variable, ty);
        }
        for (name, ty) in &declarations.shared.constants {
            offer(name, CandidateKind::Constant, ty);
        }
        for signature in declarations.signatures().iter().filter(|signature| !signature.member) {
            offer(&signature.function, CandidateKind::Function, signature);
        }
        for definition in MACROS.iter().filter(|definition| syntax.contains(definition.syntax)) {
            if let Receiver::Namespace(namespace) = definition.receiver {
                offer(
                    &format!("{namespace}.{}", definition.name),
                    CandidateKind::Macro,
                    &definition.usage,
                );
            }
        }
    }

    fn macros(&mut self, fits: impl Fn(Receiver) -> bool) {
        for definition in &MACROS {
            if self.syntax.contains(definition.syntax) && fits(definition.receiver) {
                self.offer(definition.name, CandidateKind::Macro, &definition.usage);
            }
        }
    }

    fn offer(&mut self, name: &str, kind: CandidateKind, detail: &dyn ToString) {
        let spellable = kind == CandidateKind::Constant || is_identifier(name);
        if spellable && name.to_ascii_lowercase().starts_with(&self.typed) {
            self.found.push(Candidate { name: name.to_owned(), kind, detail: detail.to_string() });
        }
    }

    /// One candidate for each name and kind. Of variables, the first offered hides the others.
    fn finish(mut self) -> Vec<Candidate> {
        self.found.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        self.found.dedup_by(|later, first| {
            let same = (later.kind, &later.name) == (first.kind, &first.name);
            if same && matches!(first.kind, CandidateKind::Function | CandidateKind::Macro) {
                first.detail.extend(["\n", &later.detail]);
            }
            same
        });
        self.found
    }
}

/// The variables of the macros whose bodies hold the byte `offset`, outermost first.
fn locals_at(checked: &Checked, offset: usize) -> Vec<(&str, Type)> {
    let mut locals = Vec::new();
    for fold in checked.root().walk().filter_map(Expr::as_comprehension) {
        let body = fold.body();
        if !body
            .test
            .into_iter()
            .chain(body.value)
            .any(|part| checked.ast.spans.span(part.id).contains(&offset))
        {
            continue;
        }
        if fold.form == Form::Bind {
            locals.push((fold.accu_var.as_str(), checked.type_of(&fold.accu_init).clone()));
        } else if let Some((first, second)) =
            loop_variables(checked.type_of(&fold.range), fold.iter_var2.is_some())
        {
            locals.push((fold.iter_var.as_str(), first));
            locals.extend(fold.iter_var2.as_deref().map(|name| (name, second)));
        }
    }
    locals
}
