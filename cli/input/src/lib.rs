//! What a command is given: its flags, the files behind its paths, and the rules in them.

pub mod files;
pub mod old;
pub mod options;
pub mod parallel;
pub mod rules;
