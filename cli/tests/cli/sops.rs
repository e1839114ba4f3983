//! Documents that SOPS has encrypted.

use serde_json::json;

use crate::support::{Folder, object};

const METADATA: &str = "sops: {version: 3.9.0, age: []}\n";

fn encrypted(of_type: &str) -> String {
    format!("'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:{of_type}]'")
}

/// `@` stands for an encrypted string.
fn secret(name: &str, rest: &str) -> String {
    object("v1", "Secret", name) + &rest.replace('@', &encrypted("str")) + "\n" + METADATA
}

#[test]
fn all_but_the_encrypted_values_is_checked() {
    let folder = Folder::new();
    for rest in [
        "data: {a: @}",
        "stringData: {a: @}",
        "type: kubernetes.io/dockerconfigjson\ndata: {.dockerconfigjson: @}",
        "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: @}",
    ] {
        let run = folder.pipe("validate --deny-advice -", secret("a", rest)).exits(0);
        run.prints("not checked: the values that SOPS has encrypted in 1 document");
    }
    for (document, error) in [
        (secret("A", "data: {a: @}"), "metadata.name"),
        (secret("a", "data: {a b: @}"), "data[a b]"),
        (secret("a", "dta: {a: @}"), "unknown field \"dta\""),
        (secret("a", "data: {a: @, b: '!'}"), "illegal base64"),
        (secret("a", "type: kubernetes.io/tls\ndata: {tls.crt: @}"), "data[tls.key]: Required"),
        (
            secret("a", &format!("stringData: {{a: {}}}", encrypted("int"))),
            "cannot unmarshal number",
        ),
        (secret("a", "data: {a: @}").replace(METADATA, ""), "illegal base64"),
    ] {
        folder.pipe("validate -", document).exits(1).prints(error);
    }
    let run = folder.pipe("validate -o json --show-stored -", secret("a", "data: {a: @}"));
    assert_eq!((run.each("/encrypted"), run.each("/stored")), (json!([true]), json!([null])));
}

#[test]
fn a_rule_that_needs_an_encrypted_value_is_left_out_with_advice() {
    let folder = Folder::new();
    let scaler = |spec: String| {
        object("example.com/v1", "Scaler", "a") + &format!("spec: {{{spec}}}\n") + METADATA
    };
    let [text, number] = ["str", "int"].map(encrypted);
    for spec in [
        format!("target: a, maxReplicas: 1, minReplicas: {number}"),
        format!("target: a, maxReplicas: 1, cooldown: {text}"),
    ] {
        folder.pipe("validate -r crd.yaml -", scaler(spec)).exits(0).prints("advice[encrypted]");
    }
    let run =
        folder.pipe("validate -r crd.yaml -", scaler(format!("target: {text}, maxReplicas: 0")));
    run.exits(1).prints("must not be above");
}

#[test]
fn an_old_object_may_be_encrypted_too() {
    let folder = Folder::new();
    folder.write("old.yaml", secret("a", "immutable: true\ndata: {a: @}"));
    let again = folder.read("old.yaml").replace("AAAA", "BBBB");
    folder.pipe("validate --old old.yaml -", &again).exits(0);
    folder.pipe("validate --old old.yaml -", again + "type: other\n").exits(1).prints("type: ");
}

#[test]
fn a_document_whose_kind_is_encrypted_is_skipped() {
    let all = format!("apiVersion: {0}\nkind: {0}\n{METADATA}", encrypted("str"));
    Folder::new().pipe("validate -", all).exits(0).prints("1 document: 1 skipped");
}
