//! `kcel export --marker`: one rule as a kubebuilder marker.

use std::io::Write;

use kcel::{Environment, Scope, Type, Validator};
use kcel_report::failure::{Exit, Failure, error};
use kcel_report::to_stderr;
use serde_json::json;

use super::eval::marked;

/// With a `field`, `self` has the type of that in the validator's only kind.
pub fn print(
    rule: &str,
    field: Option<&str>,
    message: Option<&str>,
    validator: &Validator,
) -> Result<Exit, Failure> {
    let methods = ["hasValue", "value", "orValue", "or", "optMap", "optFlatMap"];
    let is_optional = methods.iter().any(|name| rule.contains(&format!("oldSelf.{name}(")));
    let scope = |extensions| -> Result<Option<Scope<'_>>, Failure> {
        let scope = field.map(|field| scope_at(field, validator)).transpose()?;
        Ok(scope.map(|it| it.with_extensions(extensions).with_optional_old_self(is_optional)))
    };
    let old = if is_optional { Type::optional(Type::DYN) } else { Type::DYN };
    let untyped = Environment::new(validator.release())
        .with_variable("self", Type::DYN)
        .with_variable("oldSelf", old);
    let environment = |scope: Option<&Scope<'_>>| scope.map_or(untyped.clone(), Scope::environment);
    let (written, scope) = (environment(scope(true)?.as_ref()), scope(false)?);
    let stock = written.stock_form(rule, validator.release()).map_err(|it| marked(rule, &it));
    let compile = |stock: String| {
        environment(scope.as_ref()).compile(&stock).map_err(|it| marked(&stock, &it))
    };
    let program = match stock.and_then(compile) {
        Ok(program) => program,
        Err(refusal) => {
            anstream::eprintln!("{refusal}");
            return Ok(Exit::Failed);
        }
    };
    let (result, estimate) = (program.result_type(), *program.estimated_cost().end());
    let is_over = |it: &Scope<'_>| estimate.saturating_mul(it.cardinality()) > it.estimate_limit();
    let fault = if result != Type::BOOL && (result != Type::DYN || scope.is_some()) {
        Some(format!("a rule must give a bool, and this gives {result}"))
    } else {
        scope.as_ref().filter(|it| is_over(it)).map(|_| {
            let help = "put the rule into the CRD and export that, for the bounds that would fit or a policy in its place";
            format!("its stock form is over a CRD's budget here: {help}")
        })
    };
    if let Some(fault) = fault {
        to_stderr(&error(fault));
        return Ok(Exit::Failed);
    }
    let written = format!("failed rule: {}", Vec::from_iter(rule.split_whitespace()).join(" "));
    // JSON's escapes are among Go's.
    let (stock, message) = (json!(program.source()), json!(message.unwrap_or(&written)));
    let optional = if is_optional { ",optionalOldSelf=true" } else { "" };
    writeln!(
        std::io::stdout(),
        "// +kubebuilder:validation:XValidation:rule={stock},message={message}{optional}"
    )?;
    Ok(Exit::Passed)
}

fn scope_at<'v>(field: &str, validator: &'v Validator) -> Result<Scope<'v>, Failure> {
    let kinds = validator.kinds();
    match kinds.first().filter(|(_, kind)| kinds.iter().all(|(_, other)| other == kind)) {
        Some((api_version, kind)) => {
            validator.scope(api_version, kind, field).map_err(|why| Failure::new(why.to_string()))
        }
        None => Err(Failure::new("a marker is for one kind: give only its CRD")),
    }
}
