package mirror

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// followerKey holds a [Follower] from the start of following to cut-over.
// It is a record like any other, so it survives restarts and reaches all nodes.
// It never expires: a registry that took writes while its follower was down
// would hand out ids that the source hands out too.
var followerKey = storage.KindMigration.Key("follower")

func followerOf(v *registry.View) *Follower {
	record, _ := v.Records.Get(followerKey)
	return model.Decode[*Follower](record.Value)
}

var errFollowing = errcode.NotPermitted.Errorf(
	"This registry follows another and takes no writes of its own. Write to that one, or end the migration with `registry migrate --cut-over`.")

// Admit is the registry's hook that refuses other writes while it follows. One
// that changes nothing passes, so producers can register what is already there.
func Admit(tx *registry.Tx, intent registry.Intent) error {
	if _, following := tx.Records.Get(followerKey); following && intent.Action != Action && len(tx.Records.Edits()) > 0 {
		return errFollowing
	}
	return nil
}

// checkRun lets a follower write only while it is the one, and anybody else
// only while there is none.
func checkRun(v *registry.View, run string) error {
	switch follower := followerOf(v); {
	case follower == nil && run == "", follower != nil && follower.Run == run:
		return nil
	case run == "":
		return errFollowing
	default:
		return errcode.Conflict.Errorf("This run is not the registry's follower any more: the migration was cut over, or another run took over.")
	}
}

// Lock makes a run the registry's follower. It takes over from an earlier run
// with the same source.
func Lock(tx *registry.Tx, follower Follower) (Follower, error) {
	if err := cmp.Or(tx.Require(registry.Admin, registry.Everywhere), checkSource(follower.Source)); err != nil {
		return follower, err
	}
	if follower.Run == "" || len(follower.Run) > maxSourceBytes {
		return follower, errcode.Unprocessable.Errorf(`Give the "run" a random name of 1 to %d bytes.`, maxSourceBytes)
	}
	follower.Since = tx.Records.Now()
	if earlier := followerOf(tx.View); earlier != nil {
		if earlier.Source != follower.Source {
			return follower, errcode.Conflict.Errorf("This registry already follows %q. Give that source, or end it with `registry migrate --cut-over`.", earlier.Source)
		}
		follower.Since = earlier.Since
	}
	tx.Records.Put(followerKey, storage.Record{Value: model.Encode(follower)})
	return follower, nil
}

// Unlock ends following. Given a run, it does so only if that is the follower.
func Unlock(tx *registry.Tx, run string) error {
	if err := tx.Require(registry.Admin, registry.Everywhere); err != nil {
		return err
	}
	if err := checkRun(tx.View, run); run != "" && err != nil {
		return err
	}
	tx.Records.Delete(followerKey)
	return nil
}
