//! Addresses in the fields of built-in kinds. Older fields take forms that programs read in
//! different ways, and warn of them; newer ones refuse them.

use std::fmt::{self, Display, Write};
use std::net::IpAddr;

use kcel_value::Release;

use super::ip::{Prefix, parse_plain, parse_sloppy, width};
use crate::go::Quoted;
use crate::names::fault_if;

const NOT_AN_IP: &str = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)";
const NOT_A_CIDR: &str = "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)";

/// The address that an older field means: one mapped into IPv6 is IPv4.
pub fn lenient_ip(text: &str) -> Option<IpAddr> {
    parse_sloppy(text).map(|address| address.to_canonical())
}

/// The same for a range, with the bits past its prefix.
pub fn lenient_cidr(text: &str) -> Option<Prefix> {
    Prefix::parse_sloppy(text).map(unmapped)
}

fn is_mapped(address: IpAddr) -> bool {
    address.to_canonical() != address
}

/// A range that reaches beyond the mapped addresses stays IPv6.
fn unmapped(prefix: Prefix) -> Prefix {
    let length = prefix.length().checked_sub(96).filter(|_| is_mapped(prefix.address()));
    length.and_then(|length| Prefix::new(prefix.address().to_canonical(), length)).unwrap_or(prefix)
}

/// Whether `value` is written as `text`, which takes no memory to find out.
fn spells(text: &str, value: &dyn Display) -> bool {
    struct Rest<'t>(&'t str);

    impl Write for Rest<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0 = self.0.strip_prefix(piece).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    let mut rest = Rest(text);
    write!(rest, "{value}").is_ok() && rest.0.is_empty()
}

fn unless_canonical(text: &str, canonical: &dyn Display) -> Vec<String> {
    fault_if(!spells(text, canonical), || {
        format!("must be in canonical form ({})", Quoted(&canonical.to_string()))
    })
}

/// `IsValidIPForLegacyField`, with the gate `StrictIPCIDRValidation` off.
pub fn legacy_ip(text: &str, _: Release) -> Vec<String> {
    fault_if(parse_sloppy(text).is_none(), || NOT_AN_IP.into())
}

/// `IsValidCIDRForLegacyField`, with that gate off.
pub fn legacy_cidr(text: &str, _: Release) -> Vec<String> {
    fault_if(Prefix::parse_sloppy(text).is_none(), || NOT_A_CIDR.into())
}

/// `IsValidIP`.
pub fn strict_ip(text: &str, _: Release) -> Vec<String> {
    let fault = match parse_plain(text) {
        None if parse_sloppy(text).is_some() => "must not have leading 0s",
        None => NOT_AN_IP,
        Some(address) if is_mapped(address) => "must not be an IPv4-mapped IPv6 address",
        Some(address) => return unless_canonical(text, &address),
    };
    vec![fault.into()]
}

/// `IsValidCIDR`.
pub fn strict_cidr(text: &str, _: Release) -> Vec<String> {
    let fault = match Prefix::parse(text) {
        Err(_) if Prefix::parse_sloppy(text).is_none() => NOT_A_CIDR,
        Err(_) => "must not have leading 0s in IP or prefix length",
        Ok(prefix) if is_mapped(prefix.address()) => "must not have an IPv4-mapped IPv6 address",
        Ok(prefix) if prefix != prefix.masked() => {
            "must not have bits set beyond the prefix length"
        }
        Ok(prefix) => return unless_canonical(text, &prefix),
    };
    vec![fault.into()]
}

fn non_standard(what: &str, text: &str, preferred: &str) -> String {
    let (text, preferred) = (Quoted(text), Quoted(preferred));
    format!(
        "non-standard {what} {text} will be considered invalid in a future Kubernetes release: \
         use {preferred}"
    )
}

fn unless_rfc_5952(what: &str, text: &str, canonical: &dyn Display) -> Vec<String> {
    fault_if(!spells(text, canonical), || {
        let (text, canonical) = (Quoted(text), Quoted(&canonical.to_string()));
        format!("IPv6 {what} {text} should be in RFC 5952 canonical format ({canonical})")
    })
}

/// `GetWarningsForIP`, without the field's path.
pub fn ip_warnings(text: &str) -> Vec<String> {
    match lenient_ip(text) {
        None => Vec::new(),
        Some(address) if parse_plain(text) != Some(address) => {
            vec![non_standard("IP address", text, &address.to_string())]
        }
        Some(address) => unless_rfc_5952("address", text, &address),
    }
}

/// `GetWarningsForCIDR`, without the field's path.
pub fn cidr_warnings(text: &str) -> Vec<String> {
    let Some(prefix) = Prefix::parse_sloppy(text) else { return Vec::new() };
    let (address, network) = (prefix.address(), unmapped(prefix.masked()));
    let mut warnings = fault_if(prefix != prefix.masked(), || {
        // A mapped address is shown as IPv4, but with the length of IPv6.
        let single = format!("{}/{}", address.to_canonical(), width(address));
        let (text, network, single) = (Quoted(text), Quoted(&network.to_string()), Quoted(&single));
        format!("CIDR value {text} is ambiguous in this context (should be {network} or {single}?)")
    });
    if is_mapped(address) || Prefix::parse(text).is_err() {
        warnings.push(non_standard("CIDR value", text, &network.to_string()));
    }
    if warnings.is_empty() { unless_rfc_5952("CIDR value", text, &network) } else { warnings }
}
