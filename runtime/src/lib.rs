//! Internal to kcel: the planner, evaluator and cost meter.
//!
//! Libraries state each function once, as an [`Overload`]. An [`Environment`] of libraries and
//! variables checks source text and plans it into a [`Program`], which runs in a [`Context`].

mod call;
mod context;
mod definition;
mod environment;
mod failure;
mod graph;
mod library;
mod node;
mod plan;
mod program;
mod reads;
mod trace;

pub use call::Call;
pub use context::{Context, Deferrable, RULE_COST_LIMIT};
pub use definition::{Body, Charge, Cost, Example, Overload, TextTest, body};
pub use environment::{CompileError, Environment, InterpreterVersion};
pub use failure::{Failed, Failure, FailureKind, Outcome};
pub use graph::Bounds;
pub use library::{Availability, Library};
pub use node::comparison::{Text, traversal};
pub use node::selection::Field;
pub use node::shortcut::Shortcut;
pub use plan::{Instruction, PlannedCall, Planning, Specialised};
pub use program::{Joined, Program};
pub use reads::{PathId, Reads};
pub use trace::{Iteration, TraceNode};
