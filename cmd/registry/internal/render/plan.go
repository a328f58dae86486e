package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/compat"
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
	// Verbose shows every subject in full.
	Verbose bool
	// Origins has the file of each subject, if the plan is a manifest's.
	Origins map[string]manifest.Origin
}

// NewPlanPage joins a plan with the manifest that it was made for. The registry has seen
// only texts, so the paths of the files are filled in here.
func NewPlanPage(p plan.Plan, loaded manifest.Loaded) PlanPage {
	page := PlanPage{Plan: p, Sources: map[string]string{}, Origins: loaded.Origins}
	for _, s := range loaded.Subjects {
		page.Sources[s.Name] = s.Text
	}
	for i := range page.Subjects {
		s := &page.Subjects[i]
		origin := loaded.Origins[s.Name]
		s.File = origin.Path
		if origin.File != nil {
			page.Sources[s.Name] = origin.File.Written
			locateInSource(s, origin.File)
		} else if s.Report != nil {
			s.Report.Locate(s.File)
		}
	}
	return page
}

// locateInSource turns the lines of the text that was sent into those of the author's file.
func locateInSource(s *plan.PlannedSubject, file *files.File) {
	if s.Report != nil {
		file.LocateReport(s.Report)
	}
	if s.Line > 0 {
		origin := file.Origin(compat.Position{Line: s.Line, Column: 1})
		s.File = origin.Path
		s.Line = origin.Position.Line
	}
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
	{action: plan.SourceChanged, sign: "~", label: "source changed"},
	{action: plan.Delete, sign: "-", label: "deletion", plural: "s"},
	{action: plan.Drifted, sign: "?", label: "drifted"},
	{action: plan.Unchanged, sign: "=", label: "unchanged"},
}

func signOf(action plan.Action) string {
	for _, a := range actions {
		if a.action == action {
			return a.sign
		}
	}
	return "?"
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

// Text is the plan for a terminal. It leads with the refusals, and lists unchanged subjects while they are few.
func (p PlanPage) Text(colour bool) string {
	var out strings.Builder
	shown := p.fold()
	for _, b := range shown.blocks {
		out.WriteString(p.subject(b, colour))
	}
	out.WriteString(shown.restText())
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	return out.String() + p.Summary() + "\n"
}

// subject is the block of lines about one subject.
func (p PlanPage) subject(s block, colour bool) string {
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
	for _, line := range p.acceptEntry(s) {
		text += "    " + terminal.Line(line) + "\n"
	}
	return text
}

// acceptEntry is what to paste into the manifest to let a refused schema pass. It has the indent
// of an entry's keys. The reason is left empty, so that the manifest is invalid until it has one.
func (p PlanPage) acceptEntry(s block) []string {
	if s.Digest == "" {
		return nil
	}
	if file := p.Origins[s.Name].Unlisted; file != "" {
		return []string{
			`# To break on purpose, add this entry to "subjects", with a reason:`,
			fmt.Sprintf("- name: %q", s.Name),
			fmt.Sprintf("  file: %q", file),
			fmt.Sprintf(`  accept: {digest: %s, reason: ""}`, s.Digest),
		}
	}
	return []string{
		"# To break on purpose, add this to the subject's entry, with a reason:",
		"accept:",
		"  digest: " + s.Digest,
		`  reason: ""`,
	}
}

// heading is the first line about a subject: its name and what happens to it.
func heading(s block) string {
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
func details(s block) []string {
	var lines []string
	for _, setting := range s.Settings {
		lines = append(lines, settingLine(setting))
	}
	for _, d := range s.Differences {
		lines = append(lines, diff.Line(d))
	}
	if s.cutWarnings > 0 {
		lines = append(lines, fmt.Sprintf("%d more warnings like those below, which --verbose shows", s.cutWarnings))
	}
	if s.cut > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more, which --verbose shows", s.cut))
	}
	if s.SourceChanged {
		const text = "~ only comments differ: version %d gets the new source, and there is no new version"
		lines = append(lines, fmt.Sprintf(text, s.Version))
	}
	hasPredecessor := s.Action == plan.NewVersion && s.Version > 1
	if hasPredecessor && len(s.Differences) == 0 && len(s.Drift) == 0 {
		lines = append(lines, "~ no field differs from the latest version")
	}
	if len(s.followers) > 0 {
		lines = append(lines, followersLine(s))
	}
	if others := without(s.Affects, s.followers); len(others) > 0 {
		lines = append(lines, "affects: "+s.list(others))
	}
	if len(s.LeftBehind) > 0 {
		lines = append(lines, "still on the previous version: "+s.list(s.LeftBehind))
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

func settingLine(setting plan.SettingChange) string {
	return fmt.Sprintf("~ %s: %s -> %s", setting.Name, cmp.Or(setting.Before, "unset"), phrase.Clip(setting.After, maxDetail))
}

// followersLine is a line such as "7 dependants follow: a, b, ...".
func followersLine(s block) string {
	one, many := "follows", "follow"
	if s.Action != plan.NewVersion {
		one, many = "is blocked", "are blocked"
	}
	if len(s.followers) == 1 {
		return fmt.Sprintf("1 dependant %s: %s", one, s.followers[0])
	}
	return fmt.Sprintf("%d dependants %s: %s", len(s.followers), many, s.list(s.followers))
}

// Markdown is the plan for a comment on a pull request, the refusals first, cut
// to what GitHub takes. Users' text stands only inside fenced blocks.
func (p PlanPage) Markdown() string {
	out := "### Schemas\n\n**" + p.Summary() + "**\n"
	omitted := 0
	shown := p.fold()
	for _, a := range actions {
		for _, s := range shown.blocks {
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
	if rest := fenced(shown.restText()); len(shown.rest) > 0 && len(out)+len(rest) <= maxCommentBytes {
		out += "\n" + rest
	} else {
		omitted += len(shown.rest)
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
	shown := p.fold()
	for _, s := range shown.blocks {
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
		lines := slices.Concat([]string{heading(s)}, details(s), p.acceptEntry(s))
		out.WriteString(Annotation(severity, s.Name, at, lines...))
		if s.Report != nil {
			out.WriteString(GitHub(*s.Report, p.Sources[s.Name]))
		}
	}
	if len(shown.rest) > 0 {
		out.WriteString(Annotation("notice", "Other subjects", check.Remark{}, shown.rest...))
	}
	return out.String() + p.Summary() + "\n"
}
