//! The formats of names, and finding one by what a schema calls it.

pub use kcel_formats::names::*;

use crate::additions::formats::ADDED;
use crate::kubernetes::format::NAME_FORMATS;

/// Every name format, as rules spell it. As a schema's `format`, each is an addition.
pub fn all() -> impl Iterator<Item = (&'static str, Validator)> {
    NAME_FORMATS.iter().chain(&ADDED).map(|format| (format.name, format.validate))
}

/// The name format that a schema's `format` asks for: `portName`, or `port-name`.
pub fn find(format: &str) -> Option<Validator> {
    let wanted = format.replace('-', "");
    all().find(|(name, _)| name.eq_ignore_ascii_case(&wanted)).map(|(_, validator)| validator)
}

#[cfg(test)]
mod tests {
    use kcel_value::Release;

    use super::*;

    #[test]
    fn counts_faults() {
        let long = "a".repeat(300) + "-";
        for (format, name, faults) in [
            ("dns1123-label", "a-0", 0),
            ("dns1123Label", &long, 2),
            ("dns1123LabelPrefix", "a_-", 0),
            ("dns1123LabelPrefix", "-", 1),
            ("dns1123SubdomainPrefix", &long, 1),
            ("dns1123SubdomainPrefix", &long[47..], 0),
            ("dns1123Subdomain", "a..b", 1),
            ("qualifiedName", "/", 3),
            ("dns1123SubdomainWithUnderscore", "_sip._tcp.a_b", 0),
            ("dns1123SubdomainWithUnderscore", "__a", 1),
            ("wildcardDns1123Subdomain", "*.a.b", 0),
            ("wildcardDns1123Subdomain", "a.b", 1),
            ("percent", "10%", 0),
            ("percent", "%", 1),
            ("pathSegmentNamePrefix", "..", 0),
        ] {
            assert_eq!(find(format).unwrap()(name, Release::DEFAULT).len(), faults, "{name}");
        }
    }
}
