package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Who takes a change: one letter for each of the formats, in their order. The sink has tests of its own.
const (
	everyone     = "yyyyyy"
	nobody       = "------"
	onlyV3       = "-y----"
	withIDs      = "yy-y-y"
	withWidening = "yy--yy"
	deltaWidens  = "----yy"
)

type evolutionCase struct {
	name     string
	versions []string
	takers   string
	// refusal is the first finding of every other format.
	refusal compat.Rule
	column  string
}

func avroRetype(from, to, takers string) evolutionCase {
	return evolutionCase{from + " to " + to, []string{row("a " + from), row("a " + to)}, takers, typeChanged, "a"}
}

func protoRetype(from, to, takers string) evolutionCase {
	const kinds = " enum E { Z = 0; } message M { int32 x = 1; }"
	return evolutionCase{from + " to " + to, []string{msg(from + " a = 1;" + kinds), msg(to + " a = 1;" + kinds)}, takers, typeChanged, "a"}
}

func jsonRetype(from, to, takers string) evolutionCase {
	return evolutionCase{from + " to " + to, []string{obj(`"a":` + from), obj(`"a":` + to)}, takers, typeChanged, "a"}
}

var (
	day         = logical("int", "date")
	micros      = logical("long", "timestamp-micros")
	localMicros = logical("long", "local-timestamp-micros")
)

// allowedEvolution has what the formats say a table can do.
var allowedEvolution = []evolutionCase{
	{name: "add an optional field", versions: []string{row("a int"), row("a int", "b "+opt("int"))}, takers: everyone},
	{name: "reorder", versions: []string{row("a int", "b long"), row("b long", "a int")}, takers: everyone},
	{name: "make optional", versions: []string{row("a int"), row("a " + opt("int"))}, takers: everyone},
	{"add a required field", []string{row("a int"), row("a int", "b int")}, nobody, requiredAdded, "b"},
	{"add a required field with a default", []string{row("a int"), row("a int", `b "int","default":1`)}, onlyV3, requiredAdded, "b"},
	{"drop", []string{row("a int", "b "+opt("int")), row("a int")}, withIDs, columnDropped, "b"},
	{"rename", []string{row("a int"), row(`b "int","aliases":["a"]`)}, withIDs, columnRenamed, "b"},
	{"make required", []string{row("a " + opt("int")), row("a int")}, nobody, madeRequired, "a"},
	avroRetype("int", "long", withWidening),
	avroRetype("float", "double", withWidening),
	avroRetype(dec(9, 2), dec(12, 2), withWidening),
	{name: "date to timestamp", versions: []string{row("a " + day), row("a " + localMicros)}, takers: deltaWidens},
	{name: "date to nanoseconds", versions: []string{row("a " + day), row("a " + logical("long", "local-timestamp-nanos"))}, takers: deltaWidens},
	{"add a list with a default", []string{row("a int"), row("a int", `b {"type":"array","items":"int"},"default":[]`)}, nobody, requiredAdded, "b"},
	{"add bytes whose default looks like base64", []string{row("a int"), row("a int", `b "bytes","default":"abcd"`)}, onlyV3, requiredAdded, "b"},
	avroRetype(day, micros, nobody),
	avroRetype("int", "double", deltaWidens),
	avroRetype("int", dec(12, 2), deltaWidens),
	avroRetype("int", dec(11, 2), nobody),
	avroRetype("long", dec(20, 0), deltaWidens),
	avroRetype("long", dec(20, 1), nobody),
	avroRetype(dec(9, 2), dec(11, 4), deltaWidens),
	avroRetype(dec(9, 2), dec(10, 4), nobody),
	{name: "give a null field a type", versions: []string{row("a int", "b null"), row("a int", "b "+opt("string"))}, takers: everyone},
	{"widen a map's key", []string{msg("map<int32, bool> a = 1;"), msg("map<int64, bool> a = 1;")}, deltaWidens, typeChanged, "a.key"},
	{"retype a map's key", []string{msg("map<int32, bool> a = 1;"), msg("map<string, bool> a = 1;")}, nobody, typeChanged, "a.key"},
	avroRetype("long", "int", nobody),
	avroRetype("int", rec("S", "x int"), nobody),
	avroRetype(`{"type":"array","items":"int"}`, "int", nobody),
	{"move a field", []string{row("a "+opt("int"), "s "+rec("S", "x int")), row("s " + rec("S", "x int", "a "+opt("int")))}, nobody, compat.Rule{}, ""},
	{"widen at depth", []string{
		row(`l {"type":"array","items":{"type":"map","values":` + rec("S", "x int") + `}}`),
		row(`l {"type":"array","items":{"type":"map","values":` + rec("S", "x long") + `}}`),
	}, withWidening, typeChanged, "l.element.value.x"},
	{"make an element required", []string{row(`l {"type":"array","items":["null","int"]}`), row(`l {"type":"array","items":"int"}`)}, nobody, madeRequired, "l.element"},
	{name: "bring a name back as it was", versions: []string{row("k int", "a "+opt("int")), row("k int"), row("k int", "a "+opt("int"))}, takers: everyone},
	{"a space in a name", []string{obj(`"a b":{"type":"string"}`)}, withIDs, badName, "a b"},
}

