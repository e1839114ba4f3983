//! Rules that are planned as one program hold, and cost, as they do one by one.
#![cfg(test)]

use fastrand::Rng;
use kcel_runtime::{Context, Program};
use kcel_value::{Arena, Layout, LayoutKind, ObjectBuilder, Release, Type, Value};

const TEXTS: [&str; 6] =
    ["", "a", "b", "RequestHeaderModifier", "ééééééé", "ResponseHeaderModifier"];
const FIELDS: [&str; 3] = ["kind", "mode", "name"];

fn formula(rng: &mut Rng, depth: u32) -> String {
    let (field, text) = (FIELDS[rng.usize(..3)], TEXTS[rng.usize(..5)]);
    let choice = if depth == 0 { rng.u32(..8) } else { rng.u32(5..14) };
    let mut part = || formula(rng, depth - 1);
    match choice {
        0 | 5 => format!("has(self.{field})"),
        1 | 6 => format!("self.{field} == '{text}'"),
        2 => format!("self.{field} != '{text}'"),
        3 => format!("self.{field} in ['{text}', 'b']"),
        4 => format!("self.{field}.contains('e')"),
        7 => "true".to_owned(),
        8 => format!("!({})", part()),
        9 => format!("({} && {})", part(), part()),
        10 | 11 => format!("({} || {})", part(), part()),
        _ => format!("({} ? {} : {})", part(), part(), part()),
    }
}

/// The cost, if the program gives `true`.
fn cost_of_holding<'a>(program: &'a Program, object: Value<'a>, arena: &'a Arena) -> Option<u64> {
    let mut cx = Context::new(arena);
    matches!(program.holds(&mut cx, &[object]), Ok(true)).then(|| cx.cost())
}

#[test]
fn joined_rules_agree_with_separate_ones() {
    let declared = Type::object("Self", FIELDS.map(|field| (field, Type::String)));
    let environment =
        kcel_libs::environment(Release::DEFAULT, false).with_variable("self", declared);
    let layout = Layout::new(LayoutKind::Typed, FIELDS);
    let (mut rng, mut held) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let sources: Vec<_> = (0..rng.u32(1..5)).map(|_| formula(&mut rng, 3)).collect();
        let checked: Vec<_> =
            sources.iter().map(|source| environment.check(source).unwrap()).collect();
        let separate: Vec<_> = checked.iter().map(|rule| environment.plan(rule).unwrap()).collect();
        let joined = environment.plan_all(&checked.iter().collect::<Vec<_>>()).unwrap();
        for _ in 0..30 {
            let arena = Arena::new();
            let mut object = ObjectBuilder::new(&arena, &layout);
            object.slots().fill_with(|| {
                TEXTS.get(rng.usize(..7)).map_or(Value::ABSENT, |text| Value::string(text))
            });
            let is_whole = object.slots().iter().all(|slot| !slot.is_absent());
            let object = object.finish();
            let expected: Option<u64> =
                separate.iter().map(|rule| cost_of_holding(rule, object, &arena)).sum();
            let found = cost_of_holding(&joined, object, &arena);
            // A missing field is an error that a rule may absorb, where the joined program gives up.
            if is_whole || found.is_some() {
                assert_eq!(found, expected, "{sources:#?} on {object:?}");
            }
            held += u32::from(found.is_some());
        }
    }
    assert!(held > 2000, "only {held} cases held");
}
