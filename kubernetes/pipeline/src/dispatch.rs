//! Finds what judges a request, and sends it down the pipeline.

use kcel_admission::{Attributes, Operation, Origin, Qualified, User, Wants, guess_plural};
use kcel_document::json::Header;
use kcel_rules::{Definition, NotFound};
use kcel_status::{
    Cause, Finding, Kind, Path, Reason, Requester, Subresource, UnknownFields, Verdict,
};
use kcel_value::Arena;

use crate::answer::Answer;
use crate::load::Role;
use crate::mutate::Mutators;
use crate::request::{Interrupt, Request};
use crate::scale::is_scale;
use crate::stages::{Pipeline, Stage};
use crate::validator::Validator;

/// A request whose type has been read.
pub(crate) struct Incoming<'r, 'a> {
    pub header: &'r Header<'a>,
    pub json: &'a str,
    pub request: &'r Request<'a>,
    /// `None` if no policy can match it, and no rule needs them.
    pub attributes: Option<&'r Attributes<'a>>,
    pub first_stage: Stage,
    pub origin: Origin,
}

/// A verdict, and the kind whose schema gave it.
pub(crate) type Judged<'a> = (Verdict, Option<&'a kcel_rules::Validator>);

impl Validator {
    /// Judges a manifest. `arena` is emptied first.
    #[inline]
    pub fn validate(&self, arena: &mut Arena, json: &str, request: &Request<'_>) -> Answer {
        let header = match read_type(json) {
            Ok(header) => header,
            Err(message) => return self.bad_request(message),
        };
        let first_stage = match request.operation {
            Operation::Create if request.old.is_some() => {
                return self.bad_request("a CREATE has no old object".to_owned());
            }
            Operation::Create | Operation::Update => Stage::Decode,
            Operation::Delete if let Some(stored) = request.old => {
                return self.validate(arena, stored, &Request { old: None, ..*request });
            }
            Operation::Delete => Stage::RuleSets,
            Operation::Connect => {
                return self
                    .bad_request("a CONNECT is judged only in an AdmissionReview".to_owned());
            }
        };
        arena.reset();
        let incoming = Incoming {
            header: &header,
            json,
            request,
            attributes: None,
            first_stage,
            origin: Origin::Manifest,
        };
        let judged = match is_scale(&header) {
            true => self.judge_scale(&incoming, arena),
            false
                if request.server_side
                    && first_stage == Stage::Decode
                    && let Some((cause, kind)) = self.refusal_to_apply(json, request, arena) =>
            {
                (Verdict::refusal(cause), Some(kind))
            }
            false => self.judge_manifest(&incoming, arena),
        };
        let answer = self.answer(judged, &header.kind, [Some(json), request.old]);
        // Finding the errors' places in a huge document takes as much memory again.
        arena.release_if_large();
        answer
    }

