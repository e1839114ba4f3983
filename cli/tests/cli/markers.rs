//! `lint` on a CRD whose Go sources are beside it. controller-gen 0.19 made that of examples/markers.

use crate::support::{Folder, copy_tree, repository};

pub const TYPES: &str = "api/v1/types.go";
pub const CRD: &str = "config/example.com_backups.yaml";
pub const UNIQUE: &str = "self.all(a, self.exists_one(b, a.name == b.name))";

pub fn module() -> Folder {
    let folder = Folder::new();
    copy_tree(&repository().join("examples/markers"), folder.path());
    folder
}

pub fn without_bounds() -> Folder {
    let folder = module();
    for (name, bound) in [(TYPES, "MaxItems=16"), (CRD, "maxItems: 16")] {
        let text = folder.read(name);
        folder.write(
            name,
            text.split_inclusive('\n').filter(|it| !it.contains(bound)).collect::<String>(),
        );
    }
    folder
}

/// As if it had been generated again.
fn changed(old: &str, new: &str) -> Folder {
    let folder = module();
    folder
        .write(TYPES, folder.read(TYPES).replace(old, new))
        .write(CRD, folder.read(CRD).replace(old, new));
    folder
}

#[test]
fn a_rule_is_shown_at_the_marker_that_made_it() {
    for (old, new, marked) in [
        ("<= self.copies", "<= self.copy", "self.copy"),
        ("self == oldSelf", "self == oldest", "oldest"),
        ("b.name", "b.nmae", "b.nmae"),
        ("self.copies > 0", "self.copy > 0", "self.copy"),
        ("self.startsWith", "self.starts", "self.starts"),
        ("self.matches('", "self.match('", "self.match('"),
    ] {
        let folder = changed(old, new);
        let types = folder.read(TYPES);
        let before: Vec<_> = types[..types.find(marked).unwrap()].lines().collect();
        let (line, column) = (before.len(), before.last().unwrap().len() + 1);
        folder.run("lint config").exits(1).prints(&format!("--> {TYPES}:{line}:{column}\n"));
    }
    let folder = changed("]+$", "+$");
    folder.run("lint -o github config").exits(1).prints(&format!("file={TYPES},line=33,"));
    let mut inside = folder.command("lint .");
    let run = crate::support::Run::of(inside.current_dir(folder.path().join("config")), b"");
    run.prints(&format!("--> ../{TYPES}:33:")).prints("generated as ./example.com_backups.yaml:");
}

#[test]
fn a_bound_is_advised_as_a_marker() {
    let run = without_bounds().run("lint config").exits(1);
    run.prints("write `// +kubebuilder:validation:MaxItems=")
        .prints(&format!("above `Volumes`, at {TYPES}:28"));
}

#[test]
fn a_type_is_followed_into_another_package() {
    let folder = changed("self.matches('", "self.match('");
    let types = folder.read(TYPES);
    let (own, shared) =
        types.split_at(types.rfind("// +kubebuilder:validation:MaxLength").unwrap());
    let import = "import (\n\tnames \"example.com/backups/shared\"\n)\n\nimport metav1";
    folder.write(
        TYPES,
        own.replace("import metav1", import).replace("Name Name", "Name *names.Name"),
    );
    folder.write("shared/name.go", format!("package shared\n\n{shared}"));
    folder.run("lint config").exits(1).prints("--> shared/name.go:4:");
}

#[test]
fn without_its_marker_a_rule_stays_in_the_crd() {
    for (old, new) in
        [("self.copy > 0", "true"), ("groupName=example.com", "groupName=example.org")]
    {
        let folder = changed("self.copies > 0", "self.copy > 0");
        folder.write(TYPES, folder.read(TYPES).replace(old, new));
        folder.run("lint config").exits(1).prints(&format!("--> {CRD}:85:"));
    }
}
