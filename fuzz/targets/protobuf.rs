//! Any bytes as descriptors and as a message, and any text as an expression on it. The three parts
//! of an input are joined by `\n--\n`.
#![no_main]

use kcel::{Bindings, Descriptors, Environment, Program};

const SEPARATOR: &[u8] = b"\n--\n";

fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let at = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    at.map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + SEPARATOR.len()..]))
}

/// The value and its cost, or the error.
fn answer(program: &Program, bindings: &mut Bindings) -> Result<(String, u64), String> {
    let result = program.evaluate(bindings).map_err(|error| error.to_string())?;
    Ok((result.value().to_string(), result.cost()))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (source, rest) = split(input);
    let (message, set) = split(rest);
    let Ok(descriptors) = Descriptors::decode(set) else { return };
    let names = ["test.Kinds", "test.Legacy", "shop.Order"];
    let Some(declared) = names.iter().find_map(|name| descriptors.message(name).ok()) else {
        return;
    };
    let environment =
        Environment::default().with_descriptors(&descriptors).with_variable("m", declared);
    let program = environment.compile(&String::from_utf8_lossy(source));
    let (mut whole, itself) = (environment.bindings(), environment.compile("m").unwrap());
    let is_sound = whole.set_protobuf("m", message).is_ok();

    // Reading less changes no answer, and finds no fault of its own.
    if let Ok(program) = program {
        let mut partial = program.bindings();
        let bound = partial.set_protobuf("m", message);
        if is_sound {
            bound.unwrap();
            assert_eq!(answer(&program, &mut partial), answer(&program, &mut whole));
        }
    }
    // What is encoded is read back as the same message.
    if is_sound {
        let (before, value) = (answer(&itself, &mut whole), itself.evaluate(&mut whole).unwrap());
        let encoded = value.value().to_protobuf().unwrap();
        if let Err(error) = whole.set_protobuf("m", encoded) {
            // A map's missing value is written out, which is one level more.
            return assert!(error.to_string().contains("nested more than"), "{error}");
        }
        assert_eq!(answer(&itself, &mut whole), before);
    }
});
