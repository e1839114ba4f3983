// Command descriptors writes a FileDescriptorSet to standard output: the messages of the CEL
// specification's suite and of the benchmark, with all that they import.
package main

import (
	"fmt"
	"os"

	"cel.dev/expr/conformance/proto2"
	"cel.dev/expr/conformance/proto3"
	attributes "google.golang.org/genproto/googleapis/rpc/context/attribute_context"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

func main() {
	var set descriptorpb.FileDescriptorSet
	seen := map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for index := range file.Imports().Len() {
			add(file.Imports().Get(index).FileDescriptor)
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	add(proto2.File_cel_expr_conformance_proto2_test_all_types_extensions_proto)
	add(proto3.File_cel_expr_conformance_proto3_test_all_types_proto)
	add(attributes.File_google_rpc_context_attribute_context_proto)

	encoded, err := proto.Marshal(&set)
	if err == nil {
		_, err = os.Stdout.Write(encoded)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "descriptors:", err)
		os.Exit(2)
	}
}
