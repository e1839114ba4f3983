//! Loads policies, bindings, and the objects that they look up.

use kcel_admission::{BINDING_KIND, Binding, GROUP, POLICY_KIND, Policies, Policy, Problem, Store};
use kcel_document::json::{self, Header};
use kcel_schema::{Path, Schema};
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::telling::{Mark, Telling};
use crate::validator::Validator;

/// Where an object with no namespace is stored.
const DEFAULT_NAMESPACE: &str = "default";

/// Whether it is a policy or a binding.
pub(crate) fn is_for_policies(header: &Header<'_>) -> bool {
    (header.kind == POLICY_KIND || header.kind == BINDING_KIND) && header.group_version().0 == GROUP
}

impl Validator {
    /// Loads the sources with these numbers, once every schema is known. Gives what is wrong.
    pub(in crate::validator) fn load_policies(&mut self, numbers: &[usize]) -> Vec<Diagnostic> {
        let (mut policies, mut bindings, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let (mut errors, mut advice) = (Vec::new(), Vec::new());
        let release = self.catalogue.release();
        for &number in numbers {
            let document = &*self.sources[number];
            // Both have been read without fault before.
            let header = Header::of_object(document.json()).unwrap_or_default();
            let mut json = json::parse_serde(document.json()).unwrap_or_default();
            let wanted = match is_for_policies(&header) {
                true => Wanted::Strings,
                false => Wanted::By(self.schema_of(&header)),
            };
            requote(&mut json, wanted, &Path::root(), document, &mut advice);
            let read = match (is_for_policies(&header), header.kind == POLICY_KIND) {
                (false, _) => {
                    others.push((document, header, json));
                    continue;
                }
                _ if header.name.is_empty() => Err(vec![
                    kcel_schema::Cause::required(Path::of(&["metadata", "name"]), "").into(),
                ]),
                (_, true) => {
                    let libraries = kcel_libs::environment(release, self.extensions);
                    Policy::compile(&json, number, &libraries, release)
                        .map(|one| policies.push(one))
                }
                (_, false) => Binding::read(&json, number, release).map(|one| bindings.push(one)),
            };
            let problems = read.err().into_iter().flatten();
            errors.extend(problems.map(|one| tell(&one).diagnostic(Severity::Error, document)));
        }

        let (mut store, has_policies) = (Store::default(), others.len() < numbers.len());
        for (document, header, json) in others {
            let group = header.group_version().0;
            let is_of_use = group.is_empty() && header.kind == "Namespace"
                || policies.iter().any(|policy| policy.takes(group, &header.kind))
                || has_policies
                    && group != GROUP
                    && self.catalogue.definition(group, &header.kind).is_some();
            let stored = match is_of_use {
                true => self.as_stored(&header, json),
                false => Err(format!("a {} holds no rules", header.kind)),
            };
            match stored {
                Ok(object) => store.add(object),
                Err(message) => errors
                    .push(Diagnostic::new(Severity::Error, message).at(document.locate("kind"))),
            }
        }

        self.policies = Policies::new(policies, bindings, &store, &self.catalogue);
        advice.extend(self.policies.advice().iter().map(|(number, note)| {
            let place = self.sources[*number].locate(&note.path.to_string());
            Diagnostic::new(Severity::Advice, &note.text).at(place)
        }));
        self.advice.extend(advice);
        errors
    }

    fn schema_of(&self, header: &Header<'_>) -> Option<&Schema> {
        self.catalogue.find(&header.api_version, &header.kind).ok()?.version().schema.as_ref()
    }

    /// A parameter object or a Namespace, pruned and defaulted if its kind is known.
    fn as_stored(&self, header: &Header<'_>, object: Json) -> Result<Json, String> {
        let schema = match self.catalogue.find(&header.api_version, &header.kind) {
            Ok(schema) => schema,
            Err(kcel_schema::NotFound::Kind) => return Ok(object),
            Err(other) => return Err(other.to_string()),
        };
        let stored = schema
            .as_stored(
                &mut kcel_schema::Scratch::default(),
                &kcel_schema::marshal(&object),
                DEFAULT_NAMESPACE,
            )
            .map_err(|cause| cause.to_string())?;
        json::parse_serde(&stored).map_err(|error| error.to_string())
    }
}

/// How a problem in a policy or a binding is told to a person.
pub(super) fn tell(Problem { cause, issues }: &Problem) -> Telling {
    let path = cause.path.to_string();
    if let Some(issues) = issues {
        return Telling::of_issues(&path, issues);
    }
    let is_expression = path.ends_with("xpression") && cause.detail.starts_with("must evaluate");
    let text = if is_expression { format!("{path}: {}", cause.detail) } else { cause.to_string() };
    let help = (is_expression && cause.detail.ends_with("got dyn")).then(|| {
        "objects are untyped here: compare the value with `== true`, or convert it with `string()`".to_owned()
    });
    Telling { help: help.into_iter().collect(), ..Telling::new(text, Mark::Value(path)) }
}

/// Where a document wants strings.
#[derive(Clone, Copy)]
enum Wanted<'s> {
    Strings,
    By(Option<&'s Schema>),
}

/// Takes a bare `y` or `off` for its text where only a string will do. kubectl sends a boolean,
/// but other YAML tools write such strings with no quotes, and there is one thing they can mean.
fn requote(
    json: &mut Json,
    wanted: Wanted<'_>,
    path: &Path,
    document: &Document,
    advice: &mut Vec<Diagnostic>,
) {
    let below = |name: Option<&str>| match (wanted, name) {
        (Wanted::Strings, _) => wanted,
        (_, Some("labels" | "annotations")) if *path == Path::of(&["metadata"]) => Wanted::Strings,
        (Wanted::By(schema), None) => Wanted::By(schema.and_then(|one| one.items.as_deref())),
        (Wanted::By(schema), Some(name)) => {
            Wanted::By(schema.and_then(|one| one.property(name).or(one.additional_schema())))
        }
    };
    match json {
        Json::Object(fields) => {
            for (name, field) in fields {
                let at = if name.contains('.') { path.key(name) } else { path.field(name) };
                requote(field, below(Some(name)), &at, document, advice);
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                requote(item, below(None), &path.index(index), document, advice);
            }
        }
        Json::Bool(_) if !matches!(wanted, Wanted::By(schema) if schema.is_none_or(|one| one.type_name != "string")) =>
        {
            let path = path.to_string();
            if let Some(word) = document.inner().bare_word(&path) {
                let text = format!(
                    "`{word}` is taken as a string here, but kubectl sends a boolean, which a cluster refuses"
                );
                let told = Diagnostic::new(Severity::Advice, text).at(document.locate(&path));
                advice.push(told.with_help(format!("write \"{word}\" in quotes")));
                *json = word.into();
            }
        }
        _ => {}
    }
}
