//! Compiling the expressions of one block.

use kcel_checker::Checked;
use kcel_libs::Tracer;
use kcel_openapi::{ComputedDefault, Rule};
use kcel_parser::Issues;
use kcel_runtime::{CompileError, Environment, Planning, Program};
use kcel_status::Path;
use kcel_value::Type;

use crate::scope::{RuleScope, input};

pub struct Expression {
    pub checked: Checked,
    pub program: Program,
    pub tracer: Box<Tracer>,
    pub reads_variables: bool,
}

/// Why an expression cannot be run.
#[derive(Clone, Debug, Default)]
pub struct RuleError {
    /// The key that holds the expression, such as `rule` or `messageExpression`.
    pub keyword: &'static str,
    /// In the server's words.
    pub detail: String,
    /// The places in the expression, if it is a matter of places.
    pub issues: Option<Issues>,
    /// It is well typed, and only its program could not be made, as with a bad pattern.
    pub is_of_planning: bool,
}

/// An expression that does not compile, or a block that does not fit its schema.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The entry that holds it, and the document that this is in.
    pub location: Path,
    pub source: usize,
    pub error: RuleError,
}

impl Problem {
    /// The place of the expression, or of whatever else is wrong.
    pub fn path(&self) -> Path {
        match self.error.keyword {
            "" => self.location.clone(),
            keyword => self.location.field(keyword),
        }
    }
}

/// The expressions of a rule. As on the server, compiling stops at the first that fails.
#[derive(Default)]
pub struct CompiledRule {
    pub for_each: Option<Expression>,
    /// `None` also for an empty rule.
    pub rule: Option<Expression>,
    pub message: Option<Expression>,
    pub field: Option<Expression>,
    pub value: Option<Expression>,
    pub error: Option<RuleError>,
    pub uses_old_self: bool,
    /// Or `request`, or `authorizer`.
    pub uses_variables: bool,
}

impl CompiledRule {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        [&self.for_each, &self.rule, &self.message, &self.field, &self.value].into_iter().flatten()
    }
}

impl RuleScope {
    /// The `when` of a rule set, in which `oldSelf` is an optional.
    pub fn compile_condition(&self, source: &String) -> Result<Expression, RuleError> {
        let wanted: Wanted<'_> = (&|ty| *ty == Type::Bool, "a bool");
        compile(&self.environment_for(&[source], true, true), "when", source, Some(wanted))
    }

    /// The `fieldExpression` of a block, which sees what its `when` does.
    pub fn compile_field(&self, source: &String) -> Result<Expression, RuleError> {
        let wanted: Wanted<'_> = (&|ty| *ty == Type::String, "a string");
        let environment = self.environment_for(&[source], true, true);
        compile(&environment, "fieldExpression", source, Some(wanted))
    }

    /// The `except` of an `immutable`, which sees the same.
    pub fn compile_paths(&self, source: &String) -> Result<Expression, RuleError> {
        let is_texts = |ty: &Type| matches!(ty, Type::List(item) if matches!(**item, Type::String | Type::Dyn));
        let wanted: Wanted<'_> = (&is_texts, "a list of strings");
        compile(&self.environment_for(&[source], true, true), "except", source, Some(wanted))
    }

    pub fn compile_default(&self, default: &ComputedDefault) -> Result<Expression, RuleError> {
        let source = &default.expression;
        compile(&self.environment_for(&[source], true, true), "expression", source, None)
    }

    pub fn compile(&self, rule: &Rule) -> CompiledRule {
        self.compile_with(rule, true)
    }

    /// Without `wording`, only the expressions that decide whether the rule holds.
    pub fn compile_with(&self, rule: &Rule, wording: bool) -> CompiledRule {
        let mut compiled = CompiledRule::default();
        compiled.error = self.compile_into(&mut compiled, rule, wording).err();
        let uses = |expression: &Expression, input| expression.program.uses_variable(input);
        // Where there is no `rule`, the messages are the test.
        let test = compiled.rule.as_ref().or(compiled.message.as_ref());
        let deciding = [compiled.for_each.as_ref(), test];
        let uses_old_self = deciding
            .iter()
            .flatten()
            .any(|one| uses(one, input::OLD_SELF) || mentions_old_self(one));
        let of_request = input::COUNT..input::COUNT + input::OF_REQUEST.len();
        let mut variables = of_request.chain([input::VARIABLES]);
        let uses_variables = rule.extensions
            && variables.any(|input| deciding.iter().flatten().any(|one| uses(one, input)));
        CompiledRule { uses_old_self, uses_variables, ..compiled }
    }

