//! Lowering an expression, and running it beside its stock form.

use kcel_checker::NoHints;
use kcel_lower::{Lowered, Refusal, Target, Term};
use kcel_runtime::{Context, Environment, Program};
use kcel_value::{Arena, Release, Type, Value};

pub type Variables<'v> = &'v [(&'v str, Type)];

pub fn declaring(environment: Environment, variables: Variables<'_>) -> Environment {
    variables.iter().fold(environment, |all, (name, ty)| all.with_variable(name, ty.clone()))
}

/// The language of rule sets.
pub fn with_additions(release: Release, variables: Variables<'_>) -> Environment {
    declaring(kcel_libs::environment(release.max(Release::DEFAULT), true), variables)
}

/// Every form that the release has, the cheapest first.
pub fn forms(
    source: &str,
    variables: Variables<'_>,
    release: Release,
) -> Result<Vec<Lowered>, Refusal> {
    let checked = with_additions(release, variables).check(source);
    let term = Term::of(&checked.unwrap_or_else(|issues| panic!("{issues}")), 0);
    let environment = &declaring(kcel_libs::environment_for_new_rules(release, false), variables);
    Target { release, environment, hints: &NoHints, budget: u64::MAX, rewrites: &[] }
        .forms(&term, None)
}

/// An expression, and its stock forms as a server of the release runs them.
pub struct Pair {
    source: String,
    original: Program,
    stock: Vec<(String, Program)>,
}

impl Pair {
    pub fn new(source: &str, variables: Variables<'_>, release: Release) -> Result<Self, Refusal> {
        let server = declaring(kcel_libs::environment(release, false), variables);
        let compiled = |it: Lowered| (it.text.clone(), server.compile(&it.text).unwrap());
        let stock = forms(source, variables, release)?.into_iter().map(compiled).collect();
        let original = with_additions(release, variables).compile(source).unwrap();
        Ok(Self { source: format!("{source} in {release}"), original, stock })
    }

    /// All give the same value, or all fail. Gives that answer.
    pub fn assert_equal<'a>(&'a self, values: &[Value<'a>], arena: &'a Arena) -> String {
        let answer = |program: &'a Program| match program.evaluate(&mut Context::new(arena), values)
        {
            Ok(value) => format!("{} {}", value.type_name(), kcel_libs::go::Printed(value)),
            Err(_) => "an error".to_owned(),
        };
        // The two zeros are equal.
        let plain =
            |answer: String| if answer == "double -0" { "double 0".to_owned() } else { answer };
        let expected = plain(answer(&self.original));
        for (text, program) in &self.stock {
            let shown =
                Vec::from_iter(values.iter().map(|&it| kcel_libs::go::Printed(it).to_string()));
            assert_eq!(
                plain(answer(program)),
                expected,
                "{}\nas {text}\non {shown:?}",
                self.source
            );
        }
        expected
    }
}
