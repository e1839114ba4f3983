//! Which files of a folder are manifests.

mod content;
mod patterns;
mod tools;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fs;
use std::path::{Component, Path, PathBuf};

use self::patterns::Filter;
pub(crate) use self::patterns::{Excludes, Patterns};
pub use self::tools::KUSTOMIZE_GROUP;
pub(crate) use self::tools::Tools;
use crate::files::{Input, Inputs, Task};
use crate::parallel;

/// Why a file in a folder is not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Kustomize,
    Chart,
    RuleTest,
    NoManifest,
    Ignored,
    Excluded,
}

/// The files and folders that a search has left out.
#[derive(Default)]
pub struct PassedOver(BTreeMap<Reason, Vec<String>>);

/// The files under `paths`, less those in folders that are excluded or that git ignores.
pub(crate) fn files(paths: &[PathBuf], excludes: &Excludes) -> Inputs {
    let mut passed_over = PassedOver::default();
    let mut filter = Filter::new(excludes);
    let mut inputs = Inputs::find_where(paths, |entry, absolute| {
        let reason = filter.reason(entry, absolute);
        let slash = if entry.file_type().is_dir() { "/" } else { "" };
        reason
            .inspect(|&why| passed_over.add(why, format!("{}{slash}", entry.path().display())))
            .is_none()
    });
    inputs.passed_over = passed_over;
    inputs
}

/// The same, less the files in folders that are no manifests.
pub(crate) fn manifests(paths: &[PathBuf], excludes: &Excludes) -> Inputs {
    let mut inputs = files(paths, excludes);
    let tools = tools_on_disk(&inputs);
    keep_manifests(&mut inputs, &tools);
    inputs
}

/// The files under a path of `--rules`. No rule may be lost, so only what cannot be loaded as it
/// stands is left out: patches, and the templates of a chart that hold no rules.
pub(crate) fn rules(path: &Path, may_hold_rules: impl Fn(&Input) -> bool) -> Inputs {
    let mut inputs = Inputs::find(&[path.to_owned()]);
    let tools = tools_on_disk(&inputs);
    inputs.files.retain(|file| {
        let Some(path) = file.found_at() else { return true };
        let is_template = tools.reason(path) == Some(Reason::Chart);
        !tools.is_patch(path) && (!is_template || may_hold_rules(file) || file.is_readable())
    });
    inputs
}

fn tools_on_disk(inputs: &Inputs) -> Tools {
    let read = |path: &Path| path.is_file().then(|| fs::read(path).ok()).flatten();
    Tools::survey(inputs.files.iter().filter_map(Input::found_at), read)
}

/// A file that was named, and not found, stays.
pub(crate) fn keep_manifests(inputs: &mut Inputs, tools: &Tools) {
    let reason = |task: Task<'_>| {
        let file = task.file();
        tools.reason(file.found_at()?).or_else(|| content::reason(file))
    };
    let mut reasons = Vec::new();
    let Ok(()) = parallel::map(
        inputs.files.iter().map(|file| Task::File(file, &[])),
        |(): &mut (), batch| batch.into_iter().map(reason).collect::<Vec<_>>(),
        |found| {
            reasons.extend(found);
            Ok::<(), Infallible>(())
        },
    );
    let mut reasons = reasons.into_iter();
    inputs.files.retain(|file| {
        let reason = reasons.next().flatten();
        reason.inspect(|&why| inputs.passed_over.add(why, file.name().to_owned())).is_none()
    });
}

impl PassedOver {
    fn add(&mut self, reason: Reason, name: String) {
        self.0.entry(reason).or_default().push(name);
    }

    /// Whether a file is left out for where it is, whatever it holds.
    pub fn covers(&self, file: &str) -> bool {
        let by_place =
            self.0.iter().filter(|(why, _)| ![Reason::RuleTest, Reason::NoManifest].contains(why));
        by_place.flat_map(|(_, names)| names).any(|name| Path::new(file).starts_with(name))
    }

    /// A line or two on them, after a line for each if it is `verbose`.
    pub fn describe(&self, verbose: bool) -> Vec<String> {
        let mut lines = Vec::new();
        if self.0.is_empty() {
            return lines;
        }
        for (reason, names) in self.0.iter().filter(|_| verbose) {
            lines
                .extend(names.iter().map(|name| format!("passed over {name}: {}", reason.words())));
        }
        let count =
            |(reason, names): (&Reason, &Vec<_>)| format!("{} {}", names.len(), reason.words());
        let counts: Vec<_> = self.0.iter().map(count).collect();
        let listing = if verbose { "" } else { " (--verbose lists them)" };
        let has_folders = self.0.values().flatten().any(|name| name.ends_with('/'));
        let what = if has_folders { "files and folders" } else { "files" };
        lines.push(format!("{what} passed over: {}{listing}", counts.join(", ")));
        let commands: Vec<_> = self.0.keys().filter_map(|reason| reason.command()).collect();
        if !commands.is_empty() {
            lines.push(format!("to check them, run {}", commands.join(" and ")));
        }
        lines
    }
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::Kustomize => "for kustomize",
            Self::Chart => "of a Helm chart",
            Self::RuleTest => "with rule tests",
            Self::NoManifest => "with no apiVersion or kind",
            Self::Ignored => "in .gitignore",
            Self::Excluded => "excluded",
        }
    }

    fn command(self) -> Option<&'static str> {
        match self {
            Self::Kustomize => Some("`kustomize build DIR | kcel validate -`"),
            Self::Chart => Some("`helm template CHART | kcel validate -`"),
            Self::RuleTest => Some("`kcel test`"),
            Self::NoManifest | Self::Ignored | Self::Excluded => None,
        }
    }
}

/// Without `.` and `..`, going by its text alone.
pub fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
