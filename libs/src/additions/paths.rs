//! Functions on slash-separated paths.

use std::borrow::Cow;

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::{Type, Value};

use crate::cost::PER_CHARACTER;
use crate::kubernetes::string;
use crate::path;

fn reading(characters: Bounds) -> Bounds {
    Bounds::ONE + characters.scale(PER_CHARACTER)
}

fn total_size(values: &[Value<'_>]) -> u64 {
    values.iter().map(|value| value.cost_size()).sum()
}

fn cost(result_size: fn(Bounds) -> Option<Bounds>) -> Cost {
    let charge = Charge::of_arguments(|args| reading(Bounds::exactly(total_size(args))).max);
    Cost::new(charge, move |operands| {
        let size =
            operands.iter().map(Operand::size).fold(Bounds::ZERO, |total, size| total + size);
        Estimate { cost: reading(size), result_size: result_size(size) }
    })
}

fn declare(name: &str, params: impl Into<Vec<Type>>, result: Type) -> Overload {
    Overload::global(&format!("path.{name}"), &format!("path_{name}"), params, result)
}

fn predicate(name: &str, test: fn(&str) -> bool) -> Overload {
    declare(name, [Type::String], Type::Bool)
        .run(move |call| Ok(Value::bool(test(call.string(0)?))))
        .cost(cost(|_| None))
}

/// The result is no longer than the argument, but for the `.` of an empty one.
fn derivation(name: &str, derive: fn(&str) -> Cow<'_, str>) -> Overload {
    declare(name, [Type::String], Type::String)
        .run(move |call| {
            let derived = derive(call.string(0)?);
            string(call, derived)
        })
        .cost(cost(|size| Some(Bounds::up_to(size.max.max(1)))))
}

fn join<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let parts = call.items(0)?;
    if let Some(&other) = parts.iter().find(|part| part.as_str().is_none()) {
        call.read(other)?;
        return Err(call.fail(format_args!("path.join takes strings, not {}", other.type_name())));
    }
    call.new_string(&path::join(parts.iter().filter_map(|part| part.as_str())))
}

/// Each part counts with a slash.
fn join_cost() -> Cost {
    let charge = Charge::of_arguments(|args| {
        let parts = args[0].as_items().unwrap_or_default();
        reading(Bounds::exactly(total_size(parts) + parts.len() as u64)).max
    });
    Cost::new(charge, |operands| {
        let size = operands[0].size() * (operands[0].best_item_size() + Bounds::ONE);
        Estimate::sized(reading(Bounds::up_to(size.max)), Bounds::up_to(size.max))
    })
}

pub(super) fn library() -> Library {
    Library::new("Paths", Availability::Addition)
        .doc("Slash-separated paths, as Go's package `path` has them. Only the text counts.")
        .with([
            derivation("clean", path::clean)
                .doc("The shortest path with the same meaning; `.` for an empty one.")
                .example("path.clean('/a//b/../c/')", "'/a/c'"),
            predicate("isClean", path::is_clean)
                .doc("Whether `path.clean` leaves it as it is.")
                .example("path.isClean('/a/')", "false"),
            predicate("isAbs", path::is_absolute)
                .doc("Whether it starts with a slash.")
                .example("path.isAbs('/etc')", "true"),
            derivation("base", |text| path::base(text).into())
                .doc("The last segment.")
                .example("path.base('/etc/app.conf')", "'app.conf'"),
            derivation("dir", path::dir)
                .doc("All before the last slash, cleaned.")
                .example("path.dir('/etc/app.conf')", "'/etc'"),
            derivation("ext", |text| path::extension(text).into())
                .doc("The last segment from its last dot on, or `''`.")
                .example("path.ext('a.tar.gz')", "'.gz'"),
            declare("join", [Type::list(Type::String)], Type::String)
                .run(join)
                .cost(join_cost())
                .doc("The parts that are not empty, joined and cleaned.")
                .example("path.join(['/var', '', 'lib/'])", "'/var/lib'"),
            predicate("hasBacksteps", path::has_backsteps)
                .doc("Whether a segment is `..`.")
                .example("path.hasBacksteps('a/../b')", "true"),
            declare("isWithin", [Type::String, Type::String], Type::Bool)
                .run(|call| Ok(Value::bool(path::is_within(call.string(0)?, call.string(1)?))))
                .cost(cost(|_| None))
                .doc(
                    "Whether the first path is the second or lies below it, once both are cleaned.",
                )
                .example("path.isWithin('/var/../etc', '/var')", "false"),
        ])
}
