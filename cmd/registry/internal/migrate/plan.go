package migrate

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// If many live versions vanish from a source between two readings, it has probably
// started on a lost topic, and a migration refuses to erase them from the target.
const (
	// maxVanishedOfMost applies when they are most of the target's versions.
	maxVanishedOfMost = 100
	// maxVanishedOfAll applies when the source has no version left.
	maxVanishedOfAll = 10
)

// sides is one reading of each registry.
type sides struct{ source, target *inventory }

// plan is what a migration will do about the differences between two sides.
type plan struct {
	sides
	changes []change
	clashes []string
	// extra counts what only the target has, and keeps.
	extra Tally
}

// plan decides on each difference: to make the change, to keep what the target
// has, or that it is a clash.
func (m *migration) plan(ctx context.Context, s sides) (plan, error) {
	differences := compare(s.source, s.target)
	replaceable, err := m.replaceable(ctx, differences, s)
	if err != nil {
		return plan{}, fmt.Errorf("cannot read the target: %w", err)
	}
	p := plan{sides: s, clashes: idClashes(differences, s.target), extra: Tally{}}
	for _, c := range differences {
		item := c.item()
		isLeftover := !m.native && item.Owner().Name() == counterSubject
		mayErase := m.following || isLeftover
		mayReplace := replaceable[item.Key()] && (mayErase || !c.erases())
		switch {
		case c.isAddition(), isCounter(item), mayReplace:
			p.changes = append(p.changes, c)
		case c.isRemoval():
			p.extra[item.Key().Kind()]++
		case !redefinesID(c): // idClashes has reported those that do.
			p.clashes = append(p.clashes, c.difference())
		}
	}
	return p, nil
}

// redefinesID reports whether a replacement keeps a version's id but not its schema.
func redefinesID(c change) bool {
	after, ok := c.after.(*registry.VersionItem)
	return ok && after.ID == c.before.(*registry.VersionItem).ID && c.erases()
}

// replaceable tells, for each item of the target that differs, whether it is a copy. While
// following, so is an item that the source had at the last pass, whoever wrote it.
func (m *migration) replaceable(ctx context.Context, differences []change, s sides) (map[storage.Key]bool, error) {
	var differing []registry.Item
	for _, c := range differences {
		if !c.isAddition() && !isCounter(c.before) {
			differing = append(differing, c.before)
		}
	}
	copies, err := m.target.copies(ctx, differing, s)
	if err != nil {
		return nil, err
	}
	replaceable := map[storage.Key]bool{}
	for i, item := range differing {
		previous, found := m.previous.get(item.Key())
		wasInSource := m.following && found && previous.Same(item)
		replaceable[item.Key()] = copies[i] || wasInSource
	}
	return replaceable, nil
}

// confirmRemovals returns the changes to make. If there are removals, it reads the source
// again, and keeps only those of items that are missing both times.
func (m *migration) confirmRemovals(ctx context.Context, p plan) ([]change, error) {
	if !slices.ContainsFunc(p.changes, change.isRemoval) {
		return p.changes, nil
	}
	again, err := m.readSource(ctx, p.target)
	if err != nil {
		return nil, err
	}
	var confirmed []change
	vanished := 0
	for _, c := range p.changes {
		if c.isRemoval() {
			if _, reappeared := again.get(c.before.Key()); reappeared {
				continue
			}
			if isLiveVersion(c.before) {
				vanished++
			}
		}
		confirmed = append(confirmed, c)
	}

	mostVanished := vanished > maxVanishedOfMost && 2*vanished > p.target.tally()[storage.KindVersion]
	allVanished := vanished > maxVanishedOfAll && again.tally()[storage.KindVersion] == 0
	if mostVanished || allVanished {
		return nil, fmt.Errorf("%d live versions have vanished from the source, which is most of them, so nothing is erased; "+
			"check the source and its login, or migrate into an empty target", vanished)
	}
	return confirmed, nil
}

func isLiveVersion(item registry.Item) bool {
	v, ok := item.(*registry.VersionItem)
	return ok && !v.Deleted
}
