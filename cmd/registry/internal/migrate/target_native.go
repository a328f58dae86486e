package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// A batch ends at whichever of these comes first.
const (
	maxBatchChanges = 2000
	maxBatchBytes   = 4 << 20 // of schema text
)

// nativeTarget writes to a registry that runs this product, in batches.
type nativeTarget struct {
	client *client.Client
	source string
	// run is empty unless the migration is the target's follower.
	run      string
	progress Progress
}

// copies asks the target, which looks the items up in its history.
func (t *nativeTarget) copies(ctx context.Context, items []registry.Item, _ sides) ([]bool, error) {
	var copies []bool
	for chunk := range slices.Chunk(items, maxBatchChanges) {
		query := mirror.Query{Source: t.source}
		for _, item := range chunk {
			query.Items = append(query.Items, *mirror.Wrap(withoutText(item)))
		}
		answer, err := t.client.Copies(ctx, query)
		if err != nil {
			return nil, err
		}
		if len(answer) != len(chunk) {
			return nil, fmt.Errorf("it answered %d questions of %d", len(answer), len(chunk))
		}
		copies = append(copies, answer...)
	}
	return copies, nil
}

// withoutText gives an item with the same key that is short to send.
func withoutText(item registry.Item) registry.Item {
	switch item := item.(type) {
	case *registry.VersionItem:
		return &registry.VersionItem{SubjectVersion: item.SubjectVersion}
	case *glue.DefinitionItem:
		return &glue.DefinitionItem{OfVersion: item.OfVersion}
	case *glue.FailureItem:
		return &glue.FailureItem{OfVersion: item.OfVersion}
	default:
		return item
	}
}

// apply stops at the first batch that fails, and so never lists a refusal.
func (t *nativeTarget) apply(ctx context.Context, changes []change, s sides) ([]string, error) {
	changes = splitReplacements(changes)
	for done := 0; done < len(changes); {
		t.progress("Copying", int64(done), int64(len(changes)))
		batch := nextBatch(changes[done:])
		if err := t.sendBatch(ctx, batch, s.source); err != nil {
			return nil, err
		}
		done += len(batch)
	}
	return nil, nil
}

// splitReplacements handles a version number that the source has purged and used again.
// The target never overwrites a version, so that becomes a removal and an addition.
func splitReplacements(changes []change) []change {
	var split []change
	for _, c := range changes {
		_, writesVersion := c.after.(*registry.VersionItem)
		if writesVersion && c.erases() {
			split = append(split, change{before: c.before}, change{after: c.after})
		} else {
			split = append(split, c)
		}
	}
	return split
}

// nextBatch takes as many changes as fit in one batch. It also stops before a schema gets
// a second id, because the target goes by revisions to tell which id was written last.
func nextBatch(changes []change) []change {
	type schemaKey struct{ context, guid string }
	ids := map[schemaKey]int32{}
	textBytes := 0
	for i, c := range changes {
		if i == maxBatchChanges || textBytes > maxBatchBytes {
			return changes[:i]
		}
		v, ok := c.item().(*registry.VersionItem)
		if !ok {
			continue
		}
		schema := schemaKey{context: contextOf(v), guid: v.GUID}
		if id, seen := ids[schema]; seen && id != v.ID {
			return changes[:i]
		}
		ids[schema] = v.ID
		textBytes += len(v.Text)
	}
	return changes
}

// sendBatch sends changes in one request, or in halves if that is over the target's limit.
func (t *nativeTarget) sendBatch(ctx context.Context, changes []change, source *inventory) error {
	batch := mirror.Batch{Source: t.source, Run: t.run}
	for _, c := range changes {
		sent := mirror.Change{Before: mirror.Wrap(c.before), After: mirror.Wrap(c.after)}
		if lastID, reserves := source.idsAfter[c.item().Owner().Context()]; reserves && isCounter(c.after) {
			sent.IfLastID = &lastID
		}
		batch.Changes = append(batch.Changes, sent)
	}
	err := t.client.Migrate(ctx, batch)
	if !errors.Is(err, errcode.RequestTooLarge) || len(changes) < 2 {
		return err
	}
	half := len(changes) / 2
	if err := t.sendBatch(ctx, changes[:half], source); err != nil {
		return err
	}
	return t.sendBatch(ctx, changes[half:], source)
}
