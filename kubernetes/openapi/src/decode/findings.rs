//! What decoding notices besides values: unknown, repeated and unreadable fields.

use kcel_libs::go::Quoted;
use kcel_status::{
    BYTES_AN_ERROR, COPIES_OF_AN_ERROR, Cause, Kind, Mark, Path, Segment, SegmentRef,
    max_error_bytes,
};
use kcel_value::Meter;
use serde_json::Value as Json;

use crate::go::Mismatch;

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Repeated,
    Unknown,
    /// A field that `ObjectMeta` does not have.
    UnknownInMetadata,
    /// An `apiVersion` or a `kind`.
    NotAString(Json),
    BadMetadata {
        mismatch: Box<Mismatch>,
        metadata: Json,
    },
}

/// The decoder keeps no path. A finding gains its steps, innermost first, as the decoder
/// returns through each value that holds it.
pub struct Findings<'a> {
    /// Once they pass the arena's limit, the decoder finds it overfull.
    meter: &'a Meter<'a>,
    found: Vec<(Finding, Vec<Segment>)>,
    /// Past [`max_error_bytes`], findings are dropped unless they change the verdict.
    bytes: usize,
    has_fatal: bool,
}

impl Finding {
    fn is_fatal(&self) -> bool {
        matches!(self, Self::NotAString(_) | Self::BadMetadata { .. })
    }
}

impl<'a> Findings<'a> {
    #[inline]
    pub fn new(meter: &'a Meter<'a>) -> Self {
        Self { meter, found: Vec::new(), bytes: 0, has_fatal: false }
    }

    /// Only the first such finding shows its value.
    pub fn has_fatal(&self) -> bool {
        self.has_fatal
    }

    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.found.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    #[cold]
    pub fn add(&mut self, finding: Finding) {
        let is_first_fatal = finding.is_fatal() && !std::mem::replace(&mut self.has_fatal, true);
        if self.bytes <= max_error_bytes(self.meter) || is_first_fatal {
            self.bytes += BYTES_AN_ERROR;
            _ = self.meter.hold(COPIES_OF_AN_ERROR * BYTES_AN_ERROR);
            self.found.push((finding, Vec::new()));
        }
    }

    /// Says that what was found since `mark` lies under `step`.
    #[inline(always)]
    pub fn locate(&mut self, mark: usize, step: SegmentRef<'_>) {
        if self.found.len() != mark {
            self.prefix(mark, step);
        }
    }

    #[cold]
    fn prefix(&mut self, mark: usize, step: SegmentRef<'_>) {
        let name = match step {
            SegmentRef::Field(name) | SegmentRef::Key(name) => name,
            SegmentRef::Index(_) => "",
        };
        let bytes = (self.found.len() - mark).saturating_mul(size_of::<Segment>() + name.len());
        self.bytes = self.bytes.saturating_add(bytes);
        // Twice the limit, so that what `add` let in is kept unless its path is long.
        if self.bytes > 2 * max_error_bytes(self.meter) {
            let fatal = self.found[mark..].iter().position(|(finding, _)| finding.is_fatal());
            self.found.swap(mark, mark + fatal.unwrap_or(0));
            self.found.truncate(mark + 1);
        }
        _ = self.meter.hold((self.found.len() - mark) * COPIES_OF_AN_ERROR * name.len());
        self.found[mark..].iter_mut().for_each(|(_, steps)| steps.push(step.into()));
    }

    fn located(&self) -> impl Iterator<Item = (&Finding, Path)> {
        self.found.iter().map(|(finding, steps)| (finding, steps.iter().rev().cloned().collect()))
    }

    pub fn has_unknown(&self) -> bool {
        self.found.iter().any(|(finding, _)| *finding == Finding::Unknown)
    }

    /// What keeps the server from reading the body at all, as an error on its field, and as the
    /// server says it: of the root's own metadata it gives only Go's complaint, which for a
    /// `built_in` kind is about the whole object.
    pub fn fatal(&self, built_in: Option<&str>) -> Option<(Cause, String)> {
        let errors = self.located().filter_map(|(finding, path)| match finding {
            Finding::NotAString(value) => {
                Some((false, Cause::invalid(path, value.clone(), "must be a string")))
            }
            Finding::BadMetadata { mismatch, metadata } => {
                let at_root = path.segments().len() == 1;
                let problem = match built_in.filter(|_| at_root) {
                    Some(kind) => mismatch.clone().in_field(kind, "metadata").to_string(),
                    None => mismatch.to_string(),
                };
                let cause = Cause::invalid(path.clone(), metadata.clone(), problem);
                Some((at_root, Cause { path: path.join(&mismatch.path), ..cause }))
            }
            _ => None,
        });
        let (at_root, cause) = errors.min_by_key(|(at_root, _)| !at_root)?;
        let text = if at_root { cause.detail.clone() } else { cause.to_string() };
        Some((cause, text))
    }

    /// The strict decoding errors, in the server's order.
    pub fn strict(&self) -> Vec<kcel_status::Finding> {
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
            let kind = if *finding == Finding::Repeated {
                Kind::DuplicateField
            } else {
                Kind::UnknownField
            };
            found.push((
                stage,
                kcel_status::Finding {
                    kind,
                    ..kcel_status::Finding::new("", Mark::Key(path), text)
                },
            ));
        }
        found.sort_by(|(a, one), (b, other)| {
            (a, one.text.trim_end_matches('"')).cmp(&(b, other.text.trim_end_matches('"')))
        });
        found.dedup_by(|(_, one), (_, other)| one.text == other.text);
        found.into_iter().map(|(_, note)| note).collect()
    }
}
