package recorded

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// source is a schema text as a JSON string. It is never decoded: some texts hold half a surrogate
// pair, which a Go string would not carry through.
type source = json.RawMessage

type registration struct {
	Type       string              `json:"schemaType"`
	Schema     source              `json:"schema"`
	References []harness.Reference `json:"references,omitempty"`
}

// imported is a schema that another refers to by name. Uses names earlier ones that it needs itself.
type imported struct {
	Name   string
	Schema source
	Uses   []string
}

// withImports registers the imports under subjects that start with prefix, and refers main to them all.
func (s *session) withImports(prefix string, main registration, imports []imported) registration {
	for i, imp := range imports {
		dependency := registration{Type: main.Type, Schema: imp.Schema}
		for _, name := range imp.Uses {
			at := slices.IndexFunc(main.References, func(r harness.Reference) bool { return r.Name == name })
			dependency.References = append(dependency.References, main.References[at])
		}
		subject := fmt.Sprintf("%s.import%d", prefix, i) // A recorded GUID is a digest of this name too.
		s.register(subject, dependency)
		main.References = append(main.References, harness.Reference{Name: imp.Name, Subject: subject, Version: 1})
	}
	return main
}

func (s *session) register(subject string, body registration) {
	s.Helper()
	s.node().Call(s, http.MethodPost, harness.SubjectPath(subject)+"/versions", body, nil)
}

// schema is one text, with whether Confluent takes it and what it then stores.
type schema struct {
	Name, Type string
	Schema     source
	Imports    []imported
	// Instead overrides a recorded status. It is "accept" for an ordinary file that Confluent refuses,
	// and "either" where Confluent and the format's standard disagree.
	Instead string
	Expect  struct {
		Status                     int
		ErrorCode                  int `json:"error_code"`
		Canonical, GUID            string
		Normalized                 *string // null where Confluent fails to normalize
		FoundAsSent, FoundAsStored bool
	}
}

func (c schema) check(s *session) {
	body := s.withImports(c.Name, registration{Type: c.Type, Schema: c.Schema}, c.Imports)
	answer := s.post(harness.SubjectPath(c.Name)+"/versions", body)
	allowedToDiffer := c.Instead == "either" && answer.Status != c.Expect.Status
	switch {
	case c.Instead == "accept":
		same(s, "status of "+answer.String(), answer.Status, http.StatusOK)
	case crashed(c.Expect.Status) || allowedToDiffer:
		s.survives(answer)
	case answer.Status != c.Expect.Status:
		s.Errorf("got %v, want status %d for %s", answer, c.Expect.Status, c.Schema)
	case answer.Status == http.StatusOK:
		c.checkStored(s, body)
	default:
		refusal := parse[struct {
			Code int `json:"error_code"`
		}](s, answer)
		same(s, "error code", refusal.Code, c.Expect.ErrorCode)
	}
}

// checkStored compares what the registry stored, and which lookups find it, with the
// recording.
func (c schema) checkStored(s *session, body registration) {
	stored := s.node().Latest(s, c.Name)
	same(s, "stored text", stored.Text, c.Expect.Canonical)
	same(s, "GUID", stored.GUID, c.Expect.GUID)

	found := func(body any) bool { return s.post(harness.SubjectPath(c.Name), body).Status == http.StatusOK }
	same(s, "found as sent", found(body), c.Expect.FoundAsSent)
	asStored := harness.Schema{Type: c.Type, Text: stored.Text, References: body.References}
	same(s, "found as stored", found(asStored), c.Expect.FoundAsStored)

	if c.Expect.Normalized != nil {
		subject := c.Name + "-normalized"
		s.node().Call(s, http.MethodPost, harness.SubjectPath(subject)+"/versions?normalize=true", body, nil)
		same(s, "normalized text", s.node().Latest(s, subject).Text, *c.Expect.Normalized)
	}
}

// pair is a change from one schema to another, with Confluent's verdict in each direction.
type pair struct {
	Name, Type             string
	Old, New               source
	OldImports, NewImports []imported
	Config                 map[string]string // the subject's settings besides its level
	Expect                 struct{ Backward, Forward verdict }
}

type verdict struct {
	Status     int // only where Confluent gave no verdict
	Compatible bool
	ErrorTypes []string
}

// setUp registers the old schema under the pair's name, and the imports of both
// schemas. It returns the request for the new schema.
func (c pair) setUp(s *session) registration {
	old := s.withImports(c.Name+"-old", registration{Type: c.Type, Schema: c.Old}, c.OldImports)
	s.register(c.Name, old)
	return s.withImports(c.Name+"-new", registration{Type: c.Type, Schema: c.New}, c.NewImports)
}

func (c pair) check(s *session) {
	changed := c.setUp(s)
	// Prove that the new schema is valid, since an invalid one is reported as incompatible too.
	s.register(c.Name+"-new", changed)
	c.checkLevel(s, "BACKWARD", changed, c.Expect.Backward)
	c.checkLevel(s, "FORWARD", changed, c.Expect.Forward)
}

func (c pair) checkLevel(s *session, level string, changed registration, want verdict) {
	c.configure(s, level)
	answer := s.post("/compatibility"+harness.SubjectPath(c.Name)+"/versions/latest?verbose=true", changed)
	switch {
	case crashed(want.Status):
		s.survives(answer)
	case want.Status != 0:
		same(s, level+" status", answer.Status, want.Status)
	default:
		got := parse[struct {
			Compatible bool `json:"is_compatible"`
			Messages   []string
		}](s, answer)
		sameVerdict := got.Compatible == want.Compatible && slices.Equal(errorTypes(got.Messages), want.ErrorTypes)
		if answer.Status != http.StatusOK || !sameVerdict {
			s.Errorf("%s: got %v\nwant compatible=%v with %v\nold %s\nnew %s",
				level, answer, want.Compatible, want.ErrorTypes, c.Old, c.New)
		}
	}
}

func parse[Body any](s *session, answer harness.Answer) (body Body) {
	s.Helper()
	if err := json.Unmarshal(answer.Body, &body); err != nil {
		s.Fatalf("%v in %v", err, answer)
	}
	return body
}

func same[T comparable](s *session, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
