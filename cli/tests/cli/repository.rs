//! A first run on a repository: what is passed over, and how the rest is told.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, Run, object, repository, scaler};

/// A fragment, which is denied if it is judged.
const PATCH: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";

fn config_map(name: &str) -> String {
    object("v1", "ConfigMap", name)
}

/// The files that were judged.
fn judged(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("validate -o json {arguments}")).each("/file")
}

#[test]
fn a_kustomization_and_what_it_names_are_passed_over() {
    let folder = Folder::new();
    let kustomization = "resources: [map.yaml]\npatches: [{path: patches/a.yaml}, {path: ../shared.yaml}]
patchesStrategicMerge: [./b.yaml, map.yaml]\nconfigMapGenerator: [{name: a, files: [key=c.yaml]}]\n";
    folder
        .write("r/app/kustomization.yaml", kustomization)
        .write("r/app/map.yaml", config_map("a"));
    for name in ["app/patches/a", "shared", "app/b", "app/c", "app/unnamed"] {
        folder.write(&format!("r/{name}.yaml"), PATCH);
    }
    assert_eq!(judged(&folder, "r"), json!(["r/app/map.yaml", "r/app/unnamed.yaml"]));
    let run = folder.run("validate r").prints("files passed over: 5 for kustomize (--verbose");
    run.prints("`kustomize build DIR | kcel validate -`");
    folder.run("validate -v r").prints("passed over r/app/b.yaml: for kustomize");
    folder
        .run("validate r/app/patches")
        .exits(2)
        .prints("1 for kustomize")
        .complains("no documents");
    folder.run("validate r/app/b.yaml").exits(1);
}

#[test]
fn a_flux_or_a_broken_kustomization_is_judged() {
    let folder = Folder::new();
    folder.write(
        "r/a/kustomization.yaml",
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a"),
    );
    folder.write("r/b/kustomization.yaml", "kind: Kustomization\nresources: [\n");
    folder.run("validate r").exits(1).prints("1 denied, 1 unreadable");
}

