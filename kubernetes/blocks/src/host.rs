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
    built: Mutex<Vec<((Release, Usage), Environment)>>,
}

/// What a server has an environment for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    StoredRules,
    StoredPolicies,
    /// Rules and policies that it is asked to accept.
    NewExpressions,
}

impl HostFunctions {
    pub const NONE: &Self = &Self(None);

    pub fn add(&mut self, overload: Overload) {
        let earlier = self.0.iter().flat_map(|functions| functions.overloads.iter().cloned());
        let overloads = earlier.chain([overload]).collect();
        self.0 = Some(Arc::new(Functions { overloads, built: Mutex::default() }));
    }

    /// Why each function that collides with another is refused.
    pub fn collisions(&self, release: Release) -> Vec<String> {
        let Some(functions) = &self.0 else { return Vec::new() };
        let mut environment = kcel_libs::environment(release, true);
        let add = |overload: &Overload| {
            let collision = kcel_libs::collision(&environment, &overload.signature);
            environment.add_overload(overload.clone());
            collision
        };
        functions.overloads.iter().filter_map(add).collect()
    }

    /// The language of `release`.
    pub fn environment(&self, release: Release, extensions: bool, usage: Usage) -> Environment {
        let libraries = || match usage {
            Usage::StoredRules => kcel_libs::environment(release, extensions),
            Usage::StoredPolicies => kcel_libs::environment_for_policies(release, extensions),
            Usage::NewExpressions => kcel_libs::environment_for_new_rules(release, extensions),
        };
        let Some(functions) = self.0.as_ref().filter(|_| extensions) else { return libraries() };
        let mut built = functions.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, environment)) = built.iter().find(|(key, _)| *key == (release, usage)) {
            return environment.clone();
        }
        let mut environment = libraries();
        functions.overloads.iter().for_each(|overload| environment.add_overload(overload.clone()));
        built.push(((release, usage), environment.clone()));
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
