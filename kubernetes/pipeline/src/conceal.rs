//! Keeps the values of Secrets out of answers and explanations.

use std::sync::Arc;

use kcel_document::secret::{Secrets, is_secret_field, is_secret_kind};
use kcel_libs::Trace;
use kcel_patch::json_patch::unescape;
use kcel_status::{Finding, Mark};
use serde_json::{Value as Json, json};

use crate::answer::{Answer, Change, Details};
use crate::validator::Validator;

impl Validator {
    /// The values of the Secrets that it has loaded as parameters, and of those in `objects`.
    pub fn secrets<'a>(&'a self, objects: impl IntoIterator<Item = &'a str>) -> Secrets {
        let loaded = self.sources.iter().filter(|one| is_secret_kind(&one.header().kind));
        Secrets::of(loaded.map(|one| one.json()).chain(objects))
    }

    /// `objects` are those of the request, which are of this kind.
    #[inline]
    pub(crate) fn conceal(&self, answer: &mut Answer, kind: &str, objects: [Option<&str>; 2]) {
        let Answer { causes, warnings, advice, audit_annotations, details, .. } = &answer;
        if causes.len() + warnings.len() + advice.len() + audit_annotations.len() == 0
            && details.is_none()
        {
            return;
        }
        if is_secret_kind(kind) {
            let changes =
                answer.details.iter().flat_map(|it| &it.mutations).flat_map(|it| &it.changes);
            let written: Vec<_> = changes.filter_map(as_secret).collect();
            let objects = objects.into_iter().flatten().chain(written.iter().map(String::as_str));
            conceal_answer(&Secrets::of(objects), answer, true);
        }
        conceal_answer(self.secrets.get_or_init(|| self.secrets([])), answer, false);
    }
}

/// A Secret with nothing but the value that a mutation has given one, in its place.
fn as_secret(Change { pointer, after, .. }: &Change) -> Option<String> {
    let value = serde_json::from_str(after.as_ref()?).ok()?;
    let steps = pointer.strip_prefix('/')?.rsplit('/');
    let mut secret: Json = steps.fold(value, |inner, step| json!({unescape(step): inner}));
    (secret["apiVersion"], secret["kind"]) = ("v1".into(), "Secret".into());
    Some(secret.to_string())
}

/// Hides them in every value and error.
pub fn conceal_trace(secrets: &Secrets, trace: &mut Trace) {
    match &mut trace.value {
        Ok(value) => *value = secrets.conceal(value),
        Err(message) => *message = secrets.conceal_error(message, ""),
    }
    for (_, value) in trace.element.iter_mut().flat_map(|(_, variables)| variables) {
        *value = secrets.conceal(value);
    }
    trace.causes.iter_mut().for_each(|cause| conceal_trace(secrets, cause));
}

/// `is_subject` says that the answer is about a Secret, whose fields the server's errors may quote.
fn conceal_answer(secrets: &Secrets, answer: &mut Answer, is_subject: bool) {
    if secrets.is_empty() {
        return;
    }
    let none = &mut Details::default();
    let Details { mutations, further_denials, audited } =
        answer.details.as_deref_mut().unwrap_or(none);
    for Change { before, after, .. } in mutations.iter_mut().flat_map(|it| &mut it.changes) {
        before.iter_mut().chain(after).for_each(|value| *value = secrets.conceal(value));
    }
    let causes = answer.causes.iter_mut().chain(further_denials).map(|cause| {
        cause.message = concealed(secrets, &cause.message, &cause.note.finding, is_subject);
        &mut cause.note
    });
    for note in causes.chain(&mut answer.warnings).chain(&mut answer.advice).chain(audited) {
        let finding = &mut note.finding;
        finding.text = concealed(secrets, &finding.text, finding, is_subject);
        if let Some(shared) = finding.rule.as_mut().and_then(|site| site.trace.as_mut()) {
            conceal_trace(secrets, Arc::make_mut(shared));
        }
    }
    for (key, record) in &mut answer.audit_annotations {
        if key == kcel_admission::FAILURE_ANNOTATION {
            *record = secrets.conceal(record);
        }
    }
}

/// The end of a text that a rule's author wrote is shown even if it quotes a Secret.
fn concealed(secrets: &Secrets, text: &str, finding: &Finding, is_subject: bool) -> String {
    let is_at_secret =
        |mark: &Mark| matches!(mark, Mark::Value(path) if is_secret_field(&path.to_string()));
    match finding.rule.as_ref().map(|site| (site.authored.as_deref(), &site.rule)) {
        Some((Some(authored), _)) => match text.strip_suffix(authored) {
            Some(before) => secrets.conceal(before) + authored,
            None => secrets.conceal(text),
        },
        Some((None, rule)) => secrets.conceal_error(text, rule.text.trim()),
        None if is_subject && finding.marks.iter().any(is_at_secret) => secrets.conceal(text),
        None => text.to_owned(),
    }
}
