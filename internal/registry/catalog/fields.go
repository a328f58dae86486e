package catalog

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// Bounds on one [FieldList].
const (
	maxFields         = 20_000
	maxSteps          = 10 * maxFields // types looked at, for all fields together
	maxSymbols        = 50             // of one field
	maxAttributeBytes = 4 << 20        // of all attributes together
	maxPath           = 200            // bytes that a record's name inherits from those around it
)

// FieldList lists the records of a schema, each once, the root first.
type FieldList struct {
	// Root is the type of the whole schema, in the format's own words.
	Root string `json:"root"`
	// Members are the records and enum symbols within the root type.
	Members Members  `json:"members"`
	Records []Record `json:"records"`
	// Enums lists the enums that have names, with all their values.
	Enums []Enum `json:"enums,omitempty"`
	// Attributes belong to the text as a whole, or to a root that is no record.
	Attributes []Attribute `json:"attributes,omitempty"`
	// Truncated is set if there are more fields than one answer holds, or than could be read.
	Truncated bool `json:"truncated,omitzero"`
}

// Attribute is a [compat.Attribute]: a bound, an option, a reservation or a property.
type Attribute struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// Enum is an enum with a name.
type Enum struct {
	Name       string      `json:"name"`
	Doc        string      `json:"doc,omitempty"`
	Tags       []string    `json:"tags,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
	Values     []EnumValue `json:"values"`
}

// EnumValue is a symbol. Only Protobuf says more about it than its name.
type EnumValue struct {
	Name       string      `json:"name"`
	Number     *int        `json:"number,omitempty"`
	Doc        string      `json:"doc,omitempty"`
	Tags       []string    `json:"tags,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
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
	// Within names the part of a JSON Schema that the record is, such as "oneOf 2" or "then".
	Within     string      `json:"within,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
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
	// Oneof names the Protobuf oneof that the field is a member of.
	Oneof string `json:"oneof,omitempty"`
	// Attributes are the field's own, and those of its type unless that is a record.
	Attributes []Attribute `json:"attributes,omitempty"`
	Members
}

// Members lists the records and enum symbols within a type, looking through lists, maps,
// unions and the parts of a JSON Schema.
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
	description := compat.Describe(schema)
	b := fieldListBuilder{indexes: map[*compat.Type]int{}, listedEnums: map[*compat.Type]bool{}}
	b.Truncated = description.Incomplete
	b.Attributes = b.attributes(description.Attributes)
	// A Protobuf file has a top-level type for each message. The first is the root.
	for i, topLevel := range description.Roots {
		members := b.membersOf(topLevel, "")
		if i == 0 {
			b.Root = topLevel.Label
			b.Members = members
			b.Attributes = append(b.Attributes, b.typeAttributes(topLevel)...)
		}
	}
	b.addFields()
	// The declared types that no field uses come last.
	for _, declared := range description.Declarations {
		b.membersOf(declared.Type, declared.Name)
	}
	b.addFields()
	b.addComments(sources.Comments(v, version))
	return b.FieldList, nil
}

// addComments documents with the author's comments whatever the schema itself does not.
func (l *FieldList) addComments(comments map[string]string) {
	for i := range l.Records {
		record := &l.Records[i]
		record.Doc = cmp.Or(record.Doc, comments[record.Name])
		for j, field := range record.Fields {
			record.Fields[j].Doc = cmp.Or(field.Doc, comments[record.Name+"."+field.Name])
		}
	}
	for i := range l.Enums {
		enum := &l.Enums[i]
		enum.Doc = cmp.Or(enum.Doc, comments[enum.Name])
		for j, value := range enum.Values {
			enum.Values[j].Doc = cmp.Or(value.Doc, comments[enum.Name+"."+value.Name])
		}
	}
}

type fieldListBuilder struct {
	FieldList
	// types[i] is the type of Records[i], and indexes maps it back to i.
	types   []recordType
	indexes map[*compat.Type]int
	// filled counts the records that have their fields.
	filled      int
	listedEnums map[*compat.Type]bool
	// What has been spent of maxFields, maxSteps and maxAttributeBytes.
	fields, steps, attributeBytes int
}

type recordType struct {
	*compat.Type
	// prefix starts the paths of its fields.
	prefix string
}

// addFields fills in the fields of every record, including the records that those fields
// add to the list, until a bound is reached.
func (b *fieldListBuilder) addFields() {
	for ; b.filled < len(b.types); b.filled++ {
		record := b.types[b.filled]
		for _, f := range record.Fields {
			if b.fields == maxFields || b.steps > maxSteps {
				b.Truncated = true
				return
			}
			b.fields++
			field := Field{
				Name:       f.Name,
				Type:       f.Type.Label,
				Number:     f.Number,
				Optional:   f.Optional,
				Default:    f.Default,
				Doc:        f.Doc,
				Aliases:    f.Aliases,
				Tags:       f.Tags,
				Oneof:      f.Oneof,
				Attributes: append(b.attributes(f.Attributes), b.typeAttributes(f.Type)...),
				Members:    b.membersOf(f.Type, record.prefix+f.Name),
			}
			b.Records[b.filled].Fields = append(b.Records[b.filled].Fields, field)
		}
	}
}

// attributes converts attributes for as long as the answer has room for them.
func (b *fieldListBuilder) attributes(all []compat.Attribute) []Attribute {
	var list []Attribute
	for _, a := range all {
		b.attributeBytes += len(a.Name) + len(a.Value)
		if b.attributeBytes > maxAttributeBytes {
			b.Truncated = true
			break
		}
		list = append(list, Attribute(a))
	}
	return list
}

// typeAttributes gives the attributes of a type that has no entry of its own in the list.
func (b *fieldListBuilder) typeAttributes(t *compat.Type) []Attribute {
	if t.Kind == compat.KindRecord || isNamedEnum(t) {
		return nil
	}
	return b.attributes(t.Attributes)
}

func isNamedEnum(t *compat.Type) bool { return t.Kind == compat.KindEnum && t.Name != "" }

// membersOf looks through lists, maps, unions and parts for the records and symbols within a
// type. A record without a name is listed under the path.
func (b *fieldListBuilder) membersOf(start *compat.Type, path string) Members {
	if b.steps > maxSteps {
		b.Truncated = true
		return Members{}
	}
	// inner is a type within start, and the innermost part that it lies in.
	type inner struct {
		*compat.Type
		within string
	}
	var members Members
	seen := map[*compat.Type]bool{}
	for queue := []inner{{Type: start}}; len(queue) > 0; queue = queue[1:] {
		t, within := queue[0].Type, queue[0].within
		b.steps++
		if seen[t] {
			continue
		}
		seen[t] = true
		if t.Kind == compat.KindRecord {
			members.Records = append(members.Records, b.addRecord(t, path, within))
		}
		if isNamedEnum(t) {
			b.addEnum(t)
		}
		// The symbols in a part, such as an "if" or a "not", need not be values of the field.
		if within == "" {
			shown := min(len(t.Symbols), maxSymbols-len(members.Symbols))
			members.Symbols = append(members.Symbols, t.Symbols[:shown]...)
			members.MoreSymbols += len(t.Symbols) - shown
		}
		if t.Element != nil {
			queue = append(queue, inner{Type: t.Element, within: within})
		}
		for _, branch := range t.Branches {
			queue = append(queue, inner{Type: branch, within: within})
		}
		for _, part := range t.Parts {
			queue = append(queue, inner{Type: part.Type, within: phrase.Clip(part.String(), maxPath)})
		}
	}
	return members
}

// addRecord finds or adds a record, as yet without its fields, and returns its index.
func (b *fieldListBuilder) addRecord(t *compat.Type, path, within string) int {
	if index, known := b.indexes[t]; known {
		return index
	}
	name := cmp.Or(t.Name, path)
	prefix := ""
	if name != "" && len(name) < maxPath {
		prefix = name + "."
	}
	record := Record{
		Name:       cmp.Or(name, t.Label),
		Doc:        t.Doc,
		Tags:       t.Tags,
		Imported:   len(t.Fields) > 0 && isImported(t.Fields[0]),
		Attributes: b.attributes(t.Attributes),
	}
	// A named record may be used elsewhere too, so it is not the part's alone.
	if t.Name == "" && within != "" {
		record.Name += " (" + within + ")"
		record.Within = within
	}
	index := len(b.Records)
	b.indexes[t] = index
	b.types = append(b.types, recordType{Type: t, prefix: prefix})
	b.Records = append(b.Records, record)
	return index
}

// isImported reports whether a field comes from a reference. Only a schema's own fields have a position.
func isImported(f compat.Field) bool { return f.Position == compat.Position{} }

// addEnum lists an enum, unless it is listed already.
func (b *fieldListBuilder) addEnum(t *compat.Type) {
	if b.listedEnums[t] {
		return
	}
	b.listedEnums[t] = true
	b.steps += len(t.Symbols)
	enum := Enum{Name: t.Name, Doc: t.Doc, Tags: t.Tags, Attributes: b.attributes(t.Attributes)}
	for _, symbol := range t.Symbols {
		enum.Values = append(enum.Values, EnumValue{Name: symbol})
	}
	for i, v := range t.Values {
		enum.Values[i] = EnumValue{Name: v.Name, Number: &v.Number, Doc: v.Doc, Tags: v.Tags, Attributes: b.attributes(v.Attributes)}
	}
	b.Enums = append(b.Enums, enum)
}
