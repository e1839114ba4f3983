//! What the server says of a CRD before it validates it: its size, its version, its decoding.

use kcel_checker::nearest;
use kcel_document::json::SyntaxError;
use kcel_libs::go::Quoted;
use kcel_openapi::go::declared::Type;
use kcel_openapi::go::unmarshal::{self, Decoded, Stray, Why};
use kcel_status::{Cause, Path, Reason, Segment, Shown, UnknownFields};

use crate::advice::additions::addition;
use crate::problems::{Problems, short};
use crate::{Finding, Mark, Options, Problem, Report};

const API_VERSION: &str = "apiextensions.k8s.io/v1";

pub(crate) fn decode(json: &str, options: Options) -> Result<Decoded, SyntaxError> {
    let ty = Type::expected("apiextensions.v1.CustomResourceDefinition");
    unmarshal::decode(json, &ty, options.release, options.extensions)
}

pub(crate) fn undecodable(path: Path, server_text: &str) -> Cause {
    let opening = r#"CustomResourceDefinition in version "v1" cannot be handled as a CustomResourceDefinition"#;
    Cause::bad_request(path, format!("{opening}: {server_text}"))
}

/// The refusal of a CRD in a version that no supported release has.
pub(crate) fn unserved(decoded: &Decoded) -> Option<Problem> {
    let version = decoded.value["apiVersion"].as_str().filter(|version| *version != API_VERSION)?;
    let path = Path::of(&["apiVersion"]);
    let detail = "the server could not find the requested resource";
    let mut finding = Finding::new(
        "",
        Mark::Value(path.clone()),
        format!("the server has no CRDs of the version {}", Quoted(version)),
    )
    .with_help(format!("use {API_VERSION}"));
    if version == "apiextensions.k8s.io/v1beta1" {
        finding.notes.push(
            "v1beta1 was removed in Kubernetes 1.22; in v1 each of \
            `spec.versions` has its own `schema`"
                .into(),
        );
    }
    Some(Problem::worded(
        Cause::new(Reason::NoSuchResource, path, Shown::Nothing, detail).with_field(""),
        finding,
    ))
}

/// The errors of decoding, of which the server gives the first. Warnings and advice go to `report`.
pub(crate) fn check(
    decoded: &Decoded,
    unknown_fields: UnknownFields,
    report: &mut Report,
) -> Problems {
    let mut out = Problems::default();
    for (mismatch, expected) in &decoded.mismatches {
        let path = &mismatch.path;
        let finding =
            Finding::new("", Mark::Value(path.clone()), format!("{}: {expected}", short(path)));
        let problem =
            out.add(Problem::worded(undecodable(path.clone(), &mismatch.to_string()), finding));
        match last_name(path) {
            "type" => problem.help("a node has one type: for null, write `nullable: true`"),
            "required" => {
                problem.help("list the field's name under `required` of the object that has it")
            }
            "exclusiveMinimum" | "exclusiveMaximum" => {
                problem.help("write `true` here, and the number under `minimum` or `maximum`")
            }
            _ => problem,
        };
    }
    for stray in &decoded.strays {
        if matches!(stray.why, Why::Addition) {
            let fate = match stray.is_noticed {
                true => "ignores it (kubectl's strict validation refuses it as an unknown field)",
                false => "ignores it",
            };
            report.advice.push(addition(
                Mark::Key(stray.path.clone()),
                &format!("`{}`", last_name(&stray.path)),
                fate,
            ));
        } else if !stray.is_noticed && unknown_fields != UnknownFields::Ignore {
            let text = format!(
                "{} {}, which the server drops without a word here",
                stray.description(),
                Quoted(last_name(&stray.path))
            );
            report.advice.push(Finding { code: "unknown-field", text, ..finding(stray) });
        }
    }
    let noticed = decoded.strays.iter().filter(|stray| stray.is_noticed).map(finding);
    match unknown_fields {
        UnknownFields::Warn if out.is_empty() => report.warnings.extend(noticed),
        UnknownFields::Error => {
            if let Some(problem) = strict(noticed.collect()) {
                out.add(problem);
            }
        }
        _ => {}
    }
    out
}

fn strict(findings: Vec<Finding>) -> Option<Problem> {
    let texts: Vec<&str> = findings.iter().map(|finding| &*finding.text).collect();
    let text = format!("strict decoding error: {}", texts.join(", "));
    let cause = undecodable(findings.first()?.marks.first()?.path().clone(), &text);
    let mut all = Finding { text, ..Finding::default() };
    for finding in findings {
        all.marks.extend(finding.marks);
        all.help.extend(finding.help);
    }
    all.help.dedup();
    Some(Problem::worded(cause, all))
}

fn finding(stray: &Stray) -> Finding {
    let finding = Finding::new("unknown-field", Mark::Key(stray.path.clone()), stray.text());
    let Why::Unknown(known) = stray.why else { return finding };
    let stock = known.iter().filter(|field| !field.is_addition).map(|field| field.name);
    match nearest(last_name(&stray.path), stock) {
        Some(name) => finding.with_help(format!("did you mean `{name}`?")),
        None => finding,
    }
}

fn last_name(path: &Path) -> &str {
    match path.segments().last() {
        Some(Segment::Field(name) | Segment::Key(name)) => name,
        _ => "",
    }
}
