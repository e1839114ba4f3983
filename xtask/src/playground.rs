//! Builds the JavaScript package and the playground, and serves the playground.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use pico_args::Arguments;

use crate::workspace;

const TARGET: &str = "wasm32-unknown-unknown";

pub const MODULES: [&str; 3] = ["expressions", "rules", "exporter"];

/// Names the `bin` folder of a Rust toolchain to use for wasm, in place of the default one.
const TOOLCHAIN_VARIABLE: &str = "KCEL_WASM_TOOLCHAIN";

/// Vite's requirement.
const OLDEST_NODE: (u32, u32) = (20, 19);

pub fn run(mut args: Arguments) -> Result<()> {
    let build_only = args.contains("--build-only");
    let port: u16 = args.opt_value_from_str("--port")?.unwrap_or(8080);
    crate::finish(args)?;

    let toolchain = match (Toolchain::find(), check_node()) {
        (Ok(toolchain), Ok(())) => toolchain,
        (Err(rust), Err(node)) => bail!("{rust}\n\nalso: {node}"),
        (Err(missing), _) | (_, Err(missing)) => return Err(missing),
    };
    let site = workspace::target().join("playground");
    build_engine(&toolchain)?;
    install_packages()?;
    workspace::run(npm().args(["run", "--silent", "build"]))?;
    workspace::run(npm().args(["run", "--silent", "site", "--", "--outDir"]).arg(&site))?;
    println!("The playground is in {}", site.display());
    if build_only {
        return Ok(());
    }
    let mut preview = npm();
    preview.args(["exec", "--no", "--", "vite", "preview", "playground", "--host", "127.0.0.1"]);
    workspace::run(preview.args(["--port", &port.to_string(), "--outDir"]).arg(&site))
}

/// The folder of a toolchain's programs; `None` for those on the `PATH`.
pub struct Toolchain(Option<PathBuf>);

impl Toolchain {
    pub fn find() -> Result<Self> {
        let named = env::var_os(TOOLCHAIN_VARIABLE).filter(|folder| !folder.is_empty());
        let toolchain = Self(named.map(std::path::absolute).transpose()?);
        let mut rustc = Command::new(toolchain.program("rustc"));
        let libraries = output(rustc.args(["--print", "target-libdir", "--target", TARGET]));
        let which = match &toolchain.0 {
            Some(folder) => format!("{} ({TOOLCHAIN_VARIABLE}) holds", folder.display()),
            None => "the PATH has".to_owned(),
        };
        ensure!(
            libraries.is_some_and(|folder| Path::new(&folder).is_dir()),
            "{which} no Rust toolchain with the target {TARGET}. With rustup:\n    \
             rustup target add {TARGET}\n\
             Or from conda-forge:\n    \
             micromamba create -y -p FOLDER -c conda-forge rust=1.96.0 rust-std-{TARGET}=1.96.0\n    \
             export {TOOLCHAIN_VARIABLE}=FOLDER/bin"
        );
        Ok(toolchain)
    }

    fn program(&self, name: &str) -> PathBuf {
        self.0.as_deref().unwrap_or(Path::new("")).join(name)
    }
}

fn check_node() -> Result<()> {
    let (major, minor) = OLDEST_NODE;
    let advice = format!("install Node.js {major}.{minor} or later, with npm: https://nodejs.org");
    let version = output(Command::new("node").arg("--version"))
        .with_context(|| format!("node is not on the PATH; {advice}"))?;
    let mut numbers = version.trim_start_matches('v').split('.').map_while(|n| n.parse().ok());
    ensure!(numbers.next().zip(numbers.next()) >= Some(OLDEST_NODE), "node is {version}; {advice}");
    ensure!(output(npm().arg("--version")).is_some(), "npm is not on the PATH; {advice}");
    Ok(())
}

/// Fills wasm/generated, which the package's TypeScript imports, and gives that folder.
pub fn build_engine(toolchain: &Toolchain) -> Result<PathBuf> {
    let (root, generated) = (workspace::root(), package().join("generated"));
    workspace::run(
        Command::new(toolchain.program("cargo"))
            .args(["build", "--package", "kcel-wasm", "--profile", "wasm", "--target", TARGET])
            .args(MODULES.map(|module| format!("--example={module}")))
            .env("RUSTC", toolchain.program("rustc"))
            .current_dir(root),
    )?;
    for module in MODULES {
        let built = workspace::target().join(TARGET).join(format!("wasm/examples/{module}.wasm"));
        workspace::run(
            Command::new("cargo")
                .args(["run", "--package", "kcel-bindgen", "--"])
                .args([&built, &generated])
                .current_dir(root),
        )?;
    }
    let copies = [
        ("kubernetes/builtin/data/NOTICE", generated.join("NOTICE")),
        ("LICENSE", package().join("LICENSE")),
        ("docs/javascript.md", package().join("README.md")),
    ];
    copies
        .iter()
        .try_for_each(|(from, to)| workspace::write(to, &workspace::read(&root.join(from))?))?;
    Ok(generated)
}

fn install_packages() -> Result<()> {
    let modified = |file| package().join(file).metadata().and_then(|one| one.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    workspace::run(npm().args(["ci", "--no-audit", "--no-fund"]))
}

fn package() -> PathBuf {
    workspace::root().join("wasm")
}

fn npm() -> Command {
    let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    command.current_dir(package());
    command
}

/// What a command prints, if it runs and succeeds.
fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
