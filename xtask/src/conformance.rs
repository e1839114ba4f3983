//! Runs the CEL specification's suite, given as one protojson `SimpleTest` a line.
//!
//! A case must give the specification's answer in the most general environment: the additions, mixed
//! literals and the suite's messages. One that a server can run is tried as stock Kubernetes and with
//! the additions too. Where the file records that Kubernetes answers otherwise, that answer is the one
//! wanted instead, unless the additions are on and supply what Kubernetes lacked.

mod messages;
mod protojson;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use kcel_runtime::{CompileError, Context, Environment};
use kcel_value::{Arena, Release, Value};
use pico_args::Arguments;
use serde_json::Value as Json;

use self::messages::Messages;

/// The release whose answers the file records.
const RELEASE: Release = Release::v1(36);

const CASES: &str = "../shared/corpus/conformance/cases.jsonl";
/// An enum is an int here, as in cel-go. These sections want a type for each.
const STRONG_ENUMS: &str = "enums/strong_";

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    /// Those of them that give Kubernetes' answer, and in no environment the specification's.
    departing: usize,
    failed: usize,
    not_attempted: usize,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let path: Option<PathBuf> = args.opt_free_from_str()?;
    let path = path.unwrap_or_else(|| crate::workspace::root().join(CASES));
    crate::finish(args)?;
    let text = fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
    let messages = Messages::new(&crate::peer::descriptors()?)?;
    let mut files = BTreeMap::<String, Tally>::new();
    let mut total = Tally::default();
    for (index, line) in text.lines().enumerate() {
        let place = || format!("{}:{}", path.display(), index + 1);
        let case: Json = serde_json::from_str(line).with_context(place)?;
        let id = case["id"].as_str().context("the case has no id").with_context(place)?;
        let outcome = (!id.starts_with(STRONG_ENUMS)).then(|| attempt(&case, &messages));
        if let Some(Err(failure)) = &outcome {
            eprintln!("{id}: {}\n    {failure:#}", case["expr"]);
        }
        let file = id.split('/').next().unwrap_or(id);
        for tally in [files.entry(file.into()).or_default(), &mut total] {
            tally.passed += usize::from(matches!(outcome, Some(Ok(_))));
            tally.departing += usize::from(matches!(outcome, Some(Ok(Pass::AsKubernetes))));
            tally.failed += usize::from(matches!(outcome, Some(Err(_))));
            tally.not_attempted += usize::from(outcome.is_none());
        }
    }
    for (name, tally) in files.into_iter().chain([("total".into(), total)]) {
        let Tally { passed, departing, failed, not_attempted } = tally;
        println!(
            "{name:<15} {passed:>5} passed {failed:>5} failed {not_attempted:>5} not attempted \
             {departing:>5} of the passed depart as Kubernetes does"
        );
    }
    ensure!(total.passed > 0, "no case passed in {}", path.display());
    ensure!(total.failed == 0, "{} cases failed", total.failed);
    Ok(())
}

enum Pass {
    AsSpecified,
    AsKubernetes,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Stock,
    Additions,
    General,
}

fn attempt(case: &Json, messages: &Messages) -> Result<Pass> {
    if protojson::items(&case["needs"]).is_empty() {
        attempt_as_kubernetes(case, messages)?;
    }
    match specified(case, messages)?.expect(&answer(case, Dialect::General, messages)?) {
        Ok(()) => Ok(Pass::AsSpecified),
        Err(_) if !case["kubernetes"].is_null() => Ok(Pass::AsKubernetes),
        Err(failure) => Err(failure),
    }
}

fn attempt_as_kubernetes(case: &Json, messages: &Messages) -> Result<()> {
    let stock = match &case["kubernetes"] {
        Json::Null => specified(case, messages)?,
        kubernetes => recorded(case, kubernetes, messages)?,
    };
    stock.expect(&answer(case, Dialect::Stock, messages)?).context("as stock Kubernetes")?;

    let extended = answer(case, Dialect::Additions, messages)?;
    let wanted = if lacked_an_addition(case) { specified(case, messages)? } else { stock };
    match &extended {
        // Past the backquotes, Kubernetes' rule that a literal holds one type still applies.
        Answer::CompileError(Some(text)) if has_backquotes(case) && text.contains(MIXED) => Ok(()),
        _ => wanted.expect(&extended).context("with the additions"),
    }
}

const MIXED: &str = "expected type '";

fn refusal(case: &Json) -> &str {
    case["kubernetes"]["compile_error"].as_str().unwrap_or("")
}

fn has_backquotes(case: &Json) -> bool {
    refusal(case).contains("unsupported syntax: '`'")
}

fn lacked_an_addition(case: &Json) -> bool {
    let id = case["id"].as_str().unwrap_or("");
    ["math_ext/", "bindings_ext/", "encoders_ext/"].iter().any(|file| id.starts_with(file))
        || refusal(case).contains("'reverse' applied to 'string.()'")
        || has_backquotes(case)
}

