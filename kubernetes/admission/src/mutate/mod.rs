//! Runs the mutating policies that match a request, as `mutating.dispatcher` does.

mod convert;
mod defaults;
pub(crate) mod language;
mod subject;
mod undecodable;

use std::collections::HashSet;

use kcel_rules::Catalogue;
use kcel_status::{Cause, Kind, Mutation, Reason, Status, Verdict};
use kcel_value::{Arena, Constant, Value};

use self::convert::Converter;
use self::language::Origins;
use self::subject::{Failure, Patch};
pub use self::subject::{Mutated, Subject};
use crate::attributes::{Attributes, Qualified};
use crate::binding::Binding;
use crate::dispatch::Dispatch;
use crate::outcome::whole_object;
use crate::policies::Policies;
use crate::policy::{self, Input, Inputs, Interrupted, PatchType, Policy, Violation};

/// A policy with one of its bindings and one parameter object.
#[derive(Clone, Copy)]
struct Invocation<'a> {
    policy: &'a Policy,
    binding: &'a Binding,
    params: Option<&'a Constant>,
    resource: Qualified<'a>,
}

impl Invocation<'_> {
    fn key(&self) -> (*const Binding, Option<*const Constant>) {
        (self.binding, self.params.map(std::ptr::from_ref))
    }
}

/// Why no further mutation runs.
enum Halt {
    Interrupted,
    /// It is the whole answer, whatever the failure policy.
    Refused(Box<Cause>),
}

impl From<Interrupted> for Halt {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl Policies {
    /// Changes the subject, or adds to `verdict` why the request is denied. `request` has its old
    /// object decoded. Gives what [`judge`](Self::judge) does.
    pub fn mutate<'a>(
        &'a self,
        request: &Attributes<'a>,
        subject: &mut Subject<'a>,
        catalogue: &'a Catalogue,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) -> bool {
        let mut dispatch = Dispatch::new(self, request, arena);
        let origins = &*arena.bump().alloc(Origins::default());
        dispatch.cx.set_host(origins);
        let mut mutator = Mutator { dispatch, subject, catalogue, origins, has_mutated: false };
        let run = mutator.run();
        // An arena drops nothing.
        origins.release();
        let mut outcome = mutator.dispatch.outcome;
        match run {
            Ok(()) => {}
            Err(Halt::Interrupted) => verdict.interrupted = true,
            Err(Halt::Refused(cause)) => outcome.denials = vec![*cause],
        }
        // The server reports every failure of a mutation.
        verdict.causes.append(&mut outcome.denials);
        outcome.add_to(verdict, request.origin)
    }
}

struct Mutator<'a, 'r> {
    dispatch: Dispatch<'a, 'r>,
    subject: &'r mut Subject<'a>,
    catalogue: &'a Catalogue,
    origins: &'a Origins,
    /// Whether any mutation has succeeded, even if it changed nothing.
    has_mutated: bool,
}

