package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

func TestColumns(t *testing.T) {
	avroTypes := row("a boolean", "b float", "c bytes", `d {"type":"fixed","name":"F","size":4}`, "e "+logical("string", "uuid"), "f "+day,
		"g "+logical("int", "time-millis"), "h "+localMicros, "i "+logical("long", "timestamp-nanos"), "j "+dec(39, 2), "k null",
		`l {"type":"fixed","name":"D","size":12,"logicalType":"duration"}`, `m ["int","null"]`)
	for _, c := range []struct {
		name, format string
		versions     []string
		want         string
	}{
		{"Avro", "iceberg", []string{avroTypes},
			"1:a:boolean 2:b:float 3:c:binary 4:d:fixed[4] 5:e:uuid 6:f:date 7:g:time 8:h:timestamp 9:i:timestamptz 10:j:string 11:l:fixed[12] 12:m:int?"},
		{"Avro in Delta", "delta", []string{avroTypes},
			"1:a:boolean 2:b:float 3:c:binary 4:d:binary 5:e:string 6:f:date 7:g:long 8:h:timestamp_ntz 9:i:timestamp 10:j:string 11:l:binary 12:m:integer?"},
		{"nanoseconds", "iceberg-v3", []string{row("a " + logical("long", "timestamp-nanos"))}, "1:a:timestamptz_ns"},
		{"Protobuf", "iceberg-v3", []string{msg(`sint32 a = 1; fixed32 b = 2; uint64 c = 3; google.protobuf.Timestamp d = 4; google.type.Date e = 5;
			google.type.TimeOfDay f = 6; google.protobuf.Struct g = 7; google.protobuf.Int32Value h = 8; oneof o { bool i = 9; }
			confluent.type.Decimal j = 10 [(confluent.field_meta) = {params: [{key: "precision", value: "8"}, {key: "scale", value: "2"}]}];`)},
			"1:a:int 2:b:long 3:c:decimal(20,0) 4:d:timestamptz? 5:e:date? 6:f:time? 7:g:variant? 8:h:int? 9:i:boolean? 10:j:decimal(8,2)?"},
		{"JSON Schema", "iceberg", []string{obj(`"a":{"type":"integer"},"b":{"type":["number","null"]},"c":{},"d":{"oneOf":[{"const":"x"},{"const":"y"}]},
			"e":{"type":"object","additionalProperties":{"type":"boolean"}},"f":{"oneOf":[`+obj(`"x":{}`)+`,`+obj(`"y":{}`)+`]}`, "a", "b", "c", "d")},
			"1:a:long 2:b:double? 3:c:string? 4:d:string 5:e:map? 7:e.key:string 8:e.value:boolean 6:f:string?"},
		{"siblings before children", "iceberg", []string{row("s "+rec("S", "t "+rec("T", "x int"), "y int"), `l {"type":"array","items":"T"}`)},
			"1:s:struct 3:s.t:struct 5:s.t.x:int 4:s.y:int 2:l:list 6:l.element:struct 7:l.element.x:int"},
		{"a union", "iceberg", []string{row(`u ["null","int",` + rec("a.Card", "n int") + `]`)}, "1:u:struct? 2:u.int:int? 3:u.Card:struct? 4:u.Card.n:int"},
		{"branches of one short name", "iceberg", []string{row(`u [` + rec("a.X", "n int") + `,` + rec("b.X", "n int") + `]`)},
			"1:u:struct 2:u.a_X:struct? 4:u.a_X.n:int 3:u.b_X:struct? 5:u.b_X.n:int"},
		{"a root that is no record", "iceberg", []string{`"string"`}, "1:value:string"},
		{"a rename keeps its id", "iceberg", []string{row("a int", "b int"), row("n "+opt("int"), `c "long","aliases":["b"]`)}, "3:n:int? 2:c:long"},
		{"an alias yields to a name", "iceberg", []string{row("a int"), row(`b "int","aliases":["a"]`, "a int")}, "2:b:int? 1:a:int"},
		{"numbers, not names", "iceberg", []string{msg("int32 a = 1; int32 b = 2;"), msg("int32 a = 2; int32 b = 1; bool c = 3;")}, "2:a:int 1:b:int 3:c:boolean?"},
		{"a name that returns is a new column", "iceberg", []string{row("k int", "a int"), row("k int"), row("k int", "a int")}, "1:k:int 3:a:int?"},
		{"a type that no table follows is a new column", "iceberg", []string{row("a long"), row("a double")}, "2:a:double?"},
		{"a version without a table takes no ids", "iceberg", []string{row("a int"), row("b int", "n "+opt("R")), row("a int", "c "+opt("int"))}, "1:a:int 2:c:int?"},
		{"a change that only the specification allows keeps its id", "iceberg-v3", []string{row("a " + day), row("a " + localMicros)}, "1:a:timestamp"},
		{"once optional, always optional", "iceberg", []string{row("a " + opt("int")), row("a int"), row("a int")}, "1:a:int?"},
		{"a dot that spells a path", "iceberg", []string{obj(`"a":` + obj(`"b":{}`) + `,"a.b":{}`)}, "TABLE_NAME_CLASH@a.b"},
		{"recursion by $ref", "iceberg", []string{obj(`"l":{"type":"array","items":{"$ref":"#"}}`)}, "TABLE_RECURSIVE_TYPE@l.element"},
		{"only nulls", "iceberg", []string{row("a null")}, "TABLE_EMPTY_STRUCT@"},
		{"an empty name", "iceberg", []string{obj(`"":{}`)}, "TABLE_INVALID_NAME@"},
	} {
		if got := listed(describe(t, Request{Format: c.format}, history(t, c.versions...))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestTexts(t *testing.T) {
	ints, longs := `{"type":"map","values":{"type":"array","items":"int"}}`, `{"type":"map","values":{"type":"array","items":"long"}}`
	hostile := obj(`"a` + "`" + `\"; --":{"type":"string","description":"it's \\ ${env:HOME}\n"}`)
	for _, c := range []struct {
		name     string
		request  Request
		versions []string
		want     string
	}{
		{"Iceberg", Request{}, []string{row("m " + ints + `,"doc":"<d>"`)},
			`{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"m","required":true,"type":{"type":"map","key-id":2,"key":"string","value-id":3,"value-required":true,` +
				`"value":{"type":"list","element-id":4,"element-required":true,"element":"int"}},"doc":"<d>"}]}`},
		{"Iceberg's defaults", Request{Format: "iceberg-v3"}, []string{row("a int"), row("a int", `b "int","default":1`), row(`b "int","default":2`)},
			`{"type":"struct","schema-id":0,"fields":[{"id":2,"name":"b","required":true,"type":"int","initial-default":1,"write-default":2}]}`},
		{"Delta", Request{As: "delta"}, []string{row("a int")}, `{"type":"struct","fields":[{"name":"a","type":"integer","nullable":false,"metadata":{}}]}`},
		{"Delta as the policy has it", Request{As: "delta", Fed: []string{"iceberg-v2", "delta-mapping-widening"}}, []string{row("m " + ints), row("n " + longs + `,"aliases":["m"]`)},
			`{"type":"struct","fields":[{"name":"n","type":{"type":"map","keyType":"string","valueType":{"type":"array","elementType":"long","containsNull":false},"valueContainsNull":false},` +
				`"nullable":false,"metadata":{"delta.columnMapping.id":1,"delta.columnMapping.physicalName":"col-1",` +
				`"delta.typeChanges":[{"fromType":"integer","toType":"long","fieldPath":"value.element"}]}}]}`},
		{"Spark quotes", Request{As: "spark-sql", Format: "delta-mapping"}, []string{hostile},
			"CREATE TABLE `t` (\n  `a``\"; --` STRING COMMENT 'it\\'s \\\\ $\\u007Benv:HOME}\\n'\n) USING delta\nTBLPROPERTIES ('delta.columnMapping.mode' = 'name');\n"},
		{"Trino quotes", Request{As: "trino-sql"}, []string{hostile},
			"CREATE TABLE \"t\" (\n  \"a`\"\"; --\" VARCHAR COMMENT U&'it''s \\005C ${env:HOME}\\000A'\n) WITH (format_version = 2);\n"},
		{"Spark would substitute a name", Request{As: "spark-sql"}, []string{obj(`"${env:HOME}":{}`)}, ""},
		{"Delta has no NOT NULL in a list", Request{As: "spark-sql", Format: "delta"}, []string{row("s "+rec("S", "x int"), `l {"type":"array","items":"S"}`)},
			"CREATE TABLE `t` (\n  `s` STRUCT<`x`: INT NOT NULL> NOT NULL,\n  `l` ARRAY<STRUCT<`x`: INT>> NOT NULL\n) USING delta;\n"},
		{"each kind of step", Request{As: "trino-sql", Since: 1}, []string{
			row("a int", "b int", "s "+rec("S", "x float")), row(`c ["null","long"],"aliases":["a"]`, "s "+rec("S", "x double", "y "+opt("bytes"))),
		}, `ALTER TABLE "t" RENAME COLUMN "a" TO "c";
ALTER TABLE "t" DROP COLUMN "b";
ALTER TABLE "t" ALTER COLUMN "c" SET DATA TYPE BIGINT;
ALTER TABLE "t" ALTER COLUMN "c" DROP NOT NULL;
ALTER TABLE "t" ADD COLUMN "s"."y" VARBINARY;
ALTER TABLE "t" ALTER COLUMN "s"."x" SET DATA TYPE DOUBLE;
`},
		{"no step for a broken type", Request{Since: 1}, []string{row("a long"), row("a double"), row("a double", "b "+opt("int"))}, ""},
		{"steps after a broken type", Request{Since: 2}, []string{row("a long"), row("a double"), row("a double", "b "+opt("int"))}, "ALTER TABLE `t` ADD COLUMNS (`b` INT);\n"},
		{"Trino cannot widen Delta", Request{As: "trino-sql", Format: "delta-widening", Since: 1}, []string{row("a int"), row("a long")}, ""},
		{"Trino cannot add inside Delta", Request{As: "trino-sql", Format: "delta", Since: 1}, []string{
			row("s " + rec("S", "x int")), row("s " + rec("S", "x int", "y "+opt("int"))),
		}, ""},
		{"Trino cannot drop inside Delta", Request{As: "trino-sql", Format: "delta-mapping", Since: 1}, []string{
			row("s " + rec("S", "x int", "y int")), row("s " + rec("S", "x int")),
		}, ""},
		{"Trino cannot rename inside Delta", Request{As: "trino-sql", Format: "delta-mapping", Since: 1}, []string{
			row("s " + rec("S", "x int")), row("s " + rec("S", `y "int","aliases":["x"]`)),
		}, ""},
		{"Iceberg cannot turn a date into a timestamp", Request{Format: "iceberg-v3", Since: 1}, []string{row("a " + day), row("a " + localMicros)}, ""},
		{"Delta adds no NOT NULL, and needs a feature", Request{Format: "delta", Since: 1}, []string{
			row("a int"), row("a int", `s ["null",`+rec("S", "x "+localMicros)+"]"),
		}, "ALTER TABLE `t` SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported');\n" +
			"ALTER TABLE `t` ADD COLUMNS (`s` STRUCT<`x`: TIMESTAMP_NTZ>);\n"},
		{"Delta relaxes a struct's fields with it", Request{Format: "delta", Since: 1}, []string{
			row("s " + rec("S", "x int")), row(`s ["null",` + rec("S", "x int") + "]"),
		}, "ALTER TABLE `t` ALTER COLUMN `s` DROP NOT NULL;\nALTER TABLE `t` ALTER COLUMN `s`.`x` DROP NOT NULL;\n"},
		{"no table to start from", Request{Since: 1}, []string{row(), row("a int")}, ""},
	} {
		table := describe(t, c.request, history(t, c.versions...))
		got := table.Text
		if json.Valid([]byte(got)) {
			got = string(mustJSON(json.RawMessage(got)))
		}
		if got != c.want || (got == "") != (len(table.Findings) > 0) {
			t.Errorf("%s:\n got %s\nwant %s\n%v", c.name, got, c.want, table.Findings)
		}
	}
}

func TestDefaultsAreIcebergs(t *testing.T) {
	for _, c := range [][3]string{
		{dec(5, 2), `"\u00ff\u0038"`, `"-2.00"`},
		{dec(2, 2), `"\u007f"`, ""},
		{day, "19000", `"2022-01-08"`},
		{logical("int", "time-millis"), "1500", `"00:00:01.5"`},
		{logical("long", "timestamp-millis"), "86400000", `"1970-01-02T00:00:00+00:00"`},
		{logical("string", "uuid"), `"no uuid"`, ""},
		{`"bytes"`, `"\u0001\u00ff"`, `"01ff"`},
		{`{"type":"map","values":"int"}`, "{}", ""},
		{`{"type":"array","items":"int"}`, "[]", ""},
		{`"bytes"`, `"abcd"`, `"61626364"`},
		{`"bytes"`, `"\u20ac"`, ""},
		{dec(39, 0), `"1"`, ""},
		{rec("S", "x int"), `{"x":1}`, ""},
	} {
		root, _ := buildOutline(history(t, row("a "+c[0]+`,"default":`+c[1]))[0].Schema)
		if got := root.Children[0].Default; got != c[2] {
			t.Errorf("%s %s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestJSONSchemaDefaultsAreBase64(t *testing.T) {
	const decimal = `"type":"number","title":"org.apache.kafka.connect.data.Decimal","connect.parameters":{"scale":"2"}`
	for property, want := range map[string]string{
		`"type":"string","connect.type":"bytes","default":"abcd"`: `"69b71d"`,
		`"type":"string","connect.type":"bytes","default":"a!"`:   "",
		decimal + `,"default":"AMg="`:                             `"2.00"`,
		decimal + `,"default":1.234`:                              "",
	} {
		root, _ := buildOutline(history(t, obj(`"a":{`+property+`}`, "a"))[0].Schema)
		if got := root.Children[0].Default; got != want {
			t.Errorf("%s gives %s, want %s", property, got, want)
		}
	}
}

func TestAStoredDefaultOfAListIsNotPrinted(t *testing.T) {
	const stored = `{"type":{"kind":"struct"},"children":[{"name":"l","type":{"kind":"list"},"required":true,"default":"[]",` +
		`"children":[{"name":"element","type":{"kind":"int"},"required":true}]}]}`
	h := history(t, row("a int"), row("a int"), row(`l {"type":"array","items":"int"}`))
	h[1] = Version{Number: 2, Deleted: true, Outline: stored}
	if table := describe(t, Request{Format: "iceberg-v3"}, h); !strings.Contains(table.Text, "list") || strings.Contains(table.Text, "default") {
		t.Error(table.Text)
	}
}

func TestAnInvalidSchemaHasNoTable(t *testing.T) {
	for _, texts := range [][2]string{
		{obj(`"a":{"type":"strng"}`), obj(`"b":{}`)},
		{msg("Missing a = 1;"), msg("google.protobuf.Struct b = 2;")},
	} {
		invalid, err := formatOf(texts[0]).Parse(t.Context(), compat.Source{Text: texts[0], Lenient: true})
		if err != nil {
			t.Fatal(err)
		}
		h := History{{Number: 1, Schema: invalid}, {Number: 2, Schema: history(t, texts[1])[0].Schema}}
		for _, table := range []Table{describe(t, Request{}, h[:1]), describe(t, Request{Since: 1}, h)} {
			if got := listed(table); got != "TABLE_INVALID_SCHEMA@" {
				t.Errorf("%s gives %s", texts[0], got)
			}
		}
		// The next version has the id that the first release gave it.
		if table := describe(t, Request{}, h); listed(table) != "2:b:string?" || table.Warnings[0].ErrorType != invalidSchema.ID {
			t.Errorf("%s is followed by %s with %v", texts[0], listed(table), table.Warnings)
		}
	}
}

func TestSharedTypesAreBounded(t *testing.T) {
	wide, deep := rec("T0", "x int"), `"int"`
	for i := 1; i < 60; i++ {
		wide = rec(fmt.Sprint("T", i), "a "+wide, fmt.Sprint("b T", i-1))
	}
	for range maxDepth + 1 {
		deep = `{"type":"array","items":` + deep + "}"
	}
	wordy := strings.Replace(wide, `"type":"int"`, `"type":"int","doc":"`+strings.Repeat("x", 1<<20)+`"`, 1)
	for reason, text := range map[string]string{"columns": wide, "deep": deep, "MiB": wordy} {
		found := describe(t, Request{}, history(t, text)).Findings
		if len(found) != 1 || found[0].ErrorType != tooLarge.ID || !strings.Contains(found[0].Message, reason) {
			t.Errorf("%s: %.300v", reason, found)
		}
	}
	if _, err := Describe(history(t, row("a int", "b int")), Request{Name: "t"}, compat.NewBudget(t.Context(), 4)); !errors.Is(err, compat.ErrBudget) {
		t.Errorf("got %v, want the budget's error", err)
	}
}

func randomRecord(r *rand.Rand, path string) string {
	var fields []string
	for _, i := range r.Perm(5)[:1+r.IntN(4)] {
		name := string(rune('a' + i))
		typ := []string{`"int"`, `"long"`, `"long"`, `["null","long"]`, `"string"`}[r.IntN(5)]
		if i > 2 && len(path) < 3 {
			typ = `{"type":"array","items":` + randomRecord(r, path+name) + "}"
		}
		fields = append(fields, fmt.Sprintf(`%s %s,"aliases":["%c"]`, name, typ, 'a'+r.IntN(9)))
	}
	return rec(path, fields...)
}

func TestIDsAreNeverReusedAndOutliveTheText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var h, erased History
		var previous []int
		lastID := 0
		for n := 1; n <= 6; n++ {
			v := Version{Number: n, Schema: history(t, randomRecord(r, "R"))[0].Schema}
			h = append(h, v)
			table := describe(t, Request{}, h)
			if got := listed(describe(t, Request{}, append(erased, v))); got != listed(table) {
				t.Fatalf("after purges %s, else %s", got, listed(table))
			}
			var ids []int
			for _, c := range table.Columns {
				if slices.Contains(ids, c.ID) || c.ID <= lastID && !slices.Contains(previous, c.ID) {
					t.Fatalf("the id %d is used again in %s", c.ID, listed(table))
				}
				ids = append(ids, c.ID)
			}
			root, _ := buildOutline(v.Schema)
			previous, lastID = ids, table.LastColumnID
			erased = append(erased, Version{Number: n, Deleted: true, Outline: model.Encode(root)})
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for _, c := range slices.Concat(allowedEvolution, passesBackward) {
		f.Add(c.versions[0], c.versions[len(c.versions)-1])
	}
	f.Fuzz(func(t *testing.T, old, changed string) {
		var h History
		for i, text := range []string{old, changed} {
			schema, err := formatOf(text).Parse(t.Context(), compat.Source{Text: text})
			if err != nil {
				t.Skip()
			}
			h = append(h, Version{Number: i + 1, Schema: schema})
		}
		for _, format := range formats {
			if table := describe(t, Request{Format: format.name}, h); len(table.Findings) == 0 && !json.Valid([]byte(table.Text)) {
				t.Errorf("%s is no JSON", table.Text)
			}
			describe(t, Request{Format: format.name, Since: 1}, h)
			if _, err := caseOf(t, h, compat.None, format.name).Mend(t.Context()); err != nil {
				t.Error(err)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	var texts, fields []string
	for i := range 100 {
		fields = append(fields, fmt.Sprint("f", i, " ", opt("long")))
		texts = append(texts, row(fields...))
	}
	h := history(b, texts...)
	c := checker{[]Format{icebergV2}, h[:99]}
	for b.Loop() {
		if result, err := c.run(b.Context(), h[99].Schema, nil); err != nil || len(result.Findings) > 0 {
			b.Fatal(result, err)
		}
	}
}
