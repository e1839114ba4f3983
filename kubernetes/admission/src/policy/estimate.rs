//! The most that a policy's expressions can cost, by the bounds of each kind's schema.

use std::cell::Cell;

use kcel_checker::{Bounds, SizeHints, estimate};
use kcel_openapi::{CelType, MAX_REQUEST_BYTES};
use kcel_parser::operators::{ADD, CONDITIONAL};
use kcel_parser::{Expr, ExprKind, Form};
use kcel_rules::Catalogue;
use kcel_runtime::Environment;
use kcel_status::{Behaviour, Path};

use super::Policy;
use super::typed::Typed;

/// The nodes of variables that may be visited for one expression. Past that a size is unknown.
const FUEL: usize = 500;

pub struct Estimate {
    pub path: Path,
    pub text: String,
    pub cost: u64,
}

impl Policy {
    /// For each kind that it names, or else for any: its name, and each expression's estimate.
    pub fn estimates(
        &self,
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Vec<(String, Vec<Estimate>)> {
        let mut kinds = self.typed(libraries, catalogue);
        if kinds.is_empty() {
            let (params, variables) = (self.param_kind.as_ref(), self.variable_sources());
            kinds.push(Typed::of_any_kind(params, &variables, libraries, catalogue));
        }
        let behaviour = Behaviour::of(catalogue.release());
        let of_kind = |kind: &Typed| {
            let estimates = self.expressions().map(|expression| {
                let (typed, fuel) = (kind.check(expression), Cell::new(FUEL));
                let checked = typed.as_ref().unwrap_or(&expression.checked);
                let cost = estimate(checked, &Sizes { kind, behaviour, fuel }).max;
                Estimate { path: expression.path.clone(), text: expression.text.clone(), cost }
            });
            (kind.name.clone(), estimates.collect())
        };
        kinds.iter().map(of_kind).collect()
    }
}

struct Sizes<'t> {
    kind: &'t Typed,
    behaviour: Behaviour,
    fuel: Cell<usize>,
}

impl SizeHints for Sizes<'_> {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        self.most(path).map(Bounds::up_to)
    }
}

impl Sizes<'_> {
    fn most(&self, path: &[&str]) -> Option<u64> {
        let in_schema = |root: &CelType, steps| {
            root.max_elements_at(steps, self.behaviour).or(Some(MAX_REQUEST_BYTES))
        };
        match path {
            ["object" | "oldObject", steps @ ..] => in_schema(&self.kind.object, steps),
            ["params", steps @ ..] => in_schema(self.kind.params.as_ref()?, steps),
            ["request" | "namespaceObject", ..] => Some(MAX_REQUEST_BYTES),
            ["variables", name, steps @ ..] => {
                self.in_result(self.kind.variables.get(*name)?.root(), steps)
            }
            _ => None,
        }
    }

    /// The size at `steps` in the result of an expression that passes on what it reads.
    fn in_result(&self, expr: &Expr, steps: &[&str]) -> Option<u64> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let of = |part| self.in_result(part, steps);
        match &expr.kind {
            ExprKind::Ident(name) => self.most(&[&[name.as_str()], steps].concat()),
            ExprKind::Select(select) => {
                self.in_result(&select.operand, &[&[select.field.as_str()], steps].concat())
            }
            ExprKind::Literal(_) => expr.as_str().map(|text| text.len() as u64),
            ExprKind::List(list) => match steps.split_first() {
                None => Some(list.items.len() as u64),
                Some((_, steps)) => (list.items.iter())
                    .try_fold(0, |most, item| Some(self.in_result(item, steps)?.max(most))),
            },
            ExprKind::Comprehension(fold) => match (fold.form, steps) {
                (Form::Filter, _) | (Form::Map, []) => of(&fold.range),
                (Form::Map, [_, steps @ ..]) => {
                    let item = fold.body().value?.qualified_name()?;
                    let mut way: Vec<&str> = item.split('.').chain(steps.iter().copied()).collect();
                    *way.first_mut().filter(|first| **first == fold.iter_var)? = "@items";
                    self.in_result(&fold.range, &way)
                }
                _ => None,
            },
            ExprKind::Call(call) => match (call.function.as_str(), call.args.as_slice()) {
                (ADD, [one, other]) if steps.is_empty() => {
                    Some(of(one)?.saturating_add(of(other)?))
                }
                (ADD, [one, other]) | (CONDITIONAL, [_, one, other]) => {
                    Some(of(one)?.max(of(other)?))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
