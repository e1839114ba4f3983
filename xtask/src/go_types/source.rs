//! Reading the declarations of Go types. The source has been through gofmt, so a field is a line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

/// The Go modules that declare the built-in kinds, by the prefix of their schemas' names.
const MODULES: [(&str, &str); 3] = [
    ("io.k8s.api.", "k8s.io/api"),
    ("io.k8s.apimachinery.", "k8s.io/apimachinery"),
    ("io.k8s.kube-aggregator.", "k8s.io/kube-aggregator"),
];

#[derive(Clone)]
pub struct Field {
    /// In JSON. An embedded struct whose fields are its owner's has none.
    pub name: String,
    /// `None` for an embedded struct.
    pub go_name: Option<String>,
    pub go_type: String,
    pub omit_empty: bool,
    pub markers: Markers,
}

/// The comment lines above a declaration that start with `+`, without it.
#[derive(Clone, Default)]
pub struct Markers(Vec<String>);

impl Markers {
    fn of<'s>(comments: impl Iterator<Item = &'s str>) -> Self {
        let marker =
            |line: &str| Some(line.trim().strip_prefix("//")?.trim().strip_prefix('+')?.into());
        Self(comments.filter_map(marker).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|marker| marker == name)
    }

    /// Those of each `+name=value`.
    pub fn values<'m>(&'m self, name: &str) -> impl Iterator<Item = &'m str> {
        self.0.iter().filter_map(move |marker| marker.strip_prefix(name)?.strip_prefix('='))
    }
}

#[derive(Clone)]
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
    /// Those of each type.
    pub markers: BTreeMap<String, Markers>,
    /// The type and the text of each string constant.
    pub constants: BTreeMap<String, (String, String)>,
    /// The API group.
    pub group: Option<String>,
    /// The first minor release that does not serve an alpha or beta kind.
    pub removals: BTreeMap<String, u16>,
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

/// The name of the schema of a type.
pub fn schema_name(path: &str, name: &str) -> String {
    format!("io.k8s.{}.{name}", path.trim_start_matches("k8s.io/").replace('/', "."))
}

impl Sources {
    pub fn download(version: &str) -> Result<Self> {
        let modules = MODULES.iter().map(|&(_, module)| Ok((module, download(module, version)?)));
        Ok(Self { modules: modules.collect::<Result<_>>()?, packages: BTreeMap::new() })
    }

    /// The import path of each version of each API group.
    pub fn api_paths(&self) -> Result<Vec<String>> {
        let mut paths = vec!["k8s.io/kube-aggregator/pkg/apis/apiregistration/v1beta1".to_owned()];
        let (module, root) = &self.modules[0];
        for group in std::fs::read_dir(root)? {
            for version in std::fs::read_dir(group?.path()).into_iter().flatten() {
                let folder = version?.path();
                if folder.join("register.go").exists() {
                    paths.push(format!("{module}/{}", folder.strip_prefix(root)?.display()));
                }
            }
        }
        Ok(paths)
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
                let declares = name.starts_with("types")
                    || name == "group_version.go"
                    || path.ends_with("/pkg/types");
                let read = || workspace::read(&folder.join(&name));
                match name.as_str() {
                    "register.go" => package.add_group(&read()?),
                    "zz_generated.prerelease-lifecycle.go" => package.add_removals(&read()?),
                    _ if declares && !name.ends_with("_test.go") => package.add(&read()?),
                    _ => {}
                }
            }
            self.packages.insert(path.to_owned(), package);
        }
        Ok(&self.packages[path])
    }
}

fn download(module: &str, version: &str) -> Result<PathBuf> {
    let mut go = Command::new("go");
    go.env("GOTOOLCHAIN", "auto").args([
        "mod",
        "download",
        "-json",
        &format!("{module}@{version}"),
    ]);
    let output = go.current_dir(std::env::temp_dir()).output().context("cannot run go")?;
    let reply: Value = serde_json::from_slice(&output.stdout)?;
    let folder = reply["Dir"].as_str();
    Ok(folder.with_context(|| format!("cannot download {module}: {}", reply["Error"]))?.into())
}

