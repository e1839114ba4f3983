//! Planning a chain of `filter` and `map` as [`Stages`].

use kcel_checker::Checked;
use kcel_parser::{Comprehension, Expr, Form as Macro};
use kcel_value::Type;

use crate::graph::{Stage, Stages};
use crate::node::Operand;
use crate::plan::loops::{FILTER_COUNTING_COST, adding_cost, result_cost, uncosted_steps};
use crate::plan::scope::Local;
use crate::plan::{Plan, Planned, Planner};

fn as_stage<'t>(checked: &Checked, expr: &'t Expr) -> Option<&'t Comprehension> {
    expr.as_comprehension().filter(|it| {
        let is_optional = |item| matches!(checked.type_of(item), Type::Optional(_));
        let is_plain = match it.form {
            // Reading an optional may rewrap it, which a stage that keeps its element would miss.
            Macro::Filter => !it.body().value.is_some_and(is_optional),
            form => form == Macro::Map,
        };
        is_plain && it.iter_var2.is_none() && uncosted_steps(it) == 0
    })
}

/// Starting again does not take back the cost of a lazy variable, so it must not be read too early.
fn reads_lazy_variables(stage: &Comprehension) -> bool {
    let body = stage.body();
    let mut parts = body.test.into_iter().chain(body.value).flat_map(Expr::walk);
    parts.any(|part| part.as_ident() == Some("variables"))
}

/// The stages that `expr` ends with, first to last, if there are several and they start with what
/// may be a list.
pub(super) fn chain<'t>(checked: &Checked, expr: &'t Expr) -> Option<Vec<&'t Comprehension>> {
    let before =
        |it: &&'t Comprehension| as_stage(checked, &it.range).filter(|_| !reads_lazy_variables(it));
    let last = as_stage(checked, expr)?;
    before(&last)?;
    let mut chain: Vec<_> = std::iter::successors(Some(last), before).collect();
    chain.reverse();
    matches!(checked.type_of(&chain[0].range), Type::List(_) | Type::Dyn).then_some(chain)
}

impl<'t> Planner<'t> {
    #[inline(never)]
    pub(super) fn stages(&mut self, checked: &'t Checked, chain: &[&'t Comprehension]) -> Plan {
        let range = self.plan(&chain[0].range)?;
        let mut stages = Vec::new();
        for &comprehension in chain {
            let (body, slot) = (comprehension.body(), self.scope.take_slot());
            self.scope.locals.push((&comprehension.iter_var, Local::Slot(slot)));
            let filter = body.test.map(|test| self.graph_of_all(&[(checked, test)])).transpose()?;
            let mapped = body.value.filter(|_| comprehension.form == Macro::Map);
            let value = mapped.map(|value| self.plan(value)).transpose()?;
            self.scope.locals.pop();
            self.scope.free.push(slot);
            let cost = value
                .as_ref()
                .map_or(FILTER_COUNTING_COST, |it| it.cost + adding_cost(Macro::Map, it));
            self.prepaid += cost;
            stages.push(Stage { slot, filter, value: value.map(Planned::operand), cost });
        }
        let cost = range.cost + chain.iter().map(|it| result_cost(it.form)).sum::<u64>();
        let stages = Stages { range: range.operand(), stages: stages.into() };
        Ok(Planned::new(Operand::node(stages), cost))
    }
}
