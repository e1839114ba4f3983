//! A session with the language server: a file is opened, edited, and asked about.
//!
//! The first byte picks the file, and the next two are a line and a column. The rest is its text,
//! where the byte 1 parts what comes before the edit, what is typed, what that replaces, and the end.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use clap::Parser;
use kcel::Document;
use kcel_lsp::Arguments;
use serde_json::{Value, json};

const FILES: [&str; 4] = ["new.yaml", "api/v1/types.go", ".kcel.yaml", "new.json"];

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    arguments: Arguments,
}

static COMMAND: LazyLock<Command> = LazyLock::new(|| Command::parse_from(["lsp", "--no-config"]));

static WORKSPACE: LazyLock<String> = LazyLock::new(|| {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    format!("file://{}/examples/markers", repository.display()).replace(' ', "%20")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [file, line, column, rest @ ..] = input else { return };
    let (name, text) = (FILES[usize::from(*file) % FILES.len()], String::from_utf8_lossy(rest));
    let mut parts = text.splitn(4, '\u{1}');
    let [before, typed, replaced, after] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let [old, new] = [replaced, typed].map(|middle| [before, middle, after].concat());
    if leaves_workspace(name, &old) || leaves_workspace(name, &new) {
        return;
    }

    let uri = format!("{}/{name}", *WORKSPACE);
    let document = |text: &str| json!({"uri": uri, "version": 1, "languageId": "", "text": text});
    let edited = json!({"start": end_of(before), "end": end_of(&[before, replaced].concat())});
    let whole = json!({"start": end_of(""), "end": end_of(&new)});
    let questions = |position: &Value| {
        let params = json!({
            "textDocument": document(""), "position": position,
            "range": whole, "context": {"diagnostics": []},
        });
        ["completion", "hover", "codeAction", "inlayHint"].map(
            |method| json!({"id": 1, "method": format!("textDocument/{method}"), "params": params}),
        )
    };
    let open = |text| json!({"method": "textDocument/didOpen", "params": {"textDocument": document(text)}});
    let change = json!({"method": "textDocument/didChange", "params": {
        "textDocument": document(""), "contentChanges": [{"range": edited, "text": typed}],
    }});
    let elsewhere = questions(&json!({"line": line, "character": column}));
    let here = questions(&end_of(&[before, typed].concat()));

    let first = &questions(&edited["start"])[..1];
    let edit = session(&[&[open(&old)], first, &[change], &elsewhere[..2], &here].concat(), rest);
    // No position lies within a line break or before a byte order mark. And a text that cannot be
    // read keeps the rules that it had.
    let is_comparable = !text.contains(['\r', '\u{feff}'])
        && (name.ends_with(".go") || Document::read(name, new.as_bytes()).all(|it| it.is_ok()));
    if is_comparable {
        let fresh = session(&[&[open(&new)], &here[..]].concat(), b"");
        assert_eq!(last_answers(&edit), last_answers(&fresh));
    }
});

/// Gives what the server sends until it shuts down. `tail` follows as it is, to try the reader.
fn session(messages: &[Value], tail: &[u8]) -> Vec<Value> {
    let start = json!({"id": 0, "method": "initialize", "params": {"rootUri": *WORKSPACE}});
    let end = json!({"id": 2, "method": "shutdown"});
    let bodies = [&start].into_iter().chain(messages).chain([&end]).map(Value::to_string);
    let framed = bodies.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    let (input, mut output) = ([framed.collect::<String>().as_bytes(), tail].concat(), Vec::new());
    // The tail may break the stream.
    _ = kcel_lsp::replay(&COMMAND.arguments, &input, &mut output);

    let mut rest = str::from_utf8(&output).unwrap();
    let sent = std::iter::repeat_with(|| {
        let (header, bodies) = rest.split_once("\r\n\r\n").unwrap();
        let body;
        (body, rest) = bodies.split_at(header["Content-Length: ".len()..].parse().unwrap());
        serde_json::from_str::<Value>(body).unwrap()
    });
    let sent = Vec::from_iter(sent.take_while(|message| message["id"] != 2));
    sent.iter().for_each(check);
    let asked = |all: &[Value]| all.iter().filter(|it| it["id"] == 1).count();
    assert!(asked(&sent) == asked(messages) && sent.iter().all(|it| it["error"].is_null()));
    sent
}

/// The last diagnostics, and the answers to the last four questions.
fn last_answers(sent: &[Value]) -> (Option<&Value>, &[Value]) {
    (sent.iter().rfind(|it| it["id"].is_null()), &sent[sent.len() - 4..])
}

/// No range ends before it starts.
fn check(value: &Value) {
    let place = |end: &str| ["line", "character"].map(|key| value[end][key].as_u64());
    assert!(place("start") <= place("end"), "{value}");
    value.as_array().into_iter().flatten().for_each(check);
    value.as_object().into_iter().flat_map(|it| it.values()).for_each(check);
}

fn end_of(text: &str) -> Value {
    let last = text.rsplit('\n').next().unwrap_or_default();
    json!({"line": text.matches('\n').count(), "character": last.encode_utf16().count()})
}

/// A test reads the files that it names, which must not be any of the machine's.
fn leaves_workspace(name: &str, text: &str) -> bool {
    Document::read(name, text.as_bytes()).flatten().any(|document| {
        let json = document.json();
        document.header().kind() == "RuleTest"
            && ["\"/", "..", "\\/", "\\u"].iter().any(|part| json.contains(part))
    })
}
