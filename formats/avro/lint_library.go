package avro

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	hamba "github.com/hamba/avro/v2"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxLibraryText is the longest text, without its white space, that the library's parser
// gets. Our own parser has bounded its depth.
const maxLibraryText = 1 << 20

// libraryRefusal has hamba/avro parse the schema, and words its refusal as a warning. The
// rule is nil if the library takes the schema.
func (s *schema) libraryRefusal() (*compat.Rule, lintWarning) {
	found := lintWarning{path: "(root)", at: s.root.at}
	text, ok := s.libraryText()
	if !ok {
		found.message = "The schema is too large or too deep to find out whether hamba/avro, the Go library, parses it."
		return &librarySkipped, found
	}
	if err := parseWithLibrary(text); err != nil {
		reason := strings.TrimPrefix(err.Error(), "avro: ")
		found = s.culprit(reason, found)
		found.message = fmt.Sprintf("hamba/avro, the Go library, refuses the schema: %s.", clip(reason))
		return &libraryRejects, found
	}
	// The library got the text without its comments, since its error for those is the whole text.
	if _, err := jsontree.Parse(s.src.Text, jsontree.Options{ByteOrderMark: true}); err != nil {
		found.path = "(comments)"
		found.message = "hamba/avro, the Go library, refuses a file with comments. The stored text has none."
		return &libraryRejects, found
	}
	return nil, lintWarning{}
}

// parseWithLibrary runs the library's parser, with a cache that nothing else shares.
func parseWithLibrary(text string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its parser panics: %v", cause)
		}
	}()
	_, err = hamba.ParseWithCache(text, "", &hamba.SchemaCache{})
	return err
}

// libraryText is the schema as its author wrote it, or with the types of its references
// filled in. It fails if that exceeds a limit.
//
// It lacks the defaults that have a warning of their own, which would hide any other
// reason, and those too large to check, over which the library can take exponential time.
func (s *schema) libraryText() (string, bool) {
	whole := s
	if len(s.src.Imports) > 0 {
		var err error
		whole, err = parse(context.Background(), compat.Source{Text: s.printer(resolved).print(s.root.node, ""), Lenient: true})
		if err != nil {
			return "", false
		}
	}
	editor := jsontree.NewEditor(whole.root.at)
	left := valueBudget(lintSteps)
	for _, n := range whole.types {
		for i := range n.fields {
			if rule, _, checked := left.lintDefault(&n.fields[i]); rule != nil || !checked {
				editor.Delete(n.fields[i].json, "default")
			}
		}
	}
	root, err := jsontree.Parse(editor.Text(), jsonOptions)
	if err != nil {
		return "", false
	}
	text := root.String()
	return text, len(text) <= maxLibraryText
}

// namedInReason finds the first name in an error of the library, which gives no position.
var namedInReason = regexp.MustCompile(`"([^"]+)"|unknown type: (\S+)|for field ([^\s.]+)|invalid name (\S+)`)

// culprit moves a warning to the first type or field that the library's reason names. A
// path of its own also tells this refusal from one that an earlier version had.
func (s *schema) culprit(reason string, found lintWarning) lintWarning {
	match := namedInReason.FindStringSubmatch(reason)
	if match == nil {
		return found
	}
	named := strings.Join(match[1:], "")
	for _, n := range s.ownTypes() {
		if n.name.full == named || n.name.short == named || slices.Contains(n.symbols, named) {
			return lintWarning{path: clip(n.name.short), at: n.json}
		}
		if i := n.fieldIndex(named, 0); i >= 0 {
			return lintWarning{path: fieldPath(n, &n.fields[i]), at: n.fields[i].json}
		}
	}
	return found
}
