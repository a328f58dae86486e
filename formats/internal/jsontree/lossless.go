package jsontree

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/schemaregistry/schema-registry/compat"
)

// CheckLossless refuses a document of which [Parse] has not kept everything: one that
// repeats a key, or that escapes half of a surrogate pair. The error is a [*compat.ParseError].
func (v Value) CheckLossless() error {
	for i, n := range v.doc.nodes {
		part := Value{doc: v.doc, at: uint32(i)}
		var message string
		switch {
		case n.bits&shadowKey != 0:
			message = fmt.Sprintf("the key %.80q is repeated", part.Str())
		case part.Kind() == String && hasLoneSurrogate(part.Raw()):
			message = "this string has half of a surrogate pair, which is no character"
		default:
			continue
		}
		return &compat.ParseError{Position: NewLocator(v.doc.text).Position(part.Start()), Message: message}
	}
	return nil
}

// hasLoneSurrogate looks through the escapes in the source of a valid string.
func hasLoneSurrogate(source string) bool {
	for {
		at := strings.IndexByte(source, '\\')
		if at < 0 {
			return false
		}
		r, length := unescape(source[at:])
		if utf16.IsSurrogate(r) {
			return true
		}
		source = source[at+length:]
	}
}
