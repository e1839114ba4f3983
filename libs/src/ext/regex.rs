//! Extracting and replacing with regular expressions.

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_runtime::{Availability, Call, Charge, Cost, Failed, Library, Outcome, Overload};
use kcel_value::Type::{self, Int, String};
use kcel_value::Value;

use crate::kubernetes::regex::{Search, prepared, with_computed_pattern};
use crate::re2::Pattern;
use crate::{cost, go};

pub(crate) fn library() -> Library {
    let declare = |name: &str, params: &[Type], result| {
        let id = format!("regex_{name}_{}", params.len());
        Overload::global(&format!("regex.{name}"), &id, params, result)
    };
    let texts = [String, String];
    Library::new("Extracting and replacing", Availability::Addition)
        .doc("Patterns are those of `matches`.")
        .with([
            searching(declare("extract", &texts, Type::optional(String)), extract)
                .cost(search_and_result(0, |operands| Bounds::up_to(operands[0].size().max)))
                .doc(
                    "The first match, or what the pattern's one group took of it. \
                     None if there is no match, or the group is empty.",
                )
                .example("regex.extract('item-A, item-B', r'item-(\\w+)')", "optional.of('A')"),
            searching(declare("extractAll", &texts, Type::list(String)), extract_all)
                .cost(search_and_result(cost::NEW_LIST, most_matches))
                .doc("Every match, or what the pattern's one group took of each, unless that is empty.")
                .example("regex.extractAll('id:1, id:23', r'id:(\\d+)')", "['1', '23']"),
            searching(declare("replace", &[String, String, String], String), replace)
                .cost(search_and_result(0, replaced_size))
                .doc(
                    "The text with every match replaced. In the replacement, `\\0` is the match, \
                     `\\1` to `\\9` are its groups, and `\\\\` is a backslash.",
                )
                .example("regex.replace('a=1', r'(\\w)=(\\d)', r'\\2=\\1')", "'1=a'"),
            searching(declare("replace", &[String, String, String, Int], String), replace)
                .cost(search_and_result(0, replaced_size))
                .doc("The same for at most that many matches; all if the number is negative.")
                .example("regex.replace('banana', 'a', 'o', 2)", "'bonona'"),
        ])
}

fn searching(overload: Overload, search: impl Search) -> Overload {
    prepared(overload.run(move |call| with_computed_pattern(call, search, "")), search)
}

/// The price of `matches`, of the call, and of the result by its size.
fn search_and_result(base: u64, result_size: fn(&[Operand<'_>]) -> Bounds) -> Cost {
    let charge = Charge::of_result(move |args, result| {
        let search = cost::match_price(cost::size(args, 0), cost::size(args, 1));
        search.saturating_add(1 + base + result.cost_size())
    });
    Cost::new(charge, move |operands| {
        let size = result_size(operands);
        // An error or an empty optional has a size of one.
        let result = Bounds::up_to(size.max.max(1));
        Estimate::sized(cost::match_bounds(operands) + Bounds::exactly(1 + base) + result, size)
    })
}

fn most_matches(operands: &[Operand<'_>]) -> Bounds {
    Bounds::up_to(operands[0].size().max.saturating_add(1))
}

/// Over all matches, a character of the replacement adds no more than the text's size and one.
fn replaced_size(operands: &[Operand<'_>]) -> Bounds {
    Bounds::up_to((operands[0].size() + most_matches(operands) * operands[2].size()).max)
}

/// Up to `limit` matches, or their groups.
fn extracted<'a>(
    call: &mut Call<'_, 'a>,
    pattern: &Pattern,
    limit: usize,
) -> Result<&'a [Value<'a>], Failed> {
    let (mut matches, group) = (pattern.matches(call.string(0)?), pattern.groups());
    if group > 1 {
        let quoted = go::Quoted(pattern.as_str());
        return Err(call
            .fail(format_args!("regular expression has more than one capturing group: {quoted}")));
    }
    let mut found = call.arena().vec(0);
    for _ in 0..limit {
        if call.metered(|meter| matches.next(meter))?.is_none() {
            break;
        }
        let text = call.metered(|meter| matches.group(group, meter))?;
        if group == 0 || !text.is_empty() {
            call.reserve_values(1)?;
            found.push(Value::string(text));
        }
    }
    Ok(found.into_bump_slice())
}

fn extract<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    Ok(extracted(call, pattern, 1)?.first().map_or(Value::NONE, Value::some))
}

fn extract_all<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    extracted(call, pattern, usize::MAX).map(Value::list)
}

fn replace<'a>(call: &mut Call<'_, 'a>, pattern: &Pattern) -> Outcome<'a> {
    let (text, replacement) = (call.string(0)?, call.string(2)?);
    let limit = if call.args.len() > 3 { call.int(3)? } else { -1 };
    let (mut matches, mut copied) = (pattern.matches(text), 0);
    let mut result = call.arena().string_builder(0);
    let mut push = |call: &mut Call<'_, 'a>, part: &str| {
        call.work(1)?;
        // The price counts code points, of up to four bytes each.
        call.afford((result.len() + part.len()) as u64 / 4)?;
        call.reserve(part.len()).map(|()| result.push_str(part))
    };
    for _ in 0..u64::try_from(limit).unwrap_or(u64::MAX) {
        if call.metered(|meter| matches.next(meter))?.is_none() {
            break;
        }
        push(call, &text[copied..matches.range().start])?;
        copied = matches.range().end;
        // As in cel-go, a bad replacement is an error only once something matches.
        let mut rest = replacement;
        while let Some((plain, escaped)) = rest.split_once('\\') {
            let group =
                group_number(escaped, replacement, pattern).map_err(|why| call.fail(why))?;
            let part =
                group.map_or(Ok("\\"), |group| call.metered(|it| matches.group(group, it)))?;
            push(call, plain)?;
            push(call, part)?;
            rest = &escaped[1..];
        }
        push(call, rest)?;
    }
    push(call, &text[copied..])?;
    Ok(Value::string(result.into_bump_str()))
}

/// What follows a backslash in `replacement`: a group, or `None` for a second backslash.
fn group_number(
    escaped: &str,
    replacement: &str,
    pattern: &Pattern,
) -> Result<Option<u32>, std::string::String> {
    let invalid = |why| format!("invalid replacement string: '{replacement}' \\ {why}");
    let (next, groups) = (escaped.chars().next(), pattern.groups());
    match next.ok_or_else(|| invalid("not allowed at end"))?.to_digit(10) {
        None if next == Some('\\') => Ok(None),
        None => Err(invalid("must be followed by a digit or \\")),
        Some(group) if group > groups => Err(format!(
            "replacement string references group {group} but regex has only {groups} group(s)"
        )),
        group => Ok(group),
    }
}
