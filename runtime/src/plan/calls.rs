//! Planning calls of library functions.

use std::sync::Arc;

use kcel_checker::SignatureIndex;
use kcel_parser::operators::NOT;
use kcel_parser::{Call, Expr};
use kcel_value::{Constant, Kind};

use super::{Plan, Planned, PlannedCall, Planner, Tree, evaluate_now};
use crate::node::invocation::{Callee, Dispatch, Eager, OnError, Variadic};
use crate::node::{Operand, Unresolved};
use crate::{Charge, Overload};

/// A dearer call on constants waits for evaluation, so that planning stays quick.
const FOLDED_COST_LIMIT: u64 = 100;
const FOLDED_SIZE_LIMIT: u64 = 1024;

/// A call with its arguments planned and its function found.
pub(super) struct CallSite<'t> {
    pub callee: Callee,
    pub args: Vec<Planned>,
    /// The overload, if checking left only one.
    pub chosen: Option<&'t Overload>,
    pub on_error: OnError,
}

impl<'t> Planner<'t> {
    fn candidates(&self, expr: &Expr) -> &'t [SignatureIndex] {
        match self.tree {
            Tree::Checked(checked) => checked.candidates(expr),
            Tree::Unchecked(_) => &[],
        }
    }

    /// Whether checking found a function with a body for this call.
    pub(super) fn has_body(&self, expr: &Expr) -> bool {
        self.candidates(expr)
            .iter()
            .any(|&index| self.environment.overloads()[index].body.is_some())
    }

    /// The host's overloads among those that checking could not choose between.
    fn open_to_host(&self, expr: &Expr) -> Vec<Arc<Overload>> {
        let open = Some(self.candidates(expr)).filter(|all| all.len() > 1).unwrap_or_default();
        let own = open.iter().filter(|&&index| self.environment.is_of_host(index));
        own.map(|&index| self.environment.overloads()[index].clone()).collect()
    }

    /// The function's full name, and its receiver unless that is part of the name.
    fn function(&self, call: &'t Call) -> (String, Option<&'t Expr>) {
        let declarations = &self.environment.declarations;
        let declared =
            |name: &str| (!declarations.overloads(name).is_empty()).then(|| name.to_owned());
        let qualified = match (self.tree, &call.target) {
            (Tree::Checked(_), _) => None,
            (Tree::Unchecked(_), None) => declarations.resolve(&call.function, declared),
            (Tree::Unchecked(_), Some(target)) => target.qualified_name().and_then(|namespace| {
                declarations.resolve(&format!("{namespace}.{}", call.function), declared)
            }),
        };
        qualified.map_or_else(|| (call.function.clone(), call.target.as_ref()), |name| (name, None))
    }

    pub(super) fn call(&mut self, expr: &'t Expr, call: &'t Call) -> Plan {
        let (function, target) = self.function(call);
        let mut args = Vec::with_capacity(call.args.len() + 1);
        for arg in target.into_iter().chain(&call.args) {
            args.push(self.plan(arg)?);
        }
        self.finish_call(expr, &function, args)
    }

    #[inline(never)]
    fn finish_call(&mut self, expr: &Expr, function: &str, args: Vec<Planned>) -> Plan {
        let overloads = self.environment.overloads();
        let all: Vec<_> = self
            .environment
            .declarations
            .overloads(function)
            .iter()
            .map(|&index| &overloads[index])
            .collect();
        if all.is_empty() {
            return Ok(Planned::new(
                Operand::node(Unresolved(format!("no such overload: {function}"))),
                1,
            ));
        }
        // Only in an unchecked tree: cel-go binds a lone overload before it looks at the arguments.
        if matches!(&all[..], [only] if only.signature.params.len() != args.len()) {
            let arguments = ["", "arg", "lhs, rhs"].get(args.len()).unwrap_or(&"...");
            return Err(self.issue(expr, format!("no such overload: {function}({arguments})")));
        }
        let mut site = self.site_of(expr, function, &all, args)?;
        if all.iter().any(|overload| overload.conversion)
            && matches!(&site.args[..], [arg] if arg.literal)
        {
            return self.fold_literal(expr, site.into_plain());
        }
        let is_pure = all.iter().all(|overload| overload.pure);
        self.is_pure &= is_pure;
        let foldable = is_pure && site.args.iter().all(|arg| arg.constant().is_some());
        // Where checking left the call open, the function's first overload speaks for all.
        let overload = site.chosen.or_else(|| {
            all.iter().map(|one| &***one).find(|one| one.signature.params.len() == site.args.len())
        });
        let overload = overload.filter(|_| self.open_to_host(expr).is_empty());
        let specialiser = overload.and_then(|overload| overload.specialiser.as_ref());
        let planned = match (self.constant_membership(&mut site), specialiser) {
            (Some(lookup), _) => lookup,
            (None, Some(specialise)) if self.optimises() => specialise(PlannedCall::new(site)).0,
            (None, _) => site.into_plain(),
        };
        Ok(if foldable && self.optimises() && !planned.literal { fold(planned) } else { planned })
    }

    fn site_of(
        &self,
        expr: &Expr,
        function: &str,
        all: &[&'t Arc<Overload>],
        args: Vec<Planned>,
    ) -> Plan<CallSite<'t>> {
        let overloads = self.environment.overloads();
        let chosen = match self.candidates(expr) {
            &[only] => Some(&overloads[only]),
            _ => None,
        };
        let considered =
            if let Some(chosen) = &chosen { std::slice::from_ref(chosen) } else { all };
        let of_this_arity =
            || considered.iter().filter(|overload| overload.signature.params.len() == args.len());
        let priced =
            chosen.or_else(|| of_this_arity().find(|overload| overload.cost.by_name).copied());
        let charge = priced.map_or(Charge::Fixed(1), |overload| overload.cost.charge.clone());

        let preparation = of_this_arity().find_map(|overload| {
            let (index, prepare) = overload.prepare.as_ref()?;
            Some((prepare, args.get(*index)?.as_literal()?.as_str()?))
        });
        let shared_body =
            considered.first().filter(|first| !first.guarded).and_then(|first| first.body.clone());
        let (dispatch, stops_early) = match (preparation, shared_body) {
            (Some((prepare, text)), _) => (
                Dispatch::Unguarded(prepare(text).map_err(|problem| self.issue(expr, problem))?),
                true,
            ),
            (None, Some(body)) => (Dispatch::Unguarded(body), false),
            (None, None) => (
                Dispatch::among(of_this_arity().map(|&overload| overload.clone()).collect()),
                considered.len() > 1,
            ),
        };
        let dispatch = dispatch.after(self.open_to_host(expr));
        let on_error = match stops_early {
            _ if self.stops_at_errors() && function != NOT => OnError::Abandon,
            true => OnError::Stop,
            false => OnError::Continue,
        };
        let callee = Callee { function: function.into(), dispatch, charge };
        Ok(CallSite { callee, args, chosen: chosen.map(|overload| &**overload), on_error })
    }
}

