package explain

import (
	"context"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/terminal"
	"github.com/schemaregistry/schema-registry/internal/wire"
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
func Short(ctx context.Context, v *registry.Verdict) []string {
	ctx, cancel := context.WithTimeout(ctx, shortTime)
	defer cancel()
	r := newReporter(v.Case(), Options{Steps: shortSteps})
	r.refusals(ctx, v.Findings, v.Objections)
	return Entries(r.report)
}

// Entries is the short form of a report. No tool can mistake one of its entries
// for one of Confluent's.
func Entries(report wire.Report) []string {
	var entries []string
	add := func(label, text string) {
		entries = append(entries, fmt.Sprintf("{%s: '%s'}", label, registry.Untokenized(terminal.Line(clip(text, shortText)))))
	}
	for _, f := range report.Findings[:min(len(report.Findings), shortFindings)] {
		if f.Breaks != "" { // An objection's message is among Confluent's entries.
			add("cause", clip(f.Message, shortText*3/4)+" "+f.Breaks)
		}
		for _, d := range findingDetails(f, report.Fix) {
			add(d.label, d.text)
		}
	}
	if report.Fix != nil {
		add("fix", report.Fix.Description)
	}
	return entries
}
