//! Every way to run an expression gives one value, error and cost. An input is a case in the form
//! of corpus/expressions; mutations keep to that form and, mostly, to CEL's grammar.
#![no_main]

use std::ops::Range;

use fastrand::Rng;
use kcel::{Bindings, Environment, Program, Type};
use kcel_differential::{Answer, Case, Generator, answer_with, environment};
use kcel_runtime::Planning;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use serde_json::Value;

/// Conditions of the kinds that are planned as graphs, on [`OBJECT`].
const CONDITIONS: [&str; 16] = [
    "has(self.spec.name)",
    "self.name == 'RequestHeaderModifier'",
    "self.spec.name != self.name",
    "self.name in ['a', 'é']",
    "self.spec.name.contains('//') || self.spec.name.contains('/../')",
    "self.name.startsWith('Re') && !self.name.endsWith('r')",
    "self.spec.name.matches('^[a-z/]*$')",
    "self.port >= 80 && size(self.name) < 30",
    "self.on ? self.spec.port == self.port : self.spec.on",
    "'a' in self.labels && self.labels['a'] in self.tags",
    "self.labels.all(key, self.labels[key] != '')",
    "self.tags.exists(tag, tag == self.name)",
    "self.items.all(a, self.items.exists_one(b, a.name == b.name))",
    "self.items.filter(a, has(a.port) && a.port > 1).size() <= 1",
    "self.items.map(a, a.name == 'a').exists(it, it)",
    "self.?spec.?missing.orValue('') == ''",
];

const OBJECT: &str = r#"{"name": "RequestHeaderModifier", "on": true, "port": 80, "tags": ["a", "b"],
    "labels": {"a": "b", "c": ""}, "spec": {"name": "/a//b", "port": 80, "on": null},
    "items": [{"name": "a", "port": 1}, {"name": "é"}, {"port": 2, "name": "a"}]}"#;

/// Through the public API, which decodes only what the expression can read, into slots.
fn check_shaped(case: &Case) {
    let plain = answer_with(case, Planning::Plain);
    if plain.compile_error.is_some() || is_cancelled(&plain) {
        return;
    }
    let declare = |all: Environment, name: &String| all.with_variable(name, Type::DYN);
    let environment = case.vars.keys().fold(Environment::new("1.36".parse().unwrap()), declare);
    let program = environment.compile(&case.expr).unwrap();
    let mut bindings = program.bindings();
    for (name, value) in &case.vars {
        bindings.set_json(name, value.to_string()).unwrap();
    }
    program.explain(&mut bindings).unwrap();
    let expected = (plain.error.is_none().then_some(plain.value), plain.cost);
    // Slots change the order in which a macro visits keys, and any order is right.
    let in_another_order = |seed| {
        let (mut whole, mut rng) = (environment.bindings(), Rng::with_seed(seed));
        for (name, value) in &case.vars {
            whole.set_json(name, with_shuffled_keys(value, &mut rng)).unwrap();
        }
        outcome(&program, &mut whole)
    };
    // The second time, each selection remembers its slot.
    for _ in 0..2 {
        let found = outcome(&program, &mut bindings);
        let is_right = found == expected || (0..1000).any(|seed| in_another_order(seed) == found);
        assert!(is_right, "{found:?} for {expected:?}");
    }
}

fn outcome(program: &Program, bindings: &mut Bindings) -> (Option<Value>, Option<u64>) {
    match program.evaluate(bindings) {
        Ok(result) => (serde_json::to_value(result.value()).ok(), Some(result.cost())),
        Err(error) => (None, Some(error.cost())),
    }
}

fn with_shuffled_keys(value: &Value, rng: &mut Rng) -> String {
    match value {
        Value::Array(items) => {
            let items = Vec::from_iter(items.iter().map(|item| with_shuffled_keys(item, rng)));
            format!("[{}]", items.join(","))
        }
        Value::Object(entries) => {
            let member = |(key, value): (&String, _)| {
                format!("{}:{}", Value::from(key.as_str()), with_shuffled_keys(value, rng))
            };
            let mut members = Vec::from_iter(entries.iter().map(member));
            rng.shuffle(&mut members);
            format!("{{{}}}", members.join(","))
        }
        scalar => scalar.to_string(),
    }
}