    /// Gives the request the attributes that a server would, if a policy may want them.
    #[inline]
    pub(crate) fn judge_manifest<'a>(
        &'a self,
        incoming: &Incoming<'_, 'a>,
        arena: &'a Arena,
    ) -> Judged<'a> {
        let Incoming { header, json, request, .. } = *incoming;
        let mut described;
        let mut attributes = None;
        // A rule set never goes to a cluster, so no policy would see it.
        if self.may_need_attributes(request) && Role::holding_rules(header) != Some(Role::RuleSet) {
            let group = header.group_version().0;
            let definition = self.catalogue.definition(group, &header.kind);
            let plural = plural_of(definition, &header.kind, arena);
            let is_needed_early =
                self.reads_request || request.mutate || self.mutating.may_match(group, plural);
            if is_needed_early || self.policies.may_match(group, plural) {
                let kind = Qualified::new(arena.str(&header.api_version), arena.str(&header.kind));
                described = describe(kind, plural, definition, json, request);
                if is_needed_early {
                    identify(&mut described, json, request, arena);
                }
                attributes = Some(&described);
            }
        }
        self.dispatch(&Incoming { attributes, ..*incoming }, arena)
    }

    #[inline]
    fn may_need_attributes(&self, request: &Request<'_>) -> bool {
        !(self.policies.is_empty() && self.mutating.is_empty())
            || self.reads_request
            || request.mutate
    }

    #[inline]
    pub(crate) fn mutators(
        &self,
        asked: &Attributes<'_>,
        with_rule_sets: bool,
    ) -> Option<Mutators<'_>> {
        let Qualified { group, name, .. } = asked.resource;
        (with_rule_sets || self.mutating.may_match(group, name))
            .then_some(Mutators { validator: self, with_rule_sets })
    }

    #[inline]
    pub(crate) fn requester<'a>(
        &'a self,
        attributes: Option<&Attributes<'a>>,
        arena: &'a Arena,
    ) -> Option<&'a Requester<'a>> {
        Some(
            attributes.filter(|_| self.reads_request)?.requester(self.policies.authorizer(), arena),
        )
    }

    #[inline]
    pub(crate) fn dispatch<'a>(
        &'a self,
        incoming: &Incoming<'_, 'a>,
        arena: &'a Arena,
    ) -> Judged<'a> {
        let Incoming { header, json, request, attributes, first_stage, origin } = *incoming;
        let cluster = (origin == Origin::Manifest).then_some(&self.policies);
        let admission = attributes.map(|attributes| (&self.policies, attributes));
        let mut pipeline = Pipeline {
            stages: first_stage..=Stage::Policies,
            kind: None,
            admission,
            // A review has been through mutation.
            mutators: cluster.and(attributes).and_then(|it| self.mutators(it, request.mutate)),
            cluster,
            arena,
        };
        let mut verdict = Verdict::default();
        if let Some(role) = Role::holding_rules(header) {
            if first_stage == Stage::Decode {
                return self.judge_rules(role, pipeline, incoming);
            }
        } else {
            match self.find(header, request) {
                Ok(kind) => match self.obstacle(kind, incoming) {
                    Some(why) => verdict.causes.push(Cause::of_request(
                        Reason::NoSuchResource,
                        Path::root(),
                        why,
                    )),
                    None => pipeline.kind = Some(kind),
                },
                Err(NotFound::Kind) => return (self.unknown_kind(&pipeline, incoming), None),
                Err(other) => verdict.causes.push(self.unknown_version(&other, header)),
            }
        }
        let requester = self.requester(attributes, arena);
        let write = kcel_status::Request { requester, ..request.write(pipeline.kind) };
        pipeline.run(json, &write, &mut verdict);
        (verdict, pipeline.kind)
    }

    /// For a document that holds rules, lint does the work of the stages between the policies.
    #[cold]
    fn judge_rules<'a>(
        &'a self,
        role: Role,
        pipeline: Pipeline<'_, 'a>,
        incoming: &Incoming<'_, 'a>,
    ) -> Judged<'a> {
        let Incoming { header, json, request, attributes, .. } = *incoming;
        let (write, mut early) = (request.write(None), Verdict::default());
        let mutation = Pipeline { stages: Stage::Mutate..=Stage::Mutate, ..pipeline };
        let mutated = mutation.run(json, &write, &mut early).mutated;
        if !early.is_allowed() || early.interrupted {
            return (early, None);
        }
        let json = mutated.map_or(json, |it| pipeline.arena.str(&it.body.to_string()));
        let (mut verdict, kind) =
            self.lint_rules(role, header, json, request.old, request.unknown_fields).0;
        verdict.advice.append(&mut early.advice);
        verdict.details = early.details;
        let attributes = attributes.map(|given| Attributes { object: Some(json), ..*given });
        let admission = attributes.as_ref().map(|attributes| (&self.policies, attributes));
        Pipeline::of_policies(admission, pipeline.arena).run(json, &write, &mut verdict);
        (verdict, kind)
    }

    /// Every verdict on an object leaves through here, so that none quotes a Secret.
    #[inline]
    pub(crate) fn answer(
        &self,
        (verdict, schema): Judged<'_>,
        kind: &str,
        objects: [Option<&str>; 2],
    ) -> Answer {
        let mut answer = self.word(if verdict.interrupted { timed_out() } else { verdict }, schema);
        self.conceal(&mut answer, kind, objects);
        answer
    }

    pub fn bad_request(&self, message: String) -> Answer {
        self.word(bad_request(message), None)
    }

    /// The version of the kind that the request is checked against.
    #[inline]
    pub(crate) fn find(
        &self,
        header: &Header<'_>,
        request: &Request<'_>,
    ) -> Result<&kcel_rules::Validator, NotFound> {
        let is_custom = || {
            let definition = self.catalogue.definition(header.group_version().0, &header.kind);
            definition.is_some_and(|definition| !definition.is_native())
        };
        match request.against_version.filter(|_| is_custom()) {
            Some(version) => {
                self.catalogue.find_against(&header.api_version, &header.kind, version)
            }
            None => self.catalogue.find(&header.api_version, &header.kind),
        }
    }

    /// Why a server would not find what the request is for.
    #[inline]
    fn obstacle(
        &self,
        kind: &kcel_rules::Validator,
        incoming: &Incoming<'_, '_>,
    ) -> Option<String> {
        if self.is_refused(kind.definition()) {
            let kind = &kind.definition().kind;
            return Some(format!("the CRD of {kind} has an unknown field, so it is not loaded"));
        }
        let Request { operation, subresource: name, old, .. } = *incoming.request;
        match (operation, Subresource::named(name), old) {
            (Operation::Delete, ..) | (Operation::Create, None, _) => None,
            (_, Some(Subresource::Other), _) if incoming.origin == Origin::Manifest => {
                Some(format!("the subresource {name:?} is not known"))
            }
            (.., None) => Some("there is no stored object to update".to_owned()),
            _ => None,
        }
    }

    /// A kind with no schema is as good as known if a policy names it.
    fn unknown_kind<'a>(
        &self,
        pipeline: &Pipeline<'_, 'a>,
        incoming: &Incoming<'_, 'a>,
    ) -> Verdict {
        let Incoming { header, json, request, .. } = *incoming;
        let mut verdict = Verdict::default();
        if pipeline.run(json, &request.write(None), &mut verdict).is_named_by_policy {
            if request.unknown_kinds != UnknownFields::Ignore {
                verdict.advice.splice(..0, self.doubt_kind(header));
            }
            return verdict;
        }
        verdict.skipped = verdict.is_allowed();
        let is_unreadable = verdict.causes.iter().any(|cause| cause.reason == Reason::BadRequest);
        if request.unknown_kinds == UnknownFields::Ignore || verdict.interrupted || is_unreadable {
            return verdict;
        }
        // kubectl's words (`meta.NoKindMatchError`).
        let text =
            format!("no matches for kind {:?} in version {:?}", header.kind, header.api_version);
        let mut help = self.help_for_kind(header);
        if help.is_empty() {
            help.push("load its CRD among the rules, or pass over unknown kinds".to_owned());
        }
        let finding = Finding { help, ..Finding::at(Path::of(&["kind"]), &text) };
        if request.unknown_kinds == UnknownFields::Error {
            return Verdict::refusal(
                Cause { detail: text, ..NotFound::Kind.cause() }.worded(finding),
            );
        }
        verdict.warnings.insert(0, finding.with_code("unknown-kind"));
        verdict
    }

    /// An unknown kind in a known group is more likely misspelt than custom.
    fn doubt_kind(&self, header: &Header<'_>) -> Option<Finding> {
        self.catalogue.kinds().find(|&(known, _)| known == header.group_version().0)?;
        let (kind, version) = (&header.kind, &header.api_version);
        let text = format!("no kind {kind:?} is known in {version:?}, so only policies judged it");
        let finding = Finding::at(Path::of(&["kind"]), text).with_code("unknown-kind");
        Some(Finding { help: self.help_for_kind(header), ..finding })
    }
}

