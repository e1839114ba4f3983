//! The stages that a request goes through, in the API server's order.

use std::ops::RangeInclusive;

use kcel_admission::{Attributes, Mutated, Operation, Origin, Policies, Qualified};
use kcel_openapi::edit::field_at;
use kcel_rules::block::Effect;
use kcel_rules::{Admitted, Decoded, Version};
use kcel_status::{Cause, Details, Kind, Path, Request, Subresource, Verdict, trim_warnings};
use kcel_value::{Arena, Stop, Value};

use crate::mutate::Mutators;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Decodes, prunes and defaults the body and the stored object.
    Decode,
    /// Mutating admission, with defaults after each change.
    Mutate,
    /// Sets the metadata and the `status`, and drops fields whose feature gates are off.
    Prepare,
    /// The schema, and a built-in kind's own checks.
    Check,
    /// Users' rule sets. A delete starts here.
    RuleSets,
    /// The server's own validating admission, which only a valid object reaches: Pod Security.
    Plugins,
    /// Validating admission policies.
    Policies,
}

impl Stage {
    pub const ALL: RangeInclusive<Self> = Self::Decode..=Self::Policies;
}

/// The way of one request.
pub struct Pipeline<'p, 'a> {
    /// Where it starts and stops. A kind's other stages need what [`Stage::Decode`] gives.
    pub stages: RangeInclusive<Stage>,
    /// `None` for a kind that has no schema, which only policies can judge.
    pub kind: Option<&'a kcel_rules::Validator>,
    /// `None` if no policy can match. What only a manifest's object can tell is left out of the
    /// attributes until that is decoded.
    pub admission: Option<(&'a Policies, &'p Attributes<'a>)>,
    /// `None` if nothing can change the object. They need the attributes of `admission`.
    pub mutators: Option<Mutators<'a>>,
    /// Has the Namespaces for the plugins. `None` for a review, which has passed the real ones.
    pub cluster: Option<&'a Policies>,
    pub arena: &'a Arena,
}

/// What a request leaves besides its verdict.
#[derive(Default)]
pub struct Output<'a> {
    /// As the last stage left it; `None` if it was not decoded.
    pub write: Option<Decoded<'a>>,
    pub mutated: Option<Box<Mutated<'a>>>,
    /// For a kind with no schema: whether a policy matched it in a way that shows the kind exists.
    pub is_named_by_policy: bool,
}

impl<'p, 'a> Pipeline<'p, 'a> {
    /// With no admission.
    pub fn of_kind(
        stages: RangeInclusive<Stage>,
        kind: Option<&'a kcel_rules::Validator>,
        arena: &'a Arena,
    ) -> Self {
        Self { stages, kind, admission: None, mutators: None, cluster: None, arena }
    }

    /// With no schema, and no stage but the last.
    pub(crate) fn of_policies(
        admission: Option<(&'a Policies, &'p Attributes<'a>)>,
        arena: &'a Arena,
    ) -> Self {
        Self { admission, ..Self::of_kind(Stage::Policies..=Stage::Policies, None, arena) }
    }

    /// Takes the request whose body is `json` through the stages, and adds what they find to `verdict`.
    #[inline]
    pub fn run(&self, json: &'a str, request: &Request<'a>, verdict: &mut Verdict) -> Output<'a> {
        let (arena, runs) = (self.arena, |stage| self.stages.contains(&stage));
        let mut output = Output::default();
        let mutates = self.mutators.is_some() && runs(Stage::Mutate);
        // Whether there is an object for the policies, valid or not.
        let mut has_object = true;

        match self.kind {
            Some(kind) if runs(Stage::Decode) => {
                let meter = arena.meter(request.interrupt);
                match kind.decode(json, request, arena, meter, verdict) {
                    Ok(write) => output.write = Some(write),
                    Err(cause) => (verdict.causes, has_object) = (vec![*cause], false),
                }
                if mutates && has_object {
                    has_object = self.mutate(json, request, &mut output, verdict);
                }
                if let Some(write) = output.write.as_mut().filter(|_| has_object) {
                    self.check(kind, write, request, verdict);
                }
                if let Some((mutated, stored)) =
                    output.mutated.as_ref().zip(verdict.stored.as_mut())
                {
                    mutated.store_nil_lists(stored);
                }
                if let Some(stop) =
                    meter.stopped().or(verdict.interrupted.then_some(Stop::Interrupted))
                {
                    verdict.give_up(stop);
                    has_object = false;
                }
                verdict.causes.iter_mut().for_each(|cause| cause.reword(kind.release()));
                verdict.trim_advice();
            }
            Some(kind) if runs(Stage::RuleSets) && judges_deletes(kind.version()) => {
                let checked = kind.check_deletion(json, request, arena, verdict);
                verdict.causes.extend(checked.err().map(|cause| *cause));
                verdict.causes.iter_mut().for_each(|cause| cause.reword(kind.release()));
            }
            Some(_) => {}
            None => {
                has_object = verdict.is_allowed()
                    && (!mutates || self.mutate(json, request, &mut output, verdict));
            }
        }

        if let Some((policies, given)) = self.admission
            && runs(Stage::Policies)
            && has_object
        {
            if verdict.is_allowed() {
                output.is_named_by_policy |= self.judge(policies, given, request, &output, verdict);
                if !verdict.is_allowed() {
                    (verdict.stored, verdict.skipped) = (None, false);
                }
            } else if given.wants.every_violation {
                let mut later = Verdict::default();
                self.judge(policies, given, request, &output, &mut later);
                add_violations(later, verdict);
            }
        }

        trim_warnings(&mut verdict.warnings);
        output
    }

