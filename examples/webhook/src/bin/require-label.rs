//! Requires a `team` label on whatever is sent to it: `require-label CERTIFICATE KEY ADDRESS:PORT`.

use kcel::Validator;

const RULES: &str = include_str!("../../rules/require-label.yaml");

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    kcel_webhook_examples::serve(Validator::builder().file("require-label.yaml", RULES).build()?)
        .await
}
