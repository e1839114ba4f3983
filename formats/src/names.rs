//! apimachinery's rules for names, with its messages. A valid name allocates nothing.

use kcel_value::Release;

/// Lists what is wrong with a name, in the words of a release.
pub type Validator = fn(&str, Release) -> Vec<String>;

/// The release that reworded the messages of label keys and values.
const LABELS_REWORDED: Release = Release::v1(35);

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;
const MAX_PORT_NAME: usize = 15;

const LABEL_REGEX: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const UNDERSCORE_LABEL_REGEX: &str = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
const KEY_REGEX: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ALPHANUMERIC_ENDS: &str = "and must start and end with an alphanumeric character";

const LOWER: u8 = 1;
const UPPER: u8 = 2;
const DIGIT: u8 = 4;
const DASH: u8 = 8;
const UNDERSCORE: u8 = 16;
const DOT: u8 = 32;
const LETTER: u8 = LOWER | UPPER;
const KEY_CHARACTER: u8 = LETTER | DIGIT | DASH | UNDERSCORE | DOT;

static KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b'-' => DASH,
            b'_' => UNDERSCORE,
            b'.' => DOT,
            _ => 0,
        };
        byte += 1;
    }
    kinds
};

/// Whether `name` is made of `kinds`, and starts with one of `first` and ends with one of `last`.
fn shaped(name: &[u8], first: u8, kinds: u8, last: u8) -> bool {
    let is = |byte: &u8, kinds: u8| KINDS[usize::from(*byte)] & kinds != 0;
    name.first().is_some_and(|byte| is(byte, first))
        && name.last().is_some_and(|byte| is(byte, last))
        && name.iter().all(|byte| is(byte, kinds))
}

fn made_of(name: &str, kinds: u8) -> bool {
    shaped(name.as_bytes(), kinds, kinds, kinds)
}

fn is_label(name: &[u8]) -> bool {
    shaped(name, LOWER | DIGIT, LOWER | DIGIT | DASH, LOWER | DIGIT)
}

fn is_subdomain(name: &[u8]) -> bool {
    let is_plain =
        |at: usize| name.get(at).is_some_and(|&it| KINDS[usize::from(it)] & (LOWER | DIGIT) != 0);
    let fits = |(at, &byte): (usize, &u8)| {
        KINDS[usize::from(byte)] & (LOWER | DIGIT | DASH) != 0
            || byte == b'.' && is_plain(at.wrapping_sub(1)) && is_plain(at + 1)
    };
    is_plain(0) && is_plain(name.len() - 1) && name.iter().enumerate().all(fits)
}

fn is_key(name: &str) -> bool {
    shaped(name.as_bytes(), LETTER | DIGIT, KEY_CHARACTER, LETTER | DIGIT)
}

#[cold]
fn misshapen(rule: &str, regex: &str, examples: &[&str]) -> String {
    let examples: Vec<_> = examples.iter().map(|example| format!("'{example}', ")).collect();
    format!("{rule} (e.g. {}regex used for validation is '{regex}')", examples.join(" or "))
}

fn dotted(label_regex: &str) -> String {
    format!("{label_regex}(\\.{label_regex})*")
}

#[inline]
fn length_faults(name: &[u8], limit: usize, unit: &str) -> Vec<String> {
    fault_if(name.len() > limit, || format!("must be no more than {limit} {unit}"))
}

#[inline]
pub fn fault_if(wrong: bool, message: impl FnOnce() -> String) -> Vec<String> {
    if wrong { vec![message()] } else { Vec::new() }
}

fn label_faults(name: &[u8]) -> Vec<String> {
    let mut faults = length_faults(name, MAX_LABEL, "characters");
    if is_label(name) {
        return faults;
    }
    faults.push(if is_subdomain(name) {
        "must not contain dots".into()
    } else {
        let rule = format!(
            "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or \
             '-', {ALPHANUMERIC_ENDS}"
        );
        misshapen(&rule, LABEL_REGEX, &["my-name", "123-abc"])
    });
    faults
}

fn misshapen_subdomain(others: &str, label_regex: &str) -> String {
    let rule = format!(
        "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, \
         {others}, {ALPHANUMERIC_ENDS}"
    );
    misshapen(&rule, &dotted(label_regex), &["example.com"])
}

