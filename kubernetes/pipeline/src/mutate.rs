//! The stage of mutating admission: the policies, and then what a webhook would add from rule sets.

use std::mem;

use kcel_admission::{Attributes, Mutated, Origin, Subject};
use kcel_openapi::check::scale;
use kcel_openapi::edit::{field_at, with_path};
use kcel_rules::block::Effect;
use kcel_rules::{Decoded, Version};
use kcel_status::{Cause, Request, Subresource, UnknownFields, Verdict, to_text};
use kcel_value::{Arena, Meter, Value};

use crate::stages::{Output, Pipeline, Stage};
use crate::validator::Validator;

/// What may change the object of a request.
#[derive(Clone, Copy)]
pub struct Mutators<'a> {
    pub(crate) validator: &'a Validator,
    /// Whether users' rule sets do, as they would through `/mutate`.
    pub(crate) with_rule_sets: bool,
}

/// The numbers of the rule sets that change objects of this version.
pub(crate) fn changing_rule_sets(version: &Version) -> impl Iterator<Item = usize> {
    let changing =
        version.rule_sets.iter().filter(|it| it.has(Effect::AnyDefault) || it.has(Effect::Change));
    changing.map(|block| block.source)
}

impl<'a> Pipeline<'_, 'a> {
    /// False if the request is denied, and goes no further.
    #[cold]
    pub(crate) fn mutate(
        &self,
        json: &'a str,
        request: &Request<'a>,
        output: &mut Output<'a>,
        verdict: &mut Verdict,
    ) -> bool {
        let (Some(mutators), Some((_, given))) = (self.mutators, self.admission) else {
            return true;
        };
        let meter = output.write.map_or_else(|| self.arena.meter(request.interrupt), |it| it.meter);
        // A mutation may mend what decoding has found.
        let earlier = mem::take(&mut verdict.causes);
        let mutated = self.run_mutators(mutators, given, (json, request, meter), output, verdict);
        let is_denied = match mutated {
            _ if !verdict.is_allowed() || verdict.interrupted => true,
            Ok(None) => false,
            Ok(Some(mut mutated)) => {
                verdict.details_mut().mutations = mem::take(&mut mutated.mutations);
                let adopted = self.adopt(&mutated, request, output, verdict);
                output.mutated = Some(mutated.into());
                adopted.map_err(|cause| verdict.causes = vec![*cause]).is_err()
            }
            Err(cause) => {
                verdict.causes.push(*cause);
                true
            }
        };
        if !is_denied && output.mutated.is_none() && self.stages.contains(&Stage::Prepare) {
            verdict.causes = earlier;
        }
        meter.stopped().inspect(|&stop| verdict.give_up(stop));
        !is_denied && meter.stopped().is_none()
    }

    fn run_mutators(
        &self,
        Mutators { validator, with_rule_sets }: Mutators<'a>,
        given: &Attributes<'a>,
        (mut json, request, meter): (&'a str, &Request<'a>, &'a Meter<'a>),
        output: &mut Output<'a>,
        verdict: &mut Verdict,
    ) -> Result<Option<Mutated<'a>>, Box<Cause>> {
        let (arena, catalogue, mut kind) = (self.arena, &validator.catalogue, self.kind);
        let objects = match kind.zip(output.write.as_ref()) {
            Some((scaled, write)) if is_to_scale(request) => {
                let scales = scaled.admitted(write, arena);
                kind = catalogue.find(scale::API_VERSION, scale::KIND).ok();
                json = arena.str(&to_text(scales.object));
                [Some(scales.object), scales.old]
            }
            Some((kind, write)) => {
                [Some(kind.before_mutation(write, request, arena)), kind.admitted(write, arena).old]
            }
            None => self.unchecked(given, request)?,
        };
        let [Some(object), old] = objects else { return Ok(None) };
        let attributes = match given.origin {
            Origin::Manifest => self.described(given, objects, request),
            Origin::Cluster => *given,
        };
        let stored = output.write.and_then(|write| write.old).filter(|_| !is_to_scale(request));
        let place = (validator.release(), given.origin);
        let mut subject = Subject::new(kind, json, (object, stored), place, arena, meter);
        let attributes =
            Attributes { decoded: [None, attributes.decoded[1].and(old)], ..attributes };
        output.is_named_by_policy |=
            validator.mutating.mutate(&attributes, &mut subject, catalogue, arena, verdict);

        let sets = kind.into_iter().flat_map(|kind| changing_rule_sets(kind.version()));
        let mut names: Vec<_> = sets.filter_map(|source| validator.rule_set_name(source)).collect();
        names.dedup();
        if let Some(kind) = kind.filter(|_| with_rule_sets && !names.is_empty())
            && verdict.is_allowed()
            && !verdict.interrupted
        {
            let request = &Request { unknown_fields: UnknownFields::Ignore, ..*request };
            let current = arena.str(&to_text(subject.value()));
            let mut write = kind.decode(current, request, arena, meter, &mut Verdict::default())?;
            write.object = kind.before_mutation(&write, request, arena);
            let changed = kind.as_rule_sets_see(&write, arena, verdict);
            subject.take_over(names.join(", "), write.object, changed.object)?;
        }
        subject.finish()
    }

    /// Gives the later stages the mutated object.
    fn adopt(
        &self,
        mutated: &Mutated<'a>,
        request: &Request<'a>,
        output: &mut Output<'a>,
        verdict: &mut Verdict,
    ) -> Result<(), Box<Cause>> {
        let (arena, goes_on) = (self.arena, self.stages.contains(&Stage::Prepare));
        let Some((kind, write)) = self.kind.zip(output.write.as_mut()).filter(|_| goes_on) else {
            return Ok(());
        };
        let object = match kind.version().written_through(Subresource::Scale) {
            Some(path) if is_to_scale(request) => {
                with_count_of(mutated.object, write, &path, arena)
            }
            _ => mutated.object,
        };
        let body = if is_to_scale(request) { to_text(object) } else { mutated.body.to_string() };
        kind.after_mutation(write, (object, arena.str(&body)), request, arena, verdict)
    }
}

fn is_to_scale(request: &Request<'_>) -> bool {
    request.subresource == Some(Subresource::Scale)
}

fn with_count_of<'a>(
    scale: Value<'a>,
    write: &Decoded<'a>,
    path: &[&'a str],
    arena: &'a Arena,
) -> Value<'a> {
    let count = field_at(scale, &["spec", "replicas"]).as_int().unwrap_or(0);
    with_path(write.object, path, Value::int(count), arena)
}
