package main

import (
	"context"
	"encoding/json"
	"reflect"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
)

// compileValidations handles the plain policies of the benchmark, which have only validations.
func compileValidations(policy *admissionregistration.ValidatingAdmissionPolicy) validating.Validator {
	compiler := plugincel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	compile := func(expressions []plugincel.ExpressionAccessor) plugincel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, plugincel.OptionalVariableDeclarations{}, environment.StoredExpressions)
	}
	var conditions []plugincel.ExpressionAccessor
	for _, each := range policy.Spec.Validations {
		conditions = append(conditions, &validating.ValidationCondition{Expression: each.Expression, Message: each.Message})
	}
	// Its last parameter came in 1.36.
	newValidator := reflect.ValueOf(validating.NewValidator)
	given := []any{compile(conditions), nil, compile(nil), compile(nil), policy.Spec.FailurePolicy, nil}
	arguments := make([]reflect.Value, newValidator.Type().NumIn())
	for index := range arguments {
		if arguments[index] = reflect.ValueOf(given[index]); given[index] == nil {
			arguments[index] = reflect.Zero(newValidator.Type().In(index))
		}
	}
	return newValidator.Call(arguments)[0].Interface().(validating.Validator)
}

// policiesWorkload runs every policy on every object, which spares Go the matching and the bindings.
func policiesWorkload(j *job) (workload, error) {
	var validators []validating.Validator
	for _, document := range j.Rules {
		var policy admissionregistration.ValidatingAdmissionPolicy
		if err := json.Unmarshal([]byte(document), &policy); err != nil {
			return workload{}, err
		}
		if policy.Kind == "ValidatingAdmissionPolicy" {
			validators = append(validators, compileValidations(&policy))
		}
	}
	bodies := asBytes(j.Objects)
	admin := &user.DefaultInfo{Name: "admin"}
	return workload{visit: func(index int) int {
		object := &unstructured.Unstructured{}
		if utiljson.Unmarshal(bodies[index], &object.Object) != nil {
			return failed
		}
		kind := object.GroupVersionKind()
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		attributes := admission.NewAttributesRecord(
			object, nil, kind, object.GetNamespace(), object.GetName(), plural, "", admission.Create, nil, false, admin)
		// The object is of the wanted kind, so nothing is converted.
		request, err := admission.NewVersionedAttributes(attributes, kind, nil)
		if err != nil {
			return failed
		}
		failures := 0
		for _, validator := range validators {
			result := validator.Validate(context.Background(), plural, request, nil, nil, celconfig.RuntimeCELCostBudget, nil)
			for _, decision := range result.Decisions {
				failures += count(decision.Action == validating.ActionDeny)
			}
		}
		return failures
	}}, nil
}
