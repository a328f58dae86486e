package ext

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

// migrationRoutes serves `registry migrate`, which reads another registry and sends its items here.
func migrationRoutes() []transport.Route {
	const (
		migration = "/ext/v1/migration"
		follower  = migration + "/follower"
	)
	return []transport.Route{
		transport.Get(migration, "List contexts and settings, and say whether the registry follows another",
			transport.Reads(migrationState)).Bulky(),
		transport.Get(migration+"/glue", "List what only Glue's API shows, such as UUIDs and tags", transport.Reads(listGlueItems)).Bulky(),
		transport.Post(migration+"/changes", "Import items from another registry", transport.PlainBody(receiveChanges)),
		transport.Post(migration+"/copies", "Tell which items a migration wrote last", transport.ReadsBody(findCopies)),
		transport.Put(follower, "Refuse all writes but a migration's", transport.WritesBody(mirror.Action, startFollowing)),
		transport.Delete(follower, "Take writes again", transport.Writes(mirror.Action, stopFollowing)).With(runParam),
	}
}

func migrationState(r *transport.Request, v *registry.View) (transport.List[mirror.Status], error) {
	status, keys := mirror.State(v)
	return transport.NewList(r, v, status, migrationItems(keys))
}

func listGlueItems(r *transport.Request, v *registry.View) (transport.List[mirror.GlueList], error) {
	return transport.NewList(r, v, mirror.GlueList{}, migrationItems(mirror.GlueKeys(v)))
}

func migrationItems(keys []storage.Key) transport.Items[*mirror.Envelope] {
	return transport.Items[*mirror.Envelope]{
		Key:  "items",
		Len:  len(keys),
		Read: func(v *registry.View, i int) (*mirror.Envelope, error) { return mirror.StatusItem(v, keys[i]) },
	}
}

// receiveChanges makes its own write, because the history is to name the batch's source.
func receiveChanges(r *transport.Request, batch mirror.Batch) (transport.NoContent, error) {
	_, err := r.Registry().Write(r.Context(), mirror.Intent(batch.Source), func(tx *registry.Tx) error {
		return mirror.Receive(tx, batch)
	})
	return transport.NoContent{}, err
}

func findCopies(_ *transport.Request, v *registry.View, query mirror.Query) ([]bool, error) {
	return mirror.Copies(v, query)
}

func startFollowing(_ *transport.Request, tx *registry.Tx, follower mirror.Follower) (mirror.Follower, error) {
	return mirror.Lock(tx, follower)
}

func stopFollowing(r *transport.Request, tx *registry.Tx) (transport.NoContent, error) {
	return transport.NoContent{}, mirror.Unlock(tx, r.Text(runParam))
}
