//! A compiled policy, validating or mutating.

mod assist;
mod compile;
mod estimate;
mod evaluate;
mod spec;
mod type_check;
mod typed;

use std::sync::{Arc, OnceLock};

use kcel_checker::Checked;
use kcel_libs::Tracer;
use kcel_runtime::{Program, Reads};
use kcel_status::{Path, RuleInfo, RuleSite, Status};
use kcel_value::Layout;

pub use self::estimate::Estimate;
pub(crate) use self::evaluate::{Evaluation, Interrupted, Violation};
pub(crate) use self::spec::ParamKind;
pub use self::type_check::TypeWarning;
use crate::kinds::Phase;
use crate::matching::Criteria;
pub(crate) use kcel_rules::embedded::admission::{Input, Inputs};

/// What a denial is unless its validation gives a reason.
pub(crate) const INVALID: Status = Status { code: 422, reason: "Invalid" };

#[derive(Debug)]
pub struct Policy {
    pub(crate) name: String,
    /// The caller's number for its document.
    pub(crate) source: usize,
    pub(crate) phase: Phase,
    pub(crate) constraints: Criteria,
    pub(crate) param_kind: Option<ParamKind>,
    /// `failurePolicy: Ignore`.
    pub(crate) ignores_errors: bool,
    conditions: Vec<Expression>,
    variables: Vec<(String, Expression)>,
    /// Of the object `variables`.
    layout: Arc<Layout>,
    validations: Vec<Validation>,
    annotations: Vec<(String, Expression)>,
    pub(crate) mutations: Vec<Mutation>,
    /// `reinvocationPolicy: IfNeeded`.
    pub(crate) reinvokes: bool,
    /// By [`Input`]: whether any expression reads it.
    reads: [bool; Input::ALL.len()],
    /// With inputs of `n` bytes, all message expressions together cost less than `n` times this.
    message_weight: Option<u64>,
}

#[derive(Debug)]
struct Validation {
    expression: Expression,
    /// Empty if its author gave none.
    message: String,
    message_expression: Option<Expression>,
    status: &'static Status,
}

#[derive(Debug)]
pub(crate) struct Mutation {
    pub patch_type: PatchType,
    pub expression: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchType {
    Apply,
    Json,
}

#[derive(Debug)]
pub(crate) struct Expression {
    /// Where it is in the policy.
    path: Path,
    text: String,
    checked: Checked,
    program: Program,
    tracer: Box<Tracer>,
    /// Made when it first fails.
    info: OnceLock<Arc<RuleInfo>>,
}

impl Expression {
    pub fn error_text(&self, cause: &str) -> String {
        format!("expression '{}' resulted in error: {cause}", self.text)
    }
}

impl Validation {
    /// What is said if no `messageExpression` gives a message.
    fn fallback(&self) -> String {
        match self.message.as_str() {
            "" => format!("failed expression: {}", self.expression.text.trim()),
            given => given.to_owned(),
        }
    }
}

impl Policy {
    /// What the validations of one request may cost, with their variables.
    pub const BUDGET: u64 = evaluate::BUDGET;

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self) -> usize {
        self.source
    }

    pub fn validations(&self) -> impl Iterator<Item = Arc<RuleInfo>> {
        self.validations.iter().map(|one| self.site(&one.expression).rule)
    }

    pub(crate) fn reads(&self, input: Input) -> bool {
        self.reads[input as usize]
    }

    /// Whether the expression reads `input`, or reads `variables` in a policy that does.
    pub(crate) fn may_read(&self, expression: &Expression, input: Input) -> bool {
        let uses = |input: Input| expression.program.uses_variable(input as usize);
        uses(input) || uses(Input::Variables) && self.reads(input)
    }

    pub(crate) fn site(&self, expression: &Expression) -> RuleSite {
        let rule = expression.info.get_or_init(|| {
            let validation =
                self.validations.iter().find(|one| std::ptr::eq(&one.expression, expression));
            Arc::new(RuleInfo {
                text: expression.text.clone(),
                message: validation.map(|one| one.message.clone()).unwrap_or_default(),
                source: self.source,
                location: expression.path.clone(),
                ..RuleInfo::default()
            })
        });
        RuleSite { rule: rule.clone(), at: Path::root(), trace: None, authored: None }
    }

    /// Adds what it reads of the documents that `reads` has names for.
    pub(crate) fn add_reads(&self, reads: &mut Reads) {
        // A repeated name means its last definition everywhere, which `Reads` does not follow.
        let has_repeats = self.layout.len() < self.variables.len();
        for (name, variable) in &self.variables {
            reads.define(&format!("variables.{name}"), variable.checked.root());
            if has_repeats {
                reads.add(variable.checked.root());
            }
        }
        self.results().for_each(|expression| reads.add(expression.checked.root()));
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.variables.iter().map(|(_, variable)| variable).chain(self.results())
    }

    /// Every expression but the variables.
    fn results(&self) -> impl Iterator<Item = &Expression> {
        let annotations = self.annotations.iter().map(|(_, value)| value);
        let mutations = self.mutations.iter().map(|mutation| &mutation.expression);
        self.conditions.iter().chain(self.validating()).chain(annotations).chain(mutations)
    }

    /// The expression and message expression of each validation.
    fn validating(&self) -> impl Iterator<Item = &Expression> {
        let pairs = self.validations.iter();
        pairs.flat_map(|one| [&one.expression].into_iter().chain(&one.message_expression))
    }
}
