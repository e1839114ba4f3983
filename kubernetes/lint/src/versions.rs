//! The checks of `spec.versions`, but for their schemas.

use std::collections::HashSet;

use kcel_libs::go::is_print;
use kcel_openapi::go::declared::Type;
use kcel_openapi::{Schema, resolve_field_path};
use kcel_status::{Behaviour, Cause, Path, Segment, Shown, marshal};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::Problem;
use crate::dump::{are_equal, dump};
use crate::identity::label;
use crate::json_node::JsonNode;
use crate::problems::Problems;
use crate::update::Stored;

const MAX_SELECTABLE_FIELDS: usize = 8;

/// The fields of a version that the server moves up to `spec` when all versions agree on them.
const MOVABLE: [&str; 4] =
    ["schema", "subresources", "additionalPrinterColumns", "selectableFields"];

/// `spec.versions`, as the server holds it.
pub(crate) struct Versions<'a> {
    list: JsonNode<'a>,
    pub all: Vec<JsonNode<'a>>,
    shared: Vec<&'static str>,
    stored: Option<&'a Stored>,
    prunes: bool,
    release: Release,
}

impl<'a> Versions<'a> {
    pub fn new(spec: &JsonNode<'a>, stored: Option<&'a Stored>, release: Release) -> Self {
        let list = spec.get("versions");
        let all = list.items();
        let fields = Type::expected("apiextensions.v1.CustomResourceDefinitionVersion").fields();
        let shared = fields.iter().filter(|it| MOVABLE.contains(&it.name)).filter(|it| {
            all.windows(2)
                .all(|pair| are_equal(&it.ty, &pair[0].json[it.name], &pair[1].json[it.name]))
        });
        let shared = shared.map(|field| field.name).collect();
        let prunes = !spec.get("preserveUnknownFields").is_set();
        Self { list, all, shared, stored, prunes, release }
    }

    pub fn share(&self, field: &str) -> bool {
        self.shared.contains(&field)
    }

    /// The versions in which the server checks `field`: only the first, if they share it.
    pub fn having_own(&self, field: &str) -> &[JsonNode<'a>] {
        &self.all[..if self.share(field) { self.all.len().min(1) } else { self.all.len() }]
    }

    /// Adds what was `found` in a version's `field`, under the name that the server has for it.
    pub fn report(&self, version: &JsonNode<'_>, field: &str, found: Problems, out: &mut Problems) {
        match (self.share(field), field) {
            (false, _) => out.append(found),
            (true, "schema") => {
                out.append_renamed(found, &version.path.field(field), "spec.validation")
            }
            (true, _) => {
                out.append_renamed(found, &version.path.field(field), &format!("spec.{field}"))
            }
        }
    }

    /// Whether the status subresource restricts the root of this version's schema.
    pub fn restricts_root(&self, version: &JsonNode<'_>) -> bool {
        let has_status = |version: &JsonNode<'_>| !version.json["subresources"]["status"].is_null();
        match self.share("schema") {
            true => self.all.iter().any(has_status),
            false => has_status(version),
        }
    }

