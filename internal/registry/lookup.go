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
	// IgnoreNormalizeConfig is that of a [Request].
	IgnoreNormalizeConfig bool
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
	how := parsingFor(v.EffectiveConfig(subject), o.Normalize, o.IgnoreNormalizeConfig).Lenient()
	deletion := DeletionFor(o.Deleted)
	lost := false
	for candidate := range v.acrossContexts(subject) {
		version, err := v.lookupIn(candidate, content, how, deletion)
		if version != nil && v.checkNotLost(subject, version.record) == nil {
			return *version, nil
		}
		lost = lost || version != nil
		// A refusal in another context, such as a reference that does not exist
		// there, only means that the schema is not in that context.
		refusedElsewhere := candidate != subject && errcode.Of(err) != 0
		if err != nil && !refusedElsewhere {
			return Version{}, err
		}
	}

	// The search was lenient, so that it finds schemas that were imported unchecked.
	// After a miss, an invalid text is reported as invalid and not as unknown.
	how.Unvalidated = true
	if !blank(content.Text) && !v.EffectiveMode(subject).Imports() {
		if _, err := v.propose(subject.Context(), content, how); err != nil {
			return Version{}, err
		}
	}
	err := v.notFound(subject, deletion, errcode.SchemaNotFound.Errorf("No version of %s has this schema.", Describe(subject)))
	if lost {
		err = explainLost(err)
	}
	return Version{}, err
}

// lookupIn searches one subject. It tries the content as it was sent, and then with
// the metadata and rules that a registration would inherit. Nil means no match.
func (v *View) lookupIn(subject Subject, content model.Content, how check.Parsing, deletion Deletion) (*Version, error) {
	if blank(content.Text) {
		return nil, nil
	}
	proposal, err := v.propose(subject.Context(), content, how)
	if err != nil {
		return nil, err
	}
	if version, err := v.match(subject, proposal, deletion); version != nil || err != nil {
		return version, err
	}
	previous, err := v.latest(subject)
	if previous == nil {
		return nil, err
	}
	proposal.Content = proposal.Content.Inherit(previous.content(), v.EffectiveConfig(subject))
	return v.match(subject, proposal, deletion)
}

// match finds the version whose stored content is exactly the proposal's, or else
// the highest one that [View.matchLoosely] accepts. Nil means no match.
func (v *View) match(subject Subject, proposal check.Proposal, deletion Deletion) (*Version, error) {
	if id, ok := v.idOf(subject.Context(), proposal.GUID(), contentBlob(proposal.Content).Digest()); ok {
		if h, ok := v.holderIn(subject, id); ok && deletion.Admits(h.Deleted) {
			return found(v.loadHolder(h))
		}
	}
	return v.matchLoosely(proposal, v.newestFirst(subject, deletion))
}

// matchLoosely finds a candidate that has the proposal's schema, as it is stored today or
// else as it was formerly.
func (v *View) matchLoosely(proposal check.Proposal, candidates iter.Seq[storage.Version]) (*Version, error) {
	if version, err := v.matchFingerprint(proposal, candidates); version != nil || err != nil {
		return version, err
	}
	return v.matchFormerText(proposal, candidates)
}

// matchFingerprint finds the first candidate that its format takes for the same
// schema, with the same references and contract.
func (v *View) matchFingerprint(proposal check.Proposal, candidates iter.Seq[storage.Version]) (*Version, error) {
	wanted := shortFingerprint(proposal.Schema)
	for record := range candidates {
		// The stored fingerprint rules most versions out without a parse. It is 0 if unknown.
		if record.Likeness != 0 && record.Likeness != wanted {
			continue
		}
		version, err := v.Load(record)
		if err := cmp.Or(err, v.ctx.Err()); err != nil {
			return nil, err
		}
		if !sameContract(proposal.Content, version) {
			continue
		}
		schema, err := v.ParseRecord(record)
		switch {
		case errors.Is(err, errcode.InvalidSchema):
			continue // A migrated text that does not parse cannot equal one that does.
		case err != nil:
			return nil, err
		case schema.Fingerprint() == proposal.Schema.Fingerprint():
			return &version, nil
		}
	}
	return nil, nil
}

// sameContract compares everything but the text. A request without references may
// have the referenced types inline, so it matches any stored references.
func sameContract(request model.Content, stored Version) bool {
	sameReferences := len(request.References) == 0 || slices.Equal(request.References, stored.References)
	return request.Type == stored.Type &&
		sameReferences &&
		request.RuleSet.Equal(stored.RuleSet) &&
		sameMetadata(request.Metadata, stored)
}

// sameMetadata compares a request's metadata with a version's. If only one of them
// has a version stamp, the stamp is ignored, unless it is the request's and names
// another version.
func sameMetadata(request *model.Metadata, stored Version) bool {
	stamp, requestStamped := request.Stamp()
	_, storedStamped := stored.Metadata.Stamp()
	if requestStamped == storedStamped {
		return request.Equal(stored.Metadata)
	}
	if requestStamped && stamp != strconv.Itoa(int(stored.Number)) {
		return false
	}
	return request.Unstamped().Equal(stored.Metadata.Unstamped())
}
