//! One policy on one request with one parameter object.

use std::sync::Arc;

use kcel_libs::Trace;
use kcel_rules::embedded::admission::{Input, Inputs};
use kcel_runtime::{Context, FailureKind};
use kcel_status::{Kind, RuleOutcome, RuleRun, Status};
use kcel_value::{ObjectBuilder, Value};

use super::{Expression, INVALID, Mutation, Policy};
use crate::attributes::Wants;

pub(super) const BUDGET: u64 = 10_000_000;
const CONDITIONS_BUDGET: u64 = 2_500_000;
const MAX_MESSAGE_BYTES: usize = 5 << 10;
const MAX_ANNOTATION_BYTES: usize = 10 << 10;
const OUT_OF_BUDGET: &str =
    "validation failed due to running out of cost budget, no further validation rules will be run";

/// An empty one holds no allocation.
#[derive(Default)]
pub(crate) struct Evaluation<'a> {
    /// What the binding's actions apply to.
    pub violations: Vec<Violation<'a>>,
    /// Audit annotations that failed. They deny, whatever the actions.
    pub refusals: Vec<Violation<'a>>,
    pub annotations: Vec<(&'a str, &'a str)>,
    /// The expressions that ended in an error.
    pub errors: Vec<&'a Expression>,
    pub runs: Vec<RuleRun>,
    /// Of all the expressions that ran.
    pub cost: u64,
}

impl Evaluation<'_> {
    /// Whether it has only a cost.
    pub fn is_empty(&self) -> bool {
        let Self { violations, refusals, annotations, errors, runs, cost: _ } = self;
        violations.len() + refusals.len() + annotations.len() + errors.len() + runs.len() == 0
    }
}

pub(crate) struct Violation<'a> {
    /// The position of its validation.
    pub index: usize,
    pub message: String,
    pub kind: Kind,
    pub status: &'static Status,
    pub expression: Option<&'a Expression>,
    pub trace: Option<Arc<Trace>>,
}

impl<'a> Violation<'a> {
    pub fn invalid(index: usize, message: String, expression: Option<&'a Expression>) -> Self {
        Self { index, message, kind: Kind::Evaluation, status: &INVALID, expression, trace: None }
    }
}

/// The caller has asked to give up.
pub(crate) struct Interrupted;

/// Why a list of expressions was not run to its end.
enum Stop {
    OutOfBudget,
    Interrupted,
}

/// An expression's value, or why it has none.
type Answer<'a> = Result<Value<'a>, &'a str>;

/// A list of expressions that share a budget and the values of `variables`.
struct Batch<'a> {
    inputs: Inputs<'a>,
    budget: u64,
}

struct Evaluator<'a, 'c> {
    policy: &'a Policy,
    cx: &'c mut Context<'a>,
    wants: Wants,
    found: Evaluation<'a>,
}

impl Policy {
    /// The size below which inputs are not counted, in bounding what messages cost.
    pub(super) const LEAST_INPUT_BYTES: u64 = 1024;

    /// Runs the match conditions and, if they hold, the rest. `input_bytes` is the size of the objects.
    #[inline]
    pub(crate) fn evaluate<'a>(
        &'a self,
        cx: &mut Context<'a>,
        inputs: &Inputs<'a>,
        request_in_conditions: Value<'a>,
        input_bytes: usize,
        wants: Wants,
    ) -> Result<Evaluation<'a>, Interrupted> {
        let bytes = input_bytes as u64;
        let run = |it: &mut Evaluator<'a, '_>| it.run(inputs, request_in_conditions, bytes);
        self.within_budget(cx, wants, run).map(|((), found)| found)
    }

    /// Whether the match conditions hold.
    pub(crate) fn evaluate_conditions<'a>(
        &'a self,
        cx: &mut Context<'a>,
        inputs: &Inputs<'a>,
        request: Value<'a>,
    ) -> Result<(bool, Evaluation<'a>), Interrupted> {
        self.within_budget(cx, Wants::default(), |it| it.conditions_hold(inputs, request))
    }

    /// Its result, unless it fails. Each mutation has its own budget and its own `variables`.
    pub(crate) fn evaluate_mutation<'a>(
        &'a self,
        cx: &mut Context<'a>,
        inputs: &Inputs<'a>,
        Mutation { expression, .. }: &'a Mutation,
    ) -> Result<(Option<Value<'a>>, Evaluation<'a>), Interrupted> {
        self.within_budget(cx, Wants::default(), |it| {
            let mut batch = it.batch(*inputs, BUDGET);
            let answer = it.answer(&mut batch, expression)?;
            Ok(answer
                .map_err(|cause| it.fail(0, Some(expression), || expression.error_text(cause)))
                .ok())
        })
    }

    /// The object `variables`, with each evaluated. One that fails does so when it is read.
    pub(crate) fn evaluate_variables<'a>(
        &'a self,
        cx: &mut Context<'a>,
        mut inputs: Inputs<'a>,
    ) -> Value<'a> {
        let mut values = vec![Value::ABSENT; self.layout.len()];
        let arena = cx.arena();
        let object = |values: &[Value<'a>]| {
            let mut object = ObjectBuilder::new(arena, &self.layout);
            object.slots().copy_from_slice(values);
            object.finish()
        };
        for (name, variable) in &self.variables {
            inputs[Input::Variables as usize] = object(&values);
            let outcome = variable.program.evaluate(cx, &inputs);
            if let Some(slot) = self.layout.slot(name) {
                values[slot] = outcome.unwrap_or_else(|_| Value::invalid(cx.failure().message));
            }
        }
        object(&values)
    }

    #[inline]
    fn within_budget<'a, T: Default>(
        &'a self,
        cx: &mut Context<'a>,
        wants: Wants,
        run: impl FnOnce(&mut Evaluator<'a, '_>) -> Result<T, Stop>,
    ) -> Result<(T, Evaluation<'a>), Interrupted> {
        let mut evaluator = Evaluator { policy: self, cx, wants, found: Evaluation::default() };
        let result = match run(&mut evaluator) {
            Ok(result) => result,
            Err(Stop::Interrupted) => return Err(Interrupted),
            Err(Stop::OutOfBudget) => {
                evaluator.found =
                    Evaluation { cost: evaluator.found.cost, ..Evaluation::default() };
                evaluator.fail(0, None, || OUT_OF_BUDGET.to_owned());
                T::default()
            }
        };
        Ok((result, evaluator.found))
    }
}

