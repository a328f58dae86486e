package history

import (
	"strconv"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Clients know revisions by their public numbers, which jump at a restore: see
// [storage.Snapshot.PublicRevision]. [Change] and [Page] hold such numbers, and [Get] and
// [Undo] take them. A [Query] holds the file's own revisions.

// fromPublic turns a client's number into a revision of the file. It refuses one that was
// given out by a history which a restore has replaced.
func fromPublic(v *registry.View, public uint64) (uint64, error) {
	revision, lost := v.Records.InternalRevision(public)
	if !lost {
		return revision, nil
	}
	return 0, errcode.RevisionNotFound.Errorf(
		"Revision %d is not in this history. The registry was restored from a backup that ended at revision %d, "+
			"and went on at %d. Read the state again, or list the changes after the first of the two.",
		public, v.Records.PublicRevision(revision), v.Records.PublicRevision(revision+1))
}

// RevisionAt parses a revision number, or an RFC 3339 time, which stands for the revision
// that was the latest then. A future time gives the view's revision, so the result never
// depends on the clock and may be cached.
func RevisionAt(v *registry.View, text string) (uint64, error) {
	if revision, err := strconv.ParseUint(text, 10, 63); err == nil {
		return fromPublic(v, revision)
	}
	// The + of a time zone arrives as a space unless the client escaped it.
	timestamp := strings.ToUpper(strings.ReplaceAll(text, " ", "+"))
	moment, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return 0, errcode.BadRequest.Errorf(
			"%.80q is neither a revision, such as 42, nor an RFC 3339 time, such as 2026-01-31T09:00:00Z.", text)
	}
	return v.Records.RevisionAt(moment), nil
}

// RevisionBefore is [RevisionAt] for [Query.Before], where a time includes the
// changes made at that very moment.
func RevisionBefore(v *registry.View, text string) (uint64, error) {
	revision, err := RevisionAt(v, text)
	isTime := strings.Contains(text, ":")
	if isTime {
		revision++
	}
	return max(revision, 1), err // A Before of 0 would select everything.
}
