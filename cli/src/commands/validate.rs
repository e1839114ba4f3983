use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Args, ValueEnum};
use kcel::{Document, Header, Request, Scratch};
use kcel_input::old::Before;
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::{Project, Selection};
use kcel_input::rules;
use kcel_report::Reporting;
use kcel_report::failure::{Exit, Failure};

use crate::check::Check;

const EXAMPLES: &str = "\
Examples:
  kcel validate .
  kcel validate --rules crds/ manifests/
  helm template ./chart | kcel validate --rules crds/ -
  kubectl get scalers -A -o yaml | kcel validate --audit --rules crd.yaml -
  kcel validate --rules crd.yaml --old before.yaml after.yaml
  kcel validate --old-ref origin/main manifests/";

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

    /// What an unknown field does, in an object or a loaded CRD, as with kubectl's --validate [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    /// What a kind with no schema does, unless a policy names its group or resource [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_kinds: Option<Strictness>,

    /// Check custom resources against this version of their CRD, not the one they name
    #[arg(long, value_name = "VERSION")]
    against_version: Option<String>,

    /// Judge custom resources as they are stored: with their status, and with all their errors at once
    #[arg(long, conflicts_with_all = ["before", "operation", "subresource"])]
    audit: bool,

    /// Give objects the defaults of rule sets first, as the /mutate of `kcel serve` would
    #[arg(long)]
    mutate: bool,

    /// Show each allowed object after pruning, defaulting and mutation
    #[arg(long)]
    show_stored: bool,

    /// Show the values that decided each rule that fails
    #[arg(long)]
    explain: bool,

    /// Fail the run on warnings too
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    reporting: Reporting,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten, next_help_heading = REQUEST)]
    before: Before,

    /// By default, UPDATE for an object that is in --old and CREATE for any other
    #[arg(long, ignore_case = true, requires_if("UPDATE", "before"), help_heading = REQUEST)]
    operation: Option<Operation>,

    /// Send each object by server-side apply, as Flux and Helm 4 do, which refuses more
    #[arg(long, conflicts_with = "audit", help_heading = REQUEST)]
    server_side: bool,

    /// Write through a subresource
    #[arg(long, value_name = "NAME", value_parser = ["status", "scale", "ephemeralcontainers"], help_heading = REQUEST)]
    #[arg(requires_ifs = [("status", "before"), ("ephemeralcontainers", "before")])]
    subresource: Option<String>,

    /// The namespace of namespaced objects that name none [default: default]
    #[arg(short, long, value_name = "NAME", help_heading = REQUEST)]
    namespace: Option<String>,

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
    let project = &arguments.selection.project()?;
    let namespace = project.namespace(arguments.namespace.as_deref());
    let inputs = &project.manifests(&arguments.paths);
    let mut old = arguments.before.read(project, &arguments.paths, inputs, namespace)?;
    let builder = project.builder(arguments.cluster, arguments.unknown_fields).namespace(namespace);
    let validator = rules::validator(builder, &project.rules(&arguments.rules), inputs)?;
    old.note_scalable(&validator);
    let request = arguments.request(project).namespace(namespace);
    let encrypted = AtomicUsize::new(0);
    let judge = |scratch: &mut Scratch, document: &Document, header: &Header<'_>| {
        let request = match (arguments.operation, old.pair(document, header)) {
            (Some(Operation::Delete), _) => request.operation(kcel::Operation::Delete),
            (Some(Operation::Create), _) | (None, None) => request,
            (Some(Operation::Update), None) => request.operation(kcel::Operation::Update),
            (_, Some(stored)) => request.old(stored),
        };
        let verdict = validator.validate_encrypted(scratch, document.json(), &request);
        if verdict.is_encrypted() {
            encrypted.fetch_add(1, Ordering::Relaxed);
        }
        verdict
    };
    let deny_warnings = project.denies_warnings(arguments.deny_warnings);
    let reporting = Reporting { deny_warnings, ..arguments.reporting };
    let check = Check { command: "validate", project, inputs, reporting, namespace };
    let mut report = check.run(judge)?;
    report.note(match encrypted.into_inner() {
        0 => None,
        1 => Some("not checked: the values that SOPS has encrypted in 1 document".to_owned()),
        count => {
            Some(format!("not checked: the values that SOPS has encrypted in {count} documents"))
        }
    });
    report.advise(validator.advice());
    report.advise(old.notices());
    if matches!(arguments.operation, None | Some(Operation::Update)) {
        report.advise(&old.misses());
    }
    if arguments.operation.is_none() {
        report.advise(old.unused().as_slice());
    }
    rules::report_late(&validator, &mut report)?;
    Ok(report.finish_under(validator.release())?)
}

impl Arguments {
    fn request(&self, project: &Project) -> Request<'_> {
        let mut request = Request::new()
            .subresource(self.subresource.as_deref().unwrap_or_default())
            .unknown_fields(project.unknown_fields(self.unknown_fields).into())
            .unknown_kinds(project.unknown_kinds(self.unknown_kinds).into())
            .audit(self.audit)
            .mutate(self.mutate)
            .every_violation(true)
            .server_side(project.server_side(self.server_side) && !self.audit)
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
