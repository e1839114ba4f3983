//! Rules, and objects for them, in one file. What the rules export loads as stock rules, and gives
//! their verdict unless the export has said that it may not.
#![no_main]

use kcel::{Document, ExportOptions, Release, Request, Scratch, Validator};
use libfuzzer_sys::Corpus;

const RELEASE: Release = Release::from_minor(36).unwrap();

fn is_rules(document: &Document) -> bool {
    let header = document.header();
    let kind = header.kind();
    ["CustomResourceDefinition", "RuleSet"].contains(&kind) || kind.contains("AdmissionPolicy")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let documents = Document::read("input", bytes).flatten().take(10);
    let (rules, objects): (Vec<_>, Vec<_>) = documents.partition(is_rules);
    let builder = || Validator::builder().release(RELEASE);
    let Ok(written) = builder().extensions(true).bundle("input", rules.clone()).build() else {
        return Corpus::Reject;
    };
    let options = ExportOptions::new().partial(true).into_crds(bytes.len().is_multiple_of(2));
    let Ok(export) = written.export(&rules, &options) else { return Corpus::Keep };
    let stock = builder().file("stock", export.to_string()).build().unwrap();
    // `metadata.generation` is a difference that docs/export.md gives.
    let may_differ = bytes.windows(10).any(|word| word == b"generation");
    if may_differ || export.advice().iter().any(|advice| advice.code() != "cost-limit") {
        return Corpus::Keep;
    }
    let (create, mut old) = (Request::new().mutate(true), None);
    for object in &objects {
        for request in old.map(|old| create.old(old)).into_iter().chain([create]) {
            let [written, stock] = [&written, &stock]
                .map(|it| it.validate_with(&mut Scratch::new(), object.json(), &request));
            assert_eq!(
                written.is_allowed(),
                stock.is_allowed(),
                "{:?} {:?}",
                written.causes(),
                stock.causes()
            );
        }
        // A cluster holds only what it has let in.
        if written.validate_with(&mut Scratch::new(), object.json(), &create).is_allowed() {
            old = Some(object.json());
        }
    }
    Corpus::Keep
});
