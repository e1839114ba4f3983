use std::io::{self, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Snippet};
use clap::{Args, ValueEnum};
use kcel::{CompileError, Document, Environment, Evaluation, Explanation, Format, Secrets, Type};
use kcel_input::files::Input;
use kcel_input::options::Kubernetes;
use kcel_report::failure::{Exit, Failure, cannot_read, error};
use kcel_report::json::Line;
use kcel_report::text::{self, harmless, harmless_in_place};
use kcel_report::with_flags;
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  kcel eval 'quantity(\"1Gi\").isGreaterThan(quantity(\"500Mi\"))'
  kcel eval --vars pod.yaml 'spec.containers.map(c, c.image)'
  kcel eval --output json -- '-7 / 2'";

/// Evaluate a CEL expression
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The expression, or - to read it from standard input
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    expression: String,

    /// A JSON or YAML object whose keys become variables, or - for standard input
    #[arg(long, value_name = "FILE")]
    vars: Option<PathBuf>,

    /// Show the values that decided the result
    #[arg(long)]
    explain: bool,

    /// Offer only the libraries of stock Kubernetes
    #[arg(long, overrides_with = "extensions")]
    no_extensions: bool,

    /// Offer kcel's additions too, as is the default
    #[arg(long, hide = true)]
    extensions: bool,

    #[command(flatten)]
    kubernetes: Kubernetes,

    /// The form of the result
    #[arg(short, long, value_name = "FORM", default_value = "text")]
    output: Output,
}

#[derive(ValueEnum, Clone, Copy)]
enum Output {
    /// The value as CEL
    Text,
    /// One line with the value, its type and the cost
    Json,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let source = match arguments.expression.as_str() {
        "-" => io::read_to_string(io::stdin()).map_err(|cause| cannot_read("<stdin>", &cause))?,
        given => given.to_owned(),
    };
    let vars = arguments.vars.as_deref().map(read_vars).transpose()?;
    let variables = vars.as_ref().map(members).transpose()?.unwrap_or_default();
    let release = arguments.kubernetes.release();
    let mut environment = if arguments.no_extensions {
        Environment::stock(release)
    } else {
        Environment::new(release)
    };
    for (name, _) in &variables {
        environment = environment.with_variable(name, Type::DYN);
    }
    let output = arguments.output;
    let program = match environment.compile(&source) {
        Ok(program) => program,
        Err(errors) => {
            let members = vec![("compile_error", json!(errors.to_string()).to_string())];
            return output.print(members, marked(&source, &errors), None, Exit::Failed);
        }
    };
    // An explanation shows whole values, not only the parts that are read.
    let mut bindings = if arguments.explain { environment.bindings() } else { program.bindings() };
    for (name, json) in &variables {
        bindings.set_json(name, json).map_err(|cause| Failure::new(cause.to_string()))?;
    }
    let explanation = arguments.explain.then(|| program.explain(&mut bindings).ok()).flatten();
    // The result is what the user asked for, so only what comes with it is concealed.
    let secrets = || Secrets::of(vars.as_ref().map(Document::json));
    let explanation = explanation.map(|one| secrets().conceal_explanation(one));
    let evaluation = program
        .evaluate(&mut bindings)
        .map_err(|cause| secrets().conceal_error(&cause.to_string()));
    match evaluation.and_then(|evaluation| output.render(evaluation)) {
        Ok((members, shown)) => output.print(members, shown, explanation, Exit::Passed),
        Err(message) => {
            let shown = text::diagnostic(&error(&message), "", text::stdout_has_colour());
            output.print(
                vec![("error", json!(message).to_string())],
                shown,
                explanation,
                Exit::Failed,
            )
        }
    }
}

/// Names, and values as JSON text.
type Members = Vec<(&'static str, String)>;

impl Output {
    /// Only this form's half is filled in.
    fn render(self, evaluation: Evaluation<'_>) -> Result<(Members, String), String> {
        let value = evaluation.value();
        if let Self::Text = self {
            return Ok((Members::new(), harmless(&value.to_string()).into_owned()));
        }
        let members = vec![
            ("value", serde_json::to_string(&value).map_err(|cause| cause.to_string())?),
            ("type", json!(value.type_name()).to_string()),
            ("cost", evaluation.cost().to_string()),
        ];
        Ok((members, String::new()))
    }

    fn print(
        self,
        members: Members,
        for_people: String,
        explanation: Option<Explanation>,
        exit: Exit,
    ) -> Result<Exit, Failure> {
        let mut bytes = Vec::new();
        match self {
            Self::Text => {
                let drawn =
                    explanation.map(|one| text::explanation(&one, text::stdout_has_colour()));
                let drawn = drawn.map(|drawn| format!("\n{drawn}\n")).unwrap_or_default();
                writeln!(bytes, "{for_people}").and_then(|()| bytes.write_all(drawn.as_bytes()))?;
            }
            Self::Json => {
                let mut line = Line::new(&mut bytes);
                members.iter().for_each(|(name, json)| line.raw_member(name, json));
                explanation.iter().for_each(|one| line.member("explanation", one));
                line.finish();
            }
        }
        Ok(io::stdout().write_all(&bytes).map(|()| exit)?)
    }
}

/// Each error under the expression, with its place marked.
pub fn marked(source: &str, errors: &CompileError) -> String {
    let source = harmless_in_place(source);
    let each = errors.issues().iter().map(|issue| {
        let snippet = Snippet::source(&source)
            .path("<input>")
            .annotation(AnnotationKind::Primary.span(issue.span()));
        let help = issue.help().map(|help| Level::HELP.message(with_flags(&harmless(help))));
        let group =
            Level::ERROR.primary_title(harmless(issue.message())).element(snippet).elements(help);
        text::render(group, text::stdout_has_colour())
    });
    each.collect::<Vec<_>>().join("\n\n")
}

/// The one document of a file of values.
fn read_vars(path: &Path) -> Result<Document, Failure> {
    let input = Input::new(path)?;
    let mut first = None;
    for chunk in input.chunks(Format::Values) {
        for document in chunk?.documents() {
            let document = document?;
            if first.is_some() {
                return Err(error("--vars takes one document, and this is a second")
                    .at(document.locate(""))
                    .into());
            }
            document.notices().for_each(|notice| kcel_report::to_stderr(&notice));
            first = Some(document);
        }
    }
    first.ok_or_else(|| Failure::new(format!("no variables found in {}", path.display())))
}

fn members(vars: &Document) -> Result<Vec<(String, &str)>, Failure> {
    let wrong = || {
        let wrong =
            error("--vars takes an object, whose keys name the variables").at(vars.locate(""));
        match vars.json().contains('\u{a0}') {
            true => {
                wrong.with_help("it has a no-break space (U+00A0), which YAML takes for a letter")
            }
            false => wrong,
        }
    };
    Ok(vars.members().ok_or_else(wrong)?)
}
