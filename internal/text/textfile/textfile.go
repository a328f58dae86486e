// Package textfile reads text files as editors save them. A byte-order mark
// selects UTF-8 or UTF-16 of either byte order, and a file without one is UTF-8.
// Nothing is guessed, and a byte that is invalid in the encoding is an error.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file was saved. The zero value is UTF-8 without a byte-order mark.
type Encoding struct {
	mark string
}

// codecs has the codec for each byte-order mark. A codec drops its mark when it
// decodes, and writes it when it encodes.
var codecs = map[string]encoding.Encoding{
	"":             unicode.UTF8,
	"\xEF\xBB\xBF": unicode.UTF8BOM,
	"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM),
	"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM),
}

var errZeroBytes = errors.New("the text starts with zero bytes, as UTF-16 without a byte-order mark and UTF-32 do; " +
	"save the file as UTF-8")

// Read returns a file's text as UTF-8 without a byte-order mark. Line endings are kept.
func Read(path string) (string, Encoding, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", Encoding{}, err
	}
	text, saved, err := Decode(data)
	if err != nil {
		return "", Encoding{}, fmt.Errorf("%s: %w", path, err)
	}
	return text, saved, nil
}

// Decode is [Read] for bytes.
func Decode(data []byte) (string, Encoding, error) {
	saved := encodingOf(data)
	text := saved.decode(data)
	// Zero bytes are valid UTF-8, so without this check a parser would report nonsense.
	if strings.Contains(text[:min(len(text), 2)], "\x00") {
		return "", Encoding{}, errZeroBytes
	}
	if line := saved.firstInvalidLine(data, text); line > 0 {
		return "", Encoding{}, fmt.Errorf("line %d is neither UTF-8 nor UTF-16; save the file as UTF-8", line)
	}
	return text, saved, nil
}

// Encode undoes [Decode], so that a rewritten file is saved as it was.
func (e Encoding) Encode(text string) []byte {
	data, _ := codecs[e.mark].NewEncoder().Bytes([]byte(text)) // Unicode's encodings can hold every character.
	return data
}

func encodingOf(data []byte) Encoding {
	for mark := range codecs {
		if mark != "" && bytes.HasPrefix(data, []byte(mark)) {
			return Encoding{mark: mark}
		}
	}
	return Encoding{}
}

func (e Encoding) decode(data []byte) string {
	text, _ := codecs[e.mark].NewDecoder().Bytes(data) // It never fails: invalid bytes become U+FFFD.
	return string(text)
}

// firstInvalidLine returns the number of the first line in which decoding replaced
// bytes with U+FFFD, or 0 if there is none. A file may also hold that character
// itself, but only then does its text encode back to the same bytes.
func (e Encoding) firstInvalidLine(data []byte, text string) int {
	if !strings.ContainsRune(text, utf8.RuneError) {
		return 0
	}
	encoded := e.Encode(text)
	if bytes.Equal(encoded, data) {
		return 0
	}
	valid := 0
	for valid < min(len(data), len(encoded)) && data[valid] == encoded[valid] {
		valid++
	}
	return 1 + strings.Count(e.decode(data[:valid]), "\n")
}
