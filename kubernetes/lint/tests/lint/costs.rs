//! Estimates, and the bounds that make them fit.

use kcel_lint::{Remedy, RuleCost, SchemaCost};
use kcel_status::Segment;
use serde_json::Value as Json;

use super::corpus::{cases, report};
use super::{assert_each_contains, errors, stock};

fn bounded(crd: &Json, remedy: &Remedy) -> Json {
    let mut crd = crd.clone();
    for bound in &remedy.bounds {
        let node = bound.path.segments().iter().fold(&mut crd, |json, step| match step {
            Segment::Field(name) | Segment::Key(name) => &mut json[name],
            Segment::Index(index) => &mut json[*index],
        });
        node[bound.keyword] = bound.suggested.into();
    }
    crd
}

#[test]
fn every_remedy_in_the_corpus_gives_the_cost_that_it_promises() {
    let mut tried = 0;
    let is_enough =
        |remedy: &&Remedy| remedy.bounds.iter().all(|bound| !bound.at.starts_with("metadata"));
    for case in cases() {
        let crd = &case["object"];
        for cost in report(crd).costs.iter().take(1) {
            if let Some(remedy) = cost.remedy.as_ref().filter(is_enough) {
                let mended = &report(&bounded(crd, remedy)).costs[0];
                assert_eq!(mended.total, remedy.cost, "{}", case["id"]);
                assert!(
                    mended.total <= SchemaCost::LIMIT
                        && mended.rules.iter().all(|rule| rule.total <= RuleCost::LIMIT)
                );
                tried += 1;
            }
            for (index, rule) in cost.rules.iter().enumerate() {
                let Some(remedy) = rule.remedy.as_ref().filter(is_enough) else { continue };
                let total = report(&bounded(crd, remedy)).costs[0].rules[index].total;
                assert!(total == remedy.cost && total <= RuleCost::LIMIT, "{}", case["id"]);
            }
        }
    }
    assert!(tried > 40, "only {tried} remedies");
}

#[test]
fn a_rule_that_is_over_gets_one_error_with_its_cure() {
    let list = |keywords: &str, items: &str| {
        format!("properties: {{l: {{type: array, items: {{type: string, {items}}}, {keywords}}}}}")
    };
    let unique = "rules: [{rule: 'self.all(a, self.exists_one(b, a == b))'}]";
    let matches = r#"rules: [{rule: "self.matches('^[a-z]+$')"}]"#;
    let cases = [
        (list(unique, ""), "add `maxItems: 128` to `spec.l` and add `maxLength: 1024` to `spec.l[*]`"),
        (list(unique, "maxLength: 63"), "| add `maxItems: 512` to `spec.l`: the estimate"),
        (list(&format!("maxItems: 900, {unique}"), "maxLength: 63"), "lower `maxItems` of `spec.l` from 900 to 5"),
        (list(&format!("minItems: 9000, {unique}"), "maxLength: 63"), "no bound in the schema makes it fit"),
        (list("maxItems: 99", &format!("allOf: [{{maxLength: 9}}], {matches}")), "inside `allOf` does not count"),
        (format!("additionalProperties: {{type: string, maxLength: 63, {matches}}}"), "add `maxProperties: "),
        (
            r#"required: [a], properties: {a: {type: integer}}, rules: [{rule: 'false', messageExpression: "'is ' + string(self.a)"}]"#.to_owned(),
            "knows no size for `string(self.a)` | put the value in with `format`",
        ),
    ];
    for (spec, wanted) in cases {
        assert_each_contains(&errors(&stock(&spec)), &[wanted]);
    }
}

#[test]
fn estimates_are_listed_with_their_cardinality() {
    let report = stock(
        "additionalProperties: {type: array, maxItems: 4, items: {type: integer, rules: [{rule: self > 0, messageExpression: \"'%d'.format([self])\"}]}}, maxProperties: 5",
    );
    let [cost] = &report.costs[..] else { panic!("{report:?}") };
    let rows: Vec<_> = cost
        .rules
        .iter()
        .map(|rule| (&*rule.at, rule.is_message, rule.cardinality, rule.total))
        .collect();
    assert_eq!(rows, [("spec[*][*]", false, 20, 40), ("spec[*][*]", true, 1, 12)]);
    assert_eq!((cost.total, &*cost.versions, &cost.remedy), (52, &["v1".to_owned()][..], &None));
}
