package catalog

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const maxNodes = 100

// Graph lists what a version refers to and what refers to it, directly or not,
// the nearest first.
func Graph(v *registry.View, start storage.VersionKey) ReferenceGraph {
	g := grapher{view: v, indexes: map[storage.VersionKey]int{}, drawn: map[Edge]bool{}}
	g.node(start, 0)
	for i := 0; i < len(g.records); i++ {
		record, distance := g.records[i], g.Nodes[i].Distance
		if distance >= 0 {
			for _, target := range record.References {
				if j, ok := g.node(target, distance+1); ok {
					g.edge(i, j)
				}
			}
		}
		if distance <= 0 {
			for referrer := range v.Records.Referrers(record.VersionKey) {
				if j, ok := g.node(referrer.VersionKey, distance-1); ok {
					g.edge(j, i)
				} else if g.Truncated {
					break
				}
			}
		}
	}
	return g.ReferenceGraph
}

type grapher struct {
	ReferenceGraph
	view *registry.View
	// records runs beside Nodes.
	records []storage.Version
	indexes map[storage.VersionKey]int
	drawn   map[Edge]bool
}

// edge adds a reference once, however often it is met.
func (g *grapher) edge(from, to int) {
	if edge := (Edge{From: from, To: to}); !g.drawn[edge] {
		g.drawn[edge], g.Edges = true, append(g.Edges, edge)
	}
}

// node finds or adds a version, unless it is hidden or there is no room.
func (g *grapher) node(key storage.VersionKey, distance int) (int, bool) {
	if index, known := g.indexes[key]; known {
		return index, true
	}
	record, exists := g.view.Records.Version(key)
	if !exists || !g.view.Allows(registry.Read, key.Subject) {
		return 0, false
	}
	if g.Truncated = len(g.Nodes) == maxNodes; g.Truncated {
		return 0, false
	}
	g.indexes[key], g.records = len(g.Nodes), append(g.records, record)
	g.Nodes = append(g.Nodes, Node{
		SubjectVersion: model.SubjectVersion{Subject: string(key.Subject), Version: key.Number}, Distance: distance, Deleted: record.Deleted,
	})
	return g.indexes[key], true
}
