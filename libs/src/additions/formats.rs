//! Formats that Kubernetes checks in Go and does not offer to rules.

use kcel_runtime::{Availability, Library};
use kcel_value::Release;

use crate::cron;
use crate::kubernetes::format::{Format, named_format};
use crate::names::{self, fault_if};
use crate::net::fields;
use crate::standard::zone;

/// Each is priced as a DNS label is.
const SIZE: u64 = 30;

#[rustfmt::skip]
pub(crate) static ADDED: [Format; 17] = [
    named_format!("portName", names::port_name, SIZE, "The name of a container's port.", "http-2"),
    named_format!("envVarName", names::env_var_name, SIZE, "An environment variable's name, by the strict rule.", "MY_ENV.name"),
    named_format!("relaxedEnvVarName", names::relaxed_env_var_name, SIZE, "Printable ASCII without `=`.", "1st var"),
    named_format!("configMapKey", names::config_map_key, SIZE, "A key of a ConfigMap or a Secret.", ".app.conf"),
    named_format!("cIdentifier", names::c_identifier, SIZE, "An identifier of the C language.", "_my_name"),
    named_format!("httpHeaderName", names::http_header_name, SIZE, "The name of a header in a probe.", "X-Token"),
    named_format!("pathSegmentName", names::path_segment_name, SIZE, "A name that is safe in a URL's path, as a Role's.", "system:viewer"),
    named_format!("pathSegmentNamePrefix", names::path_segment_name_prefix, SIZE, "The start of a `pathSegmentName`.", ".."),
    named_format!("dns1123SubdomainWithUnderscore", names::dns1123_subdomain_with_underscore, SIZE, "A DNS search domain.", "_sip._tcp.example"),
    named_format!("wildcardDns1123Subdomain", names::wildcard_dns1123_subdomain, SIZE, "`*.` and a `dns1123Subdomain`.", "*.example.com"),
    named_format!("percent", names::percent, SIZE, "Digits and a percent sign.", "25%"),
    named_format!("cronSchedule", cron_schedule, SIZE, "A schedule, as a CronJob's.", "*/5 8-18 * * mon-fri"),
    named_format!("timeZone", time_zone, SIZE, "The IANA name of a time zone, in its own case.", "Europe/Berlin"),
    named_format!("legacyIP", fields::legacy_ip, SIZE, "An IP address, perhaps with leading zeros or mapped into IPv6.", "192.0.2.01"),
    named_format!("legacyCIDR", fields::legacy_cidr, SIZE, "A `legacyIP` and a prefix length.", "192.0.2.01/24"),
    named_format!("strictIP", fields::strict_ip, SIZE, "An IP address in its canonical form.", "2001:db8::1"),
    named_format!("strictCIDR", fields::strict_cidr, SIZE, "A CIDR in its canonical form, with no bits past the prefix.", "192.0.2.0/24"),
];

fn cron_schedule(text: &str, _: Release) -> Vec<String> {
    cron::check(text).err().into_iter().collect()
}

/// The server opens a file of that name, in a folder that has each zone again under `posix/`.
fn time_zone(name: &str, _: Release) -> Vec<String> {
    const AREAS: &str = "Africa America Antarctica Arctic Asia Atlantic Australia Brazil Canada \
                         Chile Etc Europe Indian Mexico Pacific US";
    let zone = name.strip_prefix("posix/").unwrap_or(name);
    fault_if(matches!(zone, "" | "Local") || zone::load(zone).is_err(), || {
        let is_area = AREAS.split(' ').any(|area| area == zone);
        if is_area { "is a directory".into() } else { format!("unknown time zone {name}") }
    })
}

pub(super) fn library() -> Library {
    Library::new("More name formats", Availability::Addition)
        .doc("They work as the stock formats do, and `format.named` finds them.")
        .with(ADDED.iter().map(Format::overload))
}
