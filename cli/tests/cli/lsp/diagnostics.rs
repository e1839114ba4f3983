use serde_json::json;

use super::client::Client;
use super::{CONFIG, POLICY, RULE, RULE_SET, TEST};
use crate::support::{Folder, object, scaler};

const NONE: [&str; 0] = [];

#[test]
fn an_object_is_judged_by_the_workspaces_crd_as_it_is_typed() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    client.set("a b.yaml", &scaler("a", "target: \u{1f600}, minReplicas: 5, maxReplicas: 9"));
    assert_eq!(client.marked("a b.yaml"), NONE);
    assert_eq!(client.replace("a b.yaml", "9", "3").marked("a b.yaml"), ["5"]);

    let told = &client.replace("a b.yaml", "3", "4").diagnostics("a b.yaml")[0];
    assert_eq!(
        told["message"],
        format!("spec.minReplicas: must not be above maxReplicas\nrule: {RULE}")
    );
    assert_eq!((&told["severity"], &told["code"]), (&json!(1), &json!("FieldValueInvalid")));
    assert_eq!(told["relatedInformation"][0]["location"]["uri"], client.uri("crd.yaml"));
    assert_eq!(client.replace("a b.yaml", "target: ", "target: '").marked("a b.yaml").len(), 1);
}

#[test]
fn a_lone_carriage_return_starts_a_line_as_in_the_editor() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    let text = scaler("a", "target: a, minReplicas: 5, maxReplicas: 3");
    for between in ["", "---\n"] {
        let plain =
            client.set("a.yaml", &format!("# a\n# b\n{between}{text}")).diagnostics("a.yaml");
        let found =
            client.set("a.yaml", &format!("# a\r# b\n{between}{text}")).diagnostics("a.yaml");
        assert_eq!((found.len(), &found[0]["range"]), (1, &plain[0]["range"]));
    }
}

#[test]
fn an_unsaved_crd_judges_the_other_open_files() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    client.set("crd.yaml", &folder.read("crd.yaml"));
    client.set("a.yaml", &scaler("a", "target: a, minReplicas: 3, maxReplicas: 3"));
    assert_eq!(client.marked("a.yaml"), NONE);
    assert_eq!(client.replace("crd.yaml", RULE, &RULE.replace("<=", "<")).marked("a.yaml"), ["3"]);

    client
        .notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("crd.yaml")}}));
    assert_eq!(client.marked("a.yaml"), NONE);
}

#[test]
fn every_kind_of_file_has_its_mistake_marked() {
    let folder = Folder::new();
    let (mut client, crd) = (Client::start(&folder), folder.read("crd.yaml"));
    for (name, text, old, new, marked) in [
        ("crd.yaml", &*crd, RULE, "self.mni > 0", "self.mni"),
        ("set.yaml", RULE_SET, "self != 'x'", "self.sise() > 0", "self.sise()"),
        ("policy.yaml", POLICY, "object.spec}", "object.sepc}", "object.sepc"),
        ("policy.yaml", POLICY, "spec.maxReplicas", "spec.most", "variables.spec.most"),
        ("test.yaml", TEST, "denied", "allowed", "allowed"),
        ("test.yaml", TEST, "expect", "exepct", "exepct"),
        ("test.yaml", TEST, "crd.yaml", "lost.yaml", "rules"),
        (".kcel.yaml", CONFIG, "Config\n", "Config\nkubernetes: '1.2'", "'1.2'"),
    ] {
        assert_eq!(client.set(name, text).marked(name), NONE, "{name}");
        assert_eq!(client.replace(name, old, new).marked(name), [marked]);
        client.set(name, text);
    }
}

#[test]
fn the_nearest_configuration_counts_once_it_is_saved() {
    let folder = Folder::new();
    folder.write("rules/set.yaml", RULE_SET).write("app/skip/a.yaml", "");
    let config =
        format!("{CONFIG}rules: [../crd.yaml, ../rules]\nskipKinds: [Note]\nexclude: [skip/]");
    folder.write("app/.kcel.yaml", &config);
    let mut client = Client::start(&folder);
    let text = scaler("a", "target: x, maxReplicas: 3") + "---\n" + &object("a.b/v1", "Note", "a");
    assert_eq!(client.set("app/skip/a.yaml", &text).marked("app/skip/a.yaml"), NONE);
    assert_eq!(client.set("app/a.yaml", &text).marked("app/a.yaml"), ["x"]);

    folder.write("app/.kcel.yaml", config.replace(", ../rules", "").replace("Note", "Other"));
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(client.marked("app/a.yaml"), ["Note"]);

    folder.write("app/.kcel.yaml", config.replace("skipKinds", "skip"));
    client.notify(
        "textDocument/didSave",
        json!({"textDocument": {"uri": client.uri("app/.kcel.yaml")}}),
    );
    let all = client.diagnostics("app/a.yaml");
    assert!(all.last().unwrap()["message"].as_str().unwrap().contains("unknown field `skip`"));
}

#[test]
fn what_is_no_manifest_is_left_to_other_tools() {
    let folder = Folder::new();
    let template = "apiVersion: v1\nkind: Pod\n{{ if .Values.a }}\n";
    folder
        .write("chart/Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0")
        .write("chart/templates/a.yaml", template);
    let mut client = Client::start(&folder);
    for (name, text) in [
        ("ci.yaml", "on: [push"),
        ("chart/templates/a.yaml", template),
        ("kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization"),
        ("main.go", "package main"),
    ] {
        assert_eq!(client.set(name, text).marked(name), NONE, "{name}");
    }
}

#[test]
fn each_rule_has_its_cost_beside_it() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    let hints = client.set("crd.yaml", &folder.read("crd.yaml")).in_all("inlayHint", "crd.yaml");
    assert_eq!((hints.len(), &hints[0]["label"]), (3, &json!("cost 28")));
    assert_eq!(hints[0]["position"]["line"], 27);
    assert_eq!(client.set("policy.yaml", POLICY).in_all("inlayHint", "policy.yaml").len(), 2);
    assert_eq!(client.set("set.yaml", RULE_SET).in_all("inlayHint", "set.yaml").len(), 1);
}

#[test]
fn a_folder_outside_the_workspace_is_searched_once_a_saved_test_names_it() {
    let (folder, outside) = (Folder::new(), Folder::new());
    outside.write("rules/crd.yaml", folder.read("crd.yaml"));
    let test = TEST.replace("crd.yaml", &outside.path().join("rules").to_string_lossy());
    let mut client = Client::start(&folder);
    let told = client.set("test.yaml", &test).diagnostics("test.yaml");
    assert!(told[0]["message"].as_str().unwrap().ends_with("once this file is saved"));
    folder.write("test.yaml", &test);
    assert_eq!(client.replace("test.yaml", "denied", "allowed").marked("test.yaml").len(), 1);
    assert_eq!(client.replace("test.yaml", "allowed", "denied").marked("test.yaml"), NONE);
}
