//! Going through the blocks of a plan as the runner does, with terms in the place of values.

use std::sync::Arc;

use kcel_blocks::block::{BUILT_IN, Given, Operation};
use kcel_blocks::compile::Expression;
use kcel_blocks::plan::{Body, Plan, Planner, Reach};
use kcel_blocks::scope::{Frame, Source};
use kcel_lower::{Op, Term};
use kcel_openapi::Schema;
use kcel_openapi::node::Node;
use kcel_parser::operators::OPTIONAL_SELECT;
use kcel_status::Path;
use kcel_value::Type;

use crate::message;
use crate::notes::{Notes, Spot};
use crate::place::{Condition, Level, Place, Step, Symbol};
use crate::view::{Untyping, View};

/// What `variables.NAME` is called until its term takes its place.
const VARIABLE: &str = "@variables.";

pub(crate) struct Walk<'w, 'v, 'p> {
    pub view: View,
    pub planner: &'p Planner,
    pub notes: &'w mut Notes<'v>,
    untyping: Untyping<'p>,
}

/// What a block hands down.
#[derive(Clone)]
pub(crate) struct State<'p> {
    pub place: Place<'p>,
    /// The innermost last.
    pub variables: Vec<Variable<'p>>,
    /// Whether a `during` on the way names `delete`.
    pub judges_deletes: bool,
    /// The last `use` that a user wrote.
    pub borrower: Spot,
}

#[derive(Clone)]
pub(crate) struct Variable<'p> {
    name: String,
    pub value: Term,
    schema: Option<&'p Schema>,
}

impl State<'_> {
    pub fn spot(&self, document: usize, path: &Path) -> Spot {
        match document {
            BUILT_IN => Spot { is_borrowed: true, ..self.borrower.clone() },
            _ => Spot::new(document, path.clone()),
        }
    }
}

fn level<'p>(step: Step, plan: &'p Plan) -> Level<'p> {
    Level { step, schema: plan.schema(), self_type: plan.visible_type().cloned() }
}

impl<'w, 'v, 'p> Walk<'w, 'v, 'p> {
    /// Also gives the state above the root block. `operations` are those that the kind has.
    pub fn start(
        view: View,
        (plan, planner): (&'p Plan, &'p Planner),
        operations: Vec<Operation>,
        notes: &'w mut Notes<'v>,
    ) -> (Self, State<'p>) {
        let untyping = Untyping::new(plan.schema(), plan.visible_type().map(Arc::as_ref));
        let levels = vec![level(Step::Root, plan)];
        let state = State {
            place: Place { levels, operations, conditions: Vec::new(), shown: Vec::new() },
            variables: Vec::new(),
            judges_deletes: false,
            borrower: Spot::new(plan.block.source, plan.block.location.clone()),
        };
        (Self { view, planner, notes, untyping }, state)
    }

    /// Binds a block's variables. `None` if it runs for no operation.
    pub fn enter(&mut self, plan: &'p Plan, mut state: State<'p>) -> Option<(&'p Body, State<'p>)> {
        let block = &*plan.block;
        state.place.operations.retain(|&operation| block.applies_during(operation));
        state.place.operations.first()?;
        state.judges_deletes |= block.during.contains(&Operation::Delete);
        if !block.is_built_in() {
            state.borrower = Spot::new(block.source, block.location.clone());
        }
        // No slot is looked up, so any node will do.
        let body = plan.body(Node::schemaless(true), self.planner);
        for frame in &body.frames {
            for position in 0..frame.variables.len() {
                let variable = self.variable(plan, frame, position, &state);
                state.variables.push(variable);
            }
        }
        Some((body, state))
    }

    pub fn condition(&mut self, plan: &Plan, body: &Body, state: &State<'p>) -> Option<Condition> {
        let spot = state.spot(plan.block.source, &plan.block.location).field("when");
        let test = match body.when.as_ref()? {
            Ok(when) => self.term(when, spot, state, true),
            // A built-in block for a field that this schema lacks.
            Err(_) => false.into(),
        };
        Some(Condition { depth: state.place.depth(), test, is_when: true })
    }

    /// The definition that a block calls and then its parts, each with the state that it starts in.
    pub fn parts(
        &mut self,
        plan: &Plan,
        body: &'p Body,
        state: &State<'p>,
    ) -> Vec<(&'p Plan, State<'p>)> {
        let called = body.call.iter().flatten().map(|call| {
            let frames = call.arguments.iter();
            let arguments =
                frames.flat_map(|frame| (0..frame.variables.len()).map(move |at| (frame, at)));
            let variables =
                arguments.map(|(frame, at)| self.variable(plan, frame, at, state)).collect();
            (&*call.callee, State { variables, ..state.clone() })
        });
        let mut parts: Vec<_> = called.collect();
        for part in &body.parts {
            let (mut state, name) = (state.clone(), part.name().to_owned());
            match part.reach {
                Reach::Here => {}
                Reach::Nowhere => continue,
                Reach::Field(_) => state.place.push(level(Step::Field(name), part)),
                Reach::Key => state.place.push(level(Step::Key(name), part)),
                Reach::Items => state.place.push(level(Step::Item, part)),
                Reach::Values => state.place.push(level(Step::Value, part)),
            }
            parts.push((part, state));
        }
        parts
    }

