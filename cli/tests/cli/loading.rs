//! Which documents count as rules, and what is said when one would be lost.

use serde_json::json;

use crate::support::{Folder, copy_tree, repository, scaler};

/// A folder that also has the files of one folder under tests/faults.
fn with_fault(name: &str) -> Folder {
    let folder = Folder::new();
    copy_tree(&repository().join("cli/tests/faults").join(name), &folder.path().join(name));
    folder
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples/policy").join(name)).unwrap()
}

/// The policy, binding, Namespace and parameters of examples/policy, and the Deployment they deny.
fn policy_documents() -> Vec<String> {
    let all = format!("{}---\n{}", example("policy.yaml"), example("deployment.yaml"));
    all.split("---\n").map(str::to_owned).collect()
}

const DENIAL: &str = "denied request: at most 3 replicas";
const ACCOUNT: &str = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}\n";
const RULE_SET: &str = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: a}, spec: \
    {targets: [{kind: ServiceAccount}], rules: [{rule: 'false', message: no accounts}]}}\n";
const SUITE: &str = "{apiVersion: kcel/v1, kind: RuleTest, rules: [RULES], \
    cases: [{name: good, object: good.yaml, expect: {errors: []}}]}";

#[test]
fn a_policy_among_the_files_applies() {
    let run = with_fault("policy-in-tree").run("validate policy-in-tree").exits(1);
    run.prints("'team' with binding 'team' denied request").prints("2 allowed, 1 denied");
}

#[test]
fn a_namespace_among_the_files_exists() {
    let arguments = "validate -r namespace-in-tree/policy.yaml namespace-in-tree/objects.yaml";
    with_fault("namespace-in-tree")
        .run(arguments)
        .exits(0)
        .prints("2 documents: 2 allowed (Kubernetes 1.34)\n");
}

#[test]
fn each_part_of_a_policy_counts_wherever_it_stands() {
    let (folder, mut documents) = (Folder::new(), policy_documents());
    for _ in 0..documents.len() {
        documents.rotate_left(1);
        folder.pipe("validate -", documents.join("---\n")).exits(1).prints(DENIAL);
    }
    for cut in 1..documents.len() {
        folder.write("rules.yaml", documents[..cut].join("---\n"));
        let run = folder.pipe("validate -r rules.yaml -", documents[cut..].join("---\n"));
        assert_eq!(run.exits(1).prints(DENIAL).stderr, "");
    }
}

#[test]
fn parameters_among_the_files_are_found_by_label_and_in_the_given_namespace() {
    let stream = policy_documents().join("---\n");
    let by_label = stream
        .replace("paramRef: {name: limits,", "paramRef: {selector: {matchLabels: {a: b}},")
        .replace("{name: limits, namespace: shop}", "{name: limits, labels: {a: b}}");
    let folder = Folder::new();
    folder.pipe("validate -n shop -", &by_label).exits(1).prints(DENIAL);
    folder.pipe("validate -", &by_label).exits(1).prints("no params found");
}

#[test]
fn the_files_replace_what_the_rules_gave_and_say_so() {
    let (folder, documents) = (Folder::new(), policy_documents());
    folder.write("rules.yaml", example("policy.yaml"));
    let lax = format!("{}---\n{}", documents[3].replace("\"3\"", "\"99\""), documents[4]);
    let run = folder.pipe("validate -r rules.yaml -", lax).exits(0);
    run.complains("this ConfigMap replaces a different one at rules.yaml");
}

#[test]
fn a_policy_among_the_files_is_never_left_out_in_silence() {
    let (folder, stream) = (Folder::new(), policy_documents().join("---\n"));
    let broken = stream.replace("<= int(", "<= itn(");
    folder.pipe("validate -", broken).exits(1).prints("undeclared reference to 'itn'");
    let stray = stream.replace("  paramKind:", "  colour: red\n  paramKind:");
    folder.pipe("validate --unknown-fields=warn -", stray).exits(1).prints(DENIAL);
    let unnamed = stream.replace("  name: in-test", "  generateName: in-test-");
    folder.pipe("validate -", unnamed).complains("ValidatingAdmissionPolicyBinding is not applied");
}

