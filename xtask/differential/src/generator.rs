//! Random expressions from the productions in grammar.txt and the values in pools.json.

use std::collections::BTreeMap;

use fastrand::Rng;
use kcel_value::Release;
use serde_json::Value;

use crate::shape::{Bindings, Shape, pick};
use crate::term::{GO_RELEASE, Term};

struct Production {
    result: Shape,
    template: &'static str,
    ends_a_branch: bool,
    rare: bool,
}

/// What surrounds a hole.
#[derive(Clone, Default)]
struct Site {
    depth_left: u32,
    /// The static type must not be `dyn`.
    exact: bool,
    scope: Vec<(&'static str, Shape)>,
}

/// An endless sequence of expressions that a seed decides. Nearly all are well typed; `dyn`
/// brings wrongly typed values to run time.
pub struct Generator {
    rng: Rng,
    productions: Vec<Production>,
    pools: BTreeMap<String, Vec<Value>>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self::for_release(seed, GO_RELEASE)
    }

    #[expect(clippy::expect_used, reason = "the file is compiled in, and every test reads it")]
    pub fn for_release(seed: u64, release: Release) -> Self {
        let lines = include_str!("grammar.txt").lines().filter(|line| !line.starts_with("//"));
        let lines = lines.take_while(|line| {
            let since = line.strip_prefix("From ").and_then(|since| since.parse().ok());
            since.is_none_or(|since: Release| since <= release)
        });
        let productions = lines.filter_map(|line| {
            let (head, rest) = line.split_once(' ')?;
            let (arrow, template) = rest.split_once(' ')?;
            let result = Shape::parse(head.trim_start_matches('*'));
            let (ends_a_branch, rare) = (head.starts_with('*'), arrow == "<~");
            Some(Production { result, template, ends_a_branch, rare })
        });
        Self {
            rng: Rng::with_seed(seed),
            productions: productions.collect(),
            pools: serde_json::from_str(include_str!("pools.json")).expect("pools.json is JSON"),
        }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn term(&mut self, shape: &Shape, site: &Site) -> Term {
        let visible = site.scope.iter().filter(|(_, bound)| bound == shape);
        let visible: Vec<_> = visible.map(|(name, _)| *name).collect();
        if !visible.is_empty() && self.one_in(2) {
            return Term::Text(pick(&mut self.rng, &visible).to_owned());
        }
        if site.depth_left == 0 && shape.is_json() {
            let is_scalar = shape.parameters.is_empty();
            if is_scalar || !self.one_in(3) {
                let value = self.json(shape, 4);
                return self.leaf(value, shape, site);
            }
        }
        let take_rare = self.one_in(6);
        let candidates: Vec<_> = (self.productions.iter())
            .filter(|each| take_rare || !each.rare)
            .filter(|each| each.ends_a_branch || site.depth_left > 0)
            .filter(|each| !(site.exact && each.template.contains("dyn(")))
            .filter_map(|each| {
                let mut bindings = Bindings::new();
                each.result.matches(shape, &mut bindings).then_some((each.template, bindings))
            })
            .collect();
        let (template, bindings) = pick(&mut self.rng, &candidates);
        self.fill(template, bindings, site)
    }

    fn fill(&mut self, template: &'static str, mut bindings: Bindings, site: &Site) -> Term {
        // Few names, so that an inner macro sometimes hides an outer one's variable.
        let names = pick(&mut self.rng, &[["a", "b"], ["b", "c"], ["c", "e"], ["e", "a"]]);
        let parts = template.split('`').enumerate().map(|(index, part)| match index % 2 {
            0 => Term::Text(part.replace("@a", names[0]).replace("@b", names[1])),
            _ => self.hole(part, names, &mut bindings, site),
        });
        Term::Filled { template, parts: parts.collect() }
    }

    fn hole(
        &mut self,
        hole: &'static str,
        names: [&'static str; 2],
        bindings: &mut Bindings,
        outer: &Site,
    ) -> Term {
        let mut site = outer.clone();
        site.depth_left = if self.one_in(3) { 0 } else { outer.depth_left.saturating_sub(1) };
        site.exact |= hole.starts_with('!');
        if let Some(pool) = hole.strip_prefix('#') {
            let value = pick(&mut self.rng, &self.pools[pool]);
            let shape = Shape::named(if value.is_string() { "string" } else { "int" });
            return self.leaf(value, &shape, &site);
        }
        let (pattern, binders) = hole.split_once(' ').unwrap_or((hole, ""));
        let pattern = Shape::parse(pattern.trim_start_matches(['!', '?']));
        let shape = pattern.instantiate(bindings, &mut self.rng);
        for (binder, bound) in binders.split(' ').filter_map(|binder| binder.split_once(':')) {
            let name = names[usize::from(binder == "@b")];
            site.scope.retain(|(hidden, _)| *hidden != name);
            site.scope.push((name, Shape::parse(bound).instantiate(bindings, &mut self.rng)));
        }
        match (hole.starts_with('?'), shape.parameters.as_slice()) {
            (true, _) if shape.is_json() => {
                let value = self.json(&shape, 1);
                self.leaf(value, &shape, &site)
            }
            (true, [key, value]) => {
                let entry = Bindings::from([("K", key.clone()), ("T", value.clone())]);
                self.fill("{`K`: `T`}", entry, &site)
            }
            _ => self.term(&shape, &site),
        }
    }

    /// A literal, a typed variable or a `dyn` one: each takes another path through the planner.
    fn leaf(&mut self, value: Value, shape: &Shape, site: &Site) -> Term {
        if shape.parameters.is_empty() && self.one_in(2) {
            return Term::Text(value.to_string());
        }
        if site.exact || self.one_in(2) {
            let bound = (!self.one_in(8)).then(|| pick(&mut self.rng, &[80, 100, 1000]));
            return Term::Variable { value, declared: Some(shape.clone()), bound };
        }
        let value = if self.one_in(25) { self.stray_json(shape) } else { value };
        Term::Variable { value, declared: None, bound: None }
    }

    /// A value of another type. A large int in place of a small one could exhaust Go's memory.
    fn stray_json(&mut self, expected: &Shape) -> Value {
        let shape = Shape::random(&mut self.rng);
        if shape.is_json() && shape.name != "map" && shape != *expected {
            self.json(&shape, 2)
        } else {
            Value::Null
        }
    }

    fn json(&mut self, shape: &Shape, most: u32) -> Value {
        let count = if self.one_in(12) { 0 } else { self.rng.u32(1..=most) };
        match shape.parameters.as_slice() {
            [item] => (0..count).map(|_| self.json(item, 2)).collect(),
            [_, value] => {
                let keys = ["a", "b", "c", "", "é"].into_iter().skip(self.one_in(6).into());
                keys.take(count as usize).map(|key| (key, self.json(value, 2))).collect()
            }
            _ => pick(&mut self.rng, &self.pools[shape.name]),
        }
    }
}

impl Iterator for Generator {
    type Item = Term;

    fn next(&mut self) -> Option<Term> {
        let shape = match self.rng.u32(..8) {
            0..3 => Shape::named("bool"),
            _ => Shape::random(&mut self.rng),
        };
        let site = Site { depth_left: self.rng.u32(1..=4), ..Site::default() };
        Some(self.term(&shape, &site))
    }
}