impl<'a> Mutator<'a, '_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut again = HashSet::new();
        for invocation in self.invocations() {
            if self.applies(invocation)? {
                self.invoke(invocation)?;
                again.extend(invocation.policy.reinvokes.then(|| invocation.key()));
            }
        }
        if self.has_mutated && self.dispatch.outcome.denials.is_empty() {
            // Every policy is matched again, so even one that will not run can fail here.
            for invocation in self.invocations() {
                if self.applies(invocation)? && again.contains(&invocation.key()) {
                    self.invoke(invocation)?;
                }
            }
        }
        Ok(())
    }

    /// Those of a round. Selectors see the object as it is now.
    fn invocations(&mut self) -> Vec<Invocation<'a>> {
        let (dispatch, mut found) = (&mut self.dispatch, Vec::new());
        dispatch.set_object(self.subject.value());
        for entry in dispatch.candidates() {
            let Some(resource) = dispatch.match_policy(entry) else { continue };
            for (binding, params) in &entry.bindings {
                let policy = &entry.policy;
                let selected = dispatch.match_binding(policy, binding, params);
                found.extend(selected.map(|params| Invocation {
                    policy,
                    binding,
                    params,
                    resource,
                }));
            }
        }
        found
    }

    /// `None` if the object cannot be had in the version that the policy matches.
    fn inputs(&mut self, invocation: Invocation<'a>) -> Option<Inputs<'a>> {
        let Invocation { policy, binding, params, resource } = invocation;
        let mut inputs = self.dispatch.inputs(policy, binding, resource)?;
        inputs[Input::Params as usize] = params.map_or(Value::NULL, Constant::get);
        Some(inputs)
    }

    /// Whether its match conditions hold.
    fn applies(&mut self, invocation: Invocation<'a>) -> Result<bool, Halt> {
        let Some(inputs) = self.inputs(invocation) else { return Ok(false) };
        let (dispatch, policy) = (&mut self.dispatch, invocation.policy);
        let request = dispatch.request_in_conditions(policy, &inputs, invocation.resource);
        let (holds, found) = policy.evaluate_conditions(&mut dispatch.cx, &inputs, request)?;
        self.report(invocation, &found, &inputs);
        Ok(holds)
    }

    fn report(&mut self, to: Invocation<'a>, found: &policy::Evaluation<'a>, inputs: &Inputs<'a>) {
        self.dispatch.outcome.cost = self.dispatch.outcome.cost.saturating_add(found.cost);
        self.dispatch.explain_errors(to.policy, &found.errors, inputs);
        for violation in &found.violations {
            self.dispatch.deny(to.policy, Some(to.binding), violation);
        }
    }

    /// A mutation that fails changes nothing, and those after it still run.
    fn invoke(&mut self, invocation: Invocation<'a>) -> Result<(), Halt> {
        let Invocation { policy, binding, .. } = invocation;
        for mutation in &policy.mutations {
            let Some(inputs) = self.inputs(invocation) else { return Ok(()) };
            let cx = &mut self.dispatch.cx;
            let (result, found) = policy.evaluate_mutation(cx, &inputs, mutation)?;
            self.report(invocation, &found, &inputs);
            let Some(result) = result else { continue };

            let expression = &mutation.expression;
            let site = Some(policy.site(expression));
            match self.patch(invocation, mutation, result, &inputs) {
                Ok(changes) => {
                    self.has_mutated = true;
                    self.dispatch.set_object(self.subject.value());
                    let (author, binding) = (policy.name.clone(), Some(binding.name.clone()));
                    self.subject.record(Mutation { author, binding, rule: site, changes });
                }
                Err(Failure::Unknown(why)) => {
                    self.dispatch.misconfigured(policy, Some(binding), why);
                    self.dispatch.unknown(policy, why);
                }
                Err(Failure::Invalid(_)) if policy.ignores_errors => {}
                Err(Failure::Invalid(message)) => {
                    let violation = Violation::invalid(0, message, Some(expression));
                    self.dispatch.deny(policy, Some(binding), &violation);
                }
                Err(Failure::Internal(message)) => {
                    let cause = Cause { rule: site, ..internal_error(message) };
                    return Err(Halt::Refused(cause.into()));
                }
                Err(Failure::Refused(cause)) => return Err(Halt::Refused(cause)),
                // The caller asks the meter why.
                Err(Failure::Stopped) => return Err(Halt::Interrupted),
            }
        }
        Ok(())
    }

    fn patch(
        &mut self,
        invocation: Invocation<'a>,
        mutation: &policy::Mutation,
        result: Value<'a>,
        inputs: &Inputs<'a>,
    ) -> Result<Vec<kcel_status::Change>, Failure> {
        let (request, arena) = (self.dispatch.request, self.dispatch.cx.arena());
        let converter = Converter::new(self.origins, inputs, self.catalogue.release(), arena);
        let patch = match mutation.patch_type {
            PatchType::Apply => Patch::Apply(converter.apply_configuration(result)?),
            PatchType::Json => Patch::Json(converter.json_patch(result, &mutation.expression)?),
        };
        let kind = request.kind_for(invocation.resource);
        let version = match self.dispatch.needs_renaming(kind).map_err(Failure::Unknown)? {
            true => self.catalogue.find_against(&kind.api_version(), kind.name, kind.version).ok(),
            false => None,
        };
        self.subject.patch(patch, version)
    }
}

/// What the server answers when it cannot read an object that a patch has made.
fn internal_error(message: String) -> Cause {
    const INTERNAL: Status = Status { code: 500, reason: "InternalError" };
    Cause::of_request(Reason::Denied(&INTERNAL), whole_object(), message).of_kind(Kind::Evaluation)
}
