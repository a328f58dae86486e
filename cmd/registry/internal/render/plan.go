package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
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

// The actions in the order of a summary, each with its sign and its words.
var actions = []struct {
	action        plan.Action
	sign          string
	words, plural string
}{
	{plan.Refused, "!", "refused", ""},
	{plan.Blocked, "!", "blocked", ""},
	{plan.NewVersion, "+", "new version", "s"},
	{plan.SettingChanged, "~", "setting changed", ""},
	{plan.Delete, "-", "deletion", "s"},
	{plan.Drifted, "?", "drifted", ""},
	{plan.Unchanged, "=", "unchanged", ""},
}

// Summary is the plan in one line.
func (p PlanPage) Summary() string {
	counts, drifted := map[plan.Action]int{}, 0
	for _, s := range p.Subjects {
		if counts[s.Action]++; len(s.Drift) > 0 {
			drifted++
		}
	}
	var parts []string
	for _, a := range actions {
		if n := counts[a.action]; n == 1 {
			parts = append(parts, "1 "+a.words)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", a.words, a.plural))
		}
	}
	counted := cmp.Or(strings.Join(parts, ", "), "no subjects")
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
	const mostUnchanged = 20
	var out strings.Builder
	for _, s := range p.Subjects {
		if s.Action != plan.Unchanged || len(p.Subjects) <= mostUnchanged {
			out.WriteString(p.subject(s, colour))
		}
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	return out.String() + p.Summary() + "\n"
}

func (p PlanPage) subject(s plan.PlannedSubject, colour bool) string {
	text := terminal.Line(heading(s)) + "\n"
	for _, line := range details(s) {
		text += "    " + terminal.Line(line) + "\n"
	}
	if s.Report != nil {
		for line := range strings.Lines(strings.TrimRight(Text(*s.Report, p.Sources[s.Name], colour), "\n")) {
			text += strings.TrimRight("    "+line, " \n") + "\n"
		}
	}
	return text
}

func heading(s plan.PlannedSubject) string {
	var text string
	for _, a := range actions {
		if a.action == s.Action {
			text = fmt.Sprintf("%s %s: %s", a.sign, s.Name, a.words)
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

// details is all about a subject but its report.
func details(s plan.PlannedSubject) []string {
	var lines []string
	for _, setting := range s.Settings {
		lines = append(lines, fmt.Sprintf("~ %s: %s -> %s", setting.Name, cmp.Or(setting.Before, "unset"), setting.After))
	}
	for _, d := range s.Differences {
		lines = append(lines, diff.Line(d))
	}
	if s.Action == plan.NewVersion && s.Version > 1 && len(s.Differences) == 0 && len(s.Drift) == 0 {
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
	const room, roomForOne = 60_000, 15_000
	out, omitted := "### Schemas\n\n**"+p.Summary()+"**\n", 0
	for _, a := range actions {
		for _, s := range p.Subjects {
			if s.Action != a.action || s.Action == plan.Unchanged {
				continue
			}
			text := p.subject(s, false)
			if len(text) > roomForOne {
				text = strings.ToValidUTF8(text[:roomForOne], "") + "…\n"
			}
			if block := fenced(text); len(out)+len(block) <= room {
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
		case s.Action == plan.Blocked || s.Action == plan.Delete || len(s.Drift) > 0:
			severity = "warning"
		}
		at := check.Remark{File: s.File, Line: s.Line}
		out.WriteString(Annotation(severity, s.Name, at, append([]string{heading(s)}, details(s)...)...))
		if s.Report != nil {
			out.WriteString(GitHub(*s.Report, p.Sources[s.Name]))
		}
	}
	return out.String() + p.Summary() + "\n"
}
