//! The object of a request while it is being mutated.

use std::collections::HashSet;

use kcel_document::json;
use kcel_openapi::MAX_REQUEST_BYTES;
use kcel_openapi::check::scale;
use kcel_openapi::edit::with_field;
use kcel_patch::json_patch::{self, Operation};
use kcel_patch::merge::{Merged, Merger, Tolerance};
use kcel_patch::{carry, changes, is_same, pointer, to_json_patch};
use kcel_rules::{Undecodable, Validator};
use kcel_status::{
    Behaviour, Cause, Change, Finding, Kind, Mutation, Reason, Segment, marshal, to_json,
    tree_bytes,
};
use kcel_value::{Arena, MAX_MEMORY, Meter, Release, Shape, Stop, Value};
use serde_json::Value as Json;

use super::defaults::{add_missing, without_new_defaults};
use super::internal_error;
use super::undecodable::{check_type, check_version, unconvertible};
use crate::attributes::Origin;
use crate::outcome::whole_object;

/// How many trees of the object there are while a patch is applied.
const COPIES: usize = 4;

pub(super) enum Patch<'a> {
    Apply(Value<'a>),
    Json(Vec<Operation<'a>>),
}

/// Why a mutation changes nothing.
pub(super) enum Failure {
    /// The failure policy decides.
    Invalid(String),
    /// The same, where only the cluster could tell what happens.
    Unknown(&'static str),
    /// A 500.
    Internal(String),
    Refused(Box<Cause>),
    /// By the meter.
    Stopped,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<Stop> for Failure {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

pub(super) fn too_large() -> Failure {
    let text = "a mutation makes the object larger than the 3 MiB that a server reads";
    Failure::Refused(
        Cause::of_request(Reason::TooLarge, whole_object(), text).of_kind(Kind::Limit).into(),
    )
}

pub struct Subject<'a> {
    /// `None` for a kind with no schema.
    kind: Option<&'a Validator>,
    release: Release,
    origin: Origin,
    body: &'a str,
    /// As expressions see it, with its defaults.
    seen: Value<'a>,
    /// The body with what the mutations did, but with no default or pruning. `None` until they do.
    written: Option<Json>,
    old: Option<Value<'a>>,
    /// The names of the unknown fields that the object came with from a cluster, which knows them.
    newer_fields: HashSet<String>,
    /// JSON Pointers, and whether a null may be stored there.
    nil_lists: Vec<(String, bool)>,
    mutations: Vec<Mutation>,
    arena: &'a Arena,
    meter: &'a Meter<'a>,
}

/// An object that mutations have changed.
pub struct Mutated<'a> {
    /// With its defaults, but not pruned.
    pub object: Value<'a>,
    /// The body of the request, with nothing but the mutations' changes.
    pub body: Json,
    pub mutations: Vec<Mutation>,
    nil_lists: Vec<(String, bool)>,
}

impl<'a> Subject<'a> {
    /// `objects` are the one in `body` as it has been decoded, and the stored one.
    pub fn new(
        kind: Option<&'a Validator>,
        body: &'a str,
        (object, old): (Value<'a>, Option<Value<'a>>),
        (release, origin): (Release, Origin),
        arena: &'a Arena,
        meter: &'a Meter<'a>,
    ) -> Self {
        let (written, newer_fields, nil_lists, mutations) = Default::default();
        let seen = Shape::Whole.apply(object, arena);
        let mut subject = Self {
            kind,
            release,
            origin,
            body,
            seen,
            written,
            old,
            newer_fields,
            nil_lists,
            mutations,
            arena,
            meter,
        };
        if origin == Origin::Cluster
            && let Some(Ok(filled)) = kind.map(|kind| kind.fill(body, old, arena, meter))
        {
            subject.newer_fields = filled.unknown.iter().map(field_name).collect();
            subject.seen = Shape::Whole.apply(filled.object, arena);
        }
        subject
    }

    pub fn value(&self) -> Value<'a> {
        self.seen
    }

    pub(super) fn record(&mut self, mutation: Mutation) {
        self.mutations.extend((!mutation.changes.is_empty()).then_some(mutation));
    }

    /// `None` if nothing has changed.
    pub fn finish(self) -> Result<Option<Mutated<'a>>, Box<Cause>> {
        let Some(body) = self.written else { return Ok(None) };
        if let Some(kind) = self.kind {
            let found = self.seen.field("apiVersion").and_then(Value::as_str).unwrap_or_default();
            check_version(kind, found).map_err(internal_error)?;
        }
        let Self { seen: object, mutations, nil_lists, .. } = self;
        Ok(Some(Mutated { object, body, mutations, nil_lists }))
    }

    /// Makes the changes that users' rule sets, named `author`, made to the object as they saw it.
    pub fn take_over(
        &mut self,
        author: String,
        before: Value<'_>,
        after: Value<'_>,
    ) -> Result<(), Box<Cause>> {
        let mut take_over = || {
            self.afford(after)?;
            let (before, mut after, mut patched) =
                (to_json(before), to_json(after), to_json(self.seen));
            if let Some(schema) = self.kind.and_then(|kind| kind.version().schema.as_ref()) {
                without_new_defaults(schema, &before, &mut after, false);
            }
            carry(&mut patched, &before, &after);
            self.settle(&to_json(self.seen), &patched, self.kind, &mut |it| {
                Failure::Internal(it.problem)
            })
        };
        match take_over() {
            Ok(changes) => self.record(Mutation { author, binding: None, rule: None, changes }),
            Err(Failure::Refused(cause)) => return Err(cause),
            Err(Failure::Invalid(why) | Failure::Internal(why)) => {
                return Err(internal_error(why).into());
            }
            Err(Failure::Unknown(_) | Failure::Stopped) => {}
        }
        Ok(())
    }

    /// All of the patch is applied, or none. With `version`, it is for that version of a CRD.
    pub(super) fn patch(
        &mut self,
        patch: Patch<'a>,
        version: Option<&'a Validator>,
    ) -> Result<Vec<Change>, Failure> {
        self.afford(self.seen)?;
        let (before, kind) = (to_json(self.seen), version.or(self.kind));
        let is_native = kind.is_some_and(|kind| kind.definition().is_native());
        match patch {
            Patch::Apply(configuration) => {
                let mut merged = self.merge(configuration, kind)?;
                if is_native {
                    marshal_numbers(&mut merged.object);
                }
                let mut fail = |failure| unconvertible(kind, &merged.object, failure).into();
                let changes = self.settle(&before, &merged.object, kind, &mut fail)?;
                let nil_lists = merged.nil_lists.iter().filter(|_| !is_native);
                self.nil_lists.extend(nil_lists.map(|(path, nullable)| (pointer(path), *nullable)));
                if !self.nil_lists.is_empty() {
                    self.written()?;
                }
                Ok(changes)
            }
            Patch::Json(operations) => {
                let mut document = before.clone();
                for (pointer, _) in &self.nil_lists {
                    empty_list_at(&mut document, pointer).map(Json::take);
                }
                let renamed =
                    version.map(|it| Json::from(it.definition().api_version(it.version())));
                renamed.iter().for_each(|name| document["apiVersion"] = name.clone());
                let mut patched = match json_patch::apply(document, operations, self.meter) {
                    Ok(patched) => patched,
                    Err(json_patch::Error::TestFailed) => return Ok(Vec::new()),
                    Err(json_patch::Error::Invalid(why)) => {
                        return Err(format!("JSON Patch: {why}").into());
                    }
                    Err(json_patch::Error::Stopped(stop)) => return Err(stop.into()),
                };
                marshal_numbers(&mut patched);
                check_type(&mut patched, &before, is_native).map_err(Failure::Internal)?;
                if renamed.is_some_and(|name| patched["apiVersion"] == name) {
                    patched["apiVersion"] = before["apiVersion"].clone();
                }
                let changes =
                    self.settle(&before, &patched, kind, &mut |it| Failure::Internal(it.problem))?;
                self.nil_lists.clear();
                Ok(changes)
            }
        }
    }

    fn merge(&self, configuration: Value<'a>, kind: Option<&Validator>) -> Result<Merged, Failure> {
        let failed = |why: String| format!("error applying patch: {why}");
        let untyped =
            |what, why| failed(format!("failed to convert {what} object to typed object: {why}"));
        let [api_version, name] =
            ["apiVersion", "kind"].map(|it| self.seen.field(it).unwrap_or(Value::ABSENT));
        let [group_version, kind_name] =
            [api_version, name].map(|it| it.as_str().unwrap_or_default());
        // The server publishes no schema of a Scale where it looks for one.
        if [group_version, kind_name] == [scale::API_VERSION, scale::KIND]
            || kind.is_some_and(|kind| kind.definition().kind != kind_name)
        {
            let why = format!("no corresponding type for {group_version}, Kind={kind_name}");
            return Err(untyped("patch", why).into());
        }
        let entries = configuration.as_map().into_iter().flat_map(|map| map.iter());
        let own = entries.filter(|(name, _)| !matches!(name.as_str(), Some("apiVersion" | "kind")));
        let patch = self.arena.map(own);
        let beside_metadata = with_field(patch, "metadata", Value::ABSENT, self.arena);
        if kind.is_none() && has_list(beside_metadata) {
            return Err(Failure::Unknown(
                "only the kind's schema can tell how a list is merged, and it is not loaded",
            ));
        }

        let merger = Merger::new(kind.and_then(|kind| kind.version().schema.as_ref()));

        merger.check(patch, Tolerance::default()).map_err(|why| untyped("patch", why))?;
        let atomic = merger.atomic_parts(patch).join(", ");
        if !atomic.is_empty() {
            let why = format!(
                "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {atomic}"
            );
            return Err(failed(why).into());
        }
        let tolerance = Tolerance {
            unknown_fields: self.origin == Origin::Cluster,
            repeated_keys: Behaviour::of(self.release).merges_into_repeats,
        };
        merger.check(self.seen, tolerance).map_err(|why| untyped("original", why))?;
        Ok(merger.merge(self.seen, patch))
    }

    fn afford(&self, object: Value<'_>) -> Result<(), Failure> {
        let bytes = tree_bytes(object, MAX_MEMORY / COPIES).ok_or_else(too_large)?;
        self.meter.spend(bytes as u64 / 8)?;
        Ok(self.meter.afford(COPIES * bytes)?)
    }

    fn written(&mut self) -> Result<&mut Json, Failure> {
        let written = self.written.take().map_or_else(|| json::parse_serde(self.body), Ok);
        Ok(self.written.insert(written.map_err(|error| Failure::Internal(error.to_string()))?))
    }

    /// Gives the patched object its defaults, and makes it the subject.
    fn settle(
        &mut self,
        before: &Json,
        patched: &Json,
        kind: Option<&'a Validator>,
        fail: &mut dyn FnMut(Undecodable) -> Failure,
    ) -> Result<Vec<Change>, Failure> {
        let is_renamed = kind.zip(self.kind).is_some_and(|(one, own)| !std::ptr::eq(one, own));
        if is_same(before, patched) && !is_renamed {
            return Ok(Vec::new());
        }
        let text =
            serde_json::to_string(patched).map_err(|error| Failure::Internal(error.to_string()))?;
        if text.len() as u64 > MAX_REQUEST_BYTES && text.len() > before.to_string().len() {
            return Err(too_large());
        }
        self.meter.spend(text.len() as u64)?;
        let mut text = self.arena.str(&text);
        let mut settled = None;
        if let Some(kind) = kind {
            let filled = kind.fill(text, self.old.filter(|_| !is_renamed), self.arena, self.meter);
            self.meter.check()?;
            let filled = filled.map_err(&mut *fail)?;
            if kind.definition().is_native() {
                let is_new = |field: &&Finding| !self.newer_fields.contains(&field_name(field));
                let mut unknown: Vec<_> = filled.unknown.iter().filter(is_new).collect();
                unknown.sort_by_key(|field| field.path());
                if !unknown.is_empty() {
                    let fields: Vec<_> = unknown.iter().map(|field| field.text.as_str()).collect();
                    return Err(Failure::Internal(format!(
                        "strict decoding error: {}",
                        fields.join(", ")
                    )));
                }
                settled = Some(Shape::Whole.apply(filled.object, self.arena));
            } else {
                // A custom resource's metadata stays as it is until the object is stored.
                let mut defaulted = patched.clone();
                add_missing(&mut defaulted, filled.object);
                text = self.arena.str(&defaulted.to_string());
            }
        }
        let parse =
            || json::parse(text, self.arena).map_err(|error| Failure::Internal(error.to_string()));
        let seen = settled.map_or_else(parse, Ok)?;
        carry(self.written()?, before, patched);
        self.seen = seen;
        Ok(changes(before, patched))
    }
}

