//go:build lakehouse

package lakehouse

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// outcome is what Spark made of a statement.
type outcome struct {
	Error string
	// Rows has the first value of each row of a query.
	Rows []string
	// Columns answers "COLUMNS OF table". Statements.java adds that to Spark's SQL, and "ILLEGAL STEPS OF table".
	Columns []column
}

// session is a running Spark. All tests share one, since starting it costs more than most of them.
type session struct {
	// catalog is the URL of Iceberg's REST catalog, which runs in the same process. Spark knows it as "rest".
	catalog string

	statements *json.Encoder
	outcomes   *json.Decoder
	logFile    string
}

func startSpark(t *testing.T) *session {
	spark := program{jdk: defaultJDK(t), jars: "spark", source: "Statements.java", class: "Statements"}
	java := spark.command(t)
	s := &session{logFile: filepath.Join(java.Dir, "spark.log")}
	log, err := os.Create(s.logFile)
	must(t, err)
	defer log.Close()
	java.Stderr = log
	input, err := java.StdinPipe()
	must(t, err)
	output, err := java.StdoutPipe()
	must(t, err)
	must(t, java.Start())
	t.Cleanup(func() {
		_ = java.Wait() // The end of the test's context has killed it.
		logProcessorTime(t, spark, java)
	})

	s.statements = json.NewEncoder(input)
	s.outcomes = json.NewDecoder(output)
	s.failIfEnded(t, s.outcomes.Decode(&s.catalog))
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *session) failIfEnded(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		log, _ := os.ReadFile(s.logFile)
		t.Fatalf("Spark has ended: %v\n%s", err, log)
	}
}

func (s *session) run(t *testing.T, statement string) outcome {
	t.Helper()
	var o outcome
	s.failIfEnded(t, s.statements.Encode(statement))
	s.failIfEnded(t, s.outcomes.Decode(&o))
	return o
}

// mustRun runs statements that have to succeed.
func (s *session) mustRun(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if o := s.run(t, statement); o.Error != "" {
			t.Errorf("%s\n%s", statement, o.Error)
		}
	}
}

// mustFail runs a statement that has to fail, for a reason that contains some text.
func (s *session) mustFail(t *testing.T, statement, reason string) {
	t.Helper()
	if o := s.run(t, statement); !strings.Contains(o.Error, reason) {
		t.Errorf("%s\ngives the error %q, want one with %q", statement, o.Error, reason)
	}
}

// mustSelect checks some columns of all rows of a table. A row is written as JSON, without its nulls.
func (s *session) mustSelect(t *testing.T, columns, name string, want ...string) {
	t.Helper()
	o := s.run(t, "SELECT to_json(struct("+columns+")) FROM "+name)
	slices.Sort(o.Rows)
	if !slices.Equal(o.Rows, want) {
		t.Errorf("%s: %s\n got %s\nwant %s", name, o.Error, o.Rows, want)
	}
}
