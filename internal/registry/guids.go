package registry

import (
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Confluent's GUID is an MD5 of unframed parts, so different contents can share one. It
// belongs for ever to the content that had it first, in any context.

// spareGUID is the GUID of content whose usual one belongs to other content.
func spareGUID(content storage.Digest) storage.GUID { return storage.GUID(content[:]) }

// guidFor chooses the GUID of a new version, given the one that Confluent would compute.
func (v *View) guidFor(context string, usual storage.GUID, content storage.Digest) storage.GUID {
	owner, taken := v.Records.FirstContent(usual)
	if !taken || owner == content {
		return usual
	}
	// A migration, or the first release, may have stored it with the usual GUID even so.
	// The versions that share its id then share that GUID too.
	for identity := range v.Records.Identities(usual) {
		if identity.Context == context && identity.Content == content {
			return usual
		}
	}
	return spareGUID(content)
}

// identitiesOf lists the ids of the content that a GUID belongs to, sorted by context
// and id. It checks no permission.
func (v *View) identitiesOf(guid storage.GUID) iter.Seq[storage.Identity] {
	return func(yield func(storage.Identity) bool) {
		owner, _ := v.Records.FirstContent(guid)
		for identity := range v.Records.Identities(guid) {
			// The holder is asked, not the index. If imports gave one id two GUIDs, the entry
			// of the first outlives a purge, after which the id can be imported anew.
			h, _ := first(v.Records.Holders(identity.Context, identity.ID))
			holder, held := v.Records.Version(h.VersionKey)
			if held && holder.Content == owner && !yield(identity) {
				return
			}
		}
	}
}

// Identities lists the id that a GUID has in each context where the caller may
// read it, sorted by context. If imports gave it several, the last one counts.
func (v *View) Identities(guid storage.GUID) []storage.Identity {
	var found []storage.Identity
	for identity := range v.identitiesOf(guid) {
		if _, err := v.locate(identity.ID, storage.NewSubject(identity.Context, "")); err != nil {
			continue
		}
		last := len(found) - 1
		switch {
		case last < 0 || found[last].Context != identity.Context:
			found = append(found, identity)
		case identity.Revision >= found[last].Revision:
			found[last] = identity
		}
	}
	return slices.Clip(found)
}

// ByGUID reads a version that has a GUID, from the first context that has one.
func (v *View) ByGUID(guid storage.GUID) (Version, error) {
	if found := v.Identities(guid); len(found) > 0 {
		return v.ByID(found[0].ID, storage.NewSubject(found[0].Context, ""))
	}
	if _, exists := first(v.identitiesOf(guid)); exists {
		return Version{}, errcode.Forbidden.Errorf(
			"User is denied operation %s on that schema. It needs that grant on a subject that holds the schema.", Read)
	}
	return Version{}, errcode.SchemaNotFound.Errorf(
		"No schema has that GUID. Check that the record was written with this registry.")
}
