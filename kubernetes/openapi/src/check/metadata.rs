//! The validation of `ObjectMeta`.

use std::collections::BTreeSet;

use kcel_libs::go::{Quoted, is_print};
use kcel_libs::names;
use kcel_status::{
    Behaviour, BoundedList, Cause, Finding, LinkedPath, Path, Reason, Shown, marshal, to_json,
};
use kcel_value::{Meter, Release, Value};

use crate::decode::metadata::{OBJECT_META, slot};
use crate::formats::{NameFormat, faults_in_lower_case};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";

/// Decoded metadata, in which an absent field reads as empty.
#[derive(Clone, Copy)]
pub struct Meta<'a>(&'a [Value<'a>]);

impl<'a> Meta<'a> {
    #[inline]
    pub fn of(metadata: Value<'a>) -> Self {
        let object =
            metadata.as_object().filter(|object| std::ptr::eq(object.layout, OBJECT_META.layout()));
        Self(object.map_or(&[], |object| object.slots))
    }

    #[inline]
    pub fn get(self, slot: usize) -> Value<'a> {
        self.0.get(slot).copied().unwrap_or(Value::ABSENT)
    }

    #[inline]
    pub fn text(self, slot: usize) -> &'a str {
        self.get(slot).as_str().unwrap_or_default()
    }

    fn items(self, slot: usize) -> &'a [Value<'a>] {
        self.get(slot).as_items().unwrap_or_default()
    }

    fn entries(self, slot: usize) -> impl Iterator<Item = (&'a str, &'a str)> {
        let entries = self.get(slot).as_map().and_then(|map| map.as_entries()).unwrap_or_default();
        entries.iter().filter_map(|(key, value)| key.as_str().zip(value.as_str()))
    }

    fn finalizers(self) -> impl Iterator<Item = &'a str> {
        self.items(slot::FINALIZERS).iter().filter_map(|finalizer| finalizer.as_str())
    }

    /// The finalizers that `old` lacks, sorted, among those that are `of_interest`.
    fn added_finalizers(
        self,
        old: Option<Self>,
        of_interest: fn(&str) -> bool,
    ) -> BTreeSet<&'a str> {
        let mut added = BTreeSet::new();
        added.extend(self.finalizers().filter(|finalizer| of_interest(finalizer)));
        old.into_iter()
            .flat_map(Self::finalizers)
            .for_each(|finalizer| _ = added.remove(finalizer));
        added
    }
}

pub struct Check<'c> {
    /// The metadata's own place.
    pub at: &'c LinkedPath<'c>,
    pub release: Release,
    pub meter: &'c Meter<'c>,
    pub causes: &'c mut Vec<Cause>,
}

