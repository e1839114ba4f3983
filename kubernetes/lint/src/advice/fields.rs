//! The places in an object that rules speak of, and the facts about them. All the items of a
//! list are one place, as if it held the same item throughout.

use std::collections::HashMap;

use kcel_openapi::Schema;
use kcel_parser::Literal;
use serde_json::Value as Json;

use super::logic::{Fact, Joint, Knowledge, Term};
use crate::cursor::{Cursor, Edge, field_text};

pub(super) type FieldId = usize;

/// The root of the object, and that of the one that it replaces.
pub(super) const NEW: FieldId = 0;
pub(super) const OLD: FieldId = 1;

pub(super) struct Field<'s> {
    pub parent: Option<FieldId>,
    /// `None` for a root, an item or a map's value.
    pub name: Option<String>,
    pub schema: Option<&'s Schema>,
    /// That it is there when its parent is; `None` if it always is.
    pub presence: Option<Fact>,
    /// The facts that it equals one constant or another.
    values: Vec<(Literal, Fact)>,
}

enum Meaning {
    Presence(FieldId),
    Value(FieldId),
    /// Some function of these places.
    Opaque(Vec<FieldId>),
}

pub(super) struct Fields<'s> {
    all: Vec<Field<'s>>,
    children: HashMap<(FieldId, Option<String>), FieldId>,
    meanings: Vec<Meaning>,
    opaque: HashMap<(FieldId, String), Fact>,
    requirements: HashMap<FieldId, Term>,
}

/// Comparisons of one place with more constants than this are not related to one another.
const MAX_VALUES: usize = 100;

impl<'s> std::ops::Index<FieldId> for Fields<'s> {
    type Output = Field<'s>;

    fn index(&self, place: FieldId) -> &Field<'s> {
        &self.all[place]
    }
}

impl<'s> Fields<'s> {
    pub fn new(root: &'s Schema) -> Self {
        let root = || Field {
            parent: None,
            name: None,
            schema: Some(root),
            presence: None,
            values: Vec::new(),
        };
        Self {
            all: vec![root(), root()],
            children: HashMap::new(),
            meanings: Vec::new(),
            opaque: HashMap::new(),
            requirements: HashMap::new(),
        }
    }

    pub fn of_node(&mut self, root: FieldId, node: &Cursor<'_>) -> FieldId {
        node.steps.iter().fold(root, |parent, (step, _)| match step {
            Edge::Property(name) => self.child(parent, Some(name)),
            _ => self.child(parent, None),
        })
    }

    /// A field or a map's key; without a name, any item or value.
    pub fn child(&mut self, parent: FieldId, name: Option<&str>) -> FieldId {
        let key = (parent, name.map(str::to_owned));
        if let Some(&known) = self.children.get(&key) {
            return known;
        }
        let id = self.all.len();
        let schema = self[parent].schema.and_then(|schema| match name {
            Some(name) => schema.property(name).or(schema.additional_schema()),
            None => schema.items.as_deref().or(schema.additional_schema()),
        });
        let is_certain = name.is_some_and(|name| self.always_has(parent, name));
        let presence = (!is_certain).then(|| self.fact(Meaning::Presence(id)));
        self.all.push(Field {
            parent: Some(parent),
            name: key.1.clone(),
            schema,
            presence,
            values: Vec::new(),
        });
        self.children.insert(key, id);
        id
    }

    fn always_has(&self, parent: FieldId, name: &str) -> bool {
        let Field { parent: above, name: own_name, schema, .. } = &self[parent];
        let is_implied = match name {
            "apiVersion" | "kind" => {
                above.is_none() || schema.is_some_and(|schema| schema.embedded_resource)
            }
            "metadata" => above.is_none(),
            "name" => matches!(above, Some(NEW | OLD)) && own_name.as_deref() == Some("metadata"),
            _ => false,
        };
        is_implied
            || schema.is_some_and(|schema| {
                schema
                    .property(name)
                    .is_some_and(|property| property.default.is_some() || property.go.always)
                    || schema
                        .all_of
                        .iter()
                        .chain([schema])
                        .any(|part| part.required.iter().any(|one| one == name))
            })
    }

    fn fact(&mut self, meaning: Meaning) -> Fact {
        self.meanings.push(meaning);
        self.meanings.len() - 1
    }

    pub fn is_map(&self, place: FieldId) -> bool {
        self[place].schema.is_some_and(|schema| schema.values().is_some())
    }

    pub fn is_present(&self, place: FieldId) -> Term {
        self[place].presence.map_or(Term::TRUE, Term::Fact)
    }

    pub fn equals(&mut self, place: FieldId, constant: &Literal) -> Term {
        if *constant == Literal::Bool(false) {
            return self.equals(place, &Literal::Bool(true)).negated();
        }
        if let Some((_, fact)) = self[place].values.iter().find(|(known, _)| known == constant) {
            return Term::Fact(*fact);
        }
        if self[place].values.len() == MAX_VALUES {
            return Term::Fact(self.fact(Meaning::Opaque(vec![place])));
        }
        let fact = self.fact(Meaning::Value(place));
        self.all[place].values.push((constant.clone(), fact));
        Term::Fact(fact)
    }

