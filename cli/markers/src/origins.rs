//! Where in Go the nodes and rules of a CRD come from, and its diagnostics at those places.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use kcel::{Diagnostic, Edit, Location};
use kcel_ide::{QuickFix, Site, Text, TextEdit};
use serde_json::Value as Json;

use crate::go::{Declaration, File};
use crate::marker::{BOUNDS, ITEMS, Marker, Meaning, VALIDATION};
use crate::sources::Declared;

pub const RULES: &str = "x-kubernetes-validations";

pub struct Origins {
    pub crd: Json,
    /// By their paths in the CRD.
    pub(crate) nodes: BTreeMap<String, Node>,
}

#[derive(Default)]
pub(crate) struct Node {
    /// The field and the types whose markers apply to it.
    pub owners: Vec<Owner>,
    /// The one that spells out its type, which is where controller-gen takes a bound.
    pub bounded_by: Option<Owner>,
    /// As the CRD lists them.
    pub written_rules: Json,
}

#[derive(Clone)]
pub(crate) struct Owner {
    file: Arc<File>,
    declaration: Arc<Declaration>,
    /// Whether the node is an item of the list that it declares.
    pub is_for_items: bool,
}

impl Owner {
    pub fn of((file, declaration): &Declared) -> Self {
        Self { file: file.clone(), declaration: declaration.clone(), is_for_items: false }
    }

    pub fn for_items(&self) -> Self {
        Self { is_for_items: true, ..self.clone() }
    }

    fn name(&self) -> &str {
        &self.file.text.content()[self.declaration.name.clone()]
    }

    fn bound_marker(&self, keyword: &str, value: i64) -> String {
        let name = BOUNDS.iter().find(|(known, _)| *known == keyword).map_or("", |(_, name)| name);
        format!("// {VALIDATION}{}{name}={value}", if self.is_for_items { ITEMS } else { "" })
    }
}

impl Node {
    pub fn markers(&self) -> impl Iterator<Item = (&Owner, &Marker)> {
        let all = self
            .owners
            .iter()
            .flat_map(|it| it.declaration.markers.iter().map(move |marker| (it, marker)));
        all.filter(|(owner, marker)| marker.is_for_items == owner.is_for_items)
    }

    fn rules(&self) -> impl Iterator<Item = (&Owner, &Marker)> {
        self.markers().filter(|(_, marker)| matches!(marker.meaning, Meaning::Rule(_)))
    }

    /// The value of the marker that gives it this bound.
    fn bound(&self, wanted: &str) -> Option<(&Owner, Range<usize>)> {
        self.markers().find_map(|(owner, marker)| match &marker.meaning {
            Meaning::Bound(keyword, value) if *keyword == wanted => Some((owner, value.extent())),
            _ => None,
        })
    }
}

impl Origins {
    /// Whether any of it is declared in this file.
    pub fn reach(&self, file: &str) -> bool {
        self.nodes.values().flat_map(|node| &node.owners).any(|it| it.file.text.name() == file)
    }

    /// The diagnostic at the markers and fields that it speaks of, with any bound that it asks for as
    /// a marker. `None` if its main place has no origin.
    pub fn moved(&self, diagnostic: &Diagnostic) -> Option<Diagnostic> {
        let mut places = diagnostic.fields().map(|(field, part)| self.place(&field, part));
        let (main, mut seen) = (places.next()??, HashSet::new());
        let places = [main].into_iter().chain(places.flatten());
        let places = places.filter(|(text, span)| seen.insert((text.name(), span.clone())));
        let locations = places.map(|(text, span)| Location::new(text.name(), text.content(), span));
        let moved = diagnostic.clone().moved_to(locations);
        let edits = diagnostic.fixes().iter().flat_map(|fix| fix.edits());
        let mut help: Vec<_> = edits.filter_map(|edit| self.advice_on(&edit)).collect();
        let mut seen = HashSet::new();
        help.retain(|line| seen.insert(line.clone()));
        Some(help.into_iter().fold(moved, Diagnostic::with_help))
    }

    /// What mends a diagnostic in Go. `None` as for [`moved`](Self::moved).
    pub fn quick_fixes(&self, diagnostic: &Diagnostic) -> Option<Vec<QuickFix>> {
        let (field, part) = diagnostic.fields().next()?;
        let (text, _) = self.place(&field, part)?;
        Some(kcel_ide::quick_fixes(&self.moved(diagnostic)?, text, |edit| self.edit(edit)))
    }

