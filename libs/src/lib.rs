//! Every function of the language: CEL's standard ones, Kubernetes', and kcel's additions.

mod additions;
pub mod authorization;
pub mod cost;
mod cron;
mod ext;
mod kubernetes;
pub mod literal;
pub mod names;
mod standard;
mod text;
mod trace;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use kcel_checker::Options;
use kcel_formats::{path, semver, x509};
use kcel_runtime::{Availability, Environment, Library};
use kcel_value::Release;

pub use ext::macros::bindings;
pub use kcel_formats::{go, labels, net, quantity, re2, strfmt};
pub use kubernetes::quantity::QUANTITY_TYPE;
pub use text::json;
pub use trace::{Trace, Tracer};

/// The language as a server of this release evaluates it, with or without kcel's additions.
///
/// It is built once; later calls give a cheap clone.
pub fn environment(release: Release, extensions: bool) -> Environment {
    Target { server: release, libraries: release, extensions }.environment()
}

/// The language that a server of this release accepts in new rules: its own behaviour, but only
/// the libraries of the release before.
pub fn environment_for_new_rules(release: Release, extensions: bool) -> Environment {
    Target { server: release, libraries: release.previous(), extensions }.environment()
}

/// Every library as a server of this release has it, also those that it lacks.
pub fn libraries(release: Release) -> Vec<Library> {
    Target { server: release, libraries: release, extensions: true }.libraries()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    /// Decides how functions behave.
    server: Release,
    /// Decides which of them there are.
    libraries: Release,
    extensions: bool,
}

impl Target {
    /// Each library states the release that brought it. Overloads of one name are tried in this
    /// order, which is the server's.
    fn libraries(self) -> Vec<Library> {
        let server = self.server;
        let mut libraries = vec![
            standard::operators(),
            standard::conversions(server),
            standard::functions(server),
            standard::time::library(),
        ];
        libraries.extend(kubernetes::libraries(server, self.extensions));
        libraries.extend([
            ext::optionals::library(self.with_cel_go_of(33)),
            ext::strings::library(server),
            ext::sets::library(),
            ext::macros::two_variable(),
            ext::lists::library(server),
            ext::macros::bindings(),
            ext::macros::quoted_fields(if server < Release::v1(37) {
                Availability::Addition
            } else {
                self.with_cel_go_of(37)
            }),
            ext::math::library(),
            ext::encoders::library(),
        ]);
        libraries.extend(additions::libraries(server));
        libraries
    }

    /// For what came unannounced with a newer cel-go: new rules can use it in the same release.
    fn with_cel_go_of(self, minor: u16) -> Availability {
        let first = Release::v1(minor);
        Availability::Since(if self.server < first { first } else { first.min(self.libraries) })
    }

    fn environment(self) -> Environment {
        static BUILT: Mutex<BTreeMap<Target, Environment>> = Mutex::new(BTreeMap::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        built.entry(self).or_insert_with(|| self.build()).clone()
    }

    fn build(self) -> Environment {
        let mut environment = Environment::default();
        environment.declarations.options = Options {
            cross_type_numeric_comparisons: true,
            homogeneous_literals: true,
            legacy_estimates: self.server < Release::v1(33),
            macro_variables_shadow: self.server >= Release::v1(37),
        };
        if self.extensions {
            for namespace in additions::YIELDING_NAMESPACES {
                environment.declarations.add_yielding_namespace(namespace);
            }
        }
        for library in self.libraries() {
            environment.add_library(library, self.libraries, self.extensions);
        }
        environment
    }
}
