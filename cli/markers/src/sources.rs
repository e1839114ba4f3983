//! The Go packages of a module, read when they are first needed.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use kcel::Document;
use kcel_ide::Text;

use crate::go::{Declaration, File};
use crate::origins::Origins;
use crate::walk;

const MODULE_FILE: &str = "go.mod";
const PASSED_OVER: [&str; 3] = ["vendor", "testdata", "node_modules"];

/// A module, and those in folders below it.
pub struct Sources {
    /// Each one's path, and its folder.
    modules: Vec<(String, PathBuf)>,
    /// The folders that are named as a version of an API is.
    versions: Vec<PathBuf>,
    packages: HashMap<PathBuf, Vec<Arc<File>>>,
}

/// A declaration, with its file.
pub type Declared = (Arc<File>, Arc<Declaration>);

impl Sources {
    /// The folder of the nearest module above a file, within its repository.
    pub(crate) fn root_of(file: &Path) -> Option<PathBuf> {
        let depth = std::path::absolute(file).ok()?.ancestors().count();
        let mut folder = file.is_file().then(|| file.parent())??.to_owned();
        for _ in 0..depth {
            if folder.join(MODULE_FILE).is_file() {
                return Some(folder);
            }
            if folder.join(".git").exists() {
                break;
            }
            // The names of files stay as the user gave them, whether or not they are absolute.
            if folder.file_name().is_some() { _ = folder.pop() } else { folder.push("..") }
        }
        None
    }

    pub(crate) fn new(root: &Path) -> Self {
        let (mut modules, mut versions) = (Vec::new(), Vec::new());
        let mut walk = WalkBuilder::new(if root == "" { Path::new(".") } else { root });
        walk.filter_entry(|entry| !PASSED_OVER.iter().any(|name| entry.file_name() == *name));
        for entry in walk.sort_by_file_name(Ord::cmp).build().flatten() {
            let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
            match entry.file_name().as_encoded_bytes() {
                [b'v', b'0'..=b'9', ..] if path.is_dir() => versions.push(path.to_owned()),
                name if name == MODULE_FILE.as_bytes() => modules.extend(module(path)),
                _ => {}
            }
        }
        Self { modules, versions, packages: HashMap::new() }
    }

    /// Takes a file as it is in an editor.
    pub fn set(&mut self, text: &Text) {
        let Some(folder) = Path::new(text.name()).parent() else { return };
        let files = self.package(folder);
        files.retain(|it| it.text.name() != text.name() || it.text.content() == text.content());
        if files.iter().all(|it| it.text.name() != text.name()) {
            files.push(Arc::new(File::read(text.clone())));
        }
    }

    /// `None` unless the module declares the CRD's kind, in its group.
    pub(crate) fn origins(&mut self, crd: &Document) -> Option<Origins> {
        self.find(crd, walk::Mode::AsGenerated)
    }

    /// The origins of the CRD with the rules, bounds and fields that Go has now.
    pub fn regenerate(&mut self, crd: &Document) -> Option<Origins> {
        self.find(crd, walk::Mode::Regenerate)
    }

    fn find(&mut self, crd: &Document, mode: walk::Mode) -> Option<Origins> {
        let header = crd.header();
        let (_, group) = header.name().split_once('.')?;
        let mut folders = self.versions.clone();
        folders.retain(|folder| {
            header.kind() == "CustomResourceDefinition"
                && self.package(folder).iter().any(|file| file.group.as_deref() == Some(group))
        });
        folders.first()?;
        walk::crd(self, &folders, serde_json::from_str(crd.json()).ok()?, mode)
    }

    /// The type that `file` calls `name`, unless it is built in or of another module.
    pub(crate) fn resolve(&mut self, file: &File, name: &str) -> Option<Declared> {
        let Some((package, name)) = name.split_once('.') else {
            return self.find_in(Path::new(file.text.name()).parent()?, name);
        };
        let import = Path::new(file.imports.get(package)?);
        let within = |(path, folder): &(String, PathBuf)| {
            Some((path.len(), folder.join(import.strip_prefix(path).ok()?)))
        };
        self.find_in(&self.modules.iter().filter_map(within).max()?.1, name)
    }

    pub(crate) fn find_in(&mut self, folder: &Path, name: &str) -> Option<Declared> {
        let mut files = self.package(folder).iter();
        files.find_map(|file| Some((file.clone(), file.types.get(name)?.clone())))
    }

    fn package(&mut self, folder: &Path) -> &mut Vec<Arc<File>> {
        self.packages.entry(folder.to_owned()).or_insert_with(|| {
            let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
            let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
            paths.sort();
            let read = |path: &PathBuf| {
                let name =
                    path.to_str().filter(|it| it.ends_with(".go") && !it.ends_with("_test.go"))?;
                let content = path.is_file().then(|| fs::read_to_string(path).ok())??;
                Some(Arc::new(File::read(Text::new(name, content))))
            };
            paths.iter().filter_map(read).collect()
        })
    }
}

fn module(file: &Path) -> Option<(String, PathBuf)> {
    let text = file.is_file().then(|| fs::read_to_string(file).ok())??;
    let path = text.lines().find_map(|line| line.strip_prefix("module "))?;
    Some((path.split_whitespace().next()?.trim_matches('"').to_owned(), file.parent()?.to_owned()))
}
