package catalog

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Bounds on one [FieldList].
const (
	maxFields  = 20_000
	maxSteps   = 10 * maxFields // types looked at, for all fields together
	maxSymbols = 50             // of one field
	maxPath    = 200            // bytes that a record's name inherits from those around it
)

// FieldList lists the records of a schema, each once, the root first.
type FieldList struct {
	// Root is the type of the whole schema, in the format's own words.
	Root string `json:"root"`
	// Members are the records and enum symbols within the root type.
	Members Members  `json:"members"`
	Records []Record `json:"records"`
	// Truncated is set if there are more fields than one answer holds.
	Truncated bool `json:"truncated,omitzero"`
}

// Record is a type with fields.
type Record struct {
	// Name is the type's, or for one without a name the path that leads to it.
	Name string   `json:"name"`
	Doc  string   `json:"doc,omitempty"`
	Tags []string `json:"tags,omitempty"`
	// Imported is set for a record that a referenced schema defines.
	Imported bool    `json:"imported,omitzero"`
	Fields   []Field `json:"fields"`
}

// Field is a member of a record.
type Field struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Number   int    `json:"number,omitzero"`
	Optional bool   `json:"optional,omitzero"`
	// Default is JSON text.
	Default string   `json:"default,omitempty"`
	Doc     string   `json:"doc,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Members
}

// Members lists the records and enum symbols within a type, looking through lists, maps
// and unions.
type Members struct {
	// Records are indexes into [FieldList.Records].
	Records []int `json:"records,omitempty"`
	// Symbols are the first symbols of the enums, and MoreSymbols counts the rest.
	Symbols     []string `json:"symbols,omitempty"`
	MoreSymbols int      `json:"moreSymbols,omitzero"`
}

// Fields describes a version's records. Each is listed once, breadth first, so
// recursive and shared types cost no more than their text.
func Fields(v *registry.View, version registry.Version) (FieldList, error) {
	schema, err := v.Parse(version)
	if err != nil {
		return FieldList{}, err
	}
	shaper, ok := schema.(compat.Shaper)
	if !ok {
		return FieldList{}, nil
	}
	b := fieldListBuilder{indexes: map[*compat.Type]int{}}
	// A Protobuf file has a top-level type for each message. The first is the root.
	for i, topLevel := range shaper.Shape() {
		members := b.membersOf(topLevel, "")
		if i == 0 {
			b.Root = topLevel.Label
			b.Members = members
		}
	}
	b.addFields()
	return b.FieldList, nil
}

type fieldListBuilder struct {
	FieldList
	// types[i] is the type of Records[i], and indexes maps it back to i.
	types   []recordType
	indexes map[*compat.Type]int
	// steps is what has been spent of maxSteps.
	steps int
}

type recordType struct {
	*compat.Type
	// prefix starts the paths of its fields.
	prefix string
}

// addFields fills in the fields of every record, including the records that those fields
// add to the list, until a bound is reached.
func (b *fieldListBuilder) addFields() {
	count := 0
	for i := 0; i < len(b.types); i++ {
		record := b.types[i]
		for _, f := range record.Fields {
			if count == maxFields || b.steps > maxSteps {
				b.Truncated = true
				return
			}
			count++
			field := Field{
				Name:     f.Name,
				Type:     f.Type.Label,
				Number:   f.Number,
				Optional: f.Optional,
				Default:  f.Default,
				Doc:      f.Doc,
				Aliases:  f.Aliases,
				Tags:     f.Tags,
				Members:  b.membersOf(f.Type, record.prefix+f.Name),
			}
			b.Records[i].Fields = append(b.Records[i].Fields, field)
		}
	}
}

// membersOf looks through lists, maps and unions for the records and symbols within a
// type. A record without a name is listed under the path.
func (b *fieldListBuilder) membersOf(start *compat.Type, path string) Members {
	var members Members
	seen := map[*compat.Type]bool{}
	for queue := []*compat.Type{start}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		b.steps++
		if seen[t] {
			continue
		}
		seen[t] = true
		switch t.Kind {
		case compat.KindRecord:
			members.Records = append(members.Records, b.addRecord(t, path))
		case compat.KindEnum:
			shown := min(len(t.Symbols), maxSymbols-len(members.Symbols))
			members.Symbols = append(members.Symbols, t.Symbols[:shown]...)
			members.MoreSymbols += len(t.Symbols) - shown
		case compat.KindList, compat.KindMap:
			queue = append(queue, t.Element)
		default:
			queue = append(queue, t.Branches...)
		}
	}
	return members
}

// addRecord finds or adds a record, as yet without its fields, and returns its index.
func (b *fieldListBuilder) addRecord(t *compat.Type, path string) int {
	if index, known := b.indexes[t]; known {
		return index
	}
	name := cmp.Or(t.Name, path)
	prefix := ""
	if name != "" && len(name) < maxPath {
		prefix = name + "."
	}
	// Only the fields in the schema's own text have a position.
	imported := len(t.Fields) > 0 && t.Fields[0].Position == compat.Position{}

	index := len(b.Records)
	b.indexes[t] = index
	b.types = append(b.types, recordType{Type: t, prefix: prefix})
	b.Records = append(b.Records, Record{Name: cmp.Or(name, t.Label), Doc: t.Doc, Tags: t.Tags, Imported: imported})
	return index
}
