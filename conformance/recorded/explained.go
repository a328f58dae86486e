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
	// Backward is set where the new schema reads.
	Backward       bool
	Writer, Reader Text
	// Refused and ErrorTypes are Confluent's verdict.
	Refused    bool
	ErrorTypes []string
	Report     Report

	// The rest is about a refused direction whose new schema was given an unrelated edit.

	// LayoutOnly is set where the schema had room for no edit but to its white space.
	LayoutOnly bool
	// Fixed is set if a fix came, kept that edit, and passed Confluent's compatibility route.
	Fixed bool
	// Reverted is set if that fix says that it put some spot back, and Undone if the fix of the
	// schema without the edit is the old schema itself.
	Reverted, Undone bool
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
	Fix                *struct {
		Schema string
		Revert bool
	}
}

// Remark is a finding or a warning.
type Remark struct {
	ErrorType, ID string
	Precaution    bool
	Example       json.RawMessage
}

// Explain asks a registry about both directions of every pair in a file below conformance/testdata.
func Explain(t *testing.T, registryURL, file string) []Explained {
	const shards = 8 // Their writes share commits.
	lines := load(t, filepath.Join(harness.Root(t), "conformance", "testdata", file))
	found := make([][]Explained, len(lines))
	var running sync.WaitGroup
	for shard := range shards {
		running.Go(func() {
			t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
				for i := shard; i < len(lines); i += shards {
					found[i] = decode[pair](t, lines[i].text).explain(&session{T: t, nodes: []string{registryURL}})
				}
			})
		})
	}
	running.Wait()
	return slices.Concat(found...)
}

func (c pair) explain(s *session) (both []Explained) {
	s.register(c.Name, s.withImports(c.Name+"-old", registration{Type: c.Type, Schema: c.Old}, c.OldImports))
	changed := s.withImports(c.Name+"-new", registration{Type: c.Type, Schema: c.New}, c.NewImports)
	before, after := Text{c.Old, c.OldImports}, Text{c.New, c.NewImports}
	for _, e := range []Explained{{Backward: true, Writer: before, Reader: after}, {Writer: after, Reader: before}} {
		level, want := "FORWARD", c.Expect.Forward
		if e.Backward {
			level, want = "BACKWARD", c.Expect.Backward
		}
		if want.Status != 0 {
			continue
		}
		c.configure(s, level)
		e.Name, e.Type, e.Refused, e.ErrorTypes = c.Name+" "+level, c.Type, !want.Compatible, want.ErrorTypes
		if e.Report = c.report(s, changed); e.Refused {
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

// report is empty for a schema that is not valid.
func (c pair) report(s *session, body registration) Report {
	answer := s.post("/ext/v1"+harness.SubjectPath(c.Name)+"/check", body)
	s.survives(answer)
	return parse[Report](s, answer)
}

// tryFix takes the first unrelated edit that leaves the findings as they were.
func (c pair) tryFix(s *session, changed registration, e *Explained) {
	if e.Report.Fix != nil {
		e.Undone = s.post(harness.SubjectPath(c.Name), changed.with(e.Report.Fix.Schema)).Status == http.StatusOK
	}
	var text string
	_ = json.Unmarshal(c.New, &text) // A source is a string.
	for _, edit := range unrelatedEdits(c.Type, text) {
		report := c.report(s, changed.with(edit.text))
		if !slices.Equal(report.errorTypes(), e.Report.errorTypes()) {
			continue
		}
		if e.LayoutOnly = strings.TrimSpace(edit.mark) == ""; report.Fix == nil || !strings.Contains(report.Fix.Schema, edit.mark) {
			return
		}
		answer := s.post("/compatibility"+harness.SubjectPath(c.Name)+"/versions", changed.with(report.Fix.Schema))
		if e.Fixed, e.Reverted = strings.Contains(string(answer.Body), `"is_compatible":true`), report.Fix.Revert; !e.Fixed {
			s.Errorf("%s: the fix does not pass: %v\n%s", e.Name, answer, report.Fix.Schema)
		}
		return
	}
}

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
