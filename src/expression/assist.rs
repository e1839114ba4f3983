//! What an editor needs: tokens, completion, types under the cursor, and help.

use std::ops::Range;

use kcel_checker::{CandidateKind, SignatureIndex};
use kcel_runtime::Availability;

use super::{Environment, Type};
use crate::Release;

/// How a token is coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// The name of a variable, field or function.
    Name,
    /// `true`, `false`, `null` or `in`.
    Keyword,
    /// An int, uint or double.
    Number,
    /// A string or bytes literal.
    String,
    /// One whose closing quote is missing.
    UnclosedString,
    /// From `//` to the end of the line.
    Comment,
    /// An operator, a bracket, or anything else.
    Symbol,
}

/// The tokens of any text, whole or not, with their bytes.
///
/// ```
/// use kcel::TokenKind::{Name, Number, Symbol};
///
/// assert_eq!(kcel::tokens("x < 10").collect::<Vec<_>>(), [(Name, 0..1), (Symbol, 2..3), (Number, 4..6)]);
/// ```
pub fn tokens(source: &str) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    use kcel_parser::TokenKind as Lexed;
    kcel_parser::tokens(source).map(|token| {
        let kind = match token.kind {
            Lexed::Identifier | Lexed::Backquoted => TokenKind::Name,
            Lexed::True | Lexed::False | Lexed::Null | Lexed::In => TokenKind::Keyword,
            Lexed::Int | Lexed::Uint | Lexed::Double => TokenKind::Number,
            Lexed::String => TokenKind::String,
            Lexed::UnclosedString => TokenKind::UnclosedString,
            Lexed::Comment => TokenKind::Comment,
            _ => TokenKind::Symbol,
        };
        (kind, token.span)
    })
}

/// The answer of [`Environment::complete`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completions {
    /// The bytes that a candidate replaces.
    pub span: Range<usize>,
    /// By kind, then by name.
    pub candidates: Vec<Completion>,
}

/// Something that can be typed at the cursor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// The text to insert.
    pub name: String,
    /// What it names.
    pub kind: CompletionKind,
    /// A type; or the forms of a function or macro, one a line.
    pub detail: String,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompletionKind {
    /// A declared variable, or that of an enclosing macro.
    Variable,
    /// A field of an object.
    Field,
    /// A function or a macro.
    Function,
    /// The `sets` of `sets.contains`.
    Namespace,
    /// A type's name, `true`, `false` or `null`.
    Constant,
}

/// The answer of [`Environment::hover`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hover {
    /// The bytes of the innermost sub-expression at the cursor.
    pub span: Range<usize>,
    /// Its type.
    pub found: Type,
    /// If it is a call, the overloads that fit.
    pub overloads: Vec<FunctionHelp>,
}

/// One overload of a function, or one macro.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionHelp {
    /// Such as `split` or `sets.contains`.
    pub name: String,
    /// Such as `string.split(string) -> list(string)`.
    pub signature: String,
    /// One line; it may be empty.
    pub help: String,
    /// An expression, and another that equals it.
    pub example: Option<(&'static str, &'static str)>,
    /// The release that brought it, unless every release has it or none does.
    pub since: Option<Release>,
    /// Whether Kubernetes lacks it.
    pub is_addition: bool,
}

impl Environment {
    /// What can be typed at the byte `offset` of `source`, which need not be whole.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("self", Type::object("Spec", [("replicas", Type::INT)]));
    /// let first = &environment.complete("self.re", 7).candidates[0];
    /// assert_eq!((&*first.name, &*first.detail), ("replicas", "int"));
    /// ```
    pub fn complete(&self, source: &str, offset: usize) -> Completions {
        let found =
            kcel_checker::complete(source, offset, self.inner.syntax, &self.inner.declarations);
        let candidates = found.candidates.into_iter().map(|candidate| {
            let kind = match candidate.kind {
                CandidateKind::Variable => CompletionKind::Variable,
                CandidateKind::Field => CompletionKind::Field,
                CandidateKind::Macro | CandidateKind::Function => CompletionKind::Function,
                CandidateKind::Namespace => CompletionKind::Namespace,
                CandidateKind::Constant => CompletionKind::Constant,
            };
            Completion { name: candidate.name, kind, detail: candidate.detail }
        });
        Completions { span: found.span, candidates: candidates.collect() }
    }

    /// What is at the byte `offset` of `source`, which must parse but may have type errors elsewhere.
    ///
    /// ```
    /// let hover = kcel::Environment::default().hover("'a,b'.split(',')", 8).unwrap();
    /// assert_eq!(hover.found.to_string(), "list(string)");
    /// ```
    pub fn hover(&self, source: &str, offset: usize) -> Option<Hover> {
        let hover =
            kcel_checker::hover(source, offset, self.inner.syntax, &self.inner.declarations)?;
        let overloads = hover.overloads.iter().filter_map(|&index| self.help(index)).collect();
        Some(Hover { span: hover.span, found: Type(hover.ty), overloads })
    }

    /// Every function and macro that can be called by name.
    ///
    /// ```
    /// let environment = kcel::Environment::default();
    /// assert!(environment.functions().any(|function| function.name == "path.clean" && function.is_addition));
    /// ```
    pub fn functions(&self) -> impl Iterator<Item = FunctionHelp> {
        let macros = kcel_parser::MACROS
            .iter()
            .filter(|definition| self.inner.syntax.contains(definition.syntax));
        let macros = macros.map(|definition| {
            let name = definition.usage.split('(').next().unwrap_or_default();
            let availability = self.inner.syntax_availability(definition.syntax);
            FunctionHelp::new(name, definition.usage.to_owned(), definition.help, availability)
        });
        (0..self.inner.overloads().len()).filter_map(|index| self.help(index)).chain(macros)
    }

    fn help(&self, index: SignatureIndex) -> Option<FunctionHelp> {
        let overload = &self.inner.overloads()[index];
        let signature = &overload.signature;
        (!kcel_parser::operators::is_internal(&signature.function)).then(|| FunctionHelp {
            example: overload.example.map(|example| (example.expression, example.result)),
            ..FunctionHelp::new(
                &signature.function,
                signature.to_string(),
                &overload.doc,
                self.inner.origin(index).1,
            )
        })
    }
}

impl FunctionHelp {
    fn new(name: &str, signature: String, help: &str, availability: Availability) -> Self {
        let since =
            if let Availability::Since(release) = availability { Some(release) } else { None };
        let is_addition = availability == Availability::Addition;
        Self {
            name: name.to_owned(),
            signature,
            help: help.to_owned(),
            example: None,
            since,
            is_addition,
        }
    }
}
