package registrytest

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Label turns a version into an answer such as "orders v2 id7".
func Label(version registry.Version, err error) (any, error) {
	return fmt.Sprintf("%s v%d id%d", version.Subject, version.Number, version.ID), err
}

// Register registers an Avro text and answers with the version's [Label].
func Register(subject registry.Subject, text string, references ...model.Reference) Step {
	return Send(subject, registry.Request{Content: model.Content{Text: text, References: references}})
}

// Send is [Register] for a whole request.
func Send(subject registry.Subject, request registry.Request) Step {
	return func(tx *registry.Tx) (any, error) { return Label(tx.Register(subject, request)) }
}

// DeleteVersion soft-deletes a version and answers with its number.
func DeleteVersion(subject registry.Subject, number int32) Step {
	return func(tx *registry.Tx) (any, error) { return tx.DeleteVersion(subject, number) }
}

// PurgeVersion permanently deletes a version and answers with its number.
func PurgeVersion(subject registry.Subject, number int32) Step {
	return func(tx *registry.Tx) (any, error) { return tx.PurgeVersion(subject, number) }
}

// DeleteSubject soft-deletes a subject and answers with its version numbers.
func DeleteSubject(subject registry.Subject) Step {
	return func(tx *registry.Tx) (any, error) { return tx.DeleteSubject(subject) }
}

// PurgeSubject permanently deletes a subject and answers with its version numbers.
func PurgeSubject(subject registry.Subject) Step {
	return func(tx *registry.Tx) (any, error) { return tx.PurgeSubject(subject) }
}

// SetLevel sets a scope's compatibility level.
func SetLevel(scope registry.Subject, level string) Step {
	return Configure(scope, model.ConfigPatch{Level: model.Set(&level)})
}

// Configure patches a scope's config.
func Configure(scope registry.Subject, patch model.ConfigPatch) Step {
	return func(tx *registry.Tx) (any, error) {
		_, err := tx.UpdateConfig(scope, patch)
		return nil, err
	}
}

// SetMode sets a scope's mode by force, so that IMPORT needs no empty scope.
func SetMode(scope registry.Subject, mode model.Mode) Step {
	return func(tx *registry.Tx) (any, error) { return nil, tx.SetMode(scope, new(string(mode)), true) }
}

// Stored answers with every stored version, such as "orders v1 id1 deleted".
func Stored(tx *registry.Tx) (any, error) {
	labels := []string{}
	for listed := range tx.Schemas(registry.SchemaQuery{Prefix: registry.AnyContext, Deleted: true}) {
		version, _ := tx.Records.Version(listed.VersionKey)
		label := fmt.Sprintf("%s v%d id%d", version.Subject, version.Number, version.ID)
		if version.Deleted {
			label += " deleted"
		}
		labels = append(labels, label)
	}
	return labels, nil
}
