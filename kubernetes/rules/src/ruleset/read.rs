//! Reading a rule set. A key that is not known is an error, since a misspelt check checks nothing.

use std::sync::{Arc, OnceLock};

use kcel_openapi::formats::NameFormat;
use kcel_openapi::node::{Force, Published};
use kcel_openapi::{ComputedDefault, ReadError, Rule, Variable};
use kcel_status::{LinkedPath, Path, Subresource};
use serde_json::{Map, Value as Json};

use super::json_node::{JsonNode, Read};
use super::keys::{self, Key};
use super::{RuleSet, Target, TargetName, keywords, paths, variables};
use crate::block::{Block, BuiltIn, Given, NamedBlock, Operation, Use, suggestion};
use crate::definition::Definition;

/// Blocks inside blocks, counting each step of a path and each `use`.
pub(super) const MAX_DEPTH: usize = 64;
/// Blocks in a rule set, counting a definition each time that it is used.
pub(super) const MAX_BLOCKS: usize = 20_000;
const MAX_VARIABLES: usize = 200;

impl RuleSet {
    /// Reads a document, which the caller numbers `source`.
    pub fn read(json: &Json, source: usize) -> Read<Self> {
        Self::read_with(json, source, None)
    }

    /// Reads one of Kubernetes' own, whose definitions `library` gives.
    pub fn read_built_in(json: &Json, library: &'static dyn BuiltIn) -> Read<Self> {
        Self::read_with(json, Definition::BUILT_IN, Some(library))
    }

    fn read_with(json: &Json, source: usize, built_in: Option<&'static dyn BuiltIn>) -> Read<Self> {
        let document = JsonNode { json, at: LinkedPath::ROOT };
        document.only(&[keys::DOCUMENT])?;
        document.get("apiVersion").one_of(&[("kcel/v1", ())])?;
        let (name, spec) = (document.get("metadata").get("name").text()?, document.get("spec"));
        let mut reading = Reading { set: &name, source, built_in, blocks: 0 };
        let root = Arc::new(reading.block(&spec, keys::SPEC, 0)?);
        let definitions = spec.get("definitions");
        let definitions = definitions
            .entries()?
            .map(|(name, part)| Ok((name.to_owned(), reading.definition(&part)?)));
        let name_format = spec.get("nameFormat").optional(|part| {
            let name = part.text()?;
            let known = kcel_libs::names::all().map(|(name, _)| name);
            let unknown =
                || part.error(format!("{name:?} is not a name format{}", suggestion(&name, known)));
            NameFormat::named(&name).ok_or_else(unknown).map(|_| name.clone())
        })?;
        let set = Self {
            definitions: definitions.collect::<Read<_>>()?,
            targets: spec.get("targets").items(target)?,
            namespaced: spec
                .get("scope")
                .optional(|part| part.one_of(&[("Namespaced", true), ("Cluster", false)]))?,
            name_format,
            deprecation_warning: spec.get("deprecationWarning").optional(JsonNode::text)?,
            creates_status: spec
                .get("createsStatus")
                .optional(|part| part.cast("`true` or `false`", Json::as_bool))?
                == Some(true),
            subresources: spec.get("subresources").optional(subresources)?.unwrap_or_default(),
            name,
            root,
        };
        let is_for_kinds = set.name_format.is_some()
            || set.namespaced.is_some()
            || set.deprecation_warning.is_some()
            || !set.subresources.is_empty()
            || set.creates_status;
        if set.targets.is_empty()
            && (!set.root.is_empty() || is_for_kinds || set.definitions.is_empty())
        {
            return Err(
                spec.error("`targets` is required, unless the rule set has only `definitions`")
            );
        }
        match set
            .targets
            .iter()
            .find(|target| is_for_kinds && matches!(target.name, TargetName::Type(_)))
        {
            Some(target) => Err(ReadError::new(
                target.location.clone(),
                "a type has no `scope` or `nameFormat`, nor `deprecationWarning` or `createsStatus`",
            )),
            None => Ok(set),
        }
    }
}

impl RuleSet {
    /// Reads the definition `name` of the built-in rule set `set`.
    pub fn read_built_in_definition(
        set: &str,
        name: &str,
        json: &Json,
        library: &'static dyn BuiltIn,
    ) -> Read<Arc<NamedBlock>> {
        let mut reading =
            Reading { set, source: Definition::BUILT_IN, built_in: Some(library), blocks: 0 };
        let home = LinkedPath::ROOT.field(set);
        reading.definition(&JsonNode { json, at: home.field(name) })
    }
}

