use kcel_document::Document;

const YAML: &str = "\
# comment
kind: Note
base: &base {cpu: 1}
metadata:
  labels:
    app.kubernetes.io/name: é x
spec:
  rules:
  - name: first
    port: 80
  - <<: *base
    empty:
  rule: 'self.a == ''x'' &&
    self.b'
";

fn note() -> Document {
    kcel_document::documents(YAML.as_bytes()).next().unwrap().unwrap()
}

fn show(document: &Document, span: std::ops::Range<usize>) -> String {
    let (line, column) = document.source().position(span.start);
    format!("{line}:{column} {}", &document.source().shown()[span])
}

#[test]
fn paths_lead_to_values_keys_or_the_nearest_ancestor() {
    let document = note();
    for (path, expected) in [
        ("", "2:1 kind: Note"),
        ("<nil>", "2:1 kind: Note"),
        ("spec.rules", "8:3 rules"),
        ("spec.rules[0]", "9:5 name: first"),
        ("spec.rules[0].port", "10:11 80"),
        ("spec.rules.0.port", "10:11 80"),
        ("spec.rules[0].missing", "9:5 name: first"),
        ("spec.rules[7]", "8:3 rules"),
        ("spec.rules[1].cpu", "3:19 1"),
        ("spec.rules[1].empty", "12:5 empty"),
        ("metadata.labels[app.kubernetes.io/name]", "6:29 é x"),
        ("metadata.labels.app.kubernetes.io/name", "6:29 é x"),
    ] {
        assert_eq!(show(&document, document.locate(path)), expected, "{path}");
    }
    assert_eq!(show(&document, document.locate_key("spec.rules[0].port")), "10:5 port");
    assert_eq!(document.bare_word("spec.rules[0].port"), Some("80"));
    assert_eq!(document.bare_word("spec.rules[0].name"), None);
}

#[test]
fn a_part_of_a_string_is_found_through_quotes_and_folding() {
    let document = note();
    let within = |part| show(&document, document.locate_within("spec.rule", part).unwrap());
    assert_eq!(within(17..23), "14:5 self.b");
    assert_eq!(within(23..23), "14:11 ");
    assert_eq!(document.locate_within("spec.rules", 0..1), None);
}

#[test]
fn a_request_body_is_parsed_when_a_place_is_wanted() {
    let document = Document::from_body(r#"{"é": {"a" : [1, true]}}"#.to_owned());
    assert_eq!(show(&document, document.locate("é.a[1]")), "1:18 true");
    assert_eq!(show(&document, document.locate("é.a")), "1:8 \"a\"");
    assert_eq!(Document::from_body("{".to_owned()).locate("a"), 1..1);
}
