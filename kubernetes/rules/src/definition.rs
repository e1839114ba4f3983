//! The facts about a kind, whether a CRD gives them or Kubernetes has them built in.

use std::cmp::Reverse;
use std::sync::Arc;

use kcel_openapi::check::scale::{self, Scale};
use kcel_openapi::formats::NameFormat;
use kcel_openapi::{ReadError, Reader, Schema};
use kcel_status::{Path, Subresource};
use serde_json::Value as Json;

use crate::block::{Block, Effect};

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    pub versions: Vec<Version>,
    /// Whether a webhook converts between versions, in a way that we cannot know.
    pub conversion_webhook: bool,
    /// The format of `metadata.name`, by the name of a string format. If it is empty, that is
    /// a DNS subdomain for a custom kind, and a built-in one has no metadata to check.
    pub name_format: String,
    pub decoding: Decoding,
    /// The caller's number for the document that it was read from.
    pub source: usize,
}

/// How the server reads a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decoding {
    /// As untyped JSON, which the schema then judges.
    #[default]
    Custom,
    /// Into Go structs: a wrong type is a bad request, and null is a zero value.
    Native,
}

#[derive(Clone, Debug, Default)]
pub struct Version {
    pub name: String,
    pub served: bool,
    pub storage: bool,
    pub deprecated: bool,
    pub deprecation_warning: Option<String>,
    pub schema: Option<Schema>,
    /// Whether `status` is written through a subresource.
    pub status: bool,
    /// Whether a create keeps the `status` that it is given all the same.
    pub creates_status: bool,
    pub scale: Option<Scale>,
    /// Its other subresources, each with the path of the one field that it writes.
    pub subresources: Vec<(Subresource, Vec<String>)>,
    /// The server checks this built-in kind, and no rule set stands for that.
    pub lacks_native_rules: bool,
    /// The rule sets that stand for a built-in kind's Go code.
    pub native_rules: Vec<Arc<Block>>,
    /// Those that stand for the server's own admission plugins.
    pub plugin_rules: Vec<Arc<Block>>,
    /// What users' rule sets add, in order.
    pub rule_sets: Vec<Arc<Block>>,
}

impl Definition {
    /// The `source` of what comes with the library.
    pub const BUILT_IN: usize = crate::block::BUILT_IN;

    /// Reads a CustomResourceDefinition. This refuses only what leaves nothing to validate
    /// against; whether the server would accept it is lint's question.
    pub fn from_crd(crd: &Json, reader: &Reader<'_>) -> Result<Self, ReadError> {
        let crd = JsonNode { json: crd, path: Path::root() };
        let api_version = crd.get("apiVersion");
        if api_version.text()? == Some("apiextensions.k8s.io/v1beta1") {
            let message =
                "v1beta1 CRDs were removed in Kubernetes 1.22: use apiextensions.k8s.io/v1";
            return Err(ReadError::new(api_version.path, message));
        }
        let spec = crd.get("spec");
        let (names, scope, listed) = (spec.get("names"), spec.get("scope"), spec.get("versions"));
        let namespaced = match scope.required_text()?.as_str() {
            "Namespaced" => true,
            "Cluster" => false,
            other => {
                let message = format!("expected Namespaced or Cluster, found {other:?}");
                return Err(ReadError::new(scope.path, message));
            }
        };
        let entries = listed.cast("a list", Json::as_array)?.into_iter().flatten().enumerate();
        let versions: Vec<Version> = entries
            .map(|(index, json)| {
                Version::read(&JsonNode { json, path: listed.path.index(index) }, reader)
            })
            .collect::<Result<_, _>>()?;
        if versions.is_empty() {
            return Err(ReadError::new(listed.path, "a CRD needs at least one version"));
        }
        let name_format = names.get("x-kcel-format").text()?.filter(|_| reader.extensions);
        if let Some(unknown) = name_format.filter(|format| NameFormat::named(format).is_none()) {
            let known: Vec<_> = kcel_libs::names::all().map(|(name, _)| name).collect();
            let message =
                format!("{unknown:?} is not a name format; use one of {}", known.join(", "));
            return Err(ReadError::new(names.path.field("x-kcel-format"), message));
        }
        Ok(Self {
            group: spec.get("group").required_text()?,
            kind: names.get("kind").required_text()?,
            plural: names.get("plural").text()?.unwrap_or_default().to_owned(),
            namespaced,
            versions,
            conversion_webhook: spec.get("conversion").get("strategy").text()? == Some("Webhook"),
            name_format: name_format.unwrap_or_default().to_owned(),
            decoding: Decoding::Custom,
            source: reader.source,
        })
    }

    pub fn is_native(&self) -> bool {
        self.decoding == Decoding::Native
    }

    /// `group/version`, or the version alone in the core group.
    pub fn api_version(&self, version: &Version) -> String {
        match self.group.as_str() {
            "" => version.name.clone(),
            group => format!("{group}/{}", version.name),
        }
    }

