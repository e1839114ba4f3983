//! The libraries, through whole expressions.
#![cfg(test)]

mod additions;
mod authorizer;
mod certificates;
mod corpus;
mod extensions;
mod field_checks;
mod kubernetes;
mod limits;
mod reference;
mod releases;
mod support;
