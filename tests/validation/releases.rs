//! Built-in kinds, versions and fields that only some releases have.

use kcel::{Document, Release, Request, Scratch, Validator, ValidatorBuilder};
use serde_json::{Value as Json, json};

fn under(minor: u16) -> ValidatorBuilder {
    Validator::builder().release(Release::from_minor(minor).unwrap())
}

fn pod(field: &str, value: Json) -> String {
    let spec = json!({"containers": [{"name": "a", "image": "a"}], field: value});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec}).to_string()
}

/// Those of the one error.
fn help(minor: u16, object: &str) -> Vec<String> {
    let document = Document::read("a.json", object.as_bytes()).next().unwrap().unwrap();
    let verdict = under(minor).build().unwrap().validate(object);
    let [cause] = verdict.causes() else { panic!("{:?}", verdict.causes()) };
    cause.diagnostic(&document).help().to_vec()
}

fn help_for_type(minor: u16, api_version: &str, kind: &str) -> String {
    let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}});
    help(minor, &object.to_string()).join(" | ")
}

#[test]
fn a_misspelt_field_is_an_error_in_every_release() {
    for release in Release::supported() {
        let help = help(release.minor(), &pod("hostnme", json!("a")));
        assert_eq!(help, ["for `hostnme`, did you mean `hostname`?"], "{release}");
    }
}

#[test]
fn a_field_of_other_releases_says_which() {
    for (minor, field, releases) in [
        (31, "resources", "1.32 and later: select one with --kubernetes 1.32"),
        (34, "schedulingGroup", "1.36 and later: select one with --kubernetes 1.36"),
        (38, "workloadRef", "1.35 only: select one with --kubernetes 1.35"),
    ] {
        let said = format!("`{field}` is in Kubernetes {releases}");
        assert_eq!(help(minor, &pod(field, json!({}))), [said]);
    }
}

#[test]
fn a_policy_sees_a_newer_field_once_its_gate_is_on() {
    let policy = "
        {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: p},
         spec: {validations: [{expression: '!has(object.spec.volumes[0].emptyDir.mode)'}],
           matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}}";
    let binding = "
        {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: p},
         spec: {policyName: p, validationActions: [Deny]}}";
    let pod = pod("volumes", json!([{"name": "a", "emptyDir": {"mode": 448}}]));
    let [dropped, kept] = [37, 38].map(|minor| {
        under(minor).file("p.yaml", policy).file("b.yaml", binding).build().unwrap().validate(&pod)
    });
    assert!(dropped.is_allowed() && dropped.advice()[0].message().contains("EmptyDirVolumeMode"));
    assert!(kept.causes()[0].message().contains("ValidatingAdmissionPolicy 'p'"));
}

#[test]
fn a_rule_set_may_name_a_field_of_another_release() {
    let rules = |field: &str| {
        let spec = json!({"targets": [{"kind": "Pod"}], "fields": {field: {"forbidden": true}}});
        json!({"apiVersion": "kcel/v1", "kind": "RuleSet", "metadata": {"name": "a"}, "spec": spec})
    };
    let build = |minor, field| under(minor).file("a.json", rules(field).to_string()).build();
    assert!(build(31, "spec.hostnameOverride").is_ok());
    assert!(build(31, "spec.hostnameOverides").is_err());
    let validator = build(35, "spec.hostnameOverride").unwrap();
    assert!(!validator.validate(&pod("hostnameOverride", json!("a"))).is_allowed());
}

#[test]
fn a_version_that_is_not_served_says_why() {
    for (minor, api_version, kind, why) in [
        (
            34,
            "extensions/v1beta1",
            "Ingress",
            "removed in Kubernetes 1.22 | use networking.k8s.io/v1 Ingress",
        ),
        (
            34,
            "policy/v1beta1",
            "PodSecurityPolicy",
            "removed in Kubernetes 1.25 | Pod Security admission",
        ),
        (38, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "removed in Kubernetes 1.26"),
        (
            32,
            "flowcontrol.apiserver.k8s.io/v1beta3",
            "FlowSchema",
            "1.32 | for a cluster that still serves it, use --kubernetes 1.31",
        ),
        (
            33,
            "resource.k8s.io/v1",
            "DeviceClass",
            "new in Kubernetes 1.34: select that with --kubernetes 1.34",
        ),
        (34, "resource.k8s.io/v1beta2", "DeviceClass", "off by default in Kubernetes 1.34"),
        (34, "resource.k8s.io/v1alpha3", "DeviceClass", "removed in Kubernetes 1.34"),
        (34, "certificates.k8s.io/v1beta1", "ClusterTrustBundle", "served from 1.37 on"),
        (34, "scheduling.k8s.io/v1beta1", "PodGroup", "new in Kubernetes 1.37, and off by default"),
    ] {
        let help = help_for_type(minor, api_version, kind);
        assert!(help.contains(why), "{help}");
    }
}

