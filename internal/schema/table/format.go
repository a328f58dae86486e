package table

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Format is a table format with the features that are switched on in it.
type Format struct {
	name, title string
	features    feature
}

// feature is a set of things that only some formats can do.
type feature uint8

const (
	// iceberg and delta tell the two families apart.
	iceberg feature = 1 << iota
	delta
	// columnIDs lets a column be dropped or renamed.
	columnIDs
	// promotion allows the lossless changes of type that Iceberg has always had.
	promotion
	version3
	typeWidening
)

var (
	icebergV2 = Format{"iceberg-v2", "An Iceberg v2 table", iceberg | columnIDs | promotion}
	icebergV3 = Format{"iceberg-v3", "An Iceberg v3 table", iceberg | columnIDs | promotion | version3}
	bareDelta = Format{"delta", "A Delta table without column mapping or type widening", delta}

	formats = []Format{
		icebergV2, icebergV3, bareDelta,
		{"delta-mapping", "A Delta table without type widening", delta | columnIDs},
		{"delta-widening", "A Delta table without column mapping", delta | promotion | typeWidening},
		{"delta-mapping-widening", "A Delta table", delta | columnIDs | promotion | typeWidening},
	}
)

// ParseFormats reads the names of formats, in any letter case, and gives each
// format once and in a fixed order.
func ParseFormats(names ...string) ([]Format, error) {
	wanted := map[string]bool{}
	for _, given := range names {
		name := strings.ToLower(strings.TrimSpace(given))
		if name == "iceberg" {
			name = icebergV2.name
		}
		if wanted[name] = true; !slices.Contains(Names(formats), name) {
			return nil, errcode.Unprocessable.Errorf("%.80q is not a table format. Use any of iceberg, %s.", given, strings.Join(Names(formats), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(formats), func(f Format) bool { return !wanted[f.name] }), nil
}

// Names undoes [ParseFormats].
func Names(formats []Format) (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

func (f Format) has(oneOf feature) bool { return f.features&oneOf != 0 }

// family lists the formats that a table can move between. They share their ids.
func (f Format) family() []Format {
	return slices.DeleteFunc(slices.Clone(formats), func(other Format) bool { return other.has(delta) != f.has(delta) })
}

// stored is the type that the format keeps for one.
func (f Format) stored(t columnType) columnType {
	switch t.Nanos = t.Nanos && f.has(version3); {
	case f.has(delta) && t.Kind == uuid:
		return columnType{Kind: text}
	case f.has(delta) && t.Kind == fixed:
		return columnType{Kind: binary}
	}
	return t
}

// requires reports whether a table that has followed the subject has the column
// as required.
func (f Format) requires(c *column) bool {
	return c.Required && !c.loose && (c.initial == "" || f.has(version3))
}

// widening is a change of type that old files survive.
type widening struct {
	from, to kind
	// needs lists the features of which a format must have one.
	needs feature
	when  func(from, to columnType) bool
}

var widenings = []widening{
	{from: integer, to: long, needs: promotion},
	{from: float, to: double, needs: promotion},
	{from: decimal, to: decimal, needs: promotion, when: func(from, to columnType) bool {
		return to.Scale == from.Scale && to.Precision > from.Precision
	}},
	{from: date, to: timestamp, needs: version3 | typeWidening},
	{from: integer, to: double, needs: typeWidening},
	{from: integer, to: decimal, needs: typeWidening, when: func(_, to columnType) bool { return wholeDigits(to) >= 10 }},
	{from: long, to: decimal, needs: typeWidening, when: func(_, to columnType) bool { return wholeDigits(to) >= 20 }},
	{from: decimal, to: decimal, needs: typeWidening, when: func(from, to columnType) bool {
		return to.Scale > from.Scale && wholeDigits(to) >= wholeDigits(from)
	}},
}

func wholeDigits(t columnType) int { return t.Precision - t.Scale }

// converts reports whether a column, or with key a map's key, can go from one
// type to another.
func (f Format) converts(from, to columnType, key bool) bool {
	if f.stored(from) == f.stored(to) {
		return true
	}
	return (!key || f.has(typeWidening)) && slices.ContainsFunc(widenings, func(w widening) bool {
		return w.from == from.Kind && w.to == to.Kind && f.has(w.needs) && (w.when == nil || w.when(from, to))
	})
}
