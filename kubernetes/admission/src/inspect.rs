//! What a policy's expressions see of a request, for trying expressions.

use kcel_value::{Arena, Constant, Shape, Value};

use crate::attributes::{Attributes, Qualified};
use crate::params::Params;
use crate::policies::{Entry, Policies};
use crate::store::bare_namespace;

/// The variables besides the objects.
pub struct Surroundings<'a> {
    pub request: Value<'a>,
    pub params: Option<Constant>,
    /// `None` outside namespaces.
    pub namespace: Option<Constant>,
}

impl Policies {
    /// `params` is the first that is bound to a policy with a rule for the resource. A Namespace
    /// that is not loaded is taken to be new.
    pub fn surroundings<'a>(&self, request: &Attributes<'a>, arena: &'a Arena) -> Surroundings<'a> {
        let matches =
            |entry: &&Entry| entry.policy.constraints.matching_resource(request).is_some();
        let mut matching = self.entries.iter().filter(matches);
        let namespace = || {
            let loaded = self.namespaces.get(request.namespace).cloned();
            loaded.unwrap_or_else(|| bare_namespace(request.namespace))
        };
        Surroundings {
            request: request.request(request.kind, request.resource, arena),
            params: matching.find_map(|entry| self.whole_params(entry, request.namespace)),
            namespace: request.is_namespaced().then(namespace),
        }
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
