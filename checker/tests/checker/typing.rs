use kcel_value::Type;

use crate::library::{compile, compile_with, declarations};

#[test]
fn expressions_have_their_types() {
    for (source, expected) in [
        ("1 + 2", "int"),
        ("any + 1", "int"),
        ("any + any", "dyn"),
        ("[]", "list(dyn)"),
        ("[] + ['a']", "list(string)"),
        ("{}", "map(dyn, dyn)"),
        ("true ? 1 : any", "dyn"),
        ("true ? [] : [[1]]", "list(list(int))"),
        ("self.ports[0].name", "string"),
        ("self.labels.anything", "string"),
        ("self.namespace", "string"),
        ("self.__namespace__", "string"),
        ("self.?labels.a", "optional_type(string)"),
        ("has(self.?labels.a)", "bool"),
        ("self == null", "bool"),
        ("self.ports.map(p, p.number)", "list(int)"),
        ("self.labels.filter(k, true)", "list(string)"),
        ("self.hosts.transformMap(i, h, [h])", "map(int, list(string))"),
        ("any.map(x, x)", "list(dyn)"),
        ("[1].map(self, self + 1)", "list(int)"),
        ("self.?hosts.optMap(h, h.size())", "optional_type(int)"),
        ("cel.bind(x, 'a', [x])", "list(string)"),
        ("[?self.?hosts, ['a']]", "list(list(string))"),
        ("type(1)", "type(int)"),
        ("type('a') == int", "bool"),
        ("google.protobuf.Duration", "type(duration)"),
        ("'%s %s'.format([1, ['a', 2]])", "string"),
        ("math.greatest(1, 2.0, 3u)", "dyn"),
    ] {
        assert_eq!(compile(source).unwrap().result_type().to_string(), expected, "{source}");
    }
}

#[test]
fn a_call_keeps_every_overload_that_fits() {
    for (source, expected) in [
        ("any + 1", vec!["int + int -> int"]),
        ("any.size()", vec!["list(T).size() -> int", "string.size() -> int"]),
        ("self.?hosts", vec![]),
    ] {
        let checked = compile(source).unwrap();
        let candidates = checked
            .candidates(checked.root())
            .iter()
            .map(|&index| checked.signature(index).to_string());
        assert_eq!(candidates.collect::<Vec<_>>(), expected, "{source}");
    }
}

#[test]
fn names_resolve_to_their_longest_declaration_in_the_container() {
    let mut declarations = declarations();
    declarations.set_container("a.b");
    for name in ["a.b.x", "a.x", "a.y", "y", "a.y.z"] {
        declarations.add_variable(name, Type::Dyn);
    }
    for (source, full_name) in
        [("x", "a.b.x"), ("y", "a.y"), (".y", "y"), ("y.z", "a.y.z"), ("b.x", "a.b.x")]
    {
        assert_eq!(
            compile_with(source, &declarations).unwrap().root().as_ident(),
            Some(full_name),
            "{source}"
        );
    }
}

#[test]
fn a_namespace_becomes_part_of_the_function_unless_a_variable_needs_it() {
    for (source, function, has_target) in [
        ("path.join(['a'])", "path.join", false),
        ("cel.bind(path, ['a'], path.join('/'))", "join", true),
        ("cel.bind(path, any, path.join([path]))", "path.join", false),
        ("cel.bind(optional, any, optional.of(1))", "optional.of", false),
    ] {
        let checked = compile(source).unwrap();
        let root = checked.root();
        let call = root.as_comprehension().map_or(root, |bind| &bind.result).as_call().unwrap();
        assert_eq!(
            (call.function.as_str(), call.target.is_some()),
            (function, has_target),
            "{source}"
        );
    }
}

#[test]
fn options_change_what_is_accepted() {
    let mut plain = declarations();
    plain.options = Default::default();
    assert_eq!(compile_with("[1, 'a']", &plain).unwrap().result_type().to_string(), "list(dyn)");
    assert!(compile("[1, 'a']").is_err());
    assert!(compile_with("1 < 2.0", &plain).is_err());
    assert!(compile("1 < 2.0").is_ok());
}

#[test]
fn a_local_hides_longer_names_if_it_is_bound_or_the_option_says_so() {
    let mut declarations = declarations();
    declarations.set_container("a");
    declarations.add_variable("a.x", Type::String);
    declarations.add_variable("y.z", Type::String);
    for (source, shadow, expected) in [
        ("cel.bind(x, 0, x)", false, "int"),
        ("cel.bind(y, {'z': 0}, y.z)", false, "int"),
        ("[cel.bind(x, 0, x)].map(x, x)", false, "list(string)"),
        ("[0].map(x, x)", true, "list(int)"),
        ("[{'z': 0}].map(y, y.z)", false, "list(string)"),
        ("[{'z': 0}].map(y, y.z)", true, "list(int)"),
    ] {
        declarations.options.macro_variables_shadow = shadow;
        let checked = compile_with(source, &declarations).unwrap();
        assert_eq!(checked.result_type().to_string(), expected, "{source}");
    }
}
