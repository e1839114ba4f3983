//! Judges a document that SOPS has encrypted, but for what is encrypted.
//!
//! Each encrypted value gets a stand-in of its type, and what is then said of it is dropped.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use kcel_document::json::{self, Header};
use kcel_document::secret::is_secret_kind;
use kcel_status::{Finding, Kind, Path, Reason, Segment};
use kcel_value::Arena;
use serde_json::Value as Json;

use crate::answer::{Answer, Cause, Note};
use crate::diagnostic::Severity;
use crate::request::Request;
use crate::validator::Validator;

const METADATA: &str = "sops";
const PREFIX: &str = "ENC[AES256_GCM,";

/// The places of the encrypted values of a request's objects.
#[derive(Default)]
struct Encrypted {
    /// As [`place`] writes them, each with whether it is a string.
    places: HashMap<String, bool>,
    /// The name of each field that has nothing but encrypted values.
    names: HashSet<String>,
}

impl Validator {
    /// As [`validate`](Self::validate), for objects that may be encrypted.
    #[inline]
    pub fn validate_encrypted(
        &self,
        arena: &mut Arena,
        json: &str,
        request: &Request<'_>,
    ) -> Answer {
        let may_be_encrypted = |json: &str| json.contains("\"sops\"");
        match may_be_encrypted(json) || request.old.is_some_and(may_be_encrypted) {
            true => self.validate_with_stand_ins(arena, json, request),
            false => self.validate(arena, json, request),
        }
    }

    #[cold]
    fn validate_with_stand_ins(
        &self,
        arena: &mut Arena,
        json: &str,
        request: &Request<'_>,
    ) -> Answer {
        let (header, mut encrypted) =
            (Header::of_type(json).unwrap_or_default(), Encrypted::default());
        // An operator may do the decrypting, and then the cluster gets the document as it is.
        let schema =
            self.find(&header, request).ok().and_then(|kind| kind.version().schema.as_ref());
        if schema.is_some_and(|schema| schema.property(METADATA).is_some()) {
            return self.validate(arena, json, request);
        }
        let [new, old] =
            [Some(json), request.old].map(|json| encrypted.replace(json?, &header.kind));
        let is_encrypted = new.is_some();
        if is_encrypted
            && [&header.api_version, &header.kind].iter().any(|one| one.starts_with(PREFIX))
        {
            return Answer { is_skipped: true, is_encrypted, ..Answer::default() };
        }
        let request = Request { old: old.as_deref().or(request.old), ..*request };
        let mut answer = self.validate(arena, new.as_deref().unwrap_or(json), &request);
        answer.is_encrypted = is_encrypted;
        answer.stored.take_if(|_| is_encrypted);
        answer.warnings.retain(|note| !encrypted.decides(note));
        answer.advice.retain(|note| !encrypted.decides(note));

        let undecided: Vec<_> = (answer.causes)
            .extract_if(.., |cause| !is_beyond_values(cause) && encrypted.decides(&cause.note))
            .collect();
        if let Some(first) = undecided.first() {
            if answer.causes.iter().all(|cause| cause.note.finding.kind == Kind::RulesSkipped) {
                answer.causes.clear();
            }
            let text = "a check needs a value that is encrypted, so it was left out, with any that wait for it";
            let finding = Finding::at(first.note.finding.path().clone(), text)
                .with_code("encrypted")
                .with_help("for a whole answer, check the output of `sops decrypt`");
            answer.advice.extend(self.notes(Severity::Advice, vec![finding], None));
        }
        answer
    }
}

impl Encrypted {
    /// The object with stand-ins and without SOPS' metadata; `None` if it has no such metadata.
    fn replace(&mut self, json: &str, kind: &str) -> Option<String> {
        let mut object = json::parse_serde(json).ok()?;
        let metadata = object.as_object_mut()?.remove(METADATA)?;
        metadata.get("mac").or(metadata.get("version"))?;
        self.replace_in(&mut object, &mut Vec::new());
        // The server moves the one into the other before it checks them.
        if is_secret_kind(kind) {
            let moved = |(place, &is_string): (&String, _)| {
                Some((format!("data.{}", place.strip_prefix("stringData.")?), is_string))
            };
            self.places.extend(self.places.iter().filter_map(moved).collect::<Vec<_>>());
            self.names.extend(self.names.contains("stringData").then(|| "data".to_owned()));
        }
        Some(object.to_string())
    }

