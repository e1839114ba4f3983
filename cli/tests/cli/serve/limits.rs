use std::io::Read;
use std::net::TcpStream;
use std::time::Duration;

use kcel_webhook_client::{Client, Server};

use super::{allows, assert_metric, policy, setting, start};
use crate::support::KCEL;

const MIB: usize = 1 << 20;

#[test]
fn a_body_may_be_8_mib_and_no_more() {
    let server = start(&[]);
    let body = setting("good").to_string();
    let padded = " ".repeat(8 * MIB - body.len()) + &body;
    let reply = server.connect().unwrap().post("/validate?timeout=30s", &padded).unwrap();
    assert_eq!(reply.response().unwrap()["allowed"], true);

    let mut declared = server.connect().unwrap();
    declared.send(&Client::head("/validate", 8 * MIB + 1)).unwrap();
    assert_eq!(declared.receive().unwrap().status, 413);

    let mut chunked = server.connect().unwrap();
    let head =
        "POST /validate?timeout=30s HTTP/1.1\r\nHost: kcel\r\nTransfer-Encoding: chunked\r\n\r\n";
    chunked.send(&format!("{head}{:x}\r\n{padded} ", 8 * MIB + 1)).unwrap();
    assert_eq!(chunked.receive().unwrap().status, 413);
}

#[test]
fn slow_clients_are_dropped_and_idle_ones_are_kept() {
    let server = start(&["--read-timeout=2"]);
    let [mut idle, mut slow_head, mut slow_body] = [(); 3].map(|()| server.connect().unwrap());
    assert!(allows(&mut idle, "good") && allows(&mut slow_head, "good"));
    slow_head.send("POST /validate HTTP/1.1\r\n").unwrap();
    slow_body.send(&(Client::head("/validate", 100) + "{")).unwrap();
    let mut silent = TcpStream::connect(server.address).unwrap();
    silent.set_read_timeout(Some(Duration::from_secs(60))).unwrap();

    assert_eq!(slow_body.receive().unwrap().status, 408);
    assert!(slow_head.is_closed());
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    assert!(allows(&mut idle, "good"));
    assert_metric(&server, r#"kcel_refusals_total{reason="slow_client"} 3"#);
}

#[test]
fn idle_and_stalled_connections_give_way_to_a_new_one() {
    let server = start(&["--max-connections=1", "--read-timeout=600"]);
    let (head, whole) = (Client::head("/validate?timeout=30s", 100), setting("good").to_string());
    let answered = Client::head("/validate", whole.len()) + &whole;
    for sent in ["", "POST /validate HTTP/1.1\r\n", &(head + "{"), &answered] {
        let mut holder = server.connect().unwrap();
        holder.send(sent).unwrap();
        if sent == answered {
            assert_eq!(holder.receive().unwrap().status, 200);
        }
        assert!(allows(&mut server.connect().unwrap(), "good"));
        // With no 408, which its own timeout would have brought.
        assert!(holder.is_closed(), "{sent}");
    }
    assert_metric(&server, "kcel_connections 1");
}

#[test]
fn stalled_uploads_give_way_to_a_large_review() {
    let server = start(&["--read-timeout=600"]);
    let stall = |sent: usize| {
        let mut client = server.connect().unwrap();
        client.send(&(Client::head("/validate?timeout=30s", 8 * MIB) + &" ".repeat(sent))).unwrap();
        client
    };
    // The first kind holds no room, and sixteen of the second hold it all.
    let _stalled: Vec<_> =
        [0, 100_000].into_iter().flat_map(|sent| [sent; 17]).map(stall).collect();
    let body = " ".repeat(MIB) + &setting("good").to_string();
    let reply = server.connect().unwrap().post("/validate?timeout=20s", &body).unwrap();
    assert_eq!(reply.response().unwrap()["allowed"], true);
}

#[test]
fn a_review_that_outgrows_its_lanes_gets_its_own_verdict_or_meets_the_last_limit() {
    let doubled =
        |times| format!("[dyn(object.data.key)]{}[0].size()", ".map(x, dyn(x + x))".repeat(times));
    let rules = policy(
        &format!("object.data.key == 'huge' ? {0} + {0} > 0 : {0} == 1 << 24", doubled(24))
            .replace("1 << 24", "16777216"),
    );
    let server = Server::start(
        KCEL,
        &[(
            "policy.yaml",
            &rules.replace(r#""validations""#, r#""failurePolicy":"Ignore","validations""#),
        )],
        &[],
    )
    .unwrap();
    let mut client = server.connect().unwrap();
    assert!(allows(&mut client, "a"));
    assert_eq!(client.ask(&setting("ab")).unwrap()["status"]["code"], 422);
    assert_eq!(client.ask(&setting("huge")).unwrap()["status"]["code"], 413);
}

#[test]
fn a_review_that_outlasts_its_timeout_is_denied_and_holds_up_no_other() {
    // Each binding spends the whole cost limit, and builds nothing that the memory limit could stop.
    let loops = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(digit, ".repeat(6);
    let mut rules = policy(&format!("{loops}digit >= 0{}", ")".repeat(6)));
    let binding = rules.lines().last().unwrap().to_owned();
    for number in 0..2000 {
        rules += &format!(
            "---\n{}\n",
            binding.replace(r#""name":"check""#, &format!(r#""name":"b{number}""#))
        );
    }
    let server = Server::start(KCEL, &[("policy.yaml", &rules)], &["--workers=1"]).unwrap();
    let (mut patient, body) = (server.connect().unwrap(), setting("good").to_string());
    patient.send(&(Client::head("/validate?timeout=3s", body.len()) + &body)).unwrap();
    assert_eq!(server.connect().unwrap().get("/healthz").unwrap().status, 200);

    let response = patient.receive().unwrap().response().unwrap();
    assert_eq!(
        (&response["allowed"], &response["status"]["reason"]),
        (&false.into(), &"Timeout".into())
    );
    assert_metric(&server, r#"kcel_reviews_total{operation="CREATE",result="timeout"} 1"#);
    assert_eq!(patient.post("/validate?timeout=soon", "").unwrap().status, 400);
}
