//! Go's declarations, which are the files in `data/`. Each is parsed when it is first needed.
//!
//! A declaration is `core.v1.Protocol {= string}` or `core.v1.Sysctl {FIELD; FIELD}`. A field is its
//! name in JSON (`_` if its own fields stand in for it), its type as in Go, and then any of:
//! - its name in Go, unless that is the same with a capital;
//! - `embedded` and `omitempty`, as in Go;
//! - `since=35`, the first minor release that has it;
//! - `addition`, for one of ours.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use kcel_value::{Layout, LayoutKind};

use crate::model::{Additional, Schema};

type File = LazyLock<BTreeMap<&'static str, Struct>>;

static META: File = LazyLock::new(|| index(include_str!("../../data/meta.txt")));
static API: File = LazyLock::new(|| index(include_str!("../../data/api.txt")));
static CRD: File = LazyLock::new(|| index(include_str!("../../data/crd.txt")));
static MUTATING: File = LazyLock::new(|| index(include_str!("../../data/mutating.txt")));
static INTERNAL: File = LazyLock::new(|| index(include_str!("../../data/internal.txt")));

pub static OBJECT_META: LazyLock<&Struct> = LazyLock::new(|| &META["meta.v1.ObjectMeta"]);

#[derive(Clone)]
pub struct Type {
    /// As decoding errors give it, such as `[]v1.OwnerReference`.
    pub name: String,
    pub is_pointer: bool,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Bool,
    Int32,
    Int64,
    Float,
    Text,
    Bytes,
    Time,
    /// Any JSON, with that of its zero value.
    Raw(&'static str),
    List(Box<Type>),
    Map(Box<Type>),
    Struct(&'static Struct),
    /// A CRD's schema, or else this. These decode themselves, and never strictly.
    SchemaOr(Box<Type>),
}

pub struct Struct {
    /// Such as `core.v1.Sysctl`.
    full_name: &'static str,
    text: &'static str,
    parsed: OnceLock<(Vec<Field>, Arc<Layout>)>,
    printed: OnceLock<Vec<Field>>,
}

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    /// What messages call it: its name in Go, since the server's internal types have no tags.
    pub printed_name: String,
    pub ty: Type,
    pub omit_empty: bool,
    pub is_embedded: bool,
    pub is_addition: bool,
    pub since: u16,
}

fn index(file: &'static str) -> BTreeMap<&'static str, Struct> {
    let declarations = file.split_terminator('}').filter_map(|declaration| {
        let (head, text) = declaration.split_once('{')?;
        let (full_name, (parsed, printed)) = (head.lines().last()?.trim_end(), Default::default());
        Some((full_name, Struct { full_name, text, parsed, printed }))
    });
    declarations.collect()
}

impl Type {
    /// Such as `[]core.v1.Sysctl`.
    pub fn named(name: &str) -> Option<Self> {
        Self::parse(name, "")
    }

    /// For a name that is written in our own code.
    #[expect(clippy::expect_used, reason = "no input chooses the name")]
    pub fn expected(name: &str) -> Self {
        Self::named(name).expect("the type is declared")
    }

    /// The Go type of a value of a built-in kind, if it has a struct in it.
    pub fn of(ty: &kcel_value::Type) -> Option<Self> {
        use kcel_value::Type as Cel;
        let form = match ty {
            Cel::Optional(inner) => return Self::of(inner),
            Cel::List(item) => Form::List(Self::of(item)?.into()),
            Cel::Map(entry) => Form::Map(Self::of(&entry.1)?.into()),
            // A schema's name ends in Go's.
            Cel::Object(object) => {
                let (dot, _) = object
                    .name
                    .strip_prefix("io.k8s")
                    .and(object.name.rmatch_indices('.').nth(2))?;
                return Self::named(&object.name[dot + 1..]);
            }
            _ => return None,
        };
        Some(Self { name: String::new(), is_pointer: false, form })
    }

    fn parse(text: &str, package: &str) -> Option<Self> {
        let of = |name: &str, form| Some(Self { name: name.into(), is_pointer: false, form });
        if let Some(target) = text.strip_prefix('*') {
            return Some(Self { is_pointer: true, ..Self::parse(target, package)? });
        }
        match (text, text.split_once(']')) {
            ("bool", _) => of(text, Form::Bool),
            ("int32", _) => of(text, Form::Int32),
            ("int64", _) => of(text, Form::Int64),
            ("float64", _) => of(text, Form::Float),
            ("string", _) => of(text, Form::Text),
            ("[]byte", _) => of("[]uint8", Form::Bytes),
            (_, Some((opening, element))) => {
                let element = Self::parse(element, package)?;
                let form = if opening == "[" { Form::List } else { Form::Map };
                of(&format!("{opening}]{}", element.name), form(element.into()))
            }
            _ if text.contains('.') => Self::declared(text),
            _ => Self::declared(&format!("{package}.{text}")),
        }
    }

    fn declared(full_name: &str) -> Option<Self> {
        let (package, own) = full_name.rsplit_once('.')?;
        let schema_or = |other| Some(Form::SchemaOr(Self::parse(other, package)?.into()));
        let form = match own {
            "Time" => Form::Time,
            "Quantity" => Form::Raw("\"0\""),
            "IntOrString" => Form::Raw("0"),
            "FieldsV1" | "JSON" | "MicroTime" | "RawExtension" => Form::Raw("null"),
            "JSONSchemaPropsOrArray" => schema_or("[]JSONSchemaProps")?,
            "JSONSchemaPropsOrBool" => schema_or("bool")?,
            "JSONSchemaPropsOrStringArray" => schema_or("[]string")?,
            _ => {
                let file = match package {
                    "meta.v1" | "types" => &META,
                    "apiextensions.v1" => &CRD,
                    "mutating.v1" => &MUTATING,
                    _ => &API,
                };
                let found = file.get(full_name)?;
                match found.text.strip_prefix("= ") {
                    Some(underlying) => Self::parse(underlying, package)?.form,
                    None => Form::Struct(found),
                }
            }
        };
        let name = format!("{}.{own}", package.rsplit('.').next()?);
        Some(Self { name, is_pointer: false, form })
    }

    /// Those of a struct, and otherwise none.
    pub fn fields(&self) -> &'static [Field] {
        if let Form::Struct(of) = self.form { of.fields() } else { &[] }
    }

    fn schema(&self, time_format: &str) -> Schema {
        let of_type = |name: &str| Schema { type_name: name.into(), ..Schema::default() };
        let part = |ty: &Self| Arc::new(ty.schema(time_format));
        match &self.form {
            Form::Bool => of_type("boolean"),
            Form::Int32 | Form::Int64 => of_type("integer"),
            Form::Float => of_type("number"),
            Form::Text | Form::Bytes => of_type("string"),
            Form::Time => Schema { format: time_format.into(), ..of_type("string") },
            Form::Raw(_) | Form::SchemaOr(_) => of_type("object"),
            Form::List(item) => Schema { items: Some(part(item)), ..of_type("array") },
            Form::Map(value) => Schema {
                additional_properties: Some(Additional::Schema(part(value))),
                ..of_type("object")
            },
            Form::Struct(of) => of.schema(time_format),
        }
    }
}

impl Struct {
    /// `JSONSchemaProps`.
    pub fn of_schemas() -> &'static Self {
        &CRD["apiextensions.v1.JSONSchemaProps"]
    }

