package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// dialect is how one engine spells SQL. The patterns are for fmt.
type dialect struct {
	// quote surrounds a name, and is doubled inside it.
	quote string
	// unsafe is text that the engine acts on even inside a quoted name.
	unsafe  string
	literal func(string) string
	// types has the names of types, and deltaTypes those that differ for Delta.
	types, deltaTypes map[kind]string
	// nanos has the names of timestamps that count nanoseconds.
	nanos map[kind]string

	record, field, list, mapping string
	add, widen                   string
	// nested is set if fields inside a column can have NOT NULL and a comment.
	nested bool
	// widensDelta is set if the engine can change a type in a Delta table.
	widensDelta bool
	// options ends a CREATE TABLE statement.
	options func(Format) string
}

var spark = dialect{
	quote: "`", unsafe: "${", literal: sparkLiteral,
	types: map[kind]string{
		boolean: "BOOLEAN", integer: "INT", long: "BIGINT", float: "FLOAT", double: "DOUBLE", text: "STRING", uuid: "STRING",
		binary: "BINARY", fixed: "BINARY", date: "DATE", timestamp: "TIMESTAMP_NTZ", timestampTZ: "TIMESTAMP", variant: "VARIANT",
	},
	deltaTypes: map[kind]string{timeOfDay: "BIGINT"},
	record:     "STRUCT<%s>", field: "%s: %s", list: "ARRAY<%s>", mapping: "MAP<%s, %s>",
	add: "ADD COLUMNS (%s)", widen: "ALTER COLUMN %s TYPE %s",
	nested: true, widensDelta: true, options: sparkOptions,
}

var trino = dialect{
	quote: `"`, literal: trinoLiteral,
	types: map[kind]string{
		boolean: "BOOLEAN", integer: "INTEGER", long: "BIGINT", float: "REAL", double: "DOUBLE", text: "VARCHAR", uuid: "UUID",
		binary: "VARBINARY", fixed: "VARBINARY", date: "DATE", timeOfDay: "TIME(6)", timestamp: "TIMESTAMP(6)",
		timestampTZ: "TIMESTAMP(6) WITH TIME ZONE", variant: "VARIANT",
	},
	deltaTypes: map[kind]string{timeOfDay: "BIGINT", timestampTZ: "TIMESTAMP(3) WITH TIME ZONE"},
	nanos:      map[kind]string{timestamp: "TIMESTAMP(9)", timestampTZ: "TIMESTAMP(9) WITH TIME ZONE"},
	record:     "ROW(%s)", field: "%s %s", list: "ARRAY(%s)", mapping: "MAP(%s, %s)",
	add: "ADD COLUMN %s", widen: "ALTER COLUMN %s SET DATA TYPE %s",
	options: trinoOptions,
}

func (f Format) icebergVersion() int {
	if f.has(version3) {
		return 3
	}
	return 2
}

func sparkOptions(f Format) string {
	if f.has(iceberg) {
		return fmt.Sprintf(" USING iceberg\nTBLPROPERTIES ('format-version' = '%d')", f.icebergVersion())
	}
	var properties []string
	if f.has(columnIDs) {
		properties = append(properties, "'delta.columnMapping.mode' = 'name'")
	}
	if f.has(typeWidening) {
		properties = append(properties, "'delta.enableTypeWidening' = 'true'")
	}
	if len(properties) == 0 {
		return " USING delta"
	}
	return " USING delta\nTBLPROPERTIES (" + strings.Join(properties, ", ") + ")"
}

func trinoOptions(f Format) string {
	switch {
	case f.has(iceberg):
		return fmt.Sprintf(" WITH (format_version = %d)", f.icebergVersion())
	case f.has(columnIDs):
		return " WITH (column_mapping_mode = 'name')"
	}
	return ""
}

// sparkLiteral keeps a text on one line. Spark puts variables in place of ${...}
// before it parses, so the brace of one is escaped too.
func sparkLiteral(s string) string {
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == '\'' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case !unicode.IsGraphic(r) || r == '{' && strings.HasSuffix(s[:i], "$"):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04X`, unit)
			}
		default:
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}

// trinoLiteral keeps a text on one line, as a Unicode literal if need be.
func trinoLiteral(s string) string {
	s = strings.ReplaceAll(s, "'", "''")
	if !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return "'" + s + "'"
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r > 0xFFFF:
			fmt.Fprintf(&b, `\+%06X`, r)
		case r == '\\' || !unicode.IsGraphic(r):
			fmt.Fprintf(&b, `\%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return "U&'" + b.String() + "'"
}
