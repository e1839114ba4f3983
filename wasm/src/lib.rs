//! The engines behind the JavaScript package: each is one function from JSON text to JSON text.
//!
//! There are three, so that trying an expression does not download schemas, lint and policies, nor
//! validating an object the exporter.
//! js/types.ts describes what the replies hold. Only modules/ knows of WebAssembly.

mod answer;
mod assist;
mod cache;
mod expression;
mod lint;
mod mutation;
mod old;
mod options;
mod reply;
mod rules;
mod stock;
mod text;
mod types;
mod undecided;
mod uses;
mod validation;
mod values;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cache::Cache;
use crate::expression::Compiled;
use crate::reply::{Failure, Reply};
use crate::validation::Loaded;

/// What JavaScript calls.
pub trait Engine {
    /// Answers `{"Ok": ..}` or `{"Err": ..}`.
    fn call(&mut self, method: &str, request: &str) -> String;
}

/// Compiles, evaluates and explains expressions.
pub struct Expressions(Cache<Compiled>);

/// Validates objects, and lints rules.
pub struct Rules {
    loaded: Cache<Loaded>,
    reader: rules::Reader,
    environments: kcel_ide::Environments,
}

/// Finds stock forms.
#[derive(Default)]
pub struct Exporter;

impl Default for Expressions {
    fn default() -> Self {
        Self(Cache::new(4096))
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            loaded: Cache::new(32),
            reader: Default::default(),
            environments: Default::default(),
        }
    }
}

impl Engine for Expressions {
    fn call(&mut self, method: &str, request: &str) -> String {
        answer(|| match method {
            "compile" => write(self.0.add(id(request)?, Compiled::new(read(request)?)?).describe()),
            "evaluate" => self.0.get(id(request)?)?.evaluate(&read(request)?),
            "explain" => write(self.0.get(id(request)?)?.explain(&read(request)?)?),
            "infer" => write(expression::infer(&read(request)?)?),
            "complete" => write(assist::complete(assist::in_expression(read(request)?)?)),
            "hover" => write(assist::hover(assist::in_expression(read(request)?)?)),
            _ => common(method),
        })
    }
}

impl Engine for Rules {
    fn call(&mut self, method: &str, request: &str) -> String {
        let Self { loaded, reader, environments } = self;
        answer(|| match method {
            "validator" => {
                let built = Loaded::new(reader, read(request)?)?;
                write(loaded.add(id(request)?, built).advice())
            }
            "validate" => write(loaded.get(id(request)?)?.validate(read(request)?)?),
            "lint" => write(lint::lint(reader, read(request)?)?),
            "complete" => write(assist::complete(assist::in_rules(environments, read(request)?)?)),
            "hover" => write(assist::hover(assist::in_rules(environments, read(request)?)?)),
            _ => common(method),
        })
    }
}

impl Engine for Exporter {
    fn call(&mut self, method: &str, request: &str) -> String {
        answer(|| match method {
            "stockForm" => write(stock::form(read(request)?)?),
            "export" => write(stock::export(read(request)?)?),
            _ => common(method),
        })
    }
}

fn common(method: &str) -> Reply<String> {
    let releases = kcel::Release::supported().map(|release| release.to_string());
    match method {
        "releases" => write(json!({"releases": releases.collect::<Vec<_>>()})),
        _ => Err(Failure::input(format!("there is no method {method:?}"))),
    }
}

fn answer(run: impl FnOnce() -> Reply<String>) -> String {
    run().unwrap_or_else(|failure| json!({"Err": failure}).to_string())
}

/// Of what is kept, or is to be.
fn id(request: &str) -> Reply<u64> {
    #[derive(Deserialize)]
    struct Named {
        id: u64,
    }
    read(request).map(|Named { id }| id)
}

fn read<T: DeserializeOwned>(request: &str) -> Reply<T> {
    serde_json::from_str(request).map_err(|error| {
        // The place is in JSON that the caller never saw.
        let place = format!(" at line {} column {}", error.line(), error.column());
        let message = error.to_string();
        let message = message.strip_suffix(&place).unwrap_or(&message);
        Failure::input(format!("invalid argument: {message}"))
    })
}

fn write(answer: impl Serialize) -> Reply<String> {
    serde_json::to_string(&Ok::<_, ()>(answer)).map_err(|error| Failure::input(error.to_string()))
}
