//! Giving variables their slots.

use crate::context::REGISTERS;
use crate::node::binding::Bound;

pub enum Local {
    Slot(usize),
    Lazy(Bound),
}

#[derive(Default)]
pub struct Scope<'t> {
    /// The variables of the enclosing macros, innermost last.
    pub locals: Vec<(&'t str, Local)>,
    /// Slots of loops that have ended.
    pub free: Vec<usize>,
    slots: usize,
    inputs: Vec<(usize, usize)>,
}

impl Scope<'_> {
    pub fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|(local, _)| *local == name).map(|(_, local)| local)
    }

    fn new_slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    pub fn take_slot(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| self.new_slot())
    }

    /// A slot that nothing else ever has, if a register is left.
    pub fn spare_slot(&mut self) -> Option<usize> {
        (self.slots < REGISTERS).then(|| self.new_slot())
    }

    /// The slot of the environment's variable number `variable`. No loop ever shares it.
    pub fn input(&mut self, variable: usize) -> usize {
        if let Some(&(_, slot)) = self.inputs.iter().find(|(known, _)| *known == variable) {
            return slot;
        }
        let slot = self.new_slot();
        self.inputs.push((variable, slot));
        slot
    }

    pub fn into_inputs(self) -> Box<[(usize, usize)]> {
        self.inputs.into()
    }
}
