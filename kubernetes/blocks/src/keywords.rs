//! The checks that need no expression, worded as Kubernetes' own validation words them.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use kcel_libs::go::Float;
use kcel_libs::names;
use kcel_libs::re2::Pattern;
use kcel_openapi::formats::Format;
use kcel_openapi::node::{Allowed, Count, Node, Selector};
use kcel_openapi::{CelType, Schema};
use kcel_status::{Cause, Path, RuleInfo, Shown, shown};
use kcel_value::{Arena, Kind, Map, Meter, Object, Release, Stop, Value, ValueSet, text, work};
use serde_json::{Number, Value as Json};

use crate::block::{Block, suggestion};
use crate::compile::{Expression, RuleError};
use crate::embedded::{ExpressionCheck, Purpose};
use crate::immutable::Immutable;
use crate::scope::RuleScope;

/// `required` and `forbidden` hold their message, which may be empty.
#[derive(Clone, Debug, Default)]
pub struct Keywords {
    pub required: Option<String>,
    pub forbidden: Option<String>,
    pub immutable: Option<Immutable>,
    pub union: Option<Union>,
    /// The field that tells the items apart; empty for the items themselves.
    pub unique: Option<String>,
    pub allowed: Option<Vec<Json>>,
    pub format: Option<String>,
    pub pattern: Option<String>,
    pub expression: Option<Purpose>,
    pub minimum: Option<Number>,
    pub exclusive_minimum: Option<Number>,
    pub maximum: Option<Number>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    pub min_items: Option<i64>,
    pub max_items: Option<i64>,
    /// `severity: Warning`.
    pub warning: bool,
    /// Each keyword with its value, as a user wrote it.
    pub written: Vec<(&'static str, String)>,
}

/// Fields of which only one may be given.
#[derive(Clone, Debug, Default)]
pub struct Union {
    pub members: Vec<String>,
    /// The messages for none and for a further one.
    pub required: Option<String>,
    pub forbidden: String,
    /// Those that may follow another.
    pub exempt: Vec<String>,
    /// Members, and what errors call them.
    pub report_as: Vec<(String, String)>,
}

pub struct Checks {
    keywords: Arc<Keywords>,
    allowed: Option<Allowed>,
    format: Option<Format>,
    pattern: Option<Pattern>,
    expression: Option<Box<ExpressionCheck>>,
    /// For `immutable`: the type of the value, and the expression that gives `except`.
    pub compared: Option<Box<(Arc<CelType>, Option<Expression>)>>,
    infos: OnceLock<Vec<Arc<RuleInfo>>>,
    /// `None` if only [`Checks::judge`] can tell whether a value passes.
    limits: Option<Limits>,
}

/// The bounds of the keywords, as far as a value that is within them is sure to pass.
struct Limits {
    bytes: Count,
    items: Count,
    ints: RangeInclusive<i64>,
}

impl Limits {
    fn of(keywords: &Keywords) -> Option<Self> {
        let is_simple = keywords.forbidden.is_none()
            && keywords.immutable.is_none()
            && keywords.pattern.is_none()
            && keywords.expression.is_none();
        let count = |min: Option<i64>, max: Option<i64>, most: i64| Count {
            min: min.unwrap_or(0).max(keywords.required.is_some().into()),
            max: max.unwrap_or(most).min(most),
        };
        let int = |bound: &Option<Number>, none| bound.as_ref().map_or(Some(none), Number::as_i64);
        let above = int(&keywords.exclusive_minimum, i64::MIN)?.checked_add(1)?;
        let most_items = if keywords.unique.is_some() { 1 } else { i64::MAX };
        is_simple.then_some(Self {
            // Reading a longer one counts as work.
            bytes: count(keywords.min_length, keywords.max_length, text::LONG as i64),
            items: count(keywords.min_items, keywords.max_items, most_items),
            ints: int(&keywords.minimum, above)?.max(above)..=int(&keywords.maximum, i64::MAX)?,
        })
    }
}

/// A value to check.
#[derive(Clone, Copy)]
pub struct Subject<'s, 'a> {
    pub node: &'a Node,
    /// It may be absent.
    pub value: Value<'a>,
    /// What was stored, if its owner was.
    pub old: Option<Value<'a>>,
    /// Whether it is absent only because its owner is.
    pub is_orphan: bool,
    /// The paths in it that `immutable` lets change.
    pub except: &'s [Vec<Selector>],
    /// Whether to compare as Go does.
    pub as_go: bool,
    pub at: &'s dyn Fn() -> Path,
    /// Whether the stored object has this string here, or at other indexes of the same lists.
    pub was_stored: &'s dyn Fn() -> Result<bool, Stop>,
    pub arena: &'a Arena,
    pub meter: &'s Meter<'s>,
}

/// Each with the keyword that it comes from.
pub type Failures = Vec<(&'static str, Cause)>;

/// Whether a value is of the schema's type, as far as that has one.
pub fn fits(value: &Json, schema: &Schema) -> bool {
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
    /// An error is a keyword that cannot apply to a value of this schema.
    pub fn of(
        written: &Arc<Keywords>,
        schema: &Schema,
        release: Release,
    ) -> Result<Self, RuleError> {
        Self::compile(written, schema, release)
            .map_err(|(keyword, detail)| RuleError::plain(keyword, detail))
    }

    /// With what `immutable` needs of the block's scope.
    pub fn in_scope(mut self, scope: &RuleScope) -> Result<Self, RuleError> {
        if let Some(Immutable { except_expression: source, .. }) = self.immutable() {
            let except = (!source.is_empty()).then(|| scope.compile_paths(source)).transpose();
            let except = except.map_err(|error| RuleError::plain("immutable", error.detail))?;
            self.compared = Some((scope.self_type().clone(), except).into());
        }
        Ok(self)
    }

    pub fn immutable(&self) -> Option<&Immutable> {
        self.keywords.immutable.as_ref()
    }

    fn compile(
        written: &Arc<Keywords>,
        schema: &Schema,
        release: Release,
    ) -> Result<Self, (&'static str, String)> {
        let (string, number) = (("strings", Json::from("")), ("numbers", Json::from(0)));
        let (list, object) =
            (("lists", Json::Array(Vec::new())), ("objects", serde_json::json!({})));
        let typed = [
            ("format", written.format.is_some(), &string),
            ("pattern", written.pattern.is_some(), &string),
            ("expression", written.expression.is_some(), &string),
            ("minLength", written.min_length.is_some(), &string),
            ("maxLength", written.max_length.is_some(), &string),
            ("minimum", written.minimum.is_some(), &number),
            ("exclusiveMinimum", written.exclusive_minimum.is_some(), &number),
            ("maximum", written.maximum.is_some(), &number),
            ("minItems", written.min_items.is_some(), &list),
            ("maxItems", written.max_items.is_some(), &list),
            ("unique", written.unique.is_some(), &list),
            ("union", written.union.is_some(), &object),
        ];
        let of_type = || format!("this field is of type {}", schema.type_name);
        if let Some((keyword, _, (what, _))) =
            typed.iter().find(|(_, used, (_, one))| *used && !fits(one, schema))
        {
            return Err((keyword, format!("`{keyword}` is for {what}, and {}", of_type())));
        }
        for member in written.union.iter().flat_map(|union| &union.members) {
            follow(schema, &[Selector::Name(member.clone())])
                .map_err(|detail| ("union", detail))?;
        }
        for path in written.immutable.iter().flat_map(|immutable| &immutable.except) {
            follow(schema, path).map_err(|detail| ("immutable", detail))?;
        }
        if let Some(field) = written.unique.as_ref().filter(|field| !field.is_empty()) {
            let path = [Selector::Each, Selector::Name(field.clone())];
            follow(schema, &path).map_err(|detail| ("unique", detail))?;
        }
        let values = written.allowed.as_deref().unwrap_or_default();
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
            keywords: written.clone(),
            compared: None,
            limits: Limits::of(written),
            infos: OnceLock::new(),
            allowed: Allowed::of(values, false),
            format: format.transpose()?,
            expression: written
                .expression
                .map(|purpose| ExpressionCheck::new(purpose, release).into()),
            pattern: pattern.transpose().map_err(|error| ("pattern", error.to_string()))?,
        })
    }

