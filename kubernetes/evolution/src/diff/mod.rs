//! What breaks users when one set of CRDs takes the place of another.

mod schema;
mod versions;
mod witness;

use kcel_document::json::parse_serde;
use kcel_pipeline::{Diagnostic, Document, Severity, Validator};
use kcel_rules::{Definition, Version};
use kcel_status::{Finding, Mark, Path};
use serde_json::Value as Json;

use self::schema::{Difference, Harm};
use self::witness::Comparison;
use crate::Options;
use crate::subject::{Example, searched};

#[derive(Clone, Debug)]
pub struct Change {
    /// An error if it breaks, and advice if it may.
    pub diagnostic: Diagnostic,
    /// The CRD's `metadata.name`.
    pub crd: String,
    /// Empty for a change to the whole CRD.
    pub version: String,
    /// Such as `spec.rules[*]`; empty for the whole object.
    pub node: String,
    /// For a tightening: whether a stored object that breaks it can still be updated elsewhere.
    pub is_ratcheted: Option<bool>,
    pub witness: Witness,
}

#[derive(Clone, Debug)]
pub enum Witness {
    /// The change denies nothing by itself.
    NotSought,
    NoneFound,
    /// The old CRD allows it, and the answer is the new one's.
    Found(Box<Example>),
}

/// A loaded CRD.
struct Crd<'v> {
    validator: &'v Validator,
    definition: &'v Definition,
    document: &'v Document,
    json: Json,
}

impl<'v> Crd<'v> {
    fn all(validator: &'v Validator) -> Vec<Self> {
        let custom = validator.catalogue().definitions().filter(|it| !it.is_native());
        let crds = custom.filter_map(|definition| {
            let document = validator.source(definition.source)?;
            Some(Self { validator, definition, document, json: parse_serde(document.json()).ok()? })
        });
        let mut crds: Vec<_> = crds.collect();
        crds.sort_by_key(|crd| crd.definition.source);
        crds
    }

    fn is_same_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|crd| crd.definition);
        (&own.group, &own.plural) == (&other.group, &other.plural)
    }

    /// A version, and where it is in the document.
    fn version(&self, name: &str) -> Option<(&'v Version, Path)> {
        let mut versions = self.definition.versions.iter().enumerate();
        let (index, version) = versions.find(|(_, version)| version.name == name)?;
        Some((version, Path::of(&["spec", "versions"]).index(index)))
    }

    /// How the schema of the version `to` differs from that of `from` in another CRD, or in this.
    fn differences(&self, to: &str, other: &Self, from: &str) -> Vec<Difference> {
        let side = |crd: &Self, name| {
            let (version, path) = crd.version(name)?;
            Some((
                searched(version.schema.as_ref()?),
                path.field("schema").field("openAPIV3Schema"),
            ))
        };
        let sides = side(other, from).zip(side(self, to));
        sides.map_or(Vec::new(), |(old, new)| {
            schema::compare((&old.0, old.1), (&new.0, new.1), self.validator.release())
        })
    }

    fn change(
        &self,
        severity: Severity,
        version: &str,
        node: String,
        mut finding: Finding,
    ) -> Change {
        let subject = [&*self.definition.kind, version, &node].map(str::trim).join(" ");
        finding.text = format!("{}: {}", subject.trim_end().replace('\n', "\\n"), finding.text);
        Change {
            diagnostic: Diagnostic::of(severity, finding, self.document),
            crd: self.document.header().name.into_owned(),
            version: version.to_owned(),
            node,
            is_ratcheted: None,
            witness: Witness::NotSought,
        }
    }

    fn breaks(&self, version: &str, code: &'static str, at: Path, text: String) -> Change {
        let finding = Finding::new(code, Mark::Value(at), text);
        self.change(Severity::Error, version, String::new(), finding)
    }
}

/// The changes, by CRD in the order of loading, and by line.
pub fn diff(old: &Validator, new: &Validator, options: &Options) -> Vec<Change> {
    let (old, new, mut changes) = (Crd::all(old), Crd::all(new), Vec::new());
    for crd in &new {
        let (earlier, first) = (old.iter().find(|old| old.is_same_as(crd)), changes.len());
        if let Some(earlier) = earlier.filter(|earlier| earlier.json["spec"] != crd.json["spec"]) {
            compare_names(earlier, crd, &mut changes);
            for version in earlier.definition.versions.iter().filter(|it| it.served || it.storage) {
                compare_version(earlier, crd, version, options, &mut changes);
            }
        }
        versions::compare_with_storage(earlier, crd, &mut changes);
        changes[first..]
            .sort_by_key(|change| change.diagnostic.locations.first().map(|at| at.start()));
    }
    for gone in old.iter().filter(|old| !new.iter().any(|crd| crd.is_same_as(old))) {
        let text = "the CRD is removed, and deleting it deletes its objects".to_owned();
        changes.push(gone.breaks("", "crd-removed", Path::of(&["metadata", "name"]), text));
    }
    changes
}

