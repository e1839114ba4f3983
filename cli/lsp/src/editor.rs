//! The files that are open, and what is known of the folders that they are in.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kcel::{Diagnostic, Document, Format};
use kcel_ide::{Environments, Text};
use kcel_input::config::{self, Config};
use kcel_markers::{Modules, Origins};

use crate::Arguments;
use crate::analysis::Analysis;
use crate::workspace::{Home, Workspace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Manifests,
    Config,
    Go,
}

pub struct File {
    pub text: Text,
    pub language: Language,
    pub documents: Vec<Result<Document, Diagnostic>>,
}

pub struct Editor<'a> {
    pub arguments: &'a Arguments,
    /// The editor's workspace folders.
    pub folders: Vec<PathBuf>,
    files: BTreeMap<String, Rc<File>>,
    /// The documents of each, as of when all could last be read.
    readable: BTreeMap<String, Vec<Document>>,
    workspaces: HashMap<Home, Workspace<'a>>,
    pub modules: Modules,
    pub environments: Environments,
    pub analyses: HashMap<String, Rc<Analysis>>,
    /// How often each has changed in a way that others depend on.
    revisions: BTreeMap<String, u64>,
}

impl File {
    pub fn new(name: &str, content: String) -> Self {
        let path = Path::new(name);
        let language = match path.extension().and_then(OsStr::to_str) {
            Some("go") => Language::Go,
            _ if path.ends_with(config::NAME) => Language::Config,
            _ => Language::Manifests,
        };
        let text = Text::new(name, content);
        let documents = match language {
            Language::Manifests => text.documents(Format::of_path(name)).collect(),
            Language::Config | Language::Go => Vec::new(),
        };
        Self { text, language, documents }
    }

    pub fn name(&self) -> &str {
        self.text.name()
    }
}

impl<'a> Editor<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        let (folders, files, readable, workspaces, modules, environments, analyses, revisions) =
            Default::default();
        Self {
            arguments,
            folders,
            files,
            readable,
            workspaces,
            modules,
            environments,
            analyses,
            revisions,
        }
    }

    pub fn file(&self, name: &str) -> Option<Rc<File>> {
        self.files.get(name).cloned()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Opens a file or changes it, and forgets each analysis that this outdates.
    pub fn set(&mut self, file: File) {
        let name = file.name().to_owned();
        self.analyses.remove(&name);
        let mut affects_others = file.language == Language::Go;
        if let Ok(documents) = file.documents.iter().cloned().collect::<Result<Vec<_>, _>>() {
            let home = self.home(&name);
            for (_, workspace) in self.workspaces.iter_mut().filter(|(other, _)| **other == home) {
                affects_others |= workspace.set(&name, documents.clone());
            }
            self.readable.insert(name.clone(), documents);
        }
        if affects_others {
            let is_alike =
                |other: &File| (other.language == Language::Go) == (file.language == Language::Go);
            self.analyses.retain(|other, _| !self.files.get(other).is_some_and(|it| is_alike(it)));
            *self.revisions.entry(name.clone()).or_default() += 1;
        }
        self.files.insert(name, Rc::new(file));
    }

    pub fn close(&mut self, name: &str) {
        self.files.remove(name);
        self.readable.remove(name);
        self.reload();
    }

    /// Forgets all that was read from the disk.
    pub fn reload(&mut self) {
        (self.workspaces, self.modules, self.environments, self.analyses) = Default::default();
    }

    /// It changes when the rules of any other file do.
    pub fn revision_around(&self, name: &str) -> u64 {
        self.revisions.iter().filter(|(other, _)| *other != name).map(|(_, count)| count).sum()
    }

    pub fn workspace(&mut self, name: &str) -> &mut Workspace<'a> {
        let home = self.home(name);
        let is_new = !self.workspaces.contains_key(&home);
        let open = self.readable.iter().filter(|(other, _)| is_new && self.home(other) == home);
        let open: Vec<_> = open.collect();
        self.workspaces.entry(home).or_insert_with_key(|home| {
            let mut workspace = Workspace::load(self.arguments, home);
            open.into_iter()
                .for_each(|(other, documents)| _ = workspace.set(other, documents.clone()));
            workspace
        })
    }

    /// Each CRD that has a part from this file of Go, as it would be generated now.
    pub fn generated_from(&mut self, name: &str) -> Vec<Origins> {
        let mut generated = BTreeMap::new();
        for crd in self.workspace(name).crds() {
            let Some(sources) = self.modules.around(crd.file()) else { continue };
            let open = self.files.values().filter(|file| file.language == Language::Go);
            open.for_each(|file| sources.set(&file.text));
            // A patch for a CRD has its name, and no origins.
            let origins = sources.regenerate(&crd).filter(|origins| origins.reach(name));
            generated.extend(origins.map(|origins| (crd.header().name().to_owned(), origins)));
        }
        generated.into_values().collect()
    }

    /// The folder is the editor's, or that of the configuration if it lies inside. With neither,
    /// nothing is searched.
    fn home(&self, name: &str) -> Home {
        let path = Path::new(name);
        let (path, inside) = match path.parent().filter(|_| path.is_absolute()) {
            Some(parent) => {
                (Some(parent), self.folders.iter().filter(|it| path.starts_with(it)).max())
            }
            // A file that has never been saved.
            None => (self.folders.first().map(PathBuf::as_path), self.folders.first()),
        };
        let nearest = Config::first_of(path.into_iter().flat_map(Path::ancestors));
        let beside = nearest.as_deref().and_then(Path::parent).map(Path::to_owned);
        Home {
            folder: beside.max(inside.cloned()),
            config: self.arguments.selection.config_path(|| nearest),
        }
    }
}
