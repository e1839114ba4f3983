//! Turns the rule sets of `rules/` and `plugins/` into an index, so that a process parses only the definitions that it uses.

mod build {
    pub mod data;
    pub mod releases;
}

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value as Json;

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for folder in ["rules", "plugins"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
    }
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
                if definitions.insert(format!("{name}/{definition}"), json.clone()).is_some() {
                    return Err(format!("{name}/{definition} is defined twice").into());
                }
            }
            for target in set["spec"]["targets"].as_array().into_iter().flatten() {
                let kind =
                    target["kind"].as_str().ok_or_else(|| format!("{name} must target kinds"))?;
                let group = target["group"].as_str().unwrap_or_default();
                let is_plugin = file.starts_with("plugins");
                targets.push((group.to_owned(), kind.to_owned(), is_plugin, set.to_string()));
            }
        }
    }
    let keys = definitions.iter().map(|(name, block)| {
        let [own, all] = [false, true].map(|with_fields| {
            let mut search = KeySearch {
                definitions: &definitions,
                with_fields,
                keys: BTreeSet::new(),
                used: BTreeSet::new(),
            };
            search.block(block, name, false);
            Vec::from_iter(search.keys)
        });
        format!("[&{own:?}, &{all:?}],")
    });
    let keys: String = keys.collect();
    let definitions: Vec<_> =
        definitions.iter().map(|(name, json)| (name, json.to_string())).collect();
    let index = format!(
        "/// A group, a kind, whether a plugin judges it, and the rule set without its definitions.\n\
         const TARGETS: &[(&str, &str, bool, &str)] = &{targets:?};\n\
         /// In order of `SET/NAME`.\n\
         const DEFINITIONS: &[(&str, &str)] = &{definitions:?};\n\
         /// Beside them.\n\
         const KEYS: &[[&[&str]; 2]] = &[{keys}];\n"
    );
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("data.rs"), build::data::tables()?)?;
    Ok(fs::write(folder.join("index.rs"), index)?)
}

/// Finds the keys of a block, and of the blocks in it and those that it uses.
struct KeySearch<'j> {
    definitions: &'j BTreeMap<String, Json>,
    with_fields: bool,
    keys: BTreeSet<&'j str>,
    used: BTreeSet<(String, bool)>,
}

impl<'j> KeySearch<'j> {
    /// `home` is the definition that the block is in.
    fn block(&mut self, block: &'j Json, home: &str, mut is_conditional: bool) {
        self.keys.extend(block.as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
        is_conditional |= block.get("when").is_some() && block["unchecked"] != "otherwise";
        if is_conditional && block.get("default").is_some() {
            // It is filled in with those.
            self.keys.insert("computedDefaults");
        }
        let fields = block["fields"].as_object().filter(|_| self.with_fields).into_iter().flatten();
        let groups = block["groups"].as_array().into_iter().flatten();
        fields
            .map(|(_, field)| field)
            .chain(groups)
            .for_each(|part| self.block(part, home, is_conditional));

        let uses =
            block["use"].as_array().map_or(std::slice::from_ref(&block["use"]), Vec::as_slice);
        for name in uses
            .iter()
            .filter_map(|it| it.as_str().or_else(|| Some(it.as_object()?.keys().next()?)))
        {
            let set = home.split('/').next().unwrap_or_default();
            let name = if name.contains('/') { name.to_owned() } else { format!("{set}/{name}") };
            if let Some(used) = self
                .definitions
                .get(&name)
                .filter(|_| self.used.insert((name.clone(), is_conditional)))
            {
                self.block(used, &name, is_conditional);
            }
        }
    }
}
