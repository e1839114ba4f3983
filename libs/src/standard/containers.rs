//! Indexing, `in` and `size`.

use kcel_checker::Estimate;
use kcel_parser::operators::{IN, INDEX};
use kcel_runtime::{
    Call, Charge, Context, Cost, Failed, Field, Instruction, Outcome, Overload, PlannedCall,
    Shortcut, Specialised, body,
};
use kcel_value::Type::{Bool, Bytes, Int, String};
use kcel_value::{Equality, Kind, Type, Value, View, text, work};

use super::{K, T, V, id_of, unsupported};
use crate::cost;

pub(super) fn operators() -> [Overload; 4] {
    let scan = Cost::new(Charge::of_arguments(|args| cost::size(args, 1)), |operands| {
        Estimate::new(cost::size_bounds(operands, 1).scale(1.0))
    });
    [
        Overload::global(INDEX, "index_list", [Type::list(T), Int], T)
            .doc("The item at an index, counted from 0. One out of range is an error.")
            .example("['a', 'b'][1]", "'b'"),
        Overload::global(INDEX, "index_map", [Type::map(K, V), K], V)
            .doc("The value under a key. A missing key is an error.")
            .example("{'app': 'shop'}['app']", "'shop'"),
        Overload::global(IN, "in_list", [T, Type::list(T)], Bool)
            .doc("Whether the list has an equal item.")
            .example("'TCP' in ['TCP', 'UDP']", "true")
            .cost(scan)
            .unguarded()
            .specialise(key_in_map)
            .run(is_in),
        Overload::global(IN, "in_map", [K, Type::map(K, V)], Bool)
            .doc("Whether the map has the key.")
            .example("'app' in {'app': 'shop'}", "true")
            .unguarded()
            .specialise(key_in_map)
            .run(is_in),
    ]
}

fn is_in<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let wanted = call.arg(0);
    match call.arg(1).view() {
        View::List(list) => list_contains(call, list.items, wanted)?
            .map(Value::bool)
            .map_err(|why| call.fail_with(why)),
        // The server converts the value that it finds, so a wrongly typed one is an error.
        View::Map(map) => {
            let found = call.metered(|meter| map.get(wanted, meter))?;
            found.map_or(Ok(Value::FALSE), |found| call.read(found).map(|_| Value::TRUE))
        }
        // As `has`, since a graph makes one test of both.
        _ if let Some((message, name)) = call.arg(1).as_message().zip(wanted.as_str())
            && message.get(name).is_some() =>
        {
            Ok(Value::bool(message.field(name).is_some()))
        }
        _ => Err(call.no_such_overload()),
    }
}

/// A call that checking left open may be on a map too.
fn key_in_map(call: PlannedCall<'_>) -> Specialised {
    if !call.has_fixed_cost() {
        return call.plain();
    }
    let call = call.instruction(|_| Some(Instruction::KeyOf));
    match call.literal(0).and_then(Value::as_str).map(Field::new) {
        Some(key) => call.unary(1, HasKey(key)),
        None => call.binary(has_entry),
    }
}

/// `'key' in map`.
struct HasKey(Field);

impl Shortcut for HasKey {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_map()?;
        // A wrongly typed value is left for the body to judge.
        self.0.find(cx, value).ok().map(|found| Value::bool(found.is_some()))
    }
}

/// `key in map`.
#[inline]
fn has_entry(key: Value<'_>, map: Value<'_>) -> Option<Value<'static>> {
    let found = map.as_map()?.get_string(key.as_str().filter(|key| key.len() <= text::LONG)?);
    // A wrongly typed value is left for the body to judge.
    found.is_none_or(|value| value.kind() >= Kind::Null).then_some(Value::bool(found.is_some()))
}

/// Whether an item equals `wanted`. If none does, an item that could not be compared is an error.
#[inline]
pub(crate) fn list_contains<'a>(
    cx: &mut Context<'a>,
    items: &[Value<'a>],
    wanted: Value<'a>,
) -> Result<Result<bool, &'a str>, Failed> {
    let (short, mut otherwise) =
        (wanted.as_str().filter(|text| text.len() <= text::LONG), Ok(false));
    for (passed, &item) in (0..).zip(items) {
        let equality = match (short, item.as_str()) {
            (Some(wanted), Some(item)) => text::same(wanted.as_bytes(), item.as_bytes()).into(),
            _ if (wanted.kind(), item.kind()) == (Kind::Int, Kind::Int) => {
                wanted.is_identical(item).into()
            }
            _ => cx.metered(|meter| wanted.equality(item, meter))?,
        };
        match equality {
            Equality::Equal => return cx.work(passed).map(|()| Ok(true)),
            Equality::Invalid(problem) => otherwise = otherwise.and(Err(problem)),
            Equality::Different | Equality::Undefined => {}
        }
    }
    cx.work(items.len() as u64).map(|()| otherwise)
}

/// The first of the indexes that passes a test that can fail.
#[inline]
pub(crate) fn first_where(
    mut indexes: impl Iterator<Item = usize>,
    mut test: impl FnMut(usize) -> Result<bool, Failed>,
) -> Result<Option<usize>, Failed> {
    indexes.find_map(|at| test(at).map(|passes| passes.then_some(at)).transpose()).transpose()
}

pub(super) fn sizes() -> impl Iterator<Item = Overload> {
    let size = body(|call| match call.arg(0).size() {
        Some(size) => Ok(Value::int(size as i64)),
        None => Err(unsupported(call, "size")),
    });
    let declarations =
        [Bytes, Type::list(T), Type::map(K, V), String].into_iter().flat_map(|sized| {
            let name = id_of(&sized);
            [
                Overload::global("size", &["size", name].join("_"), [sized.clone()], Int),
                Overload::member("size", &[name, "size"].join("_"), [sized], Int),
            ]
        });
    declarations.map(move |overload| {
        overload
            .doc("The number of bytes, items, entries or code points.")
            .example("size('añb')", "3")
            .unguarded()
            .specialise(|call| call.instruction(|_| Some(Instruction::Length)).unary(0, Size))
            .body(size.clone())
    })
}

struct Size;

impl Shortcut for Size {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let size = value.as_items().map(<[_]>::len).or_else(|| {
            value.as_str()?;
            cx.meter().count(work::of_measuring(value));
            Some(value.code_points())
        })?;
        Some(Value::int(size as i64))
    }
}
