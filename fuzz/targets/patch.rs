//! Two lines of JSON: a Deployment, and a JSON Patch or an object to merge into it.
#![no_main]

use std::sync::LazyLock;

use kcel_openapi::Schema;
use kcel_patch::json_patch::{self, Operation};
use kcel_patch::merge::{Merger, Tolerance};
use kcel_patch::{carry, changes, is_same, to_json_patch};
use kcel_value::{Arena, from_json};
use serde_json::Value as Json;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let validator = kcel_pipeline::Builder::default().build().unwrap();
    let kind = validator.catalogue().find("apps/v1", "Deployment").unwrap();
    kind.version().schema.clone().unwrap()
});

fn apply(document: &Json, patch: &Json) -> Option<Json> {
    let operations = patch.as_array()?.iter().map(|entry| {
        let [op, path, from] =
            ["op", "path", "from"].map(|key| entry[key].as_str().unwrap_or_default());
        Operation { op, path, from, value: entry.get("value").cloned() }
    });
    json_patch::apply(document.clone(), operations.collect(), Arena::new().meter(None)).ok()
}

fn merge(live: &Json, patch: &Json) -> Option<Json> {
    let (arena, merger) = (Arena::new(), Merger::new(Some(&SCHEMA)));
    let [live, patch] = [live, patch].map(|json| from_json(json, &arena));
    merger.check(live, Tolerance::default()).and(merger.check(patch, Tolerance::default())).ok()?;
    merger.atomic_parts(patch);
    Some(merger.merge(live, patch).object)
}

/// The difference of two objects leads from one to the other, as a patch and when it is carried over.
fn check_difference(before: &Json, after: &Json) {
    let patched = apply(before, &to_json_patch(changes(before, after))).unwrap();
    assert!(is_same(&patched, after), "{patched}");
    let mut carried = before.clone();
    carry(&mut carried, before, after);
    assert!(is_same(&carried, after), "{carried}");
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines().map(serde_json::from_str::<Json>);
    let (Some(Ok(live @ Json::Object(_))), Some(Ok(patch))) = (lines.next(), lines.next()) else {
        return;
    };
    if let Some(patched @ Json::Object(_)) = apply(&live, &patch) {
        check_difference(&live, &patched);
    } else if patch.is_object() {
        check_difference(&live, &patch);
        if let Some(merged) = merge(&live, &patch) {
            let again = merge(&merged, &patch);
            assert!(again.is_none_or(|again| is_same(&again, &merged)), "{merged}");
        }
    }
});
