//! The libraries, through whole expressions.
#![cfg(test)]

mod corpus;
mod extensions;
mod limits;
mod reference;
mod releases;
mod support;
