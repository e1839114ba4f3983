//! kcel's side of each task. All but the first two go through the public API.

use std::hint::black_box;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kcel::{
    Descriptors, Document, Environment, Program, Release, Request, Scratch, Type, Validator,
};
use kcel_benches::protocol::{Job, Task};
use kcel_benches::{Result, Stopwatch, deployments};
use kcel_openapi::Reader;
use kcel_rules::Definition;
use kcel_value::Arena;

/// That of the Go peer.
const RELEASE: Release = Release::from_minor(36).unwrap();

pub fn prepare(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    match job.task {
        Task::Compile => compile(job, stopwatch),
        Task::Rules => rules(job, stopwatch),
        Task::Whole | Task::Native | Task::Yaml | Task::Policies | Task::Mutation => {
            validate(job, stopwatch)
        }
        Task::Decode => decode(job, stopwatch),
        Task::Expression => expression(job, stopwatch),
        Task::Bind => bind(job, stopwatch),
        Task::Protobuf => protobuf(job, stopwatch),
    }
}

fn parsed_crds(job: &Job) -> Result<Vec<serde_json::Value>> {
    job.rules.iter().map(|crd| Ok(serde_json::from_str(crd)?)).collect()
}

fn compile_version(crd: &serde_json::Value, version: &str) -> Result<kcel_rules::Validator> {
    let definition = Arc::new(Definition::from_crd(crd, &Reader::default())?);
    let release = kcel_value::Release::v1(RELEASE.minor());
    Ok(kcel_rules::Validator::new(definition, version, release).ok_or("no such version")?)
}

fn compile(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let crds = parsed_crds(job)?;
    stopwatch.time(None, |index| {
        Ok(compile_version(&crds[index], &job.objects[index])?.problems().len())
    })
}

fn rules(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let validator = compile_version(parsed_crds(job)?.first().ok_or("no CRD")?, &job.version)?;
    let (arena, mut scratch) = (Arena::new(), Arena::new());
    let (mut objects, mut cost) = (Vec::new(), 0);
    for json in &job.objects {
        let (request, verdict) = (Default::default(), &mut Default::default());
        let decoded = validator.decode(json, &request, &arena, arena.meter(None), verdict);
        let mut object = decoded.map_err(|cause| cause.to_string())?;
        validator.prepare(&mut object, &request, &arena, verdict);
        cost += validator.run_rules(&object, &scratch).cost;
        objects.push(object);
    }
    stopwatch.time(Some(cost), |index| {
        scratch.reset();
        Ok(black_box(validator.run_rules(&objects[index], &scratch)).causes.len())
    })
}

fn validate(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    // The Go peer runs the policies alone, without a Deployment's own defaults and validation.
    let is_alone = matches!(job.task, Task::Policies | Task::Mutation);
    let builder = Validator::builder().release(RELEASE).built_in_rules(!is_alone);
    let validator = builder.file("rules.jsonl", job.rules.join("\n")).build()?;
    let mut scratch = Scratch::new();
    let mut findings = |json: &str, index: usize| {
        let request = job.old.get(index).map_or(Request::new(), |old| Request::new().old(old));
        let verdict = black_box(validator.validate_with(&mut scratch, json, &request));
        match job.task {
            Task::Native => usize::from(!verdict.is_allowed()),
            Task::Mutation => {
                verdict.mutations().iter().filter(|it| !it.changes().is_empty()).count()
            }
            _ => verdict.causes().len() + verdict.warnings().len(),
        }
    };
    stopwatch.time(None, |index| {
        let text = &job.objects[index];
        if job.task != Task::Yaml {
            return Ok(findings(text, index));
        }
        let document =
            Document::read("object.yaml", text.as_bytes()).next().ok_or("no document")?;
        Ok(findings(document.map_err(|problem| problem.to_string())?.json(), index))
    })
}

fn environment() -> Environment {
    Environment::new(RELEASE).with_variable("object", Type::DYN)
}

/// Decodes all of each object, as the peers must, though a program's own bindings would skip most.
fn decode(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let mut bindings = environment().bindings();
    stopwatch.time(None, |index| {
        bindings.set_json("object", &job.objects[index])?;
        Ok(0)
    })
}

fn expression(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let program: Program = environment().compile(&job.expression)?;
    let (mut objects, mut cost) = (Vec::new(), 0);
    for json in &job.objects {
        let mut bindings = program.bindings();
        bindings.set_json("object", json)?;
        if job.unlimited {
            bindings.set_cost_limit(u64::MAX);
        }
        cost += program.evaluate(&mut bindings)?.cost();
        objects.push(bindings);
    }
    // Inlined into the timed loop, as each hand-written check is.
    stopwatch.time(
        Some(cost),
        #[inline(always)]
        |index| {
            Ok(usize::from(program.evaluate(&mut objects[index])?.value().as_bool() == Some(true)))
        },
    )
}

fn bind(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let (program, deployments) = (environment().compile(&job.expression)?, deployments(job)?);
    let mut bindings = program.bindings();
    stopwatch.time(None, |index| {
        bindings.set("object", &deployments[index])?;
        Ok(usize::from(program.evaluate(&mut bindings)?.value().as_bool() == Some(true)))
    })
}

fn protobuf(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let descriptors = Descriptors::decode(&BASE64_STANDARD.decode(job.rules.concat())?)?;
    let program = Environment::new(RELEASE)
        .with_descriptors(&descriptors)
        .with_variable("object", descriptors.message("google.rpc.context.AttributeContext")?)
        .compile(&job.expression)?;
    let (mut bindings, mut messages, mut cost) = (program.bindings(), Vec::new(), 0);
    for text in &job.objects {
        let bytes = BASE64_STANDARD.decode(text)?;
        bindings.set_protobuf("object", &bytes)?;
        cost += program.evaluate(&mut bindings)?.cost();
        messages.push(bytes);
    }
    stopwatch.time(Some(cost), |index| {
        bindings.set_protobuf("object", &messages[index])?;
        Ok(usize::from(program.evaluate(&mut bindings)?.value().as_bool() == Some(true)))
    })
}
