//! The additions that say what Kubernetes checks in Go. The messages are Go's and the server's.

use kcel_libs::environment;
use kcel_runtime::Planning;
use kcel_value::Release;
use serde_json::json;

use crate::support::{check, outcome};

/// Holds `source`, with each text as `text`, to a string.
#[track_caller]
pub fn check_texts(source: &str, cases: &[(&str, &str)]) {
    let environment = environment(Release::DEFAULT, true);
    for (text, expected) in cases {
        let outcome = outcome(&environment, source, &json!({"text": text}), Planning::Optimised);
        assert_eq!(outcome["value"], *expected, "{text}: {outcome}");
    }
}

#[track_caller]
fn check_format(name: &str, cases: &[(&str, &str)]) {
    check_texts(&format!("format.{name}().validate(text).orValue([]).join('; ')"), cases);
}

#[test]
fn cron_schedules() {
    check_format(
        "cronSchedule",
        &[
            ("0,,30 ?-x 1/2 JAN-dec\tsat", ""),
            ("CRON_TZ=Europe/Berlin  @every 90m", ""),
            ("+5 * * * ,", ""),
            (" @daily", "expected exactly 5 fields, found 1: [@daily]"),
            ("@reboot", "unrecognized descriptor: @reboot"),
            (
                "@every 1d",
                r#"failed to parse duration @every 1d: time: unknown unit "d" in duration "1d""#,
            ),
            ("TZ=Mars * * * * *", "provided bad location Mars: unknown time zone Mars"),
            ("0 0 * * 7", "end of range (7) above maximum (6): 7"),
            ("0 0 0 * *", "beginning of range (0) below minimum (1): 0"),
            ("60/2 * * * *", "beginning of range (60) beyond end of range (59): 60/2"),
            ("*/0 * * * *", "step of range should be a positive number: */0"),
            ("*/-1 * * * *", "negative number (-1) not allowed: -1"),
            ("*/2/3 * * * *", "too many slashes: */2/3"),
            ("1-2-3 * * * *", "too many hyphens: 1-2-3"),
            (
                "0 0 L * *",
                r#"failed to parse int from L: strconv.Atoi: parsing "L": invalid syntax"#,
            ),
        ],
    );
}

#[test]
fn time_zones() {
    check_format(
        "timeZone",
        &[
            ("UTC", ""),
            ("Etc/GMT+2", ""),
            ("posix/UTC", ""),
            ("Europe", "is a directory"),
            ("utc", "unknown time zone utc"),
            ("europe/berlin", "unknown time zone europe/berlin"),
            ("Etc/Unknown", "unknown time zone Etc/Unknown"),
            ("Local", "unknown time zone Local"),
            ("../up", "unknown time zone ../up"),
        ],
    );
}

