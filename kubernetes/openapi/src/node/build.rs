//! Compiling a schema into nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, PoisonError};

use kcel_document::json::KnownKeys;
use kcel_libs::re2::Pattern;
use kcel_libs::strfmt;
use kcel_status::Behaviour;
use kcel_value::{Arena, Constant, Kind, Layout, LayoutKind, ListKind, Release};

use super::amendment::{Amendment, Amendments, Force, Forces, Published};
use super::scalar::Width;
use super::{
    Allowed, Conversion, Count, Expected, Junctors, Kinds, Node, Numbers, Others, Preset, Required,
    Role, Texts,
};
use crate::decode::{Decoder, Mode};
use crate::formats::Format;
use crate::go::Go;
use crate::model::{Additional, Schema};

/// Where a node stands.
#[derive(Clone, Copy, Default)]
struct Context<'s> {
    resource: bool,
    role: Role,
    /// Pruning leaves the node's own unknown properties alone.
    preserves: bool,
    /// Some expression has this node in its `self`.
    seen: bool,
    /// The keys of the map list that it is an item of.
    list_keys: &'s [String],
}

pub struct Builder<'s> {
    release: Release,
    for_defaults: bool,
    /// Those of the node in hand.
    amendments: Amendments<'s>,
    /// Nodes with the same properties share a layout, so a program that they share finds its
    /// fields in the same slots.
    layouts: HashMap<(Vec<&'s str>, &'s [String]), Arc<Layout>>,
}

/// The properties of a named type, as they were compiled for one context.
pub(crate) struct SharedFields {
    forces: Forces,
    fields: Arc<[Node]>,
    keys: KnownKeys,
    layout: Arc<Layout>,
}

static UNDECLARED: LazyLock<Schema> = LazyLock::new(Schema::default);

impl<'s> Builder<'s> {
    pub fn new(release: Release) -> Self {
        Self {
            release,
            for_defaults: false,
            amendments: Amendments::default(),
            layouts: HashMap::new(),
        }
    }

    /// For a CRD's defaults, which the server checks by another route: it strips no formats.
    pub fn for_defaults(self) -> Self {
        Self { for_defaults: true, ..self }
    }

    /// The nodes of a kind's schema.
    pub fn resource(self, schema: &'s Schema) -> Box<Node> {
        self.part(schema, true)
    }

    /// The same for a kind whose rule sets may read any part of it.
    pub fn amended(mut self, schema: &'s Schema, amendments: Vec<Amendment<'s>>) -> Box<Node> {
        self.amendments = Amendments(amendments);
        self.node(schema, Context { resource: true, seen: true, ..Context::default() })
    }

    pub fn part(mut self, schema: &'s Schema, is_resource: bool) -> Box<Node> {
        self.node(schema, Context { resource: is_resource, ..Context::default() })
    }

    fn node(&mut self, schema: &'s Schema, mut context: Context<'s>) -> Box<Node> {
        context.resource |= schema.embedded_resource;
        context.preserves |= schema.preserves_unknown_fields();
        context.seen |= schema.has_expressions() || schema.named.is_some();
        let mut node = self.leaf(schema, context);
        let below = Context { seen: context.seen, ..Context::default() };

        if let Some(items) = &schema.items {
            let list_keys =
                if node.list_kind == ListKind::Map { &schema.list_map_keys[..] } else { &[] };
            node.items = Some(self.child(
                None,
                items,
                Context { preserves: context.preserves, list_keys, ..below },
            ));
        }
        node.others = match &schema.additional_properties {
            Some(Additional::Schema(values)) => Others::Values(self.child(None, values, below)),
            Some(Additional::Allowed(allowed)) => Others::Allowed(*allowed),
            None if context.preserves => Others::Preserved,
            None => Others::Pruned,
        };
        if !self.reuse_fields(&mut node, schema, context) {
            self.properties(&mut node, schema, context);
            self.keep_fields(&node, schema, context);
        }
        self.junctors(&mut node, schema);
        self.finish(&mut node, schema);
        node
    }

    /// The node of the property `name`, or of each element.
    fn child(&mut self, name: Option<&str>, schema: &'s Schema, context: Context<'s>) -> Box<Node> {
        let below = self.amendments.below(name);
        let own = std::mem::replace(&mut self.amendments, below);
        let node = self.node(schema, context);
        self.amendments = own;
        node
    }

