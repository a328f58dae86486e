package server

import (
	"github.com/schemaregistry/schema-registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

func migrationRoutes() []route {
	const migration = "/ext/v1/migration"
	return []route{
		get(migration, "List contexts and settings, and say whether the registry follows another", reads(migrationState)),
		post(migration+"/changes", "Import items from another registry", plainBody(receiveChanges)),
		post(migration+"/copies", "Tell which items a migration wrote last", readsBody(findCopies)),
		put(migration+"/follower", "Refuse all writes but a migration's", writesBody(migrate.Action, startFollowing)),
		del(migration+"/follower", "Take writes again", writes(migrate.Action, stopFollowing)).with("run"),
	}
}

func migrationState(_ *request, v *registry.View) (wire.MigrationState, error) {
	return migrate.State(v), nil
}

func receiveChanges(r *request, batch wire.MigrationBatch) (noContent, error) {
	_, err := r.server.registry.Write(r.ctx(), migrate.Intent(batch.Source), func(tx *registry.Tx) error {
		return migrate.Receive(tx, batch)
	})
	return noContent{}, err
}

func findCopies(_ *request, v *registry.View, query wire.MigrationQuery) ([]bool, error) {
	return migrate.Copies(v, query)
}

func startFollowing(_ *request, tx *registry.Tx, follower wire.Follower) (wire.Follower, error) {
	return migrate.Lock(tx, follower)
}

func stopFollowing(r *request, tx *registry.Tx) (noContent, error) {
	return noContent{}, migrate.Unlock(tx, r.text("run"))
}