    /// For coverage: each keyword of the block that these checks are of.
    pub fn infos(&self, block: &Block) -> impl Iterator<Item = (&'static str, &Arc<RuleInfo>)> {
        let info = |(keyword, value): &(&str, String)| {
            let (source, location) = (block.source, block.location.field(*keyword));
            Arc::new(RuleInfo {
                text: format!("{keyword}: {value}"),
                source,
                location,
                ..RuleInfo::default()
            })
        };
        let written = &self.keywords.written;
        let infos = self.infos.get_or_init(|| written.iter().map(info).collect());
        written.iter().map(|(keyword, _)| *keyword).zip(infos)
    }

    pub fn are_warnings(&self) -> bool {
        self.keywords.warning
    }

    /// Whether [`judge`](Self::judge) is sure to have nothing to say. It may only be hard to tell.
    pub fn pass(&self, value: Value<'_>) -> bool {
        let Some(limits) = &self.limits else { return false };
        if let Some(text) = value.as_str() {
            return limits.bytes.holds(text.len())
                && self.allowed.as_ref().is_none_or(|allowed| allowed.has_string(text))
                && self.format.is_none_or(|format| format.accepts(text));
        }
        self.allowed.is_none()
            && match value.kind() {
                Kind::Int => value.as_int().is_some_and(|number| limits.ints.contains(&number)),
                Kind::List => value.as_items().is_some_and(|items| limits.items.holds(items.len())),
                Kind::Object => self.keywords.union.as_ref().is_none_or(|it| it.has_one(value)),
                _ => false,
            }
    }

