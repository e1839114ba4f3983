//! The types of kube-rs, behind the feature `kube`.

use kube_core::admission::{AdmissionRequest, AdmissionResponse};
use kube_core::{CustomResourceExt, Resource, Status};
use serde::Serialize;

use crate::validator::{ReviewOptions, Scratch, Validator, ValidatorBuilder};
use crate::verdict::Verdict;

impl ValidatorBuilder {
    /// Adds the CRD of a type that derives `CustomResource`, with its rules.
    pub fn custom_resource<T: CustomResourceExt>(self) -> Self {
        // A CRD has only string keys, so it always serializes.
        self.file(T::crd_name(), serde_json::to_vec(&T::crd()).unwrap_or_default())
    }
}

impl Validator {
    /// Judges the creation of a typed object, as an operator may before it sends one.
    pub fn validate_resource<T: Resource + Serialize>(&self, object: &T) -> Verdict {
        match serde_json::to_string(object) {
            Ok(json) => self.validate(&json),
            Err(error) => {
                self.bad_request(format!("the object cannot be written as JSON: {error}"))
            }
        }
    }

    /// Answers a request that kube-rs has decoded. [`review`](Self::review) is faster, as it takes
    /// the bytes.
    ///
    /// With `DynamicObject` for `T`, an object that does not fit its schema gets here and is denied
    /// with the field and the reason. With a derived type, decoding it fails first.
    pub fn review_request<T: Resource + Serialize>(
        &self,
        request: &AdmissionRequest<T>,
        options: &ReviewOptions<'_>,
    ) -> AdmissionResponse {
        let mut response = AdmissionResponse::from(request);
        let answer = || -> Result<_, Box<dyn std::error::Error>> {
            let body = serde_json::to_vec(&kcel_admission::review::around(request))?;
            let review = self.review_with(&mut Scratch::new(), &body, options)?;
            let mut fields = serde_json::to_value(review.response())?;
            if review.verdict().is_allowed() {
                // kube-rs reads no response without one.
                fields["status"] = serde_json::json!({});
            }
            Ok(serde_json::from_value::<AdmissionResponse>(fields)?)
        };
        match answer() {
            Ok(answer) => {
                (response.allowed, response.result) = (answer.allowed, answer.result);
                (response.warnings, response.audit_annotations) =
                    (answer.warnings, answer.audit_annotations);
            }
            Err(error) => {
                response.allowed = false;
                response.result = Status::failure(&error.to_string(), "BadRequest").with_code(400);
            }
        }
        response
    }
}
