package render

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

func TestAPlansTextStaysText(t *testing.T) {
	const hostile = "x\n::error::\x1b[2J\n```\n<img>"
	page := PlanPage{Plan: plan.Plan{Changed: true, Subjects: []plan.PlannedSubject{{
		Name: hostile, File: hostile, Action: plan.Refused, Reason: hostile, Affects: []string{hostile}, Drift: []plan.Drift{{Change: history.Change{Actor: hostile}}},
	}}}}
	for _, text := range []string{page.Text(false), page.Markdown(), page.GitHub()} {
		if strings.Contains(text, "\n::error::") || strings.Contains(text, "\x1b") || strings.Contains(text, "\n```\n") {
			t.Errorf("not escaped:\n%s", text)
		}
	}
}
