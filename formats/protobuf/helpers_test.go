package protobuf_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

const (
	proto2 = "syntax = \"proto2\";\n"
	proto3 = "syntax = \"proto3\";\n"
)

// m2 and m3 make a file of one message, M.
func m2(body string) string { return proto2 + "message M { " + body + " }\n" }
func m3(body string) string { return proto3 + "message M { " + body + " }\n" }

func parse(t testing.TB, text string, imports ...compat.Import) compat.Schema {
	t.Helper()
	schema, err := protobuf.Format.Parse(context.Background(), compat.Source{Text: text, Imports: imports})
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, text)
	}
	return schema
}

// history takes the newest version first.
func history(level compat.Level, schemas ...compat.Schema) compat.History {
	h := compat.History{Level: level}
	for i, schema := range schemas {
		h.Versions = append(h.Versions, compat.Version{Number: len(schemas) - i, Schema: schema})
	}
	return h
}

// must unwraps a result that only a bug could make an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorTypes(findings []compat.Finding) string {
	var types []string
	for _, finding := range findings {
		types = append(types, finding.ErrorType)
	}
	slices.Sort(types)
	return strings.Join(slices.Compact(types), " ")
}

// compile links a text as protoc would, with none of this package's code.
func compile(text string) (protoreflect.FileDescriptor, error) {
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"test.proto": text})}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(source)}
	files, err := compiler.Compile(context.Background(), "test.proto")
	if err != nil {
		return nil, err
	}
	return files[0], nil
}
