package lakehouse

import (
	"context"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/review"
)

// Check demands that a table of each format, having followed a history, can
// take the new schema. Its key leaves the history out.
func Check(formats []Format, h History) review.Check {
	c := checker{formats: formats, history: h}
	return review.Check{Key: "tables " + strings.Join(Names(formats), " "), Rules: Rules(), Run: c.run}
}

type checker struct {
	formats []Format
	history History
}

func (c checker) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (result review.Result, err error) {
	type fault struct{ rule, path string }
	seen := map[fault]bool{}
	for _, f := range c.formats {
		t, err := f.replay(c.history, budget, func(s step) bool { return !c.history.withdrawn(s) })
		if err != nil {
			return review.Result{}, err
		}
		for _, found := range f.advance(t, Version{Schema: schema}, budget).findings {
			if key := (fault{found.ErrorType, found.Path}); !seen[key] {
				seen[key] = true
				result.Findings = append(result.Findings, found)
			}
		}
	}
	return result, budget.Err()
}
