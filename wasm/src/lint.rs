//! Whether the server would accept some rules.

use kcel::{Document, OldestRelease, Release, SchemaCost, Validator, ValidatorBuilder};
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Answers};
use crate::options::Options;
use crate::reply::{Reply, Texts, Told, Written};
use crate::rules::{Reader, Source};

/// What lint adds to a verdict.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Linted {
    #[serde(skip_serializing_if = "Option::is_none")]
    oldest_release: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    newest_release: Option<String>,
    needs: Vec<Told>,
    estimates: Vec<Estimate>,
}

#[derive(Serialize)]
struct Estimate {
    #[serde(flatten)]
    rule: Written,
    kind: String,
    version: String,
    node: String,
    total: String,
    limit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
}

pub fn lint(reader: &mut Reader, Source { rules, options, quick }: Source) -> Reply<Answers> {
    let rules = reader.read(rules);
    let texts = Texts(&[&rules.text]);
    let builder = with_crds(rules.documents.iter().flatten().cloned(), &options)?;
    let validator = builder.build().map_err(|error| texts.refuse(error.diagnostics()))?;
    Answers::for_each(&rules.documents, texts, |document| judge(&validator, document, quick, texts))
}

/// Knows the kinds that `rules` define, whatever is wrong with them.
pub fn with_crds(
    rules: impl Iterator<Item = Document>,
    options: &Options,
) -> Reply<ValidatorBuilder> {
    Ok(rules.fold(options.builder()?.lazy(true), ValidatorBuilder::learn_from))
}

fn judge(validator: &Validator, document: &Document, quick: bool, texts: Texts<'_>) -> Answer {
    let lint = validator.lint(document.json());
    let oldest = (!quick).then(|| validator.oldest_release(document.json())).flatten();
    let newest = oldest.as_ref().map(OldestRelease::newest).filter(|&it| it < Release::LATEST);
    let needs = oldest.iter().flat_map(OldestRelease::needs);
    let mut answer = Answer::of(lint.verdict(), document, texts);
    answer.linted = Some(Linted {
        newest_release: newest.map(|it| it.to_string()),
        needs: needs.map(|need| texts.tell(&need.diagnostic(document))).collect(),
        oldest_release: oldest.map(|oldest| oldest.release().to_string()),
        estimates: estimates(lint.costs(), document, texts),
    });
    answer
}

/// For each version, with its own place.
fn estimates(costs: &[SchemaCost], document: &Document, texts: Texts<'_>) -> Vec<Estimate> {
    let (defined, mut all) = (defined_kind(document), Vec::new());
    for cost in costs {
        for (index, name) in cost.versions().iter().enumerate() {
            // Rule sets and policies name a kind with each version.
            let (kind, version) = name.split_once(' ').unwrap_or((&defined, name));
            all.extend(cost.rules().map(|rule| {
                // Only all of a CRD's versions share a schema, and its paths are in the first.
                let path =
                    rule.path().replacen("spec.versions[0]", &format!("spec.versions[{index}]"), 1);
                Estimate {
                    rule: texts.written(rule.text(), Some(&document.locate(&path))),
                    kind: kind.to_owned(),
                    version: version.to_owned(),
                    node: rule.node().to_owned(),
                    total: rule.total().to_string(),
                    limit: rule.limit().to_string(),
                    help: rule.remedy(),
                }
            }));
        }
    }
    all
}

/// Empty for what is no CRD.
fn defined_kind(document: &Document) -> String {
    #[derive(Deserialize)]
    struct Crd {
        spec: Spec,
    }
    #[derive(Deserialize)]
    struct Spec {
        names: Names,
    }
    #[derive(Deserialize)]
    struct Names {
        kind: String,
    }
    serde_json::from_str(document.json()).map(|crd: Crd| crd.spec.names.kind).unwrap_or_default()
}
