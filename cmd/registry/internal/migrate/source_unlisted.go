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
func (r *reader) readUnlistedIDs(ctx context.Context) error {
	listed := map[int32]bool{}
	for v := range itemsOf[*registry.VersionItem](r.inventory) {
		if v.Deleted {
			return nil // This source does list them.
		}
		listed[v.ID] = true
	}
	counter, err := r.readCounter(ctx, storage.DefaultContext, r.highestIDs()[storage.DefaultContext])
	if err != nil {
		return err
	}

	before := len(r.entries)
	asked := 0
	// Without a counter, each schema that is found may move the end.
	for next := int64(1); next <= r.lastPossibleID(counter); {
		var ids []int32
		for last := r.lastPossibleID(counter); next <= last && asked < maxUnlistedIDs; next++ {
			if !listed[int32(next)] {
				ids = append(ids, int32(next))
				asked++
			}
		}
		if err := forEach(ctx, r, "unlisted ids", ids, r.readUnlistedID); err != nil {
			return err
		}
		if asked == maxUnlistedIDs {
			r.lose("The source may have soft-deleted schemas that it cannot list, and ids from %d on were not searched for them. "+
				"Read its topic with --from-kafka.", next)
			break
		}
	}
	if found := len(r.entries) - before; found > 0 {
		r.note("The source serves ids that none of its subjects lists, %d in all, as Confluent 5.4 does after a soft delete. "+
			"They keep their meaning as soft-deleted versions of %q. Only --from-kafka can tell their subjects.", found, unlistedSubject)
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