    fn compile_into(
        &self,
        compiled: &mut CompiledRule,
        rule: &Rule,
        wording: bool,
    ) -> Result<(), RuleError> {
        let sources = sources(rule);
        let deciding = if rule.rule.trim().is_empty() { 3 } else { 2 };
        let sources = if wording { &sources } else { &sources[..deciding] };
        let optional_old_self = rule.optional_old_self == Some(true);
        let mut environment = self.environment_for(sources, rule.extensions, optional_old_self);
        let optional = |environment: &Environment,
                        keyword,
                        source: &str,
                        wanted: Option<Wanted<'_>>| {
            (!source.is_empty()).then(|| compile(environment, keyword, source, wanted)).transpose()
        };
        let is_list = |ty: &Type| matches!(ty, Type::List(_) | Type::Dyn);
        compiled.for_each =
            optional(&environment, "forEach", &rule.for_each, Some((&is_list, "a list")))?;
        if let Some(list) = &compiled.for_each {
            let item = match list.checked.result_type() {
                Type::List(item) => Type::clone(item),
                _ => Type::Dyn,
            };
            environment =
                self.with_item(item).environment_for(sources, rule.extensions, optional_old_self);
        }
        if !rule.rule.trim().is_empty() {
            compiled.rule = optional(
                &environment,
                "rule",
                &rule.rule,
                Some((&|ty| *ty == Type::Bool, "a bool")),
            )?;
        } else if !rule.extensions {
            return Ok(());
        }
        if !wording && compiled.rule.is_some() {
            return Ok(());
        }
        let string: Wanted<'_> = (&|ty| *ty == Type::String, "a string");
        let messages = if rule.extensions {
            (&is_messages as _, "a string or a list of strings")
        } else {
            string
        };
        compiled.message =
            optional(&environment, "messageExpression", &rule.message_expression, Some(messages))?;
        if !wording {
            return Ok(());
        }
        compiled.field =
            optional(&environment, "fieldExpression", &rule.field_expression, Some(string))?;
        compiled.value = optional(&environment, "valueExpression", &rule.value_expression, None)?;
        Ok(())
    }
}

/// Its expressions, those that decide it first.
pub fn sources(rule: &Rule) -> [&String; 5] {
    let Rule { for_each, message_expression, field_expression, value_expression, .. } = rule;
    [for_each, &rule.rule, message_expression, field_expression, value_expression]
}

impl RuleError {
    pub fn plain(keyword: &'static str, detail: impl Into<String>) -> Self {
        Self { keyword, detail: detail.into(), ..Self::default() }
    }
}

/// The server goes by the name alone, even in a branch that planning folds away.
fn mentions_old_self(expression: &Expression) -> bool {
    mentions(&expression.checked, input::NAMES[input::OLD_SELF])
}

fn mentions(checked: &Checked, name: &str) -> bool {
    checked.ast().source.contains(name)
        && checked.root().walk().any(|expr| expr.as_ident() == Some(name))
}

/// A string or a list of them, perhaps optional, as `format.NAME().validate(text)` gives.
fn is_messages(ty: &Type) -> bool {
    match ty {
        Type::Optional(inner) => is_messages(inner),
        Type::List(item) => matches!(**item, Type::String | Type::Dyn),
        _ => *ty == Type::String,
    }
}

/// The types that an expression may have, and how to say so.
pub type Wanted<'w> = (&'w dyn Fn(&Type) -> bool, &'w str);

pub fn compile(
    environment: &Environment,
    keyword: &'static str,
    source: &str,
    wanted: Option<Wanted<'_>>,
) -> Result<Expression, RuleError> {
    let [compiling, result, planning] = match keyword {
        "rule" => ["", "cel expression", "program"].map(str::to_owned),
        _ => [format!("{keyword} "), keyword.to_owned(), keyword.to_owned()],
    };
    let failed =
        |detail, issues| RuleError { keyword, detail, issues: Some(issues), is_of_planning: false };
    let checked = environment
        .check(source)
        .map_err(|issues| failed(format!("{compiling}compilation failed: {issues}"), issues))?;
    if let Some((_, what)) = wanted.filter(|(admits, _)| !admits(checked.result_type())) {
        return Err(RuleError::plain(keyword, format!("{result} must evaluate to {what}")));
    }
    // A rule that reads only `self` is planned again with its neighbours, and runs alone only to
    // find out which of them failed. A message is seldom needed.
    let is_joined =
        keyword == "rule" && !input::NAMES[1..].iter().any(|name| mentions(&checked, name));
    let is_seldom_run = is_joined || keyword.ends_with("Expression");
    let manner = if is_seldom_run { Planning::Baseline } else { Planning::Optimised };
    let program = environment.plan_with(&checked, manner).map_err(|error| match error {
        CompileError::Issues(issues) => {
            failed(format!("{compiling}compilation failed: {issues}"), issues)
        }
        CompileError::Instantiation(issue) => RuleError {
            is_of_planning: true,
            ..failed(
                format!("{planning} instantiation failed: {}", issue.message),
                Issues::single(source.into(), issue),
            )
        },
    })?;
    let reads_variables = program.uses_variable(input::VARIABLES);
    Ok(Expression { checked, program, tracer: Tracer::new(environment), reads_variables })
}
