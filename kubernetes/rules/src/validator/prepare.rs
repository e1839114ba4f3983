//! The stage before validation: what the server itself sets and drops.

use std::collections::HashSet;

use kcel_openapi::check::metadata::Meta;
use kcel_openapi::decode::metadata::{OBJECT_META, slot};
use kcel_openapi::edit::{field_at, map_children, with_field, with_path};
use kcel_status::{Finding, Path, Request, Verdict, to_json};
use kcel_value::{Arena, ObjectBuilder, Value};

use super::decode::meta_of;
use super::{Decoded, Validator};
use crate::block::Operation;
use crate::run::{Changes, Cursor, RootPlan};

/// What the server wipes on a create. The body's `uid` and the like stand for the new ones.
pub(super) const WIPED: [usize; 3] =
    [slot::DELETION_TIMESTAMP, slot::DELETION_GRACE_PERIOD, slot::SELF_LINK];

/// Stands for the five random characters of a generated name.
const RANDOM_SUFFIX: &str = "xxxxx";
const MAX_GENERATED_PREFIX: usize = 63 - RANDOM_SUFFIX.len();

impl Validator {
    /// Gives the object the metadata and the `status` that it will have, and drops what a feature
    /// gate keeps out (`rest.BeforeCreate` and `rest.BeforeUpdate`).
    #[inline]
    pub fn prepare<'a>(
        &'a self,
        write: &mut Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let (operation, to_status) = (write.operation(), write.is_to_status());
        let Decoded { mut object, mut old, subresource, meter, .. } = *write;
        if meta_of(object).get(slot::OWNER_REFERENCES).as_items().is_some_and(|all| all.len() > 1) {
            object = without_repeated_owners(object, arena, verdict);
        }
        if old.is_none() && to_status {
            // With nothing stored, take the rest of the object for what is.
            let stored = with_field(object, "status", Value::ABSENT, arena);
            old = Some(self.with_metadata(stored, request.namespace, arena, |_| {}));
        }

        let status_of = |object: Option<Value<'a>>| {
            object.and_then(|object| object.field("status")).unwrap_or(Value::ABSENT)
        };
        let given_status = status_of(Some(object));
        let only = subresource.and_then(|which| self.version().written_through(which));
        object = match (old, only) {
            (Some(old), Some(path)) => with_path(old, &path, field_at(object, &path), arena),
            (Some(old), None) => self.with_metadata(object, request.namespace, arena, |meta| {
                carry_over(meta, meta_of(old))
            }),
            (None, _) => {
                self.with_metadata(object, request.namespace, arena, |meta| initialise(meta, arena))
            }
        };
        let keeps_status =
            to_status || old.is_none() && (self.version().creates_status || request.audit);
        if self.version().status && !keeps_status {
            object = with_field(object, "status", status_of(old), arena);
        }
        if !self.native_rules.is_empty() {
            let mut changes =
                Changes::new(arena, meter, &self.planner, operation, &mut write.flags, verdict)
                    .asked_by(write.requester);
            object = changes.prepared(&self.native_rules, &Cursor::root(&self.root, object, old));
        }
        (write.object, write.old, write.given_status) = (object, old, given_status);
    }

    /// With what users' rule sets fill in and set. Unless a webhook writes that, they alone see it.
    pub fn as_rule_sets_see<'a>(
        &'a self,
        write: &Decoded<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> Decoded<'a> {
        let (plans, mut flags): (&[RootPlan], _) = (&self.rule_sets, write.flags);
        let mut change = |object, old, operation, verdict: &mut Verdict| {
            let mut changes =
                Changes::new(arena, write.meter, &self.planner, operation, &mut flags, verdict)
                    .asked_by(write.requester);
            let object = changes.defaults(plans, &Cursor::root(&self.root, object, old));
            changes.prepared(plans, &Cursor::root(&self.root, object, old))
        };
        let old = write.old.map(|old| change(old, None, Operation::Read, &mut Verdict::default()));
        let object =
            change(write.object, old, Operation::of(old.is_some(), write.subresource), verdict);
        Decoded { object, old, flags, ..*write }
    }

    /// The object in its namespace, or out of any, and with `change` made to its metadata.
    #[inline]
    pub(super) fn with_metadata<'a>(
        &self,
        object: Value<'a>,
        namespace: &'a str,
        arena: &'a Arena,
        change: impl FnOnce(&mut [Value<'a>]),
    ) -> Value<'a> {
        let mut metadata = ObjectBuilder::new(arena, OBJECT_META.layout());
        let (given, slots) = (meta_of(object), metadata.slots());
        slots.iter_mut().enumerate().for_each(|(slot, value)| *value = given.get(slot));
        if !self.definition.namespaced {
            slots[slot::NAMESPACE] = Value::ABSENT;
        } else if slots[slot::NAMESPACE].is_absent() {
            slots[slot::NAMESPACE] = Value::string(namespace);
        }
        change(slots);
        with_field(object, "metadata", metadata.finish(), arena)
    }
}

/// The server keeps the first of equal owner references, and warns even if it then denies.
#[cold]
fn without_repeated_owners<'a>(
    object: Value<'a>,
    arena: &'a Arena,
    verdict: &mut Verdict,
) -> Value<'a> {
    const PATH: [&str; 2] = ["metadata", "ownerReferences"];
    let (mut seen, mut repeated) = (HashSet::new(), Vec::new());
    let owners = map_children(field_at(object, &PATH), arena, &mut |_, owner| {
        if seen.insert(to_json(owner).to_string()) {
            return owner;
        }
        repeated.push(owner.field("uid").and_then(Value::as_str).unwrap_or_default());
        Value::ABSENT
    });
    if !repeated.is_empty() {
        let text = format!(
            ".metadata.ownerReferences contains duplicate entries; API server dedups owner \
            references in 1.20+, and may reject such requests as early as 1.24; please fix your \
            requests; duplicate UID(s) observed: {}",
            repeated.join(", ")
        );
        verdict.warnings.push(Finding::at(Path::of(&PATH), text));
    }
    with_path(object, &PATH, owners, arena)
}

/// The metadata of a create.
fn initialise<'a>(meta: &mut [Value<'a>], arena: &'a Arena) {
    WIPED.iter().for_each(|&slot| meta[slot] = Value::ABSENT);
    if let (true, Some(prefix)) = (meta[slot::NAME].is_absent(), meta[slot::GENERATE_NAME].as_str())
    {
        let mut name = arena.string_builder(63);
        name.push_str(&prefix[..prefix.floor_char_boundary(MAX_GENERATED_PREFIX)]);
        name.push_str(RANDOM_SUFFIX);
        meta[slot::NAME] = Value::string(name.into_bump_str());
    }
}

/// The metadata of an update (`rest.BeforeUpdate`), with the `resourceVersion` that kubectl adds.
fn carry_over<'a>(meta: &mut [Value<'a>], old: Meta<'a>) {
    for slot in [slot::GENERATION, slot::CREATION_TIMESTAMP, slot::RESOURCE_VERSION] {
        meta[slot] = old.get(slot);
    }
    meta[slot::DELETION_TIMESTAMP] =
        old.get(slot::DELETION_TIMESTAMP).present().unwrap_or(meta[slot::DELETION_TIMESTAMP]);
    for slot in [slot::UID, slot::DELETION_GRACE_PERIOD] {
        meta[slot] = meta[slot].present().unwrap_or(old.get(slot));
    }
}
