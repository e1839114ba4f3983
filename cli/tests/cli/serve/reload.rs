use kcel_webhook_client::Identity;

use super::{allows, assert_metric, policy, start};

#[test]
fn rules_follow_a_symlink_swap_on_an_open_connection() {
    let mut server = start(&[]);
    let mut client = server.connect().unwrap();
    assert!(!allows(&mut client, "bad"));
    server.rules.swap(&[("policy.yaml", &policy("object.data.key != 'ugly'"))]).unwrap();
    assert_eq!(server.wait_for("reloaded").unwrap()["files"], "rules");
    assert!(allows(&mut client, "bad") && !allows(&mut client, "ugly"));
}

#[test]
fn broken_rules_leave_the_old_ones_in_force_until_they_are_mended() {
    let mut server = start(&[]);
    let mut client = server.connect().unwrap();
    for (broken, complaint) in
        [(policy("1 +"), "policy.yaml:2:"), (String::new(), "no rules found")]
    {
        server.rules.swap(&[("policy.yaml", &broken)]).unwrap();
        let entry = server.wait_for("reload failed").unwrap();
        assert!(entry["problems"].to_string().contains(complaint), "{entry}");
        assert!(allows(&mut client, "good") && !allows(&mut client, "bad"));
        assert_eq!(client.get("/readyz").unwrap().status, 200);
        assert_metric(&server, r#"kcel_files_current{files="rules"} 0"#);
    }
    server.rules.swap(&[("policy.yaml", &policy("true"))]).unwrap();
    server.wait_for("reloaded").unwrap();
    assert!(allows(&mut client, "bad"));
    assert_metric(&server, r#"kcel_files_current{files="rules"} 1"#);
}

#[test]
fn rules_are_loaded_as_validate_loads_them() {
    let mut server = start(&[]);
    let mut client = server.connect().unwrap();
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}";
    let misspelt = include_str!("../../faults/misspelt-keyword/crd.yaml");
    for (refused, complaint) in [(account, "no rules found"), (misspelt, "unknown field")] {
        server.rules.swap(&[("policy.yaml", refused)]).unwrap();
        let entry = server.wait_for("reload failed").unwrap();
        assert!(entry["problems"].to_string().contains(complaint), "{entry}");
    }
    let bundle = format!("{account}\n---\n{}", policy("object.data.key != 'ugly'"));
    server.rules.swap(&[("policy.yaml", &bundle)]).unwrap();
    server.wait_for("reloaded").unwrap();
    assert!(allows(&mut client, "bad") && !allows(&mut client, "ugly"));
}

#[test]
fn a_file_caught_half_written_switches_no_rule_off_unnoticed() {
    let mut server = start(&[]);
    let (mut client, file) = (server.connect().unwrap(), server.rules.file("policy.yaml"));
    let whole = policy("!(object.data.key in ['bad', 'ugly'])");
    let unbound = &whole[..whole.rfind("---").unwrap()];

    std::fs::write(&file, unbound).unwrap();
    let entry = server.wait_for("a file may be half-written").unwrap();
    assert!(
        entry["lost"].to_string().contains("ValidatingAdmissionPolicyBinding check"),
        "{entry}"
    );
    assert!(!allows(&mut client, "bad"));
    assert_metric(&server, r#"kcel_files_current{files="rules"} 0"#);

    std::fs::write(&file, &whole).unwrap();
    server.wait_for("reloaded").unwrap();
    assert!(!allows(&mut client, "ugly"));
    assert_metric(&server, r#"kcel_files_current{files="rules"} 1"#);
    assert_metric(&server, "kcel_reloads_removing_rules_total 0");

    // What stays so is meant.
    std::fs::write(&file, unbound).unwrap();
    server.wait_for("rules were removed").unwrap();
    server.wait_for("reloaded").unwrap();
    assert!(allows(&mut client, "bad"));
    assert_metric(&server, "kcel_reloads_removing_rules_total 1");
}

#[test]
fn a_swap_that_removes_rules_is_loaded_at_once_and_says_so() {
    let mut server = start(&[]);
    let whole = policy("false");
    server.rules.swap(&[("policy.yaml", &whole[..whole.rfind("---").unwrap()])]).unwrap();
    server.wait_for("rules were removed").unwrap();
    assert!(!server.log.concat().contains("half-written"));
}

#[test]
fn a_new_certificate_is_shown_and_a_mismatched_one_is_not() {
    let mut server = start(&[]);
    let mut early = server.connect().unwrap();
    let [second, third] = [(); 2].map(|()| server.authority.issue().unwrap());
    assert!(!early.was_shown(&second));

    server.certificates.swap(&second.files()).unwrap();
    assert_eq!(server.wait_for("reloaded").unwrap()["files"], "certificates");
    assert!(server.connect().unwrap().was_shown(&second));
    assert!(allows(&mut early, "good"));

    server.certificates.swap(&Identity { key: second.key.clone(), ..third }.files()).unwrap();
    server.wait_for("reload failed").unwrap();
    assert!(server.connect().unwrap().was_shown(&second));
}
