package main

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/cel/library"
)

func decodeWorkload(j *job) (workload, error) {
	bodies := asBytes(j.Objects)
	return workload{visit: func(index int) int {
		var object map[string]any
		return failed * count(utiljson.Unmarshal(bodies[index], &object) != nil)
	}}, nil
}

// unmeteredEnvironment has the server's libraries. The server's own cannot stop tracking cost.
func unmeteredEnvironment() (*cel.Env, error) {
	return cel.NewEnv(
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), cel.DefaultUTCTimeZone(true),
		ext.Strings(ext.StringsVersion(2)), ext.Sets(), ext.TwoVarComprehensions(), ext.Lists(ext.ListsVersion(3)),
		library.URLs(), library.Regex(), library.Lists(), library.Quantity(), library.IP(), library.CIDR(),
		library.Format(), library.SemverLib(library.SemverVersion(1)),
	)
}

func plan(base *cel.Env, expression string, declarations []cel.EnvOption) (cel.Program, error) {
	env, err := base.Extend(declarations...)
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	return env.Program(ast, cel.EvalOptions(cel.OptOptimize))
}

// planBoth gives cel-go at its fastest, which is timed, and a metered program, which gives the cost.
func planBoth(expression string, declarations ...cel.EnvOption) (fast, metered cel.Program, err error) {
	env, err := unmeteredEnvironment()
	if err != nil {
		return nil, nil, err
	}
	if fast, err = plan(env, expression, declarations); err != nil {
		return nil, nil, err
	}
	metered, err = plan(serverEnvironment(), expression, declarations)
	return fast, metered, err
}

func expressionWorkload(j *job) (workload, error) {
	fast, metered, err := planBoth(j.Expression, cel.Variable("object", cel.DynType))
	if err != nil {
		return workload{}, err
	}
	var bindings []cel.Activation
	var cost uint64
	for _, body := range j.Objects {
		var object map[string]any
		if err := utiljson.Unmarshal([]byte(body), &object); err != nil {
			return workload{}, err
		}
		bound, err := cel.NewActivation(map[string]any{"object": object})
		if err != nil {
			return workload{}, err
		}
		_, details, err := metered.Eval(bound)
		if err != nil {
			return workload{}, err
		}
		cost += *details.ActualCost()
		bindings = append(bindings, bound)
	}
	return workload{cost: &cost, visit: func(index int) int {
		result, _, err := fast.Eval(bindings[index])
		if err != nil {
			return failed
		}
		return count(result == types.True)
	}}, nil
}
