//! Kubernetes' library of IP addresses.

use std::fmt;
use std::hash::Hash;
use std::net::IpAddr;

use kcel_runtime::{Availability, Call, Failed, Library, Overload};
use kcel_value::{Opaque, OpaqueClass, Type, Value};

use super::opaque::{argument, data_of, parsing};
use crate::go::Quoted;
use crate::net::ip::{AddressError, parse_address, width};

pub(super) const IP_TYPE: Type = Type::Opaque(IP.name);

pub(crate) static IP: OpaqueClass = OpaqueClass {
    name: "net.IP",
    go_type: None,
    native_go_type: Some("netip.Addr"),
    equal: |address, other| Some(read(address) == Some(data_of(other, address.class)?)),
    hash: |address, mut state| read(address).hash(&mut state),
    text: |address| read(address).map(|address| address.to_string()).unwrap_or_default(),
    size: Some(|address| read(address).map_or(1, |address| u64::from(width(address) / 8))),
};

pub(super) fn read(opaque: &Opaque<'_>) -> Option<IpAddr> {
    opaque.data().copied()
}

/// Why Kubernetes does not take a text as an address.
pub(super) enum ParseError<'t> {
    Malformed(&'t str, AddressError<'t>),
    Zoned(&'t str),
    Mapped(&'t str),
}

impl fmt::Display for ParseError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Malformed(text, error) => write!(
                f,
                "IP Address {} parse error during conversion from string: {error}",
                Quoted(text)
            ),
            Self::Zoned(text) => {
                write!(f, "IP address {} with zone value is not allowed", Quoted(text))
            }
            Self::Mapped(text) => {
                write!(f, "IPv4-mapped IPv6 address {} is not allowed", Quoted(text))
            }
        }
    }
}

pub(super) fn is_mapped(address: IpAddr) -> bool {
    address.to_canonical() != address
}

pub(super) fn parse(text: &str) -> Result<IpAddr, ParseError<'_>> {
    match parse_address(text.as_bytes()) {
        Err(error) => Err(ParseError::Malformed(text, error)),
        Ok((_, true)) => Err(ParseError::Zoned(text)),
        Ok((address, _)) if is_mapped(address) => Err(ParseError::Mapped(text)),
        Ok((address, _)) => Ok(address),
    }
}

fn parse_argument(call: &mut Call<'_, '_>) -> Result<IpAddr, Failed> {
    parse(call.string(0)?).map_err(|refusal| call.fail(refusal))
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => matches!(v4.octets(), [224, 0, 0, _]),
        IpAddr::V6(v6) => v6.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_unicast_link_local(),
    }
}

fn is_global_unicast(address: IpAddr) -> bool {
    !(address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address)
        || matches!(address, IpAddr::V4(v4) if v4.is_broadcast()))
}

fn predicate(function: &str, id: &str, test: fn(IpAddr) -> bool) -> Overload {
    Overload::member(function, id, [IP_TYPE], Type::Bool)
        .run(move |call| Ok(Value::bool(test(argument(call, 0, read)?))))
}

pub(super) fn library() -> Library {
    Library::new("IP addresses", Availability::since(30))
        .doc("IPv4 and IPv6 addresses. Leading zeros, zones and IPv4-mapped addresses are refused.")
        .type_name(IP.name, IP_TYPE)
        .with([
            Overload::global("ip", "string_to_ip", [Type::String], IP_TYPE)
                .run(|call| Ok(call.arena().opaque(&IP, parse_argument(call)?, Value::NULL)))
                .cost(parsing(1))
                .doc("Parses an address.")
                .example("ip('2001:DB8:0::1')", "ip('2001:db8::1')"),
            Overload::global("isIP", "is_ip", [Type::String], Type::Bool)
                .run(|call| Ok(Value::bool(parse(call.string(0)?).is_ok())))
                .cost(parsing(1))
                .doc("Whether the string is an address.")
                .example("isIP('192.0.2.01')", "false"),
            Overload::global("ip.isCanonical", "ip_is_canonical", [Type::String], Type::Bool)
                .run(|call| {
                    let address = parse_argument(call)?;
                    Ok(Value::bool(address.is_ipv4() || address.to_string() == call.string(0)?))
                })
                .cost(parsing(2))
                .doc("Whether an address is written as `string` would write it.")
                .example("ip.isCanonical('2001:DB8::1')", "false"),
            Overload::global("string", "ip_to_string", [IP_TYPE], Type::String)
                .run(|call| {
                    let address = argument(call, 0, read)?;
                    call.new_string(&address.to_string())
                })
                .doc("The address in its canonical form.")
                .example("string(ip('2001:DB8:0::1'))", "'2001:db8::1'"),
            Overload::member("family", "ip_family", [IP_TYPE], Type::Int)
                .run(|call| Ok(Value::int(if argument(call, 0, read)?.is_ipv4() { 4 } else { 6 })))
                .doc("4 or 6.")
                .example("ip('::1').family()", "6"),
            predicate("isUnspecified", "ip_is_unspecified", |address| address.is_unspecified())
                .doc("Whether it is `0.0.0.0` or `::`.")
                .example("ip('::').isUnspecified()", "true"),
            predicate("isLoopback", "ip_is_loopback", |address| address.is_loopback())
                .doc("Whether it is in `127.0.0.0/8`, or is `::1`.")
                .example("ip('127.0.0.2').isLoopback()", "true"),
            predicate(
                "isLinkLocalMulticast",
                "ip_is_link_local_multicast",
                is_link_local_multicast,
            )
            .doc("Whether it is in `224.0.0.0/24`, or is IPv6 multicast of link scope.")
            .example("ip('ff02::1').isLinkLocalMulticast()", "true"),
            predicate("isLinkLocalUnicast", "ip_is_link_local_unicast", is_link_local_unicast)
                .doc("Whether it is in `169.254.0.0/16` or `fe80::/10`.")
                .example("ip('fe80::1').isLinkLocalUnicast()", "true"),
            predicate("isGlobalUnicast", "ip_is_global_unicast", is_global_unicast)
                .doc("Whether it is an ordinary unicast address, private ones included.")
                .example("ip('10.0.0.1').isGlobalUnicast()", "true"),
        ])
}
