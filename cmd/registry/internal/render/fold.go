package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// What a folded plan shows before it only counts.
const (
	maxNames       = 10
	maxDifferences = 20
	// maxRepeats is how often one warning is spelt out for a subject, or for all the new ones of a long plan.
	maxRepeats = 3
)

// block is a subject as a plan shows it.
type block struct {
	plan.PlannedSubject
	// followers are the dependants that have no block of their own, since they only move to this
	// subject's new version, or are blocked by its refusal.
	followers []string
	// cut and cutWarnings count the differences and the warnings that are left out.
	cut, cutWarnings int
	// verbose is set if lists of subjects are shown in full.
	verbose bool
}

func (b block) list(names []string) string {
	if b.verbose {
		return strings.Join(names, ", ")
	}
	return firstNames(names)
}

// folded is a plan without its repeats.
type folded struct {
	blocks []block
	// rest has the lines that stand for many subjects.
	rest []string
}

func (f folded) restText() string {
	var text strings.Builder
	for _, line := range f.rest {
		text.WriteString(terminal.Line(line) + "\n")
	}
	return text.String()
}

// fold puts the refusals first, and unless the page is verbose says each thing once.
func (p PlanPage) fold() folded {
	var f folded
	for _, s := range p.Subjects {
		if s.Action != plan.Unchanged || len(p.Subjects) <= maxListed || p.Verbose || len(s.Notes) > 0 {
			f.blocks = append(f.blocks, block{PlannedSubject: s, verbose: p.Verbose})
		}
	}
	if !p.Verbose {
		f.foldDependants()
		f.foldRoutine()
		for i := range f.blocks {
			f.blocks[i].shorten()
		}
	}
	slices.SortStableFunc(f.blocks, func(a, b block) int { return cmp.Compare(urgency(b), urgency(a)) })
	return f
}

// shorten leaves out the differences and the repeats of a warning that nobody would read.
func (b *block) shorten() {
	b.cut = max(len(b.Differences)-maxDifferences, 0)
	b.Differences = b.Differences[:len(b.Differences)-b.cut]
	if b.Report == nil {
		return
	}
	report := *b.Report
	seen := map[string]int{}
	report.Warnings = slices.DeleteFunc(slices.Clone(report.Warnings), func(w check.Warning) bool {
		seen[w.ID]++
		return seen[w.ID] > maxRepeats
	})
	b.cutWarnings = len(b.Report.Warnings) - len(report.Warnings)
	b.Report = &report
}

func urgency(b block) int { return slices.Index([]plan.Action{plan.Blocked, plan.Refused}, b.Action) }

// foldDependants counts each dependant that has nothing of its own to say under the subjects that it follows.
func (f *folded) foldDependants() {
	// causes lists, for each dependant, the shown blocks that lead to it. A plan has a subject before its dependants.
	causes := map[string][]int{}
	// A few blocked subjects keep their lines, which say that they were not checked.
	manyBlocked := len(slices.DeleteFunc(slices.Clone(f.blocks), func(b block) bool { return b.Action != plan.Blocked })) > maxRepeats
	var shown []block
	for _, b := range f.blocks {
		leads := slices.Compact(slices.Sorted(slices.Values(causes[b.Name])))
		if b.Action == plan.Blocked {
			leads = slices.DeleteFunc(leads, func(i int) bool { return urgency(shown[i]) < 0 })
		}
		follows := len(leads) > 0 && (b.OnlyFollows || b.Action == plan.Blocked && manyBlocked)
		if follows {
			for _, i := range leads {
				b.dropRepeats(shown[i])
			}
		}
		if follows && b.isRoutine() {
			for _, i := range leads {
				shown[i].followers = append(shown[i].followers, b.Name)
			}
		} else {
			leads = append(leads, len(shown))
			shown = append(shown, b)
		}
		for _, dependant := range b.Affects {
			causes[dependant] = append(causes[dependant], leads...)
		}
	}
	f.blocks = shown
}

// dropRepeats removes the warnings and notes that a dependant has in common with a subject that it follows.
func (b *block) dropRepeats(cause block) {
	b.Notes = without(b.Notes, cause.Notes)
	if b.Report == nil || cause.Report == nil {
		return
	}
	report := *b.Report
	report.Notes = without(report.Notes, cause.Report.Notes)
	report.Warnings = slices.DeleteFunc(slices.Clone(report.Warnings), func(w check.Warning) bool {
		return slices.ContainsFunc(cause.Report.Warnings, func(other check.Warning) bool { return other.ID == w.ID })
	})
	b.Report = &report
}

// isRoutine reports whether there is nothing to say about a subject but its action.
func (b block) isRoutine() bool {
	reports := b.Report != nil && len(b.Report.Findings)+len(b.Report.Warnings)+len(b.Report.Notes) > 0
	return !reports && b.Accepted == "" && len(b.Notes)+len(b.Drift)+len(b.LeftBehind)+len(b.Settings) == 0
}

// foldRoutine sums up the new subjects of a long plan, as when a repository is adopted, and the changed comments.
func (f *folded) foldRoutine() {
	if len(f.blocks) <= maxListed {
		return
	}
	var lines tally
	seen := map[string]int{}
	var shown []block
	for _, b := range f.blocks {
		isNew := b.Action == plan.NewVersion && b.Version == 1
		if len(b.Drift) > 0 || !isNew && b.Action != plan.SourceChanged && b.Action != plan.SettingChanged {
			shown = append(shown, b)
			continue
		}
		lines.add(signOf(b.Action), routineLabels[b.Action], b.Name)
		for _, setting := range b.Settings {
			lines.add("~", strings.TrimPrefix(settingLine(setting), "~ "), b.Name)
		}
		for _, note := range b.Notes {
			lines.add("note:", strings.TrimSuffix(note, "."), b.Name)
		}
		b.Settings = nil
		b.Notes = nil
		if b.Report != nil {
			report := *b.Report
			report.Warnings = slices.DeleteFunc(slices.Clone(report.Warnings), func(w check.Warning) bool {
				seen[w.ID]++
				if seen[w.ID] > maxRepeats {
					lines.add("warning:", "more of "+w.ID, b.Name)
				}
				return seen[w.ID] > maxRepeats
			})
			b.Report = &report
		}
		if !b.isRoutine() {
			shown = append(shown, b)
		}
	}
	f.blocks = shown
	f.rest = lines.lines()
}

var routineLabels = map[plan.Action]string{
	plan.NewVersion:     "new subject",
	plan.SourceChanged:  "comments changed, with no new version",
	plan.SettingChanged: "setting changed",
}

// tally collects the subjects of which the same thing is said.
type tally struct {
	order    []string
	subjects map[string][]string
}

func (t *tally) add(sign, text, subject string) {
	key := sign + " " + text
	if t.subjects == nil {
		t.subjects = map[string][]string{}
	}
	names := t.subjects[key]
	if names == nil {
		t.order = append(t.order, key)
	}
	if len(names) == 0 || names[len(names)-1] != subject {
		t.subjects[key] = append(names, subject)
	}
}

func (t *tally) lines() []string {
	var lines []string
	for _, key := range t.order {
		lines = append(lines, fmt.Sprintf("%s (%d): %s", key, len(t.subjects[key]), firstNames(t.subjects[key])))
	}
	return lines
}

// firstNames lists a few names, and counts the rest.
func firstNames(names []string) string {
	if len(names) <= maxNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
}

func without(texts, unwanted []string) []string {
	drop := map[string]bool{}
	for _, text := range unwanted {
		drop[text] = true
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return drop[text] })
}
