//! A condition as a graph of small operations, each of which jumps straight to the next.
//!
//! A graph has no way to carry an error. At the first one it bails out, and the program
//! starts again with its baseline plan. An operation handles the usual values in place, and asks the
//! planned node that it stands for about all others.
//!
//! The meter travels as an argument; the context has it only outside a graph. The jumps are calls in
//! tail position, which an unoptimised build keeps on the stack, so the planner bounds a graph's size.

mod check;
mod guarded;
mod loops;
mod shared;
mod source;
mod stages;

use std::sync::Arc;

use kcel_value::Value;

pub use self::check::{Bounds, Check};
pub use self::guarded::{Guard, Guarded};
pub use self::loops::Loop;
pub use self::shared::Scanner;
pub use self::source::{Key, Source};
pub use self::stages::{Stage, Stages};
use crate::node::comparison::Text;
use crate::node::{Node, Test};
use crate::{Context, Outcome};

type Run = for<'a> fn(&'a Op, &mut Context<'a>, u64) -> Outcome<'a>;

/// The way to an operation, or out of the graph, with the fixed cost of all that it passes or leads to.
#[derive(Clone, Default)]
pub struct Edge {
    pub to: Option<Arc<Op>>,
    pub cost: u64,
    /// The graph's result, if this is a way out.
    pub answer: bool,
}

impl Edge {
    /// A graph of one planned test.
    pub fn asking(test: Test) -> Self {
        let exits = [false, true].map(|answer| Self { answer, ..Self::default() });
        Op::new(Source::nowhere(), Opcode::Planned, Some(Arc::new(test)), exits).into()
    }

    #[inline(always)]
    fn follow<'a>(&'a self, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
        let cost = cost.wrapping_add(self.cost);
        match &self.to {
            Some(op) => (op.run)(op, cx, cost),
            None => {
                cx.cost = cost;
                Ok(Value::bool(self.answer))
            }
        }
    }
}

impl From<Op> for Edge {
    fn from(op: Op) -> Self {
        Self { to: Some(Arc::new(op)), ..Self::default() }
    }
}

impl Node for Edge {
    #[inline]
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.follow(cx, cx.cost)
    }
}

pub struct Op {
    run: Run,
    /// From false and from true. An operation that tests nothing takes the first.
    exits: [Edge; 2],
    /// Whether both exits leave the graph, with different answers.
    is_last: bool,
    subject: Source,
    opcode: Opcode,
    /// The whole test, or a loop's range, as the baseline plan has it.
    planned: Option<Arc<Test>>,
}

/// What an operation does with its subject.
#[derive(Clone)]
pub enum Opcode {
    /// Nothing: the planned test does it all.
    Planned,
    Check(Check),
    Loop(Loop),
    /// Takes the way of the text that it is.
    Switch(Box<[(Text, Edge)]>),
    /// Puts it in a slot, for several others to start from.
    Store(usize),
    /// Tests its presence, and puts it in a slot for the next operation to start from.
    Descend(usize),
    /// Puts in a slot which of several texts it contains.
    Scan(Arc<Scanner>, usize),
}

impl Op {
    pub fn new(
        subject: Source,
        mut opcode: Opcode,
        planned: Option<Arc<Test>>,
        exits: [Edge; 2],
    ) -> Self {
        let run = match &mut opcode {
            Opcode::Planned => ask_planned,
            Opcode::Check(check) => check.runner(&subject),
            Opcode::Loop(looping) => looping.runner(),
            Opcode::Switch(_) => shared::switch::<source::Cached>,
            Opcode::Store(_) => shared::store::<source::Cached>,
            Opcode::Descend(_) if subject.names() < subject.keys.len() => {
                shared::descend::<source::Search>
            }
            Opcode::Descend(_) if subject.keys.len() == 1 => shared::descend::<source::OneName>,
            Opcode::Descend(_) => shared::descend::<source::Names>,
            Opcode::Scan(..) => shared::scan::<source::Cached>,
        };
        let [no, yes] = &exits;
        let is_last = no.to.is_none() && yes.to.is_none() && no.answer != yes.answer;
        Self { run, exits, is_last, subject, opcode, planned }
    }

    #[inline(always)]
    fn leave<'a>(&'a self, answer: bool, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
        let [no, yes] = &self.exits;
        if self.is_last {
            // With no branch on the answer there is none to mispredict.
            cx.cost = cost.wrapping_add(self.exits[usize::from(answer)].cost);
            return Ok(Value::bool(answer == yes.answer));
        }
        if answer { yes.follow(cx, cost) } else { no.follow(cx, cost) }
    }
}

#[inline(never)]
fn ask_planned<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    cx.cost = cost;
    let Some(test) = &op.planned else { return Err(cx.bail_out_untyped()) };
    let answer = test.evaluate(cx).map_err(|failed| cx.bail_out(failed))?;
    op.leave(answer, cx, cx.cost)
}
