package table

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// subjectTable is the table at the end of some versions, as a comparison needs it.
func subjectTable(t testing.TB, format string, texts ...string) Table {
	t.Helper()
	table := describe(t, Request{Format: format, WithNames: true}, history(t, texts...))
	table.Subject = "s"
	return table
}

// catalogTable applies plans to an Iceberg table's metadata.
type catalogTable struct{ icebergMetadata }

// createdAs is the table that another writer makes from one version.
func createdAs(t testing.TB, format, text string) *catalogTable {
	t.Helper()
	derived := subjectTable(t, format, text)
	table := &catalogTable{icebergMetadata{FormatVersion: 2, Properties: map[string]string{}}}
	if format == "iceberg-v3" {
		table.FormatVersion = 3
	}
	table.LastColumnID = derived.LastColumnID
	table.addSchema(t, json.RawMessage(derived.Text))
	return table
}

func (c *catalogTable) addSchema(t testing.TB, encoded json.RawMessage) {
	t.Helper()
	var schema icebergStruct
	if err := json.Unmarshal(encoded, &schema); err != nil {
		t.Fatal(err)
	}
	c.Schemas = append(c.Schemas, schema)
}

func (c *catalogTable) read(t testing.TB) *Live {
	t.Helper()
	live, err := ReadIceberg(mustJSON(c.icebergMetadata))
	if err != nil {
		t.Fatal(err)
	}
	return live
}

