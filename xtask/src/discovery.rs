//! What a server says that it serves.

use anyhow::Result;
use kcel_apiserver::ApiServer;
use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Resource {
    /// The plural, or `plural/subresource`.
    pub name: String,
    pub kind: String,
    pub namespaced: bool,
}

/// The group and version in an `apiVersion`.
pub fn split(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

pub fn path(api_version: &str) -> String {
    let root = if api_version.contains('/') { "apis" } else { "api" };
    format!("/{root}/{api_version}")
}

/// Every `apiVersion` served, sorted.
pub fn api_versions(server: &ApiServer) -> Result<Vec<String>> {
    let listing = kcel_apiserver::output(server.kubectl().arg("api-versions"))?;
    Ok(listing.lines().map(str::to_owned).collect())
}

/// The resources and subresources of an `apiVersion`; none if it is not served.
pub fn resources(server: &ApiServer, api_version: &str) -> Result<Vec<Resource>> {
    let reply = server.request("GET", &path(api_version), None)?;
    if reply.status == 404 {
        return Ok(Vec::new());
    }
    Ok(Vec::deserialize(&reply.into_success()?["resources"])?)
}
