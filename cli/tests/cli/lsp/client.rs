//! An editor, as far as the protocol can tell.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

/// Only so that a test which waits in vain ends.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    root: PathBuf,
    /// The text and the version of each open file.
    files: HashMap<String, (String, i32)>,
    /// The last that came for each URI, until a test takes them.
    published: HashMap<String, Value>,
}

impl Client {
    pub fn start(folder: &Folder) -> Self {
        let mut client = Self::uninitialized(folder);
        let params = json!({"capabilities": {}, "rootUri": client.uri("")});
        assert_eq!(client.request("initialize", params)["result"]["serverInfo"]["name"], "kcel");
        client.notify("initialized", json!({}));
        client
    }

    pub fn uninitialized(folder: &Folder) -> Self {
        let mut command = folder.command("lsp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut reader) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while reader.read_line(&mut header).unwrap() > 0 {
                let length: usize =
                    header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
                let mut body = vec![0; length + 2];
                reader.read_exact(&mut body).unwrap();
                _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let (root, (files, published)) = (folder.path().to_owned(), Default::default());
        Self { server, input, output, root, files, published }
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.root.join(name).display()).replace(' ', "%20")
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(
            &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(
            json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes(),
        );
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send_body(request.to_string().as_bytes());
        self.response()
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it.get("method").is_none()).unwrap()
    }

    fn receive(&mut self) -> Value {
        let message = self.output.recv_timeout(PATIENCE).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
        }
        message
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }

    pub fn text(&self, name: &str) -> &str {
        &self.files[name].0
    }

    /// Opens a file with this text, or gives it this text.
    pub fn set(&mut self, name: &str, text: &str) -> &mut Self {
        let uri = self.uri(name);
        let version = self.files.get(name).map_or(1, |(_, version)| version + 1);
        self.files.insert(name.to_owned(), (text.to_owned(), version));
        let document = json!({"uri": uri, "version": version, "languageId": "", "text": text});
        let method = if version == 1 { "textDocument/didOpen" } else { "textDocument/didChange" };
        self.notify(method, json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        self
    }

    /// Replaces the first `old`, and sends only that change.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) -> &mut Self {
        let uri = self.uri(name);
        let (text, version) = self.files.get_mut(name).unwrap();
        let start = text.find(old).unwrap();
        let range =
            json!({"start": position(text, start), "end": position(text, start + old.len())});
        text.replace_range(start..start + old.len(), new);
        *version += 1;
        let document = json!({"uri": uri, "version": version});
        let params =
            json!({"textDocument": document, "contentChanges": [{"range": range, "text": new}]});
        self.notify("textDocument/didChange", params);
        self
    }

    /// The next that are published for the file as it is.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            match self.published.remove(&self.uri(name)) {
                Some(all) if all["version"] == self.files[name].1 => {
                    return all["diagnostics"].as_array().unwrap().clone();
                }
                _ => _ = self.receive(),
            }
        }
    }

    /// The text that each diagnostic marks.
    pub fn marked(&mut self, name: &str) -> Vec<String> {
        let (diagnostics, text) = (self.diagnostics(name), self.text(name));
        diagnostics.iter().map(|one| text[bytes(text, &one["range"])].to_owned()).collect()
    }

    /// Gives a file this text without its `^`, and asks about that place.
    pub fn ask(&mut self, method: &str, name: &str, text: &str) -> Value {
        let position = position(text, text.find("^^").unwrap());
        self.set(name, &text.replace("^^", ""));
        let params = json!({"textDocument": {"uri": self.uri(name)}, "position": position});
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    /// The texts that completion would insert.
    pub fn complete(&mut self, name: &str, text: &str) -> Vec<String> {
        let found = self.ask("completion", name, text);
        let items = found["items"].as_array().into_iter().flatten();
        items.map(|item| item["textEdit"]["newText"].as_str().unwrap().to_owned()).collect()
    }

    /// The answer for the whole of a file.
    pub fn in_all(&mut self, method: &str, name: &str) -> Vec<Value> {
        let text = self.text(name);
        let range = json!({"start": position(text, 0), "end": position(text, text.len())});
        let params = json!({"textDocument": {"uri": self.uri(name)}, "range": range, "context": {"diagnostics": []}});
        self.request(&format!("textDocument/{method}"), params)["result"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Makes the edits of a code action in an open file.
    pub fn apply(&mut self, action: &Value, name: &str) -> &mut Self {
        let mut text = self.text(name).to_owned();
        let edits = action["edit"]["changes"][self.uri(name)].as_array().unwrap();
        let mut edits: Vec<_> =
            edits.iter().map(|it| (bytes(&text, &it["range"]), &it["newText"])).collect();
        edits.sort_by_key(|(span, _)| span.start);
        for (span, new) in edits.into_iter().rev() {
            text.replace_range(span, new.as_str().unwrap());
        }
        self.set(name, &text)
    }

    /// Takes a file's first quick fix.
    pub fn fix(&mut self, name: &str) -> &mut Self {
        let actions = self.in_all("codeAction", name);
        assert!(!actions.is_empty(), "nothing mends {:#?}", self.diagnostics(name));
        self.apply(&actions[0], name)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn position(text: &str, byte: usize) -> Value {
    let line = text[..byte].rsplit('\n').next().unwrap();
    json!({"line": text[..byte].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let [start, end] = [&range["start"], &range["end"]].map(|position| {
        let [line, unit] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = text[start..].encode_utf16().take(unit).collect();
        start + String::from_utf16(&units).unwrap().len()
    });
    start..end
}
