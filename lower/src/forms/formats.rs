//! Name formats, as patterns and lengths.

use kcel_libs::names;
use kcel_value::Release;

use crate::rewrite::Rewrite;
use crate::term::Term;

const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const KEY: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";

/// A format in the keywords of a schema. Where it has a length, every valid text is ASCII.
#[derive(Clone, Debug)]
pub struct NamePattern {
    /// A valid text matches them all.
    pub patterns: Vec<String>,
    pub max_length: Option<usize>,
}

/// For a format as rules spell it. `None` if it takes more than patterns.
pub fn name_pattern(name: &str) -> Option<NamePattern> {
    let subdomain = format!(r"{LABEL}(\.{LABEL})*");
    let rfc1035 = "[a-z]([-a-z0-9]*[a-z0-9])?";
    // The check of a prefix passes over a last dash and the byte before it.
    let prefix = |whole: &str, start: &str, most: usize| {
        let length = format!("(?s:.{{0,{most}}}|.{{{most}}}-)");
        (vec![format!(r"({whole}|{start}[\x00-\x7f]-)"), length], Some(most + 1))
    };
    let one = |pattern: &str, most| (vec![pattern.to_owned()], most);
    let (patterns, max_length) = match name {
        "dns1123Label" => one(LABEL, Some(63)),
        "dns1123Subdomain" => one(&subdomain, Some(253)),
        "dns1035Label" => one(rfc1035, Some(63)),
        "dns1123LabelPrefix" => prefix(LABEL, "([a-z0-9][-a-z0-9]*)?", 63),
        "dns1123SubdomainPrefix" => {
            prefix(&subdomain, &format!(r"({LABEL}\.)*([a-z0-9][-a-z0-9]*)?"), 253)
        }
        "dns1035LabelPrefix" => prefix(rfc1035, "([a-z][-a-z0-9]*)?", 63),
        "qualifiedName" => {
            (vec![format!("({subdomain}/)?{KEY}"), "([^/]{0,253}/)?[^/]{0,63}".into()], Some(317))
        }
        "labelValue" => one(&format!("({KEY})?"), Some(63)),
        "portName" => one("([0-9]+-?)*[a-z](-?[a-z0-9])*", Some(15)),
        "envVarName" => one(r"([-_a-zA-Z]|\.[-_a-zA-Z0-9])[-._a-zA-Z0-9]*", None),
        "relaxedEnvVarName" => one("[ -<>-~]+", None),
        "configMapKey" => one(r"\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*", Some(253)),
        "cIdentifier" => one("[A-Za-z_][A-Za-z0-9_]*", None),
        "httpHeaderName" => one("[-A-Za-z0-9]+", None),
        "pathSegmentName" => one(r"((\.?[^./%]|\.\.[^/%])[^/%]*)?", None),
        "pathSegmentNamePrefix" => one("[^/%]*", None),
        "dns1123SubdomainWithUnderscore" => {
            let label = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
            one(&format!(r"{label}(\.{label})*"), Some(253))
        }
        "wildcardDns1123Subdomain" => one(&format!(r"\*\.{subdomain}"), Some(253)),
        "percent" => one("[0-9]+%", None),
        "legacyIP" => (legacy_address(["", "", ""]), None),
        "legacyCIDR" => (
            legacy_address([
                "/0*(3[0-2]|[12]?[0-9])",
                "/0*(12[0-8]|1[01][0-9]|[0-9]{1,2})",
                "/[0-9]+",
            ]),
            None,
        ),
        _ => return None,
    };
    let patterns = patterns.iter().map(|pattern| format!("^{pattern}$")).collect();
    Some(NamePattern { patterns, max_length })
}

/// Its shape, and that `::` leaves room for a group. The arguments follow IPv4, IPv6 and either.
fn legacy_address([after_v4, after_v6, after_any]: [&str; 3]) -> Vec<String> {
    let (octet, group) = ("0*(25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})", "0*[0-9a-fA-F]{1,4}");
    let v4 = format!(r"({octet}\.){{3}}{octet}");
    let v6 = format!(
        "((({group}:)*{group})?::(({group}:)*({group}|{v4}))?|({group}:){{6}}({group}:{group}|{v4}))"
    );
    let count = r"([^:]+(:[^:]+)*|:*([^:./]+:+){0,6}[^:./]*:*|:*([^:.]+:+){0,5}[^:]*\.[^:]*)";
    vec![format!("({v4}{after_v4}|{v6}{after_v6})"), format!("{count}{after_any}")]
}

