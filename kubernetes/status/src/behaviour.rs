//! What changed between releases in the handling of objects, CRDs and policies. The language's
//! changes are with its functions, and those of built-in kinds in their data.

use kcel_value::Release;

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// A finalizer with a domain but no path gets its own warning.
    pub finalizer_path_warning: bool,
    /// "may not be more than 5 bytes", where it was "may not be longer than 5".
    pub length_in_bytes: bool,
    /// "must evaluate to bool but got int", where it ended at "bool".
    pub names_found_type: bool,
    /// The fields of a binding's errors say `matchResources`, where they said `matchResouces`.
    pub spelt_match_resources: bool,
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
    /// An error in decoding names the whole path, also below `items` and `additionalProperties`.
    pub full_decoding_paths: bool,
    /// Numbers must fit `int32`, `int64` and `float`, and a format must suit its type.
    pub numeric_formats: bool,
    /// Estimates heed the `maxLength` of an int-or-string.
    pub bounded_int_or_string: bool,
    /// Estimates take `metadata.name` and `generateName` to be no longer than a DNS subdomain.
    pub bounded_names: bool,
    /// Rules compare a set or a map list [both ways](kcel_value::ListKind::StrictSet).
    pub strict_sets: bool,
    /// An empty part of an owner reference or of a `managedFields` entry is `Required`.
    pub declarative_metadata: bool,
    /// A number counts as whole within a hair on either side, so 19.99 is a multiple of 0.01.
    pub rounds_to_whole: bool,
    /// A policy's audit annotation lists its failures, not only the first.
    pub audits_every_failure: bool,
    /// The `Required` of declarative metadata has no detail.
    pub bare_required: bool,
    /// Rules read `format: byte` in the alphabet that it is checked in.
    pub standard_base64: bool,
    /// `minLength`, `minItems` and `minProperties` have reasons of their own.
    pub too_short_reasons: bool,
    /// An update may keep more selectable fields than the limit, if it leaves them as they are.
    pub keeps_selectable_fields: bool,
}

impl Behaviour {
    pub fn of(release: Release) -> Self {
        let since = |minor| release >= Release::v1(minor);
        Self {
            finalizer_path_warning: since(32),
            length_in_bytes: since(32),
            names_found_type: since(32),
            spelt_match_resources: since(32),
            status_ratchets: since(33),
            explains_stored_versions: since(33),
            plain_wording: since(34),
            rules_show_values: since(35),
            merges_into_repeats: since(35),
            converts_nested_literals: since(37),
            full_decoding_paths: since(35),
            numeric_formats: since(36),
            bounded_int_or_string: since(34),
            bounded_names: since(37),
            strict_sets: since(37),
            declarative_metadata: since(37),
            rounds_to_whole: since(37),
            audits_every_failure: since(37),
            bare_required: since(38),
            standard_base64: since(38),
            too_short_reasons: since(38),
            keeps_selectable_fields: since(35),
        }
    }

    /// What a detail such as "must not be empty" starts with: before 1.34, its field's name.
    pub fn subject(self, field: &str) -> String {
        if self.plain_wording { String::new() } else { format!("{field} ") }
    }
}
