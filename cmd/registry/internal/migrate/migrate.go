package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// maxPasses bounds how often a migration copies again because the source has changed.
const maxPasses = 3

// Options says what is copied where.
type Options struct {
	Source *Source
	Target *client.Client
	// Progress may be nil.
	Progress Progress
}

// Progress is told how much of something is done. A total of 0 means unknown.
type Progress func(what string, done, total int64)

// Run copies the source to the target and compares the two.
func Run(ctx context.Context, o Options) (Report, error) {
	m, err := begin(ctx, o)
	if err != nil {
		return Report{}, err
	}
	if m.follower != nil {
		return Report{}, fmt.Errorf("the target follows %s; go on with --follow, or end that with --cut-over", m.follower.Source)
	}
	return m.converge(ctx)
}

// DryRun reports what [Run] would do, or with a target that follows, what its
// follower has yet to do. It only reads.
func DryRun(ctx context.Context, o Options) (Report, error) {
	m, err := begin(ctx, o)
	if err != nil {
		return Report{}, err
	}
	m.following = m.follower != nil
	report := newReport()
	p, err := m.readAndPlan(ctx, &report)
	report.Clashes = p.clashes
	if report.agrees() {
		report.count(p.changes)
	}
	return report, err
}

// target writes to the target registry. There is one implementation for a native target
// and one for any other.
type target interface {
	// copies reports which of the target's items a migration from this source wrote.
	copies(ctx context.Context, items []registry.Item, s sides) ([]bool, error)
	// apply makes the changes. It may go on after one is refused, and lists those.
	apply(ctx context.Context, changes []change, s sides) (refusals []string, err error)
}

// migration is the state of one run.
type migration struct {
	Options
	target target
	// native is set if the target runs this product.
	native bool
	// follower is the target's follower when the run began, or nil.
	follower *mirror.Follower
	// following is set while the target follows the source, and so also loses what
	// the source erases.
	following bool
	// previous is the source as it was at the last pass.
	previous *inventory
}

// begin finds out what kind of target it is dealing with.
func begin(ctx context.Context, o Options) (*migration, error) {
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	if o.Source.name == o.Target.URL() {
		return nil, fmt.Errorf("%s is both the source and the target; give the new registry as --url", o.Target.URL())
	}
	status, native, err := migrationStatus(ctx, o.Target)
	if err != nil {
		return nil, fmt.Errorf("cannot read the target: %w", err)
	}
	m := &migration{Options: o, native: native, follower: status.Follower, previous: newInventory()}
	if native {
		m.target = &nativeTarget{client: o.Target, source: o.Source.name, progress: o.Progress}
	} else {
		m.target = &confluentTarget{client: o.Target, progress: o.Progress}
	}
	return m, nil
}

// converge copies until a comparison of fresh readings finds nothing to copy.
func (m *migration) converge(ctx context.Context) (Report, error) {
	report := newReport()
	var sent []change
	for pass := 0; ; pass++ {
		p, err := m.readAndPlan(ctx, &report)
		if err != nil {
			return report, err
		}
		if pass == 0 && len(p.clashes) > 0 {
			report.Clashes = p.clashes
			return report, nil
		}
		// A clash that appears once something has been written counts as a difference.
		report.Differences = slices.Concat(report.Differences, p.clashes, m.wrongTimes(sent, p.target))
		if len(p.changes) == 0 || !report.agrees() || pass == maxPasses {
			for _, c := range p.changes {
				report.Differences = append(report.Differences, c.difference())
			}
			return report, nil
		}
		sent, err = m.apply(ctx, p, &report)
		if err != nil {
			return report, err
		}
	}
}

// readAndPlan reads both sides, plans the changes, and notes what it found in the report.
func (m *migration) readAndPlan(ctx context.Context, report *Report) (plan, error) {
	s, err := m.readSides(ctx)
	if err != nil {
		return plan{}, err
	}
	if !s.target.listsGlue() {
		s.source.dropGlue()
	}
	p, err := m.plan(ctx, s)
	report.Source = s.source.tally()
	report.Extra = p.extra
	report.Losses = s.source.losses
	report.Notes = m.notes(s.source)
	if err != nil {
		return p, err
	}
	return p, m.noteDefaultLevel(ctx, s, report)
}

// noteDefaultLevel warns of a target that was started with another default level. A global
// BACKWARD is not copied, so the subjects that followed it would change their level unseen.
func (m *migration) noteDefaultLevel(ctx context.Context, s sides, report *Report) error {
	if !m.native || m.Source.glue != nil {
		return nil
	}
	for _, scope := range []registry.Subject{"", registry.Everywhere} {
		_, inSource := s.source.get(registry.ConfigKey(scope))
		_, inTarget := s.target.get(registry.ConfigKey(scope))
		if inSource || inTarget {
			return nil
		}
	}
	config, err := m.Target.GlobalConfig(ctx)
	if errors.Is(err, errcode.Forbidden) { // An administrator of one context may migrate into it.
		report.Notes = append(report.Notes, "Subjects without a level of their own follow the target's default, which this login may not read.")
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the target: %w", err)
	}
	if config.Level != model.DefaultLevel {
		report.Notes = append(report.Notes, fmt.Sprintf("Subjects without a level of their own follow the target's default, %s. "+
			"If they were %s, start it without --default-level to keep that.", config.Level, model.DefaultLevel))
	}
	return nil
}

// readSides reads both registries. Confluent's routes answer for a setting only by name,
// so the side that is read first supplies names to ask the other for. A native target can
// list all its settings, and so goes first.
func (m *migration) readSides(ctx context.Context) (sides, error) {
	if m.Source.glue != nil {
		return m.readSidesFromGlue(ctx)
	}
	if m.native {
		target, err := read(ctx, m.Target, targetSide, nil, m.Progress)
		if err != nil {
			return sides{}, err
		}
		source, err := m.readSource(ctx, target)
		return sides{source: source, target: target}, err
	}
	source, err := m.readSource(ctx, nil)
	if err != nil {
		return sides{}, err
	}
	source = withoutEmptyContexts(source)
	target, err := read(ctx, m.Target, targetSide, source, m.Progress)
	return sides{source: source, target: target}, err
}

func (m *migration) readSource(ctx context.Context, known *inventory) (*inventory, error) {
	return m.Source.read(ctx, known, m.Progress)
}

// apply makes a plan's changes, and returns those that it sent.
func (m *migration) apply(ctx context.Context, p plan, report *Report) ([]change, error) {
	changes, err := m.confirmRemovals(ctx, p)
	if err != nil {
		return nil, err
	}
	changes = postponeGlue(changes)
	refusals, err := m.target.apply(ctx, changes, p.sides)
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the target (what was copied stays, and running again resumes): %w", err)
	}
	m.previous = p.source
	report.Differences = append(report.Differences, refusals...)
	report.count(changes)
	return changes, nil
}

// wrongTimes checks the timestamps of the items that were just added to a native target.
// A comparison ignores timestamps, since an item that was there before keeps its own.
func (m *migration) wrongTimes(sent []change, target *inventory) []string {
	if !m.native {
		return nil
	}
	var differences []string
	for _, c := range sent {
		want, timed := c.after.(registry.TimedItem)
		if !c.isAddition() || !timed || want.WrittenAt() == 0 {
			continue
		}
		have, found := target.get(c.after.Key())
		if found && have.(registry.TimedItem).WrittenAt() != want.WrittenAt() {
			differences = append(differences, "The two sides disagree on the time of "+have.Describe()+".")
		}
	}
	return differences
}