impl Check<'_> {
    /// For a new object. Its `managedFields` are not checked: the server replaces them first.
    pub fn created(&mut self, meta: Meta<'_>, namespaced: bool, format: NameFormat) {
        if meta.text(slot::NAME).is_empty() {
            self.add(Cause::required(self.path("name"), "name or generateName is required"));
        }
        if namespaced && meta.text(slot::NAMESPACE).is_empty() {
            self.add(Cause::required(self.path("namespace"), ""));
        }
        self.common(meta, format);
    }

    /// For an update, which does not hold a stored name to its kind's format.
    pub fn updated(&mut self, meta: Meta<'_>, old: Meta<'_>) {
        self.common(meta, NameFormat::PATH_SEGMENT);
        if !old.get(slot::DELETION_TIMESTAMP).is_absent() {
            let added: Vec<_> = meta
                .added_finalizers(Some(old), |_| true)
                .iter()
                .map(|name| Quoted(name).to_string())
                .collect();
            if !added.is_empty() {
                let opening = "no new finalizers can be added if the object is being deleted";
                let detail =
                    format!("{opening}, found new finalizers []string{{{}}}", added.join(", "));
                self.add(Cause::forbidden(self.path("finalizers"), detail));
            }
        }
        for slot in [
            slot::NAME,
            slot::NAMESPACE,
            slot::UID,
            slot::DELETION_TIMESTAMP,
            slot::DELETION_GRACE_PERIOD,
        ] {
            let (new, stored) = (meta.get(slot), old.get(slot));
            // A stored object written by hand has no uid for the new one to contradict.
            if !(new.is_identical(stored)
                || new.equals(stored)
                || slot == slot::UID && stored.is_absent())
            {
                let path = self.path(&OBJECT_META.layout().names()[slot]);
                self.add(Cause::invalid(path, to_json(new), "field is immutable"));
            }
        }
    }

    /// For an embedded resource, which needs no name and may have any namespace.
    pub fn embedded(&mut self, meta: Meta<'_>) {
        self.common(meta, NameFormat::PATH_SEGMENT);
        if let Some(generation @ ..0) = meta.get(slot::GENERATION).as_int() {
            self.add(Cause::invalid(
                self.path("generation"),
                generation,
                "must be greater than or equal to 0",
            ));
        }
        for (index, &entry) in meta.items(slot::MANAGED_FIELDS).iter().enumerate() {
            self.managed_fields_entry(entry, index);
        }
    }

    fn common(&mut self, meta: Meta<'_>, format: NameFormat) {
        let release = self.release;
        let named = [
            ("generateName", slot::GENERATE_NAME, format.prefix),
            ("name", slot::NAME, format.name),
            ("namespace", slot::NAMESPACE, names::dns1123_label),
        ];
        for (field, slot, validate) in named {
            let text = meta.text(slot);
            if !text.is_empty() {
                self.faults(field, None, text, validate(text, release));
            }
        }
        for (key, value) in meta.entries(slot::LABELS) {
            self.faults("labels", Some(key), key, names::qualified_name(key, release));
            self.faults("labels", Some(key), value, names::label_value(value, release));
        }
        let mut size = 0;
        for (key, value) in meta.entries(slot::ANNOTATIONS) {
            self.faults(
                "annotations",
                Some(key),
                key,
                faults_in_lower_case(names::qualified_name, key, release),
            );
            size += key.len() + value.len();
        }
        if size > MAX_ANNOTATION_BYTES {
            self.add(Cause::too_long(self.path("annotations"), MAX_ANNOTATION_BYTES as i64));
        }
        self.owners(meta.items(slot::OWNER_REFERENCES));
        for finalizer in meta.finalizers() {
            self.faults("finalizers", None, finalizer, names::qualified_name(finalizer, release));
        }
        if meta.finalizers().any(|name| name == ORPHAN)
            && meta.finalizers().any(|name| name == FOREGROUND)
        {
            let detail = format!("finalizer {ORPHAN} and {FOREGROUND} cannot be both set");
            self.add(Cause::invalid(
                self.path("finalizers"),
                Shown::texts(&Vec::from_iter(meta.finalizers()), release),
                detail,
            ));
        }
    }

    fn owners(&mut self, owners: &[Value<'_>]) {
        let mut controller: Option<Value<'_>> = None;
        let mut all_written = None;
        for (index, &owner) in owners.iter().enumerate() {
            if self.causes.is_full() {
                return;
            }
            let (at, before, release) = (self.at, self.causes.len(), self.release);
            let behaviour @ Behaviour { declarative_metadata, .. } = Behaviour::of(release);
            let place = |field: Option<&str>, value: Shown, detail: String| {
                let list = at.path().field("ownerReferences");
                let tail = Path::of(field.as_slice());
                let cause = Cause::invalid(list.index(index).join(&tail), value, detail);
                // Before 1.37 the server's field leaves out the index.
                match declarative_metadata {
                    true => cause,
                    false => cause.with_field(list.join(&tail).to_string()),
                }
            };
            let missing = |field: &str, detail: String| match declarative_metadata {
                true => Cause {
                    reason: Reason::Required,
                    ..place(Some(field), Shown::Nothing, missing_detail(release).into())
                },
                false => place(Some(field), "".into(), detail),
            };
            let api_version = text_of(owner, "apiVersion");
            let version = api_version.split_once('/').map_or(api_version, |(_, version)| version);
            if api_version.is_empty() {
                self.add(missing("apiVersion", "version must not be empty".into()));
            } else if version.is_empty() || version.contains('/') {
                let detail = match declarative_metadata {
                    true => "must be <group>/<version> or <version>",
                    false => "version must not be empty",
                };
                self.add(place(Some("apiVersion"), api_version.into(), detail.into()));
            }
            for field in
                ["kind", "name", "uid"].into_iter().filter(|field| text_of(owner, field).is_empty())
            {
                self.add(missing(field, behaviour.subject(field) + "must not be empty"));
            }
            if matches!(api_version, "v1" | "/v1") && text_of(owner, "kind") == "Event" {
                let detail = "/v1, Kind=Event is disallowed from being an owner";
                let cause = place(None, Shown::Verbatim(go_struct(owner)), detail.into());
                self.causes.insert(before, cause);
            }
            if owner.field("controller").and_then(Value::as_bool) != Some(true) {
                continue;
            }
            let Some(first) = controller else {
                controller = Some(owner);
                continue;
            };
            let name = |owner| format!("{}/{}", text_of(owner, "kind"), text_of(owner, "name"));
            let detail = format!(
                "Only one reference can have Controller set to true. Found \"true\" in references for {} and {}",
                name(first),
                name(owner)
            );
            // Only a short list is shown each time, or the errors would grow with its square.
            let shown = match all_written.replace(()).is_none() || owners.len() <= 100 {
                true => Shown::Verbatim(format!(
                    "[{}]",
                    owners.iter().map(|&one| go_struct(one)).collect::<Vec<_>>().join(",")
                )),
                false => Shown::Nothing,
            };
            self.add(
                place(None, shown, detail).with_field(self.path("ownerReferences").to_string()),
            );
        }
    }

    fn managed_fields_entry(&mut self, entry: Value<'_>, index: usize) {
        if self.causes.is_full() {
            return;
        }
        let at = self.at;
        let path = |field| at.path().field("managedFields").index(index).field(field);
        let (operation, fields_type, manager) =
            (text_of(entry, "operation"), text_of(entry, "fieldsType"), text_of(entry, "manager"));
        match (operation, Behaviour::of(self.release).declarative_metadata) {
            ("Apply" | "Update", _) => {}
            ("", true) => {
                self.add(Cause::required(path("operation"), missing_detail(self.release)))
            }
            (_, true) => {
                self.add(Cause::not_supported(path("operation"), operation, &["Apply", "Update"]))
            }
            (_, false) => self.add(Cause::invalid(
                path("operation"),
                operation,
                "must be `Apply` or `Update`",
            )),
        }
        if !matches!(fields_type, "" | "FieldsV1") {
            self.add(Cause::invalid(path("fieldsType"), fields_type, "must be `FieldsV1`"));
        }
        for (field, limit) in [("manager", 128), ("subresource", 256)] {
            if text_of(entry, field).len() > limit {
                self.add(Cause::too_long(path(field), limit as i64));
            }
        }
        for (position, c) in manager.char_indices().filter(|&(_, c)| !is_print(c)).take(128) {
            let detail =
                format!("invalid character U+{:04X} (at position {position})", u32::from(c));
            self.add(Cause::invalid(path("manager"), manager, detail));
        }
    }

    fn add(&mut self, cause: Cause) {
        self.causes.add(cause, self.meter);
    }

    fn path(&self, field: &str) -> Path {
        self.at.path().field(field)
    }

    #[inline]
    fn faults(&mut self, field: &str, key: Option<&str>, value: &str, faults: Vec<String>) {
        for fault in faults {
            if self.causes.is_full() {
                return;
            }
            let mut cause = Cause::invalid(self.path(field), value, fault);
            cause.path = key.map_or(cause.path.clone(), |key| cause.path.key(key));
            self.add(cause);
        }
    }
}

