//! Answers the AdmissionReviews that the API server sends to a webhook.

use kcel_admission::review::{Denial, Response, Review as Asked};
use kcel_admission::{Attributes, Operation, Phase, Qualified};
use kcel_document::json::Header;
use kcel_rules::{Definition, Version};
use kcel_status::{Reason, Status, Subresource, UnknownFields, Verdict};
use kcel_value::Arena;

use crate::answer::Answer;
use crate::dispatch::{Incoming, Judged, bad_request, given_up, timed_out};
use crate::load::Role;
use crate::mutate::changing_rule_sets;
use crate::request::{Interrupt, Request};
use crate::scale::is_scale;
use crate::stages::{Pipeline, Stage, judges_deletes};
use crate::validator::Validator;

#[derive(Clone, Copy, Debug)]
pub struct ReviewOptions<'a> {
    pub unknown_fields: UnknownFields,
    pub unknown_kinds: UnknownFields,
    pub interrupt: Option<Interrupt<'a>>,
    pub memory_limit: Option<usize>,
    /// Without this, a review of a kind that is not compiled yet counts as interrupted.
    pub may_compile: bool,
}

/// An answer, and what a reply or a log needs of its request.
#[derive(Clone, Debug)]
pub struct Review {
    pub answer: Answer,
    /// The JSON Patch that answers a mutating review, unless it would be empty.
    pub patch: Option<String>,
    pub is_out_of_memory: bool,
    pub operation: Operation,
    pub uid: String,
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Review {
    pub fn response(&self) -> Response<'_> {
        let answer = &self.answer;
        let causes =
            answer.causes.iter().map(|one| [one.reason.as_str(), &one.field, &one.message]);
        let denial = answer.status().map(|Status { code, reason }| Denial {
            code,
            reason,
            kind: Qualified { group: &self.group, version: "", name: &self.kind },
            name: &self.name,
            causes: causes.collect(),
        });
        let warnings = answer.warnings.iter().map(|note| &*note.finding.text).collect();
        let annotations = answer.audit_annotations.iter().map(|(key, value)| (&**key, &**value));
        Response::new(&self.uid, denial, warnings, annotations).with_patch(self.patch.as_deref())
    }
}

impl Validator {
    /// `arena` is emptied first. The error says why `body` is no review, and quotes nothing of it.
    pub fn review(
        &self,
        arena: &mut Arena,
        body: &[u8],
        phase: Phase,
        options: &ReviewOptions<'_>,
    ) -> Result<Review, String> {
        arena.reset();
        arena.set_limit(options.memory_limit);
        let review =
            Asked::read(body, arena).map(|asked| self.review_in(arena, &asked, phase, options));
        arena.set_limit(None);
        arena.release_if_large();
        review
    }

    fn review_in(
        &self,
        arena: &Arena,
        asked: &Asked<'_>,
        phase: Phase,
        options: &ReviewOptions<'_>,
    ) -> Review {
        let Asked { uid, kind, attributes } = asked;
        let is_ready =
            options.may_compile || self.catalogue.is_ready(kind.group, kind.version, kind.name);
        let mut patch = None;
        let mut judged = match is_ready {
            true => self.judge_review(arena, asked, phase, options, &mut patch),
            false => (timed_out(), None),
        };
        let is_out_of_memory = arena.has_met_limit();
        if is_out_of_memory {
            judged.0 = given_up(Reason::TooLarge, "the review needs more memory than it may have");
        }
        let answer = self.answer(judged, kind.name, [attributes.object, attributes.old]);
        Review {
            patch: patch.filter(|_| answer.causes.is_empty()),
            answer,
            is_out_of_memory,
            operation: attributes.operation,
            uid: (*uid).to_owned(),
            group: kind.group.to_owned(),
            kind: kind.name.to_owned(),
            namespace: attributes.namespace.to_owned(),
            name: attributes.name.to_owned(),
        }
    }

