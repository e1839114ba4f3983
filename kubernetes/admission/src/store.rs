//! The objects that policies look up: parameters and Namespaces.

use std::collections::BTreeMap;

use kcel_value::{Arena, Constant, Shape, from_json};
use serde_json::{Value as Json, json};

use crate::attributes::Qualified;
use crate::params::{Param, ParamIndex};
use crate::selector::NAME_LABEL;

/// Objects by group and kind, then by namespace and name. Of two with one name, the later counts.
#[derive(Clone, Debug, Default)]
pub struct Store(BTreeMap<(String, String), BTreeMap<(String, String), Json>>);

impl Store {
    /// Adds an object as the server would have stored it: defaulted, and in its namespace.
    pub fn add(&mut self, mut object: Json) {
        let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let group = Qualified::new(&api_version, &kind).group.to_owned();
        let [namespace, name] = ["namespace", "name"].map(|field| text(&object["metadata"][field]));
        if group.is_empty() && kind == "Namespace" {
            complete_namespace(&mut object, &name);
        }
        self.0.entry((group, kind)).or_default().insert((namespace, name), object);
    }

    pub(crate) fn params(&self, group: &str, kind: &str, shape: &Shape) -> ParamIndex {
        let param = |((namespace, name), object): (&(String, String), &Json)| Param {
            namespace: namespace.clone(),
            name: name.clone(),
            value: constant(object, shape),
        };
        let objects = self.0.get(&(group.to_owned(), kind.to_owned())).into_iter().flatten();
        ParamIndex::new(objects.map(param).collect())
    }

    /// Each Namespace's name, and its value as `namespaceObject`.
    pub(crate) fn namespaces(&self) -> impl Iterator<Item = (String, Constant)> {
        let all = self.0.get(&(String::new(), "Namespace".to_owned())).into_iter().flatten();
        all.map(|((_, name), object)| (name.clone(), namespace_value(object)))
    }
}

/// A Namespace that was created with nothing but its name.
pub(crate) fn bare_namespace(name: &str) -> Constant {
    let mut object = json!({"metadata": {"name": name}});
    complete_namespace(&mut object, name);
    namespace_value(&object)
}

/// Adds what the server gives every new Namespace.
fn complete_namespace(object: &mut Json, name: &str) {
    if let Some(label) = entry(object, &["metadata", "labels", NAME_LABEL]) {
        *label = name.into();
    }
    if let Some(phase) = entry(object, &["status", "phase"]).filter(|phase| phase.is_null()) {
        *phase = "Active".into();
    }
    if let Some(finalizers) = entry(object, &["spec", "finalizers"]) {
        let mut all = finalizers.as_array().cloned().unwrap_or_default();
        if !all.contains(&json!("kubernetes")) {
            all.push(json!("kubernetes"));
        }
        *finalizers = all.into();
    }
}

/// The place at `path`, made if need be, unless something that is no object is in the way.
fn entry<'j>(json: &'j mut Json, path: &[&str]) -> Option<&'j mut Json> {
    path.iter()
        .try_fold(json, |at, &field| (at.is_null() || at.is_object()).then(|| &mut at[field]))
}

/// `CreateNamespaceObject` leaves out the type, and the metadata that refers to other objects.
fn namespace_value(object: &Json) -> Constant {
    let mut metadata = object["metadata"].clone();
    if let Some(fields) = metadata.as_object_mut() {
        fields.retain(|field, _| field != "managedFields" && field != "ownerReferences");
    }
    let kept = json!({"metadata": metadata, "spec": object["spec"], "status": object["status"]});
    constant(&kept, &Shape::Whole)
}

fn constant(object: &Json, shape: &Shape) -> Constant {
    let arena = Arena::new();
    Constant::new(shape.apply(from_json(object, &arena), &arena))
}
