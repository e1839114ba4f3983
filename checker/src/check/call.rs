//! Finding a call's function, and the overloads that fit.

use kcel_parser::{Call, ExprId, MacroDefinition, operators};
use kcel_value::Type;

use super::{Checker, help, mismatch, undeclared};
use crate::signature::comma_separated;
use crate::types::is_number;
use crate::{Signature, SignatureIndex};

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, id: ExprId, call: &mut Call) -> Type {
        if let (operators::OPTIONAL_SELECT, [operand, field]) =
            (call.function.as_str(), &mut call.args[..])
        {
            self.expr(operand);
            self.expr(field);
            return self.select(id, operand, field.as_str().unwrap_or_default(), true);
        }
        let unavailable = usize::from(self.is_unavailable(call));
        self.unavailable_calls += unavailable;
        // The order shows in errors, through the numbers of type variables.
        for arg in &mut call.args {
            self.expr(arg);
        }
        let overloads = self.resolve_function(call);
        if let Some(target) = &mut call.target {
            self.expr(target);
        }
        self.unavailable_calls -= unavailable;
        self.apply(id, call, overloads)
    }

    fn is_unavailable(&self, call: &Call) -> bool {
        call.target.is_some()
            && (MacroDefinition::matching(call).is_some()
                || self.declarations.overloads(&call.function).is_empty()
                    && help::unavailable(self.declarations, call).is_some())
    }

    /// Gives the call its function's full name; if its target was a namespace, takes that away.
    fn resolve_function(&mut self, call: &mut Call) -> &'a [SignatureIndex] {
        if let Some(target) = &call.target
            && let Some(namespace) = target.qualified_name()
            && let Some((full_name, overloads)) =
                self.find_function(&format!("{namespace}.{}", call.function))
            && !self.yields_to_variable(&namespace, call)
        {
            call.target = None;
            full_name.clone_into(&mut call.function);
            return overloads;
        }
        let Some((full_name, overloads)) = self.find_function(&call.function) else { return &[] };
        if full_name != call.function {
            full_name.clone_into(&mut call.function);
        }
        overloads
    }

    fn find_function(&self, name: &str) -> Option<(&'a str, &'a [SignatureIndex])> {
        let functions = &self.declarations.shared.functions;
        let (name, overloads) =
            self.declarations.resolve(name, |name| functions.get_key_value(name))?;
        Some((name, overloads))
    }

    /// Whether `call` is well typed as a member call on a variable, and its namespace allows that.
    fn yields_to_variable(&mut self, namespace: &str, call: &Call) -> bool {
        let shared = &self.declarations.shared;
        let receiver =
            self.lookup(namespace).filter(|_| shared.yielding_namespaces.contains(namespace));
        let Some(receiver) = receiver.cloned() else { return false };
        let operands: Vec<Type> =
            [receiver].into_iter().chain(call.args.iter().map(|arg| self.type_of(arg))).collect();
        self.declarations.overloads(&call.function).iter().any(|&index| {
            let signature = &shared.signatures[index];
            let instance = self.inference.instantiate(&shared.type_parameters[index]);
            signature.member
                && self.inference.unify_all(&operands, &signature.params, instance, false)
        })
    }

    /// The type of a call whose operands have been checked.
    fn apply(&mut self, id: ExprId, call: &Call, overloads: &[SignatureIndex]) -> Type {
        let declarations = self.declarations;
        if overloads.is_empty() {
            let operands = self.reported_operands(call);
            return self.report(id, || {
                (
                    undeclared(declarations, &call.function),
                    help::undeclared_function(declarations, call, &operands),
                )
            });
        }
        let first = self.candidates.len();
        let result = match call.function.as_str() {
            operators::AND | operators::OR => self.logical(call, overloads),
            _ => self.choose_overloads(id, call, overloads),
        };
        self.candidate_ranges[id.index()] = first..self.candidates.len();
        result
    }

    /// The types of a call's operands, as errors show them.
    fn reported_operands(&mut self, call: &Call) -> Vec<Type> {
        call.operands()
            .map(|operand| self.inference.finish(&self.types[operand.id.index()]))
            .collect()
    }

    /// `&&` and `||` blame each operand, not the call.
    fn logical(&mut self, call: &Call, overloads: &[SignatureIndex]) -> Type {
        self.candidates.extend(overloads.first());
        let mut result = Type::Bool;
        for operand in &call.args {
            let found = self.type_of(operand);
            if !self.inference.unify(&found, &Type::Bool) {
                result = self.report(operand.id, || {
                    (mismatch(&Type::Bool, &found), help::not_a_bool(&found))
                });
            }
        }
        result
    }

    /// Every overload that fits is a candidate, and what it binds stays bound for the next one.
    fn choose_overloads(&mut self, id: ExprId, call: &Call, overloads: &[SignatureIndex]) -> Type {
        let declarations = self.declarations;
        let member = call.target.is_some();
        let operands: Vec<Type> = call.operands().map(|operand| self.type_of(operand)).collect();
        let mut result = None;
        for &index in overloads {
            let signature = &declarations.shared.signatures[index];
            if signature.member != member
                || !declarations.options.cross_type_numeric_comparisons
                    && compares_mixed_numbers(signature)
            {
                continue;
            }
            let instance = self.inference.instantiate(&declarations.shared.type_parameters[index]);
            if self.inference.unify_all(&operands, &signature.params, &instance, true) {
                self.candidates.push(index);
                let returned = self.inference.resolve(&instance(&signature.result));
                let agrees = result.as_ref().is_none_or(|earlier| *earlier == returned);
                result = Some(if agrees { returned } else { Type::Dyn });
            }
        }
        result.unwrap_or_else(|| {
            let operands = self.reported_operands(call);
            self.report(id, || {
                (no_overload(call, &operands), help::no_overload(declarations, call, &operands))
            })
        })
    }
}

fn compares_mixed_numbers(signature: &Signature) -> bool {
    use operators::{GREATER, GREATER_EQUALS, LESS, LESS_EQUALS};
    matches!(signature.function.as_str(), LESS | LESS_EQUALS | GREATER | GREATER_EQUALS)
        && matches!(&signature.params[..], [left, right] if left != right && is_number(left) && is_number(right))
}

fn no_overload(call: &Call, operands: &[Type]) -> String {
    let applied_to = match operands {
        [receiver, args @ ..] if call.target.is_some() => {
            format!("{receiver}.({})", comma_separated(args))
        }
        _ => format!("({})", comma_separated(operands)),
    };
    format!("found no matching overload for '{}' applied to '{applied_to}'", call.function)
}
