//! The type that rules see for a schema node, with bounds on its size (Kubernetes' `DeclType`).

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kcel_status::Behaviour;
use kcel_value::{Type, escape};

use crate::model::{NamedType, Schema};

/// The largest request, which bounds whatever the schema does not.
pub const MAX_REQUEST_BYTES: u64 = 3 << 20;

/// The request without a pair of quotes or brackets.
const MAX_CONTENT_BYTES: u64 = MAX_REQUEST_BYTES - 2;

#[derive(Clone, Debug)]
pub struct CelType {
    pub ty: Type,
    /// The most bytes of a string, items of a list or entries of a map; otherwise zero.
    pub max_elements: u64,
    /// For a resource's name: the same, in a release that [bounds names](Behaviour::bounded_names).
    max_elements_as_name: Option<u64>,
    /// The fewest bytes of JSON that a value takes.
    pub min_serialized_size: u64,
    /// An object's fields, by the names that rules use.
    pub fields: BTreeMap<String, Arc<CelType>>,
    /// A list's items or a map's values.
    pub element: Option<Arc<CelType>>,
    /// Equal for types that differ only in their names and bounds.
    pub fingerprint: u64,
}

/// Gives the type of a part.
type Naming = fn(&Schema, bool, &str) -> Option<Arc<CelType>>;

impl CelType {
    /// `None` for a node that rules cannot see, such as one without a `type`. A resource is the
    /// root or an embedded one: rules see its `apiVersion`, `kind` and name, declared or not.
    pub fn of(schema: &Schema, is_resource: bool) -> Option<Arc<Self>> {
        Self::named(schema, is_resource, "selfType")
    }

    /// As [`CelType::of`]. An object type without a name of its own gets one made from `name`.
    pub fn named(schema: &Schema, is_resource: bool, name: &str) -> Option<Arc<Self>> {
        match schema.named.as_deref().filter(|_| !is_resource) {
            Some(NamedType { name, cel_type, .. }) => Some(
                cel_type.get_or_init(|| Self::object(schema, false, name, Self::named)).clone(),
            ),
            None => Self::build(schema, is_resource, name, Self::named),
        }
    }

    /// As the server checks a policy: each object type is named by its path, and so differs from all
    /// others.
    pub fn by_path(schema: &Schema, is_resource: bool, name: &str) -> Option<Arc<Self>> {
        Self::build(schema, is_resource, name, Self::by_path)
    }

    fn build(schema: &Schema, is_resource: bool, name: &str, part: Naming) -> Option<Arc<Self>> {
        let bound = |limit: Option<i64>| limit.map(|limit| limit.max(0).unsigned_abs());
        let inner = |schema: &Schema, step: &str| {
            part(schema, schema.embedded_resource, &format!("{name}.{step}"))
        };
        let longest = bound(schema.max_length).map(|characters| characters.saturating_mul(4));
        if schema.int_or_string {
            return Some(Self::scalar(Type::Dyn, longest.unwrap_or(MAX_CONTENT_BYTES), 1));
        }
        Some(match (schema.type_name.as_str(), schema.format.as_str()) {
            ("boolean", _) => Self::scalar(Type::Bool, 0, 4),
            ("integer", _) => Self::scalar(Type::Int, 0, 1),
            ("number", _) => Self::scalar(Type::Double, 0, 1),
            ("string", "byte") => {
                Self::scalar(Type::Bytes, bound(schema.max_length).unwrap_or(MAX_CONTENT_BYTES), 2)
            }
            ("string", "duration") => Self::scalar(Type::Duration, 32, 3),
            ("string", "date") => Self::scalar(Type::Timestamp, 12, 12),
            ("string", "date-time") => Self::scalar(Type::Timestamp, 32, 21),
            ("string", _) => {
                let listed =
                    schema.allowed.iter().map(|one| one.as_str().map_or(0, str::len) as u64);
                Self::scalar(Type::String, longest.or(listed.max()).unwrap_or(MAX_CONTENT_BYTES), 2)
            }
            ("array", _) => {
                let item = inner(schema.items.as_deref()?, "@idx")?;
                let most = bound(schema.max_items)
                    .unwrap_or(MAX_CONTENT_BYTES / (item.min_serialized_size + 1));
                Self::collection(Type::list(item.ty.clone()), item, most)
            }
            ("object", _) => match schema.additional_schema() {
                Some(values) => {
                    let value = inner(values, "@elem")?;
                    let most = bound(schema.max_properties)
                        .unwrap_or(MAX_CONTENT_BYTES / (value.min_serialized_size + 6));
                    Self::collection(Type::map(Type::String, value.ty.clone()), value, most)
                }
                None => Self::object(schema, is_resource, name, part),
            },
            _ => return None,
        })
    }

