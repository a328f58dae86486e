package policy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Admit is the registry's hook that closes the ways around a floor. A floor compares with
// live versions, so whoever could delete, restore or import those could choose what a break is
// measured against. It looks at a write's edits, and so covers every route that makes them.
func Admit(tx *registry.Tx, _ registry.Intent) error {
	if registry.CallerOf(tx.Context()).Grants == nil || !anyUnder(tx.View, storage.KindFloor.Key()) {
		return nil
	}
	for _, edit := range tx.Records.Edits() {
		var err error
		switch edit.Key.Kind() {
		case storage.KindVersion:
			err = admitVersion(tx, edit)
		case storage.KindConfig:
			err = admitConfig(tx.View, edit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admitVersion asks for a floor's grant if an edit changes the versions that the floor compares
// with, other than by a registration that was judged.
func admitVersion(tx *registry.Tx, edit storage.Edit) error {
	version := cmp.Or(edit.After, edit.Before).Version(edit.Key)
	wasLive := edit.Before != nil && !edit.Before.Version(edit.Key).Deleted
	isLive := edit.After != nil && !version.Deleted
	if wasLive == isLive || tx.Judged(version.VersionKey) {
		return nil
	}
	verb := "delete"
	if isLive {
		verb = "restore or import"
	}
	latest, _ := tx.LatestRecord(version.Subject)
	superseded := latest.Number > version.Number
	for _, floor := range (Floors{}).Of(tx.View, version.Subject) {
		if superseded && !readsPast(floor.Floor) {
			continue
		}
		action := fmt.Sprintf("%s version %d of %s, which the floor compares with", verb, version.Number, registry.Describe(version.Subject))
		if err := tx.RequireFloor(floor, action); err != nil {
			return err
		}
	}
	return nil
}

// readsPast reports whether a floor depends on the live versions before the latest.
func readsPast(floor model.Floor) bool {
	return floor.Level.Transitive() || slices.ContainsFunc(floor.Refuse, check.NeedsPast)
}

// admitConfig asks for a floor's grant if an edit changes an alias, which would show a
// subject's clients the versions of another.
func admitConfig(v *registry.View, edit storage.Edit) error {
	subject := registry.ScopeInKey(edit)
	if subject.Name() == "" || v.AliasIn(edit.Before) == v.AliasIn(edit.After) {
		return nil
	}
	for _, floor := range (Floors{}).Of(v, subject) {
		if err := v.RequireFloor(floor, "change the alias of "+registry.Describe(subject)); err != nil {
			return err
		}
	}
	return nil
}
