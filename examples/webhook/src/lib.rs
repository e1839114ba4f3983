//! What the examples that use kube-rs share: a handler for its types, and HTTPS.

pub mod database;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use axum_server::tls_rustls::RustlsConfig;
use kcel::{ReviewOptions, Validator};
use kube::core::DynamicObject;
use kube::core::admission::{AdmissionRequest, AdmissionReview};

/// Serves `/mutate` and `/validate` as the command line says: `CERTIFICATE KEY ADDRESS:PORT`.
pub async fn serve(rules: Validator) -> anyhow::Result<()> {
    let [_, certificate, key, address] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("expected the arguments CERTIFICATE KEY ADDRESS:PORT");
    };
    let routes = Router::new().route("/mutate", post(mutate)).route("/validate", post(validate));
    let routes = routes.with_state(Arc::new(rules));
    let service = routes.layer(DefaultBodyLimit::max(8 << 20)).into_make_service();
    let tls = RustlsConfig::from_pem_file(certificate, key).await?;
    Ok(axum_server::bind_rustls(address.parse::<SocketAddr>()?, tls).serve(service).await?)
}

/// `DynamicObject` takes any object, so one of the wrong shape gets a denial that names the field.
async fn validate(
    State(rules): State<Arc<Validator>>,
    Json(review): Json<AdmissionReview<DynamicObject>>,
) -> Result<Json<AdmissionReview<DynamicObject>>, StatusCode> {
    let request: AdmissionRequest<_> = review.try_into().map_err(|_| StatusCode::BAD_REQUEST)?;
    let response = rules.review_request(&request, &ReviewOptions::new());
    // Checks written in Rust would go here, with `response.deny(..)`.
    Ok(Json(response.into_review()))
}

/// The answer carries a patch with the defaults.
async fn mutate(
    State(rules): State<Arc<Validator>>,
    Json(review): Json<AdmissionReview<DynamicObject>>,
) -> Result<Json<AdmissionReview<DynamicObject>>, StatusCode> {
    let request: AdmissionRequest<_> = review.try_into().map_err(|_| StatusCode::BAD_REQUEST)?;
    Ok(Json(rules.mutate_request(&request, &ReviewOptions::new()).into_review()))
}
