//! ValidatingAdmissionPolicies, which run after an object has passed its schema.

mod lint;
mod load;

use std::borrow::Cow;
use std::sync::Arc;

use kcel_admission::{Attributes, Finding, Outcome, Qualified, User, Wants};
use kcel_document::json::Header;
use kcel_schema::{Admitted, Note as SchemaNote, Path};

pub(crate) use self::load::is_for_policies;
use super::{Scratch, Validator, is_crd};
use crate::diagnostic::Severity;
use crate::expression::Explanation;
use crate::request::{Operation, Request};
use crate::telling::{Mark, RuleSource, Telling};
use crate::verdict::{Cause, Note, Status, Verdict};

impl Validator {
    /// Judges a request by its schema, and then by the policies.
    pub(super) fn admit(
        &self,
        scratch: &mut Scratch,
        header: &Header<'_>,
        json: &str,
        request: &Request<'_>,
    ) -> Verdict {
        let kind = Qualified::new(&header.api_version, &header.kind);
        let definition = self.catalogue.definition(kind.group, kind.name);
        let plural = match definition.filter(|known| !known.plural.is_empty()) {
            Some(known) => Cow::from(&known.plural),
            None => guess_plural(kind.name).into(),
        };
        let want_admitted = self.policies.may_match(kind.group, &plural);
        let wants = kcel_schema::Request { want_admitted, ..kcel_schema::Request::default() };
        let mut verdict = self.check(&mut scratch.schema, header, json, request, wants);
        let is_unknown = definition.is_none() && !is_crd(header);
        if !want_admitted || !verdict.is_allowed() && !is_unknown {
            return verdict;
        }

        scratch.admission.reset();
        let admitted = match self.admitted(scratch, header, json, request, &mut verdict) {
            Ok(admitted) => admitted,
            Err(cause) => return self.refuse(*cause),
        };
        let given = admitted.as_ref().map_or(json, |admitted| &admitted.object);
        let old = admitted.as_ref().map_or(request.old, |admitted| admitted.old.as_deref());
        let (operation, object, old) = match request.operation {
            Operation::Delete => (kcel_admission::Operation::Delete, None, Some(given)),
            Operation::Update => (kcel_admission::Operation::Update, Some(given), old),
            Operation::Create => (kcel_admission::Operation::Create, Some(given), None),
        };
        let header = match Header::of_object(given) {
            Ok(header) => header,
            Err(error) => return self.bad_request(format!("invalid JSON: {error}")),
        };
        let kind = Qualified::new(&header.api_version, &header.kind);
        let is_namespace = kind.group.is_empty() && kind.name == "Namespace";
        let attributes = Attributes {
            operation,
            kind,
            resource: Qualified { name: &plural, ..kind },
            subresource: request.subresource,
            name: &header.name,
            namespace: if is_namespace { &header.name } else { &header.namespace },
            object,
            old,
            user: request
                .user
                .map_or(User::Administrator, |(name, groups)| User::Named(name, groups)),
            definition,
            wants: Wants { runs: request.record_runs, traces: request.explain },
            ..Attributes::default()
        };
        let outcome = self.policies.judge(&attributes, &scratch.admission);
        if is_unknown && outcome.matched {
            verdict = Verdict::default();
        }
        self.add_outcome(&mut verdict, outcome, Severity::Advice);
        verdict
    }

    /// The objects as the server would show them to a policy; `None` for a kind with no schema.
    fn admitted(
        &self,
        scratch: &mut Scratch,
        header: &Header<'_>,
        json: &str,
        request: &Request<'_>,
        verdict: &mut Verdict,
    ) -> Result<Option<Box<Admitted>>, Box<kcel_schema::Cause>> {
        if request.operation == Operation::Delete
            && let Ok((schema, _)) = self.find(header, request)
        {
            let object = schema.as_stored(&mut scratch.schema, json, request.namespace)?;
            return Ok(Some(Box::new(Admitted { object, old: None })));
        }
        // Nothing else has read all of an object that has no schema.
        if verdict.admitted.is_none()
            && let Err(error) = kcel_document::json::parse(json, &scratch.admission)
        {
            return Err(kcel_schema::Cause::bad_request(
                Path::root(),
                format!("invalid JSON: {error}"),
            )
            .into());
        }
        Ok(verdict.admitted.take())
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
        kcel_schema::trim_warnings(&mut verdict.warnings, |note| &mut note.telling.text);
    }

    fn telling(&self, Finding { message, site }: Finding) -> Telling {
        let rule = site.map(|site| RuleSource {
            text: site.expression,
            document: self.sources.get(site.source).cloned(),
            path: site.path.to_string(),
            explanation: site.trace.as_deref().map(Explanation::of).map(Arc::new),
        });
        Telling { rule, ..Telling::new(message, whole()) }
    }
}

/// A policy speaks of no field, so the object's name stands for it.
fn whole() -> Mark {
    Mark::Value("metadata.name".to_owned())
}

/// The likely resource of a kind that has no definition.
fn guess_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if singular.ends_with("endpoints") => singular,
        _ if singular.ends_with('s') => singular + "es",
        _ => singular + "s",
    }
}
