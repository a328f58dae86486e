package migrate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// ErrNotFollowing means that there is no migration to cut over.
var ErrNotFollowing = errors.New("the target follows no registry")

// Follow makes the target refuse all other writes, and copies the source again and
// again, deletes included. It calls observe after every pass, and goes on after one
// that failed.
//
// It returns when another run cuts over or takes over, with the report of a
// clash, or with the context's error. In the last two cases the target goes on
// refusing writes.
func Follow(ctx context.Context, o Options, interval time.Duration, observe func(Report, error)) (Report, error) {
	m, err := begin(ctx, o)
	if err != nil {
		return Report{}, err
	}
	if !m.native {
		return Report{}, errors.New("this target cannot be made to refuse other writes, so it cannot follow; " +
			"make the source read-only and migrate once")
	}
	m.following = true

	// Look for clashes before the target is locked, so that it is not locked in vain.
	first := newReport()
	p, err := m.readAndPlan(ctx, &first)
	if err != nil || len(p.clashes) > 0 {
		first.Clashes = p.clashes
		return first, err
	}
	run, err := m.takeOver(ctx)
	if err != nil {
		return first, err
	}

	for {
		report, failure := m.copyOnce(ctx)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		// Once another run has taken over or cut over, this pass's outcome means nothing.
		if m.superseded(ctx, run) {
			return newReport(), nil
		}
		if len(report.Clashes) > 0 {
			return report, nil
		}
		observe(report, failure)
		if err := pause(ctx, interval); err != nil {
			return first, err
		}
	}
}

// superseded reports whether the target says that a run is no longer its follower. A
// target that cannot be reached says nothing.
func (m *migration) superseded(ctx context.Context, run string) bool {
	status, answered, _ := migrationStatus(ctx, m.Target)
	return answered && (status.Follower == nil || status.Follower.Run != run)
}

// takeOver makes this run the target's follower, and returns the run's name.
func (m *migration) takeOver(ctx context.Context) (string, error) {
	follower := mirror.Follower{Source: m.Source.name, Run: rand.Text()}
	if err := m.Target.SetFollower(ctx, follower); err != nil {
		return "", fmt.Errorf("cannot make the target follow: %w", err)
	}
	m.following = true
	m.target = &nativeTarget{client: m.Target, source: follower.Source, run: follower.Run, progress: m.Progress}
	return follower.Run, nil
}

// copyOnce makes one pass, and does not compare afterwards.
func (m *migration) copyOnce(ctx context.Context) (Report, error) {
	report := newReport()
	p, err := m.readAndPlan(ctx, &report)
	report.Clashes = p.clashes
	if err != nil || !report.agrees() {
		return report, err
	}
	_, err = m.apply(ctx, p, &report)
	return report, err
}

// CutOver takes over from the follower, copies what is left and compares. Only
// if the two sides agree does the target take writes again.
func CutOver(ctx context.Context, o Options) (Report, error) {
	m, err := begin(ctx, o)
	if err != nil {
		return Report{}, err
	}
	if m.follower == nil {
		return Report{}, ErrNotFollowing
	}
	run, err := m.takeOver(ctx)
	if err != nil {
		return Report{}, err
	}
	report, err := m.converge(ctx)
	if err != nil || !report.OK() {
		return report, err
	}
	return report, m.Target.DeleteFollower(ctx, run)
}

// Release makes a target take writes again without comparing it with its source.
func Release(ctx context.Context, target *client.Client) error {
	status, native, err := migrationStatus(ctx, target)
	if err != nil {
		return err
	}
	// The delete is sent even if no follower is shown. Only an administrator is shown
	// one, and anybody else should be refused, not told that there is none.
	if native {
		if err := target.DeleteFollower(ctx, ""); err != nil {
			return err
		}
	}
	if status.Follower == nil {
		return ErrNotFollowing
	}
	return nil
}
