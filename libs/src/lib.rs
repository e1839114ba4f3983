//! Every function of the language: CEL's standard ones, Kubernetes', and kcel's additions.

pub mod go;
