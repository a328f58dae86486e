package library

import (
	"regexp/syntax"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// The bounds hold for a schema and its references together.
const (
	maxBytes = 512 << 10
	maxDepth = 100
	// maxSchemas bounds the objects and booleans. For draft 2020-12, the library's time grows
	// with the square of their number.
	maxSchemas = 3000
	// maxExponent bounds the characters of a number's exponent, since the library writes
	// every number out in full.
	maxExponent = len("-308")
	// maxPatternBytes bounds the distinct patterns, and maxInstructions all patterns with
	// their repetitions written out.
	maxPatternBytes = 32 << 10
	maxInstructions = 200_000
)

// withinBounds reports whether the library can compile a schema quickly.
func withinBounds(text string, imports []compat.Import) bool {
	texts, bytes := []string{text}, len(text)
	for _, imported := range imports {
		texts = append(texts, imported.Text)
		bytes += len(imported.Text)
	}
	if bytes > maxBytes {
		return false
	}
	m := meter{sizes: map[string]int{}}
	for _, text := range texts {
		root, err := document.ParseJSON(text)
		if err != nil || !m.admits(root, 0) {
			return false
		}
	}
	return true
}

// meter adds up what compiling will cost.
type meter struct {
	schemas, patternBytes, instructions int
	// sizes holds the instructions of each pattern that has been parsed.
	sizes map[string]int
}

// admits counts a value, and reports whether all so far is within the bounds. A $ref can
// make a schema of any value, so it does not tell schemas from data.
func (m *meter) admits(v jsontree.Value, depth int) bool {
	switch v.Kind() {
	case jsontree.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(v.Raw()), "e")
		return len(exponent) <= maxExponent
	case jsontree.Object, jsontree.Bool:
		m.schemas++
	}
	m.countPattern(v.Get("pattern").Str())
	for pattern := range v.Get("patternProperties").Members() {
		m.countPattern(pattern)
	}
	if depth > maxDepth || m.schemas > maxSchemas || m.patternBytes > maxPatternBytes || m.instructions > maxInstructions {
		return false
	}
	for _, member := range v.Members() {
		if !m.admits(member, depth+1) {
			return false
		}
	}
	for _, element := range v.Elements() {
		if !m.admits(element, depth+1) {
			return false
		}
	}
	return true
}

// countPattern counts one use of a pattern. One that Go refuses costs nothing more.
func (m *meter) countPattern(pattern string) {
	if _, known := m.sizes[pattern]; !known {
		m.sizes[pattern] = 0
		m.patternBytes += len(pattern)
		if m.patternBytes > maxPatternBytes {
			return
		}
		if re, err := syntax.Parse(pattern, syntax.Perl); err == nil && pattern != "" {
			m.sizes[pattern] = instructions(re)
		}
	}
	m.instructions += m.sizes[pattern]
}

// instructions is about the size of a compiled expression. It stops growing beyond the bound.
func instructions(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	const over = maxInstructions + 1
	return min(min(size, over)*max(re.Min, re.Max, 1), over)
}
