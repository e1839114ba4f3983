//! Finding the definition that each `use` names.

use std::sync::Arc;

use kcel_openapi::ReadError;

use super::read::{MAX_BLOCKS, MAX_DEPTH, too_large};
use super::{Fault, RuleSet};
use crate::block::{Block, NamedBlock, Use, suggestion};
use crate::catalogue::Catalogue;

impl RuleSet {
    /// Links `block`, which is its own, and the definitions that this uses. Those are looked for in
    /// itself, in `others`, where the later of two with one name counts, and in the built-in rule sets.
    pub fn link(
        &self,
        block: &Block,
        catalogue: &Catalogue,
        others: &[RuleSet],
    ) -> Result<(), Fault> {
        Linker { others, catalogue, open: Vec::new(), blocks: 0 }.block(block, self, 0)
    }
}

struct Linker<'s> {
    others: &'s [RuleSet],
    catalogue: &'s Catalogue,
    /// The definitions that are being linked.
    open: Vec<Arc<NamedBlock>>,
    blocks: usize,
}

impl<'s> Linker<'s> {
    /// `home` is the rule set that the block was written in.
    fn block(&mut self, block: &Block, home: &'s RuleSet, depth: usize) -> Result<(), Fault> {
        if !block.is_for(self.catalogue.release()) {
            return Ok(());
        }
        if let Some(used) = &block.used {
            let fault = |message| (block.source, ReadError::new(block.location.clone(), message));
            let (set, definition) = self.find(used, home).map_err(fault)?;
            // A built-in definition is sound, and of a bounded size.
            if let Some(set) = set {
                self.open.push(definition.clone());
                self.block(&definition.block, set, depth)?;
                self.open.pop();
            }
            _ = used.target.set(Ok(definition));
            return Ok(());
        }
        self.blocks += 1;
        if depth > MAX_DEPTH || self.blocks > MAX_BLOCKS {
            return Err((block.source, too_large(block.location.clone())));
        }
        block.parts.iter().try_for_each(|part| self.block(part, home, depth + 1))
    }

    /// With its rule set, unless it is built in.
    #[inline(never)]
    fn find(
        &self,
        used: &Use,
        home: &'s RuleSet,
    ) -> Result<(Option<&'s RuleSet>, Arc<NamedBlock>), String> {
        let own = used.name.strip_prefix(&home.name).and_then(|rest| rest.strip_prefix('/'));
        let (set, name) = match own {
            Some(name) => (Some(home), name),
            None => {
                let (set, name) = used.name.split_once('/').unwrap_or_default();
                (self.others.iter().rfind(|other| other.name == set), name)
            }
        };
        let definition = match set {
            Some(set) => set.definitions.get(name).cloned().ok_or_else(|| {
                let near = suggestion(name, set.definitions.keys().map(String::as_str));
                format!("{:?} has no definition {name:?}{near}", set.name)
            })?,
            None => self
                .catalogue
                .built_in_definitions
                .ok_or("no such rule set is loaded")?
                .definition(&used.name)?,
        };
        if self.open.iter().any(|open| Arc::ptr_eq(open, &definition)) {
            return Err(format!("the definition {name:?} uses itself"));
        }
        used.check_arguments(&definition).map(|()| (set, definition))
    }
}