impl<'a> Evaluator<'a, '_> {
    fn run(
        &mut self,
        inputs: &Inputs<'a>,
        request: Value<'a>,
        input_bytes: u64,
    ) -> Result<(), Stop> {
        if !self.policy.conditions.is_empty() && !self.conditions_hold(inputs, request)? {
            return Ok(());
        }
        self.validate(inputs, input_bytes)?;
        if !self.policy.annotations.is_empty() {
            self.annotate(inputs)?;
        }
        Ok(())
    }

    /// All are evaluated, and one that is false outweighs any that fail.
    fn conditions_hold(&mut self, inputs: &Inputs<'a>, request: Value<'a>) -> Result<bool, Stop> {
        let mut batch = Batch { inputs: *inputs, budget: CONDITIONS_BUDGET };
        batch.inputs[Input::Request as usize] = request;
        // `matchconditions.matcher.Match` passes no Namespace.
        batch.inputs[Input::Namespace as usize] = Value::NULL;
        let (mut is_false, mut first, mut errors) = (false, None, Vec::new());
        for condition in &self.policy.conditions {
            match self.answer(&mut batch, condition)? {
                Ok(value) => is_false |= value.is_identical(Value::FALSE),
                Err(cause) => {
                    first.get_or_insert(condition);
                    let text = condition.error_text(cause);
                    if !errors.contains(&text) {
                        errors.push(text);
                    }
                }
            }
        }
        if is_false {
            self.found.errors.clear();
        } else if first.is_some() {
            self.fail(0, first, || match errors.as_slice() {
                [only] => only.clone(),
                all => format!("[{}]", all.join(", ")),
            });
        }
        Ok(!is_false && first.is_none())
    }

    fn validate(&mut self, inputs: &Inputs<'a>, input_bytes: u64) -> Result<(), Stop> {
        let (policy, arena) = (self.policy, self.cx.arena());
        let mut batch = self.batch(*inputs, BUDGET);
        let mut unmet = arena.vec(0);
        for (index, validation) in policy.validations.iter().enumerate() {
            let budget = batch.budget;
            let answer = self.answer(&mut batch, &validation.expression)?;
            if self.wants.runs {
                self.record(&validation.expression, answer, budget - batch.budget);
            }
            match answer {
                Ok(value) if value.is_identical(Value::TRUE) => {}
                other => unmet.push((index, other.err())),
            }
        }
        // The server computes every message, needed or not, and all fail if the budget runs out.
        // Those that are not needed are skipped only where that cannot happen.
        let bound = |weight: u64| weight.saturating_mul(input_bytes + Policy::LEAST_INPUT_BYTES);
        let is_affordable =
            policy.message_weight.is_some_and(|weight| bound(weight) <= batch.budget);
        if unmet.is_empty() && is_affordable {
            return Ok(());
        }
        let messages = match self.messages(inputs, batch.budget) {
            Err(Stop::Interrupted) => return Err(Stop::Interrupted),
            other => other.ok(),
        };
        let mut unmet = unmet.iter().peekable();
        for (index, validation) in policy.validations.iter().enumerate() {
            let expression = &validation.expression;
            match (unmet.next_if(|(at, _)| *at == index), messages) {
                (Some((_, Some(cause))), _) => {
                    self.fail(index, Some(expression), || expression.error_text(cause));
                }
                (_, None) => self.fail(index, Some(expression), || {
                    format!("failed messageExpression: {OUT_OF_BUDGET}")
                }),
                (Some(_), Some(messages)) => self.found.violations.push(Violation {
                    index,
                    message: messages[index].map_or_else(|| validation.fallback(), str::to_owned),
                    kind: Kind::Violation,
                    status: validation.status,
                    expression: Some(expression),
                    trace: None,
                }),
                (None, Some(_)) => {}
            }
        }
        if self.wants.traces && messages.is_some() {
            for Violation { expression, trace, .. } in &mut self.found.violations {
                *trace = expression
                    .and_then(|one| one.tracer.trace(&one.checked, self.cx, &batch.inputs));
            }
        }
        Ok(())
    }

    #[cold]
    fn record(&mut self, expression: &Expression, answer: Answer<'_>, cost: u64) {
        let outcome = match answer {
            Ok(value) if value.is_identical(Value::TRUE) => RuleOutcome::Passed,
            Ok(_) => RuleOutcome::Failed,
            Err(_) => RuleOutcome::Error,
        };
        self.found.runs.push(RuleRun {
            site: self.policy.site(expression),
            node: String::new(),
            outcome,
            cost,
        });
    }

    /// For each validation, its computed message if that is fit for use.
    fn messages(
        &mut self,
        inputs: &Inputs<'a>,
        budget: u64,
    ) -> Result<&'a [Option<&'a str>], Stop> {
        let mut batch = self.batch(without_authorizer(inputs), budget);
        let mut messages = self.cx.arena().vec(self.policy.validations.len());
        for validation in &self.policy.validations {
            let computed = match &validation.message_expression {
                Some(expression) => self.answer(&mut batch, expression)?.ok(),
                None => None,
            };
            messages.push(computed.and_then(Value::as_str).map(str::trim).filter(|text| {
                (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n')
            }));
        }
        Ok(messages.into_bump_slice())
    }

    fn annotate(&mut self, inputs: &Inputs<'a>) -> Result<(), Stop> {
        let mut batch = self.batch(without_authorizer(inputs), BUDGET);
        for (key, expression) in &self.policy.annotations {
            let answer = self.answer(&mut batch, expression)?;
            let message = match answer.map(|value| (value, value.as_str().map(str::trim))) {
                Ok((_, Some(""))) => continue,
                Ok((_, Some(text))) => {
                    let kept = &text[..text.floor_char_boundary(MAX_ANNOTATION_BYTES)];
                    self.found.annotations.push((key, kept));
                    continue;
                }
                Ok((value, None)) if value.is_null() => continue,
                Ok((value, None)) => format!(
                    "valueExpression '{}' resulted in unsupported return type: {}. Return type \
                     must be either string or null.",
                    expression.text,
                    value.type_name()
                ),
                Err(_) if self.policy.ignores_errors => continue,
                Err(cause) => expression.error_text(cause),
            };
            self.found.refusals.push(Violation::invalid(0, message, Some(expression)));
        }
        Ok(())
    }

    /// Each batch has its own `variables`, so one that two batches read is paid for twice.
    #[inline]
    fn batch(&mut self, mut inputs: Inputs<'a>, budget: u64) -> Batch<'a> {
        let (policy, arena) = (self.policy, self.cx.arena());
        if policy.reads(Input::Variables) {
            let mut variables = ObjectBuilder::new(arena, &policy.layout);
            for (name, variable) in &policy.variables {
                if let Some(slot) = policy.layout.slot(name) {
                    variables.set(slot, self.cx.defer(name, &variable.program));
                }
            }
            inputs[Input::Variables as usize] = variables.finish();
            self.cx.scope_deferred(arena.slice(&inputs));
        }
        Batch { inputs, budget }
    }

    #[inline]
    fn answer(
        &mut self,
        batch: &mut Batch<'a>,
        expression: &'a Expression,
    ) -> Result<Answer<'a>, Stop> {
        let outcome = expression.program.evaluate(self.cx, &batch.inputs);
        if outcome.is_err() && self.cx.failure().kind == FailureKind::Interrupted {
            return Err(Stop::Interrupted);
        }
        let cost = self.cx.cost().saturating_add(self.cx.take_deferred_cost());
        self.found.cost = self.found.cost.saturating_add(cost);
        batch.budget = batch.budget.checked_sub(cost).ok_or(Stop::OutOfBudget)?;
        Ok(outcome
            .map_err(|_| self.cx.failure().message)
            .inspect_err(|_| self.found.errors.push(expression)))
    }

    /// An error, which the failure policy makes a violation or nothing.
    fn fail(
        &mut self,
        index: usize,
        expression: Option<&'a Expression>,
        text: impl FnOnce() -> String,
    ) {
        if !self.policy.ignores_errors {
            self.found.violations.push(Violation::invalid(index, text(), expression));
        }
    }
}

fn without_authorizer<'a>(inputs: &Inputs<'a>) -> Inputs<'a> {
    let mut inputs = *inputs;
    inputs[Input::Authorizer as usize] = Value::ABSENT;
    inputs[Input::RequestResource as usize] = Value::ABSENT;
    inputs
}
