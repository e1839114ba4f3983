//! Finding repeated items in linear time. The macros `isUniqueBy`, `duplicatesBy` and
//! `duplicateIndexesBy` are these functions on the list of keys.

use kcel_parser::Syntax;
use kcel_runtime::{Availability, Call, Library, Outcome, Overload};
use kcel_value::{Type, Value, ValueSet};

use super::items::{any_list, hashable, insert, linear};

fn is_unique<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let items = call.items(0)?;
    if ValueSet::are_plainly_distinct(items) {
        return Ok(Value::TRUE);
    }
    let mut seen = ValueSet::with_capacity(call.arena(), items.len());
    for &item in items {
        let item = hashable(call, item)?;
        if insert(call, &mut seen, item)? {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}

fn duplicates<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (mut seen, mut repeated) = (ValueSet::new(call.arena()), ValueSet::new(call.arena()));
    for &item in call.items(0)? {
        let item = hashable(call, item)?;
        if insert(call, &mut seen, item)? {
            insert(call, &mut repeated, item)?;
        }
    }
    Ok(repeated.into_list())
}

fn duplicate_indexes<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (items, mut indexes) = (call.items(0)?, call.arena().vec(0));
    if ValueSet::are_plainly_distinct(items) {
        return Ok(Value::list(&[]));
    }
    let mut seen = ValueSet::with_capacity(call.arena(), items.len());
    for (index, &item) in (0..).zip(items) {
        let item = hashable(call, item)?;
        if insert(call, &mut seen, item)? {
            indexes.push(Value::int(index));
        }
    }
    Ok(Value::list(indexes.into_bump_slice()))
}

pub(super) fn library() -> Library {
    let indexes = Type::list(Type::Int);
    Library::new("Duplicates", Availability::Addition)
        .doc("Linear in time and cost. Items are the same when `==` says so.")
        .syntax(Syntax::DUPLICATES)
        .with([
            Overload::member("isUnique", "list_is_unique", [any_list()], Type::Bool)
                .run(is_unique)
                .cost(linear(|_| None))
                .doc("Whether no item is repeated.")
                .example("['a', 'b', 'a'].isUnique()", "false"),
            Overload::member("duplicates", "list_duplicates", [any_list()], any_list())
                .run(duplicates)
                .cost(linear(|lengths| Some(lengths[0].saturating_sub(1))))
                .doc("Each repeated item once, in order of first repeat.")
                .example("[1, 2, 2, 1, 2].duplicates()", "[2, 1]"),
            Overload::member("duplicateIndexes", "list_duplicate_indexes", [any_list()], indexes)
                .run(duplicate_indexes)
                .cost(linear(|lengths| Some(lengths[0].saturating_sub(1))))
                .doc("Every index whose item came before.")
                .example("[1, 2, 2, 1, 2].duplicateIndexes()", "[2, 3, 4]"),
        ])
}
