use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use kcel_checker::SizeHints;

use super::{Bindings, CompileError, Environment, EvalError, Explanation, Type, Value};

/// A compiled expression. It is `Send + Sync`: share one between threads, and give each thread
/// [`Bindings`] of its own.
///
/// ```
/// use kcel::{Environment, Type};
///
/// let program = Environment::default().with_variable("n", Type::INT).compile("n * n")?;
/// std::thread::scope(|threads| {
///     for n in 1..4 {
///         let program = &program;
///         threads.spawn(move || {
///             let mut bindings = program.bindings();
///             bindings.set("n", &n).unwrap();
///             assert_eq!(program.evaluate(&mut bindings).unwrap().value().as_int(), Some(n * n));
///         });
///     }
/// });
/// # Ok::<(), kcel::CompileError>(())
/// ```
pub struct Program {
    pub(super) inner: kcel_host::Program,
    hints: Arc<dyn SizeHints + Send + Sync>,
}

impl Program {
    pub(super) fn compile(environment: &Environment, source: &str) -> Result<Self, CompileError> {
        let inner = kcel_host::Program::compile(&environment.inner, environment.id, source);
        let inner = inner.map_err(|error| CompileError::new(error, source))?;
        Ok(Self { inner, hints: environment.hints.clone() })
    }

    /// The text that it was compiled from.
    pub fn source(&self) -> &str {
        &self.inner.checked.ast().source
    }

    /// The type that the checker found.
    pub fn result_type(&self) -> Type {
        Type(self.inner.checked.result_type().clone())
    }

    /// The server's static estimate of its cost. A variable of unknown size may make the upper
    /// bound `u64::MAX`.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let program = Environment::default().with_variable("n", Type::INT).compile("n > 0 && n < 9")?;
    /// assert_eq!((program.source(), program.result_type()), ("n > 0 && n < 9", Type::BOOL));
    /// assert_eq!(program.estimated_cost(), 2..=4);
    ///
    /// let mut bindings = program.bindings();
    /// for (n, cost) in [(0, 2), (5, 4)] {
    ///     bindings.set("n", &n)?;
    ///     assert_eq!(program.evaluate(&mut bindings)?.cost(), cost);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimated_cost(&self) -> RangeInclusive<u64> {
        let bounds = kcel_checker::estimate(&self.inner.checked, &*self.hints);
        // The server's least cost for `==` on URLs can be above its greatest, which is what counts.
        bounds.min.min(bounds.max)..=bounds.max
    }

    /// The variables that it can read, in the order of their declaration. Only these need a value.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let environment = Environment::default().with_variable("order", Type::DYN).with_variable("user", Type::DYN);
    /// let program = environment.compile("has(order.note) || order.items.all(i, i.sku.startsWith('A'))")?;
    /// assert_eq!(program.variables(), ["order"]);
    /// assert_eq!(program.fields(), ["order.items[*].sku", "order.note"]);
    /// assert_eq!(program.functions(), ["all", "has", "startsWith"]);
    ///
    /// let mut bindings = program.bindings();
    /// bindings.set_json("order", r#"{"items": [{"sku": "A1"}]}"#)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn variables(&self) -> Vec<&str> {
        self.inner.variables().collect()
    }

    /// The parts of variables that it can read: nothing outside these paths can change its result.
    /// `[*]` is any item of a list or value of a map, and a key that is no identifier is written
    /// `['a/b']`. [`variables`](Self::variables) has an example.
    pub fn fields(&self) -> Vec<String> {
        self.inner.fields()
    }

    /// The functions and macros that it calls, sorted by name. Operators are left out.
    pub fn functions(&self) -> Vec<String> {
        self.inner.functions().into_iter().collect()
    }

    /// Bindings for this program alone, which decode only what it can read.
    pub fn bindings(&self) -> Bindings {
        Bindings(self.inner.bindings())
    }

    /// Evaluates, with the cost metered. The result borrows from the bindings.
    ///
    /// # Errors
    ///
    /// If the expression fails, or a limit stops it: see [`EvalErrorKind`](crate::EvalErrorKind).
    #[inline(always)]
    pub fn evaluate<'a>(&'a self, bindings: &'a mut Bindings) -> Result<Evaluation<'a>, EvalError> {
        bindings.0.run(
            &self.inner,
            EvalError::misuse,
            #[inline(always)]
            |cx, values| match self
                .inner
                .plan
                .evaluate_with(cx, move |variable| values.get(variable))
            {
                Ok(value) => Ok(Evaluation { value: Value(value), cost: cx.cost() }),
                Err(_) => Err(EvalError::of(cx.failure(), cx.cost())),
            },
        )
    }

    /// Evaluates again, more slowly, and gives the values that decided the result or the error.
    /// Use [`Environment::bindings`] to see whole values rather than the parts that were read.
    /// [`Explanation`] has an example.
    ///
    /// # Errors
    ///
    /// If the bindings were not made for this program. A failure of the expression is explained.
    pub fn explain(&self, bindings: &mut Bindings) -> Result<Explanation, EvalError> {
        self.inner.explain(&mut bindings.0).map(Explanation).map_err(|why| EvalError::misuse(&why))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.source()).finish()
    }
}

/// The result of [`Program::evaluate`].
///
/// ```
/// let program = kcel::Environment::default().compile("'a,b'.split(',').size()")?;
/// let mut bindings = program.bindings();
/// let evaluation = program.evaluate(&mut bindings)?;
/// assert_eq!((evaluation.value().as_int(), evaluation.cost()), (Some(2), 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    value: Value<'a>,
    cost: u64,
}

impl<'a> Evaluation<'a> {
    /// The expression's value.
    #[inline]
    pub fn value(&self) -> Value<'a> {
        self.value
    }

    /// What the API server would have charged.
    #[inline]
    pub fn cost(&self) -> u64 {
        self.cost
    }
}