    /// The warning that every request to a deprecated version gets.
    pub fn deprecation_warning(&self, version: &Version) -> Option<String> {
        if !version.deprecated {
            return None;
        }
        version.deprecation_warning.clone().or_else(|| {
            let usable = self.versions.iter().filter(|other| other.served && !other.deprecated);
            let best = usable.max_by_key(|other| priority(&other.name));
            let advice = best
                .filter(|best| priority(&best.name) > priority(&version.name))
                .map(|best| format!("; use {} {}", self.api_version(best), self.kind));
            let (api_version, advice) = (self.api_version(version), advice.unwrap_or_default());
            Some(format!("{api_version} {} is deprecated{advice}", self.kind))
        })
    }
}

impl Version {
    /// The blocks of users' rule sets that have this effect.
    pub fn rule_sets_with(&self, effect: Effect) -> impl Iterator<Item = &Arc<Block>> {
        // With no built-in rules, users' take their place.
        let all = self.native_rules.iter().chain(&self.rule_sets);
        all.filter(move |block| !block.is_built_in() && block.has(effect))
    }

    /// The path of the only field that a write to a subresource changes; `None` if it has no such
    /// subresource.
    pub fn written_through(&self, subresource: Subresource) -> Option<Vec<&str>> {
        match subresource {
            Subresource::Status => self.status.then(|| vec!["status"]),
            Subresource::Scale => {
                Some(scale::steps(&self.scale.as_ref()?.spec_replicas_path).collect())
            }
            _ => {
                let (_, path) =
                    self.subresources.iter().find(|(known, _)| *known == subresource)?;
                Some(path.iter().map(String::as_str).collect())
            }
        }
    }

    fn read(version: &JsonNode<'_>, reader: &Reader<'_>) -> Result<Self, ReadError> {
        let schema = version.get("schema").get("openAPIV3Schema");
        let subresources = version.get("subresources");
        let scale = subresources.get("scale");
        let path = |name| Ok(scale.get(name).text()?.map(str::to_owned));
        Ok(Self {
            name: version.get("name").required_text()?,
            served: version.get("served").flag()?,
            storage: version.get("storage").flag()?,
            deprecated: version.get("deprecated").flag()?,
            deprecation_warning: version.get("deprecationWarning").text()?.map(str::to_owned),
            schema: match schema.json {
                Json::Null => return Err(ReadError::new(schema.path, "a version needs a schema")),
                json => Some(reader.read(json, &schema.path)?),
            },
            status: !subresources.get("status").json.is_null(),
            creates_status: false,
            lacks_native_rules: false,
            subresources: Vec::new(),
            native_rules: Vec::new(),
            plugin_rules: Vec::new(),
            rule_sets: Vec::new(),
            scale: match scale.json {
                Json::Null => None,
                _ => Some(Scale {
                    spec_replicas_path: path("specReplicasPath")?.unwrap_or_default(),
                    status_replicas_path: path("statusReplicasPath")?.unwrap_or_default(),
                    label_selector_path: path("labelSelectorPath")?,
                }),
            },
        })
    }
}

/// Kubernetes' order of versions: stable over beta over alpha, then by number, and any other
/// name below those, alphabetically.
fn priority(name: &str) -> (Option<(u8, u64, u64)>, Reverse<&str>) {
    let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
    let rank = name.strip_prefix('v').and_then(|rest| {
        let (stage, (major, minor)) = match (rest.split_once("alpha"), rest.split_once("beta")) {
            (Some(parts), _) => (0, parts),
            (_, Some(parts)) => (1, parts),
            _ => (2, (rest, "0")),
        };
        Some((stage, number(major)?, number(minor)?))
    });
    (rank, Reverse(name))
}

/// A part of a CRD, null if it is absent.
struct JsonNode<'a> {
    json: &'a Json,
    path: Path,
}

impl<'a> JsonNode<'a> {
    fn get(&self, name: &str) -> Self {
        Self { json: &self.json[name], path: self.path.field(name) }
    }

    fn cast<T>(&self, what: &str, cast: fn(&'a Json) -> Option<T>) -> Result<Option<T>, ReadError> {
        match cast(self.json) {
            None if !self.json.is_null() => {
                Err(ReadError::expected(self.path.clone(), what, self.json))
            }
            found => Ok(found),
        }
    }

    fn flag(&self) -> Result<bool, ReadError> {
        Ok(self.cast("a boolean", Json::as_bool)?.unwrap_or_default())
    }

    fn text(&self) -> Result<Option<&'a str>, ReadError> {
        self.cast("a string", Json::as_str)
    }

    fn required_text(&self) -> Result<String, ReadError> {
        let text = self.text()?.filter(|text| !text.is_empty());
        text.map(str::to_owned).ok_or_else(|| ReadError::new(self.path.clone(), "is required"))
    }
}

#[cfg(test)]
mod tests {
    use super::priority;

    #[test]
    fn versions_sort_as_in_kubernetes() {
        let sorted =
            ["foo10", "foo1", "v11alpha2", "v12alpha1", "v3beta1", "v10beta3", "v1", "v2", "v10"];
        assert!(sorted.is_sorted_by_key(|name| priority(name)));
    }
}
