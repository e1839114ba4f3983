//! Mutation beyond what a server has recorded: the patch of a webhook, Secrets and limits.

use fastrand::Rng;
use kcel::{Request, Scratch, Validator, Verdict};
use serde_json::{Value, json};

use crate::{config_map, load, review_of, rule_set};

const CRD: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.example.com}
spec:
  group: example.com
  names: {kind: Crate, plural: crates}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          free: {x-kubernetes-preserve-unknown-fields: true}
          wanted: {x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            default: {}
            properties:
              size: {type: integer, default: 1}
              owner: {type: string}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, number: {type: integer}, protocol: {type: string, default: TCP}}
";

const CRATE: &str = "{group: example.com, kind: Crate}";

/// A bound policy for everything. An expression that starts with `Object` is an apply configuration.
fn policy(expressions: &[&str]) -> String {
    let mutation = |&expression: &&str| match expression.starts_with("Object") {
        true => {
            json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}})
        }
        false => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}),
    };
    let all = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": ["*"]});
    let mutations: Value = expressions.iter().map(mutation).collect();
    let spec = json!({"matchConstraints": {"resourceRules": [all]}, "reinvocationPolicy": "Never", "mutations": mutations});
    let document = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "m"}, "spec": spec});
    let binding = document("MutatingAdmissionPolicyBinding", json!({"policyName": "m"}));
    format!("---\n{}\n---\n{binding}\n", document("MutatingAdmissionPolicy", spec))
}

fn crate_with(mut fields: Value) -> Value {
    let metadata = json!({"name": "a", "namespace": "shop"});
    json_patch::merge(
        &mut fields,
        &json!({"apiVersion": "example.com/v1", "kind": "Crate", "metadata": metadata}),
    );
    fields
}

fn patch_for(validator: &Validator, object: &Value) -> Value {
    let review = validator.mutate(&review_of(object, &Value::Null)).unwrap();
    assert!(review.verdict().is_allowed(), "{:?}", review.verdict().causes());
    serde_json::from_str(review.patch().unwrap_or("[]")).unwrap()
}

/// By another implementation of RFC 6902.
fn patched(object: &Value, patch: &Value) -> Option<Value> {
    let (mut object, patch) =
        (object.clone(), serde_json::from_value::<Vec<_>>(patch.clone()).unwrap());
    json_patch::patch(&mut object, &patch).ok().map(|()| object)
}

fn judged(validator: &Validator, object: &Value, request: Request<'_>) -> Verdict {
    let request = request.keep_stored(true).unknown_fields(kcel::Strictness::Ignore);
    validator.validate_with(&mut Scratch::new(), &object.to_string(), &request)
}

fn stored(validator: &Validator, object: &Value, request: Request<'_>) -> Value {
    serde_json::from_str(judged(validator, object, request).stored().unwrap()).unwrap()
}

fn any_value(rng: &mut Rng, depth: u32) -> Value {
    const KEYS: [&str; 7] = ["a", "b", "c", "a/b", "~1", "0", "-"];
    match rng.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => rng.bool().into(),
        1 => rng.u8(..4).into(),
        2 => KEYS[rng.usize(..KEYS.len())].into(),
        3 => 0.5.into(),
        4 | 5 => (0..rng.u8(..6)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..5))
            .map(|_| (KEYS[rng.usize(..KEYS.len())], any_value(rng, depth - 1)))
            .collect(),
    }
}

/// The value after some insertions, removals and replacements.
fn edited(rng: &mut Rng, value: &Value) -> Value {
    let mut value = value.clone();
    match &mut value {
        _ if rng.u8(..8) == 0 => return any_value(rng, 2),
        Value::Array(items) => {
            items.retain(|_| rng.u8(..5) > 0);
            items.iter_mut().for_each(|item| *item = edited(rng, item));
            (0..rng.u8(..2))
                .for_each(|_| items.insert(rng.usize(..=items.len()), any_value(rng, 1)));
        }
        Value::Object(members) => {
            members.retain(|_, _| rng.u8(..5) > 0);
            members.values_mut().for_each(|member| *member = edited(rng, member));
            members.extend(rng.bool().then(|| ("new".to_owned(), any_value(rng, 1))));
        }
        _ => {}
    }
    value
}

