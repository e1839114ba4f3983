//! What every CEL has: operators, conversions, sizes, string tests and time.

pub(crate) mod arithmetic;
mod comparison;
mod containers;
mod conversions;
mod logic;
mod string_tests;
pub(crate) mod time;
pub(crate) mod zone;

use kcel_parser::Syntax;
use kcel_runtime::{Availability, Call, Failed, Library};
use kcel_value::{Kind, Release, Type};

pub(crate) use arithmetic::add;
pub(crate) use comparison::{is_ordered, order};
pub(crate) use containers::{first_where, list_contains};
pub(crate) use conversions::NOT_UTF8;

/// The type parameters of signatures.
pub(crate) const T: Type = Type::Param("T");
pub(crate) const K: Type = Type::Param("K");
pub(crate) const V: Type = Type::Param("V");

pub(crate) fn operators(server: Release) -> Library {
    Library::new("Operators", Availability::Always)
        .doc("Logic, comparison, arithmetic and indexing, and the standard macros.")
        .syntax(Syntax::STANDARD)
        .with(logic::overloads())
        .with(comparison::overloads(server))
        .with(arithmetic::overloads())
        .with(containers::operators())
}

pub(crate) fn functions(server: Release) -> Library {
    Library::new("Standard functions", Availability::Always)
        .doc("Sizes, and tests on strings.")
        .with(containers::sizes())
        .with(string_tests::overloads(server))
}

pub(crate) use conversions::library as conversions;

/// The error of a function whose first argument's type has no such operation at all.
///
/// cel-go's `evalBinary` then offers the call to strings and times as a method, and they refuse
/// it without naming it.
#[cold]
pub(crate) fn unsupported(call: &mut Call<'_, '_>, function: &str) -> Failed {
    match call.arg(0).kind() {
        Kind::String | Kind::Duration | Kind::Timestamp => call.no_such_overload(),
        _ => call.fail(format_args!("no such overload: {function}")),
    }
}

/// A scalar type as cel-go spells it in the ids of standard overloads.
fn id_of(scalar: &Type) -> &'static str {
    match scalar {
        Type::Bool => "bool",
        Type::Int => "int64",
        Type::Uint => "uint64",
        Type::Double => "double",
        Type::String => "string",
        Type::Bytes => "bytes",
        Type::Duration => "duration",
        Type::Timestamp => "timestamp",
        Type::List(_) => "list",
        Type::Map(_) => "map",
        _ => "dyn",
    }
}
