package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// planAndFix writes the fixes that it may, and returns the plan that is left. The fix of a shared type
// lets its dependants be judged, so it works in rounds. It writes no file twice.
func (c *planCommand) planAndFix(ctx context.Context, std streams) (render.PlanPage, error) {
	rewritten := map[string]string{} // the description of each file's fix
	for {
		page, err := c.Flags.plan(ctx, std)
		if err != nil {
			return page, err
		}
		before := len(rewritten)
		for i := range page.Subjects {
			s := &page.Subjects[i]
			if description, done := rewritten[s.File]; done {
				s.Notes = append(s.Notes, fmt.Sprintf("Rewrote %s with the fix: %s", s.File, description))
				continue
			}
			file := page.Origins[s.Name].File
			if file == nil || s.Report == nil || s.Report.Fix == nil {
				continue
			}
			if reason := cmp.Or(file.Rewritable(), checkSafety(*s.Report.Fix, file, c.UnsafeFixes)); reason != nil {
				s.Notes = append(s.Notes, reason.Error()+".")
				continue
			}
			if err := file.Rewrite(s.Report.Fix.Schema); err != nil {
				return page, err
			}
			rewritten[s.File] = s.Report.Fix.Description
			fmt.Fprintln(std.err, terminal.Line("Rewrote "+s.File+" with the fix."))
		}
		if len(rewritten) == before {
			return page, nil
		}
	}
}
