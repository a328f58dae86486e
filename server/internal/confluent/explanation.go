package confluent

import (
	"context"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// An explanation is made for every new refusal, so its bounds are tight.
const (
	explanationSteps    = 1_000_000
	explanationTime     = 2 * time.Second
	explainedFindings   = 3
	maxExplanationEntry = 600
)

// tooBusyToExplain stands in for an explanation that was left out.
const tooBusyToExplain = "The registry is too busy to explain this now. Send the request again later to learn more."

// explain finds out what a refused schema would break and how to fix it, and also gives
// that as entries for a message. If the registry is busy, the only entry says so.
func explain(r *transport.Request, v *check.Verdict) (report check.Report, entries []string) {
	if v.Compatible() {
		return report, nil
	}
	entries = []string{explanationEntry("note", tooBusyToExplain)}
	r.UnlessBusy(explanationTime, func(ctx context.Context) {
		report = v.Refusals(ctx, check.Options{Steps: explanationSteps})
		report.Findings = report.Findings[:min(len(report.Findings), explainedFindings)]
		entries = explanationEntries(report)
	})
	return report, entries
}

// causes lists the messages of a report's findings.
func causes(report check.Report) []string {
	var messages []string
	for _, finding := range report.Findings {
		messages = append(messages, phrase.Clip(finding.Message, maxExplanationEntry))
	}
	return messages
}

// waysOut gives a line for a report's remedy and one for its fix, where it has them.
func waysOut(report check.Report) []string {
	var lines []string
	if report.Remedy != "" {
		lines = append(lines, "remedy: "+report.Remedy)
	}
	if fix := report.Fix; fix != nil {
		lines = append(lines, fmt.Sprintf("fix (%s): %s", fix.Safety, phrase.Clip(fix.Description, maxExplanationEntry)))
	}
	return lines
}

// explanationEntries is a report in a few one-line entries, which follow Confluent's
// into a producer's log. A compatible verdict has none.
func explanationEntries(report check.Report) []string {
	var entries []string
	for _, finding := range report.Findings {
		// An objection breaks nothing, and its message is among Confluent's entries already.
		if finding.Breaks != "" {
			cause := phrase.Clip(finding.Message, maxExplanationEntry*3/4) + " " + finding.Breaks
			entries = append(entries, explanationEntry("cause", cause))
		}
		for _, detail := range finding.Details(report.Fix) {
			entries = append(entries, explanationEntry(detail.Label, detail.Text))
		}
	}
	if report.Remedy != "" {
		entries = append(entries, explanationEntry("remedy", report.Remedy))
	}
	if report.Fix != nil {
		entries = append(entries, explanationEntry("fix", report.Fix.Description), explanationEntry("safety", string(report.Fix.Safety)))
	}
	return entries
}

func explanationEntry(label, text string) string {
	return fmt.Sprintf("{%s: '%s'}", label, oneLine(text))
}

// oneLine makes a text one short line that no tool can mistake for one of Confluent's entries.
func oneLine(text string) string {
	return escapeErrorType(terminal.Line(phrase.Clip(text, maxExplanationEntry)))
}
