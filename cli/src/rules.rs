//! Loads what `--rules` and `--old` name.

use std::convert::Infallible;
use std::mem::{self, ManuallyDrop};
use std::path::PathBuf;

use kcel::{Diagnostic, Document, Validator, ValidatorBuilder};

use crate::failure::Failure;
use crate::input::{Inputs, Part};
use crate::options::Cluster;
use crate::parallel;

/// A builder that holds the documents under `paths`.
pub fn builder(paths: &[PathBuf], cluster: Cluster) -> Result<ValidatorBuilder, Failure> {
    let mut documents = read_all(paths)?;
    documents.retain(|document| !crate::test::is_suite(document));
    if let (Some(path), None) = (paths.first(), documents.first()) {
        return Err(Failure::new(format!("no rules found in {}", path.display())));
    }
    Ok(documents.into_iter().fold(cluster.builder(), ValidatorBuilder::document))
}

/// A validator for a run over `inputs`, whose CRDs count too, wherever they stand. It is left for
/// the end of the process to free: dropping it takes a tenth of a short run.
pub fn validator(
    paths: &[PathBuf],
    cluster: Cluster,
    inputs: &Inputs,
) -> Result<ManuallyDrop<Validator>, Failure> {
    let mut builder = builder(paths, cluster)?.lazy(true);
    read(inputs.parts(&["CustomResourceDefinition", "RuleSet"]), |outcome| {
        // What cannot be read is reported when its turn comes to be validated.
        if let Ok(document) = outcome {
            builder = mem::take(&mut builder).learn_from(document);
        }
    });
    Ok(ManuallyDrop::new(builder.build()?))
}

/// Every document under `paths`, or else everything that could not be read.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, Failure> {
    let mut inputs = Inputs::find(paths);
    let (mut documents, mut problems) = (Vec::new(), mem::take(&mut inputs.problems));
    read(inputs.parts(&[]), |outcome| match outcome {
        Ok(document) => documents.push(document),
        Err(problem) => problems.push(problem),
    });
    if problems.is_empty() { Ok(documents) } else { Err(Failure::Problems(problems)) }
}

fn read<'a>(
    parts: impl Iterator<Item = Part<'a>> + Send,
    mut receive: impl FnMut(Result<Document, Diagnostic>),
) {
    let convert = |(): &mut (), batch: Vec<Part<'_>>| {
        let mut outcomes = Vec::new();
        for chunk in batch.into_iter().flat_map(Part::chunks) {
            match chunk {
                Ok(chunk) => outcomes.extend(chunk.documents()),
                Err(problem) => outcomes.push(Err(problem)),
            }
        }
        outcomes
    };
    let Ok(()) = parallel::map(parts, convert, |outcomes| {
        outcomes.into_iter().for_each(&mut receive);
        Ok::<(), Infallible>(())
    });
}