fn subdomain_faults(name: &[u8], unit: &str) -> Vec<String> {
    let mut faults = length_faults(name, MAX_SUBDOMAIN, unit);
    if !is_subdomain(name) {
        faults.push(misshapen_subdomain("'-' or '.'", LABEL_REGEX));
    }
    faults
}

fn rfc1035_faults(name: &[u8]) -> Vec<String> {
    let mut faults = length_faults(name, MAX_LABEL, "characters");
    if !shaped(name, LOWER, LOWER | DIGIT | DASH, LOWER | DIGIT) {
        let rule = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', \
                    start with an alphabetic character, and end with an alphanumeric character";
        faults.push(misshapen(rule, "[a-z]([-a-z0-9]*[a-z0-9])?", &["my-name", "abc-123"]));
    }
    faults
}

/// A prefix may end in a dash. `maskTrailingDash` hides the byte before the dash too.
fn prefix_faults(prefix: &str, faults: impl Fn(&[u8]) -> Vec<String>) -> Vec<String> {
    let [kept @ .., _, b'-'] = prefix.as_bytes() else { return faults(prefix.as_bytes()) };
    if kept.len() >= MAX_SUBDOMAIN {
        return faults(&[kept, b"a"].concat());
    }
    let mut masked = [b'a'; MAX_SUBDOMAIN];
    masked[..kept.len()].copy_from_slice(kept);
    faults(&masked[..=kept.len()])
}

/// `IsDNS1123Label`: the name of a namespace or a container.
pub fn dns1123_label(name: &str, _: Release) -> Vec<String> {
    label_faults(name.as_bytes())
}

/// `IsDNS1123Subdomain`: the name of most objects.
pub fn dns1123_subdomain(name: &str, _: Release) -> Vec<String> {
    subdomain_faults(name.as_bytes(), "characters")
}

/// `IsDNS1035Label`: a label that starts with a letter.
pub fn dns1035_label(name: &str, _: Release) -> Vec<String> {
    rfc1035_faults(name.as_bytes())
}

/// A `generateName` for a [`dns1123_label`].
pub fn dns1123_label_prefix(prefix: &str, _: Release) -> Vec<String> {
    prefix_faults(prefix, label_faults)
}

/// A `generateName` for a [`dns1123_subdomain`].
pub fn dns1123_subdomain_prefix(prefix: &str, _: Release) -> Vec<String> {
    prefix_faults(prefix, |name| subdomain_faults(name, "characters"))
}

/// A `generateName` for a [`dns1035_label`].
pub fn dns1035_label_prefix(prefix: &str, _: Release) -> Vec<String> {
    prefix_faults(prefix, rfc1035_faults)
}

/// `IsDNS1123SubdomainWithUnderscore`: a DNS search domain.
pub fn dns1123_subdomain_with_underscore(name: &str, _: Release) -> Vec<String> {
    let mut faults = length_faults(name.as_bytes(), MAX_SUBDOMAIN, "characters");
    let fits = |label: &str| {
        let label = label.strip_prefix('_').unwrap_or(label).as_bytes();
        shaped(label, LOWER | DIGIT, LOWER | DIGIT | DASH | UNDERSCORE, LOWER | DIGIT)
    };
    if !name.split('.').all(fits) {
        faults.push(misshapen_subdomain("'_', '-' or '.'", UNDERSCORE_LABEL_REGEX));
    }
    faults
}

/// `IsWildcardDNS1123Subdomain`: `*.` and a subdomain.
pub fn wildcard_dns1123_subdomain(name: &str, _: Release) -> Vec<String> {
    let mut faults = length_faults(name.as_bytes(), MAX_SUBDOMAIN, "characters");
    if !name.as_bytes().strip_prefix(b"*.").is_some_and(is_subdomain) {
        let rule = "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS \
                    subdomain, which must consist of lower case alphanumeric characters, '-' or \
                    '.' and end with an alphanumeric character";
        faults.push(misshapen(rule, &format!("\\*\\.{}", dotted(LABEL_REGEX)), &["*.example.com"]));
    }
    faults
}

