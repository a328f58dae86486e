package changes

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// Detail is how much a report says about a refusal. Every level has the same verdict and warnings.
//
// Examples, fixes and routes are most of the work on a refusal, and a break in a shared type can
// refuse thousands of dependants that are then only counted. So a refused dependant may start at a
// low level, and rises for as long as it has anything to show.
type Detail int

const (
	// Brief has the findings as the rules give them.
	Brief Detail = iota
	// Explained adds examples, and the fields and lines by which repeats are recognized.
	Explained
	// Full adds fixes and a route.
	Full
)

func (d Detail) report(ctx context.Context, verdict *check.Verdict, options check.Options) check.Report {
	switch d {
	case Brief:
		return verdict.Brief(ctx, options)
	case Explained:
		return verdict.Remarks(ctx, options)
	default:
		return verdict.Report(ctx, options)
	}
}

// foldAndDetail sets what each change shows, and judges again until all that show anything are [Full].
func (c *comparison) foldAndDetail(ctx context.Context, changes []Change) error {
	for {
		foldRepeats(changes)
		done := true
		var judges errgroup.Group
		judges.SetLimit(files.Parallelism())
		for i, change := range changes {
			if change.detail == Full || change.Silent() {
				continue
			}
			done = false
			judges.Go(func() (err error) {
				changes[i], err = c.judge(ctx, change.pair, change.detail+1)
				return cmp.Or(ctx.Err(), err)
			})
		}
		if err := judges.Wait(); done || err != nil {
			return err
		}
	}
}
