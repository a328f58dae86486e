package message

import (
	"testing"

	"github.com/google/uuid"
)

// A scan must count a record under the schema that decoding would use.
func FuzzPeekAgreesWithOpenRaw(f *testing.F) {
	seeds := []string{"", "{}", "\x00\x00", "\x00\x00\x00\x00\x07", "\x01short", "\x010123456789abcdef\x00"}
	for _, message := range seeds {
		for _, header := range seeds {
			f.Add([]byte(message), []byte(header))
		}
	}
	f.Fuzz(func(t *testing.T, message, header []byte) {
		id, guid, framed := Peek(message, header)
		opened, err := OpenRaw(message, header)
		wantGUID := uuid.Nil
		if opened.GUID != nil {
			wantGUID = *opened.GUID
		}
		if framed != (err == nil) || id != opened.ID || guid != wantGUID {
			t.Errorf("Peek gives %d, %v, %v, and OpenRaw %v, %v", id, guid, framed, opened.Frame, err)
		}
	})
}