#[test]
fn of_a_chart_only_the_crds_and_other_manifests_count() {
    let folder = Folder::new();
    folder
        .write("r/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
        .write("r/values-prod.yaml", "kind: DaemonSet\n")
        .write("r/templates/deep/a.yaml", "apiVersion: v1\nkind: {{ .Values.kind }}\n")
        .write("r/crds/crd.yaml", folder.read("crd.yaml"))
        .write("r/examples/good.yaml", folder.read("good.yaml"));
    let run = folder.run("validate r").exits(0).prints("2 allowed").prints("3 of a Helm chart");
    run.prints("`helm template CHART | kcel validate -`");
    folder.run("validate --rules r bad.yaml").exits(1);
    // A rule in a template must not be lost without a word.
    folder
        .write("r/templates/b.yaml", "kind: ValidatingAdmissionPolicy\nspec: {{ .Values.spec }}\n");
    folder.run("validate --rules r bad.yaml").exits(2).complains("unrendered template");
}

#[test]
fn only_a_file_with_neither_key_is_no_manifest() {
    let folder = Folder::new();
    for (name, text) in [
        ("data.json", r#"{"products": [{"kind": "mug"}]}"#),
        ("comments.json", "{ // no JSON\n\"a\": }"),
        ("operations.yaml", "- {op: remove, path: /spec}\n"),
        ("placeholder.yaml", "# Written by a tool.\n"),
    ] {
        folder.write(&format!("r/{name}"), text);
    }
    folder.write("r/a.yaml", config_map("a"));
    folder.run("validate r").exits(0).prints("4 with no apiVersion or kind");
    folder.run("validate r/data.json").exits(1);
    for text in [
        "kind: ConfigMap\n",
        "apiVersion: v1\n",
        "ApiVersion: v1\nKind: ConfigMap\n",
        "- {apiVersion: v1, kind: ConfigMap}\n",
        "metadata: [\nkind: ConfigMap\n",
        &format!("a: 1\n---\n{}", config_map("b")),
    ] {
        folder.write("r/b.yaml", text).run("validate r").exits(1);
    }
}

/// A search may pass over what kubectl refuses only if that is no manifest at all.
#[test]
fn a_search_finds_the_files_of_the_corpus_however_they_are_saved() {
    let corpus = repository().join("corpus/yaml");
    let run = Folder::new().run(&format!("validate -v {}", corpus.display()));
    let passed_over = run.stdout.lines().filter_map(|line| line.strip_prefix("passed over "));
    let names: Vec<_> =
        passed_over.filter_map(|line| line.rsplit('/').next()?.split(':').next()).collect();
    assert_eq!(names, ["comments-only.yaml", "expected.json"]);
}

#[test]
fn what_git_ignores_is_passed_over() {
    let folder = Folder::new();
    folder
        .write(".gitignore", "build/\n*.local.yaml\n")
        .write("r/.gitignore", "!kept.local.yaml\n");
    for name in ["a", "a.local", "kept.local", "build/b", "build/forced"] {
        folder.write(&format!("r/{name}.yaml"), config_map("a"));
    }
    folder.git("init").git("add --force r/build/forced.yaml");
    assert_eq!(
        judged(&folder, "r"),
        json!(["r/a.yaml", "r/build/forced.yaml", "r/kept.local.yaml"])
    );
    folder.run("validate r").prints("2 in .gitignore");
    assert_eq!(judged(&folder, "r/build"), json!(["r/build/b.yaml", "r/build/forced.yaml"]));

    fs::remove_dir_all(folder.path().join(".git")).unwrap();
    folder.run("validate -v .").prints("passed over ./r/build/: in .gitignore");
}

#[test]
fn a_glob_excludes_from_folders_only() {
    let folder = Folder::new();
    folder.write("r/a.yaml", config_map("a")).write("r/drafts/b.yaml", PATCH);
    for glob in [
        "drafts",
        "drafts/",
        "b.*",
        "r/drafts/*.yaml",
        "./r/drafts",
        "drafts/b.yaml",
        "**/drafts/**",
    ] {
        folder.run(&format!("validate --exclude {glob} r")).exits(0).prints("1 excluded");
    }
    folder.run("validate --exclude draft r").exits(1);
    folder.run("validate --exclude b.yaml r/drafts/b.yaml").exits(1);
    folder.run("validate --exclude [a r").exits(2).complains("--exclude: ");
}

#[test]
fn skipped_kinds_are_counted_and_named() {
    let folder = Folder::new();
    for kind in ["Scaler", "example.com/Scaler", "example.com/v1/Scaler", "*.com/*"] {
        let run = folder.run(&format!("validate --skip-kind {kind} bad.yaml")).exits(0);
        run.prints("skipped: 1 Scaler\n1 document: 1 skipped");
    }
    folder.run("validate --skip-kind other.com/Scaler bad.yaml").exits(1);
    folder.run("validate --skip-kind A,B bad.yaml").exits(2).complains("expected one Kind");
    let run = folder.run("validate -o json --skip-kind Scaler bad.yaml");
    assert_eq!((run.each("/skipped"), run.each("/allowed")), (json!([true]), json!([true])));
    // A CRD that is skipped still gives its rules.
    folder
        .run("validate --skip-kind CustomResourceDefinition crd.yaml bad.yaml")
        .prints("must not be above");
}

fn stream(documents: impl Iterator<Item = String>) -> String {
    documents.collect::<Vec<_>>().join("---\n")
}

fn count(run: &Run, text: &str) -> usize {
    run.stdout.matches(text).count()
}

#[test]
fn an_unknown_kind_is_reported_once() {
    let folder = Folder::new();
    let of_kinds = |kinds: usize| {
        stream(
            (0..kinds * 5)
                .map(|n| object("a.io/v1", &format!("Kind{}", n % kinds), &format!("n{n}"))),
        )
    };
    for (action, status) in [("error", 1), ("warn", 0)] {
        let run =
            folder.pipe(&format!("validate --unknown-kinds {action} -"), of_kinds(2)).exits(status);
        assert_eq!(count(&run, "no matches for kind \"Kind1\""), 1);
        run.prints("5 documents are of this kind: <stdin>:6, <stdin>:14, <stdin>:22, ...");
    }

    let many = of_kinds(40) + "---\n" + &object("v1", "Deployment", "a");
    let run = folder.pipe("validate -", &many).exits(1).prints("41 kinds, in 201 documents");
    assert!(run.stdout.lines().count() < 20, "{}", run.stdout);
    assert!(run.stdout.lines().nth(1).unwrap().contains("apps"), "{}", run.stdout);
    run.prints("5 Kind0 in a.io/v1: <stdin>:2, ").prints("5 Kind39");
    assert_eq!(count(&folder.pipe("validate -v -", &many), "no matches for kind"), 201);
}

#[test]
fn a_long_run_of_one_error_is_folded_in_text_alone() {
    let folder = Folder::new();
    let bad = |count: usize| {
        stream((0..count).map(|n| scaler(&format!("n{n}"), "target: a, maxReplicas: 0")))
    };
    let text = folder.pipe("validate -r crd.yaml -", bad(3)).exits(1);
    assert_eq!((count(&text, "-->"), count(&text, "in all")), (3, 0));

    let long = bad(2000) + "---\n" + &config_map("A");
    let text =
        folder.pipe("validate -r crd.yaml -", &long).prints("2000 times in all: spec.minReplicas");
    assert_eq!(count(&text, "-->"), 2);
    text.prints("in ConfigMap A").prints("2001 denied");
    for form in ["json", "sarif", "github", "text --verbose"] {
        let run = folder.pipe(&format!("validate -r crd.yaml -o {form} -"), bad(10));
        assert_eq!(count(&run, "must not be above"), 10, "{form}");
    }
}

#[test]
fn an_error_at_a_variable_says_so() {
    let folder = Folder::new();
    let note = "has not been substituted";
    let yaml = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${APP:=a}\n  namespace: B\n  labels:\n    a: ${B}\n";
    let run = folder.pipe("validate -", yaml).exits(1).prints("${APP:=a} has not been substituted");
    assert_eq!((count(&run, "error["), count(&run, note)), (3, 2));
    let errors = &folder.pipe("validate -o json -", yaml).each("/errors")[0];
    let marked = errors.as_array().unwrap().iter().filter(|error| error["unsubstituted"] == true);
    assert_eq!(marked.count(), 2);
    folder
        .pipe("validate -r crd.yaml -", scaler("a", "target: a, maxReplicas: '${N}'"))
        .prints(note);

    let secret = object("v1", "Secret", "a") + "data:\n  a: x${hunter2}\n";
    let run = folder.pipe("validate -", secret).prints("a variable has not been substituted");
    assert_eq!(count(&run, "hunter2"), 0);
}

#[test]
fn the_output_of_helm_names_its_templates() {
    let folder = Folder::new();
    let yaml = format!(
        "---\n# Source: shop/templates/a.yaml\n{}---\n# Source: shop/charts/db/templates/b.yaml\n{}---\n# Source: hunter2\n{}",
        config_map("A"),
        object("v1", "Secret", "B"),
        object("v1", "Secret", "C")
    );
    folder.pipe("validate -", &yaml).prints("= template: shop/templates/a.yaml");
    folder.pipe("validate -o github -", &yaml).prints("%0Atemplate: shop/templates/a.yaml");
    let templates = folder.pipe("validate -o json -", &yaml).each("/template");
    assert_eq!(
        templates,
        json!(["shop/templates/a.yaml", "shop/charts/db/templates/b.yaml", null])
    );
}

#[test]
fn an_object_that_a_stream_has_twice_gets_advice_if_it_differs() {
    let folder = Folder::new();
    let other = config_map("a") + "data: {a: b}\n";
    // Far enough apart to be read by different threads.
    let between = stream((0..6000).map(|n| config_map(&format!("n{n}"))));
    let run = folder
        .pipe("validate -o json -", stream([config_map("a"), between, other.clone()].into_iter()));
    let advised: Vec<_> =
        run.exits(0).lines().into_iter().filter_map(|line| line.get("advice").cloned()).collect();
    assert_eq!(advised.len(), 1);
    assert_eq!(advised[0][0]["code"], "duplicate-object");
    assert!(advised[0][0]["message"].as_str().unwrap().ends_with("also at line 1"));

    folder
        .write("same.yaml", stream([config_map("a"), config_map("a")].into_iter()))
        .write("other.yaml", other);
    folder.run("validate --deny-advice same.yaml other.yaml").exits(0);
}
