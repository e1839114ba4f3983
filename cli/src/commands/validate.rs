use std::path::PathBuf;

use clap::{Args, ValueEnum};
use kcel::{Diagnostic, Document, Header, Request, Scratch, Severity};
use kcel_input::files::Inputs;
use kcel_input::old::OldObjects;
use kcel_input::options::{Cluster, Strictness};
use kcel_input::rules;
use kcel_report::Reporting;
use kcel_report::failure::{Exit, Failure};

use crate::check;

const EXAMPLES: &str = "\
Examples:
  kcel validate --rules crds/ manifests/
  helm template ./chart | kcel validate --rules crds/ -
  kcel validate --rules crd.yaml --old before.yaml after.yaml";

const REQUEST: &str = "The request";

/// Check objects against CRDs, rule sets and policies, as the API server would
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// YAML, JSON or JSON Lines files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Load CRDs, OpenAPI documents, rule sets, policies, bindings, parameters and Namespaces
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// What an unknown field does, in an object or a loaded CRD, as with kubectl's --validate
    #[arg(long, value_name = "ACTION", default_value = "error")]
    unknown_fields: Strictness,

    /// What a kind with no schema does, unless a policy names its group or resource
    #[arg(long, value_name = "ACTION", default_value = "error")]
    unknown_kinds: Strictness,

    /// Check custom resources against this version of their CRD, not the one they name
    #[arg(long, value_name = "VERSION")]
    against_version: Option<String>,

    /// Show each allowed object after pruning and defaulting
    #[arg(long)]
    show_stored: bool,

    /// Show the values that decided each rule that fails
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    reporting: Reporting,

    /// Make an update of each object that is also here (same group, kind, namespace and name)
    #[arg(long, value_name = "FILE", help_heading = REQUEST)]
    #[arg(required_if_eq("operation", "UPDATE"))]
    old: Option<PathBuf>,

    /// By default, UPDATE for an object that is in --old and CREATE for any other
    #[arg(long, ignore_case = true, help_heading = REQUEST)]
    operation: Option<Operation>,

    /// Write through a subresource
    #[arg(long, value_name = "NAME", value_parser = ["status", "scale", "ephemeralcontainers"], help_heading = REQUEST)]
    #[arg(requires_ifs = [("status", "old"), ("ephemeralcontainers", "old")])]
    subresource: Option<String>,

    /// The namespace of namespaced objects that name none
    #[arg(short, long, value_name = "NAME", default_value = "default", help_heading = REQUEST)]
    namespace: String,

    /// Who asks [default: admin, in system:masters and system:authenticated]
    #[arg(long, value_name = "NAME", help_heading = REQUEST)]
    user: Option<String>,

    /// A group of the user; may be repeated
    #[arg(long = "group", value_name = "NAME", help_heading = REQUEST)]
    groups: Vec<String>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
#[value(rename_all = "UPPER")]
enum Operation {
    Create,
    Update,
    Delete,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let mut old = OldObjects::read(arguments.old.as_slice(), &arguments.namespace)?;
    let inputs = Inputs::find(&arguments.paths);
    let builder =
        arguments.cluster.builder(arguments.unknown_fields).namespace(&arguments.namespace);
    let validator = rules::validator(builder, &arguments.rules, &inputs)?;
    old.note_scalable(&validator);
    let request = arguments.request();
    let judge = |scratch: &mut Scratch, document: &Document, header: &Header<'_>| {
        let request = match (arguments.operation, old.pair(header)) {
            (Some(Operation::Delete), _) => request.operation(kcel::Operation::Delete),
            (Some(Operation::Create), _) | (None, None) => request,
            (Some(Operation::Update), None) => request.operation(kcel::Operation::Update),
            (_, Some(stored)) => request.old(stored),
        };
        validator.validate_with(scratch, document.json(), &request)
    };
    let mut report = check::run("validate", &inputs, arguments.reporting, judge)?;
    report.advise(validator.advice());
    report.advise(old.notices());
    if matches!(arguments.operation, None | Some(Operation::Update)) {
        report.advise(&old.near_misses());
    }
    if arguments.old.is_some() && arguments.operation.is_none() && !old.is_any_paired() {
        let advice = Diagnostic::new(
            Severity::Advice,
            "no object matches one in --old, so each was judged as new",
        )
        .with_help("an old object must have the same group, kind, namespace and name");
        report.advise(&[advice]);
    }
    rules::report_late(&validator, &mut report)?;
    Ok(report.finish()?)
}

impl Arguments {
    fn request(&self) -> Request<'_> {
        let mut request = Request::new()
            .namespace(&self.namespace)
            .subresource(self.subresource.as_deref().unwrap_or_default())
            .unknown_fields(self.unknown_fields.into())
            .unknown_kinds(self.unknown_kinds.into())
            .explain(self.explain)
            .keep_stored(self.show_stored);
        if self.user.is_some() || !self.groups.is_empty() {
            request = request.user(self.user.as_deref().unwrap_or("admin"), &self.groups);
        }
        match &self.against_version {
            Some(version) => request.against_version(version),
            None => request,
        }
    }
}
