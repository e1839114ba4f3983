//! Policies joined to their bindings and parameters, and indexed by resource.

use std::collections::{BTreeMap, HashMap};

use kcel_libs::authorization::Host;
use kcel_rules::Catalogue;
use kcel_runtime::Reads;
use kcel_status::{Finding, Path};
use kcel_value::{Constant, Shape, Value};

use crate::attributes::Qualified;
use crate::authorizer::{Authorizer, MASTERS_ONLY};
use crate::binding::Binding;
use crate::kinds::Phase;
use crate::params::{ParamIndex, Params};
use crate::policy::{Input, ParamKind, Policy};
use crate::store::{Store, bare_namespace};

/// The Namespaces that every cluster starts with.
const STOCK_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

/// No policy applies to these: stopping them could lock everyone out of the cluster.
const EXEMPT: [(&str, &[&str]); 3] = [
    ("authentication.k8s.io", &["selfsubjectreviews", "tokenreviews"]),
    (
        "authorization.k8s.io",
        &[
            "localsubjectaccessreviews",
            "selfsubjectaccessreviews",
            "selfsubjectrulesreviews",
            "subjectaccessreviews",
        ],
    ),
    (
        crate::GROUP,
        &[
            "mutatingadmissionpolicies",
            "mutatingadmissionpolicybindings",
            "validatingadmissionpolicies",
            "validatingadmissionpolicybindings",
        ],
    ),
];

#[inline]
pub fn is_exempt(group: &str, resource: &str) -> bool {
    EXEMPT.iter().any(|(exempt, resources)| *exempt == group && resources.contains(&resource))
}

/// Immutable, and shared between threads.
#[derive(Debug, Default)]
pub struct Policies {
    /// In the order of their names; the server's order is random.
    pub(crate) entries: Vec<Entry>,
    /// For each resource that a rule names, the entries that may match it.
    by_resource: BTreeMap<String, Vec<usize>>,
    /// The entries that may match any other.
    for_any_resource: Vec<usize>,
    /// What any policy reads of `object` and `oldObject`. With one layout for each place, a
    /// selection keeps its cached slot from one kind to the next.
    pub(crate) shape: Shape,
    pub(crate) namespaces: HashMap<String, Constant>,
    pub(crate) stock_namespaces: Vec<(&'static str, Constant)>,
    pub(crate) store: Store,
    /// The host's. Without one, only what every cluster allows is known.
    authorizer: Option<Authorizer>,
    advice: Vec<(usize, Finding)>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub policy: Policy,
    /// In the order of their names.
    pub bindings: Vec<(Binding, Params)>,
    /// Why the policy cannot be used.
    pub error: Option<String>,
}

impl Policies {
    /// Of two policies or bindings with one name, the later counts.
    pub fn new(
        policies: Vec<Policy>,
        bindings: Vec<Binding>,
        store: &Store,
        catalogue: &Catalogue,
        authorizer: Option<Authorizer>,
    ) -> Self {
        if policies.is_empty() && bindings.is_empty() {
            return Self {
                namespaces: store.namespaces().collect(),
                authorizer,
                ..Self::default()
            };
        }
        let policies: BTreeMap<_, _> =
            policies.into_iter().map(|one| (one.name.clone(), one)).collect();
        let bindings: BTreeMap<_, _> =
            bindings.into_iter().map(|one| (one.name.clone(), one)).collect();
        let mut by_policy: BTreeMap<String, Vec<Binding>> = BTreeMap::new();
        for binding in bindings.into_values() {
            by_policy.entry(binding.spec.policy_name.clone()).or_default().push(binding);
        }
        let (shape, params_shape) = shapes(policies.values());
        let mut all = Self {
            shape,
            authorizer,
            store: store.clone(),
            namespaces: store.namespaces().collect(),
            stock_namespaces: STOCK_NAMESPACES.map(|name| (name, bare_namespace(name))).into(),
            ..Self::default()
        };
        let mut decoded: HashMap<(String, String), ParamIndex> = HashMap::new();
        let none = ParamIndex::default();
        for (name, policy) in policies {
            let objects = policy.param_kind.as_ref().map_or(&none, |kind| {
                let group = Qualified::new(&kind.api_version, "").group;
                let entry = decoded.entry((group.to_owned(), kind.kind.clone()));
                entry.or_insert_with(|| store.params(group, &kind.kind, &params_shape))
            });
            all.add(policy, by_policy.remove(&name).unwrap_or_default(), objects, catalogue);
        }
        for Binding { name, source, spec, .. } in by_policy.values().flatten() {
            let text = format!(
                "binding '{name}' has no effect: no policy '{}' is loaded",
                spec.policy_name
            );
            all.advice.push((
                *source,
                Finding::at(Path::of(&["spec", "policyName"]), text).with_code("idle-rule"),
            ));
        }
        all
    }