    pub fn name(&self) -> &'static str {
        self.full_name.rsplit('.').next().unwrap_or_default()
    }

    #[inline]
    pub fn fields(&self) -> &[Field] {
        self.fields_and_layout().0
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.fields_and_layout().1
    }

    /// A field's slot is its position.
    #[inline]
    pub(crate) fn fields_and_layout(&self) -> (&[Field], &Layout) {
        let (fields, layout) = self.parsed.get_or_init(|| {
            let fields = self.parse(&[], Self::fields).unwrap_or_default();
            let layout = Layout::new(LayoutKind::Typed, fields.iter().map(|field| field.name));
            (fields, layout)
        });
        (fields, layout)
    }

    /// Those of the server's internal type.
    pub(super) fn printed_fields(&self) -> &[Field] {
        self.printed.get_or_init(|| self.parse_printed().unwrap_or_default())
    }

    fn parse_printed(&self) -> Option<Vec<Field>> {
        INTERNAL.get(self.full_name).unwrap_or(self).parse(self.fields(), Self::printed_fields)
    }

    /// A bare name stands for that one of the `published` fields.
    fn parse(&self, published: &[Field], inline: fn(&Self) -> &[Field]) -> Option<Vec<Field>> {
        let (package, mut fields) = (self.full_name.rsplit_once('.')?.0, Vec::new());
        for mut words in self.text.split_terminator(';').map(str::split_ascii_whitespace) {
            let name = words.next()?;
            let Some(ty) = words.next() else {
                fields.push(published.iter().find(|field| field.name == name)?.clone());
                continue;
            };
            match (name, Type::parse(ty, package)?) {
                ("_", Type { form: Form::Struct(of), .. }) => fields.extend_from_slice(inline(of)),
                (_, ty) => fields.push(Field::new(name, ty, words, package == "meta.v1")),
            }
        }
        Some(fields)
    }

    /// Its schema, in which a time is a string with this format.
    pub fn schema(&self, time_format: &str) -> Schema {
        let fields = self.fields().iter();
        let properties = fields.map(|it| (it.name.to_owned(), it.ty.schema(time_format).into()));
        Schema { type_name: "object".into(), properties: properties.collect(), ..Schema::default() }
    }
}

