//! IP addresses and prefixes, with the errors of Go's `net/netip`. Rust prints them as Go does.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::go::{Quoted, QuotedBytes};

/// Whether numbers may have leading zeros, as they could before Go 1.17 and still can in schemas.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zeros {
    Refused,
    Allowed,
}

/// What is wrong, and the text from there on if Go shows it.
type ErrorKind<'t> = (&'static str, &'t [u8]);

/// A text that is not an address. It displays as Go's error does.
#[derive(Clone, Copy, Debug)]
pub struct AddressError<'t> {
    text: &'t [u8],
    kind: ErrorKind<'t>,
}

impl fmt::Display for AddressError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParseAddr({}): {}", QuotedBytes(self.text), self.kind.0)?;
        match self.kind.1 {
            [] => Ok(()),
            rest => write!(f, " (at {})", QuotedBytes(rest)),
        }
    }
}

/// `netip.ParseAddr`: the address, and whether a zone follows it.
pub fn parse_address(text: &[u8]) -> Result<(IpAddr, bool), AddressError<'_>> {
    let parsed = match text.iter().find(|byte| matches!(byte, b'.' | b':' | b'%')) {
        Some(b'.') => v4(text, Zeros::Refused).map(|address| (address.into(), false)),
        Some(b':') => match text.split_at(text.iter().take_while(|&&byte| byte != b'%').count()) {
            (_, b"%") => Err(("zone must be a non-empty string", &[][..])),
            (address, zone) => {
                v6(address, Zeros::Refused).map(|address| (address.into(), !zone.is_empty()))
            }
        },
        Some(_) => Err(("missing IPv6 address", &[][..])),
        None => Err(("unable to parse IP", &[][..])),
    };
    parsed.map_err(|kind| AddressError { text, kind })
}

/// `net.ParseIP`, which takes no zone.
pub fn parse_plain(text: &str) -> Option<IpAddr> {
    parse_address(text.as_bytes()).ok().and_then(|(address, zoned)| (!zoned).then_some(address))
}

/// Kubernetes' `ParseIPSloppy`, which allows leading zeros.
pub fn parse_sloppy(text: &str) -> Option<IpAddr> {
    let as_v4 = v4(text.as_bytes(), Zeros::Allowed).map(IpAddr::V4);
    as_v4.or_else(|_| v6(text.as_bytes(), Zeros::Allowed).map(IpAddr::V6)).ok()
}

fn v4(text: &[u8], zeros: Zeros) -> Result<Ipv4Addr, ErrorKind<'_>> {
    let (mut octets, mut rest) = ([0; 4], text);
    for (index, octet) in octets.iter_mut().enumerate() {
        let digits;
        (digits, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        if zeros == Zeros::Refused && matches!(digits, [b'0', _, ..]) {
            return Err(("IPv4 field has octet with leading zero", &[]));
        }
        *octet = digits
            .iter()
            .try_fold(0u8, |value, digit| value.checked_mul(10)?.checked_add(digit - b'0'))
            .ok_or(("IPv4 field has value >255", &[][..]))?;
        rest = match rest {
            [] if index == 3 => break,
            [] => return Err(("IPv4 address too short", &[])),
            [b'.', after @ ..] if !digits.is_empty() && !after.is_empty() => after,
            [b'.', ..] => return Err(("IPv4 field must have at least one digit", rest)),
            _ => return Err(("unexpected character", rest)),
        };
    }
    if rest.is_empty() { Ok(octets.into()) } else { Err(("IPv4 address too long", &[])) }
}

fn v6(text: &[u8], zeros: Zeros) -> Result<Ipv6Addr, ErrorKind<'_>> {
    let (mut groups, mut count) = ([0; 8], 0);
    // Where `::` stands among the groups.
    let (mut gap, mut rest) = text.strip_prefix(b"::").map_or((None, text), |rest| (Some(0), rest));
    while count < 8 && !(rest.is_empty() && gap == Some(count)) {
        let (group, after) = hex_group(rest, zeros)?;
        if after.starts_with(b".") {
            let tail = embedded_v4(rest, count, gap.is_some(), zeros)?.to_bits();
            groups[count..count + 2].copy_from_slice(&[(tail >> 16) as u16, tail as u16]);
            (count, rest) = (count + 2, &[]);
            break;
        }
        groups[count] = group;
        count += 1;
        rest = match after {
            [] => after,
            [b':'] => return Err(("colon must be followed by more characters", after)),
            [b':', b':', ..] if gap.is_some() => {
                return Err(("multiple :: in address", &after[1..]));
            }
            [b':', b':', next @ ..] => {
                gap = Some(count);
                next
            }
            [b':', next @ ..] => next,
            _ => return Err(("unexpected character, want colon", after)),
        };
        if rest.is_empty() {
            break;
        }
    }
    match (gap, count) {
        _ if !rest.is_empty() => return Err(("trailing garbage after address", rest)),
        (None, 8) => {}
        (None, _) => return Err(("address string too short", &[])),
        (Some(_), 8) => return Err(("the :: must expand to at least one field of zeros", &[])),
        (Some(gap), _) => groups[gap..].rotate_right(8 - count),
    }
    Ok(groups.into())
}

