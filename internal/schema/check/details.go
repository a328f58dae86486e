package check

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// Detail is a labelled line under a finding or a warning. Every rendering of a
// report shows the same ones.
type Detail struct{ Label, Text string }

// String is the label and the text.
func (d Detail) String() string { return d.Label + ": " + d.Text }

// Details shows a finding's example, or says why it has none. It adds the rule's
// general advice only if the report has no fix, which would be more precise.
func (f Finding) Details(fix *Fix) []Detail {
	var details []Detail
	switch {
	case f.Example != nil || f.Breaks == "":
		// Only the format's findings have Breaks, and only they are expected to have an example.
		details = f.Example.details()
	case f.Precaution:
		details = []Detail{{Label: "example", Text: "none; here the rule is only a precaution"}}
	default:
		details = []Detail{{Label: "example", Text: "none was found that a codec confirms"}}
	}
	if fix != nil {
		return details
	}
	return withAdvice(details, f.Advice)
}

// Details shows a warning's example and advice.
func (w Warning) Details() []Detail { return withAdvice(w.Example.details(), w.Advice) }

// safetyTexts says what each kind of fix means for whoever applies it.
var safetyTexts = map[compat.Safety]string{
	compat.SafeFix:   "safe; it invents no value and loses nothing that you wrote",
	compat.GuessFix:  "guess; it passes, but may not be what you meant",
	compat.RevertFix: "revert; it undoes a part of your change",
}

// Details says which kind of fix this is.
func (f Fix) Details() []Detail {
	if text, known := safetyTexts[f.Safety]; known {
		return []Detail{{Label: "safety", Text: text}}
	}
	return nil
}

func (e *Example) details() []Detail {
	if e == nil {
		return nil
	}
	details := []Detail{{Label: "example", Text: strings.TrimSpace(e.Type + " " + string(e.JSON))}}
	if len(e.Seen) > 0 {
		details = append(details, Detail{Label: "read as", Text: string(e.Seen)})
	}
	if e.Rejection != "" {
		details = append(details, Detail{Label: "rejected", Text: e.Rejection})
	}
	return details
}

func withAdvice(details []Detail, advice string) []Detail {
	if advice == "" {
		return details
	}
	return append(details, Detail{Label: "advice", Text: advice})
}

// Summary is a report in one line, such as "incompatible (BACKWARD): 2 findings".
func (r Report) Summary() string {
	if r.Existing != 0 {
		return fmt.Sprintf("compatible: already registered as version %d", r.Existing)
	}
	summary := "compatible"
	if !r.Compatible {
		summary = "incompatible"
	}
	if r.Accepted {
		summary += ", but accepted"
	}
	if r.Level != "" {
		summary += " (" + string(r.Level) + ")"
	}
	var counts []string
	if len(r.Findings) > 0 {
		counts = append(counts, phrase.Count(len(r.Findings), "finding"))
	}
	if len(r.Warnings) > 0 {
		counts = append(counts, phrase.Count(len(r.Warnings), "warning"))
	}
	if len(counts) == 0 {
		return summary
	}
	return summary + ": " + strings.Join(counts, ", ")
}
