//! A named group of functions, and when it can be used.

use std::sync::Arc;

use kcel_checker::{Checked, Validator};
use kcel_parser::{Call, Issue, Syntax};
use kcel_value::{Constant, Release, Type, Value};

use crate::Overload;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    /// In every release that has CEL.
    Always,
    Since(Release),
    /// In no release: it needs kcel's additions.
    Addition,
}

impl Availability {
    pub const fn since(minor: u16) -> Self {
        Self::Since(Release::v1(minor))
    }

    pub fn holds(self, release: Release, extensions: bool) -> bool {
        match self {
            Self::Always => true,
            Self::Since(first) => first <= release,
            Self::Addition => extensions,
        }
    }
}

#[derive(Clone)]
pub struct Library {
    pub name: &'static str,
    pub availability: Availability,
    pub doc: &'static str,
    pub overloads: Vec<Overload>,
    /// The macros and syntax that it turns on.
    pub syntax: Syntax,
    pub(crate) constants: Vec<(&'static str, Type, Constant)>,
    pub(crate) validators: Vec<(&'static str, Validator)>,
}

impl Library {
    pub fn new(name: &'static str, availability: Availability) -> Self {
        let (overloads, constants, validators) = Default::default();
        Self { name, availability, doc: "", overloads, syntax: Syntax::NONE, constants, validators }
    }

    #[must_use]
    pub fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    #[must_use]
    pub fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    #[must_use]
    pub fn with(mut self, overloads: impl IntoIterator<Item = Overload>) -> Self {
        self.overloads.extend(overloads);
        self
    }

    /// Declares the name of a type, such as `int`, as a value.
    #[must_use]
    pub fn type_name(mut self, name: &'static str, named: Type) -> Self {
        self.constants.push((name, Type::type_of(named), Constant::new(Value::type_named(name))));
        self
    }

    /// Has `validate` inspect each checked call of `function`.
    #[must_use]
    pub fn validator(
        mut self,
        function: &'static str,
        validate: impl Fn(&Checked, &Call) -> Result<(), Issue> + Send + Sync + 'static,
    ) -> Self {
        self.validators.push((function, Arc::new(validate)));
        self
    }

    /// Has each call that is [priced by name](crate::Cost::by_name) cost one. Its shortcut goes too,
    /// since that has the price built in.
    pub fn drop_prices_by_name(&mut self) {
        for overload in self.overloads.iter_mut().filter(|overload| overload.cost.by_name) {
            (overload.cost, overload.specialiser) = Default::default();
        }
    }
}
