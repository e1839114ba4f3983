//! Blocks compiled against types. Each part of a plan is compiled when an object first reaches it.

mod constants;
mod planner;
mod route;
mod rules;
mod screen;
mod steps;
mod survey;

use std::sync::{Arc, OnceLock};

use kcel_openapi::node::{Node, Preset, Selector};
use kcel_openapi::{CelType, ComputedDefault, Schema, Variable};
use kcel_value::{Arena, Constant, Type, escape, from_json};
use serde_json::Value as Json;

use crate::block::{Block, Effect, Given, NamedBlock, Operation, Use};
use crate::compile::{Expression, RuleError};
use crate::keywords::Checks;
use crate::scope::{Frame, RuleScope, Source};
pub use constants::Constants;
pub use planner::Planner;
pub use route::Route;
pub use rules::{PlannedRule, Rules};
pub use screen::Screening;
pub use steps::{Action, Entry, Pass, Step};
pub use survey::Survey;
pub use survey::Visit;

/// The work of getting to a rule or a block, beside what it costs.
pub const STEPS_A_BLOCK: u64 = 8;

/// An index that no object has a slot at.
const NO_SLOT: usize = usize::MAX;

/// As `get_or_init`, which sets its closure up even when the value is there.
#[inline(always)]
fn once<T>(lock: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    lock.get().unwrap_or_else(|| {
        std::hint::cold_path();
        lock.get_or_init(make)
    })
}

/// A block at one type, with the variables that it sees there.
pub struct Plan {
    pub block: Arc<Block>,
    pub reach: Reach,
    site: Site,
    /// The variables of the blocks above.
    outer: RuleScope,
    body: OnceLock<Box<Body>>,
    /// By pass.
    screens: [OnceLock<Option<Box<screen::Screen>>>; 3],
}

/// How a block's value is found from that of the block above.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Here,
    /// With its slot, unless it is in the metadata.
    Field(Option<usize>),
    Key,
    Items,
    Values,
    /// The schema has no such place.
    Nowhere,
}

/// A place in a schema.
#[derive(Clone)]
struct Site {
    schema: Arc<Schema>,
    /// `None` for a node that has no type.
    self_type: Option<Arc<CelType>>,
    /// The type of the index or key that leads here.
    key: Option<Type>,
    /// The type of the node above leaves it out. The server's walk does not go there, so its stock
    /// rules never run.
    is_hidden: bool,
}

pub struct Body {
    /// With the block's own variables.
    scope: RuleScope,
    /// Those that are given, and those that are computed.
    pub frames: Box<[Arc<Frame>]>,
    pub when: Option<Result<Expression, RuleError>>,
    /// Or the keyword that cannot apply here.
    pub checks: Option<Result<Arc<Checks>, RuleError>>,
    rules: OnceLock<Arc<Rules>>,
    field: OnceLock<Box<Result<Expression, RuleError>>>,
    default: OnceLock<Option<Arc<Preset>>>,
    /// The computed defaults, and then `set`.
    computed: Box<[OnceLock<Result<Expression, RuleError>>]>,
    /// A definition that has inputs, or why a definition cannot be used.
    pub call: Option<Result<Call, String>>,
    pub parts: Box<[Arc<Plan>]>,
    /// By pass.
    only_steps: [bool; 3],
    passes: steps::Passes,
    /// By operation.
    constants: OnceLock<Box<[OnceLock<Box<Constants>>; Operation::ALL.len()]>>,
}

impl Body {
    /// Whether for this pass, entering the block is no more than taking its [steps](Plan::steps).
    #[inline(always)]
    pub fn only_steps(&self, pass: Pass) -> bool {
        self.only_steps[pass as usize]
    }
}

pub struct Call {
    pub arguments: Option<Arc<Frame>>,
    pub callee: Arc<Plan>,
    /// The way into it for the checks.
    pub entry: Entry,
}

impl Plan {
    /// For the whole of a value whose type is `self_type`.
    fn root(
        block: Arc<Block>,
        schema: Arc<Schema>,
        self_type: Option<Arc<CelType>>,
        outer: RuleScope,
    ) -> Self {
        Self::new(
            block,
            Reach::Here,
            Site { schema, self_type, key: None, is_hidden: false },
            outer,
        )
    }

    fn new(block: Arc<Block>, reach: Reach, site: Site, outer: RuleScope) -> Self {
        Self { block, reach, site, outer, body: OnceLock::new(), screens: Default::default() }
    }

