//! What the expressions of a block can see. A variable is compiled when one of them first reads it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use kcel_checker::{Bounds, SizeHints};
use kcel_openapi::{CelType, Variable};
use kcel_runtime::{Deferrable, Environment, Program};
use kcel_status::Behaviour;
use kcel_value::{Constant, Layout, LayoutKind, Release, ScopedMap, Type, Value};

use crate::block::Given;
use crate::compile::{Expression, RuleError, compile};
use crate::embedded::admission::{self, Input, placeholder};
use crate::host::{HostFunctions, Usage};

/// The places of an expression's variables, in the order of their declaration.
pub mod input {
    pub const SELF: usize = 0;
    pub const OLD_SELF: usize = 1;
    pub const VARIABLES: usize = 2;
    pub const ITEM: usize = 3;
    pub const COUNT: usize = 4;
    pub const NAMES: [&str; COUNT] = ["self", "oldSelf", "variables", "item"];
    /// Those after them are the same for a whole request, and so are the context's.
    pub const OF_REQUEST: [super::Input; 3] =
        [super::Input::Request, super::Input::Authorizer, super::Input::RequestResource];
}

#[derive(Clone)]
pub struct RuleScope {
    release: Release,
    /// Whether it has only the libraries that the release accepts in new rules.
    usage: Usage,
    functions: HostFunctions,
    /// That of `item`, in a rule with `forEach`.
    item: Option<Type>,
    self_type: Arc<CelType>,
    /// The innermost variables, and how many of them are in sight.
    frame: Option<(Arc<Frame>, usize)>,
}

/// Variables that are declared together.
pub struct Frame {
    outer: RuleScope,
    /// Arguments see neither each other nor, once bound, the variables outside.
    pub is_arguments: bool,
    /// Whether there are variables outside, which it starts from.
    pub extends: bool,
    /// Whether an expression gives any of its own.
    pub computes: bool,
    pub variables: Box<[Declared]>,
    positions: HashMap<Box<str>, usize>,
    slot_count: usize,
    layout: OnceLock<Arc<Layout>>,
}

pub struct Declared {
    pub name: Box<str>,
    pub slot: usize,
    /// Whether it takes the slot of a namesake.
    pub shadows: bool,
    pub source: Source,
}

pub enum Source {
    Given(Given, Type),
    Constant(Constant, Type),
    Computed(Box<Computed>),
    /// One that is `self`.
    Own,
    /// An argument that is the variable in this slot.
    Passed(usize, Type),
    /// An input, as its definition sees it.
    Input(Type),
}

pub struct Computed {
    pub written: Variable,
    compiled: OnceLock<Result<Expression, RuleError>>,
    failure: OnceLock<String>,
}

impl Source {
    pub fn computed(written: Variable) -> Self {
        let (compiled, failure) = Default::default();
        Self::Computed(Box::new(Computed { written, compiled, failure }))
    }
}

impl Deferrable for Computed {
    fn program(&self) -> Result<&Program, Value<'_>> {
        // An expression that reads it has had it compiled, to learn its type.
        let compiled =
            self.compiled.get().ok_or(Value::invalid("the variable has not been compiled"))?;
        compiled.as_ref().map(|expression| &expression.program).map_err(|error| {
            let name = &self.written.name;
            let word = || format!("variable {name:?} does not compile: {}", error.detail);
            Value::invalid(self.failure.get_or_init(word))
        })
    }
}

impl Frame {
    pub fn outer(&self) -> &RuleScope {
        &self.outer
    }

    /// Of every variable in scope. Those of the frames outside keep their slots.
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let outer = self.outer.frame().filter(|_| !self.is_arguments);
            let outer = outer.map_or(&[][..], |outer| outer.layout().names());
            let own = self.variables.iter().filter(|one| !one.shadows).map(|one| &one.name);
            Layout::new(LayoutKind::Plain, outer.iter().chain(own).cloned())
        })
    }

    /// `None` unless an expression computes the variable at this position. In it `oldSelf` is an
    /// optional.
    pub fn compiled(self: &Arc<Self>, position: usize) -> Option<&Result<Expression, RuleError>> {
        let Source::Computed(computed) = &self.variables[position].source else { return None };
        Some(computed.compiled.get_or_init(|| {
            let Variable { name, expression, .. } = &computed.written;
            if !kcel_parser::is_identifier(name) {
                return Err(RuleError::plain("name", "a variable's name must be a CEL identifier"));
            }
            let environment = self.scope_at(position).environment_for(&[expression], true, true);
            compile(&environment, "expression", expression, None)
        }))
    }

    /// A variable that does not compile is `dyn`.
    pub fn type_at(self: &Arc<Self>, position: usize) -> Type {
        match &self.variables[position].source {
            Source::Given(_, ty) | Source::Constant(_, ty) => ty.clone(),
            Source::Passed(_, ty) | Source::Input(ty) => ty.clone(),
            Source::Own => self.outer.self_type.ty.clone(),
            Source::Computed(_) => match self.compiled(position) {
                Some(Ok(expression)) => expression.checked.result_type().clone(),
                _ => Type::Dyn,
            },
        }
    }

    fn scope_at(self: &Arc<Self>, position: usize) -> RuleScope {
        match self.is_arguments {
            true => self.outer.clone(),
            false => RuleScope { frame: Some((self.clone(), position)), ..self.outer.clone() },
        }
    }
}

