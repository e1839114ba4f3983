//! Random changes to an object of a built-in kind, by the generator of `kcel generate`.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_openapi::Schema;
use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_rules::Catalogue;
use kcel_search::Generator;
use kcel_value::Release;
use serde_json::Value;

/// What says which request it is, and what only the server writes.
const UNTOUCHED: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "namespace", "resourceVersion", "uid"];

/// The schemas of one release, by `apiVersion` and kind, with only what may be changed.
pub struct Schemas(HashMap<(String, String), Schema>);

impl Schemas {
    pub fn new(release: Release) -> Self {
        let mut catalogue = Catalogue::new(release);
        kcel_builtin::add_to(&mut catalogue, Default::default(), false);
        let mut metadata = OBJECT_META.schema("date-time");
        metadata.properties.retain(|name, _| !UNTOUCHED.contains(&name.as_str()));
        let (metadata, mut schemas) = (Arc::new(metadata), HashMap::new());
        for kind in catalogue.kinds().filter_map(|(group, kind)| catalogue.definition(group, kind))
        {
            for version in kind.versions.iter().filter(|version| version.served) {
                let mut root = version.schema.clone().unwrap_or_default();
                root.properties.retain(|name, _| name != "apiVersion" && name != "kind");
                root.properties.insert("metadata".into(), metadata.clone());
                schemas.insert((kind.api_version(version), kind.kind.clone()), root);
            }
        }
        Self(schemas)
    }

    pub fn of(&self, object: &Value) -> Option<&Schema> {
        let text = |key: &str| object[key].as_str().map(str::to_owned);
        self.0.get(&(text("apiVersion")?, text("kind")?))
    }
}

pub struct Mutator<'s> {
    schemas: &'s Schemas,
    generator: Generator<'s>,
}

impl<'s> Mutator<'s> {
    pub fn new(schemas: &'s Schemas, seed: u64) -> Self {
        Self { schemas, generator: Generator::unruly(seed) }
    }

    /// Keeps the parts of an object, valid or not, to put into others.
    pub fn learn(&mut self, object: &Value) {
        self.schemas.of(object).into_iter().for_each(|root| self.generator.learn(object, root));
    }

    /// Changes one place whose path, such as `spec.ports[0]`, `is_wanted`, and gives that.
    pub fn mutate(&mut self, object: &mut Value, is_wanted: impl Fn(&str) -> bool) -> String {
        // Metadata is the same for every kind.
        let takes_metadata = self.generator.rng.u8(..4) == 0;
        let changed = self.schemas.of(object).and_then(|root| {
            self.generator.mutate(object, root, |path| {
                let path = path.to_string();
                path != "metadata"
                    && (takes_metadata || !path.starts_with("metadata."))
                    && is_wanted(&path)
            })
        });
        changed.map(|path| path.to_string()).unwrap_or_default()
    }
}
