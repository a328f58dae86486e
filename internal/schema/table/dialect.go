package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// dialect is how one engine writes SQL.
type dialect struct {
	// quote surrounds a name, and is doubled inside it.
	quote string
	// unsafe is text that the engine acts on even inside a quoted name.
	unsafe string
	// literal quotes a text as a string.
	literal func(string) string

	// types has the names of types, and deltaTypes those that differ for Delta.
	types, deltaTypes map[kind]string
	// nanoTypes has the names of timestamps that count nanoseconds, if the engine has them.
	nanoTypes map[kind]string

	// The patterns are for [fmt.Sprintf]. The first four write types, the others clauses of ALTER TABLE.
	structPattern, fieldPattern, listPattern, mapPattern string
	addPattern, widenPattern                             string

	// annotatesNested is set if a field inside a column can have NOT NULL and a comment.
	annotatesNested bool
	// widensDelta is set if the engine can change a type in a Delta table, and
	// altersNestedDelta if it can add, drop and rename a field inside a column of one.
	widensDelta, altersNestedDelta bool
	// enableLocalTimestamps is the clause that a Delta table needs before it gets its first
	// timestamp without a zone. It is empty if the engine needs none.
	enableLocalTimestamps string
	// options gives the end of a CREATE TABLE statement.
	options func(Format) string
}

var spark = dialect{
	quote:   "`",
	unsafe:  "${",
	literal: sparkLiteral,
	types: map[kind]string{
		boolean:     "BOOLEAN",
		integer:     "INT",
		long:        "BIGINT",
		float:       "FLOAT",
		double:      "DOUBLE",
		text:        "STRING",
		uuid:        "STRING",
		binary:      "BINARY",
		fixed:       "BINARY",
		date:        "DATE",
		timestamp:   "TIMESTAMP_NTZ",
		timestampTZ: "TIMESTAMP",
		variant:     "VARIANT",
	},
	deltaTypes:      map[kind]string{timeOfDay: "BIGINT"},
	structPattern:   "STRUCT<%s>",
	fieldPattern:    "%s: %s",
	listPattern:     "ARRAY<%s>",
	mapPattern:      "MAP<%s, %s>",
	addPattern:      "ADD COLUMNS (%s)",
	widenPattern:    "ALTER COLUMN %s TYPE %s",
	annotatesNested: true,
	widensDelta:     true,
	options:         sparkOptions,

	altersNestedDelta:     true,
	enableLocalTimestamps: "SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported')",
}

var trino = dialect{
	quote:   `"`,
	literal: trinoLiteral,
	types: map[kind]string{
		boolean:     "BOOLEAN",
		integer:     "INTEGER",
		long:        "BIGINT",
		float:       "REAL",
		double:      "DOUBLE",
		text:        "VARCHAR",
		uuid:        "UUID",
		binary:      "VARBINARY",
		fixed:       "VARBINARY",
		date:        "DATE",
		timeOfDay:   "TIME(6)",
		timestamp:   "TIMESTAMP(6)",
		timestampTZ: "TIMESTAMP(6) WITH TIME ZONE",
		variant:     "VARIANT",
	},
	deltaTypes:    map[kind]string{timeOfDay: "BIGINT", timestampTZ: "TIMESTAMP(3) WITH TIME ZONE"},
	nanoTypes:     map[kind]string{timestamp: "TIMESTAMP(9)", timestampTZ: "TIMESTAMP(9) WITH TIME ZONE"},
	structPattern: "ROW(%s)",
	fieldPattern:  "%s %s",
	listPattern:   "ARRAY(%s)",
	mapPattern:    "MAP(%s, %s)",
	addPattern:    "ADD COLUMN %s",
	widenPattern:  "ALTER COLUMN %s SET DATA TYPE %s",
	options:       trinoOptions,
}

func (d *dialect) quoted(name string) string {
	return d.quote + strings.ReplaceAll(name, d.quote, d.quote+d.quote) + d.quote
}

// canQuote reports whether the engine reads a quoted name as plain text, and so does
// whoever is shown the statement. A quoted name has no escape for a line break or the like.
func (d *dialect) canQuote(name string) bool {
	hasUnsafe := d.unsafe != "" && strings.Contains(name, d.unsafe)
	quoted := d.quoted(name)
	return !hasUnsafe && terminal.Line(quoted) == quoted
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

// sparkLiteral quotes a text on one line. Spark substitutes variables for ${...}
// before it parses, so a brace after a dollar sign is escaped too.
func sparkLiteral(s string) string {
	var b strings.Builder
	for i, r := range s {
		opensVariable := r == '{' && strings.HasSuffix(s[:i], "$")
		switch {
		case r == '\'' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case !unicode.IsGraphic(r) || opensVariable:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04X`, unit)
			}
		default:
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}

// trinoLiteral quotes a text on one line. Only a Unicode literal, U&'...', has escapes,
// so that form is used for a text with control characters or a command for a CI runner.
func trinoLiteral(s string) string {
	s = strings.ReplaceAll(s, "'", "''")
	plain := "'" + s + "'"
	isGraphic := !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) })
	if isGraphic && terminal.Line(plain) == plain {
		return plain
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r > 0xFFFF:
			fmt.Fprintf(&b, `\+%06X`, r)
		case r == '\\' || r == '#' || !unicode.IsGraphic(r):
			fmt.Fprintf(&b, `\%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return "U&'" + b.String() + "'"
}
