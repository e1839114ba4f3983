//! The REPL, as a script.

use crate::support::{Folder, copy_tree, repository, scaler};

const LOADED: &str = "repl crd.yaml bad.yaml --at spec";

#[test]
fn scripts_give_these_answers() {
    let folder = Folder::new();
    folder.write("old.yaml", scaler("search", "target: before, maxReplicas: 9, cooldown: 90s"));
    folder.write(
        "a note.yaml",
        "{apiVersion: a.b/v1, kind: Note, metadata: {name: x}, lines: [one]}",
    );
    for (arguments, script, status, expected) in [
        ("repl", "# remark\n\n1 +\n  2 // sum\n[1,\n2]", 0, "3  // cost 1\n[1, 2]  // cost"),
        (
            "repl",
            ":let d = duration('1m')\n:let d = d + d\nd\n:type",
            0,
            "duration(\"2m0s\")  // cost 1\nduration\n",
        ),
        ("repl", ":let none = []\nsize(none)", 0, "0  //"),
        ("repl", "1 / 0\n2", 1, "division by zero\n2  //"),
        ("repl", "(1", 1, "error"),
        ("repl", ":q\n1 / 0", 0, ""),
        ("repl", ":help split", 0, "string.split(string) -> list(string)"),
        ("repl", ":nope\n:limit\n:ls x", 1, "usage: :limit COST|none"),
        ("repl", ":limit 10\nlists.range(99).all(i, i >= 0)", 1, ":limit changes the limit"),
        ("repl", ":kubernetes 1.31\nisSemver('1.0.0')", 1, "came in Kubernetes 1.33"),
        ("repl", ":extensions off\npath.clean('a')", 1, "addition of kcel"),
        ("repl", ":load 'a note.yaml'\n:cd lines[0]\nself", 0, "\"one\""),
        (
            "repl crd.yaml",
            ":cd spec\n:type self.cooldown\nself.target",
            1,
            "duration\nerror: self has no value",
        ),
        (LOADED, "self.minReplicas <= self.maxReplicas", 0, "false  // cost 5\n  self.min"),
        (LOADED, "self.target == 1", 1, "no matching overload"),
        (LOADED, "self == oldSelf", 1, "the server would skip this rule"),
        (LOADED, ":optional on\noldSelf.hasValue()", 0, "false"),
        (
            LOADED,
            ":old old.yaml\n[oldSelf.minReplicas, oldSelf.cooldown.getSeconds()]",
            0,
            "[1, 90]",
        ),
        (LOADED, ":let spec = self\n:cd /\nspec.maxReplicas", 0, "3  //"),
        (
            LOADED,
            ":cd target\n:cd ../maxReplicas\nself\n:cd spec.target\n:t self",
            0,
            "3  // cost 1\nstring",
        ),
        (LOADED, ":cd typo\nself.maxReplicas", 1, "the schema has no spec.typo\n3"),
        (LOADED, ":cd cooldown\nself", 1, "the object has no spec.cooldown"),
        (LOADED, ":load missing.yaml\n:reload\nself.maxReplicas", 1, "from bad.yaml\n3"),
        (LOADED, ":load good.yaml\n:use search\nself.maxReplicas", 0, "\n3  //"),
        (LOADED, ":cost self.target.contains('a')", 0, "within the limit of 10,000,000\nactual"),
        (LOADED, ":ls", 0, "cooldown?    duration\nmaxReplicas  int       3\n"),
        (LOADED, ":rules", 0, "crd.yaml:44:25: FAILS, cost 5"),
        (LOADED, ":cd maxReplicas\n:rules", 0, "no rules on the node at crd.yaml:34:17"),
        (LOADED, "self.cooldown", 1, "with has(a.b)"),
        (LOADED, ":validate", 1, "denied"),
        (LOADED, "path.clean(self.target)", 0, "which a cluster refuses"),
    ] {
        folder.pipe(arguments, script).exits(status).prints(expected);
    }
}

#[test]
fn a_policys_variables_are_bound() {
    let folder = Folder::new();
    copy_tree(&repository().join("examples/policy"), folder.path());
    folder.write("data.yaml", "size: 3");
    let policy = "repl policy.yaml deployment.yaml";
    for (arguments, script, status, expected) in [
        (policy, "object.spec.replicas <= int(params.data.most)", 0, "false  //"),
        (policy, "params.metadata.name", 0, "\"limits\""),
        (policy, "request.operation + request.resource.resource", 0, "\"CREATEdeployments\""),
        (policy, ":old deployment.yaml\nrequest.operation", 0, "\"UPDATE\""),
        (policy, "namespaceObject.metadata.labels.env", 0, "\"test\""),
        (policy, ":let params = {'most': 9}\nparams.most", 0, "9  //"),
        ("repl crd.yaml good.yaml", "[params, object.spec.minReplicas]", 0, "[null, 1]"),
        ("repl data.yaml", "object.size\nrequest", 1, "3  // cost 2\nerror: request has no value"),
    ] {
        folder.pipe(arguments, script).exits(status).prints(expected);
    }
}

#[test]
fn a_rule_sets_variables_are_bound() {
    let folder = Folder::new();
    copy_tree(&repository().join("cli/tests/version-1"), folder.path());
    let spec = "owner: jo, open: true, ports: [{number: 1}, {number: 2}]";
    folder.write("shop.yaml", folder.read("shop.yaml").replace("owner: jo", spec));
    for (place, script, status, expected) in [
        ("spec", "variables.isOpen ? variables.root : ''", 0, "\"/srv\""),
        ("spec.ports[1]", "variables.isOpen ? variables.index : 0", 0, "1  //"),
        ("spec.replicas", "self >= variables.floor", 0, "false  //"),
        ("spec", "variables.floor", 1, "undefined field 'floor'"),
        ("spec", "variables.sound", 1, "known only while validating"),
    ] {
        let arguments = format!("repl --extensions --rules rules shop.yaml --at {place}");
        folder.pipe(&arguments, script).exits(status).prints(expected);
    }
}

#[test]
fn a_crd_with_a_broken_rule_can_be_loaded_to_mend_it() {
    let folder = Folder::new();
    folder.write("crd.yaml", folder.read("crd.yaml").replace("self.minReplicas <=", "self.min <="));
    folder.pipe(LOADED, "self.minReplicas").exits(0).complains("undefined field 'min'").prints("5");
}

#[test]
fn what_cannot_start_is_not_a_pass() {
    let folder = Folder::new();
    folder.run("repl missing.yaml").exits(2).complains("missing.yaml");
    folder.run("repl crd.yaml --at spec.typo").exits(2).complains("spec.typo");
    folder.pipe("", "1 + 1").exits(2).complains("Usage");
}
