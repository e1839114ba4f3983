//! The variables that the expressions of policies and webhooks see, and their types.

use std::sync::LazyLock;

use kcel_libs::authorization::{AUTHORIZER_TYPE, RESOURCE_CHECK_TYPE};
use kcel_runtime::Environment;
use kcel_value::{ScopedMap, Type, Value};

/// The variables, in the order in which programs take them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Object,
    OldObject,
    Params,
    Request,
    Namespace,
    Authorizer,
    RequestResource,
    Variables,
}

pub type Inputs<'a> = [Value<'a>; Input::ALL.len()];

impl Input {
    pub const ALL: [Self; 8] = [
        Self::Object,
        Self::OldObject,
        Self::Params,
        Self::Request,
        Self::Namespace,
        Self::Authorizer,
        Self::RequestResource,
        Self::Variables,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::OldObject => "oldObject",
            Self::Params => "params",
            Self::Request => "request",
            Self::Namespace => "namespaceObject",
            Self::Authorizer => "authorizer",
            Self::RequestResource => "authorizer.requestResource",
            Self::Variables => "variables",
        }
    }
}

static REQUEST: LazyLock<Type> = LazyLock::new(request_type);
static NAMESPACE: LazyLock<Type> = LazyLock::new(namespace_type);

/// What is declared for one expression.
#[derive(Clone)]
pub struct Scope {
    pub object: Type,
    pub params: Option<Type>,
    pub has_authorizer: bool,
    /// `None` where `variables` is not declared at all.
    pub variables: Option<ScopedMap<Type>>,
}

impl Scope {
    /// That of a match condition.
    pub fn new(has_params: bool) -> Self {
        let params = has_params.then_some(Type::Dyn);
        Self { object: Type::Dyn, params, has_authorizer: true, variables: None }
    }

    pub fn environment(&self, libraries: &Environment) -> Environment {
        let mut environment = libraries.clone();
        self.declare(&Input::ALL, &mut environment);
        environment
    }

    pub(crate) fn declare(&self, inputs: &[Input], environment: &mut Environment) {
        for &input in inputs {
            match self.type_of(input) {
                Some(declared) => environment.add_variable(input.name(), declared),
                None => environment.add_variable(&placeholder(input as usize), Type::Dyn),
            }
        }
    }

    /// Adds a variable; `result` is `None` if its expression does not compile.
    pub fn define(&mut self, name: &str, result: Option<&Type>) {
        let declared = result.map_or(Type::Dyn, as_declared);
        self.variables.get_or_insert_default().insert(name, declared);
    }

    fn type_of(&self, input: Input) -> Option<Type> {
        match input {
            Input::Object | Input::OldObject => Some(self.object.clone()),
            Input::Params => self.params.clone(),
            Input::Request => Some(REQUEST.clone()),
            Input::Namespace => Some(NAMESPACE.clone()),
            Input::Authorizer => self.has_authorizer.then_some(AUTHORIZER_TYPE),
            Input::RequestResource => self.has_authorizer.then_some(RESOURCE_CHECK_TYPE),
            Input::Variables => {
                Some(Type::object_of("kubernetes.variables", self.variables.clone()?))
            }
        }
    }
}

/// No expression can spell this name, which holds a place for the variables after it.
pub(crate) fn placeholder(place: usize) -> String {
    format!("@{place:@>32}")
}

/// A variable keeps only scalars, lists and maps of its type (`convertCelTypeToDeclType`).
fn as_declared(result: &Type) -> Type {
    match result {
        Type::List(item) => Type::list(as_declared(item)),
        Type::Map(types) => Type::map(as_declared(&types.0), as_declared(&types.1)),
        Type::Object(_)
        | Type::Opaque(_)
        | Type::Optional(_)
        | Type::Type(_)
        | Type::Wrapper(_) => Type::Dyn,
        scalar => scalar.clone(),
    }
}

/// An object type in the `kubernetes` namespace: its string fields, then the others.
fn object<const N: usize>(name: &str, strings: &[&str], others: [(&str, Type); N]) -> Type {
    let strings = strings.iter().map(|&field| (field, Type::String));
    Type::object(format!("kubernetes.{name}"), strings.chain(others))
}

fn request_type() -> Type {
    let texts = Type::list(Type::String);
    let kind = object("GroupVersionKind", &["group", "version", "kind"], []);
    let resource = object("GroupVersionResource", &["group", "version", "resource"], []);
    let user = [("groups", texts.clone()), ("extra", Type::map(Type::String, texts))];
    object(
        "AdmissionRequest",
        &["subResource", "requestSubResource", "name", "namespace", "operation"],
        [
            ("kind", kind.clone()),
            ("requestKind", kind),
            ("resource", resource.clone()),
            ("requestResource", resource),
            ("userInfo", object("UserInfo", &["username", "uid"], user)),
            ("dryRun", Type::Bool),
            ("options", Type::Dyn),
        ],
    )
}

fn namespace_type() -> Type {
    let (texts, text_map) = (Type::list(Type::String), Type::map(Type::String, Type::String));
    let metadata = object(
        "NamespaceMetadata",
        // `BuildNamespaceType` spells it `UID`, so the real field cannot be selected.
        &["name", "generateName", "namespace", "UID", "resourceVersion"],
        [
            ("labels", text_map.clone()),
            ("annotations", text_map),
            ("creationTimestamp", Type::Timestamp),
            ("deletionTimestamp", Type::Timestamp),
            ("deletionGracePeriodSeconds", Type::Int),
            ("generation", Type::Int),
            ("finalizers", texts.clone()),
        ],
    );
    let condition = object(
        "NamespaceCondition",
        &["status", "type", "message", "reason"],
        [("lastTransitionTime", Type::Timestamp)],
    );
    let spec = object("NamespaceSpec", &[], [("finalizers", texts)]);
    let status = object("NamespaceStatus", &["phase"], [("conditions", Type::list(condition))]);
    object("Namespace", &[], [("metadata", metadata), ("spec", spec), ("status", status)])
}
