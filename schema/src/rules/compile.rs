//! Compiling the expressions of one schema node.

use std::sync::Arc;

use kcel_checker::{Bounds, Checked, SizeHints};
use kcel_libs::Tracer;
use kcel_parser::Issues;
use kcel_runtime::{CompileError, Environment, Planning, Program};
use kcel_value::{Release, ScopedMap, Type};

use crate::cel_type::CelType;
use crate::model::{ComputedDefault, Rule, Variable};

/// The places of an expression's variables, in the order of their declaration.
pub(crate) mod input {
    pub const SELF: usize = 0;
    pub const OLD_SELF: usize = 1;
    pub const VARIABLES: usize = 2;
    pub const ITEM: usize = 3;
    pub const COUNT: usize = 4;
}

const INPUT_NAMES: [&str; input::COUNT] = ["self", "oldSelf", "variables", "item"];

/// What the expressions of a node can see.
#[derive(Clone)]
pub struct RuleScope {
    release: Release,
    libraries: fn(Release, bool) -> Environment,
    self_type: Arc<CelType>,
    variable_types: ScopedMap<Type>,
    variables: ScopedMap<Declared>,
    variable_count: usize,
}

#[derive(Clone)]
struct Declared {
    slot: usize,
    /// The part of an object that the variable stands for, if it is only that.
    part: Option<Arc<CelType>>,
}

pub struct Expression {
    pub checked: Checked,
    pub program: Program,
    pub(super) tracer: Box<Tracer>,
}

/// Why an expression cannot be run.
#[derive(Clone, Debug)]
pub struct RuleError {
    /// The key that holds the expression, such as `rule` or `messageExpression`.
    pub keyword: &'static str,
    /// In the server's words.
    pub detail: String,
    /// The places in the expression, if it is a matter of places.
    pub issues: Option<Issues>,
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
    pub uses_variables: bool,
}

impl CompiledRule {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        [&self.for_each, &self.rule, &self.message, &self.field, &self.value].into_iter().flatten()
    }
}

impl RuleScope {
    /// With the libraries that `release` has for stored rules.
    pub fn new(release: Release, self_type: Arc<CelType>) -> Self {
        Self {
            release,
            libraries: kcel_libs::environment,
            self_type,
            variable_types: ScopedMap::default(),
            variables: ScopedMap::default(),
            variable_count: 0,
        }
    }

    /// With the libraries that `release` accepts in new rules.
    pub fn for_new_rules(release: Release, self_type: Arc<CelType>) -> Self {
        Self { libraries: kcel_libs::environment_for_new_rules, ..Self::new(release, self_type) }
    }

    /// The scope of a node below this one, which keeps the variables.
    pub fn below(&self, self_type: Arc<CelType>) -> Self {
        Self { self_type, ..self.clone() }
    }

    pub fn self_type(&self) -> &Arc<CelType> {
        &self.self_type
    }

    /// By slot.
    pub(crate) fn variable_names(&self) -> impl Iterator<Item = &str> {
        let mut entries = self.variables.entries();
        entries.sort_by_key(|(_, declared)| declared.slot);
        entries.into_iter().map(|(name, _)| name)
    }

    /// The slot that a variable of this name has, or else the one that it would get.
    pub(crate) fn slot_of(&self, name: &str) -> Result<usize, usize> {
        self.variables.get(name).map(|declared| declared.slot).ok_or(self.variable_count)
    }

    /// Declares `self` and `oldSelf`, and with extensions `variables`.
    pub fn environment(&self, extensions: bool, optional_old_self: bool) -> Environment {
        let own = &self.self_type.ty;
        let old = if optional_old_self { Type::optional(own.clone()) } else { own.clone() };
        let mut environment = (self.libraries)(self.release, extensions);
        environment.add_variable(INPUT_NAMES[input::SELF], own.clone());
        environment.add_variable(INPUT_NAMES[input::OLD_SELF], old);
        if extensions {
            let variables = Type::object_of("variables", self.variable_types.clone());
            environment.add_variable(INPUT_NAMES[input::VARIABLES], variables);
        }
        environment
    }

    /// Compiles a variable and adds it to the scope, as `dyn` if it fails. In its expression
    /// `oldSelf` is an optional.
    pub fn declare(&mut self, variable: &Variable) -> Result<Expression, RuleError> {
        let compiled = match kcel_parser::is_identifier(&variable.name) {
            true => {
                compile(&self.environment(true, true), "expression", &variable.expression, None)
            }
            false => Err(RuleError::plain("name", "a variable's name must be a CEL identifier")),
        };
        let checked = compiled.as_ref().ok().map(|compiled| &compiled.checked);
        let ty = checked.map_or(Type::Dyn, |checked| checked.result_type().clone());
        let chain = checked.and_then(|checked| checked.root().qualified_name());
        let part = chain.and_then(|chain| {
            let steps: Vec<&str> = chain.split('.').collect();
            let (start, steps) = self.start_of(&steps)?;
            steps.iter().try_fold(start, |part, step| part.fields.get(*step)).cloned()
        });
        self.add_variable(&variable.name, ty, part);
        compiled
    }

    /// Adds a variable, or puts it in the place of its namesake, and gives its slot.
    pub(crate) fn add_variable(
        &mut self,
        name: &str,
        ty: Type,
        part: Option<Arc<CelType>>,
    ) -> usize {
        let (Ok(slot) | Err(slot)) = self.slot_of(name);
        self.variable_count = self.variable_count.max(slot + 1);
        self.variable_types.insert(name, ty);
        self.variables.insert(name, Declared { slot, part });
        slot
    }