// passesBackward has changes that the level lets through.
var passesBackward = []evolutionCase{
	avroRetype("int", "float", nobody),
	avroRetype("int", "double", deltaWidens),
	avroRetype("long", "float", nobody),
	avroRetype("long", "double", nobody),
	avroRetype("string", "bytes", nobody),
	avroRetype("bytes", "string", nobody),
	avroRetype("int", `["int","string"]`, nobody),
	avroRetype("int", day, nobody),
	avroRetype(micros, "long", nobody),
	avroRetype(micros, localMicros, nobody),
	avroRetype(logical("long", "time-micros"), "long", nobody),
	avroRetype("string", logical("string", "uuid"), "--yyyy"),
	avroRetype(dec(9, 2), dec(9, 3), nobody),
	avroRetype(dec(9, 2), dec(9, 1), nobody),
	avroRetype(dec(9, 2), dec(8, 2), nobody),
	{"a new field with a default", []string{row("a int"), row("a int", `b "string","default":"x"`)}, onlyV3, requiredAdded, "b"},
	{name: "reordered branches keep their columns", versions: []string{row(`a ["int","string"]`), row(`a ["string","int"]`)}, takers: everyone},
	{"a rename by alias", []string{row("a int"), row(`b "int","aliases":["a"]`)}, withIDs, columnRenamed, "b"},
	{"dropping the last field", []string{row("s " + rec("S", "x int")), row("s " + rec("S"))}, nobody, emptyStruct, "s"},
	{"millis to micros", []string{row("a " + logical("long", "timestamp-millis")), row("a " + micros)}, nobody, unitChanged, "a"},

	protoRetype("int64", "int32", nobody),
	protoRetype("uint32", "int32", nobody),
	protoRetype("uint64", "int64", nobody),
	protoRetype("int64", "uint64", deltaWidens),
	protoRetype("int32", "uint32", withWidening),
	protoRetype("uint32", "int64", everyone),
	protoRetype("int32", "bool", nobody),
	protoRetype("int32", "E", nobody),
	protoRetype("string", "bytes", nobody),
	protoRetype("string", "repeated string", nobody),
	protoRetype("repeated bytes", "bytes", nobody),
	protoRetype("M", "repeated M", nobody),
	{"a rename by number", []string{msg("int32 a = 1;"), msg("int32 b = 1;")}, withIDs, columnRenamed, "b"},
	{"a name with another number and type", []string{msg("int32 a = 1;"), msg("string a = 2;")}, nobody, nameReused, "a"},
	{"dropping optional", []string{msg("optional int32 a = 1;"), msg("int32 a = 1;")}, nobody, madeRequired, "a"},
	{name: "new numbered fields", versions: []string{msg("int32 a = 1;"), msg("int32 a = 1; string b = 2; repeated bool c = 3;")}, takers: everyone},

	jsonRetype(`{"type":"integer"}`, `{"type":"number"}`, nobody),
	jsonRetype(`{"type":"string"}`, `{"oneOf":[{"type":"string"},{"type":"integer"}]}`, nobody),
	jsonRetype(`{"type":"string"}`, `{}`, nobody),
	jsonRetype(`{"type":"string"}`, `{"type":"string","format":"date-time"}`, nobody),
	jsonRetype(`{"type":"string","format":"date"}`, `{"type":"string","format":"time"}`, nobody),
	jsonRetype(`{"type":"string"}`, `{"type":"string","format":"uuid"}`, everyone),
	jsonRetype(`{"type":"integer"}`, `{"type":"integer","connect.type":"int32"}`, nobody),
	{"required with a default", []string{obj(`"a":{"type":"integer"}`), obj(`"a":{"type":"integer","default":1}`, "a")}, nobody, madeRequired, "a"},
	{"removing items", []string{obj(`"a":{"type":"array","items":{"type":"string"}}`), obj(`"a":{"type":"array"}`)}, nobody, typeChanged, "a.element"},

	{"dropping a required field", []string{row("a int", "b int"), row("a int")}, withIDs, columnDropped, "b"},
	{"a name returns with another type", []string{row("k int", "a int"), row("k int"), row("k int"), row("k int", "a "+opt("string"))}, nobody, nameReused, "a"},
	{"a struct returns with another type inside", []string{
		row("k int", "s "+rec("S", "x int")), row("k int"), row("k int", `s ["null",`+rec("S", "x string")+`],"default":null`),
	}, nobody, nameReused, "s.x"},
	{"recursion", []string{row("a int"), row("a int", "next "+opt("R"))}, nobody, recursive, "next"},
	{"an empty struct", []string{msg("int32 a = 1;"), msg("int32 a = 1; E e = 2; message E {}")}, nobody, emptyStruct, "e"},
	{"a case clash", []string{row("id int"), row("id int", "ID "+opt("int"))}, nobody, nameClash, "ID"},
}

