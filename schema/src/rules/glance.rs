//! A first walk through an object's rules, which only finds out how far all of them hold. It keeps no
//! place and no twin, and for most objects it is the only walk.

use std::sync::Arc;

use kcel_runtime::{Context, Joined};
use kcel_value::{Kind, SlotCache, Value};

use crate::node::Node;

/// The parts of a schema that have rules, in the order in which they run.
pub(super) struct Glance {
    own: Own,
    fields: Box<[(SlotCache, Glance)]>,
    items: Option<Box<Glance>>,
    in_values: bool,
    leads_on: bool,
}

enum Own {
    Nothing,
    Joined(Arc<Joined>),
    /// With transition rules beside them, which a create skips.
    JoinedOnCreate(Arc<Joined>),
    Other,
}

/// How far a walk got.
pub(super) struct Progress<'c, 'a> {
    cx: &'c mut Context<'a>,
    is_create: bool,
    /// The nodes whose rules held, and what those cost together.
    pub nodes: usize,
    pub cost: u64,
}

impl<'c, 'a> Progress<'c, 'a> {
    /// The whole walk is held to the limit of one rule, so none of its rules can pass that.
    pub fn new(cx: &'c mut Context<'a>, is_create: bool) -> Self {
        Joined::begin(cx);
        Self { cx, is_create, nodes: 0, cost: 0 }
    }
}

impl Glance {
    pub fn of(node: &Node) -> Option<Self> {
        let rules = node.rules.as_deref()?;
        let apart = || rules.rules.iter().filter(|rule| !rule.joined);
        let own = match rules.joined.clone().filter(|_| rules.variables.is_none()) {
            _ if !rules.has_own() => Own::Nothing,
            Some(joined) if rules.apart == 0 => Own::Joined(joined),
            Some(joined) if apart().all(|rule| rule.needs_old()) => Own::JoinedOnCreate(joined),
            _ => Own::Other,
        };
        let mut fields = Vec::new();
        for &slot in &rules.fields {
            let cache = SlotCache::default();
            node.layout.iter().for_each(|layout| cache.remember(layout, slot));
            fields.extend(Self::of(&node.fields[slot]).map(|glance| (cache, glance)));
        }
        let items = node.items.as_deref().and_then(Self::of).map(Box::new);
        let leads_on = !fields.is_empty() || items.is_some() || rules.in_values;
        Some(Self { own, fields: fields.into(), items, in_values: rules.in_values, leads_on })
    }

    /// Whether it got to the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at<'a>(&'a self, value: Value<'a>, progress: &mut Progress<'_, 'a>) -> bool {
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
        progress.nodes += 1;
        progress.cost = progress.cx.cost();
        !self.leads_on || self.below(value, progress)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn below<'a>(&'a self, value: Value<'a>, progress: &mut Progress<'_, 'a>) -> bool {
        match (&self.items, value.as_items()) {
            (Some(glance), Some(items)) => glance.each(items, progress),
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
        for (cache, glance) in &self.fields {
            match cache.get(object) {
                Some(field) if glance.at(field, progress) => {}
                _ => return false,
            }
        }
        !self.in_values
    }
}
