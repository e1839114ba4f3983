//! One object case: the request that it stands for, and the answer in the corpus's form.

use anyhow::{Context, Result};
use kcel_apiserver::Reply;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::generated;

#[derive(Deserialize, Serialize)]
pub struct Case {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    #[serde(default)]
    pub rules: Vec<String>,
    /// Kept as text: the order of keys and the spelling of numbers are part of the case.
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subresource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<User>,
    #[serde(flatten, skip_deserializing)]
    answer: Answer,
    /// The body that the server sent back.
    #[serde(skip)]
    pub reply: Value,
}

#[derive(Deserialize, Serialize)]
struct User {
    username: String,
    #[serde(default)]
    groups: Vec<String>,
}

#[derive(Default, Serialize)]
struct Answer {
    allowed: bool,
    errors: Vec<Cause>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Cause {
    reason: String,
    field: String,
    message: String,
}

const QUERY: &str = "dryRun=All&fieldValidation=Warn";

impl Case {
    /// Sends the request as a dry run, and keeps the answer.
    pub fn answer(&mut self, cluster: &mut Cluster, all_stored: bool) -> Result<()> {
        let text = self.object.as_deref().map(RawValue::get);
        let object: Option<Value> = text.map(serde_json::from_str).transpose()?;
        let subject = self.old.as_ref().or(object.as_ref()).context("no `object` and no `old`")?;
        if self.rules.is_empty() {
            cluster.prepare_for(subject)?;
        }
        let place = cluster.locate(subject)?;
        let headers = self.user.as_ref().map(User::headers).unwrap_or_default();
        let reply = match &self.old {
            None => {
                let path = format!("{}?{QUERY}", place.collection);
                cluster.send("POST", &path, text, &headers)?
            }
            Some(old) => {
                let planted = cluster.plant(&place, old)?;
                let mut path = planted.path.clone();
                path.extend(self.subresource.iter().map(|name| format!("/{name}")));
                let reply = if self.operation.as_deref() == Some("DELETE") {
                    cluster.send("DELETE", &format!("{path}?dryRun=All"), None, &headers)?
                } else {
                    let body = updating(object.context("no `object`")?, &planted.object);
                    cluster.send("PUT", &format!("{path}?{QUERY}"), Some(&body), &headers)?
                };
                self.old = Some(without_server_fields(planted.object.clone()));
                cluster.uproot(&planted)?;
                reply
            }
        };
        self.reply = without_server_fields(reply.body.clone());
        self.answer = Answer::from_reply(reply)?;
        if place.storage_version.is_none() {
            let sent = text.map(serde_json::from_str).transpose()?.unwrap_or_default();
            self.answer.stored.take_if(|_| generated::is_in_reply_to(&sent, self.old.as_ref()));
            let has_new_status = generated::has_new_status(&sent, self.old.as_ref());
            self.answer.stored.iter_mut().for_each(|it| generated::remove(it, has_new_status));
        }
        if self.object.is_none() || !(all_stored || place.storage_version.is_some()) {
            self.answer.stored = None;
        }
        Ok(())
    }
}

impl User {
    fn headers(&self) -> Vec<String> {
        let groups = self.groups.iter().map(|group| format!("Impersonate-Group: {group}"));
        [format!("Impersonate-User: {}", self.username)].into_iter().chain(groups).collect()
    }
}

impl Answer {
    fn from_reply(reply: Reply) -> Result<Self> {
        let (allowed, Reply { status, body, warnings }) = (reply.is_success(), reply);
        if allowed {
            let stored = Some(without_server_fields(body));
            return Ok(Self { allowed, warnings, stored, ..Self::default() });
        }
        let errors = match &body["details"]["causes"] {
            Value::Null => vec![Cause::deserialize(&body)?],
            causes => Vec::deserialize(causes)?,
        };
        let status = Some(json!({"code": status, "reason": body["reason"].as_str().unwrap_or("")}));
        Ok(Self { allowed, errors, warnings, stored: None, status })
    }
}

/// The server wants an update to name the version that it replaces.
fn updating(mut object: Value, current: &Value) -> String {
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.insert("resourceVersion".into(), current["metadata"]["resourceVersion"].clone());
    }
    object.to_string()
}

/// Removes what differs from one recording to the next.
fn without_server_fields(mut object: Value) -> Value {
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        for field in ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"]
        {
            metadata.remove(field);
        }
    }
    if let Some(status) = object.get_mut("status").and_then(Value::as_object_mut) {
        status.remove("lastPhaseTransitionTime");
    }
    object
}
