//! Keeps the values of Secrets out of what is shown.
//!
//! `classify` says which nodes are secret. `mask` hides them in a source, by their places, and
//! [`Secrets`] hides them in a text that was computed from them.

mod classify;
mod mask;
mod values;

pub(crate) use mask::mask;
pub use values::Secrets;

const DATA_KEYS: [&str; 2] = ["data", "stringData"];

/// The annotation in which `kubectl apply` keeps a copy of the whole object.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Whether it is a Secret's kind, even if a slip has made it one that no server knows.
pub fn is_secret_kind(kind: &str) -> bool {
    kind.eq_ignore_ascii_case("Secret") || kind.eq_ignore_ascii_case("Secrets")
}

/// Whether a field of a Secret, in the server's notation, holds secret values or lies among them.
pub fn is_secret_field(path: &str) -> bool {
    let first = path.split(['.', '[']).next().unwrap_or_default();
    DATA_KEYS.contains(&first)
        || matches!(path, "" | "<nil>" | "metadata" | "metadata.annotations")
        || path.contains(LAST_APPLIED)
}
