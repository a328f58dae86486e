package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

func warned(ids ...string) *check.Report {
	report := &check.Report{Compatible: true}
	for _, id := range ids {
		report.Warnings = append(report.Warnings, check.Warning{ID: id})
	}
	return report
}

// chain is a shared type with dependants, each of which refers to the one before it.
func chain(shared, dependant plan.PlannedSubject, dependants int) PlanPage {
	subjects := []plan.PlannedSubject{shared}
	for i := range dependants {
		dependant.Name = fmt.Sprint("d", i)
		subjects[i].Affects = []string{dependant.Name}
		subjects = append(subjects, dependant)
	}
	return PlanPage{Plan: plan.Plan{Changed: true, Subjects: subjects}}
}

func TestAPlanSaysEachThingOnce(t *testing.T) {
	shared := plan.PlannedSubject{Name: "money", Action: plan.NewVersion, Version: 2, Report: warned("risk")}
	follower := plan.PlannedSubject{Action: plan.NewVersion, Version: 2, OnlyFollows: true, Report: warned("risk")}
	ownWarning := chain(shared, follower, 7)
	ownWarning.Subjects[7].Report = warned("risk", "own")
	refused := plan.PlannedSubject{Name: "money", Action: plan.Refused}
	fresh := plan.PlannedSubject{Name: "first", Action: plan.NewVersion, Version: 1, Report: warned("risk")}

	for name, c := range map[string]struct {
		page PlanPage
		// counts has how often each text appears.
		counts map[string]int
	}{
		"followers":            {chain(shared, follower, 7), map[string]int{"7 dependants follow": 1, "risk": 1, "+ d": 0}},
		"a warning of its own": {ownWarning, map[string]int{"6 dependants follow": 1, "risk": 1, "+ d6": 1, "warning own": 1}},
		"blocked":              {chain(refused, plan.PlannedSubject{Action: plan.Blocked}, 500), map[string]int{"500 dependants are blocked": 1}},
		"new subjects":         {chain(fresh, fresh, 499), map[string]int{"new subject (500)": 1, "warning risk": 3, "more of risk (497)": 1}},
	} {
		for _, text := range []string{c.page.Text(false), c.page.Markdown()} {
			for part, want := range c.counts {
				if got := strings.Count(text, part); got != want || len(text) > 1500 {
					t.Errorf("%s: %q appears %d times, want %d, in\n%.2000s", name, part, got, want, text)
				}
			}
		}
	}
}