    /// False if nothing more is to be said of the value: it is required and empty, or forbidden.
    pub fn judge(&self, subject: Subject<'_, '_>, failures: &mut Failures) -> Result<bool, Stop> {
        let (keywords, Subject { value, at, meter, .. }) = (&*self.keywords, subject);
        meter
            .spend(work::of_text(value) + value.as_items().map_or(0, |items| items.len() as u64))?;
        let is_missing = value.is_absent() || value.is_null();
        if let Some(message) = &keywords.required
            && !subject.is_orphan
            && (is_missing || is_empty(value))
        {
            failures.push(("required", Cause::required(at(), message)));
            return Ok(keywords.warning);
        }
        if let Some((immutable, old)) = keywords.immutable.as_ref().zip(subject.old) {
            failures.extend(immutable.judge(subject, old).map(|cause| ("immutable", cause)));
        }
        if is_missing {
            return Ok(true);
        } else if let Some(message) = &keywords.forbidden {
            failures.push(("forbidden", Cause::forbidden(at(), message)));
            if !keywords.warning {
                return Ok(false);
            }
        }
        if let Some(allowed) = &self.allowed
            && !allowed.has(value, meter)?
        {
            failures.push(("enum", Cause::not_supported(at(), shown(value), &allowed.spelt)));
        }
        if let Some(text) = value.as_str() {
            self.judge_text(text, subject, failures)?;
        } else if let Some(items) = value.as_items() {
            self.judge_items(items, subject, failures);
        } else if let Some(number) =
            value.as_int().map(Number::from).or_else(|| Number::from_f64(value.as_double()?))
        {
            let fault = self.range_fault(&number);
            failures.extend(
                fault.map(|(keyword, fault)| (keyword, Cause::invalid(at(), shown(value), fault))),
            );
        } else if let Some(union) = &keywords.union {
            union.judge(value, at, failures);
        }
        Ok(true)
    }

