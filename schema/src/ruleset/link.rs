//! Putting a copy of each definition where it is used.

use kcel_value::Release;

use super::block::{Block, Given, Use};
use super::read::{MAX_BLOCKS, MAX_DEPTH, too_large};
use super::{Fault, Others, RuleSet, Shared, suggestion};
use crate::model::ReadError;

impl RuleSet {
    /// Its blocks for one release, with no `use` left.
    pub(super) fn link<'s>(
        &'s self,
        others: Others<'_, 's>,
        release: Release,
    ) -> Result<Block, Fault> {
        let mut root = self.root.clone();
        Linker { others, release, open: Vec::new(), blocks: 0 }.block(&mut root, self, 0)?;
        Ok(root)
    }
}

struct Linker<'o, 's> {
    others: Others<'o, 's>,
    release: Release,
    /// The definitions that are being copied.
    open: Vec<&'s Shared>,
    blocks: usize,
}

impl<'s> Linker<'_, 's> {
    /// `home` is the rule set that the block was written in.
    fn block(&mut self, block: &mut Block, home: &'s RuleSet, depth: usize) -> Result<(), Fault> {
        self.blocks += 1;
        if depth > MAX_DEPTH || self.blocks > MAX_BLOCKS {
            return Err((block.source, too_large(&block.location)));
        }
        if block.since.is_some_and(|since| self.release < since)
            || block.until.is_some_and(|until| self.release > until)
        {
            *block = Block { is_off: true, source: block.source, ..Block::default() };
        }
        block.parts.iter_mut().try_for_each(|part| self.block(part, home, depth + 1))?;
        for (position, written) in std::mem::take(&mut block.uses).iter().enumerate() {
            let (set, shared, mut copy) =
                self.copy(written, home).map_err(|error| (block.source, error))?;
            self.open.push(shared);
            self.block(&mut copy, set, depth + 1)?;
            self.open.pop();
            block.parts.insert(position, *copy);
        }
        block.parts.retain(|part| !part.is_off);
        Ok(())
    }

    #[inline(never)]
    fn copy(
        &self,
        written: &Use,
        home: &'s RuleSet,
    ) -> Result<(&'s RuleSet, &'s Shared, Box<Block>), ReadError> {
        let error = |message: String| ReadError::new(written.location.clone(), message);
        let (set, name) = match written.name.split_once('/') {
            Some((set, name)) if set == home.name => (home, name),
            Some((set, name)) => (
                (self.others)(set)
                    .ok_or_else(|| error(format!("no rule set named {set:?} is loaded")))?,
                name,
            ),
            None => (home, written.name.as_str()),
        };
        let shared = set.definitions.get(name).ok_or_else(|| {
            let near = suggestion(name, set.definitions.keys().map(String::as_str));
            error(format!("{:?} has no definition {name:?}{near}", set.name))
        })?;
        if self.open.iter().any(|open| std::ptr::eq(*open, shared)) {
            return Err(error(format!("the definition {name:?} uses itself")));
        }
        if let Some(extra) =
            written.arguments.keys().find(|key| !shared.parameters.contains_key(*key))
        {
            let near = suggestion(extra, shared.parameters.keys().map(String::as_str));
            return Err(error(format!("{name:?} has no parameter {extra:?}{near}")));
        }
        let mut copy = Box::new(shared.block.clone());
        for (parameter, default) in &shared.parameters {
            let value = written.arguments.get(parameter).unwrap_or(default);
            if value.is_null() {
                return Err(error(format!("{name:?} needs the parameter {parameter:?}")));
            }
            copy.given.push((parameter.clone(), Given::Constant(value.clone())));
        }
        Ok((set, shared, copy))
    }
}