    /// The property or key that leads here.
    #[inline]
    pub fn name(&self) -> &str {
        match &self.block.step {
            Some(Selector::Name(name)) => name,
            _ => "",
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.site.schema
    }

    /// The type of `self`, unless a server's walk does not come here.
    pub fn visible_type(&self) -> Option<&Arc<CelType>> {
        self.site.self_type.as_ref().filter(|_| !self.site.is_hidden)
    }

    /// Whether its computed defaults make a map where there is none, which counts as an empty one.
    /// Kubernetes' own code leaves such a map absent.
    #[inline]
    pub fn fills_map(&self) -> bool {
        !self.block.is_built_in() && !self.block.in_schema && self.site.schema.values().is_some()
    }

    /// The inputs of a definition's plan.
    pub fn inputs(&self) -> Option<&Arc<Frame>> {
        self.outer.frame()
    }

    /// Whether it has something to say where there is no value. An absent map is an empty one, while
    /// what is inside an absent object does not matter.
    #[inline]
    pub fn minds_absence(&self) -> bool {
        self.block.has(Effect::MindsAbsence)
            || self.site.schema.values().is_some() && asks_for_keys(&self.block)
    }

    /// `node` is any that was compiled from the block's type.
    #[inline]
    pub fn body(&self, node: &Node, planner: &Planner) -> &Body {
        once::<Box<_>>(&self.body, move || self.plan(node, planner))
    }

    /// The body, if an object has reached it.
    #[inline(always)]
    pub fn planned(&self) -> Option<&Body> {
        self.body.get().map(Box::as_ref)
    }

    #[cold]
    #[inline(never)]
    fn plan(&self, node: &Node, planner: &Planner) -> Box<Body> {
        let block = &*self.block;
        let mut scope =
            self.outer.below(self.site.self_type.clone().unwrap_or_else(CelType::dynamic));
        let given = block.given.iter().map(|(name, given)| (name.as_str(), self.source_of(given)));
        let computed = block.variables.iter().map(|one| match one.expression.as_str() {
            "self" if !block.in_schema => (&*one.name, Source::Own),
            _ => (&*one.name, Source::computed(one.clone())),
        });
        let mut frames: Vec<_> =
            [scope.add(given, false), scope.add(computed, false)].into_iter().flatten().collect();

        let (mut call, mut inlined) = (None, None);
        match block.used.as_deref().map(|used| (used, used.definition())) {
            None => {}
            Some((_, Err(message))) => call = Some(Err(message.to_owned())),
            Some((_, Ok(definition))) if !definition.block.is_for(planner.release) => {}
            Some((used, Ok(definition))) if definition.inputs.is_some() => {
                call = Some(Ok(self.call(used, definition, &scope, planner)));
            }
            Some((used, Ok(definition))) => {
                frames.extend(scope.add(parameters(used, definition), false));
                inlined = Some(&definition.block);
            }
        }
        let parts =
            inlined.into_iter().chain(&block.parts).filter(|part| part.is_for(planner.release));
        let parts = parts.map(|part| {
            let (reach, site) = self.site.follow(part.step.as_ref(), node);
            Arc::new(Self::new(part.clone(), reach, site, scope.clone()))
        });
        let computed = block.computed_defaults.iter().chain(&block.assignments);
        let mut body = Box::new(Body {
            frames: frames.into(),
            when: (!block.when.is_empty()).then(|| scope.compile_condition(&block.when)),
            checks: block.keywords.as_ref().map(|keywords| {
                let checks = Checks::of(keywords, &self.site.schema, planner.release)?;
                checks.in_scope(&scope).map(Arc::new)
            }),
            rules: OnceLock::new(),
            field: OnceLock::new(),
            default: OnceLock::new(),
            computed: computed.map(|_| OnceLock::new()).collect(),
            call,
            parts: parts.collect(),
            scope,
            only_steps: [false; 3],
            passes: steps::Passes::default(),
            constants: OnceLock::new(),
        });
        body.only_steps = [Pass::Default, Pass::Change, Pass::Check]
            .map(|pass| pass.only_steps(block, &body, planner.release));
        body
    }

    fn source_of(&self, given: &Given) -> Source {
        let ty = match given {
            Given::Key => self.site.key.clone().unwrap_or(Type::Dyn),
            Given::Empty => Type::list(Type::String),
            Given::Passed(_) => Type::list(Type::Int),
            Given::Path | Given::FirstOf(_) => Type::String,
        };
        Source::Given(given.clone(), ty)
    }

    fn call(
        &self,
        used: &Use,
        definition: &Arc<NamedBlock>,
        scope: &RuleScope,
        planner: &Planner,
    ) -> Call {
        let inputs = definition.inputs.iter().flatten().map(|(name, default)| {
            let (json, written) = match used.arguments.get(name) {
                Some(json) => (json, (&self.block, self.block.location.clone())),
                None => (
                    default,
                    (&definition.block, definition.block.location.field("inputs").field(name)),
                ),
            };
            let Some(expression) = json.as_str() else { return (name.as_str(), constant(json)) };
            let variable = expression.strip_prefix("variables.").and_then(|name| scope.find(name));
            let source = match variable {
                Some((frame, at)) => Source::Passed(frame.variables[at].slot, frame.type_at(at)),
                None if expression == "self" => Source::Own,
                None => Source::computed(Variable {
                    name: name.clone(),
                    expression: expression.to_owned(),
                    source: written.0.source,
                    location: written.1,
                }),
            };
            (name.as_str(), source)
        });
        let arguments = scope.clone().add(parameters(used, definition).chain(inputs), true);
        let callee = planner.instance(definition, &self.site, arguments.as_ref(), scope);
        Call { arguments, entry: Entry::of(&callee, Pass::Check), callee }
    }

    #[inline]
    pub fn rules<'p>(&self, body: &'p Body, planner: &Planner) -> &'p Arc<Rules> {
        body.rules.get_or_init(|| Rules::plan(&self.block, &self.site, &body.scope, planner).into())
    }

    /// The block's `fieldExpression`, which only an error needs.
    pub fn field<'p>(&self, body: &'p Body) -> Option<&'p Result<Expression, RuleError>> {
        let source = &self.block.field_expression;
        let compile = || Box::new(body.scope.compile_field(source));
        (!source.is_empty()).then(|| &**body.field.get_or_init(compile))
    }

    /// The block's `default`, as a value of `node`.
    pub fn default<'p>(&self, body: &'p Body, node: &Node) -> Option<&'p Arc<Preset>> {
        let default = self.block.default.as_ref()?;
        body.default.get_or_init(|| Preset::of(node, default).map(Arc::new)).as_ref()
    }

    /// One of the block's computed defaults, or after them of its assignments.
    pub fn computed<'p>(
        &self,
        body: &'p Body,
        index: usize,
        written: &ComputedDefault,
    ) -> &'p Result<Expression, RuleError> {
        body.computed[index].get_or_init(|| {
            let schema = &self.site.schema;
            if !schema.properties.contains_key(&written.field) && schema.values().is_none() {
                let detail = format!("the schema has no property {:?}", written.field);
                return Err(RuleError::plain("field", detail));
            }
            body.scope.compile_default(written)
        })
    }
}

