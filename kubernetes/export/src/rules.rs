//! Checks as the `x-kubernetes-validations` of a CRD.

use std::sync::Arc;

use kcel_blocks::block::Operation;
use kcel_blocks::scope::RuleScope;
use kcel_lint::RuleCost;
use kcel_lower::{Lowered, Refusal, Rewrite, Target, Term, least_estimate};
use kcel_openapi::{CelType, Rule, Schema};
use kcel_runtime::RULE_COST_LIMIT;
use kcel_status::{Reason, Segment};
use kcel_value::{Release, Type};
use serde_json::{Value as Json, json};

use crate::checks::Check;
use crate::kind::Kind;
use crate::limits::{Measured, Sizes};
use crate::message::steps_below;
use crate::notes::Notes;
use crate::place::{Condition, Place, Shown, Step, Symbol};
use crate::reads::{objects, reads};
use crate::route::{Route, Start};
use crate::view::View;

/// A server forgives a failure in an unchanged value unless the rule names `oldSelf`.
const NEVER_FORGIVEN: &str = " || false && oldSelf.hasValue()";

pub(crate) struct Rules<'r> {
    pub release: Release,
    pub rewrites: &'r [Rewrite],
    pub kind: Kind<'r>,
    pub schema: &'r Schema,
}

impl Rules<'_> {
    /// The rule for a check's writes, with the depth of its node. `None` if it always holds.
    pub fn rule(
        &self,
        check: &Check<'_>,
        notes: &mut Notes<'_>,
    ) -> Result<Option<(usize, Json)>, Refusal> {
        let place = &self.for_writes(check)?;
        if check.test.as_bool() == Some(true) && check.own.is_none() || place.operations.is_empty()
        {
            return Ok(None);
        } else if check.is_warning {
            return Err(Refusal::new("a CRD's rule cannot warn"));
        }
        let depth = host(check, place);
        let scope = RuleScope::for_new_rules(self.release, self.self_type(place, depth)?);
        let is_in_place =
            check.own.as_ref().filter(|_| depth == place.depth() && check.present == depth);
        let own = check.own.as_ref().map(|own| &*own.written);
        if let Some(rule) = own.and_then(|own| self.verbatim(own, place)) {
            return Ok(Some((place.depth(), rule)));
        }
        let ratchets = check.own.as_ref().is_some_and(|own| own.ratchets);
        if ratchets && is_in_place.is_none() {
            return Err(Refusal::new("a server runs no rule at this node"));
        }

        let route = |had: Term, old: &str| {
            let (own, old) = (Term::ident("self"), Term::template(old, [&Term::ident("oldSelf")]));
            Route::new(
                &Start { view: View::Typed, depth, own, had, old, deletes: false },
                place,
                check.present,
            )
        };
        let (mut route, is_optional) = match (route(false.into(), "A"), route(true.into(), "A")) {
            (new, stored)
                if new.all(&check.test).as_bool() == Some(true)
                    && stored.all(&check.test).reads("oldSelf") =>
            {
                (stored, false)
            }
            _ => (
                route(Term::template("A.hasValue()", [&Term::ident("oldSelf")]), "A.value()"),
                true,
            ),
        };
        if depth > place.last_correlated() {
            route = Route::new(
                &Start {
                    view: View::Typed,
                    depth,
                    own: Term::ident("self"),
                    had: false.into(),
                    old: Term::refused("no old value"),
                    deletes: false,
                },
                place,
                check.present,
            );
        }
        let test = route.all(&check.test);
        if test.as_bool() == Some(true) {
            return Ok(None);
        } else if depth == 0
            && check.own.is_none()
            && reads(&test, &objects)
                .iter()
                .any(|it| it.is_whole && it.path.len() < 2 && it.sees(&["metadata".into()]))
        {
            return Err(Refusal::new("a CRD's rule sees only the name in the metadata"));
        }
        let must_name_old = !test.reads("oldSelf") && !ratchets && depth > 0;
        let is_optional = is_optional && test.reads("oldSelf") || must_name_old;
        let environment = &scope.environment(false, is_optional);
        let budget = RuleCost::LIMIT / cardinality(place, depth, scope.self_type()).max(1);
        let target = Target {
            release: self.release,
            environment,
            hints: &scope,
            budget,
            rewrites: self.rewrites,
        };
        let mut lowered = target.lower(&test, Some(&Type::Bool))?;
        if least_estimate(&lowered.checked, &scope) > RuleCost::LIMIT {
            return Err(Refusal::new("no bound brings it within a CRD's budget"));
        }
        let (sizes, environments) =
            (Sizes(Some(place.levels[depth].schema)), std::slice::from_ref(environment));
        Measured { text: &lowered.text, term: &test, environments, sizes, at: &place.steps(depth) }
            .advise(&check.spot, notes);
        if must_name_old {
            let is_choice = Term::of(&lowered.checked, 0).function()
                == Some(kcel_parser::operators::CONDITIONAL);
            lowered.text = if is_choice { format!("({})", lowered.text) } else { lowered.text }
                + NEVER_FORGIVEN;
        }
        let mut rule = json!({"rule": lowered.text});
        if is_optional {
            rule["optionalOldSelf"] = true.into();
        }
        // A message that is over its budget would have the whole CRD refused.
        let is_cheap =
            |it: &Lowered| kcel_checker::estimate(&it.checked, &scope).max <= RULE_COST_LIMIT;
        let computed = |text: &Term| {
            let text = route.first_failure(&check.test, text);
            let is_readable = !text.reads("oldSelf") || test.reads("oldSelf") && !is_optional;
            target.lower(&text, Some(&Type::String)).ok().filter(|it| is_readable && is_cheap(it))
        };
        word(&mut rule, check, depth, &computed);
        Ok(Some((depth, rule)))
    }

    /// A rule cannot tell a write to a subresource from an update, and knows a create only at the root.
    fn for_writes<'p>(&self, check: &Check<'p>) -> Result<Place<'p>, Refusal> {
        let mut place = check.place.clone();
        place.operations.retain(|it| *it != Operation::Delete);
        let is_update = |it: &&Operation| !matches!(it, Operation::Create | Operation::Delete);
        let updates = place.operations.iter().filter(is_update).count();
        let nothing_stored =
            Vec::from_iter((0..=place.depth()).map(|depth| Symbol::Had.name(depth)));
        let nothing_stored =
            Vec::from_iter(nothing_stored.iter().map(|name| (&**name, false.into())));
        let test = match (place.operations.contains(&Operation::Create), updates) {
            (true, 0) => Symbol::Had.at(0).not(),
            (_, 1..) if updates < self.kind.operations().iter().filter(is_update).count() => {
                return Err(Refusal::new("a CRD's rule cannot tell which subresource is written"));
            }
            (false, _)
                if check.test.substitute(&nothing_stored).simplified().as_bool() != Some(true) =>
            {
                Symbol::Had.at(0)
            }
            _ => return Ok(place),
        };
        place.conditions.insert(0, Condition { depth: 0, test, is_when: false });
        Ok(place)
    }

    fn self_type(&self, place: &Place<'_>, depth: usize) -> Result<Arc<CelType>, Refusal> {
        let own = if depth == 0 {
            CelType::of(self.schema, true)
        } else {
            place.levels[depth].self_type.clone()
        };
        own.ok_or_else(|| Refusal::new("rules cannot see a value of no known type"))
    }

    /// The rule as its author wrote it, if a server gives the same verdict with that.
    fn verbatim(&self, written: &Rule, place: &Place<'_>) -> Option<Json> {
        let scope =
            RuleScope::for_new_rules(self.release, self.self_type(place, place.depth()).ok()?);
        let compiled = scope.compile(&Rule { extensions: false, ..written.clone() });
        let environment = &scope.environment(false, written.optional_old_self == Some(true));
        let target = Target {
            release: self.release,
            environment,
            hints: &scope,
            budget: u64::MAX,
            rewrites: &[],
        };
        let is_stock = compiled.error.is_none()
            && compiled.rule.is_some()
            && written.for_each.is_empty()
            && compiled.expressions().all(|it| target.accepts(&Term::of(&it.checked, 0)));
        is_stock.then_some(())?;
        let reason =
            written.reason.as_deref().filter(|name| Reason::of_rule(name, false).is_some());
        let texts = [
            ("rule", &*written.rule),
            ("message", &written.message),
            ("messageExpression", &written.message_expression),
            ("reason", reason.unwrap_or_default()),
            ("fieldPath", &written.field_path),
        ];
        let texts = texts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| (key, Json::from(text)));
        Some(
            texts
                .chain(written.optional_old_self.map(|it| ("optionalOldSelf", it.into())))
                .collect(),
        )
    }
}

