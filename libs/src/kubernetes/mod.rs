//! The libraries of k8s.io/apiserver, one file each.

pub(crate) mod authorizer;
pub(crate) mod cidr;
pub(crate) mod format;
pub(crate) mod ip;
pub(crate) mod lists;
mod opaque;
pub(crate) mod quantity;
pub(crate) mod regex;
mod semver;
pub(crate) mod url;

use kcel_runtime::Library;
use kcel_value::Release;

pub(crate) use opaque::string;

/// They behave as in `release`.
pub(crate) fn libraries(release: Release, extensions: bool) -> [Library; 9] {
    [
        regex::library(release),
        lists::library(),
        url::library(release),
        authorizer::library(),
        quantity::library(release),
        ip::library(),
        cidr::library(release),
        format::library(release, extensions),
        semver::library(),
    ]
}
