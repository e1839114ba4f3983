//! Where in the object a session stands.

use std::fmt;

use serde_json::Value as Json;

/// The steps to a field: names, keys and indexes alike. It displays as the server writes fields.
#[derive(Clone, Debug, Default)]
pub struct FieldPath(Vec<Segment>);

#[derive(Clone, Debug)]
enum Segment {
    Dotted(String),
    Bracketed(String),
}

impl FieldPath {
    /// Whether the two differ only in spelling, as `a.b` and `a[b]` do.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.names().eq(other.names())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(Segment::Dotted(name) | Segment::Bracketed(name))| name.as_str())
    }

    /// Follows `a.b[0]` from here. `..` goes up, and a leading `/` starts at the root.
    pub fn follow(&self, mut way: &str) -> Self {
        let mut steps = if way.starts_with('/') { Vec::new() } else { self.0.clone() };
        while !way.is_empty() {
            way = if let Some(rest) = way.strip_prefix("..") {
                steps.pop();
                rest
            } else if let Some(rest) = way.strip_prefix(['.', '/']) {
                rest
            } else if let Some(rest) = way.strip_prefix('[') {
                let (inside, rest) = rest.split_once(']').unwrap_or((rest, ""));
                steps.push(Segment::Bracketed(inside.trim_matches(['\'', '"']).to_owned()));
                rest
            } else {
                let (name, rest) = way.split_at(way.find(['.', '/', '[']).unwrap_or(way.len()));
                steps.push(Segment::Dotted(name.to_owned()));
                rest
            };
        }
        Self(steps)
    }

    /// The property of this name, whatever characters it has.
    pub fn child(&self, name: &str) -> Self {
        let step = if is_plain(name) { Segment::Dotted } else { Segment::Bracketed };
        Self(self.0.iter().cloned().chain([step(name.to_owned())]).collect())
    }

    /// What is written here, with no defaults.
    pub fn find<'a>(&self, object: &'a Json) -> Option<&'a Json> {
        self.names().try_fold(object, |value, name| match value {
            Json::Array(items) => items.get(name.parse::<usize>().ok()?),
            _ => value.get(name),
        })
    }
}

/// Whether the name can follow a dot.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.contains(['.', '/', '['])
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Segment::Dotted(name) if position == 0 => f.write_str(name),
            Segment::Dotted(name) => write!(f, ".{name}"),
            Segment::Bracketed(key) => write!(f, "[{key}]"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_are_followed_from_a_place() {
        let start = FieldPath::default().follow("spec.rules[0]");
        for (way, expected) in [
            ("matches[1].path", "spec.rules[0].matches[1].path"),
            ("..", "spec.rules"),
            ("../[1]", "spec.rules[1]"),
            ("../../../../..", ""),
            ("/metadata/labels['a.b/c']", "metadata.labels[a.b/c]"),
            ("é[", "spec.rules[0].é[]"),
        ] {
            assert_eq!(start.follow(way).to_string(), expected);
        }
    }
}
