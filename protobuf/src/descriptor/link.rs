//! Resolves the names in descriptors, and refuses those that contradict themselves.

use std::collections::{HashMap, HashSet};

use kcel_libs::go::Quoted;
use kcel_libs::well_known::{Scalar, WellKnown};
use kcel_value::{Layout, LayoutKind};

use super::read::{Declarations, DeclaredField, DeclaredMessage, qualified};
use super::{Cardinality, EnumDescriptor, Field, FieldKind, MessageDescriptor, Schema, defaults};
use crate::json::camel_case;

const NULL_VALUE: &str = "google.protobuf.NullValue";
const GROUP: u64 = 10;

pub fn link(declared: Declarations<'_>) -> Result<Schema, String> {
    let Declarations { mut messages, mut enums, extensions } = declared;
    // The well-known types are built in, whether or not the set has their files.
    messages.retain(|message| WellKnown::named(&message.name).is_none());
    messages.insert(Schema::PACKED_ANY, packed_any());
    enums.retain(|declared| declared.name != NULL_VALUE);
    let values = vec![("NULL_VALUE".into(), 0)];
    enums.insert(Schema::NULL_VALUE, EnumDescriptor { name: NULL_VALUE.into(), values });

    let linker = Linker::new(&messages, &enums)?;
    let mut fields = Vec::with_capacity(messages.len());
    for message in &messages {
        let linked = message.fields.iter().map(|field| linker.field(field));
        fields.push(linked.collect::<Result<Vec<_>, _>>()?);
    }
    for extension in &extensions {
        let (extendee, field) = linker.extension(extension)?;
        fields[extendee].push(field);
    }
    let named = messages.iter().enumerate().skip(1).filter(|(_, message)| !message.is_map_entry);
    let indexes = named.map(|(index, message)| (message.name.clone(), index)).collect();
    let messages = messages.into_iter().zip(fields).map(|(it, fields)| message(it.name, fields));
    Ok(Schema { messages: messages.collect::<Result<_, _>>()?, enums, indexes })
}

fn packed_any() -> DeclaredMessage<'static> {
    let name = WellKnown::Any.name();
    let field = |field, number, type_number| DeclaredField {
        scope: name.into(),
        name: field,
        number,
        type_number: Some(type_number),
        ..DeclaredField::default()
    };
    let fields = vec![field("type_url", 1, 9), field("value", 2, 12)];
    DeclaredMessage { name: name.into(), is_map_entry: false, fields }
}

fn message(name: String, mut fields: Vec<Field>) -> Result<MessageDescriptor, String> {
    fields.sort_by_key(|field| field.number);
    if let Some([_, field]) = fields.array_windows().find(|[a, b]| a.number == b.number) {
        return Err(format!("{name} has two fields with the number {}", field.number));
    }
    let mut seen = HashSet::new();
    if let Some(field) = fields.iter().find(|field| !seen.insert(&field.name)) {
        return Err(format!("{name} has two fields named {}", field.name));
    }
    let names = Layout::new(LayoutKind::Plain, fields.iter().map(|field| field.name.as_str()));
    Ok(MessageDescriptor { name, fields, names })
}

struct Linker<'d, 'a> {
    messages: &'d [DeclaredMessage<'a>],
    enums: &'d [EnumDescriptor],
    kinds: HashMap<&'d str, FieldKind>,
}

