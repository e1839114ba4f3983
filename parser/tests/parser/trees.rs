use kcel_parser::{Expr, ExprKind, Literal, Syntax, parse};

/// The tree with every operator as a call, and every macro expanded.
fn dump(expr: &Expr) -> String {
    let children = expr.children().into_iter().map(dump).collect::<Vec<_>>().join(", ");
    match &expr.kind {
        ExprKind::Literal(literal) => literal.to_string(),
        ExprKind::Ident(name) => name.replace("@result", "@r"),
        ExprKind::Select(select) => {
            format!("{children}.{}{}", select.field, if select.test_only { "?" } else { "" })
        }
        ExprKind::Call(call) => {
            format!("{}{}({children})", if call.target.is_some() { "." } else { "" }, call.function)
        }
        ExprKind::List(_) => format!("[{children}]"),
        ExprKind::Map(_) => format!("{{{children}}}"),
        ExprKind::Message(message) => format!("{}{{{children}}}", message.name),
        ExprKind::Comprehension(fold) => format!("{:?}<{children}>", fold.form),
    }
}

fn assert_trees(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let tree = parse(source, Syntax::ALL).map(|ast| dump(&ast.root));
        assert_eq!(tree.as_deref(), Ok(*expected), "{source}");
    }
}

#[test]
fn operators_bind_by_precedence() {
    assert_trees(&[
        ("a + b * c - d", "_-_(_+_(a, _*_(b, c)), d)"),
        ("a < b == c in d", "@in(_==_(_<_(a, b), c), d)"),
        ("a || b && !c.d", "_||_(a, _&&_(b, !_(c.d)))"),
        ("a && b || c && d", "_||_(_&&_(a, b), _&&_(c, d))"),
        ("a ? b : c ? d : e", "_?_:_(a, b, _?_:_(c, d, e))"),
        ("a.?b[?c][d].e(f)", ".e(_[_](_[?_](_?._(a, 'b'), c), d), f)"),
        (".a.if + .f() // comment", "_+_(.a.if, .f())"),
        ("[[,], [1,], {,}, {1: 2,}]", "[[], [1], {}, {1, 2}]"),
        (".a.B{c: 1}.`d-e`", ".a.B{'c', 1}.d-e"),
    ]);
}

#[test]
fn cel_gos_oddities_are_kept() {
    assert_trees(&[
        ("a && b && c", "_&&_(_&&_(a, b), c)"),
        ("a || b || c || d || e", "_||_(_||_(_||_(a, b), c), _||_(d, e))"),
        ("!!a", "a"),
        ("!!!a", "!_(a)"),
        ("--a", "a"),
        ("- 1.f()", ".f(-1)"),
        ("a -1", "_-_(a, 1)"),
        ("-1u", "-_(1u)"),
        ("!-1", "!_(-1)"),
    ]);
}

#[test]
fn macros_expand_as_in_cel_go() {
    assert_trees(&[
        ("has(a.b)", "a.b?"),
        ("l.all(x, p)", "All<l, true, @not_strictly_false(@r), _&&_(@r, p), @r>"),
        ("l.exists(k, v, p)", "Exists<l, false, @not_strictly_false(!_(@r)), _||_(@r, p), @r>"),
        ("l.exists_one(x, p)", "ExistsOne<l, 0, true, _?_:_(p, _+_(@r, 1), @r), _==_(@r, 1)>"),
        ("l.map(x, e)", "Map<l, [], true, _+_(@r, [e]), @r>"),
        ("l.filter(x, p)", "Filter<l, [], true, _?_:_(p, _+_(@r, [x]), @r), @r>"),
        (
            "l.transformList(k, v, p, e)",
            "TransformList<l, [], true, _?_:_(p, _+_(@r, [e]), @r), @r>",
        ),
        ("l.transformMap(k, v, e)", "TransformMap<l, {}, true, cel.@mapInsert(@r, k, e), @r>"),
        (
            "l.transformMapEntry(k, v, e)",
            "TransformMapEntry<l, {}, true, cel.@mapInsert(@r, e), @r>",
        ),
        ("cel.bind(x, v, e)", "Bind<[], v, false, x, e>"),
        (
            "o.optMap(x, e)",
            "_?_:_(.hasValue(o), optional.of(Bind<[], .value(o), false, x, e>), optional.none())",
        ),
        ("l.isUniqueBy(x, e)", ".isUnique(Map<l, [], true, _+_(@r, [e]), @r>)"),
        ("math.least(a, b)", "math.@min(a, b)"),
        ("math.greatest(a, b, c)", "math.@max([a, b, c])"),
        ("other.bind(x, v, e)", ".bind(other, x, v, e)"),
    ]);
}

#[test]
fn a_macro_that_is_off_is_a_call() {
    assert_eq!(dump(&parse("l.sortBy(x, e)", Syntax::STANDARD).unwrap().root), ".sortBy(l, x, e)");
}

#[test]
fn literals_have_their_values() {
    let text = |text: &str| Literal::String(text.into());
    let bytes = |bytes: &[u8]| Literal::Bytes(bytes.into());
    for (source, expected) in [
        ("-9223372036854775808", Literal::Int(i64::MIN)),
        ("-0x1F", Literal::Int(-31)),
        ("010", Literal::Int(10)),
        ("0xFFFFFFFFFFFFFFFFU", Literal::Uint(u64::MAX)),
        (".5e1", Literal::Double(5.0.into())),
        ("1e-999", Literal::Double(0.0.into())),
        ("''", text("")),
        (r"'\a\?\`\'\\'", text("\x07?`'\\")),
        (r"'\xff\377\u00ff\U000000ff'", text("ÿÿÿÿ")),
        (r"b'\xff\377ÿ'", bytes(b"\xff\xff\xc3\xbf")),
        (r"R'\d\'", text(r"\d\")),
        (r"Br'\x'", bytes(br"\x")),
        ("'''a'\r\n''b\r'''", text("a'\n''b\n")),
        (r#""""\"""""#, text("\"")),
    ] {
        assert_eq!(
            parse(source, Syntax::NONE).unwrap().root.as_literal(),
            Some(&expected),
            "{source}"
        );
    }
}

#[test]
fn nodes_know_their_bytes_and_anchors() {
    let source = "(a + b) * c.f(d)";
    let ast = parse(source, Syntax::NONE).unwrap();
    let places: Vec<_> = ast
        .root
        .walk()
        .map(|expr| (&source[ast.spans.span(expr.id)], ast.spans.anchor(expr.id)))
        .collect();
    assert_eq!(
        places,
        [(source, 8), ("a + b", 3), ("a", 1), ("b", 5), ("c.f(d)", 13), ("c", 10), ("d", 14)]
    );
}
