//! What a rule or a policy sees, for trying expressions and for editors.

use kcel_admission::{Attributes, Policy, Qualified, Set};
use kcel_document::Location;
use kcel_document::json::parse_serde;
use kcel_libs::authorization::Host;
use kcel_rules::{NotFound, Typed};
use kcel_runtime::{Context, Environment};
use kcel_status::{Cause, Path, Reason, UnknownFields, Verdict};
use kcel_value::{Arena, Value};

use crate::dispatch::{describe, identify, plural_of, read_type};
use crate::load::Role;
use crate::request::Request;
use crate::rules::Rule;
use crate::stages::{Output, Pipeline, Stage};
use crate::validator::Validator;

/// A place in a kind's schema.
pub struct Scope<'a> {
    validator: &'a Validator,
    kind: &'a kcel_rules::Validator,
    path: Path,
    pub node: Typed<'a>,
    /// Whether expressions have kcel's additions and `variables`.
    pub extensions: bool,
    pub optional_old_self: bool,
}

impl Validator {
    /// The `apiVersion` and `kind` of each served version that the loaded documents define or add
    /// rules to. A kind's storage version comes before its others.
    pub fn kinds(&self) -> Vec<(String, String)> {
        let mut kinds = Vec::new();
        for definition in self.catalogue.given_or_amended() {
            let mut served: Vec<_> = definition.versions.iter().filter(|one| one.served).collect();
            served.sort_by_key(|version| !version.storage);
            let named = |version| (definition.api_version(version), definition.kind.clone());
            kinds.extend(served.into_iter().map(named));
        }
        kinds
    }

    pub fn scope(&self, api_version: &str, kind: &str, field: &str) -> Result<Scope<'_>, String> {
        let kind = self.catalogue.find(api_version, kind).map_err(|not_found| match not_found {
            NotFound::Kind => format!("no schema is loaded for {kind} in {api_version}"),
            other => other.to_string(),
        })?;
        let path = kcel_openapi::parse_field(field);
        let (node, extensions) = (kind.typed_at(&path)?, self.extensions);
        Ok(Scope { validator: self, kind, path, node, extensions, optional_old_self: false })
    }

    /// What the expression at `field` of a policy or a rule set sees.
    pub fn environment_at(&self, json: &str, field: &str) -> Option<Environment> {
        let (role, document) =
            (Role::holding_rules(&read_type(json).ok()?)?, parse_serde(json).ok()?);
        match role {
            Role::RuleSet => kcel_lint::environment_in_rule_set(
                &document,
                field,
                &self.catalogue,
                &self.rule_sets,
            ),
            Role::Policy => {
                Policy::environment_at(&document, field, &self.libraries(false), &self.catalogue)
            }
            _ => None,
        }
    }

    /// Declares the variables that a policy would have for this request.
    pub fn declare_as_policy(
        &self,
        environment: Environment,
        json: &str,
        request: &Request<'_>,
    ) -> Result<Environment, String> {
        self.as_policy(json, request, |asked, _| self.policies.declare(asked, environment))
    }

    /// Gives `set` those variables, whether or not the object is valid, and tells who answers checks.
    pub fn bind_as_policy(
        &self,
        json: &str,
        request: &Request<'_>,
        set: Set<'_>,
    ) -> Result<&Host, String> {
        self.as_policy(json, request, |asked, arena| self.policies.bind(asked, arena, set))?;
        Ok(self.policies.authorizer())
    }

    fn as_policy<T>(
        &self,
        json: &str,
        request: &Request<'_>,
        then: impl FnOnce(&Attributes<'_>, &Arena) -> T,
    ) -> Result<T, String> {
        let (header, arena) = (read_type(json)?, &Arena::new());
        let definition = self.catalogue.definition(header.group_version().0, &header.kind);
        let plural = plural_of(definition, &header.kind, arena);
        let kind = Qualified::new(&header.api_version, &header.kind);
        let mut given = describe(kind, plural, definition, json, request);
        identify(&mut given, json, request, arena);
        let pipeline =
            self.until_prepared(self.find(&header, request).ok(), &given, request, arena);
        let output = given.object.map(|json| self.prepare(&pipeline, json, request)).transpose()?;
        let asked =
            pipeline.attributes(&given, &output.unwrap_or_default(), &request.write(pipeline.kind));
        Ok(then(&asked.map_err(|cause| cause.to_string())?, arena))
    }
}

