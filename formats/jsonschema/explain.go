package jsonschema

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/repair"
)

const (
	// searchSteps bounds one search for a record, and studySteps all the searches
	// of one comparison. A step takes some 100 ns.
	searchSteps = 150_000
	studySteps  = 750_000
	// maxCauses bounds the causes of one finding that are searched for a record.
	maxCauses = 4
)

// study is a comparison with both schemas read in full.
type study struct {
	compat.Comparison
	schema         *schema
	traced         *graph.Traced
	writer, reader *meaning.Schema
	faults         []diff.Fault
	search         *example.Search
	// steps is what the searches have left.
	steps int
}

func (s *schema) study(old *schema, c compat.Comparison) (*study, error) {
	if !c.Budget.Spend((len(old.text) + len(s.text)) / 2) {
		return nil, c.Budget.Err()
	}
	older, err := graph.Trace(old.source)
	if err != nil {
		return nil, err
	}
	newer, err := graph.Trace(s.source)
	if err != nil {
		return nil, err
	}
	st := &study{Comparison: c, schema: s, traced: newer, steps: studySteps}
	writer, reader := roles(c.Direction, older, newer)
	st.writer, st.reader = meaning.Read(writer.Set), meaning.Read(reader.Set)
	st.search = example.NewSearch(st.writer, st.reader)
	st.faults, err = diff.Compare(writer.Graph, reader.Graph, diff.Options{Lenient: c.Lenient, Causes: true, Budget: c.Budget})
	return st, err
}

// rootName is a schema's title, if that looks like the name of a type.
func rootName(root *meaning.Schema) string {
	title := root.Site.Get("title").Str()
	if len(title) > 64 || strings.ContainsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		return ""
	}
	return title
}

func (st *study) rootName() string {
	_, newer := roles(st.Direction, st.writer, st.reader)
	return rootName(newer)
}

func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	findings, err := s.Compare(c)
	old, _ := s.counterpart(c)
	if len(findings) == 0 || old == nil {
		return findings, err
	}
	st, err := s.study(old, c)
	if err != nil {
		return nil, err
	}
	findings = s.findings(st.faults, c.Direction)
	locator := s.locator()
	for i := range findings {
		cause := st.explain(&findings[i], st.faults[i].Roots())
		findings[i].Position = locator.Position(st.offsetOf(cause))
	}
	// A rule may stop short of the change that does the harm.
	if len(findings) > 0 && !slices.ContainsFunc(findings, func(f compat.Finding) bool { return f.Example != nil }) {
		if findings[0].Example = st.find(nil, func(meaning.Violation) bool { return true }); findings[0].Example != nil {
			findings[0].Precaution = false
		}
	}
	return findings, c.Budget.Err()
}

// explain fills in a finding from the first of its causes that a record shows,
// or else from the first, and returns that cause.
func (st *study) explain(finding *compat.Finding, causes []*diff.Fault) *diff.Fault {
	chosen := causes[0]
	st.search.Incomplete = len(causes) > maxCauses
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		route := routeOf(cause)
		if finding.Example = st.find(route, func(v meaning.Violation) bool { return shows(v, cause, route) }); finding.Example != nil {
			chosen = cause
			break
		}
		// A few samples say little about two patterns.
		st.search.Incomplete = st.search.Incomplete || cause.Rule.Keyword == "pattern"
	}
	finding.Field = chosen.Field(st.rootName())
	finding.Cause = fmt.Sprintf("In %s, %s.", subjectOf(diff.FieldOf(st.rootName(), chosen.Trail)), says(chosen, st.Direction))
	if chosen.Rule == diff.OptionalAddedToOpen || chosen.Rule == diff.DefaultedAddedToOpen {
		finding.Cause = strings.TrimSuffix(finding.Cause, ".") + waysOut[st.Direction]
	}
	finding.Precaution = finding.Example == nil && !st.search.Incomplete
	return chosen
}

// waysOut completes the cause of the refusal that surprises most.
var waysOut = map[compat.Direction]string{
	compat.NewReadsOld: "; declare it without constraints, set compatibilityPolicy to LENIENT if no producer uses the name, " +
		`or start a subject whose objects have "additionalProperties": false, where optional properties can be added freely.`,
	compat.OldReadsNew: "; keep it declared, or set compatibilityPolicy to LENIENT if no producer will reuse the name.",
}

func subjectOf(field string) string {
	if field == diff.RootField {
		return "the record"
	}
	return field
}

// offsetOf is the place of a fault in the new text, down to the keyword.
func (st *study) offsetOf(f *diff.Fault) int {
	n := nearest(f, st.Direction)
	if _, own := roles(st.Direction, f.Writer, f.Reader); own.Offset >= 0 {
		site := st.traced.Sites[own]
		if key := site.Key(f.Rule.Keyword); key.Exists() && f.Rule.Keyword != "" {
			return key.Start()
		}
		if key := site.Get("properties").Key(f.Name); key.Exists() && f.Member {
			return key.Start()
		}
	}
	return int(n.Offset)
}

