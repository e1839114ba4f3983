//! Whether the server would accept some rules.

use kcel::{
    Document, Format, OldestRelease, Release, RuleCost, SchemaCost, Validator, ValidatorBuilder,
};
use serde::Serialize;

use crate::options::Options;
use crate::reply::{Reply, Texts, Written};
use crate::text::Text;
use crate::validation::{Answer, Answers, Source};

/// What lint adds to a verdict.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Linted {
    #[serde(skip_serializing_if = "Option::is_none")]
    oldest_release: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    newest_release: Option<String>,
    estimates: Vec<Estimate>,
}

#[derive(Serialize)]
struct Estimate {
    #[serde(flatten)]
    rule: Written,
    node: String,
    total: String,
    limit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
}

pub fn lint(Source { rules, options }: Source) -> Reply<Answers> {
    let rules = Text::new("rules", rules);
    let texts = Texts(&[&rules]);
    let validator = with_crds(&rules, &options)?.build();
    let validator = validator.map_err(|error| texts.refuse(error.diagnostics()))?;
    Answers::for_each(&rules, texts, |document| judge(&validator, document, texts))
}

/// Knows the kinds that `rules` defines, whatever is wrong with them.
pub fn with_crds(rules: &Text, options: &Options) -> Reply<ValidatorBuilder> {
    let documents = rules.documents(Format::Manifests).flatten();
    Ok(documents.fold(options.builder()?.lazy(true), ValidatorBuilder::learn_from))
}

fn judge(validator: &Validator, document: &Document, texts: Texts<'_>) -> Answer {
    let lint = validator.lint(document.json());
    let estimate = |cost: RuleCost<'_>| Estimate {
        rule: texts.written(cost.text(), Some(&document.locate(&cost.path()))),
        node: cost.node().to_owned(),
        total: cost.total().to_string(),
        limit: cost.limit().to_string(),
        help: cost.remedy(),
    };
    let oldest = validator.oldest_release(document.json());
    let mut answer = Answer::of(lint.verdict(), document, texts);
    answer.linted = Some(Linted {
        newest_release: oldest
            .as_ref()
            .map(OldestRelease::newest)
            .filter(|&it| it < Release::LATEST)
            .map(|it| it.to_string()),
        oldest_release: oldest.map(|oldest| oldest.release().to_string()),
        estimates: lint.costs().iter().flat_map(SchemaCost::rules).map(estimate).collect(),
    });
    answer
}
