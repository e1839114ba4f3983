//! The stored objects that `--old` and `--old-ref` give.

mod revision;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use clap::Args;
use kcel::{Diagnostic, Document, Header, Severity, Validator};
use kcel_advice::old::{Home, unmatched};
use kcel_report::failure::Failure;

use crate::files::{Input, Inputs};
use crate::git::Repository;
use crate::project::Project;
use crate::rules::{self, Crds};

/// Flags that make an update of a create. Together they are the group `before`.
#[derive(Args, Clone, Debug, Default)]
#[group(id = "before", multiple = false)]
pub struct Before {
    /// Make an update of each object that is also here (same group, kind, namespace and name); may be repeated
    #[arg(long, value_name = "PATH")]
    old: Vec<PathBuf>,

    /// The same, with the objects of a git revision, such as origin/main
    #[arg(long, value_name = "GIT_REF")]
    old_ref: Option<String>,
}

/// A kind and a name.
type Name = [String; 2];

pub struct OldObjects<'a> {
    before: &'a Before,
    by_name: HashMap<Name, Namesakes>,
    /// By namespace and name: the keys of the one that a Scale of that name scales.
    scalable: HashMap<[String; 2], (Name, Home)>,
    files: Vec<OldFile>,
    /// The number of each of those, by its path.
    by_path: HashMap<PathBuf, usize>,
    /// The absolute path of each new file, by its name. A stream has none.
    new_files: HashMap<&'a str, PathBuf>,
    default_namespace: &'a str,
    notices: Vec<Diagnostic>,
}

#[derive(Default)]
struct Namesakes {
    /// A repository for several clusters has one object in several files. They are in the files' order.
    by_home: HashMap<Home, Vec<Old>>,
    /// Of the new objects of this name that had no old one, the first in sorted order.
    unpaired: Mutex<Option<Home>>,
}

struct Old {
    position: usize,
    file: usize,
    document: Document,
    is_paired: AtomicBool,
    /// Whether a new object elsewhere was taken for a copy of it, and so not for an update.
    is_copied: AtomicBool,
}

struct OldFile {
    path: PathBuf,
    /// The objects that the file at that path has today.
    now: OnceLock<HashSet<(Name, Home)>>,
}

impl Before {
    /// The old objects for `inputs`, which were found under `paths`.
    pub fn read<'a>(
        &'a self,
        project: &Project,
        paths: &[PathBuf],
        inputs: &'a Inputs,
        default_namespace: &'a str,
    ) -> Result<OldObjects<'a>, Failure> {
        let old = match &self.old_ref {
            Some(name) => revision::manifests(name, paths)?,
            None => project.manifests(&self.old),
        };
        let paths = old.files.iter().map(|file| file.absolute_path().unwrap_or_default());
        let files: Vec<_> = paths.map(|path| OldFile { path, now: OnceLock::new() }).collect();
        let numbers: HashMap<&str, usize> = old.files.iter().map(Input::name).zip(0..).collect();
        let new_files = inputs.files.iter().take_while(|_| !old.files.is_empty());
        let mut all = OldObjects {
            before: self,
            by_name: HashMap::new(),
            scalable: HashMap::new(),
            by_path: files.iter().map(|file| file.path.clone()).zip(0..).collect(),
            files,
            new_files: new_files
                .filter_map(|new| Some((new.name(), new.absolute_path()?)))
                .collect(),
            default_namespace,
            notices: Vec::new(),
        };
        let (mut documents, mut problems) = rules::read_documents(&old, Crds::AtOnce);
        // A line of JSON Lines comes as it stands, broken or not.
        problems.extend(documents.extract_if(.., |one| one.members().is_none()).map(|document| {
            let message = "invalid JSON: a line of --old must be one whole object";
            Diagnostic::new(Severity::Error, message).at(document.locate(""))
        }));
        match self.old_ref {
            None if !problems.is_empty() => return Err(problems.into()),
            None => all.notices.extend(documents.iter().flat_map(Document::notices)),
            // The past cannot be mended, and the change may be what mends it.
            Some(_) => all.notices = all.advice_on_unreadable(&problems, &numbers),
        }
        for (position, document) in documents.into_iter().enumerate() {
            let (name, home) = all.keys(&document.header());
            let file = numbers[document.file()];
            let candidates = all.by_name.entry(name).or_default().by_home.entry(home).or_default();
            // Of two in one file, the later counts.
            candidates.pop_if(|earlier| earlier.file == file);
            candidates.push(Old {
                position,
                file,
                document,
                is_paired: false.into(),
                is_copied: false.into(),
            });
        }
        Ok(all)
    }
}

