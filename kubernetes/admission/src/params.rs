//! The parameter objects of one kind, and those that a binding selects.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_value::Constant;

use crate::binding::ParamRef;
use crate::selector::label;

/// A parameter object, decoded once for every request.
pub(crate) struct Param {
    pub namespace: String,
    pub name: String,
    pub value: Constant,
}

type ByNamespace = HashMap<String, Vec<Constant>>;

/// The parameter objects that a binding selects.
#[derive(Debug)]
pub(crate) enum Params {
    /// The policy runs once, and `params` is null.
    Unused,
    Fixed(Vec<Constant>),
    /// Those in the namespace of the request.
    ByNamespace(Arc<ByNamespace>),
    Misconfigured(&'static str),
}

/// All objects of one kind, indexed so that a binding by name searches none of them.
#[derive(Default)]
pub(crate) struct ParamIndex {
    /// In the order of their namespaces, and then of their names.
    objects: Vec<Param>,
    by_name: HashMap<String, Arc<ByNamespace>>,
}

impl ParamIndex {
    pub fn new(objects: Vec<Param>) -> Self {
        let mut by_name: HashMap<String, Arc<ByNamespace>> = HashMap::new();
        for one in &objects {
            let namesakes = Arc::make_mut(by_name.entry(one.name.clone()).or_default());
            namesakes.insert(one.namespace.clone(), vec![one.value.clone()]);
        }
        Self { objects, by_name }
    }

    /// Whether any has a namespace. `None` if there are no objects.
    pub fn is_namespaced(&self) -> Option<bool> {
        self.objects.last().map(|last| !last.namespace.is_empty())
    }

    pub fn select(&self, reference: &ParamRef, namespaced: bool) -> Params {
        match (namespaced, reference.namespace.as_str()) {
            (true, "") => Params::ByNamespace(self.among(&self.objects, reference)),
            (true, namespace) | (false, namespace @ "") => {
                let start = self.objects.partition_point(|one| *one.namespace < *namespace);
                let end = self.objects.partition_point(|one| *one.namespace <= *namespace);
                let selected = self.among(&self.objects[start..end], reference);
                Params::Fixed(selected.get(namespace).cloned().unwrap_or_default())
            }
            (false, _) => Params::Misconfigured(
                "paramRef.namespace must not be provided for a cluster-scoped `paramKind`",
            ),
        }
    }

    /// Only a selector has to search `candidates`.
    fn among(&self, candidates: &[Param], reference: &ParamRef) -> Arc<ByNamespace> {
        let Some(selector) = &reference.selector else {
            return self.by_name.get(&reference.name).cloned().unwrap_or_default();
        };
        let mut selected = ByNamespace::new();
        for one in candidates {
            if selector.matches(|key| label(one.value.get(), key)) {
                selected.entry(one.namespace.clone()).or_default().push(one.value.clone());
            }
        }
        Arc::new(selected)
    }
}
