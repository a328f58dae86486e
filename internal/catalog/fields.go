package catalog

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// Bounds on one description.
const (
	maxFields     = 20_000
	maxSymbols    = 50
	maxContainers = 64 // lists, maps and unions looked through for one field
)

// Fields describes a version's records. Each is listed once, breadth first, so
// recursive and shared types cost no more than their text.
func Fields(v *registry.View, version registry.Version) (wire.Fields, error) {
	schema, err := v.Parse(version)
	shaper, ok := schema.(compat.Shaper)
	if !ok {
		return wire.Fields{}, err
	}
	d := describer{indexes: map[*compat.Type]int{}}
	for _, root := range shaper.Shape() {
		d.Root = cmp.Or(d.Root, root.Label)
		d.follow(root, "", &wire.Field{})
	}
	for i, count := 0, 0; i < len(d.types); i++ {
		for _, f := range d.types[i].Fields {
			if count++; count > maxFields {
				d.Truncated = true
				return d.Fields, nil
			}
			field := wire.Field{
				Name: f.Name, Type: f.Type.Label, Number: f.Number, Optional: f.Optional,
				Default: f.Default, Doc: f.Doc, Aliases: f.Aliases, Tags: f.Tags,
			}
			d.follow(f.Type, f.Name, &field)
			d.Records[i].Fields = append(d.Records[i].Fields, field)
		}
	}
	return d.Fields, nil
}

type describer struct {
	wire.Fields
	// types runs beside Records.
	types   []*compat.Type
	indexes map[*compat.Type]int
}

// follow looks through containers for the records and symbols behind a field.
func (d *describer) follow(start *compat.Type, name string, field *wire.Field) {
	for queue, seen := []*compat.Type{start}, 0; len(queue) > 0 && seen < maxContainers; queue, seen = queue[1:], seen+1 {
		switch t := queue[0]; t.Kind {
		case compat.KindRecord:
			if index := d.indexOf(t, name); !slices.Contains(field.Records, index) {
				field.Records = append(field.Records, index)
			}
		case compat.KindEnum:
			field.Symbols = t.Symbols[:min(len(t.Symbols), maxSymbols)]
		case compat.KindList, compat.KindMap:
			queue = append(queue, t.Element)
		default:
			queue = append(queue, t.Branches[:min(len(t.Branches), maxContainers)]...)
		}
	}
}

func (d *describer) indexOf(t *compat.Type, name string) int {
	index, known := d.indexes[t]
	if !known {
		index, d.indexes[t], d.types = len(d.types), len(d.types), append(d.types, t)
		d.Records = append(d.Records, wire.Record{Name: cmp.Or(t.Name, name, t.Label), Doc: t.Doc, Tags: t.Tags})
	}
	return index
}
