//! What a rule sees at one place in a kind, and what a policy sees.

use std::fmt;
use std::sync::Arc;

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
pub struct Scope<'a>(pub(crate) kcel_pipeline::Scope<'a>);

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
        self.0.kinds()
    }

    /// Whether a kind has a [subresource](Request::subresource) that kcel knows.
    ///
    /// ```
    /// let validator = kcel::Validator::builder().build()?;
    /// assert!(validator.has_subresource("apps/v1", "Deployment", "scale"));
    /// assert!(!validator.has_subresource("apps/v1", "DaemonSet", "scale"));
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn has_subresource(&self, api_version: &str, kind: &str, subresource: &str) -> bool {
        self.0.has_subresource(api_version, kind, subresource)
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
        self.0.scope(api_version, kind, field).map(Scope).map_err(ScopeError)
    }

    /// For completion and hover: what the expression at `field` of a policy or a rule set sees,
    /// though its expressions need not compile. For a CRD, use [`scope`](Self::scope).
    ///
    /// Types come from the first kind that it applies to, also for a policy's `object`, which the
    /// server runs untyped. In `field`, a key that is not all letters and digits goes in brackets.
    ///
    /// ```
    /// let rules = r#"{"apiVersion": "kcel/v1", "kind": "RuleSet", "metadata": {"name": "a"},
    ///     "spec": {"targets": [{"kind": "Pod"}],
    ///         "fields": {"spec.containers[*]": {"rules": [{"rule": "self.ima"}]}}}}"#;
    /// let validator = kcel::Validator::builder().build()?;
    /// let found = validator.environment_at(rules, "spec.fields[spec.containers[*]].rules[0].rule");
    /// assert_eq!(found.unwrap().complete("self.ima", 8).candidates()[0].name(), "image");
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn environment_at(&self, json: &str, field: &str) -> Option<Environment> {
        self.0.environment_at(json, field).map(Environment::wrap)
    }

    /// For trying expressions as if they were a policy's: declares all that its validations and
    /// mutations see. `variables` are those of the first loaded policy that has any, and has a rule
    /// for the object's resource.
    ///
    /// ```
    /// use kcel::{Document, Environment, Request, Validator};
    ///
    /// let validator = Validator::builder().file("policy.yaml", std::fs::read("examples/policy/policy.yaml")?).build()?;
    /// let object = Document::read("web.yaml", &std::fs::read("examples/policy/deployment.yaml")?).next().unwrap()?;
    ///
    /// let environment = validator.declare_as_policy(Environment::default(), object.json(), &Request::new())?;
    /// let program = environment.compile("authorizer.requestResource.check('scale').allowed()")?;
    /// let mut bindings = program.bindings();
    /// validator.bind_as_policy(&mut bindings, object.json(), &Request::new())?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`bind_as_policy`](Self::bind_as_policy).
    pub fn declare_as_policy(
        &self,
        environment: Environment,
        json: &str,
        request: &Request<'_>,
    ) -> Result<Environment, ScopeError> {
        let declared = self.0.declare_as_policy(environment.inner, json, &request.0);
        let mut declared = Environment::wrap(declared.map_err(ScopeError)?);
        declared.hints = environment.hints;
        Ok(declared)
    }

    /// Sets those of a policy's variables that are declared, by
    /// [`declare_as_policy`](Self::declare_as_policy) or as `dyn`.
    ///
    /// The objects are as a policy gets them, but need not be valid. `params` is the first that is
    /// bound to a loaded policy with a rule for the resource, whatever its selectors say, or else
    /// null. A Namespace that is not loaded has only its name.
    ///
    /// ```
    /// use kcel::{Document, Environment, Request, Type, Validator};
    ///
    /// let validator = Validator::builder().file("policy.yaml", std::fs::read("examples/policy/policy.yaml")?).build()?;
    /// let object = Document::read("web.yaml", &std::fs::read("examples/policy/deployment.yaml")?).next().unwrap()?;
    ///
    /// let environment = Environment::default().with_variable("request", Type::DYN).with_variable("params", Type::DYN);
    /// let program = environment.compile("request.resource.resource + ' ' + params.data.most")?;
    /// let mut bindings = program.bindings();
    /// validator.bind_as_policy(&mut bindings, object.json(), &Request::new())?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_str(), Some("deployments 3"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an object has no `apiVersion` and `kind`, or cannot be decoded as its kind.
    pub fn bind_as_policy(
        &self,
        bindings: &mut Bindings,
        json: &str,
        request: &Request<'_>,
    ) -> Result<(), ScopeError> {
        let set =
            &mut |name: &str, value: kcel_value::Value<'_>| bindings.0.set_decoded(name, value);
        let host = self.0.bind_as_policy(json, &request.0, set).map_err(ScopeError)?;
        bindings.0.set_default_host(host);
        Ok(())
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
    pub fn with_extensions(mut self, extensions: bool) -> Self {
        self.0.extensions = extensions;
        self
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
    pub fn with_optional_old_self(mut self, optional_old_self: bool) -> Self {
        self.0.optional_old_self = optional_old_self;
        self
    }

    /// Declares `self` and `oldSelf`, and with extensions `variables`. Its
    /// [estimates](crate::Program::estimated_cost) use the schema's bounds.
    ///
    /// `variables` has the schema's, and as `dyn` those of each block of a loaded rule set that is
    /// here or above. Of two with one name, a rule set's counts, and then the inner one.
    pub fn environment(&self) -> Environment {
        let mut environment = Environment::wrap(self.0.environment());
        environment.hints = Arc::new(self.0.node.scope.clone());
        environment
    }

    /// Sets those variables from an object, pruned and defaulted, and from the request's
    /// [old](Request::old) one. Gives whether the old object has a correlated value: if not, a rule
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
        let set =
            &mut |name: &str, value: kcel_value::Value<'_>| bindings.0.set_decoded(name, value);
        self.0.bind(json, &request.0, set).map_err(ScopeError)
    }

    /// The schema's node, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(&self) -> &str {
        &self.0.node.at
    }

    /// The node's `description`.
    pub fn description(&self) -> &str {
        &self.0.node.schema.description
    }

    /// Where the node is written, if the kind comes from a CRD.
    pub fn location(&self) -> Option<Location> {
        self.0.location().map(Location)
    }

    /// The names of the node's properties as the schema spells them, in order.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.node.schema.properties.keys().map(String::as_str)
    }

    /// Whether every valid object has this property, since it is required or has a default.
    pub fn always_has(&self, field: &str) -> bool {
        self.0.always_has(field)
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
        self.0.node.cardinality
    }

    /// The most that the server allows for that product.
    pub fn estimate_limit(&self) -> u64 {
        kcel_lint::RuleCost::LIMIT
    }

    /// The rules that are written at this node.
    pub fn rules(&self) -> Vec<Rule> {
        self.0.rules().into_iter().map(Rule).collect()
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("node", &self.0.node.at).finish_non_exhaustive()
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
pub struct ScopeError(String);

impl fmt::Display for ScopeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ScopeError {}
