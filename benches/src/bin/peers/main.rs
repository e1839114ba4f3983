//! The `cel` and `kube-cel` crates as contenders. Neither meters cost.

use std::hint::black_box;

use kcel_benches::protocol::{Job, Task};
use kcel_benches::{Result, Stopwatch, deployments, serve};
use kube_cel::KubeCelExt;
use serde_json::Value;

fn main() -> Result<()> {
    serve(|job, stopwatch| match (job.contender.as_str(), job.task) {
        ("cel", Task::Decode) => stopwatch.time(None, |index| {
            black_box(cel::to_value(serde_json::from_str::<Value>(&job.objects[index])?)?);
            Ok(0)
        }),
        ("cel", Task::Expression | Task::Bind) => cel_expression(job, stopwatch),
        ("kube-cel", Task::Expression | Task::Bind) => kube_cel_expression(job, stopwatch),
        ("kube-cel", Task::Rules) => kube_cel_rules(job, stopwatch),
        ("kube-cel", Task::Compile) => {
            let schema = schema(job)?;
            stopwatch.time(None, |_| {
                black_box(kube_cel::compile_schema(&schema));
                Ok(0)
            })
        }
        (contender, task) => Err(format!("{contender} has no {task:?} task").into()),
    })
}

fn parsed(job: &Job) -> Result<Vec<Value>> {
    job.objects.iter().map(|object| Ok(serde_json::from_str(object)?)).collect()
}

/// kube-cel is built on an older `cel`, whose types are distinct though its API is the same.
macro_rules! expression_contender {
    ($name:ident, $($cel:ident)::+, $root:expr) => {
        fn $name(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
            use $($cel)::+::{Program, Value};
            let program = Program::compile(&job.expression)?;
            let root = $root;
            if job.task == Task::Bind {
                let deployments = deployments(job)?;
                return stopwatch.time(None, |index| {
                    let mut scope = root.new_inner_scope();
                    scope.add_variable("object", &deployments[index])?;
                    Ok(matches!(program.execute(&scope)?, Value::Bool(true)).into())
                });
            }
            let mut scopes = Vec::new();
            for object in parsed(job)? {
                let mut scope = root.new_inner_scope();
                scope.add_variable("object", object)?;
                scopes.push(scope);
            }
            stopwatch.time(None, |index| {
                Ok(matches!(program.execute(&scopes[index])?, Value::Bool(true)).into())
            })
        }
    };
}

expression_contender!(cel_expression, cel, cel::Context::default());
expression_contender!(
    kube_cel_expression,
    kube_cel::cel,
    kube_cel::cel::Context::default().with_all()
);

fn schema(job: &Job) -> Result<Value> {
    let crd: Value = serde_json::from_str(job.rules.first().ok_or("no CRD")?)?;
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let version = versions.find(|version| version["name"] == job.version).ok_or("no version")?;
    Ok(version["schema"]["openAPIV3Schema"].clone())
}

/// kube-cel applies defaults on every call, and has no way to run the rules without doing so.
fn kube_cel_rules(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let (compiled, objects) = (kube_cel::compile_schema(&schema(job)?), parsed(job)?);
    let validator = kube_cel::Validator::new();
    stopwatch.time(None, |index| {
        let verdict = validator.validate_compiled(&compiled, &objects[index], None);
        Ok(verdict.err().map_or(0, |errors| errors.len()))
    })
}
