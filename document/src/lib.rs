//! YAML and JSON as kubectl reads them. Internal to kcel.
//!
//! Every input becomes JSON text, so there is one decode path: [`json::Reader`]. A [`Splitter`]
//! cuts a stream into [`Chunk`]s, which is cheap; [`Chunk::documents`] converts one, on any thread.
//! Places in the source are found only on demand, from a field path.

mod chunk;
mod document;
pub mod json;
mod location;
mod outline;
pub mod secret;
mod source;
mod split;
mod text;
mod tree;
mod yaml;

pub use chunk::{Chunk, Extent};
pub use document::{Document, Unreadable};
pub use location::{Excerpt, Location};
pub use source::{Remark, Source};
pub use split::{Format, Splitter};
pub use yaml::write::to_yaml;

/// How deeply lists and objects may nest.
pub const MAX_DEPTH: u32 = 500;

/// The size of the largest document in bytes, also after its aliases are expanded.
pub const MAX_SIZE: usize = 32 << 20;

/// The documents of a YAML or JSON file that is already in memory.
pub fn documents(bytes: &[u8]) -> impl Iterator<Item = Result<Document, Unreadable>> {
    // Reading a slice cannot fail.
    Splitter::new(bytes, Format::Manifests).flatten().flat_map(Chunk::documents)
}

/// For tests and fuzzing: how many chunks of a file take the shortcut for common YAML, or else how
/// one of them differs from what the full reader makes of it.
pub fn check_yaml_shortcut(bytes: &[u8]) -> Result<usize, String> {
    let chunks = Splitter::new(bytes, Format::Manifests).flatten();
    chunks.map(|chunk| chunk.check_shortcut().map(usize::from)).sum()
}
