#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod descriptors;
mod expressions;
mod reference;
mod support;
mod wire;
