//! What a pass over an object does in a block, as one list. Groups and definitions that only hold
//! further blocks are spliced into it, and what the pass would have nothing to do in is left out.

use std::sync::{Arc, OnceLock};

use kcel_openapi::node::Node;
use kcel_parser::operators::AND;
use kcel_value::{Release, Value, escape};

use super::{Body, Call, NO_SLOT, Plan, Planner, Reach, Rules, once};
use crate::block::{Block, Effect, Operations};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// The defaults that are computed, or that stand below a `when`.
    Default,
    /// `set` and `droppedWithout`.
    Change,
    Check,
}

/// Each pass's steps through one block, planned when it first gets there.
pub(super) type Passes = [OnceLock<Box<[Step]>>; 3];

#[derive(Clone)]
pub struct Step {
    /// The slot that must be filled for there to be anything to do, or else `NO_SLOT`.
    needs: usize,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    Rules(Arc<Rules>),
    Enter(Entry),
}

/// The way into a block below, or into one at the same place.
#[derive(Clone)]
pub struct Entry {
    pub plan: Arc<Plan>,
    pub reach: Reach,
    /// That of a field, or else `NO_SLOT`.
    pub slot: usize,
    pub operations: Operations,
    /// Whether the pass has something to do there without a value.
    pub minds_absence: bool,
    /// The same, if there is a stored value.
    pub minds_removal: bool,
    /// Whether it takes an absent map for an empty one, to give it computed defaults.
    pub fills_map: bool,
}

impl Step {
    /// Whether it is for a field that an object with these slots lacks, as most steps are.
    #[inline(always)]
    pub fn is_needless(&self, slots: &[Value<'_>]) -> bool {
        slots.get(self.needs).is_some_and(|field| field.is_absent())
    }

    fn entering(entry: Entry) -> Self {
        let needs = if entry.needs_value() { entry.slot } else { NO_SLOT };
        Self { needs, action: Action::Enter(entry) }
    }
}

impl Entry {
    /// Whether there is nothing to do unless the object has a value there.
    #[inline(always)]
    pub(super) fn needs_value(&self) -> bool {
        !(self.minds_absence | self.minds_removal | self.fills_map)
    }

    pub fn of(plan: &Arc<Plan>, pass: Pass) -> Self {
        let block = &*plan.block;
        Self {
            plan: plan.clone(),
            reach: plan.reach,
            slot: if let Reach::Field(Some(slot)) = plan.reach { slot } else { NO_SLOT },
            fills_map: pass == Pass::Default && plan.fills_map() && !block.has(Effect::OwnDefault),
            operations: block.operations(),
            minds_absence: match pass {
                Pass::Default => block.has(Effect::OwnDefault),
                Pass::Change => false,
                Pass::Check => plan.minds_absence(),
            },
            minds_removal: pass == Pass::Check && block.has(Effect::MindsRemoval),
        }
    }
}

impl Pass {
    /// What a block must have for a pass that changes the object to enter it.
    #[inline]
    pub fn effect(self) -> Effect {
        if self == Self::Change { Effect::Change } else { Effect::ComputedDefault }
    }

    /// Whether it may have something to do in a block, or below it.
    pub fn concerns(self, block: &Block, release: Release) -> bool {
        block.is_for(release)
            && match self {
                Self::Check => !block.unchecked,
                _ if !block.has(self.effect()) => false,
                Self::Default => true,
                Self::Change => {
                    block.changes_itself(release)
                        || block.used.is_some()
                        || block.parts.iter().any(|part| self.concerns(part, release))
                }
            }
    }

    /// Whether a block itself has something for it, other than keywords.
    pub(super) fn acts_in(self, block: &Block, release: Release) -> bool {
        match self {
            Self::Default => block.default.is_some() || !block.computed_defaults.is_empty(),
            Self::Change => block.changes_itself(release),
            Self::Check => !block.rules.is_empty(),
        }
    }

    pub(super) fn heeds_when(self, block: &Block) -> bool {
        if self == Self::Check { !block.when.is_empty() } else { block.changes_conditionally() }
    }

    /// Whether entering a block is no more than taking its steps.
    pub(super) fn only_steps(self, block: &Block, body: &Body, release: Release) -> bool {
        let binds = |call: &Result<Call, String>| !matches!(call, Ok(Call { arguments: None, .. }));
        let acts = match self {
            Self::Check => {
                block.unchecked || block.ratchets || block.is_renamed() || body.checks.is_some()
            }
            _ => self.acts_in(block, release),
        };
        !acts && body.frames.is_empty() && !self.heeds_when(block) && !body.call.iter().any(binds)
    }
}

impl Plan {
    /// All that comes after the block's keywords, but for a call with arguments.
    #[inline(always)]
    pub fn steps<'p>(
        &self,
        body: &'p Body,
        pass: Pass,
        node: &Node,
        planner: &Planner,
    ) -> &'p [Step] {
        once::<Box<_>>(&body.passes[pass as usize], move || {
            self.plan_steps(body, pass, node, planner)
        })
    }

    #[cold]
    #[inline(never)]
    fn plan_steps(&self, body: &Body, pass: Pass, node: &Node, planner: &Planner) -> Box<[Step]> {
        let mut steps = Vec::new();
        if pass == Pass::Check && !self.block.rules.is_empty() {
            let action = Action::Rules(self.rules(body, planner).clone());
            steps.push(Step { needs: NO_SLOT, action });
        }
        let call = body.call.iter().flatten().filter(|call| call.arguments.is_none());
        for part in call.map(|call| &call.callee).chain(&body.parts) {
            if part.reach == Reach::Nowhere || !pass.concerns(&part.block, planner.release) {
                continue;
            }
            // One that is only for some operations is not compiled until one of those comes.
            let is_certain = part.reach == Reach::Here && part.block.during_is_inherited();
            match is_certain.then(|| part.body(node, planner)) {
                Some(inner) if inner.only_steps(pass) => {
                    steps.extend_from_slice(part.steps(inner, pass, node, planner));
                }
                inner => {
                    let step = Step::entering(Entry::of(part, pass));
                    let inner = inner.filter(|_| pass.heeds_when(&part.block));
                    let needs = inner.and_then(|inner| tested_slot(inner, node));
                    steps.push(Step { needs: needs.unwrap_or(step.needs), ..step });
                }
            }
        }
        steps.into()
    }
}

/// That of `field`, if a block's `when` starts with `has(self.field)` and is false without it.
fn tested_slot(body: &Body, node: &Node) -> Option<usize> {
    let mut first = body.when.as_ref()?.as_ref().ok()?.checked.root();
    while let Some(call) = first.as_call().filter(|call| call.function == AND) {
        first = call.args.first()?;
    }
    let has =
        first.as_select().filter(|it| it.test_only && it.operand.as_ident() == Some("self"))?;
    node.slot(&escape::unescape(&has.field)?)
}
