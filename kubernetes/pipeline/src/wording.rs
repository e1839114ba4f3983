//! Puts a verdict's causes into words. Until here they are structured.

use kcel_openapi::Schema;
use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_status::{Finding, Kind, Path, Reason, RuleSite, Segment, Verdict, Wording, marshal};
use kcel_value::Release;

use crate::answer::{Answer, Cause, Change, Details, Mutation, Note};
use crate::diagnostic::Severity;
use crate::validator::Validator;

/// How many unknown fields of one cause get a search for a near name.
const MOST_SUGGESTIONS: usize = 10;

const FURTHER: &str = "the server stops at the first denial, and would come to this one later";
const AUDITED: &str = "the binding's action is Audit, so only the audit log would have this";

impl Validator {
    /// `kind` is the one whose schema gave the verdict, if one did.
    #[inline]
    pub(crate) fn word(&self, verdict: Verdict, kind: Option<&kcel_rules::Validator>) -> Answer {
        let mut answer = Answer {
            stored: verdict.stored.as_ref().map(marshal),
            cost: verdict.cost.saturating_add(verdict.policy_cost),
            is_skipped: verdict.skipped,
            is_interrupted: verdict.interrupted,
            audit_annotations: verdict.audit_annotations,
            ..Answer::default()
        };
        let Verdict { causes, warnings, advice, runs, details, .. } = verdict;
        answer.details = details.map(|details| self.details(*details).into());
        if causes.len() + warnings.len() + advice.len() + runs.len() > 0 {
            let root = kind.and_then(|kind| kind.version().schema.as_ref());
            answer.causes = causes.into_iter().map(|cause| self.cause(cause, root)).collect();
            answer.warnings = self.notes(Severity::Warning, warnings, root);
            answer.advice = self.notes(Severity::Advice, advice, root);
            answer.runs = runs.iter().filter_map(|run| self.run(run, kind)).collect();
        }
        answer
    }

    #[cold]
    fn details(&self, details: kcel_status::Details) -> Details {
        let kcel_status::Details { mutations, further_denials, audited } = details;
        let change = |kcel_status::Change { path, before, after }| Change {
            field: path.to_string(),
            pointer: kcel_patch::pointer(&path),
            before: before.map(|value| value.to_string()),
            after: after.map(|value| value.to_string()),
        };
        let mutation = |kcel_status::Mutation { author, binding, rule, changes }| Mutation {
            author,
            binding,
            expression: rule.and_then(|RuleSite { rule, .. }| {
                Some((self.sources.get(rule.source)?.clone(), rule.location.clone()))
            }),
            changes: changes.into_iter().map(change).collect(),
        };
        let further = |cause| {
            let mut cause = self.cause(cause, None);
            cause.note.finding.notes.push(FURTHER.to_owned());
            cause
        };
        let audited =
            audited.into_iter().map(|it| Finding { code: "audit", ..it }.with_note(AUDITED));
        Details {
            mutations: mutations.into_iter().map(mutation).collect(),
            further_denials: further_denials.into_iter().map(further).collect(),
            audited: self.notes(Severity::Advice, audited.collect(), None),
        }
    }

    pub(crate) fn notes(
        &self,
        severity: Severity,
        findings: Vec<Finding>,
        root: Option<&Schema>,
    ) -> Vec<Note> {
        findings.into_iter().map(|finding| self.note(severity, finding, root)).collect()
    }

    fn cause(&self, mut cause: kcel_status::Cause, root: Option<&Schema>) -> Cause {
        let is_repeat = cause.wording == Wording::Repeat;
        let finding = for_people(&mut cause);
        let finding = Finding { code: cause.reason.as_str(), ..finding };
        Cause {
            message: cause.message(),
            reason: cause.reason,
            path: cause.path,
            field: cause.field,
            note: self.note(Severity::Error, finding, root),
            is_repeat,
        }
    }

