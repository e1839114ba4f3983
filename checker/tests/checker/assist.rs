use kcel_checker::{Completions, complete, hover};
use kcel_parser::Syntax;

use crate::library::declarations;

/// The text without its `$`, and where that was.
fn cursor(marked: &str) -> (String, usize) {
    (marked.replace('$', ""), marked.find('$').unwrap_or(marked.len()))
}

fn completions(marked: &str) -> Completions {
    let (source, offset) = cursor(marked);
    complete(
        &source,
        offset,
        Syntax::STANDARD | Syntax::OPTIONAL | Syntax::TWO_VARIABLE | Syntax::BIND,
        &declarations(),
    )
}

#[test]
fn candidates_fit_the_place() {
    for (marked, expected) in [
        ("se$", "self"),
        ("o$", "optional"),
        ("t$", "type true"),
        ("has(se$", "self"),
        ("self.$", "__namespace__ hosts labels max__dash__age ports"),
        ("self.H$ == 1", "hosts"),
        ("self.?ports.$", "optFlatMap optMap hasValue value"),
        ("self.ports[0].?n$", "name number"),
        ("self.hosts[0].$", "contains format size"),
        ("self.hosts.i$", "isSorted"),
        ("self.ports.i$", ""),
        ("self.labels.ex$", "exists existsOne exists_one"),
        ("optional.$", "none of"),
        ("cel.$", "bind"),
        ("google.$", "protobuf"),
        ("self.ports.all(port, po$", "port"),
        ("self.ports.all(port, true) && po$", ""),
        ("self.labels.all(key, val, any ? {va$", "val"),
        ("self.ports.exists(p, [?any.?a, {'a': p.na$", "name"),
        ("cel.bind(first, self.ports[0], first.nu$) + zebra", "number"),
        ("zebra.$", ""),
        ("1 + + self.$", ""),
        ("self $", ""),
        ("'se$'", ""),
        ("'se$", ""),
        ("// se$", ""),
    ] {
        let names: Vec<String> =
            completions(marked).candidates.into_iter().map(|candidate| candidate.name).collect();
        assert_eq!(names.join(" "), expected, "{marked}");
    }
}

#[test]
fn a_candidate_replaces_the_whole_word_and_has_its_type() {
    let found = completions("self.ho$ts[0]");
    assert_eq!((found.span, found.candidates[0].detail.as_str()), (5..9, "list(string)"));
    assert_eq!(
        completions("any.si$").candidates[0].detail,
        "list(T).size() -> int\nstring.size() -> int"
    );
    let shadowing = completions("[1].all(self, sel$").candidates;
    assert_eq!((shadowing.len(), shadowing[0].detail.as_str()), (1, "int"));
}

#[test]
fn any_offset_in_any_text_is_answered() {
    let source = "é.?[{'a\\é: self.ports.all(p, `p`.) ? }]) // é";
    for offset in 0..source.len() + 2 {
        assert!(source.get(complete(source, offset, Syntax::ALL, &declarations()).span).is_some());
    }
}

#[test]
fn hover_gives_the_innermost_expression() {
    for (marked, expected) in [
        ("$self.hosts", Some("self: Spec")),
        ("self.$hosts.size() + zebra", Some("self.hosts: list(string)")),
        ("(1 + 2) $< 4", Some("(1 + 2) < 4: bool")),
        ("self.ports.$map(p, p.name)", Some("self.ports.map(p, p.name): list(string)")),
        ("self.ports.map(p, $p.name)", Some("p: Port")),
        ("1 + $zebra", None),
        ("$1 +", Some("1: int")),
    ] {
        let (source, offset) = cursor(marked);
        let found = hover(&source, offset, Syntax::ALL, &declarations());
        assert_eq!(
            found.map(|found| format!("{}: {}", &source[found.span], found.ty)).as_deref(),
            expected,
            "{marked}"
        );
    }
}
