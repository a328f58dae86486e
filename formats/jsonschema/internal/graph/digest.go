package graph

import (
	"hash/maphash"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// seed is random, so that nobody can write two branches with one digest.
var seed = maphash.MakeSeed()

func hashText(text string) uint64 { return maphash.String(seed, text) }

// pair depends on the order of its parts. Where order does not matter, digests
// are added up.
func pair(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func hashValue(v jsontree.Value) uint64 {
	sum := uint64(v.Kind())
	switch v.Kind() {
	case jsontree.Object:
		for key, value := range v.Members() {
			sum += pair(hashText(key), hashValue(value))
		}
	case jsontree.Array:
		for _, element := range v.Elements() {
			sum = pair(sum, hashValue(element))
		}
	case jsontree.Number:
		sum += hashText(document.Normalized(v))
	case jsontree.String:
		sum += hashText(v.Str())
	default:
		sum += hashText(v.Raw())
	}
	return sum
}

// note counts a keyword that is never compared towards the node's digest.
func (n *Node) note(keyword string, digest uint64) { n.digest += pair(hashText(keyword), digest) }

// seal drops repeated branches and completes the digest. The node's children
// must be sealed.
func (n *Node) seal() *Node {
	if n.Kind == Ref { // Refs repeat each other by their text alone.
		return n
	}
	sum := n.digest + maphash.Comparable(seed, [...]bool{n.Integer, n.Unique}) + digestOf(n.Inner)
	for _, limit := range n.Limits {
		sum += pair(uint64(limit.Keyword), hashText(limit.Text))
	}
	for _, value := range n.Values {
		sum += hashText(value)
	}
	for _, branch := range n.Branches {
		sum += branch.digest
	}
	if n.Content != nil {
		sum += n.hash()
	}
	n.digest = pair(uint64(n.Kind)<<8|uint64(n.Operator), sum)
	n.Single = len(n.Branches) == 1
	n.Branches = distinct.By(n.Branches, digestOf)
	return n
}

// Digest is equal for nodes that are written alike, within one process.
func (n *Node) Digest() uint64 { return n.digest }

func digestOf(n *Node) uint64 {
	if n == nil {
		return 0
	}
	return n.digest
}

func (c *Content) hash() uint64 {
	sum := pair(digestOf(c.Rest), digestOf(c.Unevaluated))
	for _, member := range c.Members {
		sum = pair(sum, hashText(member.Name)+member.Schema.digest)
	}
	for _, pattern := range c.Patterns {
		sum += pair(hashText(pattern.Regexp), pattern.Schema.digest)
	}
	for _, dependency := range c.Dependencies {
		sum = pair(sum, hashText(dependency.Name)+digestOf(dependency.Schema))
		for _, name := range dependency.Names {
			sum += hashText(name)
		}
	}
	return sum
}
