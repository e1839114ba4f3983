//! Built-in kinds, where the server's answer is not the whole of ours.

use kcel::{Release, Request, Scratch, Validator, ValidatorBuilder, Verdict};
use serde_json::{Value as Json, json};

fn object(api_version: &str, kind: &str, name: &str, spec: Json) -> String {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        .to_string()
}

fn judge(builder: ValidatorBuilder, json: &str) -> Verdict {
    builder.build().unwrap().validate_with(
        &mut Scratch::new(),
        json,
        &Request::new().keep_stored(true),
    )
}

fn advice(verdict: &Verdict) -> Vec<&str> {
    verdict.advice().iter().map(|note| note.message().split([':', ',']).next().unwrap()).collect()
}

#[test]
fn without_built_in_rules_published_keywords_only_advise() {
    let spec = json!({"type": "Other", "ports": [{"name": "a"}, {"port": 1}, {"port": 1}]});
    let verdict =
        judge(Validator::builder().built_in_rules(false), &object("v1", "Service", "a", spec));
    assert!(verdict.is_allowed());
    assert_eq!(advice(&verdict), ["spec.ports[0].port", "spec.type", "spec.ports[2]"]);
}

#[test]
fn an_object_is_stored_as_go_writes_it() {
    let container = json!({"args": [null], "tty": false, "resources": {"limits": {"cpu": 0.5}}});
    let spec =
        json!({"containers": [container], "hostname": "", "hostUsers": false, "volumes": []});
    let verdict =
        judge(Validator::builder().built_in_rules(false), &object("v1", "Pod", "a", spec));
    let stored: Json = serde_json::from_str(verdict.stored().unwrap()).unwrap();
    let container = json!({"name": "", "args": [""], "resources": {"limits": {"cpu": "500m"}}});
    assert_eq!(stored["spec"], json!({"containers": [container], "hostUsers": false}));
}

#[test]
fn names_have_their_kinds_format() {
    for (api_version, kind, name, allowed) in [
        ("v1", "Service", "1a", false),
        ("apps/v1", "StatefulSet", "a.b", false),
        ("apps/v1", "Deployment", "a.b", true),
        ("apps/v1", "Deployment", "A", false),
        ("policy/v1", "PodDisruptionBudget", "A:b", true),
        ("policy/v1", "PodDisruptionBudget", "a/b", false),
        ("authentication.k8s.io/v1", "TokenReview", "", true),
    ] {
        let verdict = judge(Validator::builder(), &object(api_version, kind, name, json!({})));
        let passes = verdict.causes().iter().all(|cause| cause.field() != "metadata.name");
        assert_eq!(passes, allowed, "{kind} {name}");
    }
}

#[test]
fn the_built_in_rules_can_be_switched_off() {
    let volume = object("v1", "PersistentVolume", "a", json!({}));
    assert!(!judge(Validator::builder(), &volume).is_allowed());
    assert!(judge(Validator::builder().built_in_rules(false), &volume).is_allowed());
}

#[test]
fn a_clusters_own_openapi_settles_what_is_unknown() {
    let reference =
        |name: &str| json!({"allOf": [{"$ref": format!("#/components/schemas/{name}")}]});
    let kind = |group: &str, kind: &str, spec: Json| {
        json!({"type": "object", "properties": {"metadata": reference("meta.v1.ObjectMeta"), "spec": spec},
            "x-kubernetes-group-version-kind": [{"group": group, "version": "v1", "kind": kind}]})
    };
    let spec =
        json!({"type": "object", "required": ["new"], "properties": {"new": {"type": "integer"}}});
    let document = json!({"openapi": "3.0.0", "components": {"schemas": {
        "meta.v1.ObjectMeta": {"type": "object"},
        "io.k8s.api.core.v1.ServiceSpec": spec,
        "io.k8s.api.core.v1.Service": kind("", "Service", reference("io.k8s.api.core.v1.ServiceSpec")),
        "com.example.v1.Thing": kind("example.com", "Thing", spec.clone()),
    }}});
    let latest = Validator::builder().release(Release::LATEST).built_in_rules(false);
    let informed = latest.clone().file("v1.json", document.to_string());
    let service = |spec| object("v1", "Service", "a", spec);

    assert!(!judge(latest, &service(json!({"new": 1}))).is_allowed());
    assert_eq!(advice(&judge(informed.clone(), &service(json!({"new": 1})))), [""; 0]);
    assert!(!judge(informed.clone(), &service(json!({"newer": 1}))).is_allowed());
    assert!(judge(informed.clone(), &service(json!({}))).is_allowed());
    assert!(!judge(informed, &object("example.com/v1", "Thing", "a", json!({}))).is_allowed());

    let broken = document.to_string().replace("schemas/io.k8s", "schemas/gone");
    let error = Validator::builder().file("v1.json", broken).build().unwrap_err();
    assert!(error.to_string().contains("names no schema"), "{error}");
}

