//! Estimated costs against their limits.

use std::cmp::Reverse;

use kcel_openapi::{Rule, Schema};
use kcel_rules::{Expression, RuleScope};
use kcel_status::{Cause, Edit, Fix, Path};

use crate::plan::Plan;
use crate::problems::Problems;
use crate::remedy::{self, UNBOUNDED, grouped};
use crate::rules::Site;
use crate::{Finding, Mark, Problem, Remedy, RuleCost, SchemaCost, unsized_parts};

/// A `rule` or a `messageExpression`, with its estimate.
#[derive(Clone)]
pub(crate) struct Priced<'a, 's> {
    pub site: &'a Site<'s>,
    pub scope: &'a RuleScope,
    pub rule: &'s Rule,
    pub expression: &'a Expression,
    pub cost: RuleCost,
    /// Whether the server gets as far as estimating it.
    is_reached: bool,
}

/// How many values of each child a node can hold; `None` if there is no bound.
pub(crate) fn multiplicity(schema: &Schema) -> Option<u64> {
    let bound = match schema.type_name.as_str() {
        "array" => schema.max_items,
        "object" if schema.additional_properties.is_some() => schema.max_properties,
        _ => Some(1),
    };
    bound.map(|bound| bound.max(0).unsigned_abs())
}

/// How often the server reckons a rule to run, given the multiplicities above it.
pub(crate) fn cardinality(
    scope: &RuleScope,
    mut factors: impl Iterator<Item = Option<u64>>,
) -> u64 {
    let product = factors.try_fold(1_u64, |product, factor| Some(product.saturating_mul(factor?)));
    product.unwrap_or_else(|| scope.self_type().max_cardinality())
}

impl<'a, 's> Priced<'a, 's> {
    pub fn all(site: &'a Site<'s>, is_reached: bool) -> Vec<Self> {
        let Some(scope) = &site.scope else { return Vec::new() };
        let runs = cardinality(scope, site.node.links().map(|(_, parent, _)| multiplicity(parent)));
        let expressions = site.rules.iter().flat_map(|(rule, compiled)| {
            // A message counts once, wherever it is.
            [
                (rule, "rule", &compiled.rule, runs),
                (rule, "messageExpression", &compiled.message, 1),
            ]
        });
        let priced = expressions.filter_map(|(rule, keyword, expression, cardinality)| {
            let expression = expression.as_ref()?;
            let estimate = scope.estimate(expression);
            let cost = RuleCost {
                path: rule.location.field(keyword),
                at: site.node.field(),
                expression: expression.checked.ast().source.to_string(),
                is_message: keyword != "rule",
                estimate,
                cardinality,
                total: estimate.saturating_mul(cardinality),
                ..RuleCost::default()
            };
            Some(Self { site, scope, rule, expression, cost, is_reached })
        });
        priced.collect()
    }

    /// The same with another expression in its place.
    pub fn with<'e>(&self, expression: &'e Expression) -> Priced<'e, 's>
    where
        'a: 'e,
    {
        let estimate = self.scope.estimate(expression);
        let total = estimate.saturating_mul(self.cost.cardinality);
        Priced { expression, cost: RuleCost { estimate, total, ..self.cost.clone() }, ..*self }
    }

    pub fn is_over(&self) -> bool {
        self.cost.total > RuleCost::LIMIT
    }

    fn too_costly(&self, remedy: Option<&Remedy>) -> Problem {
        let RuleCost { path, estimate, cardinality, total, is_message, .. } = &self.cost;
        let name =
            if *is_message { "estimated messageExpression cost" } else { "estimated rule cost" };
        let cause = Cause::forbidden(path.clone(), excess(name, *total, RuleCost::LIMIT));
        let text = format!(
            "{name} exceeds budget: {}, against {}",
            grouped(*total),
            grouped(RuleCost::LIMIT)
        );
        let mut finding = Finding::new("", Mark::Value(path.clone()), text);
        if *cardinality > 1 && *total < u64::MAX {
            finding.notes.push(format!(
                "one evaluation may cost {}, and an object may need {}",
                grouped(*estimate),
                grouped(*cardinality)
            ));
        }
        let lost = unsized_parts::first(&self.expression.checked).filter(|_| *total >= UNBOUNDED);
        match (remedy, lost) {
            (Some(remedy), _) => suggest(&mut finding, remedy),
            (None, Some((expr, help))) => {
                let ast = self.expression.checked.ast();
                finding.marks = vec![Mark::Within(path.clone(), ast.spans.span(expr.id))];
                let part = ast.print(expr);
                finding.notes.push(format!(
                    "no bound in the schema helps: the estimator knows no size for `{part}`"
                ));
                finding.help.push(help.to_owned());
            }
            (None, None) => finding
                .help
                .push("no bound in the schema makes it fit: simplify it, or split it".into()),
        }
        Problem::worded(cause, finding)
    }
}

