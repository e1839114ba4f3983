//! The values of variables, decoded only as far as programs read them.

use std::fmt;
use std::sync::Arc;

use kcel_document::json::{Malformed, Reader, decode_shaped};
use kcel_libs::authorization::{Host, authorizer_value};
use kcel_runtime::{Context, Environment, RULE_COST_LIMIT, Reads};
use kcel_value::{Arena, Constant, Shape, Type, Value, from_json};

use crate::Program;
use crate::conform::conform;

/// The longest JSON text that is bound.
const MAX_DOCUMENT: usize = 32 << 20;

/// Which programs some bindings serve, and what those read of each variable.
pub(crate) struct Plan {
    environment: u64,
    /// Sorted; `None` for every program of the environment.
    programs: Option<Box<[u64]>>,
    variables: Box<[Variable]>,
}

struct Variable {
    name: Box<str>,
    declared: Type,
    shape: Shape,
}

impl Plan {
    /// Programs of another environment than the first are left out.
    pub(crate) fn of(programs: &[&Program]) -> Self {
        let Some(Program { environment, environment_id, .. }) = programs.first() else {
            return Self { environment: 0, programs: None, variables: Box::default() };
        };
        let mut reads = Reads::default();
        let root_of = |(name, _)| {
            let root = reads.root();
            reads.bind(name, root);
            root
        };
        let roots: Vec<_> = environment.declarations.variables().map(root_of).collect();
        let mut ids = Vec::new();
        for program in programs.iter().filter(|program| program.environment_id == *environment_id) {
            reads.add(program.checked.root());
            ids.push(program.id);
        }
        ids.sort_unstable();
        Self::new(environment, *environment_id, Some(ids.into()), |variable| {
            reads.shape(roots[variable])
        })
    }

    fn new(
        environment: &Environment,
        id: u64,
        programs: Option<Box<[u64]>>,
        shape: impl Fn(usize) -> Shape,
    ) -> Self {
        let variables = environment.declarations.variables().enumerate();
        let variables = variables.map(|(index, (name, declared))| Variable {
            name: name.into(),
            declared: declared.clone(),
            shape: shape(index),
        });
        Self { environment: id, programs, variables: variables.collect() }
    }

    fn serves(&self, program: &Program) -> bool {
        let listed =
            self.programs.as_ref().is_none_or(|ids| ids.binary_search(&program.id).is_ok());
        listed && self.environment == program.environment_id
    }
}

// What a plain evaluation reads fills one cache line.
#[repr(align(64))]
pub struct Bindings {
    first: Constant,
    arena: Arena,
    /// The last program that ran, unless there are settings: it can start with no more ado.
    ready_for: u64,
    rest: Box<Rest>,
}

struct Rest {
    /// The values of the variables after the first.
    values: Box<[Constant]>,
    /// Apart from the evaluation's, which often stays empty and so costs nothing to reset.
    decoding: Arena,
    /// The last program that was found to be served, which is then not looked up again.
    served: u64,
    settings: Option<Settings>,
    plan: Arc<Plan>,
}

/// The values of all variables.
#[derive(Clone, Copy)]
pub struct Values<'a>(&'a Bindings);

impl<'a> Values<'a> {
    #[inline(always)]
    pub fn get(self, variable: usize) -> Option<Value<'a>> {
        match variable.checked_sub(1) {
            None => Some(self.0.first.get()),
            Some(later) => self.0.rest.values.get(later).map(Constant::get),
        }
    }

    pub(crate) fn all(self) -> impl Iterator<Item = Value<'a>> {
        (0..self.0.rest.plan.variables.len()).filter_map(move |variable| self.get(variable))
    }
}

struct Settings {
    cost_limit: u64,
    interrupt: Option<Box<dyn Fn() -> bool + Send>>,
    host: Option<Host>,
}

impl Bindings {
    pub fn for_programs(programs: &[&Program]) -> Self {
        Self::with_plan(Arc::new(Plan::of(programs)))
    }

    pub fn whole(environment: &Environment, id: u64) -> Self {
        Self::with_plan(Arc::new(Plan::new(environment, id, None, |_| Shape::Whole)))
    }

    pub(crate) fn with_plan(plan: Arc<Plan>) -> Self {
        let absent = Constant::new(Value::ABSENT);
        let values = vec![absent.clone(); plan.variables.len().saturating_sub(1)].into();
        let rest = Rest { values, decoding: Arena::new(), served: 0, settings: None, plan };
        Self { first: absent, arena: Arena::new(), ready_for: 0, rest: Box::new(rest) }
    }

    fn put(&mut self, position: usize, value: Constant) {
        *position.checked_sub(1).map_or(&mut self.first, |later| &mut self.rest.values[later]) =
            value;
    }

    fn position(&self, name: &str) -> Result<usize, String> {
        let position = self.rest.plan.variables.iter().position(|variable| *variable.name == *name);
        position.ok_or_else(|| "it was not declared".to_owned())
    }

