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
	// maxValidated is the largest payload that is held against its schema, and
	// decodeSteps the work allowed for that.
	maxValidated = 1 << 20
	decodeSteps  = 1_000_000
)

// Decode gives the payload without white space. It refuses one that is not JSON,
// or that the validator is seen to reject; formats are not asserted.
func (s *schema) Decode(payload []byte) (string, error) {
	text, marked := strings.CutPrefix(string(payload), document.BOM)
	record, err := jsontree.Parse(text, jsontree.Options{BoundNumbers: true})
	var failure *compat.DecodeError
	if syntax, ok := errors.AsType[*compat.ParseError](err); ok {
		failure = &compat.DecodeError{Offset: offsetAt(text, syntax.Position), Message: syntax.Message}
	} else if failure = s.validate(record); failure == nil {
		return record.String(), nil
	}
	if marked {
		failure.Offset += len(document.BOM)
	}
	return "", failure
}

func (s *schema) validate(record jsontree.Value) *compat.DecodeError {
	set, err := document.Open(s.source)
	if err != nil || s.invalid != nil || record.End() > maxValidated {
		return nil
	}
	root, value := meaning.Read(set), meaning.ValueOf(record)
	checker := meaning.Checker{Steps: decodeSteps}
	if checker.Allows(root, value) {
		return nil
	}
	violations, err := checker.Prove(root, value)
	if err != nil || len(violations) == 0 {
		return nil
	}
	failure := &compat.DecodeError{Message: "the value " + violations[0].Reason()}
	location := violations[0].Location()
	for _, hop := range location {
		if i, _ := strconv.Atoi(hop.Member); hop.InArray {
			record = record.Index(i)
		} else {
			record = record.Get(hop.Member)
		}
	}
	if failure.Offset = record.Start(); len(location) > 0 {
		failure.Field = fieldAt("", location, true)
	}
	return failure
}

// offsetAt is the first offset that has a position.
func offsetAt(text string, at compat.Position) int {
	locator := jsontree.NewLocator(text)
	offset := sort.Search(len(text), func(offset int) bool {
		here := locator.Position(offset)
		return here.Line > at.Line || here.Line == at.Line && here.Column >= at.Column
	})
	for offset < len(text) && offset > 0 && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return offset
}
