//! The libraries that kcel adds to Kubernetes', one file each.

mod diff;
mod duplicates;
pub(crate) mod formats;
mod items;
mod paths;
mod sets;

use kcel_runtime::Library;

pub(crate) fn libraries() -> [Library; 5] {
    [formats::library(), paths::library(), sets::library(), duplicates::library(), diff::library()]
}