fn label_unit(release: Release) -> &'static str {
    if release >= LABELS_REWORDED { "bytes" } else { "characters" }
}

fn misshapen_key() -> String {
    let rule =
        format!("must consist of alphanumeric characters, '-', '_' or '.', {ALPHANUMERIC_ENDS}");
    misshapen(&rule, KEY_REGEX, &["MyName", "my.name", "123-abc"])
}

/// `IsQualifiedName`: the key of a label or an annotation, or a finalizer.
pub fn qualified_name(key: &str, release: Release) -> Vec<String> {
    let ends_name = |byte: &u8| KINDS[usize::from(*byte)] == 0;
    let bytes = key.as_bytes();
    let (prefix, name) = bytes.split_at(bytes.iter().rposition(ends_name).map_or(0, |at| at + 1));
    let has_ends = |end: Option<&u8>| end.is_some_and(u8::is_ascii_alphanumeric);
    let is_valid = name.len() <= MAX_LABEL
        && has_ends(name.first())
        && has_ends(name.last())
        && match prefix {
            [domain @ .., b'/'] => domain.len() <= MAX_SUBDOMAIN && is_subdomain(domain),
            other => other.is_empty(),
        };
    if is_valid { Vec::new() } else { qualified_name_faults(key, release) }
}

#[cold]
fn qualified_name_faults(key: &str, release: Release) -> Vec<String> {
    let unit = label_unit(release);
    let (mut faults, name) = match key.split_once('/') {
        None => (Vec::new(), key),
        Some((_, name)) if name.contains('/') => {
            let what =
                if release >= LABELS_REWORDED { "valid label key" } else { "qualified name" };
            return vec![format!(
                "a {what} {} with an optional DNS subdomain prefix and '/' (e.g. \
                 'example.com/MyName')",
                misshapen_key()
            )];
        }
        Some(("", name)) => (vec!["must be non-empty".into()], name),
        Some((prefix, name)) => (subdomain_faults(prefix.as_bytes(), unit), name),
    };
    faults.iter_mut().for_each(|fault| fault.insert_str(0, "prefix part "));
    if name.is_empty() {
        faults.push("name part must be non-empty".into());
    } else if name.len() > MAX_LABEL {
        faults.push(format!("name part must be no more than {MAX_LABEL} {unit}"));
    }
    if !is_key(name) {
        faults.push(format!("name part {}", misshapen_key()));
    }
    faults
}

/// `IsValidLabelValue`.
pub fn label_value(value: &str, release: Release) -> Vec<String> {
    let is_valid = value.len() <= MAX_LABEL && is_key(value);
    if is_valid { Vec::new() } else { label_value_faults(value, release) }
}

#[cold]
fn label_value_faults(value: &str, release: Release) -> Vec<String> {
    let mut faults = length_faults(value.as_bytes(), MAX_LABEL, label_unit(release));
    if !value.is_empty() && !is_key(value) {
        let rule = format!(
            "a valid label must be an empty string or consist of alphanumeric characters, '-', \
             '_' or '.', {ALPHANUMERIC_ENDS}"
        );
        faults.push(misshapen(
            &rule,
            &format!("({KEY_REGEX})?"),
            &["MyValue", "my_value", "12345"],
        ));
    }
    faults
}

