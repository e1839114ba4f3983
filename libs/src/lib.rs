//! Every function of the language: CEL's standard ones, Kubernetes', and kcel's additions.

pub mod go;
pub mod names;
pub mod net;
mod path;
pub mod quantity;
pub mod re2;
mod semver;
pub mod strfmt;