#[test]
fn a_rule_set_among_the_files_applies_once() {
    let folder = Folder::new();
    folder.write("account.yaml", ACCOUNT).write("set.yaml", RULE_SET);
    for rules in ["", "-r set.yaml"] {
        let run = folder.run(&format!("validate -o json {rules} account.yaml set.yaml")).exits(1);
        assert_eq!(run.stdout.matches("no accounts").count(), 1, "{}", run.stdout);
    }
    folder.write("set.yaml", RULE_SET.replace("'false'", "self.nmae"));
    folder.run("validate account.yaml set.yaml").exits(1).prints("undefined field 'nmae'");
}

#[test]
fn no_policy_judges_a_rule_set() {
    let folder = with_fault("wildcard-policy");
    folder.write("set.yaml", RULE_SET.replace("name: a", "name: tmp-a"));
    folder.run("validate wildcard-policy/policy.yaml set.yaml").exits(0);
}

/// Each command that loads rules, with `RULES` for their path. `serve` is tested with the webhook.
fn loaders(folder: &Folder, rules: &str) -> [String; 4] {
    folder.write("a.test.yaml", SUITE.replace("RULES", rules)).write(
        "set.yaml",
        "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: a}, \
         spec: {targets: [{group: example.com, kind: Scaler}]}}",
    );
    [
        "validate -r RULES good.yaml",
        "lint -r RULES set.yaml",
        "test a.test.yaml",
        "repl -r RULES good.yaml",
    ]
    .map(|command| command.replace("RULES", rules))
}

#[test]
fn rules_may_be_an_ordinary_folder() {
    let folder = Folder::new();
    folder
        .write("release/all.yaml", format!("{ACCOUNT}---\n{}", folder.read("crd.yaml")))
        .write("release/kustomization.yaml", "resources: [all.yaml]\ncomponents: [a]\n")
        .write("release/patch.yaml", "- {op: remove, path: /spec}\n")
        .write("release/other.yaml", "{apiVersion: mail.example.com/v1, kind: RuleSet}")
        .write("release/b.test.yaml", SUITE);
    for command in loaders(&folder, "release") {
        assert_eq!(folder.run(&command).exits(0).stderr, "", "{command}");
    }
    folder.run("validate -r release bad.yaml").exits(1).prints("must not be above");
}

#[test]
fn each_path_must_give_some_rules() {
    let folder = Folder::new();
    folder.write("none/account.yaml", ACCOUNT).write("empty.yaml", "");
    for command in loaders(&folder, "none") {
        folder.run(&command).exits(2).complains("no rules found in none");
    }
    let run = folder.run("validate -r crd.yaml -r empty.yaml good.yaml");
    run.exits(2).complains("no rules found in empty.yaml");
}

#[test]
fn rules_with_a_slip_in_their_type_are_not_passed_over() {
    let (folder, policy) = (Folder::new(), example("policy.yaml"));
    for (slip, complaint) in [
        (policy.replace("PolicyBinding", "PolicyBindng"), "no matches for kind"),
        (
            policy.replacen(".k8s.io/v1", "/v1", 1),
            "has the apiVersion admissionregistration.k8s.io",
        ),
        (policy.replacen("apiVersion", "apiversion", 1), "apiVersion not set"),
        (policy.replacen("kind", "knid", 1), "kind not set"),
        (RULE_SET.replace("kcel/v1", "kcel.io/v1"), "has the apiVersion kcel/v1"),
        (RULE_SET.replace("RuleSet", "Ruleset"), "no matches for kind"),
        (format!("- {RULE_SET}"), "expected an object"),
    ] {
        folder.write("rules/crd.yaml", folder.read("crd.yaml")).write("rules/slip.yaml", slip);
        folder.run("validate -r rules good.yaml").exits(2).complains(complaint);
    }
}

