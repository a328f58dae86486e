package iceberg

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// A failure that may pass is tried up to maxAttempts times. The wait between two attempts
// doubles from about firstBackoff.
const (
	maxAttempts  = 6
	firstBackoff = 100 * time.Millisecond
)

// Judge compares a table, which is nil if there is none, with its subject. It is called after each
// read of the table, and should read the subject anew, so that the subject is never the older of the two.
type Judge func(context.Context, *table.Live) (table.Plan, error)

// Drift reads a table and judges it. It changes nothing.
func (c *Catalog) Drift(ctx context.Context, name Name, judge Judge) (table.Drift, error) {
	return retry(ctx, func() (table.Drift, error) {
		plan, err := c.plan(ctx, name, judge)
		return plan.Drift, err
	})
}

func (c *Catalog) plan(ctx context.Context, name Name, judge Judge) (table.Plan, error) {
	live, err := c.load(ctx, name)
	if err != nil {
		return table.Plan{}, err
	}
	return judge(ctx, live)
}

// Sync creates a table or evolves it in one commit, and returns what was mended and what is left.
//
// It never sends a commit twice. After a conflict or a lost answer it reads the table and judges
// it again, which also shows whether the commit landed. If that lands later still, its
// requirements or those of the next one fail, so only one of the two takes effect.
func (c *Catalog) Sync(ctx context.Context, name Name, judge Judge) (table.Drift, error) {
	s := &syncing{catalog: c, name: name, judge: judge}
	drift, err := retry(ctx, func() (table.Drift, error) { return s.attempt(ctx) })
	switch {
	case err == nil:
		drift.Mended = s.mendedIn(drift)
		return drift, nil
	case s.landed:
		return drift, fmt.Errorf("the table was changed, but could not be judged afterwards: %w", err)
	case s.mayHaveLanded:
		return drift, fmt.Errorf("the change may or may not have been made, and it is safe to run the command again: %w", err)
	case isConflict(err):
		return drift, fmt.Errorf("other writers changed the table first, %d times, so this run changed nothing: %w", maxAttempts, err)
	}
	return drift, err
}

// syncing is the work of one call of [Catalog.Sync].
type syncing struct {
	catalog *Catalog
	name    Name
	judge   Judge

	// landed is set once the catalog has confirmed a commit, and mayHaveLanded once it has left one open.
	landed, mayHaveLanded bool
	// sent lists the differences that those commits were to mend.
	sent []table.Difference
}

func (s *syncing) attempt(ctx context.Context) (table.Drift, error) {
	plan, err := s.catalog.plan(ctx, s.name, s.judge)
	var answer []byte
	switch {
	case err != nil:
		return table.Drift{}, err
	case plan.Creation != nil:
		answer, err = s.catalog.create(ctx, s.name, plan.Creation)
	case plan.Commit != nil:
		answer, err = s.catalog.commit(ctx, s.name, plan.Commit)
	default:
		return plan.Drift, nil
	}

	interrupted := ctx.Err() != nil
	if err == nil || isUncertain(err) || interrupted {
		s.mayHaveLanded = true
		s.noteSent(plan.Drift)
	}
	if err != nil {
		return table.Drift{}, err
	}

	// What is left is judged by the table that the catalog answers with, and not by the plan.
	s.landed = true
	live, err := readTable(s.name, answer)
	if err != nil {
		return table.Drift{}, err
	}
	plan, err = s.judge(ctx, live)
	return plan.Drift, err
}

func (s *syncing) noteSent(drift table.Drift) {
	known := setOf(s.sent)
	for _, d := range drift.Differences {
		if d.Status == table.Mendable && !known[keyOf(d)] {
			s.sent = append(s.sent, d)
		}
	}
}

// mendedIn lists the differences that a commit was sent for, and that are gone.
func (s *syncing) mendedIn(drift table.Drift) []table.Difference {
	left := setOf(drift.Differences)
	return slices.DeleteFunc(s.sent, func(d table.Difference) bool { return left[keyOf(d)] })
}

// differenceKey identifies a difference, whatever its status.
type differenceKey struct {
	kind          table.DifferenceKind
	path, inTable string
}

func keyOf(d table.Difference) differenceKey {
	return differenceKey{kind: d.Kind, path: d.Path, inTable: d.InTable}
}

func setOf(differences []table.Difference) map[differenceKey]bool {
	set := make(map[differenceKey]bool, len(differences))
	for _, d := range differences {
		set[keyOf(d)] = true
	}
	return set
}

// retry repeats an attempt while its failure may pass. The waits are partly random, so that
// two writers which have collided do not collide again.
func retry(ctx context.Context, attempt func() (table.Drift, error)) (table.Drift, error) {
	wait := firstBackoff
	for n := 1; ; n++ {
		drift, err := attempt()
		if n == maxAttempts || !mayPass(err) {
			return drift, err
		}
		select {
		case <-time.After(wait/2 + rand.N(wait)):
		case <-ctx.Done():
			return drift, ctx.Err()
		}
		wait *= 2
	}
}
