//! Kubernetes' quantity library.

use std::cmp::Ordering;
use std::hash::Hash;

use kcel_runtime::{Availability, Call, Context, Failed, Library, Outcome, Overload, Shortcut};
use kcel_value::{Opaque, OpaqueClass, Release, Type, Value, work};
use num_bigint::BigInt;

use super::opaque::{argument, comparisons, parsing};
use crate::cost;
use crate::quantity::{Digits, Quantity, QuantityError, Scale, is_quantity};

pub const QUANTITY_TYPE: Type = Type::Opaque(QUANTITY.name);

static QUANTITY: OpaqueClass = OpaqueClass {
    name: "kubernetes.Quantity",
    go_type: None,
    native_go_type: Some("*resource.Quantity"),
    equal: |quantity, other| {
        let other = other.as_opaque_of(quantity.class).filter(|other| !is_computed(other))?;
        Some(read(quantity) == read(other))
    },
    hash: |quantity, mut state| read(quantity).hash(&mut state),
    text: |quantity| read(quantity).map(|quantity| quantity.to_string()).unwrap_or_default(),
    size: None,
};

/// Digits that do not fit here are the value's `parts`, as bytes.
#[derive(Clone, Copy)]
struct Stored {
    narrow: i128,
    scale: Scale,
    /// `quantityAdd` and `quantitySub` return a pointer, which `Quantity.Equal` does not expect on
    /// its right: there such a value is "no such overload".
    computed: bool,
}

fn is_computed(opaque: &Opaque<'_>) -> bool {
    opaque.data::<Stored>().is_some_and(|stored| stored.computed)
}

/// The same value, but one that `==` takes on either side.
pub(crate) fn comparable<'a>(cx: &Context<'a>, value: Value<'a>) -> Value<'a> {
    let Some(opaque) = value.as_opaque_of(&QUANTITY) else { return value };
    opaque.data::<Stored>().filter(|stored| stored.computed).map_or(value, |&stored| {
        cx.arena().opaque(&QUANTITY, Stored { computed: false, ..stored }, opaque.parts)
    })
}

#[inline(always)]
fn read(opaque: &Opaque<'_>) -> Option<Quantity> {
    let stored = opaque.data::<Stored>()?;
    let wide =
        opaque.parts.as_bytes().map(|bytes| Digits::Wide(BigInt::from_signed_bytes_le(bytes)));
    Some(Quantity { digits: wide.unwrap_or(Digits::Narrow(stored.narrow)), scale: stored.scale })
}

/// Reads a quantity, and counts the work of wide digits.
pub(crate) fn quantity_of(cx: &mut Context<'_>, value: Value<'_>) -> Result<Quantity, Failed> {
    cx.work(work::of_text(value))?;
    value.as_opaque_of(&QUANTITY).and_then(read).ok_or_else(|| cx.no_such_overload())
}

#[inline(always)]
pub(crate) fn store<'a>(
    call: &mut Call<'_, 'a>,
    quantity: Result<Quantity, QuantityError>,
    computed: bool,
) -> Outcome<'a> {
    let Quantity { digits, scale } = quantity.map_err(|error| call.fail(error))?;
    let (narrow, parts) = match digits {
        Digits::Narrow(narrow) => (narrow, Value::NULL),
        Digits::Wide(wide) => {
            let bytes = wide.to_signed_bytes_le();
            call.reserve(bytes.len())?;
            (0, Value::bytes(call.arena().slice(&bytes)))
        }
    };
    Ok(call.arena().opaque(&QUANTITY, Stored { narrow, scale, computed }, parts))
}

/// `quantity`, for a text as short as those in objects.
struct Parse(Release);

impl Shortcut for Parse {
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let text = value.as_str().filter(|text| text.len() <= 16)?;
        let Ok(Quantity { digits: Digits::Narrow(narrow), scale }) = Quantity::parse(text, self.0)
        else {
            return None;
        };
        cx.pay(cost::characters(text.len() as u64));
        Some(cx.arena().opaque(&QUANTITY, Stored { narrow, scale, computed: false }, Value::NULL))
    }
}

/// Has a comparison go without a call, unless the digits are wide.
fn ordering(overload: Overload, holds: fn(Ordering) -> bool) -> Overload {
    let narrow = |value: Value<'_>| {
        let opaque = value.as_opaque_of(&QUANTITY).filter(|opaque| opaque.parts.is_null())?;
        let Stored { narrow, scale, .. } = *opaque.data()?;
        Some(Quantity { digits: Digits::Narrow(narrow), scale })
    };
    overload.specialise(move |call| {
        call.binary(move |left, right| Some(Value::bool(holds(narrow(left)?.cmp(&narrow(right)?)))))
    })
}

