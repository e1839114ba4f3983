//! What both phases of admission do for a request: matching policies and bindings, selecting their
//! parameters, and giving their expressions their variables.

use kcel_document::json::{self, Reader};
use kcel_rules::{Decoding, Definition};
use kcel_runtime::{Context, FailureKind};
use kcel_status::{Cause, Kind, Path, Reason, RuleSite, Status};
use kcel_value::{Arena, Constant, Shape, Value};

use crate::attributes::{Attributes, MASTERS, Origin, Qualified};
use crate::authorizer::NO_AUTHORIZER;
use crate::binding::Binding;
use crate::kinds::Phase;
use crate::matching::Criteria;
use crate::outcome::{Outcome, whole_object};
use crate::params::Params;
use crate::policies::{Entry, Policies};
use crate::policy::{Expression, Input, Inputs, Policy, Violation};
use crate::selector::{NAME_LABEL, Selector, label};

/// No more of one request's are listed.
pub(crate) const MOST_VIOLATIONS: usize = 1000;

const FAILED_MUTATION: Status = Status { code: 403, reason: "Invalid" };
const MISCONFIGURED_MUTATION: Status = Status { code: 403, reason: "Forbidden" };

pub(crate) struct Dispatch<'a, 'r> {
    policies: &'a Policies,
    pub request: &'r Attributes<'a>,
    pub cx: Context<'a>,
    /// `object` and `oldObject`, each decoded when it is first needed.
    objects: [Option<Value<'a>>; 2],
    /// `request`, for policies that match the resource as it was asked for.
    request_value: Option<Value<'a>>,
    pub outcome: Outcome,
}

/// A Namespace's labels were needed, and it is not loaded.
struct UnknownNamespace;

impl<'a, 'r> Dispatch<'a, 'r> {
    #[inline]
    pub fn new(policies: &'a Policies, request: &'r Attributes<'a>, arena: &'a Arena) -> Self {
        let mut cx = Context::new(arena);
        if let Some(interrupt) = request.interrupt {
            cx.set_interrupt(interrupt);
        }
        let (objects, request_value, outcome) = Default::default();
        Self { policies, request, cx, objects, request_value, outcome }
    }

    pub fn set_object(&mut self, object: Value<'a>) {
        self.objects[Input::Object as usize] = Some(object);
    }

    /// The policies that may match.
    pub fn candidates(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let (policies, Qualified { group, name, .. }) = (self.policies, self.request.resource);
        policies.candidates(group, name).iter().map(|&entry| &policies.entries[entry])
    }

    /// The resource by which a policy matches, if it does and can be run.
    #[inline]
    pub fn match_policy(&mut self, entry: &Entry) -> Option<Qualified<'a>> {
        let policy = &entry.policy;
        let matched = self.matches(&policy.constraints).transpose()?;
        self.outcome.names_kind |= self.request.definition.is_none()
            && (self.request.origin == Origin::Cluster || policy.constraints.names(self.request));
        match (matched, &entry.error) {
            _ if entry.bindings.is_empty() => {}
            (Ok(resource), None) => return Some(resource),
            (Ok(_), Some(error)) => {
                self.misconfigured(policy, None, error);
                self.unknown(policy, "the kind of its parameters is not loaded");
            }
            (Err(UnknownNamespace), _) => self.lacks_namespace(policy, None),
        }
        None
    }

    /// The parameters of each run of the policy that a binding asks for.
    #[inline]
    pub fn match_binding(
        &mut self,
        policy: &Policy,
        binding: &Binding,
        params: &'a Params,
    ) -> impl Iterator<Item = Option<&'a Constant>> + use<'a> {
        let none = Some(&[][..]);
        let selected = match self.matches(&binding.spec.match_resources) {
            Ok(None) => none,
            Ok(Some(_)) => self.params(binding, params).unwrap_or_else(|error| {
                self.misconfigured(policy, Some(binding), error);
                none
            }),
            Err(UnknownNamespace) => {
                self.lacks_namespace(policy, Some(binding));
                none
            }
        };
        selected.unwrap_or_default().iter().map(Some).chain(selected.is_none().then_some(None))
    }

