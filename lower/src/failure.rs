//! When a term ends in an error. An error denies, so a rewrite may neither hide one nor add one.

use kcel_parser::operators::{
    ADD, AND, CONDITIONAL, EQUALS, GREATER, GREATER_EQUALS, IN, INDEX, LESS, LESS_EQUALS, NOT,
    NOT_EQUALS, OPTIONAL_INDEX, OPTIONAL_SELECT, OR,
};
use kcel_value::Type;

use crate::logic::MAYBE;
use crate::term::{BIND, Op, Term};

/// Gives the condition under which a name has a value, if it may lack one.
type Defined<'d> = &'d dyn Fn(&str) -> Option<Term>;

impl Term {
    pub fn can_fail(&self) -> bool {
        self.succeeds(&|_| None)
            .is_none_or(|condition| condition.simplified().as_bool() != Some(true))
    }

    /// Whether it is `wanted`, and false where it would be an error. `None` if CEL cannot tell.
    pub fn surely(&self, wanted: bool, defined: Defined<'_>) -> Option<Term> {
        match self.parts() {
            (NOT, [operand]) => operand.surely(!wanted, defined),
            (function @ (AND | OR), operands) => {
                let each = operands.iter().map(|operand| operand.surely(wanted, defined));
                let join = if (function == AND) == wanted { AND } else { OR };
                Some(Self::call(join, each.collect::<Option<Vec<_>>>()?))
            }
            _ => {
                let test = if wanted { self.clone() } else { self.not() };
                Some(self.succeeds(defined)?.and(&test))
            }
        }
    }

    /// A condition, itself never an error, under which it has a value.
    fn succeeds(&self, defined: Defined<'_>) -> Option<Term> {
        let operands = self.operands();
        let of_operands = || {
            let each = operands.iter().map(|operand| operand.succeeds(defined));
            each.collect::<Option<Vec<_>>>().map(|all| Self::all_of(&all))
        };
        let is_typed = |term: &Term| *term.ty() != Type::Dyn;
        match (self.op(), self.parts()) {
            (Op::Ident(name), _) => Some(defined(name).unwrap_or(true.into())),
            (Op::Literal(_) | Op::List | Op::Optional | Op::Named(_) | Op::Has(_), _) => {
                of_operands()
            }
            (Op::Map, _) if operands.iter().step_by(2).all(|key| key.as_str().is_some()) => {
                of_operands()
            }
            (Op::Select(_), _) if matches!(operands[0].ty(), Type::Optional(_)) => of_operands(),
            (Op::Select(field), _) => {
                Some(of_operands()?.and(&Self::new(Op::Has(field.clone()), operands.to_vec())))
            }
            (_, (INDEX, [map, key])) if matches!(map.ty(), Type::Map(_)) => {
                Some(of_operands()?.and(&Self::call(IN, [key.clone(), map.clone()])))
            }
            (_, (CONDITIONAL, [test, then, otherwise])) => {
                let (then, otherwise) = (then.succeeds(defined)?, otherwise.succeeds(defined)?);
                Some(test.succeeds(defined)?.and(&test.choose(&then, &otherwise)))
            }
            (_, (AND | OR, _)) => {
                Some(self.surely(true, defined)?.or(&self.surely(false, defined)?))
                    .map(|either| if never_fails(self, defined) { true.into() } else { either })
            }
            (_, (MAYBE, [test, _])) => test.succeeds(defined),
            (Op::Macro(name, _), _) if name != "transformMapEntry" && name != "sortBy" => {
                let is_total = |body: &Term| {
                    body.succeeds(defined).is_some_and(|it| it.simplified().as_bool() == Some(true))
                };
                let is_sound = is_typed(&operands[0]) && operands[1..].iter().all(is_total);
                operands[0].succeeds(defined).filter(|_| is_sound)
            }
            (
                _,
                (NOT | EQUALS | NOT_EQUALS | OPTIONAL_SELECT | OPTIONAL_INDEX | "dyn" | "type", _),
            )
            | (_, ("hasValue" | "or" | "orValue" | "optional.of" | "optional.none", _)) => {
                of_operands()
            }
            (_, (IN, [_, container])) if is_typed(container) || *container.op() == Op::List => {
                of_operands()
            }
            (_, ("matches", [text, pattern])) if is_typed(text) && pattern.as_str().is_some() => {
                of_operands()
            }
            (_, (ADD, _)) if *self.ty() == Type::String && operands.iter().all(is_typed) => {
                of_operands()
            }
            (_, (LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, _))
            | (_, ("size" | "startsWith" | "endsWith" | "contains" | "trim" | "split", _))
            | (_, ("lowerAscii" | "upperAscii" | "validate", _))
                if operands.iter().all(is_typed) =>
            {
                of_operands()
            }
            (Op::Call(function), _) if function.starts_with("format.") => of_operands(),
            _ => None,
        }
    }

    /// Whether it is an error whenever the variable `name` is one.
    pub fn needs(&self, name: &str) -> bool {
        let needs = |term: &Term| term.needs(name);
        match (self.op(), self.parts()) {
            _ if !self.reads(name) => false,
            (Op::Ident(_), _) => true,
            (_, (AND | OR, operands)) => operands.iter().all(needs),
            (_, (CONDITIONAL, [test, then, otherwise])) => {
                needs(test) || needs(then) && needs(otherwise)
            }
            (Op::Macro(_, variables), (BIND, [value, body])) => {
                needs(value) && body.needs(&variables[0]) || needs(body) && variables[0] != name
            }
            (Op::Macro(..), ("all" | "map", [range, body])) => {
                let is_once = *range.op() == Op::List && range.operands().len() == 1;
                needs(range) || is_once && needs(body) && !self.op().hides(1, name)
            }
            (Op::Macro(..), (_, [first, ..]))
            | (_, ("or" | "orValue" | OPTIONAL_INDEX | MAYBE, [first, _])) => needs(first),
            (_, (crate::read::APPLY, _)) => false,
            _ => self.operands().iter().any(needs),
        }
    }
}

/// For a run of `&&` or `||`: whether each operand has a value once those before it have not decided.
fn never_fails(run: &Term, defined: Defined<'_>) -> bool {
    let (function, operands) = run.parts();
    let all = operands.iter().rev().try_fold(Term::from(true), |rest, operand| {
        let decides = if function == AND { operand.not() } else { operand.clone() };
        Some(operand.succeeds(defined)?.and(&decides.or(&rest)))
    });
    all.is_some_and(|all| all.simplified().as_bool() == Some(true))
}
