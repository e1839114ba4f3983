//! `cargo xtask go-types`: what the Go modules tell of the built-in kinds. For every release that is
//! what the published schemas leave out, and for those that no server answers for, the schemas too.

mod declarations;
mod resources;
mod schemas;
mod source;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use kcel_value::Release;
use pico_args::Arguments;
use serde_json::Value;

use crate::kinds::{self, ByRelease, Members};
use crate::workspace;
use schemas::Generator;
use source::{Declared, Field, Package, Sources};

/// Types that a schema's own keywords give away.
const EVIDENT: [&str; 6] = ["string", "bool", "int32", "int64", "float64", "byte"];

/// The server tells an empty list of these, which it refuses, from none, which it fills in.
const NOT_NIL_WHEN_EMPTY: &str = "[]HPAScalingPolicy";

pub fn run(mut args: Arguments) -> Result<()> {
    let only_checks = args.contains("--check");
    crate::finish(args)?;
    let versions = workspace::read(&kinds::path("modules.txt"))?;
    let sources = |release: Release| {
        let prefix = format!("v0.{}.", release.minor());
        let version = versions.lines().find(|line| line.starts_with(&prefix));
        Sources::download(version.with_context(|| format!("modules.txt has no {prefix}N"))?)
    };
    let (mut kinds, mut schemas) = (kinds::read("kinds.json")?, kinds::read("schemas.json")?);
    if only_checks {
        let (before, release) = (Release::DEFAULT.previous(), Release::DEFAULT);
        let made = generate(&kinds[&before], &schemas[&before], &mut sources(release)?)?;
        return compare([(&made.0, &kinds[&release]), (&made.1, &schemas[&release])]);
    }

    let (mut unserved, mut go_types) = (ByRelease::new(), ByRelease::new());
    let mut declared = BTreeMap::new();
    // Messages show a struct as the default release declares it, so that one goes first.
    let (older, newer): (Vec<_>, Vec<_>) =
        Release::supported().partition(|it| *it < Release::DEFAULT);
    for release in newer.into_iter().chain(older) {
        let sources = &mut sources(release)?;
        if release > Release::DEFAULT {
            let made =
                generate(&kinds[&release.previous()], &schemas[&release.previous()], sources)?;
            kinds.insert(release, made.0);
            schemas.insert(release, made.1);
        }
        unserved.insert(release, resources::unserved(&kinds, release, sources)?);
        go_types.insert(release, facts(&schemas[&release], sources)?);
        let types = schemas[&release].keys().filter_map(|name| source::locate(name));
        let types = types.map(|(path, own)| (path, own.to_owned())).collect();
        declarations::extend(&mut declared, declarations::of(types, sources)?, release.minor());
        println!("{release}: {} kinds, {} schemas", kinds[&release].len(), schemas[&release].len());
    }
    kinds::write("kinds.json", &kinds)?;
    kinds::write("schemas.json", &schemas)?;
    kinds::write("unserved.json", &unserved)?;
    kinds::write("go-types.json", &go_types)?;

    let lines = declared.iter().map(|(name, body)| format!("{name} {{{body}}}\n"));
    let (meta, api): (String, String) =
        lines.partition(|line| line.starts_with("meta.") || line.starts_with("types."));
    let folder = workspace::root().join("kubernetes/openapi/data");
    workspace::write(&folder.join("meta.txt"), &meta)?;
    workspace::write(&folder.join("api.txt"), &api)
}

/// A release's kinds and schemas, given those of the one before.
fn generate(
    kinds: &Members,
    previous: &Members,
    sources: &mut Sources,
) -> Result<(Members, Members)> {
    let kinds = resources::served(kinds, sources)?;
    let mut generator = Generator { sources, previous, schemas: Members::new() };
    for (key, kind) in &kinds {
        let name = kind["schema"].as_str().context("a kind has no schema")?;
        generator.add(name).with_context(|| key.clone())?;
        let (api_version, kind) = key.split_once(' ').unwrap_or_default();
        let (group, version) = crate::discovery::split(api_version);
        generator.schemas[name]["x-kubernetes-group-version-kind"] =
            serde_json::json!([{"group": group, "version": version, "kind": kind}]);
    }
    Ok((kinds, generator.schemas))
}

