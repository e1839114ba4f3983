use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use clap::Args;
use kcel::{
    Diagnostic, Document, Header, Lint, LintOptions, Note, OldestRelease, Release, RuleCost,
    SchemaCost, Scratch, Verdict,
};
use kcel_input::files::Input;
use kcel_input::old::Before;
use kcel_input::options::{Cluster, Strictness};
use kcel_input::project::Selection;
use kcel_input::rules;
use kcel_markers::Modules;
use kcel_report::Reporting;
use kcel_report::cost::{grouped, share};
use kcel_report::failure::{Exit, Failure, error};
use kcel_report::json::Line;
use serde_json::{Value, json};

use crate::check::{Check, Finding};

const EXAMPLES: &str = "\
Examples:
  kcel lint config/crd/
  kcel lint --cost crd.yaml
  kcel lint --kubernetes 1.31 --deny-advice crd.yaml";

/// How much of an expression the table of costs shows, in characters.
const EXPRESSION_WIDTH: usize = 60;

/// Check that the API server would accept CRDs and policies, and give advice on their rules
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// YAML, JSON or JSON Lines files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// List every rule's estimated cost against the budget
    #[arg(long)]
    cost: bool,

    /// Load the schemas of the kinds that policies and rule sets refer to
    #[arg(short, long, value_name = "PATH")]
    rules: Vec<PathBuf>,

    /// What a field that the server does not know does, as with kubectl's --validate [default: error]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    /// Fail the run on warnings too
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten)]
    reporting: Reporting,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten, next_help_heading = "An update")]
    before: Before,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let project = &arguments.selection.project()?;
    let (inputs, namespace) = (&project.manifests(&arguments.paths), project.namespace(None));
    let old = arguments.before.read(project, &arguments.paths, inputs, namespace)?;
    let builder = project.builder(arguments.cluster, arguments.unknown_fields);
    let validator = rules::validator(builder, &project.rules(&arguments.rules), inputs)?;
    let options =
        LintOptions::new().unknown_fields(project.unknown_fields(arguments.unknown_fields).into());
    let modules = &Mutex::default();
    let judge = |_: &mut Scratch, document: &Document, header: &Header<'_>| Linted {
        lint: match old.pair(document, header) {
            Some(old) => validator.lint_update(document.json(), old, &options),
            None => validator.lint_with(document.json(), &options),
        },
        oldest: validator.oldest_release(document.json()),
        shows_cost: arguments.cost,
        modules,
    };
    let deny_warnings = project.denies_warnings(arguments.deny_warnings);
    let reporting = Reporting { deny_warnings, ..arguments.reporting };
    let check = Check { command: "lint", project, inputs, reporting, namespace };
    let mut report = check.run(judge)?;
    report.advise(&[old.notices(), &old.misses(), old.unused().as_slice()].concat());
    // A linted document is judged alone: a policy's binding may well be in a file that is not given.
    let linted: HashSet<&str> = inputs.files.iter().map(Input::name).collect();
    let mut advice = validator.advice().to_vec();
    advice.retain(|one| one.location().is_none_or(|place| !linted.contains(place.file())));
    report.advise(&advice);
    rules::report_late(&validator, &mut report)?;
    if report.tally().skipped == report.tally().total() && report.tally().skipped > 0 {
        let nothing = error("no CRD, policy or rule set found");
        report.problem(&nothing.with_help("to check objects, use `kcel validate`"))?;
    }
    Ok(report.finish_under(validator.release())?)
}

struct Linted<'a> {
    lint: Lint,
    oldest: Option<OldestRelease>,
    shows_cost: bool,
    modules: &'a Mutex<Modules>,
}

