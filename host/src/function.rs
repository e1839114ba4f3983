//! An overload from a closure, whose Rust types give its signature.

use kcel_runtime::Overload;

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
                    self($($argument::read(call.arg($index)).ok_or_else(|| call.no_such_overload())?),*).write(call)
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