func mustCompare(t testing.TB, live *Live, with Comparison) Plan {
	t.Helper()
	with.Name = []string{"t"}
	plan, err := Compare(live, with)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// sync applies a plan, after which there must be nothing left to commit.
func (c *catalogTable) sync(t testing.TB, with Comparison) Plan {
	t.Helper()
	plan := mustCompare(t, c.read(t), with)
	if commit := plan.Commit; commit != nil {
		if commit.NewSchema != nil {
			c.addSchema(t, commit.NewSchema)
		}
		c.SchemaID = commit.SchemaID
		c.LastColumnID = commit.LastColumnID
		maps.Copy(c.Properties, commit.Set)
		for _, key := range commit.Remove {
			delete(c.Properties, key)
		}
	}
	if again := mustCompare(t, c.read(t), with); again.Commit != nil {
		t.Errorf("after %s, a second sync commits %s %v", summary(plan), summary(again), again.Commit.Set)
	}
	return plan
}

// columns is the table in the form of [listed].
func (c *catalogTable) columns(t testing.TB) string {
	t.Helper()
	return listed(Table{Columns: icebergV3.appendColumns(nil, c.read(t).root, 0)})
}

func summary(p Plan) string {
	var words []string
	for _, d := range p.Drift.Differences {
		words = append(words, fmt.Sprintf("%s:%s:%s", d.Status, d.Kind, d.Path))
	}
	return strings.Join(words, " ")
}

func TestIcebergDrift(t *testing.T) {
	const alias = `"int","aliases":["a"]`
	array := func(items string) string { return `{"type":"array","items":` + items + "}" }
	for _, c := range []struct {
		name, format, table string
		versions            []string
		with                Comparison
		// drift is the summary, and after the table's columns once it is synced.
		drift, after string
	}{
		{
			name: "another order is no drift", table: row("b int", "a int"), versions: []string{row("a int", "b int")},
			after: "1:b:int 2:a:int",
		},
		{
			name: "a required field gets an optional column", table: row("a int"), versions: []string{row("b "+rec("B", "x int"), "a int")},
			drift: "mendable:missing:b", after: "1:a:int 2:b:struct? 3:b.x:int",
		},
		{
			name: "unless v3 has its default", format: "iceberg-v3", table: row("a int"),
			versions: []string{row("a int"), row("a int", `b "int","default":1`)},
			drift:    "mendable:missing:b", after: "1:a:int 2:b:int",
		},
		{
			name: "two renames at once", table: row("k int", "a int"),
			versions: []string{row("a int", "k int"), row("b "+alias, "k int"), row(`c "long","aliases":["b"]`, "k int")},
			drift:    "mendable:name:c mendable:type:c", after: "1:k:int 2:c:long",
		},
		{
			name: "inside a list", table: row("l " + array(rec("E", "a int"))),
			versions: []string{row("l " + array(`["null",`+rec("E", "a long", "b "+opt("int"))+"]"))},
			drift:    "mendable:nullability:l.element mendable:missing:l.element.b mendable:type:l.element.a",
			after:    "1:l:list 2:l.element:struct? 3:l.element.a:long 4:l.element.b:int?",
		},
		{
			name: "one blocked difference holds back all", table: row("a int"), versions: []string{row("a string", "b int")},
			drift: "mendable:missing:b blocked:type:a", after: "1:a:int",
		},
		{
			name: "a struct is no list", table: row("a " + rec("A", "element int")), versions: []string{row("a " + array(`"int"`))},
			drift: "blocked:type:a", after: "1:a:struct 2:a.element:int",
		},
		{
			name: "a map's key is never widened", table: msg("map<int32, int32> m = 1;"), versions: []string{msg("map<int64, int64> m = 1;")},
			drift: "blocked:type:m.key mendable:type:m.value", after: "1:m:map 2:m.key:int 3:m.value:int",
		},
		{
			name: "nor is a date", format: "iceberg-v3", table: row("a " + logical("int", "date")),
			versions: []string{row("a " + logical("long", "local-timestamp-micros"))},
			drift:    "blocked:type:a", after: "1:a:date",
		},
		{
			name: "a decimal keeps its scale", table: row("a "+dec(9, 2), "b "+dec(9, 2)), versions: []string{row("a "+dec(12, 2), "b "+dec(12, 3))},
			drift: "mendable:type:a blocked:type:b", after: "1:a:decimal(9,2) 2:b:decimal(9,2)",
		},
		{
			name: "a looser column", table: row("A "+opt("long"), "u string"), versions: []string{row("a int", "u "+logical("string", "uuid"))},
			drift: "harmless:name:a harmless:type:a harmless:nullability:a harmless:type:u", after: "1:A:long? 2:u:string",
		},
		{
			name: "is drift if strict", table: row("a long"), versions: []string{row("a int")}, with: Comparison{Strict: true},
			drift: "kept:type:a", after: "1:a:long",
		},
		{
			name: "the subject's own change of case is a rename", table: row("a int"), versions: []string{row("a int"), row("A " + alias)},
			drift: "mendable:name:A", after: "1:A:int",
		},
		{
			name: "a dropped field's column stays and becomes optional", table: row("k int", "a int", "theirs int"),
			versions: []string{row("k int", "a int"), row("k int")},
			drift:    "kept:extra:a mendable:nullability:a kept:extra:theirs", after: "1:k:int 2:a:int? 3:theirs:int",
		},
		{
			name: "only that one is dropped", table: row("k int", "a int", "theirs int"),
			versions: []string{row("k int", "a int"), row("k int")}, with: Comparison{Drop: true},
			drift: "mendable:extra:a kept:extra:theirs", after: "1:k:int 3:theirs:int",
		},
		{
			name: "and not with an ignored column inside", table: row("k int", "a "+rec("A", "x int", "theirs int")),
			versions: []string{row("k int", "a "+rec("A", "x int")), row("k int")}, with: Comparison{Drop: true, Ignore: []string{"A.Theirs"}},
			drift: "kept:extra:a mendable:nullability:a", after: "1:k:int 2:a:struct? 3:a.x:int 4:a.theirs:int",
		},
		{
			name: "nor after a typo in what is to stay", table: row("k int", "note "+opt("int")),
			versions: []string{row("k int", "note "+opt("int")), row("k int")}, with: Comparison{Drop: true, Ignore: []string{"ntoe"}},
			drift: "kept:extra:note", after: "1:k:int 2:note:int?",
		},
		{
			name: "a column that a sink has split is not dropped", table: row("a int", "b int"),
			versions: []string{row("a int"), row("b " + alias)}, with: Comparison{Drop: true},
			drift: "kept:extra:a mendable:nullability:a", after: "1:a:int? 2:b:int",
		},
		{
			name: "a name that returns finds its column", table: row("k int", "a int"),
			versions: []string{row("k int", "a int"), row("k int"), row("k int", "a "+opt("int"))}, with: Comparison{Drop: true},
			drift: "mendable:nullability:a", after: "1:k:int 2:a:int?",
		},
		{
			name: "a rename onto a column that stays", table: msg("int32 x = 1; int32 y = 2;"),
			versions: []string{msg("int32 x = 1; int32 y = 2;"), msg("int32 x = 2;")},
			drift:    "kept:extra:x mendable:nullability:x mendable:name:x blocked:clash:x", after: "1:x:int 2:y:int",
		},
		{
			name: "or that goes", table: msg("int32 x = 1; int32 y = 2;"),
			versions: []string{msg("int32 x = 1; int32 y = 2;"), msg("int32 x = 2;")}, with: Comparison{Drop: true},
			drift: "mendable:extra:x mendable:name:x", after: "2:x:int",
		},
		{
			name: "a name that has passed on is not guessed at", table: msg("int32 a = 1;"),
			versions: []string{msg("int32 a = 1;"), msg("int32 b = 1; int32 a = 2;")},
			drift:    "blocked:unclear:a mendable:missing:b mendable:nullability:a", after: "1:a:int",
		},
		{
			name: "but another column may settle it", table: msg("int32 a = 1; int32 b = 2;"),
			versions: []string{msg("int32 a = 1;"), msg("int32 b = 1; optional int32 a = 2;")},
			drift:    "mendable:nullability:a", after: "1:a:int? 2:b:int",
		},
		{
			name: "a dot in a name", table: row("k int", "a "+rec("A", "b int")),
			versions: []string{obj(`"k":{"type":"integer"},"a.b":{"type":"string"}`)}, with: Comparison{Ignore: []string{"a"}},
			drift: "mendable:missing:a.b mendable:type:k mendable:nullability:k blocked:clash:a.b", after: "1:k:int 2:a:struct 3:a.b:int",
		},
		{
			name: "the wrong table", table: row("x int"), versions: []string{row("a int")},
			drift: "mendable:missing:a kept:extra:x blocked:foreign:", after: "1:x:int",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := createdAs(t, c.format, c.table)
			c.with.Subject = subjectTable(t, c.format, c.versions...)
			plan := table.sync(t, c.with)
			if got := summary(plan); got != c.drift {
				t.Errorf("the drift is %s\nwant %s", got, c.drift)
			}
			if got := table.columns(t); got != c.after {
				t.Errorf("the table becomes %s\nwant %s", got, c.after)
			}
			if onlyHarmless := strings.Count(c.drift, "harmless") == len(strings.Fields(c.drift)); plan.Drift.InStep != onlyHarmless {
				t.Errorf("InStep is %t", plan.Drift.InStep)
			}
		})
	}
}

