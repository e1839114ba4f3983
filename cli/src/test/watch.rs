//! `--watch`. It polls, which also sees editors that replace a file, and files on shared mounts.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kcel_input::files::Inputs;
use kcel_report::failure::{Exit, Failure};

const PAUSE: Duration = Duration::from_millis(250);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// The name, size and time of each file that a path stands for.
type Stamps = Vec<(String, u64, Option<SystemTime>)>;

/// The paths that a run has read, as they were before it did; `None` if no one is watching.
pub struct Watched(Option<BTreeMap<PathBuf, Stamps>>);

impl Watched {
    pub fn nothing() -> Self {
        Self(None)
    }

    /// Call it before reading the path, so that no change goes unseen.
    pub fn add(&mut self, path: &Path) {
        if let Some(paths) = &mut self.0 {
            paths.entry(path.to_owned()).or_insert_with(|| stamps(path));
        }
    }

    fn has_changed(&self) -> bool {
        self.0.iter().flatten().any(|(path, before)| stamps(path) != *before)
    }
}

fn stamps(path: &Path) -> Stamps {
    // A pipe can be read only once, and finding the inputs would do so.
    if !path.is_file() && !path.is_dir() {
        return Stamps::new();
    }
    let stamp = |name: &str| {
        let metadata = std::fs::metadata(name).ok()?;
        Some((name.to_owned(), metadata.len(), metadata.modified().ok()))
    };
    Inputs::find(&[path.to_owned()]).files.iter().filter_map(|file| stamp(file.name())).collect()
}

/// Ends only when the output is closed, or by a signal.
pub fn forever(run: impl Fn(&mut Watched) -> Result<Exit, Failure>) -> Result<Exit, Failure> {
    loop {
        if io::stdout().is_terminal() {
            write!(io::stdout(), "{CLEAR_SCREEN}").and_then(|()| io::stdout().flush())?;
        }
        let mut watched = Watched(Some(BTreeMap::new()));
        run(&mut watched)?;
        writeln!(io::stderr(), "waiting for changes; Ctrl-C stops")?;
        while !watched.has_changed() {
            std::thread::sleep(PAUSE);
        }
        // An editor may empty a file before it fills it.
        std::thread::sleep(PAUSE / 5);
    }
}
