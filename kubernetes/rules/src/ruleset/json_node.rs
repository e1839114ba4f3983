//! The values of a rule set's document, each with its place for an error.

use kcel_openapi::ReadError;
use kcel_status::{FeatureGate, LinkedPath, Reason, SegmentRef};
use kcel_value::Release;
use serde_json::{Map, Value as Json};

use super::keys::Key;
use crate::block::suggestion;

pub(super) type Read<T> = Result<T, ReadError>;

/// A part of the document, null if it is absent.
#[derive(Clone, Copy)]
pub(super) struct JsonNode<'j, 't> {
    pub json: &'j Json,
    pub at: LinkedPath<'t>,
}

impl<'j> JsonNode<'j, '_> {
    pub fn get<'s>(&'s self, key: &'s str) -> JsonNode<'j, 's> {
        self.member(key, &self.json[key])
    }

    fn member<'s>(&'s self, key: &'s str, json: &'j Json) -> JsonNode<'j, 's> {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        JsonNode {
            json,
            at: self.at.then(if is_plain { SegmentRef::Field(key) } else { SegmentRef::Key(key) }),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.at.path(), message)
    }

    pub fn cast<T>(&self, what: &str, cast: impl Fn(&'j Json) -> Option<T>) -> Read<T> {
        cast(self.json).ok_or_else(|| match self.json {
            Json::Null => self.error(format!("{what} is required here")),
            found => ReadError::expected(self.at.path(), what, found),
        })
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        (!self.json.is_null()).then(|| read(self)).transpose()
    }

    pub fn members(&self) -> Read<Option<&'j Map<String, Json>>> {
        self.optional(|part| part.cast("an object", Json::as_object))
    }

    pub fn entries(&self) -> Read<impl Iterator<Item = (&'j str, JsonNode<'j, '_>)>> {
        let members = self.members()?.into_iter().flatten();
        Ok(members.map(|(key, json)| (key.as_str(), self.member(key, json))))
    }

    pub fn only(&self, tables: &[&[Key]]) -> Read<()> {
        let known = || tables.iter().copied().flatten().map(|key| key.0);
        match self
            .cast("an object", Json::as_object)?
            .keys()
            .find(|key| known().all(|name| name != *key))
        {
            Some(key) => {
                let error = self
                    .get(key)
                    .error(format!("unknown field {key:?}{}", suggestion(key, known())));
                Err(ReadError { is_about_key: true, ..error })
            }
            None => Ok(()),
        }
    }

    pub fn items<T>(&self, mut read: impl FnMut(&JsonNode<'j, '_>) -> Read<T>) -> Read<Vec<T>> {
        let items =
            self.optional(|part| part.cast("a list", Json::as_array))?.into_iter().flatten();
        items
            .enumerate()
            .map(|(index, json)| {
                read(&JsonNode { json, at: self.at.then(SegmentRef::Index(index)) })
            })
            .collect()
    }

    pub fn text(&self) -> Read<String> {
        match self.cast("a string", Json::as_str)?.trim() {
            "" => Err(self.error("must not be empty")),
            _ => self.cast("a string", Json::as_str).map(str::to_owned),
        }
    }

    pub fn text_or_empty(&self) -> Read<String> {
        Ok(self.optional(Self::text)?.unwrap_or_default())
    }

    /// `true` is the empty message.
    pub fn message(&self) -> Read<String> {
        match self.json {
            Json::Bool(true) => Ok(String::new()),
            Json::String(_) => self.text(),
            _ => Err(self
                .error("expected `true` or a message; to lift a check of the schema, use `relax`")),
        }
    }

    pub fn count(&self) -> Read<i64> {
        self.cast("a count", |json| json.as_i64().filter(|count| *count >= 0))
    }

    pub fn release(&self) -> Read<Release> {
        let minor = self.json.as_str().and_then(|text| text.strip_prefix("1.")?.parse().ok());
        minor
            .map(Release::v1)
            .ok_or_else(|| self.error("expected a release in quotes, such as \"1.34\""))
    }

    pub fn feature_gate(&self, name: &str) -> Read<FeatureGate> {
        FeatureGate::named(name).ok_or_else(|| {
            let near = suggestion(name, FeatureGate::all().map(|gate| gate.name));
            self.error(format!("{name:?} is not a known feature gate{near}"))
        })
    }

    /// With its full name.
    pub fn reason(&self) -> Read<(String, Reason)> {
        const KNOWN: &str = "Invalid, Required, Forbidden, Duplicate, NotSupported, NotFound, TooLong, TooMany, TypeInvalid, Internal, BadRequest";
        let written = self.text()?;
        let name = format!("FieldValue{}", written.trim_start_matches("FieldValue"));
        let unknown = || self.error(format!("expected one of {KNOWN}; found {written:?}"));
        Reason::of_rule(&name, true).ok_or_else(unknown).map(|reason| (name, reason))
    }

    /// Whether a `severity` is `Warning`.
    pub fn is_warning(&self) -> Read<bool> {
        Ok(self
            .optional(|it| it.one_of(&[("Error", false), ("Warning", true)]))?
            .unwrap_or_default())
    }

    pub fn identifier(&self, name: &str) -> Read<String> {
        let invalid = || self.error(format!("{name:?} is not a CEL identifier"));
        kcel_parser::is_identifier(name).then(|| name.to_owned()).ok_or_else(invalid)
    }

    pub fn one_of<T: Copy>(&self, known: &[(&str, T)]) -> Read<T> {
        let found = known.iter().find(|(name, _)| self.json == name).map(|(_, meaning)| *meaning);
        found.ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
            self.error(format!("expected {}, found {}", names.join(" or "), self.json))
        })
    }
}
