//! All of a Deployment of the workload, as a program would hold it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::protocol::Job;

type Texts = BTreeMap<String, String>;

/// Structs whose fields are optional, and left out when they are none, as in k8s-openapi.
macro_rules! objects {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Deserialize, Serialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {$(
            #[serde(skip_serializing_if = "Option::is_none")]
            $field: Option<$type>,
        )*}
    )*};
}

objects! {
    Deployment { api_version: String, kind: String, metadata: Metadata, spec: DeploymentSpec }
    Metadata { name: String, namespace: String, labels: Texts }
    DeploymentSpec { replicas: i32, selector: Selector, template: Template }
    Selector { match_labels: Texts }
    Template { metadata: Metadata, spec: PodSpec }
    PodSpec {
        service_account_name: String, host_network: bool, containers: Vec<Container>,
        volumes: Vec<Volume>
    }
    Container {
        name: String, image: String, image_pull_policy: String, args: Vec<String>, ports: Vec<Port>,
        env: Vec<EnvVar>, resources: Resources, readiness_probe: Probe,
        security_context: SecurityContext, volume_mounts: Vec<VolumeMount>
    }
    Port { name: String, container_port: i32, protocol: String }
    EnvVar { name: String, value: String, value_from: EnvVarSource }
    EnvVarSource { config_map_key_ref: ConfigMapReference }
    ConfigMapReference { name: String, key: String }
    Resources { requests: Texts, limits: Texts }
    Probe { http_get: HttpGet, period_seconds: i32 }
    HttpGet { path: String, port: i32 }
    SecurityContext {
        run_as_non_root: bool, privileged: bool, allow_privilege_escalation: bool,
        capabilities: Capabilities
    }
    Capabilities { drop: Vec<String> }
    VolumeMount { name: String, mount_path: String }
    Volume { name: String, empty_dir: Texts, config_map: ConfigMapReference, host_path: HostPath }
    HostPath { path: String }
}

pub fn deployments(job: &Job) -> Result<Vec<Deployment>> {
    job.objects.iter().map(|object| Ok(serde_json::from_str(object)?)).collect()
}
