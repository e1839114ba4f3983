package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"
)

// question is a case of corpus/expressions; any recorded answer in it is ignored.
type question struct {
	ID   string          `json:"id,omitempty"`
	Expr string          `json:"expr"`
	Vars json.RawMessage `json:"vars,omitempty"`
	// Types declares variables, as in "map(string, list(int))". The others are dyn.
	Types map[string]string `json:"types,omitempty"`
	// Sizes gives the estimator the greatest size at a path, such as "names.@items".
	Sizes map[string]uint64 `json:"sizes,omitempty"`
	// Release says which build of the peer is asked.
	Release string `json:"release,omitempty"`
}

type estimate struct {
	Min uint64 `json:"min"`
	Max uint64 `json:"max"`
}

type verdict struct {
	question
	Value        json.RawMessage `json:"value,omitempty"`
	Type         string          `json:"type,omitempty"`
	Error        string          `json:"error,omitempty"`
	Cost         *uint64         `json:"cost,omitempty"`
	CompileError string          `json:"compile_error,omitempty"`
	StaticType   string          `json:"static_type,omitempty"`
	Estimate     *estimate       `json:"estimate,omitempty"`
	Panic        string          `json:"panic,omitempty"`
}

type oracle struct {
	// Extending an environment takes longer than most evaluations.
	environments map[string]*cel.Env
}

func newOracle() *oracle {
	return &oracle{environments: map[string]*cel.Env{}}
}

// serverEnvironment is the one in which the server runs stored expressions.
func serverEnvironment() *cel.Env {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
}

func (o *oracle) environment(types map[string]string) (*cel.Env, error) {
	key := fmt.Sprint(types)
	if env, ok := o.environments[key]; ok {
		return env, nil
	}
	var options []cel.EnvOption
	for _, name := range slices.Sorted(maps.Keys(types)) {
		declared, err := parseType(types[name])
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", name, err)
		}
		options = append(options, cel.Variable(name, declared))
	}
	env, err := serverEnvironment().Extend(options...)
	if err == nil {
		o.environments[key] = env
	}
	return env, err
}

func (o *oracle) answer(q question) (verdict, error) {
	vars := map[string]any{}
	if q.Vars != nil {
		if err := utiljson.Unmarshal(q.Vars, &vars); err != nil {
			return verdict{}, fmt.Errorf("vars: %w", err)
		}
	}
	types := map[string]string{}
	for name := range vars {
		types[name] = "dyn"
	}
	maps.Copy(types, q.Types)
	env, err := o.environment(types)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{question: q}
	v.evaluate(env, vars)
	return v, nil
}

func (v *verdict) evaluate(env *cel.Env, vars map[string]any) {
	defer func() {
		if cause := recover(); cause != nil {
			*v = verdict{question: v.question, Panic: fmt.Sprint(cause)}
		}
	}()
	ast, issues := env.Compile(v.Expr)
	if issues.Err() != nil {
		v.CompileError = issues.String()
		return
	}
	v.StaticType = cel.FormatCELType(ast.OutputType())
	program, err := env.Program(ast)
	if err != nil {
		v.CompileError = "program instantiation failed: " + err.Error()
		return
	}
	if bounds, err := env.EstimateCost(ast, &library.CostEstimator{SizeEstimator: sizeHints(v.Sizes)}); err == nil {
		v.Estimate = &estimate{Min: bounds.Min, Max: bounds.Max}
	}
	result, details, err := program.Eval(vars)
	if err != nil {
		// Program.Eval turns a panic into an error with this prefix.
		if cause, panicked := strings.CutPrefix(err.Error(), "internal error: "); panicked {
			v.Panic = cause
			return
		}
		v.Error = err.Error()
	} else if v.Value, err = json.Marshal(plain(result)); err != nil {
		v.Error = rootCause(err).Error()
	} else {
		v.Type = result.Type().TypeName()
	}
	if details != nil {
		v.Cost = details.ActualCost()
	}
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// sizeHints answers as the estimator for a CRD's schema does.
type sizeHints map[string]uint64

func (hints sizeHints) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if most, ok := hints[strings.Join(node.Path(), ".")]; ok {
		return &checker.SizeEstimate{Min: 0, Max: most}
	}
	return nil
}

func (sizeHints) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}

var scalarTypes = map[string]*cel.Type{
	"bool": cel.BoolType, "bytes": cel.BytesType, "double": cel.DoubleType, "duration": cel.DurationType,
	"dyn": cel.DynType, "int": cel.IntType, "null_type": cel.NullType, "string": cel.StringType,
	"timestamp": cel.TimestampType, "uint": cel.UintType,
}

func parseType(text string) (*cel.Type, error) {
	text = strings.TrimSpace(text)
	if scalar, ok := scalarTypes[text]; ok {
		return scalar, nil
	}
	name, parameters, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	switch name {
	case "list":
		item, err := parseType(parameters)
		return cel.ListType(item), err
	case "optional_type":
		item, err := parseType(parameters)
		return cel.OptionalType(item), err
	case "map":
		keyText, valueText, _ := strings.Cut(parameters, ",")
		key, keyErr := parseType(keyText)
		value, valueErr := parseType(valueText)
		return cel.MapType(key, value), errors.Join(keyErr, valueErr)
	}
	return nil, fmt.Errorf("unknown type %q", text)
}