impl RuleScope {
    /// With the libraries that `release` has for stored rules.
    pub fn new(release: Release, self_type: Arc<CelType>) -> Self {
        let (functions, item, frame) = Default::default();
        Self { release, usage: Usage::StoredRules, functions, item, self_type, frame }
    }

    /// With the libraries that `release` accepts in new rules.
    pub fn for_new_rules(release: Release, self_type: Arc<CelType>) -> Self {
        Self { usage: Usage::NewExpressions, ..Self::new(release, self_type) }
    }

    #[must_use]
    pub fn with_functions(self, functions: &HostFunctions) -> Self {
        Self { functions: functions.clone(), ..self }
    }

    pub(crate) fn with_item(&self, item: Type) -> Self {
        Self { item: Some(item), ..self.clone() }
    }

    /// The scope of a node below this one, which keeps the variables.
    pub fn below(&self, self_type: Arc<CelType>) -> Self {
        Self { self_type, ..self.clone() }
    }

    pub fn without_variables(&self) -> Self {
        Self { frame: None, ..self.clone() }
    }

    pub fn self_type(&self) -> &Arc<CelType> {
        &self.self_type
    }

    pub fn release(&self) -> Release {
        self.release
    }

    pub fn frame(&self) -> Option<&Arc<Frame>> {
        self.frame.as_ref().map(|(frame, _)| frame)
    }

