//! Every function of the language: CEL's standard ones, Kubernetes', and kcel's additions.

mod additions;
pub mod authorization;
mod collision;
pub mod cost;
mod cron;
mod ext;
mod kubernetes;
pub mod literal;
pub mod names;
mod standard;
mod text;
mod trace;
pub mod well_known;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use kcel_checker::{EstimatorVersion, Options};
use kcel_formats::{path, semver, x509};
use kcel_runtime::{Availability, Environment, InterpreterVersion, Library};
use kcel_value::Release;

pub use collision::collision;
pub use ext::macros::bindings;
pub use kcel_formats::{go, labels, net, quantity, re2, strfmt, wire};
pub use kubernetes::quantity::QUANTITY_TYPE;
pub use standard::time::within_calendar;
pub use text::json;
pub use trace::{Trace, Tracer};

/// The language as a server of this release evaluates it, with or without kcel's additions.
///
/// It is built once; later calls give a cheap clone.
pub fn environment(release: Release, extensions: bool) -> Environment {
    Target { server: release, libraries: release, extensions, has_strict_cost: true }.environment()
}

/// The language that a server of this release accepts in new rules: its own behaviour, but only
/// the libraries of the release before.
pub fn environment_for_new_rules(release: Release, extensions: bool) -> Environment {
    Target { server: release, libraries: release.previous(), extensions, has_strict_cost: true }
        .environment()
}

/// As [`environment`], for policies. Before 1.32 they pay no more for Kubernetes' own functions than
/// for any call.
pub fn environment_for_policies(release: Release, extensions: bool) -> Environment {
    let has_strict_cost = release >= Release::v1(32);
    Target { server: release, libraries: release, extensions, has_strict_cost }.environment()
}

/// Every library as a server of this release has it, also those that it lacks.
pub fn libraries(release: Release) -> Vec<Library> {
    Target { server: release, libraries: release, extensions: true, has_strict_cost: true }
        .libraries()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    /// Decides how functions behave.
    server: Release,
    /// Decides which of them there are.
    libraries: Release,
    extensions: bool,
    /// Whether Kubernetes' `CostEstimator` prices the calls that it knows.
    has_strict_cost: bool,
}

impl Target {
    /// Each library states the release that brought it. Overloads of one name are tried in this
    /// order, which is the server's.
    fn libraries(self) -> Vec<Library> {
        let server = self.server;
        let mut libraries = vec![
            standard::operators(server),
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
            ext::macros::blocks(),
            ext::macros::quoted_fields(if server < Release::v1(37) {
                Availability::Addition
            } else {
                self.with_cel_go_of(37)
            }),
            ext::math::library(),
            ext::encoders::library(),
            ext::regex::library(),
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
            estimator: match self.server.minor() {
                ..33 => EstimatorVersion::Legacy,
                33..38 => EstimatorVersion::Tracking,
                38.. => EstimatorVersion::Model,
            },
            needs_escaped_fields: self.libraries < Release::v1(31),
            omits_empty_container: self.server >= Release::v1(38),
            unifies_type_values: self.server >= Release::v1(38),
            macro_variables_shadow: self.server >= Release::v1(37),
            widens_to_nullable: false,
        };
        environment.interpreter = match self.server.minor() {
            ..37 => InterpreterVersion::V0_26,
            37 => InterpreterVersion::V0_29,
            38.. => InterpreterVersion::V0_33,
        };
        if self.server < Release::v1(33) {
            environment.syntax |= kcel_parser::Syntax::LONE_SURROGATES;
        }
        if self.extensions {
            for namespace in additions::YIELDING_NAMESPACES {
                environment.declarations.add_yielding_namespace(namespace);
            }
        }
        let mut libraries = self.libraries();
        if self.libraries >= Release::v1(37) {
            // Its second version is declared last.
            libraries.sort_by_key(|library| library.name == kubernetes::lists::NAME);
        }
        for mut library in libraries {
            if !self.has_strict_cost && library.availability != Availability::Addition {
                library.drop_prices_by_name();
            }
            environment.add_library(library, self.libraries, self.extensions);
        }
        well_known::declare(&mut environment);
        environment
    }
}
