//! `kcel serve`, under the programs of xtask/webhook.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::contenders::{Binary, Contenders};
use super::inputs::Inputs;
use super::process::Stage;
use super::report::Figure;

const REVIEWS: &str = "--requests=300000";

pub fn measure(stage: &Stage, inputs: &Inputs, contenders: &mut Contenders) -> Result<Vec<Figure>> {
    let crd = inputs.route_crd_file()?;
    stage.write("reviews.jsonl", &inputs.routes.join("\n"))?;
    let (kcel, routes) = (contenders.build(Binary::Kcel)?, stage.folder.join("reviews.jsonl"));
    let mut run = |name, arguments: &[&OsStr], key: &str, title| {
        let mut program = Command::new(contenders.build(Binary::Webhook(name))?);
        let output =
            program.args([&kcel, &crd]).args(arguments).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "{name} failed ({})", output.status);
        let figures: Value = serde_json::from_slice(&output.stdout)?;
        let value = figures[key].as_f64().with_context(|| format!("{name} gave no {key}"))?;
        Ok(Figure::new(&format!("serve_{key}"), title, value))
    };
    let load = [routes.as_os_str(), "httproutes".as_ref(), REVIEWS.as_ref()];
    Ok(vec![
        run(
            "load",
            &load,
            "reviews_per_cpu_second",
            "Reviews for each second of the server's CPU time",
        )?,
        run(
            "reloads",
            &[],
            "memory_growth",
            "The server's memory after 8 reloads of 50 large CRDs, over that at its start",
        )?,
    ])
}