impl CallSite<'_> {
    pub fn cost(&self) -> u64 {
        self.args.iter().map(|arg| arg.cost).sum::<u64>() + self.callee.fixed_cost()
    }

    /// The call through the library's own body.
    pub fn into_plain(self) -> Planned {
        let cost = self.cost();
        let Self { callee, mut args, on_error, .. } = self;
        let node = if args.len() == 1 && on_error != OnError::Abandon {
            Operand::node(Eager { args: [args.remove(0).operand()], callee })
        } else if args.len() == 2 && on_error == OnError::Continue {
            Operand::node(Eager {
                args: [args.remove(0).operand(), args.remove(0).operand()],
                callee,
            })
        } else {
            Operand::node(Variadic {
                args: args.into_iter().map(Planned::into_block).collect(),
                callee,
                charges_last_error: on_error != OnError::Abandon,
            })
        };
        Planned::new(node, cost)
    }
}

/// Makes a call on constants now, and keeps its cost. Lists and maps are left alone: folding those
/// again and again could double a constant at each step.
fn fold(planned: Planned) -> Planned {
    let cost = planned.cost;
    let operand = planned.operand();
    let folded = evaluate_now(&operand, cost, FOLDED_COST_LIMIT, |value, cost| {
        let small = value.cost_size() <= FOLDED_SIZE_LIMIT
            && !matches!(value.kind(), Kind::List | Kind::Map);
        small.then(|| Planned::new(Operand::Constant(Constant::new(value)), cost))
    });
    folded.ok().flatten().unwrap_or_else(|| Planned::new(operand, cost))
}
