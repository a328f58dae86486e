package mirror

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror/follower"
)

// Follower is the migration that alone may write to a registry.
type Follower = follower.Follower

var errFollowing = errcode.NotPermitted.Errorf("This registry follows another and takes no writes of its own. " +
	"Write to that one, or end the migration with `registry migrate --cut-over`.")

// Admit is the registry's hook that refuses other writes while it follows. A write that
// changes nothing passes, so producers can still register a schema that is already there.
func Admit(tx *registry.Tx, intent registry.Intent) error {
	if intent.Action == Action || follower.Get(tx.View) == nil {
		return nil
	}
	if len(tx.Records.Edits()) > 0 {
		return errFollowing
	}
	return nil
}

// checkRun lets a run write only while it is the follower. A migration that does not
// follow has an empty run, and may write only while there is no follower.
func checkRun(v *registry.View, run string) error {
	currentRun := ""
	if current := follower.Get(v); current != nil {
		currentRun = current.Run
	}
	switch run {
	case currentRun:
		return nil
	case "":
		return errFollowing
	default:
		return errcode.Conflict.Errorf(
			"This run is not the registry's follower any more: the migration was cut over, or another run took over.")
	}
}

// Lock makes a run the registry's follower. It takes over from an earlier run with the
// same source.
func Lock(tx *registry.Tx, next Follower) (Follower, error) {
	if err := cmp.Or(tx.Require(registry.Admin, registry.Everywhere), checkSource(next.Source)); err != nil {
		return next, err
	}
	if next.Run == "" || len(next.Run) > maxNameBytes {
		return next, errcode.Unprocessable.Errorf(`Give the "run" a random name of 1 to %d bytes.`, maxNameBytes)
	}
	next.Since = tx.Records.Now()
	if earlier := follower.Get(tx.View); earlier != nil {
		if earlier.Source != next.Source {
			return next, errcode.Conflict.Errorf(
				"This registry already follows %q. Give that source, or end it with `registry migrate --cut-over`.", earlier.Source)
		}
		next.Since = earlier.Since
	}
	follower.Put(tx, next)
	return next, nil
}

// Unlock ends following. Given a run, it does so only if that run is the follower.
func Unlock(tx *registry.Tx, run string) error {
	if err := tx.Require(registry.Admin, registry.Everywhere); err != nil {
		return err
	}
	if run != "" {
		if err := checkRun(tx.View, run); err != nil {
			return err
		}
	}
	follower.Delete(tx)
	return nil
}