#[test]
fn a_misspelt_kind_gets_the_nearest_name() {
    for (api_version, kind, help) in [
        ("apps/v1", "Deploymnet", "did you mean `Deployment`?"),
        ("v1", "configmap", "did you mean `ConfigMap`?"),
        ("v1", "Deployment", "there is a Deployment in apps"),
        ("app/v1", "Deploymnet", "there is a Deployment in apps"),
        (
            "example.com/v1",
            "Deploymnet",
            "load its CRD among the rules, or pass over unknown kinds",
        ),
    ] {
        assert_eq!(help_for_type(34, api_version, kind), help);
    }
}

#[test]
fn a_kind_without_rules_is_not_allowed_in_silence() {
    let object = json!({"apiVersion": "certificates.k8s.io/v1", "kind": "PodCertificateRequest",
        "metadata": {"name": "a"}});
    let validator = under(37).build().unwrap();
    let verdict =
        validator.validate_with(&mut Scratch::new(), &object.to_string(), &Request::new());
    let mut advice = verdict.advice().iter().map(|note| note.message());
    assert!(
        advice.any(|it| it.starts_with("only the schema of PodCertificateRequest was checked"))
    );
}

#[test]
fn a_rule_set_may_target_what_only_another_release_has() {
    let loads = |target: Json| {
        let spec = json!({"targets": [target], "rules": [{"rule": "true"}]});
        let rules = json!({"apiVersion": "kcel/v1", "kind": "RuleSet", "metadata": {"name": "a"}, "spec": spec});
        under(32).file("a.json", rules.to_string()).build().is_ok()
    };
    let schema = |version| json!({"group": "flowcontrol.apiserver.k8s.io", "kind": "FlowSchema", "versions": [version]});
    assert!(loads(json!({"group": "resource.k8s.io", "kind": "DeviceClass"})));
    assert!(loads(json!({"type": "ContainerRestartRule"})) && loads(schema("v1beta3")));
    assert!(!loads(json!({"type": "RestartRule"})) && !loads(schema("v2")));
}

/// No server has answered these: they pin what upstream's source says.
#[test]
fn checks_of_later_releases_begin_with_their_release() {
    let probe = json!({"httpGet": {"port": 80, "scheme": "HTTPS", "protocol": "HTTP2"}});
    let resize = json!([{"resourceName": "cpu", "restartPolicy": "RestartContainer"}]);
    let restart =
        json!([{"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [1]}}]);
    let container = |fields: Json| {
        let mut container = json!({"name": "b", "image": "b"});
        container.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        json!([container])
    };
    for (field, value, allowing, denying, at) in [
        ("hostnameOverride", json!("A"), 34, 35, "spec.hostnameOverride"),
        ("hostAliases", json!([{"ip": "10.0.0.01"}]), 35, 36, "spec.hostAliases[0].ip"),
        (
            "initContainers",
            container(json!({"resizePolicy": resize})),
            35,
            36,
            "resizePolicy[0].restartPolicy",
        ),
        (
            "containers",
            container(json!({"restartPolicy": "Never", "restartPolicyRules": restart})),
            36,
            35,
            "[0].action",
        ),
        ("containers", container(json!({"livenessProbe": probe})), 37, 38, "httpGet.protocol"),
        (
            "volumes",
            json!([{"name": "a", "secret": {"secretName": "a", "defaultUser": -1}}]),
            37,
            38,
            "defaultUser",
        ),
    ] {
        let [allowed, denied] = [allowing, denying]
            .map(|minor| under(minor).build().unwrap().validate(&pod(field, value.clone())));
        assert!(allowed.is_allowed(), "{at}: {:?}", allowed.causes());
        assert!(
            matches!(denied.causes(), [only] if only.field().ends_with(at)),
            "{at}: {:?}",
            denied.causes()
        );
    }
}

#[test]
fn pod_security_spares_root_in_a_user_namespace_from_1_35() {
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace",
        "metadata": {"name": "default", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    let names_root = |minor| {
        let validator = under(minor).file("a.json", namespace.to_string()).build().unwrap();
        validator.validate(&pod("hostUsers", json!(false))).causes()[0]
            .message()
            .contains("runAsNonRoot")
    };
    assert_eq!([34, 35].map(names_root), [true, false]);
}