/// Whether a block for a map has something to say of a key that it lacks.
fn asks_for_keys(block: &Block) -> bool {
    block.children().any(|child| match child.step {
        None => asks_for_keys(child),
        Some(Selector::Name(_)) => child.has(Effect::MindsAbsence),
        Some(Selector::Each) => false,
    })
}

impl Site {
    fn follow(&self, step: Option<&Selector>, node: &Node) -> (Reach, Self) {
        let (schema, own) = (&self.schema, self.self_type.as_deref());
        let inner = |schema: &Arc<Schema>, known: Option<Arc<CelType>>, name: &str, key| Self {
            self_type: known.or_else(|| {
                let owner = own.map_or_else(|| "selfType".to_owned(), |own| own.ty.to_string());
                CelType::named(schema, schema.embedded_resource, &format!("{owner}.{name}"))
            }),
            schema: schema.clone(),
            key,
            is_hidden: self.is_hidden,
        };
        let element = |schema, key| {
            inner(schema, own.and_then(|own| own.element.clone()), "@elem", Some(key))
        };
        match (step, &schema.items, schema.values()) {
            (None, ..) => (Reach::Here, self.clone()),
            (Some(Selector::Name(name)), _, values) => {
                match (schema.properties.get(name), values) {
                    (Some(property), _) => {
                        let escaped = escape::escape(name);
                        let known = escaped.as_ref().map(|name| own?.fields.get(&**name).cloned());
                        let is_hidden = self.is_hidden || matches!(known, Some(None));
                        let site = inner(property, known.flatten(), name, None);
                        (Reach::Field(node.slot(name)), Self { is_hidden, ..site })
                    }
                    (None, Some(values)) => (Reach::Key, element(values, Type::String)),
                    (None, None) => (Reach::Nowhere, self.clone()),
                }
            }
            (Some(Selector::Each), Some(items), _) => (Reach::Items, element(items, Type::Int)),
            (Some(Selector::Each), _, Some(values)) => {
                (Reach::Values, element(values, Type::String))
            }
            (Some(Selector::Each), ..) => (Reach::Nowhere, self.clone()),
        }
    }
}

fn parameters<'d>(
    used: &'d Use,
    definition: &'d NamedBlock,
) -> impl Iterator<Item = (&'d str, Source)> {
    let parameters = definition.parameters.iter();
    parameters.map(|(name, default)| {
        (name.as_str(), constant(used.arguments.get(name).unwrap_or(default)))
    })
}

fn constant(json: &Json) -> Source {
    Source::Constant(Constant::new(from_json(json, &Arena::new())), type_of(json))
}

fn type_of(json: &Json) -> Type {
    let common = |members: Vec<&Json>| {
        let types = members.into_iter().map(type_of);
        types.reduce(|one, other| if one == other { one } else { Type::Dyn }).unwrap_or(Type::Dyn)
    };
    match json {
        Json::Bool(_) => Type::Bool,
        Json::Number(number) if number.is_i64() => Type::Int,
        Json::Number(_) => Type::Double,
        Json::String(_) => Type::String,
        Json::Array(items) => Type::list(common(items.iter().collect())),
        Json::Object(members) => Type::map(Type::String, common(members.values().collect())),
        Json::Null => Type::Dyn,
    }
}