    fn judge_review<'a>(
        &'a self,
        arena: &'a Arena,
        &Asked { kind, attributes: asked, .. }: &Asked<'a>,
        phase: Phase,
        options: &ReviewOptions<'a>,
        patch: &mut Option<String>,
    ) -> Judged<'a> {
        let refusal = |message| (bad_request(message), None);
        let (json, old) = match (asked.operation, asked.object, asked.old) {
            (Operation::Delete | Operation::Connect, ..) => (None, None),
            (_, None, _) => return refusal("the review has no object"),
            (Operation::Update, _, None) => return refusal("the review has no oldObject"),
            (_, Some(object), _) if !object.starts_with('{') => {
                return refusal("the object in the review is not a JSON object");
            }
            (operation, object, old) => (object, old.filter(|_| operation == Operation::Update)),
        };
        let api_version = arena.str(&kind.api_version()).into();
        let header = Header { api_version, kind: kind.name.into(), ..Header::default() };
        let request = Request {
            operation: asked.operation,
            old,
            subresource: self.subresource_of(&header, &asked),
            namespace: asked.namespace,
            unknown_fields: options.unknown_fields,
            unknown_kinds: options.unknown_kinds,
            interrupt: options.interrupt,
            ..Request::CREATE
        };
        let is_own_kind = is_own_kind(kind, &asked);
        let needs_attributes = self.reads_request
            || phase == Phase::Mutating
            || self.policies.may_match(asked.resource.group, asked.resource.name);
        let attributes = needs_attributes.then(|| {
            let own = self.catalogue.definition(kind.group, kind.name).filter(|_| is_own_kind);
            Attributes {
                definition: own.or_else(|| self.by_resource(&asked)),
                interrupt: options.interrupt.map(|Interrupt(interrupt)| interrupt as _),
                ..asked
            }
        });
        // The server has checked a CRD or a policy against what is stored, which is not known here.
        let is_checked = Role::holding_rules(&header).is_some_and(|role| role != Role::RuleSet);
        let (attributes, request) = (attributes.as_ref(), &request);
        let has_schema = is_own_kind && !is_checked || is_scale(&header);
        if let Some(json) = json.filter(|_| has_schema && phase == Phase::Validating) {
            let (first_stage, origin) = (Stage::Decode, asked.origin);
            let incoming =
                Incoming { header: &header, json, request, attributes, first_stage, origin };
            return self.dispatch(&incoming, arena);
        }

        let admission = attributes.map(|attributes| (&self.policies, attributes));
        let mut pipeline = Pipeline::of_policies(admission, arena);
        // A kind is compiled only if that can matter.
        let kind_if = |is_needed: &dyn Fn(&Version) -> bool| {
            let versions = &self.catalogue.definition(kind.group, kind.name)?.versions;
            versions.iter().find(|it| has_schema && it.name == kind.version && is_needed(it))?;
            self.catalogue.find(&header.api_version, kind.name).ok()
        };
        let mut body = "";
        match (phase, asked.object.filter(|it| it.starts_with('{')), asked.old) {
            (Phase::Mutating, Some(object), _) if asked.operation != Operation::Delete => {
                let has_policy = self.mutators(&asked, false).is_some();
                pipeline.kind =
                    kind_if(&|it| has_policy || changing_rule_sets(it).next().is_some());
                pipeline.mutators = self.mutators(&asked, pipeline.kind.is_some());
                (pipeline.stages, body) = (Stage::Decode..=Stage::Mutate, object);
            }
            (Phase::Mutating, ..) => return (Verdict::default(), None),
            (Phase::Validating, _, Some(old)) if asked.operation == Operation::Delete => {
                pipeline.kind = kind_if(&judges_deletes);
                (pipeline.stages, body) = (Stage::RuleSets..=Stage::Policies, old);
            }
            (Phase::Validating, ..) => {}
        }
        // Unknown fields are for the validating review to speak of.
        let write = kcel_status::Request {
            unknown_fields: UnknownFields::Ignore,
            requester: self.requester(attributes, arena),
            ..request.write(pipeline.kind)
        };
        let mut verdict = Verdict::default();
        *patch =
            pipeline.run(body, &write, &mut verdict).mutated.and_then(|it| it.json_patch(body));
        (verdict, pipeline.kind)
    }

    /// The subresource of the object's own kind that a review writes to.
    fn subresource_of<'a>(&self, header: &Header<'_>, asked: &Attributes<'a>) -> &'a str {
        let lacks = |which| {
            let kind = self.catalogue.find(&header.api_version, &header.kind);
            kind.is_ok_and(|kind| kind.version().written_through(which).is_none())
        };
        match Subresource::named(asked.subresource) {
            // A review does not hold what is scaled, so its Scale is judged by itself.
            Some(Subresource::Scale) => "",
            // Without the built-in rules, it is one more update.
            Some(which @ Subresource::EphemeralContainers) if lacks(which) => "",
            _ => asked.subresource,
        }
    }

    /// The definition behind a subresource whose objects are of another kind.
    fn by_resource(&self, asked: &Attributes<'_>) -> Option<&Definition> {
        let Qualified { group, name, .. } = asked.resource;
        let mut given = self.catalogue.definitions().take_while(|_| !asked.subresource.is_empty());
        given.find(|one| one.group == group && one.plural == name)
    }
}

/// Whether the object is the resource itself, and not a `Scale`, an `Eviction` or the like.
fn is_own_kind(kind: Qualified<'_>, asked: &Attributes<'_>) -> bool {
    let resource = asked.converted.map_or(asked.resource, |(_, resource)| resource);
    match asked.subresource {
        "" | "status" => true,
        _ => asked.operation == Operation::Update && kind.group == resource.group,
    }
}
