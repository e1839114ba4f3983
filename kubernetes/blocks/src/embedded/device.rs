//! The environment of a device selector, and the sizes by which its cost is estimated.

use kcel_checker::{Bounds, SizeHints};
use kcel_libs::QUANTITY_TYPE;
use kcel_runtime::Environment;
use kcel_status::FeatureGate;
use kcel_value::{Release, Type};

pub(super) const MAX_COST: u64 = 1_000_000;

const MAX_DOMAIN: u64 = 63;
const MAX_NAME: u64 = 32;
const MAX_ENTRIES: u64 = 32;
const MAX_ATTRIBUTE: u64 = 64;

pub(super) fn environment(mut libraries: Environment, release: Release) -> Environment {
    let by_domain_and_name = |value| Type::map(Type::String, Type::map(Type::String, value));
    let mut fields = vec![
        ("driver", Type::String),
        ("attributes", by_domain_and_name(Type::Any)),
        ("capacity", by_domain_and_name(QUANTITY_TYPE)),
    ];
    if FeatureGate::named("DRAConsumableCapacity").is_some_and(|gate| gate.is_on(release)) {
        fields.push(("allowMultipleAllocations", Type::Bool));
    }
    libraries.add_library(kcel_libs::bindings(), release, true);
    libraries.with_variable("device", Type::object("kubernetes.DRADevice", fields))
}

pub(super) struct Sizes;

impl SizeHints for Sizes {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        // `sizeEstimator` follows a selected field only to an attribute, and an index anywhere.
        Some(Bounds::up_to(match path.strip_prefix(&["device"])? {
            [] => 0,
            ["driver"] => MAX_DOMAIN,
            ["allowMultipleAllocations"] => 1,
            [_] | [_, "@values" | "@items"] => MAX_ENTRIES,
            [_, "@keys"] => MAX_DOMAIN,
            [_, "@values" | "@items", "@keys"] => MAX_NAME,
            ["attributes", "@values" | "@items", _] => MAX_ATTRIBUTE,
            ["capacity", "@values" | "@items", "@values" | "@items"] => 0,
            _ => return None,
        }))
    }
}
