//go:build lakehouse

package lakehouse

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func (s *session) testSync(t *testing.T) {
	registry := startWithPolicy(t, "iceberg")
	s.mustRun(t, "CREATE NAMESPACE rest.db")
	inCatalog := func(name string) live {
		return live{registry: registry, subject: name, flags: []string{"--catalog", s.catalog, "--name", "db." + name}}
	}
	t.Run("histories", s.syncHistories)
	t.Run("defaults", func(t *testing.T) { s.syncDefault(t, inCatalog("defaults")) })
	t.Run("two engines", func(t *testing.T) { s.syncForTwoEngines(t, inCatalog("engines")) })
	t.Run("another writer's table", func(t *testing.T) { s.syncAnothersTable(t, inCatalog("theirs")) })
	t.Run("swapped names", func(t *testing.T) { s.syncSwappedNames(t, inCatalog("swap")) })
	t.Run("imported files", func(t *testing.T) { s.syncImportedFiles(t, inCatalog("imported")) })
	t.Run("layout", func(t *testing.T) { s.syncWithLayout(t, inCatalog("layout")) })
	t.Run("random histories", s.syncRandomHistories)
}

// syncHistories has --sync create and evolve the tables of the examples, in a namespace of two levels that does not exist yet.
func (s *session) syncHistories(t *testing.T) {
	sync := func(t *testing.T, registry *harness.Registry, subject, name string, _ int) {
		table := live{registry: registry, subject: subject, flags: []string{"--catalog", s.catalog, "--name", strings.TrimPrefix(name, "rest.")}}
		before := table.compare(t, "--drop")
		after := table.compare(t, "--drop", "--sync", "--strict")
		if before.InStep || !after.InStep || len(after.Mended) != len(before.Differences) {
			t.Errorf("%s had %s, and then %s", name, before.summary(), after.summary())
		}
	}
	s.playHistories(t, "iceberg-v2", "rest.synced.v2", sync)
}

// Version 3 gives the rows that are older than a required column its default.
func (s *session) syncDefault(t *testing.T, table live) {
	record := func(more string) string {
		return `{"type":"record","name":"R","fields":[{"name":"id","type":"string"}` + more + "]}"
	}
	table.registry.Call(t, http.MethodPut, "/ext/v1/policies/"+table.subject, map[string][]string{"tables": {"iceberg-v3"}}, nil)
	offer(t, table.registry, table.subject, record(""))
	table.expect(t, "mended:no-table:", "--sync")
	s.mustRun(t, "INSERT INTO rest.db.defaults VALUES ('old')")

	offer(t, table.registry, table.subject, record(`,{"name":"unit","type":"string","default":"kg"}`))
	want := "mended:   Added the column \"unit\" (string).\nThe table db.defaults is in step with version 2 of defaults.\n"
	if result := harness.Run(t, table.args("--sync", "--strict", "--format", "text")...); result.Stdout != want {
		t.Errorf("the command prints\n%s%s", result.Stdout, result.Stderr)
	}
	s.mustSelect(t, "*", "rest.db.defaults", `{"id":"old","unit":"kg"}`)
}

func (s *session) syncForTwoEngines(t *testing.T, table live) {
	table.register(t, "string id = 1; int32 total = 2;")
	table.expect(t, "mendable:no-table:")
	table.expect(t, "mended:no-table:", "--sync")
	s.mustRun(t, "INSERT INTO rest.db.engines VALUES ('old', 7)")

	table.register(t, "string id = 1; int64 cents = 2; optional string note = 3;")
	table.expect(t, "mendable:missing:note mendable:name:cents mendable:type:cents")
	table.expect(t, "mended:missing:note mended:name:cents mended:type:cents", "--sync")
	table.expect(t, "", "--sync")
	s.mustRun(t, "INSERT INTO rest.db.engines VALUES ('spark', 5000000000, 'a')")

	// pyiceberg adds a row of its own, and prints all.
	python := exec.CommandContext(t.Context(), harness.Python(t, "pyiceberg", "pyarrow"), "-B",
		filepath.Join("testdata", "from_catalog.py"), s.catalog, "db.engines", `{"id":"python","cents":1,"note":"b"}`)
	var log bytes.Buffer
	python.Stderr = &log
	got, err := python.Output()
	const want = `{"id": "old", "cents": 7, "note": null}
{"id": "python", "cents": 1, "note": "b"}
{"id": "spark", "cents": 5000000000, "note": "a"}
`
	if err != nil || string(got) != want {
		t.Errorf("pyiceberg reads %s %v\n%s", got, err, &log)
	}
	s.mustSelect(t, "*", "rest.db.engines",
		`{"id":"old","cents":7}`, `{"id":"python","cents":1,"note":"b"}`, `{"id":"spark","cents":5000000000,"note":"a"}`)
}

