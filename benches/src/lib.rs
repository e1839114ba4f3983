//! The Rust contenders of `cargo xtask bench`. Each is a process that loads a job and times it on
//! request, so that the driver can interleave them with each other and with the Go peer.

mod deployment;
pub mod protocol;
mod worker;

pub use deployment::deployments;
pub use worker::{Result, Stopwatch, serve};