    /// False unless the node is of a named type whose properties have been compiled.
    #[inline(never)]
    fn reuse_fields(&self, node: &mut Node, schema: &Schema, context: Context<'_>) -> bool {
        let named = schema.named.as_ref().filter(|_| !context.resource);
        let Some((named, forces)) = named.zip(self.amendments.uniform()) else { return false };
        let mut known = named.fields.lock().unwrap_or_else(PoisonError::into_inner);
        let has_keys = |shared: &SharedFields| {
            shared.layout.list_keys().iter().map(|key| &**key).eq(context.list_keys)
        };
        let alike = known.iter().filter(|shared| shared.forces == forces);
        let Some(shared) = alike.max_by_key(|shared| has_keys(shared)) else { return false };
        let (fields, keys, mut layout) =
            (shared.fields.clone(), shared.keys.clone(), shared.layout.clone());
        if !has_keys(shared) {
            layout = layout_of(layout.names().iter().map(|name| &**name), context.list_keys);
            let (fields, keys, layout) = (fields.clone(), keys.clone(), layout.clone());
            known.push(SharedFields { forces, fields, keys, layout });
        }
        (node.fields, node.keys, node.layout) = (fields, keys, Some(layout));
        true
    }

    #[inline(never)]
    fn keep_fields(&self, node: &Node, schema: &Schema, context: Context<'_>) {
        if let Some(named) = schema.named.as_ref().filter(|_| !context.resource)
            && let Some((forces, layout)) = self.amendments.uniform().zip(node.layout.clone())
        {
            let (fields, keys) = (node.fields.clone(), node.keys.clone());
            let mut known = named.fields.lock().unwrap_or_else(PoisonError::into_inner);
            known.push(SharedFields { forces, fields, keys, layout });
        }
    }

    /// All that does not recurse, apart so as to keep the recursion's frames small.
    #[inline(never)]
    fn leaf(&self, schema: &Schema, context: Context<'_>) -> Box<Node> {
        // `ToKubeOpenAPI` gives an int-or-string no type.
        let untyped = self.for_defaults && schema.int_or_string;
        let expected = if untyped { Expected::Anything } else { expected(schema) };
        let (format, check, width) = self.format(schema, expected);
        let behaviour = Behaviour::of(self.release);
        let list_kind = match schema.list_type.as_deref() {
            Some("set") => ListKind::Set,
            Some("map") => ListKind::Map,
            _ => ListKind::Plain,
        };
        let conversion = match schema.format.as_str() {
            _ if expected != Expected::String => Conversion::None,
            "byte" if behaviour.standard_base64 => Conversion::Bytes(strfmt::Alphabet::Standard),
            "byte" => Conversion::Bytes(strfmt::Alphabet::Url),
            "date" => Conversion::Date,
            "date-time" => Conversion::DateTime,
            "duration" => Conversion::Duration,
            _ => Conversion::None,
        };
        let pattern = (!schema.pattern.is_empty()).then(|| {
            let invalid =
                |error| format!("{}, but pattern is invalid: {error}", schema.pattern).into();
            Pattern::new(&schema.pattern).map_err(invalid)
        });
        let [enum_force, keys_force] =
            [Published::Enum, Published::ListKeys].map(|keyword| self.amendments.force(keyword));
        let (simple, seen_as_is) = kinds(schema, expected, conversion);
        Box::new(Node {
            expected,
            type_name: schema.type_name.as_str().into(),
            simple,
            seen_as_is: if context.seen { seen_as_is } else { Kinds::ALL },
            nullable: schema.nullable,
            format: format.into(),
            conversion,
            allowed: match enum_force {
                Some(Force::Relaxed) => None,
                force => Allowed::of(&schema.allowed, schema.advisory.allowed && force.is_none()),
            },
            texts: Texts {
                length: count(schema.min_length, schema.max_length),
                pattern,
                format: check,
            },
            numbers: Numbers::of(schema, width, behaviour.rounds_to_whole),
            rounds_to_whole: behaviour.rounds_to_whole,
            item_count: count(schema.min_items, schema.max_items),
            unique_items: schema.unique_items,
            list_kind,
            seen_list_kind: if behaviour.strict_sets { list_kind.strict() } else { list_kind },
            list_keys: schema.list_map_keys.iter().map(|key| key.as_str().into()).collect(),
            advisory_list_keys: schema.advisory.list_keys && keys_force.is_none(),
            allows_repeats: keys_force == Some(Force::Relaxed),
            property_count: count(schema.min_properties, schema.max_properties),
            preserves: context.preserves,
            embedded: schema.embedded_resource,
            role: context.role,
            truncated: schema.truncated,
            ..Node::default()
        })
    }