fn is_cancelled(answer: &Answer) -> bool {
    answer.error.as_ref().is_some_and(|error| error.starts_with("operation cancelled"))
}

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Ok(mut case) = serde_json::from_slice::<Case>(bytes) else { return Corpus::Reject };
    case.extensions = true;
    let plain = answer_with(&case, Planning::Plain);
    if plain.compile_error.is_some() {
        return Corpus::Reject;
    }
    for planning in [Planning::Optimised, Planning::Baseline, Planning::Traced] {
        let other = answer_with(&case, planning);
        // Plans look at the limits at different points, so they overshoot by different amounts.
        if !(is_cancelled(&plain) && is_cancelled(&other)) {
            assert_eq!(plain.difference(&other), None, "{planning:?}");
        }
    }
    case.types.clear();
    check_shaped(&case);
    Corpus::Keep
});

fn mutated(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() + 32, 0);
    let length = fuzzer_mutate(&mut bytes, text.len(), text.len() + 32);
    String::from_utf8_lossy(&bytes[..length]).into_owned()
}

/// Changes a scalar and keeps its type, which may have been declared.
fn mutate_data(value: &mut Value, rng: &mut Rng) {
    let part = match value {
        Value::Array(items) if !items.is_empty() && rng.u8(..4) == 0 => {
            return items.extend_from_within(rng.usize(..items.len())..);
        }
        Value::Array(items) => rng.choice(items.iter_mut()),
        Value::Object(entries) => rng.choice(entries.values_mut()),
        Value::String(text) => return *text = mutated(text),
        Value::Number(number) if number.is_i64() => {
            return *value = (rng.i64(..) >> rng.u8(..64)).into();
        }
        _ => None,
    };
    part.into_iter().for_each(|part| mutate_data(part, rng));
}

fn mutate(case: &mut Case, rng: &mut Rng) -> Option<()> {
    let tree = environment(case).parse(&case.expr).ok()?;
    let spans: Vec<Range<usize>> = tree.root.walk().map(|node| tree.spans.span(node.id)).collect();
    let (span, other) = (rng.choice(&spans)?.clone(), rng.choice(&spans)?.clone());
    let source = std::mem::take(&mut case.expr);
    let (part, other) = (source.get(span.clone())?, source.get(other)?);
    let replacement = match rng.u8(..13) {
        0 | 1 => mutated(part),
        2 | 3 => other.to_owned(),
        4 => format!("dyn({other})"),
        5 => format!("[{other}].map(a, {part})[0]"),
        6 => {
            Generator::new(rng.u64(..)).next()?.write(case);
            format!("dyn({})", case.expr)
        }
        7 => {
            let name = rng.choice(case.types.keys())?.clone();
            case.types.remove(&name);
            part.to_owned()
        }
        8..11 => {
            case.vars.entry("self".into()).or_insert(serde_json::from_str(OBJECT).ok()?);
            let joint = rng.choice([" && ", " || ", " == ", " ? true : !"])?;
            format!("(({}){joint}({part}))", rng.choice(CONDITIONS)?)
        }
        _ => {
            mutate_data(rng.choice(case.vars.values_mut())?, rng);
            part.to_owned()
        }
    };
    case.expr = [&source[..span.start], &replacement, &source[span.end..]].concat();
    Some(())
}

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let parsed = serde_json::from_slice::<Case>(&data[..size]).ok().filter(|_| rng.u8(..16) != 0);
    let changed = parsed.and_then(|mut case| {
        case.extensions = true;
        mutate(&mut case, &mut rng).map(|()| case)
    });
    let case = changed.or_else(|| match rng.choice(CONDITIONS).filter(|_| rng.bool()) {
        Some(condition) => {
            let vars = [("self".into(), serde_json::from_str(OBJECT).ok()?)].into();
            Some(Case { expr: condition.into(), vars, ..Case::default() })
        }
        None => Some(Generator::new(seed.into()).next()?.case()),
    });
    let bytes = serde_json::to_vec(&case).unwrap();
    if bytes.len() > most {
        return size.min(most);
    }
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});
