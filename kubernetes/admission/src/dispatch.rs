//! Runs the policies that match a request, and applies their bindings' actions.

use std::sync::{Arc, LazyLock};

use kcel_document::json::{self, Reader};
use kcel_libs::authorization::{self, Authorizer, Decision, Host, Resource};
use kcel_rules::Decoding;
use kcel_runtime::Context;
use kcel_status::{Cause, Finding, Kind, Path, Reason, RuleSite, Verdict, marshal};
use kcel_value::{Arena, Constant, Shape, Value};

use crate::attributes::{Attributes, MASTERS, Origin, Qualified};
use crate::binding::Binding;
use crate::matching::Criteria;
use crate::outcome::{Outcome, whole_object};
use crate::params::Params;
use crate::policies::{Entry, Policies};
use crate::policy::{Evaluation, Expression, Input, Inputs, Interrupted, Policy, Violation};
use crate::selector::{NAME_LABEL, Selector, label};

/// The audit annotation that lists the validations that failed.
pub const FAILURE_ANNOTATION: &str = "validation.policy.admission.k8s.io/validation_failure";

/// What is known of every cluster's authorizer: it allows `system:masters` everything.
struct Masters;

const NO_AUTHORIZER: &str = "only the API server's authorizer can make this check";

impl Authorizer for Masters {
    fn authorize(&self, request: &authorization::Request<'_>) -> Result<Decision, String> {
        match request.user.groups.contains(&MASTERS) {
            true => Ok(Decision { allowed: true, ..Decision::default() }),
            false => Err(NO_AUTHORIZER.to_owned()),
        }
    }
}

static HOST: LazyLock<Host> = LazyLock::new(|| Host(Arc::new(Masters)));

impl Policies {
    /// Judges a request that has passed validation. Values are built in `arena`.
    ///
    /// For a kind with no schema, gives whether a policy matched it by its group or resource, which
    /// a misspelt kind would not have. What a cluster sends is not misspelt, so there any match counts.
    pub fn judge<'a>(
        &'a self,
        request: &Attributes<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> bool {
        let mut cx = Context::new(arena);
        if let Some(interrupt) = request.interrupt {
            cx.set_interrupt(interrupt);
        }
        let mut dispatch = Dispatch {
            policies: self,
            request,
            cx,
            objects: [None; 2],
            request_value: None,
            outcome: Outcome::default(),
        };
        let candidates = self.candidates(request.resource.group, request.resource.name);
        let run = candidates.iter().try_for_each(|&entry| dispatch.policy(&self.entries[entry]));
        let names_kind = dispatch.outcome.names_kind;
        dispatch.outcome.add_to(verdict, request.origin);
        verdict.interrupted |= run.is_err();
        names_kind
    }
}

struct Dispatch<'a, 'r> {
    policies: &'a Policies,
    request: &'r Attributes<'a>,
    cx: Context<'a>,
    /// `object` and `oldObject`, each decoded when it is first needed.
    objects: [Option<Value<'a>>; 2],
    /// `request`, for policies that match the resource as it was asked for.
    request_value: Option<Value<'a>>,
    outcome: Outcome,
}

/// A Namespace's labels were needed, and it is not loaded.
struct UnknownNamespace;

/// A policy's audit annotations: each key with its distinct values.
type Annotations<'a> = Vec<(&'a str, Vec<&'a str>)>;

impl<'a> Dispatch<'a, '_> {
    fn policy(&mut self, entry: &'a Entry) -> Result<(), Interrupted> {
        let policy = &entry.policy;
        let Some(matched) = self.matches(&policy.constraints).transpose() else { return Ok(()) };
        self.outcome.names_kind |= self.request.definition.is_none()
            && (self.request.origin == Origin::Cluster || policy.constraints.names(self.request));
        if entry.bindings.is_empty() {
            return Ok(());
        }
        let resource = match (matched, &entry.error) {
            (Ok(resource), None) => resource,
            (Ok(_), Some(error)) => {
                self.misconfigured(policy, None, error);
                self.unknown(policy, "the kind of its parameters is not loaded");
                return Ok(());
            }
            (Err(UnknownNamespace), _) => {
                self.lacks_namespace(policy, None);
                return Ok(());
            }
        };
        let mut annotations = Annotations::new();
        for (binding, params) in &entry.bindings {
            match self.matches(&binding.spec.match_resources) {
                Ok(None) => {}
                Ok(Some(_)) => self.binding(entry, binding, params, resource, &mut annotations)?,
                Err(UnknownNamespace) => self.lacks_namespace(policy, Some(binding)),
            }
        }
        for (key, values) in annotations {
            self.outcome.annotate(format!("{}/{key}", policy.name), values.join(", "));
        }
        Ok(())
    }

