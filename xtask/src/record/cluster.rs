//! A server with one set of rules at a time, and objects put straight into its store.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use kcel_apiserver::{Reply, output, wait_for};
use kcel_value::Release;
use serde_json::{Value, json};

use super::generated;
use super::reference::Reference;
use crate::discovery::{self, Resource};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// Mutating admission looks for new schemas every five seconds, and shows no sign of having done so.
const SCHEMA_REFRESH: Duration = Duration::from_secs(7);
const MUTATING_POLICY: &str = "MutatingAdmissionPolicy";

pub struct Cluster {
    pub reference: Reference,
    crds: Vec<Value>,
    /// The keys in etcd of the other rules. No controller is there to finish deleting a Namespace.
    rule_keys: Vec<String>,
    /// A rule has replaced one of the server's own objects, so other rules need a new server.
    spent: bool,
    markers: usize,
    resources: HashMap<String, Vec<Resource>>,
}

/// Where objects of one kind and namespace live.
pub struct Place {
    pub collection: String,
    key_prefix: String,
    /// For a custom resource, the `apiVersion` in which it is stored.
    pub storage_version: Option<String>,
    namespace: Option<String>,
}

pub struct Planted {
    pub path: String,
    key: String,
    /// As the server reads it back.
    pub object: Value,
}

impl Cluster {
    pub fn start(release: Release) -> Result<Self> {
        Self::start_with(release, false)
    }

    fn start_with(release: Release, mutates: bool) -> Result<Self> {
        Ok(Self {
            reference: Reference::start(release, mutates)?,
            crds: Vec::new(),
            rule_keys: Vec::new(),
            spent: false,
            markers: 0,
            resources: HashMap::new(),
        })
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
        headers: &[String],
    ) -> io::Result<Reply> {
        let group = path.strip_prefix("/apis/").and_then(|rest| rest.split('/').next());
        let is_custom = path.starts_with(CRDS)
            || self.crds.iter().any(|crd| group.is_some_and(|group| crd["spec"]["group"] == group));
        self.reference.send(is_custom, (method, path), body, headers)
    }

    fn request(&self, method: &str, path: &str, body: Option<&Value>) -> io::Result<Reply> {
        self.send(method, path, body.map(Value::to_string).as_deref(), &[])
    }

    /// Most releases have mutating policies off, so a server with them is started when the first comes.
    pub fn prepare_for(&mut self, document: &Value) -> Result<()> {
        if !self.reference.mutates && text(&document["kind"]).starts_with(MUTATING_POLICY) {
            *self = Self::start_with(self.reference.release, true)?;
        }
        Ok(())
    }

    pub fn replace_rules(&mut self, files: &[PathBuf]) -> Result<()> {
        let mut documents = Vec::new();
        for file in files {
            documents.extend(self.read(file)?);
        }
        documents.iter().try_for_each(|document| self.prepare_for(document))?;
        // A server that has run policies is slow to find parameters of a new kind, or never does.
        self.spent |=
            self.markers > 0 && documents.iter().any(|it| it["spec"]["paramKind"].is_object());
        self.remove_rules()?;
        // Rule sets are kcel's imitation of what the server does by itself.
        documents.retain(|document| document["apiVersion"] != "kcel/v1");
        // A policy must find its parameters, and they their CRD.
        documents.sort_by_key(|document| match text(&document["kind"]) {
            "CustomResourceDefinition" => 0,
            kind if kind.contains("AdmissionPolicy") => 2,
            _ => 1,
        });
        for document in documents {
            self.create(&document)?;
            if document["kind"] == "CustomResourceDefinition" {
                self.wait_for_crd(&document, true)?;
                self.crds.push(document);
            }
        }
        if self.reference.mutates && !self.crds.is_empty() {
            std::thread::sleep(SCHEMA_REFRESH);
        }
        if self.rule_keys.is_empty() { Ok(()) } else { self.wait_for_policies() }
    }

