//! Kubernetes' library of named formats.

use kcel_checker::Estimate;
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::{Opaque, OpaqueClass, Release, Type, Value};

use super::opaque::{argument, data_of};
use crate::additions::formats::ADDED;
use crate::cost::{self, PER_CHARACTER, PER_PATTERN_CHARACTER};
use crate::names::{self, Validator, fault_if};
use crate::net::url::check_request_uri;
use crate::strfmt;

const FORMAT_TYPE: Type = Type::Opaque(FORMAT.name);
/// The estimate takes every format for a pattern of this length.
const ESTIMATED_PATTERN_SIZE: f64 = 128.0;

static FORMAT: OpaqueClass = OpaqueClass {
    name: "kubernetes.NamedFormat",
    go_type: Some("cel.Format"),
    native_go_type: None,
    equal: |format, other| Some(read(format)?.name == read(other.as_opaque()?)?.name),
    hash: |format, state| state.write(read(format).map_or("", |format| format.name).as_bytes()),
    text: |format| read(format).map_or("", |format| format.name).to_owned(),
    size: None,
};

pub(crate) struct Format {
    pub name: &'static str,
    pub validate: Validator,
    /// The length of the pattern that a validation is priced as.
    pub pattern_size: u64,
    pub doc: &'static str,
    /// An expression that validates a valid text.
    pub example: &'static str,
}

/// `named_format!(name, validator, pattern size, what it is for, a valid text)`.
macro_rules! named_format {
    ($name:literal, $validate:expr, $pattern_size:expr, $doc:literal, $valid:literal) => {
        Format {
            name: $name,
            validate: $validate,
            pattern_size: $pattern_size,
            doc: $doc,
            example: concat!("format.", $name, "().validate('", $valid, "')"),
        }
    };
}
pub(crate) use named_format;

#[rustfmt::skip]
pub(crate) static NAME_FORMATS: [Format; 8] = [
    named_format!("dns1123Label", names::dns1123_label, 30, "A DNS label, as a namespace's name.", "my-name"),
    named_format!("dns1123Subdomain", names::dns1123_subdomain, 60, "DNS labels with dots between, as most names.", "example.com"),
    named_format!("dns1035Label", names::dns1035_label, 30, "A DNS label that starts with a letter.", "web-1"),
    named_format!("dns1123LabelPrefix", names::dns1123_label_prefix, 30, "A `dns1123Label` that may end in a dash.", "web-"),
    named_format!("dns1123SubdomainPrefix", names::dns1123_subdomain_prefix, 60, "A `dns1123Subdomain` that may end in a dash.", "a.web-"),
    named_format!("dns1035LabelPrefix", names::dns1035_label_prefix, 30, "A `dns1035Label` that may end in a dash.", "web-"),
    named_format!("qualifiedName", names::qualified_name, 60, "The key of a label or an annotation.", "example.com/Tier"),
    named_format!("labelValue", names::label_value, 40, "The value of a label.", "v1.2_B"),
];

#[rustfmt::skip]
static SCHEMA_FORMATS: [Format; 5] = [
    named_format!("uri", uri, 1103, "An absolute URL or an absolute path.", "https://example.com/"),
    named_format!("uuid", uuid, 70, "A UUID, with or without its dashes.", "123e4567-e89b-12d3-a456-426614174000"),
    named_format!("byte", base64, 84, "Padded base64 that is not empty.", "aGk="),
    named_format!("date", date, 71, "An RFC 3339 date.", "2024-02-29"),
    named_format!("datetime", date_time, 71, "An RFC 3339 date and time.", "2024-02-29T12:00:00Z"),
];

fn uri(text: &str, release: Release) -> Vec<String> {
    check_request_uri(text, release).err().iter().map(ToString::to_string).collect()
}

fn uuid(text: &str, _: Release) -> Vec<String> {
    fault_if(!strfmt::is_uuid(text), || "does not match the UUID format".into())
}

fn base64(text: &str, _: Release) -> Vec<String> {
    fault_if(!strfmt::is_base64(text), || "invalid base64".into())
}

fn date(text: &str, _: Release) -> Vec<String> {
    fault_if(!strfmt::is_date(text), || "invalid date".into())
}

fn date_time(text: &str, _: Release) -> Vec<String> {
    fault_if(!strfmt::is_date_time(text), || "invalid datetime".into())
}

fn stock() -> impl Iterator<Item = &'static Format> {
    NAME_FORMATS.iter().chain(&SCHEMA_FORMATS)
}

fn read(opaque: &Opaque<'_>) -> Option<&'static Format> {
    opaque.data().copied()
}

impl Format {
    fn value<'a>(&'static self, call: &Call<'_, 'a>) -> Value<'a> {
        call.arena().opaque(&FORMAT, self, Value::NULL)
    }

    /// `format.NAME()`.
    pub(crate) fn overload(&'static self) -> Overload {
        let function = format!("format.{}", self.name);
        Overload::global(&function, &function, [], FORMAT_TYPE)
            .run(|call| Ok(self.value(call)))
            .doc(self.doc)
            .example(self.example, "optional.none()")
    }
}

fn named<'a>(call: &mut Call<'_, 'a>, extensions: bool) -> Outcome<'a> {
    let name = call.string(0)?;
    let found =
        stock().chain(ADDED.iter().filter(|_| extensions)).find(|format| format.name == name);
    Ok(call.arena().optional(found.map(|format| format.value(call))))
}

fn validate<'a>(call: &mut Call<'_, 'a>, release: Release) -> Outcome<'a> {
    let faults = (argument(call, 0, read)?.validate)(call.string(1)?, release);
    if faults.is_empty() {
        return Ok(Value::NONE);
    }
    call.reserve(faults.iter().map(String::len).sum())?;
    let arena = call.arena();
    Ok(arena.optional(Some(arena.list(faults.iter().map(|fault| arena.string(fault))))))
}

fn validation_cost() -> Cost {
    let charge = Charge::of_arguments(|args| {
        data_of(args[0], &FORMAT).map_or(1, |format: &Format| {
            cost::match_price(cost::size(args, 1), format.pattern_size)
        })
    });
    Cost::new(charge, |operands| {
        Estimate::new(
            operands[1]
                .size()
                .scale(PER_CHARACTER)
                .scale(ESTIMATED_PATTERN_SIZE * PER_PATTERN_CHARACTER),
        )
    })
}

pub(super) fn library(release: Release, extensions: bool) -> Library {
    let faults = Type::optional(Type::list(Type::String));
    Library::new("Formats", Availability::since(31))
        .doc("Checks of names and other strings that give Kubernetes' own messages.")
        .with([
            Overload::global(
                "format.named",
                "format-named",
                [Type::String],
                Type::optional(FORMAT_TYPE),
            )
            .run(move |call| named(call, extensions))
            .doc("The format with this name, if there is one.")
            .example("format.named('uuid').value()", "format.uuid()"),
            Overload::member("validate", "format-validate", [FORMAT_TYPE, Type::String], faults)
                .run(move |call| validate(call, release))
                .cost(validation_cost().by_name())
                .doc("What is wrong with the string; none if it is valid.")
                .example(
                    "format.dns1123Label().validate('a.b').value()",
                    "['must not contain dots']",
                ),
        ])
        .with(stock().map(Format::overload))
}
