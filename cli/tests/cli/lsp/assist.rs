use super::client::Client;
use super::{CONFIG, POLICY, RULE, RULE_SET, TEST};
use crate::support::{Folder, object};

#[test]
fn completion_is_typed_from_the_schema() {
    let folder = Folder::new();
    let (mut client, crd) = (Client::start(&folder), folder.read("crd.yaml"));
    for (text, first) in [
        (crd.replace(RULE, "self.coo^^"), "cooldown"),
        (crd.replace(RULE, "\"'\u{1f600}' != self.tar^^"), "target"),
        (crd.replace(RULE, ">-\n                    true &&\n                    ^^"), "oldSelf"),
        (RULE_SET.replace("self != 'x'", "self.startsW^^"), "startsWith"),
        (POLICY.replace("maxReplicas < 9", "min^^"), "minReplicas"),
    ] {
        assert_eq!(
            client.complete("new.yaml", &text).first().map(|it| &**it),
            Some(first),
            "{text}"
        );
    }
}

#[test]
fn completion_follows_a_change_to_another_file() {
    let folder = Folder::new();
    let (mut client, policy) = (Client::start(&folder), POLICY.replace("maxReplicas < 9", "coo^^"));
    assert_eq!(client.complete("policy.yaml", &policy), ["cooldown"]);
    client.set("crd.yaml", &folder.read("crd.yaml").replace("cooldown", "cooling"));
    assert_eq!(client.complete("policy.yaml", &policy), ["cooling"]);
}

#[test]
fn keys_and_words_are_completed() {
    let folder = Folder::new();
    let mut client = Client::start(&folder);
    for (name, text, offered, absent) in [
        ("set.yaml", format!("{RULE_SET}        mess^^"), "messageExpression: ", "rule: "),
        ("set.yaml", format!("{RULE_SET}      - ^^"), "forEach: ", "fields: "),
        ("set.yaml", format!("{RULE_SET}      immutable: {{ex^^}}"), "except: ", "when: "),
        ("set.yaml", format!("{RULE_SET}      max^^: 3"), "maxLength", "targets"),
        ("set.yaml", format!("{RULE_SET}  ^^"), "definitions: ", "fields: "),
        ("set.yaml", format!("{RULE_SET}      during: [^^]"), "\"!scale\"", "when: "),
        ("test.yaml", format!("{TEST}  request:\n    ^^"), "operation: ", "name: "),
        ("test.yaml", TEST.replace("denied", "^^"), "allowed", "errors: "),
        ("test.yaml", TEST.replace("denied", "\n    errors:\n    - ^^"), "field: ", "allowed"),
        (".kcel.yaml", format!("{CONFIG}skip^^"), "skipKinds: ", "kind: "),
        (
            ".kcel.yaml",
            format!("{CONFIG}advice: {{allow: [unguarded-f^^]}}"),
            "unguarded-field",
            "deny: ",
        ),
        (".kcel.yaml", "^^".to_owned(), "apiVersion: ", "spec: "),
        (
            "a.yaml",
            object("example.com/v1", "Scaler", "a") + "spec:\n  target: a\n  ^^",
            "cooldown: ",
            "target: ",
        ),
    ] {
        let all = client.complete(name, &text);
        let has = |wanted| all.iter().any(|one| one == wanted);
        assert!(has(offered) && !has(absent), "{all:?} for {text}");
    }
}

#[test]
fn hover_tells_of_types_macros_and_keys() {
    let folder = Folder::new();
    let (mut client, crd) = (Client::start(&folder), folder.read("crd.yaml"));
    for (text, told) in [
        (crd.replace(RULE, "self.cool^^down > duration("), "```cel\nduration\n```"),
        (crd.replace(RULE, "se^^lf.minReplicas >"), "```cel\nobject\n```"),
        (crd.replace(RULE, "ha^^s(self.cooldown)"), "```cel\nhas("),
        (crd.replace(RULE, "self.target.starts^^With('a')"), "string.startsWith(string) -> bool"),
        (RULE_SET.replace("rules:", "ru^^les:"), "Expressions that must hold here."),
    ] {
        let hover = client.ask("hover", "new.yaml", &text);
        assert!(hover["contents"]["value"].as_str().unwrap_or_default().contains(told), "{hover}");
    }
}