    pub fn check(&self, out: &mut Problems) {
        for version in &self.all {
            let schema = version.get("schema").get("openAPIV3Schema");
            let detail = match self.stored.is_some_and(|stored| stored.waivers.schemas) {
                false if Behaviour::of(self.release).plain_wording => Some(""),
                false => Some("schemas are required"),
                true => (version.get("served").is_set() && self.prunes)
                    .then_some("because otherwise all fields are pruned"),
            };
            if let Some(detail) = detail.filter(|_| !schema.is_set()) {
                out.add(schema.required(detail)).help(
                    "the least schema is `{type: object, x-kubernetes-preserve-unknown-fields: true}`",
                );
            }
            label(&version.get("name"), self.release, out);
            deprecation(version, self.release, out);
        }
        self.check_together(out);
        type Check = fn(&JsonNode<'_>, &mut Problems);
        let checks: [(_, Check); 2] =
            [("subresources", subresources), ("additionalPrinterColumns", columns)];
        for (field, check) in checks {
            for version in self.having_own(field) {
                let mut found = Problems::default();
                check(&version.get(field), &mut found);
                self.report(version, field, found, out);
            }
        }
    }

    fn check_together(&self, out: &mut Problems) {
        let name = |version: &JsonNode<'a>| version.get("name").text();
        let whole = |detail| Cause::invalid(self.list.path.clone(), self.dump(), detail);
        let mut seen = HashSet::new();
        if let Some(repeat) = self.all.iter().find(|version| !seen.insert(name(version))) {
            out.add(Cause {
                path: repeat.path.field("name"),
                ..whole("must contain unique version names")
            });
        }
        let stored: Vec<_> =
            self.all.iter().filter(|version| version.get("storage").is_set()).collect();
        if stored.len() != 1 {
            let path =
                stored.get(1).map_or(self.list.path.clone(), |second| second.path.field("storage"));
            out.add(Cause {
                path,
                ..whole("must have exactly one version marked as storage version")
            });
        }
        // The internal type has a copy of the first name, and a status made from the list.
        if let Some(first) = self.all.first().filter(|first| !name(first).is_empty()) {
            let mut found = Problems::default();
            label(&first.get("name"), self.release, &mut found);
            for problem in found.0 {
                out.add(Problem::repeat(problem.cause.with_field("spec.version")));
            }
        }
        let mut listed = self.stored.map_or(Vec::new(), Stored::stored_versions);
        listed.extend(stored.first().map(|first| name(first)).filter(|it| !listed.contains(it)));
        // Only the first version to bear a stored name is matched with it.
        let is_matched = |version: &JsonNode<'a>| {
            let first = self.all.iter().find(|other| name(other) == name(version));
            listed.contains(&name(version)) && first.is_some_and(|it| it.path == version.path)
        };
        let others = stored.iter().filter(|version| !is_matched(version));
        let mut details: Vec<_> =
            others.map(|other| format!("must have the storage version {}", name(other))).collect();
        if listed.is_empty() {
            details.push("must have at least one stored version".into());
        }
        for detail in details {
            let cause =
                Cause::invalid(self.list.path.clone(), Shown::texts(&listed, self.release), detail);
            out.add(Problem::repeat(cause.with_field("status.storedVersions")));
        }
    }

    fn dump(&self) -> Shown {
        let mut list = self.list.json.clone();
        for version in list.as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut) {
            version.retain(|field, _| !self.share(field));
        }
        dump("[]apiextensions.v1.CustomResourceDefinitionVersion", &list)
    }

    /// `schema_of` gives the schema of the version at an index, if it could be read.
    pub fn check_selectable_fields<'s>(
        &self,
        schema_of: impl Fn(usize) -> Option<&'s Schema>,
        out: &mut Problems,
    ) {
        const FIELD: &str = "selectableFields";
        for (index, version) in self.having_own(FIELD).iter().enumerate() {
            let (fields, mut found) = (version.get(FIELD), Problems::default());
            if fields.items().is_empty() {
                continue;
            }
            // The server looks for the schema at the level to which it moved the fields.
            let is_beside = self.share(FIELD) == self.share("schema");
            match schema_of(index).filter(|_| is_beside) {
                Some(schema) => {
                    let old = self.stored.and_then(|crd| crd.version(&version.json["name"]));
                    let is_kept = Behaviour::of(self.release).keeps_selectable_fields
                        && old.is_some_and(|old| old[FIELD] == *fields.json);
                    let limit = if is_kept { usize::MAX } else { MAX_SELECTABLE_FIELDS };
                    selectable_fields(&fields, schema, limit, &mut found)
                }
                None => {
                    let problem = found.add(fields.invalid(self.missing_schema_detail()));
                    if !is_beside {
                        problem.help(
                            "the server takes selectable fields that are the same in all versions \
                             only if the schemas are too, and ones that differ only if the schemas differ",
                        );
                    }
                }
            }
            self.report(version, FIELD, found, out);
        }
    }

    fn missing_schema_detail(&self) -> &'static str {
        match (self.share("selectableFields"), Behaviour::of(self.release).plain_wording) {
            (true, true) => "may only be set when validations.schema is included",
            (true, false) => "selectableFields may only be set when validations.schema is included",
            (false, true) => {
                "may only be set when `version.schema.openAPIV3Schema` is not included"
            }
            (false, false) => {
                "selectableFields may only be set when version.schema.openAPIV3Schema is not included"
            }
        }
    }
}

