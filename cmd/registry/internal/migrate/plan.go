package migrate

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// So many live versions may vanish from a source between two readings before that
// looks like an accident: if they are most of it, and if it has no version left,
// as when it has started on a lost topic.
const (
	massErasure  = 100
	totalErasure = 10
)

// sides is one reading of each registry.
type sides struct{ source, target *inventory }

// plan is what a comparison calls for.
type plan struct {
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
	p := plan{clashes: idClashes(differences, s.target), extra: Tally{}}
	for _, c := range differences {
		it := mirror.Either(c)
		mayErase := m.mirrors || !m.ours && mirror.SubjectOf(it).Name() == counterSubject
		switch {
		case c.Before == nil, it.Context != nil, replaceable[mirror.KeyOf(it)] && (mayErase || !erases(c)):
			p.changes = append(p.changes, c)
		case c.After == nil:
			p.extra[mirror.KeyOf(it).Kind()]++
		case it.Version == nil || it.Version.ID != c.Before.Version.ID || !erases(c): // Else its id is listed.
			p.clashes = append(p.clashes, difference(c))
		}
	}
	return p, nil
}

// replaceable finds the copies among the target's items that differ. While
// following, an item that the source had at the last reading is one too, whoever
// wrote it.
func (m *migration) replaceable(ctx context.Context, differences []change, s sides) (map[storage.Key]bool, error) {
	var contested []item
	for _, c := range differences {
		if c.Before != nil && c.Before.Context == nil {
			contested = append(contested, *c.Before)
		}
	}
	copies, err := m.target.copies(ctx, contested, s)
	if err != nil {
		return nil, err
	}
	replaceable := map[storage.Key]bool{}
	for i, it := range contested {
		was, known := m.previous.get(mirror.KeyOf(it))
		replaceable[mirror.KeyOf(it)] = copies[i] || m.mirrors && known && mirror.Same(was, it)
	}
	return replaceable, nil
}

func isRemoval(c change) bool { return c.After == nil }

// confirmRemovals reads the source again, and keeps only the removals of items
// that are missing both times.
func (m *migration) confirmRemovals(ctx context.Context, changes []change, s sides) ([]change, error) {
	if !slices.ContainsFunc(changes, isRemoval) {
		return changes, nil
	}
	again, err := m.readSource(ctx, s.target)
	if err != nil {
		return nil, err
	}
	live := 0
	changes = slices.DeleteFunc(changes, func(c change) bool {
		_, back := again.get(mirror.KeyOf(mirror.Either(c)))
		if isRemoval(c) && !back && c.Before.Version != nil && !c.Before.Version.Deleted {
			live++
		}
		return isRemoval(c) && back
	})
	most, all := 2*live > s.target.tally()[storage.KindVersion], again.tally()[storage.KindVersion] == 0
	if most && live > massErasure || all && live > totalErasure {
		return nil, fmt.Errorf("%d live versions have vanished from the source, which is most of them, so nothing is erased; "+
			"check the source and its login, or migrate into an empty target", live)
	}
	return changes, nil
}
