use kcel_parser::tokens;

#[test]
fn any_text_has_tokens() {
    for (source, expected) in [
        (
            "in inner 1u 1.e 1e+ .5",
            "In:in Identifier:inner Uint:1u Int:1 Dot:. Identifier:e Int:1 Identifier:e Operator:+ Double:.5",
        ),
        ("a<=b // c\n/", "Identifier:a Operator:<= Identifier:b Comment:// c Operator:/"),
        ("br'\\' b 'x\ny", "String:br'\\' Identifier:b UnclosedString:'x Identifier:y"),
        ("'''a\nb''", "UnclosedString:'''a\nb''"),
        ("é&`a b", "Unknown:é Unknown:& Unknown:` Identifier:a Identifier:b"),
    ] {
        let found: Vec<String> = tokens(source)
            .map(|token| format!("{:?}:{}", token.kind, &source[token.span]))
            .collect();
        assert_eq!(found.join(" "), expected);
    }
}
