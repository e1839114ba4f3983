use serde_json::{Value, json};

use super::client::Client;
use super::{POLICY, RULE_SET, TEST};
use crate::markers::{TYPES, module};
use crate::support::Folder;

#[test]
fn a_session_starts_and_ends_in_order() {
    let folder = Folder::new();
    let mut client = Client::uninitialized(&folder);
    assert_eq!(client.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(
        client.request("initialize", json!(7))["result"]["capabilities"]["positionEncoding"],
        "utf-16"
    );
    // With no folder, only open files have rules.
    assert_eq!(client.set("good.yaml", &folder.read("good.yaml")).marked("good.yaml"), ["Scaler"]);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/hover", Value::Null)["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(0));

    folder.run("lsp --stdio").exits(1);
    for header in ["Content-Length: 18446744073709551615", "Content-Length: -1", "hello"] {
        folder.pipe("lsp", format!("{header}\r\n\r\n{{}}")).exits(2).complains("Content-Length");
    }
}

#[test]
fn a_bad_message_is_refused_and_the_next_is_answered() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    for (body, code) in [(&b"{"[..], -32700), (b"\xff", -32700), (b"", -32700), (b"[1]", -32600)] {
        client.send_body(body);
        assert_eq!(client.response()["error"]["code"], code);
    }
    assert_eq!(client.request("nope", Value::Null)["error"]["code"], -32601);
    assert_eq!(
        client.request("textDocument/completion", json!({"position": 1}))["error"]["code"],
        -32602
    );
    client.notify("textDocument/didOpen", json!([]));

    client.set("a.yaml", "apiVersion: \u{1f600}\r\n");
    let at = |line: u32, character: u32| json!({"line": line, "character": character});
    let document = json!({"uri": client.uri("a.yaml"), "version": 1});
    for (start, end) in
        [(at(0, 13), at(0, 13)), (at(9, 0), at(0, 0)), (at(0, u32::MAX), at(u32::MAX, 1))]
    {
        let changes =
            [(); 2].map(|()| json!({"range": {"start": start, "end": end}, "text": "\u{e9}"}));
        client.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
        for uri in [&document["uri"], &json!("untitled:1")] {
            let params = json!({"textDocument": {"uri": uri}, "position": start});
            assert!(client.request("textDocument/hover", params).get("result").is_some());
        }
    }
}

#[test]
fn a_file_that_stops_anywhere_is_answered_for() {
    let folder = module();
    let (mut client, types) = (Client::start(&folder), folder.read(TYPES));
    for (name, whole) in
        [("a.yaml", RULE_SET), ("a.yaml", POLICY), ("a.yaml", TEST), (TYPES, &types)]
    {
        for end in (0..whole.len()).step_by(whole.len() / 20) {
            let text = format!("\u{feff}{}\u{e9}^^", &whole[..end]);
            client.ask("completion", name, &text);
            client.ask("hover", name, &text);
            client.in_all("codeAction", name);
        }
    }
    assert_eq!(client.set("good.yaml", &folder.read("good.yaml")).marked("good.yaml"), [""; 0]);
}
