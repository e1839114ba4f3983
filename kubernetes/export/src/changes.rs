//! Defaults and `set`, in the order in which the runner applies them.

use kcel_blocks::block::Effect;
use kcel_blocks::plan::Plan;
use kcel_lower::Term;
use serde_json::Value as Json;

use crate::notes::Spot;
use crate::place::{Place, Symbol};
use crate::walk::{State, Walk};

#[derive(Clone)]
pub(crate) enum Value {
    /// `default`, for the place itself.
    Constant(Json),
    /// For a property or key of the place.
    Computed(String, Term),
    Set(String, Term),
}

#[derive(Clone)]
pub(crate) struct Change<'p> {
    pub place: Place<'p>,
    pub value: Value,
    pub spot: Spot,
    /// Whether its place is a map that it makes if that is absent.
    pub fills_map: bool,
    /// What is evaluated once for several changes, each with the number of the first change after it.
    pub earlier: Vec<(usize, Term)>,
}

impl<'p> Walk<'_, '_, 'p> {
    pub fn all_changes(&mut self, plan: &'p Plan, state: &State<'p>) -> Vec<Change<'p>> {
        let mut changes = Vec::new();
        self.changes(plan, state.clone(), Effect::ConstantDefault, Vec::new(), &mut changes);
        // What one default fills in may have defaults in turn.
        changes.sort_by_key(|change| change.place.depth());
        let constants = changes.clone();
        self.changes(plan, state.clone(), Effect::ComputedDefault, Vec::new(), &mut changes);
        let is_filled_in = |constant: &&Change<'_>| {
            let path = constant.place.steps(constant.place.depth());
            changes[constants.len()..].iter().any(|change| {
                let written = change.written();
                written.len() < path.len() && path.starts_with(&written)
            })
        };
        let again = Vec::from_iter(constants.iter().filter(is_filled_in).cloned());
        changes.extend(again);
        self.changes(plan, state.clone(), Effect::Change, Vec::new(), &mut changes);
        changes
    }

    fn changes(
        &mut self,
        plan: &'p Plan,
        outer: State<'p>,
        effect: Effect,
        mut earlier: Vec<(usize, Term)>,
        changes: &mut Vec<Change<'p>>,
    ) {
        let (block, known) = (&*plan.block, outer.variables.len());
        let Some((body, mut state)) = block.has(effect).then(|| self.enter(plan, outer)).flatten()
        else {
            return;
        };
        let (spot, depth) = (state.spot(block.source, &block.location), state.place.depth());
        let when =
            block.changes_conditionally().then(|| self.condition(plan, body, &state)).flatten();
        if let Some(default) =
            block.default.as_ref().filter(|_| when.is_some() || effect == Effect::ConstantDefault)
            && effect != Effect::Change
        {
            // A `when` beside it sees it as `self`.
            let (own, mut place) = (Symbol::Own.name(depth), state.place.clone());
            place.conditions.extend(when.clone().map(|mut when| {
                when.test = when.test.substitute(&[(&own, Term::of_json(default))]).simplified();
                when
            }));
            let (value, earlier) = (Value::Constant(default.clone()), earlier.clone());
            changes.push(Change {
                place,
                value,
                spot: spot.field("default"),
                fills_map: false,
                earlier,
            });
        }
        earlier.extend(when.iter().map(|when| (changes.len(), when.test.clone())));
        state.place.conditions.extend(when.clone());
        if let Some(gate) = block.dropped_without.as_ref().filter(|_| effect == Effect::Change)
            && !gate.is_on(self.planner.release)
        {
            self.notes.refuse_with(
                &spot.field("droppedWithout"),
                "only a server's own code drops the fields of a feature",
                "",
            );
        }
        if effect == Effect::ComputedDefault && when.is_some() {
            for (part, state) in self.parts(plan, body, &state) {
                self.changes(part, state, Effect::ConstantDefault, earlier.clone(), changes);
            }
        }
        let (skipped, own) = match effect {
            Effect::ComputedDefault => (0, &block.computed_defaults[..]),
            Effect::Change => (block.computed_defaults.len(), &block.assignments[..]),
            _ => (0, &[][..]),
        };
        let first = changes.len();
        let fills_map = effect == Effect::ComputedDefault
            && plan.fills_map()
            && state.place.level().step.name().is_some();
        for (index, written) in (skipped..).zip(own) {
            let spot = state.spot(written.source, &written.location);
            let spot = if block.in_schema { spot.field("expression") } else { spot };
            let term = match plan.computed(body, index, written) {
                Ok(expression) => self.term(expression, spot.clone(), &state, true),
                Err(error) => Term::refused(&error.detail),
            };
            let (field, mut earlier) = (written.field.clone(), earlier.clone());
            let value = match effect {
                Effect::Change => {
                    // All of a block's see the value as it was.
                    earlier.push((first, term.clone()));
                    Value::Set(field, term)
                }
                _ => Value::Computed(field, term),
            };
            changes.push(Change { place: state.place.clone(), value, spot, fills_map, earlier });
        }
        // Blocks below see this one's variables as they are now.
        let since = if effect == Effect::Change { first } else { changes.len() };
        let variables = state.variables.iter().skip(known);
        earlier.extend(variables.map(|it| (since, Term::call(VARIABLE, [it.value.clone()]))));
        for (part, state) in self.parts(plan, body, &state) {
            self.changes(part, state, effect, earlier.clone(), changes);
        }
    }
}

/// Takes out those that are not to be kept, and numbers the rest anew.
pub(crate) fn retain<'p>(changes: &mut Vec<Change<'p>>, keeps: impl FnMut(&Change<'p>) -> bool) {
    let kept = Vec::from_iter(changes.iter().map(keeps));
    let mut each = kept.iter();
    changes.retain(|_| each.next() == Some(&true));
    for (since, _) in changes.iter_mut().flat_map(|change| &mut change.earlier) {
        *since = kept.iter().take(*since).filter(|&&is_kept| is_kept).count();
    }
}

/// Marks an entry of [`Change::earlier`] that counts only for a change that reads it.
const VARIABLE: &str = "@variable";

impl Change<'_> {
    /// The path of what it may write.
    pub fn written(&self) -> Vec<String> {
        let mut path = self.place.steps(self.place.depth());
        if let Value::Computed(field, _) | Value::Set(field, _) = &self.value {
            path.push(field.clone());
        }
        path
    }

    /// Its conditions and its expression.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let own = if let Value::Computed(_, term) | Value::Set(_, term) = &self.value {
            Some(term)
        } else {
            None
        };
        self.place.conditions.iter().map(|it| &it.test).chain(own)
    }

    /// Those of [`Change::earlier`] that it depends on.
    pub fn shared(&self) -> impl Iterator<Item = (usize, &Term)> {
        self.earlier.iter().filter_map(|(since, term)| match term.parts() {
            (VARIABLE, [value]) => self
                .terms()
                .any(|term| term.find(&|it| it == value).is_some())
                .then_some((*since, value)),
            _ => Some((*since, term)),
        })
    }
}
