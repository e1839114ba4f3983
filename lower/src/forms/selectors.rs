//! Label selectors.

use kcel_value::Type;

use crate::rewrite::{Match, Rewrite};

/// Whether it is an object with every field of Kubernetes' own selector. A server's estimate then knows
/// the bounds of each.
fn is_whole(found: &Match) -> bool {
    let Type::Object(selector) = found.ty("S") else { return false };
    let Some(Type::List(item)) = selector.fields.get("matchExpressions") else { return false };
    let has_all = |requirement: &kcel_value::ObjectType| {
        ["key", "operator", "values"].iter().all(|name| requirement.fields.get(name).is_some())
    };
    selector.fields.get("matchLabels").is_some()
        && matches!(&**item, Type::Object(it) if has_all(it))
}

pub(super) fn forms() -> Vec<Rewrite> {
    let form = |selector: &str, has: fn(&str) -> String| {
        let (labels, expressions) =
            (format!("{selector}.matchLabels"), format!("{selector}.matchExpressions"));
        let [has_labels, has_expressions, has_values] =
            [&*labels, &expressions, "e.values"].map(has);
        let (key, operator) = ("e.?key.orValue('')", "e.?operator.orValue('')");
        let to = format!(
            "(!({has_labels}) || {labels}.all(key, key in L && L[key] == {labels}[key])) &&
            (!({has_expressions}) || {expressions}.all(e,
                {operator} in ['In', 'NotIn']
                ? ({key} in L && {has_values} && L[{key}] in e.values) == (e.operator == 'In')
                : {operator} == ({key} in L ? 'Exists' : 'DoesNotExist')))"
        );
        Rewrite::of("labelSelector.matches(S, L)", &to)
    };
    vec![
        form("S", |field| format!("has({field})")).when(is_whole),
        form("dyn(S)", |field| format!("has({field}) && {field} != null")).when(|it| !is_whole(it)),
    ]
}
