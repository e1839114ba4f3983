//! What changed between releases in the handling of a custom resource.

use kcel_value::Release;

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// A finalizer with a domain but no path gets its own warning.
    pub finalizer_path_warning: bool,
    /// "may not be more than 5 bytes", where it was "may not be longer than 5".
    pub length_in_bytes: bool,
    /// Ratcheting covers writes to the status subresource.
    pub status_ratchets: bool,
    /// The refusal to drop a CRD's stored version says what to do about it.
    pub explains_stored_versions: bool,
    /// Messages show JSON instead of Go syntax, say "1 item", and leave out the field's name.
    pub plain_wording: bool,
    /// A failed rule shows a scalar's value instead of the schema's type.
    pub rules_show_values: bool,
    /// An apply configuration can be merged into a list that has a key twice.
    pub merges_into_repeats: bool,
    /// A patch may have a list or a map directly inside another.
    pub converts_nested_literals: bool,
    /// Numbers must fit `int32`, `int64` and `float`, and a format must suit its type.
    pub numeric_formats: bool,
    /// An update may keep more selectable fields than the limit, if it leaves them as they are.
    pub keeps_selectable_fields: bool,
}

impl Behaviour {
    pub fn of(release: Release) -> Self {
        let since = |minor| release >= Release::v1(minor);
        Self {
            finalizer_path_warning: since(32),
            length_in_bytes: since(32),
            status_ratchets: since(33),
            explains_stored_versions: since(33),
            plain_wording: since(34),
            rules_show_values: since(35),
            merges_into_repeats: since(35),
            converts_nested_literals: since(37),
            numeric_formats: since(36),
            keeps_selectable_fields: since(35),
        }
    }
}
