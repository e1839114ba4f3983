//! The OpenAPI keywords, as kube-openapi's validator applies and words them, with ratcheting.

mod junctors;

use std::collections::HashSet;

use kcel_libs::go::Quoted;
use kcel_status::{
    BoundedList, Cause, Finding, LinkedPath, Path, Reason, SegmentRef, Verdict, shown,
};
use kcel_value::{Arena, Kind, Meter, Value, work};
use serde_json::Value as Json;

use crate::correlate::{OldItems, unchanged};
use crate::formats::Format;
use crate::node::{Expected, Node, Number, NumberFault, Others, Role, TextFault, is_nearly_whole};

/// The work of holding one value to one schema, whose junctors and defaults multiply the values.
const STEPS_A_VISIT: u64 = 12;

/// Adds the errors of a value that lies at `base`. What is the same in `old` is forgiven.
pub fn report<'a>(
    node: &Node,
    value: Value<'a>,
    old: Option<Value<'a>>,
    base: &Path,
    arena: &'a Arena,
    meter: &Meter<'_>,
    verdict: &mut Verdict,
) {
    let mut walk = Walk { loud: true, ..Walk::quiet(arena, meter, base) };
    // The root holds the metadata, so it never counts as unchanged.
    match base.is_root() {
        true => walk.visit(node, value, old, &LinkedPath::ROOT, true),
        false => walk.ratcheted(node, value, old, &LinkedPath::ROOT),
    };
    // The members of a junctor can say the same thing twice.
    let mut seen = HashSet::new();
    verdict.causes.extend(walk.causes.into_iter().filter(|cause| seen.insert(cause.to_string())));
    verdict.advice.append(&mut walk.advice);
}

/// Whether [`report`] would have nothing to say. This allocates nothing.
pub(super) fn is_silent<'a>(
    node: &Node,
    value: Value<'a>,
    with_parts: bool,
    arena: &'a Arena,
    meter: &Meter<'_>,
) -> bool {
    let base = Path::root();
    let mut walk = Walk::quiet(arena, meter, &base);
    !walk.visit(node, value, None, &LinkedPath::ROOT, with_parts).failed && !walk.advised
}

#[derive(Clone, Copy, Default)]
struct Outcome {
    failed: bool,
    /// The validator's `MatchCount`, by which it picks the alternative whose errors to show.
    matches: usize,
}

impl Outcome {
    const FAILED: Self = Self { failed: true, matches: 0 };

    const fn matching(matches: usize) -> Self {
        Self { failed: false, matches }
    }
}

impl std::ops::AddAssign for Outcome {
    fn add_assign(&mut self, other: Self) {
        self.failed |= other.failed;
        self.matches += other.matches;
    }
}

struct Walk<'w, 'a> {
    arena: &'a Arena,
    /// Once it says to stop, every value fails without a word, and the caller reports that.
    meter: &'w Meter<'w>,
    base: &'w Path,
    /// Whether errors are worded, or only counted.
    loud: bool,
    advised: bool,
    causes: Vec<Cause>,
    advice: Vec<Finding>,
}

/// Where an error is. Messages name the field from the validator's root, which for a write to
/// `status` is not the object's.
struct Site {
    path: Path,
    name: String,
}

impl Site {
    fn in_body(self, value: impl Into<Json>, claim: impl std::fmt::Display) -> Cause {
        let preamble = format!("{} in body ", self.name);
        let cause = Cause::invalid(self.path, value.into(), format!("{preamble}{claim}"));
        Cause { preamble: preamble.len(), ..cause }
    }

    fn wrong_type(self, wanted: &str, found: &str) -> Cause {
        let cause =
            self.in_body(found, format_args!("must be of type {wanted}: {}", Quoted(found)));
        Cause { kind: kcel_status::Kind::WrongType, reason: Reason::TypeInvalid, ..cause }
    }
}

impl<'w, 'a> Walk<'w, 'a> {
    fn quiet(arena: &'a Arena, meter: &'w Meter<'w>, base: &'w Path) -> Self {
        Self {
            arena,
            meter,
            base,
            loud: false,
            advised: false,
            causes: Vec::new(),
            advice: Vec::new(),
        }
    }

