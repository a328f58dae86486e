package meaning

// Equivalence remembers which schemas have the same constraints.
type Equivalence map[[2]*Schema]bool

// maxPairs bounds the pairs that are compared. Beyond it, schemas count as
// different.
const maxPairs = 2 * maxSchemas

// Unconstrained reports whether a schema is true, or has nothing but annotations.
func (s *Schema) Unconstrained() bool { return s.fingerprint == 0 && s.Types == Any }

// Same reports whether two schemas are written alike, annotations aside.
func (e Equivalence) Same(a, b *Schema) bool {
	// The search is breadth first, and assumes that each pair is the same until it finds a
	// difference, which lets it end on cycles. from is the index of the parent visit.
	type visit struct {
		pair [2]*Schema
		from int
	}
	visits := []visit{{pair: [2]*Schema{a, b}, from: -1}}
	assumed := map[[2]*Schema]bool{{a, b}: true}
	for i := 0; i < len(visits); i++ {
		x, y := visits[i].pair[0], visits[i].pair[1]
		same, known := e[visits[i].pair]
		if same {
			continue
		}
		differs := known || x.fingerprint != y.fingerprint || len(x.children) != len(y.children)
		if differs || len(e)+len(visits) > maxPairs {
			// Every pair on the way here contains the difference.
			for ; i >= 0; i = visits[i].from {
				e[visits[i].pair] = false
			}
			return false
		}
		for j, child := range x.children {
			if pair := [2]*Schema{child, y.children[j]}; !assumed[pair] {
				assumed[pair] = true
				visits = append(visits, visit{pair: pair, from: i})
			}
		}
	}
	for pair := range assumed {
		e[pair] = true
	}
	return true
}
