//! A place in an object, with all that must hold for a block to run there.
//!
//! Until it is known where an expression will run, it names the values on the way by [`Symbol`]s.

use std::sync::Arc;

use kcel_blocks::block::Operation;
use kcel_lower::Term;
use kcel_openapi::{CelType, Schema};
use kcel_status::Segment;
use kcel_value::Type;

/// Whether the request is a delete.
pub(crate) const DELETES: &str = "@deletes";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Root,
    Field(String),
    Key(String),
    Item,
    Value,
}

impl Step {
    pub fn name(&self) -> Option<&str> {
        if let Self::Field(name) | Self::Key(name) = self { Some(name) } else { None }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Self::Item | Self::Value)
    }
}

#[derive(Clone)]
pub(crate) struct Level<'p> {
    pub step: Step,
    pub schema: &'p Schema,
    /// `None` where a server runs no rule.
    pub self_type: Option<Arc<CelType>>,
}

/// Something about the value at some depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Symbol {
    /// Whether it is there and not null.
    Has,
    Own,
    /// Whether it has a correlated old value.
    Had,
    Old,
    /// Its index or key.
    Key,
}

impl Symbol {
    const ALL: [Self; 5] = [Self::Has, Self::Own, Self::Had, Self::Old, Self::Key];

    pub fn name(self, depth: usize) -> String {
        format!("@{self:?}.{depth}")
    }

    pub fn at(self, depth: usize) -> Term {
        let ty = if matches!(self, Self::Has | Self::Had) { Type::Bool } else { Type::Dyn };
        Term::ident(self.name(depth)).typed(ty)
    }

    pub fn named(name: &str) -> Option<(Self, usize)> {
        let depth = name.rsplit_once('.')?.1.parse().ok()?;
        Some((Self::ALL.into_iter().find(|it| it.name(depth) == name)?, depth))
    }
}

/// A `when`, or what `ratchet` asks.
#[derive(Clone)]
pub(crate) struct Condition {
    pub depth: usize,
    pub test: Term,
    /// Whether it reads the value, and so does not hold where there is none.
    pub is_when: bool,
}

/// A step of the field that errors name.
#[derive(Clone)]
pub(crate) enum Shown {
    Fixed(Segment),
    /// The index or key at this depth.
    Each(usize),
}

#[derive(Clone)]
pub(crate) struct Place<'p> {
    /// From the root down.
    pub levels: Vec<Level<'p>>,
    pub conditions: Vec<Condition>,
    pub operations: Vec<Operation>,
    pub shown: Vec<Shown>,
}

impl<'p> Place<'p> {
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn level(&self) -> &Level<'p> {
        &self.levels[self.depth()]
    }

    pub fn own(&self) -> Term {
        self.value(Symbol::Own, self.depth())
    }

    /// [`Symbol::Own`] or [`Symbol::Old`], with its type.
    pub fn value(&self, symbol: Symbol, depth: usize) -> Term {
        let ty = self.levels[depth].self_type.as_ref().map_or(Type::Dyn, |it| it.ty.clone());
        symbol.at(depth).typed(ty)
    }

    pub fn key(&self, depth: usize) -> Term {
        match &self.levels[depth].step {
            Step::Field(name) | Step::Key(name) => name.as_str().into(),
            Step::Item => Symbol::Key.at(depth).typed(Type::Int),
            _ => Symbol::Key.at(depth).typed(Type::String),
        }
    }

    pub fn push(&mut self, level: Level<'p>) {
        self.shown.push(match &level.step {
            Step::Field(name) => Shown::Fixed(Segment::Field(name.clone())),
            Step::Key(name) => Shown::Fixed(Segment::Key(name.clone())),
            _ => Shown::Each(self.levels.len()),
        });
        self.levels.push(level);
    }

    /// The steps to a depth, with `*` for each item or value.
    pub fn steps(&self, depth: usize) -> Vec<String> {
        self.levels[1..=depth].iter().map(|it| it.step.name().unwrap_or("*").to_owned()).collect()
    }

    /// The deepest place that must be there for a missing value here to count. An absent map is an
    /// empty one.
    pub fn owner(&self) -> usize {
        let depth = self.depth();
        match self.level().step {
            Step::Key(_) if self.levels[depth - 1].step.name().is_some() => depth - 2,
            _ => depth.saturating_sub(1),
        }
    }

    /// The deepest place on the way that can have a correlated old value.
    pub fn last_correlated(&self) -> usize {
        let is_unpaired =
            |pair: &[Level<'_>]| pair[1].step == Step::Item && list_keys(pair[0].schema).is_empty();
        self.levels.windows(2).position(is_unpaired).unwrap_or(self.depth())
    }
}

/// Empty unless it is a map list.
pub(crate) fn list_keys(list: &Schema) -> &[String] {
    if list.list_type.as_deref() == Some("map") { &list.list_map_keys } else { &[] }
}
