//! Development commands, run as `cargo xtask COMMAND`. docs/development.md describes them.

mod discovery;
mod openapi;
mod peer;
mod record;
mod workspace;

use std::process::ExitCode;

use anyhow::{Result, bail};
use pico_args::Arguments;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  openapi
      Regenerate the built-in kinds' schemas in schema/data from a real API server.
  record FILE [--check] [--stored] [--every N] [--output FILE]
      Record the answers of a real API server, or of the Go library, to a file of cases.";

fn main() -> ExitCode {
    match run(Arguments::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut args: Arguments) -> Result<()> {
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(());
    }
    match args.subcommand()?.as_deref() {
        Some("openapi") => openapi::run(args),
        Some("record") => record::run(args),
        Some(other) => bail!("unknown command `{other}`\n\n{USAGE}"),
        None => bail!("no command given\n\n{USAGE}"),
    }
}

/// Refuses whatever a command has not taken.
fn finish(args: Arguments) -> Result<()> {
    match args.finish().first() {
        Some(extra) => bail!("unexpected argument `{}`\n\n{USAGE}", extra.display()),
        None => Ok(()),
    }
}
