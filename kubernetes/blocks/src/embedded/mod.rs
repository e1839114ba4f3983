//! CEL that is written inside an object, compiled as the server compiles it on a write.

pub mod admission;
mod device;

use std::sync::OnceLock;

use kcel_checker::{Checked, estimate};
use kcel_parser::Issues;
use kcel_runtime::{Environment, Program};
use kcel_status::{Behaviour, Cause, Path, Reason, Shown};
use kcel_value::{Release, Stop, Type};

use crate::keywords::Subject;

/// The work of compiling an expression, and of each of its bytes.
const STEPS_AN_EXPRESSION: u64 = 2000;
const STEPS_A_BYTE: u64 = 100;

/// Why the server does not take an expression.
pub enum Refusal {
    Uncompiled(Issues),
    /// What its result must be, and the wrong type that it has.
    Mistyped(String, Type),
    /// The same for a device selector, as the whole message.
    NoSelector(String),
    Unplanned(String),
    TooCostly,
}

impl Refusal {
    pub fn cause(&self, path: Path, text: &str, release: Release) -> Cause {
        match self {
            Self::Uncompiled(issues) => {
                Cause::invalid(path, text, format!("compilation failed: {issues}"))
            }
            Self::Mistyped(claim, found) if Behaviour::of(release).names_found_type => {
                Cause::invalid(path, text, format!("{claim} but got {}", runtime_name(found)))
            }
            Self::Mistyped(detail, _) | Self::NoSelector(detail) => {
                Cause::invalid(path, text, detail.as_str())
            }
            Self::Unplanned(detail) => {
                Cause::new(Reason::Internal, path, Shown::Nothing, detail.as_str())
            }
            Self::TooCostly => Cause::forbidden(path, "too complex, exceeds cost limit"),
        }
    }
}

/// Compiles for admission. The result must be exactly one of `wanted`, if there are any: `dyn` does
/// not do.
pub fn compile(
    environment: &Environment,
    text: &str,
    wanted: &[Type],
) -> Result<(Checked, Program), Refusal> {
    let checked = environment.check(text).map_err(Refusal::Uncompiled)?;
    let found = checked.result_type();
    if !wanted.is_empty() && !wanted.iter().any(|one| one.is_exactly(found)) {
        let names = Vec::from_iter(wanted.iter().map(runtime_name)).join(" ");
        let wanted = if wanted.len() == 1 { names } else { format!("one of [{names}]") };
        return Err(Refusal::Mistyped(format!("must evaluate to {wanted}"), found.clone()));
    }
    let program = plan(environment, &checked)?;
    Ok((checked, program))
}

fn compile_selector(environment: &Environment, text: &str) -> Result<(), Refusal> {
    let checked = environment.check(text).map_err(Refusal::Uncompiled)?;
    if !matches!(checked.result_type(), Type::Bool | Type::Any) {
        let found = runtime_name(checked.result_type());
        let detail = format!("must evaluate to bool or the unknown type, not {found}");
        return Err(Refusal::NoSelector(detail));
    }
    plan(environment, &checked)?;
    let is_affordable = estimate(&checked, &device::Sizes).max <= device::MAX_COST;
    if is_affordable { Ok(()) } else { Err(Refusal::TooCostly) }
}

fn plan(environment: &Environment, checked: &Checked) -> Result<Program, Refusal> {
    environment.plan(checked).map_err(|error| Refusal::Unplanned(error.to_string()))
}

/// As cel-go's `Type.String` writes it, which is not as its checker does.
fn runtime_name(of: &Type) -> String {
    match of {
        Type::Any => "google.protobuf.Any".to_owned(),
        Type::Null => "null_type".to_owned(),
        Type::Duration => "google.protobuf.Duration".to_owned(),
        Type::Timestamp => "google.protobuf.Timestamp".to_owned(),
        Type::List(item) => format!("list({})", runtime_name(item)),
        Type::Map(types) => format!("map({}, {})", runtime_name(&types.0), runtime_name(&types.1)),
        Type::Optional(inner) => format!("optional_type({})", runtime_name(inner)),
        Type::Type(Some(inner)) => format!("type({})", runtime_name(inner)),
        other => other.to_string(),
    }
}

/// What an expression is for, which decides its variables and its result.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    MatchCondition,
    DeviceSelector,
}

/// The keyword `expression`.
pub struct ExpressionCheck {
    purpose: Purpose,
    release: Release,
    for_new: OnceLock<Environment>,
    for_stored: OnceLock<Environment>,
}

impl ExpressionCheck {
    pub fn new(purpose: Purpose, release: Release) -> Self {
        Self { purpose, release, for_new: OnceLock::new(), for_stored: OnceLock::new() }
    }

    /// An expression that was stored may use the libraries that are new in this release.
    pub fn judge(&self, text: &str, subject: Subject<'_, '_>) -> Result<Option<Cause>, Stop> {
        let compiled = match self.purpose {
            Purpose::MatchCondition => text.trim(),
            Purpose::DeviceSelector => text,
        };
        let refusal = |cache: &OnceLock<_>, libraries: fn(Release, bool) -> Environment| {
            subject.meter.spend(STEPS_AN_EXPRESSION + STEPS_A_BYTE * text.len() as u64)?;
            let environment = cache.get_or_init(|| self.declare(libraries(self.release, false)));
            Ok(match self.purpose {
                Purpose::MatchCondition => compile(environment, compiled, &[Type::Bool]).err(),
                Purpose::DeviceSelector => compile_selector(environment, compiled).err(),
            })
        };
        let refusal = match refusal(&self.for_new, kcel_libs::environment_for_new_rules)? {
            Some(_) if (subject.was_stored)()? => {
                refusal(&self.for_stored, kcel_libs::environment)?
            }
            refusal => refusal,
        };
        Ok(refusal.map(|refusal| refusal.cause((subject.at)(), compiled, self.release)))
    }

    fn declare(&self, libraries: Environment) -> Environment {
        match self.purpose {
            Purpose::MatchCondition => admission::Scope::new(false).environment(&libraries),
            Purpose::DeviceSelector => device::environment(libraries, self.release),
        }
    }
}
