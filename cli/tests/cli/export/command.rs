//! What `kcel export` prints, refuses and checks.

use crate::support::{Folder, Run, copy_tree, repository};

fn rule_set(kind: &str, block: &str) -> String {
    format!(
        "apiVersion: kcel/v1\nkind: RuleSet\nmetadata: {{name: ours}}\nspec:\n  targets: [{kind}]\n{block}\n"
    )
}

fn for_scalers(block: &str) -> Folder {
    let folder = Folder::new();
    folder.write("rules.yaml", rule_set("{group: example.com, kind: Scaler}", block));
    folder
}

#[test]
fn what_has_no_stock_form_is_refused_at_its_line() {
    let on_target = |block: &str| format!("  fields:\n    spec.target:\n      {block}");
    for (block, place, reason) in [
        (on_target("rules: [{rule: \"self != '' && base64.decode(self) != b''\"}]"), "8:37", "`base64.decode`"),
        (on_target("format: cronSchedule"), "8:15", "cronSchedule"),
        (on_target("expression: matchCondition"), "8:19", "cannot compile an expression"),
        (on_target("default: web"), "8:16", "came in Kubernetes 1.36"),
        (on_target("relax: [enum, required]").replace(".target", ""), "8:7", "CRD"),
        ("  scope: Cluster".to_owned(), "6:10", "only its CRD sets the scope"),
        ("  nameFormat: pathSegmentName".to_owned(), "6:15", "also holds this kind's names"),
        (
            "  variables: {v: 'json.validate(self.spec.target)'}\n  rules: [{rule: '!variables.v.hasValue()'}]".to_owned(),
            "6:19",
            "it is needed at rules.yaml:7",
        ),
    ] {
        let run = for_scalers(&block).run("export --rules crd.yaml rules.yaml").exits(1);
        assert_eq!(run.stdout, "");
        run.complains("error[needs-webhook]").complains(&format!("rules.yaml:{place}")).complains(reason);
    }
}

#[test]
fn a_refusal_names_the_release_that_has_a_form() {
    let folder = for_scalers("  rules: [{rule: \"path.isWithin(self.spec.target, '/srv')\"}]");
    folder.run("export --kubernetes 1.32 --rules crd.yaml rules.yaml").exits(1).complains("1.33");
    folder.run("export --kubernetes 1.33 --rules crd.yaml rules.yaml").exits(0);
}

#[test]
fn a_partial_export_lists_what_it_leaves_out() {
    let folder = for_scalers("  fields:\n    spec.target: {format: timeZone, maxLength: 9}");
    folder
        .run("export --rules crd.yaml rules.yaml")
        .exits(1)
        .complains("--partial exports the rest");
    let partial = "export --partial --rules crd.yaml rules.yaml";
    let run = folder
        .run(partial)
        .exits(0)
        .complains("advice[needs-webhook]")
        .complains("rules.yaml:7:27");
    folder.write("stock.yaml", run.stdout);
    folder.run("validate --rules crd.yaml --rules stock.yaml good.yaml").exits(1).prints("9 bytes");
    folder.run(&format!("{partial} --deny needs-webhook")).exits(1);
}

#[test]
fn a_stale_export_fails_the_check() {
    let folder = for_scalers("  fields:\n    spec.target: {format: portName}");
    let export = "export --rules crd.yaml rules.yaml";
    let stock = folder.run(export).exits(0).stdout;
    assert_eq!(folder.run(export).stdout, stock);
    let check =
        |text: &str| folder.write("stock.yaml", text).run(&format!("{export} --check stock.yaml"));
    assert_eq!(check(&stock).exits(0).stdout, "");
    check(&format!("\u{feff}# A licence\n{stock}").replace('\n', "\r\n")).exits(0);
    check(&stock.replace("Deny", "Warn")).exits(1).complains("stock.yaml is stale");
    check(stock.rsplit_once("---").unwrap().0)
        .exits(1)
        .complains("lacks the ValidatingAdmissionPolicyBinding");
    folder.run(&format!("{export} --check missing.yaml")).exits(2).complains("missing.yaml");
}

#[test]
fn a_stock_crd_or_policy_stays_as_it_is() {
    let folder = Folder::new();
    for path in ["examples/quickstart/crd.yaml", "examples/mutation/policy.yaml"] {
        folder.write("stock.yaml", std::fs::read(repository().join(path)).unwrap());
        folder.run("export --kubernetes 1.36 stock.yaml --check stock.yaml").exits(0);
    }
}

#[test]
fn a_policy_with_additions_keeps_its_shape() {
    let folder = Folder::new();
    let policy =
        std::fs::read_to_string(repository().join("examples/mutation/policy.yaml")).unwrap();
    folder.write("policy.yaml", policy.replace("value: 2", "value: math.greatest(1, 2)"));
    let run = folder
        .run("export --kubernetes 1.36 policy.yaml")
        .exits(0)
        .prints("kind: MutatingAdmissionPolicyBinding");
    assert!(!run.stdout.contains("math."), "{}", run.stdout);
    folder.write("stock.yaml", run.stdout).run("lint --kubernetes 1.36 stock.yaml").exits(0);
}

