//! The names that an expression may use.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kcel_parser::{Call, Issue};
use kcel_value::{ObjectType, Type};

use crate::{Checked, Signature, SignatureIndex};

/// Inspects one call in a well-typed expression: a constant regex, a format string. It makes its
/// error with [`Checked::issue`].
pub type Validator = Arc<dyn Fn(&Checked, &Call) -> Result<(), Issue> + Send + Sync>;

/// Finds an object type by its full name, for a literal such as `Port{number: 80}`. It is asked only
/// then, so it can make types as they are needed.
pub type TypeProvider = Arc<dyn Fn(&str) -> Option<Arc<ObjectType>> + Send + Sync>;

/// Which of cel-go's cost estimators is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EstimatorVersion {
    /// Before 0.23, in Kubernetes up to 1.32. It knew nothing of what a literal or a macro's result
    /// holds, of bound names, or of a loop's second variable.
    Legacy,
    /// From 0.23.
    #[default]
    Tracking,
    /// Version 0 of the cost model of 0.33, in Kubernetes 1.38. It prices every selection, and knows
    /// that a filter or an optional item may leave a list shorter.
    Model,
}

/// The typing rules that differ between environments. The default is the CEL specification's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Allows the declared overloads of `<`, `<=`, `>` and `>=` that take two kinds of number.
    pub cross_type_numeric_comparisons: bool,
    /// A list or map literal must hold one type, except inside a call of `format`.
    pub homogeneous_literals: bool,
    pub estimator: EstimatorVersion,
    /// A field that is named by a reserved word is found only as `__namespace__`.
    pub needs_escaped_fields: bool,
    /// `type(1) == type([])` does not check: where a type is still open, both must agree.
    pub unifies_type_values: bool,
    /// An undeclared name's error does not end in "(in container '')".
    pub omits_empty_container: bool,
    /// A macro's variable `x` hides the declarations `x.y` and `CONTAINER.x`, as it does from
    /// Kubernetes 1.37. That of `cel.bind` always does.
    pub macro_variables_shadow: bool,
    /// Of two types that unify, the one that can hold both wins, as the specification has it: a wrapper
    /// over its scalar, and a message over null. In cel-go their order decides.
    pub widens_to_nullable: bool,
}

/// Functions, constants and variables. A clone copies only the variables.
#[derive(Clone, Default)]
pub struct Declarations {
    pub(crate) shared: Arc<Shared>,
    variables: Vec<(Arc<str>, Type)>,
    container: Arc<str>,
    type_providers: Vec<TypeProvider>,
    pub options: Options,
}

/// What libraries declare.
#[derive(Clone, Default)]
pub(crate) struct Shared {
    pub signatures: Vec<Signature>,
    /// The names of the type parameters of each signature.
    pub type_parameters: Vec<Vec<&'static str>>,
    pub functions: HashMap<String, Vec<SignatureIndex>>,
    pub constants: HashMap<String, Type>,
    /// The first part of each qualified constant's name.
    constant_namespaces: HashSet<String>,
    pub yielding_namespaces: HashSet<String>,
    pub validators: Vec<(String, Validator)>,
    pub unavailable: HashMap<String, Vec<Unavailable>>,
}

/// Why a macro or an overload is missing.
#[derive(Clone)]
pub(crate) struct Unavailable {
    pub reason: String,
    pub overload: Option<Signature>,
}

impl Declarations {
    /// Adds an overload. Those of one function are tried in the order of their adding.
    pub fn add_signature(&mut self, signature: Signature) -> SignatureIndex {
        let shared = Arc::make_mut(&mut self.shared);
        let index = shared.signatures.len();
        shared.functions.entry(signature.function.clone()).or_default().push(index);
        shared.type_parameters.push(crate::types::parameters_of(&signature));
        shared.signatures.push(signature);
        index
    }

    /// Declares a variable, in place of any of that name. The name may be qualified.
    pub fn add_variable(&mut self, name: &str, ty: Type) {
        match self.variables.iter_mut().find(|(declared, _)| **declared == *name) {
            Some((_, declared)) => *declared = ty,
            None => self.variables.push((name.into(), ty)),
        }
    }

