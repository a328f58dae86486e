//go:build lakehouse

package lakehouse

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// drift is what the command prints about a live table.
type drift struct {
	Version             int
	InStep              bool
	Differences, Mended []struct{ Status, Kind, Path string }
	Statements          []string
}

// summary has a word for each difference, such as "mended:missing:note" or "kept:extra:loaded".
func (d drift) summary() string {
	var words []string
	for _, each := range d.Mended {
		words = append(words, "mended:"+each.Kind+":"+each.Path)
	}
	for _, each := range d.Differences {
		words = append(words, each.Status+":"+each.Kind+":"+each.Path)
	}
	return strings.Join(words, " ")
}

// live is a table that is compared with a subject.
type live struct {
	registry *harness.Registry
	subject  string
	// flags say where the table is.
	flags []string
}

func (l live) args(more ...string) []string {
	return slices.Concat([]string{"table", "--url", l.registry.URL, "--subject", l.subject, "--format", "json"}, l.flags, more)
}

// compare runs the command, which must exit with 0 if the table is in step and otherwise with 1.
func (l live) compare(t *testing.T, more ...string) drift {
	t.Helper()
	result := harness.Run(t, l.args(more...)...)
	var d drift
	if err := json.Unmarshal([]byte(result.Stdout), &d); err != nil || result.Code > 1 || d.InStep != (result.Code == 0) {
		t.Fatalf("%s exits with %d\n%s%s", l.args(more...), result.Code, result.Stdout, result.Stderr)
	}
	return d
}

// expect runs the command, and checks the summary of what it prints.
func (l live) expect(t *testing.T, want string, more ...string) drift {
	t.Helper()
	d := l.compare(t, more...)
	if got := d.summary(); got != want {
		t.Errorf("%s %s\n got %s\nwant %s", l.flags, more, got, want)
	}
	return d
}

// expectError runs the command, which must fail with some text, and returns all that it printed.
func (l live) expectError(t *testing.T, text string, more ...string) string {
	t.Helper()
	result := harness.Run(t, l.args(more...)...)
	if result.Code != 2 || !strings.Contains(result.Stderr, text) {
		t.Errorf("%s exits with %d, want 2 and %q\n%s%s", l.args(more...), result.Code, text, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

// register adds a version: a Protobuf message with some fields.
func (l live) register(t *testing.T, fields string) {
	t.Helper()
	l.registry.Register(t, l.subject, harness.Schema{Type: "PROTOBUF", Text: fmt.Sprintf(`syntax = "proto3"; message M { %s }`, fields)})
}