fn missing_detail(release: Release) -> &'static str {
    if Behaviour::of(release).bare_required { "" } else { "must not be empty" }
}

fn text_of<'a>(object: Value<'a>, field: &str) -> &'a str {
    object.field(field).and_then(Value::as_str).unwrap_or_default()
}

/// JSON with the fields in their declared order.
fn go_struct(object: Value<'_>) -> String {
    let fields = object.as_map().into_iter().flat_map(|map| map.iter());
    let fields = fields
        .map(|(name, field)| format!("{}:{}", marshal(&to_json(name)), marshal(&to_json(field))));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
}

/// The warnings of an allowed write to a custom resource about the finalizers that it adds.
#[inline]
pub fn finalizer_warnings(
    meta: Meta<'_>,
    old: Option<Meta<'_>>,
    release: Release,
    meter: &Meter<'_>,
    warnings: &mut Vec<Finding>,
) {
    let is_unqualified =
        |name: &str| !name.contains('/') && ![ORPHAN, FOREGROUND, "kubernetes"].contains(&name);
    for name in meta.added_finalizers(old, is_unqualified) {
        let has_domain = name.contains('.') && Behaviour::of(release).finalizer_path_warning;
        let text = format!(
            "metadata.finalizers: {}: prefer a domain-qualified finalizer name{} to avoid accidental conflicts with other finalizer writers",
            Quoted(name),
            if has_domain { " including a path (/)" } else { "" },
        );
        warnings.add(Finding::at(Path::of(&["metadata", "finalizers"]), text), meter);
    }
}
