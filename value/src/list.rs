//! Lists, and what Kubernetes' sets and map lists do differently.

use crate::{Arena, Meter, Stop, Value, ValueSet};

/// The schema's `x-kubernetes-list-type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListKind {
    #[default]
    Plain = 0,
    Set = 1,
    /// Items are objects whose layout names the keys.
    Map = 2,
    /// A set as from Kubernetes 1.37: it equals only a list that has every one of its items.
    StrictSet = 3,
    /// Likewise, a map list that equals only a list with every one of its keys.
    StrictMap = 4,
}

impl ListKind {
    #[must_use]
    pub fn strict(self) -> Self {
        match self {
            Self::Set => Self::StrictSet,
            Self::Map => Self::StrictMap,
            _ => self,
        }
    }

    fn is_map(self) -> bool {
        matches!(self, Self::Map | Self::StrictMap)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct List<'a> {
    pub items: &'a [Value<'a>],
    pub kind: ListKind,
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn as_list(self) -> Option<List<'a>> {
        self.as_items().map(|items| List { items, kind: self.list_kind() })
    }
}

impl<'a> List<'a> {
    /// `self + other`. A set gains only what it lacks; in a map list, an item of `other` replaces
    /// the one with its keys.
    pub fn concat(
        self,
        other: List<'a>,
        arena: &'a Arena,
        meter: &Meter<'_>,
    ) -> Result<Value<'a>, Stop> {
        if let Some(refusal) = self.refusal(other) {
            return Ok(Value::invalid(refusal));
        }
        let mut joined = arena.vec(self.items.len() + other.items.len());
        joined.extend_from_slice_copy(self.items);
        if self.kind == ListKind::Plain {
            joined.extend_from_slice_copy(other.items);
        } else {
            let index = ItemIndex::new(self, arena, meter)?;
            let mut added = ValueSet::new(arena);
            for &item in other.items {
                match index.position(item, meter)? {
                    Some(at) if self.kind.is_map() => joined[at] = item,
                    Some(_) => {}
                    None if self.kind.is_map() || added.try_insert(item, meter)?.is_none() => {
                        joined.push(item)
                    }
                    None => {}
                }
            }
        }
        Ok(Value::list_of_kind(joined.into_bump_slice(), self.kind))
    }

    /// The server's error if this is a set, and either list holds lists or maps.
    pub(crate) fn refusal(self, other: List<'a>) -> Option<&'static str> {
        const OF_LISTS: &str =
            "internal error: runtime error: hash of unhashable type []interface {}";
        const OF_MAPS: &str =
            "internal error: runtime error: hash of unhashable type map[string]interface {}";
        if !matches!(self.kind, ListKind::Set | ListKind::StrictSet) {
            return None;
        }
        let is_collection =
            |item: &&Value<'_>| item.as_items().is_some() || item.as_map().is_some();
        let found = self.items.iter().chain(other.items).find(is_collection)?;
        Some(match (self.kind, found.as_items()) {
            (ListKind::StrictSet, _) => {
                "listSet operations are only supported on lists of scalar values"
            }
            (_, Some(_)) => OF_LISTS,
            (_, None) => OF_MAPS,
        })
    }

    /// The fields that tell the items of a map list apart.
    pub(crate) fn keys(self) -> &'a [Box<str>] {
        let layout =
            self.items.iter().find_map(|item| item.as_object()).map(|object| object.layout);
        layout.filter(|_| self.kind.is_map()).map_or(&[], |layout| layout.list_keys())
    }
}

/// Finds an item of a set by its value, or one of a map list by its keys.
struct ItemIndex<'a> {
    keys: &'a [Box<str>],
    identities: ValueSet<'a>,
    /// For each identity, the last item that has it.
    positions: crate::ArenaVec<'a, usize>,
    arena: &'a Arena,
}

impl<'a> ItemIndex<'a> {
    fn new(list: List<'a>, arena: &'a Arena, meter: &Meter<'_>) -> Result<Self, Stop> {
        let positions = arena.vec(list.items.len());
        let mut index =
            Self { keys: list.keys(), identities: ValueSet::new(arena), positions, arena };
        for (position, &item) in list.items.iter().enumerate() {
            match index.identities.try_insert(index.identity(item), meter)? {
                Some(earlier) => index.positions[earlier] = position,
                None => index.positions.push(position),
            }
        }
        Ok(index)
    }

    fn position(&self, item: Value<'a>, meter: &Meter<'_>) -> Result<Option<usize>, Stop> {
        Ok(self.identities.try_position(self.identity(item), meter)?.map(|at| self.positions[at]))
    }

    fn identity(&self, item: Value<'a>) -> Value<'a> {
        if self.keys.is_empty() {
            return item;
        }
        self.arena.list(self.keys.iter().map(|key| item.field(key).unwrap_or(Value::NULL)))
    }
}
