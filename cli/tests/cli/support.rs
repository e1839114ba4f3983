//! Runs the binary in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const KCEL: &str = env!("CARGO_BIN_EXE_kcel");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A Scaler of examples/quickstart, in flow style on one line.
pub fn scaler(name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: example.com/v1, kind: Scaler, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n"
    )
}

/// Three lines of YAML, to which more can be added.
pub fn object(api_version: &str, kind: &str, name: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n")
}

/// A folder that starts with crd.yaml, good.yaml and bad.yaml from examples/quickstart.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        copy_tree(&repository().join("examples/quickstart"), folder.path());
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        write_file(&self.path().join(name), contents);
        self
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(KCEL);
        isolate(&mut command).current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    /// Runs git, with none of the user's settings. `arguments` are split at spaces.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> &Self {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.current_dir(self.path()).args(["-c", "user.name=kcel", "-c", "user.email="]);
        Run::of(git.args(arguments.split_whitespace()), b"").exits(0);
        self
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(arguments), input.as_ref())
    }
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The command may have no use for its input.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output holds this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds this text.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The value at a JSON pointer in each line, as one list.
    pub fn each(&self, pointer: &str) -> Value {
        self.lines().iter().map(|line| line.pointer(pointer).cloned().unwrap_or_default()).collect()
    }
}

/// Removes the variables that would change what kcel prints.
pub fn isolate(command: &mut Command) -> &mut Command {
    ["KCEL_KUBERNETES", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS"]
        .into_iter()
        .fold(command, Command::env_remove)
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub fn copy_tree(from: &Path, to: &Path) {
    let entries = walkdir::WalkDir::new(from).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != "target").map(Result::unwrap) {
        if entry.file_type().is_file() {
            let bytes = fs::read(entry.path()).unwrap();
            write_file(&to.join(entry.path().strip_prefix(from).unwrap()), bytes);
        }
    }
}
