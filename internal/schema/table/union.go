package table

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
)

// fillUnion is [outlineBuilder.fill] for a union. A single branch becomes the column
// itself, and several become a struct with an optional field for each. The fields are
// named after their types, since a name like "member0" would change its meaning when
// the branches are reordered. If no names tell them apart, the column is a variant.
func (b *outlineBuilder) fillUnion(c *column, t *compat.Type) bool {
	branches := b.flatten(c, t)
	if len(branches) == 0 {
		return false
	}
	fields, distinct := branchFields(branches, shortName)
	if !distinct {
		fields, distinct = branchFields(branches, fullName)
	}
	switch {
	case !distinct:
		c.Type = columnType{Kind: variant}
		c.Required = false
	case len(fields) == 1:
		return b.fill(c, fields[0].Type)
	default:
		c.ofBranches = true
		b.fillStruct(c, fields)
	}
	return true
}

// flatten lists the branches of a union and of the unions inside it. A null branch is
// left out, and makes the column optional instead.
func (b *outlineBuilder) flatten(c *column, union *compat.Type) []*compat.Type {
	var branches []*compat.Type
	seen := map[*compat.Type]bool{}
	for queue := []*compat.Type{union}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		if !b.spend(c, len(t.Name)+nodeWeight*len(t.Branches)) {
			continue
		}
		switch t.Kind {
		case compat.KindNull:
			c.Required = false
		case compat.KindUnion:
			c.shapes = append(c.shapes, t)
			queue = append(queue, t.Branches...)
		default:
			branches = append(branches, t)
		}
	}
	return branches
}

// branchFields makes a field for each branch, and reports whether the names tell the
// branches apart. Branches with one name and one primitive type, such as a list of
// constants, share a field.
func branchFields(branches []*compat.Type, nameOf func(*compat.Type) string) (fields []compat.Field, distinct bool) {
	types := map[string]columnType{} // By folded field name.
	for _, branch := range branches {
		t := typeOf(branch)
		if t.Kind == variant {
			return nil, false
		}
		name := cmp.Or(identifier(nameOf(branch)), string(t.Kind))
		other, taken := types[fold(name)]
		hasChildren := t.Kind == record || t.Kind == list || t.Kind == mapping
		switch {
		case !taken:
			types[fold(name)] = t
			fields = append(fields, compat.Field{Name: name, Type: branch, Optional: true})
		case other != t || hasChildren:
			return nil, false
		}
	}
	return fields, true
}

func fullName(t *compat.Type) string { return t.Name }

// shortName drops the namespace from a type's name, or the extension where a file
// such as "card.schema.json" names the type. The same endings are dropped in every
// schema language. They are part of users' column names, so they cannot change.
func shortName(t *compat.Type) string {
	name := strings.TrimSuffix(t.Name, ".json")
	name = strings.TrimSuffix(name, ".schema")
	return name[strings.LastIndexByte(name, '.')+1:]
}

// identifier replaces all but letters and digits with underscores, which gives a
// name that every engine accepts.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}
