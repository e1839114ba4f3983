use std::path::{Path, PathBuf};

use clap::Args;
use kcel::{Change, SearchOptions, Validator, ValidatorBuilder};
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::{Project, Selection};
use kcel_input::rules;
use kcel_report::failure::{Exit, Failure};
use kcel_report::{Batch, Entry, Outcome, Output, Report, Reporting, Style};
use serde_json::{Value, json};

const EXAMPLES: &str = "\
Examples:
  kcel diff old/crd.yaml config/crd.yaml
  kcel diff --output json v1.2/crds/ v1.3/crds/
  kubectl get crd scalers.example.com -o yaml | kcel diff - crd.yaml";

/// Find what a change to CRDs breaks, with an object that proves it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The CRDs as they are: a file, a folder, or - for standard input
    old: PathBuf,

    /// The CRDs as they will be
    new: PathBuf,

    /// Valid objects to take values from, for a schema whose objects are hard to guess
    #[arg(long, value_name = "PATH")]
    samples: Vec<PathBuf>,

    /// Another seed makes other random choices
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,

    /// What a keyword that the server does not know does to a new CRD [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    reporting: Reporting,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    if arguments.old == Path::new("-") && arguments.new == Path::new("-") {
        return Err(Failure::new("only one of OLD and NEW can be standard input"));
    }
    let project = &arguments.selection.project()?;
    // An old CRD is what it is, but a misspelt keyword in a new one would pass for a loosening.
    let of_old = project.builder(arguments.cluster, Some(Strictness::Ignore)).lazy(true);
    let old = crds(project, &arguments.old, of_old)?;
    let new = crds(
        project,
        &arguments.new,
        project.builder(arguments.cluster, arguments.unknown_fields),
    )?;
    let mut options = SearchOptions::new().seed(arguments.seed);
    for sample in rules::read_bundle(&project.manifests(&arguments.samples))? {
        options = options.sample(sample.json());
    }

    let mut report = Report::start("diff", project.reporting(arguments.reporting))?;
    let mut batch = Batch::new(report.style());
    old.diff(&new, &options).iter().for_each(|change| add(change, report.style(), &mut batch));
    report.add(batch)?;
    Ok(report.finish()?)
}

fn crds(project: &Project, path: &Path, builder: ValidatorBuilder) -> Result<Validator, Failure> {
    let mut documents = rules::read_bundle(&project.manifests(&[path.to_owned()]))?;
    documents.retain(|document| document.header().kind() == "CustomResourceDefinition");
    if documents.is_empty() {
        return Err(Failure::new(format!("no CRD found in {}", path.display())));
    }
    Ok(builder.bundle(&path.display().to_string(), documents).build()?)
}

fn add(change: &Change, style: Style, batch: &mut Batch) {
    let diagnostics = &style.shown([change.diagnostic()].into_iter());
    let Some(diagnostic) = diagnostics.first() else { return };
    let (file, line) = diagnostic.location().map_or(("", 0), |at| (at.file(), at.line()));
    let outcome = if change.is_breaking() { Outcome::Failed } else { Outcome::Passed };
    if style.output != Output::Json {
        let subject = format!("{} {}", change.crd(), change.version());
        let subject = subject.trim_end();
        return batch.add(&Entry { file, line, subject, outcome, diagnostics, details: "" });
    }
    let mut json = batch.json_line(outcome, 0, diagnostics);
    json.member("file", file);
    json.member("line", &line);
    json.member("name", change.crd());
    json.member("version", change.version());
    json.member("node", change.node());
    json.member("change", diagnostic.code());
    json.member("breaking", &change.is_breaking());
    json.member("message", diagnostic.message());
    change.is_ratcheted().into_iter().for_each(|it| json.member("ratcheted", &it));
    if change.was_searched() {
        json.member("search", if change.witness().is_some() { "found" } else { "none found" });
    }
    if let Some(witness) = change.witness() {
        let parsed = |text| serde_json::from_str::<Value>(text).unwrap_or_default();
        match witness.old() {
            None => json.raw_member("witness", witness.object()),
            Some(old) => {
                let (object, subresource) = (parsed(witness.object()), witness.subresource());
                json.member(
                    "witnessUpdate",
                    &json!({"old": parsed(old), "object": object, "subresource": subresource}),
                );
            }
        }
        json.errors(witness.verdict(), &[]);
    }
    json.finish();
}
