//! From a tree to a program: names become slots, overloads are chosen, constants are folded, and
//! fixed costs are summed for each block.

mod calls;
mod collections;
mod graph;
mod loops;
mod membership;
mod operators;
mod scope;
mod selections;
mod specialise;

use std::collections::HashSet;

use kcel_checker::Checked;
use kcel_parser::{Ast, Expr, ExprId, ExprKind, Issue, Literal};
use kcel_value::{Arena, Constant, Value};

use self::graph::Form;
pub(crate) use self::graph::plan_all;
use self::scope::Scope;
pub use self::specialise::{Instruction, PlannedCall, Specialised};
use crate::node::{Block, Operand, Test};
use crate::program::{Executable, Root};
use crate::trace::{Role, TracePoint, Traced};
use crate::{Context, Environment, InterpreterVersion, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planning {
    /// A speculative plan, whose conditions are graphs, and a baseline one for when that meets an error.
    Optimised,
    /// The baseline plan alone, for what is seldom run.
    Baseline,
    /// With no shortcuts but those that change the server's costs: the yardstick for `Optimised`.
    Plain,
    /// Plain, and recording what [`Program::trace`] gives.
    Traced,
}

#[derive(Clone, Copy)]
pub(crate) enum Tree<'t> {
    Checked(&'t Checked),
    Unchecked(&'t Ast),
}

impl<'t> Tree<'t> {
    fn ast(self) -> &'t Ast {
        match self {
            Self::Checked(checked) => checked.ast(),
            Self::Unchecked(ast) => ast,
        }
    }
}

pub(crate) fn plan(
    environment: &Environment,
    tree: Tree<'_>,
    planning: Planning,
) -> Result<Program, Issue> {
    let mut planner = Planner::new(environment, tree, planning);
    let root = planner.plan(&tree.ast().root).map_err(|issue| *issue)?;
    let speculative = match tree {
        // A second start must not repeat anything that shows.
        Tree::Checked(checked) if planning == Planning::Optimised && planner.is_pure => {
            graph::plan_speculative(environment, checked)
        }
        _ => None,
    };
    Ok(Program::new(speculative, planner.finish_nodes(root)))
}

/// The error is boxed to keep the frames of the recursion small.
type Plan<T = Planned> = Result<T, Box<Issue>>;

/// A planned sub-expression.
struct Planned {
    test: Test,
    /// What it costs for certain, unless it fails. Whatever encloses it pays this in advance.
    cost: u64,
    /// Whether cel-go's planner sees a constant here, which changes the cost of what encloses it.
    literal: bool,
    /// Only in a speculative plan.
    form: Option<Box<Form>>,
}

impl Planned {
    fn new(operand: Operand, cost: u64) -> Self {
        Self::test(Test::Operand(operand), cost)
    }

    fn test(test: Test, cost: u64) -> Self {
        Self { test, cost, literal: false, form: None }
    }

    fn with_form(self, form: Option<Form>) -> Self {
        Self { form: form.map(Box::new), ..self }
    }

    fn literal(constant: Constant) -> Self {
        Self { literal: true, ..Self::new(Operand::Constant(constant), 0) }
    }

    fn constant(&self) -> Option<&Constant> {
        if let Test::Operand(Operand::Constant(constant)) = &self.test {
            Some(constant)
        } else {
            None
        }
    }

    fn as_literal(&self) -> Option<Value<'_>> {
        self.constant().filter(|_| self.literal).map(Constant::get)
    }

    fn operand(self) -> Operand {
        self.test.into_operand()
    }

    /// For an operand whose cost is paid in advance, and refunded if it is not reached.
    fn into_block(self) -> Block {
        Block { cost: self.cost, operand: self.operand() }
    }
}

struct Planner<'t> {
    environment: &'t Environment,
    tree: Tree<'t>,
    planning: Planning,
    is_speculative: bool,
    /// Whether every call so far depends on its arguments alone.
    is_pure: bool,
    scope: Scope<'t>,
    /// What further steps go on from: see [`Ending::Continued`](crate::node::selection::Ending).
    continued: HashSet<ExprId>,
    /// The sum of the costs of all blocks so far.
    prepaid: u64,
    depth: usize,
    /// The greatest depth so far.
    height: usize,
}

impl<'t> Planner<'t> {
    fn new(environment: &'t Environment, tree: Tree<'t>, planning: Planning) -> Self {
        Self {
            environment,
            tree,
            planning,
            is_speculative: false,
            is_pure: true,
            scope: Scope::default(),
            continued: HashSet::new(),
            prepaid: 0,
            depth: 0,
            height: 0,
        }
    }

