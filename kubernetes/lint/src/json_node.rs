//! A part of a decoded CRD, with its place.

use kcel_status::{Cause, Path};
use serde_json::Value as Json;

/// An absent part is null, and reads as Go's zero value.
#[derive(Clone)]
pub(crate) struct JsonNode<'a> {
    pub json: &'a Json,
    pub path: Path,
}

impl<'a> JsonNode<'a> {
    pub fn get(&self, name: &str) -> Self {
        Self { json: &self.json[name], path: self.path.field(name) }
    }

    pub fn is_set(&self) -> bool {
        !self.json.is_null()
    }

    pub fn text(&self) -> &'a str {
        self.json.as_str().unwrap_or_default()
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.json.as_array().into_iter().flatten().enumerate();
        items.map(|(index, json)| Self { json, path: self.path.index(index) }).collect()
    }

    pub fn invalid(&self, detail: impl Into<String>) -> Cause {
        Cause::invalid(self.path.clone(), self.text(), detail)
    }

    pub fn required(&self, detail: impl Into<String>) -> Cause {
        Cause::required(self.path.clone(), detail)
    }

    /// The error for a text that is not one of `supported`.
    pub fn outside(&self, supported: &[&str]) -> Option<Cause> {
        match self.text() {
            "" => Some(self.required("")),
            text if supported.contains(&text) => None,
            text => Some(Cause::not_supported(self.path.clone(), text, supported)),
        }
    }
}
