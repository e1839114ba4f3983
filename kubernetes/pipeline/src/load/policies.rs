//! Loads policies, bindings, and the objects that they look up.

use std::collections::HashMap;

use kcel_admission::{
    Authorizer, Binding, Phase, Policies, Policy, PolicyKind, Resources, Store, booleans,
    read_strays,
};
use kcel_document::json::{self, Header};
use kcel_openapi::Schema;
use kcel_status::{Cause, Finding, Kind, Path, UnknownFields, marshal};
use serde_json::Value as Json;

use super::{Role, replacement};
use crate::diagnostic::{Diagnostic, Severity};
use crate::validator::Validator;
use crate::wording::for_people;

/// Where an object with no namespace is stored.
const DEFAULT_NAMESPACE: &str = "default";

/// What the documents have given so far.
#[derive(Default)]
struct Loaded {
    mutating: (Vec<Policy>, Vec<Binding>),
    validating: (Vec<Policy>, Vec<Binding>),
    store: Store,
}

impl Validator {
    /// Loads the sources with these numbers, once every schema is known. Gives what is wrong.
    /// `namespace` is that of the neighbours which name none.
    pub(crate) fn load_policies(
        &mut self,
        sources: &[(usize, Role)],
        namespace: Option<&str>,
        authorizer: Option<Authorizer>,
    ) -> Vec<Diagnostic> {
        if sources.is_empty() && authorizer.is_none() {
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
                    let unknown = unknown.into_iter().filter(|_| !is_neighbour);
                    advice
                        .extend(unknown.map(|one| Diagnostic::of(Severity::Advice, one, document)));
                }
                Err(faults) if !is_neighbour => errors.extend(
                    faults.into_iter().map(|one| Diagnostic::of(Severity::Error, one, document)),
                ),
                // Its own verdict will not say that it is left out, as for one with `generateName`.
                Err(faults)
                    if role != Role::Object
                        && self
                            .lint_policy(&header, document.json(), self.unknown_fields)
                            .0
                            .0
                            .is_allowed() =>
                {
                    advice.extend(faults.into_iter().map(|fault| {
                        let text = format!("this {} is not applied: {}", header.kind, fault.text);
                        Diagnostic::of(
                            Severity::Advice,
                            Finding { text, code: "idle-rule", ..fault },
                            document,
                        )
                    }));
                }
                Err(_) => {}
            }
        }

        let join = |(policies, bindings)| {
            Policies::new(policies, bindings, &loaded.store, &self.catalogue, authorizer.clone())
        };
        (self.mutating, self.policies) = (join(loaded.mutating), join(loaded.validating));
        let said = self.mutating.advice().iter().chain(self.policies.advice());
        advice.extend(said.map(|(number, finding)| {
            Diagnostic::of(Severity::Advice, finding.clone(), &self.sources[*number])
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
    ) -> Result<Vec<Finding>, Vec<Finding>> {
        let mut json = self.parse_source(number)?;
        refuse_booleans(booleans::in_policy(&json))?;
        let PolicyKind { phase, is_binding } =
            PolicyKind::named(&header.kind).ok_or_else(Vec::new)?;
        let for_people =
            |mut causes: Vec<Cause>| causes.iter_mut().map(for_people).collect::<Vec<_>>();
        // Where unknown fields are let through, the server stores it without them.
        let is_pruned = self.is_neighbour(number) && self.unknown_fields != UnknownFields::Error;
        let mut advice = None;
        let (policies, bindings) = if phase == Phase::Mutating {
            advice = self.advice_on_version(header).map_err(|cause| for_people(vec![*cause]))?;
            if is_pruned {
                json =
                    read_strays(&json, &header.kind, UnknownFields::Ignore).map_err(for_people)?.0;
            }
            &mut loaded.mutating
        } else {
            if is_pruned {
                json = self.as_stored(header, json, "").map_err(fault_at(&["kind"]))?;
            }
            &mut loaded.validating
        };
        let release = self.catalogue.release();
        let read = if header.name.is_empty() {
            Err(vec![Cause::required(Path::of(&["metadata", "name"]), "")])
        } else if is_binding {
            Binding::read(&json, number, release).map(|binding| {
                let unknown = resources.unknown_in_binding(&binding);
                bindings.push(binding);
                unknown
            })
        } else {
            Policy::compile(&json, number, &self.libraries(false), release).map(|policy| {
                let unknown = resources.unknown_in_policy(&policy);
                policies.push(policy);
                // What is said of a policy's version goes for its bindings.
                advice.into_iter().chain(unknown).collect()
            })
        };
        read.map_err(for_people)
    }

    fn read_object(
        &self,
        header: &Header<'_>,
        number: usize,
        namespace: &str,
    ) -> Result<Json, Vec<Finding>> {
        let json = self.parse_source(number)?;
        refuse_booleans(booleans::in_object(&json, self.schema_of(header)))?;
        self.as_stored(header, json, namespace).map_err(fault_at(&["kind"]))
    }

    fn parse_source(&self, number: usize) -> Result<Json, Vec<Finding>> {
        json::parse_serde(self.sources[number].json())
            .map_err(|error| fault_at(&[])(format!("invalid JSON: {error}")))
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
        let stored =
            schema.as_stored(&marshal(&object), namespace).map_err(|cause| cause.to_string())?;
        json::parse_serde(&stored).map_err(|error| error.to_string())
    }
}

fn fault_at(fields: &[&str]) -> impl Fn(String) -> Vec<Finding> {
    move |message| vec![Finding::at(Path::of(fields), message)]
}

fn refuse_booleans(paths: Vec<Path>) -> Result<(), Vec<Finding>> {
    let fault = |path: Path| {
        let text = format!("{path}: expected a string, found a boolean");
        Finding { kind: Kind::NotAString, ..Finding::at(path, text) }
    };
    if paths.is_empty() { Ok(()) } else { Err(paths.into_iter().map(fault).collect()) }
}
