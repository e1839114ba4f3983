//! Loads rules, in one way for every command.

use std::collections::HashSet;
use std::convert::Infallible;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{io, iter};

use kcel::{Diagnostic, Document, Format, Lookups, Validator, ValidatorBuilder};
use kcel_report::Report;
use kcel_report::failure::Failure;

use crate::files::{Input, Inputs, Task};
use crate::{parallel, search};

/// Every document that holds rules of its own has one of these, unless it is OpenAPI.
const RULE_WORDS: [&str; 3] = ["CustomResourceDefinition", "RuleSet", "AdmissionPolicy"];

/// When large CRDs are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Crds {
    AtOnce,
    /// When their kinds come, if they do.
    Deferred,
}

/// Adds the rules under each of `paths`.
pub fn add(builder: ValidatorBuilder, paths: &[PathBuf]) -> Result<ValidatorBuilder, Failure> {
    Ok(add_with(builder, bundles(paths), Crds::AtOnce)?)
}

fn bundles(paths: &[PathBuf]) -> impl Iterator<Item = (&Path, Inputs)> {
    paths.iter().map(|path| (&**path, files_of_bundle(path)))
}

fn files_of_bundle(path: &Path) -> Inputs {
    search::rules(path, |file| file.may_hold(&RULE_WORDS).unwrap_or(true))
}

/// Adds the rules among the files of each path, or else gives everything that could not be read.
pub fn add_bundles<'a>(
    builder: ValidatorBuilder,
    bundles: impl Iterator<Item = (&'a Path, Inputs)>,
) -> Result<ValidatorBuilder, Vec<Diagnostic>> {
    add_with(builder, bundles, Crds::AtOnce)
}

fn add_with<'a>(
    mut builder: ValidatorBuilder,
    bundles: impl Iterator<Item = (&'a Path, Inputs)>,
    crds: Crds,
) -> Result<ValidatorBuilder, Vec<Diagnostic>> {
    let mut problems = Vec::new();
    for (path, inputs) in bundles {
        match read_bundle_with(&inputs, crds) {
            Ok(documents) => builder = builder.bundle(&path.display().to_string(), documents),
            Err(unread) => problems.extend(unread),
        }
    }
    if problems.is_empty() { Ok(builder) } else { Err(problems) }
}

/// The documents of some files, less test suites and what is valid YAML but no manifest.
pub fn read_bundle(inputs: &Inputs) -> Result<Vec<Document>, Vec<Diagnostic>> {
    read_bundle_with(inputs, Crds::AtOnce)
}

fn read_bundle_with(inputs: &Inputs, crds: Crds) -> Result<Vec<Document>, Vec<Diagnostic>> {
    let (mut documents, mut problems) = read_documents(inputs, crds);
    documents.retain(|document| !is_suite(document));
    let file_of = |problem: &Diagnostic| problem.location().map(|place| place.file().to_owned());
    let unread: HashSet<String> = problems.iter().filter_map(file_of).collect();
    let data =
        inputs.files.iter().filter(|file| unread.contains(file.name()) && is_plain_data(file));
    let data: HashSet<&str> = data.map(Input::name).collect();
    problems.retain(|problem| file_of(problem).is_none_or(|file| !data.contains(&*file)));
    if problems.is_empty() { Ok(documents) } else { Err(problems) }
}

/// Such as the list of a JSON patch, in a folder for kustomize.
fn is_plain_data(file: &Input) -> bool {
    file.chunks(Format::Values).all(|chunk| {
        chunk.is_ok_and(|chunk| {
            !RULE_WORDS.iter().any(|word| chunk.mentions(word))
                && chunk.documents().all(|document| document.is_ok())
        })
    })
}

/// A validator for a run over `inputs`, whose own rules count too, wherever they stand. It is left
/// for the end of the process to free: dropping it takes a tenth of a short run.
pub fn validator(
    builder: ValidatorBuilder,
    paths: &[PathBuf],
    inputs: &Inputs,
) -> Result<ManuallyDrop<Validator>, Failure> {
    let builder = add_with(builder.lazy(true), bundles(paths), Crds::Deferred)?;
    let builder = rules_among(inputs).into_iter().fold(builder, ValidatorBuilder::learn_from);
    // Only now is it known which objects the policies need, and no others are kept.
    let needed = looked_up(builder.lookups(), inputs);
    let builder = needed.into_iter().fold(builder, ValidatorBuilder::learn_from);
    Ok(ManuallyDrop::new(builder.build()?))
}

