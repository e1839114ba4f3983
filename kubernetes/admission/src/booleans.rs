//! Booleans where only a string will do, as when YAML 1.1 reads a bare `y` or `off`.

use kcel_openapi::Schema;
use kcel_status::Path;
use serde_json::Value as Json;

/// What a place holds.
#[derive(Clone, Copy)]
enum Wanted<'s> {
    /// No boolean, at any depth.
    Strings,
    Like(Option<&'s Schema>),
}

/// Those of a policy or a binding, whose `spec` has no boolean field.
pub fn in_policy(document: &Json) -> Vec<Path> {
    let mut found = in_object(document, None);
    find(&document["spec"], Wanted::Strings, &Path::of(&["spec"]), &mut found);
    found
}

/// Those of a parameter object or a Namespace.
pub fn in_object(object: &Json, schema: Option<&Schema>) -> Vec<Path> {
    let mut found = Vec::new();
    for (name, field) in object.as_object().into_iter().flatten() {
        if name == "metadata" {
            for part in ["name", "namespace", "labels", "annotations"] {
                find(&field[part], Wanted::Strings, &Path::of(&[name, part]), &mut found);
            }
        } else {
            find(field, Wanted::Like(schema).field(name), &Path::of(&[name]), &mut found);
        }
    }
    found
}

fn find(json: &Json, wanted: Wanted<'_>, path: &Path, found: &mut Vec<Path>) {
    match json {
        Json::Object(fields) => {
            for (name, field) in fields {
                let at = if name.contains('.') { path.key(name) } else { path.field(name) };
                find(field, wanted.field(name), &at, found);
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                find(item, wanted.item(), &path.index(index), found);
            }
        }
        Json::Bool(_) if wanted.is_string() => found.push(path.clone()),
        _ => {}
    }
}

impl Wanted<'_> {
    fn field(self, name: &str) -> Self {
        match self {
            Self::Like(Some(one)) => Self::Like(one.property(name).or(one.additional_schema())),
            _ => self,
        }
    }

    fn item(self) -> Self {
        match self {
            Self::Like(Some(one)) => Self::Like(one.items.as_deref()),
            _ => self,
        }
    }

    fn is_string(self) -> bool {
        match self {
            Self::Strings => true,
            Self::Like(schema) => schema.is_some_and(|one| one.type_name == "string"),
        }
    }
}
