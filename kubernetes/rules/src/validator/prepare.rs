//! From the body of a request to the object that is validated.

use kcel_libs::go::Quoted;
use kcel_openapi::check::metadata::Meta;
use kcel_openapi::decode::metadata::{OBJECT_META, slot};
use kcel_openapi::decode::{Decoder, Findings, Flags, Mode};
use kcel_openapi::edit::with_field;
use kcel_openapi::go;
use kcel_status::{
    Cause, Note, Path, Reason, Request, Shown, Subresource, UnknownFields, Verdict, to_text,
};
use kcel_value::{Arena, Meter, ObjectBuilder, Value};

use super::{Scratch, Validator};
use crate::block::{Effect, Operation};
use crate::run::{Changes, Place, RootPlan};

/// What the server wipes on a create. The body's `uid` and the like stand for the new ones.
const WIPED: [usize; 3] = [slot::DELETION_TIMESTAMP, slot::DELETION_GRACE_PERIOD, slot::SELF_LINK];

/// Stands for the five random characters of a generated name.
const RANDOM_SUFFIX: &str = "xxxxx";
const MAX_GENERATED_PREFIX: usize = 63 - RANDOM_SUFFIX.len();

/// An object as validation sees it: pruned, defaulted, and with the `status` that it will have.
#[derive(Clone, Copy)]
pub struct Decoded<'a> {
    pub object: Value<'a>,
    pub old: Option<Value<'a>>,
    pub(crate) body: &'a str,
    /// The `status` of the body, which may have been dropped.
    pub(crate) given_status: Value<'a>,
    pub(crate) flags: Flags,
    pub(crate) to_status: bool,
    /// Counts the work of all that is not a rule.
    pub(crate) meter: &'a Meter<'a>,
}

impl<'a> Decoded<'a> {
    pub(crate) fn meta(&self) -> Meta<'a> {
        meta_of(self.object)
    }

    pub(crate) fn old_meta(&self) -> Option<Meta<'a>> {
        self.old.map(meta_of)
    }
}

