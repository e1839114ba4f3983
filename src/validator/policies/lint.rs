//! Whether the server would accept a policy or a binding.

use kcel_admission::{Binding, POLICY_KIND, Policy, Resources, TypeWarning};
use kcel_document::json::{self, Header};
use kcel_status::Reason;

use super::load::{tell, tell_resource};
use crate::diagnostic::Severity;
use crate::request::Strictness;
use crate::telling::Telling;
use crate::validator::Validator;
use crate::verdict::{Cause, Note, Status, Verdict};

impl Validator {
    /// What the server refuses on create, and as warnings what a policy's status would report.
    pub(crate) fn lint_policy(
        &self,
        header: &Header<'_>,
        body: &str,
        fields: Strictness,
    ) -> Verdict {
        let (mut found, mut pruned) = (kcel_status::Verdict::default(), None);
        match self.catalogue.find(&header.api_version, &header.kind) {
            Ok(schema) => {
                let scratch = &mut kcel_rules::Scratch::default();
                let request = kcel_status::Request {
                    unknown_fields: fields.for_fields(),
                    ..Default::default()
                };
                found = schema.validate(scratch, body, &request);
                // What the published schema only advises on is checked properly below.
                found.advice.clear();
                pruned = schema.as_stored(scratch, body, "").ok();
            }
            Err(kcel_rules::NotFound::Kind) => {}
            Err(other) => return self.refuse(other.cause()),
        }
        let is_unreadable = found.causes.iter().any(|cause| cause.reason == Reason::BadRequest);
        let mut verdict = self.translate(found, None);
        let json = match json::parse_serde(pruned.as_deref().unwrap_or(body)) {
            Ok(_) if is_unreadable => return verdict,
            Ok(json) => json,
            Err(error) => return self.bad_request(format!("invalid JSON: {error}")),
        };

        let libraries =
            kcel_libs::environment_for_new_rules(self.catalogue.release(), self.extensions);
        let resources = Resources::of(&self.catalogue);
        let checked = match header.kind == POLICY_KIND {
            true => Policy::compile(&json, 0, &libraries, self.catalogue.release()).map(|policy| {
                policy.kinds(&self.catalogue).for_each(|(group, kind)| self.rely_on(group, kind));
                (
                    policy.type_warnings(&libraries, &self.catalogue),
                    resources.unknown_in_policy(&policy),
                )
            }),
            false => Binding::read(&json, 0, self.catalogue.release())
                .map(|binding| (Vec::new(), resources.unknown_in_binding(&binding))),
        };
        match checked {
            Ok((warnings, unknown)) => {
                verdict.warnings.extend(warnings.iter().map(warn));
                let advise = |one| Note { severity: Severity::Advice, telling: tell_resource(one) };
                verdict.advice.extend(unknown.into_iter().map(advise));
            }
            Err(problems) => {
                for mut problem in problems {
                    problem.cause.reword(self.catalogue.release());
                    let (telling, cause) = (tell(&problem), problem.cause);
                    let (reason, message, field) =
                        (cause.reason.as_str(), cause.message(), cause.field.clone());
                    verdict.status = kcel_status::Verdict::refusal(cause).status().map(Status::of);
                    verdict.causes.push(Cause { reason, field, message, telling });
                }
            }
        }
        verdict
    }
}

fn warn(TypeWarning { path, kind, issues }: &TypeWarning) -> Note {
    let first = issues.iter().next().map_or("", |issue| &issue.message);
    let text = format!("{path}: {kind}: {first}");
    Note {
        severity: Severity::Warning,
        telling: Telling { text, ..Telling::of_issues(&path.to_string(), issues) },
    }
}
