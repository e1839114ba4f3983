//! The format of rule sets, on a custom kind.

use kcel::{Document, Request, Scratch, Validator, ValidatorBuilder, Verdict};
use serde_json::{Value as Json, json};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  names: {kind: Thing, plural: things}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {
      type: object, properties: {status: {type: integer}, spec: {type: object, properties: {
        name: {type: string}, size: {type: integer}, share: {type: number},
        mode: {type: string, enum: [a]},
        tags: {type: array, items: {type: string}, x-kubernetes-list-type: set},
        map: {type: object, additionalProperties: {type: integer}},
        inner: {type: object, required: [a, b], properties: {a: {type: integer}, b: {type: integer}}}}}}}}}
";

fn rule_set(name: &str, spec: &str) -> String {
    format!("apiVersion: kcel/v1\nkind: RuleSet\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n")
}

/// A rule set whose `spec` field has this block, and which has these other keys.
fn on_spec(block: &str, others: &str) -> String {
    rule_set(
        "own",
        &format!(
            "targets: [{{group: example.com, kind: Thing}}],\n fields: {{spec: {{{block}}}}}, {others}"
        ),
    )
}

fn builder(rule_sets: &[&str]) -> ValidatorBuilder {
    rule_sets.iter().fold(Validator::builder().lazy(true).file("crd.yaml", CRD), |all, one| {
        all.file("rules.yaml", one)
    })
}

fn thing(spec: Json) -> String {
    json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a.b"}, "spec": spec}).to_string()
}

fn judge(rule_sets: &[&str], spec: Json, request: Request<'_>) -> Verdict {
    builder(rule_sets).build().unwrap().validate_with(&mut Scratch::new(), &thing(spec), &request)
}

fn said(verdict: &Verdict) -> String {
    let errors =
        verdict.causes().iter().map(|cause| format!("{}: {}", cause.field(), cause.message()));
    let warnings = verdict.warnings().iter().map(|note| format!("warning {}", note.message()));
    errors.chain(warnings).collect::<Vec<_>>().join("; ")
}

