//! The libraries, through whole expressions.

mod corpus;
mod limits;
mod reference;
mod releases;
mod support;
