use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use kcel_report::failure::{Exit, Failure};

use crate::Cli;

const EXAMPLES: &str = "\
Examples:
  source <(kcel completions bash)
  kcel completions fish > ~/.config/fish/completions/kcel.fish";

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    // The generator panics if it cannot write, so it is not given the pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "kcel", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Passed)
}
