#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod corpus;
mod extensions;
mod limits;
mod requests;
mod support;
