package migrate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

const followerPath = statePath + "/follower"

// ErrNotFollowing means that there is no migration to cut over.
var ErrNotFollowing = errors.New("the target follows no registry")

// Follow makes the target refuse all other writes, and copies the source again
// and again, deletes included. It calls observe after every pass, also after one
// that failed, which it repeats.
//
// It returns when another run cuts over or takes over, with the report of a
// clash, or with the context's error. In the last two cases the target goes on
// refusing writes.
func Follow(ctx context.Context, o Options, interval time.Duration, observe func(Report, error)) (Report, error) {
	m, err := begin(ctx, o)
	if err != nil {
		return Report{}, err
	}
	if !m.ours {
		return Report{}, errors.New("this target cannot be made to refuse other writes, so it cannot follow; make the source read-only and migrate once")
	}
	m.mirrors = true
	report := newReport()
	if _, p, err := m.survey(ctx, &report); err != nil || len(p.clashes) > 0 {
		report.Clashes = p.clashes
		return report, err
	}
	run, err := m.takeOver(ctx)
	for ; err == nil; err = pause(ctx, interval) {
		report, failure := m.pass(ctx)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		// Whatever a pass met after its run ended is no longer its business.
		if state, ours, _ := stateOf(ctx, m.Target); ours && (state.Follower == nil || state.Follower.Run != run) {
			return newReport(), nil
		}
		if len(report.Clashes) > 0 {
			return report, nil
		}
		observe(report, failure)
	}
	return report, err
}

// takeOver makes this run the target's follower, and gives its name.
func (m *migration) takeOver(ctx context.Context) (run string, err error) {
	run = rand.Text()
	if err := send(ctx, m.Target, http.MethodPut, followerPath, mirror.Follower{Source: m.Source.name, Run: run}); err != nil {
		return "", fmt.Errorf("cannot make the target follow: %w", err)
	}
	m.mirrors, m.target = true, &ourTarget{client: m.Target, source: m.Source.name, run: run, progress: m.Progress}
	return run, nil
}

// pass copies once.
func (m *migration) pass(ctx context.Context) (Report, error) {
	report := newReport()
	s, p, err := m.survey(ctx, &report)
	if report.Clashes = p.clashes; err == nil && report.OK() {
		_, err = m.carryOut(ctx, p, s, &report)
	}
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
	if err == nil && report.OK() {
		_, err = client.Delete[struct{}](ctx, m.Target, followerPath+"?run="+run)
	}
	return report, err
}

// Release makes a target take writes again without a last look at its source.
func Release(ctx context.Context, target *client.Client) error {
	state, ours, err := stateOf(ctx, target)
	if err == nil && ours {
		// Only an administrator is shown the follower; anybody else is refused here.
		_, err = client.Delete[struct{}](ctx, target, followerPath)
	}
	if err == nil && state.Follower == nil {
		return ErrNotFollowing
	}
	return err
}
