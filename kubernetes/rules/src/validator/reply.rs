//! An allowed object as admission sees it, and as the server returns it.

use kcel_openapi::check::{metadata, scale};
use kcel_openapi::correlate::identical;
use kcel_openapi::decode::metadata::slot;
use kcel_openapi::decode::{Decoder, Mode};
use kcel_openapi::edit::{map_children, with_field};
use kcel_openapi::node::{Builder, Node};
use kcel_status::{Finding, Path, Request, SegmentRef, Subresource, Verdict, marshal, to_json};
use kcel_value::{Arena, Value};
use serde_json::Value as Json;

use super::{Decoded, Validator};

/// The metadata that differs from one server's reply to the next.
const GENERATED: [&str; 5] =
    ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"];

/// What validating admission sees: pruned, defaulted and in its namespace.
#[derive(Clone, Copy, Debug)]
pub struct Admitted<'a> {
    pub object: Value<'a>,
    pub old: Option<Value<'a>>,
}

impl Validator {
    /// Completes the answer once every check has run.
    #[inline]
    pub fn conclude<'a>(
        &'a self,
        write: &Decoded<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        if write.meter.stopped().is_some() || verdict.interrupted {
            return;
        }
        if verdict.is_allowed() {
            if !write.is_to_status() && !self.is_native() {
                let (meta, old_meta, warnings) =
                    (write.meta(), write.old_meta(), &mut verdict.warnings);
                metadata::finalizer_warnings(meta, old_meta, self.release, write.meter, warnings);
            }
            if self.version().lacks_native_rules {
                let (kind, release) = (&self.definition.kind, self.release);
                let text = format!(
                    "only the schema of {kind} was checked: Kubernetes {release} has further checks, \
                     which kcel lacks"
                );
                verdict
                    .advice
                    .push(Finding::at(Path::of(&["kind"]), text).with_code("schema-only"));
            }
            verdict.stored = request.want_stored.then(|| self.stored(write, arena));
        } else if self.is_native() {
            // The server looks for a built-in kind's warnings only once the object is valid.
            verdict.warnings.truncate(write.early_warnings);
        }
    }

    pub fn admitted<'a>(&self, write: &Decoded<'a>, arena: &'a Arena) -> Admitted<'a> {
        if let Some(paths) = self.scaled(write) {
            let scale = |object| scale::of(paths, object, arena);
            return Admitted { object: scale(write.object), old: write.old.map(scale) };
        }
        let at = |object: Value<'a>, generation| {
            // A built-in kind with no spec, such as a ConfigMap, counts no generations.
            if self.is_native() && object.field("spec").is_none() {
                return object;
            }
            let metadata = object.field("metadata").unwrap_or(Value::ABSENT);
            let metadata = with_field(metadata, "generation", Value::int(generation), arena);
            with_field(object, "metadata", metadata, arena)
        };
        let generation = write.meta().get(slot::GENERATION).as_int().unwrap_or(1);
        let Some(old) = write.old else {
            // The server gives a new built-in object a status, which only the body can tell us.
            let object = if self.is_native() {
                with_field(write.object, "status", write.given_status, arena)
            } else {
                write.object
            };
            return Admitted { object: at(object, generation), old: None };
        };
        let content = |object| with_field(object, "metadata", Value::ABSENT, arena);
        let changed = !write.is_to_status() && !identical(content(write.object), content(old));
        Admitted {
            object: at(write.object, generation.saturating_add(changed.into())),
            old: Some(at(old, generation)),
        }
    }

    /// For a write to `scale`, which admission and the client see as a Scale: where its fields are.
    fn scaled(&self, write: &Decoded<'_>) -> Option<&scale::Scale> {
        self.version().scale.as_ref().filter(|_| write.subresource == Some(Subresource::Scale))
    }

    /// The reply is read back from storage. That applies the storage version's pruning and
    /// defaults, also to a `status` that was dropped, and then this version's pruning.
    fn stored<'a>(&'a self, write: &Decoded<'a>, arena: &'a Arena) -> Json {
        let through = |root: &'a Node, object: Value<'a>, mode| {
            let text = arena.str(&marshal(&to_json(object)));
            Decoder::resource(root, text, arena, arena.meter(None), mode)
                .map_or(object, |decoded| decoded.value)
        };
        let mut reply = to_json(match (self.scaled(write), self.storage()) {
            (Some(paths), _) => scale::of(paths, write.object, arena),
            (None, Some(storage)) => {
                through(&self.root, through(storage, write.object, Mode::Default), Mode::Prune)
            }
            (None, None) if self.is_native() => through(
                &self.root,
                without_empty_lists(&self.root, write.object, arena),
                Mode::Default,
            ),
            (None, None) => through(&self.root, write.object, Mode::Default),
        });
        if let Some(Json::Object(metadata)) = reply.get_mut("metadata") {
            metadata.retain(|name, _| !GENERATED.contains(&name.as_str()));
        }
        reply
    }

    /// `None` if this is the storage version, or if a webhook stands between the two.
    fn storage(&self) -> Option<&Node> {
        let build = || {
            let differs = !self.version().storage && !self.definition.conversion_webhook;
            let storage =
                self.definition.versions.iter().find(|version| differs && version.storage)?;
            Some(Builder::new(self.release).resource(storage.schema.as_ref()?))
        };
        self.storage.get_or_init(build).as_deref()
    }
}

/// A built-in kind is stored as protobuf, which cannot tell an empty list from none.
fn without_empty_lists<'a>(node: &Node, value: Value<'a>, arena: &'a Arena) -> Value<'a> {
    map_children(value, arena, &mut |step, child| {
        let (inner, is_field) = match step {
            SegmentRef::Index(_) => (node.items.as_deref(), false),
            SegmentRef::Key(_) => (node.values(), false),
            SegmentRef::Field(name) => (node.property(name), true),
        };
        match inner {
            Some(inner) if is_field && inner.items.is_some() && child.size() == Some(0) => {
                Value::ABSENT
            }
            Some(inner) => without_empty_lists(inner, child, arena),
            None => child,
        }
    })
}
