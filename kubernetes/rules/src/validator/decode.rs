//! The first stage: from the body of a request to an object that is pruned and defaulted.

use kcel_libs::go::Quoted;
use kcel_openapi::check::metadata::Meta;
use kcel_openapi::decode::{Decoder, Findings, Flags, Mode};
use kcel_openapi::edit::with_field;
use kcel_openapi::{MAX_REQUEST_BYTES, go};
use kcel_status::{
    Cause, Finding, Kind, Path, Reason, Request, Requester, Subresource, UnknownFields, Verdict,
    to_text,
};
use kcel_value::{Arena, Meter, Value};

use super::Validator;
use crate::block::{Effect, Operation};
use crate::run::{Changes, Cursor};

/// A write on its way through the stages: its object, and the stored one.
#[derive(Clone, Copy)]
pub struct Decoded<'a> {
    pub object: Value<'a>,
    pub old: Option<Value<'a>>,
    pub(crate) body: &'a str,
    /// The `status` of the body, which may have been dropped.
    pub(crate) given_status: Value<'a>,
    pub(crate) flags: Flags,
    pub(crate) subresource: Option<Subresource>,
    /// Whether errors of the schema keep the rules from running.
    pub(crate) blocked: bool,
    /// How many warnings there were before the checks.
    pub(crate) early_warnings: usize,
    /// Counts the work of all that is not a rule.
    pub meter: &'a Meter<'a>,
    pub(crate) requester: Option<&'a Requester<'a>>,
}

impl<'a> Decoded<'a> {
    #[inline]
    pub(super) fn new(
        body: &'a str,
        (object, old): (Value<'a>, Option<Value<'a>>),
        flags: Flags,
        request: &Request<'a>,
        meter: &'a Meter<'a>,
    ) -> Self {
        Self {
            object,
            old,
            body,
            given_status: Value::ABSENT,
            flags,
            subresource: request.subresource,
            blocked: false,
            early_warnings: 0,
            meter,
            requester: request.requester,
        }
    }

    pub(super) fn operation(&self) -> Operation {
        Operation::of(self.old.is_some(), self.subresource)
    }

    pub(super) fn is_to_status(&self) -> bool {
        self.subresource == Some(Subresource::Status)
    }

    pub(crate) fn meta(&self) -> Meta<'a> {
        meta_of(self.object)
    }

    pub(crate) fn old_meta(&self) -> Option<Meta<'a>> {
        self.old.map(meta_of)
    }
}

