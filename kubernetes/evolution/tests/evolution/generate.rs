use kcel_evolution::{Generated, Options, generate};
use serde_json::{Value as Json, json};

use super::{answer, crd, load, with_spec};

/// Each case is held to the validator: it has no error but its own rule's.
fn generated(yaml: &str, options: &Options) -> Generated {
    let validator = load(yaml);
    let generated = generate(&validator, options);
    for case in &generated.cases {
        let causes = answer(&validator, &case.example.write).causes;
        let rules: Vec<_> = causes
            .iter()
            .map(|it| it.note.finding.rule.as_ref().map(|site| &site.rule.text))
            .collect();
        assert_eq!(
            rules,
            Vec::from_iter(case.rule.iter().map(|it| Some(&it.info.text))),
            "{:?}",
            case.example.write
        );
    }
    generated
}

fn specs(generated: &Generated) -> Vec<Json> {
    let objects = generated.cases.iter().map(|case| &case.example.write.object);
    objects.map(|text| serde_json::from_str::<Json>(text).unwrap()["spec"].take()).collect()
}

#[test]
fn each_rule_fails_alone() {
    let yaml = crd(r#"
      spec: {type: object, required: [type, url, id], properties: {
          type: {type: string, enum: [Plain, Secure], rules: [{rule: self == oldSelf}]},
          tls: {type: object, required: [key], properties: {key: {type: string, format: byte,
            rules: [{rule: "string(self).startsWith('-----BEGIN')"}]}}},
          url: {type: string, maxLength: 99, rules: [{rule: isURL(self)},
            {rule: "!isURL(self) || url(self).getScheme() == 'https'"}]},
          id: {type: string, pattern: '^[A-F]{3}-[0-9]{4}$', rules: [{rule: "!self.endsWith('7')"}]},
          labels: {type: object, additionalProperties: {type: string},
            rules: [{rule: "self.all(k, !k.startsWith('internal/'))"}]},
          ports: {type: array, maxItems: 40, rules: [{rule: size(self) < 33},
              {rule: "self.all(a, self.exists_one(b, a.port == b.port))"}],
            items: {type: object, required: [port], properties: {port: {type: integer}}}}},
        rules: [{rule: "has(self.tls) == (self.type == 'Secure')"}]},
      status: {type: object, properties: {seen: {type: integer,
        rules: [{rule: self >= oldSelf}, {rule: self < 1000}]}}}"#);
    for seed in 0..3 {
        let generated = generated(&yaml, &Options { seed, ..Options::default() });
        assert_eq!(
            (generated.cases.len(), generated.missed.len()),
            (12, 0),
            "{:?}",
            generated.missed
        );
    }
}

#[test]
fn a_case_has_only_what_its_rule_needs() {
    let yaml = with_spec(
        "properties: {a: {type: integer}, b: {type: boolean}, c: {type: array, items: {type: string}}}, \
         rules: [{rule: '!(has(self.a) && self.a == 4711 && has(self.c) && size(self.c) > 1)'}]",
    );
    assert_eq!(
        specs(&generated(&yaml, &Options::default())),
        [Json::Null, json!({"a": 4711, "c": ["a", "a"]})]
    );
}

#[test]
fn a_dead_rule_is_named() {
    let yaml = with_spec(
        "properties: {a: {type: string, enum: [x], rules: [{rule: self != 'z', message: not z}]}}",
    );
    let [missed] = &generated(&yaml, &Options::default()).missed[..] else { panic!() };
    assert_eq!(
        missed.finding.text,
        "could not be made to fail, so it may be dead: Widget spec.a: not z"
    );
}

#[test]
fn a_sample_gives_what_cannot_be_guessed() {
    let yaml = with_spec(
        "required: [key], rules: [{rule: '!has(self.key) || !has(self.more)'}], properties: {more: {type: boolean}, \
         key: {type: integer, rules: [{rule: self % 9973 == 17 * 19 && self % 7919 == 23 * 29}]}}",
    );
    let key = (0..).map(|it| it * 9973 + 17 * 19).find(|it| it % 7919 == 23 * 29).unwrap();
    let sample = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": {"key": key}});
    let generated = generated(&yaml, &Options { samples: vec![sample.to_string()], seed: 0 });
    assert_eq!(specs(&generated)[1], json!({"key": key, "more": false}));
}

#[test]
fn a_seed_always_gives_the_same_cases() {
    let yaml = with_spec(
        "properties: {a: {type: string, rules: [{rule: \"!self.matches('^[b-z]{9}$')\"}]}}",
    );
    let [first, again, other] =
        [1, 1, 2].map(|seed| specs(&generated(&yaml, &Options { seed, ..Options::default() })));
    assert!(first == again && first != other, "{first:?} {again:?} {other:?}");
}

#[test]
fn a_rule_set_is_searched_too() {
    let rule_set = "apiVersion: kcel/v1\nkind: RuleSet\nmetadata: {name: more}\nspec:\n  \
        targets: [{group: example.com, kind: Widget}]\n  \
        fields: {spec.a: {maximum: 500, rules: [{rule: self != 77}]}}\n";
    let yaml = format!("{}---\n{rule_set}", with_spec("properties: {a: {type: integer}}"));
    let generated = generate(&load(&yaml), &Options::default());
    assert_eq!((generated.cases.len(), generated.missed.len()), (3, 0), "{:?}", generated.missed);
}

#[test]
fn a_secret_is_no_sample() {
    let rule_set = "apiVersion: kcel/v1\nkind: RuleSet\nmetadata: {name: more}\nspec:\n  \
        targets: [{kind: Secret}]\n  fields: {data.key: {required: true}}\n";
    let sample = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"key": "aHVudGVyMg=="}});
    let generated =
        generate(&load(rule_set), &Options { samples: vec![sample.to_string()], seed: 0 });
    let objects: Vec<_> = generated.cases.iter().map(|case| &case.example.write.object).collect();
    assert!(
        !objects.is_empty() && objects.iter().all(|it| !it.contains("aHVudGVyMg")),
        "{objects:?}"
    );
}
