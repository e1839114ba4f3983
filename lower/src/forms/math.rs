//! Rounding, signs and extremes.

use kcel_value::Type;

use crate::rewrite::{Match, Rewrite};
use crate::term::Op;

/// From 2^52 on, every double is whole. NaN cannot be ordered.
const MAY_HAVE_FRACTION: &str = "X == X && X > -4503599627370496.0 && X < 4503599627370496.0";

fn of(ty: Type) -> impl Fn(&Match) -> bool {
    move |found| *found.ty("X") == ty
}

/// A field of an object is read from JSON, which has no NaN.
fn has_no_nan(found: &Match) -> bool {
    found.terms().all(|term| match (term.op(), term.ty()) {
        (Op::Literal(_), _) | (_, Type::Int | Type::Uint) => true,
        (_, Type::List(item)) if matches!(**item, Type::Int | Type::Uint) => true,
        (Op::Select(_), _) => term.is_path() && (term.reads("self") || term.reads("object")),
        _ => false,
    })
}

pub(super) fn forms() -> Vec<Rewrite> {
    let form = Rewrite::of;
    let rounding = |name: &str, step: &str| {
        let to = format!("{MAY_HAVE_FRACTION} ? double(int(X){step}) : X");
        form(&format!("math.{name}(X)"), &to)
    };
    let extremes =
        [("greatest", ">", "max"), ("least", "<", "min")].map(|(name, beats, of_list)| {
            let (one, two) = (format!("math.{name}(X)"), format!("math.{name}(X, Y)"));
            let is_list = |found: &Match| matches!(found.ty("X"), Type::List(_));
            let is_number =
                |it: &Match| matches!(it.ty("X"), Type::Int | Type::Uint | Type::Double);
            let are_alike = |found: &Match| found.ty("X") == found.ty("Y");
            // NaN is an error here, as the last branch is. It is none in `max`, nor from 1.38 in `>`.
            let best = format!("size(X) < 2 || X.all(x, x == x) ? X.{of_list}() : X[-1]");
            [
                form(&one, &format!("X.{of_list}()")).when(is_list).when(has_no_nan),
                form(&one, &best).when(is_list),
                form(&one, "X").when(is_number),
                form(&one, &format!("type(X) == list ? dyn({best}) : X")).when(of(Type::Dyn)),
                form(&two, &format!("Y {beats} X ? Y : X")).when(are_alike).when(has_no_nan),
                form(&two, &format!("Y {beats} X ? dyn(Y) : dyn(X)"))
                    .when(move |it| !are_alike(it))
                    .when(has_no_nan),
                form(&two, &format!("Y {beats} X ? Y : X {beats}= Y ? X : [X][1]")).when(are_alike),
                form(&two, &format!("Y {beats} X ? dyn(Y) : X {beats}= Y ? dyn(X) : [X][1]"))
                    .when(move |it| !are_alike(it)),
            ]
        });
    let others = [
        rounding("trunc", ""),
        rounding("floor", " - (double(int(X)) > X ? 1 : 0)"),
        rounding("ceil", " + (double(int(X)) < X ? 1 : 0)"),
        rounding("round", " + int(2.0 * (X - double(int(X))))"),
        form("math.isNaN(X)", "X != X"),
        form("math.isInf(X)", "X == X && X - X != 0.0"),
        form("math.isFinite(X)", "X - X == 0.0"),
        form("math.abs(X)", "X < 0 ? -X : X").when(of(Type::Int)),
        form("math.abs(X)", "X").when(of(Type::Uint)),
        form("math.abs(X)", "X == X && X < 0.0 ? -X : X")
            .when(|found| matches!(found.ty("X"), Type::Double | Type::Dyn)),
        form("math.sign(X)", "X > 0 ? 1 : X < 0 ? -1 : 0").when(of(Type::Int)),
        form("math.sign(X)", "X > 0u ? 1u : 0u").when(of(Type::Uint)),
        form("math.sign(X)", "X != X ? X : X > 0.0 ? 1.0 : X < 0.0 ? -1.0 : 0.0")
            .when(of(Type::Double)),
        form("math.bitNot(X)", "-1 - X").when(of(Type::Int)),
        form("math.bitNot(X)", "18446744073709551615u - X").when(of(Type::Uint)),
    ];
    [extremes.as_flattened(), &others].concat()
}
