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
func unquote(token string) (value string, asProtoc bool) {
	rest := token[1 : len(token)-1]
	if !strings.Contains(rest, `\`) {
		return rest, true
	}
	var out strings.Builder
	asProtoc = true
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		out.WriteString(plain)
		if !found {
			return out.String(), asProtoc
		}
		r, length := unescape(escape)
		out.WriteRune(r)
		asProtoc = asProtoc && r < utf8.RuneSelf && escape[0] != 'u' && escape[0] != 'U'
		rest = escape[length:]
	}
}

// unescape reads what follows a backslash.
func unescape(s string) (r rune, length int) {
	if at := strings.IndexByte(escapeLetters, s[0]); at >= 0 {
		return rune(escaped[at]), 1
	}
	prefix, base, most := 0, 8, 3
	if s[0] == 'x' || s[0] == 'X' {
		prefix, base, most = 1, 16, 2
	}
	for end := min(prefix+most, len(s)); end > prefix; end-- {
		if n, err := strconv.ParseUint(s[prefix:end], base, 16); err == nil {
			return rune(n), end
		}
	}
	return utf8.DecodeRuneInString(s)
}