#[test]
fn each_key_of_a_block_has_its_effect() {
    let full = json!({"name": "A", "size": 7, "share": 1, "tags": ["x", "yy"], "map": {"k": 2}});
    for (block, expected) in [
        ("fields: {mode: {required: why}}", "spec.mode: Required value: why"),
        (
            "fields: {inner.a: {required: true}, map.j: {required: true}}",
            "spec.map[j]: Required value",
        ),
        ("fields: {mode: {when: self == '', required: true}}", ""),
        ("fields: {size: {forbidden: true, minimum: 9}}", "spec.size: Forbidden"),
        (
            "fields: {size: {enum: [1]}}",
            r#"spec.size: Unsupported value: 7: supported values: "1""#,
        ),
        (
            "fields: {size: {maximum: 6.5}}",
            "spec.size: Invalid value: 7: must be less than or equal to 6.5",
        ),
        (
            "fields: {name: {format: uuid}}",
            r#"spec.name: Invalid value: "A": must be a valid uuid"#,
        ),
        (
            "fields: {name: {pattern: ^a}}",
            r#"spec.name: Invalid value: "A": must match the pattern '^a'"#,
        ),
        (
            "fields: {'tags[*]': {maxLength: 1}}",
            "spec.tags[1]: Too long: may not be more than 1 byte",
        ),
        ("fields: {tags: {maxItems: 1}}", "spec.tags: Too many: 2: must have at most 1 item"),
        (
            "fields: {tags: {minItems: 3}}",
            "spec.tags: Invalid value: 2: must have at least 3 items",
        ),
        (
            "fields: {'tags[*]': {minLength: 2}}",
            r#"spec.tags[0]: Invalid value: "x": must have at least 2 bytes"#,
        ),
        (
            "fields: {size: {exclusiveMinimum: 7}}",
            "spec.size: Invalid value: 7: must be greater than 7",
        ),
        (
            "fields: {size: {severity: Warning, forbidden: old, maximum: 1}}",
            "warning spec.size: old; warning spec.size: must be less than or equal to 1",
        ),
        (
            "union: {members: [mode, inner], required: true}",
            "spec: Required value: must specify one of mode, inner",
        ),
        (
            "union: {members: [mode, name, size, share], exempt: [share], forbidden: m, reportAs: {size: Size}, variable: first}, \
             rules: [{messageExpression: variables.first}], fields: {'size, share': {minimum: 9}}",
            "spec.Size: Forbidden: m; spec: Invalid value: name; spec.share: Invalid value: 1: must be greater than or equal to 9",
        ),
        ("fields: {'name, size': {forbidden: true}}", "spec.name: Forbidden; spec.size: Forbidden"),
        (
            "rules: [{rule: self.share > 1.5, fieldPath: .size, message: m}]",
            "spec.size: Invalid value: 7: m",
        ),
        ("fields: {name: {rules: [{severity: Warning, message: old}]}}", "warning spec.name: old"),
        (
            "fields: {'map[*]': {key: k, rules: [{messageExpression: variables.k}]}}",
            "spec.map[k]: Invalid value: 2: k",
        ),
        (
            "groups: [{when: self.size > 7, forbidden: 'a'}, {when: self.size == 7, forbidden: b}]",
            "spec: Forbidden: b",
        ),
        (
            "when: self.mode == ''",
            "spec: Invalid value: no such key: mode evaluating when: self.mode == ''",
        ),
        ("reportAs: ^other, fields: {size: {forbidden: true}}", "other.size: Forbidden"),
        (
            "fields: {'tags[*]': {key: i, fieldExpression: \"'^[%d]'.format([variables.i + 3])\", enum: [yy]}}",
            r#"spec.tags[3]: Unsupported value: "x": supported values: "yy""#,
        ),
        (
            "fields: {size: {fieldExpression: 'string(1 / 0)', forbidden: true}}",
            "spec.size: Forbidden",
        ),
        ("fields: {size: {rules: [{reason: Invalid}]}}", "spec.size: Invalid value: 7"),
        (
            "groups: [{since: '1.35', forbidden: a}, {until: '1.34', forbidden: b}]",
            "spec: Forbidden: b",
        ),
        (
            "variables: {a: variables.b + 1, b: self.size}, rules: [{messageExpression: string(variables.a)}]",
            "spec: Invalid value: 8",
        ),
        (
            "fields: {'tags[*]': {enum: [yy]}}, groups: [{passed: {good: tags}, rules: [{rule: 'variables.good == [1]'}]}]",
            r#"spec.tags[0]: Unsupported value: "x": supported values: "yy""#,
        ),
    ] {
        assert_eq!(
            said(&judge(&[&on_spec(block, "")], full.clone(), Request::new())),
            expected,
            "{block}"
        );
    }
}

#[test]
fn the_schemas_own_keywords_are_relaxed_and_enforced() {
    let spec = json!({"mode": "b", "tags": ["x", "x"], "inner": {}});
    let relaxed =
        on_spec("relax: [required, enum, listKeys], fields: {inner.b: {enforce: [required]}}", "");
    assert_eq!(said(&judge(&[&relaxed], spec, Request::new())), "spec.inner.b: Required value");

    let unique = on_spec("relax: [listKeys], fields: {tags: {unique: true}}", "");
    let verdict = judge(&[&unique], json!({"tags": ["x", "z", "x"]}), Request::new());
    assert_eq!(said(&verdict), r#"spec.tags[2]: Duplicate value: "x""#);

    let strict =
        rule_set("strict", "targets: [{kind: Service}], enforce: [required, enum, listKeys]");
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"},
        "spec": {"type": "Other", "ports": [{"name": "a"}, {"port": 1}, {"port": 1}]}});
    let verdict =
        builder(&[&strict]).built_in_rules(false).build().unwrap().validate(&service.to_string());
    let fields: Vec<_> = verdict.causes().iter().map(|cause| cause.field()).collect();
    assert_eq!(fields, ["spec.ports[0].port", "spec.type", "spec.ports[2]"]);
}

