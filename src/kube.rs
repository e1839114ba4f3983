//! The types of kube-rs, behind the feature `kube`.

use kube_core::admission::{AdmissionRequest, AdmissionResponse};
use kube_core::{CustomResourceExt, Resource, Status};
use serde::Serialize;

use crate::validator::{ReviewOptions, Scratch, Validator, ValidatorBuilder};
use crate::verdict::Verdict;

impl ValidatorBuilder {
    /// Adds the CRD of a type that derives `CustomResource`, with its rules.
    ///
    /// Needs the feature `kube`.
    ///
    /// ```
    /// use kcel::Validator;
    /// use kube_core::CustomResourceExt;
    ///
    /// fn validator_for<T: CustomResourceExt>() -> Result<Validator, kcel::LoadError> {
    ///     Validator::builder().custom_resource::<T>().build()
    /// }
    /// # struct Scaler;
    /// # impl CustomResourceExt for Scaler {
    /// #     fn crd() -> k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition {
    /// #         let yaml = std::fs::read("examples/quickstart/crd.yaml").unwrap();
    /// #         serde_json::from_str(kcel::Document::read("", &yaml).next().unwrap().unwrap().json()).unwrap()
    /// #     }
    /// #     fn crd_name() -> &'static str { "scalers.example.com" }
    /// #     fn api_resource() -> kube_core::ApiResource {
    /// #         kube_core::ApiResource::from_gvk(&kube_core::GroupVersionKind::gvk("example.com", "v1", "Scaler"))
    /// #     }
    /// #     fn shortnames() -> &'static [&'static str] { &[] }
    /// # }
    ///
    /// assert_eq!(validator_for::<Scaler>()?.rules().len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn custom_resource<T: CustomResourceExt>(self) -> Self {
        // A CRD has only string keys, so it always serializes.
        self.file(T::crd_name(), serde_json::to_vec(&T::crd()).unwrap_or_default())
    }
}

impl Validator {
    /// Judges the creation of a typed object, as an operator may before it sends one.
    ///
    /// Needs the feature `kube`.
    ///
    /// ```
    /// use k8s_openapi::api::core::v1::ConfigMap;
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let mut settings = ConfigMap::default();
    /// settings.metadata.name = Some("No Spaces".to_owned());
    /// assert_eq!(validator.validate_resource(&settings).causes()[0].field(), "metadata.name");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn validate_resource<T: Resource + Serialize>(&self, object: &T) -> Verdict {
        match serde_json::to_string(object) {
            Ok(json) => self.validate(&json),
            Err(error) => Verdict(
                self.0.bad_request(format!("the object cannot be written as JSON: {error}")),
            ),
        }
    }

    /// Answers a request that kube-rs has decoded. [`review`](Self::review) is faster, as it takes
    /// the bytes.
    ///
    /// With `DynamicObject` for `T`, an object that does not fit its schema gets here and is denied
    /// with the field and the reason. With a derived type, decoding it fails first.
    ///
    /// Needs the feature `kube`.
    ///
    /// ```
    /// use kube_core::{DynamicObject, admission::AdmissionRequest};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let request: AdmissionRequest<DynamicObject> = serde_json::from_value(serde_json::json!({
    ///     "uid": "1", "operation": "CREATE", "name": "a", "namespace": "shop", "userInfo": {},
    ///     "kind": {"group": "example.com", "version": "v1", "kind": "Scaler"},
    ///     "resource": {"group": "example.com", "version": "v1", "resource": "scalers"},
    ///     "object": {"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"}},
    /// }))?;
    /// let response = validator.review_request(&request, &kcel::ReviewOptions::new());
    /// assert_eq!((response.allowed, response.result.code), (false, 422));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn review_request<T: Resource + Serialize>(
        &self,
        request: &AdmissionRequest<T>,
        options: &ReviewOptions<'_>,
    ) -> AdmissionResponse {
        let mut response = AdmissionResponse::from(request);
        let answer = || -> Result<_, Box<dyn std::error::Error>> {
            let body = serde_json::to_vec(&kcel_admission::review::around(request))?;
            let review = self.review_with(&mut Scratch::new(), &body, options)?;
            let mut fields = serde_json::to_value(review.0.response())?;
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
