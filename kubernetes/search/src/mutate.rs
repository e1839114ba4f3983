//! Random changes to an object: anywhere, or where a rule looks.

use kcel_openapi::Schema;
use kcel_status::{Path, Segment};
use serde_json::{Map, Value as Json};

use crate::generator::{Generator, MAX_WEIGHT};
use crate::hints::{Hints, Literals};
use crate::node::{Node, Step, children, put, schema_at, value_at, weight, with};

impl Generator<'_> {
    /// Changes one place that `is_wanted`, present or not, and gives it.
    pub fn mutate(
        &mut self,
        object: &mut Json,
        root: &Schema,
        mut is_wanted: impl FnMut(&Path) -> bool,
    ) -> Option<Path> {
        let mut places = Vec::new();
        gather(object, root, &Path::root(), self.rng.u8(..10) < 6, &mut places);
        places.retain(&mut is_wanted);
        let place = self.rng.choice(places)?;
        self.change(object, root, &place, &Literals::default());
        Some(place)
    }

    /// Changes something that the rules at the place `own` read.
    pub(crate) fn mutate_read(
        &mut self,
        object: &mut Json,
        root: &Schema,
        own: &Path,
        hints: &Hints,
    ) {
        let mut read =
            self.rng.choice(&hints.reads).map_or(Node::default(), |(node, _)| node.clone());
        match self.rng.u8(..10) {
            0 => read.0.truncate(self.rng.usize(..=read.0.len())),
            1 | 2 => {
                let each = read.then(Step::Each);
                if schema_at(root, own.segments()).and_then(|own| each.schema(own)).is_some() {
                    read = each;
                }
            }
            _ => {}
        }
        let mut literals = hints.literals_of(&read);
        match self.rng.u8(..10) {
            0 => literals = hints.all.clone(),
            // Rules compare one field with another.
            1 | 2 if hints.reads.len() > 1 => {
                literals = Literals::default();
                value_at(object, own.segments()).into_iter().for_each(|it| literals.add_values(it));
            }
            _ if literals.is_empty() => literals = hints.all.clone(),
            _ => {}
        }
        if let Some(place) = self.place(object, root, own, &read) {
            self.change(object, root, &place, &literals);
        }
    }

    /// A place of the node `below`, starting at `start`. What is above it is added where it is missing.
    fn place(
        &mut self,
        object: &mut Json,
        root: &Schema,
        start: &Path,
        below: &Node,
    ) -> Option<Path> {
        let mut path = start.clone();
        for step in &below.0 {
            self.ensure(object, root, &path)?;
            let segment = match (step, value_at(object, path.segments())?) {
                (Step::Property(name), _) => Segment::Field(name.clone()),
                (Step::Each, Json::Array(items)) if items.is_empty() || self.rng.u8(..8) == 0 => {
                    Segment::Index(items.len())
                }
                (Step::Each, Json::Array(items)) => Segment::Index(self.rng.usize(..items.len())),
                (Step::Each, Json::Object(entries)) => Segment::Field(
                    self.rng.choice(entries.keys()).map_or("a".into(), String::clone),
                ),
                (Step::Each, _) => return None,
            };
            path.push(segment);
        }
        Some(path)
    }

    fn ensure(&mut self, object: &mut Json, root: &Schema, path: &Path) -> Option<()> {
        if value_at(object, path.segments()).is_none_or(Json::is_null) {
            let schema = schema_at(root, path.segments())?;
            put(
                object,
                path.segments(),
                Some(schema.default.clone().unwrap_or_else(|| self.small(schema))),
            );
        }
        Some(())
    }

    /// A place of `node` in the object, which is added if there is none.
    pub(crate) fn instance(
        &mut self,
        object: &mut Json,
        root: &Schema,
        node: &Node,
    ) -> Option<Path> {
        if let Some((path, _)) = self.rng.choice(node.instances(object)) {
            return Some(path);
        }
        let path = self.place(object, root, &Path::root(), node)?;
        self.ensure(object, root, &path).map(|()| path)
    }

    /// Adds, removes or alters the value at a place whose owner is there.
    pub(crate) fn change(
        &mut self,
        object: &mut Json,
        root: &Schema,
        place: &Path,
        literals: &Literals,
    ) {
        let path = place.segments();
        let Some(schema) = schema_at(root, path) else { return put(object, path, None) };
        let is_required = path.split_last().is_none_or(|(last, above)| {
            let (Segment::Field(name) | Segment::Key(name)) = last else { return false };
            let owner =
                schema_at(root, above).filter(|_| self.conforms && schema.default.is_none());
            owner.is_some_and(|owner| owner.required.contains(name))
        });
        let changed = match value_at(object, path) {
            Some(_) if !is_required && self.rng.u8(..4) == 0 => None,
            Some(value) if path.is_empty() || self.rng.u8(..8) > 0 => {
                Some(self.near(value, schema, literals))
            }
            None if self.conforms && self.rng.u8(..3) == 0 => Some(self.small(schema)),
            _ => Some(self.random(schema, literals, 0)),
        };
        put(object, path, changed);
    }

    /// A value that differs a little from this one.
    fn near(&mut self, value: &Json, schema: &Schema, literals: &Literals) -> Json {
        match value {
            Json::Array(items) => self.drawn(schema, |own| own.near_list(items, schema, literals)),
            Json::Object(members) => self.near_object(members, schema, literals),
            Json::Null => self.random(schema, literals, 0),
            // Some rules fail only together with a keyword.
            _ if self.rng.u8(..24) == 0 => self.scalar(Some(value), schema, literals),
            _ => self.drawn(schema, |own| own.scalar(Some(value), schema, literals)),
        }
    }

    fn near_list(&mut self, items: &[Json], schema: &Schema, literals: &Literals) -> Json {
        let Some(of_items) = schema.items.as_deref() else { return Json::Array(Vec::new()) };
        let (mut items, index) = (items.to_vec(), self.rng.usize(..items.len().max(1)));
        match (self.rng.u8(..16), items.get(index).cloned()) {
            (0, Some(_)) => items.clear(),
            (1, Some(_)) => items.reverse(),
            (2, Some(_)) => _ = items.remove(index),
            (3..6, _) => {
                let size =
                    self.size(schema.max_items, literals, MAX_WEIGHT).unwrap_or(items.len() + 1);
                let most = schema
                    .max_items
                    .filter(|_| self.conforms)
                    .map_or(size, |most| most.max(0) as usize);
                return self.resized(items, size.min(most), schema);
            }
            (6..9, Some(item)) if weight(&item) * items.len() < MAX_WEIGHT => items.push(item),
            (9..11, Some(item)) => items.push(self.near(&item, of_items, literals)),
            (11..13, Some(item)) => items[index] = self.near(&item, of_items, literals),
            _ => items.push(self.random(of_items, literals, 1)),
        }
        items.into()
    }

    fn near_object(
        &mut self,
        members: &Map<String, Json>,
        schema: &Schema,
        literals: &Literals,
    ) -> Json {
        let (mut members, choice) = (members.clone(), self.rng.u8(..10));
        let present = self.rng.choice(members.keys()).cloned();
        let is_counted = schema.additional_schema().is_some() || !literals.numbers.is_empty();
        if choice == 0 && is_counted {
            let size = self.size(schema.max_properties, literals, MAX_WEIGHT);
            return self.filled(members.clone(), size.unwrap_or(members.len() + 1), schema);
        }
        let name = match (schema.additional_schema(), present) {
            (Some(_), Some(key)) if choice < 5 => {
                let value = members.remove(&key).unwrap_or_default();
                members.insert(self.key(Some(&key), literals), value);
                return members.into();
            }
            (Some(_), Some(key)) if choice < 8 => key,
            (Some(_), _) => self.key(None, literals),
            (None, Some(name)) if choice < 5 && schema.properties.contains_key(&name) => name,
            (None, _) => match self.rng.choice(schema.properties.keys()) {
                Some(name) => name.clone(),
                None if schema.preserves_unknown_fields() => {
                    members.insert("a".into(), self.rng.u8(..3).into());
                    return members.into();
                }
                None => return members.into(),
            },
        };
        let mut value = members.into();
        self.change(&mut value, schema, &Path::root().field(name), literals);
        value
    }
}

/// The places below `value` that are there, or else the properties that could be.
fn gather(value: &Json, schema: &Schema, path: &Path, present: bool, places: &mut Vec<Path>) {
    if let (false, Json::Object(members)) = (present, value) {
        let absent = schema.properties.keys().filter(|name| !members.contains_key(*name));
        places.extend(absent.map(|name| path.field(name)));
    }
    for (segment, part) in children(value) {
        if let Some(schema) = schema_at(schema, std::slice::from_ref(&segment)) {
            let place = with(path, segment);
            gather(part, schema, &place, present, places);
            places.extend(present.then_some(place));
        }
    }
}
