//! What a document is to those who load rules.

use kcel_admission::{GROUP, PolicyKind};
use kcel_document::json::{self, Header};
use kcel_rules::RuleSet;

const CRD_GROUP: &str = "apiextensions.k8s.io";
const CRD_KIND: &str = "CustomResourceDefinition";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    OpenApi,
    Crd,
    RuleSet,
    Policy,
    Binding,
    /// Any other object. A policy may look it up.
    Object,
    /// No object at all, such as a chart's values.
    Data,
}

/// Why a document that seems meant to hold rules cannot: the field, and a message.
pub type Mistyped = (&'static str, String);

impl Role {
    /// That of a CRD, a rule set, a policy or a binding, which lint judges in place of a schema.
    #[inline]
    pub fn holding_rules(header: &Header<'_>) -> Option<Self> {
        let group = || header.group_version().0;
        match &*header.kind {
            CRD_KIND if group() == CRD_GROUP => Some(Self::Crd),
            kind => match Self::of_policy(kind) {
                Some(role) => (group() == GROUP).then_some(role),
                None => RuleSet::is_type(&header.api_version, kind).then_some(Self::RuleSet),
            },
        }
    }

    #[inline]
    fn of_policy(kind: &str) -> Option<Self> {
        PolicyKind::named(kind)
            .map(|kind| if kind.is_binding { Self::Binding } else { Self::Policy })
    }

    /// What holds no rules is passed over, so rules with a slip in their type must not look like that.
    pub fn of(text: &str) -> Result<Self, Mistyped> {
        let invalid = |error| ("", format!("invalid JSON: {error}"));
        let header = Header::of_type(text).map_err(invalid)?;
        let (api_version, kind) = (&*header.api_version, &*header.kind);
        // An `apiVersion` that lacks its version still shows which group was meant.
        let group = api_version.split('/').next().unwrap_or_default();
        let has_version = api_version.contains('/');
        let misplaced = |wanted: &str| match api_version {
            "" => ("", "apiVersion not set".to_owned()),
            _ => ("apiVersion", format!("a {kind} has the apiVersion {wanted}/v1")),
        };
        if let Some(role) = Self::of_policy(kind) {
            return if group == GROUP && has_version { Ok(role) } else { Err(misplaced(GROUP)) };
        }
        match (group, kind) {
            _ if RuleSet::is_type(api_version, kind) => Ok(Self::RuleSet),
            (CRD_GROUP, CRD_KIND) if has_version => Ok(Self::Crd),
            (_, CRD_KIND) => Err(misplaced(CRD_GROUP)),
            // Others have kinds of this name too, and a custom group always has a dot.
            (_, "RuleSet") if group.starts_with("kcel") || !group.contains('.') => {
                Err(misplaced("kcel"))
            }
            (GROUP, "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") => {
                Ok(Self::Object)
            }
            ("kcel", "RuleTest") => Ok(Self::Data),
            (CRD_GROUP | GROUP | "kcel", "") => Err(("", "kind not set".to_owned())),
            (CRD_GROUP | GROUP | "kcel", _) => {
                Err(("kind", format!("no matches for kind {kind:?} in version {api_version:?}")))
            }
            (_, "") => match json::parse_serde(text).map_err(invalid)? {
                json if kcel_builtin::is_openapi(&json) => Ok(Self::OpenApi),
                _ => Ok(Self::Data),
            },
            ("", _) => Ok(Self::Data),
            _ => Ok(Self::Object),
        }
    }
}
