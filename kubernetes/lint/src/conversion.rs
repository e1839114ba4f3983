//! The checks of `spec.conversion`.

use std::collections::HashSet;

use kcel_formats::x509;
use kcel_libs::go::Quoted;
use kcel_libs::net::url::Url;
use kcel_libs::{names, strfmt};
use kcel_status::{Behaviour, Cause, Shown};
use kcel_value::Release;

use crate::json_node::JsonNode;
use crate::problems::Problems;
use crate::update::Waivers;

pub(crate) fn check(spec: &JsonNode<'_>, waivers: &Waivers, release: Release, out: &mut Problems) {
    let conversion = spec.get("conversion");
    if !conversion.is_set() {
        return;
    }
    let (strategy, webhook) = (conversion.get("strategy"), conversion.get("webhook"));
    if strategy.text() != "None" && spec.get("preserveUnknownFields").is_set() {
        out.add(strategy.invalid("must be None if spec.preserveUnknownFields is true"));
    }
    if let Some(cause) = strategy.outside(&["None", "Webhook"]) {
        out.add(cause);
    }
    let (config, versions) = (webhook.get("clientConfig"), webhook.get("conversionReviewVersions"));
    let (mut of_config, mut of_versions) = (Problems::default(), Problems::default());
    if strategy.text() == "Webhook" {
        client_config(&config, release, &mut of_config);
        if !waivers.ca_bundle {
            ca_bundle(&config.get("caBundle"), release, &mut of_config);
        }
        review_versions(&versions, waivers, release, &mut of_versions);
    } else {
        let detail = "should not be set when strategy is not set to Webhook";
        if config.is_set() {
            of_config.add(Cause::forbidden(config.path.clone(), detail));
        }
        if !versions.items().is_empty() {
            of_versions.add(Cause::forbidden(versions.path.clone(), detail));
        }
    }
    out.append_renamed(of_config, &config.path, "spec.conversion.webhookClientConfig");
    out.append_renamed(of_versions, &versions.path, "spec.conversion.conversionReviewVersions");
}

fn client_config(config: &JsonNode<'_>, release: Release, out: &mut Problems) {
    let (url, service) = (config.get("url"), config.get("service"));
    match (url.is_set(), service.is_set()) {
        _ if !config.is_set() => {
            _ = out.add(config.required("required when strategy is set to Webhook"))
        }
        (true, false) => webhook_url(&url, release, out),
        (false, true) => webhook_service(&service, release, out),
        _ => _ = out.add(config.required("exactly one of url or service is required")),
    }
}

fn webhook_url(url: &JsonNode<'_>, release: Release, out: &mut Problems) {
    const FORM: &str = "; desired format: https://host[/path]";
    let (main, fragment) = url.text().split_once('#').unwrap_or((url.text(), ""));
    let (address, query) = main.split_once('?').unwrap_or((main, ""));
    let (scheme, host) = match scheme_and_host(main, release) {
        Ok(parts) => parts,
        Err(error) => {
            out.add(url.required(format!("url must be a valid URL: {error}{FORM}")));
            return;
        }
    };
    let authority = address.split('/').nth(2).filter(|_| !host.is_empty());
    let user = authority.and_then(|authority| authority.rsplit_once('@')).map(|(user, _)| user);
    let checks = [
        (scheme != "https", &*scheme, "'https' is the only allowed URL scheme", FORM),
        (host.is_empty(), "", "host must be specified", FORM),
        (
            user.is_some(),
            user.unwrap_or_default(),
            "user information is not permitted in the URL",
            "",
        ),
        (!fragment.is_empty(), fragment, "fragments are not permitted in the URL", ""),
        (!query.is_empty(), query, "query parameters are not permitted in the URL", ""),
    ];
    for (_, value, detail, form) in checks.into_iter().filter(|check| check.0) {
        out.add(Cause::invalid(url.path.clone(), value, format!("{detail}{form}")));
    }
}