    /// The file and the bytes that a field of the CRD, or a part of an expression there, comes from.
    pub fn place(&self, field: &str, part: Option<Range<usize>>) -> Option<(&Text, Range<usize>)> {
        if let Some((owner, marker, key)) = self.rule(field) {
            let span = match (marker.argument(key), part) {
                (Some(value), Some(part)) => value.written(part),
                (Some(value), None) if !value.text().is_empty() => value.extent(),
                _ => marker.span.clone(),
            };
            return Some((&owner.file.text, span));
        }
        let (owner, span) = match self.nodes.get(field) {
            Some(node) => {
                let owner = node.bounded_by.as_ref().or(node.owners.first())?;
                (owner, owner.declaration.name.clone())
            }
            None => match field.rsplit_once('.')? {
                (node, RULES) => self
                    .nodes
                    .get(node)?
                    .rules()
                    .map(|(it, marker)| (it, marker.span.clone()))
                    .next()?,
                (node, keyword) => self.nodes.get(node)?.bound(keyword)?,
            },
        };
        Some((&owner.file.text, span))
    }

    /// The expression of a marker at `place` in a file. The CRD must have been regenerated.
    pub fn site(self, file: &str, place: usize) -> Option<Site> {
        let (field, owner, expression) = self.nodes.iter().find_map(|(path, node)| {
            let mut rules =
                node.rules().enumerate().filter(|(_, (it, _))| it.file.text.name() == file);
            rules.find_map(|(index, (owner, marker))| {
                ["rule", "messageExpression"].into_iter().find_map(|key| {
                    let (expression, field) =
                        (marker.argument(key)?, format!("{path}.{RULES}[{index}].{key}"));
                    let Range { start, end } = expression.extent();
                    (start..=end).contains(&place).then_some((field, owner, expression))
                })
            })
        })?;
        Site::behind(self.crd, &field, &owner.file.text, expression.clone(), place)
    }

    /// The marker that made the rule which `field` is in, and the rule's key that it names.
    fn rule<'f>(&self, field: &'f str) -> Option<(&Owner, &Marker, &'f str)> {
        let (path, rest) = field.rsplit_once(&format!(".{RULES}["))?;
        let (index, key) = rest.split_once(']')?;
        let (node, index) = (self.nodes.get(path)?, index.parse::<usize>().ok()?);
        let written = &node.written_rules[index];
        let agrees = |marker: &Marker, key| {
            marker.argument(key).map_or("", |it| it.text())
                == written[key].as_str().unwrap_or_default()
        };
        let same = node.rules().enumerate().filter(|(_, (_, marker))| agrees(marker, "rule"));
        let (_, (owner, marker)) = same.min_by_key(|(position, (_, marker))| {
            (!agrees(marker, "message"), !agrees(marker, "messageExpression"), *position != index)
        })?;
        let key = key.trim_start_matches('.');
        // A part of a message that has changed since would be marked wrongly.
        (key != "messageExpression" || agrees(marker, "messageExpression"))
            .then_some((owner, marker, key))
    }

    fn advice_on(&self, edit: &Edit<'_>) -> Option<String> {
        let Edit::Bound { field, keyword, value } = edit else { return None };
        let node = self.nodes.get(field)?;
        let Some(owner) = node.bound(keyword).map(|(owner, _)| owner).or(node.bounded_by.as_ref())
        else {
            return Some(format!(
                "`{keyword}: {value}` can be a marker only on a named type of your own"
            ));
        };
        let (text, marker) = (&owner.file.text, owner.bound_marker(keyword, *value));
        let line = text.position(owner.declaration.start).0 + 1;
        Some(format!("write `{marker}` above `{}`, at {}:{line}", owner.name(), text.name()))
    }

    fn edit(&self, edit: &Edit<'_>) -> Option<TextEdit> {
        let expression = |field| {
            let (owner, marker, key) = self.rule(field)?;
            Some((&owner.file.text, marker.argument(key)?))
        };
        match edit {
            Edit::Enclose { field, part, before, after } => {
                expression(field).map(|(text, it)| it.enclose(text, part.clone(), before, after))
            }
            Edit::Replace { field, text: new } => {
                expression(field).map(|(text, it)| it.replace(text, new))
            }
            Edit::Bound { field, keyword, value } => {
                let node = self.nodes.get(field)?;
                if let Some((owner, span)) = node.bound(keyword) {
                    return Some(owner.file.text.edit(span, value.to_string()));
                }
                let owner = node.bounded_by.as_ref()?;
                let marker = owner.bound_marker(keyword, *value);
                Some(owner.file.text.line_before(owner.declaration.start, &marker))
            }
            _ => None,
        }
    }
}
