//! Asks the `git` on the path.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A checkout.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Repository {
    /// Its top folder.
    pub root: PathBuf,
}

/// A file of a commit.
pub struct Blob {
    /// From the top of the repository.
    pub path: String,
    id: String,
}

impl Repository {
    /// The innermost that holds an absolute path.
    pub fn around(path: &Path) -> Option<Self> {
        let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { root: root.to_owned() })
    }

    /// The absolute paths of the files in its index.
    pub fn tracked(&self) -> io::Result<Vec<PathBuf>> {
        let listing = self.output(&["ls-files", "-z"])?;
        Ok(listing.split_terminator('\0').map(|path| self.root.join(path)).collect())
    }

    /// The id of the commit that a branch, a tag or any other revision stands for.
    pub fn commit(&self, revision: &str) -> io::Result<String> {
        let commit = format!("{revision}^{{commit}}");
        let id = self.output(&["rev-parse", "--verify", "--end-of-options", &commit])?;
        Ok(id.trim().to_owned())
    }

    /// Its regular files: neither links nor submodules.
    pub fn blobs(&self, commit: &str) -> io::Result<Vec<Blob>> {
        let blob = |entry: &str| {
            let (about, path) = entry.split_once('\t')?;
            let (_, id) = about.strip_prefix("100")?.rsplit_once(' ')?;
            Some(Blob { path: path.to_owned(), id: id.to_owned() })
        };
        let listing = self.output(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(listing.split_terminator('\0').filter_map(blob).collect())
    }

    /// Gives the contents of each to `receive`, one at a time.
    pub fn read(&self, blobs: &[Blob], mut receive: impl FnMut(&Blob, Vec<u8>)) -> io::Result<()> {
        // With a pipe each way, both programs could wait for the other to read.
        let mut ids = tempfile::tempfile()?;
        ids.write_all(
            blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect::<String>().as_bytes(),
        )?;
        ids.rewind()?;
        let (answers, writer) = io::pipe()?;
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut git = command.stdin(ids).stdout(writer).stderr(Stdio::null()).spawn()?;
        drop(command);
        let mut answers = BufReader::new(answers);
        let outcome = blobs.iter().try_for_each(|blob| {
            let absent =
                || io::Error::other(format!("this clone lacks the contents of {}", blob.path));
            let mut heading = String::new();
            answers.read_line(&mut heading)?;
            let size = heading.trim_end().split(' ').nth(2).and_then(|size| size.parse().ok());
            let mut contents = Vec::new();
            (&mut answers).take(size.ok_or_else(absent)?).read_to_end(&mut contents)?;
            answers.read_exact(&mut [0])?;
            receive(blob, contents);
            Ok(())
        });
        drop(answers);
        git.wait()?;
        outcome
    }

    fn output(&self, arguments: &[&str]) -> io::Result<String> {
        let output = self.command(arguments).output();
        let output =
            output.map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(io::Error::other(format!(
                "git: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ))),
        }
    }

    /// It runs no program that the repository names, and a partial clone fetches nothing.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root);
        command.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]).args(arguments);
        command.env("GIT_NO_LAZY_FETCH", "1");
        command
    }
}
