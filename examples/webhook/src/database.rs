//! The custom resource of the examples.

use std::collections::BTreeMap;

use kube::{CustomResource, KubeSchema};
use serde::{Deserialize, Serialize};

#[derive(CustomResource, KubeSchema, Clone, Debug, Default, Deserialize, Serialize)]
#[kube(group = "example.com", version = "v1", kind = "Database", namespaced)]
#[kube(status = "DatabaseStatus")]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSpec {
    #[x_kube(validation = ("self % 2 == 1", "must be odd, for a quorum"))]
    pub replicas: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_class: Option<String>,
    /// The user who answers for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

#[derive(KubeSchema, Clone, Debug, Default, Deserialize, Serialize)]
pub struct DatabaseStatus {
    /// For each controller, the fields that it reports.
    #[serde(default)]
    pub reports: BTreeMap<String, BTreeMap<String, String>>,
}