fn hex_group(text: &[u8], zeros: Zeros) -> Result<(u16, &[u8]), ErrorKind<'_>> {
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(16));
    let (width, value) = digits.fold((0, 0u32), |(width, value), digit| {
        (width + 1, value.saturating_mul(16).saturating_add(digit))
    });
    match u16::try_from(value) {
        _ if width == 0 => Err(("each colon-separated field must have at least one digit", text)),
        Ok(value) if width <= 4 || zeros == Zeros::Allowed => Ok((value, &text[width..])),
        _ => Err(("each group must have 4 or less digits", text)),
    }
}

fn embedded_v4(
    text: &[u8],
    before: usize,
    gap: bool,
    zeros: Zeros,
) -> Result<Ipv4Addr, ErrorKind<'_>> {
    if !gap && before != 6 {
        Err(("embedded IPv4 address must replace the final 2 fields of the address", text))
    } else if before > 6 {
        Err(("too many hex fields to fit an embedded IPv4 at the end of the address", text))
    } else {
        v4(text, zeros)
    }
}

/// The number of bits in an address.
pub fn width(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 128 }
}

/// An address and a prefix length. The bits past the prefix need not be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prefix {
    address: IpAddr,
    length: u8,
}

impl Prefix {
    /// `None` if the address is shorter than `length`.
    pub fn new(address: IpAddr, length: u8) -> Option<Self> {
        (length <= width(address)).then_some(Self { address, length })
    }

    /// `netip.ParsePrefix`.
    pub fn parse(text: &str) -> Result<Self, PrefixError<'_>> {
        let refuse = |kind| PrefixError { text, kind };
        let (address, length) = text.rsplit_once('/').ok_or(refuse(PrefixErrorKind::NoSlash))?;
        let (address, false) = parse_address(address.as_bytes())
            .map_err(|error| refuse(PrefixErrorKind::Address(error)))?
        else {
            return Err(refuse(PrefixErrorKind::Zone));
        };
        let plain = matches!(length.as_bytes(), [_] | [b'1'..=b'9', ..]);
        let number = length.parse::<i64>().ok().filter(|_| plain);
        let number = number.ok_or(refuse(PrefixErrorKind::Length(length)))?;
        let prefix = number.try_into().ok().and_then(|length| Self::new(address, length));
        prefix.ok_or(refuse(PrefixErrorKind::TooLong))
    }

    /// Kubernetes' `ParseCIDRSloppy`, which allows leading zeros.
    pub fn parse_sloppy(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/').filter(|parts| !parts.1.starts_with('+'))?;
        Self::new(parse_sloppy(address)?, length.parse().ok()?)
    }

    pub fn address(self) -> IpAddr {
        self.address
    }

    pub fn length(self) -> u8 {
        self.length
    }

    /// The same prefix with the bits past it cleared.
    #[must_use]
    pub fn masked(self) -> Self {
        let mask = !u128::MAX.unbounded_shr(self.length.into());
        let address = match self.address {
            IpAddr::V4(v4) => Ipv4Addr::from_bits(v4.to_bits() & (mask >> 96) as u32).into(),
            IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & mask).into(),
        };
        Self { address, ..self }
    }

    /// An address of the other family is never contained.
    pub fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.address, self.length)
    }
}

/// A text that is not a prefix. It displays as Go's error does.
#[derive(Clone, Copy, Debug)]
pub struct PrefixError<'t> {
    text: &'t str,
    kind: PrefixErrorKind<'t>,
}

#[derive(Clone, Copy, Debug)]
enum PrefixErrorKind<'t> {
    NoSlash,
    Address(AddressError<'t>),
    Zone,
    Length(&'t str),
    TooLong,
}

impl fmt::Display for PrefixError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "netip.ParsePrefix({}): ", Quoted(self.text))?;
        match self.kind {
            PrefixErrorKind::NoSlash => f.write_str("no '/'"),
            PrefixErrorKind::Address(error) => error.fmt(f),
            PrefixErrorKind::Zone => f.write_str("IPv6 zones cannot be present in a prefix"),
            PrefixErrorKind::Length(length) => {
                write!(f, "bad bits after slash: {}", Quoted(length))
            }
            PrefixErrorKind::TooLong => f.write_str("prefix length out of range"),
        }
    }
}
