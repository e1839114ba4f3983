//! Semantic versions, with the errors of the Go package blang/semver.

use std::cmp::Ordering;

use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::combinator::{opt, rest};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use crate::go::{self, Quoted};

/// What orders a version: all but its build metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version<'t> {
    /// Major, minor and patch.
    pub numbers: [u64; 3],
    /// Empty for a release.
    pub prerelease: &'t str,
}

type Fields<'t> = (&'t str, &'t str, &'t str, Option<&'t str>, Option<&'t str>);

/// Splits at the separators alone, so that each part can be blamed by name.
fn parts(input: &str) -> IResult<&str, Fields<'_>, ()> {
    let dotted = || terminated(take_till(|c| c == '.'), char('.'));
    let patch = take_till(|c| c == '-' || c == '+');
    let prerelease = opt(preceded(char('-'), take_till(|c| c == '+')));
    (dotted(), dotted(), patch, prerelease, opt(preceded(char('+'), rest))).parse(input)
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn invalid_characters(part: &str, text: &str) -> String {
    format!("Invalid character(s) found in {part} {}", Quoted(text))
}

fn number(text: &str, part: &str) -> Result<u64, String> {
    if !is_numeric(text) {
        Err(invalid_characters(&part.to_lowercase(), text))
    } else if text.len() > 1 && text.starts_with('0') {
        Err(format!("{part} must not contain leading zeroes {}", Quoted(text)))
    } else {
        go::parse_uint(text).map_err(|error| error.message("ParseUint", text))
    }
}

impl<'t> Version<'t> {
    pub fn parse(text: &'t str) -> Result<Self, String> {
        let (_, (major, minor, patch, prerelease, build)) =
            parts(text).map_err(|_| match text {
                "" => "Version string empty",
                _ => "No Major.Minor.Patch elements found",
            })?;
        let numbers = [
            number(major, "Major number")?,
            number(minor, "Minor number")?,
            number(patch, "Patch number")?,
        ];
        for identifier in prerelease.iter().flat_map(|prerelease| prerelease.split('.')) {
            if identifier.is_empty() {
                return Err("Prerelease is empty".into());
            } else if is_numeric(identifier) {
                number(identifier, "Numeric PreRelease version")?;
            } else if !is_identifier(identifier) {
                return Err(invalid_characters("prerelease", identifier));
            }
        }
        for identifier in build.iter().flat_map(|build| build.split('.')) {
            if identifier.is_empty() {
                return Err("Build meta data is empty".into());
            } else if !is_identifier(identifier) {
                return Err(invalid_characters("build meta data", identifier));
            }
        }
        Ok(Self { numbers, prerelease: prerelease.unwrap_or_default() })
    }

    /// Numbers come before words, and the shorter number is the smaller.
    fn identifiers(&self) -> impl Iterator<Item = (usize, &'t str)> {
        let rank = |text: &str| if is_numeric(text) { text.len() } else { usize::MAX };
        self.prerelease.split('.').map(move |text| (rank(text), text))
    }
}

impl Ord for Version<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let head = |version: &Self| (version.numbers, version.prerelease.is_empty());
        head(self).cmp(&head(other)).then_with(|| self.identifiers().cmp(other.identifiers()))
    }
}

impl PartialOrd for Version<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes `text` without a `v` or leading zeros, and with any missing numbers, as Kubernetes does.
pub fn normalize(text: &str, mut write: impl FnMut(&str)) -> Result<(), String> {
    let mut parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let parts = [parts.next(), parts.next(), parts.next()];
    if let [_, Some(last), None] | [Some(last), None, _] = parts
        && last.contains(['+', '-'])
    {
        return Err("short version cannot contain PreRelease/Build meta data".into());
    }
    for (separator, part) in ["", ".", "."].into_iter().zip(parts) {
        write(separator);
        match part.unwrap_or("0") {
            short if short.len() <= 1 => write(short),
            long => {
                let trimmed = long.trim_start_matches('0');
                if !trimmed.starts_with(|c: char| c.is_ascii_digit()) {
                    write("0");
                }
                write(trimmed);
            }
        }
    }
    Ok(())
}
