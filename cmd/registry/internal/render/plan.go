package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// PlanPage is a plan as it is shown to people. No line of any form starts with a
// user's text, since CI runners take some lines of a log for commands.
type PlanPage struct {
	plan.Plan
	// Sources has the text of each subject's file, by the subject's name.
	Sources map[string]string
	// Applied is set if the plan has been carried out.
	Applied bool
}

// NewPlanPage joins a plan with the manifest that it was made for. The registry has seen
// only texts, so the paths of the files are filled in here.
func NewPlanPage(p plan.Plan, loaded manifest.Loaded) PlanPage {
	page := PlanPage{Plan: p, Sources: map[string]string{}}
	for _, s := range loaded.Subjects {
		page.Sources[s.Name] = s.Text
	}
	for i := range page.Subjects {
		s := &page.Subjects[i]
		s.File = loaded.Files[s.Name]
		if s.Report != nil {
			s.Report.Locate(s.File)
		}
	}
	return page
}

const (
	// maxListed is the most subjects that a plan may have for the unchanged ones to be listed.
	maxListed = 20
	// maxCommentBytes is a little under GitHub's limit for a comment, and maxBlockBytes is
	// the share of it that one subject may take.
	maxCommentBytes = 60_000
	maxBlockBytes   = 15_000
)

// actions says how each action is shown, in the order of a summary.
var actions = []struct {
	action plan.Action
	sign   string
	label  string
	// plural is the label's ending after a count above 1.
	plural string
}{
	{action: plan.Refused, sign: "!", label: "refused"},
	{action: plan.Blocked, sign: "!", label: "blocked"},
	{action: plan.NewVersion, sign: "+", label: "new version", plural: "s"},
	{action: plan.SettingChanged, sign: "~", label: "setting changed"},
	{action: plan.Delete, sign: "-", label: "deletion", plural: "s"},
	{action: plan.Drifted, sign: "?", label: "drifted"},
	{action: plan.Unchanged, sign: "=", label: "unchanged"},
}

// Summary is the plan in one line.
func (p PlanPage) Summary() string {
	counts := map[plan.Action]int{}
	drifted, breaks := 0, 0
	for _, s := range p.Subjects {
		counts[s.Action]++
		if s.Accepted != "" {
			breaks++
		}
		if len(s.Drift) > 0 {
			drifted++
		}
	}
	var parts []string
	for _, a := range actions {
		if n := counts[a.action]; n == 1 {
			parts = append(parts, "1 "+a.label)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", a.label, a.plural))
		}
	}
	counted := cmp.Or(strings.Join(parts, ", "), "no subjects")
	if breaks > 0 {
		counted += "; " + phrase.Count(breaks, "deliberate break")
	}
	if drifted > counts[plan.Drifted] {
		counted += fmt.Sprintf("; drift in %d of them", drifted)
	}
	switch {
	case !p.Changed:
		return "No changes: " + counted + "."
	case p.Applied:
		return fmt.Sprintf("Applied as revision %d: %s.", p.Revision, counted)
	default:
		return "Plan: " + counted + "."
	}
}

