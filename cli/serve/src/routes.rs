//! The paths that are served.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use kcel::Validator;

use super::lanes::Reviewer;
use super::{Shared, metrics, review};

pub fn router(shared: Arc<Shared>) -> Router {
    let by = |reviewer: Reviewer| {
        post(move |state, client, request| review::handle(reviewer, state, client, request))
    };
    Router::new()
        .route("/validate", by(Validator::review_with))
        .route("/mutate", by(Validator::mutate_with))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(report))
        .with_state(shared)
}

/// A broken reload leaves it ready: every replica would have the same files, and the old rules work.
async fn ready(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    match shared.is_draining.load(Ordering::Relaxed) {
        true => (StatusCode::SERVICE_UNAVAILABLE, "draining\n"),
        false => (StatusCode::OK, "ok\n"),
    }
}

async fn report(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], shared.metrics.text())
}
