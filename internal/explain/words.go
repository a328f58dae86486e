package explain

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/internal/wire"
)

// detail is a labelled line under a remark. All renderers tell the same ones.
type detail struct{ label, text string }

func (d detail) String() string { return d.label + ": " + d.text }

// evidence is a finding's example, or why it has none.
func evidence(f wire.Finding) []detail {
	switch {
	case f.Example != nil || f.Breaks == "":
		return shown(f.Example)
	case f.Precaution:
		return []detail{{"example", "none; here the rule is only a precaution"}}
	default:
		return []detail{{"example", "none was found that a codec confirms"}}
	}
}

func shown(e *wire.Example) []detail {
	if e == nil {
		return nil
	}
	details := []detail{{"example", strings.TrimSpace(e.Type + " " + string(e.JSON))}}
	if len(e.Seen) > 0 {
		details = append(details, detail{"read as", string(e.Seen)})
	}
	if e.Rejection != "" {
		details = append(details, detail{"rejected", e.Rejection})
	}
	return details
}

// findingDetails gives general advice only where there is no fix to speak for itself.
func findingDetails(f wire.Finding, fix *wire.Fix) []detail {
	if fix != nil {
		return evidence(f)
	}
	return advised(evidence(f), f.Advice)
}

func warningDetails(w wire.Warning) []detail { return advised(shown(w.Example), w.Advice) }

func advised(details []detail, advice string) []detail {
	if advice == "" {
		return details
	}
	return append(details, detail{"advice", advice})
}

// Summary is a report in one line, such as "incompatible (BACKWARD): 2 findings".
func Summary(r wire.Report) string {
	if r.Existing != 0 {
		return fmt.Sprintf("compatible: already registered as version %d", r.Existing)
	}
	summary := "compatible"
	if !r.Compatible {
		summary = "incompatible"
	}
	if r.Level != "" {
		summary += " (" + string(r.Level) + ")"
	}
	var counts []string
	if len(r.Findings) > 0 {
		counts = append(counts, counted(len(r.Findings), "finding"))
	}
	if len(r.Warnings) > 0 {
		counts = append(counts, counted(len(r.Warnings), "warning"))
	}
	return strings.TrimSuffix(summary+": "+strings.Join(counts, ", "), ": ")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// clip cuts a text to some characters.
func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}
