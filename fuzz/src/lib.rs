//! What the targets that judge objects share.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use kcel::{Validator, Verdict};

/// Between them, these use every schema keyword and every part of a policy.
const RULES: [&str; 7] = [
    "corpus/objects/edges/crds",
    "corpus/objects/corners/crds",
    "corpus/policies/corners/rules",
    "corpus/policies/semantics/rules/namespaces.yaml",
    "corpus/yaml/crd.yaml",
    "examples/quickstart/crd.yaml",
    "examples/volume/house-rules.yaml",
];

pub static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut builder = Validator::builder().extensions(true);
    for path in RULES.map(|path| repository.join(path)) {
        let mut files = match fs::read_dir(&path) {
            Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
            Err(_) => vec![path],
        };
        files.sort();
        for file in files {
            builder = builder.file(&file.to_string_lossy(), fs::read(&file).unwrap());
        }
    }
    builder.build().unwrap()
});

/// What a user is told, in a form that can be compared.
pub fn told(verdict: &Verdict) -> (bool, Vec<String>, Vec<String>) {
    let causes = verdict.causes().iter().map(ToString::to_string);
    let warnings = verdict.warnings().iter().map(ToString::to_string);
    (verdict.is_allowed(), causes.collect(), warnings.collect())
}
