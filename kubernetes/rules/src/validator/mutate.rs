//! What a kind does before, between and after the changes of mutating admission.

use kcel_openapi::decode::metadata::slot;
use kcel_openapi::decode::{self, Decoder, Mode};
use kcel_openapi::edit::{field_at, with_path};
use kcel_openapi::go;
use kcel_status::{Cause, Finding, Kind, Path, Request, Segment, Verdict, to_text};
use kcel_value::{Arena, Meter, Value};

use super::decode::{Refused, meta_of};
use super::prepare::WIPED;
use super::{Decoded, Validator};
use crate::block::Operation;
use crate::run::{Changes, Cursor};

/// An object with its defaults, from which nothing has been pruned.
pub struct Filled<'a> {
    pub object: Value<'a>,
    /// The fields that its schema lacks.
    pub unknown: Vec<Finding>,
}

/// Why Go cannot read an object of a built-in kind.
pub struct Undecodable {
    pub path: Path,
    pub problem: String,
}

impl Validator {
    /// The object as mutating admission first sees it.
    pub fn before_mutation<'a>(
        &'a self,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
    ) -> Value<'a> {
        let object = self.with_metadata(write.object, request.namespace, arena, |meta| {
            let wiped = WIPED.iter().chain(&[slot::UID, slot::CREATION_TIMESTAMP]);
            wiped.filter(|_| write.old.is_none()).for_each(|&slot| meta[slot] = Value::ABSENT);
        });
        // It has been converted to the server's own type and back, so a Secret has no `stringData`.
        let (mut flags, verdict) = (write.flags, &mut Verdict::default());
        Changes::new(arena, write.meter, &self.planner, Operation::Read, &mut flags, verdict)
            .prepared(&self.native_rules, &Cursor::root(&self.root, object, None))
    }

    /// What the server makes of an object after each mutation.
    pub fn fill<'a>(
        &'a self,
        json: &'a str,
        old: Option<Value<'a>>,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
    ) -> Result<Filled<'a>, Undecodable> {
        let decode::Decoded { value, mut flags, findings } = self.unpruned(json, arena, meter)?;
        let (operation, verdict) = (Operation::of(old.is_some(), None), &mut Verdict::default());
        let mut changes = Changes::new(arena, meter, &self.planner, operation, &mut flags, verdict);
        let mut unknown = findings.strict();
        unknown.retain(|finding| finding.kind == Kind::UnknownField);
        Ok(Filled { object: self.with_own_defaults(value, old, &mut changes), unknown })
    }

    fn unpruned<'a>(
        &'a self,
        json: &'a str,
        arena: &'a Arena,
        meter: &'a Meter<'a>,
    ) -> Result<decode::Decoded<'a>, Undecodable> {
        let mut decoded = Decoder::resource(&self.root, json, arena, meter, Mode::Fill)
            .map_err(|error| Undecodable { path: Path::root(), problem: error.to_string() })?;
        if self.is_native() {
            if let Some((cause, problem)) = decoded.findings.fatal(Some(&self.definition.kind)) {
                return Err(Undecodable { path: cause.path, problem });
            }
            decoded.value =
                go::round_trip(&self.root, decoded.value, arena, &mut Verdict::default())
                    .map_err(|(path, problem)| Undecodable { path, problem })?;
        }
        Ok(decoded)
    }

    /// Makes `object` that of the write. It is pruned only when it is stored. `body` is the same
    /// without its defaults.
    pub fn after_mutation<'a>(
        &'a self,
        write: &mut Decoded<'a>,
        (mut object, body): (Value<'a>, &'a str),
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> Result<(), Refused> {
        // What decoding had to say was about the object as it was sent.
        verdict.causes.clear();
        if self.is_native() {
            let said = &mut Verdict::default();
            self.read(
                arena,
                (body, Mode::Default),
                "the object",
                write.meter,
                &mut write.flags,
                said,
            )?;
            let is_still_missing = |note: &Finding| said.advice.contains(note);
            let is_missing = |note: &Finding| note.kind == Kind::Other && !note.path().is_root();
            verdict.advice.retain(|note| !is_missing(note) || is_still_missing(note));
            verdict.causes.append(&mut said.causes);
        }
        let decoded = loop {
            let decoded = (self.unpruned(arena.str(&to_text(object)), arena, write.meter))
                .map_err(|Undecodable { path, problem }| self.undecodable(path, &problem))?;
            let Some((cause, _)) = decoded.findings.fatal(None) else { break decoded };
            // A custom resource's own metadata loses the fields that Go cannot read.
            let names = cause.path.segments().iter().take(2).map_while(|segment| match segment {
                Segment::Field(name) | Segment::Key(name) => Some(arena.str(name)),
                Segment::Index(_) => None,
            });
            let path: Vec<_> = names.collect();
            if path.first() != Some(&"metadata") || field_at(object, &path).is_absent() {
                verdict.causes.push(cause);
                break decoded;
            }
            object = with_path(object, &path, Value::ABSENT, arena);
        };
        let namespace =
            |object| Some(meta_of(object).text(slot::NAMESPACE)).filter(|it| !it.is_empty());
        let asked = namespace(write.object).unwrap_or(request.namespace);
        if self.definition.namespaced && namespace(decoded.value).is_some_and(|it| it != asked) {
            let text = "the namespace of the provided object does not match the namespace sent on \
                the request";
            return Err(Cause::bad_request(Path::of(&["metadata", "namespace"]), text).into());
        }
        let object = self.of_this_type(decoded.value, false, arena)?;
        write.object = self.with_metadata(object, asked, arena, |_| {});
        write.flags |= decoded.flags;
        write.body = body;
        self.apply_defaults(write, arena, verdict);
        Ok(())
    }
}
