package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// UndoAction names an undo in the history.
const UndoAction = "undo"

// Undo reverses a change: what it registered is soft-deleted, what it
// soft-deleted returns, and its settings revert. Counters stay, so no id or
// number is handed out again. If later changes depend on it, the error is an
// [errcode.Conflict] that names them.
func Undo(tx *registry.Tx, revision uint64) error {
	change, err := find(tx.View, revision)
	if err != nil {
		return err
	}
	u := undoing{tx: tx, change: change, doomed: map[storage.VersionKey]bool{}}
	for _, e := range change.Edits {
		if err := u.sort(e); err != nil {
			return err
		}
	}
	for _, step := range []func() error{u.checkStanding, u.checkUntouched, u.checkUnused, u.revertSettings, u.restore, u.softDelete, u.checkRestored} {
		if err := step(); err != nil || len(u.obstacles.found) > 0 {
			return cmp.Or(u.obstacles.refusal(revision), err)
		}
	}
	if len(tx.Records.Edits()) == 0 {
		return errcode.Conflict.Errorf("Revision %d changed nothing that an undo reverses.", revision)
	}
	return nil
}

// undoing is one undo on its way through the steps.
type undoing struct {
	tx     *registry.Tx
	change storage.Change

	// edits are those to reverse. They are sorted into the three lists below.
	edits               []storage.Edit
	settings            []storage.Edit
	returning, departed []storage.Version
	doomed              map[storage.VersionKey]bool

	obstacles obstacles
}

// sort files an edit under the way to reverse it, or refuses the whole undo.
func (u *undoing) sort(e storage.Edit) error {
	kind := e.Key.Kind()
	switch {
	case routine(e) || kind == storage.KindColumns: // Ids are given for ever.
		return nil
	case !readable(u.tx.View, e):
		return errcode.Forbidden.Errorf("User is denied operation %s on a part of revision %d, and a change is undone whole. Ask an administrator.",
			registry.Read, u.change.Revision)
	case kind == storage.KindVersion:
		return u.sortVersion(e)
	case kind == storage.KindConfig, kind == storage.KindMode, kind == storage.KindPolicy, deletesContext(e):
		u.edits, u.settings = append(u.edits, e), append(u.settings, e)
		return nil
	default:
		return errcode.Conflict.Errorf("Revision %d cannot be undone: it %s. Reverse that through its own routes or command.",
			u.change.Revision, describe(u.tx.View, u.change.Revision, e).Summary)
	}
}

func (u *undoing) sortVersion(e storage.Edit) error {
	version := cmp.Or(e.After, e.Before).Version(e.Key)
	switch op := operation(e); {
	case op == Removed && !u.revived(version):
		return errcode.Conflict.Errorf("Revision %d cannot be undone: it deleted version %d of %s permanently. Register the schema again, or restore a backup.",
			u.change.Revision, version.Number, registry.Describe(version.Subject))
	case op == Removed, op == SoftDeleted:
		u.returning = append(u.returning, e.Before.Version(e.Key))
	case op == Updated, version.Deleted:
		return nil
	default:
		u.departed, u.doomed[version.VersionKey] = append(u.departed, version), true
	}
	u.edits = append(u.edits, e)
	return nil
}

// revived reports whether a soft-deleted version went only because the change
// registered its schema again. Its text lives on, so it can be put back.
func (u *undoing) revived(gone storage.Version) bool {
	return slices.ContainsFunc(u.departed, func(v storage.Version) bool { return v.Subject == gone.Subject && v.ID == gone.ID })
}

// checkStanding refuses a change of which nothing is left to reverse.
func (u *undoing) checkStanding() error {
	var last uint64
	for _, e := range u.edits {
		if !u.reversed(e) {
			return nil
		}
		last = max(last, lastWrite(u.tx.View, e.Key))
	}
	by, found := u.tx.Records.Change(last)
	if !found {
		return nil
	}
	return errcode.Conflict.Errorf("Revision %d has been reversed already, by revision %d (%s by %s). Nothing is left to undo.",
		u.change.Revision, last, by.Action, by.Actor)
}

// reversed reports whether a record is as the undo would leave it.
func (u *undoing) reversed(e storage.Edit) bool {
	if e.Key.Kind() == storage.KindVersion {
		if key := cmp.Or(e.After, e.Before).Version(e.Key).VersionKey; u.doomed[key] {
			return !live(u.tx.View, key)
		}
	}
	return u.holds(e.Key, e.Before)
}

// holds reports whether a key has a record, or with nil none.
func (u *undoing) holds(key storage.Key, record *storage.Record) bool {
	now, exists := u.tx.Records.Get(key)
	return exists == (record != nil) && (!exists || now == *record)
}

// checkUntouched asks whether each record is as the change left it. It looks at
// the state, not at the log, so a later change that was itself undone is no obstacle.
func (u *undoing) checkUntouched() error {
	for _, e := range u.edits {
		if !u.holds(e.Key, e.After) {
			u.obstacles.add(u.tx.View, e.Key, "")
		}
	}
	return nil
}