func TestATableFollowsOneSubjectForward(t *testing.T) {
	v1, v2 := msg("int32 k = 1; int32 a = 2;"), msg("int32 k = 1; int32 b = 2;")
	table := createdAs(t, "", v1)
	table.sync(t, Comparison{Subject: subjectTable(t, "", v1, v2)})
	want := map[string]string{subjectProperty: "s", versionProperty: "2", columnsProperty: "1-2:1"}
	if !maps.Equal(table.Properties, want) {
		t.Errorf("the ledger is %v", table.Properties)
	}

	another, files := subjectTable(t, "", v1), subjectTable(t, "", v1)
	another.Subject, files.Subject = "another", ""
	const drift = "mendable:missing:a kept:extra:b"
	for _, c := range []struct {
		subject Table
		want    string
	}{
		{subject: subjectTable(t, "", v1), want: drift + " blocked:foreign:"},
		{subject: another, want: drift + " blocked:foreign:"},
		{subject: files, want: drift},
	} {
		if plan := table.sync(t, Comparison{Subject: c.subject}); summary(plan) != c.want || plan.Commit != nil {
			t.Errorf("the subject %q gives %s and the commit %v", c.subject.Subject, summary(plan), plan.Commit)
		}
	}
}

// Names move at random among a few Protobuf fields, and a sync misses most versions. No column may
// ever pass from a field that still exists to another.
func TestAColumnStaysWithItsField(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	renames := 0
	for range 50 {
		numbers := []int{1, 2, 3}
		var versions []string
		var table *catalogTable
		columnOf := map[int]int{}
		for version := range 8 {
			if random.IntN(3) == 0 {
				numbers[random.IntN(len(numbers))] = 10 + version
			}
			names := random.Perm(5)
			var fields []string
			for _, i := range random.Perm(len(numbers)) {
				fields = append(fields, fmt.Sprintf("optional int32 f%d = %d;", names[i], numbers[i]))
			}
			versions = append(versions, msg("int32 k = 99; "+strings.Join(fields, " ")))
			if random.IntN(2) == 0 {
				continue
			}

			with := Comparison{Subject: subjectTable(t, "", versions...), Drop: true}
			if table == nil {
				table = createdAs(t, "", versions[version])
				with.Since = with.Subject
			}
			drift := summary(table.sync(t, with))
			renames += strings.Count(drift, ":name:")
			columns := childrenBy(table.read(t).root, byName)
			if len(columns) != 1+len(numbers) {
				t.Fatalf("%s gives %s and %s", versions, drift, table.columns(t))
			}
			for i, number := range numbers {
				c := columns[fmt.Sprint("f", names[i])]
				if c == nil || columnOf[number] != 0 && columnOf[number] != c.id {
					t.Fatalf("field %d had column %d. %s gives %s and %s", number, columnOf[number], versions, drift, table.columns(t))
				}
				columnOf[number] = c.id
			}
		}
	}
	if renames < 100 {
		t.Errorf("only %d columns were renamed", renames)
	}
}

