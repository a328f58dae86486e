package conformance_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/recorded"
)

// TestRefusals measures how many of the recorded refusals come with an example
// and a fix, and has Python's codecs confirm the examples. Run it with -v for
// the figures.
func TestRefusals(t *testing.T) {
	t.Parallel()
	for format, examples := range map[string]int{"avro": 95, "json": 80, "protobuf": 85} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			all := recorded.Explain(t, harness.Start(t).URL, "formats/"+format+"-pairs.jsonl")
			checkShares(t, having(all, func(e explained) bool { return e.Refused }), examples)
			t.Run("python", func(t *testing.T) { confirm(t, all) })
		})
	}
}

type explained = recorded.Explained

func having(all []explained, has func(explained) bool) []explained {
	return slices.DeleteFunc(slices.Clone(all), func(e explained) bool { return !has(e) })
}

func onlyOf(e explained, errorTypes ...string) bool {
	return len(e.ErrorTypes) > 0 && !slices.ContainsFunc(e.ErrorTypes, func(t string) bool { return !slices.Contains(errorTypes, t) })
}

func checkShares(t *testing.T, refused []explained, leastExamples int) {
	share := func(what string, among []explained, least int, has func(explained) bool) {
		t.Helper()
		n := len(having(among, has))
		line := fmt.Sprintf("%-34s %4d of %4d  %5.1f%%", what, n, len(among), 100*float64(n)/float64(len(among)))
		if len(among) > 0 && 100*n >= least*len(among) {
			t.Log(line)
			return
		}
		t.Errorf("%s, want %d%%", line, least)
		for _, e := range having(among, func(e explained) bool { return !has(e) }) {
			t.Log("missed:", e.Name, e.ErrorTypes)
		}
	}
	// A package's name and an unused message are in no record.
	showable := having(refused, func(e explained) bool { return !onlyOf(e, "PACKAGE_CHANGED", "MESSAGE_REMOVED") })
	share("example", showable, leastExamples, func(e explained) bool {
		return slices.ContainsFunc(e.Report.Findings, func(f recorded.Remark) bool { return f.Example != nil })
	})
	share("fix that keeps an unrelated edit", refused, 90, func(e explained) bool { return e.Fixed })
	share("  without reverting", refused, 0, func(e explained) bool { return e.Fixed && !e.Reverted && !e.Undone })
	share("  reverting a part", refused, 0, func(e explained) bool { return e.Fixed && e.Reverted && !e.Undone })
	share("  pure revert", refused, 0, func(e explained) bool { return e.Fixed && e.Undone })
	share("room only for a layout edit", refused, 0, func(e explained) bool { return e.LayoutOnly })
	if len(refused) > 0 && refused[0].Type == "AVRO" {
		everyday := having(refused, func(e explained) bool {
			// Several error types mean a new type in place of the old, and a fix cannot edit an import.
			return e.Backward && len(e.ErrorTypes) == 1 && e.Reader.Imports == nil && onlyOf(e, "READER_FIELD_MISSING_DEFAULT_VALUE", "NAME_MISMATCH", "MISSING_ENUM_SYMBOLS")
		})
		share("new field, name, symbol: no revert", everyday, 100, func(e explained) bool { return e.Fixed && !e.Reverted && !e.Undone })
	}
}

// confirm hands every example, of findings and of warnings, to testdata/confirm.py.
func confirm(t *testing.T, all []explained) {
	python := harness.Python(t, "fastavro", "jsonschema", "google")
	type claim struct {
		Name, Type, Rule string
		Warning          bool
		Writer, Reader   recorded.Text
		Example          json.RawMessage
	}
	var claims bytes.Buffer
	for _, e := range all {
		for _, r := range slices.Concat(e.Report.Findings, e.Report.Warnings) {
			if r.Example == nil {
				continue
			}
			if err := json.NewEncoder(&claims).Encode(claim{e.Name, e.Type, r.ErrorType + r.ID, r.ID != "", e.Writer, e.Reader, r.Example}); err != nil {
				t.Fatal(err)
			}
		}
	}
	script := exec.CommandContext(t.Context(), python, "testdata/confirm.py", harness.Tool(t, "protoc"), t.TempDir())
	script.Stdin = &claims
	output, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("%s", bytes.TrimSpace(output))
}