    fn remove_rules(&mut self) -> Result<()> {
        if self.spent {
            *self = Self::start_with(self.reference.release, self.reference.mutates)?;
        }
        if !self.rule_keys.is_empty() {
            for key in std::mem::take(&mut self.rule_keys) {
                self.reference.server.store(&key, None)?;
            }
            self.wait_for_policies()?;
        }
        for crd in std::mem::take(&mut self.crds) {
            let path = format!("{CRDS}/{}", text(&crd["metadata"]["name"]));
            self.request("DELETE", &path, None)?.into_success()?;
            self.wait_for_crd(&crd, false)?;
            wait_for(&path, || Ok(self.request("GET", &path, None)?.status == 404))?;
        }
        Ok(())
    }

    /// Reads with kubectl, so that a recording owes nothing to kcel's own reader.
    fn read(&self, file: &Path) -> Result<Vec<Value>> {
        let mut kubectl = self.reference.server.kubectl();
        kubectl.args(["patch", "--local", "--type=merge", "--patch={}", "--output=json", "-Rf"]);
        let json = output(kubectl.arg(file))?;
        Ok(serde_json::Deserializer::from_str(&json).into_iter().collect::<Result<_, _>>()?)
    }

    fn create(&mut self, document: &Value) -> Result<()> {
        let Place { collection, key_prefix, .. } = self.locate(document)?;
        let name = text(&document["metadata"]["name"]);
        let mut reply = self.request("POST", &collection, Some(document))?;
        // The server makes some objects itself, such as the namespace `default`.
        if reply.status == 409 {
            self.spent = true;
            reply = self.request("PUT", &format!("{collection}/{name}"), Some(document))?;
        } else if collection != CRDS {
            self.rule_keys.push(format!("{key_prefix}/{name}"));
        }
        reply.into_success()?;
        Ok(())
    }

