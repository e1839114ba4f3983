//! Loads what `--rules` and `--old` name.

use std::convert::Infallible;
use std::path::PathBuf;

use kcel::{Diagnostic, Document, Validator, ValidatorBuilder};

use crate::failure::Failure;
use crate::input::Inputs;
use crate::options::Cluster;
use crate::parallel::{self, Item};

/// A builder that holds the documents under `paths`.
pub fn builder(paths: &[PathBuf], cluster: Cluster) -> Result<ValidatorBuilder, Failure> {
    let mut documents = read_all(paths)?;
    documents.retain(|document| !crate::test::is_suite(document));
    if let (Some(path), None) = (paths.first(), documents.first()) {
        return Err(Failure::new(format!("no rules found in {}", path.display())));
    }
    Ok(documents.into_iter().fold(cluster.builder(), ValidatorBuilder::document))
}

/// A validator for a run over `inputs`, whose CRDs count too, wherever they stand.
pub fn validator(
    paths: &[PathBuf],
    cluster: Cluster,
    inputs: &Inputs,
) -> Result<Validator, Failure> {
    let builder = builder(paths, cluster)?.lazy(true);
    // What cannot be read is reported when its turn comes to be validated.
    let neighbours = read(inputs.chunks_with(&["CustomResourceDefinition", "RuleSet"]));
    Ok(neighbours.into_iter().flatten().fold(builder, ValidatorBuilder::learn_from).build()?)
}

/// Every document under `paths`, or else everything that could not be read.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, Failure> {
    let inputs = Inputs::find(paths);
    let outcomes = read(inputs.chunks());
    let (mut documents, mut problems) = (Vec::new(), inputs.problems);
    for outcome in outcomes {
        match outcome {
            Ok(document) => documents.push(document),
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() { Ok(documents) } else { Err(Failure::Problems(problems)) }
}

fn read(chunks: impl Iterator<Item = Item> + Send) -> Vec<Result<Document, Diagnostic>> {
    let convert = |(): &mut (), batch: Vec<Item>| {
        let mut outcomes = Vec::new();
        for chunk in batch {
            match chunk {
                Ok(chunk) => outcomes.extend(chunk.documents()),
                Err(problem) => outcomes.push(Err(problem)),
            }
        }
        outcomes
    };
    let mut all = Vec::new();
    let Ok(()) = parallel::map(chunks, convert, |outcomes| {
        all.extend(outcomes);
        Ok::<(), Infallible>(())
    });
    all
}
