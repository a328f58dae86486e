package catalog

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Bounds on one description.
const (
	maxFields  = 20_000
	maxSteps   = 10 * maxFields // types looked at, for all fields together
	maxSymbols = 50             // of one field
	maxPath    = 200            // bytes that a record's name inherits from those around it
)

// Fields describes a version's records. Each is listed once, breadth first, so
// recursive and shared types cost no more than their text.
func Fields(v *registry.View, version registry.Version) (FieldList, error) {
	schema, err := v.Parse(version)
	shaper, ok := schema.(compat.Shaper)
	if !ok {
		return FieldList{}, err
	}
	d := describer{indexes: map[*compat.Type]int{}}
	for i, root := range shaper.Shape() {
		if members := d.follow(root, ""); i == 0 {
			d.Root, d.Members = root.Label, members
		}
	}
	for i, count := 0, 0; i < len(d.found); i++ {
		for _, f := range d.found[i].Fields {
			if count++; count > maxFields || d.steps > maxSteps {
				d.Truncated = true
				return d.FieldList, nil
			}
			members := d.follow(f.Type, d.found[i].prefix+f.Name)
			d.Records[i].Fields = append(d.Records[i].Fields, Field{
				Name: f.Name, Type: f.Type.Label, Number: f.Number, Optional: f.Optional,
				Default: f.Default, Doc: f.Doc, Aliases: f.Aliases, Tags: f.Tags, Members: members,
			})
		}
	}
	return d.FieldList, nil
}

type describer struct {
	FieldList
	// found runs beside Records.
	found   []record
	indexes map[*compat.Type]int
	steps   int
}

type record struct {
	*compat.Type
	// prefix starts the paths of its fields.
	prefix string
}

// follow looks through containers for the records and symbols behind a type.
func (d *describer) follow(start *compat.Type, path string) (m Members) {
	seen := map[*compat.Type]bool{}
	for queue := []*compat.Type{start}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if d.steps++; seen[t] {
			continue
		}
		switch seen[t] = true; t.Kind {
		case compat.KindRecord:
			m.Records = append(m.Records, d.indexOf(t, path))
		case compat.KindEnum:
			shown := min(len(t.Symbols), maxSymbols-len(m.Symbols))
			m.Symbols = append(m.Symbols, t.Symbols[:shown]...)
			m.MoreSymbols += len(t.Symbols) - shown
		case compat.KindList, compat.KindMap:
			queue = append(queue, t.Element)
		default:
			queue = append(queue, t.Branches...)
		}
	}
	return m
}

func (d *describer) indexOf(t *compat.Type, path string) int {
	if index, known := d.indexes[t]; known {
		return index
	}
	found, name := record{Type: t}, cmp.Or(t.Name, path)
	if name != "" && len(name) < maxPath {
		found.prefix = name + "."
	}
	d.indexes[t], d.found = len(d.found), append(d.found, found)
	d.Records = append(d.Records, Record{
		Name: cmp.Or(name, t.Label), Doc: t.Doc, Tags: t.Tags,
		Imported: len(t.Fields) > 0 && t.Fields[0].Position == compat.Position{},
	})
	return d.indexes[t]
}
