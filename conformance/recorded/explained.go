package recorded

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// Explained is one direction of a recorded pair, with what the registry's own check route says of it.
type Explained struct {
	Name, Type string
	// Backward is set where the new schema is the reader.
	Backward       bool
	Writer, Reader Text
	// Refused and ErrorTypes are Confluent's verdict.
	Refused    bool
	ErrorTypes []string
	Report     Report

	// The rest is about a refused direction whose new schema was given an unrelated edit.

	// LayoutOnly is set where only the schema's white space could be edited.
	LayoutOnly bool
	// Fixed is set if a fix came, kept that edit, and passed Confluent's compatibility route.
	Fixed bool
	// Safety is the kind of that fix.
	Safety string
}

// Text is a schema with those that it imports.
type Text struct {
	Schema  json.RawMessage
	Imports []imported
}

// Report is the answer of the check route.
type Report struct {
	Compatible         bool
	Findings, Warnings []Remark
	Fix                *struct{ Schema, Safety string }
	Remedy             string
}

// Remark is a finding or a warning.
type Remark struct {
	ErrorType, ID string
	Precaution    bool
	Example       json.RawMessage
}

// Explain asks a registry about both directions of every pair in a file below conformance/testdata.
func Explain(t *testing.T, registryURL, file string) []Explained {
	const shards = 8 // Concurrent writes share commits, which is faster than one at a time.
	lines := load(t, filepath.Join(harness.Root(t), "conformance", "testdata", file))
	found := make([][]Explained, len(lines))
	var running sync.WaitGroup
	for shard := range shards {
		running.Go(func() {
			t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
				s := &session{T: t, nodes: []string{registryURL}}
				for i := shard; i < len(lines); i += shards {
					found[i] = decode[pair](t, lines[i].text).explain(s)
				}
			})
		})
	}
	running.Wait()
	return slices.Concat(found...)
}

// explain asks about each direction for which Confluent gave a verdict.
func (c pair) explain(s *session) (both []Explained) {
	changed := c.setUp(s)
	before := Text{Schema: c.Old, Imports: c.OldImports}
	after := Text{Schema: c.New, Imports: c.NewImports}
	directions := []Explained{
		{Backward: true, Writer: before, Reader: after},
		{Backward: false, Writer: after, Reader: before},
	}
	for _, e := range directions {
		level, want := "FORWARD", c.Expect.Forward
		if e.Backward {
			level, want = "BACKWARD", c.Expect.Backward
		}
		if want.Status != 0 {
			continue
		}
		c.configure(s, level)
		e.Name = c.Name + " " + level
		e.Type = c.Type
		e.Refused = !want.Compatible
		e.ErrorTypes = want.ErrorTypes
		e.Report = c.report(s, changed)
		if e.Refused {
			c.tryFix(s, changed, &e)
		}
		both = append(both, e)
	}
	return both
}

func (c pair) configure(s *session, level string) {
	config := map[string]string{"compatibility": level}
	maps.Copy(config, c.Config)
	s.node().Call(s, http.MethodPut, "/config/"+url.PathEscape(c.Name), config, nil)
}

// report calls the registry's check route. The report is empty for an invalid schema.
func (c pair) report(s *session, body registration) Report {
	answer := s.post("/ext/v1"+harness.SubjectPath(c.Name)+"/check", body)
	s.survives(answer)
	return parse[Report](s, answer)
}

// tryFix makes an unrelated edit to the new schema, asks for a fix, and records in e how
// good the fix is. It uses the first edit that leaves the findings as they were.
func (c pair) tryFix(s *session, changed registration, e *Explained) {
	var text string
	_ = json.Unmarshal(c.New, &text) // A source is a string.
	for _, edit := range unrelatedEdits(c.Type, text) {
		report := c.report(s, changed.with(edit.text))
		if !slices.Equal(report.errorTypes(), e.Report.errorTypes()) {
			continue
		}
		e.LayoutOnly = strings.TrimSpace(edit.mark) == ""
		if report.Fix == nil || !strings.Contains(report.Fix.Schema, edit.mark) {
			return
		}
		answer := s.post("/compatibility"+harness.SubjectPath(c.Name)+"/versions", changed.with(report.Fix.Schema))
		e.Fixed = strings.Contains(string(answer.Body), `"is_compatible":true`)
		e.Safety = report.Fix.Safety
		if !e.Fixed {
			s.Errorf("%s: the fix does not pass: %v\n%s", e.Name, answer, report.Fix.Schema)
		}
		return
	}
}

// with returns the same request with another schema text.
func (r registration) with(text string) registration {
	r.Schema, _ = json.Marshal(text) // Any string can be written.
	return r
}

func (r Report) errorTypes() (types []string) {
	for _, finding := range r.Findings {
		types = append(types, finding.ErrorType)
	}
	slices.Sort(types)
	return types
}