fn meta_of(object: Value<'_>) -> Meta<'_> {
    Meta::of(object.field("metadata").unwrap_or(Value::ABSENT))
}

type Refused = Box<Cause>;

impl Validator {
    pub(super) fn prepare<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
        request: &Request<'a>,
        meter: &'a Meter<'a>,
        verdict: &mut Verdict,
    ) -> Result<Decoded<'a>, Refused> {
        let to_status = request.subresource == Some(Subresource::Status);
        if to_status && !self.version().status {
            let message =
                format!("{} {} has no status subresource", self.api_version, self.definition.kind);
            return Err(Cause::new(
                Reason::NoSuchResource,
                Path::of(&["status"]),
                Shown::Nothing,
                message,
            )
            .with_field("")
            .into());
        }
        let mut flags = Flags::default();
        let (mut object, findings) =
            self.read(arena, json, "the object", meter, &mut flags, verdict)?;
        if !findings.is_empty() && meter.stopped().is_none() {
            self.heed(&findings, request.unknown_fields, verdict)?;
        }
        object = self.of_this_type(object, request.convert, arena)?;

        let mut old = None;
        if let Some(json) = request.old {
            old = Some(self.read_stored(arena, json, request.namespace, meter, &mut flags)?);
        }
        let operation = Operation::of(old.is_some() || to_status, to_status);
        object = self.with_own_defaults(
            object,
            old,
            &mut Changes::new(arena, meter, &self.planner, operation, &mut flags, verdict),
        );
        if old.is_none() && to_status {
            // With nothing stored, take the rest of the object for what is.
            let stored = with_field(object, "status", Value::ABSENT, arena);
            old = Some(self.with_metadata(stored, request.namespace, arena, |_| {}));
        }

        let status_of = |object: Option<Value<'a>>| {
            object.and_then(|object| object.field("status")).unwrap_or(Value::ABSENT)
        };
        let given_status = status_of(Some(object));
        object = match old {
            Some(old) if to_status => with_field(old, "status", given_status, arena),
            Some(old) => self.with_metadata(object, request.namespace, arena, |meta| {
                carry_over(meta, meta_of(old))
            }),
            None => {
                self.with_metadata(object, request.namespace, arena, |meta| initialise(meta, arena))
            }
        };
        let keeps_status = to_status || old.is_none() && self.version().creates_status;
        if self.version().status && !keeps_status {
            object = with_field(object, "status", status_of(old), arena);
        }
        if !self.native_rules.is_empty() {
            let mut changes =
                Changes::new(arena, meter, &self.planner, operation, &mut flags, verdict);
            object = changes.prepared(&self.native_rules, &Place::root(&self.root, object, old));
        }
        Ok(Decoded { object, old, body: json, given_status, flags, to_status, meter })
    }

    /// With the defaults that a server computes: the schema's, and a built-in kind's.
    #[inline]
    fn with_own_defaults<'a>(
        &'a self,
        mut object: Value<'a>,
        old: Option<Value<'a>>,
        changes: &mut Changes<'_, 'a>,
    ) -> Value<'a> {
        for plans in [self.schema_rules.as_slice(), &self.native_rules] {
            if plans.iter().any(|it| it.plan.block.has(Effect::AnyDefault)) {
                object = changes.defaults(plans, &Place::root(&self.root, object, old));
            }
        }
        object
    }

    /// What users' rule sets fill in and set is seen by them alone, since no cluster would do it.
    pub(super) fn as_rule_sets_see<'a>(
        &'a self,
        write: &Decoded<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> Decoded<'a> {
        let (plans, mut flags): (&[RootPlan], _) = (&self.rule_sets, write.flags);
        let mut change = |object, old, operation, verdict: &mut Verdict| {
            let mut changes =
                Changes::new(arena, write.meter, &self.planner, operation, &mut flags, verdict);
            let object = changes.defaults(plans, &Place::root(&self.root, object, old));
            changes.prepared(plans, &Place::root(&self.root, object, old))
        };
        let old = write.old.map(|old| change(old, None, Operation::Read, &mut Verdict::default()));
        let object =
            change(write.object, old, Operation::of(old.is_some(), write.to_status), verdict);
        Decoded { object, old, flags, ..*write }
    }

    /// An object as the server would hold it, valid or not: pruned, defaulted and in its namespace.
    pub fn as_stored(
        &self,
        scratch: &mut Scratch,
        json: &str,
        namespace: &str,
    ) -> Result<String, Refused> {
        scratch.arena.reset();
        Ok(to_text(self.read_stored(
            &scratch.arena,
            json,
            namespace,
            scratch.arena.meter(None),
            &mut Flags::default(),
        )?))
    }

    fn read_stored<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
        namespace: &'a str,
        meter: &'a Meter<'a>,
        flags: &mut Flags,
    ) -> Result<Value<'a>, Refused> {
        let verdict = &mut Verdict::default();
        let (stored, _) = self.read(arena, json, "the stored object", meter, flags, verdict)?;
        let stored =
            self.with_metadata(self.of_this_type(stored, true, arena)?, namespace, arena, |_| {});
        let mut changes =
            Changes::new(arena, meter, &self.planner, Operation::Read, flags, verdict);
        let stored = self.with_own_defaults(stored, None, &mut changes);
        Ok(changes.prepared(&self.native_rules, &Place::root(&self.root, stored, None)))
    }

    fn read<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
        what: &str,
        meter: &'a Meter<'a>,
        flags: &mut Flags,
        verdict: &mut Verdict,
    ) -> Result<(Value<'a>, Findings<'a>), Refused> {
        let decoded =
            Decoder::resource(&self.root, json, arena, meter, Mode::Default).map_err(|error| {
                Cause::bad_request(
                    Path::root(),
                    format!("{what} cannot be read as JSON: {error} (at byte {})", error.offset()),
                )
            })?;
        *flags |= decoded.flags;
        let mut object = decoded.value;
        if self.is_native() && !decoded.findings.has_fatal() {
            object = go::round_trip(&self.root, object, arena, verdict)
                .map_err(|(path, problem)| self.undecodable(path, &problem))?;
        }
        Ok((object, decoded.findings))
    }

    #[cold]
    fn heed(
        &self,
        findings: &Findings<'_>,
        unknown_fields: UnknownFields,
        verdict: &mut Verdict,
    ) -> Result<(), Refused> {
        if let Some((cause, text)) =
            findings.fatal(self.is_native().then_some(&self.definition.kind))
        {
            return Err(self.undecodable(cause.path, &text).into());
        }
        let mut notes = findings.strict();
        if self.version().outdated && unknown_fields != UnknownFields::Ignore {
            let unknown = notes.extract_if(.., |note| note.text.starts_with("unknown"));
            verdict.advice.extend(unknown.map(|note| {
let text = format!("{}, unless it is newer than the built-in schemas: for a sure answer, load the cluster's OpenAPI v3 documents as rules", note.text);
Note { text, ..note }
}));
        }
        match (unknown_fields, notes.split_first()) {
            (UnknownFields::Warn, _) => verdict.warnings.extend(notes),
            (UnknownFields::Error, Some((first, rest))) => {
                let texts: Vec<&str> = notes.iter().map(|note| note.text.as_str()).collect();
                let cause = self.undecodable(
                    first.path.clone(),
                    &format!("strict decoding error: {}", texts.join(", ")),
                );
                return Err(Cause {
                    also: rest.iter().map(|note| note.path.clone()).collect(),
                    ..cause
                }
                .into());
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn undecodable(&self, path: Path, problem: &str) -> Cause {
        let (kind, version) = (&self.definition.kind, Quoted(&self.version().name));
        Cause::bad_request(
            path,
            format!("{kind} in version {version} cannot be handled as a {kind}: {problem}"),
        )
    }

    /// The object if it names this kind and version, or with `convert` made to name them.
    fn of_this_type<'a>(
        &'a self,
        mut object: Value<'a>,
        convert: bool,
        arena: &'a Arena,
    ) -> Result<Value<'a>, Refused> {
        for (name, expected) in [("apiVersion", &self.api_version), ("kind", &self.definition.kind)]
        {
            let found = object.field(name).and_then(Value::as_str).unwrap_or_default();
            if found == expected {
                continue;
            } else if convert {
                object = with_field(object, name, Value::string(expected), arena);
                continue;
            }
            return Err(Box::new(match name {
                "kind" => Cause::invalid(Path::of(&[name]), found, format!("must be {expected}")),
                _ => Cause::bad_request(
                    Path::of(&[name]),
                    format!(
                        "the API version in the data ({found}) does not match the expected API version ({expected})"
                    ),
                ),
            }));
        }
        Ok(object)
    }

    /// The object in its namespace, or out of any, and with `change` made to its metadata.
    #[inline]
    fn with_metadata<'a>(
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
