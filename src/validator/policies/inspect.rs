//! What a policy sees of a request.

use kcel_status::Admitted;
use kcel_value::{Arena, Constant, Value};

use super::{attributes, plural_of};
use crate::expression::Bindings;
use crate::request::Request;
use crate::validator::{ScopeError, Validator, read_type};

impl Validator {
    /// For trying expressions as if they were a policy's: sets those of `object`, `oldObject`,
    /// `request`, `params` and `namespaceObject` that are declared. Declare them as `dyn`.
    ///
    /// The objects are pruned and defaulted, and need not be valid. `params` is the first that is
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
        let (header, arena) = (read_type(json).map_err(ScopeError)?, Arena::new());
        let stored = |json| {
            let decoded = self.stored(&arena, &header, json, request);
            decoded.map_err(|cause| ScopeError(cause.to_string()))
        };
        let objects = Admitted { object: stored(json)?, old: request.old.map(stored).transpose()? };
        let definition = self.catalogue.definition(header.group_version().0, &header.kind);
        let plural = plural_of(definition, &header.kind);
        let asked = attributes(&header.kind, &plural, definition, json, objects, request);
        let found = self.policies.surroundings(&asked, &arena);

        let [object, old] = asked.decoded;
        for (name, value) in [
            ("object", object),
            ("oldObject", old),
            ("request", Some(found.request)),
            ("params", found.params.as_ref().map(Constant::get)),
            ("namespaceObject", found.namespace.as_ref().map(Constant::get)),
        ] {
            bindings.set_decoded(name, value.unwrap_or(Value::NULL));
        }
        Ok(())
    }
}