impl Scope<'_> {
    pub fn environment(&self) -> Environment {
        self.node.scope.environment(self.extensions, self.optional_old_self)
    }

    /// Gives `set` the variables of a rule here, and tells whether there is a correlated old value.
    pub fn bind(&self, json: &str, request: &Request<'_>, set: Set<'_>) -> Result<bool, String> {
        let arena = &Arena::new();
        let request = Request { against_version: None, ..*request };
        let (validator, definition) = (self.validator, self.kind.definition());
        let (version, plural) = (&self.kind.version().name, &definition.plural);
        let kind = Qualified { group: &definition.group, version, name: &definition.kind };
        let mut given = describe(kind, plural, Some(definition), json, &request);
        identify(&mut given, json, &request, arena);
        let pipeline = validator.until_prepared(Some(self.kind), &given, &request, arena);
        let write = validator.prepare(&pipeline, json, &request)?.write;
        let write = write.ok_or("the object cannot be decoded")?;
        let bound = self.kind.bound_at(&mut Context::new(arena), &write, &self.path)?;
        let old = match self.optional_old_self {
            true => arena.optional(bound.old),
            false => bound.old.unwrap_or(Value::ABSENT),
        };
        set("self", bound.own);
        set("oldSelf", old);
        if self.extensions {
            set("variables", bound.variables);
            set("request", given.requester(validator.policies.authorizer(), arena).variables[0]);
        }
        Ok(bound.old.is_some())
    }

    /// Where the node is written, if the kind comes from a CRD.
    pub fn location(&self) -> Option<Location> {
        let crd = self.validator.sources.get(self.kind.definition().source)?;
        let is_crd = Role::holding_rules(&crd.header()) == Some(Role::Crd);
        is_crd.then(|| crd.locate_key(&self.node.location.to_string()))
    }

    /// Whether every valid object has this property, since it is required or has a default.
    pub fn always_has(&self, field: &str) -> bool {
        let schema = self.node.schema;
        self.path.is_root() && ["apiVersion", "kind", "metadata"].contains(&field)
            || schema.required.iter().any(|name| name == field)
            || schema.properties.get(field).is_some_and(|property| property.default.is_some())
    }

    /// The rules that are written at this node.
    pub fn rules(&self) -> Vec<Rule> {
        self.validator.rules_of(self.kind, |node| node == self.node.at)
    }
}

impl Validator {
    fn until_prepared<'p, 'a>(
        &'a self,
        kind: Option<&'a kcel_rules::Validator>,
        given: &'p Attributes<'a>,
        request: &Request<'a>,
        arena: &'a Arena,
    ) -> Pipeline<'p, 'a> {
        Pipeline {
            admission: Some((&self.policies, given)),
            mutators: self.mutators(given, request.mutate),
            ..Pipeline::of_kind(Stage::Decode..=Stage::Prepare, kind, arena)
        }
    }

    /// An object that cannot be decoded or mutated gets no further.
    fn prepare<'a>(
        &'a self,
        pipeline: &Pipeline<'_, 'a>,
        json: &'a str,
        request: &Request<'a>,
    ) -> Result<Output<'a>, String> {
        let request = kcel_status::Request {
            unknown_fields: UnknownFields::Ignore,
            requester: self.requester(pipeline.admission.map(|(_, given)| given), pipeline.arena),
            ..request.write(pipeline.kind)
        };
        let mut verdict = Verdict::default();
        let output = pipeline.run(json, &request, &mut verdict);
        let stops =
            |cause: &&Cause| output.write.is_none() || matches!(cause.reason, Reason::Denied(_));
        match verdict.causes.first().filter(stops) {
            Some(cause) => Err(self.secrets([json]).conceal_error(&cause.to_string(), "")),
            None => Ok(output),
        }
    }
}
