//! Stored formats keep working: the files in tests/version-1 are frozen.

use crate::support::{Folder, copy_tree, object, repository};

fn frozen() -> Folder {
    let folder = Folder::new();
    copy_tree(&repository().join("cli/tests/version-1"), folder.path());
    folder
}

#[test]
fn rule_sets_and_tests_of_version_1_give_the_same_answers() {
    frozen().run("test --kubernetes 1.34 shop.test.yaml").exits(0).prints("12 cases: 12 passed");
}

#[test]
fn a_later_version_is_refused_by_name() {
    for (file, complaint) in [
        ("rules/rule-sets.yaml", r#"expected kcel/v1, found "kcel/v2""#),
        ("shop.test.yaml", r#"is kcel/v1, not "kcel/v2""#),
    ] {
        let folder = frozen();
        folder.write(file, folder.read(file).replace("kcel/v1", "kcel/v2"));
        folder.run("test shop.test.yaml").exits(2).complains(complaint);
    }
}

#[test]
fn the_first_built_in_rule_sets_still_work() {
    let folder = frozen();
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    let arguments = "validate --no-built-in-rules --rules built-in -";
    folder.pipe(arguments, pod).exits(0);
    folder.pipe(arguments, pod.replace(", image: a", "")).exits(1).prints("image: Required value");
}

#[test]
fn a_configuration_of_version_1_means_the_same() {
    let folder = frozen();
    let scaler = folder.read("good.yaml");
    folder
        .write(".kcel.yaml", folder.read("config.yaml"))
        .write("r/a.yaml", scaler.clone() + "extra: 1\nextra: 2\n")
        .write("r/b.yaml", object("source.toolkit.fluxcd.io/v1", "GitRepository", "a"))
        .write("r/drafts/c.yaml", folder.read("bad.yaml"));
    let run = folder.run("validate --show-stored r").exits(0).prints(r#""namespace":"shop""#);
    run.prints("1 excluded").prints("1 allowed, 1 skipped; 1 warning");
    folder.write("r/d.yaml", format!("{scaler}---\n{}", scaler.replace("storefront", "other")));
    folder.run("validate r").exits(1).prints("1 piece of advice (1 denied)");

    folder.write(".kcel.yaml", folder.read("config.yaml").replace("kcel/v1", "kcel/v2"));
    folder.run("validate r").exits(2).complains(r#"is kcel/v1, not "kcel/v2""#);
}
