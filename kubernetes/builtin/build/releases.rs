//! JSON that holds every release. Where releases differ, a value is replaced by
//! `{"$releases": {"31-34": A, "36-": B}}`, and is absent in those that are not listed.

use serde_json::Value as Json;

pub const KEY: &str = "$releases";

/// What `json` is in the release 1.`minor`.
pub fn select(json: &Json, minor: u16) -> Option<Json> {
    let Json::Object(members) = json else { return Some(json.clone()) };
    if let Some(Json::Object(spans)) = members.get(KEY) {
        let has_it = |span: &str| {
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            (first.parse().unwrap_or(0)..=last.parse().unwrap_or(u16::MAX)).contains(&minor)
        };
        return select(spans.iter().find(|(span, _)| has_it(span))?.1, minor);
    }
    let members = members.iter().filter_map(|(key, it)| Some((key.clone(), select(it, minor)?)));
    Some(Json::Object(members.collect()))
}

/// The first and the last release of each run that has one value.
pub fn runs<T: PartialEq>(values: impl Iterator<Item = (u16, Option<T>)>) -> Vec<(u16, u16, T)> {
    let mut runs: Vec<(u16, u16, T)> = Vec::new();
    for (minor, value) in values.filter_map(|(minor, value)| Some((minor, value?))) {
        match runs.last_mut() {
            Some((_, last, known)) if *last + 1 == minor && *known == value => *last = minor,
            _ => runs.push((minor, minor, value)),
        }
    }
    runs
}
