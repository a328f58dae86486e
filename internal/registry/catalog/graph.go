package catalog

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxNodes bounds the versions in one graph.
const maxNodes = 100

// ReferenceGraph shows the references to and from a version.
type ReferenceGraph struct {
	// Nodes starts with the version itself.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Truncated is set if there are more nodes than one answer holds.
	Truncated bool `json:"truncated,omitzero"`
}

// Node is a version in a graph.
type Node struct {
	model.SubjectVersion
	// Distance counts the references from the first node. It is positive for what that
	// version refers to, and negative for what refers to it.
	Distance int  `json:"distance"`
	Deleted  bool `json:"deleted,omitzero"`
}

// Edge is a reference. From and To are indexes into the graph's Nodes.
type Edge struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Graph lists what a version refers to and what refers to it, directly or not,
// the nearest first.
func Graph(v *registry.View, start storage.VersionKey) ReferenceGraph {
	g := graphBuilder{view: v, indexes: map[storage.VersionKey]int{}, hasEdge: map[Edge]bool{}}
	g.addNode(start, 0)
	// The nodes double as the queue of a breadth-first search. It goes on from each node
	// only away from the start, so other users of a shared schema are left out.
	for i := 0; i < len(g.Nodes); i++ {
		if g.Nodes[i].Distance >= 0 {
			g.addReferences(i)
		}
		if g.Nodes[i].Distance <= 0 {
			g.addReferrers(i)
		}
	}
	return g.ReferenceGraph
}

type graphBuilder struct {
	ReferenceGraph
	view *registry.View
	// versions[i] is the version of Nodes[i], and indexes maps it back to i.
	versions []storage.Version
	indexes  map[storage.VersionKey]int
	hasEdge  map[Edge]bool
}

// addReferences adds the versions that a node refers to.
func (g *graphBuilder) addReferences(from int) {
	for _, target := range g.versions[from].References {
		if to, ok := g.addNode(target, g.Nodes[from].Distance+1); ok {
			g.addEdge(Edge{From: from, To: to})
		}
	}
}

// addReferrers adds the versions that refer to a node. There may be very many, so it stops
// when the graph is full.
func (g *graphBuilder) addReferrers(to int) {
	for referrer := range g.view.Records.Referrers(g.versions[to].VersionKey) {
		if from, ok := g.addNode(referrer.VersionKey, g.Nodes[to].Distance-1); ok {
			g.addEdge(Edge{From: from, To: to})
		} else if g.Truncated {
			return
		}
	}
}

// addEdge adds a reference once, however often it is met.
func (g *graphBuilder) addEdge(edge Edge) {
	if !g.hasEdge[edge] {
		g.hasEdge[edge] = true
		g.Edges = append(g.Edges, edge)
	}
}

// addNode finds or adds a version, and returns its index. It reports false if the version
// does not exist, the caller may not read it, or the graph is full.
func (g *graphBuilder) addNode(key storage.VersionKey, distance int) (int, bool) {
	if index, known := g.indexes[key]; known {
		return index, true
	}
	version, exists := g.view.Records.Version(key)
	if !exists || !g.view.Allows(registry.Read, key.Subject) {
		return 0, false
	}
	if len(g.Nodes) == maxNodes {
		g.Truncated = true
		return 0, false
	}
	index := len(g.Nodes)
	g.indexes[key] = index
	g.versions = append(g.versions, version)
	g.Nodes = append(g.Nodes, Node{
		SubjectVersion: model.SubjectVersion{Subject: string(key.Subject), Version: key.Number},
		Distance:       distance,
		Deleted:        version.Deleted,
	})
	return index, true
}
