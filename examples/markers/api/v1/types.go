// Package v1 declares Backup. From the module's folder, this makes its CRD:
//
//	go mod tidy && controller-gen crd paths=./... output:dir=config
//
// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true

// Backup copies some volumes.
type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BackupSpec `json:"spec"`
}

// +kubebuilder:validation:XValidation:rule="!has(self.keep) || self.keep <= self.copies",message="keep is above copies"
type BackupSpec struct {
	Schedule `json:",inline"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable"
	Bucket string `json:"bucket"`

	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule=`self.all(a, self.exists_one(b, a.name == b.name))`
	Volumes []Volume `json:"volumes"`

	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:XValidation:rule="self.matches(\"^[a-z]+$\")"
	Tags []string `json:"tags,omitempty"`

	Keep *int32 `json:"keep,omitempty"`
}

// +kubebuilder:validation:XValidation:rule="self.copies > 0"
type Schedule struct {
	Copies int32 `json:"copies"`
}

type Volume struct {
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('tmp')",message="is temporary"
	Name Name `json:"name"`
}

// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9.-]+$')"
type Name string
