//! Reading a rule set. A key that is not known is an error, since a misspelt check checks nothing.

use kcel_value::Release;
use serde_json::{Map, Value as Json};

use super::block::{Block, Force, Given, Operation, Published, Use};
use super::{RuleSet, Shared, Target, paths, suggestion, variables};
use crate::cause::Reason;
use crate::formats::NameFormat;
use crate::model::{ComputedDefault, ReadError, Rule, Variable};
use crate::path::Path;

/// Blocks inside blocks, counting each step of a path and each `use`.
pub(super) const MAX_DEPTH: usize = 64;
/// Blocks in a rule set, counting a definition each time that it is used.
pub(super) const MAX_BLOCKS: usize = 20_000;
const MAX_VARIABLES: usize = 200;

const BLOCK_KEYS: [&str; 27] = [
    "computedDefaults",
    "default",
    "description",
    "during",
    "enforce",
    "enum",
    "fields",
    "forbidden",
    "format",
    "groups",
    "immutable",
    "key",
    "maxItems",
    "maxLength",
    "maximum",
    "minimum",
    "passed",
    "pattern",
    "relax",
    "reportAs",
    "required",
    "rules",
    "since",
    "until",
    "use",
    "variables",
    "when",
];
const RULE_KEYS: [&str; 11] = [
    "fieldExpression",
    "fieldPath",
    "forEach",
    "message",
    "messageExpression",
    "optionalOldSelf",
    "reason",
    "reportAs",
    "rule",
    "severity",
    "valueExpression",
];
const REASONS: [&str; 8] = [
    "Invalid",
    "Required",
    "Forbidden",
    "Duplicate",
    "NotSupported",
    "NotFound",
    "TooLong",
    "TooMany",
];

type Read<T> = Result<T, ReadError>;

impl RuleSet {
    /// Reads a document, which the caller numbers `source`.
    pub fn read(json: &Json, source: usize) -> Read<Self> {
        let document = Part { json, at: Path::root() };
        document.only(&["apiVersion", "kind", "metadata", "spec"], &[])?;
        document.get("apiVersion").one_of(&[("kcel/v1", ())])?;
        let (spec, mut reading) = (document.get("spec"), Reading { source, blocks: 0 });
        let root = reading.block(&spec, &["definitions", "nameFormat", "scope", "targets"], 0)?;

        let definitions = spec.get("definitions").entries()?.map(|(name, part)| {
            let parameters = part.get("parameters");
            parameters.entries()?.try_for_each(|(name, part)| part.identifier(name).map(drop))?;
            let block = reading.block(&part, &["parameters"], 1)?;
            Ok((
                name.to_owned(),
                Shared { parameters: parameters.members()?.cloned().unwrap_or_default(), block },
            ))
        });
        let name_format = spec.get("nameFormat").optional(|part| {
            let name = part.text()?;
            let known = kcel_libs::names::all().map(|(name, _)| name);
            let unknown =
                || part.error(format!("{name:?} is not a name format{}", suggestion(&name, known)));
            NameFormat::named(&name).ok_or_else(unknown).map(|_| name.clone())
        })?;
        let set = Self {
            name: document.get("metadata").get("name").text()?,
            definitions: definitions.collect::<Read<_>>()?,
            targets: spec.get("targets").items(target)?,
            namespaced: spec
                .get("scope")
                .optional(|part| part.one_of(&[("Namespaced", true), ("Cluster", false)]))?,
            name_format,
            root,
        };
        let applies =
            !(set.root.is_empty() && set.root.uses.is_empty()) || set.name_format.is_some();
        if set.targets.is_empty()
            && (applies || set.namespaced.is_some() || set.definitions.is_empty())
        {
            return Err(
                spec.error("`targets` is required, unless the rule set has only `definitions`")
            );
        }
        Ok(set)
    }
}

fn target(part: &Part<'_>) -> Read<Target> {
    part.only(&["group", "kind", "versions"], &[])?;
    Ok(Target {
        group: part
            .get("group")
            .optional(|it| it.cast("a string", Json::as_str))?
            .unwrap_or_default()
            .into(),
        kind: part.get("kind").text()?,
        versions: part.get("versions").items(Part::text)?,
        location: part.at.clone(),
    })
}

struct Reading {
    source: usize,
    blocks: usize,
}

impl Reading {
    fn block(&mut self, part: &Part<'_>, other_keys: &[&str], depth: usize) -> Read<Block> {
        self.blocks += 1;
        if depth > MAX_DEPTH || self.blocks > MAX_BLOCKS {
            return Err(too_large(&part.at));
        }
        part.only(&BLOCK_KEYS, other_keys)?;
        let mut block = self.blank(part);
        part.entries()?.try_for_each(|(key, part)| self.key(&mut block, key, &part))?;
        for (key, field) in part.get("fields").entries()? {
            for mut path in paths::parse(key).map_err(|message| field.error(message))? {
                let mut inner = self.block(&field, &[], depth + path.len())?;
                inner.step = path.pop();
                while let step @ Some(_) = path.pop() {
                    inner = Block { step, parts: vec![inner], ..self.blank(&field) };
                }
                block.parts.push(inner);
            }
        }
        for group in part.get("groups").items(|group| Ok(group.clone()))? {
            block.parts.push(self.block(&group, &[], depth + 1)?);
        }
        Ok(block)
    }