impl Finding for Linted<'_> {
    fn verdict(&self) -> &Verdict {
        self.lint.verdict()
    }

    fn diagnostics(&self, document: &Document) -> Vec<Diagnostic> {
        let diagnostics = self.verdict().diagnostics(document);
        self.modules.lock().unwrap_or_else(PoisonError::into_inner).relocate(document, diagnostics)
    }

    fn extend_json(&self, line: &mut Line<'_>, document: &Document) {
        if let Some(oldest) = &self.oldest {
            let need =
                |need: &Note| json!({"line": line_of(need, document), "message": need.message()});
            let needs: Value = oldest.needs().iter().map(need).collect();
            line.member(
                "oldestRelease",
                &json!({"release": oldest.release().to_string(), "newest": oldest.newest().to_string(), "needs": needs}),
            );
        }
        if self.shows_cost {
            line.member(
                "costs",
                &self.lint.costs().iter().map(|cost| cost_json(cost, document)).collect::<Value>(),
            );
        }
    }

    fn details(&self, document: &Document) -> String {
        let mut text = String::new();
        let name = format!("{}:{}: {}", document.file(), document.line(), document.header().name());
        let name = name.replace('\n', " ");
        if let Some(oldest) = &self.oldest {
            let verb = if oldest.needs().is_empty() { "works on" } else { "needs" };
            let end = match oldest.newest() {
                Release::LATEST => "or later".to_owned(),
                newest => format!("to {newest}"),
            };
            _ = writeln!(text, "{name} {verb} Kubernetes {} {end}", oldest.release());
            for need in oldest.needs() {
                _ = writeln!(text, "  line {}: {need}", line_of(need, document));
            }
        }
        for cost in self.lint.costs().iter().filter(|_| self.shows_cost) {
            text += &cost_table(&name, cost, document);
        }
        text
    }
}

fn line_of(note: &Note, document: &Document) -> usize {
    note.diagnostic(document).location().map_or(document.line(), |location| location.line())
}

fn cost_json(cost: &SchemaCost, document: &Document) -> Value {
    let rule = |rule: RuleCost<'_>| {
        json!({
            "line": document.locate(&rule.path()).line(),
            "node": rule.node(),
            if rule.is_message() { "messageExpression" } else { "rule" }: rule.text(),
            "estimate": rule.estimate(),
            "cardinality": rule.cardinality(),
            "total": rule.total(),
            "limit": rule.limit(),
            "help": rule.remedy(),
        })
    };
    json!({
        "versions": cost.versions(),
        "total": cost.total(),
        "limit": cost.limit(),
        "help": cost.remedy(),
        "rules": cost.rules().map(rule).collect::<Value>(),
    })
}

/// The dearest rule comes first.
fn cost_table(name: &str, cost: &SchemaCost, document: &Document) -> String {
    let mut rules: Vec<_> = cost.rules().collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.total()));
    let cells = |rule: &RuleCost<'_>| {
        let line = document.locate(&rule.path()).line().to_string();
        let [estimate, times, total] =
            [rule.estimate(), rule.cardinality(), rule.total()].map(grouped);
        ([line, estimate, times, total, share(rule.total(), rule.limit())], describe(*rule))
    };
    let heading =
        (["line", "each", "times", "total", "of limit"].map(String::from), "rule".to_owned());
    let rows: Vec<_> = [heading].into_iter().chain(rules.iter().map(cells)).collect();
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0));
    let (total, limit) = (cost.total(), cost.limit());
    let mut text = format!(
        "\n{name} {}: estimated cost {} of {} ({})\n",
        cost.versions().join(", ").replace('\n', " "),
        grouped(total),
        grouped(limit),
        share(total, limit)
    );
    for (numbers, description) in &rows {
        numbers
            .iter()
            .zip(widths)
            .for_each(|(number, width)| _ = write!(text, "  {number:>width$}"));
        _ = writeln!(text, "  {description}");
    }
    for rule in rules {
        if let Some(remedy) = rule.remedy() {
            _ = writeln!(
                text,
                "  help for line {}: {remedy}",
                document.locate(&rule.path()).line()
            );
        }
    }
    if let Some(remedy) = cost.remedy().filter(|remedy| !text.contains(remedy)) {
        _ = writeln!(text, "  help for the whole schema: {remedy}");
    }
    text + "\n"
}

fn describe(rule: RuleCost<'_>) -> String {
    let mut expression = rule.text().split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = expression.char_indices().nth(EXPRESSION_WIDTH) {
        expression.replace_range(end.., "...");
    }
    let field = if rule.node().is_empty() { "(root)" } else { rule.node() };
    format!("{field}{}: {expression}", if rule.is_message() { " (message)" } else { "" })
}
