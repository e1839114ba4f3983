//! The way from where an expression runs down to a place: tests of presence, conditions and loops.

use kcel_lower::{Op, Term, fresh};
use kcel_value::Type;

use crate::place::{Condition, DELETES, Place, Step, Symbol, list_keys};
use crate::view::View;

/// The names that a server declares, which no loop may hide.
const DECLARED: [&str; 10] = [
    "self",
    "oldSelf",
    "object",
    "oldObject",
    "request",
    "variables",
    "params",
    "item",
    "list",
    "map",
];

/// Where an expression runs, and what it calls the value there.
pub(crate) struct Start {
    pub view: View,
    pub depth: usize,
    pub own: Term,
    pub had: Term,
    pub old: Term,
    pub deletes: bool,
}

impl Start {
    pub fn of_policy(deletes: bool) -> Self {
        let old = Term::ident("oldObject");
        let (own, had) = match deletes {
            true => (old.clone(), true.into()),
            false => (Term::ident("object"), Term::template("A != null", [&old])),
        };
        Self { view: View::Untyped, depth: 0, own, had, old, deletes }
    }
}

enum Stage {
    /// With whether it may end in an error.
    If(Term, bool),
    /// Over a list, with the names of its index and item, or over a map, with that of its key.
    Loop(Term, Vec<String>),
}

pub(crate) struct Route {
    stages: Vec<Stage>,
    /// What each symbol stands for.
    values: Vec<(String, Term)>,
}

impl Route {
    /// The value at the depth `present` is there at its end, while those below may be missing.
    pub fn new(start: &Start, place: &Place<'_>, present: usize) -> Self {
        let mut route =
            Self { stages: Vec::new(), values: vec![(DELETES.into(), start.deletes.into())] };
        route.values.extend((0..=start.depth).map(|depth| (Symbol::Has.name(depth), true.into())));
        let mut values = [true.into(), start.own.clone(), start.had.clone(), start.old.clone()];
        for depth in 0..=place.depth() {
            if depth > start.depth {
                values = route.step(start.view, place, depth, values);
            }
            if depth >= start.depth {
                let names =
                    [Symbol::Has, Symbol::Own, Symbol::Had, Symbol::Old].map(|it| it.name(depth));
                route.values.extend(names.into_iter().zip(values.clone()));
            }
            if depth <= present {
                route.stages.push(Stage::If(route.resolve(&Symbol::Has.at(depth)), false));
            }
            for condition in place.conditions.iter().filter(|it| it.depth == depth) {
                let test = if depth > present {
                    where_missing(condition, present)
                } else {
                    condition.test.clone()
                };
                route
                    .stages
                    .push(Stage::If(route.resolve(&test), condition.is_when && test.can_fail()));
            }
        }
        route
    }

    /// From what is known of a value, the same of its part at `depth`.
    fn step(&mut self, view: View, place: &Place<'_>, depth: usize, above: [Term; 4]) -> [Term; 4] {
        let [has, own, had, old] = above;
        let (owner, level) = (place.levels[depth - 1].schema, &place.levels[depth]);
        let name = |wanted: &str| {
            let is_loop = |stage: &Stage, name: &str| matches!(stage, Stage::Loop(_, all) if all.iter().any(|it| it == name));
            fresh(wanted, |it| {
                DECLARED.contains(&it) || self.stages.iter().any(|stage| is_loop(stage, it))
            })
        };
        let (names, item, had, old) = match &level.step {
            Step::Root => return [has, own, had, old],
            Step::Field(field) | Step::Key(field) => {
                // The server drops the `status` of a new object after its defaults.
                let is_sure = match (depth, field.as_str(), &level.step) {
                    (1, "metadata", _) => true,
                    (1, "status", _) | (.., Step::Key(_)) => false,
                    _ if crate::view::is_nullable(level.schema) => false,
                    _ => {
                        level.schema.go.always
                            || level.schema.go.name.is_empty() && level.schema.default.is_some()
                    }
                };
                let within = |is_there: &Term, value: &Term| {
                    let has = if is_sure { true.into() } else { view.has(value, owner, field) };
                    [is_there.and(&has), view.get(value, owner, field)]
                };
                let ([has, own], [had, old]) = (within(&has, &own), within(&had, &old));
                return [has, own, had, old];
            }
            Step::Value => {
                let names = vec![name("key")];
                let key = Term::ident(&names[0]);
                let [item, stored] = [&own, &old].map(|map| Term::template("A[B]", [map, &key]));
                let had = Term::all_of(&[
                    had,
                    Term::template("A in B", [&key, &old]),
                    view.is_set(&stored, level.schema),
                ]);
                (names, item, had, stored)
            }
            Step::Item => {
                let list = place.levels[depth - 1].step.name().unwrap_or_default();
                let outer = place.levels[..depth].iter().filter(|it| it.step == Step::Item).count();
                let names = vec![name(["i", "j", "k"][outer.min(2)]), name(&singular(list))];
                let (item, stored) = (Term::ident(&names[1]), name("stored"));
                let is_pair = view.same_keys(&Term::ident(&stored), &item, owner);
                let each = |function| {
                    Term::looping(function, vec![stored.clone()], [old.clone(), is_pair.clone()])
                };
                match list_keys(owner) {
                    [] => {
                        (names, item, false.into(), Term::template("optional.none().value()", []))
                    }
                    _ => (
                        names,
                        item,
                        had.and(&each("exists")),
                        Term::template("A[0]", [&each("filter")]),
                    ),
                }
            }
        };
        self.values.push((Symbol::Key.name(depth), Term::ident(&names[0])));
        self.stages.extend([Stage::If(has, false), Stage::Loop(own, names)]);
        [view.is_set(&item, level.schema), item, had, old]
    }

