//! A large CRD is read when its kind comes.

use crate::support::{Folder, object};

const BROKEN: (&str, &str) = ("served: true", "served: [true");

/// The Scaler's CRD in a group of its own, made large by a description.
fn large(folder: &Folder, group: &str) -> String {
    let description =
        format!("openAPIV3Schema:\n          description: {}\n", "words ".repeat(2000));
    folder
        .read("crd.yaml")
        .replace("example.com", group)
        .replace("openAPIV3Schema:\n", &description)
}

#[test]
fn it_gives_the_same_answers_however_it_is_saved() {
    let folder = Folder::new();
    let crd = large(&folder, "example.com");
    let among = format!("# é\n{}---\n{crd}", large(&folder, "other.com"));
    let json =
        kcel::Document::read("a.yaml", crd.as_bytes()).next().unwrap().unwrap().json().to_owned();
    let expected = folder.run("validate -r crd.yaml -o json good.yaml bad.yaml").stdout;
    let utf16 = format!("\u{feff}{among}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        among.clone().into_bytes(),
        format!("\u{feff}{}", among.replace('\n', "\r\n")).into(),
        [b"# \xe9\n---\n", among.as_bytes()].concat(),
        utf16,
        format!("{}\n{json}", json.replace("example.com", "other.com")).into(),
        format!("{}---\n", large(&folder, "other.com"))
            .repeat(400)
            .into_bytes()
            .into_iter()
            .chain(crd.bytes())
            .collect(),
    ] {
        folder.write("large.yaml", &bytes);
        for rules in ["large.yaml", "-"] {
            let run =
                folder.pipe(&format!("validate -r {rules} -o json good.yaml bad.yaml"), &bytes);
            assert_eq!(run.exits(1).stdout, expected);
        }
    }
    let line = 1 + among.rsplit_once("self.minReplicas <=").unwrap().0.matches('\n').count();
    folder
        .write("large.yaml", among)
        .run("validate -r large.yaml bad.yaml")
        .prints(&format!("large.yaml:{line}:"));
}

#[test]
fn one_that_is_broken_lets_no_object_of_its_kind_pass() {
    let folder = Folder::new();
    for ((good, bad), complaint) in [
        (BROKEN, "invalid YAML"),
        (("scope: Namespaced", "scope: Everywhere"), "expected Namespaced or Cluster"),
        (("minimum", "minimun"), "minimun"),
        (("oldSelf", "oldSlef"), "oldSlef"),
    ] {
        folder.write("large.yaml", large(&folder, "example.com").replace(good, bad));
        let run = folder.run("validate -r large.yaml --unknown-kinds ignore good.yaml");
        run.exits(2).prints("1 denied").complains(complaint).complains("large.yaml:");
        folder.run("validate --unknown-kinds ignore large.yaml good.yaml").exits(1);
        folder.run("lint large.yaml").exits(1);
    }
}

#[test]
fn one_that_no_object_needs_is_not_read() {
    let folder = Folder::new();
    folder.write("large.yaml", large(&folder, "other.com").replace(BROKEN.0, BROKEN.1));
    folder.write("namespace.yaml", object("v1", "Namespace", "a"));
    folder.run("validate -r large.yaml -r crd.yaml good.yaml namespace.yaml").exits(0);
}

#[test]
fn what_is_around_its_versions_is_read_at_once() {
    let folder = Folder::new();
    let other = large(&folder, "other.com");
    let run = |rules: String| {
        folder.write("large.yaml", rules).run("validate -r large.yaml -r crd.yaml good.yaml")
    };
    run(other.replace("names:", "names: [")).exits(2).complains("invalid YAML");
    run(other.clone() + &other).complains("the object before this line is lost");
    run(large(&folder, "example.com")).exits(0).complains("this CRD replaces a different one");
}

#[test]
fn advice_on_it_comes_when_it_is_used() {
    let folder = Folder::new();
    let twice =
        large(&folder, "example.com").replace("served: true", "served: true\n      served: true");
    folder
        .write("large.yaml", twice)
        .run("validate -r large.yaml good.yaml")
        .exits(0)
        .complains("duplicate key");
}
