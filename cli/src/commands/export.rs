use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use kcel::{Diagnostic, Document, Export, ExportOptions};
use kcel_input::options::{Cluster, Kubernetes};
use kcel_input::project::{Project, Selection};
use kcel_input::rules;
use kcel_report::failure::{Exit, Failure, error};
use kcel_report::{Report, Reporting, to_stderr};
use serde_json::Value as Json;

const EXAMPLES: &str = "\
Examples:
  kcel export rules/ | kubectl apply -f -
  kcel export --into-crds crd.yaml rules.yaml > stock.yaml
  kcel export --into-crds crd.yaml rules.yaml --check stock.yaml
  kcel export --marker 'self.isUniqueBy(port, port.name)' --at spec.ports crd.yaml";

/// Turn rules with additions into the CRDs and policies that a stock cluster enforces
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// CRDs, rule sets, policies and bindings: files, folders, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "marker")]
    paths: Vec<PathBuf>,

    /// CRDs and definitions that those need, and which are not exported; may be repeated
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// Put each rule set into the CRD of its kind, where that is among the paths
    #[arg(long)]
    into_crds: bool,

    /// Export what has a stock form, and list what still needs kcel serve
    #[arg(long)]
    partial: bool,

    /// Print nothing, and fail unless FILE holds this export
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,

    /// Print this one rule as a kubebuilder marker
    #[arg(long, value_name = "EXPRESSION", conflicts_with_all = ["into_crds", "partial", "check"])]
    marker: Option<String>,

    /// The field of the CRD that the marker's rule is on, which gives self its type
    #[arg(long, value_name = "FIELD", requires_all = ["marker", "paths"])]
    at: Option<String>,

    /// The marker's message [default: the rule as it was written]
    #[arg(long, value_name = "TEXT", requires = "marker")]
    message: Option<String>,

    #[command(flatten)]
    kubernetes: Kubernetes,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let project = &arguments.selection.project()?;
    let mut documents = rules::read_bundle(&project.files(&arguments.paths))?;
    let builder = project.builder(Cluster::with_additions(arguments.kubernetes), None);
    let mut builder = rules::add(builder, &project.rules(&arguments.rules))?;
    if !arguments.paths.is_empty() {
        let names = Vec::from_iter(arguments.paths.iter().map(|path| path.to_string_lossy()));
        builder = builder.bundle(&names.join(" or "), documents.clone());
    }
    let validator = builder.build()?;
    if let Some(rule) = &arguments.marker {
        let (at, message) = (arguments.at.as_deref(), arguments.message.as_deref());
        let field = (!arguments.paths.is_empty()).then(|| at.unwrap_or_default());
        return super::marker::print(rule, field, message, &validator);
    }

    documents.retain(rules::holds_rules);
    let options = ExportOptions::new().partial(arguments.partial).into_crds(arguments.into_crds);
    let export = match validator.export(&documents, &options) {
        Ok(export) => export,
        Err(refused) => {
            refused.diagnostics().iter().for_each(to_stderr);
            if refused.diagnostics().iter().all(|it| it.code() == "needs-webhook") {
                anstream::eprintln!("nothing was exported; --partial exports the rest");
            }
            return Ok(Exit::Failed);
        }
    };
    let is_denied = advise(export.advice(), project)?;
    let is_stale = match &arguments.check {
        Some(path) => difference(&export, path)?.inspect(to_stderr).is_some(),
        None => write!(std::io::stdout(), "{export}").map(|()| false)?,
    };
    Ok(if is_denied || is_stale { Exit::Failed } else { Exit::Passed })
}

/// Gives whether some of it fails the run.
fn advise(advice: &[Diagnostic], project: &Project) -> Result<bool, Failure> {
    let mut report = Report::start("export", project.reporting(Reporting::of_advice(false)))?;
    report.advise(advice);
    Ok(report.tally().fails())
}

/// How a file differs from the export. Its comments and its layout do not count.
fn difference(export: &Export, path: &Path) -> Result<Option<Diagnostic>, Failure> {
    let stored = rules::read_all(&[path.to_owned()])?;
    let parsed = |json: &str| serde_json::from_str::<Json>(json).unwrap_or_default();
    let wanted = Vec::from_iter(export.documents().map(|json| parsed(&json)));
    let is_stray = |document: &&Document| !wanted.contains(&parsed(document.json()));
    let stale = |why: String| error(format!("{} is stale: {why}; export it again", path.display()));
    if let Some(stray) = stored.iter().find(is_stray) {
        let why = format!("the export no longer has this {}", stray.header().kind());
        return Ok(Some(stale(why).at(stray.locate("metadata.name"))));
    }
    let lacking = wanted.iter().find(|json| stored.iter().all(|it| parsed(it.json()) != **json));
    Ok(lacking.map(|json| {
        stale(format!(
            "it lacks the {} {}",
            json["kind"].as_str().unwrap_or_default(),
            json["metadata"]["name"]
        ))
    }))
}