fn deprecation(version: &JsonNode<'_>, release: Release, out: &mut Problems) {
    let warning = version.get("deprecationWarning");
    if !warning.is_set() {
        return;
    }
    let mut invalid = |detail: &str| {
        let shown = match Behaviour::of(release).plain_wording {
            true => Shown::Verbatim(marshal(warning.json)),
            false => warning.json.clone().into(),
        };
        out.add(Cause::invalid(warning.path.clone(), shown, detail));
    };
    if !version.get("deprecated").is_set() {
        return invalid("can only be set for deprecated versions");
    }
    match warning.text().len() {
        0 => invalid("must not be an empty string"),
        257.. => invalid("must be <= 256 characters long"),
        _ => {}
    }
    if let Some(index) = warning.text().find(|c| !is_print(c)) {
        invalid(&format!(
            "must only contain printable UTF-8 characters; non-printable character found at \
             index {index}"
        ));
    }
}

const NOT_A_PATH: &str = "must be a simple json path starting with .";

fn subresources(subresources: &JsonNode<'_>, out: &mut Problems) {
    let scale = subresources.get("scale");
    let paths: [(_, &[&str], _); 3] = [
        ("specReplicasPath", &[".spec."], ".spec"),
        ("statusReplicasPath", &[".status."], ".status"),
        ("labelSelectorPath", &[".spec.", ".status."], "either .spec or .status"),
    ];
    for (field, prefixes, place) in paths.into_iter().filter(|_| scale.is_set()) {
        let path = scale.get(field);
        out.add(match path.text() {
            "" if field == "labelSelectorPath" => continue,
            "" => path.required(""),
            text if !text.starts_with('.') => path.invalid(NOT_A_PATH),
            text if prefixes.iter().any(|prefix| text.starts_with(prefix)) => continue,
            _ => path.invalid(format!("should be a json path under {place}")),
        });
    }
}

fn columns(columns: &JsonNode<'_>, out: &mut Problems) {
    const TYPES: [&str; 5] = ["boolean", "date", "integer", "number", "string"];
    const FORMATS: [&str; 8] =
        ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
    let one_of = |names: &[&str]| format!("must be one of {}", names.join(","));
    for column in columns.items() {
        let [name, kind, format, path] =
            ["name", "type", "format", "jsonPath"].map(|field| column.get(field));
        if !name.is_set() {
            out.add(name.required(""));
        }
        if !kind.is_set() {
            out.add(kind.required(one_of(&TYPES)));
        } else if !TYPES.contains(&kind.text()) {
            out.add(kind.invalid(one_of(&TYPES)));
        }
        if format.is_set() && !FORMATS.contains(&format.text()) {
            out.add(format.invalid(one_of(&FORMATS)));
        }
        if !path.text().starts_with('.') {
            let cause = if path.is_set() { path.invalid(NOT_A_PATH) } else { path.required("") };
            out.add(cause.with_field(column.path.field("JSONPath").to_string()));
        }
    }
}

fn selectable_fields(fields: &JsonNode<'_>, schema: &Schema, limit: usize, out: &mut Problems) {
    let mut seen = HashSet::new();
    for field in fields.items().iter().map(|entry| entry.get("jsonPath")) {
        if !field.is_set() {
            out.add(field.required(""));
            continue;
        }
        let path = match resolve_without_brackets(schema, field.text()) {
            Ok(path) => path,
            Err(error) => {
                out.add(field.invalid(format!("is an invalid path: {error}")));
                continue;
            }
        };
        if path.segments().first() == Some(&Segment::Field("metadata".into())) {
            out.add(field.invalid("must not point to fields in metadata"));
        }
        let target = path.segments().iter().try_fold(schema, |schema, step| match step {
            Segment::Field(name) => schema.property(name),
            _ => schema.additional_schema(),
        });
        if !target
            .is_some_and(|target| matches!(&*target.type_name, "string" | "boolean" | "integer"))
        {
            out.add(field.invalid(
                "must point to a field of type string, boolean or integer. \
                 Enum string fields and strings with formats are allowed.",
            ));
        }
        if !seen.insert(path) {
            out.add(Cause::duplicate(field.path.clone(), field.text()));
        }
    }
    if seen.len() > limit {
        out.add(Cause::too_many(fields.path.clone(), seen.len(), MAX_SELECTABLE_FIELDS as i64));
    }
}

fn resolve_without_brackets(schema: &Schema, text: &str) -> Result<Path, String> {
    match text.split_once('[') {
        // After a dot, a bracket is taken for a name.
        Some((before, _)) if !before.ends_with('.') => {
            resolve_field_path(schema, before).and(Err("array notation is not allowed".into()))
        }
        _ => resolve_field_path(schema, text),
    }
}
