package mirror

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
)

// Action names a migration's writes in the history.
const Action = "migrate"

// maxNameBytes bounds the name of a source, and that of a run.
const maxNameBytes = 2 << 10

// Batch holds changes that are made together or not at all.
type Batch struct {
	// Source names where the items come from, for the history.
	Source string `json:"source"`
	// Run is that of the [Follower], while there is one.
	Run     string   `json:"run,omitempty"`
	Changes []Change `json:"changes"`
}

// Change adds, replaces or removes an item. The registry must hold Before, or else After
// already, so that sending a change twice is harmless.
type Change struct {
	Before *Envelope `json:"before,omitzero"`
	After  *Envelope `json:"after,omitzero"`
	// IfLastID is for an id counter that is raised to reserve ids. The counter must not have passed it.
	IfLastID *int32 `json:"ifLastId,omitzero"`
}

// Intent describes the writes of a migration from a source. [Copies] recognizes them by
// it, and [Admit] lets them pass.
func Intent(source string) registry.Intent {
	return registry.Intent{Action: Action, Message: "from " + source, Lane: Action}
}

func checkSource(source string) error {
	if source == "" || len(source) > maxNameBytes {
		return errcode.Unprocessable.Errorf(`Name the "source" in 1 to %d bytes.`, maxNameBytes)
	}
	return nil
}

// Receive makes a batch's changes. It parses no schema and obeys no mode, policy or
// compatibility level, so the caller needs the admin grant on every context affected.
func Receive(tx *registry.Tx, batch Batch) error {
	if err := cmp.Or(checkSource(batch.Source), checkRun(tx.View, batch.Run)); err != nil {
		return err
	}
	for _, change := range batch.Changes {
		before, err := openAsAdmin(tx.View, change.Before)
		if err != nil {
			return err
		}
		after, err := openAsAdmin(tx.View, change.After)
		if err != nil {
			return err
		}
		if err := checkReservation(tx.View, after, change.IfLastID); err != nil {
			return err
		}
		if err := replace(tx, before, after); err != nil {
			return err
		}
	}
	return nil
}

// checkReservation refuses to reserve ids that were handed out since the migration chose them.
func checkReservation(v *registry.View, item registry.Item, ifLastID *int32) error {
	counter, isCounter := item.(*registry.ContextItem)
	if !isCounter || ifLastID == nil || v.Records.Context(counter.Name).LastID <= *ifLastID {
		return nil
	}
	return errcode.Conflict.Errorf("The ids that the migration chose in %s are no longer free. "+
		"Run it again, and if this recurs, as an administrator of all contexts.", registry.Describe(counter.Owner()))
}

// openAsAdmin opens one side of a change, and requires the admin grant on the item's
// context. An absent side gives a nil item.
func openAsAdmin(v *registry.View, envelope *Envelope) (registry.Item, error) {
	if envelope == nil {
		return nil, nil
	}
	item, err := envelope.Open()
	if err != nil {
		return nil, err
	}
	return item, v.Require(registry.Admin, registry.ContextScope(item.Owner()))
}

// replace turns before into after. Nil stands for an item that is absent.
func replace(tx *registry.Tx, before, after registry.Item) error {
	item := cmp.Or(after, before)
	keysDiffer := before != nil && after != nil && before.Key() != after.Key()
	if item == nil || keysDiffer {
		return errcode.Unprocessable.Errorf(`A change needs a "before" or an "after", and both must be about the same item.`)
	}
	// An import can only raise an id counter, so its present value does not matter.
	if _, isCounter := item.(*registry.ContextItem); isCounter {
		return importOrRemove(tx, before, after)
	}

	present, err := stored(tx.View, item)
	switch {
	case err != nil:
		return err
	case same(present, after):
		return nil
	case !same(present, before):
		return errcode.Conflict.Errorf(
			"The registry does not hold what the migration expected as %s. Run the migration again.", item.Describe())
	default:
		return importOrRemove(tx, present, after)
	}
}

func importOrRemove(tx *registry.Tx, present, after registry.Item) error {
	if after == nil {
		return present.Remove(tx)
	}
	return after.Import(tx)
}

// stored reads what the registry holds under an item's key, or nil if it holds nothing.
func stored(v *registry.View, item registry.Item) (registry.Item, error) {
	key := item.Key()
	record, found := v.Records.Get(key)
	if !found {
		return nil, nil
	}
	return kinds.Of(key.Kind()).Migration.Export(v, key, record)
}

// same is [registry.Item.Same] for items that may be absent.
func same(a, b registry.Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Same(b)
}