    pub fn resolve(&self, term: &Term) -> Term {
        term.substitute(&Vec::from_iter(
            self.values.iter().map(|(name, value)| (&**name, value.clone())),
        ))
    }

    /// Whether `test` holds at every value that the route leads to.
    pub fn all(&self, test: &Term) -> Term {
        self.stages.iter().rfold(self.resolve(test), |rest, stage| stage.all(rest)).simplified()
    }

    /// `text` at the first value where `test` is false.
    pub fn first_failure(&self, test: &Term, text: &Term) -> Term {
        let start = (self.resolve(test), self.resolve(text));
        let (_, text) = self.stages.iter().rfold(start, |(test, text), stage| match stage {
            Stage::Loop(range, names) if names.iter().any(|name| text.reads(name)) => {
                let texts = looping(
                    ["map", "transformList"],
                    range,
                    names,
                    [test.simplified().not(), text],
                );
                (stage.all(test), Term::template("A[0]", [&texts]).typed(Type::String))
            }
            Stage::If(condition, _) => (stage.all(test), text.assuming(condition)),
            Stage::Loop(..) => (stage.all(test), text),
        });
        text.simplified()
    }

    /// The items of `list` for every value that the route leads to and where `test` holds.
    pub fn gather(&self, test: &Term, list: &Term) -> Term {
        let none = Term::new(Op::List, Vec::new());
        let start = (self.resolve(test), self.resolve(list));
        let (test, list) = self.stages.iter().rfold(start, |(test, list), stage| match stage {
            Stage::If(condition, false) => (condition.and(&test), list),
            Stage::If(condition, true) => (condition.choose(&test, &false.into()), list),
            Stage::Loop(range, names) => {
                let each = |item: &Term| {
                    looping(["map", "transformList"], range, names, [test.clone(), item.clone()])
                };
                let all = match (list.op(), list.operands()) {
                    (Op::List, [only]) => each(only),
                    _ => Term::template("A.flatten()", [&each(&list)]),
                };
                (true.into(), all)
            }
        });
        test.choose(&list, &none).simplified()
    }
}

impl Stage {
    fn all(&self, rest: Term) -> Term {
        match self {
            // An error in a `when` denies, and `||` would pass over it.
            Self::If(test, true) if rest.as_bool() != Some(true) => {
                test.choose(&rest, &true.into())
            }
            Self::If(test, _) => test.not().or(&rest),
            Self::Loop(..) if rest.simplified().as_bool() == Some(true) => true.into(),
            Self::Loop(range, names) => {
                looping(["all", "all"], range, names, [rest]).typed(Type::Bool)
            }
        }
    }
}

/// The second macro has the index too, which older releases lack.
fn looping<const N: usize>(
    macros: [&str; 2],
    range: &Term,
    names: &[String],
    bodies: [Term; N],
) -> Term {
    let has_index = names.len() == 2 && bodies.iter().any(|body| body.reads(&names[0]));
    let variables = if has_index { names } else { &names[names.len() - 1..] };
    let operands = Vec::from_iter([range.clone()].into_iter().chain(bodies));
    Term::looping(macros[usize::from(has_index)], variables.to_vec(), operands)
}

/// A `when` that needs a missing value does not hold, and is no error.
fn where_missing(Condition { depth, test, is_when }: &Condition, present: usize) -> Term {
    let defined = |name: &str| match Symbol::named(name)? {
        (Symbol::Own, depth) if depth > present => Some(Symbol::Has.at(depth)),
        (Symbol::Old, depth) => Some(Symbol::Had.at(depth)),
        _ => None,
    };
    if !is_when || !test.can_fail() && test.free().iter().all(|name| defined(name).is_none()) {
        return test.clone();
    }
    let unknown = || {
        Term::refused("where its value is missing, stock CEL cannot tell this `when` from an error")
            .like(test)
    };
    let missing = match test.needs(&Symbol::Own.name(*depth)) {
        true => false.into(),
        false => test.surely(true, &defined).unwrap_or_else(unknown),
    };
    Symbol::Has.at(*depth).choose(test, &missing).simplified()
}

/// A name for an item of the list `ports` or `policies`.
fn singular(list: &str) -> String {
    let endings = [("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("s", "")];
    let found = endings
        .iter()
        .find_map(|(plural, one)| Some(format!("{}{one}", list.strip_suffix(plural)?)));
    found.filter(|name| name.len() > 1 && !DECLARED.contains(&&**name)).unwrap_or("it".to_owned())
}
