package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxPasses bounds how often a migration copies again because the source moved.
const maxPasses = 3

// Options says what is copied where.
type Options struct {
	Source *Source
	Target *client.Client
	// Progress may be nil.
	Progress Progress
}

// Report is the outcome of a migration that could read both sides.
type Report struct {
	// Source is what the source holds, and Extra what only the target does.
	Source, Extra Tally
	// Added, Changed and Removed are what was done, or in a dry run would be.
	Added, Changed, Removed Tally
	// Clashes stopped the migration before it wrote.
	Clashes []string
	// Differences are what the last comparison found.
	Differences []string
	Notes       []string
}

// OK reports whether there is neither a clash nor a difference.
func (r Report) OK() bool { return len(r.Clashes)+len(r.Differences) == 0 }

func newReport() Report { return Report{Added: Tally{}, Changed: Tally{}, Removed: Tally{}} }

func (r *Report) count(changes []change) {
	for _, c := range changes {
		switch kind := mirror.KeyOf(mirror.Either(c)).Kind(); {
		case c.Before == nil:
			r.Added[kind]++
		case c.After == nil:
			r.Removed[kind]++
		default:
			r.Changed[kind]++
		}
	}
}

// migration is one run.
type migration struct {
	Options
	target target
	// ours is set if the target has the routes of [Receive], and follower if it
	// was following when the run began.
	ours     bool
	follower *mirror.Follower
	// mirrors is set while the target follows, and so loses what the source does.
	mirrors bool
	// previous is the source as it was at the last pass.
	previous *inventory
}

func begin(ctx context.Context, o Options) (*migration, error) {
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	if o.Source.name == o.Target.URL() {
		return nil, fmt.Errorf("%s is both the source and the target; give the new registry as --url", o.Target.URL())
	}
	state, ours, err := stateOf(ctx, o.Target)
	if err != nil {
		return nil, fmt.Errorf("cannot read the target: %w", err)
	}
	m := &migration{Options: o, ours: ours, follower: state.Follower, previous: newInventory(), target: &otherTarget{o.Target, o.Progress}}
	if ours {
		m.target = &ourTarget{client: o.Target, source: o.Source.name, progress: o.Progress}
	}
	return m, nil
}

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
	m.mirrors = m.follower != nil
	report := newReport()
	_, p, err := m.survey(ctx, &report)
	if report.Clashes = p.clashes; report.OK() {
		report.count(p.changes)
	}
	return report, err
}

// converge copies until a comparison of fresh readings finds nothing to copy.
func (m *migration) converge(ctx context.Context) (Report, error) {
	report := newReport()
	var sent []change
	for pass := 0; ; pass++ {
		s, p, err := m.survey(ctx, &report)
		if err != nil {
			return report, err
		}
		if pass == 0 && len(p.clashes) > 0 {
			report.Clashes = p.clashes
			return report, nil
		}
		report.Differences = append(append(report.Differences, p.clashes...), m.wrongTimes(sent, s.target)...)
		if len(p.changes) == 0 || !report.OK() || pass == maxPasses {
			for _, c := range p.changes {
				report.Differences = append(report.Differences, difference(c))
			}
			return report, nil
		}
		if sent, err = m.carryOut(ctx, p, s, &report); err != nil {
			return report, err
		}
	}
}

// survey reads both sides and plans. The side that can list all its settings is
// read first, so that the other is asked for them by name.
func (m *migration) survey(ctx context.Context, report *Report) (s sides, p plan, err error) {
	if m.ours {
		if s.target, err = read(ctx, m.Target, "target", nil, m.Progress); err == nil {
			s.source, err = m.readSource(ctx, s.target)
		}
	} else if s.source, err = m.readSource(ctx, nil); err == nil {
		s.source = carriable(s.source)
		s.target, err = read(ctx, m.Target, "target", s.source, m.Progress)
	}
	if err != nil {
		return s, p, err
	}
	p, err = m.plan(ctx, s)
	report.Source, report.Extra, report.Notes = s.source.tally(), p.extra, m.notes(s.source)
	return s, p, err
}

func (m *migration) readSource(ctx context.Context, known *inventory) (*inventory, error) {
	if m.Source.dump != nil {
		return m.Source.dump, nil
	}
	return read(ctx, m.Source.client, "source", known, m.Progress)
}

// carryOut makes a plan's changes and gives them.
func (m *migration) carryOut(ctx context.Context, p plan, s sides, report *Report) ([]change, error) {
	changes, err := m.confirmRemovals(ctx, p.changes, s)
	if err != nil {
		return nil, err
	}
	refusals, err := m.target.apply(ctx, changes, s)
	if errors.Is(err, context.Canceled) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot write to the target (what was copied stays, and running again resumes): %w", err)
	}
	m.previous = s.source
	report.Differences = append(report.Differences, refusals...)
	report.count(changes)
	return changes, nil
}

// wrongTimes checks the timestamps of what was just added. They are no part of
// a comparison, since an item that was there before keeps its own.
func (m *migration) wrongTimes(sent []change, target *inventory) (differences []string) {
	for _, c := range sent {
		if !m.ours || c.Before != nil || mirror.TimeOf(*c.After) == 0 {
			continue
		}
		if have, ok := target.get(mirror.KeyOf(*c.After)); ok && mirror.TimeOf(have) != mirror.TimeOf(*c.After) {
			differences = append(differences, "The two sides disagree on the time of "+mirror.Describe(have)+".")
		}
	}
	return differences
}

// notes tells what the source's reading missed, and what will surprise later.
func (m *migration) notes(source *inventory) []string {
	notes := slices.Clone(source.notes)
	for _, scope := range []registry.Subject{"", registry.Everywhere} {
		if mode := modeIn(source, scope); mode.Frozen() || mode.Imports() {
			notes = append(notes, fmt.Sprintf("The mode of %s is %s, and is copied. Set it to READWRITE on the target when producers should register there.",
				registry.Describe(scope), mode))
		}
	}
	for key, e := range source.entries {
		if m.ours && key.Kind() == storage.KindKEK && e.KEK.Shared {
			return append(notes, "A KEK is shared, but the target contacts no KMS. Clients that use it need access to the KMS themselves.")
		}
	}
	return notes
}

type (
	item   = mirror.Item
	change = mirror.Change
)
