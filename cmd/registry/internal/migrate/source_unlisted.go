package migrate

import (
	"context"
	"fmt"
	"math"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// unlistedSubject holds, soft-deleted, the schemas that a source serves by id but lists
	// under no subject. Each one's version number is its id, so every reading agrees on it.
	unlistedSubject = "registry-migrate-unlisted"
	// maxUnlistedIDs bounds how many ids are asked for. An import can leave a gap of billions.
	maxUnlistedIDs = 100_000
	// idLookahead is how far past the highest id a source that does not tell its counter is
	// asked. Old versions of Confluent skip up to 20 ids at each change of leader.
	idLookahead = 200
)

// readUnlistedIDs asks for each id that no listed version has. Confluent 5.4 and older cannot
// list soft-deleted versions but serve them by id, and records in Kafka may carry those ids.
// Karapace goes on serving even an id that was permanently deleted.
func (r *reader) readUnlistedIDs(ctx context.Context) error {
	listed := map[int32]bool{}
	for v := range itemsOf[*registry.VersionItem](r.inventory) {
		listed[v.ID] = true
	}
	counter, err := r.readCounter(ctx, storage.DefaultContext, r.highestIDs()[storage.DefaultContext])
	if err != nil {
		return err
	}

	before := len(r.entries)
	// Without a counter, each schema that is found may move the end.
	for next := int64(1); next <= r.lastPossibleID(counter); {
		last := r.lastPossibleID(counter)
		if last-int64(len(listed)) > maxUnlistedIDs {
			r.lose("The source may serve soft-deleted schemas that it cannot list, but ids %d to %d are too many "+
				"and were not searched. Read its topic with --from-kafka.", next, last)
			break
		}
		var ids []int32
		for ; next <= last; next++ {
			if !listed[int32(next)] {
				ids = append(ids, int32(next))
			}
		}
		if err := forEach(ctx, r, "unlisted ids", ids, r.readUnlistedID); err != nil {
			return err
		}
	}
	if found := len(r.entries) - before; found > 0 {
		r.note("The source serves ids that none of its subjects lists, %d in all, as Confluent 5.4 does after a soft delete "+
			"and Karapace after a permanent one. They keep their meaning as soft-deleted versions of %q. "+
			"Only --from-kafka can tell their subjects.", found, unlistedSubject)
	}
	return nil
}

func (r *reader) lastPossibleID(counter *int32) int64 {
	if counter != nil {
		return int64(*counter)
	}
	return min(int64(r.highestIDs()[storage.DefaultContext])+idLookahead, math.MaxInt32)
}

func (r *reader) readUnlistedID(ctx context.Context, id int32) error {
	s, found, err := optional(get[api.Schema](ctx, r.client, fmt.Sprintf("/schemas/ids/%d", id)))
	if !found {
		return err
	}
	return r.addLocked(&registry.VersionItem{
		SubjectVersion: model.SubjectVersion{Subject: unlistedSubject, Version: id},
		ID:             id,
		Content:        s.Content,
		Deleted:        true,
	})
}
