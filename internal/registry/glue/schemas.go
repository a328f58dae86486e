package glue

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Schema is a subject as Glue shows it.
type Schema struct {
	Subject registry.Subject
	Labels
	// Format is that of the latest version.
	Format        string
	Compatibility Compatibility
	// Checkpoint and Latest are 0 while there is no version.
	Checkpoint, Latest int32
	Next               int64
	Created, Updated   time.Time
}

// schemaExists is true of a subject with a live version, and of one that waits for its first.
func schemaExists(v *registry.View, subject registry.Subject) bool {
	if _, live := v.Records.Subject(subject); live {
		return true
	}
	e, _ := entryOf(v, subject)
	for highest := range v.Records.NewestFirst(subject) {
		return int64(highest.Number) < e.First
	}
	return e.Format != ""
}

func requireSchema(v *registry.View, subject registry.Subject) error {
	if err := v.Require(registry.Read, subject); err != nil {
		return err
	}
	if !schemaExists(v, subject) {
		return schemaNotFound(subject)
	}
	return requireGlueFormat(v, subject)
}

// requireGlueFormat refuses a subject whose format Glue lacks, such as Thrift. The error is not
// that it was not found, or a serializer would try to create it.
func requireGlueFormat(v *registry.View, subject registry.Subject) error {
	format, err := formatOf(v, subject)
	if err != nil || isFormat(format) {
		return err
	}
	return errcode.Unprocessable.Errorf(
		"The schema %.300q is in %s, which Glue lacks. Use Confluent's API for it, or choose another name.", subject.Name(), format)
}

// GetSchema describes a schema.
func GetSchema(v *registry.View, subject registry.Subject) (Schema, error) {
	e, err := existingEntry(v, subject)
	if err != nil {
		return Schema{}, err
	}
	format, err := formatOf(v, subject)
	schema := Schema{
		Subject:       subject,
		Labels:        e.labels(),
		Format:        format,
		Compatibility: compatibilityOf(levelInForce(v, subject)),
		Next:          v.NextNumber(subject),
		Created:       timeOf(e.Created),
		Updated:       timeOf(e.Updated),
	}
	if e.Disabled {
		schema.Compatibility = Disabled
	}
	if latest, ok := v.LatestRecord(subject); ok {
		oldest := oldestLive(v, subject)
		schema.Latest = latest.Number
		schema.Checkpoint = cmp.Or(Checkpoint(v, subject), oldest.Number)
		schema.Created = cmp.Or(schema.Created, oldest.Time)
		schema.Updated = timeOf(max(e.Updated, latest.Time.UnixMilli()))
	}
	return schema, err
}

// formatOf is the format of a schema's latest version, or else the one that it was created with.
func formatOf(v *registry.View, subject registry.Subject) (string, error) {
	if latest, ok := v.LatestRecord(subject); ok {
		version, err := v.Load(latest)
		return version.Type, err
	}
	e, _ := entryOf(v, subject)
	return e.Format, nil
}

// oldestLive is a subject's lowest live version, or the zero value.
func oldestLive(v *registry.View, subject registry.Subject) storage.Version {
	for record := range v.Records.Versions(subject) {
		if !record.Deleted {
			return record
		}
	}
	return storage.Version{}
}

// Schemas lists up to limit schemas that the caller may read and that sort after a subject. The
// scope is that of a registry, or [registry.Everywhere].
func Schemas(v *registry.View, scope, after registry.Subject, limit int) ([]Schema, error) {
	if scope != registry.Everywhere {
		if err := requireRegistry(v, scope); err != nil {
			return nil, err
		}
	}
	var schemas []Schema
	for _, subject := range schemasIn(v, scope, after, limit) {
		schema, err := GetSchema(v, subject)
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, schema)
	}
	return schemas, nil
}

// schemasIn gives the subjects of [Schemas], or with a negative limit all of them. It merges
// the live subjects with those that have an entry, since either may lack the other.
func schemasIn(v *registry.View, scope, after registry.Subject, limit int) []registry.Subject {
	wanted := func(subject registry.Subject) bool {
		inScope := scope == registry.Everywhere || registry.ContextScope(subject) == scope
		return inScope && compareSubjects(subject, after) > 0 && v.Allows(registry.Read, subject) && isListed(v, subject)
	}
	live := v.SubjectsAfter(after, registry.LiveOnly)
	entries := storage.KindGlueEntry.Key()
	if scope != registry.Everywhere {
		live = v.Subjects(registry.Prefix(scope), registry.LiveOnly)
		entries = entries.Starting(string(scope))
	}
	subjects := slices.Concat(take(live, wanted, limit), take(subjectsOfKeys(v, entries), wanted, limit))
	slices.SortFunc(subjects, compareSubjects)
	subjects = slices.Compact(subjects)
	if 0 <= limit && limit < len(subjects) {
		return subjects[:limit]
	}
	return subjects
}