// caseOf sets the last version against the others.
func caseOf(t *testing.T, h History, level compat.Level, format string) check.Case {
	last := len(h) - 1
	checks, err := checksFor([]string{format}, func() (History, error) { return h[:last], nil })
	if err != nil {
		t.Fatal(err)
	}
	c := check.Case{Schema: h[last].Schema, History: compat.History{Level: level}, Terms: check.Terms{Checks: checks}}
	for _, v := range slices.Backward(h[:last]) {
		c.History.Versions = append(c.History.Versions, compat.Version{Number: v.Number, Schema: v.Schema})
	}
	return c
}

func objections(t *testing.T, c check.Case) []compat.Finding {
	result, err := c.Objections(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func (c evolutionCase) run(t *testing.T, level compat.Level) {
	h := history(t, c.versions...)
	for i, f := range formats[:len(c.takers)] {
		judged := caseOf(t, h, level, f.name)
		if found, err := compat.Check(judged.Schema, judged.History); len(found) > 0 || err != nil {
			t.Fatalf("the level refuses the change: %v %v", found, err)
		}
		found := objections(t, judged)
		if takes := c.takers[i] == 'y'; takes != (len(found) == 0) {
			t.Errorf("%s: takes it = %v, but finds %v", f.name, takes, found)
		} else if !takes && c.column != "" && (found[0].ErrorType != c.refusal.ID || found[0].Field != c.column || !strings.Contains(found[0].Message, c.column)) {
			t.Errorf("%s finds %v, want %s at %s", f.name, found[0], c.refusal.ID, c.column)
		}
		fix, err := judged.Mend(t.Context())
		mendable := []string{typeChanged.ID, unitChanged.ID, requiredAdded.ID, madeRequired.ID, columnRenamed.ID, nameReused.ID}
		switch {
		case err != nil:
			t.Fatal(err)
		case fix != nil:
			fixed := caseOf(t, history(t, append(slices.Clone(c.versions[:len(h)-1]), fix.Text)...), level, f.name)
			if found := objections(t, fixed); len(found) > 0 {
				t.Errorf("%s refuses its own fix %s: %v", f.name, fix.Text, found)
			}
		case len(found) == 1 && slices.Contains(mendable, found[0].ErrorType):
			t.Errorf("%s has no fix for %v", f.name, found)
		}
	}
}

func TestAllowedEvolution(t *testing.T) {
	for _, c := range allowedEvolution {
		t.Run(c.name, func(t *testing.T) { c.run(t, compat.None) })
	}
}

func TestPassesBackwardButMayBreakTheTable(t *testing.T) {
	for _, c := range passesBackward {
		t.Run(c.name, func(t *testing.T) { c.run(t, compat.Backward) })
	}
}

func TestADeletedMistakeIsNotHeldAgainstLaterVersions(t *testing.T) {
	h := history(t, row("a long"), row("a double"), row("a long", "b "+opt("int")))
	if found := objections(t, caseOf(t, h, compat.None, "iceberg")); len(found) != 1 || found[0].Version != 2 {
		t.Errorf("with version 2 live: %v", found)
	}
	h[1].Deleted = true
	if found := objections(t, caseOf(t, h, compat.None, "iceberg")); len(found) > 0 {
		t.Errorf("with version 2 deleted: %v", found)
	}
	if got, want := describe(t, Request{Since: 1}, h).Text, "ALTER TABLE `t` ADD COLUMNS (`b` INT);\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	h[1].Retracted = true
	if table := describe(t, Request{}, h); listed(table) != "1:a:long 3:b:int?" || len(table.Warnings) > 0 {
		t.Errorf("the statements lead to another table than %s, with %v", listed(table), table.Warnings)
	}
}

func TestDeletingAChangeThatStayedRenumbersNothing(t *testing.T) {
	h := history(t, row("a long"), row("a double", "b "+opt("int")), row("c "+opt("int"), "a double", "b "+opt("int")))
	want := listed(describe(t, Request{}, h))
	h[1].Deleted, h[1].Retracted = true, true
	if got := listed(describe(t, Request{}, h)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMessageDeclaredAboveTheTable(t *testing.T) {
	const start, key, order = `syntax = "proto3"; `, "message Key { int32 k = 1; } ", "message Order { string id = 1; } "
	h := history(t, start+order, start+key+order)
	if found := objections(t, caseOf(t, h, compat.Backward, "iceberg")); len(found) != 1 || found[0].ErrorType != messageDisplaced.ID {
		t.Errorf("above: %v", found)
	}
	if table := describe(t, Request{Since: 1}, h); table.Text != "" {
		t.Errorf("the statements are %q", table.Text)
	}
	if found := objections(t, caseOf(t, history(t, start+order, start+order+key), compat.Backward, "iceberg")); len(found) > 0 {
		t.Errorf("below: %v", found)
	}
}

func TestADecimalWithoutAScaleIsNotRounded(t *testing.T) {
	h := history(t, msg(`confluent.type.Decimal a = 1;
		confluent.type.Decimal b = 2 [(confluent.field_meta) = {params: [{key: "scale", value: "0"}]}];`))
	if got, want := listed(describe(t, Request{}, h)), "1:a:string? 2:b:decimal(38,0)?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
