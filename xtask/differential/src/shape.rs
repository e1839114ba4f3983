//! The generator's types, which may hold variables such as `T`.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;

/// A type's name and parameters, as in `map(string,T)`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    pub name: &'static str,
    pub parameters: Vec<Shape>,
}

pub(crate) type Bindings = BTreeMap<&'static str, Shape>;

const COMMON: &[&str] = &["bool", "int", "int", "string", "string", "double"];
const RARE: &[&str] = &[
    "uint",
    "bytes",
    "duration",
    "timestamp",
    "quantity",
    "url",
    "ip",
    "cidr",
    "semver",
    "format",
];

/// The types that a variable other than `T` and `U` may stand for.
fn members(variable: &str) -> Option<&'static [&'static str]> {
    Some(match variable {
        "K" => &["string", "string", "string", "int", "uint", "bool"],
        "N" | "M" => &["int", "uint", "double"],
        "S" => &["int", "uint", "double", "duration"],
        "C" => &["int", "uint", "double", "bool", "string", "bytes", "duration", "timestamp"],
        _ => return None,
    })
}

pub(crate) fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    // Drawn as a u32, so that a seed means the same on every platform.
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}

impl Shape {
    pub fn named(name: &'static str) -> Self {
        Self { name, parameters: Vec::new() }
    }

    /// Reads a type with no spaces, in which only the last parameter has parameters itself.
    pub fn parse(text: &'static str) -> Self {
        let Some((name, rest)) = text.strip_suffix(')').and_then(|text| text.split_once('('))
        else {
            return Self::named(text);
        };
        let parameters = rest.splitn(if name == "map" { 2 } else { 1 }, ',').map(Self::parse);
        Self { name, parameters: parameters.collect() }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let pattern = match rng.u32(..20) {
            0..11 => pick(rng, COMMON),
            11..15 => pick(rng, RARE),
            15..17 => "list(T)",
            17..19 => "map(K,T)",
            _ => "optional_type(T)",
        };
        Self::parse(pattern).instantiate(&mut Bindings::new(), rng)
    }

    /// Whether this pattern can be `wanted`, and if so, what its variables then stand for.
    pub fn matches(&self, wanted: &Self, bindings: &mut Bindings) -> bool {
        if self.name.len() == 1 {
            return members(self.name).is_none_or(|members| members.contains(&wanted.name))
                && bindings.entry(self.name).or_insert_with(|| wanted.clone()) == wanted;
        }
        let mut pairs = self.parameters.iter().zip(&wanted.parameters);
        self.name == wanted.name && pairs.all(|(pattern, wanted)| pattern.matches(wanted, bindings))
    }

    /// Replaces the variables, choosing at random for those not yet bound.
    pub fn instantiate(&self, bindings: &mut Bindings, rng: &mut Rng) -> Self {
        if self.name.len() == 1 {
            let choose = || match members(self.name) {
                Some(members) => Self::named(pick(rng, members)),
                None => Self::random(rng),
            };
            return bindings.entry(self.name).or_insert_with(choose).clone();
        }
        let parameters = self.parameters.iter().map(|each| each.instantiate(bindings, rng));
        Self { name: self.name, parameters: parameters.collect() }
    }

    /// Whether a variable read from JSON can have this type.
    pub fn is_json(&self) -> bool {
        match (self.name, self.parameters.as_slice()) {
            ("list", [item]) => item.is_json(),
            ("map", [key, value]) => key.name == "string" && value.is_json(),
            (name, _) => COMMON.contains(&name),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parameters.as_slice() {
            [item] => write!(f, "{}({item})", self.name),
            [key, value] => write!(f, "{}({key}, {value})", self.name),
            _ => f.write_str(self.name),
        }
    }
}
