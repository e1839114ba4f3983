//! What a policy's expressions see of a request, for trying expressions.

use kcel_rules::embedded::admission::Scope;
use kcel_runtime::{Context, Environment};
use kcel_value::{Arena, Constant, Shape, Value};

use crate::attributes::{Attributes, Qualified};
use crate::mutate::language::with_patch_types;
use crate::params::Params;
use crate::policies::{Entry, Policies};
use crate::policy::{Input, Inputs};
use crate::store::bare_namespace;

/// Takes the name and the value of a variable.
pub type Set<'s> = &'s mut dyn FnMut(&str, Value<'_>);

impl Policies {
    /// Declares what a validation sees. `variables` are those of the first policy with a rule for the
    /// resource that has any; with no such policy, whatever `environment` has by that name stays.
    pub fn declare(&self, request: &Attributes<'_>, environment: Environment) -> Environment {
        let scope = self.with_variables(request).map(|entry| entry.policy.scope());
        let all = scope.unwrap_or_else(|| Scope::new(true)).environment(&environment);
        let is_input = |(name, _): &(&str, _)| Input::ALL.iter().any(|input| input.name() == *name);
        let inputs = all.declarations.variables().filter(is_input);
        inputs.fold(with_patch_types(environment), |it, (name, ty)| {
            it.with_variable(name, ty.clone())
        })
    }

    /// Gives `set` those variables. `params` is the first that is bound to a policy with a rule for
    /// the resource. A Namespace that is not loaded is taken to be new.
    pub fn bind(&self, request: &Attributes<'_>, arena: &Arena, set: Set<'_>) {
        let with_variables = self.with_variables(request);
        let mut matching = with_variables.into_iter().chain(self.matching(request));
        let params = matching.find_map(|entry| self.whole_params(entry, request.namespace));
        let namespace = request.is_namespaced().then(|| {
            let loaded = self.namespaces.get(request.namespace).cloned();
            loaded.unwrap_or_else(|| bare_namespace(request.namespace))
        });
        // A policy sees plain maps, whose keys need no escaping.
        let [object, old] = request.decoded.map(|value| Some(Shape::Whole.apply(value?, arena)));
        let [of_user, of_resource] = request.authorizer(arena);
        let inputs: Inputs<'_> = Input::ALL.map(|input| {
            let value = match input {
                Input::Object => object,
                Input::OldObject => old,
                Input::Params => params.as_ref().map(Constant::get),
                Input::Request => Some(request.request(request.kind, request.resource, arena)),
                Input::Namespace => namespace.as_ref().map(Constant::get),
                Input::Authorizer => Some(of_user),
                Input::RequestResource => Some(of_resource),
                Input::Variables => None,
            };
            value.unwrap_or(Value::NULL)
        });
        let given = Input::ALL.into_iter().filter(|&input| input != Input::Variables);
        given.for_each(|input| set(input.name(), inputs[input as usize]));
        if let Some(entry) = with_variables {
            let mut cx = Context::new(arena);
            cx.set_host(self.authorizer());
            set(Input::Variables.name(), entry.policy.evaluate_variables(&mut cx, inputs));
        }
    }

    fn matching(&self, request: &Attributes<'_>) -> impl Iterator<Item = &Entry> {
        let matches =
            |entry: &&Entry| entry.policy.constraints.matching_resource(request).is_some();
        self.entries.iter().filter(matches)
    }

    fn with_variables(&self, request: &Attributes<'_>) -> Option<&Entry> {
        self.matching(request).find(|entry| entry.policy.scope().variables.is_some())
    }

    /// An entry's own parameters have only the fields that some policy reads.
    fn whole_params(&self, entry: &Entry, namespace: &str) -> Option<Constant> {
        let kind = entry.policy.param_kind.as_ref()?;
        let group = Qualified::new(&kind.api_version, &kind.kind).group;
        let objects = self.store.params(group, &kind.kind, &Shape::Whole);
        let namespaced = objects.is_namespaced()?;
        entry.bindings.iter().find_map(|(binding, _)| {
            match objects.select(binding.spec.param_ref.as_ref()?, namespaced) {
                Params::Fixed(found) => found.first().cloned(),
                Params::ByNamespace(all) => all.get(namespace)?.first().cloned(),
                Params::Unused | Params::Misconfigured(_) => None,
            }
        })
    }
}