func TestPropertiesFollowTheirColumns(t *testing.T) {
	v1 := msg("S s = 1; int32 a = 2; int32 b = 3; int32 gone = 4; message S { int32 x = 1; }")
	v2 := msg("S t = 1; int32 b = 2; int32 a = 3; message S { int32 x = 1; }")
	table := createdAs(t, "", v1)
	table.sync(t, Comparison{Subject: subjectTable(t, "", v1)})
	const metrics = "write.metadata.metrics.column."
	for _, path := range []string{"s.x", "a", "b", "gone"} {
		table.Properties[metrics+path] = "of " + path
	}
	table.sync(t, Comparison{Subject: subjectTable(t, "", v1, v2), Drop: true})
	maps.DeleteFunc(table.Properties, func(key, _ string) bool { return strings.HasPrefix(key, "schema-registry.") })
	if want := map[string]string{metrics + "t.x": "of s.x", metrics + "b": "of a", metrics + "a": "of b"}; !maps.Equal(table.Properties, want) {
		t.Errorf("the properties are %v", table.Properties)
	}
}

func TestTheNameMappingGrows(t *testing.T) {
	v1 := msg("S s = 1; message S { int32 x = 1; }")
	subject := Comparison{Subject: subjectTable(t, "", v1, msg("S s = 1; message S { int32 y = 1; repeated int32 z = 2; }"))}
	table := createdAs(t, "", v1)
	table.Properties[nameMappingProperty] = "{"
	if _, err := Compare(table.read(t), subject); err == nil {
		t.Error("a malformed mapping is taken")
	}
	table.Properties[nameMappingProperty] = `[{"field-id":1,"names":["s"],"fields":[{"field-id":2,"names":["x"]}]},{"names":["unused"]}]`
	table.sync(t, subject)
	const want = `[{"field-id":1,"names":["s"],"fields":[{"field-id":2,"names":["x","y"]},` +
		`{"field-id":3,"names":["z"],"fields":[{"field-id":4,"names":["element"]}]}]},{"names":["unused"]}]`
	if got := table.Properties[nameMappingProperty]; got != want {
		t.Errorf("the mapping is %s", got)
	}
}

func TestDeltaStatements(t *testing.T) {
	const mapping = "SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"
	list := func(items string) string { return `l {"type":"array","items":` + items + "}" }
	for _, c := range []struct {
		name       string
		versions   []string
		properties map[string]string
		drift      string
		clauses    []string
	}{
		{
			name: "an added struct has no NOT NULL", versions: []string{row("k int"), row("k int", "s "+rec("S", "x int"))},
			drift: "mendable:missing:s", clauses: []string{"ADD COLUMNS (`s` STRUCT<`x`: INT>)"},
		},
		{
			name: "an odd name needs mapping", versions: []string{obj(`"k":{}`), obj(`"k":{},"a b":{}`)},
			drift: "mendable:missing:a b", clauses: []string{mapping, "ADD COLUMNS (`a b` STRING)"},
		},
		{
			name: "a name that no quoting holds", versions: []string{obj(`"k":{}`), obj(`"k":{},"${x}":{}`)},
			drift: "mendable:missing:${x} blocked:clash:${x}",
		},
		{
			name: "a field inside a list", versions: []string{row(list(rec("E", "x int"))), row(list(rec("E", "x "+opt("int"))))},
			drift: "mendable:nullability:l.element.x", clauses: []string{"ALTER COLUMN `l`.`element`.`x` DROP NOT NULL"},
		},
		{
			name: "but not its element", versions: []string{row(list(`"int"`)), row(list(`["null","int"]`))},
			drift: "blocked:nullability:l.element",
		},
		{
			name: "widening", versions: []string{row("a int"), row("a double")},
			drift: "mendable:type:a", clauses: []string{"SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')", "ALTER COLUMN `a` TYPE DOUBLE"},
		},
		{
			name: "only as Iceberg does, if it reads the table too", versions: []string{row("a int"), row("a double")},
			properties: map[string]string{"delta.enableIcebergCompatV2": "true"}, drift: "blocked:type:a",
		},
		{
			name: "a constraint holds its own columns", versions: []string{msg("int32 a = 1; int32 ab = 2;"), msg("int32 x = 1; int32 y = 2;")},
			properties: map[string]string{"delta.constraints.c": "abs(`AB`) > s.a"}, drift: "mendable:name:x blocked:name:y",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			metadata := DeltaMetadata{Schema: subjectTable(t, "delta", c.versions[0]).Text, Configuration: c.properties}
			live, err := ReadDelta(metadata, DeltaProtocol{ReaderVersion: 1})
			if err != nil {
				t.Fatal(err)
			}
			plan := mustCompare(t, live, Comparison{Subject: subjectTable(t, live.FormatFor("delta"), c.versions...)})
			var clauses []string
			for _, statement := range plan.Drift.Statements {
				clauses = append(clauses, strings.TrimPrefix(statement, "ALTER TABLE `t` "))
			}
			if summary(plan) != c.drift || !slices.Equal(clauses, c.clauses) {
				t.Errorf("got %s %q\nwant %s %q", summary(plan), clauses, c.drift, c.clauses)
			}
		})
	}
}

