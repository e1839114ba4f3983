//! Fields that the server's Go code fills in before policies run, and that a manifest may lack.

use std::collections::HashSet;

use kcel_status::{Path, Segment};
use kcel_value::Value;

/// The step to every item of a list.
const ITEMS: &str = "[]";

/// Kinds, and the dotted paths that they share. No kind stands for all, custom ones included.
const FIELDS: [(&[&str], &[&str]); 14] = [
    (&[], &["metadata.uid", "metadata.creationTimestamp", "metadata.generation"]),
    (&["Deployment", "ReplicaSet", "StatefulSet", "ReplicationController"], &["spec.replicas"]),
    (&["Deployment", "DaemonSet", "StatefulSet"], &["spec.revisionHistoryLimit"]),
    (&["Deployment"], &["spec.strategy", "spec.strategy.type", "spec.progressDeadlineSeconds"]),
    (&["DaemonSet", "StatefulSet"], &["spec.updateStrategy", "spec.updateStrategy.type"]),
    (&["StatefulSet"], &["spec.podManagementPolicy", "spec.persistentVolumeClaimRetentionPolicy"]),
    (
        &["Job"],
        &[
            "spec.backoffLimit",
            "spec.parallelism",
            "spec.completionMode",
            "spec.suspend",
            "spec.selector",
        ],
    ),
    (
        &["CronJob"],
        &[
            "spec.concurrencyPolicy",
            "spec.suspend",
            "spec.successfulJobsHistoryLimit",
            "spec.failedJobsHistoryLimit",
        ],
    ),
    (
        &["Pod"],
        &[
            "spec.enableServiceLinks",
            "spec.serviceAccountName",
            "spec.priority",
            "spec.tolerations",
            "status",
        ],
    ),
    (
        &["Service"],
        &[
            "spec.type",
            "spec.sessionAffinity",
            "spec.clusterIP",
            "spec.ports.[].protocol",
            "spec.ports.[].targetPort",
        ],
    ),
    (&["Secret"], &["type"]),
    (&["PersistentVolumeClaim"], &["spec.volumeMode", "spec.storageClassName"]),
    (&["NetworkPolicy"], &["spec.policyTypes"]),
    (&["Namespace"], &["metadata.labels", "spec"]),
];

/// Kinds, and where their Pod's spec is.
const POD_SPECS: [(&[&str], &str); 3] = [
    (&["Pod"], "spec"),
    (
        &["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController"],
        "spec.template.spec",
    ),
    (&["CronJob"], "spec.jobTemplate.spec.template.spec"),
];
const POD_FIELDS: [&str; 5] = [
    "restartPolicy",
    "dnsPolicy",
    "schedulerName",
    "securityContext",
    "terminationGracePeriodSeconds",
];
const CONTAINER_FIELDS: [&str; 5] = [
    "imagePullPolicy",
    "resources",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "ports.[].protocol",
];
const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const PROBE_FIELDS: [&str; 4] =
    ["timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];

#[derive(Debug)]
pub(crate) struct Defaulted {
    kinds: &'static [&'static str],
    steps: Vec<&'static str>,
}

/// The fields whose every step is among `words`.
pub(crate) fn named_by(words: &HashSet<&str>) -> Vec<Defaulted> {
    let mut found = Vec::new();
    let mut consider = |kinds, parts: &[&'static str]| {
        let steps = parts.iter().flat_map(|part| part.split('.'));
        if steps.clone().all(|step| step == ITEMS || words.contains(step)) {
            found.push(Defaulted { kinds, steps: steps.collect() });
        }
    };
    for (kinds, paths) in FIELDS {
        paths.iter().for_each(|path| consider(kinds, &[path]));
    }
    for (kinds, spec) in POD_SPECS {
        POD_FIELDS.iter().for_each(|field| consider(kinds, &[spec, field]));
        for containers in ["containers.[]", "initContainers.[]"] {
            CONTAINER_FIELDS.iter().for_each(|field| consider(kinds, &[spec, containers, field]));
            for probe in PROBES {
                PROBE_FIELDS
                    .iter()
                    .for_each(|field| consider(kinds, &[spec, containers, probe, field]));
            }
        }
    }
    found
}

impl Defaulted {
    /// The first place at which `object` lacks it. `built_in` is the kind, unless it is custom.
    pub fn missing_in(&self, object: Value<'_>, built_in: Option<&str>) -> Option<Path> {
        let applies =
            self.kinds.is_empty() || built_in.is_some_and(|kind| self.kinds.contains(&kind));
        Some(applies.then(|| missing(object, &self.steps))??.into_iter().rev().collect())
    }
}

/// The path, last step first.
fn missing(value: Value<'_>, steps: &[&str]) -> Option<Vec<Segment>> {
    let (mut path, step) = match steps {
        [] => return None,
        [ITEMS, rest @ ..] => value
            .as_items()?
            .iter()
            .enumerate()
            .find_map(|(index, &item)| Some((missing(item, rest)?, Segment::Index(index))))?,
        [last] => {
            // Only a field that some expression selects here has a slot.
            value.as_object()?.layout.slot(last)?;
            value.field(last).is_none().then(|| (Vec::new(), Segment::Field((*last).to_owned())))?
        }
        [field, rest @ ..] => {
            (missing(value.field(field)?, rest)?, Segment::Field((*field).to_owned()))
        }
    };
    path.push(step);
    Some(path)
}