    /// Adds variables, each of which may read those before it, and gives those that do not compile.
    pub fn declare<'v>(&mut self, variables: &'v [Variable]) -> Vec<(&'v Variable, RuleError)> {
        let sources = variables.iter().map(|one| (&*one.name, Source::computed(one.clone())));
        let Some(frame) = self.add(sources, false) else { return Vec::new() };
        let errors = variables.iter().enumerate().filter_map(|(position, variable)| {
            Some((variable, frame.compiled(position)?.as_ref().err()?.clone()))
        });
        errors.collect()
    }

    /// Adds variables, unless there are none.
    pub fn add<'n>(
        &mut self,
        sources: impl Iterator<Item = (&'n str, Source)>,
        is_arguments: bool,
    ) -> Option<Arc<Frame>> {
        let outer = Some(&*self).filter(|_| !is_arguments);
        let mut slot_count = outer.and_then(Self::frame).map_or(0, |frame| frame.slot_count);
        let (mut variables, mut positions) = (Vec::<Declared>::new(), HashMap::new());
        for (name, source) in sources {
            let namesake = match positions.insert(name.into(), variables.len()) {
                Some(earlier) => Some(variables[earlier].slot),
                None => outer.and_then(|outer| outer.slot_of(name)),
            };
            let (slot, shadows) = (namesake.unwrap_or(slot_count), namesake.is_some());
            slot_count += usize::from(!shadows);
            variables.push(Declared { name: name.into(), slot, shadows, source });
        }
        let count = Some(variables.len()).filter(|count| *count > 0)?;
        let frame = Arc::new(Frame {
            extends: outer.and_then(Self::frame).is_some(),
            computes: variables.iter().any(|one| matches!(one.source, Source::Computed(_))),
            outer: self.clone(),
            variables: variables.into(),
            layout: OnceLock::new(),
            is_arguments,
            positions,
            slot_count,
        });
        self.frame = Some((frame.clone(), count));
        Some(frame)
    }

    fn frames(&self) -> impl Iterator<Item = &(Arc<Frame>, usize)> {
        std::iter::successors(self.frame.as_ref(), |(frame, _)| frame.outer.frame.as_ref())
    }

    pub fn find(&self, name: &str) -> Option<(&Arc<Frame>, usize)> {
        self.frames().find_map(|(frame, in_sight)| {
            Some((frame, *frame.positions.get(name).filter(|position| *position < in_sight)?))
        })
    }

    fn slot_of(&self, name: &str) -> Option<usize> {
        self.find(name).map(|(frame, position)| frame.variables[position].slot)
    }

    /// Innermost first; a name may come more than once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let in_sight = self.frames().flat_map(|(frame, count)| &frame.variables[..*count]);
        in_sight.map(|variable| &*variable.name)
    }

    /// Declares `self` and `oldSelf`, and with extensions `variables`, `request` and `authorizer`.
    pub fn environment(&self, extensions: bool, optional_old_self: bool) -> Environment {
        self.declaring(extensions.then(|| self.names().collect()), extensions, optional_old_self)
    }

    /// The same with only the variables that these expressions read, so that no other is compiled.
    pub fn environment_for(
        &self,
        sources: &[&String],
        extensions: bool,
        optional_old_self: bool,
    ) -> Environment {
        let names = extensions.then(|| {
            let read = sources.iter().flat_map(|source| variables_read(source));
            // For a name that is not declared, the checker is to suggest the nearest.
            let known = |name| match self.find(name) {
                Some(_) => Some(name),
                None => kcel_checker::nearest(name, self.names()),
            };
            match read.collect::<Option<Vec<_>>>() {
                Some(names) => names.into_iter().filter_map(known).collect(),
                None => self.names().collect(),
            }
        });
        let asks = extensions && sources.iter().any(|source| mentions_request(source));
        self.declaring(names, asks, optional_old_self)
    }

    fn declaring(
        &self,
        variables: Option<Vec<&str>>,
        has_request: bool,
        optional_old_self: bool,
    ) -> Environment {
        let own = &self.self_type.ty;
        let old = if optional_old_self { Type::optional(own.clone()) } else { own.clone() };
        let mut environment =
            self.functions.environment(self.release, variables.is_some(), self.usage);
        environment.add_variable(input::NAMES[input::SELF], own.clone());
        environment.add_variable(input::NAMES[input::OLD_SELF], old);
        if let Some(names) = variables {
            let types = names.into_iter().filter_map(|name| {
                let (frame, position) = self.find(name)?;
                Some((name.to_owned(), frame.type_at(position)))
            });
            let variables = Type::object_of("variables", types.collect::<ScopedMap<_>>());
            environment.add_variable(input::NAMES[input::VARIABLES], variables);
        }
        match &self.item {
            Some(item) => environment.add_variable(input::NAMES[input::ITEM], item.clone()),
            None if has_request => environment.add_variable(&placeholder(input::ITEM), Type::Dyn),
            None => {}
        }
        if has_request {
            admission::Scope::new(false).declare(&input::OF_REQUEST, &mut environment);
        }
        environment
    }

    /// The most that the server reckons one evaluation to cost.
    pub fn estimate(&self, expression: &Expression) -> u64 {
        kcel_checker::estimate(&expression.checked, self).max
    }

    /// The part of an object that a path of fields leads to, through variables that only name one.
    fn part(&self, path: &[&str], hops: usize) -> Option<(Arc<CelType>, Vec<String>)> {
        let owned = |steps: &[&str]| steps.iter().map(|&step| step.to_owned()).collect::<Vec<_>>();
        match path {
            ["variables", name, steps @ ..] if self.frame.is_some() => {
                let (frame, position) = self.find(name)?;
                let chain = match frame.variables[position].source {
                    Source::Own => input::NAMES[input::SELF].to_owned(),
                    _ => {
                        frame.compiled(position)?.as_ref().ok()?.checked.root().qualified_name()?
                    }
                };
                let chain: Vec<&str> = chain.split('.').collect();
                let (start, mut way) =
                    frame.scope_at(position).part(&chain, hops.checked_sub(1)?)?;
                way.extend(owned(steps));
                Some((start, way))
            }
            // `sizeEstimator.EstimateSize` takes whatever comes first for `self`.
            [_, steps @ ..] => Some((self.self_type.clone(), owned(steps))),
            [] => None,
        }
    }
}

/// Variables that name other variables, beyond which a size counts as unknown.
const MAX_ALIASES: usize = 32;

impl SizeHints for RuleScope {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        let (start, steps) = self.part(path, MAX_ALIASES)?;
        start
            .max_elements_at(
                &steps.iter().map(String::as_str).collect::<Vec<_>>(),
                Behaviour::of(self.release),
            )
            .map(Bounds::up_to)
    }
}

/// The name after each `variables`, or `None` where none follows. One inside a string does no harm.
pub fn variables_read(expression: &str) -> impl Iterator<Item = Option<&str>> {
    expression.split("variables").skip(1).map(|rest| {
        let rest = rest.trim_start().strip_prefix('.')?.trim_start_matches(['?', ' ']);
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
        name.filter(|name| !name.is_empty())
    })
}

/// Whether a text has the word `request` or `authorizer`, as any that reads those variables does.
pub fn mentions_request(text: &str) -> bool {
    let is_word = |word: &str| {
        let mut ends = text.match_indices(word).map(|(start, _)| &text[start + word.len()..]);
        ends.any(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
    };
    is_word(Input::Request.name()) || is_word(Input::Authorizer.name())
}
