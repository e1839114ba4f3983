//! Kubernetes' library of semantic versions.

use std::hash::Hash;

use kcel_runtime::{Availability, Call, Failed, Library, Outcome, Overload};
use kcel_value::{Opaque, OpaqueClass, Type, Value};

use super::opaque::{Span, argument, comparisons, parsing};
use crate::semver::{Version, normalize};

const SEMVER_TYPE: Type = Type::Opaque(SEMVER.name);

/// `parts` is the version's text.
static SEMVER: OpaqueClass = OpaqueClass {
    name: "kubernetes.Semver",
    go_type: None,
    native_go_type: Some("semver.Version"),
    equal: |version, other| Some(read(version) == read(other.as_opaque_of(version.class)?)),
    hash: |version, mut state| read(version).hash(&mut state),
    text: |version| version.parts.as_str().unwrap_or_default().to_owned(),
    size: None,
};

#[derive(Clone, Copy)]
struct Stored {
    numbers: [u64; 3],
    prerelease: Span,
}

fn read<'a>(opaque: &Opaque<'a>) -> Option<Version<'a>> {
    let &Stored { numbers, prerelease } = opaque.data()?;
    Some(Version { numbers, prerelease: prerelease.within(opaque.parts.as_str()?) })
}

/// The text to parse: the first argument, normalized if there is a second that is true.
fn source<'a>(call: &mut Call<'_, 'a>) -> Result<Result<&'a str, String>, Failed> {
    let text = call.string(0)?;
    if call.arg(1).as_bool() != Some(true) {
        return Ok(Ok(text));
    }
    let longest = text.len() + "0.0.0".len();
    call.reserve(longest)?;
    let mut normal = call.arena().string_builder(longest);
    Ok(normalize(text, |part| normal.push_str(part)).map(|()| normal.into_bump_str()))
}

fn parse<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let text = source(call)?.map_err(|error| call.fail(error))?;
    let Version { numbers, prerelease } = Version::parse(text).map_err(|error| call.fail(error))?;
    let stored = Stored { numbers, prerelease: Span::of(prerelease, text) };
    Ok(call.arena().opaque(&SEMVER, stored, Value::string(text)))
}

fn is_valid<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    Ok(Value::bool(source(call)?.and_then(Version::parse).is_ok()))
}

/// As in Go, a number past the largest int wraps.
fn number(function: &str, place: usize) -> Overload {
    Overload::member(function, &format!("semver_{function}"), [SEMVER_TYPE], Type::Int)
        .run(move |call| Ok(Value::int(argument(call, 0, read)?.numbers[place].cast_signed())))
        .doc(format!("The {function} number."))
}

pub(super) fn library() -> Library {
    let [less, greater, compare] = comparisons("semver", &SEMVER, |call| {
        Ok(argument(call, 0, read)?.cmp(&argument(call, 1, read)?))
    });
    let with_flag = || [Type::String, Type::Bool];
    let parsers = [
        Overload::global("semver", "string_to_semver", [Type::String], SEMVER_TYPE)
            .run(parse)
            .doc("Parses a version. Its build metadata takes no part in comparisons.")
            .example("semver('1.2.3+build')", "semver('1.2.3')"),
        Overload::global("semver", "string_bool_to_semver", with_flag(), SEMVER_TYPE)
            .run(parse)
            .doc("If the flag is set, also takes a `v`, leading zeros and missing numbers.")
            .example("semver('v1.02', true)", "semver('1.2.0')"),
        Overload::global("isSemver", "is_semver_string", [Type::String], Type::Bool)
            .run(is_valid)
            .doc("Whether the string is a version.")
            .example("isSemver('v1.2')", "false"),
        Overload::global("isSemver", "is_semver_string_bool", with_flag(), Type::Bool)
            .run(is_valid)
            .doc("Whether `semver` takes the string with this flag.")
            .example("isSemver('v1.2', true)", "true"),
    ];
    Library::new("Semantic versions", Availability::since(33))
        .doc("Versions such as `1.2.3-rc.1`, ordered as Semantic Versioning 2.0.0 says.")
        .with(parsers.map(|parser| parser.cost(parsing(1))))
        .with([
            number("major", 0).example("semver('1.2.3').major()", "1"),
            number("minor", 1).example("semver('1.2.3').minor()", "2"),
            number("patch", 2).example("semver('1.2.3').patch()", "3"),
            less.example("semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))", "true"),
            greater.example("semver('1.10.0').isGreaterThan(semver('1.9.0'))", "true"),
            compare.example("semver('1.0.0').compareTo(semver('2.0.0'))", "-1"),
        ])
}
