//! Where in an object a walk has got to.

use std::cell::Cell;

use kcel_openapi::correlate::{identical, unchanged};
use kcel_openapi::node::{Node, Role};
use kcel_status::{Path, Segment, SegmentRef};
use kcel_value::{Arena, Meter, Stop, Value, work};

use crate::plan::{Plan, Reach};

/// A value, the old value that is correlated with it, and the steps that lead there.
pub struct Cursor<'p, 'a> {
    parent: Option<&'p Cursor<'p, 'a>>,
    pub step: Option<SegmentRef<'a>>,
    /// Whether the step stands for any item or key.
    is_each: bool,
    pub node: &'a Node,
    pub value: Value<'a>,
    pub old: Option<Value<'a>>,
    unchanged: Cell<Option<bool>>,
    /// The members of a union here that the block in hand passes over.
    surplus: Option<&'a &'a [&'a str]>,
}

impl<'p, 'a> Cursor<'p, 'a> {
    #[inline(always)]
    pub fn root(node: &'a Node, value: Value<'a>, old: Option<Value<'a>>) -> Self {
        Self {
            parent: None,
            step: None,
            is_each: false,
            node,
            value,
            old,
            unchanged: Cell::new(None),
            surplus: None,
        }
    }

    #[inline(always)]
    pub fn child(
        &'p self,
        step: SegmentRef<'a>,
        node: &'a Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
    ) -> Self {
        Self { parent: Some(self), step: Some(step), ..Self::root(node, value, old) }
    }

    /// An item of a list, or a value of a map.
    #[inline(always)]
    pub fn element(
        &'p self,
        step: SegmentRef<'a>,
        value: Value<'a>,
        old: Option<Value<'a>>,
    ) -> Self {
        Self { is_each: true, ..self.child(step, self.node.part(None), value, old) }
    }

    /// The property or key that `part` is for. It is absent if the value lacks it.
    #[inline(always)]
    pub fn member(&'p self, part: &'a Plan) -> Self {
        let name = part.name();
        let (step, slot) = match part.reach {
            Reach::Field(slot) => (SegmentRef::Field(name), slot),
            _ => (SegmentRef::Key(name), None),
        };
        let read = |owner: Value<'a>| {
            slot.map_or_else(|| owner.field(name), |slot| self.node.field_of(owner, slot))
        };
        self.child(
            step,
            self.node.part(slot),
            read(self.value).unwrap_or(Value::ABSENT),
            self.old.and_then(read),
        )
    }

    /// The same place, once its value has been changed.
    #[inline(always)]
    pub fn with(&self, value: Value<'a>) -> Self {
        Self { value, unchanged: Cell::new(None), ..*self }
    }

    /// The same place, for a block whose union passes over these members.
    pub fn without(&self, surplus: &'a &'a [&'a str]) -> Self {
        Self { surplus: Some(surplus), unchanged: self.unchanged.clone(), ..*self }
    }

    #[inline(always)]
    pub fn has_surplus(&self) -> bool {
        self.surplus.is_some()
    }

    #[inline(always)]
    pub fn passes_over(&self, member: &Plan) -> bool {
        self.surplus.is_some_and(|surplus| surplus.contains(&member.name()))
    }

    #[inline(always)]
    pub fn is_missing(&self) -> bool {
        self.value.is_absent() || self.value.is_null()
    }

    /// Whether it is missing only because an object above it is. An absent map is an empty one.
    pub fn is_orphan(&self) -> bool {
        let in_missing = |cursor: &Self| {
            matches!(cursor.step, Some(SegmentRef::Field(_)))
                && cursor.parent.is_some_and(Self::is_missing)
        };
        self.is_missing() && self.ancestry().any(in_missing)
    }

    /// What was stored here, which is absent if only its owner was. A new item has no owner.
    pub fn stored(&self) -> Option<Value<'a>> {
        let owner = self.parent.filter(|_| !matches!(self.step, Some(SegmentRef::Index(_))));
        self.old.or_else(|| owner?.old.map(|_| Value::ABSENT))
    }

    /// Whether the stored object has this string here, or at other indexes of the same lists.
    pub fn was_stored(&self, meter: &Meter<'_>) -> Result<bool, Stop> {
        let mut found = Vec::from_iter(self.ancestry().last().and_then(|root| root.old));
        for segment in self.path().segments() {
            found = match segment {
                Segment::Field(name) | Segment::Key(name) => {
                    found.iter().filter_map(|owner| owner.field(name)).collect()
                }
                Segment::Index(_) => {
                    found.iter().filter_map(|list| list.as_items()).flatten().copied().collect()
                }
            };
            meter.spend(found.iter().map(|&value| 3 + work::of_text(value)).sum())?;
        }
        Ok(found.iter().any(|old| old.as_str() == self.value.as_str()))
    }

    /// This place, and those above it.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |cursor| cursor.parent)
    }

    pub fn top(&self) -> &Self {
        self.ancestry().last().unwrap_or(self)
    }

    /// The value at the same place in another object.
    pub fn within(&self, root: Value<'a>) -> Option<Value<'a>> {
        let Some((parent, step)) = self.parent.zip(self.step) else { return Some(root) };
        match (parent.within(root)?, step) {
            (list, SegmentRef::Index(index)) => list.as_items()?.get(index).copied(),
            (owner, SegmentRef::Field(name) | SegmentRef::Key(name)) => owner.field(name),
        }
    }

    pub fn depth(&self) -> usize {
        self.ancestry().count() - 1
    }

    pub fn path(&self) -> Path {
        let mut steps = Vec::with_capacity(self.depth());
        steps.extend(self.ancestry().filter_map(|cursor| cursor.step));
        steps.into_iter().rev().map(Segment::from).collect()
    }

    /// The node of the schema, such as `spec.rules[*]`; empty for the root.
    pub fn node_name(&self) -> String {
        let mut name = self.parent.map(Self::node_name).unwrap_or_default();
        match self.step {
            _ if self.is_each => name.push_str("[*]"),
            Some(SegmentRef::Field(own) | SegmentRef::Key(own)) => {
                name.extend([if name.is_empty() { "" } else { "." }, own])
            }
            _ => {}
        }
        name
    }

    /// Whether a CRD's ratcheting forgives a failure here: the value is unchanged, or if it has no old
    /// value the nearest one above that has. The root holds the metadata, and so is never unchanged.
    pub fn is_forgiven(&self, arena: &'a Arena) -> bool {
        let Some((cursor, old)) = self.ancestry().find_map(|cursor| Some((cursor, cursor.old?)))
        else {
            return false;
        };
        let Some(parent) = cursor.parent else { return false };
        let is_type_name = cursor.node.role == Role::TypeName && parent.parent.is_none();
        !is_type_name && cursor.compared(|| unchanged(cursor.node, cursor.value, old, arena))
    }

    /// The same for `ratchet` in a rule set, where a field that stays absent is unchanged too.
    pub fn is_unchanged(&self) -> bool {
        let stored = self.ancestry().find_map(|cursor| Some((cursor, cursor.stored()?)));
        stored.is_some_and(|(cursor, old)| cursor.compared(|| identical(cursor.value, old)))
    }

    fn compared(&self, compare: impl FnOnce() -> bool) -> bool {
        let answer = self.unchanged.get().unwrap_or_else(compare);
        self.unchanged.set(Some(answer));
        answer
    }
}