    /// What deserves a word at load time, with the number of the document that it is about.
    pub fn advice(&self) -> &[(usize, Finding)] {
        &self.advice
    }

    pub fn authorizer(&self) -> &Host {
        self.authorizer.as_ref().map_or(&MASTERS_ONLY, |Authorizer(host)| host)
    }

    /// Whether the authorizer can answer for users who are not in `system:masters`.
    pub(crate) fn has_authorizer(&self) -> bool {
        self.authorizer.is_some()
    }

    /// Those of a Namespace that is loaded.
    pub fn namespace_labels(&self, name: &str) -> Option<Value<'_>> {
        self.namespaces.get(name)?.get().field("metadata")?.field("labels")
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Policy> {
        self.entries.iter().map(|entry| &entry.policy)
    }

    /// Whether any policy may match a request for this resource.
    #[inline]
    pub fn may_match(&self, group: &str, resource: &str) -> bool {
        !self.candidates(group, resource).is_empty()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn candidates(&self, group: &str, resource: &str) -> &[usize] {
        if is_exempt(group, resource) {
            return &[];
        }
        self.by_resource.get(resource).unwrap_or(&self.for_any_resource)
    }

    fn add(
        &mut self,
        policy: Policy,
        bindings: Vec<Binding>,
        objects: &ParamIndex,
        catalogue: &Catalogue,
    ) {
        let mut advise = |code, field: &[&str], text: &str| {
            let text = format!("policy '{}' {text}", policy.name);
            self.advice.push((policy.source, Finding::at(Path::of(field), text).with_code(code)));
        };
        if bindings.is_empty() {
            advise("idle-rule", &["metadata", "name"], "has no effect: no binding names it");
        }
        let asks = policy.reads(Input::Authorizer) || policy.reads(Input::RequestResource);
        if asks && self.authorizer.is_none() {
            let text = "asks the authorizer, whose answer is known only for users in \
                        system:masters; for others its failurePolicy decides";
            advise("needs-cluster", &["metadata", "name"], text);
        }
        let scope = policy.param_kind.as_ref().map(|kind| is_namespaced(kind, objects, catalogue));
        if matches!(scope, Some(Err(_))) {
            advise(
                "unknown-kind",
                &["spec", "paramKind"],
                "takes parameters of a kind that is not loaded",
            );
        }
        let bind = |binding: Binding| {
            let params = match (&binding.spec.param_ref, &scope) {
                (Some(reference), Some(Ok(namespaced))) => objects.select(reference, *namespaced),
                _ => Params::Unused,
            };
            (binding, params)
        };
        let bindings = bindings.into_iter().map(bind).collect();
        self.index(&policy);
        self.entries.push(Entry { bindings, error: scope.and_then(Result::err), policy });
    }

    /// Indexes the policy that will be the next entry.
    fn index(&mut self, policy: &Policy) {
        let position = self.entries.len();
        let add = |list: &mut Vec<usize>| {
            if list.last() != Some(&position) {
                list.push(position);
            }
        };
        for resource in policy.constraints.resources() {
            if resource == "*" {
                self.by_resource.values_mut().chain([&mut self.for_any_resource]).for_each(add);
            } else {
                let entry = self.by_resource.entry(resource.to_owned());
                add(entry.or_insert_with(|| self.for_any_resource.clone()));
            }
        }
    }
}

/// Of the objects, and of the parameters.
fn shapes<'p>(policies: impl Iterator<Item = &'p Policy>) -> (Shape, Shape) {
    let mut reads = Reads::default();
    let (object, params) = (reads.root(), reads.root());
    for root in [object, params] {
        reads.keep(root, &["metadata", "labels"]);
    }
    for policy in policies {
        // A patch can take any part of them whole.
        if policy.phase == Phase::Mutating {
            return (Shape::Whole, Shape::Whole);
        }
        reads.unbind_all();
        for (input, root) in
            [(Input::Object, object), (Input::OldObject, object), (Input::Params, params)]
        {
            reads.bind(input.name(), root);
        }
        policy.add_reads(&mut reads);
    }
    (reads.shape(object), reads.shape(params))
}

/// A kind with no definition is taken to have the scope that its objects show.
fn is_namespaced(
    kind: &ParamKind,
    objects: &ParamIndex,
    catalogue: &Catalogue,
) -> Result<bool, String> {
    let Qualified { group, version, name } = Qualified::new(&kind.api_version, &kind.kind);
    let namespaced = match catalogue.definition(group, name) {
        Some(known) => {
            let is_served = known.versions.iter().any(|one| one.served && one.name == version);
            is_served.then_some(known.namespaced)
        }
        None => objects.is_namespaced(),
    };
    namespaced.ok_or_else(|| {
        format!("failed to find resource referenced by paramKind: '{group}/{version}, Kind={name}'")
    })
}
