//! `format`, as cel-go has it before version 4 of its string library.

mod english;
mod render;
mod template;

use kcel_checker::Checked;
use kcel_parser::{Call, Expr, ExprKind, Issue};
use kcel_runtime::Overload;
use kcel_value::Type;

use crate::cost;
use template::{Clause, Piece};

pub(super) fn overload() -> Overload {
    Overload::member("format", "string_format", [Type::String, Type::list(Type::Dyn)], Type::String)
        .doc(
            "Puts the list's items in place of `%s`, `%d`, `%f`, `%.2f`, `%e`, `%b`, `%o`, `%x` \
             and `%X`. `%%` is a percent sign.",
        )
        .example("'%s needs %.1f GiB'.format(['web', 1536.0])", "'web needs 1,536.0 GiB'")
        .cost(cost::reading(0))
        .run(render::format)
}

/// Holds a literal format string to a literal list of arguments.
pub(super) fn validate(checked: &Checked, call: &Call) -> Result<(), Issue> {
    let template = call.target.as_ref().and_then(Expr::as_str);
    let (Some(template), [arguments]) = (template, &call.args[..]) else { return Ok(()) };
    let Some(list) = arguments.as_list() else { return Ok(()) };
    let in_call = |message: String| {
        let is_this = |expr: &&Expr| expr.as_call().is_some_and(|other| std::ptr::eq(other, call));
        checked.issue(checked.root().walk().find(is_this).unwrap_or(arguments), message)
    };
    let mut used = 0;
    for piece in template::pieces(template) {
        let clause = match piece {
            Piece::Text(_) => continue,
            Piece::Unfinished => return Err(in_call(template::UNFINISHED.into())),
            Piece::Clause(clause) => clause,
        };
        let argument =
            list.items.get(used).ok_or_else(|| in_call(template::missing_argument(used)))?;
        let clause = clause.map_err(in_call)?;
        if let Some(misfit) = misfit(checked, clause, argument) {
            return Err(checked.issue(misfit, clause.refusal(&type_name(checked.type_of(misfit)))));
        }
        used += 1;
    }
    match list.items.len() {
        given if given > used => Err(in_call(format!(
            "too many arguments supplied to string.format (expected {used}, got {given})"
        ))),
        _ => Ok(()),
    }
}

/// The argument, or for `%s` a part of its literals, that the clause cannot take.
fn misfit<'a>(checked: &Checked, clause: Clause, argument: &'a Expr) -> Option<&'a Expr> {
    let mut pending = vec![argument];
    while let Some(expr) = pending.pop() {
        if !takes(clause, checked.type_of(expr)) {
            return Some(expr);
        }
        if matches!(expr.kind, ExprKind::List(_) | ExprKind::Map(_)) {
            pending.extend(expr.children().into_iter().rev());
        }
    }
    None
}

fn takes(clause: Clause, argument: &Type) -> bool {
    use Type::{Bool, Bytes, Double, Dyn, Int, Object, Opaque, Optional, String, Uint};
    let argument = argument.unwrapped();
    match clause {
        Clause::String => !matches!(argument, Type::Any | Optional(_) | Opaque(_) | Object(_)),
        Clause::Decimal | Clause::Octal => matches!(argument, Dyn | Int | Uint),
        Clause::Fixed { .. } | Clause::Scientific { .. } => {
            matches!(argument, Dyn | Double | String)
        }
        Clause::Binary => matches!(argument, Dyn | Int | Uint | Bool),
        Clause::LowerHex | Clause::UpperHex => {
            matches!(argument, Dyn | Int | Uint | String | Bytes)
        }
    }
}

/// The name that values of the type have at run time.
fn type_name(of: &Type) -> String {
    match of {
        Type::Any => "google.protobuf.Any".into(),
        Type::Null => "null_type".into(),
        Type::Duration => "google.protobuf.Duration".into(),
        Type::Timestamp => "google.protobuf.Timestamp".into(),
        _ => of.unwrapped().to_string().split('(').next().unwrap_or_default().into(),
    }
}