    /// Whether all of the value is encrypted.
    fn replace_in(&mut self, value: &mut Json, path: &mut Vec<String>) -> bool {
        let children: Vec<(String, &mut Json)> = match value {
            Json::String(text) if text.starts_with(PREFIX) && text.ends_with(']') => {
                *value = stand_in(text, path);
                self.places.insert(path.join("."), value.is_string());
                return true;
            }
            Json::Array(items) => {
                // A comment in a list is encrypted as one more item.
                let is_comment =
                    |text: &str| text.starts_with(PREFIX) && text.ends_with(",type:comment]");
                items.retain(|item| !item.as_str().is_some_and(is_comment));
                items
                    .iter_mut()
                    .enumerate()
                    .map(|(index, item)| (index.to_string(), item))
                    .collect()
            }
            Json::Object(members) => {
                members.iter_mut().map(|(name, member)| (name.clone(), member)).collect()
            }
            _ => return false,
        };
        let mut is_all = !children.is_empty();
        for (name, child) in children {
            path.push(name);
            let is_encrypted = self.replace_in(child, path);
            self.names
                .extend(path.pop().filter(|name| is_encrypted && name.parse::<usize>().is_err()));
            is_all &= is_encrypted;
        }
        is_all
    }

    /// Whether it is about an encrypted value, or comes of a user's rule that names one. The type of
    /// a value is known, and a field that is not known is wrong whatever it holds.
    fn decides(&self, note: &Note) -> bool {
        let Finding { kind, rule, .. } = &note.finding;
        let place = place(note.finding.path());
        let is_word = |one: char| one.is_alphanumeric() || one == '_';
        let is_named_in = |text: &str| {
            let mut found = self.names.iter().flat_map(|name| text.match_indices(name.as_str()));
            found.any(|(at, name)| {
                !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
            })
        };
        match (kind, rule.as_ref().filter(|_| note.rule_document.is_some())) {
            (Kind::UnknownField | Kind::DuplicateField | Kind::WrongType, _) => false,
            // For a string, it is the format that is wrong.
            (Kind::NotAString, _) => self.places.get(&place) == Some(&true),
            (_, Some(site)) if is_named_in(&site.rule.text) => true,
            _ => self.places.contains_key(&place),
        }
    }
}

/// No value can supply a field that is missing, or mend its key, which the server reports at the
/// value's place.
fn is_beyond_values(cause: &Cause) -> bool {
    let quotes = |key| cause.message.starts_with(&format!("Invalid value: {key:?}"));
    cause.reason == Reason::Required
        || matches!(cause.path().last(), Some(Segment::Field(key) | Segment::Key(key)) if quotes(key))
}

/// Fields, keys and indexes alike, with dots between them.
fn place(path: &Path) -> String {
    path.to_string().replace('[', ".").replace(']', "")
}

/// Eight digits pass for a name, a quantity and base64. They differ by place, so that a list has no
/// duplicates, and are the same in an old object.
fn stand_in(encrypted: &str, path: &[String]) -> Json {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    let (hash, path) = (hasher.finish(), path.iter().map(String::as_str).collect::<Vec<_>>());
    match (encrypted.rsplit(",type:").next(), &path[..]) {
        (Some("int]" | "float]"), _) => (1 + hash % 30_000).into(),
        (Some("bool]"), _) => true.into(),
        // These must hold JSON.
        (_, ["stringData", ".dockerconfigjson" | ".dockercfg"]) => "{}".into(),
        (_, ["data", ".dockerconfigjson" | ".dockercfg"]) => "e30=".into(),
        _ => (10_000_000 + hash % 90_000_000).to_string().into(),
    }
}
