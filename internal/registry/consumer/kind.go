package consumer

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of declared consumers. A migration does not copy them.
var Kind = &registry.Kind{
	ID:        storage.KindConsumer,
	Name:      "consumer",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadScope,
	Describe:  describeEdit,
	Undo:      registry.Always(registry.UndoReverts),
	Revert:    revert,
	MayRevert: mayRevert,
	Prefix:    prefix,
	Hidden:    onlyForgetsVersion,
}

// onlyForgetsVersion recognizes the edit that [BeforePurge] makes in a declaration that stays.
func onlyForgetsVersion(e storage.Edit) bool {
	if e.Before == nil || e.After == nil {
		return false
	}
	before := decode(e.Key, *e.Before)
	before.Version = 0
	return before.record() == *e.After
}

func describeEdit(_ *registry.View, e registry.Edit) registry.Description {
	verb := "declared"
	if e.After == nil {
		verb = "withdrew"
	}
	return registry.Description{Summary: fmt.Sprintf("%s the consumer %q of %s", verb, e.Key.Parts()[1], registry.Describe(e.Scope()))}
}

func mayRevert(v *registry.View, e registry.Edit) bool {
	return requireOwner(v, decode(e.Key, *cmp.Or(e.Before, e.After))) == nil
}

// revert puts the earlier declaration back, for its owner or an administrator.
func revert(tx *registry.Tx, e registry.Edit) error {
	c := decode(e.Key, *cmp.Or(e.Before, e.After))
	if err := requireOwner(tx.View, c); err != nil {
		return err
	}
	if e.Before == nil {
		tx.Records.Delete(e.Key)
		return nil
	}
	if _, kept := tx.Records.Blob(c.reader); !kept {
		return errcode.Conflict.Errorf("The schema that the consumer %q had is no longer stored. Declare it again.", c.Name)
	}
	if _, err := tx.Versions(c.Subject, true); err != nil {
		return err
	}
	if err := admit(tx, c); err != nil {
		return err
	}
	tx.Records.Put(e.Key, *e.Before)
	return nil
}
