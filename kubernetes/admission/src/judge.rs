//! Runs the validating policies that match a request, and applies their bindings' actions.

use kcel_status::{Finding, Verdict, marshal};
use kcel_value::{Arena, Constant, Value};

use crate::attributes::{Attributes, Qualified};
use crate::binding::Binding;
use crate::dispatch::{Dispatch, MOST_VIOLATIONS, site_of};
use crate::outcome::whole_object;
use crate::params::Params;
use crate::policies::{Entry, Policies};
use crate::policy::{Evaluation, Input, Interrupted, Policy, Violation};

/// The audit annotation that lists the validations that failed.
pub const FAILURE_ANNOTATION: &str = "validation.policy.admission.k8s.io/validation_failure";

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
        let mut dispatch = Dispatch::new(self, request, arena);
        let run = dispatch.candidates().try_for_each(|entry| dispatch.policy(entry));
        verdict.interrupted |= run.is_err();
        if !dispatch.outcome.audit_records.is_empty() {
            let records = format!("[{}]", dispatch.outcome.audit_records.join(","));
            dispatch.outcome.audit_annotations.insert(0, (FAILURE_ANNOTATION.to_owned(), records));
        }
        dispatch.outcome.add_to(verdict, request.origin)
    }
}

/// A policy's audit annotations: each key with its distinct values.
type Annotations<'a> = Vec<(&'a str, Vec<&'a str>)>;

impl<'a> Dispatch<'a, '_> {
    fn policy(&mut self, entry: &'a Entry) -> Result<(), Interrupted> {
        let Some(resource) = self.match_policy(entry) else { return Ok(()) };
        let (policy, mut annotations) = (&entry.policy, Annotations::new());
        for (binding, params) in &entry.bindings {
            self.binding(policy, binding, params, resource, &mut annotations)?;
        }
        for (key, values) in &annotations {
            self.outcome.annotate(format!("{}/{key}", policy.name), values.join(", "));
        }
        Ok(())
    }

    fn binding(
        &mut self,
        policy: &'a Policy,
        binding: &Binding,
        params: &'a Params,
        resource: Qualified<'a>,
        annotations: &mut Annotations<'a>,
    ) -> Result<(), Interrupted> {
        let (request, selected) = (self.request, self.match_binding(policy, binding, params));
        if selected.size_hint().0 == 0 {
            return Ok(());
        }
        let Some(mut inputs) = self.inputs(policy, binding, resource) else { return Ok(()) };
        let in_conditions = self.request_in_conditions(policy, &inputs, resource);
        let bytes = request.object.map_or(0, str::len) + request.old.map_or(0, str::len);
        for params in selected {
            if request.interrupt.is_some_and(|interrupt| interrupt()) {
                return Err(Interrupted);
            }
            inputs[Input::Params as usize] = params.map_or(Value::NULL, Constant::get);
            let evaluation =
                policy.evaluate(&mut self.cx, &inputs, in_conditions, bytes, request.wants)?;
            self.outcome.cost = self.outcome.cost.saturating_add(evaluation.cost);
            if !evaluation.is_empty() {
                self.explain_errors(policy, &evaluation.errors, &inputs);
                self.apply(policy, binding, evaluation, annotations);
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        policy: &Policy,
        binding: &Binding,
        mut found: Evaluation<'a>,
        annotations: &mut Annotations<'a>,
    ) {
        self.outcome.runs.append(&mut found.runs);
        let actions = &binding.spec.validation_actions;
        for violation in &found.violations {
            for action in actions {
                match action.as_str() {
                    "Deny" => self.deny(policy, Some(binding), violation),
                    "Warn" => self.outcome.warnings.push(finding(policy, binding, violation)),
                    _ => {
                        if self.outcome.audit_records.len() < binding.most_audit_records {
                            self.outcome.audit_records.push(audit_record(binding, violation));
                        }
                        // With another action, it is told of already.
                        if actions.len() == 1
                            && self.request.wants.every_violation
                            && self.outcome.audited.len() < MOST_VIOLATIONS
                        {
                            self.outcome.audited.push(finding(policy, binding, violation));
                        }
                    }
                }
            }
        }
        for refusal in &found.refusals {
            self.deny(policy, Some(binding), refusal);
        }
        for (key, value) in found.annotations.iter().copied() {
            match annotations.iter_mut().find(|(known, _)| *known == key) {
                Some((_, values)) if values.contains(&value) => {}
                Some((_, values)) => values.push(value),
                None => annotations.push((key, vec![value])),
            }
        }
    }
}

fn finding(policy: &Policy, binding: &Binding, violation: &Violation<'_>) -> Finding {
    let start = "Validation failed for ValidatingAdmissionPolicy '";
    let text = [start, &policy.name, "' with binding '", &binding.name, "': ", &violation.message]
        .concat();
    let rule = site_of(policy, violation, &text);
    Finding { kind: violation.kind, rule, ..Finding::at(whole_object(), text) }
}

/// With the fields in the server's order.
fn audit_record(binding: &Binding, violation: &Violation<'_>) -> String {
    let [message, policy, name] = [&violation.message, &binding.spec.policy_name, &binding.name]
        .map(|text| marshal(&text.as_str().into()));
    let (index, actions) =
        (violation.index, marshal(&binding.spec.validation_actions.as_slice().into()));
    format!(
        r#"{{"message":{message},"policy":{policy},"binding":{name},"expressionIndex":{index},"validationActions":{actions}}}"#
    )
}
