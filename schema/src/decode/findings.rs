//! What decoding notices besides values: unknown, repeated and unreadable fields.

use kcel_libs::go::Quoted;
use serde_json::Value as Json;

use crate::cause::Cause;
use crate::path::{Path, Segment, Step};
use crate::verdict::Note;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Finding {
    Repeated,
    Unknown,
    /// A field that `ObjectMeta` does not have.
    UnknownInMetadata,
    /// An `apiVersion` or a `kind`.
    NotAString(Json),
    /// Go's complaint about some metadata, the metadata, and the place within it.
    BadMetadata {
        problem: String,
        metadata: Json,
        within: Path,
    },
}

/// The decoder keeps no path. A finding gains its steps, innermost first, as the decoder
/// returns through each value that holds it.
#[derive(Default)]
pub(crate) struct Findings(Vec<(Finding, Vec<Segment>)>);

impl Findings {
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cold]
    pub fn add(&mut self, finding: Finding) {
        self.0.push((finding, Vec::new()));
    }

    /// Says that what was found since `mark` lies under `step`.
    #[inline(always)]
    pub fn locate(&mut self, mark: usize, step: Step<'_>) {
        if self.0.len() != mark {
            self.prefix(mark, step);
        }
    }

    #[cold]
    fn prefix(&mut self, mark: usize, step: Step<'_>) {
        self.0[mark..].iter_mut().for_each(|(_, steps)| steps.push(step.into()));
    }

    fn located(&self) -> impl Iterator<Item = (&Finding, Path)> {
        self.0.iter().map(|(finding, steps)| (finding, steps.iter().rev().cloned().collect()))
    }

    pub fn has_unknown(&self) -> bool {
        self.0.iter().any(|(finding, _)| *finding == Finding::Unknown)
    }

    /// What keeps the server from reading the body at all, as an error on its field, and as the
    /// server says it: of the root's own metadata it gives only Go's complaint.
    pub fn fatal(&self) -> Option<(Cause, String)> {
        let errors = self.located().filter_map(|(finding, path)| match finding {
            Finding::NotAString(value) => {
                Some((false, Cause::invalid(path, value.clone(), "must be a string")))
            }
            Finding::BadMetadata { problem, metadata, within } => {
                let cause = Cause::invalid(path.clone(), metadata.clone(), problem);
                Some((path.segments().len() == 1, Cause { path: path.join(within), ..cause }))
            }
            _ => None,
        });
        let (at_root, cause) = errors.min_by_key(|(at_root, _)| !at_root)?;
        let text = if at_root { cause.detail.clone() } else { cause.to_string() };
        Some((cause, text))
    }

    /// The strict decoding errors, in the server's order.
    pub fn strict(&self) -> Vec<Note> {
        let mut found = Vec::new();
        for (position, (finding, path)) in self.located().enumerate() {
            let in_root_metadata =
                path.segments().first() == Some(&Segment::Field("metadata".into()));
            let (stage, what) = match finding {
                Finding::Repeated => ((0, position), "duplicate"),
                Finding::UnknownInMetadata if in_root_metadata => ((1, 0), "unknown"),
                Finding::Unknown => ((2, 0), "unknown"),
                Finding::UnknownInMetadata => ((3, 0), "unknown"),
                _ => continue,
            };
            // The pruner joins names as they are, where the JSON decoder quotes the whole.
            let text = match stage.0 {
                0 => format!("{what} field {}", Quoted(&path.dotted())),
                3 => format!("{what} field \"{path}\""),
                _ => format!("{what} field \"{}\"", path.dotted()),
            };
            found.push((stage, Note::new(path, text)));
        }
        found.sort_by(|(a, one), (b, other)| {
            (a, one.text.trim_end_matches('"')).cmp(&(b, other.text.trim_end_matches('"')))
        });
        found.dedup_by(|(_, one), (_, other)| one.text == other.text);
        found.into_iter().map(|(_, note)| note).collect()
    }
}
