//! Calls of library functions.

use std::ptr;
use std::sync::Arc;

use kcel_value::{Kind, Opaque, Type, Value, work};

use super::{Block, Node, Operand};
use crate::{Body, Call, Charge, Context, Outcome, Overload, body};

pub enum Dispatch {
    Unguarded(Body),
    /// The first of these that admits the arguments.
    Guarded(Box<[Arc<Overload>]>),
    /// The only overload, if its arguments are known by their kinds and classes alone.
    Simple(Box<[Guard]>, Body),
}

/// What an argument must be: a kind, and for an opaque value the name of its class.
pub struct Guard(Kind, &'static str);

impl Guard {
    fn of(param: &Type) -> Option<Self> {
        Some(match param {
            Type::Opaque(name) => Self(Kind::Opaque, name),
            Type::String => Self(Kind::String, ""),
            Type::Int => Self(Kind::Int, ""),
            _ => return None,
        })
    }

    #[inline(always)]
    fn admits(&self, arg: Value<'_>) -> bool {
        let is_of_class =
            |it: &Opaque<'_>| ptr::eq(it.class.name, self.1) || it.class.name == self.1;
        arg.kind() == self.0 && arg.as_opaque().is_none_or(is_of_class)
    }
}

impl Dispatch {
    pub fn among(overloads: Box<[Arc<Overload>]>) -> Self {
        if let [only] = &*overloads
            && let Some(guards) = only.signature.params.iter().map(Guard::of).collect()
            && let Some(body) = &only.body
        {
            return Self::Simple(guards, body.clone());
        }
        Self::Guarded(overloads)
    }

    /// Tries `first` before the rest, since an unguarded body would take their calls too.
    pub fn after(self, first: Vec<Arc<Overload>>) -> Self {
        match self {
            _ if first.is_empty() => self,
            Self::Guarded(rest) => Self::Guarded(first.into_iter().chain(rest).collect()),
            Self::Unguarded(rest) | Self::Simple(_, rest) => Self::Unguarded(body(move |call| {
                let found = first.iter().find(|overload| overload.admits(call.args));
                found.and_then(|overload| overload.body.as_ref()).unwrap_or(&rest)(call)
            })),
        }
    }
}

/// A function as one call site sees it. A fixed charge is paid in advance, not here.
pub struct Callee {
    pub function: Box<str>,
    pub dispatch: Dispatch,
    pub charge: Charge,
}

impl Callee {
    pub fn fixed_cost(&self) -> u64 {
        if let Charge::Fixed(cost) = self.charge { cost } else { 0 }
    }

    /// An invalid argument stands for an error: the call is charged, and fails with it.
    #[inline(never)]
    pub fn invoke<'a>(&'a self, cx: &mut Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
        self.invoke_in_place(cx, args)
    }

    /// Where the number of arguments is known, the loops over them vanish.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke_in_place<'a>(&'a self, cx: &mut Context<'a>, args: &[Value<'a>]) -> Outcome<'a> {
        match &self.charge {
            Charge::Arguments(price) => cx.charge(price(args))?,
            Charge::Metered(price) => {
                let price = cx.metered(|meter| price(args, meter))?;
                cx.charge(price)?;
            }
            Charge::Fixed(_) | Charge::Result(_) => {}
        }
        // Many functions read a whole string at a fixed price, and on `dyn` nearly all do.
        cx.work(args.iter().map(|&arg| work::of_text(arg)).sum())?;
        let outcome = match args.iter().find_map(|arg| arg.as_invalid()) {
            Some(message) => Err(cx.fail_with(message)),
            None => self.run(&mut Call { args, cx }),
        };
        if let Charge::Result(price) = &self.charge {
            let result = outcome.or_else(|failed| cx.catch(failed).map(Value::invalid))?;
            cx.charge(price(args, result))?;
        }
        // A function may hand back a wrongly typed item of its argument.
        cx.read(outcome?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<'a>(&'a self, call: &mut Call<'_, 'a>) -> Outcome<'a> {
        let body = match &self.dispatch {
            Dispatch::Unguarded(body) => Some(body),
            Dispatch::Simple(guards, body) => {
                let admits = |(at, &arg)| guards.get(at).is_some_and(|it: &Guard| it.admits(arg));
                call.args.iter().enumerate().all(admits).then_some(body)
            }
            Dispatch::Guarded(overloads) => overloads
                .iter()
                .find(|overload| overload.admits(call.args))
                .and_then(|found| found.body.as_ref()),
        };
        match body {
            Some(body) => body(call),
            None => Err(call.mismatch(&self.function)),
        }
    }
}

/// A call that evaluates all its arguments even if one fails, as cel-go's unary and binary calls do.
pub struct Eager<const N: usize> {
    pub args: [Operand; N],
    pub callee: Callee,
}

impl<const N: usize> Node for Eager<N> {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let mut args = [Value::ABSENT; N];
        for (value, operand) in args.iter_mut().zip(&self.args) {
            *value = operand.evaluate_or_invalid(cx)?;
        }
        self.callee.invoke_in_place(cx, &args)
    }
}

/// What cel-go does with a call when one of its arguments fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnError {
    /// It evaluates the others, and charges for the call.
    Continue,
    /// It evaluates no more, and charges only if that was the last.
    Stop,
    /// It evaluates no more, and never charges.
    Abandon,
}

/// A call that stops at the first argument that fails.
pub struct Variadic {
    /// Their costs are paid in advance.
    pub args: Box<[Block]>,
    pub callee: Callee,
    pub charges_last_error: bool,
}

impl Node for Variadic {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let mut few = [Value::ABSENT; 4];
        let values = match few.get_mut(..self.args.len()) {
            Some(values) => values,
            None => cx.arena().bump().alloc_slice_fill_copy(self.args.len(), Value::ABSENT),
        };
        let mut args = self.args.iter();
        for value in values.iter_mut() {
            let Some(arg) = args.next() else { break };
            *value = match arg.operand.evaluate(cx) {
                Ok(value) => value,
                Err(failed) if args.len() == 0 && self.charges_last_error => {
                    Value::invalid(cx.catch(failed)?)
                }
                Err(failed) => {
                    cx.refund(args.map(|arg| arg.cost).sum::<u64>() + self.callee.fixed_cost());
                    return Err(failed);
                }
            };
        }
        self.callee.invoke(cx, values)
    }
}
