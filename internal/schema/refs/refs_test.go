package refs

import (
	"errors"
	"strings"
	"testing"
)

// graph maps each one-letter item to the letters that it depends on.
type graph map[string]string

func (g graph) of(item string) []string { return strings.Split(g[item], "") }

func TestSort(t *testing.T) {
	for name, test := range map[string]struct {
		graph                 graph
		roots, ordered, cycle string
	}{
		"independent roots keep their order": {roots: "cab", ordered: "cab"},
		"a diamond's base comes once":        {graph: graph{"a": "bc", "b": "d", "c": "d"}, roots: "ad", ordered: "dbca"},
		"a cycle is reported and cut":        {graph: graph{"a": "b", "b": "c", "c": "b"}, roots: "a", ordered: "cba", cycle: "bcb"},
		"an item that needs itself":          {graph: graph{"a": "a"}, roots: "a", ordered: "a", cycle: "aa"},
	} {
		ordered, cycle := Sort(strings.Split(test.roots, ""), test.graph.of)
		if strings.Join(ordered, "") != test.ordered || strings.Join(cycle, "") != test.cycle {
			t.Errorf("%s: got %v with the cycle %v", name, ordered, cycle)
		}
	}
}

func TestClosureFetchesEachNameOnce(t *testing.T) {
	g := graph{"a": "bc", "b": "d", "c": "d", "d": "b", "x": "b!"}
	errMissing := errors.New("missing")
	fetched := ""
	links := func(user string) (links []Link[string]) {
		for _, name := range g.of(user) {
			links = append(links, Link[string]{Name: name, Fetch: func() (string, error) {
				if name == "!" {
					return "", errMissing
				}
				fetched += name
				return name, nil
			}})
		}
		return links
	}
	closure, err := Closure("a", links)
	order := ""
	for _, imported := range closure {
		order += imported.Target
	}
	if err != nil || order != "dbc" || fetched != "bdc" {
		t.Errorf("got %q after fetching %q, %v", order, fetched, err)
	}
	if _, err := Closure("x", links); !errors.Is(err, errMissing) {
		t.Errorf("a missing target gives %v", err)
	}
}