    fn word(&self, at: &LinkedPath<'_>, cause: impl FnOnce(Site) -> Cause) -> Cause {
        let within = at.path();
        let name = within.dotted();
        let field = match (self.base.is_root(), name.as_str()) {
            (_, "") => self.base.to_string(),
            (true, _) => name.clone(),
            (false, _) => format!("{}.{name}", self.base),
        };
        // The key of a map at the root keeps the dot that joined it to nothing.
        let is_key = matches!(within.segments().first(), Some(kcel_status::Segment::Key(_)));
        let name = if is_key { format!(".{name}") } else { name };
        cause(Site { path: self.base.join(&within), name }).with_field(field)
    }

    #[inline(never)]
    fn fail(&mut self, at: &LinkedPath<'_>, cause: impl FnOnce(Site) -> Cause) -> Outcome {
        if self.loud && !self.causes.is_full() {
            self.causes.add(self.word(at, cause), self.meter);
        }
        Outcome::FAILED
    }

    /// For the errors that the validator does not give a field: they land on its root.
    #[inline(never)]
    fn fail_unplaced(
        &mut self,
        at: &LinkedPath<'_>,
        detail: impl FnOnce(&str) -> String,
    ) -> Outcome {
        let before = self.causes.len();
        let outcome = self.fail(at, |site| Cause::invalid(site.path, "", detail(&site.name)));
        if let Some(cause) = self.causes.get_mut(before) {
            cause.field = self.base.to_string();
        }
        outcome
    }

    #[inline(never)]
    fn fail_or_advise(
        &mut self,
        advisory: bool,
        at: &LinkedPath<'_>,
        cause: impl FnOnce(Site) -> Cause,
    ) -> Outcome {
        if !advisory {
            return self.fail(at, cause);
        }
        self.advised = true;
        if self.loud && !self.advice.is_full() {
            self.advice.add(Finding::advising(self.word(at, cause)), self.meter);
        }
        Outcome::default()
    }

    fn ratcheted(
        &mut self,
        node: &Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
        at: &LinkedPath<'_>,
    ) -> Outcome {
        let before = self.causes.len();
        let mut outcome = self.visit(node, value, old, at, true);
        if outcome.failed
            && self.meter.stopped().is_none()
            && old.is_some_and(|old| unchanged(node, value, old, self.arena))
        {
            self.causes.truncate(before);
            outcome.failed = false;
        }
        outcome
    }

    fn visit(
        &mut self,
        node: &Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
        at: &LinkedPath<'_>,
        with_parts: bool,
    ) -> Outcome {
        let steps = STEPS_A_VISIT + work::of_text(value) + node.required.len() as u64;
        if self.meter.spend(steps).is_err() {
            return Outcome::FAILED;
        }
        let mut outcome = self.of_type(node, value, at);
        if value.is_null() {
            outcome += self.of_enum(node, value, at);
            return outcome;
        }
        // One for each validator that applies whatever the value, and one for the whole.
        outcome.matches += 4;
        if let Some(junctors) = &node.junctors {
            outcome += self.of_junctors(junctors, value, at);
        }
        outcome += self.of_scalar(node, value, at);
        if let Some(items) = value.as_items() {
            if let Some(item_node) = node.items.as_deref().filter(|_| with_parts) {
                let old_items = OldItems::of(node, old, self.arena);
                for (index, &item) in items.iter().enumerate() {
                    outcome += self.ratcheted(
                        item_node,
                        item,
                        old_items.find(item),
                        &at.then(SegmentRef::Index(index)),
                    );
                }
            }
            outcome += self.of_list(node, items, at);
        }
        outcome += self.of_enum(node, value, at);
        if let Some(map) = value.as_map() {
            outcome += self.of_size(node, value, at);
            for (name, member) in map.iter().filter(|_| with_parts) {
                let name = name.as_str().unwrap_or_default();
                let (child, step) = match (node.property(name), node.values()) {
                    (Some(property), _) => (property, SegmentRef::Field(name)),
                    (None, Some(values)) => (values, SegmentRef::Key(name)),
                    (None, None) => continue,
                };
                let never_forgiven = child.role == Role::TypeName && !node.embedded;
                let old = old.and_then(|old| old.field(name)).filter(|_| !never_forgiven);
                outcome += self.ratcheted(child, member, old, &at.then(step));
            }
            outcome += self.of_required(node, value, at);
        }
        outcome
    }

