//! Keeps what was built from files in step with them.
//!
//! Contents are polled, not watched: a mounted Secret or ConfigMap changes by a swap of a symlink
//! above its files, which neither their events nor their times show reliably.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use kcel::Diagnostic;
use kcel_report::failure::Failure;
use serde_json::json;

use super::Shared;
use super::losses::{Losses, losses};

const POLL: Duration = Duration::from_millis(500);
/// Files count as changed once two readings this far apart agree, so that a mixture of two versions
/// is not loaded.
const SETTLE: Duration = Duration::from_millis(100);
/// A file that was rewritten in place and has lost something may have a slow writer. It is loaded
/// once it has stood still for this long.
const SETTLE_AFTER_LOSS: Duration = Duration::from_secs(10);

/// The name and bytes of each file.
pub type Contents = Vec<(String, Vec<u8>)>;

pub trait Source<T>: Send + Sync {
    /// For logs and metrics.
    fn name(&self) -> &'static str;
    fn read(&self) -> Result<Contents, Vec<Diagnostic>>;
    fn build(&self, contents: &Contents) -> Result<T, Vec<Diagnostic>>;
    fn advice<'t>(&self, _built: &'t T) -> &'t [Diagnostic] {
        &[]
    }
}

/// The last good thing that a source gave.
pub struct Reloadable<T> {
    source: Box<dyn Source<T>>,
    current: RwLock<Arc<T>>,
    /// What that was built from.
    loaded: Mutex<Reading>,
}

/// What a source gave at one moment.
struct Reading {
    contents: Result<Contents, Vec<Diagnostic>>,
    digest: u64,
    /// By name. It changes when another file takes the name, which is atomic.
    inodes: HashMap<String, Option<u64>>,
}

impl Reading {
    fn of<T>(source: &dyn Source<T>) -> Self {
        let contents = source.read();
        let names = contents.iter().flatten().map(|(name, _)| name);
        let inodes = names.map(|name| (name.clone(), inode(name))).collect();
        let mut hasher = DefaultHasher::new();
        contents.as_ref().map_err(|problems| lines(problems)).hash(&mut hasher);
        Self { contents, digest: hasher.finish(), inodes }
    }

    fn build<T>(&self, source: &dyn Source<T>) -> Result<T, Vec<Diagnostic>> {
        source.build(self.contents.as_ref().map_err(Clone::clone)?)
    }

    fn has_same_file(&self, other: &Self, name: &str) -> bool {
        self.inodes.get(name) == other.inodes.get(name)
    }
}

#[cfg(unix)]
fn inode(name: &str) -> Option<u64> {
    std::fs::metadata(name).ok().as_ref().map(std::os::unix::fs::MetadataExt::ino)
}

/// Every change then counts as made in place.
#[cfg(not(unix))]
fn inode(_: &str) -> Option<u64> {
    None
}

impl<T> Reloadable<T> {
    pub fn load(source: impl Source<T> + 'static) -> Result<Self, Failure> {
        let reading = Reading::of(&source);
        let current = RwLock::new(Arc::new(reading.build(&source).map_err(Failure::Problems)?));
        Ok(Self { source: Box::new(source), current, loaded: Mutex::new(reading) })
    }

    /// A request keeps what it took, whatever is loaded meanwhile.
    pub fn get(&self) -> Arc<T> {
        Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Gives a function that reloads if the files have changed since it last tried, and says if so.
    fn poller(
        &self,
        shared: &Shared,
        find_losses: fn(&Contents, &Contents) -> Losses,
    ) -> impl FnMut() -> bool {
        let (source, files) = (&*self.source, self.source.name());
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        // When what was last tried is to be tried again, as it is.
        let (mut tried, mut retry) = (loaded.digest, None);
        shared.metrics.set_current(files, true);
        self.log_advice(shared);
        move || {
            let seen = Reading::of(source);
            if seen.digest == loaded.digest {
                loaded.inodes = seen.inodes;
            }
            let has_waited = seen.digest == tried && retry.is_some_and(|at| Instant::now() >= at);
            if seen.digest == tried && !has_waited {
                return false;
            }
            thread::sleep(SETTLE);
            let reading = Reading::of(source);
            if reading.digest != seen.digest {
                return false;
            }
            (tried, retry) = (reading.digest, None);
            let built = reading.build(source);
            let lost = match (&built, &loaded.contents, &reading.contents) {
                (Ok(_), Ok(old), Ok(new)) => find_losses(old, new),
                _ => Losses::new(),
            };
            let fields = json!({"files": files, "lost": lost});
            if !has_waited && lost.keys().any(|name| reading.has_same_file(&loaded, name)) {
                retry = Some(Instant::now() + SETTLE_AFTER_LOSS);
                shared.metrics.set_current(files, false);
                shared.log.warn(
                    "a file may be half-written; keeping what was loaded before for now",
                    fields,
                );
                return true;
            }
            if !lost.is_empty() {
                shared.metrics.lossy_reloads.inc();
                shared.log.warn("rules were removed", fields);
            }
            if built.is_ok() {
                *loaded = reading;
            }
            self.replace(built, shared);
            true
        }
    }

    fn replace(&self, built: Result<T, Vec<Diagnostic>>, shared: &Shared) {
        let files = self.source.name();
        shared.metrics.count_reload(files, built.is_ok());
        match built {
            Ok(built) => {
                let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
                let old = std::mem::replace(&mut *current, Arc::new(built));
                // Requests need not wait for the old one to be freed.
                drop((current, old));
                shared.log.info("reloaded", json!({"files": files}));
                self.log_advice(shared);
            }
            Err(problems) => shared.log.error(
                "reload failed; keeping what was loaded before",
                json!({"files": files, "problems": lines(&problems)}),
            ),
        }
    }

    fn log_advice(&self, shared: &Shared) {
        for advice in lines(self.source.advice(&self.get())) {
            shared.log.warn("advice", json!({"files": self.source.name(), "advice": advice}));
        }
    }
}

/// Polls for as long as the process lives.
pub fn watch(shared: Arc<Shared>) -> io::Result<()> {
    let watch = move || {
        let mut rules = shared.rules.poller(&shared, losses);
        let mut tls = shared.tls.poller(&shared, |_, _| Losses::new());
        let mut has_built = true;
        loop {
            thread::sleep(POLL);
            // By now, most requests have let go of the old rules.
            if has_built {
                return_free_memory();
            }
            tls();
            has_built = rules();
        }
    };
    thread::Builder::new().name("reload".into()).spawn(watch).map(drop)
}

/// glibc keeps what is freed below anything that is still in use, so the process would stay as large
/// as it was with both the old rules and the new.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "a call of the C library")]
fn return_free_memory() {
    // SAFETY: it takes no pointer, locks the allocator, and touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn return_free_memory() {}

/// Places and messages, without the source: parameters may be secret.
fn lines(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(ToString::to_string).collect()
}
