package table

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestWhatTheSinkFollows(t *testing.T) {
	list := func(items string) string { return row(`l {"type":"array","items":` + items + `}`) }
	inner := func(field string) string { return row("k int", `s ["null",`+rec("S", field)+`]`) }
	for _, c := range []struct {
		name     string
		versions []string
		want     string
	}{
		{"add a required field", []string{row("k int"), row("k int", "a int")}, ""},
		{"drop a field that the sink added", []string{row("k int"), row("k int", "a int"), row("k int")}, ""},
		{"drop a required field", []string{row("k int", "a int"), row("k int")}, "TABLE_SINK_WRITES_NULL@a"},
		{"relax it first", []string{row("k int", "a int"), row("k int", "a "+opt("int")), row("k int")}, ""},
		{"rename a required field", []string{msg("int32 a = 1;"), msg("int32 b = 1;")}, "TABLE_SINK_WRITES_NULL@b"},
		{"rename an optional field", []string{row("a " + opt("int")), row("b " + opt("int") + `,"aliases":["a"]`)}, "TABLE_SINK_SPLITS_COLUMN@b"},
		{"relax a struct and add to it", []string{row("s " + rec("S", "x int")), row(`s ["null",` + rec("S", "x int", "y int") + "]")}, "TABLE_SINK_MISSES_CHANGE@s"},
		{"renumber a field", []string{msg("int32 a = 1;"), msg("int32 a = 2;")}, ""},
		{"change a name's case", []string{row("a " + opt("int")), row("A " + opt("int"))}, "TABLE_NAME_CLASH@A"},
		{"widen a field", []string{row("a int"), row("a long")}, ""},
		{"narrow a field", []string{row("a long"), row("a int")}, ""},
		{"widen an element", []string{list(`"int"`), list(`"long"`)}, "TABLE_TYPE_CHANGED@l.element"},
		{"relax an element", []string{list(`"int"`), list(`["null","int"]`)}, "TABLE_SINK_WRITES_NULL@l.element"},
		{"widen a decimal", []string{row("a " + dec(9, 2)), row("a " + dec(12, 2))}, "TABLE_TYPE_CHANGED@a"},
		{"widen one that the sink added", []string{row("k int"), row("k int", "a "+dec(9, 2)), row("k int", "a "+dec(12, 2))}, ""},
		{"a name returns with another type", []string{row("k int", "a "+opt("int")), row("k int"), row("k int", "a string")}, "TABLE_TYPE_CHANGED@a"},
		{"a struct returns without a required field", []string{inner("x int"), row("k int"), inner("y int")}, "TABLE_SINK_WRITES_NULL@s.x"},
	} {
		var got []string
		for _, f := range objections(t, caseOf(t, history(t, c.versions...), compat.None, "iceberg-connect")) {
			got = append(got, f.ErrorType+"@"+f.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestTheSinkKeepsEveryColumn(t *testing.T) {
	h := history(t, row("a int", "b long"), row("b int", "c "+dec(9, 2)))
	table := describe(t, Request{Format: "iceberg-connect", Since: 1}, h)
	if got, want := listed(table), "2:b:long 3:c:decimal(38,2)? 1:a:int?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if want := "ALTER TABLE `t` ADD COLUMNS (`c` DECIMAL(38,2));\nALTER TABLE `t` ALTER COLUMN `a` DROP NOT NULL;\n"; table.Text != want {
		t.Errorf("got %s, want %s", table.Text, want)
	}
}