    #[inline(never)]
    fn of_type(&mut self, node: &Node, value: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        use Expected::{
            Anything, Array, Boolean, IntOrString, Integer, Number, NumberOrString, Object, String,
        };
        let (expected, format) = (node.expected, &*node.format);
        let wanted = match expected {
            IntOrString => "integer,string",
            NumberOrString => "number,string",
            _ => &node.type_name,
        };
        if value.is_null() {
            let passes = expected == Anything || node.nullable;
            return if passes {
                Outcome::matching(1)
            } else {
                self.fail(at, |site| site.wrong_type(wanted, "null"))
            };
        }
        if expected == Anything && format.is_empty() {
            return Outcome::default();
        }
        let is_numeric = matches!(expected, Integer | Number | IntOrString | NumberOrString);
        let (found, found_format, is_right) = match value.kind() {
            Kind::Bool => ("boolean", "", expected == Boolean),
            Kind::Int => ("integer", "int64", is_numeric),
            Kind::Double => {
                let is_whole =
                    value.as_double().is_some_and(|it| is_nearly_whole(it, node.rounds_to_whole));
                (
                    "number",
                    "float64",
                    matches!(expected, Number | NumberOrString) || is_numeric && is_whole,
                )
            }
            Kind::String => {
                ("string", "", matches!(expected, String | IntOrString | NumberOrString))
            }
            Kind::List => ("array", "", expected == Array),
            _ => ("object", "", expected == Object),
        };
        // With a format, `typeValidator` lets any string or list pass for a type that is not
        // numeric, and speaks of formats instead of types about the other values.
        let is_sequence = matches!(value.kind(), Kind::String | Kind::List);
        let mut outcome = if is_right || !format.is_empty() && is_sequence && !is_numeric {
            Outcome::matching(1)
        } else if !format.is_empty() && !is_sequence && format != found_format {
            self.fail(at, |site| site.wrong_type(format, found_format))
        } else {
            self.fail(at, |site| site.wrong_type(wanted, found))
        };
        outcome.matches += 1;
        outcome
    }

    #[inline(never)]
    fn of_enum(&mut self, node: &Node, value: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        let Some(allowed) = &node.allowed else { return Outcome::default() };
        match allowed.has(value, self.meter) {
            Ok(true) => Outcome::default(),
            Ok(false) => self.fail_or_advise(allowed.advisory, at, |site| {
                Cause::not_supported(site.path, shown(value), &allowed.spelt)
            }),
            Err(_) => Outcome::FAILED,
        }
    }

    #[inline(never)]
    fn of_scalar(&mut self, node: &Node, value: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        if let Some(text) = value.as_str() {
            outcome.matches = 1 + usize::from(node.texts.format.is_some());
            let length = node.texts.length;
            let Ok(fault) = node.texts.fault(text, self.meter) else { return Outcome::FAILED };
            if let Some(fault) = fault {
                outcome += self.fail(at, |site| match fault {
                    TextFault::TooLong => Cause::too_long(site.path, length.max),
                    TextFault::TooShort => site
                        .in_body(text, format_args!("should be at least {} chars long", length.min))
                        .of_kind(kcel_status::Kind::TooShort(length.min)),
                    TextFault::Mismatch(pattern) => {
                        site.in_body(text, format_args!("should match '{pattern}'"))
                    }
                });
            }
            if let Some(Format::Added(faults, release)) = node.texts.format {
                for fault in faults(text, release) {
                    outcome += self.fail(at, |site| Cause::invalid(site.path, text, fault));
                }
            } else if !node.texts.has_format(text) {
                outcome += self.fail(at, |site| site.wrong_type(&node.format, text));
            }
        } else if let Some(number) = Number::of(value) {
            outcome.matches = 2;
            if let Some(numbers) = &node.numbers {
                numbers.faults(number, &mut |fault| outcome += self.of_number(node, fault, at));
            }
        }
        outcome
    }

