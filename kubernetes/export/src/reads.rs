//! The parts of an object that a term reads.

use kcel_lower::{Op, Term};
use kcel_parser::operators::{EQUALS, IN, INDEX, NOT_EQUALS, OPTIONAL_INDEX, OPTIONAL_SELECT};
use kcel_value::Type;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Read {
    /// A step `*` stands for any item or key.
    pub path: Vec<String>,
    /// Otherwise it only asks whether the value is there.
    pub is_whole: bool,
}

/// Gives the path of a name that stands for a part of the object.
pub(crate) type Roots<'r> = &'r dyn Fn(&str) -> Option<Vec<String>>;

/// For the expressions of a policy, and those of a CRD from where they run.
pub(crate) fn objects(name: &str) -> Option<Vec<String>> {
    ["object", "oldObject", "self", "oldSelf"].contains(&name).then(Vec::new)
}

impl Read {
    /// Whether its path starts with `path`, or the other way round.
    pub fn is_in_line_with(&self, path: &[String]) -> bool {
        self.path.iter().zip(path).all(|(one, other)| one == other || one == "*" || other == "*")
    }

    /// Whether a change at `path` can show in it.
    pub fn sees(&self, path: &[String]) -> bool {
        self.is_in_line_with(path) && (self.is_whole || self.path.len() >= path.len())
    }
}

pub(crate) fn reads(term: &Term, roots: Roots<'_>) -> Vec<Read> {
    let presence = |owner: &Term, name: Option<&str>| {
        let path = path_of(owner, roots)?.into_iter().chain(name.map(str::to_owned)).collect();
        Some(Read { path, is_whole: false })
    };
    let found = match (term.op(), term.parts()) {
        (Op::Has(field), (_, [owner])) => presence(owner, Some(field)),
        (_, (IN, [key, map]))
            if key.as_str().is_some()
                && !matches!(map.ty(), Type::List(_))
                && *map.ty() != Type::Dyn =>
        {
            presence(map, key.as_str())
        }
        (_, ("hasValue", [optional])) => presence(optional, None),
        (_, (EQUALS | NOT_EQUALS, [value, null])) if *null.ty() == Type::Null => {
            presence(value, None)
        }
        _ => path_of(term, roots).map(|path| Read { path, is_whole: true }),
    };
    found.map_or_else(
        || term.operands().iter().flat_map(|it| reads(it, roots)).collect(),
        |read| vec![read],
    )
}

fn path_of(term: &Term, roots: Roots<'_>) -> Option<Vec<String>> {
    let (owner, step) = match (term.op(), term.parts()) {
        (Op::Ident(name), _) => return roots(name),
        (Op::Select(field), (_, [owner])) => (owner, Some(field.as_str())),
        (_, (INDEX | OPTIONAL_INDEX | OPTIONAL_SELECT, [owner, key])) => {
            (owner, Some(key.as_str()?))
        }
        (_, ("dyn" | "value", [owner])) => (owner, None),
        _ => return None,
    };
    Some(path_of(owner, roots)?.into_iter().chain(step.map(str::to_owned)).collect())
}
