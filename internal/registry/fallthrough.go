package registry

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// A read that names a subject of the default context falls through to other contexts, and
// each context counts its own ids. So an id that one subject no longer has, after a
// permanent delete or a restore, could be answered with another context's schema. The
// checks in this file stop the fall-through there.

// checkUnambiguous refuses a version that a read of an id has fallen through to, if a
// subject that the read passed over had that id for another schema, or may have had.
func (v *View) checkUnambiguous(asked Subject, found storage.Version) error {
	for _, passed := range v.passedOver(asked, found.Subject) {
		for content := range v.Records.EverHeld(passed, found.ID) {
			if content != found.Content {
				return ambiguousID(asked, found, fmt.Sprintf("%s had it until a permanent delete", Describe(passed)))
			}
		}
	}
	return v.checkNotLost(asked, found)
}

// checkNotLost is the part of [View.checkUnambiguous] that concerns restores. Reads of a
// version and lookups use it too, so that a producer is not given an id which its
// consumers would be refused.
func (v *View) checkNotLost(asked Subject, found storage.Version) error {
	if found.Subject == asked {
		return nil
	}
	for _, restoration := range v.Records.Restorations() {
		if _, last := v.Records.LastIDs(restoration, found.Subject.Context()); found.ID > last {
			continue // The id was handed out after this restore, so no earlier copy had it.
		}
		for _, passed := range v.passedOver(asked, found.Subject) {
			if v.mayHaveLost(restoration, passed, found) {
				return ambiguousID(asked, found,
					fmt.Sprintf("%s may have had it before the registry was restored from a backup", Describe(passed)))
			}
		}
	}
	return nil
}

// passedOver lists the subjects in other contexts than found's that a read of asked tries
// before it reaches found. Unlike [View.acrossContexts] it lists those that are gone too.
func (v *View) passedOver(asked, found Subject) []Subject {
	if asked == found || asked.Name() == "" {
		return nil
	}
	var passed []Subject
	if found.Context() != storage.DefaultContext {
		passed = append(passed, asked)
	}
	for context := range v.Records.ContextNames() {
		other := storage.NewSubject(context, asked.Name())
		if other == found {
			break
		}
		if other != asked && v.Records.EverExisted(other) && v.Allows(Read, other) {
			passed = append(passed, other)
		}
	}
	return passed
}

// mayHaveLost reports whether a subject may have had the id of found, for another schema,
// between a backup and its restoration.
func (v *View) mayHaveLost(restoration storage.Restoration, subject Subject, found storage.Version) bool {
	before, after := v.Records.LastIDs(restoration, subject.Context())
	if found.ID > after {
		return false
	}
	if h, held := first(v.Records.Holders(subject.Context(), found.ID)); held {
		if holder, _ := v.Records.Version(h.VersionKey); holder.Content == found.Content {
			return false
		}
	}
	// A subject can get a new id, or an old one by registering a schema that has it.
	if v.Records.EverExisted(subject) {
		return true
	}
	// The subject itself may have been created after the backup.
	return restoration.DistrustsFallThrough && found.ID > before
}

func ambiguousID(asked Subject, found storage.Version, why string) error {
	return errcode.SchemaNotFound.Errorf(
		"Schema %d was not found in %s. The same id elsewhere may be a different schema, since %s. "+
			howToNameAContext,
		found.ID, Describe(asked), why)
}

// explainLost adds to the error of a read that [View.checkNotLost] has kept from falling through.
func explainLost(notFound error) error {
	return errcode.Of(notFound).Errorf("%v Another context has a match, but its id may have meant another schema "+
		"before the registry was restored from a backup. %s", notFound, howToNameAContext)
}

const howToNameAContext = "If you mean that of another context, put the context in the subject's name or in the URL, " +
	"or set the subject's alias to that name."
