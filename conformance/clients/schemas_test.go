package clients

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// A format is a folder of testdata. Each has the same schemas, which take the same records.
type format struct {
	schemaType, dir, extension string
	// address is the file that the shipment refers to, and reference is the name that it uses.
	address, reference string
}

var (
	avroFormat     = format{"AVRO", "avro", ".avsc", "address", "geo.Address"}
	protobufFormat = format{"PROTOBUF", "protobuf", ".proto", "geo/address", "geo/address.proto"}
	jsonFormat     = format{"JSON", "json", ".json", "address", "address.json"}

	formats = []format{avroFormat, protobufFormat, jsonFormat}
)

var (
	order         = parseRecord(`{"id": "o-1", "total": 12.5, "email": "zoë@example.com"}`)
	extendedOrder = parseRecord(`{"id": "o-2", "total": 7.25, "email": "li@example.com", "note": "gift"}`)
	brokenOrder   = parseRecord(`{"id": "o-3", "total": "plenty", "email": "sam@example.com"}`)
	shipment      = parseRecord(`{"destination": {"city": "Tromsø"}, "parcels": [{"weight": 1.5}, {"weight": 0.25}]}`)
)

// A schema is a registration, plus what generated code would hold for Protobuf.
type schema struct {
	harness.Schema
	Files   [][]byte `json:"files,omitempty"` // FileDescriptorProtos, each after those that it imports
	Message string   `json:"message,omitempty"`

	descriptor protoreflect.MessageDescriptor
}

// load reads a file of testdata, and takes its first message if it is a Protobuf file.
func (f format) load(t *testing.T, name string) schema {
	t.Helper()
	dir, file := filepath.Join("testdata", f.dir), name+f.extension
	text, err := os.ReadFile(filepath.Join(dir, file))
	must(t, err)
	s := schema{Schema: harness.Schema{Type: f.schemaType, Text: string(text)}}
	if f != protobufFormat {
		return s
	}
	compiler := protocompile.Compiler{Resolver: protocompile.CompositeResolver{
		&protocompile.SourceResolver{ImportPaths: []string{dir}},
		protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
			builtIn, err := protoregistry.GlobalFiles.FindFileByPath(path)
			return protocompile.SearchResult{Desc: builtIn}, err
		}),
	}}
	files, err := compiler.Compile(t.Context(), file)
	must(t, err)
	s.addFile(t, files[0], map[string]bool{})
	return s.withMessage(files[0].Messages().Get(0))
}

func (s schema) withMessage(descriptor protoreflect.MessageDescriptor) schema {
	s.descriptor, s.Message = descriptor, string(descriptor.FullName())
	return s
}

func (s *schema) addFile(t *testing.T, file protoreflect.FileDescriptor, added map[string]bool) {
	if added[file.Path()] {
		return
	}
	added[file.Path()] = true
	for i := range file.Imports().Len() {
		s.addFile(t, file.Imports().Get(i).FileDescriptor, added)
	}
	encoded, err := proto.Marshal(protodesc.ToFileDescriptorProto(file))
	must(t, err)
	s.Files = append(s.Files, encoded)
}

// shipmentFor returns the schema with a reference, as the given client needs it. Confluent's Protobuf
// serializers register imports themselves, under the file's path; all others are told of a subject.
func (f format) shipmentFor(t *testing.T, c client, registry harness.Client) schema {
	t.Helper()
	s := f.load(t, "shipment")
	s.References = []harness.Reference{{Name: f.reference, Subject: f.reference, Version: 1}}
	if f != protobufFormat || c == kafkaJS {
		registry.Register(t, f.reference, f.load(t, f.address).Schema)
	}
	return s
}
