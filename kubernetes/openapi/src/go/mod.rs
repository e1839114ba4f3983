//! The Go structs that the server reads JSON into, and prints in its messages.

pub mod declared;
mod leaves;
mod marshal;
mod mismatch;
mod round_trip;
pub mod unmarshal;

pub use marshal::{Empty, indented, marshal};
pub use mismatch::Mismatch;
pub use round_trip::{Go, round_trip, round_trip_field};
