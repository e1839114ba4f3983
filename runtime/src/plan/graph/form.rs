//! What a planned sub-expression is, in the terms of a graph.

use kcel_value::{Value, View};

use crate::graph::{Bounds, Check, Key, Source};
use crate::node::Operand;
use crate::node::comparison::Text;
use crate::node::selection::{self, Qualifier};

pub enum Form {
    Value(Source),
    Size(Source),
    Test { subject: Source, check: Check, negated: bool },
}

impl Form {
    pub fn of_chain(variable: usize, steps: &[Qualifier]) -> Option<Source> {
        let key = |step: &Qualifier| match &step.key {
            _ if step.optional => None,
            selection::Key::Field(field) => Some(Key::Name(field.key().as_str()?.into())),
            selection::Key::Computed(Operand::Constant(index), _) => {
                Some(Key::Index(index.get().as_int()?.try_into().ok()?))
            }
            selection::Key::Computed(Operand::Path(path), _) => {
                path.fields.is_empty().then_some(Key::Variable(path.slot))
            }
            selection::Key::Computed(..) => None,
        };
        Some(Source::new(variable, steps.iter().map(key).collect::<Option<Vec<_>>>()?))
    }

    pub fn test(subject: Source, check: Check) -> Self {
        Self::Test { subject, check, negated: false }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Self::Value(source) = self { Some(source) } else { None }
    }

    /// A check of this value.
    pub fn checked(&self, check: Check) -> Option<Self> {
        Some(Self::test(self.source()?.clone(), check))
    }

    pub fn within(&self, bounds: Bounds) -> Option<Self> {
        match self {
            Self::Size(source) => Some(Self::test(source.clone(), Check::SizeWithin(bounds))),
            _ => self.checked(Check::Within(bounds)),
        }
    }

    pub fn equals_constant(&self, constant: Value<'_>) -> Option<Self> {
        match constant.view() {
            View::String(text) => self.checked(Check::Is(Text::new(text))),
            View::Int(number) => self.within(Bounds(number, number)),
            View::Bool(truth) => Some(self.checked(Check::True)?.negated_if(!truth)),
            _ => None,
        }
    }

    /// `key in self`. No key of a source finds anything in a list, so that is left to the library.
    pub fn has(&self, key: Key) -> Option<Self> {
        Some(Self::test(self.source()?.then(key), Check::Present))
    }

    pub fn negated_if(mut self, wanted: bool) -> Self {
        if let Self::Test { negated, .. } = &mut self {
            *negated ^= wanted;
        }
        self
    }
}
