package server

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

func migrationRoutes() []route {
	const migration = "/ext/v1/migration"
	return []route{
		get(migration, "List contexts and settings, and say whether the registry follows another", reads(migrationState)),
		post(migration+"/changes", "Import items from another registry", plainBody(receiveChanges)),
		post(migration+"/copies", "Tell which items a migration wrote last", readsBody(findCopies)),
		put(migration+"/follower", "Refuse all writes but a migration's", writesBody(mirror.Action, startFollowing)),
		del(migration+"/follower", "Take writes again", writes(mirror.Action, stopFollowing)).with("run"),
	}
}

func migrationState(_ *request, v *registry.View) (mirror.Status, error) {
	return mirror.State(v), nil
}

func receiveChanges(r *request, batch mirror.Batch) (noContent, error) {
	_, err := r.server.registry.Write(r.ctx(), mirror.Intent(batch.Source), func(tx *registry.Tx) error {
		return mirror.Receive(tx, batch)
	})
	return noContent{}, err
}

func findCopies(_ *request, v *registry.View, query mirror.Query) ([]bool, error) {
	return mirror.Copies(v, query)
}

func startFollowing(_ *request, tx *registry.Tx, follower mirror.Follower) (mirror.Follower, error) {
	return mirror.Lock(tx, follower)
}

func stopFollowing(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, mirror.Unlock(tx, r.text("run"))
}
