package rollback

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Block keeps a subject from taking a schema again. It names the version that had the
// schema, and outlives that version and the subject: a delete is no way around it.
type Block struct {
	Subject string `json:"subject"`
	Version int32  `json:"version"`
	ID      int32  `json:"id"`
}

// BlockKind declares the records of blocks. A migration does not copy them.
var BlockKind = &registry.Kind{
	ID:       storage.KindBlock,
	Name:     "block",
	Scope:    registry.ScopeInKey,
	MayRead:  registry.MayReadScope,
	Describe: describeEdit,
	Undo:     registry.Always(registry.UndoReverts),
	Prefix:   prefix,
}

func prefix(subject registry.Subject) storage.Key { return storage.KindBlock.Key(string(subject)) }

// key includes the id, because a subject that was purged counts its versions from 1 again.
func (b Block) key() storage.Key {
	return storage.KindBlock.Key(b.Subject, storage.NumberPart(b.Version), storage.NumberPart(b.ID))
}

// blockAt undoes [Block.key].
func blockAt(key storage.Key) Block {
	parts := key.Parts()
	version, _ := strconv.ParseInt(parts[1], 16, 32)
	id, _ := strconv.ParseInt(parts[2], 16, 32)
	return Block{Subject: parts[0], Version: int32(version), ID: int32(id)}
}

func describeEdit(_ *registry.View, e registry.Edit) registry.Description {
	verb := "blocked"
	if e.Operation() == registry.Removed {
		verb = "unblocked"
	}
	block := blockAt(e.Key)
	summary := fmt.Sprintf("%s the schema of version %d of %s (id %d)", verb, block.Version, registry.Describe(e.Scope()), block.ID)
	return registry.Description{Summary: summary, Version: block.Version, ID: &block.ID}
}

// put blocks a version's schema. It soft-deletes the version, since a registration or a
// lookup of a schema that is live succeeds without any check.
func put(tx *registry.Tx, version storage.Version, schema identity) error {
	if err := tx.RequireWritable(version.Subject); err != nil {
		return err
	}
	if !version.Deleted {
		if _, err := tx.RetractVersion(version.Subject, version.Number); err != nil {
			return err
		}
	}
	block := Block{Subject: string(version.Subject), Version: version.Number, ID: version.ID}
	tx.Records.Put(block.key(), storage.Record{Value: model.Encode(schema)})
	return nil
}

// Blocks lists the blocks that the caller may read, by subject and version.
func Blocks(v *registry.View, subjects registry.Prefix) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for key := range v.Records.Scan(storage.KindBlock.Key()) {
			block := blockAt(key)
			subject := registry.Subject(block.Subject)
			if subjects.Matches(subject) && v.Allows(registry.Read, subject) && !yield(block) {
				return
			}
		}
	}
}

// Unblock lets a subject take the schema of a version again, and lists the blocks that it
// lifted. The version stays soft-deleted.
func Unblock(tx *registry.Tx, subject registry.Subject, number int32) ([]Block, error) {
	if err := cmp.Or(tx.Require(registry.Configure, subject), tx.RequireWritable(subject)); err != nil {
		return nil, err
	}
	blocked := blockedIn(tx.View, subject)
	at := slices.IndexFunc(blocked, func(b blockedSchema) bool { return b.Version == number })
	if at < 0 {
		return nil, errcode.VersionNotFound.Errorf("Version %d of %s is not blocked. List the blocks to see which are.",
			number, registry.Describe(subject))
	}
	var lifted []Block
	for _, b := range blocked {
		// Several versions may have had the schema, and the block of any one would go on refusing it.
		if b.Version == number || b.covers(blocked[at].identity) {
			tx.Records.Delete(b.key())
			lifted = append(lifted, b.Block)
		}
	}
	return lifted, nil
}

// blockedSchema is a block with the schema that it refuses.
type blockedSchema struct {
	Block
	identity
}

func blockedIn(v *registry.View, subject registry.Subject) []blockedSchema {
	var blocked []blockedSchema
	for key, record := range v.Records.Scan(prefix(subject)) {
		blocked = append(blocked, blockedSchema{Block: blockAt(key), identity: model.Decode[identity](record.Value)})
	}
	return blocked
}

var blockedRule = compat.Rule{
	ID:  "SCHEMA_BLOCKED",
	Why: "The subject was rolled back from this schema, and its history says why.",
	Fix: "Send another schema, or lift the block with `registry unblock`.",
}

// Demand is the registry's hook that refuses a blocked schema. As a term of the verdict, a
// block shows in checks and plans just as it does in a registration.
func Demand(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
	blocked := blockedIn(v, subject)
	if len(blocked) == 0 {
		return nil
	}
	verdict.Terms.Checks = append(verdict.Terms.Checks, check.Check{
		Key:   fmt.Sprint("blocks ", blocked),
		Firm:  true,
		Rules: []compat.Rule{blockedRule},
		Run: func(ctx context.Context, schema compat.Schema, _ *compat.Budget) (check.Result, error) {
			proposed, err := identify(ctx, schema)
			at := slices.IndexFunc(blocked, func(b blockedSchema) bool { return b.covers(proposed) })
			if err != nil || at < 0 {
				return check.Result{}, err
			}
			message := fmt.Sprintf("This is the schema of version %d (id %d), which a rollback has blocked. %s",
				blocked[at].Version, blocked[at].ID, blockedRule.Fix)
			return check.Result{Findings: []compat.Finding{{ErrorType: blockedRule.ID, Message: message}}}, nil
		},
	})
	return nil
}
