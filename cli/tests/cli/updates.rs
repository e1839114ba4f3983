//! `--old` and `--old-ref`.

use std::fs;

use crate::support::{Folder, Run, scaler};

const VALIDATE: &str = "validate -r crd.yaml --old-ref main";

fn shop(target: &str) -> String {
    scaler("shop", &format!("target: {target}, maxReplicas: 3"))
}

/// A repository whose branch `main` has these files too.
fn committed(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    ["good.yaml", "bad.yaml"]
        .iter()
        .for_each(|name| fs::remove_file(folder.path().join(name)).unwrap());
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    folder.git("init --initial-branch main").git("add .").git("commit --message first");
    folder
}

#[test]
fn a_change_is_judged_as_an_update_wherever_the_object_has_moved() {
    let folder = committed(&[("a/shop.yaml", &shop("one"))]);
    folder.run(&format!("{VALIDATE} --deny-advice a")).exits(0);
    folder.write("a/shop.yaml", shop("two"));
    folder.run("validate -r crd.yaml a").exits(0);
    folder.run(&format!("{VALIDATE} a")).exits(1).prints("is immutable");
    folder.pipe(&format!("{VALIDATE} -"), shop("two")).exits(1);

    fs::remove_dir_all(folder.path().join("a")).unwrap();
    folder.write(
        "b/all.yaml",
        format!("{}---\n{}", scaler("new", "target: a, maxReplicas: 1"), shop("two")),
    );
    folder.run(&format!("{VALIDATE} b")).exits(1).prints("1 allowed, 1 denied");
    let mut below = folder.command("validate -r ../crd.yaml --old-ref HEAD all.yaml");
    Run::of(below.current_dir(folder.path().join("b")), b"").exits(1).prints("is immutable");
}

#[test]
fn ratcheting_forgives_what_has_not_changed() {
    let short = |most| scaler("shop", &format!("target: a, cooldown: 1s, maxReplicas: {most}"));
    let folder = committed(&[("a.yaml", &short(1))]);
    folder.write("a.yaml", short(2));
    folder.run("validate -r crd.yaml a.yaml").exits(1);
    folder.run(&format!("{VALIDATE} a.yaml")).exits(0);
}

#[test]
fn each_cluster_has_its_own_old_object() {
    let folder =
        committed(&[("production/a.yaml", &shop("one")), ("staging/a.yaml", &shop("two"))]);
    folder.run(&format!("{VALIDATE} --deny-advice production staging")).exits(0);
    folder.write("third/a.yaml", shop("three"));
    folder
        .run(&format!("{VALIDATE} third"))
        .exits(0)
        .complains("a copy in another folder was judged as new");
    folder.write("production/b.yaml", shop("two"));
    folder.run(&format!("{VALIDATE} production/b.yaml")).exits(1);
}

#[test]
fn a_patch_or_a_broken_file_of_the_revision_is_no_old_object() {
    let patch = scaler("shop", "target: patched");
    let folder = committed(&[
        ("a/kustomization.yaml", "patches: [{path: patch.yaml}]\n"),
        ("a/patch.yaml", &patch),
        ("a/shop.yaml", "apiVersion: [\n"),
        ("elsewhere.yaml", "apiVersion: [\n"),
    ]);
    let run = folder.write("a/shop.yaml", shop("one")).run(&format!("{VALIDATE} a")).exits(0);
    run.prints("1 piece of advice").complains("main:a/shop.yaml:1:");
}

#[test]
fn a_revision_that_cannot_be_read_stops_the_run() {
    Folder::new()
        .run(&format!("{VALIDATE} good.yaml"))
        .exits(2)
        .complains("needs a git repository");
    let folder = committed(&[]);
    for revision in ["other", "--help"] {
        let run = folder.run(&format!("validate --old-ref={revision} crd.yaml"));
        run.exits(2).complains(&format!("cannot read the revision \"{revision}\""));
    }
    let mut without_git = folder.command(&format!("{VALIDATE} crd.yaml"));
    Run::of(without_git.env("PATH", ""), b"").exits(2).complains("cannot run git");
    folder
        .run(&format!("{VALIDATE} --old crd.yaml crd.yaml"))
        .exits(2)
        .complains("cannot be used with");
}

#[test]
fn lint_takes_the_old_crd_from_a_revision() {
    let folder = committed(&[]);
    folder.write("crd.yaml", folder.read("crd.yaml").replace("Namespaced", "Cluster"));
    folder.run("lint crd.yaml").exits(0);
    folder.run("lint --old-ref main crd.yaml").exits(1).prints("spec.scope");
}

#[test]
fn old_objects_come_from_folders_and_from_several_paths() {
    let folder = Folder::new();
    for (cluster, target) in [("production", "one"), ("staging", "two")] {
        for side in ["before", "after"] {
            folder.write(&format!("{side}/{cluster}/a.yaml"), shop(target));
        }
    }
    folder.write("before/values.yaml", "- no manifest\n");
    folder.run("validate -r crd.yaml --old before after").exits(0).prints("2 allowed");
    folder.write("other.yaml", scaler("other", "target: a, maxReplicas: 1"));
    let changed =
        format!("{}---\n{}", shop("three"), folder.read("other.yaml").replace(": a,", ": b,"));
    folder
        .pipe("validate -r crd.yaml --old before --old other.yaml -", changed)
        .exits(1)
        .prints("2 denied");
}
