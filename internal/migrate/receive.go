package migrate

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/association"
	"github.com/schemaregistry/schema-registry/internal/errcode"
	"github.com/schemaregistry/schema-registry/internal/keys"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
	"github.com/schemaregistry/schema-registry/storage"
)

// Action names a migration's writes in the history.
const Action = "migrate"

const maxSourceBytes = 2 << 10

// Intent describes the writes of a migration from a source. [Copies] finds them
// by it, and [Admit] lets them pass.
func Intent(source string) registry.Intent {
	return registry.Intent{Action: Action, Message: "from " + source, Lane: Action}
}

func checkSource(source string) error {
	if source == "" || len(source) > maxSourceBytes {
		return errcode.Unprocessable.Errorf(`Name the "source" in 1 to %d bytes.`, maxSourceBytes)
	}
	return nil
}

// State lists the contexts and settings that the caller may read.
func State(v *registry.View) wire.MigrationState {
	var state wire.MigrationState
	if v.Allows(registry.Admin, registry.Everywhere) {
		state.Follower = followerOf(v)
	}
	for _, kind := range []storage.Kind{storage.KindContext, storage.KindConfig, storage.KindMode} {
		for key, record := range v.Records.Scan(kind.Key()) {
			if it, _ := load(v, key, record); v.RequireSettings(subjectOf(it)) == nil {
				state.Items = append(state.Items, it)
			}
		}
	}
	return state
}

// Copies reports of each item whether its record was last written by a
// migration from the source.
func Copies(v *registry.View, q wire.MigrationQuery) ([]bool, error) {
	copies, intent := make([]bool, len(q.Items)), Intent(q.Source)
	verdicts := map[uint64]bool{}
	for i, it := range q.Items {
		if err := canonical(it); err != nil {
			return nil, err
		}
		if err := v.RequireSettings(subjectOf(it)); err != nil {
			return nil, err
		}
		revisions := v.Records.Touched(keyOf(it))
		if len(revisions) == 0 {
			continue
		}
		revision := revisions[len(revisions)-1]
		if _, known := verdicts[revision]; !known {
			last, _ := v.Records.Change(revision)
			verdicts[revision] = last.Action == intent.Action && last.Message == intent.Message
		}
		copies[i] = verdicts[revision]
	}
	return copies, nil
}

// Receive makes a batch's changes. No schema is parsed, and no mode, policy or
// compatibility level is asked, so it takes admin on every context affected.
func Receive(tx *registry.Tx, batch wire.MigrationBatch) error {
	if err := cmp.Or(checkSource(batch.Source), checkRun(tx.View, batch.Run)); err != nil {
		return err
	}
	for _, c := range batch.Changes {
		if err := checkChange(tx.View, c); err != nil {
			return err
		}
		if err := receive(tx, c); err != nil {
			return err
		}
	}
	return nil
}

func checkChange(v *registry.View, c change) error {
	for _, side := range []*item{c.Before, c.After} {
		if side == nil {
			continue
		}
		if err := canonical(*side); err != nil {
			return err
		}
		if err := v.Require(registry.Admin, registry.ContextScope(subjectOf(*side))); err != nil {
			return err
		}
	}
	switch {
	case c.Before == nil && c.After == nil, c.Before != nil && c.After != nil && keyOf(*c.Before) != keyOf(*c.After):
		return errcode.Unprocessable.Errorf(`A change needs a "before" or an "after", and both must be about the same item.`)
	case c.After == nil && c.Before.Context != nil:
		return errcode.Unprocessable.Errorf("An id counter cannot be removed, since its ids would be handed out again.")
	}
	return nil
}

func receive(tx *registry.Tx, c change) error {
	if c.After != nil && c.After.Context != nil {
		context := tx.Records.Context(c.After.Context.Name)
		context.Listed, context.LastID = context.Listed || c.After.Context.Listed, max(context.LastID, c.After.Context.LastID)
		tx.Records.PutContext(context)
		return nil
	}
	key := keyOf(either(c))
	var present *item
	if record, ok := tx.Records.Get(key); ok {
		it, err := load(tx.View, key, record)
		if err != nil {
			return err
		}
		present = &it
	}
	switch {
	case matches(present, c.After):
		return nil
	case !matches(present, c.Before):
		return errcode.Conflict.Errorf("The registry does not hold what the migration expected as %s. Run the migration again.", describe(either(c)))
	case c.After == nil:
		return remove(tx, *present)
	default:
		return adopt(tx, *c.After)
	}
}

func matches(a, b *item) bool { return a == b || a != nil && b != nil && same(*a, *b) }

// load reads the item in a record. Only a version can fail.
func load(v *registry.View, key storage.Key, record storage.Record) (item, error) {
	switch key.Kind() {
	case storage.KindContext:
		return item{Context: new(wire.MigratedContext(record.Context(key)))}, nil
	case storage.KindConfig:
		return item{Config: &wire.MigratedConfig{Scope: key.Parts()[0], Config: model.Decode[model.Config](record.Value)}}, nil
	case storage.KindMode:
		return item{Mode: &wire.MigratedMode{Scope: key.Parts()[0], Mode: model.Mode(record.Value)}}, nil
	case storage.KindAssociation:
		a, _ := association.Of(key, record)
		return item{Association: &a}, nil
	case storage.KindKEK:
		return item{KEK: new(keys.KEKOf(record))}, nil
	case storage.KindDEK:
		return item{DEK: new(keys.LoadDEK(v, record))}, nil
	default:
		version, err := v.Load(record.Version(key))
		return item{Version: &wire.MigratedVersion{
			SubjectVersion: wire.SubjectVersion{Subject: string(version.Subject), Version: version.Number},
			ID:             version.ID, GUID: uuid.UUID(version.GUID).String(), Content: version.Content, Deleted: version.Deleted,
		}}, err
	}
}

func adopt(tx *registry.Tx, it item) error {
	switch {
	case it.Version != nil:
		v := it.Version
		version := registry.Version{
			VersionKey: versionKey(v), ID: v.ID, GUID: storage.GUID(uuid.MustParse(v.GUID)), Deleted: v.Deleted, Content: v.Content,
		}
		if v.Time != 0 {
			version.Time = time.UnixMilli(v.Time)
		}
		return tx.Adopt(version)
	case it.Config != nil:
		tx.Records.Put(keyOf(it), storage.Record{Value: model.Encode(it.Config.Config)})
	case it.Mode != nil:
		tx.Records.Put(keyOf(it), storage.Record{Value: string(it.Mode.Mode)})
	case it.Association != nil:
		return association.Adopt(tx, *it.Association)
	case it.KEK != nil:
		keys.AdoptKEK(tx, *it.KEK)
	case it.DEK != nil:
		keys.AdoptDEK(tx, *it.DEK)
	}
	return nil
}

func remove(tx *registry.Tx, it item) error {
	switch {
	case it.Version != nil:
		return tx.Purge(subjectOf(it), []storage.VersionKey{versionKey(it.Version)})
	case it.Association != nil:
		association.Drop(tx, *it.Association)
	default:
		tx.Records.Delete(keyOf(it))
	}
	return nil
}
