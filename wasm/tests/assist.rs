//! Completion and hover in an expression, with the types that example values suggest.
#![cfg(test)]

use kcel_wasm::{Engine, Expressions};
use serde_json::{Value as Json, json};

fn call(method: &str, request: &Json) -> Json {
    let reply = Expressions::default().call(method, &request.to_string());
    serde_json::from_str::<Json>(&reply).unwrap()["Ok"].take()
}

#[test]
fn a_key_with_a_dash_leaves_the_other_keys_to_complete() {
    let values =
        "m: {app: shop, part-of: store, spec: {size: 1, width: 2}}\nxs: [{a: 1}, {b-c: 2, d: 3}]";
    let options = json!({"variables": call("infer", &json!({"values": values}))["variables"]});
    for (text, first) in
        [("m.a", ["app", "all"]), ("m.spec.", ["size", "width"]), ("xs.all(x, x.", ["a", "d"])]
    {
        let found =
            call("complete", &json!({"text": text, "offset": text.len(), "options": options}));
        assert_eq!([0, 1].map(|index| &found["found"]["candidates"][index]["name"]), first);
    }
}
