//! What merging makes of a schema (`schemaconv.ToSchemaFromOpenAPI`).

use std::sync::{Arc, LazyLock};

use kcel_libs::go::Quoted;
use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_openapi::{Additional, Schema};
use kcel_status::{go_print, to_json};
use kcel_value::Value;
use serde_json::Value as Json;

static TEXT: LazyLock<Schema> =
    LazyLock::new(|| Schema { type_name: "string".into(), ..Schema::default() });

static ANYTHING: LazyLock<Schema> = LazyLock::new(|| Schema {
    type_name: "object".into(),
    preserve_unknown_fields: Some(true),
    ..Schema::default()
});

/// With the markers that Go's declarations leave out.
static METADATA: LazyLock<Schema> = LazyLock::new(|| {
    let mut metadata = OBJECT_META.schema("date-time");
    for (name, field) in &mut metadata.properties {
        let field = Arc::make_mut(field);
        if name == "finalizers" {
            field.list_type = Some("set".into());
        } else if let ("ownerReferences", Some(owner)) = (name.as_str(), &mut field.items) {
            (field.list_type, field.list_map_keys) = (Some("map".into()), vec!["uid".into()]);
            let owner = Arc::make_mut(owner);
            (owner.map_type, owner.go.name) = (Some("atomic".into()), "v1.OwnerReference".into());
        }
    }
    metadata
});

#[derive(Clone, Copy)]
pub(super) enum Node<'s> {
    /// Below a node that preserves unknown fields, every node does.
    Typed {
        schema: &'s Schema,
        preserves: bool,
        is_resource: bool,
        /// The schema of a CRD's schemas, if the node is within it. It holds itself, and is cut short.
        recursive: Option<&'s Schema>,
    },
    /// Any value. A map is merged, and a list replaced.
    Deduced,
    /// Any value, which is replaced whole.
    Atomic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    Number,
    Text,
    Boolean,
    Any,
}

pub(super) struct List<'s> {
    pub item: Node<'s>,
    /// Whether it is a set or a map list.
    pub is_associative: bool,
    keys: &'s [String],
}

impl<'s> Node<'s> {
    pub fn root(schema: Option<&'s Schema>) -> Self {
        let schema = schema.unwrap_or(&ANYTHING);
        Self::Typed {
            schema,
            preserves: schema.preserves_unknown_fields(),
            is_resource: true,
            recursive: None,
        }
    }

    fn below(self, schema: &'s Schema) -> Self {
        let is_inherited = matches!(self, Self::Typed { preserves: true, .. });
        let outer = if let Self::Typed { recursive, .. } = self { recursive } else { None };
        let schema = outer.filter(|_| schema.truncated).unwrap_or(schema);
        match schema.go.name.as_str() {
            "runtime.RawExtension" => Self::Atomic,
            _ if schema.truncated => Self::Deduced,
            _ => Self::Typed {
                schema,
                preserves: is_inherited || schema.preserves_unknown_fields(),
                is_resource: schema.embedded_resource,
                recursive: outer.or(schema.property("x-kubernetes-validations").map(|_| schema)),
            },
        }
    }