#[test]
fn rules_outlive_a_structural_error_and_do_not_repeat_it() {
    let rules = on_spec("rules: [{rule: self.size > 0}, {message: still}]", "");
    let verdict = judge(&[&rules], json!({"size": "x"}), Request::new());
    assert_eq!(verdict.causes().len(), 2);
    assert!(said(&verdict).ends_with("; spec: Invalid value: still"));
}

/// What the rule set sees of `spec`, once this block has had its say.
fn seen(block: &str, spec: Json, request: Request<'_>) -> String {
    let block =
        format!("groups: [{{{block}}}, {{rules: [{{message: m, valueExpression: self}}]}}]");
    let said = said(&judge(&[&on_spec(&block, "")], spec, request));
    said.trim_start_matches("spec: Invalid value: ").trim_end_matches(": m").to_owned()
}

#[test]
fn defaults_are_constant_or_computed() {
    let block = "variables: {twice: self.size * 2}, computedDefaults: {map: \"{'k': variables.twice}\"}, \
        fields: {size: {default: 2}, map: {computedDefaults: {a: variables.twice, b: self.a + 1}}}";
    assert_eq!(
        seen(block, json!({"map": {"j": 1}}), Request::new()),
        r#"{"map":{"a":4,"b":5,"j":1,"k":4},"size":2}"#
    );
    let nested = "groups: [{fields: {inner.a: {default: 1}}}, {fields: {inner: {default: {}}}}]";
    assert_eq!(seen(nested, json!({}), Request::new()), r#"{"inner":{"a":1}}"#);
    let conditional = format!("when: 'true', {nested}");
    assert_eq!(seen(&conditional, json!({}), Request::new()), r#"{"inner":{"a":1}}"#);
}

#[test]
fn an_absent_map_is_made_only_for_a_computed_key() {
    for (value, spec) in [("'1'", r#"{"map":{"a":1}}"#), ("optional.none()", "{}")] {
        let block = format!("fields: {{map: {{computedDefaults: {{a: {value}}}}}}}");
        assert_eq!(seen(&block, json!({}), Request::new()), spec);
    }
}

#[test]
fn defaults_heed_their_conditions() {
    let old = thing(json!({}));
    for (condition, on_create, on_update) in [
        ("when: 'false'", false, false),
        ("when: 'false', unchecked: otherwise", true, true),
        ("when: oldSelf.hasValue()", false, true),
        ("during: [create]", true, false),
        ("since: '1.35'", false, false),
        ("until: '1.34'", true, true),
        ("featureGate: PodLevelResources", true, true),
        ("featureGate: '!PodLevelResources'", false, false),
    ] {
        for default in
            ["fields: {size: {default: 1}}", "computedDefaults: {size: '1'}", "set: {size: '1'}"]
        {
            let applies = |request| {
                seen(&format!("{condition}, {default}"), json!({}), request) == r#"{"size":1}"#
            };
            let found = (applies(Request::new()), applies(Request::new().old(&old)));
            assert_eq!(found, (on_create, on_update), "{condition}, {default}");
        }
    }
    let beside =
        "fields: {size: {default: 1, when: self > 0}, name: {default: a, when: self == ''}}";
    assert_eq!(seen(beside, json!({}), Request::new()), r#"{"size":1}"#);
}

#[test]
fn a_group_is_checked_only_when_its_condition_holds() {
    for (when, without_name, with_name) in [
        ("has(self.name)", false, true),
        ("has(self.name) && self.name == 'b'", false, false),
        ("has(self.name) && false || true", true, true),
        ("!has(self.name)", true, false),
    ] {
        let group = format!(
            "groups: [{{when: \"{when}\", unchecked: otherwise, fields: {{size: {{default: 1, maximum: 0}}}}}}]"
        );
        let is_denied = |spec| !judge(&[&on_spec(&group, "")], spec, Request::new()).is_allowed();
        let found = (is_denied(json!({})), is_denied(json!({"name": "a"})));
        assert_eq!(found, (without_name, with_name), "{when}");
        let only_default = group.replace(", maximum: 0", "");
        assert_eq!(seen(&only_default, json!({}), Request::new()), r#"{"size":1}"#, "{when}");
    }
}

#[test]
fn fields_are_set_and_dropped() {
    let block = "set: {size: size(self.name), name: optional.none()}, \
        fields: {'tags[*]': {when: self == 'x', droppedWithout: ImageVolume}, share: {droppedWithout: PodLevelResources}}";
    let spec = json!({"name": "abc", "size": 1, "share": 0.5, "tags": ["x", "z"]});
    assert_eq!(seen(block, spec.clone(), Request::new()), r#"{"share":0.5,"size":3,"tags":["z"]}"#);
    let verdict = judge(&[&on_spec(block, "")], spec.clone(), Request::new().keep_stored(true));
    assert!(
        verdict.advice()[0]
            .message()
            .starts_with("spec.tags[0] is dropped, since the feature gate ImageVolume")
    );
    // No cluster would.
    assert_eq!(serde_json::from_str::<Json>(verdict.stored().unwrap()).unwrap()["spec"], spec);
}

#[test]
fn an_update_is_compared_with_what_was_stored() {
    let old = thing(json!({"size": 9, "inner": {"a": 1, "b": 2}, "map": {"k": 1}, "tags": ["x"]}));
    let changed = json!({"size": 9, "inner": {"a": 1, "b": 3}, "tags": ["x"]});
    for (block, spec, expected) in [
        (
            "fields: {inner.a: {immutable: true, required: true}}",
            json!({}),
            "spec.inner.a: Invalid value: null: field is immutable",
        ),
        ("fields: {map.k: {immutable: gone}}", json!({}), "spec.map[k]: Invalid value: null: gone"),
        ("immutable: {except: [inner.b, map]}", changed.clone(), ""),
        (
            "immutable: {except: [map], reason: Forbidden, message: m}",
            changed.clone(),
            "spec: Forbidden: m",
        ),
        (
            r#"immutable: {except: "oldSelf.?size.hasValue() ? ['inner.b', 'map'] : []"}"#,
            changed.clone(),
            "",
        ),
        (
            "immutable: {except: [map], reason: Forbidden, message: m, diff: true}",
            changed.clone(),
            "spec: Forbidden: m\n@@ -1,7 +1,7 @@\n {\n  \"inner\": {\n   \"a\": 1,\n-  \"b\": 2\n+  \"b\": 3\n  },\n  \"map\": {\n   \"k\": 1\n",
        ),
        (
            r#"immutable: {except: "[self.name]", reason: Forbidden, message: m}"#,
            changed.clone(),
            "spec: Invalid value: no such key: name evaluating except: [self.name]; spec: Forbidden: m",
        ),
        (
            r#"rules: [{message: m, valueExpression: "{'key': 'a'}", goType: core.v1.Taint}]"#,
            changed.clone(),
            r#"spec: Invalid value: {"Key":"a","Value":"","Effect":"","TimeAdded":null}: m"#,
        ),
        (
            "ratchet: true, fields: {size: {maximum: 1}, name: {required: true}, 'tags[*]': {enum: [z]}}",
            changed.clone(),
            "",
        ),
        (
            "ratchet: true, fields: {inner.b: {maximum: 1}}",
            changed.clone(),
            "spec.inner.b: Invalid value: 3: must be less than or equal to 1",
        ),
    ] {
        assert_eq!(
            said(&judge(&[&on_spec(block, "")], spec, Request::new().old(&old))),
            expected,
            "{block}"
        );
    }
    let document =
        Document::read("new.json", thing(changed.clone()).as_bytes()).next().unwrap().unwrap();
    for block in ["immutable: true", "rules: [{rule: self.inner == oldSelf.inner}]"] {
        let verdict = judge(&[&on_spec(block, "")], changed.clone(), Request::new().old(&old));
        assert_eq!(
            verdict.diagnostics(&document)[0].notes(),
            ["the first difference is at spec.inner.b"]
        );
    }
}

#[test]
fn a_definition_with_inputs_sees_only_those() {
    let definitions = "definitions: {near: {inputs: {limit: null, text: \"'far'\"}, path: here, \
        rules: [{rule: self <= variables.limit, messageExpression: variables.text + ' at ' + variables.here}]}}";
    let block = "variables: {size: self.size}, fields: {inner.a: {use: {near: {limit: variables.size - 1}}}, \
        inner.b: {use: {near: {limit: 0, text: string(self)}}}}";
    assert_eq!(
        said(&judge(
            &[&on_spec(block, definitions)],
            json!({"size": 2, "inner": {"a": 2, "b": 1}}),
            Request::new()
        )),
        "spec.inner.a: Invalid value: 2: far at spec.inner.a; spec.inner.b: Invalid value: 1: 1 at spec.inner.b"
    );
}

#[test]
fn a_type_is_checked_wherever_it_occurs() {
    let rules = rule_set(
        "own",
        "targets: [{type: core.v1.Container}], fields: {workingDir: {use: core/noBacksteps}}",
    );
    let validator = builder(&[&rules]).build().unwrap();
    let spec = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}],
        "initContainers": [{"name": "b", "image": "a", "workingDir": "../b"}]});
    let template = json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "a"}, "template": {"spec": spec}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec});
    for (object, at) in [(pod, "spec"), (template, "template.spec")] {
        let expected = format!(
            r#"{at}.initContainers[0].workingDir: Invalid value: "../b": must not contain '..'"#
        );
        assert_eq!(said(&validator.validate(&object.to_string())), expected);
    }
}

