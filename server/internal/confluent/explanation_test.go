package confluent

import (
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
	}
	short := strings.Join(explanationEntries(report), ", ")
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if !strings.Contains(short, "{fix:") || strings.Contains(short, "errorType") || strings.ContainsFunc(short, isControl) {
		t.Errorf("the short form is %q", short)
	}
}
