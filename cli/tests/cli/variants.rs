//! Every kind of file, saved in the ways that people and Windows save them.

use crate::support::{Folder, copy_tree, repository};

/// A file, and a command that reads it.
const USES: [(&str, &str); 13] = [
    ("config.yaml", "validate --config config.yaml -o json bad.yaml"),
    ("bad.yaml", "validate -r crd.yaml -o json bad.yaml"),
    ("bad.yaml", "validate -r crd.yaml -o json -"),
    ("bad.json", "validate -r crd.yaml -o json bad.json"),
    ("bad.jsonl", "validate -r crd.yaml -o json bad.jsonl"),
    ("crd.yaml", "validate -r crd.yaml -o json bad.yaml"),
    ("crd.yaml", "lint -o json crd.yaml"),
    ("policy.yaml", "validate -r policy.yaml -o json deployment.yaml"),
    ("house-rules.yaml", "validate -r house-rules.yaml -o json volume.yaml"),
    ("good.yaml", "validate -r crd.yaml --old good.yaml -o json moved.yaml"),
    ("vars.yaml", "eval --vars vars.yaml -o json [name,ratio]"),
    ("vars.json", "eval --vars vars.json -o json [name,ratio]"),
    ("scaler.test.yaml", "test scaler.test.yaml"),
];

fn folder() -> Folder {
    let folder = Folder::new();
    for example in ["policy", "volume", "tests"] {
        copy_tree(&repository().join("examples").join(example), folder.path());
    }
    let bad = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
        "spec": {"target": "café", "maxReplicas": 0}}"#;
    folder
        .write(
            "config.yaml",
            "apiVersion: kcel/v1\nkind: Config\nkubernetes: 1.33\nrules: [crd.yaml]\n",
        )
        .write("bad.json", bad)
        .write("bad.jsonl", (bad.replace('\n', "") + "\n").repeat(2))
        .write("moved.yaml", folder.read("good.yaml").replace("storefront", "checkout"))
        .write("vars.yaml", "name: café\nratio: 1.5\n")
        .write("vars.json", "{\n\t\"name\": \"café\",\n\t\"ratio\": 1.5\n}\n")
        .write("scaler.test.yaml", folder.read("scaler.test.yaml").replace("../quickstart/", ""));
    folder
}

/// The exit status and all that is printed, with `file` saved as `bytes`.
fn outcome(folder: &Folder, (file, command): (&str, &str), bytes: &[u8]) -> (i32, String) {
    let original = folder.read(file);
    let run = folder.write(file, bytes).pipe(command, bytes);
    folder.write(file, original);
    (run.status, run.stdout + &run.stderr)
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let folder = folder();
    for one in USES {
        let text = folder.read(one.0);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
        let expected = outcome(&folder, one, text.as_bytes());
        assert!(expected.0 < 2, "{one:?}: {expected:?}");
        for (variant, bytes) in [
            ("Notepad", windows.clone().into_bytes()),
            ("PowerShell", utf16(u16::to_le_bytes)),
            ("big-endian", utf16(u16::to_be_bytes)),
            ("mixed line ends", text.replacen('\n', "\r\n", 1).into()),
            ("no last line end", text.trim_end().into()),
            ("blank lines after", format!("{text}\n\n").into()),
        ] {
            assert_eq!(outcome(&folder, one, &bytes), expected, "{one:?}: {variant}");
        }
    }
}

#[test]
fn what_cannot_be_read_as_meant_is_named() {
    let folder = folder();
    for (file, command) in USES.into_iter().filter(|(file, _)| file.ends_with(".yaml")) {
        let (text, command) = (folder.read(file), command.replace("-o json", ""));
        for (variant, cause) in [
            (format!("```yaml\n{text}```\n"), "Markdown fence"),
            (format!("{text}more:\n\tinner: 1\n"), "tabs"),
            (text.replace(": ", ":\u{a0}"), "no-break space"),
            (format!("{text}---\n{text}").replace('\n', "\r"), "carriage return"),
        ] {
            let (_, said) = outcome(&folder, (file, &command), variant.as_bytes());
            assert!(said.contains(cause), "{file}, {command}: no {cause:?} in {said}");
        }
    }
}

#[test]
fn rules_and_stored_objects_are_not_lost_without_a_word() {
    let folder = folder();
    folder.write("joined.yaml", folder.read("policy.yaml").replacen("---\n", "", 1));
    folder
        .run("validate -r joined.yaml deployment.yaml")
        .complains("the object before this line is lost");
    folder.write("empty.yaml", "");
    for old in ["empty.yaml", "bad.yaml"] {
        let run = folder.run(&format!("validate -r crd.yaml --old {old} moved.yaml"));
        run.exits(0).complains("no object matches one in --old");
    }
    folder.write("broken.jsonl", "{}\n{\"kind\": \"Scaler\",}\n");
    let run = folder.run("validate -r crd.yaml --old broken.jsonl moved.yaml");
    run.exits(2).complains("must be one whole object").complains("broken.jsonl:2:");
    assert_eq!(folder.run("validate -r crd.yaml --old good.yaml good.yaml").exits(0).stderr, "");
}

#[test]
fn a_misspelt_kind_does_not_pass_a_policy_without_a_word() {
    let folder = folder();
    let typed = folder.read("deployment.yaml").replace("replicas: 5", "replicas: 1");
    folder.write("typo.yaml", typed.replace("kind: Deployment", "kind: DEPLOYMENT"));
    let run = folder.run("validate -r policy.yaml typo.yaml").exits(0);
    assert!(run.stdout.contains("so only policies judged it"), "{}", run.stdout);
    assert!(run.stdout.contains("did you mean `Deployment`?"), "{}", run.stdout);
    folder.run("validate -r policy.yaml --unknown-kinds ignore --deny-advice typo.yaml").exits(0);
}