#[test]
fn keyword_checks_count_as_rules() {
    let rules = on_spec("fields: {size: {minimum: 1, maximum: 5}, name: {required: true}}", "");
    let listed = builder(&[&rules]).build().unwrap().rules();
    assert!(listed.iter().map(|rule| rule.text()).eq([
        "required: true",
        "maximum: 5",
        "minimum: 1"
    ]));
    let verdict = judge(&[&rules], json!({"size": 7}), Request::new().record_runs(true));
    assert!(verdict.runs().iter().map(|run| run.rule()).eq(&listed));
    let failed = verdict.runs().iter().map(|run| run.outcome() == kcel::RuleOutcome::Failed);
    assert!(failed.eq([true, true, false]));
}

#[test]
fn lint_checks_a_definition_that_nothing_uses() {
    let linter = builder(&[]).build().unwrap();
    for (definition, expected) in [
        ("when: self.on, rules: [{rule: \"[self.a, 'b'].all(x, x in variables.any)\"}]", None),
        ("rules: [{rule: self.a +}]", Some("Syntax error")),
        ("fields: {a: {when: self.startWith('a'), required: true}}", Some("startWith")),
        ("inputs: {a: null}, variables: {b: variables.c}", Some("undefined field 'c'")),
        ("pattern: '('", Some("missing closing )")),
        ("use: gone", Some("has no definition")),
    ] {
        let rules = rule_set("library", &format!("definitions: {{spare: {{{definition}}}}}"));
        let document = Document::read("rules.yaml", rules.as_bytes()).next().unwrap().unwrap();
        let said = said(linter.lint(document.json()).verdict());
        assert!(
            expected.map_or(said.is_empty(), |text| said.contains(text)),
            "{definition}: {said}"
        );
    }
}

