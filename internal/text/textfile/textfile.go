// Package textfile reads text files as people really save them: with or without
// a byte-order mark, in UTF-8 or in UTF-16 of either byte order.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Encoding is how a file was saved. The zero value is plain UTF-8.
type Encoding struct {
	marked bool
	wide   byteOrder // nil for UTF-8
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// Read returns a file's text as UTF-8 without a mark. Line endings are kept.
func Read(path string) (string, Encoding, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", Encoding{}, err
	}
	text, encoding, err := Decode(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return text, encoding, err
}

// Decode is [Read] for bytes. Without a mark, UTF-16 is known by the zero byte
// of a first character in ASCII.
func Decode(data []byte) (string, Encoding, error) {
	var e Encoding
	switch {
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		e.wide = binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		e.wide = binary.BigEndian
	}
	if e.wide != nil {
		if len(data)%2 != 0 {
			return "", e, errors.New("the file is UTF-16 but ends in half a character; save it again")
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = e.wide.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	if !utf8.Valid(data) {
		return "", e, fmt.Errorf("line %d is neither UTF-8 nor UTF-16; save the file as UTF-8", firstInvalidLine(data))
	}
	data, e.marked = bytes.CutPrefix(data, []byte(byteOrderMark))
	return string(data), e, nil
}

func firstInvalidLine(data []byte) int {
	number := 1
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return number
}

// Encode undoes [Decode], so that a rewritten file is saved as it was.
func (e Encoding) Encode(text string) []byte {
	if e.marked {
		text = byteOrderMark + text
	}
	if e.wide == nil {
		return []byte(text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = e.wide.AppendUint16(data, unit)
	}
	return data
}
