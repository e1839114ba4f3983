//! `variables` is a YAML map, whose order is lost: each is declared after those that it reads.

use std::collections::BTreeMap;

use kcel_openapi::{ReadError, Variable};

use crate::scope::variables_read;

/// A variable that reads its own name reads the one that it hides.
pub(super) fn in_order(variables: Vec<Variable>) -> Result<Vec<Variable>, ReadError> {
    let mut waiting: BTreeMap<String, Variable> =
        variables.into_iter().map(|variable| (variable.name.clone(), variable)).collect();
    let mut ordered = Vec::new();
    while let Some(first) = waiting.values().next() {
        let is_ready = |variable: &&Variable| {
            variables_read(&variable.expression)
                .flatten()
                .all(|name| name == variable.name || !waiting.contains_key(name))
        };
        let ready: Vec<String> =
            waiting.values().filter(is_ready).map(|one| one.name.clone()).collect();
        if ready.is_empty() {
            let names: Vec<&str> = waiting.keys().map(String::as_str).collect();
            let message = format!("these variables depend on each other: {}", names.join(", "));
            return Err(ReadError::new(first.location.clone(), message));
        }
        ordered.extend(ready.iter().filter_map(|name| waiting.remove(name)));
    }
    Ok(ordered)
}
