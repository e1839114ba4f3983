#![cfg(test)]

mod bad_input;
mod config;
mod docs;
mod eval;
mod evolution;
mod explain;
mod export;
mod kubectl;
mod large_crds;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
mod loading;
mod lsp;
mod markers;
mod mutation;
mod outputs;
mod policy_types;
mod repl;
mod repository;
mod rule_tests;
mod secrets;
#[cfg(all(unix, feature = "serve"))]
mod serve;
mod server_side;
mod sops;
mod support;
#[cfg(unix)]
mod terminal;
mod updates;
mod validate;
mod variants;
mod version_1;