    /// The members of the union that are passed over, since they follow another.
    pub fn surplus<'a>(&'a self, value: Value<'_>, arena: &'a Arena) -> Option<&'a [&'a str]> {
        let mut names = arena.vec(0);
        names.extend(self.keywords.union.as_ref()?.surplus(value));
        Some(names.into_bump_slice())
    }

    fn judge_text(
        &self,
        text: &str,
        subject: Subject<'_, '_>,
        failures: &mut Failures,
    ) -> Result<(), Stop> {
        let Subject { at, meter, .. } = subject;
        let mut invalid = |keyword, detail: String| {
            failures.push((keyword, Cause::invalid(at(), Shown::from(text), detail)))
        };
        match self.format.zip(self.keywords.format.as_ref()) {
            Some((Format::Added(faults, release), _)) => {
                faults(text, release).into_iter().for_each(|fault| invalid("format", fault));
            }
            Some((format, name)) if !format.accepts(text) => {
                invalid("format", format!("must be a valid {name}"))
            }
            _ => {}
        }
        if let Some(pattern) = &self.pattern
            && !pattern.is_match(text, meter)?
        {
            invalid("pattern", format!("must match the pattern '{}'", pattern.as_str()));
        }
        if let Some(limit) = self.keywords.min_length.filter(|&limit| (text.len() as i64) < limit) {
            invalid("minLength", at_least(limit, "byte"));
        }
        if let Some(limit) = self.keywords.max_length.filter(|&limit| text.len() as i64 > limit) {
            failures.push(("maxLength", Cause::too_long(at(), limit)));
        } else if let Some(expression) = &self.expression {
            failures.extend(expression.judge(text, subject)?.map(|cause| ("expression", cause)));
        }
        Ok(())
    }

    fn judge_items<'a>(
        &self,
        items: &[Value<'a>],
        subject: Subject<'_, 'a>,
        failures: &mut Failures,
    ) {
        let (at, count) = (subject.at, items.len());
        if let Some(limit) = self.keywords.min_items.filter(|&limit| (count as i64) < limit) {
            failures.push(("minItems", Cause::invalid(at(), count, at_least(limit, "item"))));
        }
        if let Some(limit) = self.keywords.max_items.filter(|&limit| count as i64 > limit) {
            failures.push(("maxItems", Cause::too_many(at(), count, limit)));
        }
        let Some(field) = self.keywords.unique.as_deref().filter(|_| count > 1) else { return };
        let mut seen = ValueSet::with_capacity(subject.arena, count);
        let keys =
            items.iter().map(|&item| if field.is_empty() { Some(item) } else { item.field(field) });
        let repeats = keys.enumerate().filter_map(|(index, key)| {
            Some((index, key.filter(|&key| seen.insert(key).is_some())?))
        });
        failures.extend(repeats.take(MOST_REPEATS).map(|(index, key)| {
            let item = at().index(index);
            (
                "unique",
                Cause::duplicate(
                    if field.is_empty() { item } else { item.field(field) },
                    shown(key),
                ),
            )
        }));
    }

    fn range_fault(&self, number: &Number) -> Option<(&'static str, String)> {
        let Keywords { minimum, exclusive_minimum, maximum, .. } = &*self.keywords;
        let is_past = |limit: &Option<Number>, wrong: fn(Ordering) -> bool| {
            limit.as_ref().is_some_and(|limit| wrong(order(number, limit)))
        };
        let keyword = match () {
            () if is_past(exclusive_minimum, Ordering::is_le) => "exclusiveMinimum",
            () if is_past(minimum, Ordering::is_lt) => "minimum",
            () if is_past(maximum, Ordering::is_gt) => "maximum",
            () => return None,
        };
        Some((keyword, self.keywords.range_detail(keyword)))
    }
}

