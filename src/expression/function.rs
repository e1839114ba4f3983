use std::fmt;

use kcel_checker::{Bounds, Estimate};
use kcel_host::Declare;
use kcel_runtime::{Charge, Cost, Overload};

/// A function of your own, for [`Environment::with_function`](crate::Environment::with_function) or
/// [`ValidatorBuilder::function`](crate::ValidatorBuilder::function).
///
/// Its CEL signature comes from the closure's Rust types. It is called at each evaluation, never
/// ahead of time, and costs one unless you say otherwise.
///
/// ```
/// use kcel::{Environment, Function};
///
/// let environment = Environment::default()
///     .with_function(Function::member("shout", |text: String| text.to_uppercase()))
///     .with_function(Function::global("port.parse", |text: String| text.parse::<i64>()).with_cost(5));
///
/// let program = environment.compile("port.parse('443') == 443 ? 'tls'.shout() : ''")?;
/// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_str(), Some("TLS"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Overloads
///
/// Several functions may share a name, also with a built-in one or with an operator such as `_+_` or
/// `_<_`. One collides if it is spelt as a macro, takes arguments that a built-in overload takes, or
/// takes only arguments that an earlier one of yours takes. Nothing compiles in an environment that has
/// a collision.
///
/// ```
/// use kcel::{Environment, Function};
///
/// let bytes = Function::global("size", |text: String| text.len() as i64);
/// let error = Environment::default().with_function(bytes).compile("size('é')").unwrap_err();
/// assert_eq!(error.to_string(), "the function `size(string) -> int` collides with the built-in `size(string) -> int`");
/// ```
#[derive(Clone)]
pub struct Function(pub(crate) Overload);

impl Function {
    /// One that is called as `name(a, b)`. The name may be qualified.
    pub fn global<Arguments>(name: &str, run: impl Callable<Arguments>) -> Self {
        Self(run.into_overload(name).impure())
    }

    /// One that is called as `a.name(b)`: the closure's first argument is the receiver.
    pub fn member<Arguments>(name: &str, run: impl Callable<Arguments>) -> Self {
        let mut function = Self::global(name, run);
        function.0.signature.member = !function.0.signature.params.is_empty();
        function
    }

    /// Sets what a call costs, at run time and in estimates.
    #[must_use]
    pub fn with_cost(self, cost: u32) -> Self {
        let cost = u64::from(cost);
        Self(self.0.cost(
            Cost::new(Charge::Fixed(cost), move |_| Estimate::new(Bounds::exactly(cost))).by_name(),
        ))
    }

    /// Prices a call by the sizes of its arguments, the receiver first: the code points of a string,
    /// the length of bytes, a list or a map, and otherwise one. The price is rounded up and charged
    /// before the call. Estimates use it too, so it must not fall as a size grows.
    ///
    /// ```
    /// use kcel::{Environment, Function};
    ///
    /// let words = Function::member("words", |text: String| text.split_whitespace().count() as i64)
    ///     .with_cost_by_size(|sizes| 1.0 + sizes[0] / 4.0);
    /// let program = Environment::default().with_function(words).compile("'one two three'.words()")?;
    /// assert_eq!(program.estimated_cost(), 5..=5);
    /// assert_eq!(program.evaluate(&mut program.bindings())?.cost(), 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_cost_by_size(self, price: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(self.0.cost(kcel_host::cost_by_size(price).by_name()))
    }

    /// Sets the line of help that [`Environment::functions`](crate::Environment::functions) gives.
    ///
    /// ```
    /// use kcel::{Environment, Function};
    ///
    /// let double = Function::global("twice", |n: i64| n.saturating_mul(2)).with_help("Doubles a number.");
    /// let entry = Environment::default().with_function(double).functions().find(|one| one.name() == "twice");
    /// assert_eq!(entry.unwrap().help(), "Doubles a number.");
    /// ```
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self(self.0.doc(help.into()))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({})", self.0.signature)
    }
}

/// A `Send + Sync` closure of up to five [`FromCel`](crate::FromCel) arguments that returns an
/// [`IntoCel`](crate::IntoCel).
///
/// Write out the types of its arguments, since they make its CEL signature.
///
/// ```
/// use kcel::{Environment, Function};
///
/// let within = Function::member("within", |n: i64, low: i64, high: i64| (low..=high).contains(&n));
/// let program = Environment::default().with_function(within).compile("443.within(1, 1023)")?;
/// assert_eq!(program.evaluate(&mut program.bindings())?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Callable<Arguments>: Declare<Arguments> {}
impl<Arguments, F: Declare<Arguments>> Callable<Arguments> for F {}
