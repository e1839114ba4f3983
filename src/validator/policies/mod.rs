//! ValidatingAdmissionPolicies, which run after an object has passed its schema.

mod inspect;
mod lint;
mod load;

use std::borrow::Cow;
use std::sync::Arc;

use kcel_admission::{
    Attributes, Finding, FindingKind, Operation as Verb, Outcome, Qualified, User, Wants,
};
use kcel_document::json::Header;
use kcel_rules::Definition;
use kcel_status::{Admitted, Note as SchemaNote, Path};
use kcel_value::{Arena, Value};

pub(crate) use self::load::is_for_policies;
use super::{Admission, Validator, is_crd, is_rule_set};
use crate::diagnostic::Severity;
use crate::expression::Explanation;
use crate::request::{Operation, Request, Strictness};
use crate::telling::{Mark, RuleSource, Telling};
use crate::verdict::{Cause, Note, Status, Verdict};

impl Validator {
    /// Judges a request by its schema, and then by the policies.
    pub(super) fn admit(
        &self,
        arena: &Arena,
        header: &Header<'_>,
        json: &str,
        request: &Request<'_>,
    ) -> Verdict {
        let kind = Qualified::new(&header.api_version, &header.kind);
        let definition = self.catalogue.definition(kind.group, kind.name);
        let plural = plural_of(definition, kind.name);
        // A rule set never goes to a cluster, so no policy would see it.
        let wants_objects = self.policies.may_match(kind.group, &plural) && !is_rule_set(header);
        let mut admission = Admission { wants_objects, ..Admission::default() };
        let mut verdict = self.check(arena, header, json, request, &mut admission);
        let is_unknown = definition.is_none() && !is_crd(header);
        if !wants_objects || !verdict.is_allowed() && !is_unknown {
            return verdict;
        }

        let admitted =
            admission.objects.map_or_else(|| self.unchecked(arena, header, json, request), Ok);
        let objects = match admitted {
            Ok(admitted) => admitted,
            Err(cause) => return self.refuse(*cause),
        };
        let attributes = attributes(kind.name, &plural, definition, json, objects, request);
        let outcome = self.policies.judge(&attributes, arena);
        if is_unknown && outcome.vouches_for_kind {
            verdict = Verdict::allowed();
            if request.unknown_kinds != Strictness::Ignore {
                verdict.advice.extend(self.doubt_kind(kind.group, header));
            }
        }
        if verdict.is_allowed() || outcome.interrupted {
            self.add_outcome(&mut verdict, outcome, Severity::Advice);
        }
        verdict
    }

    /// An unknown kind in a known group is more likely misspelt than custom.
    fn doubt_kind(&self, group: &str, header: &Header<'_>) -> Option<Note> {
        self.catalogue.kinds().find(|&(known, _)| known == group)?;
        let (kind, version) = (&header.kind, &header.api_version);
        let text = format!("no kind {kind:?} is known in {version:?}, so only policies judged it");
        let mut telling = Telling::new(text, Mark::Value("kind".to_owned()));
        telling.help.extend(self.near_kind(header));
        Some(Note { severity: Severity::Advice, telling })
    }