func TestAGeneratedColumnHoldsItsSources(t *testing.T) {
	live, err := ReadDelta(DeltaMetadata{Schema: `{"type":"struct","fields":[{"name":"a","type":"integer"},
		{"name":"twice","type":"integer","metadata":{"delta.generationExpression":"2*a"}}]}`}, DeltaProtocol{ReaderVersion: 1})
	if err != nil {
		t.Fatal(err)
	}
	plan := mustCompare(t, live, Comparison{Subject: subjectTable(t, live.FormatFor("delta"), row("a long")), Ignore: []string{"twice"}})
	if got := summary(plan); got != "blocked:type:a" {
		t.Errorf("the drift is %s", got)
	}
}

func TestMetadataThatCannotBeTrustedIsRefused(t *testing.T) {
	withFields := func(fields string) string {
		return `{"format-version":2,"last-column-id":2,"schemas":[{"type":"struct","schema-id":0,"fields":[` + fields + "]}]}"
	}
	deep := strings.Repeat(`{"type":"list","element":`, 300) + `"int"` + strings.Repeat("}", 300)
	for metadata, want := range map[string]string{
		`{"format-version":4}`:                                    "format version 4",
		`{"format-version":2}`:                                    "current schema",
		withFields(`{"id":3,"type":"int"}`):                       "above the last",
		withFields(`{"id":1,"type":"int"},{"id":1,"type":"int"}`): "twice",
		withFields(`{"id":1,"type":"list"}`):                      "incomplete",
		withFields(`{"id":1}`):                                    "incomplete",
		withFields(`{"id":1,"type":` + deep + "}"):                "levels deep",
	} {
		if _, err := ReadIceberg([]byte(metadata)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s gives %v, want %q", metadata, err, want)
		}
	}
}

// Whatever a table's metadata holds, a comparison ends without a panic.
func FuzzLiveTables(f *testing.F) {
	v1 := msg("int32 a = 1; map<string, S> m = 2; repeated S l = 3; message S { float x = 1; }")
	v2 := msg("int64 l = 1; map<string, S> m = 2; repeated S a = 3; message S { double y = 1; bytes z = 2; }")
	forIceberg := Comparison{Name: []string{"t"}, Subject: subjectTable(f, "iceberg", v1, v2), Drop: true}
	forDelta := Comparison{Name: []string{"t"}, Subject: subjectTable(f, "delta-mapping-widening", v1, v2), Drop: true}
	seed := createdAs(f, "", v1)
	seed.Properties = map[string]string{subjectProperty: "s", columnsProperty: "1-9:1", nameMappingProperty: `[{"field-id":2,"names":["m"]},null]`}
	f.Add(string(mustJSON(seed.icebergMetadata)))
	f.Add(subjectTable(f, "delta-mapping", v1).Text)
	f.Fuzz(func(_ *testing.T, text string) {
		if live, err := ReadIceberg([]byte(text)); err == nil {
			_, _ = Compare(live, forIceberg)
		}
		if live, err := ReadDelta(DeltaMetadata{Schema: text}, DeltaProtocol{ReaderVersion: 1}); err == nil {
			_, _ = Compare(live, forDelta)
		}
	})
}
