//! What reading a body into Go structs does: a wrong type is fatal, a null is a zero value, an
//! absent field is written back unless it is `omitempty`, and a quantity takes its canonical form.
//!
//! This is for built-in kinds. Their types come from their schemas, which a cluster may publish, and
//! the pass is over an object that is already decoded and which it leaves alone if it can.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kcel_document::json::Kind as Token;
use kcel_libs::go::JsonFloat;
use kcel_status::{Cause, Finding, LinkedPath, Path, Verdict};
use kcel_value::{Arena, Kind, Object, ObjectBuilder, Value, View};

use super::leaves;
use super::mismatch::{self, Complaint, Mismatch};
use crate::edit::{map_children, reopen};
use crate::model::Schema;
use crate::node::{Node, Others};

/// The Go type of a node.
pub struct Go {
    name: Box<str>,
    form: Form,
    /// Its zero stands for absence.
    omit_empty: bool,
    /// Its absence stands for zero.
    always: bool,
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
    Quantity { in_thousandths: bool },
    Time,
    MicroTime,
    List,
    Map,
    Struct,
}

impl Go {
    pub(crate) fn is_quantity(&self) -> bool {
        matches!(self.form, Form::Quantity { .. })
    }

    /// Gives a node its type, if `schema` is part of a built-in kind.
    pub(crate) fn describe(node: &mut Node, schema: &Schema) {
        let name = schema.go.name.as_str();
        let form = match (schema.type_name.as_str(), schema.go.format.as_str()) {
            _ if name.is_empty() => return,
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
            ("array", _) if node.items.is_some() => Form::List,
            ("object", _) if node.values().is_some() => Form::Map,
            ("object", _) => Form::Struct,
            _ => Form::Anything,
        };
        if let Others::Values(values) = &mut node.others
            && let Some(Self { form: Form::Quantity { in_thousandths }, .. }) =
                values.go.as_deref_mut()
        {
            *in_thousandths = name == "v1.ResourceList";
        }
        let (omit_empty, always) = (schema.go.omit_empty, schema.go.always);
        node.go = Some(Box::new(Self { name: name.into(), form, omit_empty, always }));
    }
}

/// The value as Go would write it back, or the decoder's complaint and its place.
pub fn round_trip<'a>(
    node: &'a Node,
    value: Value<'a>,
    arena: &'a Arena,
    verdict: &mut Verdict,
) -> Result<Value<'a>, (Path, String)> {
    let mut pass = Pass { arena, verdict, owner: "", mismatch: None };
    let written = pass.value(node, value, &LinkedPath::ROOT);
    pass.mismatch.map_or(Ok(written), |mismatch| Err((mismatch.path.clone(), mismatch.to_string())))
}

/// As [`round_trip`] for a struct's field, which is absent if Go leaves it out.
pub fn round_trip_field<'a>(
    node: &'a Node,
    value: Value<'a>,
    arena: &'a Arena,
) -> Result<Value<'a>, (Path, String)> {
    let written = round_trip(node, value, arena, &mut Verdict::default())?;
    let is_omitted = node.go.as_ref().is_some_and(|go| go.omit_empty) && is_zero(written);
    Ok(if is_omitted { Value::ABSENT } else { written })
}

struct Pass<'p, 'a> {
    arena: &'a Arena,
    verdict: &'p mut Verdict,
    /// The struct that is being read.
    owner: &'a str,
    mismatch: Option<Mismatch>,
}

