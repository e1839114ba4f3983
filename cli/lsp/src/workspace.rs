//! The rules of one folder under one `.kcel.yaml`, with open files in place of those on disk.

use std::collections::{BTreeMap, HashMap};
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use kcel::{Diagnostic, Document, Lookups, Validator, ValidatorBuilder};
use kcel_input::config::Config;
use kcel_input::project::Project;
use kcel_input::rules;
use kcel_input::search::{PassedOver, normalised};

use crate::Arguments;

pub const CRD: &str = "CustomResourceDefinition";

/// The documents of each open file, as of when it could last be read.
type Unsaved = BTreeMap<String, Vec<Document>>;

/// What a file is judged with: the folder to search, and its configuration.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Home {
    pub folder: Option<PathBuf>,
    pub config: Option<PathBuf>,
}

pub type Loaded = Result<Rc<Validator>, Vec<Diagnostic>>;

pub struct Workspace<'a> {
    arguments: &'a Arguments,
    folder: Option<PathBuf>,
    pub project: Project,
    /// Why the configuration is not heeded, if it is not.
    pub problem: Option<Diagnostic>,
    pub passed_over: PassedOver,
    /// The rules in the folder, and the objects that they look up.
    found: Vec<Document>,
    /// By a path of `rules`.
    bundles: HashMap<PathBuf, Result<Vec<Document>, Vec<Diagnostic>>>,
    unsaved: Unsaved,
    lookups: Option<Lookups>,
    /// For manifests, with what is wrong with the configured rules.
    validator: Option<(Loaded, Vec<Diagnostic>)>,
    /// By a test's `rules` and `extensions`.
    for_tests: HashMap<(Vec<PathBuf>, bool), Loaded>,
}

impl<'a> Workspace<'a> {
    pub fn load(arguments: &'a Arguments, home: &Home) -> Self {
        let config = home.config.as_deref().map(Config::read).transpose();
        let project = config.and_then(|it| arguments.selection.project_of(it.unwrap_or_default()));
        let (problem, project) = (project.as_ref().err().cloned(), project.unwrap_or_default());
        let mut inputs = project.manifests(home.folder.as_slice());
        let mut workspace = Self {
            arguments,
            folder: home.folder.clone(),
            project,
            problem,
            passed_over: std::mem::take(&mut inputs.passed_over),
            found: rules::rules_among(&inputs),
            bundles: HashMap::new(),
            unsaved: Unsaved::new(),
            lookups: None,
            validator: None,
            for_tests: HashMap::new(),
        };
        let needed = rules::looked_up(workspace.lookups(), &inputs);
        workspace.found.extend(needed);
        workspace
    }

    /// Takes a file's documents from the editor. Gives whether others may now be judged differently.
    pub fn set(&mut self, file: &str, documents: Vec<Document>) -> bool {
        let before = self.unsaved.insert(file.to_owned(), documents.clone());
        let saved = self.bundles.values().flatten().flatten().chain(&self.found);
        let before =
            before.unwrap_or_else(|| saved.filter(|it| it.file() == file).cloned().collect());
        // A moved line matters too, since diagnostics point at rules.
        let has_rules = before.iter().chain(&documents).any(rules::holds_rules);
        self.lookups.take_if(|_| has_rules);
        let has_changed =
            has_rules || before.iter().chain(&documents).any(|it| self.lookups().includes(it));
        if has_changed {
            self.validator = None;
            self.for_tests.clear();
        }
        has_changed
    }

    /// It knows the built-in kinds alone.
    pub fn builder(&self, extensions: bool) -> ValidatorBuilder {
        let mut cluster = self.arguments.cluster;
        cluster.extensions |= extensions;
        let builder = self.project.builder(cluster, self.arguments.unknown_fields);
        builder.namespace(self.project.namespace(None)).lazy(true)
    }

    /// As `kcel validate` has it for the folder. If the configured rules do not load, it has as much
    /// of them as does, and comes with the reasons.
    pub fn validator(&mut self) -> (Loaded, Vec<Diagnostic>) {
        if let Some(known) = &self.validator {
            return known.clone();
        }
        let bundled = self.bundled(self.builder(false), &[]);
        let strict = bundled.and_then(|builder| build(self.learn(builder, &self.found)));
        let loaded = match strict {
            Ok(validator) => (Ok(validator), Vec::new()),
            Err(problems) => (build(self.learning()), problems),
        };
        self.validator.insert(loaded).clone()
    }

    /// As `kcel test` has it for a suite.
    pub fn for_test(&mut self, paths: &[PathBuf], extensions: bool) -> Loaded {
        let key = (paths.to_vec(), extensions);
        if let Some(known) = self.for_tests.get(&key) {
            return known.clone();
        }
        let loaded = self.bundled(self.builder(extensions).lazy(false), paths).and_then(build);
        self.for_tests.entry(key).or_insert(loaded).clone()
    }

    /// Whether reading it would search a folder outside this one.
    pub fn leads_outside(&self, path: &Path) -> bool {
        path.is_dir() && self.folder.as_ref().is_none_or(|it| !absolute(path).starts_with(it))
    }

    /// Those on disk. Of two with one name, the later counts.
    pub fn crds(&mut self) -> Vec<Document> {
        let mut all = self.saved();
        all.retain(|it| it.header().kind() == CRD);
        all
    }

    fn saved(&mut self) -> Vec<Document> {
        let paths = self.project.rules(&self.arguments.rules);
        let configured = paths.iter().filter_map(|path| self.bundle(path).ok()).flatten();
        let configured: Vec<_> = configured.collect();
        configured.into_iter().chain(self.found.iter().cloned()).collect()
    }

    fn lookups(&mut self) -> &Lookups {
        let lookups = self.lookups.take().unwrap_or_else(|| self.learning().lookups().clone());
        self.lookups.insert(lookups)
    }

    /// With whatever can be loaded.
    fn learning(&mut self) -> ValidatorBuilder {
        let all = self.saved();
        self.learn(self.builder(false), &all)
    }

    fn learn(&self, builder: ValidatorBuilder, saved: &[Document]) -> ValidatorBuilder {
        let saved = saved.iter().filter(|it| !self.unsaved.contains_key(it.file()));
        let open = self.unsaved.iter().filter(|(file, _)| !self.passed_over.covers(file));
        saved
            .chain(open.flat_map(|(_, it)| it))
            .cloned()
            .fold(builder, ValidatorBuilder::learn_from)
    }

    /// Adds the configured rules, and those of `paths`.
    fn bundled(
        &mut self,
        builder: ValidatorBuilder,
        paths: &[PathBuf],
    ) -> Result<ValidatorBuilder, Vec<Diagnostic>> {
        let configured = self.project.rules(&self.arguments.rules);
        configured.iter().chain(paths).try_fold(builder, |builder, path| {
            Ok(builder.bundle(&path.display().to_string(), self.bundle(path)?))
        })
    }

    fn bundle(&mut self, path: &Path) -> Result<Vec<Document>, Vec<Diagnostic>> {
        let saved =
            self.bundles.entry(absolute(path)).or_insert_with_key(|path| rules::bundle_at(path));
        let by_file = saved.as_ref().map_err(Clone::clone)?.chunk_by(|a, b| a.file() == b.file());
        let current =
            by_file.flat_map(|saved| self.unsaved.get(saved[0].file()).map_or(saved, |it| it));
        Ok(current.cloned().collect())
    }
}

fn absolute(path: &Path) -> PathBuf {
    normalised(&path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub fn build(builder: ValidatorBuilder) -> Loaded {
    builder.build().map(Rc::new).map_err(|error| error.diagnostics().to_vec())
}
