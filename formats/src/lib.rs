//! Internal to kcel: numbers, times, patterns, addresses and other text, read and written as Go and
//! Kubernetes do.

pub mod go;
pub mod labels;
pub mod names;
pub mod net;
pub mod path;
pub mod quantity;
pub mod re2;
pub mod semver;
pub mod strfmt;
mod unicode;
pub mod wire;
pub mod x509;
