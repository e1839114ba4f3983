//! What a stock cluster can take in place of the additions.

use std::collections::BTreeMap;

use kcel::ExportOptions;
use serde::{Deserialize, Serialize};

use crate::expression::{self, not_compiled};
use crate::options::Options;
use crate::reply::{Failure, FailureKind, Reply, Texts, Told};
use crate::rules::Reader;
use crate::text::Text;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    rules: String,
    options: Options,
    #[serde(default)]
    partial: bool,
    #[serde(default)]
    into_crds: bool,
}

#[derive(Serialize)]
pub struct Exported {
    yaml: String,
    advice: Vec<Told>,
}

pub fn form(source: expression::Source) -> Reply<impl Serialize> {
    let expression::Source { expression, options } = source;
    match options.environment()?.stock_form(&expression, options.release()?) {
        Ok(stock) => Ok(BTreeMap::from([("expression", stock)])),
        Err(error) => Err(not_compiled(&error, &Text::new("expression", expression))),
    }
}

pub fn export(source: Source) -> Reply<Exported> {
    let rules = Reader::default().read(source.rules);
    let texts = Texts(&[&rules.text]);
    let validator = rules.load(source.options.builder()?.extensions(true)).build();
    let validator = validator.map_err(|error| texts.refuse(error.diagnostics()))?;
    let documents = Vec::from_iter(rules.documents.iter().flatten().cloned());
    let options = ExportOptions::new().partial(source.partial).into_crds(source.into_crds);
    match validator.export(&documents, &options) {
        Ok(export) => {
            Ok(Exported { yaml: export.to_string(), advice: texts.tell_all(export.advice()) })
        }
        Err(error) => {
            Err(Failure { kind: FailureKind::Compile, ..texts.refuse(error.diagnostics()) })
        }
    }
}