    /// Match conditions see the matched kind, but the resource that was asked for.
    #[inline]
    pub fn request_in_conditions(
        &self,
        policy: &Policy,
        inputs: &Inputs<'a>,
        resource: Qualified<'a>,
    ) -> Value<'a> {
        let request = self.request;
        match !policy.reads(Input::Request) || resource == request.resource {
            true => inputs[Input::Request as usize],
            false => request.request(request.kind_for(resource), request.resource, self.cx.arena()),
        }
    }

    /// The resource by which the request matches, if it does.
    fn matches(&mut self, criteria: &Criteria) -> Result<Option<Qualified<'a>>, UnknownNamespace> {
        let Some(resource) = criteria.matching_resource(self.request) else { return Ok(None) };
        let selector = &criteria.object_selector;
        let mut selects = |input| {
            let object = self.object(input);
            // The options of a CONNECT have no metadata, and match no selector.
            // One that could not be decoded matches all, so that it escapes no policy.
            object.as_invalid().is_some()
                || object.field("metadata").is_some() && selector.matches(|key| label(object, key))
        };
        let is_selected =
            selector.is_empty() || selects(Input::Object) || selects(Input::OldObject);
        Ok((is_selected && self.selects_namespace(&criteria.namespace_selector)?)
            .then_some(resource))
    }

    fn selects_namespace(&mut self, selector: &Selector) -> Result<bool, UnknownNamespace> {
        let request = self.request;
        if selector.is_empty() || request.namespace.is_empty() && !request.is_for_namespaces() {
            return Ok(true);
        }
        if let Some(answer) = selector.matches_name(request.namespace) {
            return Ok(answer);
        }
        let namespace = match request.is_for_namespaces() {
            true if request.subresource.is_empty() && request.object.is_some() => {
                self.object(Input::Object)
            }
            true if request.old.is_some() => self.object(Input::OldObject),
            _ => self.namespace().ok_or(UnknownNamespace)?,
        };
        Ok(namespace.as_invalid().is_some()
            || selector.matches(|key| match key {
                NAME_LABEL => Some(request.namespace),
                _ => label(namespace, key),
            }))
    }

    /// The Namespace of the request, if it is known.
    fn namespace(&mut self) -> Option<Value<'a>> {
        let name = self.request.namespace;
        if let Some(loaded) = self.policies.namespaces.get(name) {
            return Some(loaded.get());
        }
        let stock = self.policies.stock_namespaces.iter().find(|(stock, _)| *stock == name);
        let (_, namespace) = stock.filter(|_| self.request.origin == Origin::Manifest)?;
        let text = format!(
            "the Namespace {name:?} is not loaded, so policies see it as a new cluster has it"
        );
        self.outcome.advise(Path::of(&["metadata", "namespace"]), text);
        Some(namespace.get())
    }

    /// `None` where the policy runs once, without parameters.
    fn params(
        &mut self,
        binding: &Binding,
        params: &'a Params,
    ) -> Result<Option<&'a [Constant]>, &'static str> {
        let found: &[Constant] = match (params, self.request.namespace) {
            (Params::Unused, _) => return Ok(None),
            (Params::Misconfigured(error), _) => return Err(error),
            (Params::Fixed(found), _) => found,
            (Params::ByNamespace(_), "") => {
                return Err(
                    "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
                );
            }
            (Params::ByNamespace(all), namespace) => all.get(namespace).map_or(&[], Vec::as_slice),
        };
        if found.is_empty() {
            if binding.spec.param_ref.as_ref().is_some_and(|one| one.denies_if_missing()) {
                return Err(
                    "no params found for policy binding with `Deny` parameterNotFoundAction",
                );
            }
            let text =
                format!("binding '{}' was skipped: no parameters for it are loaded", binding.name);
            self.outcome.advise(Path::root(), text);
        }
        Ok(Some(found))
    }

    /// The variables that the policy reads, but for `params` and `variables`. `None` if the objects
    /// cannot be had in the version that it matches.
    pub fn inputs(
        &mut self,
        policy: &Policy,
        binding: &Binding,
        resource: Qualified<'a>,
    ) -> Option<Inputs<'a>> {
        let (request, arena) = (self.request, self.cx.arena());
        let (kind, is_as_asked) = (|| request.kind_for(resource), resource == request.resource);
        let mut inputs = [Value::NULL; _];
        for input in [Input::Object, Input::OldObject] {
            let object = match policy.reads(input) {
                false => continue,
                true if is_as_asked && request.converted.is_none() => Ok(self.object(input)),
                true => self.object_as(input, kind()),
            };
            let object = object.inspect_err(|error| {
                let why = "only the cluster can convert the object to the version that it matches";
                self.unknown(policy, why);
                self.misconfigured(policy, Some(binding), error);
            });
            inputs[input as usize] = object.ok()?;
        }
        if policy.reads(Input::Request) {
            let build = || request.request(kind(), resource, arena);
            inputs[Input::Request as usize] = match is_as_asked {
                true => *self.request_value.get_or_insert_with(build),
                false => build(),
            };
        }
        if policy.reads(Input::Namespace) && request.is_namespaced() {
            inputs[Input::Namespace as usize] = self
                .namespace()
                .unwrap_or_else(|| Value::invalid(arena.str(&not_found(request.namespace))));
        }
        if policy.reads(Input::Authorizer) || policy.reads(Input::RequestResource) {
            [inputs[Input::Authorizer as usize], inputs[Input::RequestResource as usize]] =
                request.authorizer(arena);
            self.cx.set_host(self.policies.authorizer());
        }
        Some(inputs)
    }

    /// An explanation shows an element whole, so that it can be told from the others.
    fn shape(&self) -> &'a Shape {
        if self.request.wants.traces { const { &Shape::Whole } } else { &self.policies.shape }
    }

    /// `object` or `oldObject`.
    fn object(&mut self, input: Input) -> Value<'a> {
        let (request, shape, arena) = (self.request, self.shape(), self.cx.arena());
        *self.objects[input as usize].get_or_insert_with(|| {
            match (request.decoded[input as usize], [request.object, request.old][input as usize]) {
                (Some(decoded), _) => shape.apply(decoded, arena),
                (None, Some(text)) => json::decode_shaped(&mut Reader::new(text), shape, arena)
                    .unwrap_or(Value::invalid(
                        "the object is not valid JSON, or exceeds the memory limit of 256 MiB",
                    )),
                (None, None) => Value::NULL,
            }
        })
    }

    /// Whether the objects are of another version than `kind`. Without a webhook, a CRD's conversion
    /// only renames them.
    #[inline]
    pub fn needs_renaming(&self, kind: Qualified<'_>) -> Result<bool, &'static str> {
        let request = self.request;
        let renames =
            |one: &Definition| one.decoding == Decoding::Custom && !one.conversion_webhook;
        match request.converted.map_or(request.kind, |(kind, _)| kind) == kind {
            true => Ok(false),
            false if request.definition.is_some_and(renames) => Ok(true),
            false => {
                Err("failed to convert object version: only the API server can convert this kind")
            }
        }
    }

    /// An object in the version of `kind`.
    fn object_as(&mut self, input: Input, kind: Qualified<'_>) -> Result<Value<'a>, &'static str> {
        let (object, arena) = (self.object(input), self.cx.arena());
        let Some(fields) = object.as_map() else { return Ok(object) };
        if !self.needs_renaming(kind)? {
            return Ok(object);
        }
        let api_version = arena.string(&kind.api_version());
        let renamed = fields.iter().map(|(key, value)| match key.as_str() {
            Some("apiVersion") => (key, api_version),
            _ => (key, value),
        });
        Ok(self.shape().apply(arena.map(renamed), arena))
    }

    pub fn deny(&mut self, policy: &Policy, binding: Option<&Binding>, violation: &Violation<'_>) {
        let lists_all = policy.phase == Phase::Mutating || self.request.wants.every_violation;
        if self.outcome.denials.len() >= if lists_all { MOST_VIOLATIONS } else { 1 } {
            return;
        }
        let name = &policy.name;
        let bound = binding.map(|one| format!(" with binding '{}'", one.name)).unwrap_or_default();
        let who = match (policy.phase, binding) {
            (Phase::Validating, _) => format!("ValidatingAdmissionPolicy '{name}'{bound}"),
            (Phase::Mutating, Some(_)) => format!("policy '{name}'{bound}"),
            (Phase::Mutating, None) => format!("policy {name:?}"),
        };
        let status = match (policy.phase, violation.kind) {
            (Phase::Validating, _) => violation.status,
            (Phase::Mutating, Kind::Misconfiguration) => &MISCONFIGURED_MUTATION,
            (Phase::Mutating, _) => &FAILED_MUTATION,
        };
        let message = format!("{who} denied request: {}", violation.message);
        let rule = site_of(policy, violation, &message);
        let cause = Cause::of_request(Reason::Denied(status), whole_object(), message);
        self.outcome.denials.push(Cause { kind: violation.kind, rule, ..cause });
    }

    /// Unless the failure policy ignores it, this denies whatever the binding's actions are.
    pub fn misconfigured(&mut self, policy: &Policy, binding: Option<&Binding>, error: &str) {
        if !policy.ignores_errors {
            let what = if binding.is_some() { "binding" } else { "policy" };
            let message = format!("failed to configure {what}: {error}");
            let kind = Kind::Misconfiguration;
            self.deny(policy, binding, &Violation { kind, ..Violation::invalid(0, message, None) });
        }
    }

    fn lacks_namespace(&mut self, policy: &Policy, binding: Option<&Binding>) {
        self.misconfigured(policy, binding, &not_found(self.request.namespace));
        self.unknown_namespace(policy);
    }

    /// Says so if an expression that failed asks for what only the cluster knows.
    pub fn explain_errors(&mut self, policy: &Policy, failed: &[&Expression], inputs: &Inputs<'a>) {
        let is_own_limit = |kind| matches!(kind, FailureKind::MemoryLimit | FailureKind::WorkLimit);
        if !failed.is_empty() && is_own_limit(self.cx.failure().kind) {
            self.unknown(policy, "it met a limit on work or memory that a server does not have");
        }
        let is_asked = |input| failed.iter().any(|one| policy.may_read(one, input));
        if is_asked(Input::Namespace) && inputs[Input::Namespace as usize].as_invalid().is_some() {
            self.unknown_namespace(policy);
        }
        if (is_asked(Input::Authorizer) || is_asked(Input::RequestResource))
            && !self.policies.has_authorizer()
        {
            let groups = self.request.user_info(self.cx.arena()).field("groups");
            let groups = groups.and_then(Value::as_items).unwrap_or_default();
            if groups.iter().all(|group| group.as_str() != Some(MASTERS)) {
                self.unknown(policy, NO_AUTHORIZER);
            }
        }
    }

    fn unknown_namespace(&mut self, policy: &Policy) {
        self.unknown(policy, &format!("the Namespace {:?} is not loaded", self.request.namespace));
    }

    pub fn unknown(&mut self, policy: &Policy, why: &str) {
        self.outcome
            .note_unknown(format!("policy '{}' was left to its failurePolicy: {why}", policy.name));
    }
}

pub(crate) fn site_of(
    policy: &Policy,
    violation: &Violation<'_>,
    message: &str,
) -> Option<RuleSite> {
    let authored = (violation.kind == Kind::Violation).then(|| message.into());
    Some(RuleSite {
        trace: violation.trace.clone(),
        authored,
        ..policy.site(violation.expression?)
    })
}

fn not_found(namespace: &str) -> String {
    format!("namespaces {namespace:?} not found")
}
