//! The four kinds of policies and bindings, and the releases that serve them.

use kcel_value::Release;

/// The API group of policies and bindings.
pub const GROUP: &str = "admissionregistration.k8s.io";

/// Each version of the mutating kinds, with the first minor release that has it.
const MUTATING_VERSIONS: [(&str, u16); 3] = [("v1alpha1", 32), ("v1beta1", 34), ("v1", 36)];

/// The phase of admission that a policy belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    Mutating,
    #[default]
    Validating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolicyKind {
    pub phase: Phase,
    pub is_binding: bool,
}

impl PolicyKind {
    #[inline]
    pub fn named(kind: &str) -> Option<Self> {
        let (phase, is_binding) = match kind {
            "MutatingAdmissionPolicy" => (Phase::Mutating, false),
            "MutatingAdmissionPolicyBinding" => (Phase::Mutating, true),
            "ValidatingAdmissionPolicy" => (Phase::Validating, false),
            "ValidatingAdmissionPolicyBinding" => (Phase::Validating, true),
            _ => return None,
        };
        Some(Self { phase, is_binding })
    }
}

impl Phase {
    pub(crate) fn of(document: &serde_json::Value) -> Self {
        let kind = document["kind"].as_str().and_then(PolicyKind::named);
        kind.map(|kind| kind.phase).unwrap_or_default()
    }

    pub fn mutating_versions() -> [&'static str; 3] {
        MUTATING_VERSIONS.map(|(version, _)| version)
    }

    /// Why a stock cluster of `release` would refuse a mutating policy of this version.
    pub fn why_unserved(version: &str, release: Release) -> Option<String> {
        let (_, first) = MUTATING_VERSIONS.iter().find(|(known, _)| *known == version)?;
        let (first, stable) = (Release::v1(*first), Release::v1(MUTATING_VERSIONS[2].1));
        Some(match (release < first, release < stable) {
            (true, _) => format!(
                "Kubernetes {release} lacks mutating policies in {version}, which came in {first}"
            ),
            (false, true) => format!(
                "Kubernetes {release} has mutating policies off, unless it is started with \
                 --feature-gates=MutatingAdmissionPolicy=true and \
                 --runtime-config={GROUP}/{version}=true"
            ),
            (false, false) if first == stable => return None,
            (false, false) => {
                format!(
                    "Kubernetes {release} has mutating policies in {version} off, or lacks them: use v1"
                )
            }
        })
    }
}
