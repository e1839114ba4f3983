//! The string formats that a CRD's schema can ask for, as kube-openapi's `strfmt` checks them.

mod base64;
#[cfg(test)]
mod tests;
mod time;

use std::sync::LazyLock;

use kcel_value::Release;

pub use self::base64::{Alphabet, decode_base64, is_base64};
pub use self::time::{is_date, is_date_time, parse_date_time, parse_duration};
use crate::names;
use crate::net::ip::{self, Prefix};
use crate::net::{GO_1_26, mail, url};
use crate::re2::Pattern;

/// Tells whether a string has a format.
pub type Check = fn(&str) -> bool;

const KUBERNETES_NAMES_SINCE: Release = Release::v1(34);

/// The check of a string `format`, or `None` for one that `release` ignores. Dashes in the name do
/// not count, so `date-time` is `datetime`.
pub fn find(format: &str, release: Release) -> Option<Check> {
    Some(match format.replace('-', "").as_str() {
        "bsonobjectid" => |text| text.len() == 24 && is_hex(text),
        "byte" => is_base64,
        "cidr" => |text| Prefix::parse_sloppy(text).is_some(),
        "creditcard" => is_credit_card,
        "date" => is_date,
        "datetime" => is_date_time,
        "duration" => |text| parse_duration(text).is_ok(),
        "email" => mail::is_address,
        "hexcolor" => is_hex_color,
        "hostname" => is_hostname,
        // An IPv6 address that ends in an IPv4 one passes as both.
        "ipv4" => |text| text.contains('.') && ip::parse_sloppy(text).is_some(),
        "ipv6" => |text| ip::parse_plain(text).is_some_and(|address| address.is_ipv6()),
        "isbn" => |text| is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10,
        "isbn13" => is_isbn13,
        "k8slongname" if release >= KUBERNETES_NAMES_SINCE => {
            |text| names::dns1123_subdomain(text, KUBERNETES_NAMES_SINCE).is_empty()
        }
        "k8sshortname" if release >= KUBERNETES_NAMES_SINCE => {
            |text| names::dns1123_label(text, KUBERNETES_NAMES_SINCE).is_empty()
        }
        "mac" if release >= GO_1_26 => {
            |text| is_mac(text) || is_mac_size(text.len()) && is_hex(text)
        }
        "mac" => is_mac,
        "password" => |_| true,
        "rgbcolor" => is_rgb_color,
        "ssn" => is_ssn,
        "uri" if release >= GO_1_26 => |text| url::check_request_uri(text, GO_1_26).is_ok(),
        "uri" => |text| url::check_request_uri(text, GO_1_26.previous()).is_ok(),
        "uuid" => is_uuid,
        "uuid3" => |text| uuid_marks(text).is_some_and(|(version, _)| version == b'3'),
        "uuid4" => |text| matches!(uuid_marks(text), Some((b'4', b'8' | b'9' | b'a' | b'b'))),
        "uuid5" => |text| matches!(uuid_marks(text), Some((b'5', b'8' | b'9' | b'a' | b'b'))),
        _ => return None,
    })
}

/// Whether `$text` matches a pattern that is compiled on first use. These patterns are small, so
/// the search is linear.
macro_rules! fits {
    ($text:expr, $pattern:expr) => {{
        static PATTERN: LazyLock<Option<Pattern>> = LazyLock::new(|| Pattern::new($pattern).ok());
        PATTERN.as_ref().is_some_and(|pattern| {
            pattern.is_match($text, &kcel_value::Meter::unlimited()) == Ok(true)
        })
    }};
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_uuid(text: &str) -> bool {
    uuid_marks(text).is_some()
}

/// The digits that give a UUID's version and variant. Each of its dashes is optional.
fn uuid_marks(text: &str) -> Option<(u8, u8)> {
    let (mut rest, mut leading) = (text, [0; 5]);
    for (index, width) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let undashed = rest.strip_prefix('-').filter(|_| index > 0).unwrap_or(rest);
        let group;
        (group, rest) = undashed.split_at_checked(width).filter(|(group, _)| is_hex(group))?;
        leading[index] = group.as_bytes()[0].to_ascii_lowercase();
    }
    rest.is_empty().then_some((leading[2], leading[3]))
}

/// A single label may have a dash only as its second character: an oddity of `HostnamePattern`.
fn is_hostname(text: &str) -> bool {
    let name = |text: &str| fits!(text, r"^[0-9\pS\pL]-?[0-9\pS\pL]*$");
    let domain = |text: &str| fits!(text, r"^([0-9\pS\pL]([-0-9\pS\pL]*[0-9\pS\pL])?\.)+\pL{2,}$");
    text.len() <= 255
        && text.split('.').all(|label| label.len() <= 63)
        && (domain(text) || name(text))
}

fn is_mac_size(hex_digits: usize) -> bool {
    matches!(hex_digits, 12 | 16 | 40)
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| group.len() == width && is_hex(group))
            && is_mac_size(text.split(separator).count() * width)
    })
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hex(digits)
}

/// RE2's `\s`.
fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

fn is_rgb_color(text: &str) -> bool {
    let is_channel = |channel: &str| {
        let number = channel.trim_matches(is_space);
        matches!(number.as_bytes(), b"0" | [b'1'..=b'9', ..]) && number.parse::<u8>().is_ok()
    };
    let channels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    channels.is_some_and(|list| list.split(',').count() == 3 && list.split(',').all(is_channel))
}

fn is_ssn(text: &str) -> bool {
    fits!(text, r"^\d{3}[- ]\d\d[- ]\d{4}$")
}

/// The `N` digits of an ISBN, in which `X` is ten.
fn isbn_digits<const N: usize>(text: &str) -> Option<[u32; N]> {
    let mut marks = text.chars().filter(|&c| c != '-' && !is_space(c));
    let mut digits = [0; N];
    for (index, digit) in digits.iter_mut().enumerate() {
        *digit = match marks.next()? {
            'X' if N == 10 && index == 9 => 10,
            mark => mark.to_digit(10)?,
        };
    }
    marks.next().is_none().then_some(digits)
}

fn weighted_sum(digits: &[u32], weights: impl Iterator<Item = u32>) -> u32 {
    digits.iter().zip(weights).map(|(digit, weight)| digit * weight).sum()
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits::<10>(text).is_some_and(|digits| weighted_sum(&digits, 1..).is_multiple_of(11))
}

fn is_isbn13(text: &str) -> bool {
    let weights = [1, 3].into_iter().cycle();
    isbn_digits::<13>(text).is_some_and(|digits| weighted_sum(&digits, weights).is_multiple_of(10))
}

/// Everything but the digits is ignored; they must fit an issuer and pass Luhn's check.
fn is_credit_card(text: &str) -> bool {
    let digits = || text.chars().filter_map(|c| c.to_digit(10));
    let first_four = digits().take(4).fold(0, |number, digit| number * 10 + digit);
    let has_issuer = matches!(
        (digits().count(), first_four),
        (13 | 16, 4000..=4999)
            | (14, 3000..=3059 | 3600..=3699 | 3800..=3899)
            | (15, 1800 | 2131 | 3400..=3499 | 3700..=3799)
            | (16, 3500..=3599 | 5100..=5599 | 6011 | 6500..=6599)
    );
    let luhn = digits().rev().zip([1, 2].into_iter().cycle()).map(|(digit, by)| digit * by);
    has_issuer && luhn.map(|term| term / 10 + term % 10).sum::<u32>().is_multiple_of(10)
}
