package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

// mutatingPolicy is what the benchmark's policies have. Their Go type is in another package in each release.
type mutatingPolicy struct {
	Spec struct {
		Mutations []struct {
			JSONPatch          *patch.JSONPatchCondition
			ApplyConfiguration *patch.ApplyConfigurationCondition
		}
	}
}

func loadPatchers(rules []string) ([]patch.Patcher, error) {
	policies, err := parseAll[mutatingPolicy](rules)
	if err != nil {
		return nil, err
	}
	compiler, err := plugincel.NewCompositedCompiler(baseEnvironment())
	if err != nil {
		return nil, err
	}
	compile := func(expression plugincel.ExpressionAccessor) plugincel.MutatingEvaluator {
		declared := plugincel.OptionalVariableDeclarations{HasPatchTypes: true}
		return compiler.CompileMutatingEvaluator(expression, declared, environment.StoredExpressions)
	}
	var patchers []patch.Patcher
	for _, policy := range policies {
		for _, mutation := range policy.Spec.Mutations {
			if mutation.JSONPatch != nil {
				patchers = append(patchers, patch.NewJSONPatcher(compile(mutation.JSONPatch)))
			} else {
				patchers = append(patchers, patch.NewApplyConfigurationPatcher(compile(mutation.ApplyConfiguration)))
			}
		}
	}
	return patchers, nil
}

// mutationWorkload applies every mutation to every object, which stays unstructured. It is spared the
// matching, and the conversion to a struct after each. The server too compares, to know what to run again.
func mutationWorkload(j *job) (workload, error) {
	patchers, err := loadPatchers(j.Rules)
	bodies := asBytes(j.Objects)
	interfaces := admission.NewObjectInterfacesFromScheme(scheme.Scheme)
	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	return workload{visit: func(index int) int {
		object := &unstructured.Unstructured{}
		if utiljson.Unmarshal(bodies[index], &object.Object) != nil {
			return failed
		}
		changes := 0
		for _, patcher := range patchers {
			request, err := creation(object)
			if err != nil {
				return failed
			}
			patched, err := patcher.Patch(context.Background(), patch.Request{
				MatchedResource:     request.GetResource(),
				VersionedAttributes: request,
				ObjectInterfaces:    interfaces,
				TypeConverter:       converter,
			}, celconfig.RuntimeCELCostBudget)
			after, isUnstructured := patched.(*unstructured.Unstructured)
			if err != nil || !isUnstructured {
				return failed
			}
			changes += count(!equality.Semantic.DeepEqual(object, after))
			object = after
		}
		return changes
	}}, err
}
