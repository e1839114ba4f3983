//! The function names that operators and macros become. They are cel-go's, and show in errors.

pub const CONDITIONAL: &str = "_?_:_";
pub const AND: &str = "_&&_";
pub const OR: &str = "_||_";
pub const NOT: &str = "!_";
pub const NEGATE: &str = "-_";
pub const EQUALS: &str = "_==_";
pub const NOT_EQUALS: &str = "_!=_";
pub const LESS: &str = "_<_";
pub const LESS_EQUALS: &str = "_<=_";
pub const GREATER: &str = "_>_";
pub const GREATER_EQUALS: &str = "_>=_";
pub const IN: &str = "@in";
pub const ADD: &str = "_+_";
pub const SUBTRACT: &str = "_-_";
pub const MULTIPLY: &str = "_*_";
pub const DIVIDE: &str = "_/_";
pub const MODULO: &str = "_%_";
pub const INDEX: &str = "_[_]";
/// `a[?k]`.
pub const OPTIONAL_INDEX: &str = "_[?_]";
/// `a.?b`: the second argument is the field's name, as a string literal.
pub const OPTIONAL_SELECT: &str = "_?._";
/// The loop condition of `all` and `exists`: true unless its argument is `false`.
pub const NOT_STRICTLY_FALSE: &str = "@not_strictly_false";
/// `(map, key, value)` in `transformMap`, and `(map, entries)` in `transformMapEntry`.
pub const MAP_INSERT: &str = "cel.@mapInsert";
/// `list.@sortByAssociatedKeys(keys)`, from `sortBy`.
pub const SORT_BY_KEYS: &str = "@sortByAssociatedKeys";
/// From `math.greatest`: one number, two numbers or one list.
pub const MATH_MAX: &str = "math.@max";
/// From `math.least`: one number, two numbers or one list.
pub const MATH_MIN: &str = "math.@min";

/// Whether `function` is written as a symbol.
pub fn is_operator(function: &str) -> bool {
    matches!(function, NOT | NEGATE | IN | OPTIONAL_SELECT | INDEX | OPTIONAL_INDEX | CONDITIONAL)
        || infix_symbol(function).is_some()
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Conditional,
    Or,
    And,
    Relation,
    Sum,
    Product,
    Unary,
    Member,
}

/// Function, symbol and precedence of each infix operator.
pub(crate) const INFIX: [(&str, &str, Precedence); 14] = [
    (OR, "||", Precedence::Or),
    (AND, "&&", Precedence::And),
    (EQUALS, "==", Precedence::Relation),
    (NOT_EQUALS, "!=", Precedence::Relation),
    (LESS, "<", Precedence::Relation),
    (LESS_EQUALS, "<=", Precedence::Relation),
    (GREATER, ">", Precedence::Relation),
    (GREATER_EQUALS, ">=", Precedence::Relation),
    (IN, "in", Precedence::Relation),
    (ADD, "+", Precedence::Sum),
    (SUBTRACT, "-", Precedence::Sum),
    (MULTIPLY, "*", Precedence::Product),
    (DIVIDE, "/", Precedence::Product),
    (MODULO, "%", Precedence::Product),
];

/// The symbol of an infix operator: `+` for `_+_`.
pub fn infix_symbol(function: &str) -> Option<&'static str> {
    INFIX.iter().find(|(name, ..)| *name == function).map(|(_, symbol, _)| *symbol)
}

/// Whether `function` is an operator or a macro's helper, which no source text can name.
pub fn is_internal(function: &str) -> bool {
    !function.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}
