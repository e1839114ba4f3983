//! kcel's answer to a case.

use kcel_checker::{Bounds, SizeHints};
use kcel_runtime::{Context, Environment, Planning, Program};
use kcel_value::{Arena, Type, Value};

use crate::{Answer, Case, Estimate};

/// The case's libraries and variables.
pub fn environment(case: &Case) -> Environment {
    let mut environment = kcel_libs::environment(case.release(), case.extensions);
    for name in case.vars.keys() {
        let declared = case.types.get(name).map_or(Type::Dyn, |text| declared_type(text));
        environment.add_variable(name, declared);
    }
    environment
}

pub fn answer(case: &Case) -> Answer {
    answer_with(case, Planning::Optimised)
}

pub fn answer_with(case: &Case, planning: Planning) -> Answer {
    let environment = environment(case);
    let refusal = |error: String| Answer { compile_error: Some(error), ..Answer::default() };
    let checked = match environment.check(&case.expr) {
        Ok(checked) => checked,
        Err(issues) => return refusal(issues.to_string()),
    };
    let program = match environment.plan_with(&checked, planning) {
        Ok(program) => program,
        Err(error) => return refusal(error.to_string()),
    };
    let Bounds { min, max } = kcel_checker::estimate(&checked, case);
    Answer {
        static_type: Some(checked.type_of(checked.root()).to_string()),
        estimate: Some(Estimate { min, max }),
        ..evaluate(&program, case)
    }
}

fn evaluate(program: &Program, case: &Case) -> Answer {
    let arena = Arena::new();
    let variables: Vec<Value<'_>> =
        case.vars.values().map(|json| kcel_value::from_json(json, &arena)).collect();
    let mut cx = Context::new(&arena);
    let outcome = program.evaluate(&mut cx, &variables).map_err(|_| cx.failure().to_string());
    let printed = outcome.and_then(|value| {
        let json =
            serde_json::to_value(kcel_libs::json(value)).map_err(|error| error.to_string())?;
        Ok((json, value.type_name().to_owned()))
    });
    let answer = Answer { cost: Some(cx.cost()), ..Answer::default() };
    match printed {
        Ok((value, type_name)) => Answer { value, type_name: Some(type_name), ..answer },
        Err(error) => Answer { error: Some(error), ..answer },
    }
}

fn declared_type(text: &str) -> Type {
    let inside = |prefix| text.strip_prefix(prefix)?.strip_suffix(')');
    match (text, inside("list("), inside("map(string, ")) {
        (_, Some(item), _) => Type::list(declared_type(item)),
        (_, _, Some(value)) => Type::map(Type::String, declared_type(value)),
        ("bool", ..) => Type::Bool,
        ("int", ..) => Type::Int,
        ("double", ..) => Type::Double,
        ("string", ..) => Type::String,
        _ => Type::Dyn,
    }
}

impl SizeHints for Case {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        self.sizes.get(&path.join(".")).copied().map(Bounds::up_to)
    }
}
