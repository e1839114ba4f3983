//! What the libraries that bring a type have in common.

use std::borrow::Cow;
use std::cmp::Ordering;

use kcel_runtime::{Call, Cost, Failed, Outcome, Overload};
use kcel_value::{Opaque, OpaqueClass, Type, Value};

use crate::cost;

/// The cost of parsing the first argument, which reads it `passes` times.
pub(super) fn parsing(passes: u64) -> Cost {
    cost::reading_times(0, passes).by_name()
}

/// The data of `value`, if it is of `class`.
#[inline]
pub(super) fn data_of<T: Copy + 'static>(
    value: Value<'_>,
    class: &'static OpaqueClass,
) -> Option<T> {
    value.as_opaque_of(class)?.data().copied()
}

/// Argument `index` as `read` unpacks it.
#[inline(always)]
pub(super) fn argument<'a, T>(
    call: &mut Call<'_, 'a>,
    index: usize,
    read: impl FnOnce(&Opaque<'a>) -> Option<T>,
) -> Result<T, Failed> {
    call.arg(index).as_opaque().and_then(read).ok_or_else(|| call.no_such_overload())
}

/// A string value, which is a copy only if `text` is not borrowed.
pub(crate) fn string<'a>(call: &mut Call<'_, 'a>, text: Cow<'a, str>) -> Outcome<'a> {
    match text {
        Cow::Borrowed(text) => Ok(Value::string(text)),
        Cow::Owned(text) => call.new_string(&text),
    }
}

/// Where a part lies in a text. Unlike the part itself, it stays true of a copy of the text.
#[derive(Clone, Copy)]
pub(super) struct Span(usize, usize);

impl Span {
    /// `part` is a slice of `text`, or empty.
    pub fn of(part: &str, text: &str) -> Self {
        let start = if part.is_empty() { 0 } else { part.as_ptr().addr() - text.as_ptr().addr() };
        Self(start, start + part.len())
    }

    pub fn within(self, text: &str) -> &str {
        &text[self.0..self.1]
    }
}

/// `isLessThan`, `isGreaterThan` and `compareTo`, on two values of `class`.
pub(super) fn comparisons(
    id: &str,
    class: &'static OpaqueClass,
    compare: impl Fn(&mut Call<'_, '_>) -> Result<Ordering, Failed> + Copy + Send + Sync + 'static,
) -> [Overload; 3] {
    let declare = |function, suffix, result| {
        let params = [Type::Opaque(class.name), Type::Opaque(class.name)];
        Overload::member(function, &format!("{id}_{suffix}"), params, result)
    };
    [
        declare("isLessThan", "is_less_than", Type::Bool)
            .run(move |call| Ok(Value::bool(compare(call)?.is_lt())))
            .doc("Whether it is less than the argument."),
        declare("isGreaterThan", "is_greater_than", Type::Bool)
            .run(move |call| Ok(Value::bool(compare(call)?.is_gt())))
            .doc("Whether it is greater than the argument."),
        declare("compareTo", "compare_to", Type::Int)
            .run(move |call| Ok(Value::int(compare(call)? as i64)))
            .doc("-1, 0 or 1 as it is less than, equal to or greater than the argument."),
    ]
}
