//! Kubernetes' library of network prefixes.

use std::hash::Hash;

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Call, Charge, Cost, Failed, Library, Outcome, Overload};
use kcel_value::{Opaque, OpaqueClass, Release, Type, Value};

use super::ip::{self, IP, IP_TYPE, ParseError};
use super::opaque::{argument, data_of, parsing};
use crate::cost::PER_CHARACTER;
use crate::net::ip::Prefix;

const CIDR_TYPE: Type = Type::Opaque(CIDR.name);
/// Before this release `containsCIDR` held only for a prefix at the very start of the range.
const CONTAINMENT_MENDED: Release = Release::v1(33);

pub(crate) static CIDR: OpaqueClass = OpaqueClass {
    name: "net.CIDR",
    go_type: None,
    native_go_type: Some("netip.Prefix"),
    equal: |prefix, other| Some(read(prefix) == Some(data_of(other, prefix.class)?)),
    hash: |prefix, mut state| read(prefix).hash(&mut state),
    text: |prefix| read(prefix).map(|prefix| prefix.to_string()).unwrap_or_default(),
    size: Some(|prefix| read(prefix).map_or(1, |prefix| prefix.length().div_ceil(8).into())),
};

fn read(opaque: &Opaque<'_>) -> Option<Prefix> {
    opaque.data().copied()
}

/// Argument `index`, parsed if it is a string.
fn prefix(call: &mut Call<'_, '_>, index: usize) -> Result<Prefix, Failed> {
    const BLAME: &str = "network address parse error during conversion from string: ";
    let Some(text) = call.arg(index).as_str() else { return argument(call, index, read) };
    match Prefix::parse(text) {
        Ok(prefix) if !ip::is_mapped(prefix.address()) => Ok(prefix),
        Ok(_) => Err(call.fail(format_args!("{BLAME}{}", ParseError::Mapped(text)))),
        // Both `stringToCIDR` and `parseCIDR` say it.
        Err(error) => Err(call.fail(format_args!("{BLAME}{BLAME}{error}"))),
    }
}

/// `cidrContainsIP` loses the error of a string that is no address.
fn contains_ip<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let address = match call.arg(1).as_str() {
        Some(text) => ip::parse(text).map_err(|_| call.no_such_overload())?,
        None => argument(call, 1, ip::read)?,
    };
    Ok(Value::bool(prefix(call, 0)?.contains(address)))
}

fn contains_cidr<'a>(call: &mut Call<'_, 'a>, release: Release) -> Outcome<'a> {
    let (outer, inner) = (prefix(call, 0)?, prefix(call, 1)?);
    let starts_inside = match release >= CONTAINMENT_MENDED {
        true => outer.contains(inner.address()),
        false => outer.masked().address() == inner.address(),
    };
    Ok(Value::bool(starts_inside && outer.length() <= inner.length()))
}

fn comparing(bytes: Bounds) -> Bounds {
    (bytes + bytes).scale(PER_CHARACTER)
}

fn masking_and_comparing(bytes: Bounds) -> Bounds {
    comparing(bytes) + bytes.scale(PER_CHARACTER) + Bounds::ONE
}

/// Declares a test that is priced by the receiver's bytes, and by the argument if that is a string.
/// A call that checking left open is not charged for the string.
fn containment(function: &str, id: &str, other: Type, price: fn(Bounds) -> Bounds) -> Overload {
    let parses = other == Type::String;
    let total = move |bytes, text: Bounds| {
        price(bytes) + text.scale(if parses { PER_CHARACTER } else { 0.0 })
    };
    let size = |value: Value<'_>| Bounds::exactly(value.cost_size());
    let cost = Cost::new(
        Charge::of_arguments(move |args| total(size(args[0]), size(args[1])).max),
        move |operands| Estimate::new(total(Bounds::new(4, 16), operands[1].size())),
    );
    Overload::member(function, id, [CIDR_TYPE, other], Type::Bool)
        .cost(Cost { by_name: !parses, ..cost })
}

