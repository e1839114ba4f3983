//! `kcel test`: files of cases, each an object and the answer expected for it.

mod coverage;
mod file;
pub mod generate;
mod layout;
mod run;
mod update;
mod watch;

use std::path::PathBuf;

use clap::Args;
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::Selection;
use kcel_report::Reporting;
use kcel_report::failure::{Exit, Failure};

const EXAMPLES: &str = "\
Examples:
  kcel test
  kcel test --update scaler.test.yaml
  kcel test --coverage --watch tests/

A test file:
  apiVersion: kcel/v1
  kind: RuleTest
  rules: [crd.yaml]
  cases:
    - name: the minimum is not above the maximum
      object: good.yaml
      patch: {spec: {minReplicas: 99}}
      expect:
        errors: [{field: spec.minReplicas, message: must not be above}]";

/// Run test cases for CRDs, rule sets and policies
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Test files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Load these rules too, besides those that each test file names
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// What a keyword that the server does not know does to a CRD in the rules [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    /// Record the actual answer in each case that fails or has no expectation
    #[arg(long)]
    update: bool,

    /// List the rules that no case made fail; with --deny-advice, fail if there are any
    #[arg(long)]
    coverage: bool,

    /// Run again whenever a test, or a file that it names, changes
    #[arg(long, conflicts_with = "update")]
    watch: bool,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    reporting: Reporting,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let reads_stdin = arguments.paths.iter().chain(&arguments.rules).any(|path| path == "-");
    if reads_stdin && (arguments.update || arguments.watch) {
        return Err(Failure::new("--update and --watch need files, not standard input"));
    }
    let project = &arguments.selection.project()?;
    if arguments.watch {
        return watch::forever(|watched| run::all(arguments, project, watched));
    }
    run::all(arguments, project, &mut watch::Watched::nothing())
}
