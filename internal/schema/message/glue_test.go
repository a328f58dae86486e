package message

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// conformance/glue decodes what AWS's serializer writes. These tests have what it does not.

const (
	gluePlainFrame = "\x03\x000123456789abcdef"
	glueZlibFrame  = "\x03\x050123456789abcdef"
)

func compressed(payload string) string {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = writer.Write([]byte(payload))
	_ = writer.Close()
	return out.String()
}

// glueSchemas has a file that Glue numbers A, B, B.CodesEntry, B.Inner, and bare bytes.
func glueSchemas(t testing.TB) (file, bare compat.Schema) {
	file, fileErr := protobuf.Format.Parse(t.Context(), compat.Source{Text: `syntax = "proto3";
		message B { map<int32, int32> codes = 1; message Inner { int32 inner = 1; } } message A { int32 a = 1; }`})
	bare, bareErr := avro.Format.Parse(t.Context(), compat.Source{Text: `"bytes"`})
	if err := errors.Join(fileErr, bareErr); err != nil {
		t.Fatal(err)
	}
	return file, bare
}

func readWith(schema compat.Schema, message string) (string, error) {
	m, err := Open([]byte(message), "")
	if err != nil {
		return "", err
	}
	record, err := m.Read(schema)
	return record.JSON, err
}

func TestGluesFraming(t *testing.T) {
	file, bare := glueSchemas(t)
	whole := compressed("\x00\x08\x07")
	for _, test := range []struct {
		schema        compat.Schema
		message, want string
	}{
		{file, gluePlainFrame + "\x00\x08\x07", `{"a":7}`},
		{file, gluePlainFrame + "\x03\x08\x07", `{"inner":7}`},
		{file, glueZlibFrame + whole, `{"a":7}`},
		{bare, gluePlainFrame + "\x04hi", `"hi"`},
		{bare, gluePlainFrame + "hi", "do not start with their length"},
		{file, gluePlainFrame + "\x02", "the map entry B.CodesEntry"},
		{file, gluePlainFrame + "\x04", "at byte 18: the message index is 4, but the schema has 4 messages"},
		{file, gluePlainFrame, "index is cut short"},
		{file, gluePlainFrame + "\x03\x08\x07\xff", "at byte 21"},
		{file, glueZlibFrame + compressed("\x03\x08\x07\xff"), "in its expanded payload, at byte 3"},
		{file, gluePlainFrame[:17], "ends at byte 17"},
		{file, "\x03\x01", "not the compression 0 or 5"},
		{file, glueZlibFrame, "zlib data is cut short"},
		{file, glueZlibFrame + whole[:len(whole)-1], "zlib data is cut short"},
		{file, glueZlibFrame + whole[:len(whole)-1] + "?", "zlib data is damaged"},
		{file, glueZlibFrame + whole + "\n", "goes on after its zlib data"},
		{file, glueZlibFrame + compressed(strings.Repeat("\x00", maxExpanded+1)), "limit of 8 MiB"},
	} {
		if got, err := readWith(test.schema, test.message); got != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%.40x: %s, %v; want %s", test.message, got, err, test.want)
		}
	}
}

// FuzzGlue holds that Glue's frame is recognized in each notation, that compression changes no
// record, and that any other input gives a refusal.
func FuzzGlue(f *testing.F) {
	f.Add("\x00\x08\x07")
	f.Add("\x04hi")
	f.Add(compressed("\x03\x08\x07"))
	file, bare := glueSchemas(f)
	f.Fuzz(func(t *testing.T, payload string) {
		message := []byte(glueZlibFrame + payload)
		for _, given := range []string{
			string(message), hex.EncodeToString(message), base64.StdEncoding.EncodeToString(message), fmt.Sprint(message),
		} {
			if got, err := Bytes([]byte(given), "", false); err != nil || !bytes.Equal(got, message) {
				t.Errorf("%q was read as %x, %v", given, got, err)
			}
		}
		for _, schema := range []compat.Schema{file, bare} {
			plain, plainErr := readWith(schema, gluePlainFrame+payload)
			expanded, expandedErr := readWith(schema, glueZlibFrame+compressed(payload))
			if plain != expanded {
				t.Errorf("%x is %s, but after compression %s", payload, plain, expanded)
			}
			_, zlibErr := readWith(schema, string(message))
			_, frameErr := readWith(schema, "\x03"+payload)
			for _, err := range []error{plainErr, expandedErr, zlibErr, frameErr} {
				if err != nil && !errors.Is(err, errcode.Unprocessable) {
					t.Errorf("%x gives %v", payload, err)
				}
			}
		}
	})
}
