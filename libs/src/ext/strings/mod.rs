//! cel-go's string functions: version 2 in Kubernetes, and `reverse` as an addition.

mod estimates;
mod positions;
mod rewriting;

use kcel_checker::Bounds;
use kcel_runtime::{Availability, Charge, Cost, Library, Overload};
use kcel_value::Type::{Int, String};
use kcel_value::{Release, Type, Value};

use super::{format, lists};
use crate::cost::{self, ResultSize};

pub(crate) fn library(server: Release) -> Library {
    Library::new("Strings", Availability::Always)
        .doc("Positions count code points, from 0.")
        .with(by_position(server))
        .with(character_by_character(server))
        .with(by_separator())
        .with([format::overload().available(Availability::since(29))])
        .validator("format", format::validate)
}

/// Kubernetes' price for a function whose result is no longer than its receiver.
fn one_pass() -> Cost {
    cost::reading(0).result_like(0).by_name()
}

fn by_position(server: Release) -> impl Iterator<Item = Overload> {
    let index_of = [
        Overload::member("indexOf", "string_index_of_string", [String, String], Int),
        Overload::member("indexOf", "string_index_of_string_int", [String, String, Int], Int),
    ]
    .map(|overload| {
        overload
            .doc("Where a part first occurs, at or after a position; -1 if it does not.")
            .example("'banana'.indexOf('an', 2)", "3")
            .cost(cost::visiting())
            .run(move |call| positions::index_of(call, server))
    });
    let last_index_of = [
        Overload::member("lastIndexOf", "string_last_index_of_string", [String, String], Int),
        Overload::member(
            "lastIndexOf",
            "string_last_index_of_string_int",
            [String, String, Int],
            Int,
        ),
    ]
    .map(|overload| {
        overload
            .doc("Where a part last occurs, at or before a position; -1 if it does not.")
            .example("'banana'.lastIndexOf('an')", "3")
            .cost(cost::visiting())
            .run(move |call| positions::last_index_of(call, server))
    });
    let substring = [
        Overload::member("substring", "string_substring_int", [String, Int], String),
        Overload::member("substring", "string_substring_int_int", [String, Int, Int], String),
    ]
    .map(|overload| {
        overload
            .doc("The part from a position to the end, or up to but not including another.")
            .example("'kubelet'.substring(0, 4)", "'kube'")
            .cost(one_pass())
            .run(positions::substring)
    });
    let char_at = Overload::member("charAt", "string_char_at_int", [String, Int], String)
        .doc("The character at a position; at the very end, the empty string.")
        .example("'añb'.charAt(1)", "'ñ'")
        .run(positions::char_at);
    std::iter::once(char_at).chain([index_of, last_index_of, substring].into_iter().flatten())
}

fn character_by_character(server: Release) -> [Overload; 5] {
    [
        Overload::member("lowerAscii", "string_lower_ascii", [String], String)
            .doc("With `A` to `Z` in lower case.")
            .example("'TCP'.lowerAscii()", "'tcp'")
            .cost(one_pass())
            .run(|call| rewriting::recase(call, u8::is_ascii_uppercase, str::make_ascii_lowercase)),
        Overload::member("upperAscii", "string_upper_ascii", [String], String)
            .doc("With `a` to `z` in upper case.")
            .example("'tcp'.upperAscii()", "'TCP'")
            .cost(one_pass())
            .run(|call| rewriting::recase(call, u8::is_ascii_lowercase, str::make_ascii_uppercase)),
        Overload::member("trim", "string_trim", [String], String)
            .doc("Without Unicode white space at either end.")
            .example(r"' a b\n'.trim()", "'a b'")
            .cost(one_pass())
            .run(|call| Ok(Value::string(call.string(0)?.trim()))),
        Overload::global("strings.quote", "strings_quote", [String], String)
            .available(Availability::since(29))
            .doc("The string in double quotes, with quotes, backslashes and line breaks escaped.")
            .example(r#"strings.quote('a"b')"#, r#"r'"a\"b"'"#)
            .cost(cost::reading(0).result_size(move |operands| {
                let size = cost::size_bounds(operands, 0);
                if server >= Release::v1(38) {
                    return size * Bounds::new(1, 2) + Bounds::exactly(2);
                }
                // cel-go's sum wraps, so an unbounded string has a result of no size.
                Bounds::new(size.min.wrapping_add(2), size.max.wrapping_mul(2).wrapping_add(2))
            }))
            .run(rewriting::quote),
        Overload::member("reverse", "string_reverse", [String], String)
            .available(Availability::Addition)
            .doc("The code points from last to first.")
            .example("'añb'.reverse()", "'bña'")
            .cost(lists::reversing(server))
            .run(rewriting::reverse),
    ]
}

fn by_separator() -> impl Iterator<Item = Overload> {
    let strings = || Type::list(String);
    let replace = [
        Overload::member(
            "replace",
            "string_replace_string_string",
            [String, String, String],
            String,
        ),
        Overload::member(
            "replace",
            "string_replace_string_string_int",
            [String, String, String, Int],
            String,
        ),
    ]
    .map(|overload| {
        overload
            .doc("With each occurrence of a part replaced, or only so many of the first.")
            .example("'a.b.c'.replace('.', '/', 1)", "'a/b.c'")
            .cost(cost::reading_times(0, 2).result_size(estimates::replaced_size).by_name())
            .run(rewriting::replace)
    });
    let split = [
        Overload::member("split", "string_split_string", [String, String], strings()),
        Overload::member("split", "string_split_string_int", [String, String, Int], strings()),
    ]
    .map(|overload| {
        overload
            .doc("The parts between separators; with a number, at most so many.")
            .example("'a=b=c'.split('=', 2)", "['a', 'b=c']")
            .cost(cost::reading_times(0, 2).result_size(estimates::part_count).by_name())
            .run(rewriting::split)
    });
    let join = [
        Overload::member("join", "list_join", [strings()], String),
        Overload::member("join", "list_join_string", [strings(), String], String),
    ]
    .map(|overload| {
        let charge = Charge::of_result(|_, joined| cost::characters(2 * joined.cost_size()));
        overload
            .doc("The strings one after another, with a separator between them.")
            .example("['a', 'b'].join(', ')", "'a, b'")
            .cost(Cost::new(charge, estimates::join).by_name())
            .run(rewriting::join)
    });
    [replace, split, join].into_iter().flatten()
}