fn compare_names(old: &Crd<'_>, new: &Crd<'_>, changes: &mut Vec<Change>) {
    let fixed =
        [("scope-changed", &["spec", "scope"][..]), ("kind-changed", &["spec", "names", "kind"])];
    for (code, path) in fixed {
        let [was, is] = [old, new].map(|crd| path.iter().fold(&crd.json, |json, name| &json[name]));
        if was != is {
            let text = format!(
                "`{}` changes from {was} to {is}, which the server refuses",
                path.join(".")
            );
            changes.push(new.breaks("", code, Path::of(path), text));
        }
    }
    for key in ["shortNames", "categories"] {
        for name in lost([old, new].map(|crd| &crd.json["spec"]["names"][key])) {
            let text = format!("{name} is no longer among its `{key}`");
            changes.push(new.breaks("", "name-removed", Path::of(&["spec", "names", key]), text));
        }
    }
}

/// The items of the first list that the second lacks.
fn lost([old, new]: [&Json; 2]) -> impl Iterator<Item = &Json> {
    let is_lost = move |item: &&Json| new.as_array().is_none_or(|kept| !kept.contains(item));
    old.as_array().into_iter().flatten().filter(is_lost)
}

fn compare_version(
    old: &Crd<'_>,
    new: &Crd<'_>,
    was: &Version,
    options: &Options,
    changes: &mut Vec<Change>,
) {
    let name = &was.name;
    let Some((is, at)) = new.version(name) else {
        let text = match was.storage {
            true => {
                "the version is removed, which the server refuses while objects are stored in it"
            }
            false => "the version is removed",
        };
        let at = Path::of(&["spec", "versions"]);
        let finding = Finding::new("version-removed", Mark::Key(at), text);
        return changes.push(new.change(Severity::Error, name, String::new(), finding));
    };
    let mut breaks = |code, key, text: &str| {
        changes.push(new.breaks(name, code, at.field(key), text.to_owned()))
    };
    if was.served && !is.served {
        breaks("version-removed", "served", "the version is no longer served");
    }
    if was.served && is.served {
        match (was.status, is.status) {
            (true, false) => {
                breaks("subresource-changed", "subresources", "the `status` subresource is removed")
            }
            (false, true) => breaks(
                "subresource-changed",
                "subresources",
                "`status` gets a subresource, so writes to the object no longer set it",
            ),
            _ => {}
        }
        let written = [old, new].map(|crd| {
            let (_, at) = crd.version(name).unwrap_or((is, at.clone()));
            kcel_search::value_at(&crd.json, at.segments()).unwrap_or(&Json::Null)
        });
        let [had, has] = written.map(|version| &version["subresources"]["scale"]);
        if had.as_object().into_iter().flatten().any(|(key, path)| has[key] != *path) {
            breaks(
                "subresource-changed",
                "subresources",
                "the `scale` subresource is removed, or has other paths",
            );
        }
        for field in lost(written.map(|version| &version["selectableFields"])) {
            breaks(
                "selectable-field-removed",
                "selectableFields",
                &format!("{} can no longer be selected", field["jsonPath"]),
            );
        }
    } else if !(was.storage && is.storage) {
        return;
    }

    let mut differences = new.differences(name, old, name);
    // Nothing is validated against a version that is not served.
    differences.retain(|it| was.served && is.served || it.loses_data());
    let has_probes = differences.iter().any(|it| it.probe.is_some());
    let comparison = has_probes.then(|| Comparison::new(old, new, was)).flatten();
    let mut search = comparison.as_ref().map(|comparison| comparison.old.search(options));
    for difference in differences {
        let mut finding = difference.finding();
        if let Some(at) = &difference.removed_from {
            finding.notes.push(format!("it was at {}", old.document.locate_key(&at.to_string())));
        }
        let (witness, is_ratcheted) = match comparison.as_ref().zip(search.as_mut()) {
            Some((comparison, search)) => comparison.examine(search, &difference, &mut finding),
            None => (Witness::NotSought, None),
        };
        let breaks = difference.harm == Harm::Breaks || matches!(witness, Witness::Found(_));
        let severity = if breaks { Severity::Error } else { Severity::Advice };
        let change = new.change(severity, name, difference.node.to_string(), finding);
        changes.push(Change { witness, is_ratcheted, ..change });
    }
}
