//! IP addresses and CIDRs as the older fields of built-in kinds have them.

use kcel_checker::Bounds;
use kcel_runtime::{Availability, Library, Overload};
use kcel_value::{OpaqueClass, Type, Value};

use super::reading::price;
use crate::cost::ResultSize;
use crate::kubernetes::cidr::CIDR;
use crate::kubernetes::ip::IP;
use crate::net::fields;

fn lenient<T: Copy + Send + Sync + 'static>(
    namespace: &str,
    class: &'static OpaqueClass,
    parse: fn(&str) -> Option<T>,
) -> Overload {
    let (function, id) = (format!("{namespace}.lenient"), format!("{namespace}_lenient"));
    Overload::global(&function, &id, [Type::String], Type::optional(Type::Opaque(class.name)))
        .run(move |call| {
            let (parsed, arena) = (parse(call.string(0)?), call.arena());
            Ok(arena.optional(parsed.map(|data| arena.opaque(class, data, Value::NULL))))
        })
        .cost(price(1))
}

fn warnings(namespace: &str, find: fn(&str) -> Vec<String>) -> Overload {
    let (function, id) = (format!("{namespace}.warnings"), format!("{namespace}_warnings"));
    Overload::global(&function, &id, [Type::String], Type::list(Type::String))
        .run(move |call| {
            let warnings = find(call.string(0)?);
            call.reserve(warnings.iter().map(String::len).sum())?;
            let arena = call.arena();
            Ok(arena.list(warnings.iter().map(|warning| arena.string(warning))))
        })
        .cost(price(2).result_size(|_| Bounds::up_to(2)))
}

pub(super) fn library() -> Library {
    Library::new("Old-style addresses", Availability::Addition)
        .doc("Addresses with leading zeros, and IPv4 mapped into IPv6, as older fields take them.")
        .with([
            lenient("ip", &IP, fields::lenient_ip)
                .doc("The address, if it is one. Leading zeros are decimal, and a mapped address is IPv4.")
                .example("ip.lenient('::ffff:192.0.2.010').value()", "ip('192.0.2.10')"),
            lenient("cidr", &CIDR, fields::lenient_cidr)
                .doc("The same for a CIDR. The bits past its prefix are kept.")
                .example("cidr.lenient('::ffff:192.0.2.1/120').value()", "cidr('192.0.2.1/24')"),
            warnings("ip", fields::ip_warnings)
                .doc("What Kubernetes says of an address that is valid but not standard.")
                .example("ip.warnings('192.0.2.01').size()", "1"),
            warnings("cidr", fields::cidr_warnings)
                .doc("The same for a CIDR, which may also have bits past its prefix.")
                .example("cidr.warnings('192.0.2.01/24').size()", "2"),
        ])
}
