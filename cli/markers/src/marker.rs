//! One comment that starts with `+`.

use std::ops::Range;

use kcel_ide::Unquoted;

pub const VALIDATION: &str = "+kubebuilder:validation:";
/// After [`VALIDATION`], it makes a marker speak of a list's items.
pub const ITEMS: &str = "items:";

/// The keywords of a schema that bound a size, and their markers.
pub const BOUNDS: [(&str, &str); 3] =
    [("maxItems", "MaxItems"), ("maxLength", "MaxLength"), ("maxProperties", "MaxProperties")];

pub struct Marker {
    pub span: Range<usize>,
    pub is_for_items: bool,
    pub meaning: Meaning,
}

pub enum Meaning {
    /// The arguments of `XValidation`, by name.
    Rule(Vec<(String, Unquoted)>),
    /// A keyword, and its value.
    Bound(&'static str, Unquoted),
    /// Whether every stored object has the field.
    IsAlwaysThere(bool),
    /// The field's type adds nothing to its schema.
    Schemaless,
}

impl Marker {
    /// `text` is a comment without its slashes, and starts at the byte `start`.
    pub fn read(text: &str, start: usize) -> Option<Self> {
        let (text, start) = (text.trim(), start + text.len() - text.trim_start().len());
        let end = start + text.len();
        let name = text.strip_prefix(VALIDATION).unwrap_or(text);
        let (is_for_items, name) = name.strip_prefix(ITEMS).map_or((false, name), |it| (true, it));
        let meaning = match name.split_once([':', '=']) {
            _ if !text.starts_with('+') => return None,
            None if name == "Schemaless" => Meaning::Schemaless,
            None if ["+optional", "Optional"].contains(&name) => Meaning::IsAlwaysThere(false),
            None if ["+required", "Required"].contains(&name) => Meaning::IsAlwaysThere(true),
            _ if name.starts_with("+kubebuilder:default") || name.starts_with("+default=") => {
                Meaning::IsAlwaysThere(true)
            }
            Some(("XValidation", rest)) => Meaning::Rule(arguments(rest, end)),
            Some((name, value)) => {
                let (keyword, _) = BOUNDS.iter().find(|(_, marker)| *marker == name)?;
                let value = value.trim_start_matches('=');
                Meaning::Bound(keyword, Unquoted::verbatim(value, end - value.len()))
            }
            None => return None,
        };
        Some(Self { span: start..end, is_for_items, meaning })
    }

    pub fn argument(&self, name: &str) -> Option<&Unquoted> {
        let Meaning::Rule(arguments) = &self.meaning else { return None };
        arguments.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }
}

/// `rest` is `name=value,...`, and ends at the byte `end`. The last quote may be missing.
fn arguments(mut rest: &str, end: usize) -> Vec<(String, Unquoted)> {
    let mut found = Vec::new();
    while let Some((name, value)) = rest.split_once('=') {
        let value = value.trim_start();
        let start = end - value.len();
        let (unquoted, length) = if let Some(inside) = value.strip_prefix('`') {
            let inside = inside.split('`').next().unwrap_or_default();
            (Unquoted::verbatim(inside, start + 1), inside.len() + 2)
        } else if value.starts_with('"') {
            let mut is_escaped = true;
            let is_last = |character| {
                let was_escaped = std::mem::replace(&mut is_escaped, false);
                is_escaped = character == '\\' && !was_escaped;
                character == '"' && !was_escaped
            };
            let length = value.find(is_last).map_or(value.len(), |last| last + 1);
            (Unquoted::quoted(&value[..length], '"', start), length)
        } else {
            let bare = value.split(',').next().unwrap_or_default();
            (Unquoted::bare(bare.trim_end(), start), bare.len())
        };
        found.push((name.trim_matches([',', ' ', '\t']).to_owned(), unquoted));
        rest = value.get(length..).unwrap_or_default();
    }
    found
}
