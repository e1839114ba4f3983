//! The libraries that kcel adds to Kubernetes', one file each.

mod addresses;
mod certificates;
mod diff;
mod duplicates;
pub(crate) mod formats;
mod items;
mod json;
mod paths;
mod quantities;
mod reading;
mod selectors;
mod sets;
mod urls;

use kcel_runtime::Library;
use kcel_value::Release;

/// Those in which a function has the name of a member function. A variable may have such a name too.
pub(crate) const YIELDING_NAMESPACES: [&str; 5] =
    ["json", "labelSelector", "path", "quantity", "url"];

pub(crate) fn libraries(release: Release) -> Vec<Library> {
    vec![
        formats::library(),
        paths::library(),
        sets::library(),
        duplicates::library(),
        diff::library(),
        selectors::library(release),
        addresses::library(),
        urls::library(release),
        quantities::library(),
        json::library(),
        certificates::library(),
    ]
}
