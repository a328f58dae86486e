package avro

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// debezium is a type with one of Debezium's names.
func debezium(base, name string, more ...string) string {
	return with(fmt.Sprintf(`{"type":%q,"connect.name":"io.debezium.time.%s"}`, base, name), more...)
}

func connectDecimal(scale string) string {
	return `{"type":"bytes","connect.name":"org.apache.kafka.connect.data.Decimal","connect.parameters":{"scale":"` + scale + `"}}`
}

// brief lists warnings as "id path".
func brief(warnings []compat.Warning) (list []string) {
	for _, w := range warnings {
		list = append(list, w.ID+" "+w.Path)
	}
	return list
}

func TestChangesOfMeaning(t *testing.T) {
	const millis, micros = `"logicalType":"timestamp-millis"`, `"logicalType":"timestamp-micros"`
	for _, c := range []struct {
		old, newer string
		want       *compat.Rule
	}{
		{holder(debezium("long", "Timestamp")), holder(debezium("long", "MicroTimestamp")), &unitChanged},
		{holder(union("null", debezium("int", "Time"))), holder(union("null", debezium("long", "NanoTime"))), &unitChanged},
		{holder(debezium("long", "MicroDuration")), holder(debezium("long", "NanoDuration")), &unitChanged},
		{holder(debezium("long", "MicroTimestamp")), holder(annotated("long", "timestamp-millis")), &unitChanged},
		{holder(annotated("long", "local-timestamp-millis")), holder(debezium("long", "NanoTimestamp")), &unitChanged},
		{holder(debezium("long", "Timestamp", millis)), holder(debezium("long", "MicroTimestamp", millis)), &unitChanged},
		{holder("long", millis), holder("long", micros), &unitChanged},
		{holder(debezium("int", "Date")), holder(debezium("long", "Timestamp")), &logicalChanged},
		{holder(debezium("long", "Timestamp")), holder("long"), &logicalChanged},
		{holder(connectDecimal("2")), holder(connectDecimal("4")), &scaleChanged},
		{holder(decimal(9, 2)), holder(connectDecimal("2")), nil},
		{holder(debezium("long", "MicroTimestamp")), holder(annotated("long", "local-timestamp-micros")), nil},
		{holder(debezium("long", "Timestamp")), holder(debezium("long", "Timestamp", millis)), nil},
		{holder("long", millis), holder(annotated("long", "timestamp-millis")), nil},
		{holder("long", millis), holder("long"), nil},
		{holder("string"), record("R", optional("w", "string")), &renameLosesData},
		{holder("string", `"doc":"Social security number"`), record("R", optional("w", "string", `"doc":"Public comment"`)), nil},
		{record("R", member("fax", "int"), member("id", "long")), record("R", member("id", "long"), optional("age", "int")), nil},
	} {
		warnings, err := mustParse(t, c.newer).Warn(compat.Comparison{Old: mustParse(t, c.old), Direction: compat.NewReadsOld})
		if err != nil || len(warnings) != count(c.want != nil) || c.want != nil && warnings[0].ID != c.want.ID {
			t.Errorf("%s to %s: %v, %v", c.old, c.newer, warnings, err)
		}
	}
}

func TestLint(t *testing.T) {
	late := func(name string) string { return member(name, union("int", "null"), `"default":null`) }
	for _, c := range []struct {
		text    string
		imports []string
		want    []string
		reason  string
	}{
		{text: holder(union("null", "long"), `"logicalType":"timestamp-millis"`), want: []string{"logical-type-on-field R.v"}},
		{text: holder(array(annotated("long", "timestamp_millis"))), want: []string{"logical-type-ignored R.v"}, reason: "spells"},
		{text: holder(decimal(2, 3)), want: []string{"logical-type-ignored R.v"}, reason: "scale"},
		{
			text: record("R", member("u", fixed("F", 16)), member("v", annotated("F", "uuid"))),
			want: []string{"logical-type-ignored R.v"}, reason: "definition",
		},
		{text: record("R", late("a"), late("b")), want: []string{"union-default-not-first R.a", "union-default-not-first R.b"}},
		{text: record("R", late("a"), late("b"), late("c"), late("d")), want: []string{"union-default-not-first (root)"}, reason: "R.d"},
		{text: holder(array(union("null", "int")), `"default":[1]`), want: []string{"union-default-not-first R.v"}},
		{text: holder("float", `"default":"NaN"`), want: []string{"library-rejects R.v"}, reason: "invalid default"},
		{text: record("R", member("u", "E"), member("v", enum("E", "A"))), want: []string{"library-rejects E"}, reason: "unknown type"},
		{
			text: record("R", late("a"), member("u", enum("E", "A")), member("v", enum("E", "A"))),
			want: []string{"union-default-not-first R.a", "library-rejects E"}, reason: "duplicate name",
		},
		{text: "// A comment.\n" + record("R"), want: []string{"library-rejects (comments)"}},
		{text: "\uFEFF" + record("R") + "\r\n"},
		{text: holder("a.P"), imports: []string{record("a.P", late("x"))}},
		{text: holder("P"), imports: []string{record("P", member("x", enum("E", "")))}, want: []string{"library-rejects (root)"}},
		{
			text: with(record("R"), `"doc":"`+strings.Repeat("x", maxLibraryText)+`"`),
			want: []string{"too-large-to-compile (root)"}, reason: "too large",
		},
	} {
		warnings := mustParse(t, c.text, c.imports...).Lint(compat.LintOptions{})
		if !slices.Equal(brief(warnings), c.want) || !strings.Contains(fmt.Sprint(warnings), c.reason) {
			t.Errorf("%.300s: %v", c.text, warnings)
		}
	}
}

// The library would unfold each of these defaults into 2^depth values.
func TestLibraryGetsNoHugeDefault(t *testing.T) {
	text := record("T0", member("x", "int", `"default":0`))
	for i := 1; i <= 60; i++ {
		text = record(fmt.Sprint("T", i), member("a", text, `"default":{}`), member("b", fmt.Sprint("T", i-1), `"default":{}`))
	}
	if warnings := mustParse(t, text).Lint(compat.LintOptions{}); len(warnings) > 0 {
		t.Errorf("got %v", warnings)
	}
}
