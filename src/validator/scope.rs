//! What a rule sees at one place in a kind.

use std::fmt;
use std::sync::Arc;

use kcel_rules::{NotFound, Typed};
use kcel_runtime::Context;
use kcel_status::{Path, Subresource};
use kcel_value::{Arena, Value};

use super::{Rule, Validator};
use crate::expression::{Bindings, Environment};
use crate::location::Location;
use crate::request::Request;

/// A place in a kind's schema, for trying expressions as if they were rules there.
///
/// ```
/// use kcel::{Request, Validator};
///
/// # let crd = std::fs::read("examples/quickstart/crd.yaml")?;
/// let validator = Validator::builder().file("crd.yaml", crd).build()?;
/// let scope = validator.scope("example.com/v1", "Scaler", "spec")?;
/// let environment = scope.environment();
/// assert!(environment.compile("self.minReplicas == 'one'").is_err());
///
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "spec": {"cooldown": "90s"}}"#;
/// let mut bindings = environment.bindings();
/// scope.bind(&mut bindings, json, &Request::new())?;
///
/// let program = environment.compile("self.cooldown.getMinutes() + self.minReplicas")?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_int(), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scope<'a> {
    validator: &'a Validator,
    kind: &'a kcel_rules::Validator,
    path: Path,
    node: Typed<'a>,
    extensions: bool,
    optional_old_self: bool,
}

impl Validator {
    /// The `apiVersion` and `kind` of each served version that the loaded documents define or add
    /// rules to. A kind's storage version comes before its others.
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// assert_eq!(validator.kinds(), [("example.com/v1".to_owned(), "Scaler".to_owned())]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn kinds(&self) -> Vec<(String, String)> {
        let mut kinds = Vec::new();
        for definition in self.catalogue.given_or_amended() {
            let mut served: Vec<_> = definition.versions.iter().filter(|one| one.served).collect();
            served.sort_by_key(|version| !version.storage);
            let named = |version| (definition.api_version(version), definition.kind.clone());
            kinds.extend(served.into_iter().map(named));
        }
        kinds
    }

    /// The place at `field`, such as `spec.rules[0]` or `spec.limits[a.b/c]`; the whole object is the
    /// empty field. Where only types are wanted, `[*]` stands for any item.
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let scope = validator.scope("example.com/v1", "Scaler", "spec")?;
    /// assert_eq!((scope.node(), scope.description(), scope.rules().len()), ("spec", "", 1));
    /// assert_eq!(scope.location().unwrap().to_string(), "crd.yaml:20:13");
    /// assert!(scope.fields().eq(["cooldown", "maxReplicas", "minReplicas", "target"]));
    /// assert!(scope.always_has("minReplicas") && !scope.always_has("cooldown"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the kind is not known, or its schema has no such field, or gives it no type.
    pub fn scope(
        &self,
        api_version: &str,
        kind: &str,
        field: &str,
    ) -> Result<Scope<'_>, ScopeError> {
        let kind = self.catalogue.find(api_version, kind).map_err(|not_found| match not_found {
            NotFound::Kind => {
                ScopeError(format!("no schema is loaded for {kind} in {api_version}"))
            }
            other => ScopeError(other.to_string()),
        })?;
        let path = kcel_openapi::parse_field(field);
        let node = kind.typed_at(&path).map_err(ScopeError)?;
        let extensions = self.extensions;
        Ok(Scope { validator: self, kind, path, node, extensions, optional_old_self: false })
    }
}

