//go:build lakehouse

package lakehouse

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestSpark(t *testing.T) {
	t.Parallel()
	s := startSpark(t)
	t.Run("statements", func(t *testing.T) {
		s.playHistories(t, "iceberg-v2", "lake.v2", s.runStatements)
		s.playHistories(t, "iceberg-v3", "lake.v3", s.runStatements)
		s.playHistories(t, "delta-mapping-widening", "default", s.runStatements)
		s.compareWithDelta(t, "delta")
		s.compareWithDelta(t, "delta-mapping-widening")
		s.confirmDeltaLimits(t)
	})
	t.Run("sync", s.testSync)
	t.Run("faults", s.testFaults)
	t.Run("delta-log", s.testDeltaLog)
}

// evolver brings a table to a subject's latest version, which has some number. name is the table's in Spark.
type evolver func(t *testing.T, registry *harness.Registry, subject, name string, version int)

func (s *session) runStatements(t *testing.T, registry *harness.Registry, subject, name string, version int) {
	s.mustRun(t, tableOf(t, registry, subject, "as=spark-sql&name="+name+stepTo(version)).Statements...)
}

// playHistories evolves a table for each history in testdata, writes two rows at each version, and at the
// end reads all of them back.
func (s *session) playHistories(t *testing.T, format, namespace string, evolve evolver) {
	registry := startWithPolicy(t, format)
	for _, extension := range []string{".avsc", ".proto", ".json"} {
		name := namespace + "." + strings.TrimPrefix(extension, ".") + "_orders"
		var rows []row
		var columns []node
		for version := 1; version <= 4; version++ {
			subject := registerExample(t, registry, extension, version)
			evolve(t, registry, subject, name, version)
			ours := tableOf(t, registry, subject, "")
			theirs := s.run(t, "COLUMNS OF "+name)
			got, want := inSparkSQL(theirs.Columns, format), inSparkSQL(ours.Columns, format)
			if !slices.Equal(got, want) {
				t.Errorf("%s at version %d: %s\n got %v\nwant %v", name, version, theirs.Error, got, want)
			}

			columns = tree(ours.Columns)
			full := row{version: version, values: map[int]string{}}
			sparse := row{version: version, sparse: true, values: map[int]string{}}
			s.mustRun(t, "INSERT INTO "+name+" VALUES "+full.tuple(columns)+", "+sparse.tuple(columns))
			rows = append(rows, full, sparse)
		}
		s.mustHold(t, name, columns, rows)
	}
}

// mustHold checks that a table has some rows and no others, with every value in its column.
func (s *session) mustHold(t *testing.T, name string, columns []node, rows []row) {
	t.Helper()
	o := s.run(t, wrongValues(name, columns, rows))
	if !slices.Equal(o.Rows, make([]string, len(rows))) {
		t.Errorf("%s should have %d rows. By row, these columns are wrong: %q %s", name, len(rows), o.Rows, o.Error)
	}
}

// inSparkSQL sorts columns, and removes what the manual says that statements do not express.
func inSparkSQL(columns []column, format string) []column {
	isDelta := strings.HasPrefix(format, "delta")
	var kept []column
	for _, c := range columns {
		path := strings.Split(c.Path, ".")
		isEntry := func(name string) bool { return name == "element" || name == "value" }
		if isEntry(c.Name) || isDelta && slices.ContainsFunc(path, isEntry) {
			c.Required = false
		}
		if isDelta {
			c.ID = 0 // Delta numbers columns in its own way.
		}
		c.Depth = 0
		kept = append(kept, c)
	}
	slices.SortFunc(kept, func(a, b column) int { return strings.Compare(a.Path, b.Path) })
	return kept
}

// compareWithDelta asks both the policy and Delta about every change of type, and about each other kind of change.
func (s *session) compareWithDelta(t *testing.T, format string) {
	type change struct{ before, after, clause string }
	field := func(name, typ string) string { return fmt.Sprintf(`,{"name":%q,"type":%s}`, name, typ) }
	changes := []change{
		{before: field("gone", `"int"`), clause: "DROP COLUMN gone"},
		{before: field("old", `"int"`), after: field("new", `"int","aliases":["old"]`), clause: "RENAME COLUMN old TO new"},
		{after: field("added", `"int","default":1`), clause: "ADD COLUMNS (added INT NOT NULL)"},
		{before: field("loose", `["null","int"]`), after: field("loose", `"int"`), clause: "ALTER COLUMN loose SET NOT NULL"},
	}
	for i, from := range primitives {
		for j, to := range primitives {
			// Without the feature, a few changes that it would allow are enough.
			if i == j || format == "delta" && from.iceberg != "int" {
				continue
			}
			name := fmt.Sprintf("c%d_%d", i, j)
			clause := "ALTER COLUMN " + name + " TYPE " + to.spark
			changes = append(changes, change{before: field(name, from.avro), after: field(name, to.avro), clause: clause})
		}
	}

	// One table has a column for each change, and the policy judges each in a subject of its own.
	record := func(fields string) string {
		return `{"type":"record","name":"R","fields":[{"name":"id","type":` + localTimestamp.avro + "}" + fields + "]}"
	}
	registry := startWithPolicy(t, format)
	name := strings.ReplaceAll(format, "-", "_")
	var all strings.Builder
	for _, c := range changes {
		all.WriteString(c.before)
	}
	offer(t, registry, name, record(all.String()))
	s.mustRun(t, tableOf(t, registry, name, "as=spark-sql").Statements...)
	for i, c := range changes {
		subject := fmt.Sprint("change", i)
		offer(t, registry, subject, record(c.before))
		refusal := offer(t, registry, subject, record(c.after))
		o := s.run(t, "ALTER TABLE "+name+" "+c.clause)
		if (refusal == "") != (o.Error == "") || strings.Contains(o.Error, "PARSE_SYNTAX_ERROR") {
			t.Errorf("%s, from %s by %s\nthe policy: %.200s\nDelta: %s", format, c.before, c.clause, refusal, o.Error)
		}
	}
}

// confirmDeltaLimits shows that Delta needs the detours which the registry's statements take.
func (s *session) confirmDeltaLimits(t *testing.T) {
	s.mustRun(t, "CREATE TABLE limits (id INT, s STRUCT<x: INT NOT NULL>) USING delta")
	s.mustFail(t, "ALTER TABLE limits ADD COLUMNS (n STRUCT<x: INT NOT NULL>)", "NOT NULL")
	s.mustFail(t, "ALTER TABLE limits ADD COLUMNS (at TIMESTAMP_NTZ)", "timestampNtz")
	s.mustFail(t, "INSERT INTO limits VALUES (1, NULL)", "NOT NULL")
}
