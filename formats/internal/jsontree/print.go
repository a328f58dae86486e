package jsontree

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Style says how a value is printed. There is never any white space.
type Style struct {
	// SortKeys orders the keys of every object by [CompareUTF16].
	SortKeys bool
	// Number appends a number. If it is nil, numbers keep their source text.
	Number func(dst []byte, number Value) []byte
}

// Member is a key with its value.
type Member struct {
	Key   string
	Value Value
}

// Sorted lists the members of an object by [CompareUTF16] of their keys.
func (v Value) Sorted() []Member {
	members := make([]Member, 0, v.Len())
	for key, value := range v.Members() {
		members = append(members, Member{Key: key, Value: value})
	}
	slices.SortFunc(members, func(a, b Member) int { return CompareUTF16(a.Key, b.Key) })
	return members
}

// String prints the value in the zero [Style].
func (v Value) String() string { return string(Style{}.Append(nil, v)) }

// Append prints a value at the end of dst.
func (s Style) Append(dst []byte, v Value) []byte {
	switch kind := v.Kind(); {
	case kind == String:
		return AppendString(dst, v.Str())
	case kind == Number && s.Number != nil:
		return s.Number(dst, v)
	case kind == Array:
		dst = append(dst, '[')
		for _, element := range v.Elements() {
			dst = s.Append(dst, element)
			dst = append(dst, ',')
		}
		return Close(dst, ']')
	case kind == Object:
		return s.appendObject(dst, v)
	default:
		return append(dst, v.Raw()...)
	}
}

func (s Style) appendObject(dst []byte, v Value) []byte {
	dst = append(dst, '{')
	if s.SortKeys && v.Len() > 1 {
		for _, member := range v.Sorted() {
			dst = s.appendMember(dst, member.Key, member.Value)
		}
	} else {
		for key, value := range v.Members() {
			dst = s.appendMember(dst, key, value)
		}
	}
	return Close(dst, '}')
}

// appendMember appends a key, its value and a comma.
func (s Style) appendMember(dst []byte, key string, value Value) []byte {
	dst = AppendKey(dst, key)
	dst = s.Append(dst, value)
	return append(dst, ',')
}

// Close ends an array or object whose items were each followed by a comma.
func Close(dst []byte, closer byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, closer)
}

// AppendKey appends a string and a colon.
func AppendKey(dst []byte, key string) []byte { return append(AppendString(dst, key), ':') }

// Quote gives s as a JSON string, escaped as by [AppendString].
func Quote(s string) string { return string(AppendString(nil, s)) }

// QuoteAll prints an array of strings.
func QuoteAll(texts []string) string {
	list := []byte{'['}
	for _, text := range texts {
		list = append(AppendString(list, text), ',')
	}
	return string(Close(list, ']'))
}

// AppendString appends s in quotes as Java's Jackson does: it escapes only the
// quote, the backslash and what is below U+0020, with upper-case hex.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '"')
	from := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, s[from:i]...)
		from = i + 1
		if short := bytes.IndexByte([]byte("\"\\\b\f\n\r\t"), c); short >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(append(dst, s[from:]...), '"')
}

// AppendFloat appends a float of 32 or 64 bits as Java prints it: plainly from
// 0.001 to below 10^7, otherwise like 1.0E-4, and always with a fraction. What
// JSON has no number for becomes "NaN", "Infinity" or "-Infinity".
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		start := len(dst)
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var room [32]byte
	text := strconv.AppendFloat(room[:0], f, 'E', -1, bits)
	if bytes.IndexByte(text, '.') < 0 {
		// Java prints at least two digits. Appending ".0" would be wrong for the smallest
		// floats, such as 4.9E-324.
		text = strconv.AppendFloat(room[:0], f, 'E', 1, bits)
	}
	digits, exponent, _ := bytes.Cut(text, []byte("E"))
	dst = append(append(dst, digits...), 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}

// CompareUTF16 orders strings as Java does, by UTF-16 code unit. That differs
// from Go's order in putting U+10000 and above before U+E000 to U+FFFF.
func CompareUTF16(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(utf16Rank(a[i]), utf16Rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// utf16Rank moves the first bytes of U+E000 to U+FFFF behind all others.
func utf16Rank(c byte) int {
	if c == 0xEE || c == 0xEF {
		return int(c) + utf8.RuneSelf
	}
	return int(c)
}
