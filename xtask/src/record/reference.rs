//! What answers for a release: its real server, or else the Go peer beside the newest real one.

use std::io;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kcel_apiserver::{ApiServer, NEWEST, Reply, VERSIONS};
use kcel_value::Release;
use serde_json::{Value, json};

use crate::peer;

/// With no other plugin, an answer comes from decoding, defaulting, validation and policies.
const POLICIES: &str = "--admission-control=ValidatingAdmissionPolicy";
const BOTH_POLICIES: &str = "--admission-control=MutatingAdmissionPolicy,ValidatingAdmissionPolicy";
/// The first release with the beta of mutating policies, and the flags that turn that on.
const MUTATING: (Release, [&str; 2]) = (
    Release::v1(34),
    [
        "--feature-gates=MutatingAdmissionPolicy=true",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    ],
);
/// Reads must see at once what was written to etcd behind the server's back.
const NO_CACHE: &str = "--watch-cache=false";
const WEBHOOK: &str = "policies.peer.kcel";

pub struct Reference {
    pub server: ApiServer,
    pub release: Release,
    /// Whether it runs mutating policies.
    pub mutates: bool,
    /// The URL of the peer, which serves CRDs and custom resources and runs the policies. Built-in
    /// kinds are still decoded and checked by the real server, of an older release.
    peer: Option<String>,
}

impl Reference {
    pub fn start(release: Release, mutates: bool) -> Result<Self> {
        let real = VERSIONS.into_iter().find(|version| version.parse() == Ok(release));
        let (since, [gate, beta]) = MUTATING;
        ensure!(
            !mutates || real.is_some() && release >= since,
            "no server of {release} runs mutating policies"
        );
        let Some(version) = real else { return Self::start_peer(release) };
        let flags: &[_] =
            if mutates { &[BOTH_POLICIES, NO_CACHE, gate, beta] } else { &[POLICIES, NO_CACHE] };
        let server = ApiServer::start_version(version, flags)?;
        // `$KUBE_BIN` may hold any release.
        let version = server.request("GET", "/version", None)?.into_success()?;
        let minor = version["minor"].as_str().and_then(|minor| minor.parse().ok());
        let release = Release::v1(minor.context("the server does not say its version")?);
        Ok(Self { server, release, mutates, peer: None })
    }

    fn start_peer(release: Release) -> Result<Self> {
        let program = peer::build_go(release)?;
        let flags = ["--admission-control=ValidatingAdmissionWebhook", NO_CACHE];
        let mut server = ApiServer::start_version(NEWEST, &flags)?;
        let arguments = [
            "server",
            NO_CACHE,
            "--authorization-always-allow-paths=/review",
            "--disable-admission-plugins=NamespaceLifecycle,MutatingAdmissionPolicy,\
             MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        ];
        let url = server.start_companion(&program, &arguments)?;
        let client = json!({"url": format!("{url}/review"),
            "caBundle": BASE64_STANDARD.encode(server.certificate()?)});
        let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"],
            "operations": ["*"]});
        // The peer asks the server who may do what, which must not come back to it.
        let is_a_user = "!request.resource.group.matches('^auth(entic|oriz)ation.k8s.io$')";
        let configuration = json!({"metadata": {"name": WEBHOOK}, "webhooks": [{"name": WEBHOOK,
            "clientConfig": client, "rules": [rule], "sideEffects": "None", "timeoutSeconds": 30,
            "matchConditions": [{"name": "no-review", "expression": is_a_user}],
            "admissionReviewVersions": ["v1"]}]});
        let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
        server.request("POST", path, Some(&configuration))?.into_success()?;
        Ok(Self { server, release, mutates: false, peer: Some(url) })
    }

    /// `is_custom` says that the request is for a CRD or a custom resource.
    pub fn send(
        &self,
        is_custom: bool,
        (method, path): (&str, &str),
        body: Option<&str>,
        headers: &[String],
    ) -> io::Result<Reply> {
        let url = self.peer.as_deref().filter(|_| is_custom).unwrap_or(self.server.url());
        let mut reply = self.server.send_to(url, method, path, body, headers)?;
        // The policies' own words are the answer, without those for the way that they came.
        if let Some(Value::String(message)) = reply.body.get_mut("message") {
            *message =
                message.replace(&format!("admission webhook {WEBHOOK:?} denied the request: "), "");
        }
        Ok(reply)
    }
}
