//! Which kinds a release has, by its Go modules.

use anyhow::Result;
use kcel_value::Release;
use serde_json::json;

use super::source::{self, Declared, Package, Sources};
use crate::kinds::{self, ByRelease, Members};

/// Calls `visit` with the key, the import path, the package and the name of each type that has a client.
fn each_kind(
    sources: &mut Sources,
    mut visit: impl FnMut(String, &str, &Package, &str),
) -> Result<()> {
    for path in sources.api_paths()? {
        let (package, version) =
            (sources.package(&path)?, path.rsplit('/').next().unwrap_or_default());
        let Some(group) = &package.group else { continue };
        for (name, markers) in &package.markers {
            if markers.has("genclient") && !markers.has("genclient:noVerbs") {
                visit(kinds::key(group, version, name), &path, package, name);
            }
        }
    }
    Ok(())
}

fn is_stable(key: &str) -> bool {
    !key.contains("alpha") && !key.contains("beta")
}

/// A release serves what the one before did, and each stable kind. No new beta is on by default.
pub fn served(previous: &Members, sources: &mut Sources) -> Result<Members> {
    let mut served = previous.clone();
    each_kind(sources, |key, path, package, name| {
        if !is_stable(&key) {
            return;
        }
        let markers = &package.markers[name];
        let kind = served.entry(key).or_insert_with(|| {
            let singular = name.to_lowercase();
            let plural = match singular.strip_suffix('y') {
                Some(stem) => format!("{stem}ies"),
                None if singular.ends_with('s') => singular + "es",
                None => singular + "s",
            };
            json!({"plural": plural, "namespaced": !markers.has("genclient:nonNamespaced"),
                "subresources": [], "schema": source::schema_name(path, name)})
        });
        let is_stored = markers.values("genclient:onlyVerbs").next().is_none();
        if let (Declared::Struct(fields), Some(subresources)) =
            (&package.types[name], kind["subresources"].as_array_mut())
            && is_stored
            && fields.iter().any(|field| field.name == "status")
            && !subresources.contains(&json!("status"))
        {
            subresources.push(json!("status"));
        }
    })?;
    Ok(served)
}

/// The other alpha and beta kinds: `"off"`, the minor release that removed it, or `"removed"`.
pub fn unserved(kinds: &ByRelease, release: Release, sources: &mut Sources) -> Result<Members> {
    let (served, minor) = (&kinds[&release], release.minor());
    let mut unserved = Members::new();
    each_kind(sources, |key, _, package, name| {
        if served.contains_key(&key) || is_stable(&key) {
            return;
        }
        // An alpha version may have no date, and stay in the module long after its kind is stable.
        let is_superseded =
            || kinds[&Release::OLDEST].keys().any(|it| it.ends_with(&format!(" {name}")));
        let state = match package.removals.get(name) {
            Some(&removal) if removal <= minor => json!(removal),
            None if is_superseded() => json!("removed"),
            _ => json!("off"),
        };
        unserved.insert(key, state);
    })?;
    Ok(unserved)
}