    fn note(&self, severity: Severity, mut finding: Finding, root: Option<&Schema>) -> Note {
        match (finding.kind, root) {
            (Kind::UnknownField, Some(root)) => {
                let marks = finding.marks.iter().take(MOST_SUGGESTIONS);
                finding
                    .help
                    .extend(marks.filter_map(|mark| suggestion(root, mark.path(), self.release())));
            }
            (Kind::WrongType, Some(root)) if is_string(root, finding.path()) => {
                finding.kind = Kind::NotAString
            }
            _ => {}
        }
        let written = finding.rule.as_ref().and_then(|site| self.sources.get(site.rule.source));
        Note { severity, rule_document: written.cloned(), finding }
    }
}

/// The server's words, less its dumps, its repeat of the path, and the schema type that it shows for
/// a failed rule; or the words that the cause brings with it, which are taken from it.
pub(crate) fn for_people(cause: &mut kcel_status::Cause) -> Finding {
    if let Wording::Own(finding) = std::mem::take(&mut cause.wording) {
        return Finding { kind: cause.kind, ..*finding };
    }
    let is_whole = cause.field == "<nil>";
    let speaks_alone = cause.reason == Reason::Invalid && (cause.rule.is_some() || is_whole);
    let mut text = match cause.short_detail() {
        detail if speaks_alone && !detail.is_empty() => detail.to_owned(),
        _ => cause.short_message(),
    };
    if !is_whole && !cause.field.is_empty() {
        // A message may have several lines, but a key in it must not seem to start one.
        text = format!("{}: {text}", cause.field.replace('\n', "\\n"));
    }
    let notes = cause.difference.iter().map(|at| format!("the first difference is at {at}"));
    Finding {
        kind: cause.kind,
        rule: cause.rule.clone(),
        notes: notes.collect(),
        ..Finding::at(cause.path.clone(), text)
    }
}

/// Whether a string is wanted at `path`.
fn is_string(schema: &Schema, path: &Path) -> bool {
    fn within(schema: &Schema, segments: &[Segment], is_resource: bool) -> bool {
        let Some((first, rest)) = segments.split_first() else {
            return schema.type_name == "string";
        };
        let child = match first {
            Segment::Index(_) => schema.items.as_deref(),
            Segment::Field(name) | Segment::Key(name) if is_resource && name == "metadata" => {
                return within(&OBJECT_META.schema(""), rest, false);
            }
            Segment::Field(name) | Segment::Key(name) => {
                schema.property(name).or(schema.additional_schema())
            }
        };
        child.is_some_and(|child| within(child, rest, child.embedded_resource))
    }
    within(schema, path.segments(), true)
}

/// The releases that have the field, a field with a near name, or one of this name that is indented a
/// level more or less.
fn suggestion(root: &Schema, path: &Path, release: Release) -> Option<String> {
    let [parents @ .., Segment::Field(name) | Segment::Key(name)] = path.segments() else {
        return None;
    };
    let (mut outer, mut schema) = (None, root);
    for segment in parents {
        schema = match segment {
            Segment::Index(_) => schema.items.as_deref()?,
            Segment::Field(name) | Segment::Key(name) => {
                outer = Some((schema, name));
                schema.property(name).or(schema.additional_schema())?
            }
        };
    }
    let has_it = |schema: &Schema| schema.properties.contains_key(name);
    if has_it(schema) {
        None
    } else if let Some(field) = schema.go.foreign_field(name) {
        let (first, last) = (*field.releases.start(), *field.releases.end());
        let releases = match last {
            Release::LATEST => format!("{first} and later"),
            _ if first == last => format!("{first} only"),
            _ => format!("{first} to {last}"),
        };
        let nearest = release.clamp(first, last);
        Some(format!(
            "`{name}` is in Kubernetes {releases}: select one with --kubernetes {nearest}"
        ))
    } else if let Some(near) =
        kcel_checker::nearest(name, schema.properties.keys().map(String::as_str))
    {
        Some(format!("for `{name}`, did you mean `{near}`?"))
    } else if let Some((_, parent)) = outer.filter(|(outer, _)| has_it(outer)) {
        Some(format!("there is a `{name}` beside `{parent}`: check the indentation"))
    } else {
        let (inner, _) = schema.properties.iter().find(|(_, inner)| has_it(inner))?;
        Some(format!("there is a `{name}` under `{inner}`: check the indentation"))
    }
}
