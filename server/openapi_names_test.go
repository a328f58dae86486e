package server

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// released returns the words of each line of a file that lists what a release described.
func released(t *testing.T, path string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var lines [][]string
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.Fields(line))
		}
	}
	return lines
}

func TestTheDescriptionKeepsTheReleasedNames(t *testing.T) {
	document := description(t)
	for _, words := range released(t, "testdata/released-operations.txt") {
		method, path, id := words[0], words[1], words[2]
		item := document.Paths.Value(path)
		if item == nil || item.GetOperation(method) == nil {
			t.Errorf("%s %s is gone", method, path)
		} else if got := item.GetOperation(method).OperationID; got != id {
			t.Errorf("%s %s has the id %s, but was released as %s", method, path, got, id)
		}
	}
	for _, words := range released(t, "testdata/released-components.txt") {
		name, properties := words[0], words[1:]
		component := document.Components.Schemas[name]
		if component == nil {
			t.Errorf("the component %s is gone; if its type was renamed, list that in componentNames", name)
			continue
		}
		for _, property := range properties {
			if component.Value.Properties[property] == nil {
				t.Errorf("the component %s has lost its property %s", name, property)
			}
		}
	}
}

func TestTwoTypesCannotTakeOneComponentName(t *testing.T) {
	routes := start(t, Config{}).router.Routes()
	if _, err := describe("test", transport.Site{Routes: routes}); err != nil {
		t.Fatal(err)
	}

	type Report struct {
		Pages int `json:"pages"`
	}
	clashing := transport.Get("/report", "Report", transport.Plain(func(*transport.Request) (Report, error) { return Report{}, nil }))
	_, err := describe("test", transport.Site{Routes: slices.Concat(routes, []transport.Route{clashing})})
	if err == nil || !strings.Contains(err.Error(), "check.Report and server.Report") {
		t.Errorf("a second type named Report gives %v, want an error that names both types", err)
	}
}
