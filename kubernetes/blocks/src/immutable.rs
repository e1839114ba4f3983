//! `immutable`: whether a value is still the stored one, and the diff if it is not.

use kcel_libs::go::unified_diff;
use kcel_openapi::difference::Comparison;
use kcel_openapi::go::declared::Type;
use kcel_openapi::go::{Empty, indented, marshal};
use kcel_openapi::node::Selector;
use kcel_status::{Cause, NOT_SHOWN, Path, Reason, Segment, Shown};
use kcel_value::{Stop, Value};
use serde_json::Value as Json;

use crate::keywords::Subject;
use crate::run::tree;

#[derive(Clone, Debug)]
pub struct Immutable {
    pub message: String,
    pub reason: Reason,
    pub except: Vec<Vec<Selector>>,
    /// Gives such paths in their place.
    pub except_expression: String,
    pub diff: bool,
    /// The struct that the value is taken for. Other fields do not count.
    pub go_type: String,
}

impl Immutable {
    pub fn new(message: String) -> Self {
        let (except, except_expression, diff, go_type) = Default::default();
        Self { message, reason: Reason::Invalid, except, except_expression, diff, go_type }
    }

    /// The error, which does not show the value yet.
    pub fn judge(&self, subject: Subject<'_, '_>, old: Value<'_>) -> Option<Cause> {
        let is_excused = |path: &Path| {
            let leads_there = |(selector, step): (&Selector, &Segment)| match (selector, step) {
                (Selector::Name(own), Segment::Field(name) | Segment::Key(name)) => own == name,
                (selector, _) => *selector == Selector::Each,
            };
            let steps = path.segments();
            let is_listed =
                |one: &Vec<_>| one.len() == steps.len() && one.iter().zip(steps).all(leads_there);
            subject.except.iter().any(is_listed)
                || matches!(steps, [Segment::Field(name)] if self.leaves_out(name))
        };
        let comparison = Comparison { as_go: subject.as_go, is_excused: &is_excused };
        let within = comparison.first_difference(subject.node, subject.value, old)?;
        let message = if self.message.is_empty() { "field is immutable" } else { &self.message };
        let at = (subject.at)();
        let difference = (!within.is_root()).then(|| at.join(&within));
        Some(Cause { difference, ..Cause::new(self.reason, at, Shown::Nothing, message) })
    }

    fn leaves_out(&self, name: &str) -> bool {
        let ty = (!self.go_type.is_empty()).then(|| Type::named(&self.go_type)).flatten();
        ty.is_some_and(|ty| ty.fields().iter().all(|field| field.name != name))
    }
}

/// The server's `diff.Diff` from the stored value to the new one, as far as that may not change.
pub fn diff(subject: Subject<'_, '_>, ty: Option<&Type>) -> Result<String, Stop> {
    let Some((old, mut new)) = tree(subject.old.unwrap_or(Value::NULL)).zip(tree(subject.value))
    else {
        return Ok(NOT_SHOWN.into());
    };
    subject.except.iter().for_each(|path| undo(&mut new, &old, path));
    let [old, new] = [(old, Empty::Nil), (new, Empty::Kept)].map(|(value, empty)| match ty {
        Some(ty) if !value.is_null() => indented(&marshal(ty, &value, empty)),
        _ => indented(&kcel_status::marshal(&value)),
    });
    unified_diff(&old, &new, subject.meter)
}

/// Puts back what was stored at `path`, where both have all that is above it.
fn undo(new: &mut Json, old: &Json, path: &[Selector]) {
    match (path, new) {
        ([], new) => *new = old.clone(),
        ([Selector::Name(name)], Json::Object(fields)) if old.is_object() => match old.get(name) {
            Some(stored) => _ = fields.insert(name.clone(), stored.clone()),
            None => _ = fields.remove(name),
        },
        ([Selector::Name(name), rest @ ..], new) => {
            let both = new.get_mut(name).zip(old.get(name));
            both.into_iter().for_each(|(new, old)| undo(new, old, rest));
        }
        ([Selector::Each, rest @ ..], Json::Array(items)) => {
            let both = items.iter_mut().zip(old.as_array().into_iter().flatten());
            both.for_each(|(new, old)| undo(new, old, rest));
        }
        ([Selector::Each, rest @ ..], Json::Object(entries)) => {
            let both = entries.iter_mut().filter_map(|(key, new)| Some((new, old.get(key)?)));
            both.for_each(|(new, old)| undo(new, old, rest));
        }
        _ => {}
    }
}
