//! A custom resource whose status several controllers write.

use std::collections::BTreeMap;

use kube::{CustomResource, KubeSchema};
use serde::{Deserialize, Serialize};

#[derive(CustomResource, KubeSchema, Clone, Debug, Deserialize, Serialize)]
#[kube(group = "example.com", version = "v1", kind = "Database", namespaced)]
#[kube(status = "DatabaseStatus")]
pub struct DatabaseSpec {
    #[x_kube(validation = ("self % 2 == 1", "must be odd, for a quorum"))]
    pub replicas: i32,
}

#[derive(KubeSchema, Clone, Debug, Default, Deserialize, Serialize)]
pub struct DatabaseStatus {
    /// For each controller, the fields that it reports.
    #[serde(default)]
    pub reports: BTreeMap<String, BTreeMap<String, String>>,
}