impl Package {
    /// Takes in one of its files.
    pub fn add(&mut self, source: &str) {
        let parts: Vec<_> = source.split("\ntype ").collect();
        for line in parts[0].lines() {
            let Some((alias, path)) = line.split_once("\"k8s.io/") else { continue };
            let path = format!("k8s.io/{}", path.trim_end_matches('"'));
            let alias = alias.split_whitespace().next_back().filter(|word| *word != "import");
            let name = alias.or(path.rsplit('/').next()).unwrap_or_default().to_owned();
            self.imports.insert(name, path);
        }
        for pair in parts.windows(2) {
            let Some((name, declared)) = declaration(pair[1]) else { continue };
            let above =
                pair[0].lines().rev().take_while(|it| it.is_empty() || it.starts_with("//"));
            self.markers.insert(name.to_owned(), Markers::of(above));
            self.types.insert(name.to_owned(), declared);
        }
        self.constants.extend(source.lines().filter_map(|line| {
            // Either `Name Type = "text"` or `Name = Type("text")`.
            let (head, rest) = line.split_once('"').filter(|(head, _)| head.contains("= "))?;
            let words = head.split([' ', '\t', '=', '(']).filter(|it| !["", "const"].contains(it));
            let [name, of] = words.collect::<Vec<_>>()[..] else { return None };
            let constant = (of.to_owned(), rest.split('"').next()?.to_owned());
            (!name.starts_with("//")).then(|| (name.to_owned(), constant))
        }));
    }

    fn add_group(&mut self, source: &str) {
        let rest = source.split_once("GroupName = \"").map(|(_, rest)| rest);
        self.group = rest.and_then(|rest| rest.split('"').next()).map(str::to_owned);
    }

    fn add_removals(&mut self, source: &str) {
        self.removals.extend(source.split("\nfunc (in *").filter_map(|function| {
            let (name, rest) = function.lines().next()?.split_once(") ")?;
            let minor = function.lines().nth(1)?.trim().strip_prefix("return 1, ")?.parse().ok()?;
            rest.starts_with("APILifecycleRemoved").then(|| (name.to_owned(), minor))
        }));
    }

    /// The package and the name of a type, as this package, which is at `path`, writes it.
    pub fn resolve(&self, path: &str, written: &str) -> Result<(String, String)> {
        let Some((import, name)) = written.split_once('.') else {
            return Ok((path.into(), written.into()));
        };
        let path = self.imports.get(import).with_context(|| format!("no import {import}"))?;
        Ok((path.clone(), name.into()))
    }
}

fn declaration(text: &str) -> Option<(&str, Declared)> {
    let mut lines = text.lines();
    let (name, rest) = lines.next()?.split_once(' ')?;
    let declared = match rest {
        "struct {" => {
            let lines: Vec<_> = lines.take_while(|it| *it != "}").collect();
            let fields = lines.split_inclusive(|line| !line.trim().starts_with("//"));
            Declared::Struct(fields.filter_map(field).collect())
        }
        "struct{}" => Declared::Struct(Vec::new()),
        _ => Declared::Other(rest.split(' ').find(|word| *word != "=")?.to_owned()),
    };
    Some((name, declared))
}

/// From its comments and its own line.
fn field(lines: &[&str]) -> Option<Field> {
    let (line, comments) = lines.split_last()?;
    let (declaration, tags) = line.split_once('`').filter(|_| !line.trim().starts_with("//"))?;
    let mut tag = tags.split_once("json:\"")?.1.split('"').next()?.split(',');
    let mut words = declaration.split_whitespace();
    Some(Field {
        name: tag.next().filter(|name| *name != "-")?.to_owned(),
        go_type: words.next_back()?.to_owned(),
        go_name: words.next().map(str::to_owned),
        omit_empty: tag.any(|option| option == "omitempty"),
        markers: Markers::of(comments.iter().copied()),
    })
}
