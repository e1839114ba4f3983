//! The `kcel` command.

mod check;
mod commands;
mod progress;
mod repeats;
mod repl;
mod test;

use std::borrow::Cow;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use kcel_report::failure::{Exit, Failure};

const AFTER_HELP: &str = "\
Examples:
  kcel validate --rules crds/ manifests/
  kcel lint --cost crds/
  kcel diff old/crds/ crds/
  kcel export rules/
  kcel eval '[1, 2, 3].all(n, n > 0)'
  kcel repl crd.yaml object.yaml
  kcel test --coverage

Exit status: 0 all allowed; 1 something denied, unreadable or failed; 2 could not run.";

/// CEL for Kubernetes: the API server's own answer, offline and fast.
#[derive(Parser)]
#[command(name = "kcel", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// When to use colour; auto heeds NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Validate(commands::validate::Arguments),
    Lint(commands::lint::Arguments),
    Diff(commands::diff::Arguments),
    Export(commands::export::Arguments),
    Eval(commands::eval::Arguments),
    Repl(repl::Arguments),
    Test(test::Arguments),
    Generate(test::generate::Arguments),
    #[cfg(feature = "serve")]
    Serve(kcel_serve::Arguments),
    Lsp(kcel_lsp::Arguments),
    Completions(commands::completions::Arguments),
}

/// Plain `kcel` is the REPL on a terminal. A script that lost its arguments must not pass.
fn default_command() -> Command {
    if !repl::is_on_a_terminal() {
        anstream::eprint!("{}", Cli::command().render_help().ansi());
        std::process::exit(Exit::CouldNotRun as i32);
    }
    Command::Repl(repl::Arguments::parse_from(["kcel"]))
}

/// The message may quote an argument, such as a file's name that a wildcard brought in.
fn refuse_arguments(error: &clap::Error) -> ! {
    if let Cow::Owned(escaped) = kcel_report::escape::harmless(&error.to_string()) {
        anstream::eprint!("{escaped}");
        std::process::exit(error.exit_code());
    }
    error.exit()
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| refuse_arguments(&error));
    match cli.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let outcome = match cli.command.unwrap_or_else(default_command) {
        Command::Validate(arguments) => commands::validate::run(&arguments),
        Command::Lint(arguments) => commands::lint::run(&arguments),
        Command::Diff(arguments) => commands::diff::run(&arguments),
        Command::Export(arguments) => commands::export::run(&arguments),
        Command::Generate(arguments) => test::generate::run(&arguments),
        Command::Eval(arguments) => commands::eval::run(&arguments),
        Command::Repl(arguments) => repl::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        #[cfg(feature = "serve")]
        Command::Serve(arguments) => kcel_serve::run(&arguments),
        Command::Lsp(arguments) => kcel_lsp::run(&arguments),
        Command::Completions(arguments) => commands::completions::run(&arguments),
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}
