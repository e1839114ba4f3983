//! Runs the CEL specification's suite, given as one protojson `SimpleTest` a line.
//!
//! A case passes if it does so both as stock Kubernetes and with the additions. Where the file
//! records that Kubernetes answers otherwise, that answer is the one wanted, unless the additions
//! are on and supply what Kubernetes lacked.

mod protojson;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use kcel_runtime::{CompileError, Context, Environment};
use kcel_value::{Arena, Release, Value};
use pico_args::Arguments;
use serde_json::Value as Json;

/// The release whose answers the file records.
const RELEASE: Release = Release::v1(36);

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    failed: usize,
    not_attempted: usize,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let path: PathBuf = args.free_from_str().context("conformance needs the file of cases")?;
    crate::finish(args)?;
    let text = fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
    let mut files = BTreeMap::<String, Tally>::new();
    let mut total = Tally::default();
    for (index, line) in text.lines().enumerate() {
        let place = || format!("{}:{}", path.display(), index + 1);
        let case: Json = serde_json::from_str(line).with_context(place)?;
        let id = case["id"].as_str().context("the case has no id").with_context(place)?;
        let attempted = protojson::items(&case["needs"]).is_empty();
        let failure = attempted.then(|| attempt(&case).err()).flatten();
        if let Some(failure) = &failure {
            eprintln!("{id}: {}\n    {failure:#}", case["expr"]);
        }
        let file = id.split('/').next().unwrap_or(id);
        for tally in [files.entry(file.into()).or_default(), &mut total] {
            tally.passed += usize::from(attempted && failure.is_none());
            tally.failed += usize::from(failure.is_some());
            tally.not_attempted += usize::from(!attempted);
        }
    }
    for (name, tally) in files.into_iter().chain([("total".into(), total)]) {
        let Tally { passed, failed, not_attempted } = tally;
        println!(
            "{name:<15} {passed:>5} passed {failed:>5} failed {not_attempted:>5} not attempted"
        );
    }
    ensure!(total.passed > 0, "no case passed in {}", path.display());
    ensure!(total.failed == 0, "{} cases failed", total.failed);
    Ok(())
}

fn attempt(case: &Json) -> Result<()> {
    let kubernetes = &case["kubernetes"];
    let stock = if kubernetes.is_null() { specified(case)? } else { recorded(case, kubernetes)? };
    stock.expect(&answer(case, false)?).context("as stock Kubernetes")?;

    let extended = answer(case, true)?;
    let wanted = if lacked_an_addition(case) { specified(case)? } else { stock };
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

    fn of_protojson(value: &Json, static_type: &Json) -> Result<Self> {
        let arena = Arena::new();
        let value = (!value.is_null()).then(|| protojson::value(value, &arena)).transpose()?;
        let static_type =
            (!static_type.is_null()).then(|| protojson::ty(static_type)).transpose()?;
        Ok(Self::Value {
            value: value.map(protojson::exact_text),
            static_type: static_type.map(|ty| ty.to_string()),
        })
    }
}

fn specified(case: &Json) -> Result<Answer> {
    let typed = &case["typedResult"];
    if !case["evalError"].is_null() {
        Ok(Answer::Error(None))
    } else if !typed.is_null() {
        Answer::of_protojson(&typed["result"], &typed["deducedType"])
    } else if case["value"].is_null() {
        Ok(Answer::Value { value: Some(protojson::exact_text(Value::TRUE)), static_type: None })
    } else {
        Answer::of_protojson(&case["value"], &Json::Null)
    }
}

fn recorded(case: &Json, kubernetes: &Json) -> Result<Answer> {
    if let Some(text) = kubernetes["compile_error"].as_str() {
        // We word syntax errors ourselves, and spell a case's own abstract types otherwise.
        let ours =
            text.contains("Syntax error") || case["typeEnv"].to_string().contains("abstractType");
        Ok(Answer::CompileError((!ours).then(|| text.into())))
    } else if let Some(text) = kubernetes["error"].as_str() {
        Ok(Answer::Error(Some(text.into())))
    } else {
        Answer::of_protojson(&kubernetes["value"], &kubernetes["deducedType"])
    }
}

fn answer(case: &Json, extensions: bool) -> Result<Answer> {
    let environment = environment(case, extensions)?;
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
        binding => protojson::value(&binding["value"], &arena),
    };
    let variables = environment.declarations.variables().map(bound).collect::<Result<Vec<_>>>()?;
    let mut cx = Context::new(&arena);
    Ok(match program.evaluate(&mut cx, &variables) {
        Ok(value) => Answer::Value { value: Some(protojson::exact_text(value)), static_type },
        Err(_) => Answer::Error(Some(cx.failure().to_string())),
    })
}

fn environment(case: &Json, extensions: bool) -> Result<Environment> {
    let mut environment = kcel_libs::environment(RELEASE, extensions);
    environment.declarations.set_container(case["container"].as_str().unwrap_or(""));
    if case["disableCheck"] == true {
        for name in case["bindings"].as_object().into_iter().flat_map(|bindings| bindings.keys()) {
            environment.add_variable(name, kcel_value::Type::Dyn);
        }
    }
    for declaration in protojson::items(&case["typeEnv"]) {
        let name = declaration["name"].as_str().context("a declaration has no name")?;
        if let Some(variable) = declaration.get("ident") {
            environment.add_variable(name, protojson::ty(&variable["type"])?);
        }
        for overload in protojson::items(&declaration["function"]["overloads"]) {
            environment.add_overload(protojson::overload(name, overload)?);
        }
    }
    Ok(environment)
}
