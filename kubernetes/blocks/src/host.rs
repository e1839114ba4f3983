//! The functions of the program that kcel is part of.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};

use kcel_runtime::{Environment, Overload};
use kcel_value::Release;

/// Expressions have them wherever they have the additions. A clone is cheap.
#[derive(Clone, Default)]
pub struct HostFunctions(Option<Arc<Functions>>);

struct Functions {
    overloads: Vec<Overload>,
    /// By release, and whether it is for new rules.
    built: Mutex<Vec<((Release, bool), Environment)>>,
}

impl HostFunctions {
    pub const NONE: &Self = &Self(None);

    pub fn add(&mut self, overload: Overload) {
        let earlier = self.0.iter().flat_map(|functions| functions.overloads.iter().cloned());
        let overloads = earlier.chain([overload]).collect();
        self.0 = Some(Arc::new(Functions { overloads, built: Mutex::default() }));
    }

    /// The language of `release`: that of its stored rules, or the one that it accepts in new ones.
    pub fn environment(&self, release: Release, extensions: bool, is_new: bool) -> Environment {
        let libraries = || match is_new {
            true => kcel_libs::environment_for_new_rules(release, extensions),
            false => kcel_libs::environment(release, extensions),
        };
        let Some(functions) = self.0.as_ref().filter(|_| extensions) else { return libraries() };
        let mut built = functions.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, environment)) = built.iter().find(|(key, _)| *key == (release, is_new)) {
            return environment.clone();
        }
        let mut environment = libraries();
        functions.overloads.iter().for_each(|overload| environment.add_overload(overload.clone()));
        built.push(((release, is_new), environment.clone()));
        environment
    }
}

// They are only ever called, so what holds them stays as safe to unwind past as without them.
impl UnwindSafe for HostFunctions {}
impl RefUnwindSafe for HostFunctions {}

impl fmt::Debug for HostFunctions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let overloads = self.0.iter().flat_map(|functions| &functions.overloads);
        f.debug_list().entries(overloads.map(|overload| &overload.signature.function)).finish()
    }
}
