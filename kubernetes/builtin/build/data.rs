//! Turns the files of `data/` into tables with a row for each run of releases, so that a process
//! parses only the types that it uses, and only as its release has them.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;

use kcel_value::Release;
use serde_json::{Map, Value as Json};

use super::releases::{runs, select};

type Rows = Vec<(String, u16, u16, Json)>;

/// In order of name.
fn rows(file: &str) -> Result<Rows, Box<dyn Error>> {
    let members: Map<String, Json> = serde_json::from_slice(&fs::read(format!("data/{file}"))?)?;
    let mut rows = Rows::new();
    for (name, json) in members {
        let values = Release::supported().map(|it| (it.minor(), select(&json, it.minor())));
        let named = |(first, last, json)| (name.clone(), first, last, json);
        rows.extend(runs(values).into_iter().map(named));
    }
    rows.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
    Ok(rows)
}

fn texts(rows: &Rows) -> String {
    let row = |(name, first, last, json): &(_, _, _, Json)| {
        format!(
            "Row {{ name: {name:?}, first: {first}, last: {last}, json: {:?} }},",
            json.to_string()
        )
    };
    rows.iter().map(row).collect()
}

/// The fields that a type has in only some of its releases.
fn changing_fields(schemas: &Rows) -> String {
    let mut table = String::new();
    for rows in schemas.chunk_by(|one, other| one.0 == other.0) {
        let fields = rows.iter().filter_map(|(.., json)| json["properties"].as_object());
        for field in fields.flat_map(Map::keys).collect::<BTreeSet<_>>() {
            let having: Vec<_> =
                rows.iter().filter(|(.., json)| json["properties"].get(field).is_some()).collect();
            if having.len() < rows.len() {
                let ((name, first, ..), (_, _, last, _)) = (having[0], having[having.len() - 1]);
                table += &format!("({name:?}, {field:?}, {first}, {last}),");
            }
        }
    }
    table
}

fn kinds() -> Result<String, Box<dyn Error>> {
    let mut table = String::new();
    for (name, first, last, json) in rows("kinds.json")?.into_iter().chain(rows("unserved.json")?) {
        let (api_version, kind) = name.split_once(' ').ok_or("a kind needs its apiVersion")?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let has = |name: &str| {
            json["subresources"].as_array().is_some_and(|it| it.contains(&name.into()))
        };
        let state = match &json {
            Json::Object(_) => format!(
                "Served {{ plural: {}, namespaced: {}, status: {}, scale: {}, schema: {} }}",
                json["plural"],
                json["namespaced"],
                has("status"),
                has("scale"),
                json["schema"]
            ),
            off if off == "off" => "Off".to_owned(),
            removal => format!("Removed({:?})", removal.as_u64()),
        };
        table += &format!(
            "KindRow {{ group: {group:?}, version: {version:?}, kind: {kind:?}, \
             first: {first}, last: {last}, state: State::{state} }},"
        );
    }
    Ok(table)
}

pub fn tables() -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let (schemas, go_types) = (rows("schemas.json")?, rows("go-types.json")?);
    Ok(format!(
        "pub(crate) static KINDS: &[KindRow] = &[{}];\n\
         static SCHEMAS: [Row; {}] = [{}];\n\
         static GO_TYPES: [Row; {}] = [{}];\n\
         /// In order of type: a field that not all releases have, and the first and the last that do.\n\
         static CHANGING_FIELDS: &[(&str, &str, u16, u16)] = &[{}];\n",
        kinds()?,
        schemas.len(),
        texts(&schemas),
        go_types.len(),
        texts(&go_types),
        changing_fields(&schemas)
    ))
}
