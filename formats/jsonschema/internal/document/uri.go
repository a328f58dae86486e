package document

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

// URIProblem says why Java would refuse a text as a URI reference. It returns "" for a
// valid one.
func URIProblem(text string) string {
	for i, c := range text {
		switch {
		case c > unicode.MaxASCII && !unicode.IsControl(c) && !unicode.In(c, unicode.Z):
			// Java allows visible characters beyond ASCII.
		case c <= ' ' || c >= unicode.MaxASCII || strings.ContainsRune("\"<>\\^`{|}", c):
			return fmt.Sprintf("it holds %q, which has to be percent-encoded", c)
		case c == '%' && (i+2 >= len(text) || !isHex(text[i+1]) || !isHex(text[i+2])):
			return "a % in it is not followed by two hexadecimal digits"
		}
	}
	address, fragment, _ := strings.Cut(text, "#")
	scheme, authority, path := split(address)
	path, _, _ = strings.Cut(path, "?")
	opaque := scheme != "" && authority == "" && !strings.HasPrefix(path, "/")
	switch {
	case strings.Contains(fragment, "#"):
		return "it holds a second #"
	case scheme != "" && (!isScheme(scheme) || address == scheme || address == scheme+"//"):
		return "what stands before its colon is no scheme, or nothing follows"
	case !opaque && strings.ContainsAny(path, "[]"):
		return "its path holds a square bracket"
	}
	return ""
}

func isHex(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 }

// isScheme reports whether a text is a valid scheme followed by its colon.
func isScheme(scheme string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	scheme = strings.ToLower(scheme)
	return strings.IndexByte(letters, scheme[0]) >= 0 && strings.Trim(scheme, letters+"0123456789+-.") == ":"
}

// split cuts an address without a fragment into "scheme:", "//authority" and
// the rest.
func split(address string) (scheme, authority, rest string) {
	if i := strings.IndexAny(address, ":/?"); i >= 0 && address[i] == ':' {
		scheme, address = address[:i+1], address[i+1:]
	}
	if strings.HasPrefix(address, "//") {
		end := strings.IndexAny(address[2:]+"/", "/?") + 2
		authority, address = address[:end], address[end:]
	}
	return scheme, authority, address
}

// maxBase keeps nested ids from growing an address without bound.
const maxBase = 1024

// resolve applies a reference to a base, which unlike in net/url may be
// relative or empty.
func resolve(base, reference string) string {
	base = withoutFragment(base[:min(len(base), maxBase)])
	if base == "" || reference == "" || reference[0] == '#' {
		return base + reference
	}
	address, _, _ := strings.Cut(reference, "#")
	scheme, authority, rest := split(address)
	baseScheme, baseAuthority, basePath := split(base)
	basePath, _, _ = strings.Cut(basePath, "?")
	switch {
	case scheme != "":
		return reference
	case baseScheme != "" && baseAuthority == "" && !strings.HasPrefix(basePath, "/"):
		// Nothing is relative to an opaque base, such as a URN.
		return reference
	case authority != "":
		return baseScheme + reference
	case strings.HasPrefix(rest, "/"):
		return baseScheme + baseAuthority + reference
	case baseAuthority != "" && basePath == "":
		basePath = "/"
	}
	relative, _, _ := strings.Cut(rest, "?")
	joined := path.Clean(basePath[:strings.LastIndexByte(basePath, '/')+1] + relative)
	if strings.HasSuffix(relative, "/") && joined != "/" {
		joined += "/"
	}
	return baseScheme + baseAuthority + joined + reference[len(relative):]
}

func withoutFragment(uri string) string {
	address, _, _ := strings.Cut(uri, "#")
	return address
}
