//! What reading a body into Go structs does: a wrong type is fatal, a null is a zero value, an
//! absent field is written back unless it is `omitempty`, and a quantity takes its canonical form.

use std::borrow::Cow;

use kcel_libs::go::JsonFloat;
use kcel_value::{Arena, Constant, Kind, Object, ObjectBuilder, Value, View, from_json};

use super::leaves;
use crate::cause::Cause;
use crate::edit::{map_children, reopen};
use crate::model::Schema;
use crate::node::Node;
use crate::path::{Path, Segment, Trail};
use crate::verdict::{Note, Verdict};

/// A Go type.
pub(crate) struct Shape {
    name: Box<str>,
    form: Form,
}

enum Form {
    Anything,
    Bool,
    Int32,
    Int64,
    Float,
    Text,
    Bytes,
    IntOrString,
    Quantity {
        in_thousandths: bool,
    },
    Time,
    MicroTime,
    List(Box<Shape>),
    Map(Box<Shape>),
    /// By slot.
    Struct(Box<[Field]>),
}

struct Field {
    shape: Shape,
    omit_empty: bool,
    always: bool,
    /// What takes the place of an omitted zero.
    default: Option<Constant>,
    /// For one that is always written and so never found missing: whether `required` only advises.
    advisory: Option<bool>,
}

impl Shape {
    /// `node` is what `schema` was compiled to.
    pub fn of(schema: &Schema, node: &Node) -> Self {
        let name = schema.go.name.as_str();
        let element = |schema, node| Box::new(Self::of(schema, node));
        let form = match (schema.type_name.as_str(), schema.go.format.as_str()) {
            _ if name == "resource.Quantity" => Form::Quantity { in_thousandths: false },
            _ if name == "v1.MicroTime" => Form::MicroTime,
            _ if schema.format == "date-time" => Form::Time,
            _ if schema.int_or_string => Form::IntOrString,
            ("boolean", _) => Form::Bool,
            ("integer", "int32") => Form::Int32,
            ("integer", _) => Form::Int64,
            ("number", _) => Form::Float,
            ("string", "byte") => Form::Bytes,
            ("string", _) => Form::Text,
            ("array", _) => match schema.items.as_deref().zip(node.items.as_deref()) {
                Some((schema, node)) => Form::List(element(schema, node)),
                None => Form::Anything,
            },
            ("object", _) => match schema.additional_schema().zip(node.values()) {
                Some((schema, node)) => {
                    let mut values = element(schema, node);
                    if let Form::Quantity { in_thousandths } = &mut values.form {
                        *in_thousandths = name == "v1.ResourceList";
                    }
                    Form::Map(values)
                }
                None => Form::Struct(
                    (0..node.fields.len()).map(|slot| Field::of(schema, node, slot)).collect(),
                ),
            },
            _ => Form::Anything,
        };
        Self { name: name.into(), form }
    }

    /// The object as Go would write it back, or the decoder's complaint and its place.
    pub fn settle<'a>(
        &'a self,
        root: &'a Node,
        object: Value<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> Result<Value<'a>, (Path, String)> {
        let mut pass = Pass { arena, verdict, owner: "", complaint: None };
        let settled = pass.value(self, root, object, &Trail::ROOT);
        pass.complaint.map_or(Ok(settled), |complaint| Err((complaint.at, complaint.text)))
    }
}

impl Field {
    fn of(owner: &Schema, node: &Node, slot: usize) -> Self {
        let (name, unknown) = (node.name_of(slot), Schema::default());
        let schema = owner.property(name).filter(|_| !node.fields[slot].is_root_metadata);
        let schema = schema.unwrap_or(&unknown);
        let required = node.required.iter().find(|required| required.slot == Some(slot));
        Self {
            shape: Shape::of(schema, &node.fields[slot]),
            omit_empty: schema.go.omit_empty,
            always: schema.go.always,
            default: schema
                .default
                .as_ref()
                .map(|json| Constant::new(from_json(json, &Arena::new()))),
            advisory: required.map(|required| required.advisory),
        }
    }
}

