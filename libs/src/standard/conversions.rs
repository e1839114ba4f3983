//! Conversions between types, and the names of types.

use std::fmt::Write;

use kcel_checker::{Bounds, Checked};
use kcel_parser::{Issue, Literal};
use kcel_runtime::{Availability, Call, Context, Library, Outcome, Overload, Shortcut};
use kcel_value::Type::{Bool, Bytes, Double, Duration, Dyn, Int, String, Timestamp, Uint};
use kcel_value::{Kind, Release, Type, Value, View};

use super::arithmetic::{INT_OVERFLOW, UINT_OVERFLOW};
use super::{T, id_of, time};
use crate::cost::{self, ResultSize};
use crate::go;
use crate::text::Converted;

struct Same;

impl Shortcut for Same {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        (value.kind() > Kind::Null).then_some(value)
    }
}

pub(crate) fn library(server: Release) -> Library {
    // No server can make a duration of an int, but until 1.37 the checker lets it pass.
    let int_to_duration = (server < Release::v1(37)).then_some(Int);
    let duration_sources = [Some(Duration), int_to_duration, Some(String)].into_iter().flatten();
    Library::new("Conversions", Availability::Always)
        .doc(
            "Each type's name is also a value, which `type` gives: `bool`, `bytes`, `double`, \
             `int`, `uint`, `string`, `list`, `map`, `null_type`, `type`, \
             `google.protobuf.Duration` and `google.protobuf.Timestamp`.",
        )
        .with(conversions(Bool, [Bool, String], to_bool).map(|overload| {
            overload
                .doc("Reads `true`, `True`, `TRUE`, `t`, `T` or `1`, and their opposites.")
                .example("bool('True')", "true")
        }))
        .with(conversions(Bytes, [Bytes, String], to_bytes).map(|overload| {
            overload.doc("A string's UTF-8.").example("bytes('é')", r"b'\xc3\xa9'")
        }))
        .with(conversions(Double, [Double, Int, String, Uint], to_double).map(|overload| {
            overload.doc("The nearest double.").example("double('2.5e3')", "2500.0")
        }))
        .with(conversions(Int, [Int, Double, Duration, String, Timestamp, Uint], to_int).map(
            |overload| {
                overload
                    .doc("A double's whole part, a duration's nanoseconds, or seconds since 1970.")
                    .example("int(-2.9)", "-2")
            },
        ))
        .with(conversions(Uint, [Uint, Double, Int, String], to_uint).map(|overload| {
            overload.doc("A number below zero is an error.").example("uint('42')", "42u")
        }))
        .with(
            conversions(
                String,
                [String, Bool, Bytes, Double, Duration, Int, Timestamp, Uint],
                to_string,
            )
            .map(|overload| {
                overload
                    .doc("The value as text. Bytes must be UTF-8.")
                    .example("string(duration('1m30s'))", "'90s'")
            }),
        )
        .with(conversions(Duration, duration_sources, to_duration).map(|overload| {
            overload
                .doc("Reads numbers with the units `h`, `m`, `s`, `ms`, `us` and `ns`.")
                .example("duration('1.5h')", "duration('1h30m')")
        }))
        .with(conversions(Timestamp, [Timestamp, Int, String], to_timestamp).map(|overload| {
            overload
                .doc("Reads RFC 3339, or seconds since 1970. Years run from 1 to 9999.")
                .example("timestamp('1970-01-01T01:01:00+01:00')", "timestamp(60)")
        }))
        .with([
            Overload::global("dyn", "to_dyn", [T], Dyn)
                .conversion()
                .doc("The same value, with its type left to be checked at run time.")
                .example("dyn(1) == 1.0", "true")
                .unguarded()
                .specialise(|call| call.unary(0, Same))
                .run(|call| Ok(call.arg(0))),
            Overload::global("type", "type", [T], Type::type_of(T))
                .conversion()
                .doc("The type of a value.")
                .example("type('80%')", "string")
                .unguarded()
                .run(|call| Ok(Value::type_named(call.arg(0).type_name()))),
        ])
        .validator("duration", |checked, call| {
            let help = "a duration is numbers with units, such as '1h30m'; the largest unit is h";
            validate_literal(checked, call, to_duration, help)
        })
        .validator("timestamp", |checked, call| {
            let help = "a timestamp is written as '2024-12-31T23:59:59Z', in the years 1 to 9999";
            validate_literal(checked, call, to_timestamp, help)
        })
        .type_name("bool", Bool)
        .type_name("bytes", Bytes)
        .type_name("double", Double)
        .type_name("int", Int)
        .type_name("uint", Uint)
        .type_name("string", String)
        .type_name("list", Type::list(Dyn))
        .type_name("map", Type::map(Dyn, Dyn))
        .type_name("null_type", Type::Null)
        .type_name("type", Type::Type(None))
        .type_name(DURATION, Duration)
        .type_name(TIMESTAMP, Timestamp)
}

const DURATION: &str = "google.protobuf.Duration";
const TIMESTAMP: &str = "google.protobuf.Timestamp";

