//! What the checker knows about one overload.

use std::fmt;
use std::sync::Arc;

use kcel_parser::operators;
use kcel_value::Type;

use crate::{Estimate, Operand};

/// Prices a call from its operands, the receiver first. The operands' own costs are added for it.
pub type Estimator = Arc<dyn Fn(&[Operand<'_>]) -> Estimate + Send + Sync>;

/// One overload of a function or an operator.
#[derive(Clone)]
pub struct Signature {
    /// `size`, `sets.contains`, `_+_`.
    pub function: String,
    /// The overload's own name, such as `add_int64`.
    pub id: String,
    /// Called as `params[0].function(params[1..])`.
    pub member: bool,
    /// Type parameters among them are bound afresh at each call.
    pub params: Vec<Type>,
    pub result: Type,
    /// Without one a call costs 1. `&&`, `||`, `?:` and `dyn` are priced by the checker itself.
    pub estimator: Option<Estimator>,
    /// Whether the estimator is Kubernetes', which goes by a function's name, or cel-go's.
    pub is_estimated_by_name: bool,
}

/// A signature's place in its [`Declarations`](crate::Declarations): they count up from 0.
pub type SignatureIndex = usize;

/// As it would be called: `string.split(string) -> list(string)`, `int + int -> int`.
impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} -> {}", spell_call(&self.function, self.member, &self.params), self.result)
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {self}", self.id)
    }
}

/// A call with types in place of its operands.
pub(crate) fn spell_call(function: &str, member: bool, operands: &[Type]) -> String {
    if let (Some(symbol), [left, right]) = (operators::infix_symbol(function), operands) {
        return format!("{left} {symbol} {right}");
    }
    match (function, operands) {
        (operators::NOT, [operand]) => format!("!{operand}"),
        (operators::NEGATE, [operand]) => format!("-{operand}"),
        (operators::INDEX, [operand, key]) => format!("{operand}[{key}]"),
        (operators::OPTIONAL_INDEX, [operand, key]) => format!("{operand}[?{key}]"),
        (operators::CONDITIONAL, [test, then, otherwise]) => {
            format!("{test} ? {then} : {otherwise}")
        }
        (_, [receiver, args @ ..]) if member => {
            format!("{receiver}.{function}({})", comma_separated(args))
        }
        _ => format!("{function}({})", comma_separated(operands)),
    }
}

pub(crate) fn comma_separated(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
