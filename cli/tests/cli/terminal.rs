//! Commands that stay running, driven through a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::blocking::{Command, Pty};

use crate::support::{Folder, KCEL};

/// Only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// The editor turns bracketed paste on when it starts to read an entry, and off when it has one.
const READING: &str = "\x1b[?2004h";
const RUNNING: &str = "\x1b[?2004l";

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let (pty, device) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(40, 120)).unwrap();
        let command = Command::new(KCEL).args(arguments).current_dir(folder.path()).env_clear();
        let child = command.env("TERM", "xterm").env("HOME", folder.path()).spawn(device).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self { pty, child, output, unread: String::new() }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the text, and goes on after it.
    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        while !self.unread.contains(text) {
            let more = self.output.recv_timeout(PATIENCE);
            let more = more.unwrap_or_else(|_| panic!("no {text:?} in {:?}", self.unread));
            self.unread += &String::from_utf8_lossy(&more);
        }
        self.unread.drain(..self.unread.find(text).unwrap() + text.len());
        self
    }

    /// Types at the next prompt.
    #[track_caller]
    fn types(&mut self, keys: &str) -> &mut Self {
        self.shows(READING).press(keys)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_session_at_the_keyboard() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &[]);
    terminal.types(":lo\tcr\t bad.yaml\r").shows("Scaler/search from bad.yaml");
    terminal.types(":cd sp\t\r");

    terminal.types("self.m\t").shows("maxReplicas: int").shows("minReplicas: int");
    terminal.press("i\t == 'five'").shows("\x1b[32m'five'").press("\r");
    terminal.shows("no matching overload for '_==_' applied to '(int, string)'");

    terminal.types("[1, 5].all(n,\rn < self.maxR\t)\r").shows("false at index 1, n = 5");
    terminal.types("object.metadata.na\t\r").shows(RUNNING).shows("\"search\"");

    // Ctrl-C drops a line, and then stops an evaluation that would take days.
    terminal.types("1 / \x03").types(":limit none\r").types(":let all = lists.range(20000)\r");
    terminal.types("all.all(a, all.all(b, all.all(c, a + b + c >= 0)))\r").shows(RUNNING);
    terminal.press("\x03").shows("interrupted");

    folder.write("bad.yaml", folder.read("bad.yaml").replace("minReplicas: 5", "minReplicas: 2"));
    terminal.types(":reload\r").types("self.minReplicas * 1111\r").shows("2222");
    terminal.types("\x04");
    assert!(terminal.child.wait().unwrap().success());

    Terminal::start(&folder, &["repl"]).types("\x1b[A").shows("1111");
}

#[test]
fn watching_runs_again_when_the_rules_or_an_object_change() {
    let folder = Folder::new();
    let suite = "{apiVersion: kcel/v1, kind: RuleTest, rules: [../crd.yaml],
        cases: [{name: a, object: ../bad.yaml, expect: denied}]}";
    folder.write("tests/a.yaml", suite);
    let mut terminal = Terminal::start(&folder, &["test", "--watch", "tests"]);
    terminal.shows("1 passed").shows("waiting");
    let crd = folder.read("crd.yaml");
    folder.write("crd.yaml", crd.replace("self.minReplicas <=", "self.typo <="));
    terminal.shows("undefined field 'typo'").shows("waiting");
    folder.write("crd.yaml", crd);
    terminal.shows("1 passed").shows("waiting");
    folder.write("bad.yaml", folder.read("good.yaml"));
    terminal.shows("1 failed");
}