#[test]
fn the_patch_turns_any_value_into_the_mutated_one_with_no_operation_to_spare() {
    let validator = load(
        &(CRD.to_owned() + &policy(&["[JSONPatch{op: 'copy', from: '/wanted', path: '/free'}]"])),
    );
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let free = any_value(rng, 3);
        let wanted = edited(rng, &free);
        let object = crate_with(json!({"free": free, "wanted": wanted}));
        let mutated = Some(crate_with(json!({"free": wanted, "wanted": wanted})));

        let patch = patch_for(&validator, &object);
        assert_eq!(patched(&object, &patch), mutated, "{seed}: {patch}");
        for spared in 0..patch.as_array().unwrap().len() {
            let mut shorter = patch.clone();
            shorter.as_array_mut().unwrap().remove(spared);
            assert_ne!(patched(&object, &shorter), mutated, "{seed}: {patch}");
        }
    }
}

#[test]
fn the_patch_gives_the_mutated_object_and_neither_prunes_nor_defaults() {
    let steps = [
        "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'b', number: 8}]}}",
        "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'z'}]}}",
        "Object{metadata: Object.metadata{labels: {'size': string(object.spec.size)}}}",
        "has(object.spec.ports) ? [JSONPatch{op: 'add', path: '/spec/ports/0', value: {'name': 'first'}}] : []",
        "has(object.spec.owner) ? [JSONPatch{op: 'remove', path: '/spec/owner'}] : []",
    ];
    let defaults = rule_set(
        CRATE,
        "fields: {spec.owner: {default: ann}, 'spec.ports[*].number': {default: 80}}",
    );
    let plain = load(CRD);
    for chosen in 1..1 << steps.len() {
        let steps: Vec<_> =
            (0..).zip(steps).filter(|(bit, _)| chosen >> bit & 1 == 1).map(|it| it.1).collect();
        let validator = load(&[CRD, &policy(&steps), &defaults].concat());
        for seed in 0..8 {
            let rng = &mut Rng::with_seed(chosen * 100 + seed);
            let mut some = |mut fields: Value| {
                fields.as_object_mut().unwrap().retain(|name, _| name == "name" || rng.bool());
                fields
            };
            let ports =
                ["a", "b", "c"].map(|name| some(json!({"name": name, "number": 1, "stray": name})));
            let spec = some(json!({"size": 3, "owner": "jo", "ports": ports, "stray": 1}));
            let object = crate_with(some(json!({"spec": spec, "stray": {"a": 1}})));

            let patch = patch_for(&validator, &object);
            let after = patched(&object, &patch).unwrap();
            let mutated = stored(&validator, &object, Request::new().mutate(true));
            assert_eq!(stored(&plain, &after, Request::new()), mutated, "{object} {patch}");
            let count = |value: &Value, word| value.to_string().matches(word).count();
            assert_eq!(count(&after, "stray"), count(&object, "stray"), "{object} {patch}");
            assert_eq!(count(&patch, "TCP") + count(&patch, r#""size":1"#), 0, "{object} {patch}");
        }
    }
}

#[test]
fn a_built_in_kind_gets_only_what_the_rules_add() {
    let sidecar = "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'log', image: 'log'}]}}";
    let defaults = rule_set("{kind: Pod}", "fields: {spec.priorityClassName: {default: low}}");
    let validator = load(&(policy(&[sidecar]) + &defaults));
    let web =
        json!({"name": "web", "image": "web", "newer": 1, "resources": {"limits": {"cpu": 0.5}}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [web], "volumes": []}});
    let added = json!([
        {"op": "add", "path": "/spec/containers/1", "value": {"name": "log", "image": "log"}},
        {"op": "add", "path": "/spec/priorityClassName", "value": "low"},
    ]);
    assert_eq!(patch_for(&validator, &pod), added);
    assert_eq!(patch_for(&validator, &patched(&pod, &added).unwrap()), json!([]));
    assert_eq!(patch_for(&load(CRD), &pod), json!([]));
}

#[test]
fn a_validating_review_does_not_mutate_and_a_mutating_one_does_not_validate() {
    let rules = rule_set("{kind: ConfigMap}", "fields: {data.team: {required: true}}");
    let validator = load(&(policy(&["Object{data: {'team': 'shop'}}"]) + &rules));
    let review = validator.review(&review_of(&config_map(json!({})), &Value::Null)).unwrap();
    assert_eq!((review.verdict().is_allowed(), review.patch()), (false, None));

    let patch = patch_for(&validator, &config_map(json!({"not a key": "a"})));
    assert_eq!(patch, json!([{"op": "add", "path": "/data/team", "value": "shop"}]));
}

#[test]
fn a_mutation_that_fails_leaves_no_patch() {
    for (failing, code) in [
        (
            "[JSONPatch{op: 'remove', path: '/data/a'}, JSONPatch{op: 'remove', path: '/data/no'}]",
            403,
        ),
        ("[JSONPatch{op: 'add', path: '/data/b', value: 1}]", 500),
    ] {
        let validator = load(&policy(&["Object{data: {'c': 'd'}}", failing]));
        let review =
            validator.mutate(&review_of(&config_map(json!({"a": "b"})), &Value::Null)).unwrap();
        assert_eq!((review.verdict().status().unwrap().code(), review.patch()), (code, None));
        assert!(!String::from_utf8(review.to_bytes()).unwrap().contains("patchType"));
    }
}

#[test]
fn the_changes_to_a_secret_are_hidden_but_the_patch_has_them() {
    let validator = load(&policy(&[
        "[JSONPatch{op: 'add', path: '/data/new', value: 'bmV3LXNlY3JldA=='}, JSONPatch{op: 'remove', path: '/data/old'}]",
        "Object{metadata: Object.metadata{annotations: {'team': 'payments'}}}",
    ]));
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"old": "b2xkLXNlY3JldA=="}});
    let verdict = judged(&validator, &secret, Request::new());
    let changes = verdict.mutations().iter().flat_map(|one| one.changes());
    let shown: Vec<_> =
        changes.map(|one| (one.field(), one.before().or(one.after()).unwrap())).collect();
    let hidden = r#""<hidden>""#;
    assert_eq!(shown.len(), 3);
    for change in [
        ("data.new", hidden),
        ("data.old", hidden),
        ("metadata.annotations", r#"{"team":"payments"}"#),
    ] {
        assert!(shown.contains(&change), "{shown:?}");
    }
    assert!(patch_for(&validator, &secret).to_string().contains("bmV3LXNlY3JldA=="));
}

