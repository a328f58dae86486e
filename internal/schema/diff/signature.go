package diff

import (
	"hash/maphash"

	"github.com/schemaregistry/schema-registry/compat"
)

// signatureDepth is how many levels of types a signature covers. A bound ends cycles.
const signatureDepth = 6

var seed = maphash.MakeSeed()

// signatures holds hashes that are equal for types which look the same down to some depth.
// They only choose which branches to compare, so a wrong match hides no difference.
type signatures map[typeAtDepth]uint64

type typeAtDepth struct {
	t     *compat.Type
	depth int
}

// of hashes a type. It adds up the hashes of the members, so that their order does not count.
func (s signatures) of(t *compat.Type, depth int) uint64 {
	if t == nil || depth == 0 {
		return 0
	}
	key := typeAtDepth{t: t, depth: depth}
	if sum, known := s[key]; known {
		return sum
	}
	type member struct {
		role, name, value string
		inner             uint64
	}
	var sum uint64
	add := func(m member) { sum += maphash.Comparable(seed, m) }
	add(member{role: t.Label, name: t.Name, value: t.Doc, inner: s.of(t.Element, depth-1)})
	for _, f := range t.Fields {
		role := "required field"
		if f.Optional {
			role = "optional field"
		}
		add(member{role: role, name: f.Name, value: f.Default, inner: s.of(f.Type, depth-1)})
	}
	for _, branch := range t.Branches {
		add(member{role: "branch", inner: s.of(branch, depth-1)})
	}
	for _, part := range t.Parts {
		add(member{role: "part", name: part.Keyword, inner: s.of(part.Type, depth-1)})
	}
	for _, symbol := range t.Symbols {
		add(member{role: "symbol", name: symbol})
	}
	for _, a := range t.Attributes {
		add(member{role: "attribute", name: a.Name, value: a.Value})
	}
	s[key] = sum
	return sum
}
