//! A generated expression as a tree, so that it can be made smaller.

use std::collections::BTreeMap;

use kcel_value::Release;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::shape::Shape;

/// The release of benches/go/go.mod, and of an expression case that names none.
pub const GO_RELEASE: Release = Release::v1(36);

/// An expression with its variables, as the Go oracle takes it.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Case {
    pub expr: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub vars: BTreeMap<String, Value>,
    /// The types of the variables that are not `dyn`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<String, String>,
    /// The greatest size at each path, for the estimate.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sizes: BTreeMap<String, u64>,
    /// Whether it may use kcel's additions, which the oracle lacks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extensions: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
}

impl Case {
    pub fn release(&self) -> Release {
        self.release.as_ref().and_then(|release| release.parse().ok()).unwrap_or(GO_RELEASE)
    }
}

/// A generated expression.
#[derive(Clone, Debug)]
#[expect(private_interfaces, reason = "only this crate builds terms")]
pub enum Term {
    Text(String),
    Variable {
        value: Value,
        declared: Option<Shape>,
        bound: Option<u64>,
    },
    /// Text and holes alternate in `parts`, starting with text.
    Filled {
        template: &'static str,
        parts: Vec<Term>,
    },
}

impl Term {
    pub fn case(&self) -> Case {
        let mut case = Case::default();
        self.write(&mut case);
        case
    }

    /// The outermost production, by which differences are grouped.
    pub fn template(&self) -> &'static str {
        match self {
            Self::Filled { template, .. } => template,
            _ => "",
        }
    }

    /// Appends the term to the case's expression, and adds its variables.
    pub fn write(&self, case: &mut Case) {
        match self {
            Self::Text(text) => case.expr += text,
            Self::Filled { parts, .. } => parts.iter().for_each(|part| part.write(case)),
            Self::Variable { value, declared, bound } => {
                let name = format!("v{}", case.vars.len());
                case.expr += &name;
                if let Some(shape) = declared {
                    case.types.insert(name.clone(), shape.to_string());
                    bound.inspect(|bound| add_sizes(&mut case.sizes, &name, shape, *bound));
                }
                case.vars.insert(name, value.clone());
            }
        }
    }

    /// Terms that are one step simpler, the boldest steps first. Many are not well typed.
    pub fn simplifications(&self) -> Vec<Self> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Variable { value, .. } if !value.is_array() && !value.is_object() => {
                vec![Self::Text(value.to_string())]
            }
            Self::Variable { value, declared, bound } => {
                let with =
                    |value| Self::Variable { value, declared: declared.clone(), bound: *bound };
                with_one_less(value).into_iter().map(with).collect()
            }
            Self::Filled { template, parts } => {
                let holes = || parts.iter().enumerate().skip(1).step_by(2);
                let mut simpler: Vec<_> = holes().map(|(_, hole)| hole.clone()).collect();
                let plain = ["true", "false", "1", "'a'", "1.0", "[]"];
                simpler.extend(plain.map(|text| Self::Text(text.to_owned())));
                for (index, hole) in holes() {
                    simpler.extend(hole.simplifications().into_iter().map(|replacement| {
                        let mut parts = parts.clone();
                        parts[index] = replacement;
                        Self::Filled { template, parts }
                    }));
                }
                simpler
            }
        }
    }
}

fn with_one_less(value: &Value) -> Vec<Value> {
    let mut smaller = Vec::new();
    if let Value::Array(items) = value {
        let without = |index: usize| [&items[..index], &items[index + 1..]].concat().into();
        smaller.extend((0..items.len()).map(without));
    }
    if let Value::Object(entries) = value {
        smaller.extend(entries.keys().map(|gone| {
            Value::Object(entries.clone().into_iter().filter(|(key, _)| key != gone).collect())
        }));
    }
    smaller
}

fn add_sizes(sizes: &mut BTreeMap<String, u64>, path: &str, shape: &Shape, bound: u64) {
    let steps: &[&str] = match shape.name {
        "string" => &[],
        "list" => &["@items"],
        "map" => &["@keys", "@values"],
        _ => return,
    };
    sizes.insert(path.to_owned(), bound);
    for (step, inner) in steps.iter().zip(&shape.parameters) {
        add_sizes(sizes, &format!("{path}.{step}"), inner, bound);
    }
}
