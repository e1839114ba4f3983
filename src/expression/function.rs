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
