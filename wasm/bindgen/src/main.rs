//! wasm-bindgen's own step, built from the lock file so that nobody has to install its CLI.

mod order;

use std::path::PathBuf;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: kcel-bindgen MODULE FOLDER") };
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(folder)?;
    let written = folder.join(format!("{}_bg.wasm", bindgen.stem()?));
    Ok(std::fs::write(&written, order::by_name(&std::fs::read(&written)?)?)?)
}
