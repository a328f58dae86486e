package plan

import (
	"errors"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// keepSource stores the author's source with the version that has the desired schema.
func (r *run) keepSource(o *outcome, version registry.Version, desired DesiredSubject) error {
	if desired.Source == nil {
		return nil
	}
	isNew := o.Action == NewVersion
	offer := sources.Offer{Source: *desired.Source, Sent: desired.Text, Version: version, Normalize: desired.Normalize, IsNew: isNew}
	stored, err := sources.Keep(r.tx, offer)
	if errors.Is(err, sources.ErrNotKept) {
		o.Notes = append(o.Notes, err.Error())
		return nil
	}
	if err != nil || !stored || isNew {
		return err
	}
	o.SourceChanged = true
	if o.Action == Unchanged {
		o.Action = SourceChanged
	}
	r.noteMissingGrant(o, registry.Write)
	return nil
}

// asStored gives content the text of a version, if that version's source was sent as this very text.
// So a file that has not changed is unchanged, whatever a registration would make of it today.
func (r *run) asStored(version registry.Version, content model.Content, normalize bool) model.Content {
	if sources.CameFrom(r.tx.View, version, content.Text, normalize) {
		content.Text = version.Text
	}
	return content
}
