package cel

import (
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// environment holds the types and names that a schema offers to rules. The zero value
// allows any field.
type environment struct {
	// roots lists the types that a whole message may have.
	roots typeSet
	// records lists all record types, since a field rule runs on each of them.
	records typeSet
	// prefixes holds the first part of each type's full name. A rule that writes
	// shop.State.NEW uses "shop" as if it were a variable.
	prefixes map[string]bool
}

// environmentOf visits each type of a schema once.
func environmentOf(schema compat.Schema) environment {
	env := environment{prefixes: map[string]bool{}}
	if shaper, ok := schema.(compat.Shaper); ok {
		env.roots = shaper.Shape()
	}
	seen := map[*compat.Type]bool{}
	for queue := slices.Clone(env.roots); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t == nil || seen[t] {
			continue
		}
		seen[t] = true
		prefix, _, _ := strings.Cut(t.Name, ".")
		env.prefixes[prefix] = true
		if t.Kind == compat.KindRecord {
			env.records = append(env.records, t)
		}
		queue = append(queue, t.Element)
		queue = append(queue, t.Branches...)
		for _, part := range t.Parts {
			queue = append(queue, part.Type)
		}
		for _, f := range t.Fields {
			queue = append(queue, f.Type)
		}
	}
	return env
}

// merged offers all that either environment does.
func (env environment) merged(other environment) environment {
	prefixes := maps.Clone(env.prefixes)
	maps.Copy(prefixes, other.prefixes)
	return environment{
		roots:    slices.Concat(env.roots, other.roots),
		records:  slices.Concat(env.records, other.records),
		prefixes: prefixes,
	}
}