/// Whether it is a CRD, a rule set, a policy or a binding.
pub fn holds_rules(document: &Document) -> bool {
    let header = document.header();
    match header.kind() {
        "RuleSet" => header.api_version().starts_with("kcel"),
        "CustomResourceDefinition"
        | "ValidatingAdmissionPolicy"
        | "ValidatingAdmissionPolicyBinding"
        | "MutatingAdmissionPolicy"
        | "MutatingAdmissionPolicyBinding" => true,
        _ => false,
    }
}

/// Whether it is meant as a test, even if its kind or its version is misspelt.
pub fn is_suite(document: &Document) -> bool {
    let header = document.header();
    let has_cases = || document.members().into_iter().flatten().any(|(name, _)| name == "cases");
    let is_ours = header.api_version().starts_with("kcel");
    header.kind() == "RuleTest" && (is_ours || !header.group().contains('.'))
        || is_ours && has_cases()
}

/// The documents of a path of `--rules`, for a lazy validator.
pub fn bundle_at(path: &Path) -> Result<Vec<Document>, Vec<Diagnostic>> {
    read_bundle_with(&files_of_bundle(path), Crds::Deferred)
}

/// The documents that [hold rules](holds_rules).
pub fn rules_among(inputs: &Inputs) -> Vec<Document> {
    wanted(inputs, &RULE_WORDS, holds_rules)
}

/// The other documents that policies need.
pub fn looked_up(lookups: &Lookups, inputs: &Inputs) -> Vec<Document> {
    let words: Vec<&str> = lookups.words().collect();
    wanted(inputs, &words, |document| !holds_rules(document) && lookups.includes(document))
}

/// The documents that have one of the `words` and are wanted.
fn wanted(
    inputs: &Inputs,
    words: &[&str],
    is_wanted: impl Fn(&Document) -> bool + Sync,
) -> Vec<Document> {
    // What cannot be read is reported when its turn comes to be validated.
    let keep = |outcome: Result<Document, _>| outcome.ok().filter(&is_wanted);
    let mut documents = Vec::new();
    read(inputs.parts(words), Crds::Deferred, keep, |document| documents.push(document));
    documents
}

/// Reports what the run has brought to light in the rules of the kinds that it met.
pub fn report_late(validator: &Validator, report: &mut Report) -> io::Result<()> {
    report.advise(&validator.late_advice());
    validator.broken_rules().iter().try_for_each(|rule| report.problem(rule))
}

/// Every document under `paths`, or else everything that could not be read.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, Failure> {
    let (documents, problems) = read_documents(&Inputs::find(paths), Crds::AtOnce);
    if problems.is_empty() { Ok(documents) } else { Err(Failure::Problems(problems)) }
}

pub(crate) fn read_documents(inputs: &Inputs, crds: Crds) -> (Vec<Document>, Vec<Diagnostic>) {
    let (mut documents, mut problems) = (Vec::new(), inputs.problems.clone());
    read(inputs.parts(&[]), crds, Some, |outcome| match outcome {
        Ok(document) => documents.push(document),
        Err(problem) => problems.push(problem),
    });
    (documents, problems)
}

/// `keep` runs on every core, and `receive` gets what it gives, in order.
fn read<'a, Kept: Send>(
    parts: impl Iterator<Item = Task<'a>> + Send,
    crds: Crds,
    keep: impl Fn(Result<Document, Diagnostic>) -> Option<Kept> + Sync,
    mut receive: impl FnMut(Kept),
) {
    let convert = |(): &mut (), batch: Vec<Task<'_>>| {
        let mut kept = Vec::new();
        for (file, chunk) in
            batch.into_iter().flat_map(|task| iter::repeat(task.file()).zip(task.chunks()))
        {
            match chunk {
                Ok(chunk)
                    if crds == Crds::Deferred
                        && let Some(crd) = file.defer_crd(&chunk) =>
                {
                    kept.extend(keep(Ok(crd)))
                }
                Ok(chunk) => kept.extend(chunk.documents().filter_map(&keep)),
                Err(problem) => kept.extend(keep(Err(problem))),
            }
        }
        kept
    };
    let Ok(()) = parallel::map(parts, convert, |kept| {
        kept.into_iter().for_each(&mut receive);
        Ok::<(), Infallible>(())
    });
}