#[test]
fn a_large_valid_pod_is_within_the_budget() {
    let many = |item: &dyn Fn(usize) -> Json| (1..=1000).map(item).collect::<Json>();
    let container = json!({
        "name": "a", "image": "a",
        "env": many(&|n| json!({"name": format!("V{n}"), "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}})),
        "ports": many(&|n| json!({"name": format!("p{n}"), "containerPort": n, "hostPort": n})),
        "volumeMounts": many(&|n| json!({"name": format!("v{n}"), "mountPath": format!("/{n}")})),
    });
    let volumes = many(&|n| json!({"name": format!("v{n}"), "secret": {"secretName": "a"}}));
    let pod = object("v1", "Pod", "a", json!({"containers": [container], "volumes": volumes}));
    let verdict = judge(Validator::builder(), &pod);
    assert!(verdict.is_allowed(), "{:?}", verdict.causes().first());
}

#[test]
fn every_template_gets_the_pod_rules_and_only_a_templates_defaults() {
    let container = json!({"name": "a", "image": "a:1", "resources": {"limits": {"cpu": "1"}}, "ports": [{"containerPort": 80}]});
    let validator = Validator::builder().build().unwrap();
    for (api_version, kind, path) in [
        ("apps/v1", "Deployment", "spec.template"),
        ("apps/v1", "ReplicaSet", "spec.template"),
        ("apps/v1", "StatefulSet", "spec.template"),
        ("apps/v1", "DaemonSet", "spec.template"),
        ("v1", "ReplicationController", "spec.template"),
        ("batch/v1", "Job", "spec.template"),
        ("batch/v1", "CronJob", "spec.jobTemplate.spec.template"),
        ("v1", "PodTemplate", "template"),
    ] {
        let judge = |node_name: &str| {
            let policy = if api_version == "batch/v1" { "Never" } else { "Always" };
            let spec = json!({"containers": [container], "hostNetwork": true, "nodeName": node_name, "restartPolicy": policy});
            let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": spec});
            let mut object = path.rsplit('.').fold(template, |inner, name| json!({name: inner}));
            match (api_version, kind) {
                ("apps/v1", _) => object["spec"]["selector"] = json!({"matchLabels": {"a": "b"}}),
                (_, "CronJob") => object["spec"]["schedule"] = json!("@daily"),
                _ => {}
            }
            (object["apiVersion"], object["kind"]) = (json!(api_version), json!(kind));
            object["metadata"] = json!({"name": "a"});
            validator.validate_with(
                &mut Scratch::new(),
                &object.to_string(),
                &Request::new().keep_stored(true),
            )
        };
        let fields: Vec<_> =
            judge("A").causes().iter().map(|cause| cause.field().to_owned()).collect();
        assert_eq!(fields, [format!("{path}.spec.nodeName")]);

        let stored: Json = serde_json::from_str(judge("a").stored().unwrap()).unwrap();
        let spec = &path.split('.').fold(&stored, |outer, name| &outer[name])["spec"];
        let container = &spec["containers"][0];
        assert_eq!(
            [&spec["dnsPolicy"], &container["imagePullPolicy"]],
            ["ClusterFirst", "IfNotPresent"]
        );
        let pod_only = [
            &spec["enableServiceLinks"],
            &container["resources"]["requests"],
            &container["ports"][0]["hostPort"],
        ];
        assert!(pod_only.iter().all(|value| value.is_null()), "{kind}");
    }
}
