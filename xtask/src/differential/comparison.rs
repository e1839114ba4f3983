//! How kcel's answer for an object differs from the server's.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::record::{generated, same_json};

/// Parts of the messages that depend on the cluster: its address ranges and what it has allocated,
/// a Namespace's label, and the account that admission gives a Pod.
const OF_THE_CLUSTER: [&str; 8] = [
    "failed to allocate",
    "not configured on this cluster",
    "cluster is not configured",
    "provided port is not in the valid range",
    "provided port is already allocated",
    "provided IP is",
    "admin access to devices requires",
    "must not be specified when serviceAccountName is not set",
];

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Verdict,
    Fields,
    Messages,
    Warnings,
    Stored,
}

/// Whether the server's answer is one that kcel could give.
pub fn is_foreseeable(answer: &Value) -> bool {
    let messages = items(&answer["errors"]).filter_map(|error| error["message"].as_str());
    !matches!(answer["status"]["code"].as_u64(), Some(403 | 404 | 405 | 409 | 500..))
        && !messages
            .into_iter()
            .any(|message| OF_THE_CLUSTER.iter().any(|part| message.contains(part)))
}

/// The gravest difference, and a line for each part of it.
pub fn difference(server: &Value, kcel: &Value) -> Option<(Level, Vec<String>)> {
    let errors = |answer: &Value, with_message: bool| -> BTreeSet<String> {
        let line = |error: &Value| {
            let [reason, field, message] =
                ["reason", "field", "message"].map(|key| error[key].as_str().unwrap_or_default());
            format!("{reason} {field}: {}", if with_message { message } else { "" })
        };
        items(&answer["errors"]).map(line).collect()
    };
    let mut said = sides(&errors(server, true), &errors(kcel, true));
    if server["allowed"] != kcel["allowed"] {
        return Some((Level::Verdict, said));
    } else if errors(server, false) != errors(kcel, false) {
        return Some((Level::Fields, said));
    }
    // A dump of a Go struct, or a diff of two, is no target.
    said.retain(|line| !line.contains("{\"") && !line.contains('\n'));
    if said.iter().any(|line| line.starts_with("server")) {
        return Some((Level::Messages, said));
    }
    let warnings = |answer: &Value| items(&answer["warnings"]).map(Value::to_string).collect();
    let warned = sides(&warnings(server), &warnings(kcel));
    if !warned.is_empty() {
        return Some((Level::Warnings, warned));
    }
    let (wanted, mut stored, mut lines) =
        (server.get("stored")?, kcel["stored"].clone(), Vec::new());
    generated::remove(&mut stored, generated::has_new_status(&server["object"], server.get("old")));
    compare(wanted, &stored, "", &mut lines);
    (!lines.is_empty()).then_some((Level::Stored, lines))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn sides(server: &BTreeSet<String>, kcel: &BTreeSet<String>) -> Vec<String> {
    let missing = server.difference(kcel).map(|line| format!("server only: {line}"));
    missing.chain(kcel.difference(server).map(|line| format!("kcel only: {line}"))).collect()
}

fn compare(server: &Value, kcel: &Value, path: &str, lines: &mut Vec<String>) {
    match (server, kcel) {
        (Value::Object(one), Value::Object(other)) => {
            for key in one.keys().chain(other.keys()).collect::<BTreeSet<_>>() {
                compare(&server[key], &kcel[key], &format!("{path}.{key}"), lines);
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            one.iter()
                .zip(other)
                .for_each(|(one, other)| compare(one, other, &format!("{path}[]"), lines));
        }
        _ if same_json(server, kcel) => {}
        _ => lines.push(format!("at {path}: the server has {server}, kcel {kcel}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_gravest_difference_counts() {
        let denial = |field: &str, message: &str| json!({"allowed": false, "errors": [{"reason": "r", "field": field, "message": message}]});
        let allowed = |n: u8| json!({"allowed": true, "stored": {"n": n}});
        let level = |server, kcel| difference(&server, &kcel).map(|(level, _)| level);
        assert_eq!(level(denial("a", "m"), allowed(1)), Some(Level::Verdict));
        assert_eq!(level(denial("a", "m"), denial("b", "m")), Some(Level::Fields));
        assert_eq!(level(denial("a", "m"), denial("a", "n")), Some(Level::Messages));
        assert_eq!(level(denial("a", r#"{"Name":1}"#), denial("a", "n")), None);
        assert_eq!(level(allowed(1), allowed(2)), Some(Level::Stored));
        assert_eq!(level(allowed(1), allowed(1)), None);
    }
}
