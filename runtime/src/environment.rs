//! Libraries and variables: what source text is compiled against.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use kcel_checker::{Checked, Declarations, Signature, SignatureIndex};
use kcel_parser::{Ast, Issue, Issues, MACROS, Receiver, Syntax};
use kcel_value::{Constant, Release, Type};

use crate::plan::{self, Tree};
use crate::{Availability, Body, Library, Overload, Planning, Program};

/// The library of the host's functions.
const HOST: &str = "host";

/// A clone is cheap, and copies only the variables.
#[derive(Clone, Default)]
pub struct Environment {
    pub declarations: Declarations,
    pub syntax: Syntax,
    pub interpreter: InterpreterVersion,
    /// Whether an object's field of an optional type is none when it is absent, and steps after it go
    /// on from what it holds. Kubernetes has such fields only in `variables`, where that is not so.
    pub has_optional_fields: bool,
    definitions: Arc<Definitions>,
}

/// Which of cel-go's interpreters is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum InterpreterVersion {
    #[default]
    V0_26,
    /// `or` and `orValue` refuse a receiver that is no optional, and an optional passes through a
    /// variable as it is.
    V0_29,
    /// A call or a literal ends at the first operand that fails, and is then not charged, though an
    /// optional step that fails is.
    V0_33,
}

#[derive(Clone, Default)]
struct Definitions {
    /// By [`SignatureIndex`].
    overloads: Vec<Arc<Overload>>,
    /// Beside them: the library of each, and when it came.
    origins: Vec<(&'static str, Availability)>,
    constants: HashMap<String, Constant>,
    /// When each library that has macros came.
    syntaxes: Vec<(Syntax, Availability)>,
}

/// Why there is no program. `Display` gives the server's text.
#[derive(Clone, Debug)]
pub enum CompileError {
    /// From the parser or the checker.
    Issues(Issues),
    /// From the planner: a constant such as `int('x')` failed.
    Instantiation(Issue),
}

impl CompileError {
    pub fn issues(&self) -> &[Issue] {
        match self {
            Self::Issues(issues) => issues.as_slice(),
            Self::Instantiation(issue) => std::slice::from_ref(issue),
        }
    }
}

impl From<Issues> for CompileError {
    fn from(issues: Issues) -> Self {
        Self::Issues(issues)
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Issues(issues) => issues.fmt(f),
            Self::Instantiation(issue) => {
                write!(f, "program instantiation failed: {}", issue.message)
            }
        }
    }
}

impl std::error::Error for CompileError {}

impl Environment {
    /// Adds what `release` has of `library`, and notes why the rest is missing, for error messages.
    pub fn add_library(&mut self, library: Library, release: Release, extensions: bool) {
        let missing = |name: &str, availability: Availability| match availability {
            _ if availability.holds(release, extensions) => None,
            Availability::Since(first) => Some(format!(
                "`{name}` came in Kubernetes {first}; a server accepts it in new rules from the release after. \
                 `--kubernetes` selects the release."
            )),
            _ => Some(format!(
                "`{name}` is an addition of kcel, which Kubernetes refuses; turn on extensions to allow it. \
                 `kcel export` writes most additions in stock CEL."
            )),
        };
        for overload in library.overloads {
            let availability = overload.availability.unwrap_or(library.availability);
            match missing(&overload.signature.function, availability) {
                Some(reason) => {
                    self.declarations.add_unavailable_overload(&overload.signature, &reason)
                }
                None => self.add_from(overload, (library.name, availability)),
            }
        }
        for definition in
            MACROS.iter().filter(|definition| library.syntax.contains(definition.syntax))
        {
            let name = match definition.receiver {
                Receiver::Namespace(namespace) => format!("{namespace}.{}", definition.name),
                _ => definition.name.to_owned(),
            };
            if let Some(reason) = missing(definition.usage, library.availability) {
                self.declarations.add_unavailable(&name, &reason);
            }
        }
        if !library.availability.holds(release, extensions) {
            return;
        }
        self.syntax |= library.syntax;
        Arc::make_mut(&mut self.definitions).syntaxes.push((library.syntax, library.availability));
        for (name, declared, value) in library.constants {
            self.add_constant(name, declared, value);
        }
        for (function, validator) in library.validators {
            self.declarations.add_validator(function, validator);
        }
    }

