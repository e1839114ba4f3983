package main

import (
	"encoding/base64"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	attributes "google.golang.org/genproto/googleapis/rpc/context/attribute_context"
	"google.golang.org/protobuf/proto"
)

// protobufWorkload goes from the wire format to the result, by Go's quickest way: generated code, and
// one message and one activation for all objects.
func protobufWorkload(j *job) (workload, error) {
	message := &attributes.AttributeContext{}
	declared := cel.ObjectType(string(proto.MessageName(message)))
	fast, metered, err := planBoth(j.Expression, cel.Types(message), cel.Variable("object", declared))
	if err != nil {
		return workload{}, err
	}
	bound, err := cel.NewActivation(map[string]any{"object": message})
	if err != nil {
		return workload{}, err
	}
	var bodies [][]byte
	var cost uint64
	for _, text := range j.Objects {
		body, err := base64.StdEncoding.DecodeString(text)
		if err == nil {
			err = proto.Unmarshal(body, message)
		}
		if err != nil {
			return workload{}, err
		}
		_, details, err := metered.Eval(bound)
		if err != nil {
			return workload{}, err
		}
		cost += *details.ActualCost()
		bodies = append(bodies, body)
	}
	return workload{cost: &cost, visit: func(index int) int {
		if proto.Unmarshal(bodies[index], message) != nil {
			return failed
		}
		result, _, err := fast.Eval(bound)
		if err != nil {
			return failed
		}
		return count(result == types.True)
	}}, nil
}
