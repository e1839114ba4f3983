//! Every function of the language: CEL's standard ones, Kubernetes', and kcel's additions.

pub mod go;
pub mod names;
pub mod net;
pub mod re2;
pub mod strfmt;
