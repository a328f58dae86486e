// Package descriptor converts between trees and FileDescriptorProtos.
//
// Neither direction compiles anything. Both follow Confluent, because the text read from a
// descriptor is what gets stored, and because consumers pick a message from a built
// descriptor by its position.
package descriptor

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxParts bounds the fields in an encoded descriptor. A field can be as small as two bytes on
	// the wire and still take hundreds in memory.
	maxParts = 600_000
	// maxLevels bounds the nesting. It is low because nesting multiplies the size of the printed
	// text, which is not known until it is printed. protoc stops at 32.
	maxLevels = 64
)

// LooksEncoded reports whether a source has only the characters of base64.
func LooksEncoded(source string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n"
	return strings.Trim(source, alphabet) == "" && strings.TrimSpace(source) != ""
}

// Text is the stored text of a descriptor in base64.
func Text(ctx context.Context, encoded string) (string, error) {
	release, err := text.Reserve(ctx, len(encoded))
	if err != nil {
		return "", err
	}
	defer release()
	file, err := decode(encoded)
	if err != nil {
		message := "the schema is neither .proto text nor a FileDescriptorProto in base64: " + err.Error()
		return "", &compat.ParseError{Message: message}
	}
	return text.Print(Read(file)), nil
}

// TextWithWeakImports is [Text] with the weak imports kept as plain ones. It is empty if the
// source is no descriptor or has no weak import.
func TextWithWeakImports(ctx context.Context, source string) (string, error) {
	if !LooksEncoded(source) {
		return "", nil
	}
	release, err := text.Reserve(ctx, len(source))
	if err != nil {
		return "", err
	}
	defer release()
	file, _ := decode(source) // The nil of a failure has no weak imports.
	if len(file.GetWeakDependency()) == 0 {
		return "", nil
	}
	file.WeakDependency = nil
	return text.Print(Read(file)), nil
}

var errMalformed = errors.New("it is cut short or is something else")

// decode reads a FileDescriptorProto from base64, with or without padding.
func decode(encoded string) (*descriptorpb.FileDescriptorProto, error) {
	if strings.ContainsAny(encoded, "\r\n") {
		return nil, errors.New("base64 must be on one line, with no line break at its end")
	}
	encoding := base64.RawStdEncoding
	if strings.HasSuffix(encoded, "=") {
		encoding = base64.StdEncoding
	}
	raw, err := encoding.DecodeString(encoded)
	if err != nil {
		return nil, errMalformed
	}
	file := &descriptorpb.FileDescriptorProto{}
	parts := 0
	if err := checkLimits(raw, file.ProtoReflect().Descriptor(), 0, &parts); err != nil {
		return nil, err
	}
	// The empty resolver leaves custom options unparsed, whatever the program has registered.
	options := proto.UnmarshalOptions{AllowPartial: true, Resolver: &protoregistry.Types{}}
	if options.Unmarshal(raw, file) != nil {
		return nil, errMalformed
	}
	onlyUnknownFields := len(file.ProtoReflect().GetUnknown()) == len(raw)
	if onlyUnknownFields {
		return nil, errMalformed
	}
	return file, nil
}

// checkLimits walks an encoded message and checks its depth and size, before unmarshalling
// allocates anything. parts counts the fields seen so far.
func checkLimits(raw []byte, kind protoreflect.MessageDescriptor, level int, parts *int) error {
	if level > maxLevels {
		return fmt.Errorf("it nests deeper than the limit of %d levels", maxLevels)
	}
	for len(raw) > 0 {
		number, wire, length := protowire.ConsumeField(raw)
		if length < 0 {
			return errMalformed
		}
		*parts++
		if *parts > maxParts {
			return fmt.Errorf("it has more than the limit of %d parts", maxParts)
		}
		if field := kind.Fields().ByNumber(number); field != nil && field.Message() != nil && wire == protowire.BytesType {
			if err := checkLimits(contents(raw), field.Message(), level+1, parts); err != nil {
				return err
			}
		}
		raw = raw[length:]
	}
	return nil
}

// contents is the value of the length-delimited field at the start of raw.
func contents(raw []byte) []byte {
	_, _, length := protowire.ConsumeTag(raw)
	value, _ := protowire.ConsumeBytes(raw[length:])
	return value
}

// Serialize is the descriptor of a linked file in base64.
func Serialize(f *tree.File) (string, error) {
	file, err := Build(f)
	if err != nil {
		return "", err
	}
	raw, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(file)
	if err != nil {
		return "", fmt.Errorf("encoding the descriptor: %w", err)
	}
	return base64.StdEncoding.EncodeToString(raw), nil
}