    /// Declares a name with a fixed value, such as `int`, whose type is `type(int)`.
    pub fn add_constant(&mut self, name: &str, ty: Type) {
        let shared = Arc::make_mut(&mut self.shared);
        shared.constants.insert(name.to_owned(), ty);
        shared.constant_namespaces.extend(name.split_once('.').map(|(first, _)| first.to_owned()));
    }

    /// The latest is asked first.
    pub fn add_type_provider(&mut self, provider: TypeProvider) {
        self.type_providers.push(provider);
    }

    /// The type of a literal that is written with this name.
    pub fn named_type(&self, name: &str) -> Option<Arc<ObjectType>> {
        self.resolve(name, |name| self.type_providers.iter().rev().find_map(|find| find(name)))
    }

    /// Lets a variable called `namespace` keep its member functions. Otherwise `path.join(x)` means
    /// the function `path.join` even where `path` is a list, which has a `join` of its own.
    pub fn add_yielding_namespace(&mut self, namespace: &str) {
        Arc::make_mut(&mut self.shared).yielding_namespaces.insert(namespace.to_owned());
    }

    /// Has `validator` see each call of `function`.
    pub fn add_validator(&mut self, function: &str, validator: Validator) {
        Arc::make_mut(&mut self.shared).validators.push((function.to_owned(), validator));
    }

    /// Records why a name, such as that of a macro (`sortBy`, `cel.bind`), is missing. `reason` is a
    /// whole sentence: it becomes the help of an error that involves the name.
    pub fn add_unavailable(&mut self, name: &str, reason: &str) {
        self.record_unavailable(name, reason, None);
    }

    /// Records why one overload is missing. Others of that name may be there, or have other reasons.
    pub fn add_unavailable_overload(&mut self, overload: &Signature, reason: &str) {
        self.record_unavailable(&overload.function, reason, Some(overload.clone()));
    }

    fn record_unavailable(&mut self, name: &str, reason: &str, overload: Option<Signature>) {
        let entries = Arc::make_mut(&mut self.shared).unavailable.entry(name.to_owned());
        entries.or_default().push(Unavailable { reason: reason.to_owned(), overload });
    }

    /// Sets the namespace in which names are looked up first: with `a.b`, `x` may mean `a.b.x`.
    pub fn set_container(&mut self, container: &str) {
        self.container = container.into();
    }

    pub fn container(&self) -> &str {
        &self.container
    }

    pub fn signatures(&self) -> &[Signature] {
        &self.shared.signatures
    }

    /// The overloads of the function with exactly this name.
    pub fn overloads(&self, function: &str) -> &[SignatureIndex] {
        self.shared.functions.get(function).map_or(&[], Vec::as_slice)
    }

    /// The variables, in the order of their declaration.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = (&str, &Type)> {
        self.variables.iter().map(|(name, ty)| (&**name, ty))
    }

    pub fn variable(&self, name: &str) -> Option<&Type> {
        self.variables().find(|(declared, _)| *declared == name).map(|(_, ty)| ty)
    }

    pub fn constant(&self, name: &str) -> Option<&Type> {
        self.shared.constants.get(name)
    }

    /// The first reason recorded for `name`.
    pub fn unavailable(&self, name: &str) -> Option<&str> {
        Some(&self.shared.unavailable.get(name)?.first()?.reason)
    }

    /// Whether a dotted name that starts with `first` can be a variable or a constant.
    pub(crate) fn may_qualify(&self, first: &str) -> bool {
        let extends =
            |name: &str| name.strip_prefix(first).is_some_and(|rest| rest.starts_with('.'));
        !self.container.is_empty()
            || first.starts_with('.')
            || self.variables().any(|(name, _)| extends(name))
            || self.shared.constant_namespaces.contains(first)
    }

    /// Tries `find` on each full name that `name` may stand for, the most qualified first.
    pub fn resolve<T>(&self, name: &str, mut find: impl FnMut(&str) -> Option<T>) -> Option<T> {
        if let Some(absolute) = name.strip_prefix('.') {
            return find(absolute);
        }
        let mut namespace = self.container();
        while !namespace.is_empty() {
            if let Some(found) = find(&format!("{namespace}.{name}")) {
                return Some(found);
            }
            namespace = namespace.rsplit_once('.').map_or("", |(outer, _)| outer);
        }
        find(name)
    }
}
