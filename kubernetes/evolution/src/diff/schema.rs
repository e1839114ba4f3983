//! How one schema differs from another, in the ways that can hurt.

use kcel_openapi::{Additional, Rule, Schema};
use kcel_parser::Syntax;
use kcel_search::{Node, Step, keywords};
use kcel_status::{Finding, Mark, Path};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::label;

pub(super) mod code {
    pub const FIELD_REMOVED: &str = "field-removed";
    pub const FIELDS_PRUNED: &str = "fields-pruned";
    pub const TYPE_CHANGED: &str = "type-changed";
    pub const DEFAULT_CHANGED: &str = "default-changed";
    pub const LIST_TYPE_CHANGED: &str = "list-type-changed";
    pub const MAP_TYPE_CHANGED: &str = "map-type-changed";
    /// Those that are found whichever schema is taken for the old one.
    pub const MUTUAL: [&str; 4] =
        [TYPE_CHANGED, DEFAULT_CHANGED, LIST_TYPE_CHANGED, MAP_TYPE_CHANGED];
}

pub(super) struct Difference {
    pub code: &'static str,
    pub node: Node,
    pub text: String,
    /// In the new document.
    pub mark: Mark,
    /// In the old one, for what is gone.
    pub removed_from: Option<Path>,
    pub harm: Harm,
    pub probe: Option<Probe>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Harm {
    Breaks,
    /// Only a witness shows that it does.
    May,
}

/// How to tell that a value is denied for this difference.
pub(super) enum Probe {
    /// A schema with only the keyword that was tightened.
    Keyword(Box<Schema>),
    /// Items that a list's type does not let repeat.
    Repeats,
    /// `allOf` and its like, or the checks of an embedded resource: any error but a rule's.
    Whole,
    /// A member that had no schema, and a value that its new one refuses.
    Member(String, Json),
    Rule(Box<Rule>),
}

impl Difference {
    pub fn finding(&self) -> Finding {
        Finding::new(self.code, self.mark.clone(), &self.text)
    }

    /// Whether stored data is pruned for it, or can no longer be read as its type.
    pub fn loses_data(&self) -> bool {
        [code::FIELD_REMOVED, code::FIELDS_PRUNED, code::TYPE_CHANGED].contains(&self.code)
    }
}

/// A node, and where it is in its document.
type Side<'s> = (&'s Schema, Path);

pub(super) fn compare(old: Side<'_>, new: Side<'_>, release: Release) -> Vec<Difference> {
    let mut found = Vec::new();
    let ((old, old_at), (new, at)) = (old, new);
    Pair { old, new, old_at, at, node: Node::default(), release, found: &mut found }.compare();
    found
}

struct Pair<'p> {
    old: &'p Schema,
    new: &'p Schema,
    old_at: Path,
    at: Path,
    node: Node,
    release: Release,
    found: &'p mut Vec<Difference>,
}

/// A schema to put one keyword into.
fn open() -> Schema {
    Schema { nullable: true, ..Schema::default() }
}

fn type_of(schema: &Schema) -> &str {
    match schema.type_name.as_str() {
        _ if schema.int_or_string => "int-or-string",
        "" => "any",
        name => name,
    }
}

fn keeps_unknown(schema: &Schema) -> bool {
    schema.preserves_unknown_fields()
        || schema.additional_properties == Some(Additional::Allowed(true))
}

fn changed(keyword: &str, old: Option<impl ToString>, new: Option<impl ToString>) -> String {
    match (old.map(|it| label(&it.to_string())), new.map(|it| label(&it.to_string()))) {
        (Some(old), Some(new)) => format!("`{keyword}` changes from {old} to {new}"),
        (None, Some(new)) => format!("`{keyword}: {new}` is new"),
        (old, None) => format!("`{keyword}: {}` is removed", old.unwrap_or_default()),
    }
}

