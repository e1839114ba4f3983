//! The manifests of a git revision.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use kcel::Diagnostic;
use kcel_report::failure::error;

use crate::files::{Input, Inputs, has_known_extension};
use crate::git::Repository;
use crate::search::{self, Tools};

/// Those of the whole of each repository that holds one of `paths`, since an object may have moved;
/// or else of the one that holds the working folder.
pub(super) fn manifests(revision: &str, paths: &[PathBuf]) -> Result<Inputs, Diagnostic> {
    let around = |path: &Path| Repository::around(&fs::canonicalize(path).ok()?);
    let mut repositories: BTreeSet<_> = paths.iter().filter_map(|path| around(path)).collect();
    if repositories.is_empty() {
        let none =
            || error("--old-ref needs a git repository, around the paths or the working folder");
        repositories.insert(around(Path::new(".")).ok_or_else(none)?);
    }
    let (mut inputs, mut for_tools) = (Inputs::default(), HashMap::new());
    for repository in repositories {
        let unreadable = |cause| {
            let root = repository.root.display();
            error(format!("cannot read the revision {revision:?} of {root}: {cause}"))
                .with_help("a shallow or partial clone, as in CI, must fetch it first; a remote's branch is `origin/main`")
        };
        let commit = repository.commit(revision).map_err(unreadable)?;
        let mut blobs = repository.blobs(&commit).map_err(unreadable)?;
        blobs.retain(|blob| {
            has_known_extension(blob.path.as_ref()) || Tools::may_read(blob.path.as_ref())
        });
        let read = repository.read(&blobs, |blob, contents| {
            let path = repository.root.join(&blob.path);
            if Tools::may_read(&path) {
                for_tools.insert(path.clone(), contents.clone());
            }
            let file = Input::in_memory(format!("{revision}:{}", blob.path), contents).found(path);
            inputs.files.extend(file.may_hold(&["apiVersion"]).unwrap_or(true).then_some(file));
        });
        read.map_err(unreadable)?;
    }
    let found = inputs.files.iter().filter_map(Input::found_at);
    let tools = Tools::survey(found, |path| for_tools.get(path).cloned());
    search::keep_manifests(&mut inputs, &tools);
    Ok(inputs)
}
