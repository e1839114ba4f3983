//! The wire form of an `admission.k8s.io/v1` AdmissionReview.

mod read;
mod write;

pub use self::read::Review;
pub use self::write::{Denial, Response};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";
