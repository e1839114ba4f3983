//! Turns `rules/*.yaml` into an index, so that a process parses only the definitions that it uses.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value as Json;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files = fs::read_dir("rules")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();

    let (mut targets, mut definitions) = (Vec::new(), BTreeMap::new());
    for file in files {
        for document in kcel_document::documents(&fs::read(&file)?) {
            let document = document.map_err(|error| format!("{}: {error:?}", file.display()))?;
            let mut set: Json = serde_json::from_str(document.json())?;
            let own = set["spec"].as_object_mut().and_then(|spec| spec.remove("definitions"));
            let name = set["metadata"]["name"].as_str().unwrap_or_default();
            for (definition, json) in own.iter().filter_map(Json::as_object).flatten() {
                if definitions.insert(format!("{name}/{definition}"), json.to_string()).is_some() {
                    return Err(format!("{name}/{definition} is defined twice").into());
                }
            }
            for target in set["spec"]["targets"].as_array().into_iter().flatten() {
                let kind =
                    target["kind"].as_str().ok_or_else(|| format!("{name} must target kinds"))?;
                let group = target["group"].as_str().unwrap_or_default();
                targets.push((group.to_owned(), kind.to_owned(), set.to_string()));
            }
        }
    }
    let definitions: Vec<_> = definitions.into_iter().collect();
    let index = format!(
        "/// The group and name of a kind, and a rule set for it without its definitions.\n\
         const TARGETS: &[(&str, &str, &str)] = &{targets:?};\n\
         /// In order of `SET/NAME`.\n\
         const DEFINITIONS: &[(&str, &str)] = &{definitions:?};\n"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("index.rs"), index)?)
}
