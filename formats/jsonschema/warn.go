package jsonschema

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxWarnings bounds the warnings of one kind of check.
const maxWarnings = 20

// Warn reports changes that Confluent's rules accept although they break records. It
// does not test for each known gap in the rules. It searches for records that the
// reader rejects, and names the gap after the keyword that they fail. So every warning
// has an example, except those about formats, units and ignored keywords.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	old, valid := s.counterpart(c)
	if !valid {
		return nil, nil
	}
	a, err := s.analyze(old, c)
	if err != nil {
		return nil, err
	}
	w := warner{analysis: a, locator: s.locator(), hasFinding: map[readerKeyword]bool{}}
	w.walkUnasserted(a.writer, a.reader, nil, map[[2]*meaning.Schema]bool{})
	// If the list of findings was cut short, an unlisted finding would be mistaken for a
	// warning. If the schemas have the same constraints, no record can break.
	if len(a.diffs) >= diff.MaxFindings || a.search.Same(a.writer, a.reader) {
		return w.warnings, nil
	}
	a.each(nil, 2*searchSteps, func(record meaning.Value, violations []meaning.Violation) bool {
		for _, v := range violations {
			w.consider(record, v)
		}
		return len(w.candidates) < maxWarnings
	})
	for _, candidate := range w.candidates {
		if !w.hasFinding[candidate.readerKeyword] {
			w.warnings = append(w.warnings, candidate.Warning)
		}
	}
	return w.warnings, c.Budget.Err()
}

// warner collects the warnings of one comparison.
type warner struct {
	*analysis
	locator  *jsontree.Locator
	warnings []compat.Warning
	// candidates become warnings at the end, unless hasFinding then holds their keyword. A
	// shared schema may have its finding at another of its uses.
	candidates []candidate
	hasFinding map[readerKeyword]bool
}

// candidate is a warning that is dropped if a finding turns out to cover its keyword.
type candidate struct {
	readerKeyword
	compat.Warning
}

// readerKeyword identifies a keyword in the reader, so that a schema that is used in many
// places gets one warning for it.
type readerKeyword struct {
	schema        *meaning.Schema
	keyword, name string
}

// consider adds a candidate for a violation, unless a finding or another candidate
// covers its keyword, the policy allows it, or the validator does not confirm the record.
func (w *warner) consider(record meaning.Value, v meaning.Violation) {
	if w.Lenient && w.lenientAllows(record, v) {
		return
	}
	keyword := readerKeyword{schema: v.Schema(), keyword: v.Keyword, name: v.Name}
	w.hasFinding[keyword] = w.hasFinding[keyword] || w.coveredByFinding(v)
	if w.hasFinding[keyword] || slices.ContainsFunc(w.candidates, func(s candidate) bool { return s.readerKeyword == keyword }) {
		return
	}
	proven := w.prove(record, v)
	if proven == nil {
		return
	}
	location := v.Location()
	if v.Keyword == "required" {
		// The warning names the missing property, and not the object that lacks it.
		location = append(location, meaning.Hop{Member: v.Name})
	}
	writer, reader := roles(w.Direction, "the old schema", "the new schema")
	message := fmt.Sprintf("The rules pass this change, but %s rejects a record that %s allows: %s.",
		reader, writer, proven.Rejection)
	w.candidates = append(w.candidates, candidate{readerKeyword: keyword, Warning: compat.Warning{
		ID:       w.classify(v).ID,
		Path:     fieldAt(w.rootName(), location, false),
		Position: w.position(v),
		Message:  message,
		Example:  proven,
	}})
}

// coveredByFinding reports whether a finding already accounts for a violation.
func (w *warner) coveredByFinding(v meaning.Violation) bool {
	for i := 0; i < len(w.diffs) && w.search.Spend(len(v.Route)); i++ {
		for _, f := range append(w.diffs[i].Roots(), &w.diffs[i]) {
			route := routeOf(f)
			if demonstrates(v, f, route) {
				return true
			}
			// A finding about a member covers everything inside that member.
			if f.Member && startsWith(v.Location(), append(route, example.Key{Name: f.Name})) {
				return true
			}
		}
	}
	return false
}

// position locates a warning in the new schema: at the failed keyword if the new
// schema is the reader, and otherwise at the part that allows the value.
func (w *warner) position(v meaning.Violation) compat.Position {
	route := v.Route
	if w.Direction == compat.OldReadsNew {
		route = follow(w.writer, v.Location())
	}
	// The innermost schema that lies in the new text, and not in a reference, gives the
	// position.
	for i, hop := range slices.Backward(route) {
		if site := hop.Schema.Site; site.Exists() && site.Document.Main {
			if key := site.Key(v.Keyword); key.Exists() && i == len(route)-1 {
				return w.locator.Position(key.Start())
			}
			return w.locator.Position(site.Start())
		}
	}
	return compat.Position{}
}