    fn schema(self) -> Option<&'s Schema> {
        if let Self::Typed { schema, .. } = self { Some(schema) } else { None }
    }

    /// Empty where a value may be of any type.
    fn type_name(self) -> &'s str {
        self.schema().filter(|schema| !schema.int_or_string).map_or("", |it| &it.type_name)
    }

    pub fn is_nullable(self) -> bool {
        self.schema().is_none_or(|schema| schema.nullable)
    }

    pub fn scalar(self) -> Option<Scalar> {
        let is_plain = |schema: &Schema| {
            let formats = [&schema.format, &schema.go.format];
            formats.iter().all(|format| format.is_empty() || *format == "byte")
                && schema.go.name != "resource.Quantity"
        };
        Some(match self.type_name() {
            "object" | "array" => return None,
            "integer" | "number" => Scalar::Number,
            "boolean" => Scalar::Boolean,
            "string" if self.schema().is_some_and(is_plain) => Scalar::Text,
            _ => Scalar::Any,
        })
    }

    pub fn has_members(self) -> bool {
        matches!(self.type_name(), "" | "object")
    }

    pub fn is_atomic_map(self) -> bool {
        let is_marked = |schema: &Schema| schema.map_type.as_deref() == Some("atomic");
        matches!(self, Self::Atomic) || self.schema().is_some_and(is_marked)
    }

    /// A member that the schema names.
    pub fn property(self, name: &str) -> Option<Self> {
        let Self::Typed { schema, is_resource, .. } = self else { return None };
        let own =
            |schema| Self::Typed { schema, preserves: false, is_resource: false, recursive: None };
        match name {
            "apiVersion" | "kind" if is_resource => Some(own(&TEXT)),
            "metadata" if is_resource => Some(own(&METADATA)),
            _ => schema.property(name).map(|property| self.below(property)),
        }
    }

    /// `None` for an unknown field.
    pub fn member(self, name: &str) -> Option<Self> {
        let Self::Typed { schema, preserves, is_resource, .. } = self else { return Some(self) };
        let is_open = preserves || schema.properties.is_empty() && !is_resource;
        self.property(name).or_else(|| match &schema.additional_properties {
            Some(Additional::Schema(values)) => Some(self.below(values)),
            Some(Additional::Allowed(allowed)) => allowed.then_some(Self::Deduced),
            None => is_open.then_some(Self::Deduced),
        })
    }

    pub fn list(self) -> Option<List<'s>> {
        let (schema, type_name) = (self.schema(), self.type_name());
        let list_type = schema.and_then(|schema| schema.list_type.as_deref());
        matches!(type_name, "" | "array").then(|| List {
            item: schema
                .and_then(|it| it.items.as_deref())
                .map_or(Self::Atomic, |it| self.below(it)),
            is_associative: matches!(list_type, Some("set" | "map")),
            keys: schema.map_or(&[], |schema| &schema.list_map_keys),
        })
    }
}

impl List<'_> {
    /// What tells an item of an associative list from the others, as messages write it.
    pub fn key(&self, item: Value<'_>) -> Result<String, String> {
        let (is_map, is_list) = (item.as_map().is_some(), item.as_items().is_some());
        let fault = match (self.keys.is_empty(), item.is_null()) {
            (true, true) => "without keys has an element that's an explicit null",
            (true, _) if is_map => "without keys has an element that's a map type",
            (true, _) if is_list => {
                return Err("not supported: associative list with lists as elements".to_owned());
            }
            (true, _) => return Ok(format!("[={}]", written(&to_json(item)))),
            (false, true) => "with keys may not have a null element",
            (false, _) if !is_map => "with keys may not have non-map elements",
            (false, _) => return self.key_fields(item),
        };
        Err(format!("associative list {fault}"))
    }

    fn key_fields(&self, item: Value<'_>) -> Result<String, String> {
        let value = |key| item.field(key).map(to_json).or_else(|| self.default_of(key));
        let mut fields: Vec<_> =
            self.keys.iter().filter_map(|key| Some((key, written(&value(key)?)))).collect();
        if fields.is_empty() {
            let keys: Vec<_> = self.keys.iter().map(|key| Quoted(key).to_string()).collect();
            return Err(format!(
                "associative list with keys has an element that omits all key fields [{}] (and \
                 doesn't have default values for any key fields)",
                keys.join(" ")
            ));
        }
        fields.sort();
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key}={value}")).collect();
        Ok(format!("[{}]", fields.join(",")))
    }

    /// A built-in kind publishes the zero value of a key as its default.
    fn default_of(&self, key: &str) -> Option<Json> {
        let item = self.item.schema()?;
        let field = item.property(key)?;
        let zero = || if field.type_name == "integer" { Json::from(0) } else { Json::from("") };
        field.default.clone().or_else(|| (!item.go.name.is_empty()).then(zero))
    }
}

fn written(value: &Json) -> String {
    match value {
        Json::String(text) => Quoted(text).to_string(),
        Json::Null => "null".to_owned(),
        other => go_print(other),
    }
}
