package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/warning"
	"sigs.k8s.io/yaml"
)

// strategy is the part of the server's handling of a custom resource that judges it.
type strategy interface {
	PrepareForCreate(ctx context.Context, obj runtime.Object)
	Validate(ctx context.Context, obj runtime.Object) field.ErrorList
	ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList
}

// customResource is one version of a CRD, compiled.
type customResource struct {
	strategy
	structural *schema.Structural
}

func compileResource(crd *apiextensionsv1.CustomResourceDefinition, name string) (*customResource, error) {
	for _, version := range crd.Spec.Versions {
		if version.Name != name {
			continue
		}
		var props apiextensions.JSONSchemaProps
		err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil)
		if err != nil {
			return nil, err
		}
		structural, err := schema.NewStructural(&props)
		if err != nil {
			return nil, err
		}
		validator, _, err := validation.NewSchemaValidator(&props)
		if err != nil {
			return nil, err
		}
		var status *apiextensions.CustomResourceSubresourceStatus
		if version.Subresources != nil && version.Subresources.Status != nil {
			status = &apiextensions.CustomResourceSubresourceStatus{}
		}
		kind := runtimeschema.GroupVersionKind{Group: crd.Spec.Group, Version: name, Kind: crd.Spec.Names.Kind}
		namespaced := crd.Spec.Scope == apiextensionsv1.NamespaceScoped
		return &customResource{
			strategy:   customresource.NewStrategy(nil, namespaced, kind, validator, nil, structural, status, nil, nil),
			structural: structural,
		}, nil
	}
	return nil, fmt.Errorf("the CRD has no version %q", name)
}

// loadResources gives the compiled version of each object's CRD, which spares Go the routing.
func loadResources(j *job) ([]*customResource, error) {
	crds, crdsErr := parseAll[apiextensionsv1.CustomResourceDefinition](j.Rules)
	kinds, kindsErr := parseAll[metav1.TypeMeta](j.Objects)
	if err := errors.Join(crdsErr, kindsErr); err != nil {
		return nil, err
	}
	compiled := map[metav1.TypeMeta]*customResource{}
	var resources []*customResource
	for _, each := range kinds {
		if compiled[each] == nil {
			kind := each.GroupVersionKind()
			index := slices.IndexFunc(crds, func(crd apiextensionsv1.CustomResourceDefinition) bool {
				return crd.Spec.Group == kind.Group && crd.Spec.Names.Kind == kind.Kind
			})
			if index < 0 {
				return nil, fmt.Errorf("no CRD defines %v", kind)
			}
			var err error
			if compiled[each], err = compileResource(&crds[index], kind.Version); err != nil {
				return nil, err
			}
		}
		resources = append(resources, compiled[each])
	}
	return resources, nil
}

// decode takes a body to the object that validation sees: parsed, pruned, defaulted and without status.
func (r *customResource) decode(body []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(body, &object.Object); err != nil {
		return nil, err
	}
	pruning.Prune(object.Object, r.structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, r.structural)
	if err := objectmeta.Coerce(nil, object.Object, r.structural, true, false); err != nil {
		return nil, err
	}
	defaulting.Default(object.Object, r.structural)
	r.PrepareForCreate(context.Background(), object)
	return object, nil
}

func compileWorkload(j *job) (workload, error) {
	crds, err := parseAll[apiextensionsv1.CustomResourceDefinition](j.Rules)
	return workload{visit: func(index int) int {
		if _, err := compileResource(&crds[index], j.Objects[index]); err != nil {
			return failed
		}
		return 0
	}}, err
}

func rulesWorkload(j *job) (workload, error) {
	resources, err := loadResources(j)
	if err != nil {
		return workload{}, err
	}
	r := resources[0]
	validator := schemacel.NewValidator(r.structural, true, celconfig.PerCallLimit)
	run := func(object *unstructured.Unstructured) (field.ErrorList, int64) {
		return validator.Validate(context.Background(), nil, r.structural, object.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	var objects []*unstructured.Unstructured
	var cost uint64
	for _, body := range j.Objects {
		object, err := r.decode([]byte(body))
		if err != nil {
			return workload{}, err
		}
		_, left := run(object)
		cost += uint64(celconfig.RuntimeCELCostBudget - left)
		objects = append(objects, object)
	}
	return workload{cost: &cost, visit: func(index int) int {
		errs, _ := run(objects[index])
		return len(errs)
	}}, nil
}

func wholeWorkload(j *job) (workload, error) {
	resources, err := loadResources(j)
	bodies, olds := asBytes(j.Objects), asBytes(j.Old)
	return workload{visit: func(index int) int {
		r, body := resources[index], bodies[index]
		if j.Task == "yaml" {
			var err error
			if body, err = yaml.YAMLToJSON(body); err != nil {
				return failed
			}
		}
		object, err := r.decode(body)
		if err != nil {
			return failed
		}
		if len(olds) == 0 {
			return len(r.Validate(context.Background(), object))
		}
		old, err := r.decode(olds[index])
		if err != nil {
			return failed
		}
		object.SetResourceVersion("1")
		var forgiven warningCounter
		errs := r.ValidateUpdate(warning.WithWarningRecorder(context.Background(), &forgiven), object, old)
		return len(errs) + int(forgiven)
	}}, err
}

// warningCounter counts the failures that ratcheting forgives.
type warningCounter int

func (c *warningCounter) AddWarning(string, string) {
	*c++
}

// parseAll reads documents of JSON or YAML.
func parseAll[T any](texts []string) ([]T, error) {
	parsed := make([]T, len(texts))
	for index, text := range texts {
		if err := yaml.Unmarshal([]byte(text), &parsed[index]); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func asBytes(texts []string) [][]byte {
	bodies := make([][]byte, len(texts))
	for index, text := range texts {
		bodies[index] = []byte(text)
	}
	return bodies
}
