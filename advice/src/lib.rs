//! Internal to kcel: advice that no single verdict can give, since it is about a run's documents.
//! The command line and the playground both take its words from here.

pub mod old;
pub mod unsubstituted;

use kcel::{Diagnostic, Document, Header, Severity};

/// On an object that its file holds twice, with different contents.
pub fn repeated(document: &Document, header: &Header<'_>, earlier_line: usize) -> Diagnostic {
    let (kind, name) = (header.kind(), header.name());
    let message = format!(
        "the {kind} {name:?} occurs twice, with different contents: it is also at line {earlier_line}"
    );
    Diagnostic::new(Severity::Advice, message)
        .with_code("duplicate-object")
        .at(document.locate("metadata.name"))
        .with_help("`kubectl apply` lets the later replace the earlier: give each a name of its own, or merge them")
}
