//! `matches`, which is CEL's own, and Kubernetes' `find` and `findAll`.

use std::sync::Arc;

use kcel_checker::{Bounds, Checked};
use kcel_parser::{ExprKind, Issue, Literal};
use kcel_runtime::{Availability, Call, Cost, Failed, Library, Outcome, Overload, TextTest, body};
use kcel_value::text::LONG;
use kcel_value::{Kind, MAX_MEMORY, Release, Type, Value};

use crate::cost::{self, ResultSize};
use crate::re2::Pattern;

/// Before this release `matches(text, pattern)` costs one, whatever its arguments.
const GLOBAL_MATCHES_PRICED_SINCE: Release = Release::v1(37);

/// In bytes, of a pattern that is only known at run time.
const LONGEST_COMPUTED: usize = 1 << 20;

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
    if text.len() > LONG {
        call.work(pattern.steps_to_match(text))?;
    }
    Ok(Value::bool(pattern.is_match(text)))
}

fn find<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let text = subject(call)?;
    call.work(pattern.steps_to_find(text))?;
    Ok(Value::string(pattern.find(text).unwrap_or_default()))
}

fn find_all<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let text = subject(call)?;
    let limit = if call.args.len() > 2 { call.int(2)? } else { -1 };
    call.work(pattern.steps_to_find(text))?;
    let mut found = call.arena().vec(0);
    for one in pattern.find_all(text).take(limit.try_into().unwrap_or(usize::MAX)) {
        call.reserve_values(1)?;
        found.push(Value::string(one));
    }
    Ok(Value::list(found.into_bump_slice()))
}

trait Search:
    for<'a> Fn(&mut Call<'_, 'a>, &Pattern) -> Outcome<'a> + Copy + Send + Sync + 'static
{
}

impl<F> Search for F where
    F: for<'a> Fn(&mut Call<'_, 'a>, &Pattern) -> Outcome<'a> + Copy + Send + Sync + 'static
{
}

/// Has a constant pattern compiled when the program is planned.
fn prepared(overload: Overload, search: impl Search) -> Overload {
    overload.prepare(1, move |text| {
        let pattern = Pattern::new(text).map_err(|error| error.to_string())?;
        Ok(body(move |call| search(call, &pattern)))
    })
}

fn with_computed_pattern<'a>(
    call: &mut Call<'_, 'a>,
    search: impl Search,
    blame: &str,
) -> Outcome<'a> {
    let text = call.string(1)?;
    if text.len() > LONGEST_COMPUTED {
        // Its tree would take hundreds of bytes for each of its own.
        call.reserve(MAX_MEMORY + 1)?;
    }
    let found = Pattern::with(text, |pattern| {
        let before = pattern.bytes_built();
        let found = search(call, pattern)?;
        // Cost does not bound this: a few characters can stand for megabytes of automaton.
        call.reserve(pattern.bytes_built() - before).map(|()| found)
    });
    found.map_err(|error| call.fail(format_args!("{blame}{error}")))?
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

fn text_test(source: &str) -> Option<TextTest> {
    let (pattern, size) = (Pattern::new(source).ok()?, source.chars().count() as u64);
    Some(Arc::new(move |text| (pattern.is_match(text), cost::match_price(text.len() as u64, size))))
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
                .text_test(text_test)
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
