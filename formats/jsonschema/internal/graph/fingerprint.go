package graph

import (
	"hash/maphash"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

// seed is random, so that nobody can craft two different branches with one
// fingerprint.
var seed = maphash.MakeSeed()

func hashText(text string) uint64 { return maphash.String(seed, text) }

// pair combines two hashes in a way that depends on their order. Where order must not
// matter, hashes are added up instead.
func pair(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// hashValue hashes a JSON value, ignoring its layout and the order of its keys.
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

// addToFingerprint adds a keyword that the node has no field for to its fingerprint, so that two
// branches that differ only in that keyword are not taken for duplicates.
func (n *Node) addToFingerprint(keyword string, fingerprint uint64) {
	n.fingerprint += pair(hashText(keyword), fingerprint)
}

// seal finishes a node: it completes the fingerprint and drops duplicate branches. The
// node's children must already be sealed.
func (n *Node) seal() *Node {
	if n.Kind == Ref { // The fingerprint of a Ref covers its text, not its target, and is already set.
		return n
	}
	sum := n.fingerprint + maphash.Comparable(seed, [...]bool{n.Integer, n.Unique}) + fingerprintOf(n.Inner)
	for _, limit := range n.Limits {
		sum += pair(uint64(limit.Keyword), hashText(limit.Text))
	}
	for _, value := range n.Values {
		sum += hashText(value)
	}
	for _, branch := range n.Branches {
		sum += branch.fingerprint
	}
	if n.Content != nil {
		sum += n.hash()
	}
	n.fingerprint = pair(uint64(n.Kind)<<8|uint64(n.Operator), sum)
	n.Single = len(n.Branches) == 1
	n.Branches = distinct.By(n.Branches, fingerprintOf)
	return n
}

// Fingerprint is equal for nodes that are written alike, within one process.
func (n *Node) Fingerprint() uint64 { return n.fingerprint }

// fingerprintOf returns a node's fingerprint, or 0 for nil.
func fingerprintOf(n *Node) uint64 {
	if n == nil {
		return 0
	}
	return n.fingerprint
}

// hash covers all the fields of the content, for the fingerprint of its node.
func (c *Content) hash() uint64 {
	sum := pair(fingerprintOf(c.Rest), fingerprintOf(c.Unevaluated))
	for _, member := range c.Members {
		sum = pair(sum, hashText(member.Name)+member.Schema.fingerprint)
	}
	for _, pattern := range c.Patterns {
		sum += pair(hashText(pattern.Regexp), pattern.Schema.fingerprint)
	}
	for _, dependency := range c.Dependencies {
		sum = pair(sum, hashText(dependency.Name)+fingerprintOf(dependency.Schema))
		for _, name := range dependency.Names {
			sum += hashText(name)
		}
	}
	return sum
}