#[test]
fn an_operation_decides_which_blocks_apply() {
    let block = "fields: {'name, size': {immutable: true}}, \
        groups: [{during: [create], forbidden: c}, {during: [status], forbidden: s}]";
    let (rules, old) = (on_spec(block, ""), thing(json!({"size": 1, "name": "a"})));
    let say = |request| said(&judge(&[&rules], json!({"size": 1}), request));
    assert_eq!(say(Request::new()), "spec: Forbidden: c");
    assert_eq!(say(Request::new().old(&old)), "spec.name: Invalid value: null: field is immutable");
    assert_eq!(say(Request::new().old(&old).subresource("status")), "spec: Forbidden: s");
}

#[test]
fn rule_sets_share_definitions_and_nothing_else() {
    let library = rule_set(
        "library",
        "definitions: {below: {parameters: {limit: null, text: big}, \
         rules: [{rule: self < variables.limit, messageExpression: variables.text}]}}",
    );
    let first = on_spec(
        "variables: {limit: \"'x'\"}, fields: {size: {use: {library/below: {limit: 3}}}}",
        "",
    );
    let second = on_spec(
        "fields: {size: {use: [{library/below: {limit: 2, text: huge}}]}}",
        "nameFormat: dns1123Label",
    );
    assert_eq!(
        said(&judge(&[&first, &second, &library], json!({"size": 3}), Request::new())),
        "metadata.name: Invalid value: \"a.b\": must not contain dots; \
         spec.size: Invalid value: 3: big; spec.size: Invalid value: 3: huge"
    );
}