/// The field that each of them takes from the body.
fn subresources(part: &JsonNode<'_, '_>) -> Read<Vec<(Subresource, Vec<String>)>> {
    part.only(&[keys::SUBRESOURCES])?;
    let entries =
        part.entries()?.filter_map(|(name, field)| Some((Subresource::named(name)?, field)));
    entries
        .map(|(which, field)| Ok((which, field.text()?.split('.').map(str::to_owned).collect())))
        .collect()
}

fn target(part: &JsonNode<'_, '_>) -> Read<Target> {
    let name = match part.get("type").optional(JsonNode::text)? {
        Some(name) => part.only(&[&keys::TARGET[..1]]).map(|()| TargetName::Type(name))?,
        None => {
            part.only(&[keys::TARGET])?;
            let group = part.get("group").optional(|it| it.cast("a string", Json::as_str))?;
            TargetName::Kind {
                group: group.unwrap_or_default().into(),
                kind: part.get("kind").text()?,
                versions: part.get("versions").items(|it| it.text())?,
            }
        }
    };
    Ok(Target { name, location: part.at.path() })
}

struct Reading<'r> {
    /// The name of the rule set.
    set: &'r str,
    source: usize,
    built_in: Option<&'static dyn BuiltIn>,
    blocks: usize,
}