// routeOf leads to the part of a record that a fault is about.
func routeOf(f *diff.Fault) []example.Key {
	var route []example.Key
	for _, step := range f.Trail {
		switch step.Way {
		case diff.Property, diff.Item:
			route = append(route, example.Key{Name: step.Name})
		case diff.Element, diff.Other:
			route = append(route, example.Key{Any: true})
		}
	}
	if f.Member && f.Rule.Keyword == "" {
		route = append(route, example.Key{Name: f.Name})
	}
	return route
}

// shows reports whether a violation is what a fault warns of.
func shows(v meaning.Violation, f *diff.Fault, route []example.Key) bool {
	location := v.Location()
	if !startsWith(location, route) {
		return false
	}
	switch keyword := f.Rule.Keyword; keyword {
	case "":
		return true
	case "required", "dependentRequired":
		return v.Keyword == keyword && len(location) == len(route) && (v.Name == f.Name || v.On == f.Name)
	case "dependentSchemas":
		return passes(v, keyword)
	case "items", "additionalItems", "unevaluatedItems", "additionalProperties", "unevaluatedProperties":
		return len(location) > len(route) && location[len(route)].Keyword != "properties"
	}
	return len(location) == len(route) && (v.Keyword == f.Rule.Keyword || v.Keyword == "anyOf" || v.Keyword == "oneOf")
}

func startsWith(location []meaning.Hop, route []example.Key) bool {
	return len(location) >= len(route) &&
		slices.EqualFunc(route, location[:len(route)], func(key example.Key, hop meaning.Hop) bool { return key.Matches(hop.Member) })
}

// passes reports whether the way to a violation leads through one of some keywords.
func passes(v meaning.Violation, keywords ...string) bool {
	return slices.ContainsFunc(v.Route, func(hop meaning.Hop) bool { return slices.Contains(keywords, hop.Keyword) })
}

// each visits the rejected records along a route while there are steps for it.
func (st *study) each(route []example.Key, steps int, visit func(meaning.Value, []meaning.Violation) (more bool)) {
	if steps = min(steps, st.steps); steps <= 0 || st.Budget.Err() != nil {
		st.search.Incomplete = true
		return
	}
	st.search.Steps = steps
	for record, violations := range st.search.Rejected(route) {
		if !visit(record, violations) {
			break
		}
	}
	spent := steps - st.search.Steps
	st.steps -= spent
	st.Budget.Spend(spent)
}

// find gives a proven record with a wanted violation, or nil.
func (st *study) find(route []example.Key, wanted func(meaning.Violation) bool) (found *compat.Example) {
	st.each(route, searchSteps, func(record meaning.Value, violations []meaning.Violation) bool {
		if i := slices.IndexFunc(violations, wanted); i >= 0 {
			found = st.prove(record, violations[i])
		}
		return found == nil
	})
	return found
}

func (st *study) prove(record meaning.Value, v meaning.Violation) *compat.Example {
	if !st.search.Prove(record) {
		return nil
	}
	text := record.String()
	return &compat.Example{JSON: text, Bytes: []byte(text), Rejection: subjectOf(fieldAt("", v.Location(), true)) + " " + v.Reason()}
}

// fieldAt names a place in a record, with or without the positions in arrays.
func fieldAt(root string, location []meaning.Hop, positions bool) string {
	trail := make([]diff.Step, len(location))
	for i, hop := range location {
		switch trail[i].Name = hop.Member; {
		case !hop.InArray:
			trail[i].Way = diff.Property
		case positions:
			trail[i].Way = diff.Item
		default:
			trail[i].Way = diff.Element
		}
	}
	return diff.FieldOf(root, trail)
}

func (s *schema) Repairs(c compat.Comparison) ([]compat.Repair, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	old, _ := s.counterpart(c)
	if old == nil {
		return nil, nil
	}
	older, err := graph.Trace(old.source)
	if err != nil {
		return nil, err
	}
	task := repair.Task{Old: older, New: s.source, NewReads: c.Direction != compat.OldReadsNew, Lenient: c.Lenient, Budget: c.Budget}
	var repairs []compat.Repair
	// Widening serves one direction only, so a plain revert is offered too.
	for _, effort := range []repair.Effort{repair.KeepMeaning, repair.RevertKeyword} {
		found, err := task.Run(effort)
		if err != nil {
			return nil, err
		}
		if found != nil && (repairs == nil || found.Text != repairs[0].Text) {
			repairs = append(repairs, *found)
		}
	}
	return repairs, nil
}