// checkUnused looks for live versions that follow, or refer to, one that is to go.
func (u *undoing) checkUnused() error {
	for _, version := range u.departed {
		for later := range u.tx.Records.NewestFirst(version.Subject) {
			if later.Number <= version.Number {
				break
			}
			if !later.Deleted && !u.doomed[later.VersionKey] && lastWrite(u.tx.View, later.Key()) > u.change.Revision {
				u.obstacles.add(u.tx.View, later.Key(), fmt.Sprintf("which follows version %d", version.Number))
			}
		}
		for referrer := range u.tx.Records.Referrers(version.VersionKey) {
			if !referrer.Deleted && !u.doomed[referrer.VersionKey] {
				u.obstacles.add(u.tx.View, referrer.Key(), fmt.Sprintf("which refers to version %d of %s", version.Number, registry.Describe(version.Subject)))
			}
		}
	}
	return nil
}

func (u *undoing) revertSettings() error {
	for _, e := range u.settings {
		if err := u.revert(e); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoing) revert(e storage.Edit) error {
	scope := scopeOf(e)
	if e.Key.Kind() == storage.KindMode {
		var mode *string
		if e.Before != nil {
			mode = &e.Before.Value
		}
		return u.tx.SetMode(scope, mode, true) // Forced, a return to IMPORT purges nothing.
	}
	if err := cmp.Or(u.tx.Require(registry.Configure, scope), u.tx.RequireWritable(scope)); err != nil {
		return err
	}
	if e.Before == nil {
		u.tx.Records.Delete(e.Key)
	} else {
		u.tx.Records.Put(e.Key, *e.Before)
	}
	return nil
}

func (u *undoing) restore() error {
	for _, version := range u.returning {
		if err := cmp.Or(u.tx.Require(registry.Write, version.Subject), u.tx.RequireWritable(version.Subject)); err != nil {
			return err
		}
		u.tx.Records.PutVersion(version)
	}
	return nil
}

// softDelete deletes what the change brought, each version after those of them
// that refer to it.
func (u *undoing) softDelete() error {
	var newestFirst []storage.VersionKey
	for _, version := range slices.Backward(u.departed) {
		newestFirst = append(newestFirst, version.VersionKey)
	}
	ordered, _ := refs.Sort(newestFirst, func(key storage.VersionKey) (referrers []storage.VersionKey) {
		for referrer := range u.tx.Records.Referrers(key) {
			if u.doomed[referrer.VersionKey] {
				referrers = append(referrers, referrer.VersionKey)
			}
		}
		return referrers
	})
	for _, key := range ordered {
		if _, err := u.tx.DeleteVersion(key.Subject, key.Number); err != nil {
			return err
		}
	}
	return nil
}

// checkRestored asks that what returns has its references, and is compatible with
// the versions that it has never been live beside.
func (u *undoing) checkRestored() error {
	before, err := u.tx.AsOf(u.change.Revision - 1)
	if err != nil {
		return err
	}
	returned := map[registry.Subject]map[int32]bool{}
	for _, version := range u.returning {
		if version.Deleted {
			continue
		}
		if returned[version.Subject] == nil {
			returned[version.Subject] = map[int32]bool{}
		}
		returned[version.Subject][version.Number] = true
		for _, target := range version.References {
			if !live(u.tx.View, target) && live(before, target) {
				u.obstacles.add(u.tx.View, target.Key(), fmt.Sprintf("which version %d of %s refers to", version.Number, registry.Describe(version.Subject)))
			}
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(returned)) {
		if err := u.checkNewcomers(subject, returned[subject], before); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoing) checkNewcomers(subject registry.Subject, returned map[int32]bool, before *registry.View) error {
	newcomers := map[int32]bool{}
	var versions []storage.Version
	for version := range u.tx.Records.Versions(subject) {
		if !version.Deleted {
			versions = append(versions, version)
			newcomers[version.Number] = !live(before, version.VersionKey)
		}
	}
	if !slices.ContainsFunc(versions, func(v storage.Version) bool { return newcomers[v.Number] }) {
		return nil
	}
	for _, version := range versions {
		findings, err := u.tx.Recheck(version, func(earlier int32) bool {
			return newcomers[version.Number] && returned[earlier] || returned[version.Number] && newcomers[earlier]
		})
		if err != nil {
			return err
		}
		if len(findings) > 0 {
			newcomer, other := version.VersionKey, int32(findings[0].Version)
			if !newcomers[newcomer.Number] {
				newcomer.Number, other = other, newcomer.Number
			}
			u.obstacles.add(u.tx.View, newcomer.Key(), fmt.Sprintf("which is incompatible with version %d (%s)", other, findings[0].Message))
		}
	}
	return nil
}

func live(v *registry.View, key storage.VersionKey) bool {
	version, ok := v.Records.Version(key)
	return ok && !version.Deleted
}