    fn binding(
        &mut self,
        entry: &'a Entry,
        binding: &Binding,
        params: &'a Params,
        resource: Qualified<'a>,
        annotations: &mut Annotations<'a>,
    ) -> Result<(), Interrupted> {
        let (policy, request) = (&entry.policy, self.request);
        let prepared = self.params(binding, params).and_then(|params| {
            let is_unused = params.is_some_and(<[_]>::is_empty);
            Ok((params, (!is_unused).then(|| self.inputs(policy, resource)).transpose()?))
        });
        let (params, mut inputs) = match prepared {
            Ok((params, Some(inputs))) => (params, inputs),
            Ok((_, None)) => return Ok(()),
            Err(error) => {
                self.misconfigured(policy, Some(binding), error);
                return Ok(());
            }
        };
        // Match conditions see the matched kind, but the resource that was asked for.
        let in_conditions = match resource == request.resource {
            true => inputs[Input::Request as usize],
            false => request.request(request.kind_for(resource), request.resource, self.cx.arena()),
        };
        let bytes = request.object.map_or(0, str::len) + request.old.map_or(0, str::len);
        let values = params.into_iter().flatten().map(Constant::get);
        for value in values.chain(params.is_none().then_some(Value::NULL)) {
            if request.interrupt.is_some_and(|interrupt| interrupt()) {
                return Err(Interrupted);
            }
            inputs[Input::Params as usize] = value;
            let evaluation =
                policy.evaluate(&mut self.cx, &inputs, in_conditions, bytes, request.wants)?;
            self.explain_errors(policy, &evaluation.errors, &inputs);
            self.apply(policy, binding, evaluation, annotations);
        }
        Ok(())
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

    /// The variables that the policy reads, but for `params` and `variables`.
    fn inputs(
        &mut self,
        policy: &Policy,
        resource: Qualified<'a>,
    ) -> Result<Inputs<'a>, &'static str> {
        let (request, arena) = (self.request, self.cx.arena());
        let kind = request.kind_for(resource);
        let mut inputs = [Value::NULL; _];
        for input in [Input::Object, Input::OldObject].into_iter().filter(|&one| policy.reads(one))
        {
            inputs[input as usize] = self.object_as(input, kind).inspect_err(|_| {
                self.unknown(
                    policy,
                    "only the cluster can convert the object to the version that it matches",
                );
            })?;
        }
        if policy.reads(Input::Request) {
            let build = || request.request(kind, resource, arena);
            inputs[Input::Request as usize] = match resource == request.resource {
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
            let user = request.user_info(arena);
            let target = Resource {
                group: request.resource.group,
                resource: request.resource.name,
                subresource: request.subresource,
                namespace: request.namespace,
                name: request.name,
                ..Resource::default()
            };
            inputs[Input::Authorizer as usize] = authorization::authorizer_value(arena, user);
            inputs[Input::RequestResource as usize] =
                authorization::request_resource_value(arena, user, target);
            self.cx.set_host(&*HOST);
        }
        Ok(inputs)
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

    /// An object in the version of `kind`. Without a webhook, a CRD's conversion only renames.
    fn object_as(&mut self, input: Input, kind: Qualified<'_>) -> Result<Value<'a>, &'static str> {
        let (request, object, arena) = (self.request, self.object(input), self.cx.arena());
        let own = request.converted.map_or(request.kind, |(kind, _)| kind);
        let Some(fields) = object.as_map().filter(|_| own != kind) else { return Ok(object) };
        if request
            .definition
            .is_none_or(|one| one.decoding != Decoding::Custom || one.conversion_webhook)
        {
            return Err(
                "failed to convert object version: only the API server can convert this kind",
            );
        }
        let api_version = arena.string(&kind.api_version());
        let renamed = fields.iter().map(|(key, value)| match key.as_str() {
            Some("apiVersion") => (key, api_version),
            _ => (key, value),
        });
        Ok(self.shape().apply(arena.map(renamed), arena))
    }

    fn apply(
        &mut self,
        policy: &Policy,
        binding: &Binding,
        found: Evaluation<'a>,
        annotations: &mut Annotations<'a>,
    ) {
        self.outcome.runs.extend(found.runs);
        let actions = &binding.spec.validation_actions;
        for violation in &found.violations {
            for action in actions {
                match action.as_str() {
                    "Deny" => self.deny(policy, Some(binding), violation),
                    "Warn" => {
                        let text = format!(
                            "Validation failed for ValidatingAdmissionPolicy '{}' with binding '{}': {}",
                            policy.name, binding.name, violation.message
                        );
                        let rule = site_of(policy, violation, &text);
                        let finding = Finding::at(whole_object(), text);
                        self.outcome.warnings.push(Finding {
                            kind: violation.kind,
                            rule,
                            ..finding
                        });
                    }
                    _ => self
                        .outcome
                        .annotate(FAILURE_ANNOTATION.to_owned(), audit_record(binding, violation)),
                }
            }
        }
        for refusal in &found.refusals {
            self.deny(policy, Some(binding), refusal);
        }
        for (key, value) in found.annotations {
            match annotations.iter_mut().find(|(known, _)| *known == key) {
                Some((_, values)) if values.contains(&value) => {}
                Some((_, values)) => values.push(value),
                None => annotations.push((key, vec![value])),
            }
        }
    }

    fn deny(&mut self, policy: &Policy, binding: Option<&Binding>, violation: &Violation<'_>) {
        self.outcome.denial.get_or_insert_with(|| {
            let binding =
                binding.map(|one| format!(" with binding '{}'", one.name)).unwrap_or_default();
            let message = format!(
                "ValidatingAdmissionPolicy '{}'{binding} denied request: {}",
                policy.name, violation.message
            );
            let rule = site_of(policy, violation, &message);
            let cause =
                Cause::of_request(Reason::Denied(violation.status), whole_object(), message);
            Box::new(Cause { kind: violation.kind, rule, ..cause })
        });
    }

    /// Unless the failure policy ignores it, this denies whatever the binding's actions are.
    fn misconfigured(&mut self, policy: &Policy, binding: Option<&Binding>, error: &str) {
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
    fn explain_errors(&mut self, policy: &Policy, failed: &[&Expression], inputs: &Inputs<'a>) {
        let is_asked = |input| failed.iter().any(|one| policy.may_read(one, input));
        if is_asked(Input::Namespace) && inputs[Input::Namespace as usize].as_invalid().is_some() {
            self.unknown_namespace(policy);
        }
        if is_asked(Input::Authorizer) || is_asked(Input::RequestResource) {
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

    fn unknown(&mut self, policy: &Policy, why: &str) {
        self.outcome
            .note_unknown(format!("policy '{}' was left to its failurePolicy: {why}", policy.name));
    }
}

fn site_of(policy: &Policy, violation: &Violation<'_>, message: &str) -> Option<RuleSite> {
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

/// With the fields in the server's order.
fn audit_record(binding: &Binding, violation: &Violation<'_>) -> String {
    let [message, policy, name] = [&violation.message, &binding.spec.policy_name, &binding.name]
        .map(|text| marshal(&text.as_str().into()));
    let (index, actions) =
        (violation.index, marshal(&binding.spec.validation_actions.as_slice().into()));
    format!(
        r#"[{{"message":{message},"policy":{policy},"binding":{name},"expressionIndex":{index},"validationActions":{actions}}}]"#
    )
}
