use std::fmt;
use std::sync::Arc;

use kcel_document::json::{Malformed, Reader, decode_shaped};
use kcel_libs::authorization::Host;
use kcel_runtime::{Context, RULE_COST_LIMIT, Reads};
use kcel_value::{Arena, Constant, Shape, Type};
use serde::Serialize;

use super::conform::conform;
use super::{BindError, Environment, EvalError, Program, Value};
use crate::Authorizer;

/// The longest JSON text that is bound.
const MAX_DOCUMENT: usize = 32 << 20;

/// Which programs some bindings serve, and what those read of each variable.
pub(super) struct Plan {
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
    pub(super) fn of(programs: &[&Program]) -> Self {
        let Some(environment) = programs.first().map(|first| &first.environment) else {
            return Self { environment: 0, programs: None, variables: Box::default() };
        };
        let mut reads = Reads::default();
        let root_of = |(name, _)| {
            let root = reads.root();
            reads.bind(name, root);
            root
        };
        let roots: Vec<_> = environment.inner.declarations.variables().map(root_of).collect();
        let mut ids = Vec::new();
        for program in programs.iter().filter(|program| program.environment.id == environment.id) {
            reads.add(program.checked.root());
            ids.push(program.id);
        }
        ids.sort_unstable();
        Self::new(environment, Some(ids.into()), |variable| reads.shape(roots[variable]))
    }

    fn new(
        environment: &Environment,
        programs: Option<Box<[u64]>>,
        shape: impl Fn(usize) -> Shape,
    ) -> Self {
        let variables = environment.inner.declarations.variables().enumerate();
        let variables = variables.map(|(index, (name, declared))| Variable {
            name: name.into(),
            declared: declared.clone(),
            shape: shape(index),
        });
        Self { environment: environment.id, programs, variables: variables.collect() }
    }

    fn serves(&self, program: &Program) -> bool {
        let listed =
            self.programs.as_ref().is_none_or(|ids| ids.binary_search(&program.id).is_ok());
        listed && self.environment == program.environment.id
    }
}

/// The values of variables, and the scratch memory of an evaluation. Reuse it: a value stays until
/// it is set again. Reading a variable that was never set is an evaluation error.
///
/// Several programs can share one decoding of an object:
///
/// ```
/// use kcel::{Bindings, Environment, Type};
///
/// let environment = Environment::default().with_variable("pod", Type::DYN);
/// let named = environment.compile("has(pod.metadata.name)")?;
/// let small = environment.compile("pod.spec.containers.size() < 3")?;
///
/// let mut bindings = Bindings::for_programs(&[&named, &small]);
/// bindings.set("pod", &serde_json::json!({"metadata": {}, "spec": {"containers": []}}))?;
/// assert_eq!(named.evaluate(&mut bindings)?.value().as_bool(), Some(false));
/// assert_eq!(small.evaluate(&mut bindings)?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
pub(super) struct Values<'a>(&'a Bindings);

impl<'a> Values<'a> {
    #[inline(always)]
    pub(super) fn get(self, variable: usize) -> Option<kcel_value::Value<'a>> {
        match variable.checked_sub(1) {
            None => Some(self.0.first.get()),
            Some(later) => self.0.rest.values.get(later).map(Constant::get),
        }
    }

    pub(super) fn all(self) -> impl Iterator<Item = kcel_value::Value<'a>> {
        (0..self.0.rest.plan.variables.len()).filter_map(move |variable| self.get(variable))
    }
}

struct Settings {
    cost_limit: u64,
    interrupt: Option<Box<dyn Fn() -> bool + Send>>,
    host: Option<Host>,
}

impl Bindings {
    /// Bindings that decode only what these programs can read. They serve those of the programs
    /// that come from the same environment as the first.
    pub fn for_programs(programs: &[&Program]) -> Self {
        Self::with_plan(Arc::new(Plan::of(programs)))
    }

    pub(super) fn whole(environment: &Environment) -> Self {
        Self::with_plan(Arc::new(Plan::new(environment, None, |_| Shape::Whole)))
    }

    pub(super) fn with_plan(plan: Arc<Plan>) -> Self {
        let absent = Constant::new(kcel_value::Value::ABSENT);
        let values = vec![absent.clone(); plan.variables.len().saturating_sub(1)].into();
        let rest = Rest { values, decoding: Arena::new(), served: 0, settings: None, plan };
        Self { first: absent, arena: Arena::new(), ready_for: 0, rest: Box::new(rest) }
    }

    fn put(&mut self, position: usize, value: Constant) {
        *position.checked_sub(1).map_or(&mut self.first, |later| &mut self.rest.values[later]) =
            value;
    }

    fn position(&self, name: &str) -> Result<usize, BindError> {
        let position = self.rest.plan.variables.iter().position(|variable| *variable.name == *name);
        position.ok_or_else(|| BindError::new(name, "it was not declared"))
    }

    /// Sets a variable from JSON text. Where the type is `dyn`, `1` is an int and `1.0` a double.
    /// After an error the variable has no value.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let program = Environment::default().with_variable("wait", Type::DURATION).compile("wait.getMinutes()")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_json("wait", r#""1h30m""#)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_int(), Some(90));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the text is not JSON of its type, or is over 32 MiB.
    pub fn set_json(&mut self, name: &str, json: impl AsRef<[u8]>) -> Result<(), BindError> {
        let position = self.position(name)?;
        self.put(position, Constant::new(kcel_value::Value::ABSENT));
        self.rest.decoding.reset();
        let value = self.rest.plan.variables[position].decode(json.as_ref(), &self.rest.decoding);
        let value = Constant::new(value.map_err(|problem| BindError::new(name, problem))?);
        self.put(position, value);
        Ok(())
    }

