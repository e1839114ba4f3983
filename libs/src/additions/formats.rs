//! Name formats that Kubernetes checks in Go and does not offer to rules.

use kcel_runtime::{Availability, Library};

use crate::kubernetes::format::{Format, named_format};
use crate::names;

/// Each is priced as a DNS label is.
const SIZE: u64 = 30;

#[rustfmt::skip]
pub(crate) static ADDED: [Format; 11] = [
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
];

pub(super) fn library() -> Library {
    Library::new("More name formats", Availability::Addition)
        .doc("They work as the stock formats do, and `format.named` finds them.")
        .with(ADDED.iter().map(Format::overload))
}