impl Mutated<'_> {
    /// The JSON Patch from the request's `body` to the mutated one, unless that is empty.
    pub fn json_patch(&self, body: &str) -> Option<String> {
        let mut mutated = self.body.clone();
        self.store_nil_lists(&mut mutated);
        let changes = changes(&json::parse_serde(body).ok()?, &mutated);
        (!changes.is_empty()).then(|| to_json_patch(changes).to_string())
    }

    /// An empty list from an apply configuration is stored as null, which is then pruned.
    pub fn store_nil_lists(&self, stored: &mut Json) {
        for (pointer, is_nullable) in &self.nil_lists {
            if empty_list_at(stored, pointer).map(Json::take).is_some()
                && !is_nullable
                && let Some((parent, name)) = pointer.rsplit_once('/')
                && let Some(Json::Object(fields)) = stored.pointer_mut(parent)
            {
                fields.retain(|field, _| json_patch::escape(field) != name);
            }
        }
    }
}

fn empty_list_at<'j>(object: &'j mut Json, pointer: &str) -> Option<&'j mut Json> {
    object.pointer_mut(pointer).filter(|list| list.as_array().is_some_and(Vec::is_empty))
}

fn field_name(finding: &Finding) -> String {
    match finding.path().segments().last() {
        Some(Segment::Field(name) | Segment::Key(name)) => name.clone(),
        _ => String::new(),
    }
}

/// As if it were written and read again, so that a whole double is an integer.
fn marshal_numbers(value: &mut Json) {
    match value {
        Json::Number(number) if !number.is_i64() => {
            *value = json::parse_serde(&marshal(value)).unwrap_or_else(|_| value.take());
        }
        Json::Array(items) => items.iter_mut().for_each(marshal_numbers),
        Json::Object(members) => members.values_mut().for_each(marshal_numbers),
        _ => {}
    }
}

fn has_list(value: Value<'_>) -> bool {
    value.as_items().is_some()
        || value.as_map().is_some_and(|map| map.iter().any(|(_, member)| has_list(member)))
}
