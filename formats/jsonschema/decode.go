package jsonschema

import (
	"errors"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

const (
	// maxValidated is the size of the largest payload that is validated against its
	// schema, and decodeSteps is the work allowed for that.
	maxValidated = 1 << 20
	decodeSteps  = 1_000_000
)

// Decode returns the payload without white space. It refuses a payload that is not
// JSON or that is proven invalid. It does not assert "format".
func (s *schema) Decode(payload []byte) (string, error) {
	text, marked := strings.CutPrefix(string(payload), document.BOM)
	record, err := jsontree.Parse(text, jsontree.Options{BoundNumbers: true})
	var failure *compat.DecodeError
	if syntax, ok := errors.AsType[*compat.ParseError](err); ok {
		failure = &compat.DecodeError{Offset: offsetAt(text, syntax.Position), Message: syntax.Message}
	} else {
		failure = s.validate(record)
	}
	if failure == nil {
		return record.String(), nil
	}
	if marked {
		failure.Offset += len(document.BOM)
	}
	return "", failure
}

// validate returns the first violation of a record. It returns nil both for a valid
// record and for one that it cannot judge within the limits.
func (s *schema) validate(record jsontree.Value) *compat.DecodeError {
	set, err := document.Open(s.source)
	if err != nil || s.invalid != nil || record.End() > maxValidated {
		return nil
	}
	root, value := meaning.Read(set), meaning.ValueOf(record)
	// The checker is quick, so the library is asked only to confirm a rejection.
	checker := meaning.Checker{Steps: decodeSteps}
	if checker.Allows(root, value) {
		return nil
	}
	violations, err := checker.Prove(root, value)
	if err != nil || len(violations) == 0 {
		return nil
	}
	// Walk down to the value that fails, for its offset.
	for _, hop := range violations[0].Location() {
		if hop.InArray {
			i, _ := strconv.Atoi(hop.Member)
			record = record.Index(i)
		} else {
			record = record.Get(hop.Member)
		}
	}
	field, message := describeViolation(violations[0])
	return &compat.DecodeError{Offset: record.Start(), Field: field, Message: message}
}

// describeViolation gives the path of the value at fault, which is empty for the whole
// record, and what is wrong with it.
func describeViolation(v meaning.Violation) (field, message string) {
	if location := v.Location(); len(location) > 0 {
		field = fieldAt("", location, true)
	}
	return field, "the value " + v.Reason()
}

// offsetAt converts a line and a column back into a byte offset.
func offsetAt(text string, at compat.Position) int {
	locator := jsontree.NewLocator(text)
	offset := sort.Search(len(text), func(offset int) bool {
		here := locator.Position(offset)
		return here.Line > at.Line || here.Line == at.Line && here.Column >= at.Column
	})
	// The search may end inside a character of several bytes.
	for offset < len(text) && offset > 0 && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return offset
}
