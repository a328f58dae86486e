package textfile

import (
	"bytes"
	"strings"
	"testing"
)

// sample holds U+FFFD, which must not be taken for the trace of an invalid byte.
const sample = "a\r\né\uFFFD😀"

var saved = []string{
	sample,
	"\xEF\xBB\xBF" + sample,
	"\xFF\xFEa\x00\r\x00\n\x00\xE9\x00\xFD\xFF\x3D\xD8\x00\xDE",
	"\xFE\xFF\x00a\x00\r\x00\n\x00\xE9\xFF\xFD\xD8\x3D\xDE\x00",
}

func TestEncodingsReadAlikeAndAreKept(t *testing.T) {
	for _, data := range saved {
		text, encoding, err := Decode([]byte(data))
		if err != nil || text != sample || string(encoding.Encode(text)) != data {
			t.Errorf("%q gives %q, %v, and is saved as %q", data, text, err, encoding.Encode(text))
		}
	}
}

func TestOtherBytesAreRefused(t *testing.T) {
	for name, test := range map[string]struct{ data, want string }{
		"Latin-1":                  {"ok\ncaf\xE9\nok", "line 2"},
		"Latin-1 after a mark":     {"\xEF\xBB\xBF\uFFFD\n\ncaf\xE9", "line 3"},
		"half a UTF-16 character":  {"\xFF\xFEa\x00\n\x00b", "line 2"},
		"half a surrogate pair":    {"\xFE\xFF\x00\n\xD8\x3D\x00a", "line 2"},
		"UTF-16LE without a mark":  {"a\x00\xE9\x00", "without a byte-order mark"},
		"UTF-16BE without a mark":  {"\x00a\x00b", "without a byte-order mark"},
		"UTF-32, whose mark is FF": {"\xFF\xFE\x00\x00a\x00\x00\x00", "UTF-32"},
	} {
		if text, _, err := Decode([]byte(test.data)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s gives %q, %v; want an error with %q", name, text, err, test.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range append(saved, "", "\xEF\xBB\xBF", "\xFF\xFE", "\xFF\xFE\xFF\xFE", "\uFEFF\uFEFFa") {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, encoding, err := Decode(data)
		if err == nil && !bytes.Equal(encoding.Encode(text), data) {
			t.Errorf("%q would be saved as %q", data, encoding.Encode(text))
		}
	})
}