    fn variable(
        &mut self,
        plan: &Plan,
        frame: &Arc<Frame>,
        position: usize,
        state: &State<'p>,
    ) -> Variable<'p> {
        let (declared, place) = (&frame.variables[position], &state.place);
        let name = declared.name.to_string();
        let (value, schema) = match (&declared.source, frame.compiled(position)) {
            (Source::Computed(computed), Some(Ok(expression))) => {
                let spot = state.spot(computed.written.source, &computed.written.location);
                let spot = if plan.block.in_schema { spot.field("expression") } else { spot };
                let (value, schema) = self.read(expression, spot, state, true);
                // A policy's variable would not keep such a type.
                let is_inlined =
                    value.is_path() || matches!(value.ty(), Type::Optional(_) | Type::Opaque(_));
                (
                    if is_inlined {
                        value
                    } else {
                        Term::new(Op::Named(name.clone()), vec![value])
                    },
                    schema,
                )
            }
            (Source::Constant(constant, _), _) => {
                (Term::of_json(&kcel_status::to_json(constant.get())), None)
            }
            (Source::Own, _) => (
                self.view.converted(&place.own(), place.level().schema),
                Some(place.level().schema),
            ),
            (Source::Passed(slot, _), _) if let Some(passed) = passed(frame, *slot, state) => {
                (passed.value.clone(), passed.schema)
            }
            (Source::Given(given, _), _) => (self.given(given, place), None),
            _ => (Term::refused(format!("the variable {name:?} does not compile")), None),
        };
        Variable { name, value: value.typed(frame.type_at(position)), schema }
    }

    fn given(&self, given: &Given, place: &Place<'p>) -> Term {
        let (own, schema) = (place.own(), place.level().schema);
        let has = |name: &str| self.view.has(&own, schema, name);
        match given {
            Given::Key => place.key(place.depth()),
            Given::Path => message::real_path(place),
            Given::FirstOf(members) => members
                .iter()
                .rfold("".into(), |rest, name| has(name).choose(&name.as_str().into(), &rest)),
            // It lacks an index only if the object is denied already.
            Given::Passed(list) => {
                let items = self.view.get(&own, schema, list);
                Term::template("A ? B.transformList(i, x, i) : []", [&has(list), &items])
            }
            Given::Empty => {
                Term::refused("a server does not tell a policy which fields were given empty")
            }
        }
    }

    pub fn term(
        &mut self,
        expression: &Expression,
        spot: Spot,
        state: &State<'p>,
        optional_old: bool,
    ) -> Term {
        self.read(expression, spot, state, optional_old).0
    }

    /// An expression in this view, and the schema of its value if that is a part of the object.
    fn read(
        &mut self,
        expression: &Expression,
        spot: Spot,
        state: &State<'p>,
        optional_old: bool,
    ) -> (Term, Option<&'p Schema>) {
        let (place, depth) = (&state.place, state.place.depth());
        let mut old = place.value(Symbol::Old, depth);
        if optional_old {
            old = Symbol::Had.at(depth).maybe(&old).typed(Type::optional(old.ty().clone()));
        }
        let names = [("self", place.own()), ("oldSelf", old), ("variables", Term::ident(VARIABLE))];
        let term =
            self.notes.term(&expression.checked, spot).substitute(&names).map(&mut single_variable);
        let find = |name: &str| {
            let name = name.strip_prefix(VARIABLE)?;
            state.variables.iter().rfind(|variable| variable.name == name)
        };
        let known = |name: &str| match Symbol::named(name) {
            Some((Symbol::Own | Symbol::Old, _)) => Some(place.level().schema),
            _ => find(name)?.schema,
        };
        let schema = self.untyping.schema_of(&term, &known);
        let term =
            if self.view == View::Untyped { self.untyping.adapt(&term, &known) } else { term };
        let read = term.free().iter().filter(|name| name.starts_with(VARIABLE));
        let whole = || Term::refused("`variables` can only be read one by one");
        let values: Vec<_> = read
            .map(|name| (&**name, find(name).map_or_else(whole, |it| it.value.clone())))
            .collect();
        (term.substitute(&values).simplified(), schema)
    }
}

/// The caller's variable that an argument hands on.
fn passed<'s, 'p>(frame: &Frame, slot: usize, state: &'s State<'p>) -> Option<&'s Variable<'p>> {
    let name = frame.outer().frame()?.layout().names().get(slot)?;
    state.variables.iter().rfind(|variable| variable.name == **name)
}

/// A selection from `variables` as one name.
fn single_variable(term: &Term) -> Option<Term> {
    term.operands().first()?.as_ident().filter(|name| *name == VARIABLE)?;
    let named = |name: &str| Term::ident(format!("{VARIABLE}{name}"));
    match (term.op(), term.parts()) {
        (Op::Select(name), _) => Some(named(name)),
        (Op::Has(_), _) => Some(true.into()),
        (_, (OPTIONAL_SELECT, [_, name])) => {
            Some(Term::call("optional.of", [named(name.as_str()?)]))
        }
        _ => None,
    }
}
