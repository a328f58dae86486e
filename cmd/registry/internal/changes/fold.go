package changes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// cause is what a finding or warning has in common with the same one in a schema that imports
// its type: the rule, and the last step of its path.
type cause struct{ rule, field string }

// anyFinding stands for all findings of a file. A format may name a break otherwise where the type
// is imported, so while a file is refused, its dependants show no finding that may come from it.
var anyFinding = cause{rule: "*"}

func findingCause(f check.Finding) cause {
	return cause{rule: f.ErrorType, field: lastStep(cmp.Or(f.Field, f.Path))}
}

func warningCause(w check.Warning) cause { return cause{rule: w.ID, field: lastStep(w.Path)} }

func lastStep(path string) string { return path[strings.LastIndexAny(path, "./")+1:] }

// sighting is a cause with the changed file that it may come from.
type sighting struct {
	cause
	file string
	// line is 0 unless the remark itself points into that file.
	line int
}

// foldRepeats sets what each change shows, so that a break in a shared type is told once.
// No verdict changes, and a remark is left out only after its like has been shown.
func foldRepeats(changes []Change) {
	shown := map[sighting]bool{}
	for i := range changes {
		c := &changes[i]
		if c.Report == nil {
			continue
		}
		var added []sighting
		isRepeat := func(why cause, at check.Remark, isFinding bool) bool {
			known, told := c.sightings(why, at, isFinding)
			if isFinding && c.detail == Brief {
				// Without its field and line, a finding could be mistaken for another.
				known = slices.DeleteFunc(known, func(s sighting) bool { return s.cause != anyFinding })
			}
			if slices.ContainsFunc(known, func(s sighting) bool { return shown[s] }) {
				return true
			}
			added = append(added, told...)
			return false
		}
		c.Shown = *c.Report
		c.Shown.Findings = slices.DeleteFunc(slices.Clone(c.Report.Findings), func(f check.Finding) bool {
			return isRepeat(findingCause(f), f.Remark, true)
		})
		c.Shown.Warnings = slices.DeleteFunc(slices.Clone(c.Report.Warnings), func(w check.Warning) bool {
			return isRepeat(warningCause(w), w.Remark, false)
		})
		if len(c.Shown.Findings) == 0 {
			// The way out is shown with the finding.
			c.Shown.Compatible = true
			c.Shown.Remedy = ""
			c.Shown.SetFixes(nil)
			c.Shown.Route = nil
		}
		if c.Report.Accepted {
			continue // The entry does not cover the dependants, so a refused one must show why.
		}
		for _, s := range added {
			shown[s] = true
		}
	}
}

// sightings lists those that make a remark a repeat, and those that showing it stands for.
func (c *Change) sightings(why cause, at check.Remark, isFinding bool) (known, told []sighting) {
	// Several types of one file, or several subjects with one file, can point at the same line.
	here := sighting{cause: why, file: at.File, line: at.Line}
	known = []sighting{here}
	told = []sighting{here, {cause: why, file: c.Schema.Path}}
	if isFinding {
		told = append(told, sighting{cause: anyFinding, file: c.Schema.Path})
	}
	inherited := c.Kind == Dependant || c.own != nil && !c.own[why]
	if !inherited {
		return known, told
	}
	for _, imported := range c.Follows {
		known = append(known, sighting{cause: why, file: imported})
		told = append(told, sighting{cause: why, file: imported})
		if isFinding {
			known = append(known, sighting{cause: anyFinding, file: imported})
		}
	}
	return known, told
}
