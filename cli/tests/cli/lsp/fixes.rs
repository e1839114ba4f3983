use super::client::Client;
use super::{POLICY, RULE, RULE_SET};
use crate::support::{Folder, scaler};

/// A CRD whose object is this schema, which starts a line.
fn crd(schema: &str) -> String {
    let start = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.com}
spec:
  group: example.com
  names: {kind: Note, plural: notes}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object";
    format!("{start}{}\n", format!("\n{schema}").replace('\n', "\n        "))
}

#[track_caller]
fn assert_mended(client: &mut Client, broken: &str, mended: &str) {
    assert_eq!(client.set("new.yaml", broken).fix("new.yaml").text("new.yaml"), mended);
    assert_eq!(client.diagnostics("new.yaml"), [(); 0].map(serde_json::Value::from));
}

#[test]
fn a_near_name_is_taken() {
    let folder = Folder::new();
    let (mut client, crd) = (Client::start(&folder), folder.read("crd.yaml"));
    let with = |rule| crd.replace(RULE, rule);
    for (text, right, wrong) in [
        (with("self.maxReplicas > 0"), "self.maxReplicas >", "self.maxReplica >"),
        (with("self.maxReplicas > 0"), "self.maxReplicas >", "maxReplicas >"),
        (with("size(self.target) > 0"), "size(self", "len(self"),
        (with("self.target.size() > 0"), "target.size()", "target.size"),
        (with("sets.contains([1], [1])"), "sets.contains", "sets.contians"),
        (crd.clone(), "x-kubernetes-validations", "x-kubernetes-validation"),
        (RULE_SET.to_owned(), "spec.target", "spec.tagret"),
        (RULE_SET.to_owned(), "fields", "feilds"),
        (POLICY.to_owned(), "spec.maxReplicas", "spec.maxReplicsa"),
        (POLICY.to_owned(), "[scalers]", "[scaler]"),
        (scaler("a", "target: a, maxReplicas: 3, cooldown: 1h"), "cooldown", "cooldwon"),
    ] {
        assert_mended(&mut client, &text.replacen(right, wrong, 1), &text);
    }
}

#[test]
fn a_missing_has_goes_before_the_innermost_condition() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    let with = |rule: &str| {
        crd(&format!(
            "properties:
  a: {{type: integer}}
  m: {{type: object, maxProperties: 3, additionalProperties: {{type: integer}}, default: {{}}}}
  xs: {{type: array, maxItems: 3, default: [], items: {{type: object, properties: {{b: {{type: integer}}}}}}}}
x-kubernetes-validations:
- rule: {rule}"
        ))
    };
    for (broken, mended) in [
        ("self.a > 0", r#""!has(self.a) || self.a > 0""#),
        ("size(self.xs) > 0 && self.a > 0", "size(self.xs) > 0 && (!has(self.a) || self.a > 0)"),
        ("self.xs.all(x, x.b > 0)", r#""self.xs.all(x, !has(x.b) || x.b > 0)""#),
        ("(self.a + 1) * 2 > (0)", r#""!has(self.a) || (self.a + 1) * 2 > (0)""#),
        ("'self.m[''k''] > 0'", "'!(''k'' in self.m) || self.m[''k''] > 0'"),
        (r#""self.m[\"k\"] > 0""#, r#""!(\"k\" in self.m) || self.m[\"k\"] > 0""#),
        (
            ">-\n    size(self.xs) > 0 &&\n    self.a >\n    0",
            ">-\n    size(self.xs) > 0 &&\n    (!has(self.a) || self.a >\n    0)",
        ),
    ] {
        assert_mended(&mut client, &with(broken), &with(mended));
    }
    let both = client.set("new.yaml", &with("self.a > 0")).in_all("codeAction", "new.yaml");
    assert_eq!(
        client.apply(&both[1], "new.yaml").text("new.yaml"),
        with("has(self.a) && self.a > 0")
    );
    let mut params = serde_json::json!({"textDocument": {"uri": client.uri("new.yaml")}});
    client.set("new.yaml", &with("self.a > 0"));
    params["range"] = both[0]["diagnostics"][0]["range"].clone();
    for (only, count) in [("quickfix", 2), ("source.organizeImports", 0)] {
        params["context"] = serde_json::json!({"diagnostics": [], "only": [only]});
        let actions = client.request("textDocument/codeAction", params.clone());
        assert_eq!(actions["result"].as_array().unwrap().len(), count);
    }
    // Outside the loop there is no `x` to test.
    let in_value = with("size(self.xs.map(x, x.b)) > 0");
    assert_eq!(client.set("new.yaml", &in_value).in_all("codeAction", "new.yaml").len(), 0);
}

#[test]
fn bounds_that_fit_are_added_or_lowered() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    let rules = "x-kubernetes-validations: [{rule: 'self.all(a, self.exists_one(b, a == b))'}]";
    for tags in [
        format!("\n    type: array\n    items:\n      type: string\n    {rules}"),
        format!(" {{type: array, items: {{type: string}}, {rules}}}"),
        format!(
            "\n    type: array\n    maxItems: 100000\n    items: {{type: integer}}\n    {rules}"
        ),
    ] {
        for end in ["\n", "\r\n"] {
            let text = crd(&format!("properties:\n  tags:{tags}")).replace('\n', end);
            assert_eq!(client.set("new.yaml", &text).diagnostics("new.yaml").len(), 1);
            assert_eq!(
                client.fix("new.yaml").marked("new.yaml"),
                [""; 0],
                "{}",
                client.text("new.yaml")
            );
            assert!(client.text("new.yaml").split_inclusive('\n').all(|line| line.ends_with(end)));
        }
    }
}
