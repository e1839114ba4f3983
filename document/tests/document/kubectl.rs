//! Replays what kubectl made of each file in corpus/yaml.

use std::path::Path;

use serde_json::Value;

/// kubectl could read these, and refused them for what they say. The validator does that here.
const REFUSED_LATER: [&str; 2] = ["kind-missing.yaml", "label-number.yaml"];

/// kubectl drops the good document before this bad separator; we report it.
const LOST_BEFORE_THE_ERROR: &str = "separator-with-content.yaml";

#[test]
fn every_file_is_read_as_kubectl_read_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/yaml");
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert!(files.len() >= 40);
    for (name, recorded) in files.iter().filter(|(name, _)| !REFUSED_LATER.contains(&name.as_str()))
    {
        let bytes = std::fs::read(folder.join(name)).unwrap();
        let outcomes: Vec<_> = kcel_document::documents(&bytes).collect();
        let before_error = outcomes.iter().map_while(|outcome| outcome.as_ref().ok());
        let sent: Vec<Value> = before_error
            .skip(usize::from(name == LOST_BEFORE_THE_ERROR))
            .map(|document| {
                let mut object: Value = serde_json::from_str(document.json()).unwrap();
                object["metadata"]["namespace"] = "default".into();
                object
            })
            .collect();
        assert_eq!(Value::from(sent), recorded["sent"], "{name}");
        let stderr = recorded["stderr"].as_str().unwrap();
        let was_unreadable = stderr.starts_with("error: error ");
        assert_eq!(outcomes.iter().any(Result::is_err), was_unreadable, "{name}: {outcomes:?}");
    }
}
