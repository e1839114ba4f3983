//! `cargo xtask go-types`: what the published schemas leave out about the Go structs behind them.

mod declarations;
mod source;

use serde_json::{Map, Value, json};

use anyhow::{Context, Result};
use pico_args::Arguments;

use crate::workspace;
use source::{Declared, Field, Package, Sources};

/// Types that a schema's own keywords give away.
const EVIDENT: [&str; 6] = ["string", "bool", "int32", "int64", "float64", "byte"];

/// The server tells an empty list of these, which it refuses, from none, which it fills in.
const NOT_NIL_WHEN_EMPTY: &str = "[]HPAScalingPolicy";

pub fn run(mut args: Arguments) -> Result<()> {
    let version: String = args.free_from_str().context("give a version, such as v0.34.3")?;
    crate::finish(args)?;
    let folder = workspace::root().join("kubernetes");
    let schemas: Map<String, Value> =
        serde_json::from_str(&workspace::read(&folder.join("builtin/data/schemas.json"))?)?;
    let mut sources = Sources::download(&version)?;
    let (mut lines, mut types) = (Vec::new(), Vec::new());
    for (name, schema) in &schemas {
        let Some((path, own)) = source::locate(name) else { continue };
        let short_name = path.rsplit('/').next().unwrap_or_default();
        let facts: Map<String, Value> = flattened(sources.package(&path)?, own)
            .into_iter()
            .filter_map(|field| {
                let fact = fact(field, schema["properties"].get(&field.name)?, short_name);
                (!fact.is_empty()).then(|| (field.name.clone(), fact.into()))
            })
            .collect();
        if !facts.is_empty() {
            lines.push(format!("{}:{}", json!(name), Value::Object(facts)));
        }
        types.push((path, own.to_owned()));
    }
    println!("{} structs", lines.len());
    let facts = format!("{{\n{}\n}}\n", lines.join(",\n"));
    workspace::write(&folder.join("builtin/data/go-types.json"), &facts)?;

    let (meta, api): (Vec<_>, Vec<_>) = declarations::of(types, &mut sources)?
        .into_iter()
        .partition(|line| line.starts_with("meta.") || line.starts_with("types."));
    workspace::write(&folder.join("openapi/data/meta.txt"), &meta.concat())?;
    workspace::write(&folder.join("openapi/data/api.txt"), &api.concat())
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
