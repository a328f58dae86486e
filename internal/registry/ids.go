package registry

import (
	"cmp"
	"iter"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// lastWrittenPerSubject keeps one holder of each subject: the one that was written
// last. A subject can have an id in several versions, for instance after an
// import. The holders must be sorted by subject.
func lastWrittenPerSubject(holders iter.Seq[storage.Holder]) iter.Seq[storage.Holder] {
	return func(yield func(storage.Holder) bool) {
		var best storage.Holder // Its number is 0 until a holder has been seen.
		for h := range holders {
			nextSubject := h.Subject != best.Subject
			if nextSubject && best.Number != 0 && !yield(best) {
				return
			}
			if nextSubject || h.Revision >= best.Revision {
				best = h
			}
		}
		if best.Number != 0 {
			yield(best)
		}
	}
}

// holderIn finds the version of a subject that has an id. Of several, it takes
// the one that was written last.
func (v *View) holderIn(subject Subject, id int32) (storage.Holder, bool) {
	var best storage.Holder
	for h := range v.Records.HoldersIn(subject, id) {
		if h.Revision >= best.Revision {
			best = h
		}
	}
	return best, best.Number != 0
}

// locate finds a holder of an id that the caller may read. The hint is a
// subject to prefer, or without a name the context to look in.
func (v *View) locate(id int32, hint Subject) (storage.Holder, error) {
	context, name := hint.Split()
	var ambiguous error // why a holder was passed over, if one was
	unambiguous := func(h storage.Holder) bool {
		if name == "" || h.Subject == hint {
			return true
		}
		record, _ := v.Records.Version(h.VersionKey)
		err := v.checkUnambiguous(hint, record)
		ambiguous = cmp.Or(ambiguous, err)
		return err == nil
	}

	if name != "" {
		for subject := range v.acrossContexts(hint) {
			// A node that lags behind its cluster may have missed the id only because
			// it has not arrived yet. The same id in the next context would be another schema.
			if subject != hint && storage.Stale(v.ctx) != nil {
				return storage.Holder{}, idNotFound(id, hint)
			}
			if h, ok := v.holderIn(subject, id); ok && v.Allows(Read, subject) && unambiguous(h) {
				return h, nil
			}
		}
		if context != storage.DefaultContext {
			if err := v.Require(Read, hint); err != nil {
				return storage.Holder{}, err
			}
			return storage.Holder{}, idNotFound(id, hint)
		}
	}

	// Without a match for the hint, any readable holder in the context will do.
	hidden := false
	for h := range lastWrittenPerSubject(v.Records.Holders(context, id)) {
		if !v.Allows(Read, h.Subject) {
			hidden = true
			continue
		}
		if unambiguous(h) {
			return h, nil
		}
		break // The other holders have the same schema.
	}
	if ambiguous != nil {
		return storage.Holder{}, ambiguous
	}
	if hidden {
		return storage.Holder{}, errcode.Forbidden.Errorf(
			"User is denied operation %s on schema %d. It needs that grant on a subject that holds the schema.", Read, id)
	}
	return storage.Holder{}, idNotFound(id, ContextScope(hint))
}

func idNotFound(id int32, scope Subject) error {
	return errcode.SchemaNotFound.Errorf(
		"Schema %d was not found in %s. Each context and each registry counts its own ids.", id, Describe(scope))
}

func (v *View) loadHolder(h storage.Holder) (Version, error) {
	record, _ := v.Records.Version(h.VersionKey)
	return v.Load(record)
}

// ByID reads a version, live or soft-deleted, that has an id. The hint is a
// subject to prefer, or without a name the context to look in.
func (v *View) ByID(id int32, hint Subject) (Version, error) {
	h, err := v.locate(id, hint)
	if err != nil {
		return Version{}, err
	}
	return v.loadHolder(h)
}

// Holders lists one version of each subject that has an id, and with deleted the
// soft-deleted ones too. The hint only selects the context.
func (v *View) Holders(id int32, hint Subject, deleted bool) (iter.Seq[storage.Holder], error) {
	located, err := v.locate(id, hint)
	deletion := DeletionFor(deleted)
	return func(yield func(storage.Holder) bool) {
		for h := range lastWrittenPerSubject(v.Records.Holders(located.Subject.Context(), id)) {
			if deletion.Admits(h.Deleted) && v.Allows(Read, h.Subject) && !yield(h) {
				return
			}
		}
	}, err
}

// idOf is the id that content has in a context. If imports gave it several,
// the last one counts. The GUID only narrows the search, because different content
// can share one; the digest decides.
func (v *View) idOf(context string, guid storage.GUID, content storage.Digest) (int32, bool) {
	var best storage.Identity
	for _, guid := range []storage.GUID{guid, spareGUID(content)} {
		for identity := range v.Records.Identities(guid) {
			if identity.Context == context && identity.Content == content && identity.Revision >= best.Revision {
				best = identity
			}
		}
	}
	return best.ID, best.Revision > 0
}
