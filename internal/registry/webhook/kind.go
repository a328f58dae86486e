package webhook

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of subscriptions. An undo cannot bring back an erased URL. A
// migration does not copy them, since two registries would then send each event.
var Kind = &registry.Kind{
	ID:       storage.KindWebhook,
	Name:     "webhook",
	Scope:    registry.ScopeEverywhere,
	MayRead:  func(v *registry.View, _ registry.Subject) bool { return requireAdmin(v) == nil },
	Describe: describeEdit,
	Undo:     registry.Always(registry.UndoRefuses),
}

func describeEdit(_ *registry.View, e registry.Edit) registry.Description {
	value := model.Decode[stored](cmp.Or(e.After, e.Before).Value)
	summary := fmt.Sprintf("%s the webhook %q: %s of the subjects %.300q, as %s to %s",
		e.Operation(), e.Key.Parts()[0], value.Events, value.SubjectPrefix+"*", value.Format, value.Origin)
	if value.Paused {
		summary += ", paused"
	}
	if e.Operation() == registry.Updated && e.Before.Blob != e.After.Blob {
		summary += ", with a new URL, secret or token"
	}
	return registry.Description{Summary: summary}
}
