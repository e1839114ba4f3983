//! An OpenAPI schema as its author wrote it.

mod embed;
mod named;
mod read;

use std::collections::BTreeMap;
use std::sync::Arc;

use kcel_status::Path;
use serde_json::{Map, Value as Json};

pub use named::NamedType;
pub use read::{ReadError, Reader};

/// One node of a schema. An empty string, list or map stands for an absent keyword, as in Go.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// `type`.
    pub type_name: String,
    pub title: String,
    pub description: String,
    pub format: String,
    pub nullable: bool,
    pub default: Option<Json>,
    /// `enum`.
    pub allowed: Vec<Json>,

    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_minimum: bool,
    pub exclusive_maximum: bool,
    pub multiple_of: Option<f64>,

    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    pub pattern: String,

    pub items: Option<Arc<Schema>>,
    pub min_items: Option<i64>,
    pub max_items: Option<i64>,
    pub unique_items: bool,

    pub properties: BTreeMap<String, Arc<Schema>>,
    pub additional_properties: Option<Additional>,
    pub required: Vec<String>,
    pub min_properties: Option<i64>,
    pub max_properties: Option<i64>,

    pub all_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub one_of: Vec<Schema>,
    pub not: Option<Arc<Schema>>,

    pub preserve_unknown_fields: Option<bool>,
    pub embedded_resource: bool,
    pub int_or_string: bool,
    pub list_type: Option<String>,
    pub list_map_keys: Vec<String>,
    pub map_type: Option<String>,
    /// `x-kubernetes-validations`.
    pub rules: Vec<Rule>,

    /// `x-kcel-variables`. This and the next fields are set only under extensions.
    pub variables: Vec<Variable>,
    /// `x-kcel-defaults`.
    pub computed_defaults: Vec<ComputedDefault>,
    /// `x-kcel-advisory`.
    pub advisory: Advisory,
    /// Whether `format` may be one of our additions.
    pub added_formats: bool,
    /// An int-or-string that takes any number, made from a `oneOf` of string and number.
    pub fractions: bool,
    /// A recursive `$ref` was cut off here, so what lies below is kept unchecked.
    pub truncated: bool,
    /// For a struct of a built-in kind. Every schema of the type has the same properties.
    pub named: Option<Arc<NamedType>>,
    /// For a built-in kind.
    pub go: GoType,

    /// Every other keyword, as written: `example`, `patternProperties`, a list of `items`,
    /// and without extensions `$ref` and ours.
    pub other: Map<String, Json>,
}

/// What the server reads a node into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GoType {
    /// As decoding errors give it, such as `v1.Protocol`.
    pub name: String,
    /// The published `format`, which Go judges in its own way.
    pub format: String,
    /// Its zero stands for absence.
    pub omit_empty: bool,
    /// Its absence stands for zero.
    pub always: bool,
    pub foreign_fields: Vec<ForeignField>,
}

/// A field that a struct has in other releases.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignField {
    pub name: &'static str,
    pub releases: std::ops::RangeInclusive<kcel_value::Release>,
}

impl GoType {
    pub fn foreign_field(&self, name: &str) -> Option<&ForeignField> {
        self.foreign_fields.iter().find(|field| field.name == name)
    }
}

/// `additionalProperties`.
#[derive(Clone, Debug, PartialEq)]
pub enum Additional {
    Allowed(bool),
    Schema(Arc<Schema>),
}

/// The keywords of a node whose violation is advice instead of an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advisory {
    /// Those of the `required` properties that may in fact be absent.
    pub required: Vec<String>,
    /// `enum`.
    pub allowed: bool,
    /// The uniqueness of a set's items or a map list's keys.
    pub list_keys: bool,
}

/// An entry of `x-kubernetes-validations`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    pub rule: String,
    pub message: String,
    pub message_expression: String,
    pub reason: Option<String>,
    pub field_path: String,
    pub optional_old_self: Option<bool>,

    /// Whether it was read under extensions, and so may use our libraries and the next fields.
    pub extensions: bool,
    /// A later rule of the same name on the same node replaces this one.
    pub name: String,
    /// Computes the field to report, relative to the node.
    pub field_expression: String,
    /// Computes the value to show.
    pub value_expression: String,
    /// The Go struct that a rule set shows that value as.
    pub go_type: String,
    /// A list: the rule is checked once for each of its items, which is `item` there.
    pub for_each: String,
    /// `severity: Warning`.
    pub warning: bool,
    /// Runs even after an error that stops a CRD's rules.
    pub always: bool,

    /// Where the entry is in the document that declared it.
    pub location: Arc<Path>,
    /// That document, by the number given to its [`Reader`].
    pub source: usize,
    pub other: Map<String, Json>,
}

/// An entry of `x-kcel-variables`: `variables.NAME`, at its node and below.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub name: String,
    pub expression: String,
    pub location: Path,
    pub source: usize,
}

/// An entry of `x-kcel-defaults`: the value for an absent property of the object `self`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ComputedDefault {
    pub field: String,
    /// An optional without a value sets nothing. A map adds the keys that the property lacks.
    pub expression: String,
    pub location: Path,
    pub source: usize,
}

impl Rule {
    /// What the server's errors call it: its message, or else its expression.
    pub fn label(&self) -> &str {
        let texts = [&self.message, &self.rule, &self.for_each, &self.message_expression];
        texts.into_iter().find(|text| !text.is_empty()).map_or("", |text| text.trim())
    }
}

impl Schema {
    pub fn property(&self, name: &str) -> Option<&Schema> {
        self.properties.get(name).map(Arc::as_ref)
    }

    /// The schema of a map's values.
    pub fn additional_schema(&self) -> Option<&Schema> {
        self.values().map(Arc::as_ref)
    }

    /// The same, to share.
    pub fn values(&self) -> Option<&Arc<Schema>> {
        match &self.additional_properties {
            Some(Additional::Schema(schema)) => Some(schema),
            _ => None,
        }
    }

    pub fn preserves_unknown_fields(&self) -> bool {
        self.preserve_unknown_fields == Some(true)
    }

    /// Whether the node itself has rules, variables or computed defaults.
    pub fn has_expressions(&self) -> bool {
        !(self.rules.is_empty() && self.variables.is_empty() && self.computed_defaults.is_empty())
    }

    /// The schemas of properties, items and map values.
    pub fn children(&self) -> impl Iterator<Item = &Schema> {
        let inner = self.properties.values().chain(&self.items).map(Arc::as_ref);
        inner.chain(self.additional_schema())
    }

    /// Whether `test` holds for this node or any of its descendants.
    pub fn any(&self, test: &impl Fn(&Schema) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}
