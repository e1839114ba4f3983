//! Verdicts as they are sent.

use kcel::{Cause, Diagnostic, Document, Verdict};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::mutation::Mutated;
use crate::reply::{Failure, Reply, Texts, Told};
use crate::undecided::Undecided;
use crate::uses::Use;

#[derive(Serialize)]
pub struct Answers {
    pub verdicts: Vec<Answer>,
}

impl Answers {
    /// A document that cannot be read is refused, and does not hide the others.
    pub fn for_each<'a>(
        documents: &'a [Result<Document, Diagnostic>],
        texts: Texts<'_>,
        mut judge: impl FnMut(&'a Document) -> Answer,
    ) -> Reply<Self> {
        let verdicts = documents.iter().map(|document| match document {
            Ok(document) => judge(document),
            Err(error) => Answer::unreadable(error, texts),
        });
        let verdicts: Vec<_> = verdicts.collect();
        if verdicts.is_empty() {
            return Err(Failure::input("no documents found"));
        }
        Ok(Self { verdicts })
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    api_version: String,
    kind: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<crate::validation::Verb>,
    allowed: bool,
    skipped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    undecided: Option<Undecided>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Json>,
    errors: Vec<Json>,
    warnings: Vec<String>,
    further_denials: Vec<Json>,
    audited: Vec<String>,
    audit_annotations: Vec<[String; 2]>,
    mutations: Vec<Mutated>,
    pub diagnostics: Vec<Told>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<Use>>,
    #[serde(flatten)]
    pub linted: Option<crate::lint::Linted>,
}

impl Answer {
    pub fn of(verdict: &Verdict, document: &Document, texts: Texts<'_>) -> Self {
        let header = document.header();
        let causes = |all: &[Cause]| {
            all.iter().map(|one| cause(one.reason(), one.field(), one.message())).collect()
        };
        let mut diagnostics = verdict.diagnostics(document);
        kcel_advice::unsubstituted::explain(&mut diagnostics, verdict, document);
        let annotations = verdict.audit_annotations();
        Self {
            api_version: header.api_version().to_owned(),
            undecided: Undecided::of(verdict),
            kind: header.kind().to_owned(),
            name: header.name().to_owned(),
            allowed: verdict.is_allowed(),
            skipped: verdict.is_skipped(),
            status: verdict.status().map(|given| status(given.code(), given.reason())),
            errors: causes(verdict.causes()),
            further_denials: causes(verdict.further_denials()),
            audited: verdict.audited().iter().map(ToString::to_string).collect(),
            mutations: verdict.mutations().iter().map(|one| Mutated::of(one, texts)).collect(),
            warnings: verdict.warnings().iter().map(ToString::to_string).collect(),
            audit_annotations: annotations.map(|(key, value)| [key.into(), value.into()]).collect(),
            diagnostics: texts.tell_all(&diagnostics),
            stored: verdict.stored().map(str::to_owned),
            ..Self::default()
        }
    }

    pub fn unreadable(error: &Diagnostic, texts: Texts<'_>) -> Self {
        Self {
            undecided: Some(Undecided::Input),
            status: Some(status(400, error.code())),
            errors: vec![cause(error.code(), "", error.message())],
            diagnostics: vec![texts.tell(error)],
            ..Self::default()
        }
    }
}

fn status(code: u16, reason: &str) -> Json {
    json!({"code": code, "reason": reason})
}

fn cause(reason: &str, field: &str, message: &str) -> Json {
    json!({"reason": reason, "field": field, "message": message})
}
