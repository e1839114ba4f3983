//! Every check that some blocks make, each as one test.

use std::sync::Arc;

use kcel_blocks::block::Operation;
use kcel_blocks::compile::Expression;
use kcel_blocks::plan::{Plan, PlannedRule};
use kcel_lower::Term;
use kcel_openapi::Rule;
use kcel_openapi::node::{Force, Published};
use kcel_status::{Path, Reason};

use crate::equality::is_unordered;
use crate::message::{self, Wording};
use crate::notes::Spot;
use crate::place::{Condition, DELETES, Place, Step, Symbol};
use crate::view::View;
use crate::walk::{State, Walk};

#[derive(Clone)]
pub(crate) struct Check<'p> {
    pub place: Place<'p>,
    /// It runs where the value at this depth is there.
    pub present: usize,
    /// False or an error where the check fails.
    pub test: Term,
    pub wording: Wording,
    pub is_warning: bool,
    pub spot: Spot,
    /// For a rule of the CRD itself.
    pub own: Option<OwnRule>,
}

#[derive(Clone)]
pub(crate) struct OwnRule {
    pub written: Arc<Rule>,
    /// Whether a failure in an unchanged value is forgiven.
    pub ratchets: bool,
}

/// A `relax` or an `enforce`.
pub(crate) struct Amendment<'p> {
    pub place: Place<'p>,
    pub keyword: Published,
    pub force: Force,
    pub spot: Spot,
}

#[derive(Default)]
pub(crate) struct Found<'p> {
    /// Both views give the same ones in the same order, though a test may be `true` in only one.
    pub checks: Vec<Check<'p>>,
    pub amendments: Vec<Amendment<'p>>,
}

impl<'p> Check<'p> {
    pub fn new(place: &Place<'p>, test: Term, wording: Wording, spot: Spot) -> Self {
        let (place, present) = (place.clone(), place.depth());
        Self { place, present, test, wording, is_warning: false, spot, own: None }
    }

    /// One that fails only where `term` is an error, which denies whatever the term was for.
    fn evaluating(place: &Place<'p>, term: &Term, spot: Spot) -> Self {
        let test = if term.can_fail() {
            Term::template("A in [true, false]", [term])
        } else {
            true.into()
        };
        Self::new(place, test, Wording::of(Reason::Invalid, "cannot be evaluated"), spot)
    }
}

