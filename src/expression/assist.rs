//! What an editor needs: tokens, completion, types under the cursor, and help.

use std::ops::Range;

use kcel_checker::{CandidateKind, SignatureIndex};
use kcel_runtime::Availability;

use super::{Environment, Type};
use crate::Release;

/// What kind of token it is, for colouring.
///
/// ```
/// let (kind, _) = kcel::tokens("name == 'sho").last().unwrap();
/// assert_eq!(kind, kcel::TokenKind::UnclosedString);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// What can be typed at a cursor, from [`Environment::complete`].
///
/// ```
/// let mut source = "'a'.upperA".to_owned();
/// let completions = kcel::Environment::default().complete(&source, source.len());
/// source.replace_range(completions.span(), completions.candidates()[0].name());
/// assert_eq!(source, "'a'.upperAscii");
/// ```
#[derive(Clone, Debug)]
pub struct Completions {
    span: Range<usize>,
    candidates: Vec<Completion>,
}

impl Completions {
    /// The bytes that a candidate replaces.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// By kind, then by name.
    pub fn candidates(&self) -> &[Completion] {
        &self.candidates
    }
}

/// One of the [`Completions`].
///
/// ```
/// let completions = kcel::Environment::default().complete("'a'.lower", 9);
/// let first = &completions.candidates()[0];
/// assert_eq!((first.name(), first.kind()), ("lowerAscii", kcel::CompletionKind::Function));
/// assert_eq!(first.detail(), "string.lowerAscii() -> string");
/// ```
#[derive(Clone, Debug)]
pub struct Completion {
    name: String,
    kind: CompletionKind,
    detail: String,
}

impl Completion {
    /// The text to insert.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it names.
    pub fn kind(&self) -> CompletionKind {
        self.kind
    }

    /// A type; or the forms of a function or macro, one a line.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

/// What a [`Completion`] names.
///
/// ```
/// let completions = kcel::Environment::default().complete("[1].all(item, ite", 17);
/// assert_eq!(completions.candidates()[0].kind(), kcel::CompletionKind::Variable);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// What is under a cursor, from [`Environment::hover`].
///
/// ```
/// let hover = kcel::Environment::default().hover("[1].all(item, item > 0)", 15).unwrap();
/// assert_eq!((hover.span(), hover.result_type()), (14..18, kcel::Type::INT));
/// assert!(hover.overloads().is_empty());
/// ```
#[derive(Clone, Debug)]
pub struct Hover {
    span: Range<usize>,
    result_type: Type,
    overloads: Vec<FunctionHelp>,
}

impl Hover {
    /// The bytes of the innermost sub-expression at the cursor.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The type of that sub-expression.
    pub fn result_type(&self) -> Type {
        self.result_type.clone()
    }

    /// If it is a call, the macro or the overloads that fit.
    pub fn overloads(&self) -> &[FunctionHelp] {
        &self.overloads
    }
}

/// The reference entry of one overload of a function, or of one macro.
///
/// ```
/// let environment = kcel::Environment::default();
/// let entry = environment.functions().find(|entry| entry.name() == "isQuantity").unwrap();
/// assert_eq!(entry.signature(), "isQuantity(string) -> bool");
/// assert_eq!(entry.since().map(kcel::Release::minor), Some(28));
/// assert!(!entry.is_addition() && !entry.help().is_empty());
///
/// let (expression, result) = entry.example().unwrap();
/// let program = environment.compile(&format!("({expression}) == {result}"))?;
/// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FunctionHelp {
    name: String,
    signature: String,
    help: String,
    example: Option<(&'static str, &'static str)>,
    availability: Availability,
}

impl FunctionHelp {
    fn new(name: &str, signature: String, help: &str, availability: Availability) -> Self {
        Self {
            name: name.to_owned(),
            signature,
            help: help.to_owned(),
            example: None,
            availability,
        }
    }

    /// Such as `split` or `sets.contains`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Such as `string.split(string) -> list(string)`.
    pub fn signature(&self) -> &str {
        &self.signature
    }

    /// One line, which may be empty.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// An expression, and another that equals it.
    pub fn example(&self) -> Option<(&str, &str)> {
        self.example
    }

    /// The release that brought it, which may be before [`Release::OLDEST`]. `None` if every
    /// release has it, or none does.
    pub fn since(&self) -> Option<Release> {
        match self.availability {
            Availability::Since(release) => Some(Release(release)),
            _ => None,
        }
    }

    /// Whether it is one of kcel's [additions](crate#additions), which Kubernetes lacks.
    pub fn is_addition(&self) -> bool {
        self.availability == Availability::Addition
    }
}

impl Environment {
    /// What can be typed at the byte `offset` of `source`, which need not be whole.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("self", Type::object("Spec", [("replicas", Type::INT)]));
    /// let completions = environment.complete("self.re", 7);
    /// assert_eq!(completions.span(), 5..7);
    /// assert_eq!(completions.candidates()[0].name(), "replicas");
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

    /// What is at the byte `offset` of `source`, which need not be whole.
    ///
    /// ```
    /// let hover = kcel::Environment::default().hover("'a,b'.split(',')", 8).unwrap();
    /// assert_eq!((hover.span(), hover.result_type()), (0..16, kcel::Type::list(kcel::Type::STRING)));
    /// assert_eq!(hover.overloads()[0].name(), "split");
    ///
    /// let hover = kcel::Environment::default().hover("[1].exists(n, n >", 5).unwrap();
    /// assert_eq!(hover.overloads()[0].name(), "exists");
    /// ```
    pub fn hover(&self, source: &str, offset: usize) -> Option<Hover> {
        let hover =
            kcel_checker::hover(source, offset, self.inner.syntax, &self.inner.declarations)?;
        let overloads = hover.overloads.iter().filter_map(|&index| self.help(index));
        let overloads =
            overloads.chain(hover.expanded_macro.map(|it| self.macro_help(it))).collect();
        Some(Hover { span: hover.span, result_type: Type(hover.ty), overloads })
    }

    /// Every function and macro that can be called by name.
    ///
    /// ```
    /// let environment = kcel::Environment::default();
    /// assert!(environment.functions().any(|function| function.name() == "path.clean" && function.is_addition()));
    /// ```
    pub fn functions(&self) -> impl Iterator<Item = FunctionHelp> {
        let macros = kcel_parser::MACROS
            .iter()
            .filter(|definition| self.inner.syntax.contains(definition.syntax));
        let macros = macros.map(|definition| self.macro_help(definition));
        (0..self.inner.overloads().len()).filter_map(|index| self.help(index)).chain(macros)
    }

    fn macro_help(&self, definition: &kcel_parser::MacroDefinition) -> FunctionHelp {
        let name = definition.usage.split('(').next().unwrap_or_default();
        let availability = self.inner.syntax_availability(definition.syntax);
        FunctionHelp::new(name, definition.usage.to_owned(), definition.help, availability)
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
