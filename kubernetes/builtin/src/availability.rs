//! Help for a built-in kind or version that the selected release does not serve.

use kcel_value::Release;

use crate::embedded::{KINDS, KindRow, State, served};

/// Those that left k8s.io/api before the oldest release, and so are not in the generated data.
const LONG_GONE: &[KindRow] = &[
    gone("batch", "v2alpha1", "CronJob", 21),
    gone("discovery.k8s.io", "v1alpha1", "EndpointSlice", 21),
    gone("extensions", "v1beta1", "PodSecurityPolicy", 16),
    gone("flowcontrol.apiserver.k8s.io", "v1alpha1", "FlowSchema", 21),
    gone("flowcontrol.apiserver.k8s.io", "v1alpha1", "PriorityLevelConfiguration", 21),
    gone("policy", "v1beta1", "PodSecurityPolicy", 25),
    gone("settings.k8s.io", "v1alpha1", "PodPreset", 20),
];

const fn gone(group: &'static str, version: &'static str, kind: &'static str, at: u16) -> KindRow {
    KindRow { group, version, kind, first: 0, last: u16::MAX, state: State::Removed(Some(at)) }
}

fn rows() -> impl Iterator<Item = &'static KindRow> {
    KINDS.iter().chain(LONG_GONE)
}

/// Whether some release has a kind in this API group.
pub fn is_built_in_group(group: &str) -> bool {
    rows().any(|row| row.group == group)
}

/// Why a release does not serve a version of a kind, and what to do about it. It is empty if no
/// release has that version.
pub fn why_not_served(group: &str, version: &str, kind: &str, release: Release) -> Vec<String> {
    let own: Vec<_> =
        rows().filter(|row| (row.kind, row.group, row.version) == (kind, group, version)).collect();
    let Some(&any) = own.first() else { return Vec::new() };
    let serving = || own.iter().filter(|row| row.is_served());
    let (first, last) = (serving().map(|it| it.first).min(), serving().map(|it| it.last).max());
    let name = full_name(any);

    let mut help = Vec::new();
    let is_gone =
        |row: &KindRow| matches!(row.state, State::Removed(_)) && row.last < release.minor();
    let now =
        own.iter().find(|row| row.is_for(release)).or_else(|| own.iter().find(|row| is_gone(row)));
    match (now.map(|row| row.state), first) {
        (Some(State::Served { .. }), _) => return help,
        (Some(State::Off), _) => help.push(format!(
            "{name} is off by default in Kubernetes {release}; if the cluster switches it on, load \
             its OpenAPI v3 documents as rules"
        )),
        (Some(State::Removed(Some(minor))), _) => {
            help.push(format!("{name} was removed in Kubernetes 1.{minor}"));
        }
        (Some(State::Removed(None)), _) => help.push(format!("{name} is no longer served")),
        (None, Some(minor)) if minor > release.minor() => help.push(format!(
            "{name} is new in Kubernetes 1.{minor}: select that with --kubernetes 1.{minor}"
        )),
        (None, _) => {
            help.push(
                match own.iter().map(|it| it.last).filter(|&it| it < release.minor()).max() {
                    Some(minor) => format!("{name} was removed in Kubernetes 1.{}", minor + 1),
                    None => format!(
                        "{name} is new in Kubernetes 1.{}, and off by default there",
                        own.iter().map(|row| row.first).min().unwrap_or(any.first)
                    ),
                },
            );
        }
    }
    help.extend(replacement(any, release).filter(|_| first.is_none_or(|it| it <= release.minor())));
    if let Some(minor) = last.filter(|&minor| minor < release.minor()) {
        help.push(format!("for a cluster that still serves it, use --kubernetes 1.{minor}"));
    }
    help
}

fn replacement(old: &KindRow, release: Release) -> Option<String> {
    if old.kind == "PodSecurityPolicy" {
        return Some(
            "Pod Security admission replaced it: label the Namespace with \
             pod-security.kubernetes.io/enforce"
                .to_owned(),
        );
    }
    // The kinds of `extensions` went to other groups.
    let succeeds = |row: &&KindRow| {
        row.kind == old.kind && (row.group == old.group || old.group == "extensions")
    };
    let best =
        served(release).filter(succeeds).max_by_key(|row| (row.version.len() == 2, row.version));
    if let Some(row) = best {
        // Within a group, the error itself names the versions to use.
        return (row.group != old.group).then(|| format!("use {}", full_name(row)));
    }
    let later =
        KINDS.iter().filter(succeeds).filter(|it| it.is_served() && it.first > release.minor());
    later.min_by_key(|row| row.first).map(|row| {
        let (name, minor) = (full_name(row), row.first);
        format!("{name} is served from 1.{minor} on: select that with --kubernetes 1.{minor}")
    })
}

fn full_name(row: &KindRow) -> String {
    let separator = if row.group.is_empty() { "" } else { "/" };
    format!("{}{separator}{} {}", row.group, row.version, row.kind)
}
