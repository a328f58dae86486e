package mirror

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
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
func State(v *registry.View) Status {
	var state Status
	if v.Allows(registry.Admin, registry.Everywhere) {
		state.Follower = followerOf(v)
	}
	for _, kind := range []storage.Kind{storage.KindContext, storage.KindConfig, storage.KindMode} {
		for key, record := range v.Records.Scan(kind.Key()) {
			if it, _ := load(v, key, record); v.RequireSettings(SubjectOf(it)) == nil {
				state.Items = append(state.Items, it)
			}
		}
	}
	return state
}

// Copies reports of each item whether its record was last written by a
// migration from the source.
func Copies(v *registry.View, q Query) ([]bool, error) {
	copies, intent := make([]bool, len(q.Items)), Intent(q.Source)
	verdicts := map[uint64]bool{}
	for i, it := range q.Items {
		if err := Canonical(it); err != nil {
			return nil, err
		}
		if err := v.RequireSettings(SubjectOf(it)); err != nil {
			return nil, err
		}
		revisions := v.Records.Touched(KeyOf(it))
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
func Receive(tx *registry.Tx, batch Batch) error {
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

func checkChange(v *registry.View, c Change) error {
	for _, side := range []*Item{c.Before, c.After} {
		if side == nil {
			continue
		}
		if err := Canonical(*side); err != nil {
			return err
		}
		if err := v.Require(registry.Admin, registry.ContextScope(SubjectOf(*side))); err != nil {
			return err
		}
	}
	switch {
	case c.Before == nil && c.After == nil, c.Before != nil && c.After != nil && KeyOf(*c.Before) != KeyOf(*c.After):
		return errcode.Unprocessable.Errorf(`A change needs a "before" or an "after", and both must be about the same item.`)
	case c.After == nil && c.Before.Context != nil:
		return errcode.Unprocessable.Errorf("An id counter cannot be removed, since its ids would be handed out again.")
	}
	return nil
}

func receive(tx *registry.Tx, c Change) error {
	if c.After != nil && c.After.Context != nil {
		context := tx.Records.Context(c.After.Context.Name)
		context.Listed, context.LastID = context.Listed || c.After.Context.Listed, max(context.LastID, c.After.Context.LastID)
		tx.Records.PutContext(context)
		return nil
	}
	key := KeyOf(Either(c))
	var present *Item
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
		return errcode.Conflict.Errorf("The registry does not hold what the migration expected as %s. Run the migration again.", Describe(Either(c)))
	case c.After == nil:
		return remove(tx, *present)
	default:
		return adopt(tx, *c.After)
	}
}

func matches(a, b *Item) bool { return a == b || a != nil && b != nil && Same(*a, *b) }

// load reads the item in a record. Only a version can fail.
func load(v *registry.View, key storage.Key, record storage.Record) (Item, error) {
	switch key.Kind() {
	case storage.KindContext:
		return Item{Context: new(Context(record.Context(key)))}, nil
	case storage.KindConfig:
		return Item{Config: &Config{Scope: key.Parts()[0], Config: model.Decode[model.Config](record.Value)}}, nil
	case storage.KindMode:
		return Item{Mode: &Mode{Scope: key.Parts()[0], Mode: model.Mode(record.Value)}}, nil
	case storage.KindAssociation:
		a, _ := association.Of(key, record)
		return Item{Association: &a}, nil
	case storage.KindKEK:
		return Item{KEK: new(keys.KEKOf(record))}, nil
	case storage.KindDEK:
		return Item{DEK: new(keys.LoadDEK(v, record))}, nil
	default:
		version, err := v.Load(record.Version(key))
		return Item{Version: &Version{
			SubjectVersion: model.SubjectVersion{Subject: string(version.Subject), Version: version.Number},
			ID:             version.ID, GUID: uuid.UUID(version.GUID).String(), Content: version.Content, Deleted: version.Deleted,
		}}, err
	}
}

func adopt(tx *registry.Tx, it Item) error {
	switch {
	case it.Version != nil:
		v := it.Version
		version := registry.Version{
			VersionKey: VersionKey(v), ID: v.ID, GUID: storage.GUID(uuid.MustParse(v.GUID)), Deleted: v.Deleted, Content: v.Content,
		}
		if v.Time != 0 {
			version.Time = time.UnixMilli(v.Time)
		}
		return tx.Adopt(version)
	case it.Config != nil:
		tx.Records.Put(KeyOf(it), storage.Record{Value: model.Encode(it.Config.Config)})
	case it.Mode != nil:
		tx.Records.Put(KeyOf(it), storage.Record{Value: string(it.Mode.Mode)})
	case it.Association != nil:
		return association.Adopt(tx, *it.Association)
	case it.KEK != nil:
		keys.AdoptKEK(tx, *it.KEK)
	case it.DEK != nil:
		keys.AdoptDEK(tx, *it.DEK)
	}
	return nil
}

func remove(tx *registry.Tx, it Item) error {
	switch {
	case it.Version != nil:
		return tx.Purge(SubjectOf(it), []storage.VersionKey{VersionKey(it.Version)})
	case it.Association != nil:
		association.Drop(tx, *it.Association)
	default:
		tx.Records.Delete(KeyOf(it))
	}
	return nil
}
