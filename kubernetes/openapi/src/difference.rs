//! Where a value differs from the one that was stored.

use kcel_status::{Path, Segment};
use kcel_value::Value;

use crate::correlate::identical;
use crate::node::Node;

#[derive(Clone, Copy)]
pub struct Comparison<'c> {
    /// As Go's `Semantic.DeepEqual`, where order counts in every list and quantities are compared by
    /// their amounts. Otherwise as CEL's `==`.
    pub as_go: bool,
    /// Whether a difference at or below this path does not count.
    pub is_excused: &'c dyn Fn(&Path) -> bool,
}

impl Comparison<'_> {
    /// The first place that differs, in the order of the fields. Either value may be absent.
    pub fn first_difference(self, node: &Node, new: Value<'_>, old: Value<'_>) -> Option<Path> {
        let mut at = Path::root();
        self.differs(node, new, old, &mut at).then_some(at)
    }

    /// If they do, `at` is left at the difference.
    fn differs(self, node: &Node, new: Value<'_>, old: Value<'_>, at: &mut Path) -> bool {
        let is_nil = |one: Value<'_>| {
            let is_collection =
                one.as_items().is_some() || one.as_object().is_none() && one.as_map().is_some();
            one.is_null()
                || self.as_go && is_collection && node.go.is_some() && one.size() == Some(0)
        };
        let [new, old] = [new, old].map(|one| if is_nil(one) { Value::ABSENT } else { one });
        let is_same = match (new.is_absent(), old.is_absent()) {
            (false, false) if self.as_go => identical(new, old) || same_amount(node, new, old),
            (false, false) => new.equals(old),
            (new, old) => new && old,
        };
        if is_same || (self.is_excused)(at) {
            return false;
        }
        let mut part = |step, node, new: Option<Value<'_>>, old: Option<Value<'_>>| {
            at.push(step);
            let [new, old] = [new, old].map(|one| one.unwrap_or(Value::ABSENT));
            self.differs(node, new, old, at) || at.pop().is_none()
        };
        if let Some((new, old)) = new.as_items().zip(old.as_items()) {
            return (0..new.len().max(old.len())).any(|index| {
                let [new, old] = [new.get(index).copied(), old.get(index).copied()];
                part(Segment::Index(index), node.part(None), new, old)
            });
        }
        let Some((new_map, old_map)) = new.as_map().zip(old.as_map()) else { return true };
        let step = if new.as_object().is_some() { Segment::Field } else { Segment::Key };
        let mut names = new_map.iter().chain(old_map.iter()).filter_map(|(name, _)| name.as_str());
        names.any(|name| {
            part(
                step(name.to_owned()),
                node.part(node.slot(name)),
                new.field(name),
                old.field(name),
            )
        })
    }
}

fn same_amount(node: &Node, new: Value<'_>, old: Value<'_>) -> bool {
    let amount = |one: Value<'_>| one.as_str()?.parse::<kcel_libs::quantity::Quantity>().ok();
    node.go.as_ref().is_some_and(|go| go.is_quantity())
        && amount(new).zip(amount(old)).is_some_and(|(new, old)| new == old)
}
