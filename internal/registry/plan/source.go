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
	return r.offerSource(o, sources.Offer{Source: *desired.Source, Sent: desired.Text, Version: version, Normalize: desired.Normalize})
}

// copySource is [run.keepSource] for a promoted version, whose text is a stored one.
func (r *run) copySource(o *outcome, source sources.Source) error {
	version, err := r.versionOf(o)
	if err != nil {
		return err
	}
	offer, err := sources.OfferCopy(r.tx.View, source, version)
	if errors.Is(err, sources.ErrNotKept) {
		o.Notes = append(o.Notes, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	return r.offerSource(o, offer)
}

// offerSource stores a source if it is worth keeping, and notes what became of it.
func (r *run) offerSource(o *outcome, offer sources.Offer) error {
	offer.IsNew = o.Action == NewVersion
	stored, err := sources.Keep(r.tx, offer)
	if errors.Is(err, sources.ErrNotKept) {
		o.Notes = append(o.Notes, err.Error())
		return nil
	}
	if err != nil || !stored || offer.IsNew {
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