impl Reading<'_> {
    fn definition(&mut self, part: &JsonNode<'_, '_>) -> Read<Arc<NamedBlock>> {
        let declared = |key| {
            let part = part.get(key);
            part.entries()?.try_for_each(|(name, part)| part.identifier(name).map(drop))?;
            Ok(part.members()?.cloned())
        };
        Ok(Arc::new(NamedBlock {
            block: Arc::new(self.block(part, keys::DEFINITION, 1)?),
            parameters: declared("parameters")?.unwrap_or_default(),
            inputs: declared("inputs")?.map(|inputs| inputs.into_iter().collect()),
        }))
    }

    fn block(&mut self, part: &JsonNode<'_, '_>, other_keys: &[Key], depth: usize) -> Read<Block> {
        self.blocks += 1;
        if depth > MAX_DEPTH || self.blocks > MAX_BLOCKS {
            return Err(too_large(part.at.path()));
        }
        let mut block = self.own(part, other_keys)?;
        for (key, field) in part.get("fields").entries()? {
            for mut path in paths::parse(key).map_err(|message| field.error(message))? {
                let mut inner = self.block(&field, &[], depth + path.len())?;
                inner.step = path.pop();
                while let step @ Some(_) = path.pop() {
                    inner = Block { step, parts: vec![inner.into()], ..self.blank(&field) };
                }
                block.parts.push(inner.into());
            }
        }
        block.parts.extend(
            part.get("groups").items(|group| self.block(group, &[], depth + 1).map(Arc::new))?,
        );
        Ok(block)
    }

    fn blank(&self, part: &JsonNode<'_, '_>) -> Block {
        Block { location: part.at.path(), source: self.source, ..Block::default() }
    }

    /// The keys that hold no blocks, apart so as to keep the recursion's frames small.
    #[inline(never)]
    fn own(&self, part: &JsonNode<'_, '_>, other_keys: &[Key]) -> Read<Block> {
        part.cast("an object", Json::as_object)?;
        let mut block = self.blank(part);
        let mut has_checks = false;
        for (key, value) in part.entries()? {
            if key == "severity" || keys::find(keys::CHECKS, key).is_some() {
                has_checks = true;
            } else if !self.key(&mut block, key, &value)? && keys::find(other_keys, key).is_none() {
                part.only(&[keys::BLOCK, keys::CHECKS, other_keys])?;
            }
        }
        if has_checks {
            keywords::read(part, &mut block)?;
        }
        Ok(block)
    }

    /// False for a key that is not a block's.
    fn key(&self, block: &mut Block, key: &str, part: &JsonNode<'_, '_>) -> Read<bool> {
        let source = self.source;
        let by_field = || {
            let entries = part.entries()?.map(|(field, part)| {
                Ok(ComputedDefault {
                    field: field.into(),
                    expression: part.text()?,
                    location: part.at.path(),
                    source,
                })
            });
            entries.collect::<Read<_>>()
        };
        match key {
            "description" => _ = part.text()?,
            "since" => block.since = Some(part.release()?),
            "until" => block.until = Some(part.release()?),
            "featureGate" => {
                let written = part.text()?;
                let name = written.trim_start_matches('!');
                block.feature_gate = Some((part.feature_gate(name)?, name == written));
            }
            "droppedWithout" => block.dropped_without = Some(part.feature_gate(&part.text()?)?),
            "during" => {
                let through =
                    Subresource::KNOWN.map(|(name, which)| (name, Operation::Through(which)));
                let negated = through.map(|(name, operation)| (format!("!{name}"), operation));
                let plain = [
                    ("create", Operation::Create),
                    ("update", Operation::Update),
                    ("delete", Operation::Delete),
                ];
                let known = plain.into_iter().chain(through).map(|(name, it)| (name, (true, it)));
                let known: Vec<_> =
                    known.chain(negated.iter().map(|(name, it)| (&**name, (false, *it)))).collect();
                for (is_wanted, operation) in part.items(|item| item.one_of(&known))? {
                    if is_wanted { &mut block.during } else { &mut block.not_during }
                        .push(operation);
                }
            }
            "when" => block.when = part.text()?,
            "unchecked" if part.json == "otherwise" => block.always_changes = true,
            "unchecked" => {
                block.unchecked = part.cast("a boolean or `otherwise`", Json::as_bool)?
            }
            "ratchet" => block.ratchets = part.cast("a boolean", Json::as_bool)?,
            "reportAs" | "fieldExpression" if block.is_renamed() => {
                return Err(part.error("a block cannot have both `reportAs` and `fieldExpression`"));
            }
            "reportAs" => block.report_as = part.text()?,
            "fieldExpression" => block.field_expression = part.text()?,
            "key" => block.given.push((part.identifier(&part.text()?)?, Given::Key)),
            "path" => block.given.push((part.identifier(&part.text()?)?, Given::Path)),
            "givenEmpty" => block.given.push((part.identifier(&part.text()?)?, Given::Empty)),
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
                        location: part.at.path(),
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
            "computedDefaults" => block.computed_defaults = by_field()?,
            "set" => block.assignments = by_field()?,
            "relax" | "enforce" => {
                use Published::{Enum, ListKeys, Required};
                let force = if key == "relax" { Force::Relaxed } else { Force::Enforced };
                let known = [("required", Required), ("enum", Enum), ("listKeys", ListKeys)];
                block.published.extend(part.items(|item| Ok((item.one_of(&known)?, force)))?);
            }
            "rules" => block.rules = part.items(|item| rule(item, source))?,
            "use" if part.json.is_array() => block.parts = part.items(|item| self.one_use(item))?,
            "use" => block.parts = vec![self.one_use(part)?],
            "fields" | "groups" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn one_use(&self, part: &JsonNode<'_, '_>) -> Read<Arc<Block>> {
        let only = part.json.as_object().filter(|members| members.len() == 1);
        let (name, arguments) = match only.and_then(|members| members.keys().next()) {
            Some(name) => (name.clone(), part.get(name).members()?.cloned().unwrap_or_default()),
            None if part.json.is_string() => (part.text()?, Map::new()),
            None => {
                return Err(part.error("expected a definition's name, or `NAME: {INPUT: VALUE}`"));
            }
        };
        let name = if name.contains('/') { name } else { format!("{}/{name}", self.set) };
        let used = Use { name, arguments, target: OnceLock::new(), built_in: self.built_in };
        Ok(Arc::new(Block { used: Some(used.into()), ..self.blank(part) }))
    }
}

pub(super) fn too_large(at: Path) -> ReadError {
    let message =
        format!("a rule set can have at most {MAX_BLOCKS} blocks, nested {MAX_DEPTH} deep");
    ReadError::new(at, message)
}

fn rule(part: &JsonNode<'_, '_>, source: usize) -> Read<Arc<Rule>> {
    part.only(&[keys::RULE])?;
    let text = |key| part.get(key).text_or_empty();
    let reason = part.get("reason").optional(JsonNode::reason)?.map(|(name, _)| name);
    let mut rule = Rule {
        rule: text("rule")?,
        message: text("message")?,
        message_expression: text("messageExpression")?,
        field_path: text("fieldPath")?,
        field_expression: text("fieldExpression")?,
        value_expression: text("valueExpression")?,
        go_type: text("goType")?,
        for_each: text("forEach")?,
        optional_old_self: part
            .get("optionalOldSelf")
            .optional(|it| it.cast("a boolean", Json::as_bool))?,
        warning: part.get("severity").is_warning()?,
        reason,
        extensions: true,
        always: true,
        location: part.at.path().into(),
        source,
        ..Rule::default()
    };
    if let Some(field) = part.get("reportAs").optional(JsonNode::text)? {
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
    Ok(rule.into())
}
