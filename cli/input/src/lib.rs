//! What a command is given: its flags and `.kcel.yaml`, the files behind its paths, and the rules
//! in them.

pub mod config;
pub mod files;
mod git;
mod kinds;
pub mod old;
pub mod options;
pub mod parallel;
pub mod project;
pub mod rules;
pub mod search;
pub mod written;
