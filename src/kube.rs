//! The types of kube-rs, behind the feature `kube`.

use kube_core::admission::{AdmissionRequest, AdmissionResponse};
use kube_core::{CustomResourceExt, Resource, Status};
use serde::Serialize;

use crate::validator::{Review, ReviewError, ReviewOptions, Scratch, Validator, ValidatorBuilder};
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
        self.answer_request(request, Self::review_with, options)
    }

    /// As [`review_request`](Self::review_request), for a [mutating](Self::mutate) webhook. Take
    /// `DynamicObject` for `T`: the patch must fit the object as it was sent, and a derived type may
    /// write it otherwise.
    ///
    /// Needs the feature `kube`.
    ///
    /// ```
    /// use kube_core::{DynamicObject, admission::AdmissionRequest};
    ///
    /// let defaults = "
    /// apiVersion: kcel/v1
    /// kind: RuleSet
    /// metadata: {name: defaults}
    /// spec:
    ///   targets: [{group: example.com, kind: Scaler}]
    ///   fields: {spec: {computedDefaults: {maxReplicas: self.minReplicas * 4}}}
    /// ";
    /// # let crd = std::fs::read("examples/quickstart/crd.yaml")?;
    /// let validator = kcel::Validator::builder().file("crd.yaml", crd).file("defaults.yaml", defaults).build()?;
    /// let request: AdmissionRequest<DynamicObject> = serde_json::from_value(serde_json::json!({
    ///     "uid": "1", "operation": "CREATE", "name": "a", "namespace": "shop", "userInfo": {},
    ///     "kind": {"group": "example.com", "version": "v1", "kind": "Scaler"},
    ///     "resource": {"group": "example.com", "version": "v1", "resource": "scalers"},
    ///     "object": {"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"}, "spec": {}},
    /// }))?;
    /// let response = validator.mutate_request(&request, &kcel::ReviewOptions::new());
    /// assert_eq!(response.patch.unwrap(), br#"[{"op":"add","path":"/spec/maxReplicas","value":4}]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mutate_request<T: Resource + Serialize>(
        &self,
        request: &AdmissionRequest<T>,
        options: &ReviewOptions<'_>,
    ) -> AdmissionResponse {
        self.answer_request(request, Self::mutate_with, options)
    }

    fn answer_request<T: Resource + Serialize>(
        &self,
        request: &AdmissionRequest<T>,
        review: fn(&Self, &mut Scratch, &[u8], &ReviewOptions<'_>) -> Result<Review, ReviewError>,
        options: &ReviewOptions<'_>,
    ) -> AdmissionResponse {
        let answer = || -> Result<_, Box<dyn std::error::Error>> {
            let body = serde_json::to_vec(&kcel_admission::review::around(request))?;
            let review = review(self, &mut Scratch::new(), &body, options)?;
            let mut fields = serde_json::to_value(review.0.response())?;
            if review.verdict().is_allowed() {
                // kube-rs reads no response without one.
                fields["status"] = serde_json::json!({});
            }
            // kube-rs reads a patch as a list of bytes, and sets its type only with `with_patch`.
            if let Some(fields) = fields.as_object_mut() {
                fields.retain(|name, _| !name.starts_with("patch"));
            }
            let answer = serde_json::from_value::<AdmissionResponse>(fields)?;
            let mut response = AdmissionResponse::from(request);
            (response.allowed, response.result) = (answer.allowed, answer.result);
            (response.warnings, response.audit_annotations) =
                (answer.warnings, answer.audit_annotations);
            match review.patch() {
                Some(patch) => Ok(response.with_patch(serde_json::from_str(patch)?)?),
                None => Ok(response),
            }
        };
        answer().unwrap_or_else(|error| {
            let mut response = AdmissionResponse::from(request);
            response.allowed = false;
            response.result = Status::failure(&error.to_string(), "BadRequest").with_code(400);
            response
        })
    }
}
