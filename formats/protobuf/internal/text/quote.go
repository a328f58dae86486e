package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// The characters that are stored as a backslash and a letter, and the letters.
const (
	escaped       = "\a\b\f\n\r\t\v\\'\""
	escapeLetters = `abfnrtv\'"`
)

// quote writes a string as it is stored.
func quote(s string) string {
	out := make([]byte, 0, len(s)+2)
	out = append(out, '"')
	for i := range len(s) {
		if at := strings.IndexByte(escaped, s[i]); at >= 0 {
			out = append(out, '\\', escapeLetters[at])
		} else {
			out = append(out, s[i])
		}
	}
	return string(append(out, '"'))
}

// unquote reads a string token as Confluent does: a numeric escape is a
// character and not a byte, and \u is a plain u. It reports whether protoc
// reads the same.
func unquote(token string) (value string, sameAsProtoc bool) {
	rest := token[1 : len(token)-1]
	if !strings.Contains(rest, `\`) {
		return rest, true
	}
	var out strings.Builder
	sameAsProtoc = true
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		out.WriteString(plain)
		if !found {
			return out.String(), sameAsProtoc
		}
		r, length := unescape(escape)
		out.WriteRune(r)
		isUnicodeEscape := escape[0] == 'u' || escape[0] == 'U'
		if r >= utf8.RuneSelf || isUnicodeEscape {
			sameAsProtoc = false
		}
		rest = escape[length:]
	}
}

// unescape reads what follows a backslash, and returns the character and the bytes that it
// consumed. An unknown escape stands for the character itself.
func unescape(s string) (r rune, length int) {
	if at := strings.IndexByte(escapeLetters, s[0]); at >= 0 {
		return rune(escaped[at]), 1
	}
	prefix := 0
	base, maxDigits := 8, 3
	if s[0] == 'x' || s[0] == 'X' {
		prefix = 1
		base, maxDigits = 16, 2
	}
	for end := min(prefix+maxDigits, len(s)); end > prefix; end-- {
		if n, err := strconv.ParseUint(s[prefix:end], base, 16); err == nil {
			return rune(n), end
		}
	}
	return utf8.DecodeRuneInString(s)
}
