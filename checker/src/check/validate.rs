//! What is asked of an expression once it is well typed.

use kcel_parser::{Expr, ExprKind, Issue, Issues, List, MapEntry, operators};
use kcel_value::Type;

use super::mismatch;
use crate::types::unwrap_optional;
use crate::{Checked, Declarations};

pub(super) fn validate(checked: &Checked, declarations: &Declarations, issues: &mut Issues) {
    if declarations.options.homogeneous_literals {
        homogeneous_literals(checked, issues);
    }
    for call in checked.root().walk().filter_map(Expr::as_call) {
        for (function, validator) in &declarations.shared.validators {
            if *function == call.function
                && let Err(issue) = validator(checked, call)
            {
                issues.push(issue);
            }
        }
    }
}

fn homogeneous_literals(checked: &Checked, issues: &mut Issues) {
    let mut pending = vec![checked.root()];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            // The exemption covers all below the call, its receiver too.
            ExprKind::Call(call) if call.function == "format" => continue,
            // math.greatest(1, 2.5, 3u) puts its arguments in a list.
            ExprKind::Call(call)
                if matches!(call.function.as_str(), operators::MATH_MAX | operators::MATH_MIN) =>
            {
                for arg in &call.args {
                    pending.extend(
                        arg.as_list().map_or(std::slice::from_ref(arg), |list| &list.items),
                    );
                }
                continue;
            }
            ExprKind::List(list) => {
                first_odd_item(checked, list).into_iter().for_each(|issue| issues.push(issue))
            }
            ExprKind::Map(entries) => odd_entries(checked, entries, issues),
            _ => {}
        }
        expr.push_children(&mut pending);
    }
}

fn first_odd_item(checked: &Checked, list: &List) -> Option<Issue> {
    let mut items = list
        .items
        .iter()
        .enumerate()
        .map(|(index, item)| (item, element_type(checked, item, list.is_optional(index))));
    let (_, expected) = items.next()?;
    let (item, found) = items.find(|(_, found)| !found.is_exactly(expected))?;
    Some(odd_element(checked, item, expected, found))
}

fn odd_entries(checked: &Checked, entries: &[MapEntry], issues: &mut Issues) {
    let types = |entry: &MapEntry| {
        [checked.type_of(&entry.key), element_type(checked, &entry.value, entry.optional)]
    };
    let Some(expected) = entries.first().map(types) else { return };
    for entry in entries {
        for ((element, expected), found) in
            [&entry.key, &entry.value].into_iter().zip(expected).zip(types(entry))
        {
            if !found.is_exactly(expected) {
                issues.push_with(|| odd_element(checked, element, expected, found));
            }
        }
    }
}

fn element_type<'a>(checked: &'a Checked, element: &Expr, optional: bool) -> &'a Type {
    let ty = checked.type_of(element);
    if optional { unwrap_optional(ty) } else { ty }
}

fn odd_element(checked: &Checked, element: &Expr, expected: &Type, found: &Type) -> Issue {
    let help = "a literal holds one type, that of its first element, and dyn counts as one: to mix types, wrap each element in dyn()";
    checked.issue(element, mismatch(expected, found)).with_help(help)
}
