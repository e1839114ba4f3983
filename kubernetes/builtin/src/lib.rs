//! Internal to kcel: the kinds that Kubernetes has built in. Their schemas are generated from its
//! OpenAPI documents, and their validation and defaults are the rule sets in `rules/`. Those in
//! `plugins/` stand for Pod Security admission.

mod adapt;
mod availability;
mod embedded;
mod openapi;
mod rule_sets;

use std::sync::Arc;

use kcel_rules::{Catalogue, Definition};

use adapt::Types;
pub use availability::{is_built_in_group, why_not_served};
pub use openapi::{OpenApi, is_openapi};

/// Adds the embedded kinds and those of a cluster's own documents, which go first. An embedded
/// kind is read only when it is used. `with_rules` applies the built-in rule sets to them.
pub fn add_to(catalogue: &mut Catalogue, published: OpenApi, with_rules: bool) {
    catalogue.built_in_definitions = Some(&rule_sets::Index);
    catalogue.lacks_built_in_rules = !with_rules;
    let (release, mut published) = (catalogue.release(), published.kinds);
    let types = Arc::new(Types::of(release));
    let finish = move |mut definition: Definition| {
        if with_rules {
            rule_sets::add_to(&mut definition, release);
        }
        definition
    };
    for (group, kind) in embedded::kinds(release) {
        let (given, types) =
            (published.remove(&(group.to_owned(), kind.to_owned())), types.clone());
        catalogue.add_deferred(group, kind, move || {
            finish(with_embedded(given.as_ref(), embedded::definition(group, kind, &types)))
        });
    }
    for ((group, kind), definition) in published {
        catalogue.add_deferred(&group, &kind, move || finish(definition.clone()));
    }
}

/// `given`, and the embedded versions that it lacks.
fn with_embedded(given: Option<&Definition>, mut embedded: Definition) -> Definition {
    let Some(mut definition) = given.cloned() else { return embedded };
    embedded
        .versions
        .retain(|version| definition.versions.iter().all(|own| own.name != version.name));
    definition.versions.extend(embedded.versions);
    definition
}