    fn blank(&self, part: &Part<'_>) -> Block {
        Block { location: part.at.clone(), source: self.source, ..Block::default() }
    }

    /// The keys that hold no blocks, apart so as to keep the recursion's frames small.
    #[inline(never)]
    fn key(&self, block: &mut Block, key: &str, part: &Part<'_>) -> Read<()> {
        let (source, keywords) = (self.source, &mut block.keywords);
        match key {
            "description" => _ = part.text()?,
            "since" => block.since = Some(part.release()?),
            "until" => block.until = Some(part.release()?),
            "during" => {
                use Operation::{Create, Status, Update};
                let known = [("create", Create), ("update", Update), ("status", Status)];
                block.during = part.items(|item| item.one_of(&known))?;
            }
            "when" => block.when = part.text()?,
            "reportAs" => block.report_as = part.text()?,
            "key" => block.given.push((part.identifier(&part.text()?)?, Given::Key)),
            "passed" => {
                for (name, list) in part.entries()? {
                    block.given.push((list.identifier(name)?, Given::Passed(list.text()?)));
                }
            }
            "variables" => {
                let declared = part.entries()?.map(|(name, part)| {
                    Ok(Variable {
                        name: part.identifier(name)?,
                        expression: part.text()?,
                        location: part.at,
                        source,
                    })
                });
                let declared: Vec<_> = declared.collect::<Read<_>>()?;
                if declared.len() > MAX_VARIABLES {
                    return Err(
                        part.error(format!("a block can have at most {MAX_VARIABLES} variables"))
                    );
                }
                block.variables = variables::in_order(declared)?;
            }
            "default" => {
                block.default =
                    Some(part.cast("a value", |json| (!json.is_null()).then(|| json.clone()))?)
            }
            "computedDefaults" => {
                let defaults = part.entries()?.map(|(field, part)| {
                    Ok(ComputedDefault {
                        field: field.into(),
                        expression: part.text()?,
                        location: part.at,
                        source,
                    })
                });
                block.computed_defaults = defaults.collect::<Read<_>>()?;
            }
            "relax" | "enforce" => {
                use Published::{Enum, ListKeys, Required};
                let force = if key == "relax" { Force::Relaxed } else { Force::Enforced };
                let known = [("required", Required), ("enum", Enum), ("listKeys", ListKeys)];
                block.published.extend(part.items(|item| Ok((item.one_of(&known)?, force)))?);
            }
            "required" => keywords.required = Some(part.message()?),
            "forbidden" => keywords.forbidden = Some(part.message()?),
            "immutable" => keywords.immutable = Some(part.message()?),
            "enum" => keywords.allowed = Some(part.cast("a list", Json::as_array)?.clone()),
            "format" => keywords.format = Some(part.text()?),
            "pattern" => keywords.pattern = Some(part.text()?),
            "minimum" => keywords.minimum = Some(part.cast("a number", Json::as_number)?.clone()),
            "maximum" => keywords.maximum = Some(part.cast("a number", Json::as_number)?.clone()),
            "maxLength" => keywords.max_length = Some(part.count()?),
            "maxItems" => keywords.max_items = Some(part.count()?),
            "rules" => block.rules = part.items(|item| rule(item, source))?,
            "use" if part.json.is_array() => block.uses = part.items(one_use)?,
            "use" => block.uses = vec![one_use(part)?],
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn too_large(at: &Path) -> ReadError {
    let message =
        format!("a rule set can have at most {MAX_BLOCKS} blocks, nested {MAX_DEPTH} deep");
    ReadError::new(at.clone(), message)
}

fn one_use(part: &Part<'_>) -> Read<Use> {
    let location = part.at.clone();
    if part.json.is_string() {
        return Ok(Use { name: part.text()?, arguments: Map::new(), location });
    }
    let only =
        part.json.as_object().filter(|members| members.len() == 1).and_then(|it| it.keys().next());
    let name = only
        .ok_or_else(|| part.error("expected a definition's name, or `NAME: {PARAMETER: VALUE}`"))?;
    let arguments = part.get(name).members()?.cloned().unwrap_or_default();
    Ok(Use { name: name.clone(), arguments, location })
}

fn rule(part: &Part<'_>, source: usize) -> Read<Rule> {
    part.only(&RULE_KEYS, &[])?;
    let text = |key| part.get(key).text_or_empty();
    let reason = part.get("reason").optional(|part| {
        let written = part.text()?;
        let name = format!("FieldValue{}", written.trim_start_matches("FieldValue"));
        let unknown =
            || part.error(format!("expected one of {}; found {written:?}", REASONS.join(", ")));
        Reason::of_rule(&name, true).ok_or_else(unknown).map(|_| name)
    })?;
    let severities = [("Error", false), ("Warning", true)];
    let mut rule = Rule {
        rule: text("rule")?,
        message: text("message")?,
        message_expression: text("messageExpression")?,
        field_path: text("fieldPath")?,
        field_expression: text("fieldExpression")?,
        value_expression: text("valueExpression")?,
        for_each: text("forEach")?,
        optional_old_self: part
            .get("optionalOldSelf")
            .optional(|it| it.cast("a boolean", Json::as_bool))?,
        warning: part.get("severity").optional(|it| it.one_of(&severities))?.unwrap_or_default(),
        reason,
        extensions: true,
        always: true,
        location: part.at.clone().into(),
        source,
        ..Rule::default()
    };
    if let Some(field) = part.get("reportAs").optional(Part::text)? {
        if !rule.field_expression.is_empty() {
            return Err(part.error("a rule cannot have both `reportAs` and `fieldExpression`"));
        }
        rule.field_expression = Json::from(field).to_string();
    }
    if [&rule.rule, &rule.for_each, &rule.message_expression].iter().all(|text| text.is_empty()) {
        if rule.message.is_empty() && rule.reason.is_none() {
            return Err(
                part.error("a rule needs `rule`, `forEach`, `messageExpression` or `message`")
            );
        }
        rule.rule = "false".into();
    }
    Ok(rule)
}

/// A part of the document, null if it is absent.
#[derive(Clone)]
struct Part<'j> {
    json: &'j Json,
    at: Path,
}

impl<'j> Part<'j> {
    fn get(&self, key: &str) -> Self {
        let is_plain = key.chars().all(|c| c.is_ascii_alphanumeric());
        Self {
            json: &self.json[key],
            at: if is_plain { self.at.field(key) } else { self.at.key(key) },
        }
    }

    fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.at.clone(), message)
    }