#[test]
fn addresses_in_new_fields() {
    check_format(
        "strictIP",
        &[
            ("192.0.2.01", "must not have leading 0s"),
            ("::ffff:192.0.2.1", "must not be an IPv4-mapped IPv6 address"),
            ("2001:DB8::1", r#"must be in canonical form ("2001:db8::1")"#),
            ("fe80::1%eth0", "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"),
        ],
    );
    check_format(
        "strictCIDR",
        &[
            ("192.0.2.0/024", "must not have leading 0s in IP or prefix length"),
            ("::ffff:192.0.2.0/120", "must not have an IPv4-mapped IPv6 address"),
            ("192.0.2.1/24", "must not have bits set beyond the prefix length"),
            ("2001:db8:0::/64", r#"must be in canonical form ("2001:db8::/64")"#),
            ("192.0.2.0/33", "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"),
        ],
    );
}

#[test]
fn addresses_in_old_fields() {
    let future = "will be considered invalid in a future Kubernetes release: use";
    check_texts(
        "ip.warnings(text).join('; ')",
        &[
            ("192.0.2.1", ""),
            ("none", ""),
            (
                "::ffff:192.0.2.1",
                &format!(r#"non-standard IP address "::ffff:192.0.2.1" {future} "192.0.2.1""#),
            ),
            ("::0:1", r#"IPv6 address "::0:1" should be in RFC 5952 canonical format ("::1")"#),
        ],
    );
    check_texts(
        "cidr.warnings(text).join('; ')",
        &[
            ("2001:db8::/64", ""),
            (
                "::ffff:192.0.2.0/120",
                &format!(
                    r#"non-standard CIDR value "::ffff:192.0.2.0/120" {future} "192.0.2.0/24""#
                ),
            ),
            (
                "10.0.0.1/8",
                r#"CIDR value "10.0.0.1/8" is ambiguous in this context (should be "10.0.0.0/8" or "10.0.0.1/32"?)"#,
            ),
            ("0::/0", r#"IPv6 CIDR value "0::/0" should be in RFC 5952 canonical format ("::/0")"#),
        ],
    );
    check(&[
        ("ip.lenient('0127.0.0.1').value().isLoopback()", "true"),
        ("ip.lenient('1.2.3').hasValue()", "false"),
        ("cidr.lenient('::ffff:192.0.2.0/64').value().ip().family()", "6"),
    ]);
}

#[test]
fn urls() {
    check_texts(
        "url.validate(text).orValue('')",
        &[
            ("", ""),
            ("a/b:c?d#e", ""),
            (
                "127.0.0.1:1",
                r#"parse "127.0.0.1:1": first path segment in URL cannot contain colon"#,
            ),
            ("a%#b", r#"parse "a%": invalid URL escape "%""#),
            ("a#%", r#"parse "a#%": invalid URL escape "%""#),
        ],
    );
    check_texts(
        "url.reference(text).getUserInfo().orValue('none')",
        &[("https://a", "none"), ("https://@a", ""), ("//%41:b:c@d", "A:b%3Ac")],
    );
}

#[test]
fn json_errors() {
    let unfit = "json: cannot unmarshal";
    check_texts(
        "json.validateObject(text).orValue('')",
        &[
            (r#" {"a": [-0.5e+3, {}, [], "\u00e9\n", true]} "#, ""),
            ("null", ""),
            ("", "unexpected end of JSON input"),
            ("\"a", "unexpected end of JSON input"),
            ("tru", "invalid character ' ' in literal true (expecting 'e')"),
            ("01", "invalid character '1' after top-level value"),
            ("[1,]", "invalid character ']' looking for beginning of value"),
            ("[1}", "invalid character '}' after array element"),
            ("{'a'}", r"invalid character '\'' looking for beginning of object key string"),
            ("\"\n\"", r"invalid character '\n' in string literal"),
            ("é", "invalid character 'Ã' looking for beginning of value"),
            (&"[".repeat(10_001), "invalid character '[' exceeded max depth"),
            ("[]", &format!("{unfit} array into Go value of type map[string]interface {{}}")),
            (r#"{"a": [1e999]}"#, &format!("{unfit} number 1e999 into Go value of type float64")),
        ],
    );
    check(&[
        (r#"json.decode(b'["\xff", 1.0]') == [dyn('\ufffd'), dyn(1.0)]"#, "true"),
        ("json.encode(b'a')", "a bytes has no JSON form"),
        ("json.decode('{')", "unexpected end of JSON input"),
    ]);
}

#[test]
fn label_selectors() {
    let selector =
        "{'matchExpressions': [{'key': dyn('a'), 'operator': text, 'values': dyn(['x'])}]}";
    let labels = "[{'a': 'x'}, {'a': 'y'}, {}]";
    check_texts(
        &format!("{labels}.map(l, labelSelector.matches({selector}, l) ? 'y' : 'n').join()"),
        &[
            ("In", "ynn"),
            ("NotIn", "nyy"),
            ("Exists", "yyn"),
            ("DoesNotExist", "nny"),
            ("in", "nnn"),
        ],
    );
    check_texts(
        &format!("labelSelector.validate({selector}).orValue('')"),
        &[
            ("In", ""),
            (
                "Exists",
                r#"values: Invalid value: ["x"]: values set must be empty for exists and does not exist"#,
            ),
        ],
    );
    check(&[
        ("labelSelector.matches({'matchLabels': null}, {})", "true"),
        ("labelSelector.matches({'matchLabels': {'a': ''}}, {})", "false"),
        (
            "labelSelector.validate({'matchLabels': {'a': '-'}}).value().startsWith('values[0][a]: ')",
            "true",
        ),
        ("labelSelector.matches('a=b', {})", "the argument is not a label selector"),
        ("['a'].all(labelSelector, labelSelector.matches('a'))", "true"),
    ]);
}

#[test]
fn sums_of_quantities() {
    check(&[
        ("quantity.sum([]).asString()", r#""0""#),
        ("quantity.sum(['0', '1Ki', '1024'].map(q, quantity(q))).asString()", r#""2Ki""#),
        ("quantity('2') == quantity.sum([quantity('1'), quantity('1')])", "true"),
    ]);
}

#[test]
fn costs_grow_with_the_text() {
    let environment = environment(Release::DEFAULT, true);
    let vars = json!({"text": "1".repeat(100)});
    for (function, cost) in
        [("json.validate", 11), ("json.decode", 41), ("ip.warnings", 21), ("url.validate", 11)]
    {
        let outcome =
            outcome(&environment, &format!("{function}(text)"), &vars, Planning::Optimised);
        assert_eq!(outcome["cost"], 1 + cost, "{function}");
    }
}
