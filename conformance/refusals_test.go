//go:build exhaustive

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

// minimums holds the lowest acceptable percentages for one format's refusals. They
// are a little below the figures in docs/refusals.md.
type minimums struct {
	example  int // has a proven example
	safeFix  int // has a safe fix that keeps an unrelated edit
	wayOut   int // has a fix of any kind that keeps that edit, or a setting as its remedy
	realEdit int // was given an unrelated edit to more than its white space
}

// TestRefusals checks how many of the recorded refusals come with an example
// and a safe fix, and has Python's codecs confirm the examples. Run it with -v for
// the figures.
func TestRefusals(t *testing.T) {
	t.Parallel()
	formats := map[string]minimums{
		"avro":     {example: 95, safeFix: 8, wayOut: 95, realEdit: 90},
		"json":     {example: 80, safeFix: 2, wayOut: 90, realEdit: 90},
		"protobuf": {example: 85, safeFix: 23, wayOut: 95, realEdit: 90},
	}
	for format, want := range formats {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			all := recorded.Explain(t, harness.Start(t).URL, "formats/"+format+"-pairs.jsonl")
			refused := having(all, func(e explained) bool { return e.Refused })

			checkShare(t, "example", having(refused, canHaveExample), want.example, hasExample)
			checkShare(t, "safe fix", refused, want.safeFix, hasSafeFix)
			checkShare(t, "any fix, or a remedy", refused, want.wayOut, hasWayOut)
			checkShare(t, "unrelated edit beyond white space", refused, want.realEdit, hasRealEdit)
			if format == "avro" {
				everyday := having(refused, isEverydayAvroChange)
				// One pair has to revert: no alias can name a type without a namespace.
				checkShare(t, "new field, name, symbol: no revert", everyday, 97, hasFixThatOnlyAdapts)
			}
			t.Run("python", func(t *testing.T) { confirm(t, all) })
		})
	}
}

type explained = recorded.Explained

func having(all []explained, has func(explained) bool) []explained {
	return slices.DeleteFunc(slices.Clone(all), func(e explained) bool { return !has(e) })
}

// onlyOf reports whether a refusal has error types, and none but the given ones.
func onlyOf(e explained, errorTypes ...string) bool {
	for _, errorType := range e.ErrorTypes {
		if !slices.Contains(errorTypes, errorType) {
			return false
		}
	}
	return len(e.ErrorTypes) > 0
}

// canHaveExample leaves out a renamed package and a removed message, which no record shows.
func canHaveExample(e explained) bool { return !onlyOf(e, "PACKAGE_CHANGED", "MESSAGE_REMOVED") }

func hasExample(e explained) bool {
	return slices.ContainsFunc(e.Report.Findings, func(f recorded.Remark) bool { return f.Example != nil })
}

func hasSafeFix(e explained) bool { return e.Fixed && e.Safety == "safe" }

func hasWayOut(e explained) bool { return e.Fixed || e.Report.Remedy != "" }

func hasFixThatOnlyAdapts(e explained) bool { return e.Fixed && e.Safety != "revert" }

// hasRealEdit guards the measure of fixes: keeping white space proves little.
func hasRealEdit(e explained) bool { return !e.LayoutOnly }

// isEverydayAvroChange selects an added field, a rename or a removed symbol under
// BACKWARD. It leaves out refusals with several error types, where a type was
// replaced as a whole, and schemas with references, which a fix cannot edit.
func isEverydayAvroChange(e explained) bool {
	simple := e.Backward && len(e.ErrorTypes) == 1 && e.Reader.Imports == nil
	return simple && onlyOf(e, "READER_FIELD_MISSING_DEFAULT_VALUE", "NAME_MISMATCH", "MISSING_ENUM_SYMBOLS")
}

// checkShare fails the test unless there are refusals and at least minPercent of them have a property.
func checkShare(t *testing.T, what string, among []explained, minPercent int, has func(explained) bool) {
	t.Helper()
	n := len(having(among, has))
	line := fmt.Sprintf("%-34s %4d of %4d  %5.1f%%", what, n, len(among), 100*float64(n)/float64(len(among)))
	if len(among) > 0 && 100*n >= minPercent*len(among) {
		t.Log(line)
		return
	}
	t.Errorf("%s, want %d%%", line, minPercent)
	for _, e := range among {
		if !has(e) {
			t.Log("missed:", e.Name, e.ErrorTypes)
		}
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
			c := claim{
				Name:    e.Name,
				Type:    e.Type,
				Rule:    r.ErrorType + r.ID, // A finding has the first, and a warning the second.
				Warning: r.ID != "",
				Writer:  e.Writer,
				Reader:  e.Reader,
				Example: r.Example,
			}
			// This warning has the new schema read the old one's records, whatever the level.
			if r.ID == "produced-version-unreadable" && !e.Backward {
				c.Writer, c.Reader = e.Reader, e.Writer
			}
			if err := json.NewEncoder(&claims).Encode(c); err != nil {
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
