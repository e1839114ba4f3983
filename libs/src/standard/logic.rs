//! `!`, and the declarations of the operators that do not evaluate every operand.

use kcel_parser::operators::{AND, CONDITIONAL, NOT, NOT_STRICTLY_FALSE, OR};
use kcel_runtime::{Context, Overload, Shortcut};
use kcel_value::Type::Bool;
use kcel_value::Value;

use super::T;

pub(super) fn overloads() -> [Overload; 5] {
    [
        Overload::global(NOT, "logical_not", [Bool], Bool)
            .doc("Negation.")
            .example("!false", "true")
            .unguarded()
            .specialise(|call| call.negation(Not))
            .run(|call| Ok(Value::bool(!call.bool(0)?))),
        Overload::global(AND, "logical_and", [Bool, Bool], Bool)
            .doc("Whether both hold. A false side decides, even if the other is an error.")
            .example("1 / 0 > 0 && false", "false"),
        Overload::global(OR, "logical_or", [Bool, Bool], Bool)
            .doc("Whether either holds. A true side decides, even if the other is an error.")
            .example("1 / 0 > 0 || true", "true"),
        Overload::global(CONDITIONAL, "conditional", [Bool, T, T], T)
            .doc("One of two values. The other is not evaluated.")
            .example("2 > 1 ? 'yes' : 'no'", "'yes'"),
        Overload::global(NOT_STRICTLY_FALSE, "not_strictly_false", [Bool], Bool)
            .doc("The condition under which `all` and `exists` go on.")
            .example("[0, 1].exists(x, 1 / x == 1)", "true"),
    ]
}

struct Not;

impl Shortcut for Not {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_bool().map(|truth| Value::bool(!truth))
    }
}
