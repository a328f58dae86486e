package message

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// pastes reads testdata/pastes, in which each file is testdata/message.bin in one tool's notation.
func pastes(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/pastes/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no pastes")
	}
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = string(text)
	}
	return texts
}

func TestPastes(t *testing.T) {
	want, err := os.ReadFile("testdata/message.bin")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range pastes(t) {
		for _, saved := range []string{text, "\uFEFF  " + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got, err := Bytes([]byte(saved), "", false); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s is read as %q, %v", name, got, err)
			}
		}
	}
}

func TestFaultyPastes(t *testing.T) {
	for text, want := range map[string]string{
		"00000000010e0":                       "cut short in the middle of a byte",
		"00 00 00 00 01 0":                    "cut short in the middle of a byte",
		"AAAAAAEOB":                           "cut short in the middle of a byte",
		"AAAAAAEOBG":                          "cut short in the middle of a byte",
		`\x00\x00\x00\x00\x01\x0`:             "cut short in the middle of a byte",
		`b'\x00\x00\x00\x00\x01hi`:            "cut short before its closing quote",
		"[0, 0, 0, 0, 1, 1":                   "cut short before its closing bracket",
		"00000000: 0000 0000 010":             "cut short in the middle of a byte",
		"00000000  00 00 00 00 01 0":          "cut short in the middle of a byte",
		"00000000010e04...":                   "cut short by the tool",
		"<Buffer 00 00 01 ... 20 more bytes>": "cut short by the tool",
		"00000000: 0000\n00000020: 0000":      "line 2 of the dump has the offset 00000020, but 2 bytes come before it",
		"00000000  00 00\n*\n7fffffff":        "more than 8 MiB",
		"00000000010g":                        `"g" after 5 bytes is no hex digit`,
		"[0, 0, 0, 0, 256]":                   `"256" after 4 bytes is no byte`,
		`"\u0000\u0000\ufffd"`:                "replaced some of its bytes",
	} {
		if got, err := Bytes([]byte(text), "", false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is read as %x, %v; want %s", text, got, err, want)
		}
	}
}

// With a header no magic byte confirms a guess, and a raw payload may be text.
func TestGuessesWithAHeader(t *testing.T) {
	for text, want := range map[string]string{
		"0807":              "\x08\x07",
		"CAc":               "\x08\x07",
		`\x0E\x04ab`:        "\x0e\x04ab",
		`b'\x08\x07'`:       "\x08\x07",
		`b''`:               "",
		`[8, 7]`:            `[8, 7]`,
		`{"a": "\u0000"}`:   `{"a": "\u0000"}`,
		`"hi"`:              `"hi"`,
		"\x08" + `\x00`:     "\x08" + `\x00`,
		"[1\xff":            "[1\xff",
		`"` + "a long text": `"` + "a long text",
	} {
		if got, err := Bytes([]byte(text), "", true); err != nil || string(got) != want {
			t.Errorf("%q is read as %q, %v", text, got, err)
		}
	}
}

// FuzzBytes holds that every notation reads any text or refuses it.
func FuzzBytes(f *testing.F) {
	for _, text := range pastes(f) {
		f.Add([]byte(text), false)
	}
	f.Fuzz(func(t *testing.T, given []byte, hasHeader bool) {
		for _, encoding := range []string{"", "escaped", "dump", "list", "hex", "base64"} {
			if _, err := Bytes(given, encoding, hasHeader); err != nil && !errors.Is(err, errcode.Unprocessable) {
				t.Errorf("%q as %q gives %v", given, encoding, err)
			}
		}
	})
}
