//! Holds `kcel validate` to what kubectl and a server made of each file in corpus/yaml.

use serde_json::Value;

use crate::support::{Folder, repository};

/// kubectl drops the good document before this bad separator; we judge it.
const LOST_BEFORE_THE_ERROR: &str = "separator-with-content.yaml";

#[test]
fn every_file_ends_as_it_did_with_kubectl() {
    let corpus = repository().join("corpus/yaml");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("expected.json")).unwrap()).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert!(files.len() >= 40);
    let folder = Folder::new();
    crate::support::copy_tree(&corpus, folder.path());
    for (name, recorded) in files {
        let run =
            folder.run(&format!("validate --rules crd.yaml --output json --show-stored {name}"));
        let is_empty = recorded["stderr"] == "error: no objects passed to create";
        assert_eq!(
            run.status,
            if is_empty { 2 } else { recorded["exit"].as_i64().unwrap() as i32 },
            "{name}"
        );
        // kubectl stops at the first error.
        let lines = run.lines().into_iter().skip(usize::from(name == LOST_BEFORE_THE_ERROR));
        let stored: Value = lines.map_while(|line| line.get("stored").cloned()).collect();
        assert_eq!(stored, recorded["stored"], "{name}");
    }
}
