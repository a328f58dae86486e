package link

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/sourcecontextpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/typepb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/descriptor"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// embedded declares the types of google/type and confluent.
//
//go:embed builtin
var embedded embed.FS

// builtins returns the table of the built-in files, which is linked on first use and shared by
// all schemas. It panics only if the files embedded in this binary are broken.
func builtins() *table {
	loadOnce.Do(func() {
		var err error
		if loaded, err = loadBuiltins(); err != nil {
			panic(fmt.Sprintf("protobuf: a built-in file is broken: %v", err))
		}
	})
	return loaded
}

var (
	loadOnce sync.Once
	loaded   *table
)

// IsBuiltin reports whether an import of the path needs no reference.
func IsBuiltin(path string) bool { return builtinFile(path) != nil }

// BuiltinMessage returns the built-in message of a full name, or nil.
func BuiltinMessage(fullName string) *tree.Message {
	if !mayBeBuiltin([]byte(fullName)) {
		return nil
	}
	return builtins().symbols[types][fullName].message
}

// builtinFile returns the built-in file of an import path, or nil. It checks the prefix first
// so that other imports never load the built-in files.
func builtinFile(path string) *tree.File {
	if !strings.HasPrefix(path, "google/") && !strings.HasPrefix(path, "confluent/") {
		return nil
	}
	return builtins().files[path]
}

// mayBeBuiltin reports whether a full name is in a package that has built-in types.
func mayBeBuiltin(name []byte) bool {
	root := string(name[:min(len(name), len("confluent."))])
	return root == "confluent." || strings.HasPrefix(root, "google.")
}

// loadBuiltins links Google's well-known types, taken from the Protobuf library, with the
// embedded files.
func loadBuiltins() (*table, error) {
	var files []*tree.File
	for _, known := range []protoreflect.FileDescriptor{
		anypb.File_google_protobuf_any_proto,
		apipb.File_google_protobuf_api_proto,
		descriptorpb.File_google_protobuf_descriptor_proto,
		durationpb.File_google_protobuf_duration_proto,
		emptypb.File_google_protobuf_empty_proto,
		fieldmaskpb.File_google_protobuf_field_mask_proto,
		sourcecontextpb.File_google_protobuf_source_context_proto,
		structpb.File_google_protobuf_struct_proto,
		timestamppb.File_google_protobuf_timestamp_proto,
		typepb.File_google_protobuf_type_proto,
		wrapperspb.File_google_protobuf_wrappers_proto,
	} {
		file := descriptor.Read(protodesc.ToFileDescriptorProto(known))
		file.Name = known.Path()
		files = append(files, file)
	}
	err := fs.WalkDir(embedded, "builtin", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := embedded.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := text.Parse(context.Background(), string(source))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		file.Name = strings.TrimPrefix(path, "builtin/")
		files = append(files, file)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		file.Referenced, file.Builtin = true, true
	}
	t := newTable()
	t.standalone = true
	return t, t.link(context.Background(), files)
}
