package catalog

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on one graph: its nodes, and the versions that they stand for.
const (
	maxNodes         = 100
	maxGraphVersions = 50_000
)

// ReferenceGraph shows the references to and from a version, or all versions of a subject.
type ReferenceGraph struct {
	// Nodes starts with the version or subject itself.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Truncated is set if there are more nodes than one answer holds.
	Truncated bool `json:"truncated,omitzero"`
}

// Node is a version in a graph, or with the version 0 a subject.
type Node struct {
	model.SubjectVersion
	// Distance counts the references from the first node. It is positive for what that
	// version refers to, and negative for what refers to it.
	Distance int `json:"distance"`
	// Deleted is set for a subject if all its versions that the graph reaches are soft-deleted.
	Deleted bool `json:"deleted,omitzero"`
}

// Edge is a reference. From and To are indexes into the graph's Nodes.
type Edge struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Graph lists what a version refers to and what refers to it, directly or not,
// the nearest first.
func Graph(v *registry.View, start storage.VersionKey) ReferenceGraph {
	g := newGraphBuilder(v)
	g.reach(start, 0)
	return g.search()
}

// SubjectGraph is the [Graph] of all versions of a subject, with one node for each subject.
func SubjectGraph(v *registry.View, subject registry.Subject) (ReferenceGraph, error) {
	if err := requireVersions(v, subject); err != nil {
		return ReferenceGraph{}, err
	}
	g := newGraphBuilder(v)
	g.bySubject = true
	for version := range v.Records.NewestFirst(subject) {
		g.reach(version.VersionKey, 0)
	}
	return g.search(), nil
}

type graphBuilder struct {
	ReferenceGraph
	view      *registry.View
	bySubject bool
	// queue has the versions in the order in which they were reached, and nodeOf the node of each.
	queue   []reachedVersion
	nodeOf  map[storage.VersionKey]int
	indexes map[model.SubjectVersion]int
	hasEdge map[Edge]bool
}

type reachedVersion struct {
	storage.Version
	distance int
}

func newGraphBuilder(v *registry.View) *graphBuilder {
	return &graphBuilder{
		view:    v,
		nodeOf:  map[storage.VersionKey]int{},
		indexes: map[model.SubjectVersion]int{},
		hasEdge: map[Edge]bool{},
	}
}

// search is breadth-first. It goes on from each version only away from the start, so other
// users of a shared schema are left out.
func (g *graphBuilder) search() ReferenceGraph {
	for i := 0; i < len(g.queue); i++ {
		version := g.queue[i]
		if version.distance >= 0 {
			g.addReferences(version)
		}
		if version.distance <= 0 {
			g.addReferrers(version)
		}
	}
	return g.ReferenceGraph
}

// addReferences adds the versions that one refers to.
func (g *graphBuilder) addReferences(from reachedVersion) {
	for _, target := range from.References {
		if g.reach(target, from.distance+1) {
			g.addEdge(from.VersionKey, target)
		}
	}
}

// addReferrers adds the versions that refer to one. There may be very many, so it stops
// when the graph is full.
func (g *graphBuilder) addReferrers(to reachedVersion) {
	for referrer := range g.view.Records.Referrers(to.VersionKey) {
		if g.reach(referrer.VersionKey, to.distance-1) {
			g.addEdge(referrer.VersionKey, to.VersionKey)
		} else if g.Truncated {
			return
		}
	}
}

// addEdge adds a reference once, however often it is met.
func (g *graphBuilder) addEdge(from, to storage.VersionKey) {
	edge := Edge{From: g.nodeOf[from], To: g.nodeOf[to]}
	if !g.hasEdge[edge] {
		g.hasEdge[edge] = true
		g.Edges = append(g.Edges, edge)
	}
}

// reach gives a version its node, unless it has one. It reports false if the version
// does not exist, the caller may not read it, or the graph is full.
func (g *graphBuilder) reach(key storage.VersionKey, distance int) bool {
	if _, known := g.nodeOf[key]; known {
		return true
	}
	version, exists := g.view.Records.Version(key)
	if !exists || !g.view.Allows(registry.Read, key.Subject) {
		return false
	}
	name := model.SubjectVersion{Subject: string(key.Subject), Version: key.Number}
	if g.bySubject {
		name.Version = 0
	}
	index, hasNode := g.indexes[name]
	if len(g.queue) == maxGraphVersions || (!hasNode && len(g.Nodes) == maxNodes) {
		g.Truncated = true
		return false
	}
	if !hasNode {
		index = len(g.Nodes)
		g.indexes[name] = index
		g.Nodes = append(g.Nodes, Node{SubjectVersion: name, Distance: distance, Deleted: true})
	}
	g.Nodes[index].Deleted = g.Nodes[index].Deleted && version.Deleted
	g.nodeOf[key] = index
	g.queue = append(g.queue, reachedVersion{Version: version, distance: distance})
	return true
}
