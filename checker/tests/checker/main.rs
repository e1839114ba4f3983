//! Tests against a small library of their own. `kcel-libs` tests the real one.

mod assist;
mod errors;
mod estimates;
mod library;
mod limits;
mod typing;
