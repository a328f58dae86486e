package render

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\r\n::error::x\u202e%0A,errorType:'X'"
	remark := check.Remark{File: hostile, Line: 1, Column: 2, Message: hostile, Advice: hostile, Example: &check.Example{Type: hostile, Rejection: hostile}}
	report := check.Report{
		Findings: []check.Finding{{ErrorType: hostile, Breaks: hostile, Remark: remark}}, Warnings: []check.Warning{{ID: hostile, Remark: remark}},
		Fix: &check.Fix{Description: hostile, Schema: hostile + "!"}, Notes: []string{hostile},
		Alternatives: []check.Fix{{Description: hostile, Safety: hostile, Schema: hostile + "?"}}, Remedy: hostile,
	}
	text, annotations := Text(report, hostile, false), GitHub(report, hostile)
	for _, rendered := range []string{text, annotations} {
		if strings.ContainsFunc(rendered, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Errorf("a control character is left in %q", rendered)
		}
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Errorf("a runner would obey %q", line)
		}
	}
	if strings.Count(annotations, "\n") != 3 || !strings.HasPrefix(annotations, `::error file=\x1b[2J\r\n%3A%3Aerror%3A%3Ax\u202e%250A%2CerrorType%3A'X',line=1,`) {
		t.Errorf("the annotations are %s", annotations)
	}
}

func TestDiff(t *testing.T) {
	want := []DiffLine{{0, 1, "a"}, {Added, 2, "new"}, {0, 2, "b"}, {Mark: Gap}, {0, 6, "f"}, {Removed, 7, "g"}, {Added, 8, "G"}}
	if got := Diff("a\r\nb\r\nc\r\nd\r\ne\r\nf\r\ng", "a\nnew\nb\nc\nd\ne\nf\nG\n"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	padding := strings.Repeat("é", 5000)
	for _, line := range Diff(padding+"<old>"+padding, padding+"<new>"+padding) {
		if !strings.Contains(line.Text, ">") || len([]rune(line.Text)) > maxLine+2 {
			t.Errorf("a long line is cut to %q", line.Text)
		}
	}
}
