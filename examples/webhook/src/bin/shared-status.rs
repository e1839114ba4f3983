//! Keeps two controllers from reporting the same field in one status:
//! `shared-status CERTIFICATE KEY ADDRESS:PORT`.
//!
//! The derived CRD is stock, and goes to the cluster. The rule that needs `isUnique` stays here.

use kcel::Validator;
use kcel_webhook_examples::database::Database;

const RULES: &str = include_str!("../../rules/shared-status.yaml");

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let builder = Validator::builder().extensions(true).custom_resource::<Database>();
    kcel_webhook_examples::serve(builder.file("shared-status.yaml", RULES).build()?).await
}
