package migrate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// A batch ends at whichever of these comes first.
const (
	batchChanges = 2000
	batchBytes   = 4 << 20
)

// target is how one kind of registry is written to.
type target interface {
	// copies reports which of the target's items are this migration's to replace.
	copies(ctx context.Context, items []item, sides sides) ([]bool, error)
	// apply makes changes, and gives the refusals that it went on after.
	apply(ctx context.Context, changes []change, sides sides) (refusals []string, err error)
}

// ourTarget is a registry with the routes of [Receive].
type ourTarget struct {
	client      *client.Client
	source, run string
	progress    Progress
}

func (t *ourTarget) copies(ctx context.Context, items []item, _ sides) (copies []bool, err error) {
	for chunk := range slices.Chunk(items, batchChanges) {
		query := mirror.Query{Source: t.source, Items: slices.Clone(chunk)}
		for i, it := range chunk {
			if v := it.Version; v != nil { // Its name is enough.
				query.Items[i] = item{Version: &mirror.Version{SubjectVersion: v.SubjectVersion}}
			}
		}
		answer, err := client.Send[[]bool](ctx, t.client, http.MethodPost, statePath+"/copies", query)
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

func (t *ourTarget) apply(ctx context.Context, changes []change, _ sides) ([]string, error) {
	changes = splitReplacements(changes)
	for done := 0; done < len(changes); {
		t.progress("Copying", int64(done), int64(len(changes)))
		batch := nextBatch(changes[done:])
		if err := t.send(ctx, batch); err != nil {
			return nil, err
		}
		done += len(batch)
	}
	return nil, nil
}

// splitReplacements turns a version number that the source has purged and used
// again into a removal and an addition.
func splitReplacements(changes []change) (split []change) {
	for _, c := range changes {
		if c.After != nil && c.After.Version != nil && erases(c) {
			split, c.Before = append(split, change{Before: c.Before}), nil
		}
		split = append(split, c)
	}
	return split
}

// nextBatch also ends before a schema gets a second id, because the target
// tells which was written last by the revision.
func nextBatch(changes []change) []change {
	type identity struct{ context, guid string }
	ids, size := map[identity]int32{}, 0
	for i, c := range changes {
		if i == batchChanges || size > batchBytes {
			return changes[:i]
		}
		if v := mirror.Either(c).Version; v != nil {
			if id, seen := ids[identity{contextOf(v), v.GUID}]; seen && id != v.ID {
				return changes[:i]
			}
			ids[identity{contextOf(v), v.GUID}], size = v.ID, size+len(v.Text)
		}
	}
	return changes
}

// send halves a batch that is over the target's limit.
func (t *ourTarget) send(ctx context.Context, changes []change) error {
	batch := mirror.Batch{Source: t.source, Run: t.run, Changes: changes}
	_, err := client.Send[struct{}](ctx, t.client, http.MethodPost, statePath+"/changes", batch)
	if half := len(changes) / 2; half > 0 && errors.Is(err, errcode.RequestTooLarge) {
		if err = t.send(ctx, changes[:half]); err == nil {
			err = t.send(ctx, changes[half:])
		}
	}
	return err
}
