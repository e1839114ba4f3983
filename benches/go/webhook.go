package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/client-go/kubernetes/scheme"
)

// webhook answers an AdmissionReview with what this release's admission plugins say.
type webhook struct {
	plugins admission.ValidationInterface
}

func newWebhook(chain admission.Interface) (*webhook, error) {
	plugins, validates := chain.(admission.ValidationInterface)
	if !validates {
		return nil, errors.New("the server has no validating plugins")
	}
	return &webhook{plugins}, nil
}

func (h *webhook) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	var review admissionv1.AdmissionReview
	err := json.NewDecoder(request.Body).Decode(&review)
	if err == nil {
		review.Response, err = h.answer(request.Context(), review.Request)
	}
	if err != nil {
		http.Error(writer, err.Error(), http.StatusBadRequest)
		return
	}
	review.Request = nil
	writer.Header().Set("Content-Type", "application/json")
	// Failure means that the caller has gone.
	_ = json.NewEncoder(writer).Encode(review)
}

func (h *webhook) answer(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	if request == nil {
		return nil, errors.New("the review has no request")
	}
	attributes, err := attributesOf(request)
	if err != nil {
		return nil, err
	}
	response := &admissionv1.AdmissionResponse{UID: request.UID}
	err = h.plugins.Validate(warning.WithWarningRecorder(ctx, warnings{response}), attributes,
		admission.NewObjectInterfacesFromScheme(scheme.Scheme))
	var denial *apierrors.StatusError
	if errors.As(err, &denial) {
		response.Result = &denial.ErrStatus
		return response, nil
	}
	response.Allowed = err == nil
	return response, err
}

func attributesOf(request *admissionv1.AdmissionRequest) (admission.Attributes, error) {
	object, objectErr := decodeObject(request.Object)
	old, oldErr := decodeObject(request.OldObject)
	options, optionsErr := decodeObject(request.Options)
	sender := &user.DefaultInfo{
		Name:   request.UserInfo.Username,
		UID:    request.UserInfo.UID,
		Groups: request.UserInfo.Groups,
	}
	attributes := admission.NewAttributesRecord(object, old, schema.GroupVersionKind(request.Kind),
		request.Namespace, request.Name, schema.GroupVersionResource(request.Resource), request.SubResource,
		admission.Operation(request.Operation), options, request.DryRun != nil && *request.DryRun, sender)
	return attributes, errors.Join(objectErr, oldErr, optionsErr)
}

// decodeObject gives a built-in kind its Go type, as the plugins meet it in kube-apiserver.
func decodeObject(raw runtime.RawExtension) (runtime.Object, error) {
	if raw.Raw == nil {
		return nil, nil
	}
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(raw.Raw, nil, nil)
	if runtime.IsNotRegisteredError(err) {
		return runtime.Decode(unstructured.UnstructuredJSONScheme, raw.Raw)
	}
	return object, err
}

type warnings struct {
	response *admissionv1.AdmissionResponse
}

func (w warnings) AddWarning(_, text string) {
	w.response.Warnings = append(w.response.Warnings, text)
}
