//! Which objects policies may look up.

use bytemuck::TransparentWrapper;

use crate::document::Document;

/// The Namespaces and parameter objects that Pod Security and some policies may look up.
///
/// With it, a stream of any length can be [learnt from](crate::ValidatorBuilder::learn_from) in two
/// readings: one for its rules, and one for the few objects that they need.
///
/// ```
/// use kcel::{Document, Validator};
///
/// let builder = Validator::builder().file("policy.yaml", std::fs::read("examples/policy/policy.yaml")?);
/// let lookups = builder.lookups();
/// assert!(lookups.words().eq(["ConfigMap", "Namespace"]));
/// for (name, is_needed) in [("limits", true), ("other", false)] {
///     let yaml = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}");
///     assert_eq!(lookups.includes(&Document::read("a.yaml", yaml.as_bytes()).next().unwrap()?), is_needed);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, TransparentWrapper)]
#[repr(transparent)]
pub struct Lookups(pub(crate) kcel_admission::Lookups);

impl Lookups {
    /// Each of those objects has one of these words, for [`Chunk::mentions`](crate::Chunk::mentions).
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.words()
    }

    /// Whether this may be one of them.
    pub fn includes(&self, document: &Document) -> bool {
        self.0.includes(document.json())
    }
}