/// The depth of the deepest node from which a rule can see all that the check reads.
fn host(check: &Check<'_>, place: &Place<'_>) -> usize {
    let terms = place.conditions.iter().map(|it| &it.test).chain([&check.test]);
    let symbols = terms.flat_map(Term::free).filter_map(|name| Symbol::named(name));
    let needed =
        symbols.map(|(symbol, depth)| if symbol == Symbol::Key { depth - 1 } else { depth });
    let is_no_node = |(depth, level): (usize, &crate::place::Level<'_>)| {
        matches!(level.step, Step::Key(_))
            || level.self_type.is_none()
            || depth == 1
                && check.own.is_none()
                && matches!(level.step.name(), Some("metadata" | "apiVersion" | "kind"))
    };
    let last_node = place.levels.iter().enumerate().skip(1).position(is_no_node);
    let paired =
        check.own.as_ref().is_none_or(|own| !own.ratchets).then(|| place.last_correlated());
    needed.chain(last_node).chain(paired).fold(check.present, usize::min)
}

/// How often a server reckons a rule at this depth to run.
fn cardinality(place: &Place<'_>, depth: usize, own: &CelType) -> u64 {
    let mut loops = place.levels[..=depth].windows(2).filter(|pair| pair[1].step.is_loop());
    let product = loops.try_fold(1_u64, |product, pair| {
        Some(product.saturating_mul(
            pair[0].schema.max_items.or(pair[0].schema.max_properties)?.unsigned_abs(),
        ))
    });
    product.unwrap_or_else(|| own.max_cardinality())
}

