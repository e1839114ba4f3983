//! An overload from a closure, whose Rust types give its signature.

use std::sync::Arc;

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Charge, Cost, Overload};

use crate::convert::{Read, Write};

pub trait Declare<Arguments> {
    fn into_overload(self, name: &str) -> Overload;
}

macro_rules! callable {
    ($($argument:ident $index:literal),*) => {
        impl<F, R, $($argument),*> Declare<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R + Send + Sync + 'static,
            R: Write,
            $($argument: Read,)*
        {
            fn into_overload(self, name: &str) -> Overload {
                let params = vec![$($argument::cel_type()),*];
                Overload::global(name, &format!("{name}{params:?}"), params, R::cel_type()).run(move |call| {
                    self($($argument::read(call.arg($index)).map_err(|unfit| unfit.fail(call))?),*).write(call)
                })
            }
        }
    };
}

callable!();
callable!(A 0);
callable!(A 0, B 1);
callable!(A 0, B 1, C 2);
callable!(A 0, B 1, C 2, D 3);
callable!(A 0, B 1, C 2, D 3, E 4);

/// The most that a [`Declare`] takes.
const MAX_ARGUMENTS: usize = 5;

/// One price for both the run-time charge and the estimate. It works in floats, so that the size
/// of what has no bound cannot overflow it.
pub fn cost_by_size(price: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Cost {
    let charged = Arc::new(move |sizes: &mut dyn Iterator<Item = u64>| {
        let mut known = [0.0; MAX_ARGUMENTS];
        let count = known.iter_mut().zip(sizes).map(|(slot, size)| *slot = size as f64).count();
        price(&known[..count]).ceil() as u64
    });
    let estimated = charged.clone();
    let charge =
        Charge::of_arguments(move |args| charged(&mut args.iter().map(|it| it.cost_size())));
    Cost::new(charge, move |operands| {
        let least = estimated(&mut operands.iter().map(|it| it.size().min));
        Estimate::new(Bounds::new(least, estimated(&mut operands.iter().map(|it| it.size().max))))
    })
}