impl<'a> Pass<'_, 'a> {
    fn value(&mut self, node: &'a Node, value: Value<'a>, at: &LinkedPath<'_>) -> Value<'a> {
        let Some(go) = node.go.as_deref() else { return value };
        match (&go.form, value.kind()) {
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
            (_, Kind::Null) => self.zero(go, node, at),
            (Form::List, Kind::List) | (Form::Map, Kind::Map) => {
                let element = node.part(None);
                map_children(value, self.arena, &mut |step, child| {
                    self.value(element, child, &at.then(step))
                })
            }
            (Form::Struct, Kind::Object) => value
                .as_object()
                .and_then(|object| self.fields(go, node, object, at))
                .unwrap_or(value),
            _ => self.leaf(go, value, at),
        }
    }

    /// `None` if nothing changes.
    fn fields(
        &mut self,
        go: &'a Go,
        node: &'a Node,
        object: Object<'a>,
        at: &LinkedPath<'_>,
    ) -> Option<Value<'a>> {
        let outer = std::mem::replace(&mut self.owner, &go.name);
        let mut copy = None;
        for (slot, (child, &given)) in node.fields.iter().zip(object.slots).enumerate() {
            let Some(field) = child.go.as_deref().filter(|go| go.always || !given.is_absent())
            else {
                continue;
            };
            let at = at.field(node.name_of(slot));
            let mut written = match given.present() {
                Some(given) => self.value(child, given, &at),
                None => {
                    // It is always written, so no later check finds it missing.
                    let required = node.required.iter().find(|one| one.slot == Some(slot));
                    required.into_iter().for_each(|one| self.missing(one.advisory, &at));
                    self.zero(field, child, &at)
                }
            };
            if field.omit_empty && is_zero(written) {
                written = child.default.as_ref().map_or(Value::ABSENT, |preset| preset.value.get());
            }
            if !written.is_identical(given) {
                copy.get_or_insert_with(|| reopen(object, self.arena)).set(slot, written);
            }
        }
        self.owner = outer;
        copy.map(ObjectBuilder::finish)
    }

    fn zero(&mut self, go: &'a Go, node: &'a Node, at: &LinkedPath<'_>) -> Value<'a> {
        match (&go.form, &node.layout) {
            (Form::Bool, _) => Value::bool(false),
            (Form::Int32 | Form::Int64 | Form::Float | Form::IntOrString, _) => Value::int(0),
            (Form::Text | Form::Bytes, _) => Value::string(""),
            (Form::Quantity { .. }, _) => Value::string("0"),
            (Form::Struct, Some(layout)) => {
                let mut object = ObjectBuilder::new(self.arena, layout);
                for (slot, field) in node.fields.iter().enumerate() {
                    field.default.iter().for_each(|default| object.set(slot, default.value.get()));
                }
                // What is missing inside it goes without saying.
                let (causes, advice) = (self.verdict.causes.len(), self.verdict.advice.len());
                let zero = self.value(node, object.finish(), at);
                self.verdict.causes.truncate(causes);
                self.verdict.advice.truncate(advice);
                zero
            }
            _ => Value::NULL,
        }
    }

    #[cold]
    fn missing(&mut self, advisory: bool, at: &LinkedPath<'_>) {
        let cause = Cause::required(at.path(), "");
        match advisory {
            true => self.verdict.advice.push(Finding::advising(cause)),
            false => self.verdict.causes.push(cause),
        }
    }

    /// A type that reads itself, or a value of the wrong type.
    fn leaf(&mut self, go: &Go, value: Value<'a>, at: &LinkedPath<'_>) -> Value<'a> {
        let spelt = || match value.view() {
            View::Int(number) => number.to_string(),
            View::Double(number) => JsonFloat(number).to_string(),
            _ => value.type_name().to_owned(),
        };
        let written = match (&go.form, value.as_str()) {
            (&Form::Quantity { in_thousandths }, Some(text)) => {
                leaves::quantity(text, in_thousandths)
            }
            (&Form::Quantity { in_thousandths }, None) => {
                leaves::quantity(&spelt(), in_thousandths).map(|text| text.into_owned().into())
            }
            (Form::Time, Some(text)) => leaves::time(text),
            (Form::MicroTime, Some(text)) => leaves::micro_time(text),
            (Form::Bytes, Some(text)) => leaves::bytes(text),
            _ => match bytes_of_list(value).filter(|_| matches!(go.form, Form::Bytes)) {
                Some(bytes) => Ok(STANDARD.encode(bytes).into()),
                None => {
                    self.wrong_type(go, value, &spelt(), at);
                    return value;
                }
            },
        };
        match written {
            Ok(Cow::Borrowed(_)) => value,
            Ok(Cow::Owned(text)) => self.arena.string(&text),
            Err(text) => {
                self.complain(!matches!(go.form, Form::Bytes), at, Complaint::Other(text));
                value
            }
        }
    }

    #[cold]
    fn wrong_type(&mut self, go: &Go, value: Value<'_>, spelt: &str, at: &LinkedPath<'_>) {
        let (wanted, stops) = match go.form {
            Form::IntOrString => ("int32", true),
            Form::Time | Form::MicroTime => ("string", true),
            _ => (&*go.name, false),
        };
        let found = match value.kind() {
            Kind::Int | Kind::Double => Token::Number,
            Kind::Bool => Token::Bool,
            Kind::String => Token::String,
            Kind::List => Token::Array,
            _ => Token::Object,
        };
        let is_numeric = matches!(go.form, Form::Int32 | Form::Int64 | Form::IntOrString);
        let complaint = Complaint::WrongType {
            found: mismatch::found(found, is_numeric.then_some(spelt)),
            wanted: wanted.into(),
            owner: self.owner.rsplit('.').next().unwrap_or_default().into(),
            depth: at.path().segments().len(),
        };
        self.complain(stops, at, complaint);
    }

    fn complain(&mut self, stops: bool, at: &LinkedPath<'_>, complaint: Complaint) {
        if self.mismatch.as_ref().is_none_or(|earlier| stops && !earlier.stops) {
            self.mismatch = Some(Mismatch { path: at.path(), stops, complaint });
        }
    }
}

/// Go also reads a `[]byte` as it does any other slice.
fn bytes_of_list(value: Value<'_>) -> Option<Vec<u8>> {
    value.as_items()?.iter().map(|item| item.as_int()?.try_into().ok()).collect()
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
