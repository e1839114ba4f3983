//! Values that may be absent.

use kcel_parser::Syntax;
use kcel_parser::operators::{INDEX, OPTIONAL_INDEX};
use kcel_runtime::{Availability, Call, Context, Library, Outcome, Overload, Shortcut};
use kcel_value::Type::{Bool, Int};
use kcel_value::{Type, Value, View};

use crate::go::Printed;
use crate::standard::{K, T, V};

/// `newer` is the availability of the functions on lists, which came with a later cel-go.
pub(crate) fn library(newer: Availability) -> Library {
    Library::new("Optionals", Availability::since(28))
        .doc(
            "`a.?b` and `a[?k]` give an optional, and so does any selection after them. In a \
             literal, `[?x]` and `{?k: x}` leave out an empty optional.",
        )
        .syntax(Syntax::OPTIONAL)
        .type_name("optional_type", Type::Opaque("optional_type"))
        .with(constructors())
        .with(accessors())
        .with(indexing())
        .with(on_lists().map(|overload| overload.available(newer)))
}

fn constructors() -> [Overload; 3] {
    [
        Overload::global("optional.of", "optional_of", [T], Type::optional(T))
            .doc("An optional that holds the value.")
            .example("optional.of(1).value()", "1")
            .run(|call| Ok(call.arena().optional(Some(call.arg(0))))),
        Overload::global(
            "optional.ofNonZeroValue",
            "optional_ofNonZeroValue",
            [T],
            Type::optional(T),
        )
        .doc("An optional that holds the value, unless that is zero, false, empty or null.")
        .example("optional.ofNonZeroValue('').hasValue()", "false")
        .run(|call| Ok(call.arena().optional(Some(call.arg(0)).filter(|&value| !is_zero(value))))),
        Overload::global("optional.none", "optional_none", [], Type::optional(T))
            .doc("The empty optional.")
            .example("optional.none().hasValue()", "false")
            .run(|_| Ok(Value::NONE)),
    ]
}

fn is_zero(value: Value<'_>) -> bool {
    const START_OF_YEAR_ONE: i64 = -62_135_596_800;
    match value.view() {
        View::Null | View::Bool(false) | View::Int(0) | View::Uint(0) | View::Duration(0) => true,
        View::Double(number) => number == 0.0,
        View::Timestamp(time) => (time.seconds, time.nanos) == (START_OF_YEAR_ONE, 0),
        View::String(text) => text.is_empty(),
        View::Message => value.as_message().is_some_and(|message| message.is_empty()),
        _ => value.size() == Some(0),
    }
}

struct HasValue;

impl Shortcut for HasValue {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        Some(Value::bool(value.as_optional()?.is_some()))
    }
}

fn accessors() -> [Overload; 4] {
    let optional = || Type::optional(T);
    [
        Overload::member("hasValue", "optional_hasValue", [optional()], Bool)
            .doc("Whether it holds a value.")
            .example("{'a': 1}.?b.hasValue()", "false")
            .specialise(|call| call.unary(0, HasValue))
            .run(|call| Ok(Value::bool(call.optional(0)?.is_some()))),
        Overload::member("value", "optional_value", [optional()], T)
            .doc("The value that it holds. It is an error if there is none.")
            .example("{'a': 1}.?a.value()", "1")
            .run(|call| {
                let held = call.optional(0)?;
                let held = held.ok_or_else(|| call.fail_with("optional.none() dereference"))?;
                call.read(held)
            }),
        Overload::member("or", "optional_or_optional", [optional(), optional()], optional())
            .doc("The first that holds a value.")
            .example("optional.none().or(optional.of(2))", "optional.of(2)"),
        Overload::member("orValue", "optional_orValue_value", [optional(), T], T)
            .doc("The value that it holds, or else the argument.")
            .example("{'a': 1}.?b.orValue(0)", "0"),
    ]
}

fn indexing() -> impl Iterator<Item = Overload> {
    let index = |operator, id, operands: [Type; 2]| {
        Overload::global(operator, id, operands, Type::optional(V))
    };
    let (list, map) = (|| Type::list(V), || Type::map(K, V));
    let optional = [
        index(OPTIONAL_INDEX, "list_optindex_optional_int", [list(), Int]),
        index(OPTIONAL_INDEX, "optional_list_optindex_optional_int", [Type::optional(list()), Int]),
        index(OPTIONAL_INDEX, "map_optindex_optional_value", [map(), K]),
        index(OPTIONAL_INDEX, "optional_map_optindex_optional_value", [Type::optional(map()), K]),
    ]
    .map(|overload| {
        overload.doc("The item or value, if there is one.").example("[1, 2][?5]", "optional.none()")
    });
    let plain = [
        index(INDEX, "optional_list_index_int", [Type::optional(list()), Int]),
        index(INDEX, "optional_map_index_value", [Type::optional(map()), K]),
    ]
    .map(|overload| {
        overload
            .doc("Indexing an optional gives an optional.")
            .example("{'ports': [80]}.?ports[0]", "optional.of(80)")
    });
    optional.into_iter().chain(plain)
}

fn on_lists() -> [Overload; 4] {
    let optionals = || [Type::list(Type::optional(T))];
    [
        Overload::member("first", "list_first", [Type::list(T)], Type::optional(T))
            .doc("The first item, if there is one.")
            .example("[1, 2].first()", "optional.of(1)")
            .run(|call| Ok(call.arena().optional(call.items(0)?.first().copied()))),
        Overload::member("last", "list_last", [Type::list(T)], Type::optional(T))
            .doc("The last item, if there is one.")
            .example("[1, 2].last()", "optional.of(2)")
            .run(|call| Ok(call.arena().optional(call.items(0)?.last().copied()))),
        Overload::global("optional.unwrap", "optional_unwrap", optionals(), Type::list(T))
            .doc("The values that the optionals hold.")
            .example("optional.unwrap([optional.of(1), optional.none()])", "[1]")
            .run(unwrap),
        Overload::member("unwrapOpt", "optional_unwrapOpt", optionals(), Type::list(T))
            .doc("The same as `optional.unwrap`.")
            .example("[optional.of(1), optional.none()].unwrapOpt()", "[1]")
            .run(unwrap),
    ]
}

fn unwrap<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let items = call.items(0)?;
    call.reserve_values(items.len())?;
    let mut values = call.arena().vec(items.len());
    for &item in items {
        let held = item.as_optional();
        values.extend(
            held.ok_or_else(|| call.fail(format_args!("value {} is not optional", Printed(item))))?,
        );
    }
    Ok(Value::list(values.into_bump_slice()))
}