    /// The format that the server keeps, with its check on strings and on numbers.
    fn format<'f>(
        &self,
        schema: &'f Schema,
        expected: Expected,
    ) -> (&'f str, Option<Format>, Width) {
        let name = schema.format.as_str();
        let check = match self.for_defaults {
            true => strfmt::find(name, self.release).map(Format::Stock),
            false => None,
        };
        let check = check.or_else(|| Format::named(name, self.release, schema.added_formats));
        match (expected, name) {
            (
                Expected::Anything
                | Expected::String
                | Expected::IntOrString
                | Expected::NumberOrString,
                _,
            ) => {}
            _ if !Behaviour::of(self.release).numeric_formats => {}
            (Expected::Integer, "int32") => return (name, None, Width::Int32),
            (Expected::Integer, "int64") => return (name, None, Width::Int64),
            (Expected::Integer, _) => return ("", None, Width::Int64),
            (Expected::Number, "float") => return (name, None, Width::Float32),
            (Expected::Number, "double") => return (name, None, Width::Unchecked),
            _ => return ("", None, Width::Unchecked),
        }
        (
            if self.for_defaults || matches!(check, Some(Format::Stock(_))) { name } else { "" },
            check,
            Width::Unchecked,
        )
    }

    fn properties(&mut self, node: &mut Node, schema: &'s Schema, context: Context<'s>) {
        let mut properties: BTreeMap<&'s str, Option<&'s Schema>> = schema
            .properties
            .iter()
            .map(|(name, property)| (name.as_str(), Some(&**property)))
            .collect();
        for name in ["apiVersion", "kind", "metadata"].into_iter().filter(|_| context.resource) {
            properties.entry(name).or_default();
        }
        // Even with no properties, an object hides what it preserves from rules.
        if properties.is_empty() && (node.expected != Expected::Object || node.values().is_some()) {
            return;
        }
        let mut fields = Vec::with_capacity(properties.len());
        for (&name, property) in &properties {
            let role = match name {
                "apiVersion" | "kind" if context.resource => Role::TypeName,
                "metadata" if context.resource => Role::Metadata,
                _ => Role::Plain,
            };
            let seen = context.seen && property.is_some();
            let below =
                Context { role, seen, preserves: role != Role::Plain, ..Context::default() };
            let mut field = self.child(Some(name), property.unwrap_or(&UNDECLARED), below);
            field.implied = property.is_none();
            field.nullable |= field.implied;
            field.is_root_metadata = role == Role::Metadata && !schema.embedded_resource;
            push(&mut fields, field);
        }
        node.keys = KnownKeys::new(properties.keys().copied());
        node.fields = fields.into();
        let layout = self.layouts.entry((properties.into_keys().collect(), context.list_keys));
        let layout =
            layout.or_insert_with_key(|(names, keys)| layout_of(names.iter().copied(), keys));
        node.layout = Some(layout.clone());
    }

    fn junctors(&mut self, node: &mut Node, schema: &'s Schema) {
        if !has_junctors(schema) {
            return;
        }
        let amendments = std::mem::take(&mut self.amendments);
        let mut members = |schemas: &'s [Schema]| {
            let mut nodes = Vec::new();
            schemas
                .iter()
                .for_each(|member| push(&mut nodes, self.node(member, Context::default())));
            nodes
        };
        let (all_of, any_of, one_of) =
            (members(&schema.all_of), members(&schema.any_of), members(&schema.one_of));
        let not = schema.not.as_ref().map(|not| self.node(not, Context::default()));
        node.junctors = Some(Box::new(Junctors { all_of, any_of, one_of, not }));
        self.amendments = amendments;
    }

    #[inline(never)]
    fn finish(&self, node: &mut Node, schema: &Schema) {
        let required = schema.required.iter().filter_map(|name| {
            let force = self.amendments.below(Some(name)).force(Published::Required);
            (force != Some(Force::Relaxed)).then(|| Required {
                name: name.as_str().into(),
                slot: node.slot(name),
                advisory: force.is_none() && schema.advisory.required.contains(name),
            })
        });
        node.required = required.collect();
        node.defaulted =
            (0..node.fields.len()).filter(|&slot| node.fields[slot].default.is_some()).collect();
        Go::describe(node, schema);
        node.settle_texts();
        node.default = schema.default.as_ref().and_then(|default| Preset::of(node, default));
    }
}

