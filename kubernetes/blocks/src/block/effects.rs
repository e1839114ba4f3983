//! What a block and those below it can do, so that a pass over an object leaves out the rest.

use std::sync::atomic::{AtomicU16, Ordering};

use kcel_openapi::node::{Force, Published, Selector};
use kcel_value::Release;

use super::{Block, Operation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// A `default` that no `when` stands above.
    ConstantDefault,
    /// Any other default.
    ComputedDefault,
    /// `set` or `droppedWithout`.
    Change,
    AnyDefault,
    /// A `default` for this very place.
    OwnDefault,
    /// A check with something to say where there is no value.
    MindsAbsence,
    /// An `immutable` on this place, or on a field that goes with it.
    MindsRemoval,
    /// A `during` that has `delete`.
    JudgesDelete,
}

/// Two bits for each effect: whether it has been worked out, and the answer.
#[derive(Debug, Default)]
pub struct Known(AtomicU16);

impl Block {
    #[inline]
    pub fn has(&self, effect: Effect) -> bool {
        let shift = 2 * effect as u16;
        match self.effects.0.load(Ordering::Relaxed) >> shift & 3 {
            0 => {
                let answer = self.work_out(effect);
                self.effects.0.fetch_or((2 | u16::from(answer)) << shift, Ordering::Relaxed);
                answer
            }
            known => known == 3,
        }
    }

    /// Whether its `when` stands above its defaults and `set` too.
    #[inline]
    pub fn changes_conditionally(&self) -> bool {
        !(self.when.is_empty() || self.always_changes)
    }

    #[cold]
    fn work_out(&self, effect: Effect) -> bool {
        if let Some([own, all]) =
            self.used.as_ref().and_then(|used| used.built_in?.keys(&used.name))
        {
            // It may be said to have an effect that it lacks, which only costs a visit.
            return match effect {
                Effect::ConstantDefault => all.contains(&"default"),
                Effect::ComputedDefault => all.contains(&"computedDefaults"),
                Effect::AnyDefault => all.contains(&"default") || all.contains(&"computedDefaults"),
                Effect::Change => all.contains(&"set") || all.contains(&"droppedWithout"),
                Effect::OwnDefault => own.contains(&"default"),
                Effect::MindsAbsence => own.contains(&"required") || own.contains(&"immutable"),
                Effect::MindsRemoval => all.contains(&"immutable"),
                Effect::JudgesDelete => false,
            };
        }
        let below = |effect| self.children().any(|child| child.has(effect));
        let here = || self.children().filter(|child| child.step.is_none());
        let keywords = self.keywords.as_deref();
        match effect {
            Effect::AnyDefault => {
                self.default.is_some() || !self.computed_defaults.is_empty() || below(effect)
            }
            Effect::ConstantDefault => {
                !self.changes_conditionally() && (self.default.is_some() || below(effect))
            }
            Effect::ComputedDefault if self.changes_conditionally() => self.has(Effect::AnyDefault),
            Effect::ComputedDefault => !self.computed_defaults.is_empty() || below(effect),
            Effect::Change => {
                !self.assignments.is_empty() || self.dropped_without.is_some() || below(effect)
            }
            Effect::JudgesDelete => self.during.contains(&Operation::Delete) || below(effect),
            Effect::OwnDefault => self.default.is_some() || here().any(|child| child.has(effect)),
            Effect::MindsAbsence => {
                keywords.is_some_and(|it| it.required.is_some() || it.immutable.is_some())
                    || here().any(|child| child.has(effect))
            }
            Effect::MindsRemoval => {
                let mut fields = self.children().filter(|child| child.step != Some(Selector::Each));
                keywords.is_some_and(|it| it.immutable.is_some()) || fields.any(|it| it.has(effect))
            }
        }
    }

    /// Each `relax` and `enforce`, with its path. The later counts, so longer paths come last.
    pub fn amendments(&self, release: Release) -> Vec<(Vec<Selector>, Published, Force)> {
        let mut found = Vec::new();
        self.find_amendments(release, &mut Vec::new(), &mut found);
        found.sort_by_key(|(path, ..)| path.len());
        found
    }

    fn find_amendments(
        &self,
        release: Release,
        path: &mut Vec<Selector>,
        found: &mut Vec<(Vec<Selector>, Published, Force)>,
    ) {
        // Built-in definitions have none, and so need not be read for this.
        if !self.is_for(release) || self.used.is_some() && self.is_built_in() {
            return;
        }
        let length = path.len();
        path.extend(self.step.clone());
        found.extend(self.published.iter().map(|&(keyword, force)| (path.clone(), keyword, force)));
        self.children().for_each(|child| child.find_amendments(release, path, found));
        path.truncate(length);
    }
}