    fn of_number(&mut self, node: &Node, fault: NumberFault, at: &LinkedPath<'_>) -> Outcome {
        match fault {
            NumberFault::Unfit(what) => self.fail_unplaced(at, |name| match &*node.format {
                "" => format!(
                    "{what} value must be of type {} (default format) in {name}",
                    node.type_name
                ),
                format => format!(
                    "{what} value must be of type {} with format {format} in {name}",
                    node.type_name
                ),
            }),
            NumberFault::FactorNotPositive(factor) => self.fail(at, |site| {
                let detail = format!(
                    "factor MultipleOf declared for {} must be positive: {factor}",
                    site.name
                );
                Cause::invalid(site.path, factor.to_json(), detail)
            }),
            NumberFault::NotMultiple { value, factor } => self.fail(at, |site| {
                site.in_body(value.to_json(), format_args!("should be a multiple of {factor}"))
            }),
            NumberFault::Beyond { value, limit, relation } => self.fail(at, |site| {
                site.in_body(value.to_json(), format_args!("should be {relation} {limit}"))
            }),
        }
    }

    #[inline(never)]
    fn of_list(&mut self, node: &Node, items: &[Value<'a>], at: &LinkedPath<'_>) -> Outcome {
        let (mut outcome, bounds, count) = (Outcome::matching(2), node.item_count, items.len());
        if bounds.is_short(count) {
            outcome += self.fail(at, |site| {
                site.in_body(count, format_args!("should have at least {} items", bounds.min))
                    .of_kind(kcel_status::Kind::TooFew(bounds.min))
            });
        }
        if bounds.is_long(count) {
            outcome += self.fail(at, |site| Cause::too_many(site.path, count, bounds.max));
        }
        let mut seen = kcel_value::ValueSet::new(self.arena);
        if node.unique_items
            && items.iter().any(|&item| seen.try_insert(item, self.meter) != Ok(None))
        {
            outcome += self.fail(at, |site| site.in_body("", "shouldn't contain duplicates"));
        }
        outcome
    }

    #[inline(never)]
    fn of_size(&mut self, node: &Node, object: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        let (mut outcome, bounds) = (Outcome::matching(1), node.property_count);
        let Some(map) = object.as_map() else { return outcome };
        if !bounds.is_free() && bounds.is_short(map.len()) {
            let claim = format_args!("should have at least {} properties", bounds.min);
            outcome += self.fail(at, |site| {
                site.in_body(map.len(), claim).of_kind(kcel_status::Kind::TooFew(bounds.min))
            });
        }
        if !bounds.is_free() && bounds.is_long(map.len()) {
            outcome += self.fail(at, |site| Cause::too_many(site.path, map.len(), bounds.max));
        }
        self.meter.count(node.fields.len() as u64 / 4);
        if let Others::Allowed(false) = node.others {
            self.meter.count(STEPS_A_VISIT * map.len() as u64);
            for name in map
                .iter()
                .filter_map(|(name, _)| name.as_str())
                .filter(|name| node.property(name).is_none())
            {
                outcome += self.fail(at, |site| {
                    let detail = format!("{}.{name} in body is a forbidden property", site.name);
                    Cause::invalid(site.path.field(name), name, detail)
                });
            }
        }
        if node.truncated {
            self.advised = true;
            if self.loud && !self.advice.is_full() {
                let path = self.base.join(&at.path());
                let text = format!(
                    "{path} was not checked: its schema is recursive, and is followed only this deep"
                );
                self.advice.add(Finding::at(path, text), self.meter);
            }
        }
        outcome
    }

    #[inline(never)]
    fn of_required(&mut self, node: &Node, object: Value<'a>, at: &LinkedPath<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        for required in node.required.iter().filter(|required| !required.is_in(node, object)) {
            outcome += self.fail_or_advise(required.advisory, &at.field(&required.name), |site| {
                Cause::required(site.path, "")
            });
        }
        outcome
    }
}