#[test]
fn an_object_that_keeps_doubling_is_refused() {
    let copy =
        |name: &str| format!("JSONPatch{{op: 'copy', from: '/free', path: '/free/' + {name}}}");
    let at_once = format!("lists.range(60).map(n, {})", copy("string(n)"));
    let by_steps = ["'b'", "'c'"].map(|name| format!("[{}]", copy(name)));
    let object = crate_with(json!({"free": {"a": "b".repeat(1 << 20)}}));
    for (mutations, code) in [(&[&*at_once][..], 403), (&[&*by_steps[0], &*by_steps[1]], 413)] {
        let verdict =
            judged(&load(&(CRD.to_owned() + &policy(mutations))), &object, Request::new());
        assert_eq!(verdict.status().unwrap().code(), code, "{}", verdict.causes()[0]);
    }
}

#[test]
fn every_version_loads_with_advice_where_the_release_does_not_serve_it() {
    for (version, release, advice) in [
        ("v1", "1.36", None),
        ("v1", "1.34", Some("1.36")),
        ("v1beta1", "1.34", Some("off")),
        ("v1alpha1", "1.31", Some("1.32")),
    ] {
        let rules = policy(&["Object{data: {'a': 'b'}}"])
            .replace("k8s.io/v1", &format!("k8s.io/{version}"));
        let builder = Validator::builder().release(release.parse().unwrap());
        let validator = builder.file("rules.yaml", rules).build().unwrap();
        assert_eq!(stored(&validator, &config_map(json!({})), Request::new())["data"]["a"], "b");
        let said: Vec<_> = validator.advice().iter().map(|one| one.message()).collect();
        assert_eq!(said.len(), usize::from(advice.is_some()), "{said:?}");
        assert!(advice.is_none_or(|word| said[0].contains(word)), "{said:?}");
    }
}
