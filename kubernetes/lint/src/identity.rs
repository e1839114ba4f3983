//! The checks of what a CRD calls itself and its kind: metadata, group, names and scope.

use kcel_libs::names;
use kcel_libs::net::url::{Url, check_request_uri};
use kcel_openapi::formats::NameFormat;
use kcel_status::Cause;
use kcel_value::Release;
use serde_json::{Value as Json, json};

use crate::defaults::metadata_causes;
use crate::json_node::JsonNode;
use crate::problems::Problems;

const APPROVAL: &str = "api-approved.kubernetes.io";

/// `stored` is the CRD that an update replaces.
pub(crate) fn check(
    crd: &JsonNode<'_>,
    stored: Option<&Json>,
    release: Release,
    out: &mut Problems,
) {
    let (metadata, spec) = (crd.get("metadata"), crd.get("spec"));
    let (group, names) = (spec.get("group"), spec.get("names"));
    let name = metadata.get("name");
    match stored {
        None => {
            let wanted = format!("{}.{}", names.get("plural").text(), group.text());
            own_name(&metadata, &wanted, release, out);
        }
        Some(stored) if stored["metadata"]["name"] == *name.json => {}
        Some(_) => _ = out.add(name.invalid("field is immutable")),
    }
    // The server overwrites the rest of a new object's metadata.
    let checked = ["labels", "annotations", "ownerReferences", "finalizers"];
    let kept: Json = checked.iter().map(|&name| (name, metadata.json[name].clone())).collect();
    for cause in metadata_causes(json!({ "metadata": kept }), release) {
        out.add(cause);
    }

    let faults = names::dns1123_subdomain(group.text(), release);
    if !group.is_set() {
        out.add(group.required(""));
    } else if !faults.is_empty() {
        out.add(group.invalid(faults.join(",")));
    } else if !group.text().contains('.') {
        out.add(group.invalid("should be a domain with at least one dot"));
    }
    if let Some(cause) = spec.get("scope").outside(&["Cluster", "Namespaced"]) {
        out.add(cause);
    }
    kind_names(&names, release, out);
    approval(&metadata, stored, group.text(), release, out);
}

fn own_name(metadata: &JsonNode<'_>, wanted: &str, release: Release, out: &mut Problems) {
    let (prefix, name) = (metadata.get("generateName"), metadata.get("name"));
    let mut check = |part: &JsonNode<'_>, text: &str, faults: Vec<String>| {
        let invalid = |detail| Cause::invalid(part.path.clone(), text, detail);
        faults.into_iter().for_each(|fault| _ = out.add(invalid(fault)));
        if text != wanted {
            out.add(invalid(r#"must be spec.names.plural+"."+spec.group"#.into()))
                .help(format!("the name must be `{wanted}`"));
        }
    };
    if prefix.is_set() {
        check(&prefix, prefix.text(), names::dns1123_subdomain_prefix(prefix.text(), release));
    }
    let text = match (name.text(), prefix.text()) {
        ("", "") => {
            out.add(name.required("name or generateName is required"));
            return;
        }
        // The server draws five characters at random.
        ("", prefix) => format!("{prefix}xxxxx"),
        (name, _) => name.to_owned(),
    };
    check(&name, &text, names::dns1123_subdomain(&text, release));
}

fn kind_names(names: &JsonNode<'_>, release: Release, out: &mut Problems) {
    let kind = names.get("kind").text();
    let default_list_kind = if kind.is_empty() { String::new() } else { format!("{kind}List") };
    let defaults = [
        ("plural", String::new()),
        ("singular", kind.to_lowercase()),
        ("kind", String::new()),
        ("listKind", default_list_kind),
    ];
    for (field, default) in defaults {
        let part = names.get(field);
        let text = if part.is_set() { part.text() } else { &default };
        let (checked, opening) = match field {
            "kind" | "listKind" => {
                (text.to_lowercase(), "may have mixed case, but should otherwise match: ")
            }
            _ => (text.to_owned(), ""),
        };
        let faults = names::dns1035_label(&checked, release).join(",");
        let cause = match text {
            "" => part.required(""),
            _ if faults.is_empty() => continue,
            _ => Cause::invalid(part.path.clone(), text, format!("{opening}{faults}")),
        };
        let repeats_kind = matches!(field, "singular" | "listKind")
            && !part.is_set()
            && !names::dns1035_label(&kind.to_lowercase(), release).is_empty();
        out.add(cause).finding.take_if(|_| repeats_kind);
    }
    let list_kind = names.get("listKind");
    if list_kind.is_set() && list_kind.text() == kind {
        out.add(list_kind.invalid("kind and listKind may not be the same"));
    }
    for name in ["shortNames", "categories"].iter().flat_map(|field| names.get(field).items()) {
        label(&name, release, out);
    }
    let format = names.get("x-kcel-format");
    if format.is_set() && NameFormat::named(format.text()).is_none() {
        let known: Vec<&str> = names::all().map(|(name, _)| name).collect();
        out.add(Cause::not_supported(format.path, format.json.clone(), &known));
    }
}

/// Checks that a text is a DNS-1035 label.
pub(crate) fn label(name: &JsonNode<'_>, release: Release, out: &mut Problems) {
    let faults = names::dns1035_label(name.text(), release);
    if !faults.is_empty() {
        out.add(name.invalid(faults.join(",")));
    }
}

#[derive(PartialEq)]
enum Approval {
    Missing,
    Invalid,
    Given,
}

fn approval(
    metadata: &JsonNode<'_>,
    stored: Option<&Json>,
    group: &str,
    release: Release,
    out: &mut Problems,
) {
    let is_within = |domain| {
        group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let path = metadata.path.field("annotations").key(APPROVAL);
    let text = metadata.json["annotations"][APPROVAL].as_str().unwrap_or_default();
    let state = |text: &str| {
        let is_url = check_request_uri(text, release).is_ok()
            && Url::parse(text, release)
                .is_ok_and(|url| !url.scheme().is_empty() && !url.host().is_empty());
        match text {
            "" => Approval::Missing,
            _ if is_url || text.starts_with("unapproved") => Approval::Given,
            _ => Approval::Invalid,
        }
    };
    let earlier =
        stored.map(|crd| state(crd["metadata"]["annotations"][APPROVAL].as_str().unwrap_or("")));
    if !(is_within("k8s.io") || is_within("kubernetes.io"))
        || state(text) == Approval::Given
        || earlier == Some(state(text))
    {
        return;
    }
    let detail = |wanted| {
        let link = "https://github.com/kubernetes/enhancements/pull/1111";
        format!("protected groups must have approval annotation \"{APPROVAL}\"{wanted}, see {link}")
    };
    out.add(match text {
        "" => Cause::required(path, detail("")),
        _ => Cause::invalid(
            path,
            text,
            detail(" with either a URL or a reason starting with \"unapproved\""),
        ),
    })
    .help("use a group under a domain of your own");
}
