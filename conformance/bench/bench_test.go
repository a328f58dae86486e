package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const beTheCommand = "BENCH_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beTheCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// TestEveryRowGetsRightAnswers runs the command at a tiny size. It checks no figure.
func TestEveryRowGetsRightAnswers(t *testing.T) {
	tiny := []string{"-subjects", "4", "-history", "3", "-rounds", "2", "-time", "1ms"}
	for _, test := range []struct {
		args []string
		rows int
	}{
		{[]string{"-bin", harness.Binary(t)}, 4 * 14},
		{[]string{"-bin", harness.Binary(t), "-scale", "-large", "8"}, 8},
		{[]string{"-bin", harness.Binary(t), "-usage"}, 4},
		{[]string{"-url", harness.Start(t).URL, "-rows", "By id$"}, 1},
	} {
		bench := exec.CommandContext(t.Context(), os.Args[0], append(test.args, tiny...)...)
		bench.Env = append(os.Environ(), beTheCommand+"=1")
		output, err := bench.CombinedOutput()
		if rows := strings.Count(string(output), " |\n") - 1; err != nil || rows != test.rows {
			t.Errorf("%v: %v, %d rows, want %d:\n%s", test.args, err, rows, test.rows, output)
		}
	}
}

func TestSchemasHaveOneToTwoKilobytes(t *testing.T) {
	for _, f := range []format{avro, protobuf, jsonSchema} {
		if first, last := len(f.text(0, 11, 1)), len(f.text(99999, 20, 1e9)); first < 1000 || last > 2000 {
			t.Errorf("%s runs from %d to %d bytes", f.name, first, last)
		}
	}
}
