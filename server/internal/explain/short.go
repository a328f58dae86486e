// Package explain words what we add to the messages of Confluent's errors.
package explain

import (
	"context"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// The short form is made for every refused request, so its bounds are tight.
const (
	shortSteps    = 1_000_000
	shortTime     = 2 * time.Second
	shortFindings = 3
	shortText     = 600
)

// Short explains a refusal in a few one-line entries, to follow Confluent's in
// a producer's log. A compatible verdict has none.
func Short(ctx context.Context, v *check.Verdict) []string {
	ctx, cancel := context.WithTimeout(ctx, shortTime)
	defer cancel()
	return Entries(v.Refusals(ctx, check.Options{Steps: shortSteps}))
}

// Entries is the short form of a report. No tool can mistake one of its entries
// for one of Confluent's.
func Entries(report check.Report) []string {
	var entries []string
	add := func(label, text string) {
		entries = append(entries, fmt.Sprintf("{%s: '%s'}", label, registry.Untokenized(terminal.Line(phrase.Clip(text, shortText)))))
	}
	for _, f := range report.Findings[:min(len(report.Findings), shortFindings)] {
		if f.Breaks != "" { // An objection's message is among Confluent's entries.
			add("cause", phrase.Clip(f.Message, shortText*3/4)+" "+f.Breaks)
		}
		for _, d := range f.Details(report.Fix) {
			add(d.Label, d.Text)
		}
	}
	if report.Fix != nil {
		add("fix", report.Fix.Description)
	}
	return entries
}
