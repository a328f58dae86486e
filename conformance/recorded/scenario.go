package recorded

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// scenario is a conversation with a registry that starts empty, or from a dump of a _schemas topic.
type scenario struct {
	Name  string
	Dump  *string
	Steps []step
}

// step is one request and the answer that Confluent gave.
type step struct {
	Method, Path string
	Headers      map[string]*string // null stands for a header that is not sent
	Body         json.RawMessage
	Raw          *string // a body that is sent as it stands

	Status    int
	Response  json.RawMessage
	Ignore    []string // keys whose values may differ
	Unordered bool     // Arrays may be in any order.
}

func (c scenario) check(s *session) {
	if c.Dump != nil {
		s.migrate(*c.Dump)
	}
	for i, step := range c.Steps {
		answer := s.send(step.Method, step.Path, step.header(), step.body())
		if crashed(step.Status) {
			s.survives(answer)
			return // The two registries may now hold different things.
		}
		want := step.essence(step.Response)
		got := step.essence(answer.Body)
		if answer.Status != step.Status || got != want {
			s.Fatalf("step %d: %s %s %s\nwant %d %s\n got %d %s\nfrom %s",
				i+1, step.Method, step.Path, step.Body, step.Status, want, answer.Status, got, answer.Body)
		}
	}
}

func (st step) header() http.Header {
	header := http.Header{}
	for name, value := range st.Headers {
		header[http.CanonicalHeaderKey(name)] = nil
		if value != nil {
			header.Set(name, *value)
		}
	}
	return header
}

func (st step) body() any {
	switch {
	case st.Raw != nil:
		return []byte(*st.Raw)
	case st.Body != nil:
		return []byte(st.Body)
	}
	return nil
}

// migrate loads a dump of a _schemas topic into the registry with "registry migrate".
func (s *session) migrate(dump string) {
	file := filepath.Join(s.TempDir(), "schemas.txt")
	if err := os.WriteFile(file, []byte(dump), 0o600); err != nil {
		s.Fatal(err)
	}
	result := harness.Run(s, "migrate", "--from-dump", file, "--url", s.node().URL)
	if result.Code != 0 {
		s.Fatalf("registry migrate exited with %d:\n%s", result.Code, result.Stderr)
	}
}