impl Scope<'_> {
    /// Whether expressions have kcel's [additions](crate#additions) and `variables`. It starts as the
    /// validator's [setting](crate::ValidatorBuilder::extensions).
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let scope = validator.scope("example.com/v1", "Scaler", "spec.target")?;
    /// assert!(scope.environment().compile("path.isClean(self)").is_err());
    /// assert!(scope.with_extensions(true).environment().compile("path.isClean(self)").is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_extensions(self, extensions: bool) -> Self {
        Self { extensions, ..self }
    }

    /// Whether `oldSelf` is an optional, as it is in a rule with `optionalOldSelf: true`.
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let scope = validator.scope("example.com/v1", "Scaler", "spec.target")?.with_optional_old_self(true);
    /// let program = scope.environment().compile("oldSelf")?;
    /// assert_eq!(program.result_type(), kcel::Type::optional(kcel::Type::STRING));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_optional_old_self(self, optional_old_self: bool) -> Self {
        Self { optional_old_self, ..self }
    }

    /// Declares `self` and `oldSelf`, and with extensions `variables`. Its
    /// [estimates](crate::Program::estimated_cost) use the schema's bounds.
    ///
    /// `variables` has the schema's, and as `dyn` those of each block of a loaded rule set that is
    /// here or above. Of two with one name, a rule set's counts, and then the inner one.
    pub fn environment(&self) -> Environment {
        let scope = &self.node.scope;
        let mut environment =
            Environment::wrap(scope.environment(self.extensions, self.optional_old_self));
        environment.hints = Arc::new(scope.clone());
        environment
    }

    /// Sets those variables from an object, pruned and defaulted, and from the request's
    /// [old](Request::old) one. Gives whether the old object has a twin of this place: if not, a rule
    /// that reads `oldSelf` would not run, unless that is an optional.
    ///
    /// # Errors
    ///
    /// If the object cannot be decoded as this kind, or has no value at this place.
    pub fn bind(
        &self,
        bindings: &mut Bindings,
        json: &str,
        request: &Request<'_>,
    ) -> Result<bool, ScopeError> {
        let write = kcel_status::Request {
            old: request.old,
            subresource: (request.subresource == "status").then_some(Subresource::Status),
            namespace: request.namespace,
            ..kcel_status::Request::default()
        };
        let arena = Arena::new();
        let bound = self.kind.bound_at(&mut Context::new(&arena), json, &write, &self.path);
        let bound = bound.map_err(ScopeError)?;
        let old = match self.optional_old_self {
            true => arena.optional(bound.old),
            false => bound.old.unwrap_or(Value::ABSENT),
        };
        bindings.set_decoded("self", bound.own);
        bindings.set_decoded("oldSelf", old);
        if self.extensions {
            bindings.set_decoded("variables", bound.variables);
        }
        Ok(bound.old.is_some())
    }

    /// The schema's node, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(&self) -> &str {
        &self.node.at
    }

    /// The node's `description`.
    pub fn description(&self) -> &str {
        &self.node.schema.description
    }

    /// Where the node is written, if the kind comes from a CRD.
    pub fn location(&self) -> Option<Location> {
        let crd = self.validator.sources.get(self.kind.definition().source)?;
        let is_crd = crd.header().kind() == "CustomResourceDefinition";
        is_crd.then(|| crd.locate_key(&self.node.location.to_string()))
    }

    /// The names of the node's properties as the schema spells them, in order.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.node.schema.properties.keys().map(String::as_str)
    }

    /// Whether every valid object has this property, since it is required or has a default.
    pub fn always_has(&self, field: &str) -> bool {
        let schema = self.node.schema;
        self.path.is_root() && ["apiVersion", "kind", "metadata"].contains(&field)
            || schema.required.iter().any(|name| name == field)
            || schema.properties.get(field).is_some_and(|property| property.default.is_some())
    }

    /// How many evaluations of a rule here the server reckons with for one object. It holds the
    /// product of this and the rule's estimate to its limit.
    ///
    /// ```
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let scope = validator.scope("example.com/v1", "Scaler", "spec.target")?;
    /// let estimate = *scope.environment().compile("self == oldSelf")?.estimated_cost().end();
    /// assert_eq!((estimate * scope.cardinality(), scope.estimate_limit()), (28, 10_000_000));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cardinality(&self) -> u64 {
        self.node.cardinality
    }

    /// The most that the server allows for that product.
    pub fn estimate_limit(&self) -> u64 {
        kcel_lint::RuleCost::LIMIT
    }

    /// The rules that are written at this node.
    pub fn rules(&self) -> Vec<Rule> {
        self.validator.rules_of(self.kind, |node| node == self.node.at)
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("node", &self.node.at).finish_non_exhaustive()
    }
}

/// Why a place in a kind, or the variables there, could not be found.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let error = validator.scope("example.com/v1", "Scalar", "").unwrap_err();
/// assert_eq!(error.to_string(), "no schema is loaded for Scalar in example.com/v1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScopeError(pub(super) String);

impl fmt::Display for ScopeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ScopeError {}