/// What is known of a manifest's request before its object is decoded.
pub(crate) fn describe<'a>(
    kind: Qualified<'a>,
    plural: &'a str,
    definition: Option<&'a Definition>,
    json: &'a str,
    request: &Request<'a>,
) -> Attributes<'a> {
    let (object, old) = match request.operation {
        Operation::Delete => (None, Some(json)),
        _ => (Some(json), request.old),
    };
    Attributes {
        operation: request.operation,
        kind,
        resource: Qualified { name: plural, ..kind },
        subresource: request.subresource,
        object,
        old,
        user: request.user.map_or(User::Administrator, |(name, groups)| User::Named(name, groups)),
        definition,
        interrupt: request.interrupt.map(|Interrupt(interrupt)| interrupt as _),
        wants: Wants {
            runs: request.record_runs,
            traces: request.explain,
            every_violation: request.every_violation,
        },
        ..Attributes::default()
    }
}

/// Adds the name and the namespace, for what cannot wait until the object is decoded.
pub(crate) fn identify<'a>(
    attributes: &mut Attributes<'a>,
    json: &str,
    request: &Request<'a>,
    arena: &'a Arena,
) {
    let Header { name, namespace, .. } = Header::of_object(json).unwrap_or_default();
    attributes.name = arena.str(&name);
    attributes.namespace = match attributes.definition {
        _ if attributes.is_for_namespaces() => attributes.name,
        Some(definition) if !definition.namespaced => "",
        Some(_) if namespace.is_empty() => request.namespace,
        _ => arena.str(&namespace),
    };
}

#[inline]
pub(crate) fn plural_of<'a>(
    definition: Option<&'a Definition>,
    kind: &str,
    arena: &'a Arena,
) -> &'a str {
    match definition.filter(|known| !known.plural.is_empty()) {
        Some(known) => &known.plural,
        None => arena.str(&guess_plural(kind)),
    }
}

/// An object's `apiVersion` and `kind`, or kubectl's complaint about them.
#[inline]
pub(crate) fn read_type(json: &str) -> Result<Header<'_>, String> {
    let header = Header::of_type(json).map_err(|error| format!("invalid JSON: {error}"))?;
    match (header.api_version.is_empty(), header.kind.is_empty()) {
        (false, false) => Ok(header),
        (true, false) => Err("apiVersion not set".to_owned()),
        (false, true) => Err("kind not set".to_owned()),
        (true, true) => Err("apiVersion not set, kind not set".to_owned()),
    }
}

pub(crate) fn bad_request(message: impl Into<String>) -> Verdict {
    Verdict::refusal(Cause::bad_request(Path::root(), message))
}

pub(crate) fn given_up(reason: Reason, message: &str) -> Verdict {
    Verdict::refusal(Cause::of_request(reason, Path::root(), message).of_kind(Kind::Limit))
}

#[cold]
pub(crate) fn timed_out() -> Verdict {
    let verdict = given_up(Reason::Timeout, "the rules could not be evaluated in time");
    Verdict { interrupted: true, ..verdict }
}