pub(super) fn meta_of(object: Value<'_>) -> Meta<'_> {
    Meta::of(object.field("metadata").unwrap_or(Value::ABSENT))
}

pub(super) type Refused = Box<Cause>;

impl Validator {
    /// Decodes, prunes and defaults the body and the stored object.
    #[inline]
    pub fn decode<'a>(
        &'a self,
        json: &'a str,
        request: &Request<'a>,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        verdict: &mut Verdict,
    ) -> Result<Decoded<'a>, Refused> {
        if let Some(text) = &self.deprecation {
            verdict.warnings.push(Finding::at(Path::of(&["apiVersion"]), text));
        }
        if json.len() as u64 > MAX_REQUEST_BYTES {
            let text = "the object is over 3 MiB, the most that a server reads";
            verdict.advice.push(Finding::at(Path::root(), text).with_code("too-large-to-apply"));
        }
        let subresource = request.subresource;
        if let Some(which) = subresource.filter(|&which| which != Subresource::Other)
            && self.version().written_through(which).is_none()
        {
            return Err(self.lacks(which).into());
        }
        let mut flags = Flags::default();
        let mode = if request.keep_nulls { Mode::Fill } else { Mode::Default };
        let (object, findings) =
            self.read(arena, (json, mode), "the object", meter, &mut flags, verdict)?;
        if !findings.is_empty() && meter.stopped().is_none() {
            self.heed(&findings, request, verdict)?;
        }
        let object = self.of_this_type(object, request.convert, arena)?;
        let mut old = None;
        if let Some(json) = request.old {
            old = Some(self.read_stored(arena, json, request.namespace, meter, &mut flags)?);
        }
        let mut write = Decoded::new(json, (object, old), flags, request, meter);
        self.apply_defaults(&mut write, arena, verdict);
        Ok(write)
    }

    /// Whatever changes the object before it is prepared must have this done again.
    #[inline]
    pub(super) fn apply_defaults<'a>(
        &'a self,
        write: &mut Decoded<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let operation = write.operation();
        let mut changes =
            Changes::new(arena, write.meter, &self.planner, operation, &mut write.flags, verdict)
                .asked_by(write.requester);
        write.object = self.with_own_defaults(write.object, write.old, &mut changes);
    }

    /// An object as the server would hold it, valid or not: pruned, defaulted and in its namespace.
    pub fn as_stored(&self, json: &str, namespace: &str) -> Result<String, Refused> {
        let (arena, flags) = (Arena::new(), &mut Flags::default());
        Ok(to_text(self.read_stored(&arena, json, namespace, arena.meter(None), flags)?))
    }

    /// With the defaults that a server computes: the schema's, and a built-in kind's.
    #[inline]
    pub(super) fn with_own_defaults<'a>(
        &'a self,
        mut object: Value<'a>,
        old: Option<Value<'a>>,
        changes: &mut Changes<'_, 'a>,
    ) -> Value<'a> {
        for plans in [self.schema_rules.as_slice(), &self.native_rules] {
            if plans.iter().any(|it| it.plan.block.has(Effect::AnyDefault)) {
                object = changes.defaults(plans, &Cursor::root(&self.root, object, old));
            }
        }
        object
    }

    pub(super) fn read_stored<'a>(
        &'a self,
        arena: &'a Arena,
        json: &'a str,
        namespace: &'a str,
        meter: &'a Meter<'a>,
        flags: &mut Flags,
    ) -> Result<Value<'a>, Refused> {
        let verdict = &mut Verdict::default();
        let (stored, _) =
            self.read(arena, (json, Mode::Default), "the stored object", meter, flags, verdict)?;
        let stored =
            self.with_metadata(self.of_this_type(stored, true, arena)?, namespace, arena, |_| {});
        let mut changes =
            Changes::new(arena, meter, &self.planner, Operation::Read, flags, verdict);
        let stored = self.with_own_defaults(stored, None, &mut changes);
        Ok(changes.prepared(&self.native_rules, &Cursor::root(&self.root, stored, None)))
    }

    pub(super) fn read<'a>(
        &'a self,
        arena: &'a Arena,
        (json, mode): (&'a str, Mode),
        what: &str,
        meter: &'a Meter<'a>,
        flags: &mut Flags,
        verdict: &mut Verdict,
    ) -> Result<(Value<'a>, Findings<'a>), Refused> {
        let decode = if self.is_native() { Decoder::native } else { Decoder::resource };
        let decoded = decode(&self.root, json, arena, meter, mode).map_err(|error| {
            Cause::bad_request(
                Path::root(),
                format!("{what} cannot be read as JSON: {error} (at byte {})", error.offset()),
            )
        })?;
        *flags |= decoded.flags;
        let mut object = decoded.value;
        debug_assert!(
            !self.is_native()
                || decoded.flags.irregular
                || go::round_trip(&self.root, object, arena, &mut Verdict::default())
                    .is_ok_and(|written| written.is_identical(object))
        );
        if decoded.flags.irregular && !decoded.findings.has_fatal() {
            object =
                go::round_trip(&self.root, object, arena, verdict).map_err(|(path, problem)| {
                    self.undecodable(path, &problem).of_kind(Kind::WrongType)
                })?;
        }
        Ok((object, decoded.findings))
    }

    #[cold]
    fn lacks(&self, subresource: Subresource) -> Cause {
        let known = Subresource::KNOWN.iter().find(|(_, known)| *known == subresource);
        let (name, kind) = (known.map_or("such", |(name, _)| name), &self.definition.kind);
        let message = format!("{} {kind} has no {name} subresource", self.api_version);
        Cause::of_request(Reason::NoSuchResource, Path::of(&[name]), message)
    }

    #[cold]
    fn heed(
        &self,
        findings: &Findings<'_>,
        request: &Request<'_>,
        verdict: &mut Verdict,
    ) -> Result<(), Refused> {
        let unknown_fields = request.unknown_fields;
        if let Some((cause, text)) =
            findings.fatal(self.is_native().then_some(&self.definition.kind))
        {
            return Err(self.undecodable(cause.path, &text).of_kind(Kind::WrongType).into());
        }
        let notes = findings.strict();
        match unknown_fields {
            UnknownFields::Warn => verdict.warnings.extend(notes),
            UnknownFields::Error if request.audit => {
                verdict.causes.extend(notes.into_iter().map(|note| self.strict_error(vec![note])));
            }
            UnknownFields::Error if !notes.is_empty() => {
                return Err(self.strict_error(notes).into());
            }
            _ => {}
        }
        Ok(())
    }

    /// One error names every unknown and repeated field.
    fn strict_error(&self, fields: Vec<Finding>) -> Cause {
        let is_unknown = fields.iter().any(|field| field.kind == Kind::UnknownField);
        let kind = if is_unknown { Kind::UnknownField } else { Kind::DuplicateField };
        let text = fields.iter().map(|field| &*field.text).collect::<Vec<_>>().join(", ");
        let problem = format!("strict decoding error: {text}");
        let marks = fields.into_iter().flat_map(|field| field.marks).collect();
        // A key must not seem to start a line.
        let finding =
            Finding { kind, text: text.replace('\n', "\\n"), marks, ..Finding::default() };
        self.undecodable(finding.path().clone(), &problem).of_kind(kind).worded(finding)
    }

    pub(super) fn undecodable(&self, path: Path, problem: &str) -> Cause {
        let (kind, version) = (&self.definition.kind, Quoted(&self.version().name));
        Cause::bad_request(
            path,
            format!("{kind} in version {version} cannot be handled as a {kind}: {problem}"),
        )
    }

    /// The object if it names this kind and version, or with `convert` made to name them.
    pub(super) fn of_this_type<'a>(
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
}
