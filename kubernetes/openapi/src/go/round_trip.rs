//! What reading a body into Go structs does: a wrong type is fatal, a null is a zero value, an
//! absent field is written back unless it is `omitempty`, and a quantity takes its canonical form.
//!
//! This is for built-in kinds. Their types come from their schemas, which a cluster may publish, and
//! the pass is over an object that is already decoded and which it leaves alone if it can.

use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kcel_document::json::Kind as Token;
use kcel_libs::go::JsonFloat;
use kcel_status::{Cause, Finding, LinkedPath, Path, Verdict};
use kcel_value::{Arena, Constant, Kind, Map, Object, ObjectBuilder, Value, View};

use super::leaves;
use super::mismatch::{self, Complaint, Mismatch};
use crate::edit::{map_children, reopen};
use crate::model::Schema;
use crate::node::{Node, Others, Preset};

/// The Go type of a node.
pub struct Go {
    name: Box<str>,
    form: Form,
    /// Its zero stands for absence.
    omit_empty: bool,
    /// Its absence stands for zero.
    always: bool,
    /// For a struct, the slots of the fields of which that is so.
    always_slots: Box<[usize]>,
    zero: OnceLock<Constant>,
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

    /// The length from which any string is [regular](Self::is_regular).
    pub(crate) fn least_plain_text(&self) -> Option<usize> {
        matches!(self.form, Form::Text | Form::IntOrString).then_some(self.omit_empty.into())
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
        let is_always = |&slot: &usize| node.fields[slot].go.as_ref().is_some_and(|go| go.always);
        let always_slots = (0..node.fields.len()).filter(is_always).collect();
        node.go = Some(Box::new(Self {
            name: name.into(),
            form,
            omit_empty,
            always,
            always_slots,
            zero: OnceLock::new(),
        }));
    }

    /// Whether a value is sure to be written back as it is, if its parts are, and is no empty list
    /// or map.
    #[inline(always)]
    pub(crate) fn is_regular(&self, value: Value<'_>) -> bool {
        match (value.kind(), &self.form) {
            (Kind::List, Form::List) | (Kind::Map, Form::Map) => !is_zero(value),
            (Kind::Object, Form::Struct) => !(self.omit_empty && is_zero(value)),
            (Kind::String, Form::Quantity { .. }) => value.as_str().is_some_and(leaves::is_plain),
            _ => self.keeps(value) && !(self.omit_empty && is_zero(value)),
        }
    }

    /// The parts of a default are not looked at as it is filled in.
    pub(crate) fn is_regular_default(&self, default: &Preset) -> bool {
        self.keeps(default.value.get()) && self.is_regular(default.value.get())
    }

    /// Gives the absent fields of a struct the zeros that are always written. False if one of them is
    /// required, which is for the round trip to report.
    #[inline(always)]
    pub(crate) fn fill_zeros<'a>(&self, node: &'a Node, slots: &mut [Value<'a>]) -> bool {
        self.always_slots.iter().all(|&slot| {
            if slots[slot].is_absent() {
                slots[slot] = zero_of(node, slot);
            }
            !slots[slot].is_absent()
        })
    }

    /// Whether a value is a scalar that Go writes back as it is, unless it is a zero to omit.
    #[inline(always)]
    fn keeps(&self, value: Value<'_>) -> bool {
        match (value.kind(), &self.form) {
            (Kind::String, Form::Text | Form::IntOrString)
            | (Kind::Bool, Form::Bool)
            | (Kind::Int, Form::Int64 | Form::Float)
            | (Kind::Double, Form::Float) => true,
            (Kind::Int, Form::Int32 | Form::IntOrString) => {
                value.as_int().is_some_and(|number| i32::try_from(number).is_ok())
            }
            _ => false,
        }
    }
}