// Spark has numbered the columns in another order, in format version 1, and added one of its own.
func (s *session) syncAnothersTable(t *testing.T, table live) {
	const name = "rest.db.theirs"
	s.mustRun(t,
		"CREATE TABLE "+name+" (loaded INT NOT NULL, items ARRAY<STRUCT<n: INT, sku: STRING>>, total INT NOT NULL COMMENT 'net', "+
			"gone STRING NOT NULL, ID STRING NOT NULL) USING iceberg "+
			"TBLPROPERTIES ('format-version' = '1', 'write.metadata.metrics.column.total' = 'full', 'write.metadata.metrics.column.gone' = 'none')",
		"INSERT INTO "+name+" VALUES (1, array(named_struct('n', 2, 'sku', 'x')), 3, 'g', 'old')")
	table.register(t, "string id = 1; int32 total = 2; string gone = 3; repeated I items = 4; message I { optional string sku = 1; optional int32 n = 2; }")
	table.register(t, "string id = 1; int32 cents = 2; repeated I items = 4; message I { optional string sku = 1; optional int64 n = 2; bool gift = 3; }")

	const loose = "harmless:nullability:items harmless:nullability:items.element "
	table.expect(t, "mended:missing:items.element.gift mended:type:items.element.n mended:name:cents mended:nullability:gone "+
		"kept:extra:loaded "+loose+"kept:extra:gone harmless:name:id", "--sync")
	s.mustRun(t, "INSERT INTO "+name+" VALUES (2, array(named_struct('n', 5000000000, 'sku', 'y', 'gift', true)), 4, NULL, 'new')")
	s.mustSelect(t, "*", name,
		`{"loaded":1,"items":[{"n":2,"sku":"x"}],"cents":3,"gone":"g","ID":"old"}`,
		`{"loaded":2,"items":[{"n":5000000000,"sku":"y","gift":true}],"cents":4,"ID":"new"}`)

	// Iceberg would refuse the next write if a metric still named the dropped column.
	table.expect(t, "mended:extra:gone "+loose+"harmless:name:id", "--sync", "--drop", "--ignore", "loaded")
	s.mustRun(t, "INSERT INTO "+name+" VALUES (3, NULL, 5, 'last')")
	s.mustSelect(t, "loaded, cents", name, `{"loaded":1,"cents":3}`, `{"loaded":2,"cents":4}`, `{"loaded":3,"cents":5}`)
	metadata := s.metadataOf(t, "theirs")
	if metadata.FormatVersion != 1 || metadata.Properties["write.metadata.metrics.column.cents"] != "full" {
		t.Errorf("the table's settings are now %+v", metadata)
	}
	if columns := s.run(t, "COLUMNS OF "+name).Columns; columns[len(columns)-2].Doc != "net" {
		t.Errorf("the comment is lost: %+v", columns)
	}
}

func (s *session) syncSwappedNames(t *testing.T, table live) {
	const name = "rest.db.swap"
	s.mustRun(t, "CREATE TABLE "+name+" (a STRING, b STRING) USING iceberg", "INSERT INTO "+name+" VALUES ('one', 'two')")
	table.register(t, "optional string a = 1; optional string b = 2;")
	table.register(t, "optional string b = 1; optional string a = 2;")
	table.expect(t, "blocked:unclear:a blocked:unclear:b", "--sync")
	table.expect(t, "mended:name:b mended:name:a", "--sync", "--since", "1")
	table.expect(t, "", "--sync", "--since", "1")
	s.mustSelect(t, "*", name, `{"b":"one","a":"two"}`)

	// Swapping back leads to a schema that the table has had.
	table.register(t, "optional string a = 1; optional string b = 2; reserved 3;")
	table.expect(t, "mended:name:a mended:name:b", "--sync")
	s.mustSelect(t, "*", name, `{"a":"one","b":"two"}`)
}

