package history

import (
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxDescribedObstacles bounds the obstacles that a refusal describes. It counts the rest.
const maxDescribedObstacles = 10

// obstacles collects the records, written by later changes, that prevent an undo.
type obstacles struct {
	view      *registry.View
	keys      map[storage.Key]bool
	described []string
}

// add notes an obstacle once. The reason, which may be empty, is a clause that follows the
// summary of the record's last edit, as in "which follows version 2".
func (o *obstacles) add(key storage.Key, reason string) {
	if o.keys[key] {
		return
	}
	o.keys[key] = true
	if len(o.described) < maxDescribedObstacles {
		o.described = append(o.described, o.describe(key, reason))
	}
}

func (o *obstacles) describe(key storage.Key, reason string) string {
	change := Blame(o.view, key)
	if change == nil {
		revision := o.view.Records.PublicRevision(lastWrite(o.view, key))
		return fmt.Sprintf("revision %d changed something that only others may read", revision)
	}
	summary := change.Edits[0].Summary
	if reason != "" {
		summary += ", " + reason
	}
	return fmt.Sprintf("revision %d by %s (%s)", change.Revision, change.Actor, summary)
}

// refusal is the error for the undo of a revision, or nil if there is no obstacle.
func (o *obstacles) refusal(revision uint64) error {
	if len(o.keys) == 0 {
		return nil
	}
	list := strings.Join(o.described, "; ")
	if more := len(o.keys) - len(o.described); more > 0 {
		list += fmt.Sprintf("; and %d more", more)
	}
	return errcode.Conflict.Errorf(
		"Revision %d cannot be undone, because later changes depend on it: %s. Undo those first, the newest first.", revision, list)
}
