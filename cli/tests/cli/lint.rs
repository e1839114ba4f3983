use serde_json::json;

use crate::support::Folder;

/// A further field of `spec`, whose rule has no bound on its cost.
const UNBOUNDED: &str = "                tags:
                  type: array
                  items: {type: string}
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a == b))
                maxReplicas:
";

#[test]
fn a_good_crd_is_accepted_with_its_oldest_release() {
    let folder = Folder::new();
    folder
        .run("lint crd.yaml")
        .exits(0)
        .prints("scalers.example.com works on Kubernetes 1.31 or later");
    let run = folder.run("lint -o json crd.yaml good.yaml").exits(0);
    assert_eq!(run.each("/oldestRelease/release"), json!(["1.31", null]));
    assert_eq!(run.each("/skipped"), json!([null, true]));
    folder.run("lint good.yaml").exits(2).complains("use `kcel validate`");
}

#[test]
fn a_crd_that_a_later_release_refuses_is_told_its_last() {
    let folder = Folder::new();
    let crd = folder.read("crd.yaml");
    folder.write(
        "old.yaml",
        crd.replacen(
            "rule: self.",
            "rule: size([true, duration(self.minReplicas) > duration('1s')]) > 0 && self.",
            1,
        ),
    );
    folder.run("lint old.yaml").exits(0).prints("works on Kubernetes 1.31 to 1.36\n");
    folder.run("lint --kubernetes latest old.yaml").exits(1).prints("1 denied (Kubernetes 1.38)");
}

#[test]
fn people_see_the_marked_rule_and_tools_the_servers_dump() {
    let folder = Folder::new();
    folder
        .write("typo.yaml", folder.read("crd.yaml").replace("self.maxReplicas", "self.maxReplica"));
    let text = folder
        .run("lint typo.yaml")
        .exits(1)
        .prints("typo.yaml:44:")
        .prints("undefined field 'maxReplica'");
    assert!(!text.stdout.contains("\"Rule\""));
    folder.run("lint -o json typo.yaml").exits(1).prints(r#"{\"Rule\":"#);
    folder.run("validate typo.yaml good.yaml").exits(1).prints("typo.yaml:44:");
}

#[test]
fn costs_are_listed_with_a_bound_that_fits() {
    let folder = Folder::new();
    folder.write(
        "dear.yaml",
        folder.read("crd.yaml").replace("                maxReplicas:\n", UNBOUNDED),
    );
    folder
        .run("lint --cost dear.yaml")
        .exits(1)
        .prints("spec.tags: self.all(")
        .prints("help for line 38:")
        .prints("maxItems");
    let lines = folder.run("lint --cost -o json crd.yaml").exits(0).lines();
    let cost = &lines[0]["costs"][0];
    let totals =
        cost["rules"].as_array().unwrap().iter().map(|rule| rule["total"].as_u64().unwrap());
    assert_eq!((totals.len(), totals.sum()), (3, cost["total"].as_u64().unwrap()));
}