impl Field {
    fn new(
        name: &'static str,
        ty: Type,
        options: impl Iterator<Item = &'static str>,
        has_tag: bool,
    ) -> Self {
        let mut printed_name = name.trim_start_matches('^').to_owned();
        if !has_tag {
            printed_name[..1].make_ascii_uppercase();
        }
        let (omit_empty, is_embedded, is_addition, since) = Default::default();
        let mut field =
            Self { name, printed_name, ty, omit_empty, is_embedded, is_addition, since };
        for option in options {
            match (option, option.strip_prefix("since=")) {
                (_, Some(minor)) => field.since = minor.parse().unwrap_or_default(),
                ("omitempty", _) => field.omit_empty = true,
                ("embedded", _) => field.is_embedded = true,
                ("addition", _) => field.is_addition = true,
                _ => field.printed_name = option.into(),
            }
        }
        field
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declaration_can_be_read() {
        for (name, declared) in
            [&META, &API, &CRD, &MUTATING, &INTERNAL].into_iter().flat_map(|it| it.iter())
        {
            if let Form::Struct(of) = Type::named(name).expect(name).form {
                assert!(
                    of.parse(&[], Struct::fields).is_some() && of.parse_printed().is_some(),
                    "{name}"
                );
                // The decoders note which they have seen in the bits of one word.
                assert!(of.fields().len() <= 64, "{name}");
            } else {
                assert!(declared.text.starts_with('='), "{name}");
            }
        }
    }

    #[test]
    fn an_internal_type_loses_no_field() {
        let has = |of: &Struct, name: &str| of.printed_fields().iter().any(|it| it.name == name);
        let lost = INTERNAL.keys().flat_map(|name| {
            let fields = API[name].fields().iter().map(|field| field.name);
            fields.filter(|field| !has(&API[name], field))
        });
        let moved = |name: &&str| has(&API["core.v1.PodSecurityContext"], &format!("^{name}"));
        assert_eq!(lost.filter(|name| !moved(name)).collect::<Vec<_>>(), ["serviceAccount"]);
    }
}
