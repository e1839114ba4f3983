use kcel::Type;

use crate::dynamic;

#[test]
fn a_program_names_what_it_refers_to() {
    let environment = dynamic(&["a", "b", "unused"])
        .with_variable("shop.limit", Type::INT)
        .with_container("shop");
    for (source, fields, functions) in [
        ("1 + 2", "", ""),
        ("b.x.y == limit && !a.?z.hasValue()", "a.z b.x.y shop.limit", "hasValue"),
        ("a.x.y > 0 && a.x != null", "a.x", ""),
        ("a.labels['x/y'] + a.list[b]", "a.labels['x/y'] a.list[*] b", ""),
        ("'x' in a.listOrMap", "a.listOrMap", ""),
        ("a.all(b, b.n > 0)", "a[*].n", "all"),
        (
            "cel.bind(s, a.spec, s.items.filter(i, i.on).map(i, i.n))",
            "a.spec.items[*].n a.spec.items[*].on",
            "cel.bind filter map",
        ),
        ("a.?n.optMap(n, math.greatest(n, int(b)))", "a.n b", "int math.greatest optMap"),
        ("sets.contains(a.sortBy(i, i.size()), [])", "a", "sets.contains size sortBy"),
    ] {
        let program = environment.compile(source).unwrap();
        assert_eq!(program.fields().join(" "), fields, "{source}");
        assert_eq!(program.functions().join(" "), functions, "{source}");
    }
    assert_eq!(
        environment.compile("[b].all(a, a == limit)").unwrap().variables(),
        ["b", "shop.limit"]
    );
}
