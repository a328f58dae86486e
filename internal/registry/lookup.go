package registry

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// LookupOptions tunes [View.Lookup].
type LookupOptions struct {
	Normalize bool
	// Deleted finds soft-deleted versions too.
	Deleted bool
}

// Lookup finds the version of a subject that has some content. It falls through
// to other contexts.
func (v *View) Lookup(subject Subject, content model.Content, o LookupOptions) (Version, error) {
	if err := v.Require(Read, subject); err != nil {
		return Version{}, err
	}
	content = content.Canonical()
	how := check.ParsingFor(v.EffectiveConfig(subject), o.Normalize).Lenient()
	for candidate := range v.namesakes(subject) {
		found, err := v.lookupIn(candidate, content, how, o.Deleted)
		switch {
		case found != nil:
			return *found, nil
		case err != nil && (candidate == subject || errcode.Of(err) == 0):
			return Version{}, err
		}
	}
	// What was imported unchecked is found, but a miss may not hide an invalid text.
	if how.Unvalidated = true; !blank(content.Text) && !v.EffectiveMode(subject).Imports() {
		if _, err := v.propose(subject.Context(), content, how); err != nil {
			return Version{}, err
		}
	}
	return Version{}, v.notFound(subject, o.Deleted,
		errcode.SchemaNotFound.Errorf("No version of %s has this schema.", Describe(subject)))
}

// lookupIn matches content as it was sent, then as registering would complete it.
func (v *View) lookupIn(subject Subject, content model.Content, how check.Parsing, deleted bool) (*Version, error) {
	if blank(content.Text) {
		return nil, nil
	}
	d, err := v.propose(subject.Context(), content, how)
	if err != nil {
		return nil, err
	}
	if found, err := v.match(subject, d, deleted); found != nil || err != nil {
		return found, err
	}
	previous, err := v.latest(subject)
	if previous == nil {
		return nil, err
	}
	d.Content = d.Content.Inherit(previous.content(), v.EffectiveConfig(subject))
	return v.match(subject, d, deleted)
}

// latest reads a subject's highest live version, which is nil if it has none.
func (v *View) latest(subject Subject) (*Version, error) {
	record, ok := v.LatestRecord(subject)
	if !ok {
		return nil, nil
	}
	return found(v.Load(record))
}

func found(version Version, err error) (*Version, error) {
	if err != nil {
		return nil, err
	}
	return &version, nil
}

// match finds the version with a proposal's very identity, else the highest that
// is loosely the same.
func (v *View) match(subject Subject, d check.Proposal, deleted bool) (*Version, error) {
	if id, ok := v.idOf(subject.Context(), d.GUID(), contentBlob(d.Content).Digest()); ok {
		if h, ok := v.holderIn(subject, id); ok && (deleted || !h.Deleted) {
			return found(v.loadHolder(h))
		}
	}
	return v.matchLoosely(d, v.newestFirst(subject, deleted))
}

// matchLoosely finds the first candidate that its format takes for the same
// schema, with the same references and contract.
func (v *View) matchLoosely(d check.Proposal, candidates iter.Seq[storage.Version]) (*Version, error) {
	wanted := likeness(d.Schema)
	for record := range candidates {
		if record.Likeness != wanted && record.Likeness != 0 {
			continue
		}
		version, err := v.Load(record)
		if err = cmp.Or(err, v.ctx.Err()); err != nil {
			return nil, err
		}
		if !sameContract(d.Content, version) {
			continue
		}
		schema, err := v.ParseRecord(record)
		switch {
		case errors.Is(err, errcode.InvalidSchema): // It equals no text that parses.
		case err != nil:
			return nil, err
		case schema.Fingerprint() == d.Schema.Fingerprint():
			return &version, nil
		}
	}
	return nil, nil
}

// sameContract compares all but the text. A request without references may
// spell the referenced types inline.
func sameContract(request model.Content, stored Version) bool {
	return request.Type == stored.Type &&
		(len(request.References) == 0 || slices.Equal(request.References, stored.References)) &&
		request.RuleSet.Equal(stored.RuleSet) && sameMetadata(request.Metadata, stored)
}

// sameMetadata overlooks a stamp that only one side has, if the request's names
// the stored version.
func sameMetadata(request *model.Metadata, stored Version) bool {
	stamp, requestStamped := request.Stamp()
	if _, storedStamped := stored.Metadata.Stamp(); requestStamped == storedStamped {
		return request.Equal(stored.Metadata)
	}
	if requestStamped && stamp != strconv.Itoa(int(stored.Number)) {
		return false
	}
	return request.Unstamped().Equal(stored.Metadata.Unstamped())
}
