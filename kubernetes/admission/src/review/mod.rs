//! The wire form of an `admission.k8s.io/v1` AdmissionReview.

mod read;
mod write;

use serde::Serialize;

pub use self::read::Review;
pub use self::write::{Denial, Response};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";

/// The review that carries `request`.
pub fn around(request: impl Serialize) -> impl Serialize {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Envelope<R> {
        api_version: &'static str,
        kind: &'static str,
        request: R,
    }
    Envelope { api_version: API_VERSION, kind: KIND, request }
}