/// What can be wrong with `S`, in the order of the messages. Each comes with a text whose last
/// message is its own, so the words are stated only by the format itself.
fn faults(name: &str) -> Option<Vec<(String, String)>> {
    let longer = |most: usize, start: &str| {
        (format!("size(bytes(S)) > {most}"), format!("{start}{}", "a".repeat(most + 1)))
    };
    let fault = |test: &str, sample: &str| (test.to_owned(), sample.to_owned());
    let unlike = |pattern: &str| (format!("!S.matches(r'{pattern}')"), "=".to_owned());
    let dots = || [fault("S == '.'", "."), fault("S == '..'", "..")];
    let folders = || dots().into_iter().chain([fault("S != '..' && S.startsWith('..')", "..a")]);
    let separators = || [fault("S.contains('/')", "/"), fault("S.contains('%')", "%")];
    let misshapen = || name_pattern(name).map(|it| unlike(&it.patterns[0]));
    Some(match name {
        "portName" => vec![
            longer(15, ""),
            fault("!S.matches('^[-a-z0-9]+$')", "a="),
            fault("!S.matches('[a-z]')", "1"),
            fault("S.contains('--')", "a--a"),
            fault("S.startsWith('-') || S.endsWith('-')", "a-"),
        ],
        "envVarName" => {
            [unlike("^[-._a-zA-Z][-._a-zA-Z0-9]*$")].into_iter().chain(folders()).collect()
        }
        "relaxedEnvVarName" => vec![fault("S == ''", ""), unlike("^[ -<>-~]*$")],
        "configMapKey" => {
            [longer(253, ""), unlike("^[-._a-zA-Z0-9]+$")].into_iter().chain(folders()).collect()
        }
        "pathSegmentName" => [dots(), separators()].concat(),
        "pathSegmentNamePrefix" => separators().into(),
        "dns1123SubdomainWithUnderscore" => vec![longer(253, ""), misshapen()?],
        "wildcardDns1123Subdomain" => vec![longer(253, "*."), misshapen()?],
        "cIdentifier" | "httpHeaderName" | "percent" | "legacyIP" | "legacyCIDR" => {
            vec![(format!("!({})", test(name)?), "=".to_owned())]
        }
        _ => return None,
    })
}

/// Whether `S` is valid.
fn test(name: &str) -> Option<String> {
    let NamePattern { patterns, max_length } = match name {
        "strictIP" => return Some("isIP(S) && ip.isCanonical(S)".into()),
        "strictCIDR" => return Some("isCIDR(S) && string(cidr(S).masked()) == S".into()),
        _ => name_pattern(name)?,
    };
    let length =
        max_length.filter(|_| patterns.len() == 1).map(|most| format!("size(S) <= {most}"));
    let matches = patterns.iter().map(|pattern| format!("S.matches(r'{pattern}')"));
    Some(length.into_iter().chain(matches).collect::<Vec<_>>().join(" && "))
}

/// Whether `text` has a format, without the stock function, which a server's estimate takes to be dearer.
pub fn matches_format(name: &str, text: &Term) -> Option<Term> {
    Some(Term::pattern(&test(name)?).ok()?.substitute(&[("@S", text.clone())]))
}

pub(crate) fn is_added(name: &str) -> bool {
    let is_in = |extensions| {
        let environment = kcel_libs::environment(Release::LATEST, extensions);
        !environment.declarations.overloads(&format!("format.{name}")).is_empty()
    };
    is_in(true) && !is_in(false)
}

/// `format.named('NAME').value()` is `format.NAME()`.
pub(super) fn by_name(term: &Term) -> Option<Term> {
    let ("value", [optional]) = term.parts() else { return None };
    let ("format.named", [name]) = optional.parts() else { return None };
    let name = name.as_str().filter(|name| names::all().any(|(known, _)| known == *name))?;
    Some(Term::call(&format!("format.{name}"), []).like(optional).typed(term.ty().clone()))
}

/// The forms of `term`, if it reads the result of a format's `validate`.
pub(super) fn forms(term: &Term, release: Release) -> Vec<Rewrite> {
    let receivers = std::iter::successors(Some(term), |term| term.operands().first()).take(4);
    let name = receivers.filter_map(Term::function).find_map(|it| it.strip_prefix("format."));
    let Some((name, test)) = name.and_then(|name| Some((name, test(name)?))) else {
        return Vec::new();
    };
    let form = |from: &str, to: &str| {
        Rewrite::of(&from.replace('#', &format!("format.{name}().validate(S)")), to)
    };
    let invalid = format!("!({test})");
    let mut forms = vec![
        form("!#.hasValue()", &test),
        form("# == optional.none()", &test),
        form("#.hasValue()", &invalid),
        form("# != optional.none()", &invalid),
    ];
    let Some((faults, validate)) = faults(name).zip(names::find(name)) else { return forms };
    let worded = faults.iter().map(|(test, sample)| {
        let message = validate(sample, release.max(Release::DEFAULT)).pop().unwrap_or_default();
        (test, Term::from(message.as_str()))
    });
    let (mut all, mut first) = (Vec::new(), String::new());
    for (test, message) in worded {
        all.push(format!("({test} ? [{message}] : [])"));
        first += &format!("{test} ? {message} : ");
    }
    let all = all.join(" + ");
    forms.extend([
        form("#.orValue([''])[0]", &format!("{first}''")),
        form("#.orValue([])", &all),
        form("#", &format!("optional.ofNonZeroValue({all})")),
    ]);
    forms
}