/// Absent for a field that is required.
#[inline(never)]
fn zero_of(owner: &Node, slot: usize) -> Value<'_> {
    let node = &owner.fields[slot];
    let is_required = owner.required.iter().any(|one| one.slot == Some(slot));
    let Some(go) = node.go.as_deref().filter(|_| !is_required) else { return Value::ABSENT };
    let zero = go.zero.get_or_init(|| {
        let (arena, verdict) = (&Arena::new(), &mut Verdict::default());
        let mut pass = Pass { arena, verdict, owner: "", mismatch: None };
        Constant::new(pass.zero(go, node, &LinkedPath::ROOT))
    });
    zero.get()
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
            (Form::Anything, _) => value,
            _ if go.keeps(value) => value,
            (_, Kind::Null) => self.zero(go, node, at),
            (Form::List, Kind::List) | (Form::Map, Kind::Map) => {
                let element = node.part(None);
                map_children(value, self.arena, &mut |step, child| match &element.go {
                    Some(go) if go.keeps(child) => child,
                    _ => self.value(element, child, &at.then(step)),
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
        let (mut copy, mut always) = (None, go.always_slots.iter().copied());
        let mut next_always = always.next().unwrap_or(usize::MAX);
        for (slot, &given) in object.slots.iter().enumerate() {
            if slot == next_always {
                next_always = always.next().unwrap_or(usize::MAX);
            } else if given.is_absent() {
                continue;
            }
            let Some((child, field)) =
                node.fields.get(slot).and_then(|it| Some((it, it.go.as_deref()?)))
            else {
                continue;
            };
            let mut written = given;
            if !field.keeps(given) {
                written = self.field(node, slot, field, given, at);
            }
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

    #[inline(never)]
    fn field(
        &mut self,
        owner: &'a Node,
        slot: usize,
        go: &'a Go,
        given: Value<'a>,
        at: &LinkedPath<'_>,
    ) -> Value<'a> {
        let (node, at) = (&owner.fields[slot], at.field(owner.name_of(slot)));
        if !given.is_absent() {
            return self.value(node, given, &at);
        }
        // It is always written, so no later check finds it missing.
        let required = owner.required.iter().find(|one| one.slot == Some(slot));
        required.into_iter().for_each(|one| self.missing(one.advisory, &at));
        self.zero(go, node, &at)
    }

    fn zero(&mut self, go: &'a Go, node: &'a Node, at: &LinkedPath<'_>) -> Value<'a> {
        match (&go.form, &node.layout) {
            (Form::Bool, _) => Value::bool(false),
            (Form::Int32 | Form::Int64 | Form::Float | Form::IntOrString, _) => Value::int(0),
            (Form::Text | Form::Bytes, _) => Value::string(""),
            (Form::Quantity { .. }, _) => Value::string("0"),
            (Form::Struct, Some(layout)) => {
                let mut object = ObjectBuilder::new(self.arena, layout);
                for &slot in &node.defaulted {
                    node.fields[slot]
                        .default
                        .iter()
                        .for_each(|it| object.set(slot, it.value.get()));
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
        let arena = self.arena;
        let written = match (&go.form, value.as_str()) {
            (&Form::Quantity { in_thousandths }, Some(text)) => {
                leaves::quantity(text, in_thousandths, arena)
            }
            (&Form::Quantity { in_thousandths }, None) => {
                let text = value.as_int().map(|number| leaves::spelt(number, arena));
                leaves::quantity(text.unwrap_or_else(|| arena.str(&spelt())), in_thousandths, arena)
            }
            (Form::Time, Some(text)) => leaves::time(text, arena),
            (Form::MicroTime, Some(text)) => leaves::micro_time(text, arena),
            (Form::Bytes, Some(text)) => leaves::bytes(text, arena),
            _ => match bytes_of_list(value).filter(|_| matches!(go.form, Form::Bytes)) {
                Some(bytes) => Ok(arena.str(&STANDARD.encode(bytes))),
                None => {
                    self.wrong_type(go, value, &spelt(), at);
                    return value;
                }
            },
        };
        match written {
            Ok(text) if value.as_str().is_some_and(|given| std::ptr::eq(given, text)) => value,
            Ok(text) => Value::string(text).measured(),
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
#[inline(always)]
fn is_zero(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::String => value.as_str().is_some_and(str::is_empty),
        Kind::Bool => !value.is_true(),
        Kind::Int => value.as_int() == Some(0),
        _ => {
            value.as_items().is_some_and(<[_]>::is_empty)
                || value.as_map().is_some_and(Map::is_empty)
        }
    }
}
