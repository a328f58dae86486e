package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/changes"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// PrintChanges prints the result of checking two trees, with refusals first. A dependant that
// has nothing of its own to show is only counted, under the file that it follows.
func (p ReportPrinter) PrintChanges(result *changes.Result) error {
	if p.Format == "json" {
		return JSONLine(p.Out, result)
	}
	listed, followers := splitFollowers(result.Changes)
	out := page{colour: p.Format == "text" && UsesColour(p.Out)}
	for _, c := range listed {
		out.line(out.paint(bold, changeHeading(c)))
		if c.Schema != nil && len(followers[c.Schema.Path]) > 0 {
			out.line("  ", terminal.Line(followerLine(followers[c.Schema.Path])))
			delete(followers, c.Schema.Path)
		}
		out.WriteString(p.body(c.Shown, writtenOf(c)))
		if c.Digest != "" {
			out.line("# To break on purpose, add this to the subject's entry in the manifest, with a reason:")
			out.line(fmt.Sprintf(`accept: {digest: %s, reason: ""}`, c.Digest))
		}
	}
	out.WriteString(p.body(check.Report{Compatible: true, Notes: result.Notes}, ""))
	out.line(terminal.Line(result.Summary()))
	_, err := fmt.Fprint(p.Out, out.String())
	return err
}

// PrintRewritten prints, as text, the findings and the fix of a file that has been rewritten with it.
// source is the text that the file had before.
func (p ReportPrinter) PrintRewritten(c changes.Change, source string) {
	if p.Format != "text" {
		return
	}
	report := check.Report{Findings: c.Shown.Findings, Fix: c.Shown.Fix}
	fmt.Fprint(p.Out, terminal.Line(changeHeading(c)), "\n", p.body(report, source))
}

// body renders a report without its summary.
func (p ReportPrinter) body(report check.Report, source string) string {
	if p.Format == "github" {
		return GitHub(report, source)
	}
	return Text(report, source, UsesColour(p.Out))
}

func writtenOf(c changes.Change) string {
	if c.Schema == nil {
		return ""
	}
	return c.Schema.Written
}

// splitFollowers separates the changes that get a heading from the dependants that do not.
// The latter are by the path of the file that they follow, a refused one if there is any.
func splitFollowers(all []changes.Change) (listed []changes.Change, followers map[string][]changes.Change) {
	followers = map[string][]changes.Change{}
	refused := map[string]bool{} // It has a key for each file with a heading.
	for _, c := range all {
		leaders := slices.DeleteFunc(slices.Clone(c.Follows), func(path string) bool {
			_, hasHeading := refused[path]
			return !hasHeading
		})
		if c.Kind == changes.Dependant && c.Silent() && len(leaders) > 0 {
			leader := leaders[max(slices.IndexFunc(leaders, func(path string) bool { return refused[path] }), 0)]
			followers[leader] = append(followers[leader], c)
			continue
		}
		listed = append(listed, c)
		if c.Schema != nil {
			refused[c.Schema.Path] = refused[c.Schema.Path] || c.Refused()
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(listed, func(a, b changes.Change) int { return cmp.Compare(rank[a.Refused()], rank[b.Refused()]) })
	return listed, followers
}

// changeHeading says what happened to a file, such as "moved b.avsc, from a.avsc: compatible (BACKWARD)".
func changeHeading(c changes.Change) string {
	text := fmt.Sprintf("%s %s", c.Kind, filepath.ToSlash(c.File))
	if c.Subject != "" {
		text += fmt.Sprintf(" (%s)", phrase.Clip(c.Subject, 200))
	}
	if c.From != "" {
		text += ", from " + filepath.ToSlash(c.From)
	}
	if c.Kind == changes.Dependant && len(c.Follows) > 0 {
		text += ", which imports " + files.ListPaths(c.Follows)
	}
	if c.Report == nil {
		return text
	}
	wasCompared := c.Kind != changes.Added && c.Kind != changes.Repaired
	if !wasCompared && c.Report.Compatible && len(c.Report.Warnings) == 0 {
		return text
	}
	text += ": " + c.Report.Summary()
	repeats := len(c.Report.Findings) + len(c.Report.Warnings) - len(c.Shown.Findings) - len(c.Shown.Warnings)
	if repeats > 0 {
		text += fmt.Sprintf(" (%d shown with another schema)", repeats)
	}
	return text
}

// followerLine counts the dependants of a file, and names those that are refused.
func followerLine(dependants []changes.Change) string {
	line := phrase.Count(len(dependants), "dependant") + " follow"
	if len(dependants) == 1 {
		line += "s"
	}
	var refused []string
	for _, c := range dependants {
		if c.Refused() {
			refused = append(refused, c.File)
		}
	}
	if len(refused) > 0 {
		line += "; incompatible too: " + files.ListPaths(refused)
	}
	return line
}
