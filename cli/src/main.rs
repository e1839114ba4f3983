//! The `kcel` command.

mod check;
mod commands;
mod failure;
mod input;
mod options;
mod parallel;
mod progress;
mod report;
mod rules;
#[cfg(feature = "serve")]
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::failure::Failure;

const AFTER_HELP: &str = "\
Examples:
  kcel validate --rules crds/ manifests/
  kcel lint --cost crds/
  kcel eval '[1, 2, 3].all(n, n > 0)'

Exit status: 0 all allowed; 1 something denied, unreadable or failed; 2 could not run.";

/// CEL for Kubernetes: the API server's own answer, offline and fast.
#[derive(Parser)]
#[command(name = "kcel", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to use colour; auto heeds NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Validate(commands::validate::Arguments),
    Lint(commands::lint::Arguments),
    Eval(commands::eval::Arguments),
    #[cfg(feature = "serve")]
    Serve(serve::Arguments),
    Completions(commands::completions::Arguments),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let outcome = match cli.command {
        Command::Validate(arguments) => commands::validate::run(&arguments),
        Command::Lint(arguments) => commands::lint::run(&arguments),
        Command::Eval(arguments) => commands::eval::run(&arguments),
        #[cfg(feature = "serve")]
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Completions(arguments) => commands::completions::run(&arguments),
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}