/// Gives the estimates of a schema. An update that leaves it unchanged is held only to the limit on
/// their sum.
pub(crate) fn check(
    priced: &[Priced<'_, '_>],
    root: &Path,
    Plan { parts, whole: remedy }: Plan,
    is_unchanged: bool,
    now: &mut Problems,
    later: &mut Problems,
) -> SchemaCost {
    let (mut rules, mut parts) = (Vec::new(), parts.into_iter());
    for one in priced {
        let remedy = parts.next().flatten().filter(|_| one.is_over());
        if one.is_over() && !is_unchanged {
            if one.is_reached { &mut *now } else { &mut *later }
                .add(one.too_costly(remedy.as_ref()));
        }
        rules.push(RuleCost { remedy, ..one.cost.clone() });
    }
    let total = sum(rules.iter().map(|cost| cost.total));

    let mut counted: Vec<&RuleCost> =
        priced.iter().filter(|one| one.is_reached).map(|one| &one.cost).collect();
    let out = match sum(counted.iter().map(|cost| cost.total)) > SchemaCost::LIMIT {
        true => now,
        false => {
            counted = rules.iter().collect();
            later
        }
    };
    if total > SchemaCost::LIMIT {
        total_too_high(counted, root, remedy.as_ref(), is_unchanged, out);
    }
    SchemaCost { versions: Vec::new(), path: root.clone(), rules, total, remedy, budget: None }
}

fn total_too_high(
    mut costs: Vec<&RuleCost>,
    root: &Path,
    remedy: Option<&Remedy>,
    is_unchanged: bool,
    out: &mut Problems,
) {
    let total = sum(costs.iter().map(|cost| cost.total));
    // People need not hear of it, if bringing each rule within its own limit is enough.
    let is_news = is_unchanged
        || sum(costs.iter().map(|cost| cost.total.min(RuleCost::LIMIT))) > SchemaCost::LIMIT;
    let text = format!(
        "the estimated costs of the schema's rules exceed their budget: {} in all, against {}",
        grouped(total),
        grouped(SchemaCost::LIMIT)
    );
    let mut finding = Finding::new("", Mark::Key(root.clone()), text);
    costs.sort_by_key(|cost| Reverse(cost.total));
    for cost in costs.iter().take(4).filter(|cost| cost.total >= SchemaCost::LIMIT / 100) {
        let detail = "contributed to estimated rule cost total exceeding cost limit for \
            entire OpenAPIv3 schema";
        out.add(Problem::repeat(Cause::forbidden(cost.path.clone(), detail)));
        finding.marks.push(Mark::Value(cost.path.clone()));
        finding.notes.push(format!(
            "{} are for a rule on {}",
            grouped(cost.total),
            remedy::named(&cost.at)
        ));
    }
    match remedy {
        Some(remedy) => suggest(&mut finding, remedy),
        None => {
            finding.help.push("no bound in the schema makes them fit: simplify the dearest".into())
        }
    }
    let name = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
    let cause = Cause::forbidden(root.clone(), excess(name, total, SchemaCost::LIMIT));
    out.add(if is_news { Problem::worded(cause, finding) } else { Problem::repeat(cause) });
}

fn suggest(finding: &mut Finding, remedy: &Remedy) {
    finding.marks.extend(remedy.bounds.iter().map(|bound| match bound.current {
        Some(_) => Mark::Value(bound.path.field(bound.keyword)),
        None => Mark::Key(bound.path.clone()),
    }));
    finding.help.push(remedy.to_string());
    let rewritten =
        remedy.rewritten.iter().cloned().map(|(path, text)| Edit::Replace { path, text });
    let bounds = remedy.bounds.iter().map(|bound| Edit::Bound {
        path: bound.path.clone(),
        keyword: bound.keyword,
        value: bound.suggested,
    });
    let edits = rewritten.chain(bounds).collect();
    finding.fixes.push(Fix { description: remedy.to_string(), edits });
}

pub(crate) fn sum(costs: impl Iterator<Item = u64>) -> u64 {
    costs.fold(0, u64::saturating_add)
}

fn excess(name: &str, cost: u64, limit: u64) -> String {
    let factor = match cost as f64 / limit as f64 {
        factor if factor > 100.0 => "more than 100".to_owned(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!(
        "{name} exceeds budget by factor of {factor}x (try simplifying the rule, or adding maxItems, \
         maxProperties, and maxLength where arrays, maps, and strings are declared)"
    )
}
