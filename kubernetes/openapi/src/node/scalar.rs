//! The keywords that judge one string or number, as predicates that the decoder and the
//! error walk share.

use kcel_libs::go::Float;
use kcel_libs::re2::Pattern;
use kcel_status::marshal;
use kcel_value::{Arena, Constant, Meter, Stop, Value, View, from_json, text, work};
use serde_json::Value as Json;

use super::Count;
use crate::correlate::identical;
use crate::formats::Format;
use crate::model::Schema;

/// Up to this many strings, comparing each beats a binary search.
const SCANNED_STRINGS: usize = 16;

/// `enum`.
pub struct Allowed {
    /// Sorted.
    strings: Box<[Box<str>]>,
    others: Box<[Constant]>,
    /// The work of comparing a value with all the others.
    steps: u64,
    /// As the message lists them.
    pub spelt: Vec<String>,
    pub advisory: bool,
}

impl Allowed {
    pub fn of(values: &[Json], advisory: bool) -> Option<Self> {
        let constant = |value: &Json| Constant::new(from_json(value, &Arena::new()));
        let mut strings: Box<[Box<str>]> =
            values.iter().filter_map(Json::as_str).map(Box::from).collect();
        strings.sort_unstable();
        let others = || values.iter().filter(|value| !value.is_string());
        (!values.is_empty()).then(|| Self {
            strings,
            others: others().map(constant).collect(),
            steps: others().map(|value| 1 + work::of_bytes(marshal(value).len())).sum(),
            spelt: values
                .iter()
                .map(|value| value.as_str().map_or_else(|| marshal(value), str::to_owned))
                .collect(),
            advisory,
        })
    }

    #[inline]
    pub fn has_string(&self, value: &str) -> bool {
        if self.strings.len() > SCANNED_STRINGS {
            return self.strings.binary_search_by(|one| (**one).cmp(value)).is_ok();
        }
        self.strings.iter().any(|one| text::same(one.as_bytes(), value.as_bytes()))
    }

    /// `basicCommonValidator` first converts the value to each entry's Go type: 1.5 is the
    /// integer 1, and 65 is the string "A". Null matches nothing.
    pub fn has(&self, value: Value<'_>, meter: &Meter<'_>) -> Result<bool, Stop> {
        meter.spend(if value.as_str().is_some() { 0 } else { self.steps })?;
        let matches = |entry: &Constant| match (value.view(), entry.get().view()) {
            (View::Int(number), View::Double(entry)) => number as f64 == entry,
            (View::Double(number), View::Int(entry)) => number as i64 == entry,
            _ => identical(value, entry.get()),
        };
        Ok(match value.view() {
            View::Null => false,
            View::String(value) => self.has_string(value),
            View::Int(number) => {
                let rune = u32::try_from(number).ok().and_then(char::from_u32);
                self.others.iter().any(matches)
                    || self.has_string(
                        rune.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]),
                    )
            }
            _ => self.others.iter().any(matches),
        })
    }
}

/// The keywords of strings.
#[derive(Default)]
pub struct Texts {
    pub length: Count,
    /// A pattern that does not compile holds what to say instead of it.
    pub pattern: Option<Result<Pattern, Box<str>>>,
    pub format: Option<Format>,
}

/// The first of its lengths and pattern that a string fails; the server reports no more.
pub enum TextFault<'n> {
    TooLong,
    TooShort,
    Mismatch(&'n str),
}

impl Texts {
    #[inline(always)]
    pub fn fault(&self, value: &str, meter: &Meter<'_>) -> Result<Option<TextFault<'_>>, Stop> {
        // A character takes one to four bytes, so most strings need no counting.
        if self.length.is_long(value.len()) || self.length.is_short(value.len().div_ceil(4)) {
            let length = text::code_points(value);
            if self.length.is_long(length) {
                return Ok(Some(TextFault::TooLong));
            } else if self.length.is_short(length) {
                return Ok(Some(TextFault::TooShort));
            }
        }
        Ok(match &self.pattern {
            None => None,
            Some(Ok(pattern)) => {
                (!pattern.is_match(value, meter)?).then(|| TextFault::Mismatch(pattern.as_str()))
            }
            Some(Err(problem)) => Some(TextFault::Mismatch(problem)),
        })
    }

    #[inline(always)]
    pub fn has_format(&self, value: &str) -> bool {
        self.format.is_none_or(|format| format.accepts(value))
    }
}

/// The type that a number must fit, from 1.36.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Unchecked,
    Int32,
    Int64,
    Float32,
}

#[derive(Clone, Copy)]
pub struct Bound {
    limit: f64,
    exclusive: bool,
}

/// The keywords of numbers.
pub struct Numbers {
    width: Width,
    multiple_of: Option<f64>,
    rounds: bool,
    minimum: Option<Bound>,
    maximum: Option<Bound>,
    /// The integers that pass, if they are a range.
    range: Option<(i64, i64)>,
}

#[derive(Clone, Copy)]
pub enum Number {
    Int(i64),
    Double(f64),
}

impl Number {
    pub fn of(value: Value<'_>) -> Option<Self> {
        value.as_int().map(Self::Int).or(value.as_double().map(Self::Double))
    }

    fn to_double(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Double(number) => number,
        }
    }

    pub fn to_json(self) -> Json {
        match self {
            Self::Int(number) => number.into(),
            Self::Double(number) => number.into(),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Int(number) => number.fmt(f),
            Self::Double(number) => Float(number).fmt(f),
        }
    }
}