/// As Go's `url.Parse`, which unlike [`Url::parse`] takes a relative path.
fn scheme_and_host(text: &str, release: Release) -> Result<(String, String), String> {
    let first_segment = text.split(['/', '?']).next().unwrap_or_default();
    let is_scheme = |scheme: &str| {
        !scheme.starts_with(|c: char| !c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    match first_segment.split_once(':') {
        None if !text.starts_with('/') => Ok(Default::default()),
        Some((scheme, _)) if !is_scheme(scheme) => {
            Err(format!("parse {}: first path segment in URL cannot contain colon", Quoted(text)))
        }
        _ => Url::parse(text, release)
            .map(|url| (url.scheme().into_owned(), url.host().into_owned()))
            .map_err(|error| error.to_string()),
    }
}

fn webhook_service(service: &JsonNode<'_>, release: Release, out: &mut Problems) {
    // `validateCustomResourceConversion` passes these two in the wrong order.
    for (missing, blamed) in [("namespace", "name"), ("name", "namespace")] {
        if !service.get(missing).is_set() {
            let field = service.path.field(blamed).to_string();
            let detail = match Behaviour::of(release).plain_wording {
                true => String::new(),
                false => format!("service {blamed} is required"),
            };
            out.add(service.get(missing).required(detail).with_field(field));
        }
    }
    let port = service.get("port");
    if let Some(number) = port.json.as_i64().filter(|number| !(1..=65535).contains(number)) {
        let detail = "port is not valid: must be between 1 and 65535, inclusive";
        out.add(Cause::invalid(port.path, number, detail));
    }
    let path = service.get("path");
    let mut characters = path.text().chars();
    match (characters.next(), characters.as_str()) {
        (None, _) | (Some('/'), "") => return,
        (Some('/'), _) => {}
        _ => _ = out.add(path.invalid("must start with a '/'")),
    }
    let rest = characters.as_str();
    for (index, segment) in rest.strip_suffix('/').unwrap_or(rest).split('/').enumerate() {
        if out.is_full() {
            break;
        } else if segment.is_empty() {
            out.add(path.invalid(format!("segment[{index}] may not be empty")));
            continue;
        }
        for fault in names::dns1123_subdomain(segment, release) {
            out.add(path.invalid(format!("segment[{index}]: {fault}")));
        }
    }
}

fn review_versions(list: &JsonNode<'_>, waivers: &Waivers, release: Release, out: &mut Problems) {
    let (versions, mut seen) = (list.items(), HashSet::new());
    for version in &versions {
        let faults = match seen.insert(version.text()) {
            true => names::dns1035_label(version.text(), release),
            false => vec!["duplicate version".to_owned()],
        };
        faults.into_iter().for_each(|fault| _ = out.add(version.invalid(fault)));
    }
    if versions.is_empty() {
        out.add(list.required("")).help("write `conversionReviewVersions: [v1]`");
    } else if !waivers.known_review_version && !versions.iter().any(is_known) {
        let all = Shown::texts(&versions.iter().map(JsonNode::text).collect::<Vec<_>>(), release);
        out.add(Cause::invalid(list.path.clone(), all, "must include at least one of v1, v1beta1"));
    }
}

fn is_known(review_version: &JsonNode<'_>) -> bool {
    matches!(review_version.text(), "v1" | "v1beta1")
}

pub(crate) fn has_only_unknown_versions(webhook: &JsonNode<'_>) -> bool {
    let versions = webhook.get("conversionReviewVersions").items();
    !versions.is_empty() && !versions.iter().any(is_known)
}

pub(crate) fn has_bad_bundle(webhook: &JsonNode<'_>) -> bool {
    bundle_fault(&webhook.get("clientConfig").get("caBundle")).is_some()
}

/// The bytes of a `caBundle`, and what is wrong with them.
fn bundle_fault(bundle: &JsonNode<'_>) -> Option<(Vec<u8>, String)> {
    let bytes = strfmt::decode_base64(bundle.text(), strfmt::Alphabet::Standard)
        .ok()
        .filter(|bytes| !bytes.is_empty())?;
    let fault = x509::check_authorities(&bytes).err()?;
    Some((bytes, fault))
}

fn ca_bundle(bundle: &JsonNode<'_>, release: Release, out: &mut Problems) {
    let Some((bytes, fault)) = bundle_fault(bundle) else { return };
    let shown = match Behaviour::of(release).plain_wording {
        true => bundle.text().into(),
        false => {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:#x}")).collect();
            Shown::Verbatim(format!("[]byte{{{}}}", bytes.join(", ")))
        }
    };
    let detail = format!("unable to load root certificates: {fault}");
    out.add(Cause::invalid(bundle.path.clone(), shown, detail));
}
