//! Every violation of one request.

use kcel::{Cause, Request, Scratch};
use serde_json::json;

use crate::{config_map, load, requiring, rules, texts};

#[test]
fn the_first_denial_is_the_answer_and_the_others_stand_beside_it() {
    let actions = [
        json!(["Deny"]),
        json!(["Deny", "Audit"]),
        json!(["Audit"]),
        json!(["Warn"]),
        json!(["Deny"]),
    ];
    let each = actions.iter().enumerate().map(|(number, actions)| {
        let binding = json!({"policyName": format!("p{number}"), "validationActions": actions});
        rules(requiring(&format!("has(object.data.k{number})")), binding)
            .replace(r#""p""#, &format!(r#""p{number}""#))
            .replace(r#""b""#, &format!(r#""b{number}""#))
    });
    let validator = load(&each.collect::<String>());
    let keys = |causes: &[Cause]| -> Vec<_> {
        causes
            .iter()
            .map(|one| {
                one.rule_text()
                    .filter(|_| one.field().is_empty())
                    .unwrap_or(one.field())
                    .replace("object.data.", "")
            })
            .collect()
    };
    for (data, first, further) in [
        (json!({"a": ""}), &["has(k0)"][..], &["has(k1)", "has(k4)"][..]),
        (json!({"k0": "", "k1": "", "k4": ""}), &[], &[]),
        (json!({"k1": "", "a b": ""}), &["data[a b]"], &["has(k0)", "has(k4)"]),
    ] {
        let [plain, every] = [false, true].map(|every| {
            let request = Request::new().every_violation(every);
            validator.validate_with(
                &mut Scratch::new(),
                &config_map(data.clone()).to_string(),
                &request,
            )
        });
        assert_eq!(keys(every.causes()), first);
        assert_eq!(keys(every.further_denials()), further);
        assert!(matches!(texts(every.audited())[..], [only] if only.contains("k2")), "{every:?}");

        assert_eq!(
            (keys(plain.causes()), texts(plain.warnings())),
            (keys(every.causes()), texts(every.warnings()))
        );
        assert!(plain.further_denials().is_empty() && plain.audited().is_empty());
    }
}
