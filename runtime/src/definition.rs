//! The one place where a function is stated: signature, body, costs, release and help.

use std::sync::Arc;

use kcel_checker::{Estimate, Estimator, Operand, Signature};
use kcel_value::{Meter, Stop, Type, Value};

use crate::{Availability, Call, Outcome, PlannedCall, Specialised};

pub type Body = Arc<dyn for<'c, 'a> Fn(&mut Call<'c, 'a>) -> Outcome<'a> + Send + Sync>;

/// Makes a [`Body`] that several overloads share, or that [`Overload::prepare`] returns.
pub fn body(
    run: impl for<'c, 'a> Fn(&mut Call<'c, 'a>) -> Outcome<'a> + Send + Sync + 'static,
) -> Body {
    Arc::new(run)
}

type PriceOfArguments = Arc<dyn Fn(&[Value<'_>]) -> u64 + Send + Sync>;
type PriceOfResult = Arc<dyn Fn(&[Value<'_>], Value<'_>) -> u64 + Send + Sync>;
type MeteredPrice = fn(&[Value<'_>], &Meter<'_>) -> Result<u64, Stop>;
/// For an ASCII receiver: the call's result and its whole charge, or `None` to leave it to the body.
pub type TextTest = Arc<dyn Fn(&str) -> Option<(bool, u64)> + Send + Sync>;
type Specialiser = Arc<dyn Fn(PlannedCall<'_>) -> Specialised + Send + Sync>;
type Prepare = Arc<dyn Fn(&str) -> Result<Body, String> + Send + Sync>;

/// What a call costs when it runs. A failed call is charged too: an argument or result that is an
/// error comes as an invalid value, whose [`Value::cost_size`] is one.
#[derive(Clone)]
pub enum Charge {
    Fixed(u64),
    /// Charged before the body runs.
    Arguments(PriceOfArguments),
    /// The same, where finding the price is itself work.
    Metered(MeteredPrice),
    /// Charged after it, from the arguments and the result.
    Result(PriceOfResult),
}

impl Charge {
    pub fn of_arguments(price: impl Fn(&[Value<'_>]) -> u64 + Send + Sync + 'static) -> Self {
        Self::Arguments(Arc::new(price))
    }

    pub fn of_result(
        price: impl Fn(&[Value<'_>], Value<'_>) -> u64 + Send + Sync + 'static,
    ) -> Self {
        Self::Result(Arc::new(price))
    }
}

/// The run-time charge and the static estimate. Both are one by default.
#[derive(Clone)]
pub struct Cost {
    pub charge: Charge,
    pub estimator: Option<Estimator>,
    /// Kubernetes prices its functions by name, so the charge holds also when checking left the
    /// overload open. Any other open call costs one.
    pub by_name: bool,
}

impl Default for Cost {
    fn default() -> Self {
        Self { charge: Charge::Fixed(1), estimator: None, by_name: false }
    }
}

impl Cost {
    pub fn new(
        charge: Charge,
        estimate: impl Fn(&[Operand<'_>]) -> Estimate + Send + Sync + 'static,
    ) -> Self {
        Self { charge, estimator: Some(Arc::new(estimate)), by_name: false }
    }

    #[must_use]
    pub fn by_name(self) -> Self {
        Self { by_name: true, ..self }
    }
}

/// An expression, and another that equals it.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub expression: &'static str,
    pub result: &'static str,
}

/// One overload of a function or an operator.
///
/// One with no body is only declared: the planner runs `&&`, `||`, `?:`, `==`, `!=`, indexing, `or`,
/// `orValue` and the helpers of macros itself.
#[derive(Clone)]
pub struct Overload {
    pub signature: Signature,
    pub cost: Cost,
    /// Where it differs from its library's.
    pub availability: Option<Availability>,
    pub doc: std::borrow::Cow<'static, str>,
    pub example: Option<Example>,
    pub(crate) body: Option<Body>,
    pub(crate) prepare: Option<(usize, Prepare)>,
    pub(crate) specialiser: Option<Specialiser>,
    pub(crate) conversion: bool,
    pub(crate) guarded: bool,
    pub(crate) pure: bool,
}

impl Overload {
    /// `function(params)`, or an operator.
    pub fn global(function: &str, id: &str, params: impl Into<Vec<Type>>, result: Type) -> Self {
        let signature = Signature {
            function: function.into(),
            id: id.into(),
            member: false,
            params: params.into(),
            result,
            estimator: None,
            is_estimated_by_name: false,
        };
        Self {
            signature,
            cost: Cost::default(),
            availability: None,
            doc: "".into(),
            example: None,
            body: None,
            prepare: None,
            specialiser: None,
            conversion: false,
            guarded: true,
            pure: true,
        }
    }

    /// `params[0].function(params[1..])`.
    pub fn member(function: &str, id: &str, params: impl Into<Vec<Type>>, result: Type) -> Self {
        let mut overload = Self::global(function, id, params, result);
        overload.signature.member = true;
        overload
    }

    #[must_use]
    pub fn run(
        self,
        run: impl for<'c, 'a> Fn(&mut Call<'c, 'a>) -> Outcome<'a> + Send + Sync + 'static,
    ) -> Self {
        self.body(Arc::new(run))
    }

    #[must_use]
    pub fn body(self, body: Body) -> Self {
        Self { body: Some(body), ..self }
    }

    /// The body takes arguments of any type and words its own errors, like a singleton binding in
    /// cel-go. If a function's first overload is unguarded, it serves every open call.
    #[must_use]
    pub fn unguarded(self) -> Self {
        Self { guarded: false, ..self }
    }

    /// The result depends on more than the arguments, so a call is never made ahead of time.
    #[must_use]
    pub fn impure(self) -> Self {
        Self { pure: false, ..self }
    }

    /// When argument `index` is a constant string, `prepare` makes an unguarded body for it at plan
    /// time. That body still gets every argument. An error fails the planning.
    #[must_use]
    pub fn prepare(
        self,
        index: usize,
        prepare: impl Fn(&str) -> Result<Body, String> + Send + Sync + 'static,
    ) -> Self {
        Self { prepare: Some((index, Arc::new(prepare))), ..self }
    }

    /// Gives an optimised plan a faster form of a call, with the same result and charge.
    #[must_use]
    pub fn specialise(
        self,
        specialise: impl Fn(PlannedCall<'_>) -> Specialised + Send + Sync + 'static,
    ) -> Self {
        Self { specialiser: Some(Arc::new(specialise)), ..self }
    }

    /// cel-go runs a conversion of a constant when it plans: at no cost, and its error is the planner's.
    #[must_use]
    pub fn conversion(self) -> Self {
        Self { conversion: true, ..self }
    }

    #[must_use]
    pub fn cost(self, cost: impl Into<Cost>) -> Self {
        Self { cost: cost.into(), ..self }
    }

    #[must_use]
    pub fn available(self, availability: Availability) -> Self {
        Self { availability: Some(availability), ..self }
    }

    /// One line of help.
    #[must_use]
    pub fn doc(self, doc: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    #[must_use]
    pub fn example(self, expression: &'static str, result: &'static str) -> Self {
        Self { example: Some(Example { expression, result }), ..self }
    }

    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }

    #[inline]
    pub(crate) fn admits(&self, args: &[Value<'_>]) -> bool {
        let params = &self.signature.params;
        params.len() == args.len() && params.iter().zip(args).all(|(param, &arg)| param.admits(arg))
    }
}
