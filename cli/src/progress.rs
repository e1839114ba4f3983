//! A progress bar for long runs on a terminal.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// A run that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct Progress {
    total: u64,
    done: u64,
    /// When the bar appears, if it ever does.
    due: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// `total` is the number of bytes to get through.
    pub fn new(total: u64) -> Self {
        let due = io::stderr().is_terminal().then(|| Instant::now() + PATIENCE);
        Self { total, done: 0, due, bar: None }
    }

    pub fn advance(&mut self, bytes: u64, documents_so_far: usize) {
        self.done += bytes;
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            let style =
                ProgressStyle::with_template("[{bar:30}] {percent}%, {msg} documents, {eta} left");
            self.bar = style
                .ok()
                .map(|style| ProgressBar::new(self.total).with_style(style.progress_chars("=> ")));
        }
        if let Some(bar) = &self.bar {
            bar.set_message(documents_so_far.to_string());
            bar.set_position(self.done);
        }
    }

    /// Takes the bar off the screen while `write` runs.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