    /// The objects of a request that no schema has read: a delete, or a write of an unknown kind.
    fn unchecked<'a>(
        &self,
        arena: &'a Arena,
        header: &Header<'_>,
        json: &'a str,
        request: &Request<'a>,
    ) -> Result<Admitted<'a>, Box<kcel_status::Cause>> {
        let object = match request.operation {
            Operation::Delete => self.stored(arena, header, json, request)?,
            _ => parse(json, arena)?,
        };
        Ok(Admitted { object, old: request.old.map(|old| parse(old, arena)).transpose()? })
    }

    /// An object, pruned and defaulted if its kind is known.
    fn stored<'a>(
        &self,
        arena: &'a Arena,
        header: &Header<'_>,
        json: &'a str,
        request: &Request<'_>,
    ) -> Result<Value<'a>, Box<kcel_status::Cause>> {
        let Ok((schema, _)) = self.find(header, request) else { return parse(json, arena) };
        let stored = schema.as_stored(&mut Default::default(), json, request.namespace)?;
        parse(arena.str(&stored), arena)
    }

    /// `unknowns` is how to tell of what only the cluster could have decided.
    pub(super) fn add_outcome(&self, verdict: &mut Verdict, outcome: Outcome, unknowns: Severity) {
        verdict.is_interrupted |= outcome.interrupted;
        verdict.runs.extend(outcome.runs.iter().filter_map(|run| self.policy_run(run)));
        verdict.audit_annotations = outcome.audit_annotations;
        if let Some((finding, status)) = outcome.denial {
            let message = finding.message.clone();
            let cause =
                Cause { reason: "", field: String::new(), message, telling: self.telling(finding) };
            (verdict.status, verdict.causes, verdict.stored) =
                (Some(Status::of(status)), vec![cause], None);
            verdict.is_skipped = false;
        }
        let warnings =
            outcome.warnings.into_iter().map(|finding| (Severity::Warning, self.telling(finding)));
        let unknowns =
            outcome.unknowns.into_iter().map(|text| (unknowns, Telling::new(text, whole())));
        let advice = outcome.advice.into_iter().map(|SchemaNote { text, path, .. }| {
            (Severity::Advice, Telling::new(text, Mark::Value(path.to_string())))
        });
        for (severity, telling) in warnings.chain(unknowns).chain(advice) {
            let list = if severity == Severity::Warning {
                &mut verdict.warnings
            } else {
                &mut verdict.advice
            };
            list.push(Note { severity, telling });
        }
        kcel_status::trim_warnings(&mut verdict.warnings, |note| &mut note.telling.text);
    }

    fn telling(&self, Finding { message, kind, site }: Finding) -> Telling {
        let rule = site.map(|site| RuleSource {
            text: site.expression,
            document: self.sources.get(site.source).cloned(),
            path: site.path.to_string(),
            explanation: site.trace.as_deref().map(Explanation::of).map(Arc::new),
        });
        let authored = (kind == FindingKind::Violation).then(|| message.as_str().into());
        let is_misconfiguration = kind == FindingKind::Misconfiguration;
        Telling { rule, authored, is_misconfiguration, ..Telling::new(message, whole()) }
    }
}

fn parse<'a>(json: &'a str, arena: &'a Arena) -> Result<Value<'a>, Box<kcel_status::Cause>> {
    kcel_document::json::parse(json, arena).map_err(|error| {
        Box::new(kcel_status::Cause::bad_request(Path::root(), format!("invalid JSON: {error}")))
    })
}

/// The request as policies see it. `json` is the text of the object.
#[inline]
fn attributes<'a>(
    kind: &'a str,
    plural: &'a str,
    definition: Option<&'a Definition>,
    json: &'a str,
    Admitted { object: given, old }: Admitted<'a>,
    request: &Request<'a>,
) -> Attributes<'a> {
    let (operation, [object, old_text], decoded) = match request.operation {
        Operation::Delete => (Verb::Delete, [None, Some(json)], [None, Some(given)]),
        Operation::Update => (Verb::Update, [Some(json), request.old], [Some(given), old]),
        Operation::Create | Operation::Connect => {
            (Verb::Create, [Some(json), None], [Some(given), None])
        }
    };
    let text = |path: &[&str]| {
        let found = path.iter().try_fold(given, |value, field| value.field(field));
        found.and_then(Value::as_str).unwrap_or_default()
    };
    // `Request::against_version` changes the version.
    let kind = Qualified::new(text(&["apiVersion"]), kind);
    let name = text(&["metadata", "name"]);
    let is_namespace = kind.group.is_empty() && kind.name == "Namespace";
    Attributes {
        operation,
        kind,
        resource: Qualified { name: plural, ..kind },
        subresource: request.subresource,
        name,
        namespace: if is_namespace { name } else { text(&["metadata", "namespace"]) },
        object,
        old: old_text,
        decoded,
        user: request.user.map_or(User::Administrator, |(name, groups)| User::Named(name, groups)),
        definition,
        interrupt: request.given_interrupt(),
        wants: Wants { runs: request.record_runs, traces: request.explain },
        ..Attributes::default()
    }
}

#[inline]
fn plural_of<'a>(definition: Option<&'a Definition>, kind: &str) -> Cow<'a, str> {
    match definition.filter(|known| !known.plural.is_empty()) {
        Some(known) => Cow::from(&known.plural),
        None => kcel_admission::guess_plural(kind).into(),
    }
}

/// A policy speaks of no field, so the object's name stands for it.
fn whole() -> Mark {
    Mark::Value("metadata.name".to_owned())
}
