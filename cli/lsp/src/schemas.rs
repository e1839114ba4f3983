//! The JSON Schemas of kcel's own files, each made from what reads the file.

use std::sync::LazyLock;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value as Json;

static ALL: LazyLock<[Json; 3]> = LazyLock::new(|| {
    let rule_set = serde_json::from_str(&kcel::rule_set_schema()).unwrap_or_default();
    [rule_set, of::<kcel_suite::Written>(), of::<kcel_input::config::Settings>()]
});

fn of<T: JsonSchema>() -> Json {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value()
}

pub fn of_kind(kind: &str) -> Option<&'static Json> {
    ALL.iter().find(|schema| schema["title"] == kind)
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{env, fs};

    #[test]
    fn the_published_schemas_are_current() {
        for schema in super::ALL.iter() {
            let name = format!("../../schemas/{}.json", schema["title"].as_str().unwrap());
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&name);
            if env::var_os("KCEL_UPDATE_DOCS").is_some() {
                fs::write(&path, format!("{schema:#}\n")).unwrap();
            }
            let published: serde_json::Value =
                serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
            assert!(published == *schema, "{name} is out of date: set KCEL_UPDATE_DOCS=1");
        }
    }
}
