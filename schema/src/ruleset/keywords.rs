//! The checks that need no expression, worded as Kubernetes' own validation words them.

use std::cmp::Ordering;

use kcel_libs::go::Float;
use kcel_libs::names;
use kcel_libs::re2::Pattern;
use kcel_value::{Release, Value};
use serde_json::{Number, Value as Json};

use super::suggestion;
use crate::cause::{Cause, Shown};
use crate::formats::Format;
use crate::model::Schema;
use crate::node::Allowed;
use crate::path::Path;
use crate::wording::to_json;

/// The first three hold their message, which may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Keywords {
    pub required: Option<String>,
    pub forbidden: Option<String>,
    pub immutable: Option<String>,
    pub allowed: Option<Vec<Json>>,
    pub format: Option<String>,
    pub pattern: Option<String>,
    pub minimum: Option<Number>,
    pub maximum: Option<Number>,
    pub max_length: Option<i64>,
    pub max_items: Option<i64>,
}

pub(super) struct Checks {
    written: Keywords,
    allowed: Option<Allowed>,
    format: Option<Format>,
    pattern: Option<Pattern>,
}

/// Whether a value is of the schema's type, as far as that has one.
pub(super) fn fits(value: &Json, schema: &Schema) -> bool {
    match schema.type_name.as_str() {
        _ if schema.int_or_string => value.is_string() || value.is_number(),
        "string" => value.is_string(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

impl Checks {
    /// An error is a keyword that cannot apply to a value of this schema, and why not.
    pub fn of(
        written: &Keywords,
        schema: &Schema,
        release: Release,
    ) -> Result<Self, (&'static str, String)> {
        let (string, number) = (("strings", Json::from("")), ("numbers", Json::from(0)));
        let list = ("lists", Json::Array(Vec::new()));
        let typed = [
            ("format", written.format.is_some(), &string),
            ("pattern", written.pattern.is_some(), &string),
            ("maxLength", written.max_length.is_some(), &string),
            ("minimum", written.minimum.is_some(), &number),
            ("maximum", written.maximum.is_some(), &number),
            ("maxItems", written.max_items.is_some(), &list),
        ];
        let of_type = || format!("this field is of type {}", schema.type_name);
        if let Some((keyword, _, (what, _))) =
            typed.iter().find(|(_, used, (_, one))| *used && !fits(one, schema))
        {
            return Err((keyword, format!("`{keyword}` is for {what}, and {}", of_type())));
        }
        let values = written.allowed.clone().unwrap_or_default();
        if let Some(value) = values.iter().find(|value| !fits(value, schema)) {
            return Err(("enum", format!("{value} can never be given: {}", of_type())));
        } else if written.allowed.is_some() && values.is_empty() {
            return Err(("enum", "must not be empty".into()));
        }
        let format = written.format.as_deref().map(|name| {
            let near = || suggestion(name, names::all().map(|(name, _)| name));
            Format::named(name, release, true)
                .ok_or_else(|| ("format", format!("{name:?} is not a format{}", near())))
        });
        let pattern = written.pattern.as_deref().map(Pattern::new);
        Ok(Self {
            written: written.clone(),
            allowed: Allowed::of(&Schema { allowed: values, ..Schema::default() }),
            format: format.transpose()?,
            pattern: pattern.transpose().map_err(|error| ("pattern", error.to_string()))?,
        })
    }

    pub fn minds_absence(&self) -> bool {
        self.written.required.is_some() || self.written.immutable.is_some()
    }

    /// Adds the errors of a value, which may be absent. `old` is what was stored, if its owner was.
    /// False if nothing more is to be said of it: it is required and empty, or forbidden.
    pub fn judge(
        &self,
        value: Value<'_>,
        old: Option<Value<'_>>,
        at: &dyn Fn() -> Path,
        causes: &mut Vec<Cause>,
    ) -> bool {
        let Keywords { required, forbidden, immutable, .. } = &self.written;
        let is_missing = value.is_absent() || value.is_null();
        if let Some(message) = required.as_ref().filter(|_| is_missing || is_empty(value)) {
            causes.push(Cause::required(at(), message));
            return false;
        }
        if let Some((message, old)) = immutable.as_deref().zip(old)
            && !value.is_identical(old)
            && (is_missing || old.is_absent() || !value.equals(old))
        {
            let message = if message.is_empty() { "field is immutable" } else { message };
            causes.push(Cause::invalid(at(), to_json(value), message));
        }
        if is_missing {
            return true;
        } else if let Some(message) = forbidden {
            causes.push(Cause::forbidden(at(), message));
            return false;
        }
        if let Some(allowed) = self.allowed.as_ref().filter(|allowed| !allowed.has(value)) {
            causes.push(Cause::not_supported(at(), to_json(value), &allowed.spelt));
        }
        if let Some(text) = value.as_str() {
            self.judge_text(text, at, causes);
        } else if let Some(number) =
            value.as_int().map(Number::from).or_else(|| Number::from_f64(value.as_double()?))
        {
            causes.extend(
                self.range_fault(&number).map(|fault| Cause::invalid(at(), to_json(value), fault)),
            );
        } else if let Some((items, limit)) = value.as_items().zip(self.written.max_items)
            && items.len() as i64 > limit
        {
            causes.push(Cause::too_many(at(), items.len(), limit));
        }
        true
    }

    fn judge_text(&self, text: &str, at: &dyn Fn() -> Path, causes: &mut Vec<Cause>) {
        let invalid = |detail: String| Cause::invalid(at(), Shown::from(text), detail);
        match self.format {
            Some(Format::Added(faults, release)) => {
                causes.extend(faults(text, release).into_iter().map(invalid))
            }
            Some(format) if !format.accepts(text) => {
                causes.extend(
                    self.written
                        .format
                        .iter()
                        .map(|name| invalid(format!("must be a valid {name}"))),
                );
            }
            _ => {}
        }
        if let Some(pattern) = self.pattern.as_ref().filter(|pattern| !pattern.is_match(text)) {
            causes.push(invalid(format!("must match the pattern '{}'", pattern.as_str())));
        }
        if let Some(limit) = self.written.max_length.filter(|&limit| text.len() as i64 > limit) {
            causes.push(Cause::too_long(at(), limit));
        }
    }

    fn range_fault(&self, number: &Number) -> Option<String> {
        let spelt = |limit: &Number| match limit.as_f64().filter(|_| limit.is_f64()) {
            Some(real) if real.fract() == 0.0 => format!("{real:.0}"),
            Some(real) => Float(real).to_string(),
            None => limit.to_string(),
        };
        let (below, above) =
            (|limit| order(number, limit).is_lt(), |limit| order(number, limit).is_gt());
        Some(match (&self.written.minimum, &self.written.maximum) {
            (Some(least), Some(most)) if below(least) || above(most) => {
                format!("must be between {} and {}, inclusive", spelt(least), spelt(most))
            }
            (Some(least), None) if below(least) => {
                format!("must be greater than or equal to {}", spelt(least))
            }
            (None, Some(most)) if above(most) => {
                format!("must be less than or equal to {}", spelt(most))
            }
            _ => return None,
        })
    }
}

/// Exact, also for integers that no double can hold.
fn order(left: &Number, right: &Number) -> Ordering {
    // Rounding keeps the order, so only numbers that round alike need their whole parts.
    let real = |number: &Number| number.as_f64().unwrap_or_default();
    let whole = |number: &Number| number.as_i128().unwrap_or(real(number) as i128);
    let roughly = real(left).partial_cmp(&real(right)).unwrap_or(Ordering::Equal);
    roughly.then_with(|| whole(left).cmp(&whole(right)))
}

/// An object with properties is never empty: that it is there says something.
fn is_empty(value: Value<'_>) -> bool {
    value.as_str() == Some("")
        || value.as_items().is_some_and(<[_]>::is_empty)
        || value.as_map().and_then(|map| map.as_entries()).is_some_and(<[_]>::is_empty)
}
