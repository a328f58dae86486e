package table

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Format is a table format with the features that are switched on in it.
type Format struct {
	// name is what users call the format, and title starts a sentence about it.
	name, title string
	features    feature
}

// feature is a set of things that only some formats can do.
type feature uint16

const (
	// iceberg and delta tell the two families apart.
	iceberg feature = 1 << iota
	delta
	// columnIDs lets a column be dropped or renamed.
	columnIDs
	// promotion allows the lossless changes of type that Iceberg has always had.
	promotion
	// version3 is Iceberg's format version 3: defaults, variants and nanoseconds.
	version3
	// typeWidening is Delta's table feature of that name.
	typeWidening
	// sinkFed says that only Iceberg's Kafka Connect sink changes the table. See sink.go.
	sinkFed
)

var (
	icebergV2 = Format{name: "iceberg-v2", title: "An Iceberg v2 table", features: iceberg | columnIDs | promotion}
	icebergV3 = Format{name: "iceberg-v3", title: "An Iceberg v3 table", features: iceberg | columnIDs | promotion | version3}
	bareDelta = Format{name: "delta", title: "A Delta table without column mapping or type widening", features: delta}
	fullDelta = Format{name: "delta-mapping-widening", title: "A Delta table", features: delta | columnIDs | promotion | typeWidening}
	sinkTable = Format{name: "iceberg-connect", title: "Iceberg's Kafka Connect sink", features: iceberg | columnIDs | promotion | sinkFed}

	// formats lists each family from the fewest features to the most.
	formats = []Format{
		icebergV2,
		icebergV3,
		bareDelta,
		{name: "delta-mapping", title: "A Delta table without type widening", features: delta | columnIDs},
		{name: "delta-widening", title: "A Delta table without column mapping", features: delta | promotion | typeWidening},
		fullDelta,
		sinkTable,
	}
)

// ParseFormats reads the names of formats, in any letter case, and gives each
// format once and in a fixed order.
func ParseFormats(names ...string) ([]Format, error) {
	known := Names(formats)
	wanted := map[string]bool{}
	for _, given := range names {
		name := strings.ToLower(strings.TrimSpace(given))
		if name == "iceberg" {
			name = icebergV2.name
		}
		if !slices.Contains(known, name) {
			return nil, errcode.Unprocessable.Errorf(
				"%.80q is not a table format. Use any of iceberg, %s.", given, strings.Join(known, ", "))
		}
		wanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(formats), func(f Format) bool { return !wanted[f.name] }), nil
}

// Names gives the names of formats, as [ParseFormats] reads them.
func Names(formats []Format) []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// has reports whether the format has at least one of some features.
func (f Format) has(oneOf feature) bool { return f.features&oneOf != 0 }

// sameFamily reports whether two formats are both Iceberg or both Delta.
func (f Format) sameFamily(other Format) bool { return f.has(delta) == other.has(delta) }

// family lists the formats that a table can move between. They share their column ids.
// A sink's table has other columns than the schema, so it is a family of its own.
func (f Format) family() []Format {
	return slices.DeleteFunc(slices.Clone(formats), func(other Format) bool {
		return !f.sameFamily(other) || f.has(sinkFed) != other.has(sinkFed)
	})
}

// stored replaces a type that the format lacks with the one that it stores instead.
func (f Format) stored(t columnType) columnType {
	switch {
	case f.has(delta) && t.Kind == uuid:
		return columnType{Kind: text}
	case f.has(delta) && t.Kind == fixed:
		return columnType{Kind: binary}
	}
	t.Nanos = t.Nanos && f.has(version3)
	return t
}

// requires reports whether a column is required in a table that has followed the
// subject. For that, every row written so far must have a value for it.
func (f Format) requires(c *column) bool {
	// Only Iceberg v3 can give older rows the default of a column that was added later.
	lacksDefault := c.initialDefault != "" && !f.has(version3)
	// Delta checks a field's NOT NULL even where the struct around it is null.
	forbidsNullParent := c.inOptional && f.has(delta)
	return c.Required && !c.mayHoldNulls && !lacksDefault && !forbidsNullParent
}

// markOptionalParents sets [column.inOptional] below a column. optional says whether
// that column, or one around it, may be null.
func (f Format) markOptionalParents(c *column, optional bool) {
	for _, child := range c.Children {
		child.inOptional = optional && c.Type.Kind == record
		f.markOptionalParents(child, optional || !f.requires(child))
	}
}
