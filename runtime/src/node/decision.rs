//! Many rules as one graph of tests, in which a test that several rules share is made once.
//!
//! It answers only whether all of them hold. At the first that fails or is in error it gives up, and
//! the caller runs them one by one.

use kcel_value::Value;

use super::comparison::Text;
use super::selection::Path;
use super::{Node, Test};
use crate::{Context, Outcome};

/// A step to a vertex, or to an end, with the fixed cost of all that it passes or leads to.
#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    pub cost: u64,
}

impl Edge {
    pub const HOLDS: Self = Self { to: usize::MAX, cost: 0 };
    pub const GIVES_UP: Self = Self { to: usize::MAX - 1, cost: 0 };
}

pub enum Vertex {
    /// The number of a test, and the ways on from false and from true.
    Test(usize, [Edge; 2]),
    /// The number of a subject, the way on for each text that it is compared with, and that for any other.
    Switch(usize, Box<[Edge]>, Edge),
}

/// A string field that several tests compare with constants.
pub struct Subject {
    pub path: Path,
    pub texts: Vec<Text>,
}

pub struct Decision {
    pub start: Edge,
    pub vertices: Box<[Vertex]>,
    pub tests: Box<[Test]>,
    pub subjects: Box<[Option<Subject>]>,
}

impl Node for Decision {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let (mut edge, mut cost) = (&self.start, 0);
        loop {
            cost += edge.cost;
            edge = match self.vertices.get(edge.to) {
                Some(Vertex::Test(test, [no, yes])) => {
                    if self.tests[*test].evaluate(cx)? {
                        yes
                    } else {
                        no
                    }
                }
                Some(Vertex::Switch(subject, cases, other)) => {
                    let Some(Subject { path, texts }) = &self.subjects[*subject] else { break };
                    let found = path.evaluate(cx).ok().and_then(Value::as_str);
                    found
                        .and_then(|found| cases.get(Text::position(texts, found)?))
                        .unwrap_or(other)
                }
                None => break,
            };
        }
        cx.pay(cost);
        Ok(Value::bool(edge.to == Edge::HOLDS.to))
    }
}
