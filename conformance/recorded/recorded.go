// Package recorded checks a registry against answers recorded from Confluent Schema Registry 8.3.1.
//
// The recordings are the files under conformance/testdata, one case a line. A case is a scenario of
// requests on an empty registry, one schema with its stored forms, or a pair of schemas with the
// verdicts on them. Each case becomes a subtest. The README of conformance lists what is compared and
// what may differ.
//
// The answers are facts about Confluent. They are never rewritten from this registry's output.
package recorded

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// Suite says where the cases run.
type Suite struct {
	// Empty provides an empty registry for the length of a test, as the URLs of its nodes.
	// A case sends each request to the node after the one that it used last.
	Empty func(t *testing.T) []string
	// Parallel is for an Empty that can provide several registries at a time.
	Parallel bool
}

// Run plays the files that match a pattern below conformance/testdata, such as "api/*.jsonl".
// Every scenario gets a registry of its own. The schemas and pairs of one file share one.
func (s Suite) Run(t *testing.T, pattern string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(harness.Root(t), "conformance", "testdata", pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings match %q (error: %v)", pattern, err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		s.subtest(t, name, func(t *testing.T) { s.runFile(t, file) })
	}
}

// runFile plays each case of a file as a subtest.
func (s Suite) runFile(t *testing.T, file string) {
	var shared []string // the registry of the file's schemas and pairs, started when first needed
	for _, line := range load(t, file) {
		if line.Steps == nil && shared == nil {
			shared = s.Empty(t)
		}
		s.subtest(t, line.Name, func(t *testing.T) {
			switch {
			case line.Steps != nil:
				decode[scenario](t, line.text).check(&session{T: t, nodes: s.Empty(t)})
			case line.Old != nil:
				decode[pair](t, line.text).check(&session{T: t, nodes: shared})
			default:
				decode[schema](t, line.text).check(&session{T: t, nodes: shared})
			}
		})
	}
}

func (s Suite) subtest(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		if s.Parallel {
			t.Parallel()
		}
		test(t)
	})
}

// entry is a line of a file, read just far enough to tell its kind.
type entry struct {
	Name       string
	Steps, Old json.RawMessage
	text       []byte
}

func load(t *testing.T, file string) (entries []entry) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(content) {
		e := entry{text: line}
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatalf("%s:%d: %v", file, len(entries)+1, err)
		}
		entries = append(entries, e)
	}
	return entries
}

// decode refuses unknown keys, since an expectation that is not understood would pass unchecked.
func decode[Case any](t *testing.T, line []byte) (c Case) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		t.Fatalf("reading the case: %v", err)
	}
	return c
}

// session is one case's test together with the registry that it talks to.
type session struct {
	*testing.T
	nodes []string
	turn  int
}

// node returns a client for the node whose turn it is.
func (s *session) node() harness.Client {
	s.turn++
	return harness.Client{URL: s.nodes[s.turn%len(s.nodes)]}
}

func (s *session) send(method, path string, header http.Header, body any) harness.Answer {
	s.Helper()
	client := s.node()
	client.Header = header
	answer, err := client.Send(method, path, body)
	if err != nil {
		s.Fatal(err)
	}
	return answer
}

func (s *session) post(path string, body any) harness.Answer {
	s.Helper()
	return s.send(http.MethodPost, path, nil, body)
}

// crashed reports whether a status is a server error. Where Confluent answered with one,
// that is its bug, and this registry only has to avoid one.
func crashed(status int) bool { return status >= http.StatusInternalServerError }

// survives fails the case if the answer is a server error.
func (s *session) survives(answer harness.Answer) {
	s.Helper()
	if crashed(answer.Status) {
		s.Errorf("got %v, want any status below 500", answer)
	}
}
