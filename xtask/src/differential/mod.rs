//! `cargo xtask differential`: random inputs, answered by kcel and by its reference.

mod comparison;
mod expressions;
mod mutation;
mod objects;

use anyhow::Result;
use pico_args::Arguments;

pub fn run(mut args: Arguments) -> Result<()> {
    if args.contains("--objects") { objects::run(args) } else { expressions::run(args) }
}