pub(super) fn library(release: Release) -> Library {
    Library::new("CIDR", Availability::since(30))
        .doc("An IP address with a prefix length. The bits past the prefix need not be zero.")
        .type_name(CIDR.name, CIDR_TYPE)
        .with([
            Overload::global("cidr", "string_to_cidr", [Type::String], CIDR_TYPE)
                .run(|call| Ok(call.arena().opaque(&CIDR, prefix(call, 0)?, Value::NULL)))
                .cost(parsing(1))
                .doc("Parses a CIDR.")
                .example("cidr('2001:DB8::/32')", "cidr('2001:db8::/32')"),
            Overload::global("isCIDR", "is_cidr", [Type::String], Type::Bool)
                .run(|call| {
                    let parsed = Prefix::parse(call.string(0)?);
                    Ok(Value::bool(parsed.is_ok_and(|prefix| !ip::is_mapped(prefix.address()))))
                })
                .cost(parsing(1))
                .doc("Whether the string is a CIDR.")
                .example("isCIDR('10.0.0.0/33')", "false"),
            Overload::global("string", "cidr_to_string", [CIDR_TYPE], Type::String)
                .run(|call| {
                    let prefix = prefix(call, 0)?;
                    call.new_string(&prefix.to_string())
                })
                .doc("The CIDR in its canonical form.")
                .example("string(cidr('2001:DB8::/32'))", "'2001:db8::/32'"),
            containment("containsIP", "cidr_contains_ip_string", Type::String, comparing)
                .run(contains_ip)
                .doc("Whether the range holds the address that the string spells.")
                .example("cidr('10.0.0.0/8').containsIP('10.1.2.3')", "true"),
            containment("containsIP", "cidr_contains_ip_ip", IP_TYPE, comparing)
                .run(contains_ip)
                .doc("Whether the range holds the address.")
                .example("cidr('10.0.0.0/8').containsIP(ip('11.0.0.1'))", "false"),
            containment(
                "containsCIDR",
                "cidr_contains_cidr_string",
                Type::String,
                masking_and_comparing,
            )
            .run(move |call| contains_cidr(call, release))
            .doc("Whether the range holds all of the one that the string spells.")
            .example("cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16')", "true"),
            containment("containsCIDR", "cidr_contains_cidr", CIDR_TYPE, masking_and_comparing)
                .run(move |call| contains_cidr(call, release))
                .doc("Whether the range holds all of the other.")
                .example("cidr('10.0.0.0/8').containsCIDR(cidr('10.0.0.0/7'))", "false"),
            Overload::member("ip", "cidr_ip", [CIDR_TYPE], IP_TYPE)
                .run(|call| Ok(call.arena().opaque(&IP, prefix(call, 0)?.address(), Value::NULL)))
                .doc("The address, as it was written.")
                .example("cidr('10.1.2.3/8').ip()", "ip('10.1.2.3')"),
            Overload::member("masked", "cidr_masked", [CIDR_TYPE], CIDR_TYPE)
                .run(|call| Ok(call.arena().opaque(&CIDR, prefix(call, 0)?.masked(), Value::NULL)))
                .doc("The CIDR with the bits past its prefix cleared.")
                .example("cidr('10.1.2.3/8').masked()", "cidr('10.0.0.0/8')"),
            Overload::member("isMask", "cidr_is_mask", [CIDR_TYPE], Type::Bool)
                .run(|call| prefix(call, 0).map(|prefix| Value::bool(prefix == prefix.masked())))
                .available(Availability::since(38))
                .doc("Whether the bits past its prefix are all clear.")
                .example(
                    "[cidr('10.0.0.0/8').isMask(), cidr('10.1.2.3/8').isMask()]",
                    "[true, false]",
                ),
            Overload::member("prefixLength", "cidr_prefix_length", [CIDR_TYPE], Type::Int)
                .run(|call| Ok(Value::int(prefix(call, 0)?.length().into())))
                .doc("The number after the slash.")
                .example("cidr('10.0.0.0/8').prefixLength()", "8"),
        ])
}
