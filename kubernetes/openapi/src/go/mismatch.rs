//! A value that its Go type cannot hold, and what `encoding/json` says of it.

use std::fmt;

use kcel_document::json::Kind;
use kcel_status::{Path, Segment};

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub path: Path,
    /// Go reports the first mismatch, unless it later meets one of a type that reads itself, where it
    /// stops.
    pub stops: bool,
    pub(super) complaint: Complaint,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Complaint {
    WrongType {
        found: String,
        wanted: String,
        /// The struct that has the value, and how many steps of the path lead to its field.
        owner: String,
        depth: usize,
    },
    Other(String),
}

/// What Go calls a value. It gives the `number` itself if some other number would do.
pub(super) fn found(kind: Kind, number: Option<&str>) -> String {
    match (kind, number) {
        (Kind::Number, Some(number)) => return format!("number {number}"),
        (Kind::Number, None) => "number",
        (Kind::Bool, _) => "bool",
        (Kind::String, _) => "string",
        (Kind::Array, _) => "array",
        (Kind::Object | Kind::Null, _) => "object",
    }
    .to_owned()
}

impl Mismatch {
    /// The same, where what was read is the field `name` of the struct `outer`.
    pub(crate) fn in_field(mut self, outer: &str, name: &str) -> Self {
        if let Complaint::WrongType { owner, depth, .. } = &mut self.complaint {
            *depth += 1;
            if owner.is_empty() {
                *owner = outer.into();
            }
        }
        Self { path: Path::of(&[name]).join(&self.path), ..self }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.complaint {
            Complaint::Other(text) => f.write_str(text),
            Complaint::WrongType { found, wanted, owner, depth } => {
                let steps = self.path.segments().iter().take(*depth);
                let fields: Path =
                    steps.filter(|it| matches!(it, Segment::Field(_))).cloned().collect();
                let target = match owner.as_str() {
                    "" => "value".to_owned(),
                    owner => format!("struct field {owner}.{fields}"),
                };
                write!(f, "json: cannot unmarshal {found} into Go {target} of type {wanted}")
            }
        }
    }
}
