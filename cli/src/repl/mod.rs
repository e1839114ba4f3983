//! `kcel repl`: expressions, tried as rules at a place in an object.

mod commands;
mod complete;
mod editor;
mod evaluate;
mod field_path;
mod files;
mod inspect;
mod session;
mod show;

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use clap::Parser;
use kcel_input::options::{Kubernetes, Strictness};
use kcel_report::failure::{Exit, Failure, cannot_read};

use self::commands::Flow;
use self::session::{Session, Settings};

const EXAMPLES: &str = "\
Examples:
  kcel repl crd.yaml object.yaml --at 'spec.rules[0]'
  kcel repl --rules crds/ --old before.yaml after.yaml
  echo 'self.spec.replicas * 2' | kcel repl deployment.yaml

Type :help there for its commands.";

/// An entry is read again for each line that it gains, so a bracket must not stay open for ever.
const MOST_LINES: usize = 1000;

/// Try expressions as rules, with completion, types, costs and explanations
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files or folders of CRDs, rule sets, policies and objects, as for :load
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Load the rules here, as validate does
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// What a keyword that the server does not know does to a loaded CRD
    #[arg(long, value_name = "ACTION", default_value = "error")]
    unknown_fields: Strictness,

    /// The stored object, which gives oldSelf
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,

    /// Start at this field, such as spec.rules[0]
    #[arg(long, value_name = "FIELD")]
    at: Option<String>,

    /// Offer only the libraries of stock Kubernetes
    #[arg(long, overrides_with = "extensions")]
    no_extensions: bool,

    /// Let the loaded CRDs and policies use kcel's additions too
    #[arg(long)]
    extensions: bool,

    #[command(flatten)]
    kubernetes: Kubernetes,
}

pub fn is_on_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let settings = Settings {
        release: arguments.kubernetes.release(),
        additions: !arguments.no_extensions,
        additions_in_rules: arguments.extensions,
        unknown_fields: arguments.unknown_fields,
        paths: arguments.paths.clone(),
        rules: arguments.rules.clone(),
        old: arguments.old.clone(),
        ..Settings::default()
    };
    let mut session = Session::new(settings)?;
    session.files.warnings().iter().for_each(kcel_report::to_stderr);
    if let Some(field) = &arguments.at {
        session.go_to(field)?;
    }
    if is_on_a_terminal() { editor::run(session) } else { script(session) }
}

/// Goes on after an entry that fails, and then fails in the end.
fn script(mut session: Session) -> Result<Exit, Failure> {
    let (mut exit, mut entry) = (Exit::Passed, String::new());
    let mut lines = io::stdin().lock().lines().fuse();
    loop {
        let line = lines.next().transpose().map_err(|cause| cannot_read("<stdin>", &cause))?;
        if let Some(line) = &line {
            entry.push_str(line);
            if entry.lines().count() < MOST_LINES && commands::is_unfinished(&entry) {
                entry.push('\n');
                continue;
            }
        }
        match commands::enter(&mut session, &std::mem::take(&mut entry))? {
            Flow::Failed => exit = Exit::Failed,
            Flow::Quit => return Ok(exit),
            Flow::Done => {}
        }
        if line.is_none() {
            return Ok(exit);
        }
    }
}
