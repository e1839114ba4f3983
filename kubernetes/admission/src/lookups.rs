//! Which objects admission may look up, so that a stream's other objects need not be kept.

use std::collections::{BTreeSet, HashSet};

use kcel_document::json::{self, Header};
use serde::Deserialize;

use crate::attributes::Qualified;
use crate::policy::Input;
use crate::selector::Selector;

const NAMESPACE: (&str, &str) = ("", "Namespace");

/// A Namespace with such a label counts even with no policy.
const POD_SECURITY_LABEL: &str = "pod-security.kubernetes.io/";

/// Read from policies and bindings that are not compiled yet, and may be broken. It errs towards yes.
#[derive(Clone, Debug, Default)]
pub struct Lookups {
    reads_namespaces: bool,
    /// The group and kind of each `paramKind`.
    param_kinds: BTreeSet<(String, String)>,
    names: HashSet<String>,
    selectors: HashSet<Selector>,
}

impl Lookups {
    /// Adds those of a policy or a binding.
    pub fn add(&mut self, text: &str) {
        let Ok(document) = json::parse_serde(text) else { return };
        let spec = &document["spec"];
        let selects_namespaces = ["matchConstraints", "matchResources"].iter().any(|criteria| {
            spec[criteria]["namespaceSelector"]
                .as_object()
                .is_some_and(|one| one.values().any(|it| !it.is_null()))
        });
        self.reads_namespaces |= selects_namespaces || text.contains(Input::Namespace.name());
        if let [Some(api_version), Some(kind)] =
            ["apiVersion", "kind"].map(|field| spec["paramKind"][field].as_str())
        {
            let group = Qualified::new(api_version, kind).group;
            self.param_kinds.insert((group.to_owned(), kind.to_owned()));
        }
        self.names.extend(spec["paramRef"]["name"].as_str().map(str::to_owned));
        if let Some(selector) = spec["paramRef"].get("selector").filter(|it| !it.is_null()) {
            self.selectors.insert(Selector::deserialize(selector).unwrap_or_default());
        }
    }

    /// Each object that it [includes](Self::includes) has one of these in its text.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let params = self.param_kinds.iter().map(|(_, kind)| kind.as_str());
        params.chain([if self.reads_namespaces { NAMESPACE.1 } else { POD_SECURITY_LABEL }])
    }

    /// Whether the object is a Namespace or of a `paramKind`, whether or not anything selects it.
    pub fn fits(&self, text: &str) -> bool {
        let header = Header::of_type(text).unwrap_or_default();
        is_namespace(&header) || self.is_param(&header)
    }

    /// Whether the object can change what admission says of others.
    pub fn includes(&self, text: &str) -> bool {
        let header = Header::of_object(text).unwrap_or_default();
        let is_selected = || {
            let object = json::parse_serde(text).unwrap_or_default();
            let label = |key: &str| object["metadata"]["labels"][key].as_str();
            self.selectors.iter().any(|selector| selector.matches(label))
        };
        is_namespace(&header) && (self.reads_namespaces || text.contains(POD_SECURITY_LABEL))
            || self.is_param(&header)
                && (self.names.contains(&*header.name)
                    || !self.selectors.is_empty() && is_selected())
    }

    fn is_param(&self, header: &Header<'_>) -> bool {
        self.param_kinds.contains(&(header.group_version().0.to_owned(), header.kind.to_string()))
    }
}

fn is_namespace(header: &Header<'_>) -> bool {
    (header.group_version().0, &*header.kind) == NAMESPACE
}
