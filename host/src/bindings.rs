//! The values of variables, decoded only as far as programs read them.

use std::cell::LazyCell;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

use kcel_libs::authorization::{Host, authorizer_value};
use kcel_runtime::{Context, Deferrable, Environment, RULE_COST_LIMIT};
use kcel_value::{Arena, Constant, Shape, Type, Value, from_json};
use serde::Serialize;

use crate::Program;
use crate::convert::Write;
use crate::serde::Decoded;
use crate::variables::Plan;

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
    /// A lazy variable's value is the marker with its number here.
    lazies: Vec<Lazy>,
}

struct Lazy {
    variable: usize,
    value: LazyCell<Constant, Box<dyn FnOnce() -> Constant + Send>>,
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
        *variable_at(position, &mut self.first, &mut self.rest.values) = value;
    }

    fn position(&self, name: &str) -> Result<usize, String> {
        let position = self.rest.plan.variables.iter().position(|variable| *variable.name == *name);
        position.ok_or_else(|| "it was not declared".to_owned())
    }

    /// After an error the variable has no value.
    #[inline]
    pub fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), String> {
        let position = self.position(name)?;
        variable_at(position, &mut self.first, &mut self.rest.values)
            .rebuild(&self.rest.plan, |plan, arena| plan.variables[position].build(value, arena))
    }

    /// After an error the variable has no value.
    #[inline]
    pub fn set_json(&mut self, name: &str, json: &[u8]) -> Result<(), String> {
        let position = self.position(name)?;
        let Rest { values, decoding, plan, .. } = &mut *self.rest;
        let (held, variable) =
            (variable_at(position, &mut self.first, values), &plan.variables[position]);
        decoding.reset();
        let decoded = variable.decode(json, decoding);
        match decoded {
            Ok(value) if variable.declared != Type::Dyn => {
                return held.rebuild(plan, |plan, arena| {
                    plan.variables[position].build(&Decoded(value), arena)
                });
            }
            _ => *held = Constant::new(*decoded.as_ref().unwrap_or(&Value::ABSENT)),
        }
        decoded.map(drop)
    }

    /// After an error the variable has no value.
    #[inline]
    pub fn set_message(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let position = self.position(name)?;
        variable_at(position, &mut self.first, &mut self.rest.values)
            .rebuild(&self.rest.plan, |plan, arena| {
                plan.variables[position].decode_message(bytes, arena)
            })
    }

    pub fn set_lazy<T: Serialize>(
        &mut self,
        name: &str,
        resolve: impl FnOnce() -> Result<T, Box<dyn Error>> + Send + 'static,
    ) -> Result<(), String> {
        let (variable, plan) = (self.position(name)?, self.rest.plan.clone());
        let build = move || {
            let mut held = Constant::new(Value::ABSENT);
            let built = held.rebuild(&plan, |plan, arena| {
                plan.variables[variable]
                    .build(&resolve().map_err(|error| error.to_string())?, arena)
            });
            let Err(problem) = built else { return held };
            let name = &plan.variables[variable].name;
            Constant::new(Value::invalid(&format!("cannot resolve {name:?}: {problem}")))
        };
        let lazy = Lazy { variable, value: LazyCell::new(Box::new(build)) };
        let lazies = &mut self.settings().lazies;
        let number = lazies.iter().position(|it| it.variable == variable).unwrap_or(lazies.len());
        match lazies.get_mut(number) {
            Some(earlier) => *earlier = lazy,
            None => lazies.push(lazy),
        }
        self.put(variable, Constant::new(Value::deferred(number as u32)));
        Ok(())
    }

    /// Sets a variable to what a function could return. After an error it has no value.
    pub fn set_converted(&mut self, name: &str, value: impl Write) -> Result<(), String> {
        self.put(self.position(name)?, Constant::new(Value::ABSENT));
        let arena = Arena::new();
        let mut cx = Context::new(&arena);
        let value = value.write(&mut cx).map_err(|_| cx.failure().to_string())?;
        self.set_value(name, value)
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
        let usual = Settings {
            cost_limit: RULE_COST_LIMIT,
            interrupt: None,
            host: None,
            lazies: Vec::new(),
        };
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

#[inline]
fn variable_at<'b>(
    position: usize,
    first: &'b mut Constant,
    rest: &'b mut [Constant],
) -> &'b mut Constant {
    position.checked_sub(1).map_or(first, |later| &mut rest[later])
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
        for lazy in &self.lazies {
            cx.defer("", lazy);
        }
    }
}

impl Deferrable for Lazy {
    fn program(&self) -> Result<&kcel_runtime::Program, Value<'_>> {
        Err(self.value.get())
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
