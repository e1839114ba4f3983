//! `matches`, which is CEL's own, and Kubernetes' `find` and `findAll`.

use std::sync::Arc;

use kcel_checker::{Bounds, Checked};
use kcel_parser::{ExprKind, Issue, Literal};
use kcel_runtime::{
    Availability, Call, Cost, Failed, Instruction, Library, Outcome, Overload, PlannedCall,
    Specialised, body,
};
use kcel_value::{Kind, Release, Type, Value};

use crate::cost::{self, ResultSize};
use crate::re2::{CompileError, Pattern};

/// Before this release `matches(text, pattern)` costs one, whatever its arguments.
const GLOBAL_MATCHES_PRICED_SINCE: Release = Release::v1(37);

/// The text to search. With a constant pattern Go looks only at the receiver's native value, so an
/// optional string and the name of a type pass too.
#[inline]
fn subject<'a>(call: &mut Call<'_, 'a>) -> Result<&'a str, Failed> {
    let mut value = call.arg(0);
    while let Some(Some(inner)) = value.as_optional() {
        value = inner;
    }
    value.as_str().or_else(|| value.as_type()).ok_or_else(|| call.no_such_overload())
}

fn is_match<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let text = subject(call)?;
    call.metered(|meter| pattern.is_match(text, meter)).map(Value::bool)
}

fn find<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let text = subject(call)?;
    let found = call.metered(|meter| pattern.matches(text).next(meter))?;
    Ok(Value::string(found.unwrap_or_default()))
}

fn find_all<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let mut matches = pattern.matches(subject(call)?);
    let limit = if call.args.len() > 2 { call.int(2)? } else { -1 };
    let mut found = call.arena().vec(0);
    while found.len() < limit.try_into().unwrap_or(usize::MAX)
        && let Some(one) = call.metered(|meter| matches.next(meter))?
    {
        call.reserve_values(1)?;
        found.push(Value::string(one));
    }
    Ok(Value::list(found.into_bump_slice()))
}

pub(crate) trait Search:
    for<'a> Fn(&mut Call<'_, 'a>, &Pattern) -> Outcome<'a> + Copy + Send + Sync + 'static
{
}

impl<F> Search for F where
    F: for<'a> Fn(&mut Call<'_, 'a>, &Pattern) -> Outcome<'a> + Copy + Send + Sync + 'static
{
}

/// Has a constant pattern compiled when the program is planned.
pub(crate) fn prepared(overload: Overload, search: impl Search) -> Overload {
    overload.prepare(1, move |text| {
        let pattern = Pattern::new(text).map_err(|error| error.to_string())?;
        Ok(body(move |call| search(call, &pattern)))
    })
}

pub(crate) fn with_computed_pattern<'a>(
    call: &mut Call<'_, 'a>,
    search: impl Search,
    blame: &str,
) -> Outcome<'a> {
    let text = call.string(1)?;
    match Pattern::computed(text, call.meter()) {
        Ok(pattern) => search(call, &pattern),
        Err(CompileError::Invalid(error)) => Err(call.fail(format_args!("{blame}{error}"))),
        Err(CompileError::Stopped(stop)) => Err(call.stopped(stop)),
    }
}

fn matching(overload: Overload) -> Overload {
    let overload = overload.unguarded().run(|call| match call.arg(0).kind() {
        Kind::String => with_computed_pattern(call, is_match, ""),
        // These have methods in cel-go, and so refuse the call themselves.
        Kind::Duration | Kind::Timestamp => Err(call.no_such_overload()),
        _ => Err(call.fail_with("no such overload: matches")),
    });
    prepared(overload, is_match).doc("Whether the RE2 pattern matches anywhere in the string.")
}

/// With a constant pattern, a graph looks the text up in the pattern's table.
fn by_table(call: PlannedCall<'_>) -> Specialised {
    let test = |call: &PlannedCall<'_>| {
        let source = call.literal(1).filter(|_| !call.has_fixed_cost())?.as_str()?;
        let (pattern, size) = (Pattern::new(source).ok()?, source.chars().count() as u64);
        Some(Instruction::Test(Arc::new(move |text| {
            Some((pattern.match_by_table(text)?, cost::match_price(text.len() as u64, size)))
        })))
    };
    call.instruction(test).plain()
}

fn finding(overload: Overload, search: impl Search) -> Overload {
    let overload = overload.run(move |call| with_computed_pattern(call, search, "Illegal regex: "));
    let cost = cost::matching().result_size(|operands| Bounds::up_to(operands[0].size().max));
    prepared(overload, search).cost(cost.by_name())
}

/// cel-go's `ValidateRegexLiterals` checks the first argument, which in `matches(text, pattern)` is
/// the text.
fn validate_literal(checked: &Checked, call: &kcel_parser::Call) -> Result<(), Issue> {
    let Some(argument) = call.args.first() else { return Ok(()) };
    let ExprKind::Literal(Literal::String(text)) = &argument.kind else { return Ok(()) };
    Pattern::new(text).map(drop).map_err(|error| {
        checked.issue(argument, "invalid matches argument").with_help(error.to_string())
    })
}

pub(super) fn library(release: Release) -> Library {
    let strings = || [Type::String, Type::String];
    let limited = [Type::String, Type::String, Type::Int];
    let list = || Type::list(Type::String);
    let global_cost =
        if release >= GLOBAL_MATCHES_PRICED_SINCE { cost::matching() } else { Cost::default() };
    Library::new("Regular expressions", Availability::Always)
        .doc("Patterns have Go's RE2 syntax, in which `\\d`, `\\w`, `\\s` and `\\b` are ASCII.")
        .validator("matches", validate_literal)
        .with([
            matching(Overload::global("matches", "matches", strings(), Type::Bool))
                .cost(global_cost)
                .example("matches('v12', '^v[0-9]+$')", "true"),
            matching(Overload::member("matches", "matches_string", strings(), Type::Bool))
                .cost(cost::matching())
                .specialise(by_table)
                .example("'v12'.matches('^v[0-9]+$')", "true"),
            finding(Overload::member("find", "string_find_string", strings(), Type::String), find)
                .doc("The first match of the pattern, or `''`.")
                .example("'a1b22'.find('[0-9]+')", "'1'"),
            finding(
                Overload::member("findAll", "string_find_all_string", strings(), list()),
                find_all,
            )
            .doc("Every match of the pattern.")
            .example("'a1b22'.findAll('[0-9]+')", "['1', '22']"),
            finding(
                Overload::member("findAll", "string_find_all_string_int", limited, list()),
                find_all,
            )
            .doc("At most that many matches; all if the number is negative.")
            .example("'a1b22'.findAll('[0-9]+', 1)", "['1']"),
        ])
}
