//! Writes the review that answers one.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{API_VERSION, KIND};
use crate::attributes::Qualified;

/// The most characters in the name part of an annotation's key.
const MAX_KEY: usize = 63;
/// A reply holds each cause twice, and the API server passes it all on to the user.
const MAX_CAUSES: usize = 1000;
const LEFT_OUT: [&str; 3] =
    ["FieldValueTooMany", "", "further errors are not listed: a reply holds at most 1,000"];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<String, &'a str>,
}

#[derive(Debug)]
pub struct Denial<'a> {
    pub code: u16,
    pub reason: &'a str,
    pub kind: Qualified<'a>,
    pub name: &'a str,
    /// The reason, field and message of each.
    pub causes: Vec<[&'a str; 3]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'r, 'a> {
    api_version: &'static str,
    kind: &'static str,
    response: &'r Response<'a>,
}

impl<'a> Response<'a> {
    /// `annotations` have the keys that the server would give them.
    pub fn new(
        uid: &'a str,
        denial: Option<Denial<'_>>,
        warnings: Vec<&'a str>,
        annotations: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let audit_annotations = annotations.map(|(key, value)| (webhook_key(key), value)).collect();
        let status = denial.map(Denial::status);
        Self { uid, allowed: status.is_none(), status, warnings, audit_annotations }
    }

    /// The whole review.
    pub fn to_bytes(&self) -> Vec<u8> {
        let envelope = Envelope { api_version: API_VERSION, kind: KIND, response: self };
        // Every key is a string, so this cannot fail.
        serde_json::to_vec(&envelope).unwrap_or_default()
    }
}

impl Denial<'_> {
    fn status(mut self) -> Json {
        if self.causes.len() > MAX_CAUSES {
            self.causes.splice(MAX_CAUSES.., [LEFT_OUT]);
        }
        let causes = self.causes.iter().map(|cause| {
            let fields = ["reason", "field", "message"].into_iter().zip(cause);
            fields
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, &text)| (key, text))
                .collect::<Json>()
        });
        json!({
            "status": "Failure",
            "code": self.code,
            "reason": self.reason,
            "message": self.message(),
            "details": {
                "group": self.kind.group,
                "kind": self.kind.name,
                "name": self.name,
                "causes": causes.collect::<Json>(),
            },
        })
    }

    /// As the server sums up an invalid object; a cause with no field speaks for itself.
    fn message(&self) -> String {
        let texts = self.causes.iter().map(|[_, field, message]| match *field {
            "" => (*message).to_owned(),
            field => format!("{field}: {message}"),
        });
        let all = texts.collect::<Vec<_>>().join(", ");
        let (Qualified { group, name: kind, .. }, name) = (self.kind, self.name);
        let dot = if group.is_empty() { "" } else { "." };
        match self.causes.as_slice() {
            [[_, "", _]] => all,
            [_] => format!("{kind}{dot}{group} {name:?} is invalid: {all}"),
            _ => format!("{kind}{dot}{group} {name:?} is invalid: [{all}]"),
        }
    }
}

/// The server puts the webhook's name and a slash before a key, and drops one that is then no
/// qualified name. So `policy/key` becomes `policy.key`, and a long one keeps its end.
fn webhook_key(key: &str) -> String {
    let joined = key.replace('/', ".");
    let end = &joined[joined.ceil_char_boundary(joined.len().saturating_sub(MAX_KEY))..];
    end.trim_start_matches(|first: char| !first.is_ascii_alphanumeric()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::webhook_key;

    #[test]
    fn keys_stay_qualified_names_under_the_webhooks_prefix() {
        assert_eq!(webhook_key("replicas/high"), "replicas.high");
        let long = "k".repeat(62);
        assert_eq!(webhook_key(&format!("policy/{long}")), long);
    }
}