impl Keywords {
    /// What is said of a number that is past the bound `keyword`.
    pub fn range_detail(&self, keyword: &str) -> String {
        let spelt = |limit: &Number| match limit.as_f64().filter(|_| limit.is_f64()) {
            Some(real) if real.fract() == 0.0 => format!("{real:.0}"),
            Some(real) => Float(real).to_string(),
            None => limit.to_string(),
        };
        match [&self.exclusive_minimum, &self.minimum, &self.maximum]
            .map(|it| it.as_ref().map(spelt))
        {
            [Some(least), ..] if keyword == "exclusiveMinimum" => {
                format!("must be greater than {least}")
            }
            [_, Some(least), Some(most)] => {
                format!("must be between {least} and {most}, inclusive")
            }
            [_, Some(least), None] => format!("must be greater than or equal to {least}"),
            [_, None, most] => {
                format!("must be less than or equal to {}", most.unwrap_or_default())
            }
        }
    }
}

/// Of one list. They are built before any is charged for.
const MOST_REPEATS: usize = 1000;

/// Those of `members` that an object has, in order.
fn given<'m>(members: &'m [String], value: Value<'_>) -> impl Iterator<Item = &'m str> {
    members
        .iter()
        .map(String::as_str)
        .filter(move |name| value.field(name).is_some_and(|it| !it.is_null()))
}

/// The first of those.
pub fn first_given<'m>(members: &'m [String], value: Value<'_>) -> Option<&'m str> {
    positions(members, value).min().map(|position| &*members[position])
}

/// Where they are among the members, in no order. An object has few fields, and a union many members.
fn positions(members: &[String], value: Value<'_>) -> impl Iterator<Item = usize> {
    let (slots, names, rest) = match value.as_object() {
        Some(Object { layout, slots, extras }) => (slots, layout.names(), extras),
        None => (&[][..], &[][..], value.as_map()),
    };
    let filled =
        (0..slots.len()).filter(|&slot| !(slots[slot].is_absent() || slots[slot].is_null()));
    let rest = rest.and_then(Map::as_entries).unwrap_or_default();
    let rest = rest.iter().filter(|(_, it)| !it.is_null()).filter_map(|(name, _)| name.as_str());
    (filled.map(|slot| &*names[slot]).chain(rest))
        .filter_map(|name| members.iter().position(|member| member == name))
}

impl Union {
    #[inline(never)]
    fn has_one(&self, value: Value<'_>) -> bool {
        positions(&self.members, value).count() == 1
    }

    fn surplus(&self, value: Value<'_>) -> impl Iterator<Item = &str> {
        given(&self.members, value).skip(1).filter(|name| self.exempt.iter().all(|one| one != name))
    }

    fn judge(&self, value: Value<'_>, at: &dyn Fn() -> Path, failures: &mut Failures) {
        if let Some(message) =
            self.required.as_ref().filter(|_| given(&self.members, value).next().is_none())
        {
            failures.push(("union", Cause::required(at(), message)));
        }
        for name in self.surplus(value) {
            let shown = self.report_as.iter().find(|(member, _)| member == name);
            let field = at().field(shown.map_or(name, |(_, shown)| shown)).to_string();
            failures.push((
                "union",
                Cause::forbidden(at().field(name), &self.forbidden).with_field(field),
            ));
        }
    }
}

/// Whether a path leads anywhere. In a node without a type, any does.
fn follow(mut schema: &Schema, path: &[Selector]) -> Result<(), String> {
    for step in path {
        let next = match step {
            _ if schema.type_name.is_empty() => return Ok(()),
            Selector::Name(name) => {
                schema.property(name).or(schema.additional_schema()).ok_or_else(|| {
                    let near = suggestion(name, schema.properties.keys().map(String::as_str));
                    format!("there is no field {name:?} here{near}")
                })
            }
            Selector::Each => {
                let element = schema.items.as_deref().or(schema.additional_schema());
                element.ok_or_else(|| "`[*]` follows what is neither a list nor a map".to_owned())
            }
        };
        schema = next?;
    }
    Ok(())
}

pub fn at_least(limit: i64, unit: &str) -> String {
    format!("must have at least {limit} {unit}{}", if limit == 1 { "" } else { "s" })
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