enum ConversionError {
    /// The value has no counterpart in the type with this name.
    Unfit(&'static str),
    Because(&'static str),
}

/// Where a converted value is.
enum ConversionResult<'a> {
    To(Value<'a>),
    /// It is the argument's text, which has yet to be written.
    ToText,
}

type Conversion = for<'a> fn(Value<'a>) -> Result<ConversionResult<'a>, ConversionError>;

fn conversions(
    target: Type,
    sources: impl IntoIterator<Item = Type>,
    convert: Conversion,
) -> impl Iterator<Item = Overload> {
    let function = target.to_string();
    let run = match target {
        Duration => kcel_runtime::body(move |call| {
            // A text of many terms takes far longer to parse than to read.
            let length = call.arg(0).as_str().map_or(0, str::len);
            call.work(length.saturating_sub(32) as u64)?;
            run(call, convert)
        }),
        _ => kcel_runtime::body(move |call| run(call, convert)),
    };
    sources.into_iter().map(move |source| {
        let id = [id_of(&source), "to", id_of(&target)].join("_");
        let cost = match (&source, &target) {
            (String, Bytes) => cost::reading(0).result_size(|operands| {
                let size = cost::size_bounds(operands, 0);
                Bounds::new(size.min, size.max.wrapping_mul(4))
            }),
            (Bytes, String) => cost::reading(0).result_size(|operands| {
                let size = cost::size_bounds(operands, 0);
                Bounds::new(size.min / 4, size.max)
            }),
            _ => kcel_runtime::Cost::default(),
        };
        Overload::global(&function, &id, [source], target.clone())
            .conversion()
            .cost(cost)
            .body(run.clone())
    })
}

fn run<'a>(call: &mut Call<'_, 'a>, convert: Conversion) -> Outcome<'a> {
    let value = call.arg(0);
    match convert(value) {
        Ok(ConversionResult::To(converted)) => Ok(converted),
        Ok(ConversionResult::ToText) => {
            const LONGEST_SCALAR: usize = 40;
            call.reserve(LONGEST_SCALAR)?;
            let mut text = call.arena().string_builder(LONGEST_SCALAR);
            // Writing to memory cannot fail.
            let _ = write!(text, "{}", Converted(value));
            Ok(Value::string(text.into_bump_str()))
        }
        Err(ConversionError::Because(problem)) => Err(call.fail_with(problem)),
        Err(ConversionError::Unfit(target)) => Err(call.fail(format_args!(
            "type conversion error from '{}' to '{target}'",
            value.type_name()
        ))),
    }
}

/// `value` where it exists, else a refusal that names `target`.
fn fitting<'a>(
    value: Option<Value<'a>>,
    target: &'static str,
) -> Result<ConversionResult<'a>, ConversionError> {
    value.map(ConversionResult::To).ok_or(ConversionError::Unfit(target))
}

fn in_range<'a>(
    value: Option<Value<'a>>,
    problem: &'static str,
) -> Result<ConversionResult<'a>, ConversionError> {
    value.map(ConversionResult::To).ok_or(ConversionError::Because(problem))
}

fn to_bool(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    fitting(value.as_str().map_or(value.as_bool(), go::parse_bool).map(Value::bool), "bool")
}

fn to_bytes(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    fitting(value.as_str().map(str::as_bytes).or(value.as_bytes()).map(Value::bytes), "bytes")
}

fn to_double(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    let number = match value.view() {
        View::Int(number) => Some(number as f64),
        View::Uint(number) => Some(number as f64),
        View::String(text) => go::parse_float(text).ok(),
        _ => value.as_double(),
    };
    fitting(number.map(Value::double), "double")
}

fn to_int(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    let number = match value.view() {
        View::String(text) => return fitting(go::parse_int(text).ok().map(Value::int), "int"),
        // cel-go's `doubleToInt64Checked` refuses the least int too.
        View::Double(number) => (number.abs() < i64::MAX as f64).then_some(number as i64),
        View::Uint(number) => i64::try_from(number).ok(),
        View::Duration(nanoseconds) => Some(nanoseconds),
        View::Timestamp(time) => Some(time.seconds),
        _ => value.as_int(),
    };
    in_range(number.map(Value::int), INT_OVERFLOW)
}

fn to_uint(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    let number = match value.view() {
        View::String(text) => return fitting(go::parse_uint(text).ok().map(Value::uint), "uint"),
        View::Double(number) => (0.0..u64::MAX as f64).contains(&number).then_some(number as u64),
        View::Int(number) => u64::try_from(number).ok(),
        _ => value.as_uint(),
    };
    in_range(number.map(Value::uint), UINT_OVERFLOW)
}

fn to_string(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    match value.view() {
        View::String(_) => Ok(ConversionResult::To(value)),
        View::Bytes(bytes) => in_range(str::from_utf8(bytes).ok().map(Value::string), NOT_UTF8),
        _ => Ok(ConversionResult::ToText),
    }
}

pub(crate) const NOT_UTF8: &str = "invalid UTF-8 in bytes, cannot convert to string";

fn to_duration(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    let nanoseconds =
        value.as_str().map_or(value.as_duration(), |text| go::parse_duration(text).ok());
    fitting(nanoseconds.map(Value::duration), DURATION)
}

fn to_timestamp(value: Value<'_>) -> Result<ConversionResult<'_>, ConversionError> {
    let time = match value.view() {
        View::String(text) => go::parse_rfc3339(text),
        View::Int(seconds) => Some(kcel_value::Timestamp { seconds, nanos: 0, offset: 0 }),
        _ => return fitting(value.as_timestamp().map(Value::timestamp), TIMESTAMP),
    };
    let time = time.ok_or(ConversionError::Unfit(TIMESTAMP))?;
    time::within_calendar(time).map(ConversionResult::To).map_err(ConversionError::Because)
}

/// Refuses a call on a literal that does not convert.
fn validate_literal(
    checked: &Checked,
    call: &kcel_parser::Call,
    convert: Conversion,
    help: &str,
) -> Result<(), Issue> {
    let Some(argument) = call.args.first() else { return Ok(()) };
    let value = match argument.as_literal() {
        None => return Ok(()),
        Some(Literal::String(text)) => Value::string(text),
        Some(Literal::Int(number)) => Value::int(*number),
        Some(_) => Value::NULL,
    };
    convert(value).map(drop).map_err(|_| {
        checked.issue(argument, format!("invalid {} argument", call.function)).with_help(help)
    })
}
