//! What rule sets say of a schema's own keywords, with `relax` and `enforce`.

/// A step of a path in a rule set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// A property of an object, or a key of a map.
    Name(String),
    /// Every item of a list, or every value of a map.
    Each,
}

/// A keyword of the kind's own schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Published {
    Required,
    Enum,
    ListKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    Relaxed,
    Enforced,
}

/// The force of a keyword at a path and below it. Of several, the last counts.
#[derive(Clone, Copy, Debug)]
pub struct Amendment<'a> {
    pub path: &'a [Selector],
    pub keyword: Published,
    pub force: Force,
}

/// The amendments that apply to a node or to a part of it, with their paths from there.
#[derive(Clone, Default)]
pub(super) struct Amendments<'a>(pub Vec<Amendment<'a>>);

pub(super) type Forces = [Option<Force>; 3];

impl Amendments<'_> {
    pub fn force(&self, keyword: Published) -> Option<Force> {
        let found = self.0.iter().rfind(|one| one.path.is_empty() && one.keyword == keyword);
        found.map(|one| one.force)
    }

    /// The forces, if they are the same in every part of the node.
    pub fn uniform(&self) -> Option<Forces> {
        let keywords = [Published::Required, Published::Enum, Published::ListKeys];
        let is_uniform = self.0.iter().all(|one| one.path.is_empty());
        is_uniform.then(|| keywords.map(|keyword| self.force(keyword)))
    }

    /// Those of the property `name`, or of each element.
    pub fn below(&self, name: Option<&str>) -> Self {
        let reaching = self.0.iter().filter_map(|&one| match (one.path, name) {
            ([], _) => Some(one),
            ([Selector::Name(own), path @ ..], Some(name)) if own == name => {
                Some(Amendment { path, ..one })
            }
            ([Selector::Each, path @ ..], None) => Some(Amendment { path, ..one }),
            _ => None,
        });
        Self(reaching.collect())
    }
}
