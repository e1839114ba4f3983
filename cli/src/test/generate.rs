//! `kcel generate`: a test file whose cases make each rule fail.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use kcel::{Diagnostic, GeneratedCase, SearchOptions, Severity, Validator};
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::{Project, Selection};
use kcel_input::rules;
use kcel_report::failure::{Exit, Failure};
use kcel_report::yaml;
use kcel_report::{Report, Reporting};
use kcel_suite::Expectation;
use serde_json::{Map, Value as Json, json};

const EXAMPLES: &str = "\
Examples:
  kcel generate --rules crd.yaml > crd.test.yaml
  kcel generate --rules crds/ samples/ > crds.test.yaml";

/// Print a test file with a valid object, and a smallest change that makes each rule fail
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Valid objects to take values from: files, folders, or - for standard input
    #[arg(value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    /// Load CRDs and rule sets. The test names them as they are given.
    #[arg(short, long, value_name = "PATH", required = true)]
    rules: Vec<PathBuf>,

    /// Another seed makes other random choices
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,

    /// Fail the run if a rule could not be made to fail
    #[arg(long)]
    deny_advice: bool,

    /// What a keyword that the server does not know does to a CRD [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    if arguments.rules.iter().any(|path| path == "-") {
        return Err(Failure::new("a test names its rules, so they cannot be standard input"));
    }
    let project = &arguments.selection.project()?;
    let builder = project.builder(arguments.cluster, arguments.unknown_fields);
    let validator = rules::add(builder, &project.rules(&arguments.rules))?.build()?;
    let reporting = Reporting::of_advice(arguments.deny_advice);
    // Standard output is the test's, so this report only gives advice.
    let mut report = Report::start("generate", project.reporting(reporting))?;
    let generated = validator.generate(&options(arguments, project, &validator, &mut report)?);
    report.advise(generated.missed());
    if generated.cases().is_empty() {
        return Err(Failure::new("no valid object was found for any CRD or rule set"));
    }

    let paths: Vec<_> = arguments.rules.iter().map(|path| path.to_string_lossy()).collect();
    let mut lines = vec!["apiVersion: kcel/v1".to_owned(), "kind: RuleTest".to_owned()];
    lines.extend(yaml::member("rules", &json!(paths)));
    lines.extend(arguments.cluster.extensions.then(|| "extensions: true".to_owned()));
    lines.push("cases:".to_owned());
    let mut valid = Valid::default();
    for (position, case) in generated.cases().iter().enumerate() {
        lines.extend((position > 0).then(String::new));
        lines.extend(yaml::indented(yaml::item(case_lines(case, &mut valid))));
    }
    writeln!(std::io::stdout(), "{}", lines.join("\n"))?;

    let failed = generated.cases().iter().filter(|case| case.rule().is_some()).count();
    let all = failed + generated.missed().len();
    anstream::eprintln!(
        "the cases make {failed} of {all} {} fail",
        if all == 1 { "rule" } else { "rules" }
    );
    Ok(if report.tally().fails() { Exit::Failed } else { Exit::Passed })
}

fn options(
    arguments: &Arguments,
    project: &Project,
    validator: &Validator,
    report: &mut Report,
) -> Result<SearchOptions, Failure> {
    let mut options = SearchOptions::new().seed(arguments.seed);
    let kinds = validator.kinds();
    for sample in rules::read_bundle(&project.manifests(&arguments.samples))? {
        if kinds.iter().any(|(_, kind)| kind == sample.header().kind()) {
            if let Some(cause) = validator.validate(sample.json()).causes().first() {
                let text = format!("this sample is not valid, so it is not used: {cause}");
                let advice = Diagnostic::new(Severity::Advice, text).with_code("unused-sample");
                report.advise(&[advice.at(sample.locate("kind"))]);
                continue;
            }
            options = options.sample(sample.json());
        }
    }
    Ok(options)
}

/// The last valid object, which later cases name by its anchor.
#[derive(Default)]
struct Valid {
    object: Json,
    number: usize,
}

fn case_lines(case: &GeneratedCase, valid: &mut Valid) -> Vec<String> {
    let example = case.example();
    let parsed = |text| serde_json::from_str::<Json>(text).unwrap_or_default();
    let (object, old) = (parsed(example.object()), example.old().map(parsed));
    let mut lines = yaml::member("name", &case.name().into());
    if case.rule().is_none() {
        *valid = Valid { object: object.clone(), number: valid.number + 1 };
        lines.push(format!("object: &valid-{}", valid.number));
        lines.extend(yaml::indented(yaml::lines(&object)));
    } else {
        let alias = |key| vec![format!("{key}: *valid-{}", valid.number)];
        let patch = merge_patch(old.as_ref().unwrap_or(&valid.object), &object);
        lines.extend(match &old {
            Some(old) if *old == valid.object => alias("old"),
            Some(old) => yaml::member("old", old),
            None if patch.is_some() => alias("object"),
            None => Vec::new(),
        });
        lines.extend(
            patch.map_or_else(|| yaml::member("object", &object), |it| yaml::member("patch", &it)),
        );
    }
    if !example.subresource().is_empty() {
        lines.push(format!("request: {{subresource: {}}}", example.subresource()));
    }
    lines.extend(Expectation::of(example.verdict()).lines("    "));
    lines
}

/// `None` if `to` has a null as a member, which a merge patch would take for a removal.
fn merge_patch(from: &Json, to: &Json) -> Option<Json> {
    let Json::Object(members) = to else { return (!to.is_null()).then(|| to.clone()) };
    let gone = from
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .filter(|name| !members.contains_key(*name));
    let mut patch: Map<_, _> = gone.map(|name| (name.clone(), Json::Null)).collect();
    for (name, value) in members.iter().filter(|(name, value)| from.get(name) != Some(value)) {
        patch.insert(name.clone(), merge_patch(&from[name], value)?);
    }
    Some(patch.into())
}