impl<'p> Walk<'_, '_, 'p> {
    pub fn checks(
        &mut self,
        plan: &'p Plan,
        state: State<'p>,
        mut ratchets: bool,
        found: &mut Found<'p>,
    ) {
        let block = &*plan.block;
        let spot = state.spot(block.source, &block.location);
        found.amendments.extend(block.published.iter().map(|&(keyword, force)| Amendment {
            place: state.place.clone(),
            keyword,
            force,
            spot: spot.field(if force == Force::Relaxed { "relax" } else { "enforce" }),
        }));
        let Some((body, mut state)) = self.enter(plan, state).filter(|_| !block.unchecked) else {
            return;
        };
        ratchets |= block.ratchets;
        if ratchets && (body.when.is_some() || block.keywords.is_some() || !block.rules.is_empty())
        {
            self.ratchet(&mut state.place);
        }
        let (when, before, first) =
            (self.condition(plan, body, &state), running(&state), found.checks.len());
        state.place.conditions.extend(when.clone());
        state.place.shown = message::relative(&state.place.shown, &block.report_as);

        let here = State { place: running(&state), ..state.clone() };
        let mut own = self.keywords(plan, body, &here, &spot);
        if !block.rules.is_empty() {
            own.extend(
                plan.rules(body, self.planner)
                    .all
                    .iter()
                    .map(|rule| self.rule(rule, block.in_schema, &here)),
            );
        }
        for check in own {
            let evaluated = check.is_warning.then(|| Check {
                present: check.present,
                ..Check::evaluating(&check.place, &check.test, check.spot.clone())
            });
            found.checks.extend([check].into_iter().chain(evaluated));
        }
        if let Some(Err(message)) = &body.call {
            self.notes.refuse_with(&spot, message, "");
        }
        for (part, state) in self.parts(plan, body, &state) {
            self.checks(part, state, ratchets, found);
        }
        if let Some(when) = when {
            // Any check below evaluates it on the way, if that runs whenever the block does.
            let covers = |check: &Check<'_>| {
                let runs_always = check.place.operations == before.operations
                    && check.test.as_bool() != Some(true);
                runs_always
                    && !check.is_warning
                    && !check.test.reads(&Symbol::Had.name(check.place.depth()))
            };
            let term =
                if found.checks[first..].iter().any(covers) { true.into() } else { when.test };
            found.checks.push(Check::evaluating(&before, &term, spot.field("when")));
        }
    }

    fn rule(&mut self, rule: &'p PlannedRule, in_schema: bool, state: &State<'p>) -> Check<'p> {
        let (written, compiled) = (&rule.written, rule.worded(self.planner));
        let spot = state.spot(written.source, &written.location);
        let mut read = |expression: &Option<Expression>, keyword: &str| {
            Some(self.term(
                expression.as_ref()?,
                spot.field(keyword),
                state,
                rule.optional_old_self,
            ))
        };
        let (list, test) = (read(&compiled.for_each, "forEach"), read(&compiled.rule, "rule"));
        let messages = read(&compiled.message, "messageExpression");
        let mut wording = Wording {
            message: messages.as_ref().map(message::first),
            field: read(&compiled.field, "fieldExpression"),
            value: read(&compiled.value, "valueExpression"),
            field_path: rule.field_path.clone().unwrap_or_else(Path::root),
            ..Wording::of(rule.reason, message::fallback(written, rule.reason))
        };
        let mut test = match (&compiled.error, test, messages) {
            (Some(error), ..) => Term::refused(error.detail.clone()),
            (_, Some(test), _) => test,
            (_, _, Some(messages)) => message::are_blank(&messages),
            _ => list.is_none().into(),
        };
        if let Some(list) = list {
            let each = |name, test| Term::looping(name, vec!["item".into()], [list.clone(), test]);
            (wording.failing, test) = match test.as_bool() {
                Some(false) => (
                    Some(list.clone()),
                    Term::template("size(A) == 0", [&list])
                        .like(&list)
                        .typed(kcel_value::Type::Bool),
                ),
                _ => (Some(each("filter", test.not())), each("all", test)),
            };
        }
        if rule.needs_old() {
            test = Symbol::Had.at(state.place.depth()).not().or(&test);
        }
        let ratchets = !compiled.uses_old_self && !compiled.uses_variables;
        let spot = match state.spot(written.source, &rule.info().location) {
            // A rule that has only a message has no `rule` to point at.
            _ if written.rule == "false" => spot,
            of_test => of_test,
        };
        Check {
            is_warning: written.warning,
            own: in_schema.then(|| OwnRule { written: written.clone(), ratchets }),
            ..Check::new(&state.place, test, wording, spot)
        }
    }

    /// Has what follows pass over a value that an update leaves as it was.
    fn ratchet(&self, place: &mut Place<'p>) {
        let depth = place.depth();
        if place.conditions.iter().any(|it| it.depth == depth && !it.is_when) {
            return;
        }
        let test = Term::ident(DELETES).or(&is_unchanged(self.view, place).not());
        place.conditions.push(Condition { depth, test, is_when: false });
    }
}

/// Whether an update leaves a value as it was. An item with no old value counts so if its whole list does.
pub(crate) fn is_unchanged(view: View, place: &Place<'_>) -> Term {
    let depth = place.last_correlated();
    let (has, level) = (Symbol::Has.at(depth), &place.levels[depth]);
    let same = match view == View::Typed && level.schema.any(&is_unordered) {
        true => Term::refused("a CRD's rule cannot tell that a set is in another order"),
        false => Term::template("A == B", [&Symbol::Own.at(depth), &Symbol::Old.at(depth)]),
    };
    let owner_was_stored = match level.step {
        Step::Key(_) if depth > 1 => Symbol::Had
            .at(depth - 1)
            .or(&Symbol::Has.at(depth - 1).not().and(&Symbol::Had.at(depth - 2))),
        Step::Field(_) | Step::Key(_) => Symbol::Had.at(depth - 1),
        _ => false.into(),
    };
    Symbol::Had.at(depth).choose(&has.and(&same), &has.not().and(&owner_was_stored))
}

/// The place, for the operations in which its own checks run.
fn running<'p>(state: &State<'p>) -> Place<'p> {
    let mut place = state.place.clone();
    place.operations.retain(|&operation| operation != Operation::Delete || state.judges_deletes);
    place
}
