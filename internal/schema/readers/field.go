package readers

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// Field is a field that a path has led to.
type Field struct {
	*compat.Field
	// Owner is the record that has the field.
	Owner *compat.Type
	// Path is the field's path without "[]" and without the name of the schema's first type.
	Path string
}

// FindField follows a path such as "lines[].sku". The "[]" may be left out, and the path may
// start with the name of a top-level type, as those in warnings do.
func FindField(description compat.Description, path string) (Field, bool) {
	path = strings.ReplaceAll(path, "[]", "")
	search := fieldSearch{tried: map[attempt]bool{}}
	if len(description.Roots) == 0 {
		return Field{}, false
	}
	if found, ok := search.below(description.Roots[0], path); ok {
		return found, true
	}
	named := slices.Clone(description.Declarations)
	for _, root := range description.Roots {
		named = append(named, compat.Declaration{Name: shortName(root.Name), Type: root})
	}
	for _, start := range named {
		for _, name := range []string{start.Name, start.Type.Name} {
			rest, startsHere := strings.CutPrefix(path, name+".")
			if !startsHere || name == "" {
				continue
			}
			found, ok := search.below(start.Type, rest)
			if !ok {
				continue
			}
			if start.Type != description.Roots[0] {
				found.Path = start.Name + "." + rest
			}
			return found, true
		}
	}
	return Field{}, false
}

func shortName(fullName string) string { return fullName[strings.LastIndexByte(fullName, '.')+1:] }

// fieldSearch looks for one path. A name may hold dots, and a union several records, so
// there can be many ways to try.
type fieldSearch struct {
	tried map[attempt]bool
}

// attempt is a type, and how many bytes of the path are left to find in it.
type attempt struct {
	in   *compat.Type
	left int
}

func (s fieldSearch) below(t *compat.Type, path string) (Field, bool) {
	here := attempt{in: t, left: len(path)}
	if s.tried[here] {
		return Field{}, false
	}
	s.tried[here] = true
	for i := range t.Fields {
		field := &t.Fields[i]
		rest, startsHere := strings.CutPrefix(path, field.Name)
		if startsHere && rest == "" {
			return Field{Field: field, Owner: t, Path: path}, true
		}
		if !startsHere || rest[0] != '.' {
			continue
		}
		if found, ok := s.below(field.Type, rest[1:]); ok {
			found.Path = path
			return found, true
		}
	}
	for _, inner := range innerTypes(t) {
		if found, ok := s.below(inner, path); ok {
			return found, true
		}
	}
	return Field{}, false
}

// innerTypes lists the types inside one that add no name to a path.
func innerTypes(t *compat.Type) []*compat.Type {
	inner := slices.Clone(t.Branches)
	if t.Element != nil {
		inner = append(inner, t.Element)
	}
	for _, part := range t.Parts {
		inner = append(inner, part.Type)
	}
	return inner
}

// Contains reports whether a schema uses the field's record, with that field, at any depth.
// It goes by the record's name, so known is false for a record without one.
func Contains(description compat.Description, field Field) (contains, known bool) {
	if field.Owner.Name == "" {
		return false, false
	}
	queue := slices.Clone(description.Roots)
	for _, declared := range description.Declarations {
		queue = append(queue, declared.Type)
	}
	seen := map[*compat.Type]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		for _, own := range t.Fields {
			if t.Name == field.Owner.Name && receives(&own, field.Field) {
				return true, true
			}
			queue = append(queue, own.Type)
		}
		queue = append(queue, innerTypes(t)...)
	}
	return false, !description.Incomplete
}

// receives reports whether a reader's field gets the values of a writer's. A diff pairs
// more than that: the aliases of a writer help no reader, nor does a name where numbers count.
func receives(reader, writer *compat.Field) bool {
	if reader.Number != 0 {
		return reader.Number == writer.Number
	}
	return reader.Name == writer.Name || slices.Contains(reader.Aliases, writer.Name)
}
