//! Internal to kcel: the kubebuilder markers in Go that a CRD was generated from.
//!
//! [`Sources`] finds a CRD's Go package. Its types are walked beside the schema, which gives the
//! [`Origins`] of the schema's nodes and rules.

mod go;
mod marker;
mod origins;
mod relocate;
mod sources;
mod walk;

pub use origins::Origins;
pub use relocate::Modules;
pub use sources::Sources;
