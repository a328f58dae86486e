package example

import (
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxAlike bounds the properties that are tried although both sides have the
// same schema for them, in case their mere presence matters.
const maxAlike = 24

// objects yields the plainest object of each size worth trying, and varies the
// properties of the smallest.
func (g *generator) objects(yield sink) bool {
	sizes := g.sizes(maxMembers, func(s *meaning.Schema) meaning.Range { return s.PropertyCount })
	for i, size := range sizes {
		if v, ok := g.object(size); ok && len(g.route) == 0 && !yield(v) {
			return false
		}
		if i == 0 && !g.varyProperties(size, yield) {
			return false
		}
	}
	return true
}

// varyProperties yields objects in which one property at a time takes each of its
// candidate values. Properties that both sides treat alike come last, with one value
// each.
func (g *generator) varyProperties(size int, yield sink) bool {
	if len(g.route) == 0 && !g.varies("") {
		return true
	}
	var alike []string
	for _, name := range g.names() {
		if !g.varies(name) {
			continue
		}
		p := g.below()
		p.must = g.forProperty(g.all, name)
		p.probe = g.forProperty(g.probes, name)
		if g.redundant(p) {
			if len(alike) < maxAlike {
				alike = append(alike, name)
			}
			continue
		}
		base, ok := g.object(size, name)
		if ok && !g.vary(base, slices.Index(base.Names, name), p, yield) || g.Steps < 0 {
			return false
		}
	}
	for _, name := range alike {
		if v, ok := g.object(size, name); ok && !yield(v) {
			return false
		}
	}
	return true
}

// vary yields copies of an array or an object, with each value of a place at the given
// index.
func (g *generator) vary(base meaning.Value, at int, p place, yield sink) bool {
	for member := range g.values(p) {
		v := base
		v.Items = slices.Clone(base.Items)
		v.Items[at] = member
		if !yield(v) {
			return false
		}
	}
	return true
}

// names lists the properties worth trying: the one on the route, or else those
// that a schema mentions and some that none does.
func (g *generator) names() []string {
	if len(g.route) > 0 && !g.route[0].Any {
		return []string{g.route[0].Name}
	}
	var names []string
	for _, hint := range slices.Concat(g.all, g.hints) {
		names = append(names, hint.Names...)
		names = append(names, hint.Required...)
		for _, dependency := range hint.Dependencies {
			names = append(names, dependency.Name)
		}
		for _, pattern := range hint.Patterns[:min(len(hint.Patterns), maxEdges)] {
			names = append(names, g.sample(pattern.Regexp, 1, 0), g.sample(pattern.Regexp, 1, 0)+"a")
		}
		if hint.PropertyNames != nil {
			if name := g.first([]*meaning.Schema{hint.PropertyNames}, g.depth+1); name != nil {
				names = append(names, name.Text)
			}
		}
	}
	// Two undeclared names: a plain one, and one that is likely to fail a propertyNames.
	names = append(names, "extra", "Extra property 1, with a long name")
	g.Spend(len(names) / 4)
	return distinct.Of(names)
}

// forProperty lists the subschemas that some schemas apply to a property.
func (g *generator) forProperty(schemas []*meaning.Schema, name string) []*meaning.Schema {
	g.Spend(len(schemas))
	var found, unevaluated []*meaning.Schema
	for _, s := range schemas {
		before := len(found)
		found = appendSchema(found, s.Properties[name])
		for _, pattern := range s.Patterns {
			if g.Finds(pattern.Regexp, name) {
				found = append(found, pattern.Schema)
			}
		}
		if len(found) == before {
			found = appendSchema(found, s.Additional)
		}
		unevaluated = appendSchema(unevaluated, s.UnevaluatedProperties)
	}
	if found == nil {
		return unevaluated
	}
	return found
}

// appendSchema appends a schema unless it is nil.
func appendSchema(schemas []*meaning.Schema, s *meaning.Schema) []*meaning.Schema {
	if s == nil {
		return schemas
	}
	return append(schemas, s)
}

// object builds the plainest object that has at least a number of properties,
// the given ones among them.
func (g *generator) object(size int, with ...string) (v meaning.Value, ok bool) {
	v.Kind = jsontree.Object
	for _, schema := range g.all {
		if !g.addProperties(&v, schema.Required) {
			return v, false
		}
	}
	if !g.addProperties(&v, with) {
		return v, false
	}
	if len(v.Names) >= size {
		return v, true
	}
	// Fill up with whatever other properties the schemas allow.
	spare := g.names()
	for i := range size {
		spare = append(spare, "extra"+strconv.Itoa(i))
		for _, schema := range g.all {
			if len(schema.Patterns) > 0 {
				spare = append(spare, g.sample(schema.Patterns[0].Regexp, 1, 0)+strconv.Itoa(i))
			}
		}
	}
	for i := 0; i < len(spare) && len(v.Names) < size; i++ {
		g.addProperties(&v, spare[i:i+1])
	}
	return v, len(v.Names) >= size
}

// addProperties gives an object each named property that it lacks, with its plainest
// value and all that it depends on. It returns false if one cannot be added.
func (g *generator) addProperties(v *meaning.Value, names []string) bool {
	for _, name := range names {
		if len(v.Names) == maxMembers || !g.Spend(1+len(v.Names)/32) {
			g.Incomplete = true
			return false
		}
		if v.Has(name) {
			continue
		}
		member := g.first(g.forProperty(g.all, name), g.depth+1)
		if member == nil {
			return false
		}
		v.Names = append(v.Names, name)
		v.Items = append(v.Items, *member)
		if !g.addProperties(v, g.neededBy(name)) {
			return false
		}
	}
	return true
}

// neededBy lists the properties that must be present when the named one is.
func (g *generator) neededBy(name string) (names []string) {
	for _, schema := range g.all {
		g.Spend(len(schema.Dependencies) / 16)
		for _, dependency := range schema.Dependencies {
			if dependency.Name != name {
				continue
			}
			names = append(names, dependency.Required...)
			if dependency.Schema != nil {
				names = append(names, dependency.Schema.Required...)
			}
		}
	}
	return names
}

// arrays yields the plainest array of each size worth trying, and then varies one
// position at a time.
func (g *generator) arrays(yield sink) bool {
	sizes := g.sizes(maxMembers, func(s *meaning.Schema) meaning.Range { return s.ItemCount })
	if len(sizes) == 0 {
		return true
	}
	least, positions := sizes[0], 1
	for _, hint := range g.hints {
		positions = max(positions, min(len(hint.Prefix)+1, maxMembers))
		if hint.Contains != nil && hint.ContainsCount.Max < maxMembers {
			sizes = append(sizes, hint.ContainsCount.Max+1)
		}
		if hint.Unique {
			sizes = append(sizes, max(least, len(hint.Prefix)+2))
		}
	}
	for _, size := range sizes {
		if v, ok := g.array(size); ok && len(g.route) == 0 && !yield(v) {
			return false
		}
	}
	contained := g.contained()
	for i := 0; i < positions && g.Spend(1); i++ {
		// The longer array has other items to satisfy "contains", so item i can take any
		// value.
		for _, size := range slices.Compact([]int{max(least, i+1), max(least, i+1+contained)}) {
			if g.varies(strconv.Itoa(i)) && !g.varyItem(size, i, yield) {
				return false
			}
		}
	}
	return true
}

// varyItem yields arrays of a size in which item i takes each of its candidate values.
func (g *generator) varyItem(size, i int, yield sink) bool {
	base, ok := g.array(size)
	if !ok {
		return true
	}
	p := g.below()
	p.must = g.forItem(g.all, i)
	p.probe = g.forItem(g.probes, i)
	for _, probe := range g.probes {
		p.probe = appendSchema(p.probe, probe.Contains)
	}
	if g.redundant(p) {
		return yield(base)
	}
	return g.vary(base, i, p, yield)
}

// forItem lists the subschemas that some schemas apply to a position of an array.
func (g *generator) forItem(schemas []*meaning.Schema, i int) []*meaning.Schema {
	g.Spend(len(schemas))
	var found, unevaluated []*meaning.Schema
	for _, s := range schemas {
		found = appendSchema(found, s.Item(i))
		unevaluated = appendSchema(unevaluated, s.UnevaluatedItems)
	}
	if found == nil {
		return unevaluated
	}
	return found
}

// contained is how many items an array needs to meet its contains keywords.
func (g *generator) contained() (count int) {
	for _, schema := range g.all {
		if schema.Contains != nil {
			count = max(count, min(schema.ContainsCount.Min, maxMembers))
		}
	}
	return count
}

// array builds the plainest array of at least a given size. What it has to
// contain comes last.
func (g *generator) array(size int) (v meaning.Value, ok bool) {
	v.Kind = jsontree.Array
	size = max(size, g.contained())
	unique := slices.ContainsFunc(g.all, func(schema *meaning.Schema) bool { return schema.Unique })
	taken := map[string]bool{}
	for i := range size {
		must := g.forItem(g.all, i)
		for _, schema := range g.all {
			if size-i <= schema.ContainsCount.Min {
				must = appendSchema(must, schema.Contains)
			}
		}
		item := g.first(must, g.depth+1)
		if item != nil && unique {
			item = g.unusedValue(must, taken)
		}
		if item == nil || !g.Spend(1) {
			return v, false
		}
		v.Items = append(v.Items, *item)
	}
	return v, true
}

// unusedValue returns a value for an array with uniqueItems, and adds it to taken. It
// returns nil if all values are taken.
func (g *generator) unusedValue(must []*meaning.Schema, taken map[string]bool) *meaning.Value {
	for v := range g.values(place{must: must, depth: g.depth + 1, reach: 1, many: true}) {
		if key := v.Key(); !taken[key] {
			taken[key] = true
			return &v
		}
	}
	return nil
}
