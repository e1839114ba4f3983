//! `cargo xtask openapi`: the built-in kinds' schemas in one release, from a real server.

use anyhow::{Context, Result, ensure};
use kcel_apiserver::{ApiServer, VERSIONS};
use kcel_value::Release;
use pico_args::Arguments;
use serde_json::{Map, Value, json};

use crate::discovery;
use crate::kinds::{self, Members, REFERENCE_PREFIX};

#[derive(Default)]
struct Catalogue {
    kinds: Members,
    schemas: Members,
}

/// Replaces what the files say of the server's release.
pub fn run(mut args: Arguments) -> Result<()> {
    let wanted: Release = args.opt_value_from_str("--kubernetes")?.unwrap_or_default();
    crate::finish(args)?;
    let real = VERSIONS.into_iter().find(|version| version.parse() == Ok(wanted));
    let server =
        ApiServer::start_version(real.context("no server of that release is known")?, &[])?;
    let mut catalogue = Catalogue::default();
    for api_version in discovery::api_versions(&server)? {
        catalogue.add_version(&server, &api_version).with_context(|| api_version.clone())?;
    }
    let version = server.request("GET", "/version", None)?.into_success()?;
    let release: Release =
        version["gitVersion"].as_str().context("the server has no version")?.parse()?;
    let Catalogue { kinds, schemas } = catalogue;
    println!("{} kinds and {} schemas of Kubernetes {release}", kinds.len(), schemas.len());
    for (file, members) in [("kinds.json", kinds), ("schemas.json", schemas)] {
        let mut releases = kinds::read(file)?;
        releases.insert(release, members);
        kinds::write(file, &releases)?;
    }
    Ok(())
}

impl Catalogue {
    fn add_version(&mut self, server: &ApiServer, api_version: &str) -> Result<()> {
        let path = format!("/openapi/v3{}", discovery::path(api_version));
        let mut document = Value::Null;
        // The aggregator publishes some groups a moment after it is ready.
        kcel_apiserver::wait_for(&path, || {
            let reply = server.request("GET", &path, None)?;
            let published = reply.is_success();
            document = reply.body;
            Ok(published)
        })?;
        let published = document["components"]["schemas"].as_object().context("no schemas")?;
        let (group, version) = discovery::split(api_version);
        let resources = discovery::resources(server, api_version)?;
        for resource in &resources {
            // A Scale is the body of a subresource in several groups, and has no resource of its own.
            let is_scale = resource.name.ends_with("/scale");
            if !is_scale && resource.name.contains('/') {
                continue;
            }
            let (group, version) = if is_scale { ("autoscaling", "v1") } else { (group, version) };
            let identity = json!({"group": group, "version": version, "kind": resource.kind});
            let describes_it = |schema: &Value| {
                let kinds = schema["x-kubernetes-group-version-kind"].as_array();
                kinds.is_some_and(|kinds| kinds.contains(&identity))
            };
            let (name, _) = (published.iter().find(|(_, schema)| describes_it(schema)))
                .with_context(|| format!("no schema for {}", resource.kind))?;
            self.add_schema(name, published)?;
            let prefix = format!("{}/", resource.name);
            let subresources = resources.iter().filter_map(|each| each.name.strip_prefix(&prefix));
            let kind = json!({
                "plural": if is_scale { "" } else { &resource.name },
                "namespaced": resource.namespaced,
                "subresources": subresources.collect::<Vec<_>>(),
                "schema": name,
            });
            self.kinds.insert(kinds::key(group, version, &resource.kind), kind);
        }
        Ok(())
    }

    /// Adds a schema and all that it refers to.
    fn add_schema(&mut self, name: &str, published: &Map<String, Value>) -> Result<()> {
        let mut schema = published.get(name).with_context(|| format!("no schema {name}"))?.clone();
        let mut references = Vec::new();
        strip(&mut schema, &mut references);
        if let Some(known) = self.schemas.get(name) {
            ensure!(*known == schema, "two groups publish different schemas named {name}");
            return Ok(());
        }
        self.schemas.insert(name.to_owned(), schema);
        references.iter().try_for_each(|name| self.add_schema(name, published))
    }
}

/// Removes descriptions, but not properties named `description`, and collects references.
fn strip(schema: &mut Value, references: &mut Vec<String>) {
    let Value::Object(keywords) = schema else { return };
    keywords.remove("description");
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => {
                references.push(target.trim_start_matches(REFERENCE_PREFIX).to_owned());
            }
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|property| strip(property, references));
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(parts)) => {
                parts.iter_mut().for_each(|part| strip(part, references));
            }
            ("items" | "additionalProperties" | "not", child) => strip(child, references),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_descriptions_but_not_data_of_that_name() {
        let reference = json!({"$ref": "#/components/schemas/a.B"});
        let mut schema = json!({"description": "x", "default": {"description": "kept"},
            "properties": {"description": {"description": "y", "allOf": [reference]}}});
        let mut references = Vec::new();
        strip(&mut schema, &mut references);
        let stripped = json!({"default": {"description": "kept"},
            "properties": {"description": {"allOf": [reference]}}});
        assert_eq!((schema, references), (stripped, vec!["a.B".to_owned()]));
    }
}