// Text is the plan for a terminal. It lists unchanged subjects while they are few.
func (p PlanPage) Text(colour bool) string {
	var out strings.Builder
	for _, s := range p.Subjects {
		if s.Action != plan.Unchanged || len(p.Subjects) <= maxListed {
			out.WriteString(p.subject(s, colour))
		}
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	return out.String() + p.Summary() + "\n"
}

// subject is the block of lines about one subject.
func (p PlanPage) subject(s plan.PlannedSubject, colour bool) string {
	text := terminal.Line(heading(s)) + "\n"
	for _, line := range details(s) {
		text += "    " + terminal.Line(line) + "\n"
	}
	if s.Report != nil {
		report := Text(*s.Report, p.Sources[s.Name], colour)
		for line := range strings.Lines(strings.TrimRight(report, "\n")) {
			text += strings.TrimRight("    "+line, " \n") + "\n"
		}
	}
	for _, line := range acceptEntry(s) {
		text += "    " + terminal.Line(line) + "\n"
	}
	return text
}

// acceptEntry is what to paste into the manifest to let a refused schema pass. It has the indent
// of an entry's keys. The reason is left empty, so that the manifest is invalid until it has one.
func acceptEntry(s plan.PlannedSubject) []string {
	if s.Digest == "" {
		return nil
	}
	return []string{
		"# To break on purpose, add this to the subject's entry, with a reason:",
		"accept:",
		"  digest: " + s.Digest,
		`  reason: ""`,
	}
}

// heading is the first line about a subject: its name and what happens to it.
func heading(s plan.PlannedSubject) string {
	var text string
	for _, a := range actions {
		if a.action == s.Action {
			text = fmt.Sprintf("%s %s: %s", a.sign, s.Name, a.label)
		}
	}
	switch {
	case s.Action == plan.NewVersion && s.ID != nil:
		return fmt.Sprintf("%s %d (id %d)", text, s.Version, *s.ID)
	case s.Action == plan.NewVersion:
		return fmt.Sprint(text, " ", s.Version)
	default:
		return text
	}
}

// details lists the lines under a subject's heading, except for its report.
func details(s plan.PlannedSubject) []string {
	var lines []string
	for _, setting := range s.Settings {
		lines = append(lines, fmt.Sprintf("~ %s: %s -> %s", setting.Name, cmp.Or(setting.Before, "unset"), setting.After))
	}
	for _, d := range s.Differences {
		lines = append(lines, diff.Line(d))
	}
	hasPredecessor := s.Action == plan.NewVersion && s.Version > 1
	if hasPredecessor && len(s.Differences) == 0 && len(s.Drift) == 0 {
		lines = append(lines, "~ no field differs from the latest version")
	}
	if len(s.Affects) > 0 {
		lines = append(lines, "affects: "+strings.Join(s.Affects, ", "))
	}
	if len(s.LeftBehind) > 0 {
		lines = append(lines, "still on the previous version: "+strings.Join(s.LeftBehind, ", "))
	}
	for _, d := range s.Drift {
		lines = append(lines, "drift: "+d.String())
	}
	if s.Accepted != "" {
		lines = append(lines, "a deliberate break: "+s.Accepted)
	}
	if s.Reason != "" {
		lines = append(lines, "reason: "+s.Reason)
	}
	if s.Line > 0 && s.File != "" {
		lines = append(lines, fmt.Sprintf("at %s:%d", s.File, s.Line))
	}
	for _, note := range s.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

// Markdown is the plan for a comment on a pull request, the refusals first, cut
// to what GitHub takes. Users' text stands only inside fenced blocks.
func (p PlanPage) Markdown() string {
	out := "### Schemas\n\n**" + p.Summary() + "**\n"
	omitted := 0
	for _, a := range actions {
		for _, s := range p.Subjects {
			if s.Action != a.action || s.Action == plan.Unchanged {
				continue
			}
			text := p.subject(s, false)
			if len(text) > maxBlockBytes {
				text = strings.ToValidUTF8(text[:maxBlockBytes], "") + "…\n"
			}
			if block := fenced(text); len(out)+len(block) <= maxCommentBytes {
				out += "\n" + block
			} else {
				omitted++
			}
		}
	}
	if omitted > 0 {
		out += fmt.Sprintf("\n%d more do not fit here; `registry plan` prints them.\n", omitted)
	}
	return out
}

// fenced puts a text into a code block, with a fence too long for the text to close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "diff\n" + text + fence + "\n"
}

// GitHub is the plan as annotations for GitHub Actions, then its summary.
func (p PlanPage) GitHub() string {
	var out strings.Builder
	for _, s := range p.Subjects {
		severity := "notice"
		switch {
		case s.Action == plan.Unchanged:
			continue
		case s.Action == plan.Refused:
			severity = "error"
		case s.Action == plan.Blocked || s.Action == plan.Delete || len(s.Drift) > 0 || s.Accepted != "":
			severity = "warning"
		}
		at := check.Remark{File: s.File, Line: s.Line}
		lines := slices.Concat([]string{heading(s)}, details(s), acceptEntry(s))
		out.WriteString(Annotation(severity, s.Name, at, lines...))
		if s.Report != nil {
			out.WriteString(GitHub(*s.Report, p.Sources[s.Name]))
		}
	}
	return out.String() + p.Summary() + "\n"
}