    /// Declares a name with a fixed value: a type, or a value of an enum.
    pub fn add_constant(&mut self, name: &str, declared: Type, value: Constant) {
        self.declarations.add_constant(name, declared);
        Arc::make_mut(&mut self.definitions).constants.insert(name.to_owned(), value);
    }

    /// Adds a function of the host's.
    pub fn add_overload(&mut self, overload: Overload) {
        self.add_from(overload, (HOST, Availability::Addition));
    }

    pub fn is_of_host(&self, overload: SignatureIndex) -> bool {
        self.origin(overload).0 == HOST
    }

    /// Has every call of `function` go through what `wrap` makes of its body, and take no shortcut.
    pub fn wrap_function(&mut self, function: &str, wrap: fn(Body) -> Body) {
        for &index in self.declarations.overloads(function) {
            let overload =
                Arc::make_mut(&mut Arc::make_mut(&mut self.definitions).overloads[index]);
            overload.body = overload.body.take().map(wrap);
            overload.specialiser = None;
            if let Some((argument, prepare)) = overload.prepare.take() {
                overload.prepare = Some((argument, Arc::new(move |text| prepare(text).map(wrap))));
            }
        }
    }

    fn add_from(&mut self, overload: Overload, origin: (&'static str, Availability)) {
        // An addition must not take a name from stock expressions: a variable `path` keeps its `join`.
        if let (Availability::Addition, Some((namespace, _))) =
            (origin.1, overload.signature.function.split_once('.'))
        {
            self.declarations.add_yielding_namespace(namespace);
        }
        let (estimator, is_estimated_by_name) =
            (overload.cost.estimator.clone(), overload.cost.by_name);
        self.declarations.add_signature(Signature {
            estimator,
            is_estimated_by_name,
            ..overload.signature.clone()
        });
        let definitions = Arc::make_mut(&mut self.definitions);
        definitions.overloads.push(Arc::new(overload));
        definitions.origins.push(origin);
    }

    /// Declares a variable. A program takes their values in the order of declaration.
    pub fn add_variable(&mut self, name: &str, declared: Type) {
        self.declarations.add_variable(name, declared);
    }

    #[must_use]
    pub fn with_variable(mut self, name: &str, declared: Type) -> Self {
        self.add_variable(name, declared);
        self
    }

    /// By [`SignatureIndex`].
    pub fn overloads(&self) -> &[Arc<Overload>] {
        &self.definitions.overloads
    }

    /// The library that an overload belongs to, and when it came.
    pub fn origin(&self, overload: SignatureIndex) -> (&'static str, Availability) {
        self.definitions.origins[overload]
    }

    /// When the macros of `syntax` came.
    pub fn syntax_availability(&self, syntax: Syntax) -> Availability {
        let libraries = self.definitions.syntaxes.iter().filter(|(has, _)| has.contains(syntax));
        libraries.map(|&(_, availability)| availability).min().unwrap_or(Availability::Always)
    }

    pub(crate) fn constant(&self, name: &str) -> Option<&Constant> {
        self.definitions.constants.get(name)
    }

    pub fn parse(&self, source: &str) -> Result<Ast, Issues> {
        kcel_parser::parse(source, self.syntax)
    }

    /// Parses and checks.
    pub fn check(&self, source: &str) -> Result<Checked, Issues> {
        kcel_checker::check(self.parse(source)?, &self.declarations)
    }

    /// Parses, checks and plans.
    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        self.plan(&self.check(source)?)
    }

    /// Plans what this environment checked.
    pub fn plan(&self, checked: &Checked) -> Result<Program, CompileError> {
        self.plan_with(checked, Planning::Optimised)
    }

    pub fn plan_with(
        &self,
        checked: &Checked,
        planning: Planning,
    ) -> Result<Program, CompileError> {
        plan::plan(self, Tree::Checked(checked), planning).map_err(CompileError::Instantiation)
    }

    /// `None` if a rule reads any variable but the first, has effects, or is very large.
    pub fn plan_all(&self, rules: &[&Checked]) -> Option<crate::Joined> {
        plan::plan_all(self, rules)
    }

    /// Plans with every type as `dyn`. An unknown name fails only if evaluation reaches it.
    pub fn plan_unchecked(&self, ast: &Ast) -> Result<Program, CompileError> {
        plan::plan(self, Tree::Unchecked(ast), Planning::Optimised)
            .map_err(CompileError::Instantiation)
    }
}