/// Fails unless what was made from the modules is what the server publishes.
fn compare(pairs: [(&Members, &Members); 2]) -> Result<()> {
    let mut differing = 0;
    for (made, published) in pairs {
        for name in published.keys().chain(made.keys().filter(|it| !published.contains_key(*it))) {
            let [made, published] =
                [made, published].map(|it| it.get(name).unwrap_or(&Value::Null));
            if !agrees(made, published) {
                println!("{name}\n  published {published}\n  made      {made}");
                differing += 1;
            }
        }
    }
    anyhow::ensure!(differing == 0, "{differing} kinds and schemas differ");
    println!("the modules give the server's kinds and schemas");
    Ok(())
}

/// The server leaves out an `enum` if another version has an alias of its type, and the `allOf` around
/// a reference that has no description.
fn agrees(made: &Value, published: &Value) -> bool {
    match (made.as_object(), published.as_object()) {
        _ if published["$ref"].is_string() => {
            made.get("allOf").map_or(made, |all| &all[0]) == published
        }
        (Some(own), Some(members)) => {
            own.keys().all(|key| members.contains_key(key) || key == "enum")
                && members.iter().all(|(key, value)| agrees(&made[key], value))
        }
        _ => made == published,
    }
}

/// For each struct, a [`fact`] about each field that has one.
fn facts(schemas: &Members, sources: &mut Sources) -> Result<Members> {
    let mut structs = Members::new();
    for (name, schema) in schemas {
        let Some((path, own)) = source::locate(name) else { continue };
        let short_name = path.rsplit('/').next().unwrap_or_default();
        let facts: Members = flattened(sources.package(&path)?, own)
            .into_iter()
            .filter_map(|field| {
                let fact = fact(field, schema["properties"].get(&field.name)?, short_name);
                (!fact.is_empty()).then(|| (field.name.clone(), fact.into()))
            })
            .collect();
        if !facts.is_empty() {
            structs.insert(name.clone(), facts.into());
        }
    }
    Ok(structs)
}

fn flattened<'p>(package: &'p Package, name: &str) -> Vec<&'p Field> {
    let Some(Declared::Struct(fields)) = package.types.get(name) else { return Vec::new() };
    let parts = fields.iter().flat_map(|field| match field.name.is_empty() {
        true => flattened(package, &field.go_type),
        false => vec![field],
    });
    parts.collect()
}

/// The type if its name cannot be worked out, then `,omitempty` if Go takes zero for absent.
fn fact(field: &Field, schema: &Value, package: &str) -> String {
    let refers = |schema: &Value| schema.get("allOf").or(schema.get("$ref")).is_some();
    let written = field.go_type.trim_start_matches('*');
    let (wrapping, element) = written.split_at(written.rfind(']').map_or(0, |end| end + 1));
    let is_evident = EVIDENT.contains(&element) || refers(schema) || refers(&schema["items"]);
    let name = match element.split_once('.') {
        _ if is_evident => String::new(),
        // Imports are renamed, as `metav1`, and reflection knows only the package's own name.
        Some((import, name)) => {
            format!("{wrapping}{}.{name}", if import.ends_with("v1") { "v1" } else { import })
        }
        None => format!("{wrapping}{package}.{element}"),
    };
    let is_plain = written == field.go_type && written != NOT_NIL_WHEN_EMPTY && !refers(schema);
    let omits = field.omit_empty && is_plain;
    name + if omits { ",omitempty" } else { "" }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn pointers_keep_their_zero_and_named_types_are_noted() {
        let mut package = Package::default();
        package.add(
            "\ntype A struct {\n\t// Not `json:\"this\"`.\n\tB `json:\",inline\"`\n\
             \tMode *Mode `json:\"mode,omitempty\"`\n}\n\
             \ntype B struct {\n\tName string `json:\"name,omitempty\"`\n}\n",
        );
        let fields = flattened(&package, "A").into_iter();
        let facts: Vec<_> = fields.map(|one| (&*one.name, fact(one, &json!({}), "v1"))).collect();
        assert_eq!(facts, [("name", ",omitempty".into()), ("mode", "v1.Mode".into())]);
    }
}
