package protobuf

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// Numbers lists the fields and enum values of the file, at any depth.
func (s *schema) Numbers() []compat.Numbered {
	var all []compat.Numbered
	enums := slices.Clone(s.file.Enums)
	for m := range s.file.AllMessages() {
		if m.MapEntry {
			continue
		}
		enums = append(enums, m.Enums...)
		for _, f := range m.Declared() {
			all = append(all, compat.Numbered{
				Owner:    m.Path(),
				Name:     f.RecordName(),
				Number:   int(f.Number),
				Type:     f.TypeLabel(),
				Position: s.position(f.Position()),
			})
		}
	}
	for _, e := range enums {
		for _, value := range e.Values {
			all = append(all, compat.Numbered{
				Owner:    e.Path(),
				Name:     value.Name,
				Number:   int(value.Number),
				Position: s.position(value.Position()),
			})
		}
	}
	return all
}