    fn cast<T>(&self, what: &str, cast: impl Fn(&'j Json) -> Option<T>) -> Read<T> {
        cast(self.json).ok_or_else(|| match self.json {
            Json::Null => self.error(format!("{what} is required here")),
            found => ReadError::expected(self.at.clone(), what, found),
        })
    }

    fn optional<T>(&self, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        (!self.json.is_null()).then(|| read(self)).transpose()
    }

    fn members(&self) -> Read<Option<&'j Map<String, Json>>> {
        self.optional(|part| part.cast("an object", Json::as_object))
    }

    fn entries(&self) -> Read<impl Iterator<Item = (&'j str, Self)> + use<'j>> {
        let (keys, owner) = (self.members()?.into_iter().flat_map(Map::keys), self.clone());
        Ok(keys.map(move |key| (key.as_str(), owner.get(key))))
    }

    fn only(&self, known: &[&str], also: &[&str]) -> Read<()> {
        let known = || known.iter().chain(also).copied();
        match self
            .cast("an object", Json::as_object)?
            .keys()
            .find(|key| known().all(|name| name != *key))
        {
            Some(key) => Err(self
                .get(key)
                .error(format!("unknown field {key:?}{}", suggestion(key, known())))),
            None => Ok(()),
        }
    }

    fn items<T>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<Vec<T>> {
        let items =
            self.optional(|part| part.cast("a list", Json::as_array))?.into_iter().flatten();
        items
            .enumerate()
            .map(|(index, json)| read(&Self { json, at: self.at.index(index) }))
            .collect()
    }

    fn text(&self) -> Read<String> {
        match self.cast("a string", Json::as_str)?.trim() {
            "" => Err(self.error("must not be empty")),
            _ => self.cast("a string", Json::as_str).map(str::to_owned),
        }
    }

    fn text_or_empty(&self) -> Read<String> {
        Ok(self.optional(Self::text)?.unwrap_or_default())
    }

    /// `true` is the empty message.
    fn message(&self) -> Read<String> {
        match self.json {
            Json::Bool(true) => Ok(String::new()),
            Json::String(_) => self.text(),
            _ => Err(self
                .error("expected `true` or a message; to lift a check of the schema, use `relax`")),
        }
    }

    fn count(&self) -> Read<i64> {
        self.cast("a count", |json| json.as_i64().filter(|count| *count >= 0))
    }

    fn release(&self) -> Read<Release> {
        let minor = self.json.as_str().and_then(|text| text.strip_prefix("1.")?.parse().ok());
        minor
            .map(Release::v1)
            .ok_or_else(|| self.error("expected a release in quotes, such as \"1.34\""))
    }

    fn identifier(&self, name: &str) -> Read<String> {
        let invalid = || self.error(format!("{name:?} is not a CEL identifier"));
        kcel_parser::is_identifier(name).then(|| name.to_owned()).ok_or_else(invalid)
    }

    fn one_of<T: Copy>(&self, known: &[(&str, T)]) -> Read<T> {
        let found = known.iter().find(|(name, _)| self.json == name).map(|(_, meaning)| *meaning);
        found.ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
            self.error(format!("expected {}, found {}", names.join(" or "), self.json))
        })
    }
}
