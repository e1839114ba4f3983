//! Keeps what was built from files in step with them.
//!
//! Contents are polled, not watched: a mounted Secret or ConfigMap changes by a swap of a symlink
//! above its files, which neither their events nor their times show reliably.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;
use std::{io, thread};

use kcel::Diagnostic;
use serde_json::json;

use super::Shared;
use crate::failure::Failure;

const POLL: Duration = Duration::from_millis(500);
/// Files count as changed once two readings this far apart agree, so that neither a half-written
/// file nor a mixture of two versions is loaded.
const SETTLE: Duration = Duration::from_millis(100);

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
    /// Of the contents that were loaded at the start.
    first_digest: u64,
}

impl<T> Reloadable<T> {
    pub fn load(source: impl Source<T> + 'static) -> Result<Self, Failure> {
        let reading = source.read();
        let first_digest = digest(&reading);
        let built = reading.and_then(|contents| source.build(&contents));
        let current = RwLock::new(Arc::new(built.map_err(Failure::Problems)?));
        Ok(Self { source: Box::new(source), current, first_digest })
    }

    /// A request keeps what it took, whatever is loaded meanwhile.
    pub fn get(&self) -> Arc<T> {
        Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Gives a function that reloads if the files have changed since it last tried.
    fn poller(&self, shared: &Shared) -> impl FnMut() {
        let (files, mut tried) = (self.source.name(), self.first_digest);
        shared.metrics.set_current(files, true);
        self.log_advice(shared);
        move || {
            let seen = digest(&self.source.read());
            if seen == tried {
                return;
            }
            thread::sleep(SETTLE);
            let reading = self.source.read();
            if digest(&reading) == seen {
                tried = seen;
                self.replace(reading.and_then(|contents| self.source.build(&contents)), shared);
            }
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
        let (mut rules, mut tls) = (shared.rules.poller(&shared), shared.tls.poller(&shared));
        loop {
            thread::sleep(POLL);
            tls();
            rules();
        }
    };
    thread::Builder::new().name("reload".into()).spawn(watch).map(drop)
}

fn digest(reading: &Result<Contents, Vec<Diagnostic>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    reading.as_ref().map_err(|problems| lines(problems)).hash(&mut hasher);
    hasher.finish()
}

/// Places and messages, without the source: parameters may be secret.
fn lines(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(ToString::to_string).collect()
}
