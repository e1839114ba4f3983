//! Any bytes as a file. Each document is validated, also as an update of the one before it. CRDs,
//! policies and rule sets are linted and loaded, and then judge the documents beside them.
#![no_main]

use kcel::{
    Chunks, Diagnostic, Document, Format, LintOptions, Request, Scratch, Strictness, Validator,
};
use kcel_fuzz::{VALIDATOR, told};

fn show(diagnostic: &Diagnostic) {
    assert!(!diagnostic.to_string().is_empty());
    for excerpt in diagnostic.locations().iter().map(kcel::Location::excerpt) {
        assert!(excerpt.text().get(excerpt.marked()).is_some());
    }
}

fn read(bytes: &[u8], format: Format) -> Vec<Document> {
    let chunks = Chunks::new("input", bytes, format).flatten();
    let documents = chunks.flat_map(|chunk| chunk.documents());
    documents.filter_map(|document| document.inspect_err(show).ok()).take(8).collect()
}

fn judge(validator: &Validator, documents: &[Document]) {
    let (mut scratch, mut old) = (Scratch::new(), None);
    for document in documents {
        let create = Request::new().unknown_fields(Strictness::Warn);
        let updates = old.map(|old| [create.old(old), create.old(old).subresource("status")]);
        for request in updates.into_iter().flatten().chain([create]) {
            let quick = validator.validate_with(&mut scratch, document.json(), &request);
            // These turn off the shortcuts in decoding and in running rules.
            let thorough = request.keep_stored(true).record_runs(true).explain(true);
            let thorough = validator.validate_with(&mut scratch, document.json(), &thorough);
            assert_eq!(told(&quick), told(&thorough));
            assert_eq!(quick.cost(), thorough.cost());
            thorough.diagnostics(document).iter().for_each(show);
        }
        document.notices().for_each(|notice| show(&notice));
        old = Some(document.json());
    }
}

fn is_rules(document: &Document) -> bool {
    ["CustomResourceDefinition", "ValidatingAdmission", "RuleSet"]
        .iter()
        .any(|kind| document.header().kind().starts_with(kind))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A line of JSON reaches the decoder as it stands, broken or not.
    let format = if bytes.starts_with(b"{\"") { Format::JsonLines } else { Format::Manifests };
    read(bytes, Format::Values);
    kcel_document::check_yaml_shortcut(bytes).unwrap();
    let (rules, objects): (Vec<_>, Vec<_>) = read(bytes, format).into_iter().partition(is_rules);
    if rules.is_empty() {
        return judge(&VALIDATOR, &objects);
    }
    let mut builder = Validator::builder().extensions(true).lazy(true);
    let lenient = LintOptions::new().unknown_fields(Strictness::Warn);
    for document in rules {
        let lint = VALIDATOR.lint_with(document.json(), &lenient);
        lint.verdict().diagnostics(&document).iter().for_each(show);
        lint.costs().iter().flat_map(|schema| schema.rules()).for_each(|rule| drop(rule.remedy()));
        VALIDATOR.oldest_release(document.json());
        builder = builder.document(document);
    }
    match builder.build() {
        Ok(validator) => judge(&validator, &objects),
        Err(error) => error.diagnostics().iter().for_each(show),
    }
});