// isListed reports whether a subject is a schema with a name and a format that Glue allows.
func isListed(v *registry.View, subject registry.Subject) bool {
	if !hasGlueName(subject) || !schemaExists(v, subject) {
		return false
	}
	format, err := formatOf(v, subject)
	return err != nil || isFormat(format) // One that cannot be read must fail its list, not vanish from it.
}

func subjectsOfKeys(v *registry.View, prefix storage.Key) iter.Seq[registry.Subject] {
	return func(yield func(registry.Subject) bool) {
		for key := range v.Records.Scan(prefix) {
			if !yield(registry.Subject(key.Parts()[0])) {
				return
			}
		}
	}
}

// take collects the wanted items until it has as many as the limit.
func take[T any](items iter.Seq[T], wanted func(T) bool, limit int) []T {
	var taken []T
	for item := range items {
		if len(taken) == limit {
			break
		}
		if wanted(item) {
			taken = append(taken, item)
		}
	}
	return taken
}

func compareSubjects(a, b registry.Subject) int { return model.CompareText(string(a), string(b)) }

// NewSchema asks for a schema to be created.
type NewSchema struct {
	Labels
	// The definition's text may be empty, and the schema then has no version yet.
	Definition
	// Compatibility may be empty, and the level in force then applies.
	Compatibility Compatibility
}

// CreateSchema makes a schema, and returns its first version or the zero value. Unlike a later
// version, a first one that is refused is an error.
func CreateSchema(tx *registry.Tx, subject registry.Subject, schema NewSchema) (Version, error) {
	scope := registry.ContextScope(subject)
	err := cmp.Or(tx.Require(registry.Read, subject), registry.ValidateScope(subject), checkFormat(schema.Format))
	switch {
	case err != nil:
		return Version{}, err
	case !registryExists(tx.View, scope):
		return Version{}, registryNotFound(scope)
	case schemaExists(tx.View, subject):
		return Version{}, errcode.AlreadyExists.Errorf("Schema already exists. Register a version of %.300q instead.", subject.Name())
	}

	// A subject that was soft-deleted through Confluent's API still has these.
	tx.Records.Delete(entryKey(subject))
	deleteFailures(tx, subject)

	e := entry{Description: schema.Description, Tags: schema.Tags, Created: tx.Records.Now().UnixMilli()}
	if schema.Text == "" {
		e.Format = schema.Format
		e.First = tx.NextNumber(subject)
	}
	if err := setCompatibility(tx, subject, &e, schema.Compatibility); err != nil {
		return Version{}, err
	}
	if err := putEntry(tx, subject, e); err != nil || schema.Text == "" {
		return Version{}, err
	}
	if err := schema.checkNotBlank(); err != nil {
		return Version{}, err
	}
	return register(tx, subject, schema.Definition)
}

func isFormat(name string) bool { return name == "AVRO" || name == "JSON" || name == protobufFormat }

func checkFormat(format string) error {
	if !isFormat(format) {
		return errcode.Unprocessable.Errorf("%.80q is not a DataFormat. Use AVRO, JSON or PROTOBUF.", format)
	}
	return nil
}

// Update says what to change about a schema. What is nil, empty or 0 stays as it is.
type Update struct {
	Description   *string
	Compatibility Compatibility
	// Checkpoint is a version's number, or [registry.Latest].
	Checkpoint int32
}

// UpdateSchema changes a schema's description, compatibility or checkpoint.
func UpdateSchema(tx *registry.Tx, subject registry.Subject, update Update) error {
	e, err := existingEntry(tx.View, subject)
	if err != nil {
		return err
	}
	e.Description = model.Or(update.Description, e.Description)
	if update.Checkpoint != 0 {
		version, err := ByNumber(tx.View, subject, update.Checkpoint)
		if err != nil {
			return err
		}
		if version.Status != Available {
			return errcode.Unprocessable.Errorf("Version %d has failed, so it cannot be the checkpoint. Choose another.", version.Number)
		}
		e.Checkpoint = version.Number
	}
	if err := setCompatibility(tx, subject, &e, update.Compatibility); err != nil {
		return err
	}
	return putEntry(tx, subject, e)
}

// DeleteSchema soft-deletes a schema's versions and removes its entry. Its level stays, as after
// any soft delete.
func DeleteSchema(tx *registry.Tx, subject registry.Subject) error {
	if err := cmp.Or(tx.Require(registry.Delete, subject), requireSchema(tx.View, subject), tx.RequireWritable(subject)); err != nil {
		return err
	}
	if _, live := tx.Records.Subject(subject); live {
		if _, err := tx.DeleteSubject(subject); err != nil {
			return err
		}
	}
	tx.Records.Delete(entryKey(subject))
	deleteFailures(tx, subject)
	return nil
}