    /// Sets a variable to whatever serializes as JSON. It goes through JSON, so a NaN becomes null.
    ///
    /// # Errors
    ///
    /// As for [`set_json`](Self::set_json), or if the value does not serialize.
    pub fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), BindError> {
        let position = self.position(name)?;
        self.put(position, Constant::new(kcel_value::Value::ABSENT));
        self.set_json(name, serde_json::to_vec(value).map_err(|error| BindError::new(name, error))?)
    }

    /// Sets a variable to a copy of an earlier result.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("limit", Type::DYN);
    /// let (first, second) = (environment.compile("quantity('1Ki')")?, environment.compile("limit.asInteger()")?);
    /// let mut bindings = second.bindings();
    /// bindings.set_value("limit", first.evaluate(&mut first.bindings())?.value())?;
    /// assert_eq!(second.evaluate(&mut bindings)?.value().as_int(), Some(1024));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable is not declared, or the value is not of its type, or is too large to copy.
    pub fn set_value(&mut self, name: &str, value: Value<'_>) -> Result<(), BindError> {
        let position = self.position(name)?;
        let declared = &self.rest.plan.variables[position].declared;
        if !declared.admits(value.0) {
            return Err(BindError::new(
                name,
                format_args!("expected {declared}, found {}", value.type_name()),
            ));
        }
        let copy = Constant::bounded(value.0);
        self.put(
            position,
            copy.ok_or_else(|| BindError::new(name, "the value is too large to keep"))?,
        );
        Ok(())
    }

    /// Sets a variable, if it is declared, to what a schema has made of an object. Such a value may
    /// be absent, or hold errors in place of wrongly typed data.
    pub(crate) fn set_decoded(&mut self, name: &str, value: kcel_value::Value<'_>) {
        if let Ok(position) = self.position(name) {
            let too_large = || Constant::new(kcel_value::Value::invalid("too large to keep"));
            self.put(position, Constant::bounded(value).unwrap_or_else(too_large));
        }
    }

    fn settings(&mut self) -> &mut Settings {
        self.ready_for = 0;
        let usual = Settings { cost_limit: RULE_COST_LIMIT, interrupt: None, host: None };
        self.rest.settings.get_or_insert(usual)
    }

    /// Sets what one evaluation may cost, in place of the server's 1,000,000.
    ///
    /// ```
    /// let program = kcel::Environment::default().compile("lists.range(100).all(n, n >= 0)")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_cost_limit(50);
    /// assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), kcel::EvalErrorKind::CostLimit);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_cost_limit(&mut self, limit: u64) {
        self.settings().cost_limit = limit;
    }

    /// A long evaluation calls `should_stop` now and then, and fails once it returns true.
    ///
    /// ```
    /// let program = kcel::Environment::default().compile("lists.range(50000).all(n, n >= 0)")?;
    /// let mut bindings = program.bindings();
    /// let deadline = std::time::Instant::now();
    /// bindings.set_interrupt(move || std::time::Instant::now() >= deadline);
    /// assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), kcel::EvalErrorKind::Interrupted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_interrupt(&mut self, should_stop: impl Fn() -> bool + Send + 'static) {
        self.settings().interrupt = Some(Box::new(should_stop));
    }

    /// Binds the variable `name`, of type [`Type::AUTHORIZER`](crate::Type::AUTHORIZER), to checks
    /// that `authorizer` answers. `user` serializes as an AdmissionRequest's `userInfo` does.
    /// [`Authorizer`] has an example.
    ///
    /// # Errors
    ///
    /// If the variable is not declared with that type, or `user` does not serialize.
    pub fn set_authorizer(
        &mut self,
        name: &str,
        user: &impl Serialize,
        authorizer: Arc<dyn Authorizer>,
    ) -> Result<(), BindError> {
        let user = serde_json::to_value(user).map_err(|error| BindError::new(name, error))?;
        let arena = Arena::new();
        let value = kcel_libs::authorization::authorizer_value(
            &arena,
            kcel_value::from_json(&user, &arena),
        );
        self.set_value(name, Value(value))?;
        self.settings().host = Some(crate::authorizer::host(authorizer));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn run<'a, T>(
        &'a mut self,
        program: &Program,
        run: impl FnOnce(&mut Context<'a>, Values<'a>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        self.arena.reset();
        if self.ready_for != program.id {
            return self.prepare_and_run(program, run);
        }
        run(&mut Context::new(&self.arena), Values(self))
    }

    #[inline(never)]
    fn prepare_and_run<'a, T>(
        &'a mut self,
        program: &Program,
        run: impl FnOnce(&mut Context<'a>, Values<'a>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        if self.rest.served != program.id && !self.rest.plan.serves(program) {
            return Err(EvalError::misuse("these bindings were made for other programs"));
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
    fn decode<'a>(
        &'a self,
        json: &'a [u8],
        arena: &'a Arena,
    ) -> Result<kcel_value::Value<'a>, String> {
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
