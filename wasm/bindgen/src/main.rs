//! wasm-bindgen's own step, built from the lock file so that nobody has to install its CLI.

mod fold;
mod order;
mod traps;

use std::path::PathBuf;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: kcel-bindgen MODULE FOLDER") };
    let name = module.file_stem().unwrap_or_default().to_string_lossy();
    Bindgen::new()
        .input_bytes(&name, traps::shorten(&std::fs::read(module)?)?)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(folder)?;
    let written = folder.join(format!("{name}_bg.wasm"));
    Ok(std::fs::write(&written, order::by_likeness(&std::fs::read(&written)?)?)?)
}
