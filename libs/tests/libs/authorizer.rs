//! The authorizer library, against a host that says what it was asked.

use std::sync::Arc;

use kcel_libs::authorization::{
    AUTHORIZER_TYPE, Authorizer, Decision, Host, RESOURCE_CHECK_TYPE, Request, Resource, Target,
    authorizer_value, request_resource_value,
};
use kcel_runtime::Context;
use kcel_value::{Arena, Release, from_json};
use serde_json::json;

struct Echo;

impl Authorizer for Echo {
    fn authorize(&self, Request { user, verb, target }: &Request<'_>) -> Result<Decision, String> {
        let target = match *target {
            Target::Path(path) => path.to_owned(),
            Target::Resource(of) => {
                let selectors = [of.field_selector, of.label_selector].join("|");
                [of.group, of.resource, of.subresource, of.namespace, of.name, &selectors].join("|")
            }
        };
        let who = format!("{} {} {:?} {:?}", user.name, user.uid, user.groups, user.extra);
        match *verb {
            "unknowable" => Err("no way to know".into()),
            _ => Ok(Decision {
                allowed: *verb == "get",
                reason: if *verb == "who" { who } else { target },
                error: (*verb == "break").then(|| "broken".into()),
            }),
        }
    }
}

/// The string that `source` gives, or its error, and the cost.
fn evaluate(source: &str, host: Option<&Host>) -> (String, u64) {
    let program = kcel_libs::environment(Release::DEFAULT, false)
        .with_variable("authorizer", AUTHORIZER_TYPE)
        .with_variable("authorizer.requestResource", RESOURCE_CHECK_TYPE)
        .compile(source)
        .unwrap();
    let (arena, info) = (
        Arena::new(),
        json!({"username": "ann", "uid": "7", "groups": ["dev"], "extra": {"scope": ["a"]}}),
    );
    let user = from_json(&info, &arena);
    let requested =
        Resource { resource: "pods", namespace: "web", name: "p", ..Resource::default() };
    let variables =
        [authorizer_value(&arena, user), request_resource_value(&arena, user, requested)];
    let mut cx = Context::new(&arena);
    host.into_iter().for_each(|host| cx.set_host(host));
    let outcome = program.evaluate(&mut cx, &variables);
    (outcome.map_or(cx.failure().message, |value| value.as_str().unwrap()).into(), cx.cost())
}

#[test]
fn the_host_is_asked_what_the_rule_built() {
    let host = Host(Arc::new(Echo));
    for (source, expected) in [
        ("authorizer.path('/healthz').check('get').reason()", "/healthz"),
        (
            "authorizer.group('apps').resource('deployments').subresource('scale').namespace('a')\
             .name('b').namespace('c').fieldSelector('f').labelSelector('l').check('get').reason()",
            "apps|deployments|scale|c|b|f|l",
        ),
        (
            "authorizer.requestResource.subresource('log').check('get').reason()",
            "|pods|log|web|p||",
        ),
        ("authorizer.requestResource.check('who').reason()", r#"ann 7 ["dev"] [("scope", ["a"])]"#),
        (
            "authorizer.serviceAccount('ci', 'bot').path('/').check('who').reason()",
            r#"system:serviceaccount:ci:bot  ["system:serviceaccounts", "system:serviceaccounts:ci"] []"#,
        ),
        (
            "['get', 'put'].map(v, string(authorizer.path('/').check(v).allowed())).join()",
            "truefalse",
        ),
        (
            "['get', 'break'].map(v, string(authorizer.path('/').check(v).errored())).join()",
            "falsetrue",
        ),
        ("authorizer.path('/').check('break').error()", "broken"),
        ("authorizer.path('/').check('unknowable').error()", "no way to know"),
        ("authorizer.path(' ').check('get').reason()", "path must not be empty"),
        ("authorizer.group('').resource('').check('get').reason()", "resource must not be empty"),
        ("authorizer.serviceAccount('a.b', 'c')", "Invalid service account namespace"),
        ("authorizer.serviceAccount('a.b', 'C')", "Invalid service account name"),
        ("authorizer == authorizer", "no such overload"),
        (
            "[1, 2, 3].all(n, authorizer.path('/').check('get').allowed())",
            "operation cancelled: actual cost limit exceeded",
        ),
    ] {
        assert_eq!(evaluate(source, Some(&host)).0, expected, "{source}");
    }
}

#[test]
fn checks_and_selectors_are_dear() {
    let source = "authorizer.requestResource.labelSelector('app=web').check('get').reason()";
    assert_eq!(evaluate(source, Some(&Host(Arc::new(Echo)))).1, 1 + 211 + 350_000 + 1);
}

#[test]
fn a_check_without_a_host_fails() {
    let (error, _) = evaluate("!authorizer.path('/').check('get').allowed()", None);
    assert_eq!(error, "there is no authorizer to make this check");
}
