//! `--output=json`: one line for each document. Tools depend on these members.

use std::borrow::Cow;

use kcel::{Cause, Diagnostic, Document, Explanation, Header, Note, Verdict};
use kcel_advice::unsubstituted;
use serde::Serialize;

use super::escape::harmless_json;
use super::{mutations, with_flags};

/// An object that is being written.
pub struct Line<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    separator: u8,
}

#[derive(Serialize)]
struct Error<'a> {
    reason: &'a str,
    field: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a Explanation>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unsubstituted: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    code: u16,
    reason: &'a str,
}

#[derive(Serialize)]
struct Advice<'a> {
    line: Option<usize>,
    message: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    code: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    help: Vec<String>,
}

impl<'a> Line<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { start: out.len(), out, separator: b'{' }
    }

    pub fn member(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) {
        self.raw_member(name, "");
        // Plain data always serialises, and a vector always takes it.
        _ = serde_json::to_writer(&mut *self.out, value);
    }

    /// A member whose value is JSON text already.
    #[inline]
    pub fn raw_member(&mut self, name: &'static str, json: &str) {
        self.out.extend_from_slice(&[std::mem::replace(&mut self.separator, b','), b'"']);
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        self.out.extend_from_slice(json.as_bytes());
    }

    pub fn finish(self) {
        let written = str::from_utf8(&self.out[self.start..]).unwrap_or_default();
        if let Cow::Owned(escaped) = harmless_json(written) {
            self.out.splice(self.start.., escaped.into_bytes());
        }
        self.out.extend_from_slice(b"}\n");
    }

    pub fn errors(&mut self, verdict: &Verdict, unsubstituted: &[bool]) {
        self.causes("errors", verdict.causes(), unsubstituted);
    }

    fn causes(&mut self, name: &'static str, causes: &[Cause], unsubstituted: &[bool]) {
        let errors = causes.iter().enumerate().map(|(number, cause)| Error {
            unsubstituted: unsubstituted.get(number) == Some(&true),
            reason: cause.reason(),
            field: cause.field(),
            message: cause.message(),
            explanation: cause.explanation(),
        });
        self.member(name, &errors.collect::<Vec<_>>());
    }

    /// What the server would say.
    pub fn answer(&mut self, verdict: &Verdict) {
        self.answer_with(verdict, &[]);
    }

    fn answer_with(&mut self, verdict: &Verdict, unsubstituted: &[bool]) {
        self.member("allowed", &verdict.is_allowed());
        self.errors(verdict, unsubstituted);
        self.member("warnings", &verdict.warnings().iter().map(Note::message).collect::<Vec<_>>());
        if let Some(status) = verdict.status() {
            self.member("status", &Status { code: status.code(), reason: status.reason() });
        }
        if !verdict.further_denials().is_empty() {
            self.causes("furtherDenials", verdict.further_denials(), &[]);
        }
        if !verdict.audited().is_empty() {
            self.member(
                "audited",
                &verdict.audited().iter().map(Note::message).collect::<Vec<_>>(),
            );
        }
        if !verdict.mutations().is_empty() {
            let mutations = verdict.mutations().iter().map(mutations::Written::of);
            self.member("mutations", &mutations.collect::<Vec<_>>());
        }
    }

    pub fn verdict(
        &mut self,
        document: &Document,
        header: &Header<'_>,
        verdict: &Verdict,
        advice: &[Diagnostic],
    ) {
        self.document(document, header);
        self.answer_with(verdict, &unsubstituted::causes(verdict, document));
        if verdict.is_skipped() {
            self.member("skipped", &true);
        }
        if verdict.is_encrypted() {
            self.member("encrypted", &true);
        }
        if !advice.is_empty() {
            self.advice(advice);
        }
        if let Some(stored) = verdict.stored() {
            self.raw_member("stored", stored);
        }
    }

    /// For a document whose kind is skipped.
    pub fn skipped(&mut self, document: &Document, header: &Header<'_>) {
        self.document(document, header);
        for (name, json) in
            [("allowed", "true"), ("errors", "[]"), ("warnings", "[]"), ("skipped", "true")]
        {
            self.raw_member(name, json);
        }
    }

    pub fn unreadable(&mut self, file: &str, line: usize, error: &Diagnostic) {
        self.identity(file, line, &Header::default());
        self.member("allowed", &false);
        self.member(
            "errors",
            &[Error {
                reason: error.code(),
                field: "",
                message: error.message(),
                explanation: None,
                unsubstituted: false,
            }],
        );
        self.raw_member("warnings", "[]");
        self.member("status", &Status { code: 400, reason: error.code() });
    }

    fn document(&mut self, document: &Document, header: &Header<'_>) {
        self.identity(document.file(), document.line(), header);
        if let Some(template) = document.template() {
            self.member("template", template);
        }
    }

    fn identity(&mut self, file: &str, line: usize, header: &Header<'_>) {
        self.member("file", file);
        self.member("line", &line);
        self.member("kind", header.kind());
        self.member("name", header.name());
    }

    fn advice(&mut self, diagnostics: &[Diagnostic]) {
        let advice = diagnostics.iter().map(|one| Advice {
            line: one.location().map(|location| location.line()),
            message: one.message(),
            code: one.code(),
            help: one.help().iter().map(|help| with_flags(help)).collect(),
        });
        self.member("advice", &advice.collect::<Vec<_>>());
    }
}
