//! The OpenAPI v3 documents that a cluster serves, one for each version of a group.

use std::collections::BTreeMap;

use kcel_openapi::ReadError;
use kcel_rules::Definition;
use kcel_status::Path;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::adapt::{Resource, Types, custom, native, reference};
use crate::embedded::{KINDS, KindRow};

const KIND_KEYWORD: &str = "x-kubernetes-group-version-kind";

/// The kinds of some documents, for [`add_to`](crate::add_to).
#[derive(Default)]
pub struct OpenApi {
    /// By group and kind.
    pub(crate) kinds: BTreeMap<(String, String), Definition>,
}

/// Whether a document is OpenAPI of any version, or only its `components`.
pub fn is_openapi(document: &Json) -> bool {
    document.get("kind").is_none()
        && (["openapi", "swagger"]
            .iter()
            .any(|key| document[key].is_string() || document[key].is_number())
            || document["components"].get("schemas").is_some())
}

impl OpenApi {
    /// Reads every kind of a document, which the caller numbers `source`.
    pub fn add(&mut self, document: &Json, source: usize) -> Result<(), ReadError> {
        if document.get("swagger").is_some() {
            let message = "OpenAPI v2 is not supported: use the documents under /openapi/v3";
            return Err(ReadError::new(Path::of(&["swagger"]), message));
        }
        let schemas = &document["components"]["schemas"];
        let schemas = schemas.as_object().ok_or_else(|| {
            ReadError::expected(Path::of(&["components", "schemas"]), "an object", schemas)
        })?;
        // The cluster may be newer than the release that is selected.
        let types = Types::of(Release::LATEST);
        for (name, schema) in schemas {
            let Some(resource) = resource(document, name, schema) else { continue };
            let components = &|name: &str| schemas.get(name);
            let mut definition = match is_native(name, schema) {
                true => native(&resource, components, &types, source)?,
                false => custom(&resource, components, source)?,
            };
            let key = (resource.group, resource.kind);
            let earlier = self.kinds.remove(&key).into_iter().flat_map(|earlier| earlier.versions);
            definition.versions.extend(earlier.filter(|version| version.name != resource.version));
            self.kinds.insert(key, definition);
        }
        Ok(())
    }
}

/// A CRD's schema is published in one piece, but for its metadata.
fn is_native(name: &str, schema: &Json) -> bool {
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    name.starts_with("io.k8s.api.")
        || properties.any(|(name, property)| name != "metadata" && reference(property).is_some())
}

/// `None` for a schema that is not that of a resource.
fn resource(document: &Json, name: &str, schema: &Json) -> Option<Resource> {
    let [identity] = schema[KIND_KEYWORD].as_array()?.as_slice() else { return None };
    reference(&schema["properties"]["metadata"]).filter(|name| name.ends_with(".ObjectMeta"))?;
    let text = |key: &str| identity[key].as_str();
    let (group, version, kind) = (text("group")?, text("version")?, text("kind")?);

    let paths = document["paths"].as_object().into_iter().flatten();
    let written = paths.filter(|(_, methods)| {
        ["post", "put"].iter().any(|method| methods[method][KIND_KEYWORD] == *identity)
    });
    let written: Vec<&str> = written.map(|(path, _)| path.as_str()).collect();
    let known = KINDS
        .iter()
        .filter(|row| (row.group, row.kind) == (group, kind))
        .find_map(KindRow::resource);
    // A document does not say where a custom kind keeps its count.
    let scale = known.as_ref().is_some_and(|known| known.scale);
    let (plural, namespaced, status) = match (written.iter().min_by_key(|path| path.len()), known) {
        (Some(collection), _) if !collection.contains("{name}") => (
            collection.rsplit('/').next()?.to_owned(),
            collection.contains("{namespace}"),
            written.iter().any(|path| path.ends_with("{name}/status")),
        ),
        (_, Some(known)) => (known.plural, known.namespaced, known.status),
        // The paths show that it is only the body of a subresource, or of no request at all.
        _ if document.get("paths").is_some() => return None,
        _ => (String::new(), true, schema["properties"].get("status").is_some()),
    };
    let [group, version, kind, schema] = [group, version, kind, name].map(str::to_owned);
    Some(Resource { group, version, kind, plural, namespaced, status, scale, schema })
}