impl OldObjects<'_> {
    /// Finds those that a Scale can be for. Of two with one name, the first counts.
    pub fn note_scalable(&mut self, validator: &Validator) {
        let mut all: Vec<_> = self.all().collect();
        all.sort_by_key(|old| old.position);
        let mut scalable = HashMap::new();
        for header in all.into_iter().map(|old| old.document.header()) {
            if validator.has_subresource(header.api_version(), header.kind(), "scale") {
                let (name, home) = self.keys(&header);
                scalable.entry([home[1].clone(), name[1].clone()]).or_insert((name, home));
            }
        }
        self.scalable = scalable;
    }

    /// The JSON of the one with the same group, kind, namespace and name; for a Scale, of what it
    /// scales. Of several, it is that with the most similar path, and then the last.
    pub fn pair(&self, new: &Document, header: &Header<'_>) -> Option<&str> {
        if self.by_name.is_empty() || header.name().is_empty() {
            return None;
        }
        let (mut name, mut home) = self.keys(header);
        let is_scale = (header.group(), header.kind()) == ("autoscaling", "Scale");
        if is_scale && let Some(scaled) = self.scalable.get(&[home[1].clone(), name[1].clone()]) {
            (name, home) = scaled.clone();
        }
        let namesakes = self.by_name.get(&name)?;
        let Some(candidates) = namesakes.by_home.get(&home) else {
            let mut first = namesakes.unpaired.lock().unwrap_or_else(PoisonError::into_inner);
            *first = first.take().into_iter().chain([home]).min();
            return None;
        };
        let path = self.new_files.get(new.file()).filter(|_| !is_scale);
        let rank = |old: &&Old| path.map(|path| similarity(path, &self.file_of(old).path));
        let own_file = path.and_then(|path| self.by_path.get(path));
        let nearest =
            match own_file.map(|file| candidates.binary_search_by_key(file, |old| old.file)) {
                Some(Ok(own)) => &candidates[own],
                _ => candidates.iter().max_by_key(rank)?,
            };
        let is_original = |old: &Old| path.is_some_and(|path| self.was_copied_to(path, old));
        let old = match is_original(nearest) {
            false => Some(nearest),
            true => candidates.iter().filter(|old| !is_original(old)).max_by_key(rank),
        };
        old.map_or(&nearest.is_copied, |old| &old.is_paired).store(true, Ordering::Relaxed);
        Some(old?.document.json())
    }

    /// What reading them has lost.
    pub fn notices(&self) -> &[Diagnostic] {
        &self.notices
    }

    /// Advice on new objects that may be meant as updates, and were judged as new.
    pub fn misses(&self) -> Vec<Diagnostic> {
        let mut misses = Vec::new();
        let judged = self.judged_paths();
        for (name, namesakes) in &self.by_name {
            let unpaired = namesakes.unpaired.lock().unwrap_or_else(PoisonError::into_inner);
            for (home, candidates) in &namesakes.by_home {
                let copied = candidates.iter().filter(|old| old.is_copied.load(Ordering::Relaxed));
                misses.extend(copied.map(|old| (old.position, copy(name, &old.document))));
                // Most of a revision has nothing to do with the files that are judged.
                let is_relevant = |old: &&Old| {
                    self.before.old_ref.is_none() || judged.contains(&*self.file_of(old).path)
                };
                if let Some(new_home) = &*unpaired
                    && !candidates.iter().any(|old| old.is_paired.load(Ordering::Relaxed))
                    && let Some(old) = candidates.iter().rfind(is_relevant)
                {
                    misses.push((old.position, near_miss(&old.document, home, new_home)));
                }
            }
        }
        misses.sort_by_key(|(position, _)| *position);
        misses.into_iter().map(|(_, advice)| advice).collect()
    }

    /// Advice if `--old` has made no update at all. A change to a repository may well make none.
    pub fn unused(&self) -> Option<Diagnostic> {
        let is_used = self.all().any(|old| old.is_paired.load(Ordering::Relaxed));
        (!self.before.old.is_empty() && !is_used).then(|| kcel_advice::old::unused("--old"))
    }

    /// Whether an object of the revision is still where it was, in another folder than `new`. That
    /// is how one gets from a staging cluster's folder to that of production, where it is new.
    fn was_copied_to(&self, new: &Path, old: &Old) -> bool {
        let file = self.file_of(old);
        let read = || {
            let bytes = fs::read(&file.path).unwrap_or_default();
            let documents = Document::read(&file.path.to_string_lossy(), &bytes).flatten();
            documents.map(|document| self.keys(&document.header())).collect()
        };
        self.before.old_ref.is_some()
            && file.path.parent() != new.parent()
            && Repository::around(new).is_some_and(|one| file.path.starts_with(one.root))
            && file.now.get_or_init(read).contains(&self.keys(&old.document.header()))
    }

    /// On each problem in an earlier form of a file that is judged.
    fn advice_on_unreadable(
        &self,
        problems: &[Diagnostic],
        numbers: &HashMap<&str, usize>,
    ) -> Vec<Diagnostic> {
        let judged = self.judged_paths();
        let advise = |problem: &Diagnostic| {
            let place = problem.location()?;
            judged.contains(&*self.files[*numbers.get(place.file())?].path).then(|| {
                let message = "this old document cannot be read, so no object is an update of it";
                unmatched(message).at(place.clone()).with_note(problem.message())
            })
        };
        problems.iter().filter_map(advise).collect()
    }

    fn judged_paths(&self) -> HashSet<&Path> {
        self.new_files.values().map(PathBuf::as_path).collect()
    }

    fn all(&self) -> impl Iterator<Item = &Old> {
        self.by_name.values().flat_map(|namesakes| namesakes.by_home.values().flatten())
    }

    fn file_of(&self, old: &Old) -> &OldFile {
        &self.files[old.file]
    }

    fn keys(&self, header: &Header<'_>) -> (Name, Home) {
        let namespace = Some(header.namespace()).filter(|namespace| !namespace.is_empty());
        let home = [header.group(), namespace.unwrap_or(self.default_namespace)];
        ([header.kind(), header.name()].map(str::to_owned), home.map(str::to_owned))
    }
}

/// How many parts two paths share at their starts, and then at their ends.
fn similarity(a: &Path, b: &Path) -> (usize, usize) {
    let is_same = |(a, b): &(_, _)| a == b;
    let start = a.iter().zip(b).take_while(is_same).count();
    (start, a.iter().rev().zip(b.iter().rev()).take_while(is_same).count())
}

fn copy([kind, name]: &Name, document: &Document) -> Diagnostic {
    let message =
        format!("the {kind} {name:?} is still here, so a copy in another folder was judged as new");
    unmatched(message).at(document.locate("metadata.name"))
}

fn near_miss(document: &Document, old: &Home, new: &Home) -> Diagnostic {
    let advice = kcel_advice::old::near_miss(document, old, new);
    match old[0] == new[0] {
        true => advice.with_help("--namespace gives the namespace of objects that name none"),
        false => advice,
    }
}