    /// The bound at the end of the cost estimator's steps: field names, `@items`, `@keys`, `@values`.
    pub fn max_elements_at(&self, steps: &[&str], behaviour: Behaviour) -> Option<u64> {
        let Some((&step, rest)) = steps.split_first() else {
            return Some(match self.max_elements_as_name {
                Some(bound) if behaviour.bounded_names => bound,
                _ if self.ty == Type::Dyn && !behaviour.bounded_int_or_string => MAX_CONTENT_BYTES,
                _ => self.max_elements,
            });
        };
        match step {
            "@items" | "@values" => self.element.as_ref()?.max_elements_at(rest, behaviour),
            // `NewMapType` is given the plain string type, whose bound is zero.
            "@keys" => (matches!(self.ty, Type::Map(_)) && rest.is_empty()).then_some(0),
            _ => self.fields.get(step)?.max_elements_at(rest, behaviour),
        }
    }

    /// How many such values one request can hold.
    pub fn max_cardinality(&self) -> u64 {
        MAX_REQUEST_BYTES / (self.min_serialized_size + 1)
    }

    /// For a node without a type, which rule sets see as `dyn`.
    pub fn dynamic() -> Arc<Self> {
        Self::scalar(Type::Dyn, MAX_CONTENT_BYTES, 1)
    }

    fn scalar(ty: Type, max_elements: u64, min_serialized_size: u64) -> Arc<Self> {
        Self::new(ty, max_elements, min_serialized_size, BTreeMap::new(), None)
    }

    fn collection(ty: Type, element: Arc<Self>, max_elements: u64) -> Arc<Self> {
        Self::new(ty, max_elements, 2, BTreeMap::new(), Some(element))
    }

    fn object(schema: &Schema, is_resource: bool, name: &str, part: Naming) -> Arc<Self> {
        let implied = (is_resource && !declares_identity(schema)).then(identity);
        let implied = implied.as_ref().map(|implied| &implied.properties);
        let declared = schema.properties.iter();
        let declared = declared
            .filter(|(field, _)| implied.is_none_or(|implied| !implied.contains_key(*field)));

        let mut fields = BTreeMap::new();
        let mut smallest = 2;
        for (field, property) in declared.chain(implied.into_iter().flatten()) {
            let escaped = escape::escape(field);
            let type_name = [name, escaped.as_deref().unwrap_or(field)].join(".");
            let Some(found) = part(property, property.embedded_resource, &type_name) else {
                continue;
            };
            if property.default.is_none() && schema.required.contains(field) {
                smallest += field.len() as u64 + found.min_serialized_size + 4;
            }
            fields.extend(escaped.map(|escaped| (escaped.into_owned(), found)));
        }
        if let Some(metadata) = fields.get_mut("metadata").filter(|_| implied.is_some()) {
            Arc::make_mut(metadata).bound_names(schema.properties.get("metadata"));
        }
        let ty = Type::object(name, fields.iter().map(|(field, found)| (field, found.ty.clone())));
        Self::new(ty, 0, smallest, fields, None)
    }

    /// For a resource's `metadata`. A generated name has a suffix of at least one character.
    fn bound_names(&mut self, declared: Option<&Arc<Schema>>) {
        for (name, longest) in [("name", 253), ("generateName", 252)] {
            let own = declared.and_then(|metadata| metadata.properties.get(name)?.max_length);
            let characters = own.map_or(longest, |own| own.clamp(0, longest)).unsigned_abs();
            if let Some(field) = self.fields.get_mut(name) {
                Arc::make_mut(field).max_elements_as_name = Some(4 * characters);
            }
        }
    }

    fn new(
        ty: Type,
        max_elements: u64,
        min_serialized_size: u64,
        fields: BTreeMap<String, Arc<Self>>,
        element: Option<Arc<Self>>,
    ) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        (std::mem::discriminant(&ty), element.as_ref().map(|element| element.fingerprint))
            .hash(&mut hasher);
        fields.iter().for_each(|(name, field)| (name, field.fingerprint).hash(&mut hasher));
        let fingerprint = hasher.finish();
        Arc::new(Self {
            ty,
            max_elements,
            max_elements_as_name: None,
            min_serialized_size,
            fields,
            element,
            fingerprint,
        })
    }
}

/// Whether a resource's schema has all of `identity`, and so keeps its own `metadata`.
pub fn declares_identity(schema: &Schema) -> bool {
    fn covers(schema: &Schema, wanted: &Schema) -> bool {
        wanted.properties.iter().all(|(name, wanted)| {
            let found = schema.properties.get(name);
            found.is_some_and(|found| found.type_name == wanted.type_name && covers(found, wanted))
        })
    }
    covers(schema, &identity())
}

/// What rules see of every resource (`WithTypeAndObjectMeta`).
fn identity() -> Schema {
    let string = || Arc::new(Schema { type_name: "string".into(), ..Schema::default() });
    let object =
        |properties| Schema { type_name: "object".into(), properties, ..Schema::default() };
    let metadata = object([("name".into(), string()), ("generateName".into(), string())].into());
    object(
        [
            ("apiVersion".into(), string()),
            ("kind".into(), string()),
            ("metadata".into(), Arc::new(metadata)),
        ]
        .into(),
    )
}
