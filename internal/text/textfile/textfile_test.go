package textfile

import (
	"bytes"
	"strings"
	"testing"
)

var saved = []string{"a\r\né", "\xEF\xBB\xBFa\r\né", "\xFF\xFEa\x00\r\x00\n\x00\xE9\x00", "\xFE\xFF\x00a\x00\r\x00\n\x00\xE9", "a\x00\r\x00\n\x00\xE9\x00"}

func TestEncodingsReadAlikeAndAreKept(t *testing.T) {
	for _, data := range saved {
		text, encoding, err := Decode([]byte(data))
		if err != nil || text != "a\r\né" || string(encoding.Encode(text)) != data {
			t.Errorf("%q gives %q, %v, and is saved as %q", data, text, err, encoding.Encode(text))
		}
	}
}

func TestOtherEncodingsAreRefusedByLine(t *testing.T) {
	if _, _, err := Decode([]byte("ok\ncaf\xE9")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range saved {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, encoding, err := Decode(data)
		if err == nil && !strings.Contains(text, "\uFFFD") && !bytes.Equal(encoding.Encode(text), data) {
			t.Errorf("%q would be saved as %q", data, encoding.Encode(text))
		}
	})
}