/// `IsValidPortName`: an IANA service name.
pub fn port_name(name: &str, _: Release) -> Vec<String> {
    let mut faults = length_faults(name.as_bytes(), MAX_PORT_NAME, "characters");
    if made_of(name, LOWER) {
        return faults;
    }
    for (wrong, fault) in [
        (
            !made_of(name, LOWER | DIGIT | DASH),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (
            !name.bytes().any(|byte| byte.is_ascii_lowercase()),
            "must contain at least one letter (a-z)",
        ),
        (name.contains("--"), "must not contain consecutive hyphens"),
        (name.starts_with('-') || name.ends_with('-'), "must not begin or end with a hyphen"),
    ] {
        if wrong {
            faults.push(fault.into());
        }
    }
    faults
}

/// Names that become files must not lead out of their folder.
fn directory_fault(name: &str) -> Option<String> {
    match name {
        "." | ".." => Some(format!("must not be '{name}'")),
        _ => name.starts_with("..").then(|| "must not start with '..'".into()),
    }
}

/// `IsEnvVarName`.
pub fn env_var_name(name: &str, _: Release) -> Vec<String> {
    let fits = shaped(name.as_bytes(), KEY_CHARACTER & !DIGIT, KEY_CHARACTER, KEY_CHARACTER);
    let mut faults = fault_if(!fits, || {
        let rule = "a valid environment variable name must consist of alphabetic characters, \
                    digits, '_', '-', or '.', and must not start with a digit";
        misshapen(rule, "[-._a-zA-Z][-._a-zA-Z0-9]*", &["my.env-name", "MY_ENV.NAME", "MyEnvName1"])
    });
    faults.extend(directory_fault(name));
    faults
}

/// `IsRelaxedEnvVarName`.
pub fn relaxed_env_var_name(name: &str, _: Release) -> Vec<String> {
    if name.is_empty() {
        return vec!["environment variable name must be non-empty".into()];
    }
    fault_if(name.bytes().any(|byte| byte == b'=' || !(b' '..=b'~').contains(&byte)), || {
        "a valid environment variable name must consist only of printable ASCII characters other \
         than '='"
            .into()
    })
}

/// `IsConfigMapKey`.
pub fn config_map_key(key: &str, _: Release) -> Vec<String> {
    let mut faults = length_faults(key.as_bytes(), MAX_SUBDOMAIN, "characters");
    if !made_of(key, KEY_CHARACTER) {
        let rule = "a valid config key must consist of alphanumeric characters, '-', '_' or '.'";
        faults.push(misshapen(rule, "[-._a-zA-Z0-9]+", &["key.name", "KEY_NAME", "key-name"]));
    }
    faults.extend(directory_fault(key));
    faults
}

/// `IsCIdentifier`.
pub fn c_identifier(name: &str, _: Release) -> Vec<String> {
    let word = LETTER | DIGIT | UNDERSCORE;
    fault_if(!shaped(name.as_bytes(), LETTER | UNDERSCORE, word, word), || {
        let rule = "a valid C identifier must start with alphabetic character or '_', followed by \
                    a string of alphanumeric characters or '_'";
        misshapen(rule, "[A-Za-z_][A-Za-z0-9_]*", &["my_name", "MY_NAME", "MyName"])
    })
}

/// `IsHTTPHeaderName`.
pub fn http_header_name(name: &str, _: Release) -> Vec<String> {
    fault_if(!made_of(name, LETTER | DIGIT | DASH), || {
        let rule = "a valid HTTP header must consist of alphanumeric characters or '-'";
        misshapen(rule, "[-A-Za-z0-9]+", &["X-Header-Name"])
    })
}

/// `IsValidPercent`.
pub fn percent(text: &str, _: Release) -> Vec<String> {
    fault_if(!text.strip_suffix('%').is_some_and(|number| made_of(number, DIGIT)), || {
        let rule = "a valid percent string must be a numeric string followed by an ending '%'";
        misshapen(rule, "[0-9]+%", &["1%", "93%"])
    })
}

/// `IsValidPathSegmentName`: a name that is safe as one segment of a URL's path.
pub fn path_segment_name(name: &str, release: Release) -> Vec<String> {
    match name {
        "." | ".." => vec![format!("may not be '{name}'")],
        _ => path_segment_name_prefix(name, release),
    }
}

/// A `generateName` for a [`path_segment_name`].
pub fn path_segment_name_prefix(prefix: &str, _: Release) -> Vec<String> {
    let present = ['/', '%'].into_iter().filter(|&forbidden| prefix.contains(forbidden));
    present.map(|forbidden| format!("may not contain '{forbidden}'")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_were_reworded() {
        let (long, before) = ("a".repeat(64), LABELS_REWORDED.previous());
        assert_eq!(label_value(&long, before), ["must be no more than 63 characters"]);
        assert_eq!(label_value(&long, LABELS_REWORDED), ["must be no more than 63 bytes"]);
        assert!(qualified_name("a/b/c", before)[0].starts_with("a qualified name must"));
        assert!(qualified_name("a/b/c", LABELS_REWORDED)[0].starts_with("a valid label key must"));
    }
}
