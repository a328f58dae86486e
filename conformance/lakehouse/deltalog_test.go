//go:build lakehouse

package lakehouse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// onDisk is a Delta table in a new folder, with its name in Spark.
func onDisk(t *testing.T, registry *harness.Registry, subject string) (table live, folder, name string) {
	folder = filepath.Join(t.TempDir(), "orders.delta")
	table = live{registry: registry, subject: subject, flags: []string{"--delta-log", folder}}
	return table, folder, "delta.`" + folder + "`"
}

func (s *session) testDeltaLog(t *testing.T) {
	registry := startWithPolicy(t, "delta-mapping-widening")
	t.Run("example", func(t *testing.T) { s.mendExample(t, registry) })
	t.Run("swapped names", func(t *testing.T) { s.mendSwappedNames(t, registry) })
	t.Run("limits", func(t *testing.T) { s.mendWithinLimits(t, registry) })
	t.Run("checkpoint", func(t *testing.T) { s.readCheckpointedLog(t, registry) })
}

// mendExample has Spark take a table without any feature from version 1 to version 4, with the printed statements alone.
func (s *session) mendExample(t *testing.T, registry *harness.Registry) {
	const extension = ".avsc"
	subject := registerExample(t, registry, extension, 1)
	table, _, name := onDisk(t, registry, subject)
	first := tableOf(t, registry, subject, "as=spark-sql&table=delta&name=t")
	old := row{version: 1, values: map[int]string{}}
	s.mustRun(t, strings.Replace(first.Statements[0], "`t`", name, 1), "INSERT INTO "+name+" VALUES "+old.tuple(tree(first.Columns)))
	if d := table.compare(t); !d.InStep || len(d.Statements) > 0 {
		t.Errorf("a new table has %s %s", d.summary(), d.Statements)
	}

	for version := 2; version <= 4; version++ {
		registerExample(t, registry, extension, version)
	}
	s.mustRun(t, table.compare(t).Statements...)
	if d := table.compare(t); !d.InStep || len(d.Statements) > 0 {
		t.Errorf("the mended table has %s %s", d.summary(), d.Statements)
	}

	// The Avro example drops its coupon and adds it again. The table has seen neither, so the old value stays.
	last := tableOf(t, registry, subject, "")
	for _, was := range first.Columns {
		for _, is := range last.Columns {
			if was.Path == "coupon" && is.Path == "coupon" {
				old.values[is.ID] = old.values[was.ID]
			}
		}
	}
	s.mustHold(t, name, tree(last.Columns), []row{old})
}

// The statements leave a ledger, so that the names are neither unclear nor swapped back afterwards.
func (s *session) mendSwappedNames(t *testing.T, registry *harness.Registry) {
	table, _, name := onDisk(t, registry, "swap")
	s.mustRun(t, "CREATE TABLE "+name+" (a STRING COMMENT 'first', b STRING, gone INT) USING delta")
	table.register(t, "optional string a = 1; optional string b = 2; optional int32 gone = 3;")
	table.register(t, "optional string b = 1; optional string a = 2;")
	table.expect(t, "blocked:unclear:a blocked:unclear:b kept:extra:gone")
	s.mustRun(t, table.expect(t, "mendable:name:b mendable:name:a mendable:extra:gone", "--since", "1", "--drop").Statements...)
	table.expect(t, "")
	table.expect(t, "", "--since", "1")
	if columns := s.run(t, "COLUMNS OF "+name).Columns; len(columns) != 2 || columns[0].Name != "b" || columns[0].Doc != "first" {
		t.Errorf("the table has %+v", columns)
	}
}

// What the command refuses, Delta must refuse too.
func (s *session) mendWithinLimits(t *testing.T, registry *harness.Registry) {
	table, _, name := onDisk(t, registry, "limits")
	s.mustRun(t,
		"CREATE TABLE "+name+" (total INT, tiny SMALLINT, shop STRING) USING delta PARTITIONED BY (shop) "+
			"TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.constraints.positive' = 'total > 0')")
	table.register(t, "optional int32 total = 1; optional int32 tiny = 2; optional string shop = 3;")
	table.register(t, "optional int32 total = 1; optional int64 tiny = 2;")
	s.mustRun(t, table.expect(t, "mendable:type:tiny kept:extra:shop", "--drop").Statements...)
	s.mustFail(t, "ALTER TABLE "+name+" DROP COLUMN shop", "PARTITION")

	table.register(t, "optional int64 cents = 1; optional int64 tiny = 2;")
	if d := table.expect(t, "blocked:name:cents blocked:type:cents", "--ignore", "shop"); len(d.Statements) > 0 {
		t.Errorf("a blocked table has the statements %s", d.Statements)
	}
	s.mustFail(t, "ALTER TABLE "+name+" RENAME COLUMN total TO cents", "CONSTRAINT")
	s.mustFail(t, "ALTER TABLE "+name+" ALTER COLUMN total TYPE BIGINT", "CONSTRAINT")
}

// Delta removes the commits below a checkpoint after 30 days. Here the test does.
func (s *session) readCheckpointedLog(t *testing.T, registry *harness.Registry) {
	table, folder, name := onDisk(t, registry, "checkpoint")
	commit := "ALTER TABLE " + name + " SET TBLPROPERTIES ('touched' = 'yes')"
	s.mustRun(t, "CREATE TABLE "+name+" (id STRING) USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2')", commit, commit)
	remove := func(pattern string) {
		paths, _ := filepath.Glob(filepath.Join(folder, "_delta_log", pattern))
		if len(paths) == 0 {
			t.Fatalf("the log has no %s", pattern)
		}
		for _, path := range paths {
			must(t, os.Remove(path))
		}
	}
	table.register(t, "optional string id = 1; optional string note = 2;")
	remove("0*0[01].*")
	table.expect(t, "mendable:missing:note")
	remove("0*.crc")
	table.expect(t, "mendable:missing:note")
}