#[test]
fn a_fault_stops_the_load_and_fails_lint_at_its_line() {
    let doubling: Vec<_> = (0..40).map(|n| format!("d{n}: {{use: [d{0}, d{0}]}}", n + 1)).collect();
    let doubling = format!("definitions: {{{}, d40: {{}}}}", doubling.join(", "));
    let nested = format!("{}{}", "groups: [{".repeat(200), "}]".repeat(200));
    let linter = builder(&[]).build().unwrap();
    for (block, others, expected) in [
        ("requird: true", "", r#"unknown field "requird"; did you mean "required"?"#),
        ("required: false", "", "use `relax`"),
        ("rules: [{rule: 'true', reason: Bad}]", "", "expected one of Invalid"),
        ("rules: [{}]", "", "a rule needs"),
        ("rules: [{rule: self.sise > 0}]", "", "undefined field 'sise'"),
        ("rules: [{rule: 'true', fieldPath: .x}]", "", "does not refer to a valid field"),
        ("when: self.size", "", "when must evaluate to a bool"),
        ("variables: {a: variables.b, b: variables.a}", "", "depend on each other: a, b"),
        ("variables: {a: self.x}", "", "undefined field 'x'"),
        (
            "fields: {sise: {required: true}}",
            "",
            r#"spec has no field "sise"; did you mean "size"?"#,
        ),
        ("fields: {tags.x: {required: true}}", "", "write spec.tags[*].x"),
        ("fields: {'tags[0]': {}}", "", "expected a name"),
        ("fields: {size: {format: uuid}}", "", "`format` is for strings"),
        ("fields: {name: {format: portname2}}", "", "is not a format"),
        ("fields: {name: {pattern: '('}}", "", "missing closing )"),
        ("fields: {name: {enum: [yes]}}", "", "true can never be given"),
        ("fields: {size: {default: a}}", "", "this field is of type integer"),
        ("key: k", "", "only an item of a list"),
        ("since: 1.30", "", "a release in quotes"),
        ("use: gone", "", r#"has no definition "gone""#),
        ("use: other/a", "", r#"no rule set named "other""#),
        ("use: a", "definitions: {a: {use: a}}", "uses itself"),
        ("use: a", "definitions: {a: {parameters: {p: null}}}", r#"needs the parameter "p""#),
        ("use: {a: {q: 1}}", "definitions: {a: {}}", r#"has no parameter "q""#),
        ("use: a", "definitions: {a: {inputs: {p: null}}}", r#"needs the input "p""#),
        (
            "variables: {v: 'true'}, use: a",
            "definitions: {a: {inputs: {}, when: variables.v}}",
            "undefined field 'v'",
        ),
        (
            "use: {a: {p: self.sise}}",
            "definitions: {a: {inputs: {p: null}}}",
            "undefined field 'sise'",
        ),
        ("use: core/noBacksteps", "", "does not fit here"),
        ("union: {members: [name, sise]}", "", r#"no field "sise" here; did you mean "size"?"#),
        ("immutable: {except: [inner.c]}", "", r#"no field "c" here"#),
        ("immutable: {except: self.size}", "", "a list of strings"),
        ("immutable: {goType: Taint}", "", "is not a Go type"),
        ("rules: [{message: m, goType: core.v1.Tant}]", "", "is not a Go type"),
        ("featureGate: ImageVolumes", "", r#"did you mean "ImageVolume"?"#),
        ("severity: Warning", "", "this one has none"),
        ("use: d0", &doubling, "at most 20000 blocks"),
        (&nested, "", "nested 64 deep"),
    ] {
        let rules = on_spec(block, others);
        let document = Document::read("rules.yaml", rules.as_bytes()).next().unwrap().unwrap();
        let linted = linter.lint(document.json()).verdict().diagnostics(&document);
        for problems in [builder(&[&rules]).build().unwrap_err().diagnostics(), &linted] {
            assert!(problems[0].message().contains(expected), "{block}: {}", problems[0]);
            assert_eq!(problems[0].location().unwrap().line(), 5, "{block}");
        }
    }
}

#[test]
fn a_target_must_exist() {
    for (target, expected) in [
        ("{kind: Deployment}", r#"there is a Deployment in "apps""#),
        ("{kind: Gadget}", "load its CRD too"),
        ("{kind: Pod, versions: [v2]}", r#"Pod has no version "v2""#),
        ("{type: PodSpek}", r#"did you mean "PodSpec"?"#),
        ("{type: MetricSpec, kind: Pod}", r#"unknown field "kind""#),
        ("{type: CrossVersionObjectReference}", "write more of its name"),
        ("", "`targets` is required"),
    ] {
        let error = builder(&[&rule_set("a", &format!("targets: [{target}], required: true"))])
            .build()
            .unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn lint_gives_estimates_and_finds_unused_definitions() {
    let rules =
        on_spec("fields: {'tags[*]': {rules: [{rule: self == 'a'}]}}", "definitions: {spare: {}}");
    let document = Document::read("rules.yaml", rules.as_bytes()).next().unwrap().unwrap();
    let lint = builder(&[]).build().unwrap().lint(document.json());
    assert!(lint.verdict().is_allowed() && lint.verdict().advice()[0].message().contains("spare"));
    let cost = lint.costs()[0].rules().next().unwrap();
    assert_eq!((cost.node(), cost.estimate(), cost.cardinality()), ("spec.tags[*]", 2, 1_048_575));
}

#[test]
fn the_deepest_rule_set_fits_a_small_stack() {
    let nested =
        format!("{}forbidden: true{}", "when: 'true', groups: [{".repeat(63), "}]".repeat(63));
    let run = move || {
        assert_eq!(
            said(&judge(&[&on_spec(&nested, "")], json!({}), Request::new())),
            "spec: Forbidden"
        )
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn bounds_are_exact_where_a_double_is_not() {
    const LARGE: i64 = 1 << 53;
    for (block, spec, expected) in [
        ("size: {maximum: 9007199254740992}", json!({"size": LARGE}), ""),
        (
            "size: {maximum: 9007199254740992}",
            json!({"size": LARGE + 1}),
            "or equal to 9007199254740992",
        ),
        ("size: {minimum: 9007199254740993}", json!({"size": LARGE + 1}), ""),
        (
            "size: {minimum: 9007199254740993}",
            json!({"size": LARGE}),
            "or equal to 9007199254740993",
        ),
        ("share: {minimum: 9007199254740993}", json!({"share": LARGE as f64}), "9007199254740993"),
        ("size: {minimum: 0.5, maximum: 1e30}", json!({"size": i64::MAX}), ""),
        ("size: {minimum: 0.5}", json!({"size": 0}), "or equal to 0.5"),
    ] {
        let said =
            said(&judge(&[&on_spec(&format!("fields: {{{block}}}"), "")], spec, Request::new()));
        assert!(
            said.ends_with(expected) && said.is_empty() == expected.is_empty(),
            "{block}: {said}"
        );
    }
}

#[test]
fn a_deprecation_warning_comes_with_a_denial_too() {
    let rules = on_spec("forbidden: true", "deprecationWarning: gone soon");
    let verdict = judge(&[&rules], json!({}), Request::new());
    assert_eq!(said(&verdict), "spec: Forbidden; warning gone soon");
}

#[test]
fn a_create_keeps_its_status_if_the_kinds_own_rules_say_so() {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "status": {"phase": "x"}});
    for (keeps, expected) in [(true, "status.phase: Forbidden"), (false, "")] {
        let spec = "targets: [{kind: Node}], fields: {status.phase: {forbidden: true}}";
        let rules = rule_set("own", &format!("{spec}, createsStatus: {keeps}"));
        let validator = builder(&[&rules]).built_in_rules(false).build().unwrap();
        let verdict =
            validator.validate_with(&mut Scratch::new(), &node.to_string(), &Request::new());
        assert_eq!(said(&verdict), expected);
    }
}

/// The server said these of webhooks and of device classes.
#[test]
fn expressions_in_objects_are_compiled() {
    let (condition, selector) = ("matchCondition", "deviceSelector");
    let mistyped = "must evaluate to bool or the unknown type, not";
    for (purpose, text, expected) in [
        (condition, " request.dryRun && object.a == 1\n", ""),
        (condition, " object.a ", r#""object.a": must evaluate to bool but got dyn"#),
        (condition, "params.a == 1", "undeclared reference to 'params'"),
        (condition, "cel.bind(a, true, a)", "undeclared reference to 'cel'"),
        (condition, "'a'.find('[') == ''", "Internal error: program instantiation failed"),
        (selector, "cel.bind(a, device.attributes['d'], a.x)", ""),
        (selector, "device.attributes['d'].x.contains(device.driver)", ""),
        (selector, "device.attributes['d'].x.y", &format!("{mistyped} dyn")),
        (selector, "[device.attributes['d'].x]", &format!("{mistyped} list(google.protobuf.Any)")),
        (selector, "device.attributes['d'].x.all(a, a)", "type 'any' cannot be range"),
        (selector, "device.allowMultipleAllocations", "undefined field"),
        (selector, "device.attributes['d'].x.y.contains('a')", "Forbidden: too complex"),
    ] {
        let rules = on_spec(&format!("fields: {{name: {{expression: {purpose}}}}}"), "");
        let said = said(&judge(&[&rules], json!({"name": text}), Request::new()));
        assert!(
            said.contains(expected) && said.is_empty() == expected.is_empty(),
            "{text}: {said}"
        );
    }
}

#[test]
fn only_a_stored_expression_may_use_the_newest_libraries() {
    let rules = on_spec("fields: {'tags[*]': {expression: matchCondition}}", "");
    let newest = "[1].sort() == [1]";
    for (stored, is_allowed) in [(json!(["true", newest]), true), (json!(["true"]), false)] {
        let old = thing(json!({"tags": stored}));
        let verdict = judge(&[&rules], json!({"tags": [newest]}), Request::new().old(&old));
        assert_eq!(verdict.causes().is_empty(), is_allowed, "{}", said(&verdict));
    }
}

#[test]
fn the_words_of_a_message_change_nothing() {
    let rules = "
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: words}
spec:
  targets: [{kind: ConfigMap}]
  fields:
    data.x:
      rules:
      - {rule: 'false', message: names an unknown field}
      - {rule: 'false', message: 'must be of type string: data.x in body is a duplicate field'}
      - {rule: 'false', message: some validation rules were not checked by me}
";
    let validator = kcel::Validator::builder().file("rules.yaml", rules).build().unwrap();
    let yaml = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {x: text}}";
    let object = kcel::Document::read("a.yaml", yaml).next().unwrap().unwrap();
    let verdict = validator.validate(object.json());
    assert!(verdict.causes().iter().all(|cause| cause.kind() == kcel::CauseKind::Violation));
    let diagnostics = verdict.diagnostics(&object);
    let marked: Vec<_> = diagnostics.iter().map(|one| one.location().unwrap().text()).collect();
    assert_eq!(marked, ["text"; 3]);
    assert!(diagnostics[1].message().ends_with("data.x in body is a duplicate field"));
    assert!(diagnostics.iter().all(|one| one.notes().is_empty() && one.help().is_empty()));
}
