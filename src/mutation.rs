//! What mutating admission did to an object.

use bytemuck::TransparentWrapper;
use kcel_pipeline as inner;

use crate::location::Location;

/// What one mutation of a MutatingAdmissionPolicy changed, or what the
/// [defaults of rule sets](crate::Request::mutate) did.
///
/// ```
/// let rules = r#"
/// apiVersion: admissionregistration.k8s.io/v1
/// kind: MutatingAdmissionPolicy
/// metadata: {name: team}
/// spec:
///   matchConstraints:
///     resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
///   reinvocationPolicy: Never
///   mutations:
///   - patchType: ApplyConfiguration
///     applyConfiguration: {expression: "Object{data: {'team': 'shop'}}"}
/// ---
/// apiVersion: admissionregistration.k8s.io/v1
/// kind: MutatingAdmissionPolicyBinding
/// metadata: {name: everywhere}
/// spec: {policyName: team}
/// "#;
/// let validator = kcel::Validator::builder().file("rules.yaml", rules).build()?;
/// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"team": ""}}"#;
/// let verdict = validator.validate(json);
///
/// let mutation = &verdict.mutations()[0];
/// assert_eq!((mutation.name(), mutation.binding()), ("team", Some("everywhere")));
/// assert_eq!(mutation.location().unwrap().line(), 11);
/// let change = &mutation.changes()[0];
/// assert_eq!((change.field(), change.pointer()), ("data.team", "/data/team"));
/// assert_eq!((change.before(), change.after()), (Some(r#""""#), Some(r#""shop""#)));
/// # Ok::<(), kcel::LoadError>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Mutation(pub(crate) inner::Mutation);

impl Mutation {
    /// That of the policy; or those of the rule sets, with commas between them.
    pub fn name(&self) -> &str {
        &self.0.author
    }

    /// The name of the policy's binding. Rule sets have none.
    pub fn binding(&self) -> Option<&str> {
        self.0.binding.as_deref()
    }

    /// Where the policy has the mutation's expression.
    pub fn location(&self) -> Option<Location> {
        self.0.location().map(Location)
    }

    /// There is at least one. They leave out the defaults that the server then fills in.
    pub fn changes(&self) -> &[FieldChange] {
        FieldChange::wrap_slice(&self.0.changes)
    }
}

/// A value that a [`Mutation`], which has an example, added, removed or replaced. A Secret's value is
/// `"<hidden>"`.
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct FieldChange(pub(crate) inner::Change);

impl FieldChange {
    /// Such as `spec.containers[1]`. As in a JSON Patch, an index counts the changes before it.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// The same as a JSON Pointer: `/spec/containers/1`.
    pub fn pointer(&self) -> &str {
        &self.0.pointer
    }

    /// The JSON that was there, unless the value is new.
    pub fn before(&self) -> Option<&str> {
        self.0.before.as_deref()
    }

    /// The JSON that is there now, unless the value is removed.
    pub fn after(&self) -> Option<&str> {
        self.0.after.as_deref()
    }
}