    fn finish_nodes(mut self, root: Planned) -> Executable {
        let Block { operand, cost } = self.block(root);
        self.finish(Root::Nodes(operand), cost)
    }

    fn finish(self, root: Root, cost: u64) -> Executable {
        let (prepaid, height) = (self.prepaid, self.height);
        Executable { root, cost, prepaid, inputs: self.scope.into_inputs(), height }
    }

    fn plan(&mut self, expr: &'t Expr) -> Plan {
        self.depth += 1;
        self.height = self.height.max(self.depth);
        let planned = self.graph(expr).unwrap_or_else(|| self.plan_kind(expr));
        self.depth -= 1;
        planned.map(|planned| self.traced(expr, planned))
    }

    fn plan_kind(&mut self, expr: &'t Expr) -> Plan {
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(Planned::literal(constant_of(literal))),
            ExprKind::Call(call) if !selections::is_selection(expr) => {
                self.operator_or_call(expr, call)
            }
            ExprKind::List(list) => self.list(expr, list),
            ExprKind::Map(entries) => self.map(expr, entries),
            ExprKind::Message(message) => self.object(expr, message),
            ExprKind::Comprehension(comprehension) => self.comprehension(expr, comprehension),
            _ => self.selection(expr, selections::Use::Evaluated),
        }
    }

    fn stops_at_errors(&self) -> bool {
        self.environment.interpreter >= InterpreterVersion::V0_33
    }

    fn optimises(&self) -> bool {
        matches!(self.planning, Planning::Optimised | Planning::Baseline)
    }

    fn issue(&self, at: &Expr, message: impl Into<String>) -> Box<Issue> {
        Box::new(self.tree.ast().spans.issue(at.id, message))
    }

    /// Starts a block: something that pays its own fixed cost when it is reached.
    fn block(&mut self, planned: Planned) -> Block {
        self.prepaid += planned.cost;
        planned.into_block()
    }

    /// Loops wrap themselves, since they count their iterations.
    fn traced(&self, expr: &Expr, planned: Planned) -> Planned {
        let role = match expr.as_call().and_then(|call| operators::decisive_value(&call.function)) {
            _ if expr.as_comprehension().is_some() => return planned,
            Some(decisive) => Role::Chain(decisive),
            None => Role::Plain,
        };
        self.wrap(planned, || self.site(expr, role))
    }

    fn site(&self, expr: &Expr, role: Role) -> TracePoint {
        TracePoint {
            span: self.tree.ast().spans.span(expr.id),
            role,
            variables: Vec::new(),
            counters: None,
        }
    }

    fn wrap(&self, planned: Planned, site: impl FnOnce() -> TracePoint) -> Planned {
        if self.planning != Planning::Traced || planned.literal {
            return planned;
        }
        let cost = planned.cost;
        Planned::new(Operand::node(Traced { operand: planned.operand(), site: site() }), cost)
    }

    /// Folds what cel-go folds: it costs nothing, and its error is the planner's.
    fn fold_literal(&self, expr: &Expr, planned: Planned) -> Plan {
        evaluate_now(&planned.operand(), 0, u64::MAX, |value, _| {
            Planned::literal(Constant::new(value))
        })
        .map_err(|error| self.issue(expr, error))
    }
}

/// Evaluates what reads no variable, and hands `keep` its value and its whole cost.
fn evaluate_now<T>(
    operand: &Operand,
    cost: u64,
    limit: u64,
    keep: impl FnOnce(Value<'_>, u64) -> T,
) -> Result<T, String> {
    let arena = Arena::new();
    let mut cx = Context::new(&arena);
    cx.set_cost_limit(limit);
    cx.begin(cost, 0);
    let outcome = operand.evaluate(&mut cx);
    match cx.end(outcome) {
        Ok(value) => Ok(keep(value, cx.cost())),
        Err(_) => Err(cx.failure().message.to_owned()),
    }
}

fn constant_of(literal: &Literal) -> Constant {
    Constant::new(match literal {
        Literal::Null => Value::NULL,
        Literal::Bool(truth) => Value::bool(*truth),
        Literal::Int(number) => Value::int(*number),
        Literal::Uint(number) => Value::uint(*number),
        Literal::Double(number) => Value::double(number.0),
        Literal::String(text) => Value::string(text),
        Literal::Bytes(bytes) => Value::bytes(bytes),
    })
}
