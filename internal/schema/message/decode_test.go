package message

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const guid = "095d71cf12556b9d5e330ad575b3df5d"

func decoded(t testing.TB, message []byte, header string) (string, error) {
	schema, err := protobuf.Format.Parse(t.Context(), compat.Source{Text: `syntax = "proto3"; message A { int32 a = 1; } message B { string b = 1; }`})
	if err != nil {
		t.Fatal(err)
	}
	m, err := Open(message, header)
	if err != nil {
		return "", err
	}
	record, err := m.Read(schema)
	return record.JSON, err
}

func TestIndexesFollowTheFrame(t *testing.T) {
	for _, test := range []struct{ message, header, want string }{
		{"0000000001" + "00" + "0807", "", `{"a":7}`},
		{"01" + guid + "0202" + "0a0178", "", `{"b":"x"}`},
		{"0a0178", "01" + guid + "0202", `{"b":"x"}`},
		{"0807", guid, `{"a":7}`},
		{"0807", "AAAAAAEA", `{"a":7}`},
		{"0000000001" + "00" + "0807ff", "", "at byte 8"},
		{"0807ff", "01" + guid + "00", "at byte 2"},
		{"0807", "01" + guid + "0210", "in the header"},
		{"0807", "02", "the header starts with 0x02"},
	} {
		message, _ := hex.DecodeString(test.message)
		if got, err := decoded(t, message, test.header); got != test.want && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s with the header %q: %s, %v; want %s", test.message, test.header, got, err, test.want)
		}
	}
}

// FuzzMessage holds that a framed message is recognized in each encoding, and
// that any other input gives a refusal.
func FuzzMessage(f *testing.F) {
	f.Add([]byte{0, 0, 0, 1, 0, 8, 7}, "")
	f.Add([]byte{0, 0, 0, 1, 2}, guid)
	f.Fuzz(func(t *testing.T, rest []byte, header string) {
		message := append([]byte{0, 0, 0}, rest...)
		for _, given := range []string{string(message), hex.EncodeToString(message) + "\r\n", base64.URLEncoding.EncodeToString(message)} {
			if got, err := Bytes([]byte(given), "", false); err != nil || !bytes.Equal(got, message) {
				t.Errorf("%q was read as %x, %v", given, got, err)
			}
		}
		for _, data := range [][]byte{message, rest} {
			if _, err := decoded(t, data, header); err != nil && !errors.Is(err, errcode.Unprocessable) {
				t.Errorf("%x gives %v", data, err)
			}
		}
	})
}