// A Parquet file that Iceberg did not write has no ids, and is read through the table's name mapping.
func (s *session) syncImportedFiles(t *testing.T, table live) {
	const name = "rest.db.imported"
	folder := filepath.Join(t.TempDir(), "files")
	importRow := func(folder, row string) {
		s.mustRun(t, "INSERT OVERWRITE DIRECTORY '"+folder+"' USING parquet SELECT "+row,
			"CALL rest.system.add_files(table => 'db.imported', source_table => '`parquet`.`"+folder+"`')")
	}
	s.mustRun(t, "CREATE TABLE "+name+" (a STRING, b STRING) USING iceberg")
	importRow(folder+"1", "'a1' AS a, 'b1' AS b")
	table.register(t, "optional string a = 1; optional string b = 2;")
	table.register(t, "optional string c = 1; optional string b = 2; optional string d = 3;")
	table.expect(t, "mended:missing:d mended:name:c", "--sync")
	importRow(folder+"2", "'c2' AS c, 'b2' AS b, 'd2' AS d")
	s.mustSelect(t, "*", name, `{"c":"a1","b":"b1"}`, `{"c":"c2","b":"b2","d":"d2"}`)

	table.register(t, "optional string c = 1; optional string b = 2; optional string d = 3; optional string a = 4;")
	table.expect(t, "mendable:missing:a blocked:clash:a", "--sync")
}

// icebergTable is the part of a table's metadata that the tests look at.
type icebergTable struct {
	FormatVersion int               `json:"format-version"`
	SchemaID      int               `json:"current-schema-id"`
	LastColumnID  int               `json:"last-column-id"`
	Properties    map[string]string `json:"properties"`
	Specs         json.RawMessage   `json:"partition-specs"`
	SortOrders    json.RawMessage   `json:"sort-orders"`
	Schemas       []struct {
		Identifiers []int `json:"identifier-field-ids"`
		Fields      []json.RawMessage
	}
}

func (s *session) metadataOf(t *testing.T, name string) icebergTable {
	t.Helper()
	var answer struct{ Metadata icebergTable }
	harness.Client{URL: s.catalog}.Call(t, http.MethodGet, "/v1/namespaces/db/tables/"+name, nil, &answer)
	return answer.Metadata
}

// The table has an identifier, a partition spec, a sort order and another writer's default.
func (s *session) syncWithLayout(t *testing.T, table live) {
	const name = "rest.db.layout"
	harness.Client{URL: s.catalog}.Call(t, http.MethodPost, "/v1/namespaces/db/tables", json.RawMessage(`{"name": "layout",
		"schema": {"type": "struct", "identifier-field-ids": [1], "fields": [
			{"id": 1, "name": "id", "type": "string", "required": true},
			{"id": 2, "name": "shop", "type": "int", "required": true},
			{"id": 3, "name": "rank", "type": "int", "required": true},
			{"id": 4, "name": "origin", "type": "long", "required": false, "doc": "theirs", "write-default": 9007199254740993}]},
		"partition-spec": {"spec-id": 0, "fields": [{"source-id": 2, "field-id": 1000, "name": "shard", "transform": "bucket[4]"}]},
		"write-order": {"order-id": 1, "fields": [{"source-id": 3, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}]},
		"properties": {"format-version": "3"}}`), nil)
	before := s.metadataOf(t, "layout")
	s.mustRun(t, "INSERT INTO "+name+" VALUES ('old', 7, 1, 2)")
	table.flags = append(table.flags, "--sync", "--drop", "--ignore", "origin")

	table.register(t, "string id = 1; int32 shop = 2; int32 rank = 3;")
	table.register(t, "string key = 1; int64 store = 2;")
	table.expect(t, "mended:name:key mended:name:store mended:type:store mended:nullability:rank kept:extra:rank")
	s.mustRun(t, "INSERT INTO "+name+" VALUES ('new', 7, NULL, 3)")
	s.mustSelect(t, "key", name+" WHERE store = 7", `{"key":"new"}`, `{"key":"old"}`)

	table.register(t, "string key = 1; optional string shard = 4;")
	table.expect(t, "mendable:missing:shard kept:extra:store mendable:nullability:store kept:extra:rank blocked:clash:shard")
	s.mustFail(t, "ALTER TABLE "+name+" ADD COLUMN shard STRING", "partition")
	table.register(t, "int64 store = 2;")
	table.expect(t, "kept:extra:key blocked:nullability:key mendable:nullability:store kept:extra:rank")
	s.mustFail(t, "ALTER TABLE "+name+" ALTER COLUMN key DROP NOT NULL", "identifier")
	s.mustFail(t, "ALTER TABLE "+name+" DROP COLUMN rank", "sort field")

	after := s.metadataOf(t, "layout")
	first, last := after.Schemas[0], after.Schemas[len(after.Schemas)-1]
	keepsLayout := bytes.Equal(before.Specs, after.Specs) && bytes.Equal(before.SortOrders, after.SortOrders)
	keepsTheirs := reflect.DeepEqual(last.Identifiers, []int{1}) && bytes.Equal(first.Fields[3], last.Fields[3])
	if len(after.Schemas) != 2 || !keepsLayout || !keepsTheirs {
		t.Errorf("the table went from\n%s\nto\n%s", encode(t, before), encode(t, after))
	}
}