#[test]
fn a_rule_over_budget_is_shown_at_its_source_with_bounds_that_fit() {
    let folder = for_scalers("  fields:\n    spec.tags: {unique: true}");
    let with_tags = |bounds: &str| {
        let tags = format!(
            "                tags: {{type: array, items: {{type: integer}}{bounds}}}\n                target:"
        );
        let crd = Folder::new().read("crd.yaml").replacen("                target:", &tags, 1);
        folder.write("crd.yaml", crd).run("export --into-crds crd.yaml rules.yaml")
    };
    let run = with_tags("").exits(1).complains("rules.yaml:7:").complains("its stock form is: ");
    let bound = run
        .stderr
        .split("maxItems: ")
        .nth(1)
        .unwrap()
        .split(|it: char| !it.is_ascii_digit())
        .next();
    with_tags(&format!(", maxItems: {}", bound.unwrap())).exits(0);
}

#[test]
fn the_size_from_which_a_policy_may_meet_the_cost_limit_is_given() {
    let folder = Folder::new();
    folder.write(
        "rules.yaml",
        rule_set("{kind: Pod}", "  fields:\n    spec.containers: {unique: image}"),
    );
    folder
        .run("export rules.yaml")
        .exits(0)
        .complains("advice[cost-limit]")
        .complains("in spec.containers");
}

#[test]
fn a_rule_that_reads_a_stored_default_gets_advice() {
    let folder = for_scalers("  fields:\n    spec.target: {default: web, immutable: true}");
    let export = "export --kubernetes 1.36 rules.yaml";
    folder.run(&format!("{export} --rules crd.yaml")).exits(0).complains("advice[stored-default]");
    assert_eq!(folder.run(&format!("{export} --into-crds crd.yaml")).exits(0).stderr, "");
}

#[test]
fn a_policy_does_not_compare_a_set_as_a_list() {
    let folder = Folder::new();
    let crd = repository().join("cli/tests/inputs/export/gadget.yaml");
    folder.write("crd.yaml", std::fs::read(crd).unwrap());
    for (rule, status) in [
        ("self in [['a', 'b']]", 1),
        ("[self] == [['a']]", 1),
        ("'a' in self", 0),
        ("self.map(t, t) == ['a']", 0),
    ] {
        let block = format!("  fields:\n    spec.tags: {{rules: [{{rule: \"{rule}\"}}]}}");
        folder.write("rules.yaml", rule_set("{group: example.com, kind: Gadget}", &block));
        folder.run("export --rules crd.yaml rules.yaml").exits(status);
    }
}

#[test]
fn the_samples_export_with_no_warning_from_a_server() {
    let folder = Folder::new();
    copy_tree(&repository().join("deploy"), folder.path());
    folder.write(
        "rules/args.yaml",
        rule_set("{kind: Pod}", "  fields:\n    spec.containers[*].args[*]: {maxLength: 9}"),
    );
    let stock = folder.run("export --kubernetes 1.36 rules").exits(0).prints("unique-ports").stdout;
    folder
        .write("stock.yaml", stock)
        .run("lint --kubernetes 1.36 --deny-warnings stock.yaml")
        .exits(0);
}

#[test]
fn a_marker_is_one_line_of_go() {
    let folder = Folder::new();
    let marker = |rule: &str, rest: &str| {
        Run::of(folder.command(&format!("export {rest}")).args(["--marker", rule]), b"")
    };
    marker("path.ext(self)\n  == \".go\"", "--message no").exits(0).prints(
        "// +kubebuilder:validation:XValidation:rule=\"self.find(r'\\\\.[^./]*$') == '.go'\",message=\"no\"\n",
    );
    marker("math.sign(self) < 9", "").exits(1).complains("no known type");
    marker("math.sign(self) < 9", "crd.yaml --at spec.maxReplicas")
        .exits(0)
        .prints("failed rule: math.sign(self) < 9");
    marker("1 + 1", "").exits(1).complains("must give a bool");
    marker("path.isWithin(self, '/var')", "crd.yaml --at spec.target").exits(1).complains("budget");
    for rest in ["", "crd.yaml --at spec.target"] {
        marker("oldSelf.hasValue() || path.isAbs(self)", rest)
            .exits(0)
            .prints(",optionalOldSelf=true\n");
    }
    marker("self.nope", "crd.yaml --at spec").exits(1).complains("undefined field 'nope'");
}

#[test]
fn the_repl_shows_a_stock_form() {
    let folder = Folder::new();
    let repl = "repl crd.yaml good.yaml --at spec.target";
    folder.pipe(repl, "path.isAbs(self)\n:stock").exits(0).prints("self.startsWith('/')");
    folder
        .pipe(repl, ":stock json.validate(self)")
        .exits(1)
        .prints("stock CEL has nothing that reads this");
}

#[test]
fn an_addition_in_a_stock_crd_points_to_export() {
    let folder = Folder::new();
    folder
        .write("crd.yaml", folder.read("crd.yaml").replace("self == oldSelf", "path.isAbs(self)"));
    folder.run("lint crd.yaml").exits(1).prints("kcel export");
    folder
        .write("stock.yaml", folder.run("export crd.yaml").exits(0).stdout)
        .run("lint stock.yaml")
        .exits(0);
}
