package deprecation

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of deprecations. A migration does not copy them.
var Kind = &registry.Kind{
	ID:        storage.KindDeprecation,
	Name:      "deprecation",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadScope,
	Describe:  describeEdit,
	Undo:      registry.Always(registry.UndoReverts),
	Revert:    revert,
	MayRevert: func(v *registry.View, e registry.Edit) bool { return v.Allows(registry.Write, e.Scope()) },
	Prefix:    prefix,
}

func describeEdit(_ *registry.View, e registry.Edit) registry.Description {
	if e.After == nil {
		d := decode(e.Key, *e.Before)
		return registry.Description{Summary: fmt.Sprintf("lifted the deprecation of %s", d.Target), Version: d.Version}
	}
	d := decode(e.Key, *e.After)
	description := registry.Description{Summary: fmt.Sprintf("deprecated %s", d.Target), Version: d.Version}
	if !d.Sunset.IsZero() {
		description.Summary += " with the sunset " + when.Text(d.Sunset)
	}
	if d.Message != "" {
		description.Details = []string{d.Message}
	}
	return description
}

// revert announces the earlier deprecation again. The time while it was lifted does not count as notice.
func revert(tx *registry.Tx, e registry.Edit) error {
	if err := checkChange(tx, e.Scope()); err != nil {
		return err
	}
	if e.Before == nil {
		tx.Records.Delete(e.Key)
		return nil
	}
	d := decode(e.Key, *e.Before)
	// A subject that has been purged since must not find a deprecation waiting when it comes back.
	if _, err := tx.Versions(d.Subject, true); err != nil {
		return err
	}
	_, err := put(tx, d)
	return err
}