impl Pair<'_> {
    fn add(&mut self, code: &'static str, keyword: &str, text: String) -> &mut Difference {
        let (node, mark) = (self.node.clone(), Mark::Value(self.at.field(keyword)));
        self.found.push_mut(Difference {
            code,
            node,
            text,
            mark,
            removed_from: None,
            harm: Harm::Breaks,
            probe: None,
        })
    }

    /// `only` has the keyword. It changes nothing if it admits every value of the old `enum`.
    fn tightened(
        &mut self,
        code: &'static str,
        keyword: &str,
        text: String,
        harm: Harm,
        only: Schema,
    ) {
        let admits = |value| keywords::admit(&only, value, self.release);
        if self.old.allowed.is_empty() || !self.old.allowed.iter().all(admits) {
            let difference = self.add(code, keyword, text);
            (difference.harm, difference.probe) = (harm, Some(Probe::Keyword(Box::new(only))));
        }
    }

    fn compare(&mut self) {
        if !self.types() {
            return;
        }
        let (old, new) = (self.old, self.new);
        if old.default != new.default {
            self.add(
                code::DEFAULT_CHANGED,
                "default",
                changed("default", old.default.as_ref(), new.default.as_ref()),
            );
        }
        self.values();
        self.bounds();
        self.collections();
        self.rules();
        self.members();
        if let Some((old, new)) = old.items.as_deref().zip(new.items.as_deref()) {
            self.below(
                Step::Each,
                (old, self.old_at.field("items")),
                (new, self.at.field("items")),
            );
        }
    }

    fn below(&mut self, step: Step, (old, old_at): Side<'_>, (new, at): Side<'_>) {
        let (node, release) = (self.node.then(step), self.release);
        Pair { old, new, old_at, at, node, release, found: self.found }.compare();
    }

    /// Whether the two have values in common, and so are worth comparing further.
    fn types(&mut self) -> bool {
        let (old, new) = (type_of(self.old), type_of(self.new));
        let is_within = |one, other| {
            matches!(
                (one, other),
                (_, "any") | ("integer", "number") | ("integer" | "string", "int-or-string")
            )
        };
        let text = format!("the type changes from {old} to {new}");
        if old != new && is_within(old, new) {
            let text = format!(
                "{text}: all that was valid still is, but typed clients may not read what is new"
            );
            self.add(code::TYPE_CHANGED, "type", text).harm = Harm::May;
        } else if old != new {
            let Schema { type_name, int_or_string, .. } = self.new;
            let only =
                Schema { type_name: type_name.clone(), int_or_string: *int_or_string, ..open() };
            self.add(code::TYPE_CHANGED, "type", text).probe = Some(Probe::Keyword(Box::new(only)));
        }
        if self.old.nullable && !self.new.nullable {
            let is_item = self.old_at.segments().last() == Path::of(&["items"]).segments().last();
            let fate = if is_item { "denied" } else { "pruned" };
            self.add(
                "nullable-removed",
                "nullable",
                format!("it is no longer `nullable`, so a null is {fate}"),
            )
            .probe = is_item.then(|| Probe::Keyword(Box::default()));
        }
        old == new || is_within(old, new) || is_within(new, old)
    }

    fn values(&mut self) {
        let (old, new) = (self.old, self.new);
        let only = Schema { allowed: new.allowed.clone(), ..open() };
        if !new.allowed.is_empty() {
            let lost =
                old.allowed.iter().filter(|value| !keywords::admit(&only, value, self.release));
            let text = match lost.map(Json::to_string).collect::<Vec<_>>().join(", ") {
                lost if lost.is_empty() => {
                    changed("enum", None::<Json>, Some(Json::from(&new.allowed[..])))
                }
                lost => format!("`enum` no longer has {}", label(&lost)),
            };
            self.tightened("enum-narrowed", "enum", text, Harm::Breaks, only);
        }
        let given = |text: &'_ String| Some(text.clone()).filter(|text| !text.is_empty());
        if !new.pattern.is_empty() && new.pattern != old.pattern {
            let text = match old.pattern.as_str() {
                "" => "`pattern` is new".to_owned(),
                old => format!("`pattern` changes from {}", label(old)),
            };
            self.tightened(
                "pattern-changed",
                "pattern",
                text,
                Harm::May,
                Schema { pattern: new.pattern.clone(), ..open() },
            );
        }
        if !new.format.is_empty() && new.format != old.format {
            let text = changed("format", given(&old.format), Some(&new.format));
            let maximum = match new.format.as_str() {
                "int32" => Some(i32::MAX.into()),
                "float" => Some(f32::MAX.into()),
                _ => None,
            };
            let only = Schema {
                format: new.format.clone(),
                added_formats: new.added_formats,
                maximum,
                ..open()
            };
            self.tightened("format-changed", "format", text, Harm::May, only);
        }
        let lists = [
            ("allOf", &old.all_of, &new.all_of),
            ("anyOf", &old.any_of, &new.any_of),
            ("oneOf", &old.one_of, &new.one_of),
        ];
        let differs = lists.map(|(keyword, old, new)| (keyword, !new.is_empty() && old != new));
        let of_not = ("not", new.not.is_some() && new.not != old.not);
        for (keyword, _) in differs.into_iter().chain([of_not]).filter(|(_, differs)| *differs) {
            let difference =
                self.add("junctor-changed", keyword, format!("`{keyword}` is new or changed"));
            difference.mark = Mark::Key(difference.mark.path().clone());
            (difference.harm, difference.probe) = (Harm::May, Some(Probe::Whole));
        }
    }

    fn bounds(&mut self) {
        const CODE: &str = "bound-narrowed";
        type Size = fn(&mut Schema) -> &mut Option<i64>;
        let sizes: [(_, Size, _, _); 6] = {
            let (old, new) = (self.old, self.new);
            [
                ("minLength", |it| &mut it.min_length, old.min_length, new.min_length),
                ("maxLength", |it| &mut it.max_length, old.max_length, new.max_length),
                ("minItems", |it| &mut it.min_items, old.min_items, new.min_items),
                ("maxItems", |it| &mut it.max_items, old.max_items, new.max_items),
                (
                    "minProperties",
                    |it| &mut it.min_properties,
                    old.min_properties,
                    new.min_properties,
                ),
                (
                    "maxProperties",
                    |it| &mut it.max_properties,
                    old.max_properties,
                    new.max_properties,
                ),
            ]
        };
        for (keyword, slot, old, new) in sizes {
            let implied = match keyword {
                "minProperties" => self.old.required.len() as i64,
                _ => 0,
            };
            let is_narrower = match keyword.starts_with("min") {
                true => new.unwrap_or(0) > old.unwrap_or(0).max(implied),
                false => new.unwrap_or(i64::MAX) < old.unwrap_or(i64::MAX),
            };
            if is_narrower {
                let mut only = open();
                *slot(&mut only) = new;
                self.tightened(CODE, keyword, changed(keyword, old, new), Harm::Breaks, only);
            }
        }

        let (old, new) = (self.old, self.new);
        // How far in a bound reaches. For integers, `> 0` is `>= 1`.
        let reach = |bound: Option<f64>, is_exclusive: bool| match bound {
            None => (f64::NEG_INFINITY, false),
            Some(bound) if old.type_name != "integer" => (bound, is_exclusive),
            Some(bound) => (if is_exclusive { bound.floor() + 1.0 } else { bound.ceil() }, false),
        };
        let shown = |bound: Option<f64>, is_exclusive| {
            bound.map(|bound| format!("{bound}{}", if is_exclusive { " (exclusive)" } else { "" }))
        };
        let Schema { minimum, maximum, exclusive_minimum, exclusive_maximum, multiple_of, .. } =
            *new;
        if reach(minimum, exclusive_minimum) > reach(old.minimum, old.exclusive_minimum) {
            let text = changed(
                "minimum",
                shown(old.minimum, old.exclusive_minimum),
                shown(minimum, exclusive_minimum),
            );
            self.tightened(
                CODE,
                "minimum",
                text,
                Harm::Breaks,
                Schema { minimum, exclusive_minimum, ..open() },
            );
        }
        let mirrored = |bound: Option<f64>| bound.map(|bound| -bound);
        if reach(mirrored(maximum), exclusive_maximum)
            > reach(mirrored(old.maximum), old.exclusive_maximum)
        {
            let text = changed(
                "maximum",
                shown(old.maximum, old.exclusive_maximum),
                shown(maximum, exclusive_maximum),
            );
            self.tightened(
                CODE,
                "maximum",
                text,
                Harm::Breaks,
                Schema { maximum, exclusive_maximum, ..open() },
            );
        }
        let unit = old.multiple_of.or((old.type_name == "integer").then_some(1.0));
        if multiple_of.is_some_and(|new| unit.is_none_or(|old| (old / new).fract() != 0.0)) {
            let text = changed("multipleOf", old.multiple_of, multiple_of);
            self.tightened(
                CODE,
                "multipleOf",
                text,
                Harm::Breaks,
                Schema { multiple_of, ..open() },
            );
        }
    }

    /// These decide how server-side apply merges, so any change breaks.
    fn collections(&mut self) {
        let list_type = |schema: &Schema| {
            let mut keys = schema.list_map_keys.clone();
            keys.sort();
            match schema.list_type.as_deref().unwrap_or("atomic") {
                "map" => format!("map by {}", keys.join(", ")),
                other => other.to_owned(),
            }
        };
        let [old, new] = [self.old, self.new].map(list_type);
        if old != new {
            let keyword = "x-kubernetes-list-type";
            let has_more_keys = old != "atomic"
                && self.old.list_type == self.new.list_type
                && self.old.list_map_keys.iter().all(|key| self.new.list_map_keys.contains(key));
            let is_stricter = new != "atomic" && !has_more_keys;
            self.add(code::LIST_TYPE_CHANGED, keyword, changed(keyword, Some(old), Some(&new)))
                .probe = is_stricter.then_some(Probe::Repeats);
        }
        let [old, new] =
            [self.old, self.new].map(|it| it.map_type.as_deref().unwrap_or("granular"));
        if old != new {
            let keyword = "x-kubernetes-map-type";
            self.add(code::MAP_TYPE_CHANGED, keyword, changed(keyword, Some(old), Some(new)));
        }
        if self.new.embedded_resource && !self.old.embedded_resource {
            let text = "it is now an embedded resource, with a type and metadata".to_owned();
            self.add("required-added", "x-kubernetes-embedded-resource", text).probe =
                Some(Probe::Whole);
        }
    }

    fn rules(&mut self) {
        // Layout and the message do not count.
        let essence = |rule: &Rule| {
            let printed =
                kcel_parser::parse(&rule.rule, Syntax::ALL).map(|ast| ast.print(&ast.root));
            let is_optional = rule.optional_old_self == Some(true);
            (
                printed.unwrap_or_else(|_| rule.rule.clone()),
                rule.for_each.clone(),
                is_optional,
                rule.warning,
            )
        };
        let [old, new] =
            [self.old, self.new].map(|it| it.rules.iter().map(essence).collect::<Vec<_>>());
        let is_any_gone = old.iter().any(|rule| !new.contains(rule));
        let rules = self.new.rules.iter().zip(&new);
        for (rule, _) in rules.filter(|(rule, essence)| !rule.warning && !old.contains(essence)) {
            let (code, what) = match is_any_gone {
                true => ("rule-changed", "a rule changes to"),
                false => ("rule-added", "a rule is new:"),
            };
            let difference = self.add(code, "", format!("{what} {}", label(&rule.rule)));
            difference.mark = Mark::Value(rule.location.field("rule"));
            (difference.harm, difference.probe) =
                (Harm::May, Some(Probe::Rule(Box::new(rule.clone()))));
        }
    }

    fn members(&mut self) {
        let (old, new) = (self.old, self.new);
        let demands = |schema: &Schema, name: &String| {
            schema.required.contains(name)
                && schema.property(name).is_none_or(|it| it.default.is_none())
        };
        for (index, name) in new.required.iter().enumerate() {
            if demands(new, name) && !demands(old, name) {
                let only = Schema { required: vec![name.clone()], ..open() };
                let difference = self.add(
                    "required-added",
                    "required",
                    format!("`{}` is now required", label(name)),
                );
                difference.mark = Mark::Value(difference.mark.path().index(index));
                difference.probe = Some(Probe::Keyword(Box::new(only)));
            }
        }

        let property = |at: &Path, name: &str| at.field("properties").key(name);
        let values = |at: &Path| at.field("additionalProperties");
        let is_implied = |name: &str| {
            old.embedded_resource && ["apiVersion", "kind", "metadata"].contains(&name)
        };
        for (name, was) in &old.properties {
            let (step, old_at) = (Step::Property(name.clone()), property(&self.old_at, name));
            match (new.property(name), new.additional_schema()) {
                (Some(is), _) => self.below(step, (was, old_at), (is, property(&self.at, name))),
                (None, Some(is)) => self.below(step, (was, old_at), (is, values(&self.at))),
                (None, None) if keeps_unknown(new) || is_implied(name) && new.embedded_resource => {
                }
                (None, None) => {
                    let text = "the field is removed, so its stored values are pruned".to_owned();
                    let (node, mark) = (self.node.then(step), Mark::Key(self.at.clone()));
                    let difference = self.add(code::FIELD_REMOVED, "", text);
                    (difference.node, difference.mark, difference.removed_from) =
                        (node, mark, Some(old_at));
                }
            }
        }
        let added = new
            .properties
            .iter()
            .filter(|(name, _)| old.property(name).is_none() && !is_implied(name));
        let added = added.map(|(name, is)| (name.as_str(), &**is, property(&self.at, name)));
        let added: Vec<_> =
            added.chain(new.additional_schema().map(|is| ("", is, values(&self.at)))).collect();
        for (name, is, at) in added {
            if let Some(was) = old.additional_schema() {
                let step =
                    if name.is_empty() { Step::Each } else { Step::Property(name.to_owned()) };
                self.below(step, (was, values(&self.old_at)), (is, at));
            } else if keeps_unknown(old) && type_of(is) != "any" {
                let (shown, name) = if name.is_empty() {
                    ("each member".into(), "a")
                } else {
                    (format!("`{}`", label(name)), name)
                };
                let wrong = if is.type_name == "boolean" { "a".into() } else { true.into() };
                let difference = self.add(
                    "field-typed",
                    "",
                    format!("{shown} was kept unchecked, and now has a schema"),
                );
                (difference.mark, difference.probe) =
                    (Mark::Key(at), Some(Probe::Member(name.to_owned(), wrong)));
            }
        }
        let is_open =
            |schema: &Schema| keeps_unknown(schema) || schema.additional_schema().is_some();
        if is_open(old) && !is_open(new) && new.type_name == "object" {
            let text =
                "members that the schema does not name are now pruned, also from stored objects"
                    .to_owned();
            self.add(code::FIELDS_PRUNED, "", text).mark = Mark::Key(self.at.clone());
        }
    }
}
