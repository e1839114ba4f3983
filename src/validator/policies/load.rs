//! Loads policies, bindings, and the objects that they look up.

use std::collections::HashMap;

use kcel_admission::{
    BINDING_KIND, Binding, GROUP, POLICY_KIND, Policies, Policy, Problem, Resources, Role, Store,
    UnknownResource, booleans,
};
use kcel_document::json::{self, Header};
use kcel_openapi::Schema;
use kcel_status::Path;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Severity};
use crate::request::Strictness;
use crate::telling::{Mark, Telling};
use crate::validator::Validator;
use crate::validator::builder::replacement;

/// Where an object with no namespace is stored.
const DEFAULT_NAMESPACE: &str = "default";

/// Whether it is a policy or a binding.
pub(crate) fn is_for_policies(header: &Header<'_>) -> bool {
    (header.kind == POLICY_KIND || header.kind == BINDING_KIND) && header.group_version().0 == GROUP
}

/// What the documents have given so far.
#[derive(Default)]
struct Loaded {
    policies: Vec<Policy>,
    bindings: Vec<Binding>,
    store: Store,
}

impl Validator {
    /// Loads the sources with these numbers, once every schema is known. Gives what is wrong.
    /// `namespace` is that of the neighbours which name none.
    pub(in crate::validator) fn load_policies(
        &mut self,
        sources: &[(usize, Role)],
        namespace: Option<&str>,
    ) -> Vec<Diagnostic> {
        if sources.is_empty() {
            return Vec::new();
        }
        let (mut loaded, mut errors, mut advice) = (Loaded::default(), Vec::new(), Vec::new());
        let (resources, mut by_identity) = (Resources::of(&self.catalogue), HashMap::new());
        for &(number, role) in sources {
            let (document, is_neighbour) = (&*self.sources[number], self.is_neighbour(number));
            let header = Header::of_object(document.json()).unwrap_or_default();
            let namespace = namespace.filter(|_| is_neighbour).unwrap_or(DEFAULT_NAMESPACE);
            let read = match role {
                Role::Object => self.read_object(&header, number, namespace).map(|object| {
                    let namespace = object["metadata"]["namespace"].as_str().map(str::to_owned);
                    loaded.store.add(object);
                    (namespace, Vec::new())
                }),
                _ => self
                    .read_policy(&header, number, &resources, &mut loaded)
                    .map(|unknown| (None, unknown)),
            };
            match read {
                Ok((namespace, unknown)) => {
                    let group = header.group_version().0.to_owned();
                    let identity = (group, header.kind.clone(), namespace, header.name);
                    let earlier = by_identity.insert(identity, document);
                    advice.extend(earlier.and_then(|one| replacement(&header.kind, one, document)));
                    // A neighbour gets this advice when its own turn comes.
                    let told = unknown.into_iter().filter(|_| !is_neighbour).map(tell_resource);
                    advice.extend(told.map(|one| one.diagnostic(Severity::Advice, document)));
                }
                Err(faults) if !is_neighbour => errors
                    .extend(faults.iter().map(|one| one.diagnostic(Severity::Error, document))),
                // Its own verdict will not say that it is left out, as for one with `generateName`.
                Err(faults)
                    if role != Role::Object
                        && self
                            .lint_policy(&header, document.json(), self.unknown_fields)
                            .is_allowed() =>
                {
                    advice.extend(faults.into_iter().map(|fault| {
                        let text = format!("this {} is not applied: {}", header.kind, fault.text);
                        Telling { text, ..fault }.diagnostic(Severity::Advice, document)
                    }));
                }
                Err(_) => {}
            }
        }

        let Loaded { policies, bindings, store } = loaded;
        self.policies = Policies::new(policies, bindings, &store, &self.catalogue);
        advice.extend(self.policies.advice().iter().map(|(number, note)| {
            let place = self.sources[*number].locate(&note.path.to_string());
            Diagnostic::new(Severity::Advice, &note.text).at(place)
        }));
        self.advice.extend(advice);
        errors
    }

    /// Adds a policy or a binding to `loaded`.
    fn read_policy(
        &self,
        header: &Header<'_>,
        number: usize,
        resources: &Resources<'_>,
        loaded: &mut Loaded,
    ) -> Result<Vec<UnknownResource>, Vec<Telling>> {
        let mut json = self.parse_source(number)?;
        refuse_booleans(booleans::in_policy(&json))?;
        // Where unknown fields are let through, the server stores it without them.
        if self.is_neighbour(number) && self.unknown_fields != Strictness::Error {
            json = self.as_stored(header, json, "").map_err(fault_at("kind"))?;
        }
        let release = self.catalogue.release();
        let read = if header.name.is_empty() {
            Err(vec![kcel_status::Cause::required(Path::of(&["metadata", "name"]), "").into()])
        } else if header.kind == POLICY_KIND {
            let libraries = kcel_libs::environment(release, self.extensions);
            Policy::compile(&json, number, &libraries, release).map(|policy| {
                let unknown = resources.unknown_in_policy(&policy);
                loaded.policies.push(policy);
                unknown
            })
        } else {
            Binding::read(&json, number, release).map(|binding| {
                let unknown = resources.unknown_in_binding(&binding);
                loaded.bindings.push(binding);
                unknown
            })
        };
        read.map_err(|problems| problems.iter().map(tell).collect())
    }

    fn read_object(
        &self,
        header: &Header<'_>,
        number: usize,
        namespace: &str,
    ) -> Result<Json, Vec<Telling>> {
        let json = self.parse_source(number)?;
        refuse_booleans(booleans::in_object(&json, self.schema_of(header)))?;
        self.as_stored(header, json, namespace).map_err(fault_at("kind"))
    }

    fn parse_source(&self, number: usize) -> Result<Json, Vec<Telling>> {
        json::parse_serde(self.sources[number].json())
            .map_err(|error| fault_at("")(format!("invalid JSON: {error}")))
    }

    fn schema_of(&self, header: &Header<'_>) -> Option<&Schema> {
        self.catalogue.find(&header.api_version, &header.kind).ok()?.version().schema.as_ref()
    }

    /// An object, pruned and defaulted if its kind is known.
    fn as_stored(
        &self,
        header: &Header<'_>,
        object: Json,
        namespace: &str,
    ) -> Result<Json, String> {
        let schema = match self.catalogue.find(&header.api_version, &header.kind) {
            Ok(schema) => schema,
            Err(kcel_rules::NotFound::Kind) => return Ok(object),
            Err(other) => return Err(other.to_string()),
        };
        let stored = schema
            .as_stored(
                &mut kcel_rules::Scratch::default(),
                &kcel_status::marshal(&object),
                namespace,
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

pub(super) fn tell_resource(UnknownResource { path, text, help }: UnknownResource) -> Telling {
    let telling = Telling::new(text, Mark::Value(path.to_string()));
    Telling { code: "unknown-resource", help: help.into_iter().collect(), ..telling }
}

fn fault_at(field: &str) -> impl Fn(String) -> Vec<Telling> {
    move |message| vec![Telling::new(message, Mark::Value(field.to_owned()))]
}

fn refuse_booleans(paths: Vec<Path>) -> Result<(), Vec<Telling>> {
    let tell = |path: &Path| {
        let text = format!("{path}: expected a string, found a boolean");
        Telling { wants_string: true, ..Telling::new(text, Mark::Value(path.to_string())) }
    };
    if paths.is_empty() { Ok(()) } else { Err(paths.iter().map(tell).collect()) }
}
