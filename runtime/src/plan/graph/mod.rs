//! Planning conditions as [graphs](crate::graph).
//!
//! `lower` turns `&&`, `||`, `!`, `?:` and quantifiers into branches between the other parts. `share`
//! finds what several branches read. `thread` follows each way through the branches with what it has
//! learnt so far, and builds the operations.

mod form;
mod lower;
mod share;
mod stages;
mod thread;

use std::sync::Arc;

use kcel_checker::Checked;
use kcel_parser::Expr;

pub(super) use self::form::Form;
use super::{Plan, Planned, Planner, Planning, Tree};
use crate::graph::{Check, Edge, Loop, Opcode, Source};
use crate::node::logic::{Chain, Term};
use crate::node::{Operand, Test};
use crate::program::{Executable, Root};
use crate::{Environment, Joined};

/// A way through a graph is no longer than its expression has nodes, and takes stack in an
/// unoptimised build. Planning one takes more stack for each level than planning nodes does.
const MAX_NODES: usize = 1024;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    /// An earlier branch of the same region.
    Branch(usize),
    End(bool),
}

/// A step, with the fixed cost of what it passes. The cost of the branch that it leads to is apart.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Jump {
    to: Target,
    cost: u64,
}

impl Jump {
    const fn end(answer: bool) -> Self {
        Self { to: Target::End(answer), cost: 0 }
    }
}

struct Branch {
    cost: u64,
    subject: Option<Source>,
    task: BranchKind,
    planned: Arc<Test>,
    /// From false and from true.
    exits: [Jump; 2],
}

enum BranchKind {
    Planned,
    Check(Check),
    /// A presence test in a typed object. No optional is on its way, so its cost is fixed.
    SurePresence,
    /// A presence test that leaves what it finds in this slot.
    Descend(usize),
    /// The loop's own body is left empty until the region is built.
    Loop(Loop, Region),
}

/// A whole graph, or the body of a loop.
struct Region {
    branches: Vec<Branch>,
    start: Jump,
    /// What is done first, in order.
    shared: Vec<(Source, Opcode)>,
}

impl Default for Region {
    fn default() -> Self {
        Self { branches: Vec::new(), start: Jump::end(true), shared: Vec::new() }
    }
}

/// The number of nodes in an expression that is small enough for graphs.
fn size(root: &Expr) -> Option<usize> {
    let (mut pending, mut nodes) = (vec![(root, 1)], 0);
    while let Some((expr, depth)) = pending.pop() {
        nodes += 1;
        if nodes > MAX_NODES || depth > MAX_DEPTH {
            return None;
        }
        expr.for_each_child(|child| pending.push((child, depth + 1)));
    }
    Some(nodes)
}

/// The speculative plan of an expression, if it has a use for graphs.
pub(super) fn plan_speculative(environment: &Environment, checked: &Checked) -> Option<Executable> {
    let root = checked.root();
    size(root)?;
    let mut planner = Planner::speculative(environment, checked);
    if lower::gives_bool(checked, root) {
        let start = planner.graph_of_all(&[(checked, root)]).ok()?;
        return Some(planner.finish(Root::Graph(start), 0));
    }
    root.walk().find(|expr| lower::is_condition(checked, expr))?;
    let planned = planner.plan(root).ok()?;
    Some(planner.finish_nodes(planned))
}

impl<'t> Planner<'t> {
    fn speculative(environment: &'t Environment, checked: &'t Checked) -> Self {
        let planner = Self::new(environment, Tree::Checked(checked), Planning::Optimised);
        Self { is_speculative: true, ..planner }
    }

    /// `expr` as a graph or as stages, if this plan is speculative and it is a condition or such a chain.
    pub(super) fn graph(&mut self, expr: &'t Expr) -> Option<Plan> {
        let (Tree::Checked(checked), true) = (self.tree, self.is_speculative) else { return None };
        if let Some(chain) = stages::chain(checked, expr) {
            return Some(self.stages(checked, &chain));
        }
        lower::is_condition(checked, expr).then(|| {
            self.graph_of_all(&[(checked, expr)]).map(|start| Planned::new(Operand::node(start), 0))
        })
    }

    #[inline(never)]
    fn graph_of_all(&mut self, conditions: &[(&'t Checked, &'t Expr)]) -> Plan<Edge> {
        let mut region = Region::default();
        for &(checked, expr) in conditions.iter().rev() {
            if !std::ptr::eq(self.tree.ast(), checked.ast()) {
                self.tree = Tree::Checked(checked);
                self.continued.clear();
            }
            region.start = lower::lower(self, checked, &mut region, expr)?;
        }
        share::share(&mut region, &mut self.scope);
        Ok(thread::build(region))
    }
}

pub(crate) fn plan_all(environment: &Environment, rules: &[&Checked]) -> Option<Joined> {
    let mut planner = Planner::speculative(environment, rules.first()?);
    planner.scope.input(0);
    let mut graphs = Vec::new();
    let (mut group, mut nodes) = (Vec::new(), 0);
    for &rule in rules {
        let size = size(rule.root())?;
        if nodes + size > MAX_NODES {
            graphs.push(planner.graph_of_all(&std::mem::take(&mut group)).ok()?);
            nodes = 0;
        }
        group.push((rule, rule.root()));
        nodes += size;
    }
    let mut start = planner.graph_of_all(&group).ok()?;
    if !graphs.is_empty() {
        let term = |graph| Term { test: Test::Operand(Operand::node(graph)), cost: 0 };
        let all = Chain::<false>(graphs.into_iter().chain([start]).map(term).collect());
        start = Edge::asking(Test::Operand(Operand::node(all)));
    }
    let is_joinable = planner.is_pure && planner.scope.into_inputs().len() == 1;
    is_joinable.then_some(Joined { start, prepaid: planner.prepaid })
}
