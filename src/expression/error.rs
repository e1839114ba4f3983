use std::fmt;
use std::ops::Range;

use kcel_runtime::{Failure, FailureKind};

/// Why an expression does not compile. It displays as the API server words it.
///
/// ```
/// let error = kcel::Environment::default().compile("'a'.startswith('b')").unwrap_err();
/// let issue = &error.issues()[0];
/// assert_eq!(issue.message(), "undeclared reference to 'startswith' (in container '')");
/// assert!(issue.help().is_some_and(|help| help.contains("startsWith")));
/// ```
#[derive(Clone, Debug)]
pub struct CompileError {
    text: String,
    issues: Vec<CompileIssue>,
}

impl CompileError {
    pub(crate) fn new(error: kcel_runtime::CompileError, source: &str) -> Self {
        let issue = |issue: &kcel_parser::Issue| {
            let within = |offset| source.floor_char_boundary(offset);
            let span = within(issue.span.start)..within(issue.span.end);
            CompileIssue { span, message: issue.message.clone(), help: issue.help.clone() }
        };
        Self { text: error.to_string(), issues: error.issues().iter().map(issue).collect() }
    }

    pub(super) fn of_environment(message: &str) -> Self {
        let issue = CompileIssue { span: 0..0, message: message.to_owned(), help: None };
        Self { text: message.to_owned(), issues: vec![issue] }
    }

    /// Each problem, in the order of the source.
    pub fn issues(&self) -> &[CompileIssue] {
        &self.issues
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for CompileError {}

/// One problem of a [`CompileError`].
///
/// ```
/// let source = "1 + missing";
/// let error = kcel::Environment::default().compile(source).unwrap_err();
/// assert_eq!(&source[error.issues()[0].span()], "missing");
/// ```
#[derive(Clone, Debug)]
pub struct CompileIssue {
    span: Range<usize>,
    message: String,
    help: Option<String>,
}

impl CompileIssue {
    /// The bytes of the source to mark.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The server's words, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What the server does not say: the overloads that exist, a near name, the release needed.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

/// Why a variable could not be set.
///
/// ```
/// use kcel::{Environment, Type};
///
/// let mut bindings = Environment::default().with_variable("ports", Type::list(Type::INT)).bindings();
/// let error = bindings.set_json("ports", r#"[80, "http"]"#).unwrap_err();
/// assert_eq!(error.to_string(), r#"cannot set "ports": in item 1: expected int, found "http""#);
/// ```
#[derive(Clone, Debug)]
pub struct BindError(String);

impl BindError {
    pub(super) fn new(variable: &str, problem: impl fmt::Display) -> Self {
        Self(format!("cannot set {variable:?}: {problem}"))
    }
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BindError {}

/// Why a schema gives no type, or a value is not of a Rust type. It says where the fault is.
///
/// ```
/// let program = kcel::Environment::default().compile("[80, 70000]")?;
/// let error = program.evaluate(&mut program.bindings())?.value().deserialize::<Vec<u16>>().unwrap_err();
/// assert_eq!(error.to_string(), "in item 1: invalid value: integer `70000`, expected u16");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConvertError(pub(super) String);

impl fmt::Display for ConvertError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ConvertError {}

/// The kind of an [`EvalError`].
///
/// ```
/// let environment = kcel::Environment::default();
/// let (program, other) = (environment.compile("1")?, environment.compile("2")?);
/// let error = program.evaluate(&mut other.bindings()).unwrap_err();
/// assert_eq!(error.kind(), kcel::EvalErrorKind::WrongBindings);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EvalErrorKind {
    /// The expression itself failed: a missing key, an overflow, a value of the wrong type.
    Expression,
    /// It cost more than the limit.
    CostLimit,
    /// It built more than 256 MiB of values.
    MemoryLimit,
    /// It did too much work that Kubernetes' costs leave out, such as comparing huge values.
    WorkLimit,
    /// [`Bindings::set_interrupt`](crate::Bindings::set_interrupt) stopped it.
    Interrupted,
    /// The bindings were not made for this program.
    WrongBindings,
}

/// Why an evaluation failed. It displays as the API server words it.
///
/// ```
/// let program = kcel::Environment::default().compile("1 / 0")?;
/// let error = program.evaluate(&mut program.bindings()).unwrap_err();
/// assert_eq!(error.kind(), kcel::EvalErrorKind::Expression);
/// assert_eq!((error.to_string().as_str(), error.cost()), ("division by zero", 1));
/// # Ok::<(), kcel::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct EvalError(Box<(EvalErrorKind, String, u64)>);

impl EvalError {
    #[cold]
    pub(crate) fn of(failure: Failure<'_>, cost: u64) -> Self {
        let kind = match failure.kind {
            FailureKind::Error => EvalErrorKind::Expression,
            FailureKind::CostLimit => EvalErrorKind::CostLimit,
            FailureKind::MemoryLimit => EvalErrorKind::MemoryLimit,
            FailureKind::WorkLimit => EvalErrorKind::WorkLimit,
            FailureKind::Interrupted => EvalErrorKind::Interrupted,
        };
        Self(Box::new((kind, failure.message.to_owned(), cost)))
    }

    pub(super) fn misuse(message: &str) -> Self {
        Self(Box::new((EvalErrorKind::WrongBindings, message.to_owned(), 0)))
    }

    /// Whether the expression failed, or a limit stopped it.
    pub fn kind(&self) -> EvalErrorKind {
        self.0.0
    }

    /// What the evaluation had cost when it ended.
    pub fn cost(&self) -> u64 {
        self.0.2
    }

    /// Whether the expression read a field or a key that is not there.
    ///
    /// ```
    /// let program = kcel::Environment::default().compile("{'a': 1}.b")?;
    /// assert!(program.evaluate(&mut program.bindings()).unwrap_err().is_no_such_key());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_no_such_key(&self) -> bool {
        Failure { kind: FailureKind::Error, message: &self.0.1 }.is_no_such_key()
    }
}

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for EvalError {}
