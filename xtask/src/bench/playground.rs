//! The sizes of the playground's modules.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::missing::Missing;
use super::report::Figure;
use crate::playground::{self, MODULES, Toolchain};

pub fn sizes() -> Result<Vec<Figure>> {
    let toolchain = Toolchain::find().map_err(|_| Missing("Rust's wasm target".into()))?;
    let generated = playground::build_engine(&toolchain)?;
    let size = |module: &str| {
        let mut gzip = Command::new("gzip");
        gzip.arg("--stdout").arg(generated.join(format!("{module}_bg.wasm")));
        let output = gzip.output().context("cannot run gzip")?;
        ensure!(output.status.success(), "gzip failed ({})", output.status);
        let title = format!("The playground's module for {module}, in kB gzipped");
        Ok(Figure::new(
            &format!("playground_{module}_kb"),
            &title,
            output.stdout.len() as f64 / 1000.0,
        ))
    };
    MODULES.into_iter().map(size).collect()
}
