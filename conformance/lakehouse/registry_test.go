//go:build lakehouse

package lakehouse

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var schemaTypes = map[string]string{".avsc": "AVRO", ".proto": "PROTOBUF", ".json": "JSON"}

// column is an entry in the registry's list of a table's columns. Each is followed by those inside it.
type column struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Path     string `json:"path"`
	Depth    int    `json:"depth"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Doc      string `json:"doc"`
}

// table is the registry's answer about a table.
type table struct {
	Columns    []column
	Text       string
	Statements []string
	Findings   []struct{ ErrorType, Message string }
}

// startWithPolicy starts a registry in which only the rules of one table format refuse a schema.
func startWithPolicy(t *testing.T, format string) *harness.Registry {
	registry := harness.Start(t)
	registry.Call(t, http.MethodPut, "/config", map[string]string{"compatibility": "NONE"}, nil)
	registry.Call(t, http.MethodPut, "/ext/v1/policies/*", map[string][]string{"tables": {format}}, nil)
	return registry
}

// offer registers an Avro schema, and returns the policy's refusal or else an empty string.
func offer(t *testing.T, registry *harness.Registry, subject, text string) string {
	t.Helper()
	answer, err := registry.Send(http.MethodPost, harness.SubjectPath(subject)+"/versions", harness.Schema{Text: text})
	switch {
	case err != nil:
		t.Fatal(err)
	case answer.Status == http.StatusOK:
		return ""
	case answer.Status != http.StatusConflict:
		t.Fatalf("%s\n%s", answer, text)
	}
	return answer.String()
}

// registerExample registers one version of a history in testdata, under the name of its schema type.
func registerExample(t *testing.T, registry *harness.Registry, extension string, version int) (subject string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", fmt.Sprint("v", version, extension)))
	if err != nil {
		t.Fatal(err)
	}
	subject = schemaTypes[extension]
	registry.Register(t, subject, harness.Schema{Type: subject, Text: string(text)})
	return subject
}

func tableOf(t *testing.T, registry *harness.Registry, subject, query string) table {
	t.Helper()
	var answer table
	registry.Call(t, http.MethodGet, "/ext/v1/subjects/"+subject+"/table?"+query, nil, &answer)
	return answer
}

// stepTo is the query for the statements that create a table at version 1, or alter it for a later one.
func stepTo(version int) string {
	if version == 1 {
		return ""
	}
	return fmt.Sprint("&since=", version-1)
}
