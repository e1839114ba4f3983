//! `cargo xtask go-types`: what the published schemas leave out about the Go structs behind them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pico_args::Arguments;
use serde_json::{Map, Value, json};

use crate::workspace;

/// The Go modules that declare the built-in kinds, by the prefix of their schemas' names.
const MODULES: [(&str, &str); 3] = [
    ("io.k8s.api.", "k8s.io/api"),
    ("io.k8s.apimachinery.", "k8s.io/apimachinery"),
    ("io.k8s.kube-aggregator.", "k8s.io/kube-aggregator"),
];

/// Types that a schema's own keywords give away.
const EVIDENT: [&str; 6] = ["string", "bool", "int32", "int64", "float64", "byte"];

/// A struct's field, or with no name a struct that it embeds.
struct Field {
    name: String,
    go_type: String,
    omit_empty: bool,
}

/// The structs of a package, by name.
type Package = BTreeMap<String, Vec<Field>>;

pub fn run(mut args: Arguments) -> Result<()> {
    let version: String = args.free_from_str().context("give a version, such as v0.34.3")?;
    crate::finish(args)?;
    let folder = workspace::root().join("kubernetes/builtin/data");
    let schemas: Map<String, Value> =
        serde_json::from_str(&workspace::read(&folder.join("schemas.json"))?)?;
    let mut lines = Vec::new();
    for (prefix, module) in MODULES {
        let (source, mut packages) = (download(module, &version)?, BTreeMap::new());
        for (name, schema) in &schemas {
            let Some((path, own)) = name.strip_prefix(prefix).and_then(|it| it.rsplit_once('.'))
            else {
                continue;
            };
            if !packages.contains_key(path) {
                packages.insert(path, read_package(&source.join(path.replace('.', "/")))?);
            }
            let short_name = path.rsplit('.').next().unwrap_or(path);
            let facts: Map<String, Value> = flattened(&packages[path], own)
                .into_iter()
                .filter_map(|field| {
                    let fact = fact(field, schema["properties"].get(&field.name)?, short_name);
                    (!fact.is_empty()).then(|| (field.name.clone(), fact.into()))
                })
                .collect();
            if !facts.is_empty() {
                lines.push(format!("{}:{}", json!(name), Value::Object(facts)));
            }
        }
    }
    println!("{} structs", lines.len());
    workspace::write(&folder.join("go-types.json"), &format!("{{\n{}\n}}\n", lines.join(",\n")))
}

fn download(module: &str, version: &str) -> Result<PathBuf> {
    let mut go = Command::new("go");
    go.args(["mod", "download", "-json", &format!("{module}@{version}")]);
    let output = go.current_dir(std::env::temp_dir()).output().context("cannot run go")?;
    let reply: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(output.status.success(), "cannot download {module}: {}", reply["Error"]);
    Ok(reply["Dir"].as_str().context("go names no folder")?.into())
}

fn read_package(folder: &Path) -> Result<Package> {
    let mut package = Package::new();
    for entry in std::fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let name = entry?.file_name().display().to_string();
        if name.starts_with("types") && !name.ends_with("_test.go") {
            package.extend(structs(&workspace::read(&folder.join(name))?));
        }
    }
    Ok(package)
}

/// The source has been through gofmt, so a field is a line.
fn structs(source: &str) -> Package {
    let declarations = source.split("\ntype ").filter_map(|declaration| {
        let (name, body) = declaration.split_once(" struct {\n")?;
        let lines = body.lines().take_while(|line| *line != "}");
        Some((name.to_owned(), lines.filter_map(field).collect()))
    });
    declarations.collect()
}

fn field(line: &str) -> Option<Field> {
    let (declaration, tags) = line.split_once('`').filter(|_| !line.trim().starts_with("//"))?;
    let mut tag = tags.split_once("json:\"")?.1.split('"').next()?.split(',');
    Some(Field {
        name: tag.next()?.to_owned(),
        go_type: declaration.split_whitespace().last()?.to_owned(),
        omit_empty: tag.any(|option| option == "omitempty"),
    })
}

fn flattened<'p>(package: &'p Package, name: &str) -> Vec<&'p Field> {
    let fields = package.get(name).into_iter().flatten();
    fields
        .flat_map(|field| match field.name.is_empty() {
            true => flattened(package, &field.go_type),
            false => vec![field],
        })
        .collect()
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
    let omits = field.omit_empty && written == field.go_type && !refers(schema);
    name + if omits { ",omitempty" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pointers_keep_their_zero_and_named_types_are_noted() {
        let package = structs(
            "\ntype A struct {\n\t// Not `json:\"this\"`.\n\tB `json:\",inline\"`\n\
             \tMode *Mode `json:\"mode,omitempty\"`\n}\n\
             \ntype B struct {\n\tName string `json:\"name,omitempty\"`\n}\n",
        );
        let fields = flattened(&package, "A").into_iter();
        let facts: Vec<_> = fields.map(|one| (&*one.name, fact(one, &json!({}), "v1"))).collect();
        assert_eq!(facts, [("name", ",omitempty".into()), ("mode", "v1.Mode".into())]);
    }
}
