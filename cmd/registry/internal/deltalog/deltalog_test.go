package deltalog

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

const (
	protocol = `{"protocol":{"minReaderVersion":1}}` + "\n"
	rows     = `{"commitInfo":{}}` + "\r\n" + `{"add":{"path":"f"}}` + "\r\n"
)

// metadata is the value of an action for a table with one column.
func metadata(column string) string {
	schema := `{"type":"struct","fields":[{"name":"` + column + `","type":"long"}]}`
	return fmt.Sprintf(`{"schemaString":%q}`, schema)
}

func change(column string) string { return `{"metaData":` + metadata(column) + "}\n" }

func checksum(column string) string {
	return `{"metadata":` + metadata(column) + `,"protocol":{"minReaderVersion":1}}`
}

// logOf pads the one-digit versions in the names of some files.
func logOf(files map[string]string) fstest.MapFS {
	log := fstest.MapFS{"_last_checkpoint": {}}
	for name, text := range files {
		log[strings.Repeat("0", versionDigits-1)+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return log
}

func TestTheLatestSchemaIsFound(t *testing.T) {
	schema, err := avro.Format.Parse(t.Context(), compat.Source{Text: `{"type":"record","name":"R","fields":[{"name":"new","type":"long"}]}`})
	if err != nil {
		t.Fatal(err)
	}
	subject, err := table.Describe(table.History{{Number: 1, Schema: schema}}, table.Request{As: "delta", Name: "t", WithNames: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, files := range map[string]map[string]string{
		"in a later commit":       {"0.json": protocol + change("old"), "1.json": change("new"), "2.json": rows},
		"in a checksum":           {"5.checkpoint.parquet": "", "5.crc": checksum("new"), "6.json": rows},
		"after a checksum":        {"5.crc": checksum("old"), "6.json": change("new")},
		"past a damaged checksum": {"0.json": protocol + change("new"), "1.json": rows, "1.crc": "{"},
		"past an older checksum":  {"0.json": protocol + change("new"), "0.crc": `{"numFiles":0}`},
		"past a checkpoint":       {"0.json": protocol + change("new"), "1.json": rows, "1.checkpoint.parquet": ""},
		"after a checkpoint":      {"5.checkpoint.parquet": checkpoint(t, "deltalake"), "6.json": change("new")},
		"in a JSON checkpoint":    {"5.checkpoint.80a083e8.json": protocol + change("new"), "5.json": rows},
	} {
		live, err := read(logOf(files))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		plan, err := table.Compare(live, table.Comparison{Name: []string{"t"}, Subject: subject})
		if err != nil || !plan.Drift.InStep {
			t.Errorf("%s: %v %v", name, plan.Drift.Differences, err)
		}
	}
}

func TestALogThatMayHideASchemaIsAnError(t *testing.T) {
	first := protocol + change("old")
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{want: "no commit"},
		{files: map[string]string{"0.json": change("a")}, want: "no protocol"},
		{files: map[string]string{"0.json": protocol + `{"metaData":{}}`}, want: "has no schema"},
		{files: map[string]string{"0.checkpoint.parquet": checkpoint(t, "deltalake"), "2.json": rows}, want: "version 1 is missing"},
		{files: map[string]string{"0.json": first, "2.json": rows}, want: "version 1 is missing"},
		{files: map[string]string{"0.json": first, "1.checkpoint.parquet": ""}, want: "cannot be read"},
		{files: map[string]string{"0.crc": checksum("old"), "4.json": rows, "4.checkpoint.0000000001.0000000002.parquet": ""}, want: "cannot be read"},
		{files: map[string]string{"0.json": first, "1.json": ""}, want: "still being written"},
		{files: map[string]string{"0.json": first, "1.json": rows + `{"metaData":{"sch`}, want: "damaged"},
		{files: map[string]string{"0.json": first, "1.json": `{"protocol":{"minReaderVersion":4}}`}, want: "reader version 4"},
		{files: map[string]string{"0.json": first + `{"protocol":{"minReaderVersion":3,"writerFeatures":["catalogManaged"]}}`}, want: "a catalog manages"},
	} {
		if _, err := read(logOf(c.files)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gives %v, want %q", c.files, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(protocol+change("a"), rows, checksum("a"))
	f.Fuzz(func(t *testing.T, first, second, crc string) {
		live, err := read(logOf(map[string]string{"0.json": first, "1.json": second, "0.crc": crc}))
		if (live == nil) == (err == nil) {
			t.Errorf("got %v and %v", live, err)
		}
	})
}
