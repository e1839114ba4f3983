//! The small grammars. An input is a letter that picks one, then two texts parted by a newline.
#![no_main]

use std::sync::LazyLock;

use kcel::{Environment, Program, Type, Validator};
use kcel_libs::{names, strfmt};
use kcel_openapi::{Reader, Schema};
use kcel_status::Path;
use kcel_value::Release;
use serde_json::json;

/// By letter, what may fail but is never false, for any strings `s` and `t`.
const LAWS: [(char, &str); 26] = [
    ('q', "quantity(s).compareTo(quantity(t)) == -quantity(t).compareTo(quantity(s))"),
    ('q', "quantity(s).add(quantity(t)).sub(quantity(t)).compareTo(quantity(s)) == 0"),
    ('q', "quantity(s).isInteger() == (quantity(s).asInteger() <= 9223372036854775807)"),
    ('q', "isQuantity(s) == (type(quantity(s).asApproximateFloat()) == double)"),
    ('q', "[quantity(s), quantity(t)].isUnique() == (quantity(s) != quantity(t))"),
    ('d', "(duration(s) + duration(t)) - duration(t) == duration(s)"),
    ('d', "string(duration(s)).endsWith('s')"),
    ('t', "timestamp(string(timestamp(s))) == timestamp(s)"),
    ('t', "timestamp(s).getHours(t) in lists.range(24)"),
    ('t', "timestamp(s).getDayOfYear(t) in lists.range(366)"),
    ('v', "semver(s).compareTo(semver(t)) == -semver(t).compareTo(semver(s))"),
    ('v', "isSemver(s, true) == (semver(s, true) == semver(s, true))"),
    ('u', "url(s).getHost().contains(url(s).getHostname())"),
    ('u', "isURL(s) == (url(s).getQuery().all(key, size(url(s).getQuery()[key]) > 0))"),
    ('u', "!(url(s).getScheme() + url(s).getPort() + url(s).getEscapedPath()).contains(' ')"),
    ('i', "ip(string(ip(s))) == ip(s) && ip.isCanonical(string(ip(s)))"),
    ('i', "cidr(string(cidr(s))) == cidr(s) && cidr(s).containsIP(cidr(s).masked().ip())"),
    ('i', "!cidr(s).containsCIDR(t) || cidr(s).prefixLength() <= cidr(t).prefixLength()"),
    ('r', "t.matches(s) == (size(t.findAll(s)) > 0)"),
    ('r', "t.find(s) == t.findAll(s, 1)[0]"),
    ('f', "size(s.format([t])) + size(s.format([dyn([t]), dyn({t: 1.5})])) >= 0"),
    ('f', "size(s.format([double(t)])) + size(s.format([int(t)])) >= 0"),
    ('f', "double(string(double(s))) == double(s) || math.isNaN(double(s))"),
    ('f', "string(base64.decode(base64.encode(bytes(s)))) == s && size(base64.decode(t)) >= 0"),
    ('p', "path.clean(path.clean(s)) == path.clean(s)"),
    ('p', "path.join([path.dir(s), path.base(t)]) != ''"),
];

const FORMATS: &str = "bsonobjectid byte cidr creditcard date datetime duration email hexcolor \
    hostname ipv4 ipv6 isbn mac rgbcolor ssn uri uuid uuid4";

static PROGRAMS: LazyLock<Vec<(char, Program)>> = LazyLock::new(|| {
    let environment =
        Environment::default().with_variable("s", Type::STRING).with_variable("t", Type::STRING);
    LAWS.iter().map(|&(letter, law)| (letter, environment.compile(law).unwrap())).collect()
});

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let list = json!({"type": "array", "items": map});
    let schema = json!({"type": "object", "properties": {"a": map, "b": list, "c.'d": map}});
    Reader::new(false).read(&schema, &Path::root()).unwrap()
});

static LINTER: LazyLock<Validator> = LazyLock::new(|| Validator::builder().build().unwrap());

fn formats(text: &str) {
    for release in [Release::DEFAULT, Release::LATEST] {
        for format in FORMATS.split(' ') {
            strfmt::find(format, release).unwrap()(text);
        }
        for (_, check) in names::all() {
            assert!(check(text, release).iter().all(|message| !message.is_empty()));
        }
    }
}

fn label_selector(key: &str, value: &str) {
    let requirement = json!({"key": key, "operator": "In", "values": [value]});
    let selector = json!({"matchLabels": {key: value}, "matchExpressions": [requirement]});
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": "b"},
        "spec": {
            "policyName": "p",
            "validationActions": ["Deny"],
            "matchResources": {"objectSelector": selector},
        },
    });
    let is_valid = names::qualified_name(key, Release::DEFAULT).is_empty()
        && names::label_value(value, Release::DEFAULT).is_empty();
    let lint = LINTER.lint(&binding.to_string());
    assert_eq!(lint.verdict().is_allowed(), is_valid);
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut characters = input.chars();
    let Some(letter) = characters.next() else { return };
    let (s, t) = characters.as_str().split_once('\n').unwrap_or((characters.as_str(), ""));
    match letter {
        'n' => formats(characters.as_str()),
        'l' => label_selector(s, t),
        'a' => drop((kcel_openapi::resolve_field_path(&SCHEMA, s), kcel_openapi::parse_field(s))),
        _ => {}
    }
    for (_, law) in PROGRAMS.iter().filter(|(of, _)| *of == letter) {
        let mut bindings = law.bindings();
        bindings.set("s", s).unwrap();
        bindings.set("t", t).unwrap();
        if let Ok(result) = law.evaluate(&mut bindings) {
            assert_eq!(result.value().as_bool(), Some(true), "{}", law.source());
        }
    }
});
