//! Single expressions, and their variables.

use std::collections::BTreeMap;

use kcel::{
    BindError, Bindings, CompileError, Diagnostic, Document, Environment, EvalError, EvalErrorKind,
    Format, Program, Severity, Type,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::options::Options;
use crate::reply::{Explained, Failure, FailureKind, Reply, Texts, Told};
use crate::text::Text;
use crate::types::Declared;
use crate::values::Tagged;

/// Of a result's JSON, in bytes. JavaScript's copy of it takes many times that.
const MAX_RESULT: usize = 32 << 20;

/// The code of the one limit that is the server's.
const COST_LIMIT: &str = "cost-limit";

#[derive(Deserialize)]
pub struct Source {
    pub expression: String,
    pub options: Options,
}

/// The YAML or JSON of an object whose keys name variables.
#[derive(Deserialize)]
pub struct Values {
    values: String,
}

#[derive(Serialize)]
struct Evaluated<'a> {
    value: Tagged<'a>,
    r#type: &'a str,
    text: String,
    json: String,
    cost: u64,
}

pub struct Compiled {
    environment: Environment,
    program: Program,
}

impl Compiled {
    pub fn new(Source { expression, options }: Source) -> Reply<Self> {
        let environment = options.environment()?;
        match environment.compile(&expression) {
            Ok(program) => Ok(Self { environment, program }),
            Err(error) => Err(not_compiled(&error, &Text::new("expression", expression))),
        }
    }

    pub fn describe(&self) -> impl Serialize {
        let estimate = self.program.estimated_cost();
        json!({
            "type": self.program.result_type().to_string(),
            "min": estimate.start().to_string(),
            "max": estimate.end().to_string(),
        })
    }

    /// It writes the reply itself, since the value borrows from the bindings.
    pub fn evaluate(&self, values: &Values) -> Reply<String> {
        let mut bindings = self.bind(self.program.bindings(), values)?;
        let result = self.program.evaluate(&mut bindings).map_err(not_evaluated)?;
        let value = result.value();
        let json = serde_json::to_string(&value)
            .map_err(|error| Failure::new(FailureKind::Limit, error.to_string()))?;
        if json.len() > MAX_RESULT {
            let message = "the result is longer than the limit of 32 MiB";
            return Err(Failure::new(FailureKind::Limit, message));
        }
        let (text, cost) = (value.to_string(), result.cost());
        crate::write(Evaluated {
            value: Tagged(value),
            r#type: value.type_name(),
            text,
            json,
            cost,
        })
    }

    pub fn explain(&self, values: &Values) -> Reply<impl Serialize + use<>> {
        let mut bindings = self.bind(self.environment.bindings(), values)?;
        let explanation = self.program.explain(&mut bindings).map_err(not_evaluated)?;
        Ok(BTreeMap::from([("explanation", Explained::of(&explanation))]))
    }

    /// Values that were not declared are passed over, so one object can serve many programs.
    fn bind(&self, mut bindings: Bindings, values: &Values) -> Reply<Bindings> {
        values.for_each(|name, json| {
            let is_declared = self.environment.variables().any(|(declared, _)| declared == name);
            if is_declared { bindings.set_json(name, json) } else { Ok(()) }
        })?;
        Ok(bindings)
    }
}

pub fn infer(values: &Values) -> Reply<impl Serialize + use<>> {
    let identity = Environment::default().with_variable("value", Type::DYN).compile("value");
    let identity = identity.map_err(|error| Failure::input(error.to_string()))?;
    let (mut bindings, mut variables) = (identity.bindings(), BTreeMap::new());
    let advice = values.for_each(|name, json| {
        bindings.set_json("value", json)?;
        let suggested = identity
            .evaluate(&mut bindings)
            .map_or(Declared::Dyn, |result| Declared::suggested_by(result.value(), 0));
        variables.insert(name.to_owned(), suggested);
        Ok(())
    })?;
    Ok(json!({"variables": variables, "advice": advice}))
}

impl Values {
    /// Visits each name with its JSON, and gives advice on what reading them has lost.
    fn for_each(
        &self,
        mut visit: impl FnMut(&str, &str) -> Result<(), BindError>,
    ) -> Reply<Vec<Told>> {
        let text = Text::new("variables", self.values.clone());
        let refuse = |diagnostic| Texts(&[&text]).refuse(&[diagnostic]);
        let refuse_at = |document: &Document, field: &str, message: &str| {
            refuse(Diagnostic::new(Severity::Error, message).at(document.locate(field)))
        };
        let mut notices = Vec::new();
        for (index, document) in text.documents(Format::Values).enumerate() {
            let document = document.map_err(refuse)?;
            let members = document.members().filter(|_| index == 0).ok_or_else(|| {
                refuse_at(&document, "", "the variables must be one object, whose keys name them")
            })?;
            notices.extend(document.notices());
            for (name, json) in members {
                visit(&name, json)
                    .map_err(|error| refuse_at(&document, &name, &error.to_string()))?;
            }
        }
        Ok(Texts(&[&text]).tell_all(&notices))
    }
}

pub fn not_compiled(error: &CompileError, source: &Text) -> Failure {
    let diagnostics = error.issues().iter().map(|issue| Told {
        spans: vec![source.span(issue.span())],
        help: issue.help().map(str::to_owned).into_iter().collect(),
        ..Told::error(issue.message())
    });
    let mut failure = Failure::new(FailureKind::Compile, error.to_string());
    if !error.issues().is_empty() {
        failure.diagnostics = diagnostics.collect();
    }
    failure
}

fn not_evaluated(error: EvalError) -> Failure {
    let (kind, code) = match error.kind() {
        EvalErrorKind::CostLimit => (FailureKind::Limit, COST_LIMIT),
        EvalErrorKind::MemoryLimit | EvalErrorKind::WorkLimit => (FailureKind::Limit, ""),
        _ => (FailureKind::Evaluation, ""),
    };
    let mut failure = Failure::new(kind, error.to_string());
    code.clone_into(&mut failure.diagnostics[0].code);
    failure
}
