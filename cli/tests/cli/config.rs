//! `.kcel.yaml`.

use serde_json::json;

use crate::support::{Folder, Run, copy_tree, object, repository};

fn with(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.write(".kcel.yaml", format!("apiVersion: kcel/v1\nkind: Config\n{settings}\n"));
    folder
}

#[test]
fn it_is_found_from_below_and_its_paths_are_its_own() {
    let folder = with("rules: [crd.yaml]\nexclude: [/a/b/draft.yaml]");
    folder
        .write("a/b/good.yaml", folder.read("good.yaml"))
        .write("a/b/draft.yaml", folder.read("bad.yaml"));
    let below =
        |arguments| Run::of(folder.command(arguments).current_dir(folder.path().join("a/b")), b"");
    below("validate .").exits(0).prints("1 allowed").prints("1 excluded");
    below("validate draft.yaml").exits(1).prints("from: ../../crd.yaml");
    below("validate --no-config good.yaml").exits(1).prints("no matches for kind");
    folder.write("a/.kcel.yaml", "{apiVersion: kcel/v1, kind: Config, skipKinds: [Scaler]}");
    below("validate .").exits(0).prints("2 skipped");
    below("validate --config ../../.kcel.yaml .").exits(0).prints("1 allowed");
}

#[test]
fn a_flag_goes_before_a_key_and_adds_to_a_list() {
    let folder = with("kubernetes: 1.31\nunknownKinds: ignore\nskipKinds: [A]\nnamespace: shop");
    folder
        .write("semver.yaml", folder.read("crd.yaml").replace("self == oldSelf", "isSemver(self)"));
    folder.run("lint semver.yaml").exits(1);
    folder.run("lint --kubernetes 1.34 semver.yaml").exits(0);
    let kinds = [object("a.io/v1", "A", "a"), object("a.io/v1", "B", "a")].join("---\n");
    folder.pipe("validate -", &kinds).exits(0);
    folder.pipe("validate --unknown-kinds error -", &kinds).exits(1);
    folder.pipe("validate --unknown-kinds error --skip-kind B -", &kinds).exits(0);
    for (flag, namespace) in [("", "shop"), ("-n default", "default")] {
        let run =
            folder.run(&format!("validate -r crd.yaml -o json --show-stored {flag} good.yaml"));
        assert_eq!(run.each("/stored/metadata/namespace"), json!([namespace]));
    }
}

#[test]
fn single_kinds_of_advice_are_allowed_or_denied() {
    let repeated_key = object("v1", "ConfigMap", "a") + "data: {a: b, a: c}\n";
    for (settings, flags, status, is_shown) in [
        ("", "", 0, true),
        ("", "--deny lost-text", 1, true),
        ("advice: {deny: [lost-text]}", "", 1, true),
        ("advice: {deny: [empty-input]}", "", 0, true),
        ("advice: {deny: [lost-text]}", "--allow lost-text", 0, false),
        ("advice: {allow: [lost-text]}", "--deny lost-text", 1, true),
        ("denyAdvice: true", "", 1, true),
        ("denyAdvice: true\nadvice: {allow: [lost-text]}", "", 0, false),
    ] {
        let folder = with(settings);
        for form in ["text", "json", "sarif", "junit", "github"] {
            let run =
                folder.pipe(&format!("validate -o {form} {flags} -"), &repeated_key).exits(status);
            assert_eq!(run.stdout.contains("duplicate key"), is_shown, "{settings} {flags} {form}");
            assert_eq!(run.stdout.contains("<failure"), form == "junit" && status == 1);
        }
    }
    with("")
        .run("validate --deny lost good.yaml")
        .exits(2)
        .complains("no advice has the code \"lost\"");
}

#[test]
fn a_mistake_in_it_stops_the_run_and_is_located() {
    for (settings, complaint, place) in [
        ("skipKind: [A]", "unknown field `skipKind`", "3:1"),
        ("advice: {alow: []}", "unknown field `alow`", "3:10"),
        ("advice: {deny: [addition, nothing]}", "no advice has the code", "3:27"),
        ("exclude: drafts", "expected a sequence", "3:10"),
        ("exclude: [a, '[b']", "unclosed character class", "3:14"),
        ("skipKinds: [A, B.example.com]", "expected one Kind", "3:16"),
        ("kubernetes: 1.30", "1.30", "3:13"),
        ("unknownKinds: skip", "unknown variant `skip`", "3:15"),
        ("rules: [missing]", "cannot read missing", "3:9"),
        ("rules: []\nrules: []", "duplicate key", "4:1"),
        ("---\nrules: []", "is one document", "4:1"),
    ] {
        for command in ["validate good.yaml", "lint crd.yaml", "test"] {
            with(settings)
                .run(command)
                .exits(2)
                .complains(complaint)
                .complains(&format!(".kcel.yaml:{place}"));
        }
    }
    let folder = Folder::new();
    folder
        .write(".kcel.yaml", "")
        .run("validate good.yaml")
        .exits(2)
        .complains(".kcel.yaml is empty");
}

#[test]
fn tests_heed_it_too() {
    let folder = with("exclude: [drafts]");
    copy_tree(&repository().join("examples/tests"), &folder.path().join("tests"));
    copy_tree(&repository().join("examples/quickstart"), &folder.path().join("quickstart"));
    folder.write("drafts/a.yaml", "apiVersion: kcel/v1\nkind: RuleTest\n");
    let run = folder.run("test drafts tests/scaler.test.yaml").exits(2);
    run.complains("missing field `cases`");
    let only_scaler = "--exclude *.test.yaml --exclude !scaler.test.yaml";
    folder.run(&format!("test {only_scaler}")).exits(0).prints(" passed").prints(" excluded");
    let run =
        folder.run(&format!("test {only_scaler} --skip-kind Scaler")).exits(0).prints(" Scaler\n");
    assert!(!run.stdout.lines().last().unwrap().contains("passed"), "{}", run.stdout);
}