/// Moves a node, which is large, outside the recursion's frames.
#[inline(never)]
fn push(nodes: &mut Vec<Node>, node: Box<Node>) {
    nodes.push(*node);
}

fn layout_of<'n>(names: impl Iterator<Item = &'n str>, list_keys: &[String]) -> Arc<Layout> {
    let keys = list_keys.iter().map(|key| key.as_str().into()).collect();
    Layout::for_list_items(LayoutKind::Typed, names, keys)
}

impl Preset {
    pub fn of(node: &Node, default: &serde_json::Value) -> Option<Self> {
        // The server's default passes through JSON of Go's writing, where 1.0 is 1.
        let (text, arena) = (kcel_status::marshal(default), Arena::new());
        let decoded = Decoder::part(node, &text, &arena, arena.meter(None), Mode::Default).ok()?;
        Some(Self { value: Constant::new(decoded.value), flags: decoded.flags })
    }
}

fn count(min: Option<i64>, max: Option<i64>) -> Count {
    Count { min: min.unwrap_or(0), max: max.unwrap_or(i64::MAX) }
}

fn expected(schema: &Schema) -> Expected {
    match schema.type_name.as_str() {
        _ if schema.int_or_string && schema.fractions => Expected::NumberOrString,
        _ if schema.int_or_string => Expected::IntOrString,
        "" => Expected::Anything,
        "boolean" => Expected::Boolean,
        "integer" => Expected::Integer,
        "number" => Expected::Number,
        "string" => Expected::String,
        "array" => Expected::Array,
        "object" => Expected::Object,
        _ => Expected::Nothing,
    }
}

fn has_junctors(schema: &Schema) -> bool {
    !(schema.all_of.is_empty() && schema.any_of.is_empty() && schema.one_of.is_empty())
        || schema.not.is_some()
}

/// [`Node::simple`] and [`Node::seen_as_is`].
fn kinds(schema: &Schema, expected: Expected, conversion: Conversion) -> (Kinds, Kinds) {
    use Kind::{Bool, Double, Int, List, Map, Null, Object, String};
    let (typed, seen): (&[Kind], &[Kind]) = match expected {
        Expected::Anything => (
            &[Bool, Int, Double, String, List, Map, Object],
            &[Bool, Int, Double, String, List, Map, Object],
        ),
        Expected::Boolean => (&[Bool], &[Bool]),
        Expected::Integer => (&[Int], &[Int]),
        Expected::Number => (&[Int, Double], &[Double]),
        Expected::String if conversion != Conversion::None => (&[String], &[]),
        Expected::String => (&[String], &[String]),
        Expected::IntOrString => (&[Int, String], &[Int, String]),
        Expected::NumberOrString => (&[Int, Double, String], &[Int, Double, String]),
        Expected::Array => (&[List], &[List]),
        Expected::Object => (&[Map, Object], &[Map, Object]),
        Expected::Nothing => (&[], &[]),
    };
    let unusual = has_junctors(schema)
        || schema.required.iter().any(|name| !schema.properties.contains_key(name))
        || schema.truncated
        || schema.embedded_resource
        || schema.unique_items
        || schema.additional_properties == Some(Additional::Allowed(false))
        || expected == Expected::Anything && !schema.format.is_empty();
    let null = schema.nullable.then_some(&Null);
    let simple = typed
        .iter()
        .chain(null)
        .filter(|&&kind| !unusual && (schema.allowed.is_empty() || kind == String));
    (Kinds::of(simple.copied()), Kinds::of(seen.iter().chain(null).copied()))
}