#[test]
fn a_wildcard_does_not_make_a_kind_known() {
    let folder = with_fault("wildcard-policy");
    let command = "validate -o json -r wildcard-policy/policy.yaml";
    let with = folder.run(&format!("{command} wildcard-policy/objects.yaml")).exits(1);
    assert_eq!(with.each("/status/code"), json!([404, 404, 404]));
    assert_eq!(with.stdout, folder.run("validate -o json wildcard-policy/objects.yaml").stdout);

    // Where such kinds are let through, the policy still judges them.
    let objects = folder.read("wildcard-policy/objects.yaml").replacen("name: a", "name: tmp-a", 1);
    let run = folder.pipe(&format!("{command} --unknown-kinds=ignore -"), objects).exits(1);
    assert_eq!(run.each("/skipped"), json!([null, true, true]));

    let policy = folder.read("wildcard-policy/policy.yaml");
    for (field, name) in [("apiGroups", "cert-manger.io"), ("resources", "certificates")] {
        let named = policy.replace(&format!("{field}: [\"*\"]"), &format!("{field}: [{name}]"));
        folder.write("wildcard-policy/policy.yaml", named);
        let run = folder.run(&format!("{command} wildcard-policy/objects.yaml"));
        assert_eq!(run.each("/allowed"), json!([false, false, true]));
    }
}

#[test]
fn a_crd_with_an_unknown_keyword_does_not_load() {
    let folder = with_fault("misspelt-keyword");
    let command = "validate -r misspelt-keyword/crd.yaml misspelt-keyword/object.yaml";
    let run = folder.run(command).exits(2).prints("1 denied").complains("crd.yaml:27:19");
    run.complains("did you mean `x-kubernetes-validations`?");
    folder.run(&format!("{command} --unknown-fields=warn")).exits(0).complains("unknown field");
    assert_eq!(folder.run(&format!("{command} --unknown-fields=ignore")).exits(0).stderr, "");

    for command in loaders(&folder, "misspelt-keyword/crd.yaml") {
        // The REPL stays open, so that the CRD can be mended.
        let status = if command.starts_with("repl") { 0 } else { 2 };
        folder.run(&command).exits(status).complains("x-kubernetes-validation\"");
        folder.run(&format!("{command} --unknown-fields=warn")).exits(0);
    }
}

#[test]
fn a_crd_is_checked_only_when_its_kind_comes() {
    let run =
        with_fault("misspelt-keyword").pipe("validate -r misspelt-keyword/crd.yaml -", ACCOUNT);
    assert_eq!(run.exits(0).stderr, "");
}

#[test]
fn a_keyword_that_the_server_drops_gets_advice() {
    let folder = Folder::new();
    let list =
        "ports: {type: array, items: {type: integer, minimun: 1}}\n                maxReplicas:\n";
    folder.write("crd.yaml", folder.read("crd.yaml").replace("maxReplicas:\n", list));
    let run = folder.run("validate -r crd.yaml good.yaml").exits(0);
    run.complains("unknown field \"minimun\", which the server drops");
}

#[test]
fn a_resource_that_its_group_lacks_gets_advice() {
    let folder = Folder::new();
    let path = repository().join("cli/tests/faults/singular-resource.yaml");
    let singular = std::fs::read_to_string(path).unwrap();
    let advice = "`deployment` matches no resource";
    folder.pipe("lint -", &singular).exits(0).prints(advice).prints("did you mean `deployments`?");
    folder.pipe("validate -r - -r crd.yaml good.yaml", &singular).exits(0).complains(advice);

    let lint = |groups: &str, resource: &str| {
        let policy = singular.replace("[apps]", groups).replace("[deployment]", resource);
        folder.pipe("lint --deny-advice -r crd.yaml -", policy)
    };
    lint("[example.com]", "[scaler/status]").exits(1).prints("did you mean `scalers`?");
    lint("[batch]", "[deployments]").exits(1).prints("is in the group \"apps\"");
    lint("[batch, apps]", "[deployments/scale, jobs]").exits(0);
    lint("[apps, other.io]", "[deployment]").exits(0);
    lint("[apps]", "['*']").exits(0);
}

