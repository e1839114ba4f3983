//! Mutations as they are sent.

use kcel::Mutation;
use serde::Serialize;

use crate::reply::Texts;
use crate::text::Span;

#[derive(Serialize)]
pub struct Mutated {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<Span>,
    changes: Vec<Changed>,
}

/// The values stay text, since JavaScript would round large integers.
#[derive(Serialize)]
struct Changed {
    field: String,
    pointer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<String>,
}

impl Mutated {
    pub fn of(mutation: &Mutation, texts: Texts<'_>) -> Self {
        let changes = mutation.changes().iter().map(|change| Changed {
            field: change.field().to_owned(),
            pointer: change.pointer().to_owned(),
            before: change.before().map(str::to_owned),
            after: change.after().map(str::to_owned),
        });
        Self {
            name: mutation.name().to_owned(),
            binding: mutation.binding().map(str::to_owned),
            span: mutation.location().and_then(|place| texts.span(&place)),
            changes: changes.collect(),
        }
    }
}