fn arithmetic(
    function: &str,
    id: &str,
    term: Type,
    operate: fn(&Quantity, &Quantity, Release) -> Result<Quantity, QuantityError>,
    release: Release,
) -> Overload {
    Overload::member(function, id, [QUANTITY_TYPE, term], QUANTITY_TYPE).run(move |call| {
        let term = match call.arg(1).as_int() {
            Some(number) => number.into(),
            None => argument(call, 1, read)?,
        };
        let result = operate(&argument(call, 0, read)?, &term, release);
        store(call, result, true)
    })
}

pub(super) fn library(release: Release) -> Library {
    let [less, greater, compare] = comparisons("quantity", &QUANTITY, |call| {
        Ok(argument(call, 0, read)?.cmp(&argument(call, 1, read)?))
    });
    Library::new("Quantities", Availability::since(28))
        .doc("Amounts such as `500m` and `1.5Gi`, as in resource requests.")
        .with([
            Overload::global("quantity", "string_to_quantity", [Type::String], QUANTITY_TYPE)
                .run(move |call| {
                    let parsed = Quantity::parse(call.string(0)?, release);
                    store(call, parsed, false)
                })
                .cost(parsing(1))
                .specialise(move |call| call.unary(0, Parse(release)))
                .doc("Parses a quantity.")
                .example("quantity('1Gi')", "quantity('1024Mi')"),
            Overload::global("isQuantity", "is_quantity_string", [Type::String], Type::Bool)
                .run(|call| Ok(Value::bool(is_quantity(call.string(0)?))))
                .cost(parsing(1))
                .doc("Whether the string is a quantity.")
                .example("isQuantity('1GB')", "false"),
            Overload::global("sign", "quantity_sign", [QUANTITY_TYPE], Type::Int)
                .run(|call| Ok(Value::int(argument(call, 0, read)?.sign() as i64)))
                .doc("-1, 0 or 1 as the quantity is negative, zero or positive.")
                .example("sign(quantity('-50m'))", "-1"),
            Overload::member("isInteger", "quantity_is_integer", [QUANTITY_TYPE], Type::Bool)
                .run(|call| Ok(Value::bool(argument(call, 0, read)?.as_integer().is_some())))
                .doc("Whether `asInteger` works. It goes by how the quantity was written.")
                .example(
                    "[quantity('1k').isInteger(), quantity('1000m').isInteger()]",
                    "[true, false]",
                ),
            Overload::member("asInteger", "quantity_get_int", [QUANTITY_TYPE], Type::Int)
                .run(|call| {
                    let number = argument(call, 0, read)?.as_integer().map(Value::int);
                    number.ok_or_else(|| call.fail_with("cannot convert value to integer"))
                })
                .doc("The quantity as an int; an error unless `isInteger`.")
                .example("quantity('2Ki').asInteger()", "2048"),
            Overload::member(
                "asApproximateFloat",
                "quantity_get_float",
                [QUANTITY_TYPE],
                Type::Double,
            )
            .run(|call| Ok(Value::double(argument(call, 0, read)?.as_approximate_float())))
            .doc("The quantity as a double, which may lose precision.")
            .example("quantity('500m').asApproximateFloat()", "0.5"),
            arithmetic("add", "quantity_add", QUANTITY_TYPE, Quantity::plus, release)
                .doc("The sum. Keep it on the left of `==`: on the right it is an error.")
                .example("quantity('1').add(quantity('500m'))", "quantity('1.5')"),
            arithmetic("add", "quantity_add_int", Type::Int, Quantity::plus, release)
                .doc("The sum with an int.")
                .example("quantity('1k').add(1)", "quantity('1001')"),
            arithmetic("sub", "quantity_sub", QUANTITY_TYPE, Quantity::minus, release)
                .doc("The difference. Keep it on the left of `==`: on the right it is an error.")
                .example("quantity('1Gi').sub(quantity('24Mi'))", "quantity('1000Mi')"),
            arithmetic("sub", "quantity_sub_int", Type::Int, Quantity::minus, release)
                .doc("The difference from an int.")
                .example("quantity('1k').sub(1)", "quantity('999')"),
            ordering(less, Ordering::is_lt)
                .example("quantity('1G').isLessThan(quantity('1Gi'))", "true"),
            ordering(greater, Ordering::is_gt)
                .example("quantity('1').isGreaterThan(quantity('500m'))", "true"),
            compare.example("quantity('0.2').compareTo(quantity('200m'))", "0"),
        ])
}
