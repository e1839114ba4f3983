//! Writes the review that answers one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{API_VERSION, KIND};
use crate::attributes::Qualified;

/// The most characters in the name part of an annotation's key.
const MAX_KEY: usize = 63;
/// A reply holds each cause twice, and the API server passes it all on to the user.
const MAX_CAUSES: usize = 1000;
const LEFT_OUT: [&str; 3] = [
    "FieldValueTooMany",
    "",
    "further errors are not listed: a reply holds at most 1,000, and 1 MiB",
];

// Shares of the reply's 1 MiB, in bytes of JSON. The rest is for the uid, the names and the
// warnings, which the server's own rule cuts to about 4,096 characters.
const CAUSE_BYTES: usize = 800 << 10;
const ANNOTATION_BYTES: usize = 128 << 10;
/// The keys and punctuation around a cause or an annotation.
const BYTES_AROUND: usize = 80;
/// Longer texts are cut short. A byte takes at most six in JSON, so the first cause always fits.
const MAX_TEXT: usize = 32 << 10;
const MAX_NAME: usize = 512;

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
    #[serde(flatten)]
    patch: Option<Patch>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Patch {
    patch_type: &'static str,
    /// In base64.
    patch: String,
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
        let mut room = Room(ANNOTATION_BYTES);
        let audit_annotations = annotations
            .map(|(key, value)| (webhook_key(key), value))
            .filter(|(key, value)| room.take(BYTES_AROUND + json_bytes(key) + json_bytes(value)))
            .collect();
        let status = denial.map(Denial::status);
        Self { uid, allowed: status.is_none(), status, warnings, audit_annotations, patch: None }
    }

    /// With a JSON Patch, which is not counted against the reply's size.
    #[must_use]
    pub fn with_patch(self, patch: Option<&str>) -> Self {
        let encoded = |text| Patch { patch_type: "JSONPatch", patch: BASE64_STANDARD.encode(text) };
        Self { patch: patch.map(encoded), ..self }
    }

    /// The whole review.
    pub fn to_bytes(&self) -> Vec<u8> {
        let envelope = Envelope { api_version: API_VERSION, kind: KIND, response: self };
        // Every key is a string, so this cannot fail.
        serde_json::to_vec(&envelope).unwrap_or_default()
    }
}

impl Denial<'_> {
    fn status(self) -> Json {
        let mut room = Room(CAUSE_BYTES);
        let short = (self.causes.iter().take(MAX_CAUSES))
            .map(|cause| cause.map(|text| clipped(text, MAX_TEXT)))
            .take_while(|cause| {
                room.take(
                    BYTES_AROUND + 2 * cause.iter().map(|text| json_bytes(text)).sum::<usize>(),
                )
            });
        let short: Vec<_> = short.collect();
        let mut causes: Vec<_> =
            short.iter().map(|cause| cause.each_ref().map(|text| &**text)).collect();
        causes.extend((causes.len() < self.causes.len()).then_some(LEFT_OUT));
        let [group, kind, name] =
            [self.kind.group, self.kind.name, self.name].map(|text| clipped(text, MAX_NAME));
        let kind = Qualified { group: &group, version: "", name: &kind };
        Denial { code: self.code, reason: self.reason, kind, name: &name, causes }.to_json()
    }

    fn to_json(&self) -> Json {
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

struct Room(usize);

impl Room {
    fn take(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}

/// No less than what `text` takes as a JSON string.
fn json_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        ..b' ' => 6,
        b'"' | b'\\' => 2,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

/// A long text loses its middle: a message ends with what is wrong, after the value.
fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    let (head, tail) =
        (text.floor_char_boundary(most / 2), text.ceil_char_boundary(text.len() - most / 2));
    format!("{}…{}", &text[..head], &text[tail..]).into()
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
    use super::*;

    #[test]
    fn a_reply_is_at_most_1_mib_and_keeps_its_first_cause() {
        for (length, count) in [(1 << 20, 3), (400, 5000), (1, 5000)] {
            let (text, uid, warning) = ("\0".repeat(length), "\0".repeat(1024), "\"");
            let kind = Qualified { group: &text, version: "", name: &text };
            let causes = vec![["FieldValueInvalid", &text, &text]; count];
            let denial = Denial { code: 422, reason: "Invalid", kind, name: &text, causes };
            let keys: Vec<_> = (0..count).map(|number| format!("policy/{number}")).collect();
            let annotations = keys.iter().map(|key| (&**key, &*text));
            let reply =
                Response::new(&uid, Some(denial), vec![warning; 4352], annotations).to_bytes();
            assert!(reply.len() <= 1 << 20, "{}", reply.len());

            let reply: Json = serde_json::from_slice(&reply).unwrap();
            let causes = reply["response"]["status"]["details"]["causes"].as_array().unwrap();
            assert_eq!(causes[0]["reason"], "FieldValueInvalid");
            assert_eq!(causes.last().unwrap()["message"], LEFT_OUT[2]);
        }
    }

    #[test]
    fn keys_stay_qualified_names_under_the_webhooks_prefix() {
        assert_eq!(webhook_key("replicas/high"), "replicas.high");
        let long = "k".repeat(62);
        assert_eq!(webhook_key(&format!("policy/{long}")), long);
    }
}
