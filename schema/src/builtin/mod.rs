//! The kinds that Kubernetes has built in, from its published OpenAPI schemas.

mod adapt;
mod embedded;
mod leaves;
mod openapi;
mod structs;

use kcel_value::Release;

use crate::catalogue::Catalogue;
use crate::definition::Definition;
use crate::ruleset::apply_built_in;
pub use openapi::{OpenApi, is_openapi};
pub(crate) use structs::Shape;

/// The release that the embedded schemas were taken from.
const SCHEMAS_RELEASE: Release = Release::v1(34);

impl Catalogue {
    /// Adds the embedded kinds and those of a cluster's own documents, which go first. An embedded
    /// kind is read only when it is used. `with_rules` applies the built-in rule sets to them.
    pub fn add_built_in(&mut self, published: OpenApi, with_rules: bool) {
        let (release, mut published) = (self.release(), published.kinds);
        let finish = move |mut definition: Definition| {
            if with_rules {
                apply_built_in(&mut definition, release);
            }
            definition
        };
        for (group, kind) in embedded::kinds() {
            let given = published.remove(&(group.to_owned(), kind.to_owned()));
            self.add_deferred(group, kind, move || {
                finish(with_embedded(given.as_ref(), group, kind, release))
            });
        }
        for ((group, kind), definition) in published {
            self.add_deferred(&group, &kind, move || finish(definition.clone()));
        }
    }
}

/// `given`, and the embedded versions that it lacks.
fn with_embedded(
    given: Option<&Definition>,
    group: &str,
    kind: &str,
    release: Release,
) -> Definition {
    let mut embedded = embedded::definition(group, kind);
    embedded.versions.iter_mut().for_each(|version| version.outdated = release > SCHEMAS_RELEASE);
    let Some(mut definition) = given.cloned() else { return embedded };
    embedded
        .versions
        .retain(|version| definition.versions.iter().all(|own| own.name != version.name));
    definition.versions.extend(embedded.versions);
    definition
}
