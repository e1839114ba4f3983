//! Answers a file of expression cases with the native library, one line of JSON for each.
//! test/corpus.test.ts compares the JavaScript package with this.

use std::error::Error;

use kcel::{Chunks, Environment, Format, Type};
use serde_json::{Value as Json, json};

fn main() -> Result<(), Box<dyn Error>> {
    let libraries = Environment::stock("1.36".parse()?);
    for chunk in Chunks::new("cases", std::io::stdin(), Format::JsonLines) {
        for case in chunk?.documents() {
            let case: Json = serde_json::from_str(case?.json())?;
            println!("{}", answer(&libraries, &case)?);
        }
    }
    Ok(())
}

fn answer(libraries: &Environment, case: &Json) -> Result<Json, Box<dyn Error>> {
    let variables = || case["vars"].as_object().into_iter().flatten();
    let environment = variables().fold(libraries.clone(), |environment, (name, _)| {
        environment.with_variable(name, Type::DYN)
    });
    let program = match environment.compile(case["expr"].as_str().ok_or("no expr")?) {
        Ok(program) => program,
        Err(error) => return Ok(json!({"error": error.to_string()})),
    };
    let mut bindings = program.bindings();
    variables().try_for_each(|(name, value)| bindings.set(name, value))?;
    Ok(match program.evaluate(&mut bindings) {
        Ok(result) => json!({
            "json": serde_json::to_string(&result.value())?,
            "type": result.value().type_name(),
            "cost": result.cost(),
            "estimate": program.estimated_cost().end().to_string(),
        }),
        Err(error) => json!({"error": error.to_string()}),
    })
}
