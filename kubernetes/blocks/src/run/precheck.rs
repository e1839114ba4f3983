//! A first walk through an object's rules, which only finds out how far all of them hold. It keeps no
//! place and no old value, and for most objects it is the only walk.

use std::sync::Arc;

use kcel_openapi::node::Node;
use kcel_runtime::{Context, Joined};
use kcel_value::{Kind, SlotCache, Value};

use crate::block::Effect;
use crate::plan::{Plan, Planner, Reach};

/// The blocks that have rules, in the order in which they run.
pub struct Precheck {
    own: Own,
    fields: Box<[(SlotCache, Precheck)]>,
    items: Option<Box<Precheck>>,
    /// Whether there are further parts, which only the full walk can run.
    is_partial: bool,
    leads_on: bool,
}

enum Own {
    Nothing,
    Joined(Arc<Joined>),
    /// With transition rules beside them, which a create skips.
    JoinedOnCreate(Arc<Joined>),
    Other,
}

impl Own {
    #[inline(never)]
    fn of(plan: &Plan, node: &Node, planner: &Planner) -> Self {
        let (block, body) = (&*plan.block, plan.body(node, planner));
        let is_simple = body.frames.is_empty()
            && body.when.is_none()
            && body.checks.is_none()
            && body.call.is_none()
            && block.during.is_empty()
            && block.not_during.is_empty()
            && !block.ratchets
            && !block.unchecked;
        if !is_simple || block.rules.is_empty() {
            return if is_simple { Self::Nothing } else { Self::Other };
        }
        let rules = plan.rules(body, planner);
        let mut apart = rules.all.iter().filter(|rule| !rule.joined);
        match rules.joined.clone() {
            Some(joined) if rules.apart == 0 => Self::Joined(joined),
            Some(joined) if apart.all(|rule| rule.needs_old()) => Self::JoinedOnCreate(joined),
            _ => Self::Other,
        }
    }
}

/// How far a walk got.
pub(super) struct Progress<'c, 'a> {
    cx: &'c mut Context<'a>,
    is_create: bool,
    /// The blocks whose rules held, and what those cost together.
    pub blocks: usize,
    pub cost: u64,
}

impl<'c, 'a> Progress<'c, 'a> {
    /// The whole walk is held to the limit of one rule, so none of its rules can pass that.
    pub fn new(cx: &'c mut Context<'a>, is_create: bool) -> Self {
        Joined::begin(cx);
        Self { cx, is_create, blocks: 0, cost: 0 }
    }
}

impl Precheck {
    /// This compiles as much of the plan as it covers.
    pub fn of(plan: &Plan, node: &Node, planner: &Planner) -> Self {
        let own = Own::of(plan, node, planner);
        let parts =
            if matches!(own, Own::Other) { &[][..] } else { &plan.body(node, planner).parts };
        let (mut fields, mut items) = (Vec::new(), None);
        for part in parts {
            match part.reach {
                _ if part.minds_absence() || part.block.has(Effect::MindsRemoval) => break,
                Reach::Field(Some(slot)) => {
                    let cache = SlotCache::default();
                    node.layout.iter().for_each(|layout| cache.remember(layout, slot));
                    fields.push((cache, Self::of(part, node.part(Some(slot)), planner)));
                }
                Reach::Items if parts.len() == 1 => {
                    items = Some(Box::new(Self::of(part, node.part(None), planner)));
                }
                _ => break,
            }
        }
        let is_partial = fields.len() + usize::from(items.is_some()) < parts.len();
        Self { own, fields: fields.into(), items, is_partial, leads_on: !parts.is_empty() }
    }

    /// Whether it got to the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn at<'a>(&'a self, value: Value<'a>, progress: &mut Progress<'_, 'a>) -> bool {
        if matches!(value.kind(), Kind::Absent | Kind::Null) {
            return true;
        }
        let joined = match &self.own {
            Own::Nothing => return self.below(value, progress),
            Own::Joined(joined) => joined,
            Own::JoinedOnCreate(joined) if progress.is_create => joined,
            _ => return false,
        };
        if !joined.hold_too(progress.cx, value) {
            return false;
        }
        progress.blocks += 1;
        progress.cost = progress.cx.cost();
        !self.leads_on || self.below(value, progress)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn below<'a>(&'a self, value: Value<'a>, progress: &mut Progress<'_, 'a>) -> bool {
        match (&self.items, value.as_items()) {
            (Some(precheck), Some(items)) => precheck.each(items, progress),
            _ => self.fields(value, progress),
        }
    }

    #[inline(never)]
    fn each<'a>(&'a self, items: &[Value<'a>], progress: &mut Progress<'_, 'a>) -> bool {
        for &item in items {
            if !self.at(item, progress) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn fields<'a>(&'a self, object: Value<'a>, progress: &mut Progress<'_, 'a>) -> bool {
        for (cache, precheck) in &self.fields {
            match cache.get(object) {
                Some(field) if precheck.at(field, progress) => {}
                _ => return false,
            }
        }
        !self.is_partial
    }
}
