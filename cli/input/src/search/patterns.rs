//! `.gitignore`, and `--exclude`, which has the same syntax.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use walkdir::DirEntry;

use super::{Reason, normalised};
use crate::git::Repository;

/// The patterns of `--exclude` and of `.kcel.yaml`.
#[derive(Default)]
pub struct Excludes {
    pub flags: Option<Patterns>,
    pub config: Option<Patterns>,
}

/// The lines of one `.gitignore`, or others like them.
#[derive(Clone)]
pub struct Patterns {
    /// The absolute path that they are relative to.
    folder: PathBuf,
    lines: Gitignore,
}

impl Patterns {
    /// The error has the number of the pattern that is wrong.
    pub fn new(folder: &Path, patterns: &[String]) -> Result<Self, (usize, String)> {
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for (number, pattern) in patterns.iter().enumerate() {
            // Git has no use for `./`, but people write it.
            let line = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            let added = builder.add_line(None, line.unwrap_or(pattern));
            added.map_err(|error| (number, error.to_string()))?;
        }
        let lines = builder.build().map_err(|error| (0, error.to_string()))?;
        Ok(Self { folder: folder.to_owned(), lines })
    }

    /// What cannot be read excludes nothing, as with git.
    fn of_gitignore(folder: &Path) -> Option<Self> {
        let path = Some(folder.join(".gitignore")).filter(|path| path.is_file())?;
        let mut builder = GitignoreBuilder::new("");
        _ = builder.add(path);
        Some(Self { folder: folder.to_owned(), lines: builder.build().ok()? })
    }

    /// `None` if no line speaks of it.
    fn excludes(&self, absolute: &Path, is_folder: bool) -> Option<bool> {
        self.excludes_relative(absolute.strip_prefix(&self.folder).ok()?, is_folder)
    }

    fn excludes_relative(&self, path: &Path, is_folder: bool) -> Option<bool> {
        match self.lines.matched(path, is_folder) {
            Match::None => None,
            matched => Some(matched.is_ignore()),
        }
    }

    /// Whether they exclude a folder, or whatever is in it.
    fn covers(&self, folder: &Path) -> bool {
        let anything = folder.join("\u{1}");
        let mut paths = anything.ancestors().take_while(|path| *path != self.folder);
        paths.any(|path| self.excludes(path, path != anything) == Some(true))
    }
}

/// Follows a walk down through folders.
pub(super) struct Filter<'a> {
    excludes: &'a Excludes,
    /// The absolute path of the folder that was named.
    root: PathBuf,
    /// `None` if the root is itself excluded. It was named, so that must be overruled.
    config: Option<&'a Patterns>,
    /// Those of the folders above the entry, the outermost first.
    gitignores: Vec<Patterns>,
    /// An ignored folder that has been entered for the sake of the tracked files in it.
    entered: Option<PathBuf>,
    /// Git ignores no file that it tracks. It is asked when a pattern first matches.
    tracked: Option<BTreeSet<PathBuf>>,
}

impl<'a> Filter<'a> {
    pub fn new(excludes: &'a Excludes) -> Self {
        let (root, gitignores) = Default::default();
        Self { excludes, root, config: None, gitignores, entered: None, tracked: None }
    }

    /// Why the walk is to leave an entry out, if it is.
    pub fn reason(&mut self, entry: &DirEntry, absolute: &Path) -> Option<Reason> {
        let is_folder = entry.file_type().is_dir();
        if entry.depth() == 0 {
            self.start(absolute);
        } else if self.is_excluded(entry.path(), absolute, is_folder) {
            return Some(Reason::Excluded);
        } else if self.is_ignored(absolute, is_folder) {
            return Some(Reason::Ignored);
        }
        if is_folder {
            self.gitignores.extend(Patterns::of_gitignore(absolute));
        }
        None
    }

    fn start(&mut self, root: &Path) {
        *self = Self { root: root.to_owned(), ..Self::new(self.excludes) };
        self.config = self.excludes.config.as_ref().filter(|patterns| !patterns.covers(root));
        if let Some(repository) = Repository::around(root) {
            let outer =
                root.ancestors().skip(1).take_while(|one| one.starts_with(&repository.root));
            self.gitignores = outer.filter_map(Patterns::of_gitignore).collect();
            self.gitignores.retain(|patterns| !patterns.covers(root));
            self.gitignores.reverse();
        }
    }

    /// A flag may give a path from the working folder or from the one that is searched, or as
    /// reports show it.
    fn is_excluded(&self, shown: &Path, absolute: &Path, is_folder: bool) -> bool {
        let by_flag = self.excludes.flags.as_ref().and_then(|flags| {
            let shown = normalised(shown);
            let others = [
                shown.strip_prefix("/").unwrap_or(&shown),
                absolute.strip_prefix(&self.root).ok()?,
            ];
            let by_others =
                || others.iter().find_map(|path| flags.excludes_relative(path, is_folder));
            flags.excludes(absolute, is_folder).or_else(by_others)
        });
        by_flag.or_else(|| self.config?.excludes(absolute, is_folder)) == Some(true)
    }

    fn is_ignored(&mut self, absolute: &Path, is_folder: bool) -> bool {
        self.gitignores.retain(|patterns| absolute.starts_with(&patterns.folder));
        self.entered.take_if(|folder| !absolute.starts_with(folder));
        let matched =
            self.gitignores.iter().rev().find_map(|one| one.excludes(absolute, is_folder));
        if self.entered.is_none() && matched != Some(true) {
            return false;
        }
        let tracked = self.tracked.get_or_insert_with(|| {
            let repository = Repository::around(&self.root);
            repository.and_then(|one| one.tracked().ok()).into_iter().flatten().collect()
        });
        let is_tracked = tracked
            .range(absolute.to_owned()..)
            .next()
            .is_some_and(|next| next.starts_with(absolute));
        if is_tracked && is_folder {
            self.entered.get_or_insert_with(|| absolute.to_owned());
        }
        !is_tracked
    }
}