    /// The result of the expression `text`, where `self` is `own`.
    pub fn opaque(&mut self, own: FieldId, text: String, uses: &[FieldId]) -> Fact {
        let next = self.meanings.len();
        let fact = *self.opaque.entry((own, text)).or_insert(next);
        self.meanings.extend((fact == next).then(|| Meaning::Opaque(uses.to_vec())));
        fact
    }

    /// The place, then its parent and so on to its root.
    pub fn lineage(&self, place: FieldId) -> impl Iterator<Item = FieldId> {
        std::iter::successors(Some(place), |&place| self[place].parent)
    }

    /// The facts that make it exist.
    pub fn existence(&self, place: FieldId) -> impl Iterator<Item = Fact> {
        self.lineage(place).filter_map(|place| self[place].presence)
    }

    /// The same place under `root`.
    pub fn correlated(&mut self, place: FieldId, root: FieldId) -> FieldId {
        let names: Vec<_> = self.lineage(place).map(|place| self[place].name.clone()).collect();
        names.iter().rev().skip(1).fold(root, |parent, name| self.child(parent, name.as_deref()))
    }

    /// Such as `spec.rules[*].name`.
    pub fn text(&self, place: FieldId) -> String {
        let lineage: Vec<_> = self.lineage(place).collect();
        let steps = lineage.iter().rev().skip(1);
        field_text(
            steps.map(|&place| self[place].name.as_deref().map_or(Edge::Items, Edge::Property)),
        )
    }

    /// What the schema of an object asks of its fields taken together.
    pub fn requirements(&mut self, object: FieldId) -> Term {
        let Some(schema) = self[object].schema else { return Term::TRUE };
        if let Some(known) = self.requirements.get(&object) {
            return known.clone();
        }
        let mut terms = vec![self.junctors(object, schema)];
        if let Some(least @ 1..) =
            schema.min_properties.filter(|_| schema.additional_properties.is_none())
        {
            let joint = if least.unsigned_abs() >= schema.properties.len() as u64 {
                Joint::All
            } else {
                Joint::Any
            };
            terms.push(Term::joined(
                joint,
                schema.properties.keys().map(|name| self.has(object, name)),
            ));
        }
        self.requirements.entry(object).or_insert(Term::joined(Joint::All, terms)).clone()
    }

    fn has(&mut self, object: FieldId, name: &str) -> Term {
        let field = self.child(object, Some(name));
        self.is_present(field)
    }

    /// `oneOf` is taken for `anyOf`.
    fn junctors(&mut self, object: FieldId, schema: &Schema) -> Term {
        let lists = [
            (Joint::All, &schema.all_of),
            (Joint::Any, &schema.any_of),
            (Joint::Any, &schema.one_of),
        ];
        let mut terms = Vec::new();
        for (joint, members) in lists.into_iter().filter(|(_, members)| !members.is_empty()) {
            terms.push(Term::joined(
                joint,
                members.iter().map(|member| self.member(object, member)),
            ));
        }
        terms.extend(schema.not.as_ref().map(|not| self.member(object, not).negated()));
        Term::joined(Joint::All, terms)
    }

    fn member(&mut self, object: FieldId, member: &Schema) -> Term {
        let mut terms: Vec<_> = member.required.iter().map(|name| self.has(object, name)).collect();
        for (name, property) in
            member.properties.iter().filter(|(_, property)| !property.allowed.is_empty())
        {
            let field = self.child(object, Some(name));
            let values = property
                .allowed
                .iter()
                .map(|value| literal(value).map_or(Term::TRUE, |value| self.equals(field, &value)));
            let is_listed = Term::joined(Joint::Any, values);
            terms.push(Term::choice(self.is_present(field), is_listed, Term::TRUE));
        }
        terms.push(self.junctors(object, member));
        Term::joined(Joint::All, terms)
    }
}

fn literal(value: &Json) -> Option<Literal> {
    match value {
        Json::String(text) => Some(Literal::String(text.as_str().into())),
        Json::Bool(value) => Some(Literal::Bool(*value)),
        _ => value.as_i64().map(Literal::Int),
    }
}

impl Knowledge for Fields<'_> {
    /// A place has one value, and that is in its `enum`.
    fn implied(&self, fact: Fact, assumed: &HashMap<Fact, bool>) -> Option<bool> {
        let Meaning::Value(place) = self.meanings[fact] else { return None };
        let Field { values, schema, .. } = &self[place];
        if values.iter().any(|(_, rival)| assumed.get(rival) == Some(&true)) {
            return Some(false);
        }
        let allowed = schema
            .map(|schema| &schema.allowed)
            .filter(|allowed| (1..=MAX_VALUES).contains(&allowed.len()))?;
        let fact_of = |value| {
            Some(values.iter().find(|(known, _)| Some(known) == literal(value).as_ref())?.1)
        };
        let left: Vec<_> = allowed
            .iter()
            .map(fact_of)
            .filter(|one| one.is_none_or(|one| !assumed.contains_key(&one)))
            .collect();
        (left == [Some(fact)]).then_some(true)
    }

    fn is_entangled(&self, fact: Fact, presence: Fact) -> bool {
        let (Meaning::Opaque(uses), &Meaning::Presence(field)) =
            (&self.meanings[fact], &self.meanings[presence])
        else {
            return false;
        };
        let is_within = |inner, outer| self.lineage(inner).any(|place| place == outer);
        uses.iter().any(|&used| is_within(used, field) || is_within(field, used))
    }
}