#[test]
fn an_old_object_in_another_namespace_gets_advice() {
    let folder = with_fault("partial-old");
    let command =
        "validate -r partial-old/crd.yaml --old partial-old/old.yaml partial-old/new.yaml";
    let run = folder.run(command).exits(0).complains("old.yaml:5:14").prints("1 piece of advice");
    run.complains("the old Scaler \"shop\" is in another namespace, \"prod\"");

    // One that has its own update is no near miss of a new namesake.
    let both = folder.read("partial-old/old.yaml")
        + "---\n"
        + &scaler("shop", "target: a, maxReplicas: 1");
    assert_eq!(folder.write("partial-old/new.yaml", both).run(command).exits(0).stderr, "");
}

#[test]
fn an_empty_input_among_several_gets_advice() {
    let folder = Folder::new();
    folder.write("failed.yaml", "# Source: chart\n---\n").write("none/notes.txt", "");
    for (input, name) in [("failed.yaml", "failed.yaml"), ("-", "<stdin>"), ("none", "none")] {
        for command in ["validate", "lint"] {
            let run = folder.run(&format!("{command} --deny-advice crd.yaml {input}")).exits(1);
            assert_eq!(
                run.complains(&format!("{name} is empty")).stderr.matches("is empty").count(),
                1
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_cannot_be_followed_is_status_2_whatever_its_name() {
    for (link, target, status) in
        [("prod", "gone", 2), ("self", "self", 2), (".#a.yaml", "gone", 0)]
    {
        let folder = Folder::new();
        folder.write("in/crd.yaml", folder.read("crd.yaml"));
        std::os::unix::fs::symlink(target, folder.path().join("in").join(link)).unwrap();
        for command in ["validate in", "validate -r in good.yaml"] {
            let run = folder.run(command).exits(status);
            assert_eq!(run.stderr.contains(&format!("cannot read in/{link}")), status == 2);
        }
    }
}

#[test]
fn a_rule_sets_transition_checks_hold_or_say_that_they_cannot() {
    let folder = with_fault("rule-set-transitions");
    let run = |arguments: &str| folder.run(&arguments.replace('@', "rule-set-transitions/"));
    run("validate -r @crd.yaml -r @rules.yaml --old @old.yaml @new.yaml")
        .exits(1)
        .prints("spec.net.cidr: Invalid value: null: field is immutable")
        .complains("this check never runs: the items of `spec.disks` are not paired");
    let lint = run("lint -r @crd.yaml @rules.yaml").exits(1);
    lint.prints("rules.yaml:7:").prints("rules.yaml:8:").prints("this check never runs");
}

#[test]
fn a_rule_sets_default_is_its_own_and_heeds_when() {
    let folder = with_fault("rule-set-default");
    let run = |arguments: &str| folder.run(&arguments.replace('@', "rule-set-default/"));
    run("validate -r @crd.yaml -r @rules.yaml @box.yaml")
        .exits(1)
        .prints("spec.locked: Required value");
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}";
    folder.pipe("validate -r rule-set-default/when-false.yaml -", map).exits(0);
}

#[test]
fn a_namespace_among_the_inputs_applies_pod_security_wherever_it_stands() {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}";
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {hostPID: true, containers: [{name: a, image: a}]}}";
    let (folder, both) = (Folder::new(), format!("{pod}\n---\n{namespace}\n"));
    folder.pipe("validate -", &both).exits(1).prints("violates PodSecurity \"baseline:latest\"");
    folder.pipe("validate --no-built-in-rules -", &both).exits(0);
    folder.pipe("validate -", pod).exits(0);
}
