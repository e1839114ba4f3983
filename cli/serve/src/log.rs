//! One line of JSON for each event, on standard error. No caller may pass an object's contents, or
//! a message that could quote them.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use kcel_report::escape::harmless_json;
use prometheus_client::metrics::counter::Counter;
use serde::Serialize;
use serde_json::Value;

/// With this many lines waiting, more are dropped: a stalled reader must not stall requests.
const BACKLOG: usize = 4096;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Log {
    queue: SyncSender<Entry>,
    dropped: Counter,
}

enum Entry {
    Line(Vec<u8>),
    /// To be dropped once all before it is written.
    Marker(#[expect(dead_code, reason = "only its drop matters")] mpsc::Sender<()>),
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    level: &'a str,
    message: &'a str,
    #[serde(flatten)]
    fields: Value,
}

impl Log {
    pub fn start(dropped: Counter) -> io::Result<Self> {
        let (queue, entries) = mpsc::sync_channel(BACKLOG);
        std::thread::Builder::new().name("log".into()).spawn(move || {
            for entry in entries {
                if let Entry::Line(line) = entry {
                    // If standard error is closed, there is no one to tell.
                    _ = io::stderr().write_all(&line);
                }
            }
        })?;
        Ok(Self { queue, dropped })
    }

    pub fn info(&self, message: &str, fields: Value) {
        self.write("info", message, fields);
    }

    pub fn warn(&self, message: &str, fields: Value) {
        self.write("warn", message, fields);
    }

    pub fn error(&self, message: &str, fields: Value) {
        self.write("error", message, fields);
    }

    /// Waits a moment for the lines so far to be written.
    pub fn flush(&self) {
        let (marker, written) = mpsc::channel();
        if self.queue.try_send(Entry::Marker(marker)).is_ok() {
            _ = written.recv_timeout(FLUSH_TIMEOUT);
        }
    }

    fn write(&self, level: &str, message: &str, fields: Value) {
        let line = Line { time: format!("{:.3}", jiff::Timestamp::now()), level, message, fields };
        let json = serde_json::to_string(&line).unwrap_or_default();
        let mut bytes = harmless_json(&json).into_owned().into_bytes();
        bytes.push(b'\n');
        if self.queue.try_send(Entry::Line(bytes)).is_err() {
            self.dropped.inc();
        }
    }
}
