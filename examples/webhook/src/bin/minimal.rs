//! A whole webhook: `minimal RULES CERTIFICATE KEY ADDRESS:PORT`.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header::CONTENT_TYPE};
use axum::{Router, response::IntoResponse, routing::post};
use axum_server::tls_rustls::RustlsConfig;
use kcel::Validator;

async fn validate(State(rules): State<Arc<Validator>>, body: Bytes) -> impl IntoResponse {
    match rules.review(&body) {
        Ok(review) => Ok(([(CONTENT_TYPE, "application/json")], review.to_bytes())),
        Err(error) => Err((StatusCode::BAD_REQUEST, error.to_string())),
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, rules, certificate, key, address] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: minimal RULES CERTIFICATE KEY ADDRESS:PORT");
    };
    let rules = Validator::builder().extensions(true).file(rules, std::fs::read(rules)?).build()?;
    let routes = Router::new().route("/validate", post(validate)).with_state(Arc::new(rules));
    let service = routes.layer(DefaultBodyLimit::max(8 << 20)).into_make_service();
    let tls = RustlsConfig::from_pem_file(certificate, key).await?;
    Ok(axum_server::bind_rustls(address.parse::<std::net::SocketAddr>()?, tls)
        .serve(service)
        .await?)
}
