//! The loops that macros expand to. Their shapes are cel-go's, since costs depend on them.

use crate::{Expr, operators};

/// The accumulator of every form but [`Form::Bind`]. No source text can name it.
pub const ACCUMULATOR: &str = "@result";

/// `accu_var = accu_init; for iter_var in range { if !condition { break } accu_var = step }; result`
#[derive(Clone, Debug, PartialEq)]
pub struct Comprehension {
    pub form: Form,
    /// A list's item or a map's key; with `iter_var2`, a list's index or a map's key.
    pub iter_var: String,
    /// A list's item or a map's value.
    pub iter_var2: Option<String>,
    pub range: Expr,
    pub accu_var: String,
    pub accu_init: Expr,
    pub condition: Expr,
    pub step: Expr,
    pub result: Expr,
}

/// The shape of a comprehension. Below, `@r` is the [`ACCUMULATOR`], and `[test ? … : @r]` wraps
/// the step only if the macro was given a filter.
///
/// | Form | `accu_init` | `condition` | `step` | `result` |
/// |---|---|---|---|---|
/// | `All` | `true` | `@not_strictly_false(@r)` | `@r && test` | `@r` |
/// | `Exists` | `false` | `@not_strictly_false(!@r)` | `@r \|\| test` | `@r` |
/// | `ExistsOne` | `0` | `true` | `test ? @r + 1 : @r` | `@r == 1` |
/// | `Map`, `TransformList` | `[]` | `true` | `[test ?] @r + [item] [: @r]` | `@r` |
/// | `Filter` | `[]` | `true` | `test ? @r + [iter_var] : @r` | `@r` |
/// | `TransformMap` | `{}` | `true` | `[test ?] cel.@mapInsert(@r, iter_var, value) [: @r]` | `@r` |
/// | `TransformMapEntry` | `{}` | `true` | `[test ?] cel.@mapInsert(@r, entries) [: @r]` | `@r` |
/// | `Bind` | the value | `false` | `accu_var` | the body |
///
/// The first three have one variable or two. `Bind` ranges over `[]`, and comes from:
/// - `cel.bind(x, value, body)`, and each value of a `cel.block`;
/// - `t.optMap(x, e)`: `t.hasValue() ? optional.of(cel.bind(x, t.value(), e)) : optional.none()`,
///   and `optFlatMap`, which lacks the `optional.of`;
/// - `t.sortBy(x, key)`: `cel.bind(@in, t, @in.@sortByAssociatedKeys(@in.map(x, key)))`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    All,
    Exists,
    ExistsOne,
    Map,
    Filter,
    TransformList,
    TransformMap,
    TransformMapEntry,
    Bind,
}

/// The parts of a comprehension that its author wrote.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// The predicate of a quantifier, or the filter.
    pub test: Option<&'a Expr>,
    /// The item, value or entries to add (for `Filter`, the variable), or the body of a `Bind`.
    pub value: Option<&'a Expr>,
}

impl Comprehension {
    /// Takes the shape apart, so that it can be run as a plain loop.
    pub fn body(&self) -> Body<'_> {
        fn last_arg(expr: &Expr) -> Option<&Expr> {
            expr.as_call()?.args.last()
        }
        let (test, update) = match self.step.as_call() {
            Some(call) if call.function == operators::CONDITIONAL => {
                (call.args.first(), call.args.get(1))
            }
            _ => (None, Some(&self.step)),
        };
        let added = update.and_then(last_arg);
        match self.form {
            Form::All | Form::Exists => Body { test: added, value: None },
            Form::ExistsOne => Body { test, value: None },
            Form::Map | Form::Filter | Form::TransformList => {
                Body { test, value: added.and_then(|list| list.as_list()?.items.first()) }
            }
            Form::TransformMap | Form::TransformMapEntry => Body { test, value: added },
            Form::Bind => Body { test: None, value: Some(&self.result) },
        }
    }
}
