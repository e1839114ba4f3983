//! Internal to kcel: rules with additions, as the CRDs and policies that a stock cluster enforces.
//!
//! A walk of the planned blocks gives checks and changes, each at a place.
//! A route leads there from where a server will run the expression: a node of the CRD,
//! or the root of a policy. What is left of our additions is then lowered by `kcel-lower`.

mod authored;
mod changes;
mod checks;
mod crd;
mod equality;
mod exporter;
mod keywords;
mod kind;
mod limits;
mod message;
mod mutation;
mod notes;
mod place;
mod policy;
mod reads;
mod route;
mod rules;
mod schema;
mod subject;
mod validation;
mod view;
mod walk;

use kcel_lower::Rewrite;
use kcel_pipeline::{Builder, Diagnostic, Document, Validator};
use serde_json::Value as Json;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether what has no stock form is left out with advice, and is no error.
    pub partial: bool,
    /// Whether a rule set goes into the CRD of its kind, where that is exported too.
    pub into_crds: bool,
    /// Stock forms for the caller's own functions.
    pub rewrites: Vec<Rewrite>,
}

#[derive(Clone, Debug)]
pub struct Export {
    /// CRDs, then policies, then bindings.
    pub documents: Vec<Json>,
    pub advice: Vec<Diagnostic>,
}

/// Exports those of `documents` that `validator` has loaded as rules.
pub fn export(
    validator: &Validator,
    documents: &[&Document],
    options: &Options,
) -> Result<Export, Vec<Diagnostic>> {
    let mut builder = Builder::default();
    (builder.release, builder.lazy) = (validator.release(), true);
    // One that is given twice counts once.
    let mut wanted =
        std::collections::HashSet::<_>::from_iter(documents.iter().map(|it| it.json()));
    let sources = (0..).map_while(|number| Some((number, validator.source(number)?)));
    let numbers =
        sources.filter(|(_, source)| wanted.remove(source.json())).map(|(number, _)| number);
    exporter::Exporter::new(validator, &builder.build()?, options).export(&Vec::from_iter(numbers))
}
