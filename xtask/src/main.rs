//! Development commands, run as `cargo xtask COMMAND`. docs/development.md describes them.

mod bench;
mod conformance;
mod differential;
mod discovery;
mod go_types;
mod kinds;
mod openapi;
mod peer;
mod playground;
mod record;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use pico_args::Arguments;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  bench [FOLDER] [--corpus FOLDER] [--json] [--only GROUP[/NAME],...] [--alone] [--callgrind]
        [--chart] [--profile NAME] [--rounds N]
      Time kcel beside its peers on the workloads in FOLDER (benches/workloads) and in the corpus
      (../shared/corpus), if that is there. --alone leaves out the peers but serde_json; --callgrind
      counts kcel's instructions instead; --chart writes docs/performance.svg. The groups: whole,
      rules, update, yaml, compile, native, policies, kubescape, mutation, crds, compile-crds, invalid,
      decode, quadratic, expr, bind, protobuf, unique, process, tools, threads, scaling,
      instructions, allocations, serve, playground.
  bench --check | --record
      Fail if a count of the group `instructions` is over 5% above benches/instructions.json, or
      rewrite that file.
  conformance [FILE]
      Run the CEL specification's suite (../shared/corpus/conformance/cases.jsonl): as stock
      Kubernetes, with the additions, and with its protocol buffer messages.
  differential [--kubernetes RELEASE] [--seed N] [--count N] [--output FILE]
      Compare kcel with the Go library on random expressions.
  differential --objects [--seed N] [--count N] [--output FILE] [--kind KIND]... [--kcel PROGRAM]
        [--cases FOLDER] [--invalid-old] [--kubernetes RELEASE]
      Compare kcel with a real API server on mutated objects of built-in kinds.
  go-types [--check]
      Regenerate what kubernetes/builtin/data takes from the Go modules in its modules.txt. --check
      writes nothing, and compares the schemas that they give for the default release with the server's.
  openapi [--kubernetes RELEASE]
      Regenerate one release's kinds and schemas there from a real API server.
  playground [--build-only] [--port N]
      Build the JavaScript package in wasm/ and the site in target/playground, and serve it.
  record FILE... [--kubernetes RELEASE] [--check] [--stored] [--every N] [--differing] [--output FILE]
      Record the answers of a real API server, or of the Go modules, to files of cases.";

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
        Some("bench") => bench::run(args),
        Some(bench::usage::COMMAND) => bench::usage::measure(&args.finish()),
        Some("conformance") => conformance::run(args),
        Some("differential") => differential::run(args),
        Some("go-types") => go_types::run(args),
        Some("openapi") => openapi::run(args),
        Some("playground") => playground::run(args),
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

/// Takes what a command has left as the names of files.
fn files(args: Arguments) -> Result<Vec<PathBuf>> {
    let names = args.finish();
    if let Some(option) = names.iter().find(|name| name.as_encoded_bytes().starts_with(b"-")) {
        bail!("unexpected argument `{}`\n\n{USAGE}", option.display());
    }
    Ok(names.into_iter().map(PathBuf::from).collect())
}
