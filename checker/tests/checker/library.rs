use std::sync::Arc;

use kcel_checker::{Bounds, Checked, Declarations, Estimate, Estimator, Options, Signature, check};
use kcel_parser::{Issues, Syntax, operators as op, parse};
use kcel_value::Type::{self, Bool, Double, Dyn, Int, String};

const T: Type = Type::Param("T");
const K: Type = Type::Param("K");

pub fn compile(source: &str) -> Result<Checked, Issues> {
    compile_with(source, &declarations())
}

pub fn compile_with(source: &str, declarations: &Declarations) -> Result<Checked, Issues> {
    check(parse(source, Syntax::ALL)?, declarations)
}

/// A name that starts with a dot is that of a member function.
pub fn signature(name: &str, params: &[Type], result: Type) -> Signature {
    let function = name.trim_start_matches('.').to_owned();
    let estimator = estimator(name, &params.first().cloned().unwrap_or(Dyn));
    Signature {
        id: function.clone(),
        function,
        member: name.starts_with('.'),
        params: params.to_vec(),
        result,
        estimator,
        is_estimated_by_name: false,
    }
}

/// The server's prices for the few functions here that have one.
fn estimator(name: &str, first: &Type) -> Option<Estimator> {
    Some(match (name, first) {
        (op::EQUALS, _) => Arc::new(|operands| {
            let shorter = operands[0].size().max.min(operands[1].size().max);
            Estimate::new(Bounds::new(shorter.min(1), shorter).scale(0.1))
        }),
        (op::ADD, String) => Arc::new(|operands| {
            let size = operands[0].size() + operands[1].size();
            Estimate::sized(size.scale(0.1), size)
        }),
        (op::ADD, Type::List(_)) => Arc::new(|operands| {
            Estimate::sized(Bounds::ONE, operands[0].size() + operands[1].size())
        }),
        (".contains", _) => Arc::new(|operands| {
            Estimate::new(operands[0].size().scale(0.1) * operands[1].size().scale(0.1))
        }),
        (".isSorted", _) => Arc::new(|operands| {
            Estimate::new(operands[0].size() * (Bounds::ONE + operands[0].item_size().scale(0.1)))
        }),
        _ => return None,
    })
}

pub fn declarations() -> Declarations {
    let (list, map, optional) = (|| Type::list(T), || Type::map(K, T), || Type::optional(T));
    let mut declarations = Declarations::default();
    declarations.options = Options {
        cross_type_numeric_comparisons: true,
        homogeneous_literals: true,
        ..Options::default()
    };
    for signature in [
        signature(op::AND, &[Bool, Bool], Bool),
        signature(op::OR, &[Bool, Bool], Bool),
        signature(op::NOT, &[Bool], Bool),
        signature(op::NOT_STRICTLY_FALSE, &[Bool], Bool),
        signature(op::CONDITIONAL, &[Bool, T, T], T),
        signature(op::EQUALS, &[T, T], Bool),
        signature(op::LESS, &[Int, Int], Bool),
        signature(op::LESS, &[Int, Double], Bool),
        signature(op::ADD, &[Int, Int], Int),
        signature(op::ADD, &[list(), list()], list()),
        signature(op::ADD, &[String, String], String),
        signature(op::INDEX, &[list(), Int], T),
        signature(op::INDEX, &[map(), K], T),
        signature(op::MAP_INSERT, &[map(), K, T], map()),
        signature(op::MATH_MAX, &[Type::list(Dyn)], Dyn),
        signature("dyn", &[T], Dyn),
        signature("type", &[T], Type::type_of(T)),
        signature(".size", &[list()], Int),
        signature(".size", &[String], Int),
        signature(".contains", &[String, String], Bool),
        signature(".format", &[String, Type::list(Dyn)], String),
        signature(".isSorted", &[Type::list(String)], Bool),
        signature(".join", &[Type::list(String), String], String),
        signature(".hasValue", &[optional()], Bool),
        signature(".value", &[optional()], T),
        signature("optional.of", &[T], optional()),
        signature("optional.none", &[], optional()),
        signature("path.join", &[Type::list(String)], String),
        signature("url", &[String], Type::Opaque("kubernetes.URL")),
        signature(".getHost", &[Type::Opaque("kubernetes.URL")], String),
    ] {
        declarations.add_signature(signature);
    }
    declarations.add_constant("int", Type::type_of(Int));
    declarations.add_constant("google.protobuf.Duration", Type::type_of(Type::Duration));
    declarations.add_yielding_namespace("path");
    declarations.add_unavailable_overload(
        &signature(".reverse", &[String], String),
        "it is a kcel addition",
    );
    declarations.add_unavailable_overload(
        &signature(".reverse", &[list()], list()),
        "it came in Kubernetes 1.34",
    );
    declarations.add_unavailable("base64.encode", "base64.encode() is a kcel addition");

    let strings = || Type::list(String);
    let port = Type::object(
        "Port",
        [("name", String), ("number", Int), ("big", strings()), ("small", String)],
    );
    let fields = [
        ("ports", Type::list(port)),
        ("hosts", strings()),
        ("labels", Type::map(String, String)),
        ("__namespace__", String),
        ("max__dash__age", Int),
    ];
    declarations.add_variable("self", Type::object("Spec", fields));
    declarations.add_variable("any", Dyn);
    declarations
}