    /// After an error, which may be that of making the JSON, the variable has no value.
    #[inline]
    pub fn set_json(&mut self, name: &str, json: Result<&[u8], String>) -> Result<(), String> {
        let position = self.position(name)?;
        self.put(position, Constant::new(Value::ABSENT));
        self.rest.decoding.reset();
        let value = self.rest.plan.variables[position].decode(json?, &self.rest.decoding)?;
        self.put(position, Constant::new(value));
        Ok(())
    }

    pub fn set_value(&mut self, name: &str, value: Value<'_>) -> Result<(), String> {
        let position = self.position(name)?;
        let declared = &self.rest.plan.variables[position].declared;
        if !declared.admits(value) {
            return Err(format!("expected {declared}, found {}", value.type_name()));
        }
        self.put(position, Constant::bounded(value).ok_or("the value is too large to keep")?);
        Ok(())
    }

    /// Sets a variable, if it is declared, to what a schema has made of an object. Such a value may
    /// be absent, or hold errors in place of wrongly typed data.
    pub fn set_decoded(&mut self, name: &str, value: Value<'_>) {
        if let Ok(position) = self.position(name) {
            let too_large = || Constant::new(Value::invalid("too large to keep"));
            self.put(position, Constant::bounded(value).unwrap_or_else(too_large));
        }
    }

    fn settings(&mut self) -> &mut Settings {
        self.ready_for = 0;
        let usual = Settings { cost_limit: RULE_COST_LIMIT, interrupt: None, host: None };
        self.rest.settings.get_or_insert(usual)
    }

    pub fn set_cost_limit(&mut self, limit: u64) {
        self.settings().cost_limit = limit;
    }

    pub fn set_interrupt(&mut self, should_stop: impl Fn() -> bool + Send + 'static) {
        self.settings().interrupt = Some(Box::new(should_stop));
    }

    pub fn set_authorizer(
        &mut self,
        name: &str,
        user: &serde_json::Value,
        host: Host,
    ) -> Result<(), String> {
        let arena = Arena::new();
        self.set_value(name, authorizer_value(&arena, from_json(user, &arena)))?;
        self.settings().host = Some(host);
        Ok(())
    }

    /// Who answers `authorizer` checks, unless that has been set.
    pub fn set_default_host(&mut self, host: &Host) {
        self.settings().host.get_or_insert_with(|| host.clone());
    }

    /// `misuse` makes the error for bindings that do not serve the program.
    #[inline(always)]
    pub fn run<'a, T, E>(
        &'a mut self,
        program: &Program,
        misuse: impl FnOnce(&str) -> E,
        run: impl FnOnce(&mut Context<'a>, Values<'a>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.arena.reset();
        if self.ready_for != program.id {
            return self.prepare_and_run(program, misuse, run);
        }
        run(&mut Context::new(&self.arena), Values(self))
    }

    #[inline(never)]
    fn prepare_and_run<'a, T, E>(
        &'a mut self,
        program: &Program,
        misuse: impl FnOnce(&str) -> E,
        run: impl FnOnce(&mut Context<'a>, Values<'a>) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.rest.served != program.id && !self.rest.plan.serves(program) {
            return Err(misuse("these bindings were made for other programs"));
        }
        self.rest.served = program.id;
        self.ready_for = if self.rest.settings.is_none() { program.id } else { 0 };
        let mut cx = Context::new(&self.arena);
        if let Some(settings) = &self.rest.settings {
            settings.apply(&mut cx);
        }
        run(&mut cx, Values(self))
    }
}

impl Settings {
    fn apply<'a>(&'a self, cx: &mut Context<'a>) {
        cx.set_cost_limit(self.cost_limit);
        if let Some(interrupt) = &self.interrupt {
            cx.set_interrupt(&**interrupt);
        }
        if let Some(host) = &self.host {
            cx.set_host(host);
        }
    }
}

impl Variable {
    fn decode<'a>(&'a self, json: &'a [u8], arena: &'a Arena) -> Result<Value<'a>, String> {
        if json.len() > MAX_DOCUMENT {
            return Err("the JSON is longer than the limit of 32 MiB".into());
        }
        let mut reader = Reader::new(std::str::from_utf8(json).map_err(|error| error.to_string())?);
        let is_dyn = self.declared == Type::Dyn;
        let shape = if is_dyn { &self.shape } else { const { &Shape::Whole } };
        let decoded =
            decode_shaped(&mut reader, shape, arena).and_then(|value| reader.end().map(|()| value));
        let value = decoded.map_err(|Malformed| {
            let error = reader.error();
            format!("at byte {}: {error}", error.offset())
        })?;
        if is_dyn {
            Ok(value)
        } else {
            Ok(self.shape.apply(conform(value, &self.declared, arena)?, arena))
        }
    }
}

impl fmt::Debug for Bindings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                self.rest
                    .plan
                    .variables
                    .iter()
                    .map(|variable| &variable.name)
                    .zip(Values(self).all()),
            )
            .finish()
    }
}