    /// The stages from [`Stage::Prepare`] to [`Stage::Plugins`].
    #[inline(always)]
    fn check(
        &self,
        kind: &'a kcel_rules::Validator,
        write: &mut Decoded<'a>,
        request: &Request<'a>,
        verdict: &mut Verdict,
    ) {
        let (arena, runs) = (self.arena, |stage| self.stages.contains(&stage));
        if runs(Stage::Prepare) {
            kind.prepare(write, request, arena, verdict);
        }
        if runs(Stage::Check) {
            kind.check(write, request, arena, verdict);
            if runs(Stage::RuleSets) {
                kind.check_rule_sets(write, request, arena, verdict);
            }
            kind.conclude(write, request, arena, verdict);
        }
        if let Some(cluster) = self.cluster
            && !kind.version().plugin_rules.is_empty()
            && runs(Stage::Plugins)
            && verdict.is_allowed()
        {
            let labels_of = |name: &str| cluster.namespace_labels(name);
            kind.run_plugins(write, &labels_of, request, arena, verdict);
        }
    }

    /// Gives whether a policy names the kind.
    fn judge(
        &self,
        policies: &'a Policies,
        given: &Attributes<'a>,
        request: &Request<'a>,
        output: &Output<'a>,
        verdict: &mut Verdict,
    ) -> bool {
        match self.attributes(given, output, request) {
            Ok(attributes) => policies.judge(&attributes, self.arena, verdict),
            Err(cause) => {
                verdict.causes.push(*cause);
                false
            }
        }
    }

    /// The request as validating admission sees it.
    pub(crate) fn attributes(
        &self,
        given: &Attributes<'a>,
        output: &Output<'a>,
        request: &Request<'a>,
    ) -> Result<Attributes<'a>, Box<Cause>> {
        let is_manifest = given.origin == Origin::Manifest;
        // A server has filled in a built-in object better than its schema can.
        let kind = self.kind.filter(|kind| is_manifest || !kind.definition().is_native());
        let decoded = match kind.zip(output.write.as_ref()) {
            Some((kind, write)) => {
                let Admitted { object, old } = kind.admitted(write, self.arena);
                [Some(object), old]
            }
            None if is_manifest => {
                let [object, old] = self.unchecked(given, request)?;
                [output.mutated.as_ref().map(|mutated| mutated.object).or(object), old]
            }
            None => [None; 2],
        };
        Ok(match is_manifest {
            true => self.described(given, decoded, request),
            false => Attributes { decoded, ..*given },
        })
    }

    /// The attributes of a manifest, with what its objects tell.
    #[inline]
    pub(crate) fn described(
        &self,
        given: &Attributes<'a>,
        decoded: [Option<Value<'a>>; 2],
        request: &Request<'a>,
    ) -> Attributes<'a> {
        let object = decoded[0].or(decoded[1]).unwrap_or(Value::ABSENT);
        let text = |path: &[&str]| field_at(object, path).as_str().unwrap_or_default();
        // The object of a request against another version of its CRD has been converted.
        let kind = Qualified::new(text(&["apiVersion"]), text(&["kind"]));
        let is_scale = request.subresource == Some(Subresource::Scale);
        // A mutation may have changed the name that the request was for.
        let name = if given.name.is_empty() { text(&["metadata", "name"]) } else { given.name };
        let is_namespace = kind.group.is_empty() && kind.name == "Namespace";
        Attributes {
            kind,
            resource: if is_scale {
                given.resource
            } else {
                Qualified { name: given.resource.name, ..kind }
            },
            name,
            namespace: if is_namespace { name } else { text(&["metadata", "namespace"]) },
            decoded,
            ..*given
        }
    }

    /// The objects of a manifest that was not decoded: a delete, or a write of a kind with no schema.
    pub(crate) fn unchecked(
        &self,
        given: &Attributes<'a>,
        request: &Request<'a>,
    ) -> Result<[Option<Value<'a>>; 2], Box<Cause>> {
        let parse = |mut json: &'a str| {
            if let Some(kind) = self.kind.filter(|_| given.operation == Operation::Delete) {
                json = self.arena.str(&kind.as_stored(json, request.namespace)?);
            }
            kcel_document::json::parse(json, self.arena).map_err(|error| {
                Box::new(Cause::bad_request(Path::root(), format!("invalid JSON: {error}")))
            })
        };
        Ok([given.object.map(parse).transpose()?, given.old.map(parse).transpose()?])
    }
}

pub(crate) fn judges_deletes(version: &Version) -> bool {
    version.rule_sets_with(Effect::JudgesDelete).next().is_some()
}

/// Keeps what the policies would say of an object that has been denied before them. An expression
/// that fails may only have stumbled on what is wrong with it.
#[cold]
fn add_violations(later: Verdict, verdict: &mut Verdict) {
    let Details { further_denials, mut audited, .. } = *later.details.unwrap_or_default();
    let mut denials = [later.causes, further_denials].concat();
    denials.retain(|cause| cause.kind == Kind::Violation);
    audited.retain(|finding| finding.kind == Kind::Violation);
    if denials.len() + audited.len() > 0 {
        let details = verdict.details_mut();
        (details.further_denials, details.audited) = (denials, audited);
    }
}