/// Gives a rule at `depth` its field, reason and message. A `fieldPath` ends before any item, so the
/// message has the rest of the way.
fn word(
    rule: &mut Json,
    check: &Check<'_>,
    depth: usize,
    computed: &dyn Fn(&Term) -> Option<Lowered>,
) {
    let (place, wording) = (&check.place, &check.wording);
    let below = steps_below(place, depth);
    let named = below.iter().take_while(|step| matches!(step, Shown::Fixed(_))).count();
    let is_in_metadata = depth == 0
        && check.own.is_none()
        && place.steps(place.depth()).first().is_some_and(|it| it == "metadata");
    let (way, rest) = below.split_at(if is_in_metadata { 0 } else { named });
    let way =
        way.iter().filter_map(|step| if let Shown::Fixed(step) = step { Some(step) } else { None });
    let tail = wording.field_path.segments().iter().filter(|_| rest.is_empty());
    let field_path: String = way
        .chain(tail)
        .map(|step| match step {
            Segment::Field(name) if kcel_parser::is_identifier(name) => format!(".{name}"),
            Segment::Field(name) | Segment::Key(name) => {
                format!("[{}]", kcel_parser::Literal::String(name.as_str().into()))
            }
            Segment::Index(_) => String::new(),
        })
        .collect();
    let is_stock_reason = Reason::of_rule(wording.reason.as_str(), false).is_some();
    let mut wording = wording.clone();
    if is_stock_reason {
        if wording.fallback.is_empty() && wording.message.is_none() {
            let unworded = match wording.reason {
                Reason::Required => "must be given",
                Reason::Duplicate => "must not repeat",
                _ => "is not allowed",
            };
            wording.fallback = unworded.into();
        }
        // The server puts the reason before the message.
        wording.reason = Reason::Invalid;
    }
    if rest.is_empty() {
        wording.field_path = kcel_status::Path::root();
    }
    let line = |computed| wording.line(place, rest, false, computed);
    let detailed = Some(line(true)).filter(|it| it.as_str().is_none());
    let shorter = wording.detail().filter(|it| it.as_str().is_none());
    let lowered = detailed.iter().chain(&shorter).find_map(computed);
    let constant =
        line(true).as_str().filter(|text| !text.contains(['\n', '\r'])).map(str::to_owned);
    let texts = [
        ("fieldPath", field_path),
        ("message", constant.or(line(false).as_str().map(str::to_owned)).unwrap_or_default()),
        ("messageExpression", lowered.map(|it| it.text).unwrap_or_default()),
        (
            "reason",
            Some(check.wording.reason)
                .filter(|it| is_stock_reason && *it != Reason::Invalid)
                .map_or("", Reason::as_str)
                .to_owned(),
        ),
    ];
    texts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .for_each(|(key, text)| rule[key] = text.into());
}