impl<'d, 'a> Linker<'d, 'a> {
    fn new(
        messages: &'d [DeclaredMessage<'a>],
        enums: &'d [EnumDescriptor],
    ) -> Result<Self, String> {
        let of_messages =
            messages.iter().enumerate().map(|(index, it)| (&it.name, FieldKind::Message(index)));
        let of_enums =
            enums.iter().enumerate().map(|(index, it)| (&it.name, FieldKind::Enum(index)));
        let mut kinds = HashMap::new();
        for (name, kind) in of_messages.chain(of_enums) {
            if kinds.insert(name.as_str(), kind).is_some() {
                return Err(format!("{name} is declared twice"));
            }
        }
        Ok(Self { messages, enums, kinds })
    }

    /// A name with no leading dot is looked for in `scope`, and then further out.
    fn resolve(&self, name: &str, scope: &str) -> Result<FieldKind, String> {
        let find = |full: &str| {
            let known = WellKnown::named(full).map(FieldKind::WellKnown);
            known.or_else(|| self.kinds.get(full).copied())
        };
        let outer = scope.rmatch_indices('.').map(|(dot, _)| &scope[..dot]);
        let mut scopes = [scope].into_iter().chain(outer).chain([""]);
        let found = match name.strip_prefix('.') {
            Some(full) => find(full),
            None => scopes.find_map(|scope| find(&qualified(scope, name))),
        };
        found.ok_or_else(|| {
            let name = Quoted(name.trim_start_matches('.'));
            format!("the type {name} is not in the set; make it with protoc's --include_imports")
        })
    }

    fn kind(&self, field: &DeclaredField<'_>) -> Result<FieldKind, String> {
        Ok(FieldKind::Scalar(match field.type_number {
            Some(1) => Scalar::Double,
            Some(2) => Scalar::Float,
            Some(3) => Scalar::Int64,
            Some(4) => Scalar::Uint64,
            Some(5) => Scalar::Int32,
            Some(6) => Scalar::Fixed64,
            Some(7) => Scalar::Fixed32,
            Some(8) => Scalar::Bool,
            Some(9) => Scalar::String,
            Some(12) => Scalar::Bytes,
            Some(13) => Scalar::Uint32,
            Some(15) => Scalar::Sfixed32,
            Some(16) => Scalar::Sfixed64,
            Some(17) => Scalar::Sint32,
            Some(18) => Scalar::Sint64,
            None | Some(GROUP | 11 | 14) => return self.resolve(field.type_name, &field.scope),
            Some(other) => return Err(format!("{other} is not the number of a type")),
        }))
    }

    /// The types of the keys and the values, if `kind` is the entry of a map.
    fn map_of(&self, kind: FieldKind) -> Result<Option<(Scalar, FieldKind)>, String> {
        let entry = match kind {
            FieldKind::Message(index) if self.messages[index].is_map_entry => &self.messages[index],
            _ => return Ok(None),
        };
        let numbered = |number| {
            let field = entry.fields.iter().take(2).find(|field| field.number == number);
            self.kind(field.ok_or("a map's entry needs the fields 1 and 2")?)
        };
        match numbered(1)? {
            FieldKind::Scalar(key)
                if !matches!(key, Scalar::Float | Scalar::Double | Scalar::Bytes) =>
            {
                Ok(Some((key, numbered(2)?)))
            }
            _ => Err("a map's key must be an integer, a bool or a string".into()),
        }
    }

    fn field(&self, declared: &DeclaredField<'_>) -> Result<Field, String> {
        self.field_or_fault(declared).map_err(|problem| at(declared, &problem))
    }

    fn field_or_fault(&self, declared: &DeclaredField<'_>) -> Result<Field, String> {
        let (kind, features) = (self.kind(declared)?, declared.features);
        let is_scalar = kind.scalar().is_some();
        let map = self.map_of(kind)?;
        let cardinality = match map {
            Some((key, _)) if declared.is_repeated => Cardinality::Map(key),
            Some(_) => return Err("a map's field must be repeated".into()),
            None if declared.is_repeated => {
                Cardinality::Repeated { packed: features.is_packed && kind.is_packable() }
            }
            None if features.has_presence || declared.oneof.is_some() || !is_scalar => {
                Cardinality::Explicit
            }
            None => Cardinality::Implicit,
        };
        let kind = map.map_or(kind, |(_, value)| value);
        let is_delimited = features.is_delimited || declared.type_number == Some(GROUP);
        Ok(Field {
            name: declared.name.into(),
            json_name: declared.json_name.map_or_else(|| camel_case(declared.name), str::to_owned),
            number: declared.number,
            kind,
            cardinality,
            oneof: declared.oneof.filter(|_| !declared.is_repeated),
            is_group: is_delimited && !is_scalar && map.is_none(),
            default: defaults::of(kind, declared.default, self.enums)?
                .filter(|_| cardinality != Cardinality::Implicit),
        })
    }

    /// The index of the message that it extends, and its field there.
    fn extension(&self, declared: &DeclaredField<'_>) -> Result<(usize, Field), String> {
        let extendee = self.resolve(declared.extendee, &declared.scope);
        let FieldKind::Message(extendee) = extendee.map_err(|problem| at(declared, &problem))?
        else {
            return Err(at(declared, "what it extends cannot be extended"));
        };
        let (mut field, name) = (self.field(declared)?, qualified(&declared.scope, declared.name));
        if field.cardinality == Cardinality::Implicit {
            field.cardinality = Cardinality::Explicit;
        }
        Ok((extendee, Field { json_name: format!("[{name}]"), name, oneof: None, ..field }))
    }
}

fn at(field: &DeclaredField<'_>, problem: &str) -> String {
    format!("in {}: {problem}", qualified(&field.scope, field.name))
}
