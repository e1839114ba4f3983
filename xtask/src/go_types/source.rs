//! Reading the declarations of Go types. The source has been through gofmt, so a field is a line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

/// The Go modules that declare the built-in kinds, by the prefix of their schemas' names.
const MODULES: [(&str, &str); 3] = [
    ("io.k8s.api.", "k8s.io/api"),
    ("io.k8s.apimachinery.", "k8s.io/apimachinery"),
    ("io.k8s.kube-aggregator.", "k8s.io/kube-aggregator"),
];

pub struct Field {
    /// In JSON. An embedded struct whose fields are its owner's has none.
    pub name: String,
    /// `None` for an embedded struct.
    pub go_name: Option<String>,
    pub go_type: String,
    pub omit_empty: bool,
}

pub enum Declared {
    Struct(Vec<Field>),
    /// With its underlying type.
    Other(String),
}

#[derive(Default)]
pub struct Package {
    pub types: BTreeMap<String, Declared>,
    /// Import paths, by the names that the package's files give them.
    pub imports: BTreeMap<String, String>,
}

pub struct Sources {
    modules: Vec<(&'static str, PathBuf)>,
    packages: BTreeMap<String, Package>,
}

/// The import path and the name of the type that a schema stands for.
pub fn locate(schema: &str) -> Option<(String, &str)> {
    MODULES.iter().find_map(|(prefix, module)| {
        let (path, name) = schema.strip_prefix(prefix)?.rsplit_once('.')?;
        Some((format!("{module}/{}", path.replace('.', "/")), name))
    })
}

impl Sources {
    pub fn download(version: &str) -> Result<Self> {
        let modules = MODULES.iter().map(|&(_, module)| Ok((module, download(module, version)?)));
        Ok(Self { modules: modules.collect::<Result<_>>()?, packages: BTreeMap::new() })
    }

    pub fn package(&mut self, path: &str) -> Result<&Package> {
        if !self.packages.contains_key(path) {
            let folder = self.modules.iter().find_map(|(module, folder)| {
                Some(folder.join(path.strip_prefix(module)?.strip_prefix('/')?))
            });
            let folder = folder.with_context(|| format!("no module has {path}"))?;
            let mut package = Package::default();
            for entry in std::fs::read_dir(&folder).with_context(|| path.to_owned())? {
                let name = entry?.file_name().display().to_string();
                let declares = name.starts_with("types") || name == "uid.go";
                if declares && !name.ends_with("_test.go") {
                    package.add(&workspace::read(&folder.join(name))?);
                }
            }
            self.packages.insert(path.to_owned(), package);
        }
        Ok(&self.packages[path])
    }
}

fn download(module: &str, version: &str) -> Result<PathBuf> {
    let mut go = Command::new("go");
    go.args(["mod", "download", "-json", &format!("{module}@{version}")]);
    let output = go.current_dir(std::env::temp_dir()).output().context("cannot run go")?;
    let reply: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(output.status.success(), "cannot download {module}: {}", reply["Error"]);
    Ok(reply["Dir"].as_str().context("go names no folder")?.into())
}

impl Package {
    /// Takes in one of its files.
    pub fn add(&mut self, source: &str) {
        let mut parts = source.split("\ntype ");
        for line in parts.next().unwrap_or_default().lines() {
            let Some((alias, path)) = line.split_once("\"k8s.io/") else { continue };
            let path = format!("k8s.io/{}", path.trim_end_matches('"'));
            let alias = alias.split_whitespace().next_back().filter(|word| *word != "import");
            let name = alias.or(path.rsplit('/').next()).unwrap_or_default().to_owned();
            self.imports.insert(name, path);
        }
        self.types.extend(parts.filter_map(|declaration| {
            let mut lines = declaration.lines();
            let (name, rest) = lines.next()?.split_once(' ')?;
            let declared = match rest {
                "struct {" => {
                    Declared::Struct(lines.take_while(|it| *it != "}").filter_map(field).collect())
                }
                "struct{}" => Declared::Struct(Vec::new()),
                _ => Declared::Other(rest.split(' ').find(|word| *word != "=")?.to_owned()),
            };
            Some((name.to_owned(), declared))
        }));
    }
}

fn field(line: &str) -> Option<Field> {
    let (declaration, tags) = line.split_once('`').filter(|_| !line.trim().starts_with("//"))?;
    let mut tag = tags.split_once("json:\"")?.1.split('"').next()?.split(',');
    let mut words = declaration.split_whitespace();
    Some(Field {
        name: tag.next().filter(|name| *name != "-")?.to_owned(),
        go_type: words.next_back()?.to_owned(),
        go_name: words.next().map(str::to_owned),
        omit_empty: tag.any(|option| option == "omitempty"),
    })
}
