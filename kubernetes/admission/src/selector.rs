//! Label selectors.

use std::collections::BTreeMap;

use kcel_libs::{labels, names};
use kcel_status::{Cause, Path};
use kcel_value::Value;
use serde::Deserialize;

use crate::problem::Problems;

/// The label that the server gives every Namespace, with its name.
pub(crate) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Selector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default, deny_unknown_fields)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

/// The value of one label of an object.
pub(crate) fn label<'a>(object: Value<'a>, key: &str) -> Option<&'a str> {
    object.field("metadata")?.field("labels")?.field(key)?.as_str()
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn matches<'l>(&self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        self.answers(label).all(|(_, holds)| holds)
    }

    /// The answer for a Namespace of which only the name is known, if that decides it.
    pub fn matches_name(&self, name: &str) -> Option<bool> {
        let mut answer = Some(true);
        for (key, holds) in self.answers(|_| Some(name)) {
            match key {
                NAME_LABEL if !holds => return Some(false),
                NAME_LABEL => {}
                _ => answer = None,
            }
        }
        answer
    }

    /// Each requirement's key, and whether it holds.
    fn answers<'l>(
        &self,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> impl Iterator<Item = (&str, bool)> {
        let mut equalities = self.match_labels.iter();
        let mut requirements = self.match_expressions.iter();
        std::iter::from_fn(move || match equalities.next() {
            Some((key, value)) => Some((key.as_str(), label(key) == Some(value))),
            None => requirements.next().map(|one| (one.key.as_str(), one.holds(label(&one.key)))),
        })
    }

    pub fn check(&self, path: &Path, problems: &mut Problems) {
        for (key, value) in &self.match_labels {
            problems.name(&path.field("matchLabels"), key, names::qualified_name);
            problems.name(&path.field("matchLabels"), value, names::label_value);
        }
        for (index, requirement) in self.match_expressions.iter().enumerate() {
            requirement.check(&path.field("matchExpressions").index(index), problems);
        }
    }
}

impl Requirement {
    fn holds(&self, label: Option<&str>) -> bool {
        labels::meets(label, &self.operator, self.values.iter().map(String::as_str))
    }

    fn check(&self, path: &Path, problems: &mut Problems) {
        let values = path.field("values");
        match (self.operator.as_str(), self.values.is_empty()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            ("In" | "NotIn", true) => problems.add(Cause::required(
                values.clone(),
                "must be specified when `operator` is 'In' or 'NotIn'",
            )),
            ("Exists" | "DoesNotExist", false) => problems.add(Cause::forbidden(
                values.clone(),
                "may not be specified when `operator` is 'Exists' or 'DoesNotExist'",
            )),
            (other, _) => problems.add(Cause::invalid(
                path.field("operator"),
                other,
                "not a valid selector operator",
            )),
        }
        problems.name(&path.field("key"), &self.key, names::qualified_name);
        for (index, value) in self.values.iter().enumerate() {
            problems.name(&values.index(index), value, names::label_value);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_decides_only_what_is_asked_of_the_name_label() {
        let not_system = json!({"key": NAME_LABEL, "operator": "NotIn", "values": ["kube-system"]});
        let by_name = json!({"matchExpressions": [not_system]});
        let by_both = json!({"matchLabels": {"env": "prod"}, "matchExpressions": [not_system]});
        for (selector, name, answer) in [
            (&by_name, "shop", Some(true)),
            (&by_name, "kube-system", Some(false)),
            (&by_both, "shop", None),
            (&by_both, "prod", None),
            (&by_both, "kube-system", Some(false)),
        ] {
            let selector = Selector::deserialize(selector).unwrap();
            assert_eq!(selector.matches_name(name), answer, "{selector:?} {name}");
        }
    }
}