pub enum NumberFault {
    /// The value, or the keyword that the server calls this, does not fit the type.
    Unfit(&'static str),
    FactorNotPositive(Number),
    NotMultiple {
        value: Number,
        factor: Number,
    },
    Beyond {
        value: Number,
        limit: Number,
        relation: &'static str,
    },
}

impl Numbers {
    pub fn of(schema: &Schema, width: Width, rounds: bool) -> Option<Box<Self>> {
        let minimum =
            schema.minimum.map(|limit| Bound { limit, exclusive: schema.exclusive_minimum });
        let maximum =
            schema.maximum.map(|limit| Bound { limit, exclusive: schema.exclusive_maximum });
        let multiple_of = schema.multiple_of;
        if minimum.is_none()
            && maximum.is_none()
            && multiple_of.is_none()
            && width == Width::Unchecked
        {
            return None;
        }
        let mut numbers = Self { width, multiple_of, rounds, minimum, maximum, range: None };
        numbers.range = numbers.passing_range();
        Some(Box::new(numbers))
    }

    /// Without a factor, what lies between two passing integers passes.
    fn passing_range(&self) -> Option<(i64, i64)> {
        let end = |bound: Option<Bound>, step: i64, widest: i32| {
            bound.map_or(i64::from(widest), |bound| {
                (bound.limit as i64).saturating_add(step * i64::from(bound.exclusive))
            })
        };
        let (least, most) = (end(self.minimum, 1, i32::MIN), end(self.maximum, -1, i32::MAX));
        let passes = |number| self.passes(Number::Int(number));
        (self.multiple_of.is_none() && passes(least) && passes(most)).then_some((least, most))
    }

    #[inline]
    pub fn passes_int(&self, number: i64) -> bool {
        self.range.is_some_and(|(least, most)| least <= number && number <= most)
            || self.passes(Number::Int(number))
    }

    fn passes(&self, value: Number) -> bool {
        let mut passes = true;
        self.faults(value, &mut |_| passes = false);
        passes
    }

    pub fn faults(&self, value: Number, report: &mut dyn FnMut(NumberFault)) {
        if !self.fits(value) {
            report(NumberFault::Unfit("Checked"));
        }
        if let Some(factor) = self.multiple_of {
            let (value, factor) = self.operands(value, factor, "MultipleOf", report);
            let divides = match (value, factor) {
                _ if factor.to_double() <= 0.0 => None,
                (Number::Int(value), Number::Int(factor)) => Some(value % factor == 0),
                (_, Number::Double(small)) if small < 1.0 => {
                    Some(is_nearly_whole(1.0 / small * value.to_double(), self.rounds))
                }
                _ => Some(is_nearly_whole(value.to_double() / factor.to_double(), self.rounds)),
            };
            match divides {
                None => report(NumberFault::FactorNotPositive(factor)),
                Some(false) => report(NumberFault::NotMultiple { value, factor }),
                Some(true) => {}
            }
        }
        let bounds = [
            (
                self.minimum,
                "Minimum boundary",
                std::cmp::Ordering::Less,
                ["greater than or equal to", "greater than"],
            ),
            (
                self.maximum,
                "Maximum boundary",
                std::cmp::Ordering::Greater,
                ["less than or equal to", "less than"],
            ),
        ];
        for (bound, keyword, beyond, relations) in bounds {
            let Some(Bound { limit, exclusive }) = bound else { continue };
            let (value, limit) = self.operands(value, limit, keyword, report);
            let order = match (value, limit) {
                (Number::Int(value), Number::Int(limit)) => Some(value.cmp(&limit)),
                _ => value.to_double().partial_cmp(&limit.to_double()),
            };
            if order.is_some_and(|order| order == beyond || exclusive && order.is_eq()) {
                report(NumberFault::Beyond {
                    value,
                    limit,
                    relation: relations[usize::from(exclusive)],
                });
            }
        }
    }

    /// An integer meets a keyword cut to an integer (`MaximumNativeType` and its kin), so 1
    /// passes `minimum: 1.5` and fails `multipleOf: 0.5`.
    fn operands(
        &self,
        value: Number,
        keyword: f64,
        name: &'static str,
        report: &mut dyn FnMut(NumberFault),
    ) -> (Number, Number) {
        let fits = self.fits(Number::Double(keyword));
        if !fits {
            report(NumberFault::Unfit(name));
        }
        match value {
            Number::Int(_) if fits => (value, Number::Int(go_int(keyword))),
            _ => (Number::Double(value.to_double()), Number::Double(keyword)),
        }
    }

    fn fits(&self, number: Number) -> bool {
        let double = number.to_double();
        match (self.width, number) {
            (Width::Unchecked, _) | (Width::Int64, Number::Int(_)) => true,
            (Width::Float32, _) => (double as f32).is_finite(),
            (Width::Int32, _) => f64::from(double as i32) == double,
            (Width::Int64, _) => double.fract() == 0.0 && double.abs() < INT64_END,
        }
    }
}

const INT64_END: f64 = -(i64::MIN as f64);

/// Go's `int64(number)` on amd64, where what is out of range becomes the least integer.
fn go_int(number: f64) -> i64 {
    if number < INT64_END { number as i64 } else { i64::MIN }
}

/// `swag.IsFloat64AJSONInteger`: whole and exactly representable, or a hair above such a positive
/// number. In a release that [rounds](kcel_status::Behaviour::rounds_to_whole), a hair from any but 0.
pub fn is_nearly_whole(number: f64, rounds: bool) -> bool {
    const LARGEST: f64 = ((1_u64 << 53) - 1) as f64;
    let whole = if rounds { number.round() } else { number.trunc() };
    let is_near = || match rounds {
        true => (number - whole).abs() < 1e-9 * whole.abs(),
        false => whole > 0.0 && (number - whole) / (number + whole) < 1e-9,
    };
    number.abs() <= LARGEST && (number == whole || is_near())
}
