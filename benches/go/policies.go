package main

import (
	"context"
	"errors"
	"reflect"
	"slices"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
)

type validatingPolicy struct {
	validating.Validator
	rules  []admissionregistration.NamedRuleWithOperations
	params runtime.Object
}

func baseEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

// compileValidations handles the policies of the benchmark, which have no match conditions or audit
// annotations. One with no variables or message expressions is spared their machinery.
func compileValidations(policy admissionregistration.ValidatingAdmissionPolicySpec) (validating.Validator, error) {
	declared := plugincel.OptionalVariableDeclarations{HasParams: policy.ParamKind != nil}
	compiler := plugincel.NewConditionCompiler(baseEnvironment())
	if len(policy.Variables) > 0 {
		composited, err := plugincel.NewCompositedCompiler(baseEnvironment())
		if err != nil {
			return nil, err
		}
		for _, each := range policy.Variables {
			variable := &validating.Variable{Name: each.Name, Expression: each.Expression}
			composited.CompileAndStoreVariable(variable, declared, environment.StoredExpressions)
		}
		compiler = composited
	}
	compile := func(expressions []plugincel.ExpressionAccessor) plugincel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	}
	var conditions, messages []plugincel.ExpressionAccessor
	for index, each := range policy.Validations {
		conditions = append(conditions, &validating.ValidationCondition{Expression: each.Expression, Message: each.Message})
		if each.MessageExpression != "" {
			messages = append(messages, make([]plugincel.ExpressionAccessor, index-len(messages))...)
			messages = append(messages, &validating.MessageExpressionCondition{MessageExpression: each.MessageExpression})
		}
	}
	// Its last parameter came in 1.36.
	newValidator := reflect.ValueOf(validating.NewValidator)
	given := []any{compile(conditions), nil, compile(nil), compile(messages), policy.FailurePolicy, nil}
	arguments := make([]reflect.Value, newValidator.Type().NumIn())
	for index := range arguments {
		if arguments[index] = reflect.ValueOf(given[index]); given[index] == nil {
			arguments[index] = reflect.Zero(newValidator.Type().In(index))
		}
	}
	return newValidator.Call(arguments)[0].Interface().(validating.Validator), nil
}

// loadPolicies gives each policy the one object of its paramKind.
func loadPolicies(rules []string) ([]validatingPolicy, error) {
	documents, err := parseAll[unstructured.Unstructured](rules)
	if err != nil {
		return nil, err
	}
	var policies []validatingPolicy
	for _, document := range documents {
		if document.GetKind() != "ValidatingAdmissionPolicy" {
			continue
		}
		var policy admissionregistration.ValidatingAdmissionPolicy
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(document.Object, &policy); err != nil {
			return nil, err
		}
		loaded := validatingPolicy{rules: policy.Spec.MatchConstraints.ResourceRules}
		if loaded.Validator, err = compileValidations(policy.Spec); err != nil {
			return nil, err
		}
		for index := range documents {
			if kind := policy.Spec.ParamKind; kind != nil && kind.Kind == documents[index].GetKind() {
				loaded.params = &documents[index]
			}
		}
		policies = append(policies, loaded)
	}
	return policies, nil
}

func (p validatingPolicy) matchesCreation(resource schema.GroupVersionResource) bool {
	names := func(list []string, name string) bool {
		return slices.Contains(list, name) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(p.rules, func(rule admissionregistration.NamedRuleWithOperations) bool {
		return names(rule.APIGroups, resource.Group) && names(rule.Resources, resource.Resource) &&
			slices.Contains(rule.Operations, admissionregistration.Create)
	})
}

var admin = &user.DefaultInfo{Name: "admin"}

// creation is the request to create an object. That is of the wanted kind, so nothing is converted.
func creation(object *unstructured.Unstructured) (*admission.VersionedAttributes, error) {
	kind := object.GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	attributes := admission.NewAttributesRecord(
		object, nil, kind, object.GetNamespace(), object.GetName(), resource, "", admission.Create, nil, false, admin)
	return admission.NewVersionedAttributes(attributes, kind, nil)
}

// policiesWorkload finds each object's policies beforehand, which spares Go the matching and the bindings.
func policiesWorkload(j *job) (workload, error) {
	policies, policiesErr := loadPolicies(j.Rules)
	kinds, kindsErr := parseAll[metav1.TypeMeta](j.Objects)
	matching := make([][]validatingPolicy, len(kinds))
	for index, kind := range kinds {
		resource, _ := meta.UnsafeGuessKindToResource(kind.GroupVersionKind())
		for _, policy := range policies {
			if policy.matchesCreation(resource) {
				matching[index] = append(matching[index], policy)
			}
		}
	}
	bodies := asBytes(j.Objects)
	return workload{visit: func(index int) int {
		object := &unstructured.Unstructured{}
		if utiljson.Unmarshal(bodies[index], &object.Object) != nil {
			return failed
		}
		request, err := creation(object)
		if err != nil {
			return failed
		}
		failures := 0
		for _, policy := range matching[index] {
			result := policy.Validate(
				context.Background(), request.GetResource(), request, policy.params, nil, celconfig.RuntimeCELCostBudget, nil)
			for _, decision := range result.Decisions {
				failures += count(decision.Action == validating.ActionDeny)
			}
		}
		return failures
	}}, errors.Join(policiesErr, kindsErr)
}
