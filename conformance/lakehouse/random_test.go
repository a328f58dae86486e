//go:build lakehouse

package lakehouse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// primitive is one type as Avro, Iceberg and Spark write it.
type primitive struct{ avro, iceberg, spark string }

func decimal(precision, scale int) primitive {
	name := fmt.Sprintf("decimal(%d,%d)", precision, scale)
	avro := fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, precision, scale)
	return primitive{avro: avro, iceberg: name, spark: name}
}

var localTimestamp = primitive{
	avro:    `{"type":"long","logicalType":"local-timestamp-micros"}`,
	iceberg: "timestamp",
	spark:   "TIMESTAMP_NTZ",
}

// primitives has similar types side by side. The last is one that Kafka Connect lacks.
var primitives = []primitive{
	{avro: `"int"`, iceberg: "int", spark: "INT"},
	{avro: `"long"`, iceberg: "long", spark: "BIGINT"},
	{avro: `"float"`, iceberg: "float", spark: "FLOAT"},
	{avro: `"double"`, iceberg: "double", spark: "DOUBLE"},
	decimal(9, 2),
	decimal(12, 2),
	decimal(12, 3),
	decimal(20, 0),
	{avro: `"string"`, iceberg: "string", spark: "STRING"},
	{avro: `"bytes"`, iceberg: "binary", spark: "BINARY"},
	{avro: `{"type":"long","logicalType":"timestamp-millis"}`, iceberg: "timestamptz", spark: "TIMESTAMP"},
	{avro: `{"type":"int","logicalType":"date"}`, iceberg: "date", spark: "DATE"},
	localTimestamp,
}

// field is a part of a random schema: a struct's field, a list's element or a map's value.
type field struct {
	// id tells the engines which field a changed one is. The registry has only the aliases.
	id       int
	name     string
	aliases  []string
	optional bool
	// defaultValue is JSON that means the same in Avro and Iceberg, or empty.
	defaultValue string
	// kind is struct, list or map. Without one, primitive is an index into primitives.
	kind      string
	primitive int
	children  []*field
}

func (f *field) clone() *field {
	copied := *f
	copied.aliases = slices.Clone(f.aliases)
	copied.children = nil
	for _, child := range f.children {
		copied.children = append(copied.children, child.clone())
	}
	return &copied
}

// generator makes a random schema and changes it. It never uses a name twice, since the
// policy refuses that out of caution and not for an engine's sake.
type generator struct {
	random *rand.Rand
	// types is how many of the primitives to use.
	types  int
	lastID int
}

func (g *generator) nextID() int {
	g.lastID += 2 // A map's key has the id after the map's own.
	return g.lastID
}

func (g *generator) newStruct(depth int) *field {
	f := &field{id: g.nextID(), kind: "struct"}
	for range 2 {
		f.children = append(f.children, g.newField(depth+1))
	}
	return f
}

func (g *generator) newField(depth int) *field {
	f := &field{id: g.nextID(), primitive: g.random.IntN(g.types)}
	if depth < 3 {
		switch g.random.IntN(6) {
		case 0, 1:
			f = g.newStruct(depth)
		case 2:
			f.kind, f.children = "list", []*field{g.newField(depth + 1)}
		case 3:
			f.kind, f.children = "map", []*field{g.newField(depth + 1)}
		}
	}
	f.name = fmt.Sprint("f", f.id)
	f.optional = g.random.IntN(2) == 0
	return f
}

// change makes one random change somewhere inside a struct, list or map.
func (g *generator) change(parent *field) {
	i := g.random.IntN(len(parent.children))
	f := parent.children[i]
	if f.kind != "" && g.random.IntN(3) > 0 {
		g.change(f)
		return
	}
	inStruct := parent.kind == "struct"
	switch choice := g.random.IntN(7); {
	case choice <= 1 && inStruct:
		parent.children = slices.Insert(parent.children, i, g.withDefault(g.newField(2)))
	case choice == 2 && inStruct && len(parent.children) > 1:
		parent.children = slices.Delete(parent.children, i, i+1)
	case choice == 3 && inStruct:
		f.aliases = append(f.aliases, f.name)
		f.name = fmt.Sprint("f", g.nextID())
	case choice == 4 || f.kind != "":
		f.optional = !f.optional
		f.defaultValue = ""
	default:
		distance := []int{1, 1, 1, g.types - 1, 1 + g.random.IntN(g.types-1)}[g.random.IntN(5)]
		f.primitive = (f.primitive + distance) % g.types
		f.defaultValue = ""
	}
}

func (g *generator) withDefault(f *field) *field {
	switch {
	case f.optional:
	case f.kind == "list":
		f.defaultValue = "[]"
	case f.kind == "":
		defaults := map[string]string{"int": "1", "long": "2", "float": "0.5", "double": "1.5", "string": `"s"`}
		f.defaultValue = defaults[primitives[f.primitive].iceberg]
	}
	return f
}

// avro is the field's type in Avro.
func (f *field) avro() string {
	typ := primitives[f.primitive].avro
	switch f.kind {
	case "list":
		typ = `{"type":"array","items":` + f.children[0].avro() + "}"
	case "map":
		typ = `{"type":"map","values":` + f.children[0].avro() + "}"
	case "struct":
		var fields []string
		for _, c := range f.children {
			members := fmt.Sprintf(`"name":%q,"type":%s`, c.name, c.avro())
			if len(c.aliases) > 0 {
				members += `,"aliases":["` + strings.Join(c.aliases, `","`) + `"]`
			}
			if c.defaultValue != "" {
				members += `,"default":` + c.defaultValue
			}
			fields = append(fields, "{"+members+"}")
		}
		typ = fmt.Sprintf(`{"type":"record","name":"R%d","fields":[%s]}`, f.id, strings.Join(fields, ","))
	}
	if f.optional {
		return `["null",` + typ + "]"
	}
	return typ
}

// iceberg is the field's type in Iceberg's JSON, with the generator's ids.
func (f *field) iceberg(withDefaults bool) string {
	switch f.kind {
	case "list":
		c := f.children[0]
		return fmt.Sprintf(`{"type":"list","element-id":%d,"element-required":%t,"element":%s}`,
			c.id, !c.optional, c.iceberg(withDefaults))
	case "map":
		c := f.children[0]
		return fmt.Sprintf(`{"type":"map","key-id":%d,"key":"string","value-id":%d,"value-required":%t,"value":%s}`,
			f.id+1, c.id, !c.optional, c.iceberg(withDefaults))
	case "struct":
		var fields []string
		for _, c := range f.children {
			members := fmt.Sprintf(`"id":%d,"name":%q,"required":%t,"type":%s`, c.id, c.name, !c.optional, c.iceberg(withDefaults))
			if c.defaultValue != "" && withDefaults {
				members += `,"initial-default":` + c.defaultValue
			}
			fields = append(fields, "{"+members+"}")
		}
		return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
	}
	return `"` + primitives[f.primitive].iceberg + `"`
}
