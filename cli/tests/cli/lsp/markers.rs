use super::client::Client;
use crate::markers::{CRD, TYPES, UNIQUE, module, without_bounds};
use crate::support::object;

#[test]
fn a_marker_is_judged_as_it_is_typed() {
    let folder = module();
    let patch =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "backups.example.com");
    folder.write("config/patches/unused.yaml", patch);
    let mut client = Client::start(&folder);
    assert_eq!(client.set(TYPES, &folder.read(TYPES)).marked(TYPES), [""; 0]);
    assert_eq!(client.in_all("inlayHint", TYPES).len(), 7);
    assert_eq!(
        client.replace(TYPES, "self.copies > 0", "self.copeis > 0").marked(TYPES),
        ["self.copeis"]
    );
    assert_eq!(client.fix(TYPES).text(TYPES), folder.read(TYPES));

    assert_eq!(client.replace(TYPES, "!has(self.keep) || ", "").marked(TYPES), ["self.keep"]);
    assert_eq!(client.fix(TYPES).text(TYPES), folder.read(TYPES));
}

#[test]
fn a_field_counts_before_the_crd_has_it() {
    let folder = module();
    let mut client = Client::start(&folder);
    let text = folder.read(TYPES).replace(
        "\tKeep *",
        "\tMore []Volume `json:\"more\"`\n\tAgain *BackupSpec `json:\"again,omitempty\"`\n\tKeep *",
    );
    let typing = text.replace("self.copies > 0\"", "self.more[0].na^^");
    assert_eq!(client.complete(TYPES, &typing), ["name"]);
    let hover = client.ask("hover", TYPES, &text.replace("self.copies > 0", "self.cop^^ies > 0"));
    assert_eq!(hover["contents"]["value"], "```cel\nint\n```");
}

#[test]
fn a_bound_is_added_as_a_marker() {
    let folder = without_bounds();
    let mut client = Client::start(&folder);
    client.set(TYPES, &folder.read(TYPES));
    assert!(client.marked(TYPES).contains(&UNIQUE.to_owned()));

    let told = &client.set(CRD, &folder.read(CRD)).diagnostics(CRD)[0];
    let origin = told["relatedInformation"].as_array().unwrap().last().unwrap();
    assert_eq!(origin["location"]["uri"], client.uri(TYPES));

    let actions = client.in_all("codeAction", CRD);
    let action =
        actions.iter().find(|it| it["title"].as_str().unwrap().contains("maxItems")).unwrap();
    assert!(
        client
            .apply(action, TYPES)
            .text(TYPES)
            .contains("`\n\t// +kubebuilder:validation:MaxItems=")
    );
    assert_eq!(client.marked(TYPES), [""; 0]);
}
