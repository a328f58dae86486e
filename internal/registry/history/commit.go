package history

import (
	"context"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const maxMessageBytes = 16 << 10

// CheckMessage refuses a change's message that is too long to keep for ever.
func CheckMessage(message string) error {
	if len(message) > maxMessageBytes {
		return errcode.Unprocessable.Errorf(
			"The message has %d bytes, over the limit of %d. Shorten it.", len(message), maxMessageBytes)
	}
	return nil
}

// Commit makes a write and describes its change. With dryRun nothing is written,
// and the change has no revision.
func Commit(
	ctx context.Context, r *registry.Registry, intent registry.Intent, dryRun bool, write func(*registry.Tx) error,
) (Change, error) {
	intent.Message = strings.TrimSpace(intent.Message)
	if err := CheckMessage(intent.Message); err != nil {
		return Change{}, err
	}
	if dryRun {
		return preview(ctx, r, intent, write)
	}
	revision, err := r.Write(ctx, intent, write)
	if err != nil {
		return Change{}, err
	}
	var shown Change
	err = r.Read(ctx, func(v *registry.View) error {
		change, _ := v.Records.Change(revision)
		shown = describe(v, change)
		return nil
	})
	return shown, err
}

// preview describes the change that a write would make.
func preview(ctx context.Context, r *registry.Registry, intent registry.Intent, write func(*registry.Tx) error) (Change, error) {
	var shown Change
	_, err := r.DryRun(ctx, func(tx *registry.Tx) error {
		err := write(tx)
		shown = describe(tx.View, storage.Change{
			Intent: storage.Intent{Actor: registry.CallerOf(ctx).Name, Action: intent.Action, Message: intent.Message},
			Edits:  tx.Records.Edits(),
		})
		return err
	})
	return shown, err
}
