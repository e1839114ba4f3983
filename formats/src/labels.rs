//! What a label selector asks of one label.

/// Whether a label, or its absence, meets a requirement. None meets an unknown operator.
pub fn meets<'v>(
    label: Option<&str>,
    operator: &str,
    values: impl IntoIterator<Item = &'v str>,
) -> bool {
    let is_listed = || label.is_some_and(|label| values.into_iter().any(|value| value == label));
    match operator {
        "In" => is_listed(),
        "NotIn" => !is_listed(),
        "Exists" => label.is_some(),
        "DoesNotExist" => label.is_none(),
        _ => false,
    }
}