    /// The `when` of a rule set, in which `oldSelf` is an optional.
    pub(crate) fn compile_condition(&self, source: &str) -> Result<Expression, RuleError> {
        compile(
            &self.environment(true, true),
            "when",
            source,
            Some((&|ty| *ty == Type::Bool, "a bool")),
        )
    }

    pub fn compile_default(&self, default: &ComputedDefault) -> Result<Expression, RuleError> {
        compile(&self.environment(true, true), "expression", &default.expression, None)
    }

    pub fn compile(&self, rule: &Rule) -> CompiledRule {
        let mut compiled = CompiledRule::default();
        compiled.error = self.compile_into(&mut compiled, rule).err();
        let uses = |expression: &Expression, input| expression.program.uses_variable(input);
        // Where there is no `rule`, the messages are the test.
        let test = compiled.rule.as_ref().or(compiled.message.as_ref());
        let deciding = [compiled.for_each.as_ref(), test];
        let uses_old_self = deciding
            .iter()
            .flatten()
            .any(|one| uses(one, input::OLD_SELF) || mentions_old_self(one));
        let uses_variables =
            rule.extensions && deciding.iter().flatten().any(|one| uses(one, input::VARIABLES));
        CompiledRule { uses_old_self, uses_variables, ..compiled }
    }

    fn compile_into(&self, compiled: &mut CompiledRule, rule: &Rule) -> Result<(), RuleError> {
        let mut environment =
            self.environment(rule.extensions, rule.optional_old_self == Some(true));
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
            environment.add_variable(INPUT_NAMES[input::ITEM], item);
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
        let string: Wanted<'_> = (&|ty| *ty == Type::String, "a string");
        let messages = if rule.extensions {
            (&is_messages as _, "a string or a list of strings")
        } else {
            string
        };
        compiled.message =
            optional(&environment, "messageExpression", &rule.message_expression, Some(messages))?;
        compiled.field =
            optional(&environment, "fieldExpression", &rule.field_expression, Some(string))?;
        compiled.value = optional(&environment, "valueExpression", &rule.value_expression, None)?;
        Ok(())
    }

    /// The most that the server reckons one evaluation to cost.
    pub fn estimate(&self, expression: &Expression) -> u64 {
        kcel_checker::estimate(&expression.checked, self).max
    }

    /// The type at which a path starts, and its remaining steps.
    fn start_of<'p>(&self, path: &'p [&'p str]) -> Option<(&Arc<CelType>, &'p [&'p str])> {
        match path {
            ["variables", name, steps @ ..] if !self.variables.is_empty() => {
                Some((self.variables.get(name)?.part.as_ref()?, steps))
            }
            // `sizeEstimator.EstimateSize` takes whatever comes first for `self`.
            [_, steps @ ..] => Some((&self.self_type, steps)),
            [] => None,
        }
    }
}

impl SizeHints for RuleScope {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        let (start, steps) = self.start_of(path)?;
        start.max_elements_at(steps).map(Bounds::up_to)
    }
}

impl RuleError {
    pub(crate) fn plain(keyword: &'static str, detail: impl Into<String>) -> Self {
        Self { keyword, detail: detail.into(), issues: None }
    }
}

/// The server goes by the name alone, even in a branch that planning folds away.
fn mentions_old_self(expression: &Expression) -> bool {
    mentions(&expression.checked, INPUT_NAMES[input::OLD_SELF])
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
type Wanted<'w> = (&'w dyn Fn(&Type) -> bool, &'w str);

fn compile(
    environment: &Environment,
    keyword: &'static str,
    source: &str,
    wanted: Option<Wanted<'_>>,
) -> Result<Expression, RuleError> {
    let [compiling, result, planning] = match keyword {
        "rule" => ["", "cel expression", "program"].map(str::to_owned),
        _ => [format!("{keyword} "), keyword.to_owned(), keyword.to_owned()],
    };
    let failed = |detail, issues| RuleError { keyword, detail, issues: Some(issues) };
    let checked = environment
        .check(source)
        .map_err(|issues| failed(format!("{compiling}compilation failed: {issues}"), issues))?;
    if let Some((_, what)) = wanted.filter(|(admits, _)| !admits(checked.result_type())) {
        return Err(RuleError::plain(keyword, format!("{result} must evaluate to {what}")));
    }
    // A rule that reads only `self` is planned again with its neighbours, and runs alone only to
    // find out which of them failed. A message is seldom needed.
    let is_joined =
        keyword == "rule" && !INPUT_NAMES[1..].iter().any(|name| mentions(&checked, name));
    let is_seldom_run = is_joined || keyword.ends_with("Expression");
    let manner = if is_seldom_run { Planning::Careful } else { Planning::Optimised };
    let program = environment.plan_with(&checked, manner).map_err(|error| match error {
        CompileError::Issues(issues) => {
            failed(format!("{compiling}compilation failed: {issues}"), issues)
        }
        CompileError::Instantiation(issue) => failed(
            format!("{planning} instantiation failed: {}", issue.message),
            Issues::single(source.into(), issue),
        ),
    })?;
    Ok(Expression { checked, program, tracer: Tracer::new(environment) })
}
