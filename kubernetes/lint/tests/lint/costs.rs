//! Estimates, and the bounds that make them fit.

use kcel_lint::{Remedy, RuleCost, SchemaCost};
use kcel_status::{Path, Segment};
use serde_json::Value as Json;

use super::corpus::{cases, report};
use super::{assert_each_contains, crd, crd_of, errors, root, stock};

fn at<'j>(crd: &'j mut Json, path: &Path) -> &'j mut Json {
    path.segments().iter().fold(crd, |json, step| match step {
        Segment::Field(name) | Segment::Key(name) => &mut json[name],
        Segment::Index(index) => &mut json[*index],
    })
}

fn bounded(crd: &Json, remedy: &Remedy) -> Json {
    let mut crd = crd.clone();
    for bound in &remedy.bounds {
        at(&mut crd, &bound.path)[bound.keyword] = bound.suggested.into();
    }
    for (path, text) in &remedy.rewritten {
        *at(&mut crd, path) = text.as_str().into();
    }
    crd
}

/// The CRD after the help of each rule's error is followed.
fn mended(crd: &Json) -> Json {
    let costs = report(crd).costs;
    let remedies =
        costs.iter().flat_map(|cost| &cost.rules).filter_map(|rule| rule.remedy.as_ref());
    remedies.fold(crd.clone(), |crd, remedy| bounded(&crd, remedy))
}

#[test]
fn every_remedy_in_the_corpus_gives_the_cost_that_it_promises() {
    let mut tried = 0;
    let is_enough =
        |remedy: &&Remedy| remedy.bounds.iter().all(|bound| !bound.at.contains("metadata."));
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
            "| write `'is %d'.format([self.a])` instead: the estimate",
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

#[test]
fn a_field_gets_one_bound_from_all_its_rules_and_versions() {
    let list = |rules: &str| {
        root(&format!(
            "properties: {{l: {{type: array, items: {{type: string}}, rules: [{rules}]}}}}"
        ))
    };
    let pairs = "{rule: 'self.all(a, self.exists_one(b, a == b))'}";
    let triples = "{rule: 'self.all(a, self.all(b, self.all(c, a != b || b != c)))'}";
    let each = r#"{rule: "self.all(a, a.matches('^[a-z]+$'))"}"#;
    let crd = crd_of(&[list(&format!("{pairs}, {each}")), list(triples)]);
    let told = errors(&report(&crd));
    let bound = |line: &String| {
        line.split("add `maxItems: ").nth(1).unwrap().split('`').next().unwrap().to_owned()
    };
    assert!(told.len() == 3 && told.iter().all(|line| bound(line) == bound(&told[0])), "{told:#?}");
    assert!(report(&mended(&crd)).is_allowed());
}

#[test]
fn a_rewriting_is_suggested_only_if_it_then_fits() {
    let with_rule = |rule: &str| {
        let properties = "name: {type: string, maxLength: 63}, idx: {type: integer}, namespace: {type: string}, o: {type: object, properties: {s: {type: string}}}";
        let spec = format!(
            r#"required: [name, idx, namespace], properties: {{{properties}}}, rules: [{{rule: "{rule}"}}]"#
        );
        serde_json::from_str::<Json>(&crd(&spec)).unwrap()
    };
    for (rule, wanted) in [
        (
            "size(self.name + '%' + string(self.idx)) < 9",
            "write `size('%s%%%d'.format([self.name, self.idx])) < 9` instead",
        ),
        (
            "self.?o.s.orValue('').matches('^a')",
            "write `(has(self.o) && has(self.o.s) ? self.o.s : '').matches('^a')` instead",
        ),
        (
            "self.namespace.contains(self.namespace)",
            "`self.__namespace__.contains(self.__namespace__)` instead and add `maxLength: ",
        ),
    ] {
        let crd = with_rule(rule);
        assert_each_contains(&errors(&report(&crd)), &[wanted]);
        assert!(report(&mended(&crd)).is_allowed(), "{rule}");
    }

    let help = "test the number as a number and each string by itself";
    for text in ["(self.name + '-' + string(self.idx))", "'%s-%d'.format([self.name, self.idx])"] {
        assert_each_contains(
            &errors(&report(&with_rule(&format!("{text}.matches('^[a-z0-9-]{{1,63}}$')")))),
            &[help],
        );
    }
    let text = "'%s-%d'.format([self.name, self.idx])";
    let followed = format!(
        "self.name.matches('^[a-z0-9-]+$') && self.idx >= 0 && size({text}) <= 63 && {text}.startsWith('a') && {text} == self.name"
    );
    assert!(report(&with_rule(&followed)).is_allowed());
}
