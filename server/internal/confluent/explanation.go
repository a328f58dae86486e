package confluent

import (
	"context"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// An explanation is made for every refused request, so its bounds are tight.
const (
	explanationSteps    = 1_000_000
	explanationTime     = 2 * time.Second
	explainedFindings   = 3
	maxExplanationEntry = 600
)

// explain says in a few one-line entries what a refused schema would break and
// how to fix it. They follow Confluent's entries into a producer's log. A
// compatible verdict has none.
func explain(ctx context.Context, v *check.Verdict) []string {
	ctx, cancel := context.WithTimeout(ctx, explanationTime)
	defer cancel()
	return explanationEntries(v.Refusals(ctx, check.Options{Steps: explanationSteps}))
}

// explanationEntries is the short form of a report.
func explanationEntries(report check.Report) []string {
	var entries []string
	for _, finding := range report.Findings[:min(len(report.Findings), explainedFindings)] {
		// An objection breaks nothing, and its message is among Confluent's entries already.
		if finding.Breaks != "" {
			cause := phrase.Clip(finding.Message, maxExplanationEntry*3/4) + " " + finding.Breaks
			entries = append(entries, explanationEntry("cause", cause))
		}
		for _, detail := range finding.Details(report.Fix) {
			entries = append(entries, explanationEntry(detail.Label, detail.Text))
		}
	}
	if report.Fix != nil {
		entries = append(entries, explanationEntry("fix", report.Fix.Description))
	}
	return entries
}

// explanationEntry is one line that no tool can mistake for one of Confluent's entries.
func explanationEntry(label, text string) string {
	line := terminal.Line(phrase.Clip(text, maxExplanationEntry))
	return fmt.Sprintf("{%s: '%s'}", label, escapeErrorType(line))
}
