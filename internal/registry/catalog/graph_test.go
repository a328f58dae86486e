package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

func graphOf(t *testing.T, r *registry.Registry, start, hidden registry.Subject) ReferenceGraph {
	t.Helper()
	return read(hiding(t, hidden), t, r, func(v *registry.View) (ReferenceGraph, error) {
		return Graph(v, storage.VersionKey{Subject: start, Number: 1}), nil
	})
}

func TestGraph(t *testing.T) {
	r := filled(t,
		version("base", `"int"`), version("left", `"int"`, "base"), version("right", `"long"`, "base"),
		version("top", `"int"`, "left", "right"), version(":.eu:far", `"int"`, ":.:top"), version("alone", `"int"`),
		version("hen", `"int"`, "egg"), version("egg", `"int"`, "hen"), version("orphan", `"int"`, "missing"),
	)
	for name, c := range map[string]struct {
		start, hidden registry.Subject
		nodes, edges  string
	}{
		"no references":                 {"alone", "", "alone:0", ""},
		"a diamond, from above":         {"top", "", "top:0 left:1 right:1 :.eu:far:-1 base:2", "0>1 0>2 3>0 1>4 2>4"},
		"a diamond, from below":         {"base", "", "base:0 left:-1 right:-1 top:-2 :.eu:far:-3", "1>0 2>0 3>1 3>2 4>3"},
		"no siblings":                   {"left", "", "left:0 base:1 top:-1 :.eu:far:-2", "0>1 2>0 3>2"},
		"nothing behind what is hidden": {"left", "top", "left:0 base:1", "0>1"},
		"an imported cycle":             {"hen", "", "hen:0 egg:1", "0>1 1>0"},
		"a target yet to be imported":   {"orphan", "", "orphan:0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			graph := graphOf(t, r, c.start, c.hidden)
			var nodes, edges []string
			for _, node := range graph.Nodes {
				nodes = append(nodes, fmt.Sprint(node.Subject, ":", node.Distance))
			}
			for _, edge := range graph.Edges {
				edges = append(edges, fmt.Sprint(edge.From, ">", edge.To))
			}
			if strings.Join(nodes, " ") != c.nodes || strings.Join(edges, " ") != c.edges || graph.Truncated {
				t.Errorf("got %v and %v, truncated: %v; want %s and %s", nodes, edges, graph.Truncated, c.nodes, c.edges)
			}
		})
	}
}

func TestAGraphIsBounded(t *testing.T) {
	versions := []registry.Version{version("base", `"int"`)}
	for _, name := range numbered("user-%d", maxNodes) {
		versions = append(versions, version(name, `"int"`, "base"))
	}
	r := filled(t, versions...)
	for hidden, truncated := range map[registry.Subject]bool{"": true, "user-99": false} {
		if got := graphOf(t, r, "base", hidden); len(got.Nodes) != maxNodes || len(got.Edges) != maxNodes-1 || got.Truncated != truncated {
			t.Errorf("hiding %q: got %d nodes and %d edges, truncated: %v", hidden, len(got.Nodes), len(got.Edges), got.Truncated)
		}
	}
}
