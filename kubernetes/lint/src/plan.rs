//! One plan that brings all the costs of a CRD within their limits, so that no two pieces of advice
//! disagree. Each expression is then told its own part of it.

use kcel_openapi::Rule;
use kcel_rules::Expression;

use crate::cost::{Priced, sum};
use crate::{Remedy, RuleCost, SchemaCost, remedy, unsized_parts};

/// The part of the plan for one schema.
#[derive(Default)]
pub(crate) struct Plan {
    /// Beside its expressions. `None` for one that nothing is known to mend.
    pub parts: Vec<Option<Remedy>>,
    /// `None` unless the plan mends them all, and their sum.
    pub whole: Option<Remedy>,
}

/// A plan beside each schema. That of one which is within its limits is empty.
pub(crate) fn find(schemas: &[Vec<Priced<'_, '_>>]) -> Vec<Plan> {
    let is_over = |all: &[Priced<'_, '_>]| {
        all.iter().any(Priced::is_over)
            || sum(all.iter().map(|it| it.cost.total)) > SchemaCost::LIMIT
    };
    let mut plans: Vec<Plan> = schemas.iter().map(|_| Plan::default()).collect();
    let mut mendable = Vec::new();
    for (schema, all) in schemas.iter().enumerate().filter(|(_, all)| is_over(all)) {
        plans[schema].parts.resize(all.len(), None);
        for (position, one) in all.iter().enumerate() {
            match !one.is_over() || remedy::can_fit(one) {
                true => mendable.push((schema, position, None)),
                false => mendable.extend(rewritten(one).map(|it| (schema, position, Some(it)))),
            }
        }
    }
    let priced = mendable.iter().map(|(schema, position, rewritten)| {
        let one = &schemas[*schema][*position];
        (*schema, rewritten.as_ref().map_or_else(|| one.clone(), |expression| one.with(expression)))
    });
    let priced: Vec<_> = priced.collect();
    // Where no bounds bring a sum within its limit, each rule can still be brought within its own.
    let found = [SchemaCost::LIMIT, u64::MAX]
        .into_iter()
        .find_map(|limit| Some((limit, remedy::find(&priced, limit)?)));
    let Some((limit, remedies)) = found else { return plans };

    for ((schema, position, rewritten), mut remedy) in mendable.iter().zip(remedies) {
        let RuleCost { path, .. } = &schemas[*schema][*position].cost;
        let text = rewritten.iter().map(|it| it.checked.ast().source.to_string());
        remedy.rewritten.extend(text.map(|text| (path.clone(), text)));
        plans[*schema].parts[*position] = Some(remedy);
    }
    for plan in plans.iter_mut().filter(|plan| limit == SchemaCost::LIMIT && !plan.parts.is_empty())
    {
        plan.whole = joined(&plan.parts);
    }
    plans
}

/// The expression in another form, which bounds can make fit.
fn rewritten(one: &Priced<'_, '_>) -> Option<Expression> {
    let is_message = one.cost.is_message;
    unsized_parts::rewritten(&one.expression.checked, is_message).find_map(|text| {
        let expression = match is_message {
            true => {
                one.scope.compile(&Rule { message_expression: text, ..one.rule.clone() }).message
            }
            false => one.scope.compile(&Rule { rule: text, ..one.rule.clone() }).rule,
        };
        expression.filter(|expression| remedy::can_fit(&one.with(expression)))
    })
}

fn joined(parts: &[Option<Remedy>]) -> Option<Remedy> {
    let mut whole = Remedy::default();
    for part in parts {
        let Remedy { rewritten, bounds, cost } = part.as_ref()?;
        whole.rewritten.extend_from_slice(rewritten);
        whole.bounds.extend_from_slice(bounds);
        whole.cost += cost;
    }
    whole.bounds.sort_by(|one, other| one.path.cmp(&other.path));
    whole.bounds.dedup();
    Some(whole)
}
