//! Any text as an expression: parsed, printed, checked, estimated, planned and completed.
#![no_main]

use std::sync::LazyLock;

use kcel::{Environment, Type};
use kcel_value::Release;

static TYPED: LazyLock<Environment> = LazyLock::new(|| {
    let variables = [
        ("x", Type::DYN),
        ("object", Type::DYN),
        ("s", Type::STRING),
        ("n", Type::INT),
        ("l", Type::list(Type::STRING)),
        ("m", Type::map(Type::STRING, Type::list(Type::INT))),
    ];
    let declare = |all: Environment, (name, declared)| all.with_variable(name, declared);
    variables.into_iter().fold(Environment::default(), declare)
});

libfuzzer_sys::fuzz_target!(|source: &str| {
    let language = kcel_libs::environment(Release::DEFAULT, true);
    if let Ok(tree) = language.parse(source) {
        let printed = tree.to_string();
        match language.parse(&printed) {
            Ok(again) => assert!(tree.root == again.root, "printed as {printed}"),
            Err(issues) => panic!("printed as {printed}: {issues}"),
        }
    }
    match TYPED.compile(source) {
        Ok(program) => {
            let estimate = program.estimated_cost();
            assert!(!estimate.is_empty(), "{estimate:?}");
            program.bindings();
        }
        Err(error) => {
            assert!(error.issues().iter().all(|issue| source.get(issue.span()).is_some()));
            assert!(!error.to_string().is_empty());
        }
    }
    assert!(kcel::tokens(source).all(|(_, span)| source.get(span).is_some()));
    // Editors send any offset, so it is not moved to a character's edge.
    let offset = source.bytes().map(usize::from).sum::<usize>() % (source.len() + 2);
    TYPED.complete(source, offset);
    TYPED.hover(source, offset);
});
