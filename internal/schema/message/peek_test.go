package message

import (
	"testing"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// A scan must count a record under the schema that decoding would use.
func FuzzPeekAgreesWithOpenRaw(f *testing.F) {
	seeds := []string{"", "{}", "\x00\x00", "\x00\x00\x00\x00\x07", "\x01short", "\x010123456789abcdef\x00",
		"\x03\x000123456789abcdef", "\x03\x050123456789abcdef", "\x03\x010123456789abcdef", "\x03\x00short"}
	for _, message := range seeds {
		for _, header := range seeds {
			f.Add([]byte(message), []byte(header))
		}
	}
	f.Fuzz(func(t *testing.T, message, header []byte) {
		peeked, framed := Peek(message, header)
		opened, err := OpenRaw(message, header)
		want := Peeked{ID: opened.ID, GUID: model.Or(opened.GUID, uuid.Nil), UUID: model.Or(opened.UUID, uuid.Nil)}
		if framed != (err == nil) || peeked != want {
			t.Errorf("Peek gives %v, %v, and OpenRaw %v, %v", peeked, framed, opened.Frame, err)
		}
	})
}
