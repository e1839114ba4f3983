//! What a request may cost, and what a policy may hold.

use serde_json::{Value, json};

use crate::{load, rules};

/// The errors for an object whose text makes [`HEAVY`] cost a little over 250,000.
fn errors(policy: Value) -> Vec<String> {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "a".repeat(5000)}});
    let verdict = load(&rules(policy, json!({}))).validate(&object.to_string());
    verdict.causes().iter().map(|cause| cause.message().to_owned()).collect()
}

const HEAVY: &str = "string(object.data.a).contains(string(object.data.a))";

#[test]
fn each_budget_may_be_nearly_spent() {
    let entries = |count| {
        (0..count)
            .map(|n: u32| json!({"name": format!("c{n}"), "expression": HEAVY}))
            .collect::<Value>()
    };
    let conditions = |count| json!({"matchConditions": entries(count)});
    let validations = |count| json!({"validations": vec![json!({"expression": HEAVY}); count]});
    let joined = |count| json!({"validations": [{"expression": vec![HEAVY; count].join(" && ")}]});
    for (within, past, limit) in [
        (joined(3), joined(4), "actual cost limit exceeded"),
        (conditions(9), conditions(10), "running out of cost budget"),
        (validations(39), validations(40), "running out of cost budget"),
    ] {
        assert_eq!(errors(within), [""; 0]);
        let refusal = errors(past);
        assert!(refusal[0].contains(limit), "{refusal:?}");
    }
}

#[test]
fn a_long_chain_of_variables_is_refused_and_a_short_one_is_not() {
    let chain = |length: usize| {
        let link =
            |n| json!({"name": format!("v{n}"), "expression": format!("variables.v{} + 1", n - 1)});
        let first = json!({"name": "v0", "expression": "0"});
        let variables: Value = [first].into_iter().chain((1..=length).map(link)).collect();
        json!({"variables": variables, "validations": [{"expression": format!("variables.v{length} == {length}")}]})
    };
    assert_eq!(errors(chain(150)), [""; 0]);
    assert!(errors(chain(3000))[0].contains("depend on each other"));
}