    fn wait_for_crd(&mut self, crd: &Value, served: bool) -> Result<()> {
        self.resources.clear();
        let (group, plural) = (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["plural"]));
        for version in versions(crd).filter(|version| version["served"] == true) {
            let api_version = format!("{group}/{}", text(&version["name"]));
            wait_for(&format!("{api_version} {plural}"), || {
                let listed = discovery::resources(&self.reference.server, &api_version);
                let path = format!("{}/{plural}", discovery::path(&api_version));
                Ok(listed.is_ok_and(|all| all.iter().any(|each| each.name == plural) == served)
                    && self.reference.send(true, ("GET", &path), None, &[])?.is_success() == served)
            })?;
        }
        Ok(())
    }

    /// The server takes policies in the order written, so once a last one works, all do.
    fn wait_for_policies(&mut self) -> Result<()> {
        let kept = self.rule_keys.len();
        self.markers += 1;
        let name = &format!("kcel-record-marker-{}", self.markers);
        let api_version = "admissionregistration.k8s.io/v1";
        let rule = json!({"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"],
            "resources": ["leases"], "resourceNames": [name], "operations": ["CREATE"]});
        self.create(&json!({"apiVersion": api_version, "kind": "ValidatingAdmissionPolicy",
            "metadata": {"name": name},
            "spec": {"matchConstraints": {"resourceRules": [rule]},
                "validations": [{"expression": "false"}]}}))?;
        self.create(
            &json!({"apiVersion": api_version, "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": name},
            "spec": {"policyName": name, "validationActions": ["Warn"]}}),
        )?;
        let mutates = self.reference.mutates;
        if mutates {
            let api_version = "admissionregistration.k8s.io/v1beta1";
            let expression = "Object{spec: Object.spec{holderIdentity: 'mutated'}}";
            self.create(&json!({"apiVersion": api_version, "kind": MUTATING_POLICY,
                "metadata": {"name": name},
                "spec": {"matchConstraints": {"resourceRules": [rule]}, "reinvocationPolicy": "Never",
                    "mutations": [{"patchType": "ApplyConfiguration",
                        "applyConfiguration": {"expression": expression}}]}}))?;
            self.create(
                &json!({"apiVersion": api_version, "kind": "MutatingAdmissionPolicyBinding",
                "metadata": {"name": name}, "spec": {"policyName": name}}),
            )?;
        }
        let lease = json!({"metadata": {"name": name}});
        let path = "/apis/coordination.k8s.io/v1/namespaces/default/leases?dryRun=All";
        wait_for("the policies to apply", || {
            let reply = self.request("POST", path, Some(&lease))?;
            Ok(reply.warnings.iter().any(|warning| warning.contains(name))
                && reply.body["spec"]["holderIdentity"].is_string() == mutates)
        })?;
        // They match one name, so they can stay.
        self.rule_keys.truncate(kept);
        Ok(())
    }

    pub fn locate(&mut self, object: &Value) -> Result<Place> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        if !self.resources.contains_key(api_version) {
            let served = discovery::resources(&self.reference.server, api_version)?;
            self.resources.insert(api_version.to_owned(), served);
        }
        let resource = (self.resources[api_version].iter())
            .find(|resource| resource.kind == kind && !resource.name.contains('/'))
            .with_context(|| format!("the server has no kind `{kind}` in `{api_version}`"))?;
        let (group, plural) = (discovery::split(api_version).0, &resource.name);
        let crd =
            self.crds.iter().find(|crd| crd["metadata"]["name"] == format!("{plural}.{group}"));
        let stored = crd.and_then(|crd| versions(crd).find(|version| version["storage"] == true));

        let mut collection = discovery::path(api_version);
        let mut key_prefix = format!("/registry/{}", key_segment(group, plural, crd.is_some()));
        let given = object["metadata"]["namespace"].as_str().filter(|name| !name.is_empty());
        let namespace = resource.namespaced.then(|| given.unwrap_or("default").to_owned());
        if let Some(namespace) = &namespace {
            collection += &format!("/namespaces/{}", escaped(namespace));
            key_prefix += &format!("/{namespace}");
        }
        Ok(Place {
            collection: format!("{collection}/{plural}"),
            key_prefix,
            storage_version: stored.map(|version| format!("{group}/{}", text(&version["name"]))),
            namespace,
        })
    }

    /// Stores an object unjudged: a ratcheting case starts from one that today's rules refuse.
    pub fn plant(&self, place: &Place, object: &Value) -> Result<Planted> {
        let name = object["metadata"]["name"].as_str().context("`old` has no name")?;
        let mut stored = object.clone();
        if let Some(api_version) = &place.storage_version {
            stored["apiVersion"] = json!(api_version);
        }
        let metadata = &mut stored["metadata"];
        metadata["uid"] = json!(generated::uid(object));
        metadata["creationTimestamp"] = json!("2020-01-01T00:00:00Z");
        metadata["generation"] = json!(1);
        if let Some(namespace) = &place.namespace {
            metadata["namespace"] = json!(namespace);
        }
        let key = format!("{}/{name}", place.key_prefix);
        self.reference.server.store(&key, Some(&stored.to_string()))?;
        let path = format!("{}/{}", place.collection, escaped(name));
        let object = self.request("GET", &path, None)?.into_success();
        if object.is_err() {
            self.reference.server.store(&key, None)?;
        }
        Ok(Planted { object: object.context("cannot read `old` back")?, path, key })
    }

    pub fn uproot(&self, planted: &Planted) -> Result<()> {
        Ok(self.reference.server.store(&planted.key, None)?)
    }
}

/// A resource's folder in etcd, as kube-apiserver's `SpecialDefaultResourcePrefixes` has it.
fn key_segment(group: &str, plural: &str, custom: bool) -> String {
    if custom || matches!(group, "apiextensions.k8s.io" | "apiregistration.k8s.io") {
        return format!("{group}/{plural}");
    }
    let special = match plural {
        "endpoints" => "services/endpoints",
        "ingresses" => "ingress",
        "nodes" => "minions",
        "replicationcontrollers" => "controllers",
        "services" => "services/specs",
        _ => plural,
    };
    special.to_owned()
}

fn escaped(segment: &str) -> String {
    segment.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

fn versions(crd: &Value) -> impl Iterator<Item = &Value> {
    crd["spec"]["versions"].as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