/// Go goes on after a wrong type and reports the first, unless a type that reads itself fails.
struct Complaint {
    stops: bool,
    at: Path,
    text: String,
}

struct Pass<'p, 'a> {
    arena: &'a Arena,
    verdict: &'p mut Verdict,
    /// The struct that is being read.
    owner: &'a str,
    complaint: Option<Complaint>,
}

impl<'a> Pass<'_, 'a> {
    fn value(
        &mut self,
        shape: &'a Shape,
        node: &'a Node,
        value: Value<'a>,
        at: &Trail<'_>,
    ) -> Value<'a> {
        match (&shape.form, value.kind()) {
            (Form::Anything, _)
            | (Form::Bool, Kind::Bool)
            | (Form::Int64 | Form::Float, Kind::Int)
            | (Form::Float, Kind::Double)
            | (Form::Text | Form::IntOrString, Kind::String) => value,
            (Form::Int32 | Form::IntOrString, Kind::Int)
                if value.as_int().is_some_and(|number| i32::try_from(number).is_ok()) =>
            {
                value
            }
            (_, Kind::Null) => self.zero(shape, node, at),
            (Form::List(element), Kind::List) | (Form::Map(element), Kind::Map) => {
                let Some(node) = node.items.as_deref().or(node.values()) else { return value };
                map_children(value, self.arena, &mut |step, child| {
                    self.value(element, node, child, &at.then(step))
                })
            }
            (Form::Struct(fields), Kind::Object) => value.as_object().map_or(value, |object| {
                self.fields(shape, fields, node, object, at).unwrap_or(value)
            }),
            _ => self.leaf(shape, value, at),
        }
    }

    /// `None` if nothing changes.
    fn fields(
        &mut self,
        shape: &'a Shape,
        fields: &'a [Field],
        node: &'a Node,
        object: Object<'a>,
        at: &Trail<'_>,
    ) -> Option<Value<'a>> {
        let outer = std::mem::replace(&mut self.owner, &shape.name);
        let mut copy = None;
        for (slot, (field, &given)) in fields.iter().zip(object.slots).enumerate() {
            if given.is_absent() && !field.always {
                continue;
            }
            let (at, child) = (at.field(node.name_of(slot)), &node.fields[slot]);
            let mut settled = match given.present() {
                Some(given) => self.value(&field.shape, child, given, &at),
                None => {
                    field.advisory.into_iter().for_each(|advisory| self.missing(advisory, &at));
                    self.zero(&field.shape, child, &at)
                }
            };
            if field.omit_empty && is_zero(settled) {
                settled = field.default.as_ref().map_or(Value::ABSENT, Constant::get);
            }
            if !settled.is_identical(given) {
                copy.get_or_insert_with(|| reopen(object, self.arena)).set(slot, settled);
            }
        }
        self.owner = outer;
        copy.map(ObjectBuilder::finish)
    }

    fn zero(&mut self, shape: &'a Shape, node: &'a Node, at: &Trail<'_>) -> Value<'a> {
        match (&shape.form, &node.layout) {
            (Form::Bool, _) => Value::bool(false),
            (Form::Int32 | Form::Int64 | Form::Float | Form::IntOrString, _) => Value::int(0),
            (Form::Text | Form::Bytes, _) => Value::string(""),
            (Form::Quantity { .. }, _) => Value::string("0"),
            (Form::Struct(_), Some(layout)) => {
                let mut object = ObjectBuilder::new(self.arena, layout);
                for (slot, field) in node.fields.iter().enumerate() {
                    field.default.iter().for_each(|default| object.set(slot, default.value.get()));
                }
                // What is missing inside it goes without saying.
                let (causes, advice) = (self.verdict.causes.len(), self.verdict.advice.len());
                let zero = self.value(shape, node, object.finish(), at);
                self.verdict.causes.truncate(causes);
                self.verdict.advice.truncate(advice);
                zero
            }
            _ => Value::NULL,
        }
    }

    #[cold]
    fn missing(&mut self, advisory: bool, at: &Trail<'_>) {
        let cause = Cause::required(at.path(), "");
        match advisory {
            true => self.verdict.advice.push(Note::advising(cause)),
            false => self.verdict.causes.push(cause),
        }
    }

    /// A type that reads itself, or a value of the wrong type.
    fn leaf(&mut self, shape: &Shape, value: Value<'a>, at: &Trail<'_>) -> Value<'a> {
        let spelt = || match value.view() {
            View::Int(number) => number.to_string(),
            View::Double(number) => JsonFloat(number).to_string(),
            _ => value.type_name().to_owned(),
        };
        let written = match (&shape.form, value.as_str()) {
            (&Form::Quantity { in_thousandths }, Some(text)) => {
                leaves::quantity(text, in_thousandths)
            }
            (&Form::Quantity { in_thousandths }, None) => {
                leaves::quantity(&spelt(), in_thousandths).map(|text| text.into_owned().into())
            }
            (Form::Time, Some(text)) => leaves::time(text),
            (Form::MicroTime, Some(text)) => leaves::micro_time(text),
            (Form::Bytes, Some(text)) => {
                leaves::bytes_fault(text)
                    .into_iter()
                    .for_each(|fault| self.complain(false, at, fault));
                return value;
            }
            (Form::Bytes, None) if is_byte_list(value) => return value,
            _ => {
                self.wrong_type(shape, value, &spelt(), at);
                return value;
            }
        };
        match written {
            Ok(Cow::Borrowed(_)) => value,
            Ok(Cow::Owned(text)) => self.arena.string(&text),
            Err(text) => {
                self.complain(true, at, text);
                value
            }
        }
    }

    #[cold]
    fn wrong_type(&mut self, shape: &Shape, value: Value<'_>, spelt: &str, at: &Trail<'_>) {
        let (wanted, stops) = match shape.form {
            Form::IntOrString => ("int32", true),
            Form::Time | Form::MicroTime => ("string", true),
            _ => (&*shape.name, false),
        };
        let found = match (value.kind(), &shape.form) {
            (Kind::Int | Kind::Double, Form::Int32 | Form::Int64 | Form::IntOrString) => {
                &format!("number {spelt}")
            }
            (Kind::Int | Kind::Double, _) => "number",
            (Kind::Bool, _) => "bool",
            (Kind::String, _) => "string",
            (Kind::List, _) => "array",
            _ => "object",
        };
        let path = at.path();
        let fields = path.segments().iter().filter(|step| matches!(step, Segment::Field(_)));
        let (owner, fields) =
            (self.owner.rsplit('.').next().unwrap_or_default(), fields.cloned().collect::<Path>());
        let text = format!(
            "json: cannot unmarshal {found} into Go struct field {owner}.{fields} of type {wanted}"
        );
        self.complain(stops, at, text);
    }

    fn complain(&mut self, stops: bool, at: &Trail<'_>, text: String) {
        if self.complaint.as_ref().is_none_or(|earlier| stops && !earlier.stops) {
            self.complaint = Some(Complaint { stops, at: at.path(), text });
        }
    }
}

/// Go also reads a `[]byte` as it does any other slice.
fn is_byte_list(value: Value<'_>) -> bool {
    let is_byte = |item: &Value<'_>| matches!(item.as_int(), Some(0..=255));
    value.as_items().is_some_and(|items| items.iter().all(is_byte))
}

/// What `omitempty` leaves out.
fn is_zero(value: Value<'_>) -> bool {
    match value.view() {
        View::Bool(truth) => !truth,
        View::Int(number) => number == 0,
        View::String(text) => text.is_empty(),
        View::List(list) => list.items.is_empty(),
        View::Map(map) => map.is_empty(),
        _ => false,
    }
}