/// What came of a case, or should. A part that is `None` is not binding.
#[derive(Debug)]
enum Answer {
    Value { value: Option<String>, static_type: Option<String> },
    Error(Option<String>),
    CompileError(Option<String>),
}

impl Answer {
    fn expect(&self, got: &Self) -> Result<()> {
        let agree =
            |wanted: &Option<String>, got: &Option<String>| wanted.is_none() || wanted == got;
        let agrees = match (self, got) {
            (
                Self::Value { value, static_type },
                Self::Value { value: got, static_type: got_type },
            ) => agree(value, got) && agree(static_type, got_type),
            (Self::Error(wanted), Self::Error(got))
            | (Self::CompileError(wanted), Self::CompileError(got)) => agree(wanted, got),
            _ => false,
        };
        ensure!(agrees, "wanted {self:?}, got {got:?}");
        Ok(())
    }

    fn of_protojson(value: &Json, static_type: &Json, messages: &Messages) -> Result<Self> {
        let value = (!value.is_null()).then(|| protojson::wanted_text(value, messages));
        let static_type = (!static_type.is_null()).then(|| protojson::ty(static_type, messages));
        Ok(Self::Value {
            value: value.transpose()?,
            static_type: static_type.transpose()?.map(|ty| ty.to_string()),
        })
    }
}

fn specified(case: &Json, messages: &Messages) -> Result<Answer> {
    let typed = &case["typedResult"];
    if !case["evalError"].is_null() {
        Ok(Answer::Error(None))
    } else if !typed.is_null() {
        Answer::of_protojson(&typed["result"], &typed["deducedType"], messages)
    } else if case["value"].is_null() {
        Ok(Answer::Value {
            value: Some(protojson::exact_text(Value::TRUE, messages)?),
            static_type: None,
        })
    } else {
        Answer::of_protojson(&case["value"], &Json::Null, messages)
    }
}

fn recorded(case: &Json, kubernetes: &Json, messages: &Messages) -> Result<Answer> {
    if let Some(text) = kubernetes["compile_error"].as_str() {
        // We word syntax errors ourselves, and spell a case's own abstract types otherwise.
        let ours =
            text.contains("Syntax error") || case["typeEnv"].to_string().contains("abstractType");
        Ok(Answer::CompileError((!ours).then(|| text.into())))
    } else if let Some(text) = kubernetes["error"].as_str() {
        Ok(Answer::Error(Some(text.into())))
    } else {
        Answer::of_protojson(&kubernetes["value"], &kubernetes["deducedType"], messages)
    }
}

fn answer(case: &Json, dialect: Dialect, messages: &Messages) -> Result<Answer> {
    let environment = environment(case, dialect, messages)?;
    let source = case["expr"].as_str().context("the case has no expression")?;
    let mut static_type = None;
    let program = if case["disableCheck"] == true {
        let tree = environment.parse(source).map_err(CompileError::from);
        tree.and_then(|tree| environment.plan_unchecked(&tree))
    } else {
        let checked = environment.check(source).map_err(CompileError::from);
        static_type = checked.as_ref().ok().map(|checked| checked.result_type().to_string());
        if case["checkOnly"] == true && static_type.is_some() {
            return Ok(Answer::Value { value: None, static_type });
        }
        checked.and_then(|checked| environment.plan(&checked))
    };
    let program = match program {
        Ok(program) => program,
        Err(error) => return Ok(Answer::CompileError(Some(error.to_string()))),
    };
    let arena = Arena::new();
    let bound = |(name, _)| match &case["bindings"][name] {
        Json::Null => Ok(Value::ABSENT),
        binding => protojson::value(&binding["value"], messages, &arena),
    };
    let variables = environment.declarations.variables().map(bound).collect::<Result<Vec<_>>>()?;
    let mut cx = Context::new(&arena);
    Ok(match program.evaluate(&mut cx, &variables) {
        Ok(value) => {
            Answer::Value { value: Some(protojson::exact_text(value, messages)?), static_type }
        }
        Err(_) => Answer::Error(Some(cx.failure().to_string())),
    })
}

fn environment(case: &Json, dialect: Dialect, messages: &Messages) -> Result<Environment> {
    let mut environment = match dialect {
        Dialect::General => messages.environment.clone(),
        _ => kcel_libs::environment(RELEASE, dialect == Dialect::Additions),
    };
    environment.declarations.set_container(case["container"].as_str().unwrap_or(""));
    if case["disableCheck"] == true {
        for name in case["bindings"].as_object().into_iter().flat_map(|bindings| bindings.keys()) {
            environment.add_variable(name, kcel_value::Type::Dyn);
        }
    }
    for declaration in protojson::items(&case["typeEnv"]) {
        let name = declaration["name"].as_str().context("a declaration has no name")?;
        if let Some(variable) = declaration.get("ident") {
            environment.add_variable(name, protojson::ty(&variable["type"], messages)?);
        }
        for overload in protojson::items(&declaration["function"]["overloads"]) {
            environment.add_overload(protojson::overload(name, overload, messages)?);
        }
    }
    Ok(environment)
}
