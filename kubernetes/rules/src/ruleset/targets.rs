//! Where a rule set applies: to versions of kinds, or wherever a named type occurs in one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kcel_openapi::node::Selector;
use kcel_openapi::{ReadError, Schema};
use kcel_status::Path;

use super::{RuleSet, Target, TargetName};
use crate::block::{Block, NamedBlock, Use, suggestion};
use crate::catalogue::Catalogue;
use crate::definition::Definition;

/// What a rule set says of one version of a kind.
pub struct Attachment {
    pub group: String,
    pub kind: String,
    pub version: String,
    pub block: Arc<Block>,
    /// The target that it comes from.
    pub target: Path,
}

impl TargetName {
    pub(super) fn covers(&self, definition: &Definition, version: &str) -> bool {
        matches!(self, Self::Kind { group, kind, versions }
            if (group, kind) == (&definition.group, &definition.kind)
                && (versions.is_empty() || versions.iter().any(|name| name == version)))
    }
}

impl RuleSet {
    /// With an error for each target that the catalogue lacks, unless another release has it.
    pub fn attachments(&self, catalogue: &Catalogue) -> Vec<Result<Attachment, ReadError>> {
        // As a definition without inputs, it is compiled once for a type.
        let block = self.root.clone();
        let shared =
            Arc::new(NamedBlock { inputs: Some(BTreeMap::new()), block, ..NamedBlock::default() });
        let found = self.targets.iter().map(|target| match &target.name {
            TargetName::Kind { group, kind, versions } => {
                let found = find_kind(group, kind, versions, &target.location, catalogue)?;
                let Some(definition) = found else { return Ok(Vec::new()) };
                Ok(target.attach(definition, |version, _| {
                    target.name.covers(definition, version).then(|| self.root.clone())
                }))
            }
            TargetName::Type(name) => {
                let kinds = || {
                    catalogue.kinds().filter_map(|(group, kind)| catalogue.definition(group, kind))
                };
                let found = find_type(name, kinds(), catalogue)
                    .map_err(|message| ReadError::new(target.location.field("type"), message))?;
                let Some(name) = found else { return Ok(Vec::new()) };
                let uses = |_: &str, schema: Option<&Schema>| uses_at(schema?, None, name, &shared);
                Ok(kinds().flat_map(|definition| target.attach(definition, uses)).collect())
            }
        });
        let each = found.flat_map(|found: Result<Vec<_>, _>| match found {
            Ok(attachments) => attachments.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        each.collect()
    }
}

impl Target {
    fn attach(
        &self,
        definition: &Definition,
        block_for: impl Fn(&str, Option<&Schema>) -> Option<Arc<Block>>,
    ) -> Vec<Attachment> {
        let versions = definition.versions.iter().filter_map(|version| {
            Some(Attachment {
                block: block_for(&version.name, version.schema.as_ref())?,
                group: definition.group.clone(),
                kind: definition.kind.clone(),
                version: version.name.clone(),
                target: self.location.clone(),
            })
        });
        versions.collect()
    }
}

/// `None` for one that only other releases have.
fn find_kind<'c>(
    group: &str,
    kind: &str,
    versions: &[String],
    location: &Path,
    catalogue: &'c Catalogue,
) -> Result<Option<&'c Definition>, ReadError> {
    let is_built_in = |version| {
        catalogue.built_in_definitions.is_some_and(|it| it.has_kind(group, kind, version))
    };
    let Some(definition) = catalogue.definition(group, kind) else {
        if is_built_in(None) {
            return Ok(None);
        }
        let message = match catalogue.kinds().find(|(_, known)| known.eq_ignore_ascii_case(kind)) {
            Some((other, known)) => {
                format!("no kind {kind} in the group {group:?}; there is a {known} in {other:?}")
            }
            None => format!("no kind {kind} in the group {group:?}; load its CRD too"),
        };
        return Err(ReadError::new(location.field("kind"), message));
    };
    let is_known = |name: &String| definition.versions.iter().any(|version| version.name == *name);
    match versions.iter().position(|name| !is_known(name) && !is_built_in(Some(name))) {
        Some(index) => Err(ReadError::new(
            location.field("versions").index(index),
            format!("{kind} has no version {:?}", versions[index]),
        )),
        None => Ok(Some(definition)),
    }
}

/// The full name of the one type whose name ends in `written`; `None` if only other releases have it.
fn find_type<'d>(
    written: &str,
    kinds: impl Iterator<Item = &'d Definition>,
    catalogue: &Catalogue,
) -> Result<Option<&'d str>, String> {
    fn gather<'s>(schema: &'s Schema, names: &mut BTreeSet<&'s str>) {
        if schema.named.as_ref().is_none_or(|named| names.insert(&named.name)) {
            schema.children().for_each(|child| gather(child, names));
        }
    }
    let mut names = BTreeSet::new();
    for version in kinds.filter(|kind| kind.is_native()).flat_map(|kind| &kind.versions) {
        version.schema.iter().for_each(|schema| gather(schema, &mut names));
    }
    let is_meant = |name: &&str| {
        name.strip_suffix(written).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    match names.iter().copied().filter(is_meant).collect::<Vec<_>>()[..] {
        [only] => Ok(Some(only)),
        [] if catalogue.built_in_definitions.is_some_and(|it| it.has_type(written)) => Ok(None),
        [] => {
            let last = |name: &'d str| name.rsplit('.').next().unwrap_or(name);
            let near = suggestion(
                written.rsplit('.').next().unwrap_or(written),
                names.iter().copied().map(last),
            );
            Err(format!("no built-in type is named {written:?}{near}"))
        }
        ref several => {
            Err(format!("{written:?} may be {}: write more of its name", several.join(" or ")))
        }
    }
}

/// Blocks that lead from `schema` to each place of the type `name`, and there use `shared`.
fn uses_at(
    schema: &Schema,
    step: Option<Selector>,
    name: &str,
    shared: &Arc<NamedBlock>,
) -> Option<Arc<Block>> {
    let blank = || Block {
        source: shared.block.source,
        location: shared.block.location.clone(),
        ..Block::default()
    };
    let here = schema.named.as_ref().filter(|named| named.name == name).map(|_| {
        let (arguments, target) = (Default::default(), Ok(shared.clone()).into());
        let used = Use { name: name.into(), arguments, target, built_in: None };
        Arc::new(Block { used: Some(used.into()), ..blank() })
    });
    let fields =
        schema.properties.iter().map(|(field, schema)| (Selector::Name(field.clone()), schema));
    let element = schema.items.as_ref().or(schema.values()).map(|schema| (Selector::Each, schema));
    let below = fields
        .chain(element)
        .filter_map(|(step, schema)| uses_at(schema, Some(step), name, shared));
    let parts: Vec<_> = here.into_iter().chain(below).collect();
    (!parts.is_empty()).then(|| Arc::new(Block { step, parts, ..blank() }))
}
