//! The workloads on protocol buffers: requests as a proxy describes them to an authorizer.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use super::protocol::{Job, Task};

const MESSAGE: &str = "google.rpc.context.AttributeContext";

pub const EXPRESSIONS: [(&str, &str); 5] = [
    (
        "route",
        "object.request.method in ['GET', 'HEAD'] && object.request.path.startsWith('/api/')",
    ),
    (
        "tenant",
        "'x-tenant' in object.request.headers && \
         object.request.headers['x-tenant'] == object.resource.labels['tenant']",
    ),
    (
        "token",
        "has(object.request.auth) && object.request.auth.audiences.exists(a, a == 'shop') && \
         object.request.auth.claims.email_verified == true",
    ),
    (
        "peers",
        "object.destination.port == 443 && object.source.region_code != '' && \
         object.request.time < timestamp('2026-07-01T00:00:00Z')",
    ),
    // A comparison can see every field, so kcel skips none.
    ("whole", "object != google.rpc.context.AttributeContext{}"),
];

/// That of the expression with this name.
pub fn job(name: &str) -> Result<Job> {
    let (_, source) = EXPRESSIONS.iter().find(|it| it.0 == name).context("no such expression")?;
    let descriptors = crate::peer::descriptors()?;
    let descriptor = DescriptorPool::decode(&*descriptors)?.get_message_by_name(MESSAGE);
    let (descriptor, mut rng) =
        (descriptor.context("the set lacks the message")?, Rng::with_seed(1));
    let encoded = |number| {
        let message = DynamicMessage::deserialize(descriptor.clone(), request(number, &mut rng))?;
        Ok(BASE64_STANDARD.encode(message.encode_to_vec()))
    };
    Ok(Job {
        task: Task::Protobuf,
        expression: (*source).into(),
        rules: vec![BASE64_STANDARD.encode(descriptors)],
        objects: (0..200).map(encoded).collect::<Result<_>>()?,
        ..Job::default()
    })
}

fn request(number: usize, rng: &mut Rng) -> Value {
    let mut one = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let tenants = ["north", "north", "north", "south"];
    let mut context = json!({
        "source": {"ip": format!("10.0.1.{number}"), "port": 40_000 + number,
            "regionCode": one(&["DE", "JP", "US", ""]), "principal": "spiffe://example.org/web"},
        "destination": {"ip": "10.0.2.1", "port": one(&["443", "443", "443", "8080"]),
            "labels": {"app": "orders"}},
        "request": {"id": format!("request-{number:08}"), "method": one(&["GET", "GET", "HEAD", "POST"]),
            "path": format!("{}/orders/{number}", one(&["/api/v1", "/api/v2", "/admin"])),
            "host": "shop.example.org", "scheme": "https", "protocol": "h2", "size": 7 * number,
            "time": format!("2026-0{}-01T12:00:00Z", 1 + number % 9),
            "headers": {"accept": "application/json", "user-agent": "shop-client/2.4"}},
        "resource": {"service": "orders.example.org", "name": format!("orders/{number}"),
            "labels": {"tenant": one(&tenants)}},
    });
    if !number.is_multiple_of(8) {
        context["request"]["headers"]["x-tenant"] = one(&tenants).into();
    }
    if !number.is_multiple_of(5) {
        context["request"]["auth"] = json!({"principal": format!("users/{number}"),
            "audiences": ["account", one(&["shop", "shop", "billing"])],
            "claims": {"email": format!("user{number}@example.org"),
                "email_verified": !number.is_multiple_of(7)}});
    }
    context
}
