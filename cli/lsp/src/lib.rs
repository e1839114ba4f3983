//! Internal to kcel: the language server.
//!
//! One thread answers messages in order. Whenever none is waiting, it analyses a file whose
//! diagnostics are out of date, the last that was edited first.

mod analysis;
mod assist;
mod convert;
mod editor;
mod schemas;
mod server;
mod transport;
mod workspace;

use std::io;
use std::path::PathBuf;

use clap::Args;
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::Selection;
use kcel_report::failure::{Exit, Failure};

use crate::server::Server;
use crate::transport::Output;

const EXAMPLES: &str = "\
Examples, as the command in an editor's settings:
  kcel lsp
  kcel lsp --kubernetes 1.32 --unknown-kinds ignore";

/// Run a language server for an editor, on standard input and output
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Load these rules too, besides those of the workspace and its .kcel.yaml
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// What an unknown field does, in an object or a loaded CRD [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    /// What a kind with no schema does [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_kinds: Option<Strictness>,

    /// There is no other transport, but some editors ask for this one
    #[arg(long, hide = true)]
    stdio: bool,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    // A wrong flag is told at once. A wrong configuration is told in the editor.
    arguments.selection.project_of(Default::default())?;
    Server::new(arguments, Output(&mut io::stdout().lock())).run(&transport::listen())
}

/// Answers a whole session that is given in advance, with no threads. It is for fuzzing.
pub fn replay(arguments: &Arguments, input: &[u8], output: &mut Vec<u8>) -> Result<Exit, Failure> {
    Server::new(arguments, Output(output)).replay(transport::messages(input))
}
